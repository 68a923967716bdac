/* Indexed triangles and strips that share vertices across batches: lit, culled, flat, clipped and as lines */
#include "grid.h"

enum { SIDE = 15 };

static void draw(void)
{
    static GLfloat points[SIDE * SIDE][3], colors[SIDE * SIDE][3];
    static GLushort triangles[(SIDE - 1) * (SIDE - 1)][6];
    static GLubyte strips[SIDE - 1][2 * SIDE];

    for (int i = 0; i < SIDE * SIDE; i++) {
        int column = i % SIDE, row = i / SIDE;
        float around = column * 0.4488f, down = 0.5f + row * 0.17f;
        points[i][0] = sinf(down) * sinf(around), points[i][1] = cosf(down), points[i][2] = sinf(down) * cosf(around);
        colors[i][0] = column / 14.0f, colors[i][1] = row / 14.0f, colors[i][2] = 0.5f + 0.4f * (i % 2);
        if (row == SIDE - 1)
            continue;
        strips[row][2 * column] = i, strips[row][2 * column + 1] = i + SIDE;
        for (int k = 0; k < 6 && column < SIDE - 1; k++)
            triangles[i - row][k] = i + (int[]){0, SIDE, 1, 1, SIDE, SIDE + 1}[k];
    }
    glEnableClientState(GL_VERTEX_ARRAY);
    glEnableClientState(GL_NORMAL_ARRAY);
    glEnableClientState(GL_COLOR_ARRAY);
    glVertexPointer(3, GL_FLOAT, 0, points);
    glNormalPointer(GL_FLOAT, 0, points);
    glColorPointer(3, GL_FLOAT, 0, colors);
    glEnable(GL_DEPTH_TEST);
    glEnable(GL_LIGHT0);
    glEnable(GL_COLOR_MATERIAL);

    for (int i = 0; i < 12; i++) {
        int trial = i / 2;
        cell(i);
        glClipPlane(GL_CLIP_PLANE0, (GLdouble[]){-1, 0, -1, 0.6});
        glRotatef(50, 1, 0, 0);
        trial == 0 ? glEnable(GL_LIGHTING) : glDisable(GL_LIGHTING);
        trial > 0 ? glEnable(GL_CULL_FACE) : glDisable(GL_CULL_FACE);
        trial == 4 ? glEnable(GL_CLIP_PLANE0) : glDisable(GL_CLIP_PLANE0);
        glCullFace(trial == 2 ? GL_FRONT : GL_BACK);
        glShadeModel(trial == 3 || trial == 4 ? GL_FLAT : GL_SMOOTH);
        glPolygonMode(GL_FRONT, trial == 5 ? GL_LINE : GL_FILL);
        for (int row = 0; i % 2 && row < SIDE - 1; row++)
            glDrawElements(GL_TRIANGLE_STRIP, 2 * SIDE, GL_UNSIGNED_BYTE, strips[row]);
        if (i % 2 == 0)
            glDrawElements(GL_TRIANGLES, sizeof triangles / sizeof(GLushort), GL_UNSIGNED_SHORT, triangles);
    }
}
