/* Skinning, morphing, instances, sprites and the second texture, against the same sums done by the program */
#include "sheet.h"

enum { BONES = 32, INSTANCES = 45 };

static GLubyte bones[COUNT][4] ALIGNED, weights[COUNT][4] ALIGNED;
static GLfloat matrices[BONES][16];

static void load_palette(void)
{
    for (int bone = 0; bone < BONES; bone++) {
        glPushMatrix();
        glTranslatef(0.01f * bone - 0.15f, 0.1f * sinf(bone * 0.2f), 0);
        glRotatef(bone - 16, 0.3f, 1, 0.5f);
        glGetFloatv(GL_MODELVIEW_MATRIX, matrices[bone]);
        glCurrentPaletteMatrixOES(bone);
        glLoadPaletteFromModelViewMatrixOES();
        glPopMatrix();
    }
}

static GLfloat far_points[COUNT][3];
static GLshort far_normals[COUNT][3];
static GLubyte far_colors[COUNT][4];
/* How far a skin's positions and normals morph first. */
static GLfloat shares[2];

static void skinned(void)
{
    set_style(), load_palette(), store_sheet(GL_STATIC_DRAW);
    store(GL_MATRIX_INDEX_ARRAY_OES, sizeof bones, bones, GL_STATIC_DRAW), glMatrixIndexPointerOES(4, GL_UNSIGNED_BYTE, 0, 0);
    store(GL_WEIGHT_ARRAY_OES, sizeof weights, weights, GL_STATIC_DRAW), glWeightPointerOES(4, GL_UNSIGNED_BYTE, 0, 0);
    glEnable(GL_MATRIX_PALETTE_OES);
    glBindBuffer(GL_ARRAY_BUFFER, 0);
    if (shares[0])
        glEnableClientState(GL_MORPH_VERTEX_ARRAY_PS2), glMorphVertexPointerPS2(3, GL_FLOAT, 0, far_points), glMorphPS2(shares[0]);
    if (shares[1])
        glEnableClientState(GL_MORPH_NORMAL_ARRAY_PS2), glMorphNormalPointerPS2(GL_SHORT, 0, far_normals);
    glDrawArrays(GL_TRIANGLE_STRIP, 0, COUNT);
}

static void skinned_by_hand(void)
{
    set_style(), load_palette(), glLoadIdentity();
    glBegin(GL_TRIANGLE_STRIP);
    for (int i = 0; i < COUNT; i++) {
        GLfloat point[3] = {0}, normal[3] = {0}, p[3], n[3];
        for (int k = 0; k < 3; k++) {
            p[k] = points[i][k] + shares[0] * (far_points[i][k] - points[i][k]);
            n[k] = normals[i][k] + shares[1] * (far_normals[i][k] / 32767.0f - normals[i][k]);
        }
        for (int j = 0; j < 12; j++) {
            const GLfloat *m = matrices[bones[i][j / 3]] + j % 3, weight = weights[i][j / 3] / 255.0f;
            point[j % 3] += weight * (m[0] * p[0] + m[4] * p[1] + m[8] * p[2] + m[12]);
            normal[j % 3] += weight * (m[0] * n[0] + m[4] * n[1] + m[8] * n[2]);
        }
        glColor4ubv(colors[i]), glNormal3fv(normal), glTexCoord2fv(texcoords[i]), glVertex3fv(point);
    }
    glEnd();
}

static void morphed(void)
{
    set_style(), store_sheet(GL_STATIC_DRAW);
    glBindBuffer(GL_ARRAY_BUFFER, 0);
    glEnableClientState(GL_MORPH_VERTEX_ARRAY_PS2), glMorphVertexPointerPS2(3, GL_FLOAT, 0, far_points);
    glEnableClientState(GL_MORPH_NORMAL_ARRAY_PS2), glMorphNormalPointerPS2(GL_SHORT, 0, far_normals);
    glEnableClientState(GL_MORPH_COLOR_ARRAY_PS2), glMorphColorPointerPS2(4, GL_UNSIGNED_BYTE, 0, far_colors);
    glMorphPS2(0.25f);
    glDrawArrays(GL_TRIANGLE_STRIP, 0, COUNT);
}

