/* The program's own registers, packets, GS memory and microprogram, against standard calls */
#include "ripple.vu.h"
#include "../sheet.h"

typedef unsigned long long Wide;

enum { PRIM = 0, RGBAQ = 1, XYZ2 = 5, XYOFFSET = 0x18, PRMODECONT = 0x1a, SCANMSK = 0x22, TEXFLUSH = 0x3f, SCISSOR = 0x40, TEST = 0x47,
       FRAME = 0x4c, BITBLTBUF = 0x50, TRXPOS, TRXREG, TRXDIR, SPRITE = 6 };

/* The middle of the window is the middle of the GS's coordinates. */
static Wide at(int x, int y)
{
    return (2048 - 320 + x) << 4 | (Wide)(2048 + 224 - y) << 20;
}

static void by_hand(void)
{
    glBegin(GL_TRIANGLE_STRIP);
    for (int i = 0; i < COUNT; i++)
        sheet_vertex(i);
    glEnd();
}

static void lower_sheet(void)
{
    glEnable(GL_DEPTH_TEST), wavy_texture(GL_RGB, 0), glScalef(1, 0.5f, 1), by_hand();
    glTranslatef(0, -1.5f, 0), glDisable(GL_DEPTH_TEST);
}

/* The sprite is cut by OpenGL's scissor, and what is wrecked after it is mended. */
static void raw_sprite(void)
{
    glEnable(GL_SCISSOR_TEST), glScissor(0, 0, 640, 160);
    lower_sheet();
    glGsRegisterPS2(PRIM, SPRITE), glGsRegisterPS2(RGBAQ, 0x8000ffff);
    glGsRegisterPS2(XYZ2, at(32, 192)), glGsRegisterPS2(XYZ2, at(96, 128));
    glGsRegisterPS2(XYOFFSET, 0), glGsRegisterPS2(SCISSOR, 0), glGsRegisterPS2(TEST, 0x10001);
    glGsRegisterPS2(PRMODECONT, 0), glGsRegisterPS2(SCANMSK, 2), glGsRegisterPS2(FRAME, 0xffffffffull << 32 | 1 << 16);
    by_hand();
}

static void standard_sprite(void)
{
    glEnable(GL_SCISSOR_TEST), glScissor(0, 0, 640, 160);
    glPushMatrix(), lower_sheet(), by_hand(), glPopMatrix();
    glDisable(GL_TEXTURE_2D), glColor3f(1, 1, 0), glRectf(-1, 0.5f, 0, 1.5f);
}

static GLuint texels[32 * 32], page;

/* Its pages stay as they are while other textures fill the rest. */
static void own_texture(void)
{
    static struct { Wide head[6][2]; GLuint texels[32 * 32]; } packets;
    static GLubyte large[256 * 256][4];
    page = glReserveVramPS2(1);
    memcpy(packets.head, (Wide[6][2]){{4 | 1ull << 60, 0xe}, {(Wide)(page * 32) << 32 | 1ull << 48, BITBLTBUF}, {0, TRXPOS},
        {32 | 32ull << 32, TRXREG}, {0, TRXDIR}, {256 | 1 << 15 | 2ull << 58, 0}}, sizeof packets.head);
    memcpy(packets.texels, texels, sizeof texels);
    glGifPacketsPS2(sizeof packets, &packets);
    for (int i = 0; i < 9; i++) {
        new_texture(GL_NEAREST);
        glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, 256, 256, 0, GL_RGBA, GL_UNSIGNED_BYTE, large), square(0, 0, 1, 1);
    }
    new_texture(GL_NEAREST);
    glTexImageVramPS2(GL_TEXTURE_2D, GL_PSMCT32_PS2, 32, 32, page * 32), square(0, 0, 1, 1);
}

static void library_texture(void)
{
    new_texture(GL_NEAREST);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, 32, 32, 0, GL_RGBA, GL_UNSIGNED_BYTE, texels), square(0, 0, 1, 1);
}

/* The block that the library reports does hold the texture. */
static void aliased_texture(void)
{
    GLint block;
    library_texture();
    glGetTexParameteriv(GL_TEXTURE_2D, GL_TEXTURE_BLOCK_PS2, &block);
    glClear(GL_COLOR_BUFFER_BIT);
    new_texture(GL_NEAREST);
    glTexImageVramPS2(GL_TEXTURE_2D, GL_PSMCT32_PS2, 32, 32, block), square(0, 0, 1, 1);
}

