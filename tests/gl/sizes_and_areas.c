/* Wide points and lines, indexed arrays, the scissor, the depth range and glCopyPixels */
#include "grid.h"

static void draw(void)
{
    static const GLshort corners[5][2] = {{-9, -9}, {9, -9}, {9, 9}, {-9, 9}, {0, 0}};
    static const GLubyte colors[5][3] = {{255, 0, 0}, {0, 255, 0}, {0, 0, 255}, {255, 255, 0}, {255, 255, 255}};
    static const GLushort fan[12] = {4, 0, 1, 4, 1, 2, 4, 2, 3, 4, 3, 0};

    for (int i = 0; i < 8; i++) {
        cell(i);
        glPointSize(2 + 5 * i);
        glLineWidth(2 * i - 6 > 0 ? 2 * i - 6 : 1);
        glBegin(i < 4 ? GL_POINTS : GL_LINE_LOOP);
        for (int k = 0; k < 7; k++) {
            glColor3f(1, k / 6.0f, i / 7.0f);
            glVertex2f(0.8f * cosf(2.7f * k), 0.8f * sinf(2.7f * k));
        }
        glEnd();
    }

    glEnableClientState(GL_VERTEX_ARRAY);
    glEnableClientState(GL_COLOR_ARRAY);
    glVertexPointer(2, GL_SHORT, 0, corners);
    glColorPointer(3, GL_UNSIGNED_BYTE, 0, colors);
    glEnable(GL_DEPTH_TEST);
    for (int i = 8; i < 11; i++) {
        cell(i);
        glScalef(0.1f, 0.1f, 1);
        glDepthRange(0.5, 1);
        glDrawElements(GL_TRIANGLES, 12, GL_UNSIGNED_SHORT, fan);
        glDepthRange(i == 9 ? 0.6 : 0, i == 9 ? 1 : 0.4);
        glColor3f(0.5f, 0.2f, 0.6f);
        glRecti(-4, -10, 4, 10);
    }

    glEnable(GL_SCISSOR_TEST);
    glScissor(335, 30, 101, 47);
    glClearColor(0, 0.6f, 0.6f, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    glDisable(GL_SCISSOR_TEST);
    glDisable(GL_DEPTH_TEST);
    cell(11);
    glRasterPos2f(-0.9f, -0.8f);
    glCopyPixels(301, 11, 139, 120, GL_COLOR);
}