static void morphed_by_hand(void)
{
    set_style();
    glBegin(GL_TRIANGLE_STRIP);
    for (int i = 0; i < COUNT; i++) {
        GLfloat point[3], normal[3], color[3];
        for (int k = 0; k < 3; k++) {
            point[k] = 0.75f * points[i][k] + 0.25f * far_points[i][k];
            normal[k] = 0.75f * normals[i][k] + 0.25f * far_normals[i][k] / 32767;
            color[k] = (0.75f * colors[i][k] + 0.25f * far_colors[i][k]) / 255;
        }
        glColor3fv(color), glNormal3fv(normal), glTexCoord2fv(texcoords[i]), glVertex3fv(point);
    }
    glEnd();
}

/* Lit, from floats, and with a sphere. The second call must see its own share. */
static GLfloat turned_normals[COUNT][3];

static void key_frames(void)
{
    set_style(), glDisable(GL_NORMALIZE), store_sheet(GL_STATIC_DRAW);
    glDisableClientState(GL_COLOR_ARRAY), glBindBuffer(GL_ARRAY_BUFFER, 0);
    if (!(style & TEXTURED))
        glDisableClientState(GL_TEXTURE_COORD_ARRAY);
    glEnableClientState(GL_MORPH_VERTEX_ARRAY_PS2), glMorphVertexPointerPS2(3, GL_FLOAT, 0, far_points);
    glEnableClientState(GL_MORPH_NORMAL_ARRAY_PS2), glMorphNormalPointerPS2(GL_FLOAT, 0, turned_normals);
    glBoundingSpherePS2(0, 0, 0, 1.8f);
    for (int half = 0; half < 2; half++)
        glMorphPS2(0.1f + 0.2f * half), glDrawArrays(GL_TRIANGLE_STRIP, half * COUNT / 2, COUNT / 2);
}

static void key_frames_by_hand(void)
{
    set_style(), glDisable(GL_NORMALIZE);
    for (int half = 0; half < 2; half++) {
        GLfloat share = 0.1f + 0.2f * half, point[3], normal[3];
        glBegin(GL_TRIANGLE_STRIP);
        for (int i = half * COUNT / 2; i < (half + 1) * COUNT / 2; i++) {
            for (int k = 0; k < 3; k++) {
                point[k] = points[i][k] + share * (far_points[i][k] - points[i][k]);
                normal[k] = normals[i][k] + share * (turned_normals[i][k] - normals[i][k]);
            }
            glNormal3fv(normal), glTexCoord2fv(texcoords[i]), glVertex3fv(point);
        }
        glEnd();
    }
}

/* The template is the first `corners` of the sheet. */
static GLfloat places[INSTANCES][4] ALIGNED;
static int corners, are_colored;

static void instanced(void)
{
    set_style(), store_sheet(GL_STATIC_DRAW);
    store(GL_INSTANCE_POSITION_ARRAY_PS2, sizeof places, places, GL_STREAM_DRAW), glInstancePositionPointerPS2(4, 0, 0);
    if (are_colored)
        store(GL_INSTANCE_COLOR_ARRAY_PS2, sizeof colors, colors, GL_STREAM_DRAW), glInstanceColorPointerPS2(0, OFFSET(320));
    glLightfv(GL_LIGHT0, GL_POSITION, (GLfloat[]){-1, 0, 1, 0}), glCullFace(GL_FRONT);
    glDrawArraysInstanced(GL_QUAD_STRIP, 0, corners, INSTANCES);
}

static void instanced_by_hand(void)
{
    set_style();
    glLightfv(GL_LIGHT0, GL_POSITION, (GLfloat[]){-1, 0, 1, 0}), glCullFace(GL_FRONT);
    for (int instance = 0; instance < INSTANCES; instance++) {
        const GLfloat *place = places[instance];
        glPushMatrix();
        glTranslatef(place[0], place[1], place[2]), glScalef(place[3], place[3], place[3]);
        glBegin(GL_QUAD_STRIP);
        for (int i = 0; i < corners; i++)
            glColor4ubv(colors[are_colored ? 80 + instance : i]), glNormal3fv(normals[i]), glTexCoord2fv(texcoords[i]), glVertex3fv(points[i]);
        glEnd();
        glPopMatrix();
    }
}

