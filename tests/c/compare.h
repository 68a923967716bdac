/* Draws a picture in two ways, side by side, and says whether they are the same. */
#include <GL/glut.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ALIGNED __attribute__((aligned(16)))
#define OFFSET(bytes) ((const GLvoid *)(size_t)(bytes))
/* Prints the error that a call gives. */
#define REFUSED(call) (call, printf("%s: %s\n", #call, gluErrorString(glGetError())))

enum { SIDE = 192, APART = 256 };

/* How far a colour may be off, and how many pixels in a thousand may be further. */
static int tolerance = 3, permille = 2;
static GLubyte pictures[2][SIDE * SIDE][4];

static void open_window(unsigned mode)
{
    glutInitDisplayMode(mode | GLUT_RGB | GLUT_DEPTH);
    glutCreateWindow("");
}

/* The eye is three units from the origin, and the near plane one from the eye. */
static void draw_side(int side, void (*draw)(void))
{
    glPushAttrib(GL_ALL_ATTRIB_BITS);
    glPushClientAttrib(GL_CLIENT_VERTEX_ARRAY_BIT);
    glViewport(side * APART, 0, SIDE, SIDE);
    glMatrixMode(GL_TEXTURE);
    glLoadIdentity();
    glMatrixMode(GL_PROJECTION);
    glLoadIdentity();
    glFrustum(-0.5, 0.5, -0.5, 0.5, 1, 20);
    glMatrixMode(GL_MODELVIEW);
    glLoadIdentity();
    glTranslatef(0, 0, -3);
    draw();
    glPopClientAttrib();
    glPopAttrib();
    glReadPixels(side * APART, 0, SIDE, SIDE, GL_RGBA, GL_UNSIGNED_BYTE, pictures[side]);
}

static inline void compare(const char *name, void (*extended)(void), void (*standard)(void))
{
    int wrong = 0, drawn = 0;
    GLenum error;

    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
    draw_side(0, extended);
    draw_side(1, standard);
    for (int i = 0; i < SIDE * SIDE; i++) {
        const GLubyte *a = pictures[0][i], *b = pictures[1][i];
        wrong += abs(a[0] - b[0]) > tolerance || abs(a[1] - b[1]) > tolerance || abs(a[2] - b[2]) > tolerance;
        drawn += b[0] + b[1] + b[2] > 30;
    }
    if ((error = glGetError()))
        printf("%s: %s\n", name, gluErrorString(error));
    else if (drawn < SIDE * SIDE / 50)
        printf("%s: only %d pixels drawn\n", name, drawn);
    else if (wrong * 1000 > drawn * permille)
        printf("%s: %d of %d pixels differ\n", name, wrong, drawn);
    else
        printf("%s: same\n", name);
}

/* Fills the view. */
static inline void square(float s0, float t0, float s1, float t1)
{
    glBegin(GL_QUADS);
    glTexCoord2f(s0, t0), glVertex2f(-1.5f, -1.5f);
    glTexCoord2f(s1, t0), glVertex2f(1.5f, -1.5f);
    glTexCoord2f(s1, t1), glVertex2f(1.5f, 1.5f);
    glTexCoord2f(s0, t1), glVertex2f(-1.5f, 1.5f);
    glEnd();
}

static inline unsigned scramble(unsigned n)
{
    n = (n ^ n >> 7) * 0x9e3779b1u;
    return (n ^ n >> 15) * 0x85ebca6bu >> 8;
}

static inline GLuint new_texture(GLenum filter)
{
    GLuint name;
    glGenTextures(1, &name);
    glBindTexture(GL_TEXTURE_2D, name);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, filter);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, filter);
    glEnable(GL_TEXTURE_2D);
    return name;
}

/* A smooth picture of 32 by 32, so that small errors in coordinates do not show. */
static inline GLuint wavy_texture(GLenum format, int seed)
{
    static GLubyte texels[32][32][4];
    GLuint name = new_texture(GL_LINEAR);
    for (int i = 0; i < 32 * 32 * 4; i++)
        ((GLubyte *)texels)[i] = 150 + 50 * sinf(0.19635f * (i / 4 % 32) + i % 4 + seed) + 50 * sinf(0.3927f * (i / 128) + i % 4 * 2);
    glTexImage2D(GL_TEXTURE_2D, 0, format, 32, 32, 0, GL_RGBA, GL_UNSIGNED_BYTE, texels);
    return name;
}

static inline GLuint new_buffer(GLenum target, GLsizeiptr size, const GLvoid *data, GLenum usage)
{
    GLuint name;
    glGenBuffers(1, &name);
    glBindBuffer(target, name);
    glBufferData(target, size, data, usage);
    return name;
}
