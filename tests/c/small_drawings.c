/* Small drawings with a material, a colour or a matrix each, from glBegin, lists and arrays. The reference has a
   change of state before every drawing, which keeps them apart, and takes its arrays one element at a time. Colours
   and depths must be the same to the bit. */
#include <GL/glut.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SIDE = 96, PIECES = 300, SEEDS = 36, LISTS = 6, MOST_VERTICES = 48 };

struct picture {
    GLubyte colors[SIDE * SIDE][4];
    GLuint depths[SIDE * SIDE];
    GLfloat current_normal[3];
};

static struct { GLfloat position[3], normal[3], texcoord[2]; GLubyte color[4]; } vertices[2 * MOST_VERTICES];
static GLushort indices[MOST_VERTICES];
static int is_reference;

static float between(float low, float high) { return low + (high - low) * (rand() % 1024) / 1024; }
static int one_in(int count) { return rand() % count == 0; }
static void set(GLenum capability, int is_on) { (is_on ? glEnable : glDisable)(capability); }
static void set_array(GLenum array, int is_on) { (is_on ? glEnableClientState : glDisableClientState)(array); }

static const GLfloat *color(float most)
{
    static GLfloat rgba[4] = {0, 0, 0, 0.6f};
    for (int i = 0; i < 3; i++)
        rgba[i] = between(0.2f, 1) * most;
    return rgba;
}