static const GLfloat sprite[2][2] = {{-0.125f, -0.125f}, {0.125f, 0.125f}}, sprite_texcoords[2][2] = {{0, 0}, {0.25f, 0.25f}};

/* Every fifth lies behind the eye. */
static void each_sprite(GLenum mode)
{
    wavy_texture(GL_RGB, 1);
    glBegin(mode);
    for (int i = 0; i < 64; i++)
        for (int corner = 0; corner < 4; corner += mode == GL_QUADS ? 1 : 2) {
            int right = corner == 1 || corner == 2, top = corner >= 2;
            glTexCoord2f(sprite_texcoords[right][0], sprite_texcoords[top][1]);
            glVertex3f(i % 8 * 0.375f - 1.25f + sprite[right][0], i / 8 * 0.375f - 1.25f + sprite[top][1], i % 5 ? 0 : 4);
        }
    glEnd();
}

static void sprites(void) { each_sprite(GL_SPRITES_PS2); }
static void quads(void) { each_sprite(GL_QUADS); }

static void instanced_sprites(void)
{
    GLfloat centres[64][3];
    for (int i = 0; i < 64; i++)
        centres[i][0] = i % 8 * 0.375f - 1.25f, centres[i][1] = i / 8 * 0.375f - 1.25f, centres[i][2] = i % 5 || i > 20 ? 0 : 4;
    for (int i = 25; i < 64; i += 5)
        centres[i][0] = 3;
    wavy_texture(GL_RGB, 1);
    glEnableClientState(GL_VERTEX_ARRAY), glVertexPointer(2, GL_FLOAT, 0, sprite);
    glEnableClientState(GL_TEXTURE_COORD_ARRAY), glTexCoordPointer(2, GL_FLOAT, 0, sprite_texcoords);
    glEnableClientState(GL_INSTANCE_POSITION_ARRAY_PS2), glInstancePositionPointerPS2(3, 0, centres);
    glDrawElementsInstanced(GL_SPRITES_PS2, 2, GL_UNSIGNED_BYTE, (GLubyte[]){0, 1}, 64);
}

static void particles(void)
{
    wavy_texture(GL_RGB, 1), glTranslatef(-0.7f, -0.8f, 0);
    glEnableClientState(GL_VERTEX_ARRAY), glVertexPointer(2, GL_FLOAT, 0, sprite);
    glEnableClientState(GL_TEXTURE_COORD_ARRAY), glTexCoordPointer(2, GL_FLOAT, 0, sprite_texcoords);
    store(GL_INSTANCE_POSITION_ARRAY_PS2, sizeof places, places, GL_STREAM_DRAW), glInstancePositionPointerPS2(4, 0, 0);
    store(GL_INSTANCE_COLOR_ARRAY_PS2, sizeof colors, colors, GL_STREAM_DRAW), glInstanceColorPointerPS2(12, 0);
    glBoundingSpherePS2(0.7f, 0.8f, 0.2f, 1.6f);
    glDrawArraysInstanced(GL_SPRITES_PS2, 0, 2, INSTANCES);
}

static void particles_by_hand(void)
{
    wavy_texture(GL_RGB, 1), glTranslatef(-0.7f, -0.8f, 0);
    glBegin(GL_SPRITES_PS2);
    for (int i = 0; i < 2 * INSTANCES; i++) {
        const GLfloat *place = places[i / 2], *corner = sprite[i % 2];
        glColor4ubv(colors[i / 2 * 3]), glTexCoord2fv(sprite_texcoords[i % 2]);
        glVertex3f(place[0] + place[3] * corner[0], place[1] + place[3] * corner[1], place[2]);
    }
    glEnd();
}

/* The second unit has the sheet's x and y for coordinates. */
static GLenum combining, second_format = GL_LUMINANCE;
static int has_normals = 1;

