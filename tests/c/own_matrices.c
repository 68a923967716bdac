/* Small drawings that each have their own matrix, against the same with glFlush after each, which keeps them apart.
   Colours and depths must be the same to the bit. */
#include <GL/glut.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { SIDE = 96, PIECES = 250, SEEDS = 48 };

struct picture {
    GLubyte colors[SIDE * SIDE][4];
    GLuint depths[SIDE * SIDE];
};

static GLuint list;

static float between(float low, float high) { return low + (high - low) * (rand() % 1024) / 1024; }
static int one_in(int count) { return rand() % count == 0; }
static void set(GLenum capability, int is_on) { (is_on ? glEnable : glDisable)(capability); }

static const GLfloat *color(void)
{
    static GLfloat rgba[4];
    for (int i = 0; i < 4; i++)
        rgba[i] = between(0.2f, 1);
    return rgba;
}

/* Some of these take several passes, or constants that the EE makes from the matrix. */
static void choose_state(void)
{
    static const GLfloat place[4] = {1, 2, 0, 1}, plane[4] = {1, 0.5f, 0, 0};
    static const GLdouble cut[4] = {1, 1, 0, 1};
    set(GL_LIGHTING, one_in(2));
    glLightfv(GL_LIGHT0, GL_POSITION, place);
    glLightModeli(GL_LIGHT_MODEL_TWO_SIDE, one_in(2));
    glMaterialfv(one_in(2) ? GL_FRONT : GL_BACK, GL_SPECULAR, color());
    set(GL_COLOR_MATERIAL, one_in(2));
    set(GL_CULL_FACE, one_in(4));
    set(GL_FOG, one_in(4));
    glClipPlane(GL_CLIP_PLANE0, cut);
    set(GL_CLIP_PLANE0, one_in(4));
    glShadeModel(one_in(4) ? GL_FLAT : GL_SMOOTH);
    set(GL_BLEND, one_in(2));
    glBlendFunc(one_in(3) ? GL_ONE : GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
    set(GL_TEXTURE_2D, one_in(2));
    glTexEnvi(GL_TEXTURE_ENV, GL_TEXTURE_ENV_MODE, one_in(4) ? GL_BLEND : GL_MODULATE);
    glTexGenfv(GL_S, GL_EYE_PLANE, plane);
    set(GL_TEXTURE_GEN_S, one_in(4));
    set(GL_STENCIL_TEST, one_in(8));
    glStencilFunc(GL_EQUAL, 0, 1);
    glStencilOp(GL_KEEP, GL_KEEP, GL_INCR);
}

static void draw_primitive(GLenum mode, int vertices)
{
    glBegin(mode);
    for (int i = 0; i < vertices; i++) {
        glColor4fv(color());
        glNormal3f(between(-1, 1), between(-1, 1), 0.5f);
        glTexCoord2f(between(0, 1), between(0, 1));
        glVertex3f(between(-0.3f, 0.3f), between(-0.3f, 0.3f), between(-0.3f, 0.3f));
    }
    glEnd();
}

/* With `is_mixed`, other things come between the triangles or quads now and then. */
static void draw_piece(int is_mixed, int is_quad)
{
    glPushMatrix();
    glTranslatef(between(-2, 2), between(-2, 2), between(-6, -1));
    switch (is_mixed ? rand() % 40 : -1) {
    case 0: glRotatef(between(0, 360), 1, 2, 3); break;
    case 1: glScalef(1, -2, 1); break;
    case 2: glMaterialfv(GL_FRONT, GL_EMISSION, color()); break;
    case 3: glCallList(list); glTranslatef(0.2f, 0, 0); break;
    case 4:
        glMatrixMode(GL_PROJECTION);
        glTranslatef(0.01f, 0, 0);
        glMatrixMode(GL_MODELVIEW);
        break;
    }
    switch (is_mixed ? rand() % 20 : -1) {
    case 0: draw_primitive(rand() % (GL_POLYGON + 1), rand() % 8); break;
    case 1: draw_primitive(GL_TRIANGLE_STRIP, 20 + rand() % 50); break;
    case 2: break;
    default: draw_primitive(is_quad ? GL_QUADS : GL_TRIANGLES, 3 + is_quad);
    }
    glPopMatrix();
}

static void start_picture(void)
{
    glMatrixMode(GL_PROJECTION);
    glLoadIdentity();
    gluPerspective(55, 1, 1, 10);
    glMatrixMode(GL_MODELVIEW);
    glLoadIdentity();
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
}

static void draw(int seed, int keeps_apart, struct picture *picture)
{
    srand(seed);
    glPushAttrib(GL_ALL_ATTRIB_BITS);
    start_picture();
    choose_state();
    for (int i = 0; i < PIECES; i++) {
        draw_piece(seed % 4 != 0, seed % 3 == 0);
        if (keeps_apart)
            glFlush();
    }
    /* This has the matrix that was popped last, and no call to say so. */
    glCallList(list);
    glPopAttrib();
    glReadPixels(0, 0, SIDE, SIDE, GL_RGBA, GL_UNSIGNED_BYTE, picture->colors);
    glReadPixels(0, 0, SIDE, SIDE, GL_DEPTH_COMPONENT, GL_UNSIGNED_INT, picture->depths);
}

/* How long a thousand small triangles take, in microseconds: the EE's part, or with `waits` all of it. */
static clock_t time_triangles(int waits)
{
    start_picture();
    glTranslatef(0, 0, -5);
    glFinish();
    const clock_t start = clock();
    for (int i = 0; i < 1000; i++) {
        glPushMatrix();
        glTranslatef(i * 0.001f, 0, 0);
        glBegin(GL_TRIANGLES);
        glVertex2f(0, 0), glVertex2f(0.1f, 0), glVertex2f(0, i % 2 ? 0.1f : -0.1f);
        glEnd();
        glPopMatrix();
    }
    if (waits)
        glFinish();
    return clock() - start;
}

/* A plane that cuts nothing has VU1 light both sides of every triangle. */
static void compare_two_sided_times(void)
{
    glEnable(GL_LIGHTING);
    glLightModeli(GL_LIGHT_MODEL_TWO_SIDE, 1);
    const clock_t one_side = time_triangles(1);
    glClipPlane(GL_CLIP_PLANE0, (GLdouble[]){0, 0, 0, 1});
    glEnable(GL_CLIP_PLANE0);
    printf("lighting the side that shows saves a quarter: %d\n", 4 * one_side < 3 * time_triangles(1));
}

/* The FPU's last bits depend on the order of its sums, so the two need not be exactly the same. */
static int translates_as_a_product_does(void)
{
    GLfloat start[16], translated[16], multiplied[16];
    GLfloat shift[16] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0.75f, -2.5f, 1.25f, 1};
    int wrong = 0;
    for (int i = 0; i < 16; i++)
        start[i] = between(-2, 2);
    glLoadMatrixf(start);
    glTranslatef(shift[12], shift[13], shift[14]);
    glGetFloatv(GL_MODELVIEW_MATRIX, translated);
    glLoadMatrixf(start);
    glMultMatrixf(shift);
    glGetFloatv(GL_MODELVIEW_MATRIX, multiplied);
    for (int i = 0; i < 16; i++)
        wrong += fabsf(translated[i] - multiplied[i]) > 1e-5f;
    return wrong == 0;
}