static void choose_state(void)
{
    set(GL_LIGHTING, !one_in(6));
    glLightModeli(GL_LIGHT_MODEL_TWO_SIDE, one_in(3));
    set(GL_COLOR_MATERIAL, one_in(4));
    set(GL_CULL_FACE, one_in(4));
    set(GL_TEXTURE_2D, one_in(3));
    set(GL_BLEND, one_in(3));
    glBlendFunc(one_in(2) ? GL_ONE : GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
    glVertexPointer(one_in(4) ? 2 : 3, GL_FLOAT, sizeof *vertices, vertices->position);
    set_array(GL_NORMAL_ARRAY, !one_in(4));
    set_array(GL_COLOR_ARRAY, one_in(2));
    set_array(GL_TEXTURE_COORD_ARRAY, one_in(2));
}

/* Highlights come and go. */
static void change_material(void)
{
    static const GLenum faces[] = {GL_FRONT, GL_FRONT, GL_BACK, GL_FRONT_AND_BACK};
    const GLenum face = faces[rand() % 4];
    switch (rand() % 12) {
    case 0: glMaterialfv(face, GL_SPECULAR, color(one_in(2))); break;
    case 1: glMaterialf(face, GL_SHININESS, rand() % 4 * 8); break;
    case 2: glMaterialfv(face, GL_EMISSION, color(0.2f)); break;
    case 3: glMaterialfv(face, GL_AMBIENT, color(1)); break;
    case 4: glMaterialfv(face, GL_DIFFUSE, color(1)); break;
    default: glMaterialfv(face, GL_AMBIENT_AND_DIFFUSE, color(1));
    }
}

static void by_elements(GLenum mode, int first, int count, const GLushort *list)
{
    glBegin(mode);
    for (int i = 0; i < count; i++)
        glArrayElement(list ? list[i] : first + i);
    glEnd();
}

static void from_arrays(GLenum mode, int count)
{
    const int first = rand() % MOST_VERTICES, is_listed = one_in(3);
    if (is_reference)
        by_elements(mode, first, count, is_listed ? indices : NULL);
    else if (is_listed)
        glDrawElements(mode, count, GL_UNSIGNED_SHORT, indices);
    else
        glDrawArrays(mode, first, count);
}

/* Most pieces of a picture are drawn in its `usual` way. */
static void draw_piece(int usual)
{
    if (!one_in(3))
        glLoadIdentity(), glTranslatef(between(-2, 2), between(-2, 2), between(-6, -1));
    while (one_in(2))
        change_material();
    if (one_in(4))
        glColor4fv(color(1));
    if (glIsEnabled(GL_FOG) || !glIsEnabled(GL_DEPTH_TEST))
        puts("glIsEnabled is wrong");
    if (is_reference)
        glFrontFace(GL_CW), glFrontFace(GL_CCW);
    switch (one_in(20) ? rand() % 4 : usual) {
    case 0: by_elements(GL_QUADS, rand() % MOST_VERTICES, 4, NULL); break;
    case 1: glCallList(1 + rand() % LISTS); break;
    case 2: from_arrays(GL_TRIANGLE_STRIP, rand() % 8); break;
    case 3: from_arrays(rand() % (GL_POLYGON + 1), rand() % (MOST_VERTICES + 1)); break;
    }
}

static void draw(int seed, struct picture *picture)
{
    srand(seed);
    glPushAttrib(GL_ALL_ATTRIB_BITS);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    choose_state();
    glLoadIdentity();
    for (int i = 0; i < PIECES; i++)
        draw_piece(seed % 3);
    glGetFloatv(GL_CURRENT_NORMAL, picture->current_normal);
    glPopAttrib();
    glReadPixels(0, 0, SIDE, SIDE, GL_RGBA, GL_UNSIGNED_BYTE, picture->colors);
    glReadPixels(0, 0, SIDE, SIDE, GL_DEPTH_COMPONENT, GL_UNSIGNED_INT, picture->depths);
}

static void make_shapes(void)
{
    for (int i = 0; i < 2 * MOST_VERTICES; i++) {
        for (int axis = 0; axis < 3; axis++) {
            vertices[i].position[axis] = between(-0.3f, 0.3f);
            vertices[i].normal[axis] = between(-1, 1);
            vertices[i].texcoord[axis % 2] = between(0, 1);
            vertices[i].color[axis] = 50 + rand() % 200;
        }
        vertices[i].color[3] = 150;
        indices[i / 2] = rand() % (2 * MOST_VERTICES);
    }
    glVertexPointer(3, GL_FLOAT, sizeof *vertices, vertices->position);
    glNormalPointer(GL_FLOAT, sizeof *vertices, vertices->normal);
    glTexCoordPointer(2, GL_FLOAT, sizeof *vertices, vertices->texcoord);
    glColorPointer(4, GL_UNSIGNED_BYTE, sizeof *vertices, vertices->color);
    glEnableClientState(GL_VERTEX_ARRAY);
    for (int list = 1; list <= LISTS; list++) {
        set_array(GL_NORMAL_ARRAY, list % 2);
        set_array(GL_COLOR_ARRAY, list % 3 == 0);
        glNewList(list, GL_COMPILE);
        glDrawArrays(list == 1 ? GL_LINES : GL_TRIANGLES, list, list == LISTS ? 21 : 6);
        glEndList();
    }
}

int main(void)
{
    static struct picture together, apart;
    static GLubyte texels[8 * 8 * 3];
    glOpenScreenPS2(GL_DEPTH_BUFFER_BIT, GLUT_NTSC_PS2, 32);
    glViewport(0, 0, SIDE, SIDE);
    glMatrixMode(GL_PROJECTION);
    gluPerspective(55, 1, 1, 10);
    glMatrixMode(GL_MODELVIEW);
    glEnable(GL_DEPTH_TEST);
    glEnable(GL_LIGHT0);
    for (unsigned i = 0; i < sizeof texels; i++)
        texels[i] = rand();
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGB, 8, 8, 0, GL_RGB, GL_UNSIGNED_BYTE, texels);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    make_shapes();

    int drawn = 0;
    for (int seed = 1; seed <= SEEDS; seed++) {
        is_reference = 0, draw(seed, &together);
        is_reference = 1, draw(seed, &apart);
        if (memcmp(&together, &apart, sizeof apart))
            printf("picture %d differs\n", seed);
        for (int i = 0; i < SIDE * SIDE; i++)
            drawn += apart.colors[i][0] != 0;
    }
    printf("something was drawn: %d\n", drawn > SEEDS * SIDE * SIDE / 4);
    printf("errors: %s\n", gluErrorString(glGetError()));

    glBegin(GL_TRIANGLES);
    glIsEnabled(GL_FOG);
    glEnd();
    printf("glIsEnabled inside a primitive: %s\n", gluErrorString(glGetError()));
    return 0;
}