static void two_units(void)
{
    style |= TEXTURED;
    set_style(), store_sheet(GL_STATIC_DRAW);
    if (!has_normals)
        glDisableClientState(GL_NORMAL_ARRAY);
    glActiveTextureARB(GL_TEXTURE1_ARB), glClientActiveTextureARB(GL_TEXTURE1_ARB);
    wavy_texture(combining == GL_MODULATE ? second_format : GL_RGBA, 2);
    glTexEnvi(GL_TEXTURE_ENV, GL_TEXTURE_ENV_MODE, combining);
    store(GL_TEXTURE_COORD_ARRAY, sizeof points, points, GL_STATIC_DRAW), glTexCoordPointer(2, GL_FLOAT, 12, 0);
    glDrawArrays(GL_TRIANGLE_STRIP, 0, COUNT);
}

static void two_passes(void)
{
    set_style();
    for (int pass = 0; pass < 2; pass++) {
        glBegin(GL_TRIANGLE_STRIP);
        for (int i = 0; i < COUNT; i++)
            pass ? glTexCoord2fv(points[i]), glVertex3fv(points[i]) : sheet_vertex(i);
        glEnd();
        wavy_texture(combining == GL_MODULATE ? GL_INTENSITY : GL_RGBA, 2);
        glTexEnvi(GL_TEXTURE_ENV, GL_TEXTURE_ENV_MODE, GL_REPLACE);
        glDisable(GL_FOG), glEnable(GL_BLEND), glDepthFunc(GL_LEQUAL);
        glBlendFunc(combining == GL_MODULATE ? GL_ZERO : combining == GL_ADD ? GL_ONE : GL_SRC_ALPHA,
                    combining == GL_MODULATE ? GL_SRC_ALPHA : combining == GL_ADD ? GL_ONE : GL_ONE_MINUS_SRC_ALPHA);
    }
}

static void colored_lightmap(void)
{
    combining = GL_MODULATE, second_format = GL_RGB;
    two_units();
}

/* Each channel is multiplied by an intensity texture that is that channel of the picture. */
static void three_masked_passes(void)
{
    static GLubyte texels[32 * 32 + 1][4];
    style |= TEXTURED;
    set_style();
    for (int pass = -1; pass < 3; pass++) {
        glBegin(GL_TRIANGLE_STRIP);
        for (int i = 0; i < COUNT; i++)
            pass >= 0 ? glTexCoord2fv(points[i]), glVertex3fv(points[i]) : sheet_vertex(i);
        glEnd();
        wavy_texture(GL_RGB, 2);
        glGetTexImage(GL_TEXTURE_2D, 0, GL_RGBA, GL_UNSIGNED_BYTE, texels);
        glTexImage2D(GL_TEXTURE_2D, 0, GL_INTENSITY, 32, 32, 0, GL_RGBA, GL_UNSIGNED_BYTE, texels[0] + pass + 1);
        glTexEnvi(GL_TEXTURE_ENV, GL_TEXTURE_ENV_MODE, GL_REPLACE);
        glDisable(GL_FOG), glEnable(GL_BLEND), glDepthFunc(GL_LEQUAL), glBlendFunc(GL_ZERO, GL_SRC_ALPHA);
        glColorMask(pass == -1, pass == 0, pass == 1, GL_FALSE);
    }
}

static int by_matrix;

static void scrolled(void)
{
    set_style();
    if (by_matrix ^= 1)
        glTexScalePS2(2, 0.5f), glTexOffsetPS2(0.3f, 0.6f);
    else
        glMatrixMode(GL_TEXTURE), glTranslatef(0.3f, 0.6f, 0), glScalef(2, 0.5f, 1);
    glCallList(1);
    glBegin(GL_TRIANGLE_STRIP);
    for (int i = COUNT / 2; i < COUNT; i++)
        sheet_vertex(i);
    glEnd();
}