int main(void)
{
    static struct picture together, apart;
    static GLubyte texels[8 * 8 * 3];
    glOpenScreenPS2(GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT, GLUT_NTSC_PS2, 32);
    glViewport(0, 0, SIDE, SIDE);
    glEnable(GL_DEPTH_TEST);
    glEnable(GL_LIGHT0);
    glFogf(GL_FOG_DENSITY, 0.2f);
    for (unsigned i = 0; i < sizeof texels; i++)
        texels[i] = rand();
    gluBuild2DMipmaps(GL_TEXTURE_2D, GL_RGB, 8, 8, GL_RGB, GL_UNSIGNED_BYTE, texels);
    glNewList(list = glGenLists(1), GL_COMPILE);
    glBegin(GL_TRIANGLES);
    glVertex3f(0, 0, -2), glVertex3f(0.3f, 0, -2), glVertex3f(0, 0.3f, -2);
    glEnd();
    glEndList();

    int drawn = 0, unlike = 0;
    for (int seed = 1; seed <= SEEDS; seed++) {
        draw(seed, 0, &together);
        draw(seed, 1, &apart);
        unlike += memcmp(&together, &apart, sizeof apart) != 0;
        for (int i = 0; i < SIDE * SIDE; i++)
            drawn += apart.colors[i][0] != 0;
    }
    printf("something was drawn: %d\n", drawn > SEEDS * SIDE * SIDE / 4);
    printf("pictures that differ: %d\n", unlike);
    printf("errors: %s\n", gluErrorString(glGetError()));
    printf("a triangle takes the EE under 2 microseconds: %d\n", time_triangles(0) < 2000);
    compare_two_sided_times();
    printf("glTranslatef is a product: %d\n", translates_as_a_product_does());

    glBegin(GL_TRIANGLES);
    glTranslatef(1, 0, 0);
    glEnd();
    printf("glTranslatef inside a primitive: %s\n", gluErrorString(glGetError()));
    return 0;
}
