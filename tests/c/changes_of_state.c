/* A change of state sends only what depends on it, and the usual calls have short forms. So the same calls are made
   again the long way: through a display list, and with everything marked as changed before each drawing. Colours and
   depths must be the same to the bit. */
#include <GL/glut.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SIDE = 96, DRAWINGS = 60, SEEDS = 40 };

struct picture {
    GLubyte colors[SIDE * SIDE][4];
    GLuint depths[SIDE * SIDE];
};

#define PICK(...) ((const GLenum[]){__VA_ARGS__}[rand() % (sizeof((GLenum[]){__VA_ARGS__}) / sizeof(GLenum))])

static float between(float low, float high) { return low + (high - low) * (rand() % 1024) / 1024; }

/* One of a few, so that it is often what is set already. */
static const GLfloat *color(void)
{
    static const GLfloat colors[][4] = {{1, 0.5f, 0.2f, 0.6f}, {0.3f, 0.9f, 0.4f, 1}, {0.3f, 0.9f, 0.4f, 0.3f}};
    return colors[rand() % 3];
}

static void switch_something(void)
{
    GLenum capability = PICK(GL_TEXTURE_2D, GL_BLEND, GL_LIGHTING, GL_DEPTH_TEST, GL_CULL_FACE, GL_ALPHA_TEST,
                             GL_NORMALIZE, GL_FOG, GL_POLYGON_OFFSET_FILL, GL_LIGHT0, GL_LIGHT1, GL_LIGHT7,
                             GL_CLIP_PLANE0, GL_COLOR_MATERIAL, GL_SCISSOR_TEST, GL_STENCIL_TEST, GL_LINE_SMOOTH);
    (rand() % 2 ? glEnable : glDisable)(capability);
}

static void change_something(void)
{
    static const GLenum blends[][2] = {{GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA}, {GL_ONE, GL_ONE}, {GL_ONE, GL_ZERO},
                                       {GL_SRC_ALPHA, GL_ONE}, {GL_ONE, GL_ONE_MINUS_SRC_ALPHA},
                                       {GL_DST_COLOR, GL_ZERO}};
    const GLenum *blend = blends[rand() % 6];
    const GLenum face = PICK(GL_FRONT, GL_BACK, GL_FRONT_AND_BACK);
    switch (rand() % 28) {
    case 0: glBlendFunc(blend[0], blend[1]); break;
    case 1: glDepthFunc(PICK(GL_LESS, GL_LESS, GL_LEQUAL, GL_LEQUAL, GL_GREATER, GL_ALWAYS)); break;
    case 2: glDepthMask(rand() % 2); break;
    case 3: glShadeModel(PICK(GL_FLAT, GL_SMOOTH)); break;
    case 4: glCullFace(PICK(GL_FRONT, GL_BACK)); break;
    case 5: glFrontFace(PICK(GL_CW, GL_CCW)); break;
    case 6: glPolygonMode(face, PICK(GL_FILL, GL_FILL, GL_LINE)); break;
    case 7: glLineWidth(1 + rand() % 3); break;
    case 8: glPointSize(1 + rand() % 3); break;
    case 9: glBindTexture(GL_TEXTURE_2D, 1 + rand() % 3); break;
    case 10: glTexEnvi(GL_TEXTURE_ENV, GL_TEXTURE_ENV_MODE, PICK(GL_MODULATE, GL_REPLACE, GL_BLEND)); break;
    case 11: glMaterialfv(face, PICK(GL_AMBIENT, GL_DIFFUSE, GL_SPECULAR, GL_AMBIENT_AND_DIFFUSE), color()); break;
    case 12: glMaterialf(face, GL_SHININESS, rand() % 14); break;
    case 13: glLightModeli(PICK(GL_LIGHT_MODEL_TWO_SIDE, GL_LIGHT_MODEL_LOCAL_VIEWER), rand() % 2); break;
    case 14: glLightModelfv(GL_LIGHT_MODEL_AMBIENT, color()); break;
    case 15:
        glMatrixMode(GL_TEXTURE);
        glLoadIdentity();
        glScalef(1 + rand() % 2, 1, 1);
        glMatrixMode(GL_MODELVIEW);
        break;
    default: switch_something();
    }
}