int main(void)
{
    open_window(GLUT_SINGLE);
    make_sheet();
    for (int i = 0; i < COUNT; i++) {
        int bone = texcoords[i][0] * 28, heavy = 100 + 100 * texcoords[i][1];
        memcpy(bones[i], (GLubyte[]){bone, bone + 3, 31, 0}, 4), memcpy(weights[i], (GLubyte[]){heavy, 215 - heavy, 25, 15}, 4);
        for (int k = 0; k < 3; k++)
            far_points[i][k] = points[i][(k + 1) % 3], far_normals[i][k] = normals[i][2 - k] * 32767, far_colors[i][k] = ~colors[i][k];
        memcpy(turned_normals[i], (GLfloat[]){0, normals[i][2], normals[i][0]}, 12);
    }
    for (int i = 0; i < INSTANCES; i++)
        memcpy(places[i], (GLfloat[]){i % 5 * 0.45f - 0.2f, i / 5 * 0.25f - 0.2f, i * 0.01f, 0.6f + i % 3 * 0.1f}, 16);
    tolerance = 4, permille = 5;
    compare_styles("skinned", skinned, skinned_by_hand);
    compare_styles("morphed", morphed, morphed_by_hand);
    style = LIT;
    compare("key frames", key_frames, key_frames_by_hand);
    style = LIT | THROUGH_THE_EYE;
    compare("key frames, clipped", key_frames, key_frames_by_hand);
    style = LIT | TEXTURED | CULLED;
    compare("key frames, culled", key_frames, key_frames_by_hand);
    shares[0] = 0.3f, style = LIT | TEXTURED;
    compare("positions morphed and skinned", skinned, skinned_by_hand);
    shares[1] = 0.3f;
    compare_styles("morphed and skinned", skinned, skinned_by_hand);
    corners = 4, are_colored = 1;
    compare_styles("small instances", instanced, instanced_by_hand);
    corners = 14, are_colored = 0, style = TEXTURED;
    compare("middling instances", instanced, instanced_by_hand);
    corners = 30, are_colored = 1;
    compare("large instances", instanced, instanced_by_hand);
    compare("sprites", sprites, quads);
    compare("instanced sprites", instanced_sprites, quads);
    compare("particles", particles, particles_by_hand);
    combining = GL_MODULATE;
    compare_styles("lightmapped", two_units, two_passes);
    has_normals = 0, style = 0;
    compare("lightmapped with no normals", two_units, two_passes);
    style = THROUGH_THE_EYE;
    compare("lightmapped with no normals, clipped", two_units, two_passes);
    has_normals = 1, style = 0;
    compare("a coloured lightmap", colored_lightmap, three_masked_passes);
    style = THROUGH_THE_EYE;
    compare("a coloured lightmap, clipped", colored_lightmap, three_masked_passes);
    combining = GL_ADD, style = 0;
    compare("added", two_units, two_passes);
    combining = GL_DECAL;
    compare("decal", two_units, two_passes);
    glNewList(1, GL_COMPILE);
    glBegin(GL_TRIANGLE_STRIP);
    for (int i = 0; i < COUNT / 2; i++)
        sheet_vertex(i);
    glEnd();
    glEndList();
    compare("texture offset", scrolled, scrolled);

    store_sheet(GL_STATIC_DRAW);
    REFUSED(glCurrentPaletteMatrixOES(BONES));
    REFUSED(glDrawArraysInstanced(GL_POINTS, 0, 1, 1));
    store(GL_INSTANCE_POSITION_ARRAY_PS2, sizeof places, places, GL_STREAM_DRAW), glInstancePositionPointerPS2(4, 0, 0);
    REFUSED(glDrawArraysInstanced(GL_POINTS, 0, 1, INSTANCES + 1));
    /* A template that is larger than its start suggests. */
    for (int i = 4; i < 60; i++)
        indices[i] = RESTART;
    glPrimitiveRestartIndex(RESTART), glEnable(GL_PRIMITIVE_RESTART);
    REFUSED(glDrawElementsInstanced(GL_TRIANGLE_STRIP, 100, GL_UNSIGNED_SHORT, indices, 2));
    glEnable(GL_MATRIX_PALETTE_OES);
    REFUSED(glDrawArrays(GL_POINTS, 0, 1));
    REFUSED(glCallList(1));
    skinned();
    glEnableClientState(GL_MORPH_COLOR_ARRAY_PS2), glMorphColorPointerPS2(4, GL_UNSIGNED_BYTE, 0, far_colors);
    REFUSED(glDrawArrays(GL_POINTS, 0, 2));
    return 0;
}