static void bent_by_vu1(void)
{
    static int turn;
    set_style();
    glMicroprogramPS2(sizeof ripple, ripple), glMicroprogramDataPS2(4, (GLfloat[]){-0.25f});
    if (turn % 3 == 0)
        by_hand();
    else if (turn % 3 == 1)
        glCallList(1);
    else
        store_sheet(GL_STATIC_DRAW), glDrawArrays(GL_TRIANGLE_STRIP, 0, COUNT);
    glMicroprogramPS2(0, 0), turn++;
}

static void bent_by_the_program(void)
{
    set_style();
    glBegin(GL_TRIANGLE_STRIP);
    for (int i = 0; i < COUNT; i++) {
        glColor4ubv(colors[i]), glNormal3fv(normals[i]), glTexCoord2fv(texcoords[i]);
        glVertex3f(points[i][0], points[i][1] - 0.25f * points[i][0] * points[i][0], points[i][2]);
    }
    glEnd();
}

/* A patch through the near plane has two large stages of its own. */
static void patch(void)
{
    GLfloat knots[] = {0, 0, 1, 1}, corners[] = {-1, -0.5f, -2, 1, -0.5f, -2, -1, -0.5f, 2.5f, 1, -0.5f, 2.5f};
    GLUnurbs *nurbs = gluNewNurbsRenderer();
    gluNurbsProperty(nurbs, GLU_SAMPLING_METHOD, GLU_DOMAIN_DISTANCE);
    gluNurbsProperty(nurbs, GLU_U_STEP, 7), gluNurbsProperty(nurbs, GLU_V_STEP, 7);
    gluBeginSurface(nurbs);
    gluNurbsSurface(nurbs, 4, knots, 4, knots, 6, 3, corners, 2, 2, GL_MAP2_VERTEX_3);
    gluEndSurface(nurbs), gluDeleteNurbsRenderer(nurbs);
}

static void patch_through_the_largest_stage(void)
{
    static GLubyte code[2048];
    glMicroprogramPS2(sizeof code, memcpy(code, ripple, sizeof ripple)), glMicroprogramDataPS2(4, (GLfloat[]){0});
    patch();
    glMicroprogramPS2(0, 0);
}

/* The premultiplied blend takes a larger form of the general program, which must make room for those stages too. */
static void veil(GLenum source, float shade, void (*draw)(void))
{
    glColor3f(0.8f, 0.4f, 0.2f), square(0, 0, 1, 1);
    glEnable(GL_BLEND), glBlendFunc(source, GL_ONE_MINUS_SRC_ALPHA), glColor4f(0, shade, shade, 0.5f);
    draw();
}
static void premultiplied_patch(void) { veil(GL_ONE, 0.5f, patch_through_the_largest_stage); }
static void blended_patch(void) { veil(GL_SRC_ALPHA, 1, patch); }

static int get(GLenum name)
{
    GLint value;
    glGetIntegerv(name, &value);
    return value;
}

int main(void)
{
    open_window(GLUT_DOUBLE);
    printf("depth %d, shown %d, drawn %d, textures from %d\n", get(GL_DEPTH_PAGE_PS2), get(GL_DISPLAY_PAGE_PS2),
           get(GL_DRAW_PAGE_PS2), get(GL_TEXTURE_BASE_BLOCK_PS2) / 32);
    glutSwapBuffers();
    printf("shown %d, drawn %d\n", get(GL_DISPLAY_PAGE_PS2), get(GL_DRAW_PAGE_PS2));
    make_sheet();
    for (int i = 0; i < 32 * 32; i++)
        texels[i] = scramble(i);
    glNewList(1, GL_COMPILE), by_hand(), glEndList();
    glColor3f(1, 1, 1);
    compare("registers", raw_sprite, standard_sprite);
    compare("reserved pages", own_texture, library_texture);
    compare("a texture's block", aliased_texture, library_texture);
    compare_styles("a microprogram", bent_by_vu1, bent_by_the_program);
    compare("the largest microprogram", patch_through_the_largest_stage, patch);
    compare("the same, premultiplied", premultiplied_patch, blended_patch);

    printf("page %u\n", page);
    REFUSED(glReserveVramPS2(92));
    REFUSED(glReleaseVramPS2(page));
    REFUSED(glReleaseVramPS2(page));
    REFUSED(glGsRegisterPS2(0x70, 0));
    REFUSED(glGifPacketsPS2(16, ((Wide[]){1 | 1 << 15 | 1ull << 60, 0xe})));
    REFUSED(glGifPacketsPS2(16, ((Wide[]){0, 0})));
    REFUSED(glMicroprogramPS2(sizeof texels, texels));
    REFUSED(glTexImageVramPS2(GL_TEXTURE_2D, GL_PSMCT32_PS2, 64, 64, 16383));
    return 0;
}
