/* States that take several passes, with primitives of one drawing that overlap. Each is drawn in every way, and
   compared with OpenGL's formulas, applied to one rectangle after another. */
#include "compare.h"

/* The rectangles lie on a grid of cells. They fill several batches. */
enum { COUNT = 40, CELLS = 12, CELL = 8, TOLERANCE = 8 };

static struct { int left, bottom, right, top; } places[COUNT];
static GLfloat positions[COUNT][4][3], colors[COUNT][4][4], normals[COUNT][4][3], texcoords[COUNT][4][2];
static const GLfloat ground[3] = {0.8f, 0.6f, 0.4f}, highlight[4] = {0.1f, 0.2f, 0.15f, 1};
static const GLubyte texel_bytes[4] = {64, 192, 128, 128};
static const GLfloat texel[4] = {0.25f, 0.75f, 0.5f, 0.5f};

static void make_rectangles(void)
{
    for (int i = 0; i < COUNT; i++) {
        int left = scramble(i + 1) % (CELLS - 3), bottom = scramble(i + 100) % (CELLS - 3);
        places[i].left = left, places[i].right = left + 2 + i % 3;
        places[i].bottom = bottom, places[i].top = bottom + 2 + i % 2;
        for (int corner = 0; corner < 4; corner++) {
            positions[i][corner][0] = corner == 1 || corner == 2 ? places[i].right : left;
            positions[i][corner][1] = corner >= 2 ? places[i].top : bottom;
            /* No two have the same depth. */
            positions[i][corner][2] = i * 17 % COUNT / (float)COUNT;
            normals[i][corner][2] = 1;
            for (int channel = 0; channel < 4; channel++)
                colors[i][corner][channel] = 0.3f + scramble(4 * i + channel + 7) % 5 * 0.1f;
        }
    }
}

/* The ways of drawing. */

static int has_second_unit;

static void vertex(int i, int corner)
{
    glColor4fv(colors[i][corner]);
    glNormal3fv(normals[i][corner]);
    if (has_second_unit)
        glMultiTexCoord2fvARB(GL_TEXTURE1_ARB, texcoords[i][corner]);
    glVertex3fv(positions[i][corner]);
}

static void quads(void)
{
    glBegin(GL_QUADS);
    for (int i = 0; i < 4 * COUNT; i++)
        vertex(i / 4, i % 4);
    glEnd();
}

static void polygons(void)
{
    for (int i = 0; i < COUNT; i++) {
        glBegin(GL_POLYGON);
        for (int corner = 0; corner < 4; corner++)
            vertex(i, corner);
        glEnd();
    }
}

/* Triangles with no area join the rectangles. */
static const int strip_order[6] = {1, 1, 0, 2, 3, 3};

static void strip(void)
{
    glBegin(GL_TRIANGLE_STRIP);
    for (int i = 0; i < 6 * COUNT; i++)
        vertex(i / 6, strip_order[i % 6]);
    glEnd();
}

static void edge_flags(void)
{
    glEdgeFlag(GL_FALSE);
    quads();
    glEdgeFlag(GL_TRUE);
}

static void list(void)
{
    glNewList(1, GL_COMPILE);
    quads();
    glEndList();
    glCallList(1);
}

static void point_to_arrays(void)
{
    glVertexPointer(3, GL_FLOAT, 0, positions);
    glColorPointer(4, GL_FLOAT, 0, colors);
    glNormalPointer(GL_FLOAT, 0, normals);
    glEnableClientState(GL_VERTEX_ARRAY);
    glEnableClientState(GL_COLOR_ARRAY);
    glEnableClientState(GL_NORMAL_ARRAY);
    for (int unit = 1; unit >= 0; unit--) {
        glClientActiveTextureARB(GL_TEXTURE0_ARB + unit);
        glTexCoordPointer(2, GL_FLOAT, 0, texcoords);
        if (unit == 0 || has_second_unit)
            glEnableClientState(GL_TEXTURE_COORD_ARRAY);
    }
}

static void arrays(void)
{
    point_to_arrays();
    glDrawArrays(GL_QUADS, 0, 4 * COUNT);
}

static void buffer(void)
{
    GLushort indices[6 * COUNT];
    GLuint name;

    for (int i = 0; i < 6 * COUNT; i++)
        indices[i] = i / 6 * 4 + strip_order[i % 6];
    point_to_arrays();
    name = new_buffer(GL_ARRAY_BUFFER, sizeof positions, positions, GL_STATIC_DRAW);
    glVertexPointer(3, GL_FLOAT, 0, OFFSET(0));
    glDrawElements(GL_TRIANGLE_STRIP, 6 * COUNT, GL_UNSIGNED_SHORT, indices);
    glDeleteBuffers(1, &name);
}

