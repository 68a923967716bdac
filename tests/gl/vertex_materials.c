/* A material for each vertex, in every primitive, under a positional light with a highlight; at once and from a list */
#include "grid.h"

static void shape(GLenum mode)
{
    int fan = mode == GL_TRIANGLE_FAN || mode == GL_POLYGON, quads = mode == GL_QUADS;
    glBegin(mode);
    for (int i = 0; i < 60; i++) {
        float x = fan ? cosf(i * 0.1f) : (quads ? (i + 2) / 4 : i / 2) / (quads ? 7.5f : 15.0f) - 1;
        float y = fan ? sinf(i * 0.1f) : (quads ? (i + 1) / 2 : i) % 2 * 2 - 1;
        glMaterialfv(GL_FRONT, GL_DIFFUSE, (GLfloat[]){0.5f + 0.5f * x, 0.5f + 0.5f * y, 0.4f, 1});
        glVertex2f(0.9f * x, 0.9f * y);
    }
    glEnd();
}

static void draw(void)
{
    glEnable(GL_LIGHTING);
    glEnable(GL_LIGHT0);
    glMaterialfv(GL_FRONT, GL_SPECULAR, (GLfloat[]){0.2f, 0.2f, 0.5f, 1});
    glMaterialf(GL_FRONT, GL_SHININESS, 3);
    for (int i = 0; i < 12; i++) {
        cell(i);
        glLightfv(GL_LIGHT0, GL_POSITION, (GLfloat[]){1, 1, 6, 1});
        if (i < 6) {
            shape(GL_TRIANGLES + i);
        } else {
            glNewList(1, GL_COMPILE);
            shape(GL_TRIANGLES + i - 6);
            glEndList();
            glCallList(1);
        }
    }
}
