/* The same lit sphere on the fast and general paths; colour material, two sides and GL_NORMALIZE */
#include "grid.h"

static void band(int tinted)
{
    glBegin(GL_TRIANGLE_STRIP);
    for (int i = 0; i < 2 * 41; i++) {
        float x = sinf(i / 2 * 0.15708f), z = cosf(i / 2 * 0.15708f);
        if (tinted)
            glColor3f(0.5f + 0.5f * x, i % 2, 0.5f + 0.5f * z);
        glNormal3f(x, 0, z);
        glVertex3f(0.7f * x, i % 2 ? -0.5f : 0.5f, 0.7f * z);
    }
    glEnd();
}

static void pose(int i)
{
    cell(i);
    glRotatef(40, 1, 0, 0.3f);
}

static void draw(void)
{
    static const GLenum tracked[4] = {GL_AMBIENT_AND_DIFFUSE, GL_AMBIENT, GL_EMISSION, GL_SPECULAR};
    GLUquadric *quadric = gluNewQuadric();
    glNewList(1, GL_COMPILE);
    gluSphere(quadric, 0.9, 24, 16);
    glEndList();
    gluDeleteQuadric(quadric);

    cell(0);
    glEnable(GL_DEPTH_TEST);
    glEnable(GL_LIGHTING);
    for (int i = 0; i < 3; i++) {
        glEnable(GL_LIGHT0 + i);
        glLightfv(GL_LIGHT0 + i, GL_POSITION, (GLfloat[]){i - 1, i % 2, 0.7f, 0});
        glLightfv(GL_LIGHT0 + i, GL_DIFFUSE, (GLfloat[]){i == 0 ? 1.6f : 0.1f, i == 1, i == 2, 1});
    }
    pose(0); glCallList(1);
    pose(1); glScalef(0.6f, 0.6f, 0.6f); glCallList(1);
    glEnable(GL_NORMALIZE);
    pose(2); glScalef(0.6f, 0.6f, 0.6f); glCallList(1);
    pose(3); glScalef(1, 0.5f, 0.8f); glCallList(1);

    for (int i = 0; i < 4; i++) {
        glPushAttrib(GL_LIGHTING_BIT);
        glMaterialf(GL_FRONT, GL_SHININESS, 4);
        glColorMaterial(GL_FRONT_AND_BACK, tracked[i]);
        glEnable(GL_COLOR_MATERIAL);
        pose(4 + i); band(1);
        glPopAttrib();
    }

    glEnable(GL_COLOR_MATERIAL);
    pose(8); glColor3f(1, 1, 0.2f); glCallList(1);
    pose(9); glColor3f(0.2f, 1, 1); glCallList(1);
    glDisable(GL_COLOR_MATERIAL);
    glLightModeli(GL_LIGHT_MODEL_TWO_SIDE, GL_TRUE);
    glMaterialfv(GL_BACK, GL_DIFFUSE, (GLfloat[]){1, 0.6f, 0.1f, 1});
    pose(10); band(0);
    glFrontFace(GL_CW);
    pose(11); band(0);
}