/* Until VU1 has moved them, the rectangles have no area, and so cannot overlap. */
static void morphed(void)
{
    static const GLfloat nowhere[COUNT][4][3];
    point_to_arrays();
    glVertexPointer(3, GL_FLOAT, 0, nowhere);
    glMorphVertexPointerPS2(3, GL_FLOAT, 0, positions);
    glEnableClientState(GL_MORPH_VERTEX_ARRAY_PS2);
    glMorphPS2(1);
    glDrawArrays(GL_QUADS, 0, 4 * COUNT);
    glDisableClientState(GL_MORPH_VERTEX_ARRAY_PS2);
}

/* The states, each with what a fragment of `color` makes of one channel that holds `old`. */

static void blend(GLenum source, GLenum destination)
{
    glEnable(GL_BLEND);
    glBlendFunc(source, destination);
}

static void texture(GLenum mode)
{
    new_texture(GL_NEAREST);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, 1, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE, texel_bytes);
    glTexEnvi(GL_TEXTURE_ENV, GL_TEXTURE_ENV_MODE, mode);
}

static float mix(float from, float to, float share)
{
    return from + (to - from) * share;
}

static void set_premultiplied(void) { blend(GL_ONE, GL_ONE_MINUS_SRC_ALPHA); }
static float premultiplied(const float *color, int i, float old) { return color[i] + old * (1 - color[3]); }

static void set_textured(void) { set_premultiplied(), texture(GL_MODULATE), glShadeModel(GL_FLAT); }
static float textured(const float *color, int i, float old)
{
    return color[i] * texel[i] + old * (1 - color[3] * texel[3]);
}

static void set_culled(void) { set_premultiplied(), glEnable(GL_CULL_FACE); }

/* VU1 takes these one primitive at a time. */
static void set_offset(void) { set_premultiplied(), glEnable(GL_POLYGON_OFFSET_FILL); }
static void set_mipmapped(void)
{
    set_textured();
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_NEAREST);
}

static void set_by_alphas(void) { blend(GL_SRC_ALPHA, GL_SRC_ALPHA); }
static float by_alphas(const float *color, int i, float old) { return (color[i] + old) * color[3]; }

static void set_product(void) { blend(GL_DST_COLOR, GL_ZERO); }
static float product(const float *color, int i, float old) { return color[i] * old; }

static void set_product_and_sum(void) { blend(GL_SRC_ALPHA, GL_SRC_COLOR); }
static float product_and_sum(const float *color, int i, float old) { return color[i] * (color[3] + old); }

static void set_decal(void) { texture(GL_DECAL); }
static float decal(const float *color, int i, float old) { return (void)old, mix(color[i], texel[i], texel[3]); }

static void set_blended_decal(void) { set_decal(), blend(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA); }
static float blended_decal(const float *color, int i, float old) { return mix(old, decal(color, i, old), color[3]); }

static void set_premultiplied_decal(void) { set_decal(), set_premultiplied(); }
static float premultiplied_decal(const float *color, int i, float old)
{
    return decal(color, i, old) + old * (1 - color[3]);
}

/* The first light shines straight at every rectangle. */
static void set_glossy(void)
{
    static const GLfloat black[4];
    texture(GL_MODULATE);
    glEnable(GL_LIGHTING);
    glEnable(GL_LIGHT0);
    glEnable(GL_COLOR_MATERIAL);
    glLightModelfv(GL_LIGHT_MODEL_AMBIENT, black);
    glLightModeli(GL_LIGHT_MODEL_COLOR_CONTROL, GL_SEPARATE_SPECULAR_COLOR);
    glMaterialfv(GL_FRONT, GL_SPECULAR, highlight);
}
static float glossy(const float *color, int i, float old) { return (void)old, color[i] * texel[i] + highlight[i]; }

static void set_two_textures(void)
{
    texture(GL_MODULATE);
    glActiveTextureARB(GL_TEXTURE1_ARB);
    texture(GL_MODULATE);
    glActiveTextureARB(GL_TEXTURE0_ARB);
    has_second_unit = 1;
}
static float two_textures(const float *color, int i, float old) { return (void)old, color[i] * texel[i] * texel[i]; }

typedef float Formula(const float *color, int channel, float old);

