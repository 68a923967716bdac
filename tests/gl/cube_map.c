/* Cube maps: by reflection, by normal, by position and by given directions; lit, turned, listed and from arrays */
#include "grid.h"

static void generate(GLenum mode)
{
    for (int k = 0; k < 3; k++) {
        glTexGeni(GL_S + k, GL_TEXTURE_GEN_MODE, mode);
        glTexGenfv(GL_S + k, GL_OBJECT_PLANE, (GLfloat[]){k == 0, k == 1, k == 2, 0});
        glEnable(GL_TEXTURE_GEN_S + k);
    }
}

static void ball(void)
{
    GLUquadric *quadric = gluNewQuadric();
    gluSphere(quadric, 0.85, 18, 12);
    gluDeleteQuadric(quadric);
}

static void draw(void)
{
    static GLubyte texels[16][16][4];
    const GLfloat corners[4][3] = {{-0.9f, -0.9f, 0}, {0.9f, -0.9f, 0}, {0.9f, 0.9f, 0}, {-0.9f, 0.9f, 0}};
    const GLfloat directions[4][3] = {{-2, -3, 1}, {3, -2, 1}, {2, 2, 0.5f}, {-3, 2, 1}};

    for (int face = 0; face < 6; face++) {
        for (int i = 0; i < 256; i++) {
            GLubyte *texel = texels[i / 16][i % 16];
            texel[face / 2] = face % 2 ? 30 : 250, texel[(face / 2 + 1) % 3] = 40 + i % 16 * 12, texel[(face / 2 + 2) % 3] = 40 + i / 16 * 12;
        }
        glTexImage2D(GL_TEXTURE_CUBE_MAP_POSITIVE_X_ARB + face, 0, GL_RGB, 16, 16, 0, GL_RGBA, GL_UNSIGNED_BYTE, texels);
    }
    glTexParameteri(GL_TEXTURE_CUBE_MAP_ARB, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    glTexParameteri(GL_TEXTURE_CUBE_MAP_ARB, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    glTexParameteri(GL_TEXTURE_CUBE_MAP_ARB, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    glNewList(1, GL_COMPILE), ball(), glEndList();
    glEnable(GL_DEPTH_TEST), glEnable(GL_LIGHT0), glEnable(GL_TEXTURE_CUBE_MAP_ARB), glEnable(GL_NORMALIZE), glEnable(GL_CULL_FACE);
    glEnableClientState(GL_VERTEX_ARRAY), glVertexPointer(3, GL_FLOAT, 0, corners);
    glEnableClientState(GL_TEXTURE_COORD_ARRAY), glTexCoordPointer(3, GL_FLOAT, 0, directions);

    for (int i = 0; i < 12; i++) {
        glPushAttrib(GL_ENABLE_BIT);
        cell(i);
        glMatrixMode(GL_TEXTURE), glLoadIdentity(), glRotatef(i % 4 * 55, 1, 2, 0), glMatrixMode(GL_MODELVIEW);
        glTranslatef(0, 0, -4);
        if (i < 10)
            generate(i < 4 ? GL_REFLECTION_MAP_ARB : i < 8 ? GL_NORMAL_MAP_ARB : GL_OBJECT_LINEAR), glRotatef(30 * i, 1, 0.2f, 0);
        if (i == 3 || i == 6)
            glEnable(GL_LIGHTING);
        if (i == 5)
            glScalef(1, 0.5f, 1);
        i >= 10 ? glDrawElements(GL_TRIANGLES, 6, GL_UNSIGNED_BYTE, (GLubyte[]){0, 1, 2, 2, 3, 0}) : i % 2 ? glCallList(1) : ball();
        glPopAttrib();
    }
}