static void draw_something(void)
{
    const float x = between(-2, 2), y = between(-2, 2), z = between(-6, -3);
    glBegin(PICK(GL_TRIANGLES, GL_TRIANGLES, GL_QUADS, GL_LINE_LOOP, GL_POINTS));
    for (int i = 0; i < 6; i++) {
        glColor4fv(color());
        glNormal3f(between(-1, 1), between(-1, 1), 0.5f);
        glTexCoord2f(between(0, 4), between(0, 4));
        glVertex3f(x + between(-1, 1), y + between(-1, 1), z + between(-1, 1));
    }
    glEnd();
}

static void draw(int seed, int is_long_way, struct picture *picture)
{
    srand(seed);
    glPushAttrib(GL_ALL_ATTRIB_BITS);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
    for (int i = 0; i < DRAWINGS; i++) {
        if (is_long_way)
            glNewList(1, GL_COMPILE);
        for (int changes = rand() % 4; changes > 0; changes--)
            change_something();
        if (is_long_way) {
            glEndList();
            glCallList(1);
            glPushAttrib(GL_ALL_ATTRIB_BITS);
            glPopAttrib();
        }
        draw_something();
        /* Drawings that share a batch may have their passes in another order. */
        glFlush();
    }
    glPopAttrib();
    glMatrixMode(GL_TEXTURE);
    glLoadIdentity();
    glMatrixMode(GL_MODELVIEW);
    glReadPixels(0, 0, SIDE, SIDE, GL_RGBA, GL_UNSIGNED_BYTE, picture->colors);
    glReadPixels(0, 0, SIDE, SIDE, GL_DEPTH_COMPONENT, GL_UNSIGNED_INT, picture->depths);
}

/* Two with mipmaps, of different sizes, and one without. */
static void make_textures(void)
{
    static GLubyte texels[32 * 32 * 4];
    for (unsigned i = 0; i < sizeof texels; i++)
        texels[i] = rand();
    for (int name = 1; name <= 3; name++) {
        glBindTexture(GL_TEXTURE_2D, name);
        gluBuild2DMipmaps(GL_TEXTURE_2D, GL_RGBA, 4 << name, 4 << name, GL_RGBA, GL_UNSIGNED_BYTE, texels);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, name == 2 ? GL_LINEAR : GL_LINEAR_MIPMAP_NEAREST);
    }
}

int main(void)
{
    static struct picture short_way, long_way;
    glOpenScreenPS2(GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT, GLUT_NTSC_PS2, 32);
    glViewport(0, 0, SIDE, SIDE);
    glMatrixMode(GL_PROJECTION);
    gluPerspective(55, 1, 1, 10);
    glMatrixMode(GL_MODELVIEW);
    make_textures();
    glLightfv(GL_LIGHT1, GL_DIFFUSE, (GLfloat[]){0.5f, 0, 0, 1});
    glLightfv(GL_LIGHT7, GL_DIFFUSE, (GLfloat[]){0, 0, 0.5f, 1});
    glClipPlane(GL_CLIP_PLANE0, (GLdouble[]){1, 1, 0, 1});
    glScissor(8, 8, 80, 72);
    glAlphaFunc(GL_GREATER, 0.5f);
    glStencilFunc(GL_EQUAL, 0, 1);
    glStencilOp(GL_KEEP, GL_KEEP, GL_INCR);
    glPolygonOffset(1, 2);
    glFogf(GL_FOG_DENSITY, 0.1f);

    int drawn = 0, unlike = 0;
    for (int seed = 1; seed <= SEEDS; seed++) {
        draw(seed, 0, &short_way);
        draw(seed, 1, &long_way);
        unlike += memcmp(&short_way, &long_way, sizeof long_way) != 0;
        for (int i = 0; i < SIDE * SIDE; i++)
            drawn += long_way.colors[i][0] != 0;
    }
    printf("something was drawn: %d\n", drawn > SEEDS * SIDE * SIDE / 8);
    printf("pictures that differ: %d\n", unlike);
    printf("errors: %s\n", gluErrorString(glGetError()));

    glBegin(GL_POINTS);
    glEnable(GL_BLEND);
    glEnd();
    printf("glEnable inside a primitive: %s\n", gluErrorString(glGetError()));
    return 0;
}