/* With no more than `most` fragments at a pixel. */
static void expect(Formula *formula, int tests_depth, int most, int x, int y, float *color)
{
    float nearest = -1;
    int drawn = 0;

    memcpy(color, ground, sizeof ground);
    for (int i = 0; i < COUNT && drawn < most; i++) {
        int covers = x >= places[i].left && x < places[i].right && y >= places[i].bottom && y < places[i].top;
        if (!covers || (tests_depth && positions[i][0][2] < nearest))
            continue;
        nearest = positions[i][0][2];
        drawn++;
        for (int channel = 0; channel < 3; channel++)
            color[channel] = fminf(formula(colors[i][0], channel, color[channel]), 1);
    }
}

static int wrong_cells(Formula *formula, int tests_depth, int most)
{
    static GLubyte picture[CELLS * CELL][CELLS * CELL][4];
    int wrong = 0;

    glReadPixels(0, 0, CELLS * CELL, CELLS * CELL, GL_RGBA, GL_UNSIGNED_BYTE, picture);
    for (int y = 0; y < CELLS; y++)
        for (int x = 0; x < CELLS; x++) {
            const GLubyte *pixel = picture[y * CELL + CELL / 2][x * CELL + CELL / 2];
            float color[3], error = 0;
            expect(formula, tests_depth, most, x, y, color);
            for (int channel = 0; channel < 3; channel++)
                error = fmaxf(error, fabsf(pixel[channel] - 255 * color[channel]));
            wrong += error > TOLERANCE;
        }
    return wrong;
}

static void check(const char *name, void (*set)(void), Formula *formula, int most)
{
    static const struct { const char *name; void (*draw)(void); } ways[] = {
        {"quads", quads}, {"polygons", polygons}, {"strip", strip},   {"edge flags", edge_flags},
        {"list", list},   {"arrays", arrays},     {"buffer", buffer}, {"morphed", morphed},
    };
    int failures = 0;

    for (int tests_depth = 0; tests_depth < 2; tests_depth++)
        for (size_t way = 0; way < sizeof ways / sizeof *ways; way++) {
            GLenum error;
            int wrong;

            /* These cannot have a second texture. */
            if (set == set_two_textures && (ways[way].draw == edge_flags || ways[way].draw == morphed))
                continue;
            glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
            glPushAttrib(GL_ALL_ATTRIB_BITS);
            glPushClientAttrib(GL_CLIENT_VERTEX_ARRAY_BIT);
            if (tests_depth)
                glEnable(GL_DEPTH_TEST);
            set();
            ways[way].draw();
            glPopClientAttrib();
            glPopAttrib();
            has_second_unit = 0;
            wrong = wrong_cells(formula, tests_depth, most);
            error = glGetError();
            if (wrong || error) {
                printf("%s, %s, depth test %d: %d cells wrong, error %#x\n", name, ways[way].name, tests_depth, wrong, error);
                failures++;
            }
        }
    if (!failures)
        printf("%s: right\n", name);
}

/* Two fragments are drawn at each pixel, and then the stencil stops the rest. */
static void set_counted(void)
{
    glEnable(GL_STENCIL_TEST);
    glStencilFunc(GL_GREATER, 2, ~0u);
    glStencilOp(GL_KEEP, GL_KEEP, GL_INCR);
}
static void set_counted_premultiplied(void) { set_counted(), set_premultiplied(); }
static float plain(const float *color, int i, float old) { return (void)old, color[i]; }

/* VU1 keeps the fast path's lights and a blend's two coats in one place. Each must come back after the other. */
static void lights_around_a_blend(void)
{
    glPushAttrib(GL_ALL_ATTRIB_BITS);
    glNewList(1, GL_COMPILE), quads(), glEndList();
    glEnable(GL_LIGHTING);
    glEnable(GL_LIGHT0);
    glEnable(GL_COLOR_MATERIAL);
    glLightModelfv(GL_LIGHT_MODEL_AMBIENT, (GLfloat[4]){0});
    set_premultiplied();
    printf("wrong cells, with and without a blend in turn:");
    for (int turn = 0; turn < 4; turn++) {
        (turn % 2 ? glEnable : glDisable)(GL_BLEND);
        glClear(GL_COLOR_BUFFER_BIT);
        glCallList(1);
        printf(" %d", wrong_cells(turn % 2 ? premultiplied : plain, 0, COUNT));
    }
    printf("\n");
    glPopAttrib();
}

/* It is clipped by the near plane, and drawn in tiles. */
static void far_floor(GLenum source, float shade)
{
    static GLubyte texels[32][32][3];
    glColor3f(0.8f, 0.4f, 0.2f), square(0, 0, 1, 1);
    for (size_t i = 0; i < sizeof texels; i++)
        ((GLubyte *)texels)[i] = scramble(i);
    new_texture(GL_LINEAR);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_NEAREST);
    gluBuild2DMipmaps(GL_TEXTURE_2D, GL_RGB, 32, 32, GL_RGB, GL_UNSIGNED_BYTE, texels);
    blend(source, GL_ONE_MINUS_SRC_ALPHA);
    glColor4f(shade, shade, shade, 0.5f);
    glTranslatef(0, -0.5f, 0), glRotatef(-90, 1, 0, 0), glScalef(8, 8, 8);
    square(0, 0, 16, 16);
}
static void premultiplied_floor(void) { far_floor(GL_ONE, 0.5f); }
static void blended_floor(void) { far_floor(GL_SRC_ALPHA, 1); }

