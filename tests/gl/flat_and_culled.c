/* Flat shading and culling of every filled primitive: at once, from a list, and clipped */
#include "grid.h"

static void shape(GLenum mode)
{
    int fan = mode == GL_TRIANGLE_FAN || mode == GL_POLYGON;
    glBegin(mode);
    for (int i = 0; i < 120; i++) {
        int quad = mode == GL_QUADS, side = quad ? (i + 1) / 2 % 2 : i % 2;
        float x = (quad ? i / 4 * 2 + i / 2 % 2 * 2 : i - i % 2 * (mode == GL_QUAD_STRIP)) / (quad ? 32.0f : 64.0f);
        glColor3f(i % 3 / 2.0f, i % 5 / 4.0f, 0.3f + i % 7 / 9.0f);
        if (fan)
            glVertex2f(0.95f * cosf(i * 0.052f), 0.95f * sinf(i * 0.052f));
        else
            glVertex2f(x - 0.95f, side ? -0.9f : 0.9f);
    }
    glEnd();
}

static void draw(void)
{
    glShadeModel(GL_FLAT);
    glEnable(GL_CULL_FACE);
    for (int i = 0; i < 12; i++) {
        GLenum mode = GL_TRIANGLES + i % 6;
        glNewList(1, GL_COMPILE);
        shape(mode);
        glEndList();
        cell(i);
        glClipPlane(GL_CLIP_PLANE0, (GLdouble[]){1, 1, 0, 0.7});
        for (int mirrored = 0; mirrored < 2; mirrored++) {
            glPushMatrix();
            glTranslatef(0, mirrored - 0.5f, 0);
            glScalef(mirrored ? -1 : 1, 0.5f, 1);
            glFrontFace(i < 6 ? GL_CCW : GL_CW);
            i >= 9 ? glEnable(GL_CLIP_PLANE0) : glDisable(GL_CLIP_PLANE0);
            i % 2 == i / 6 ? glCallList(1) : shape(mode);
            glPopMatrix();
        }
    }
}