/* Both are drawn on one side, for the tiles depend on the place. */
static void compare_floors(void)
{
    int wrong = 0;
    draw_side(0, blended_floor);
    memcpy(pictures[1], pictures[0], sizeof pictures[0]);
    draw_side(0, premultiplied_floor);
    for (int i = 0; i < 3 * SIDE * SIDE; i++)
        wrong += abs(pictures[0][i / 3][i % 3] - pictures[1][i / 3][i % 3]) > tolerance;
    printf("a mipmapped floor: %s\n", wrong ? "wrong" : "right");
}

/* The centre of the pixel that is read. */
#define MIDDLE (6 + 0.5f / CELL)

/* Two layers of premultiplied half grey over black. */
static void two_greys(const char *name, GLenum mode, int vertices, int instances)
{
    static const GLfloat point[][2] = {{MIDDLE, MIDDLE}, {MIDDLE, MIDDLE}};
    static const GLfloat lines[][2] = {{0, MIDDLE}, {12, MIDDLE}, {MIDDLE, 0}, {MIDDLE, 12}};
    static const GLfloat sprites[][2] = {{0, 0}, {8, 8}, {4, 4}, {12, 12}}, origins[2][3];
    GLubyte pixel[4];

    glClear(GL_COLOR_BUFFER_BIT);
    glVertexPointer(2, GL_FLOAT, 0, mode == GL_POINTS ? point : mode == GL_LINES ? lines : sprites);
    glInstancePositionPointerPS2(3, 0, origins);
    glDrawArraysInstanced(mode, 0, vertices, instances);
    glReadPixels(6 * CELL, 6 * CELL, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, pixel);
    printf("%s: %s\n", name, abs(pixel[0] - 191) <= 1 ? "right" : "wrong");
}

int main(void)
{
    open_window(GLUT_SINGLE | GLUT_STENCIL);
    glViewport(0, 0, CELLS * CELL, CELLS * CELL);
    glMatrixMode(GL_PROJECTION);
    glOrtho(0, CELLS, 0, CELLS, -2, 2);
    glMatrixMode(GL_MODELVIEW);
    glClearColor(ground[0], ground[1], ground[2], 1);
    make_rectangles();

    check("premultiplied", set_premultiplied, premultiplied, COUNT);
    check("textured and flat", set_textured, textured, COUNT);
    check("product", set_product, product, COUNT);
    check("product and sum", set_product_and_sum, product_and_sum, COUNT);
    check("decal", set_decal, decal, COUNT);
    check("blended decal", set_blended_decal, blended_decal, COUNT);
    check("separate highlight", set_glossy, glossy, COUNT);
    check("two textures", set_two_textures, two_textures, COUNT);
    check("counted by the stencil", set_counted, plain, 2);
    check("with back faces culled", set_culled, premultiplied, COUNT);
    check("with polygon offset", set_offset, premultiplied, COUNT);
    check("mipmapped", set_mipmapped, textured, COUNT);
    check("both by the source's alpha", set_by_alphas, by_alphas, COUNT);
    check("premultiplied decal", set_premultiplied_decal, premultiplied_decal, COUNT);
    check("premultiplied and counted", set_counted_premultiplied, premultiplied, 2);
    lights_around_a_blend();

    glClearColor(0, 0, 0, 0);
    set_premultiplied();
    glColor4f(0.5f, 0.5f, 0.5f, 0.5f);
    glPointSize(4);
    glLineWidth(4);
    glEnableClientState(GL_VERTEX_ARRAY);
    glEnableClientState(GL_INSTANCE_POSITION_ARRAY_PS2);
    two_greys("points", GL_POINTS, 2, 1);
    two_greys("lines", GL_LINES, 4, 1);
    glPointSize(1);
    glLineWidth(1);
    two_greys("thin points", GL_POINTS, 2, 1);
    two_greys("thin lines", GL_LINES, 4, 1);
    two_greys("sprites", GL_SPRITES_PS2, 4, 1);
    two_greys("instances", GL_SPRITES_PS2, 2, 2);
    glDisable(GL_BLEND);
    compare_floors();
    return 0;
}
