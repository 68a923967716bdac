/* Shadow volumes by both methods, masks, shadows that blend once, outlines and each operation */
#define BUFFERS (GLUT_DOUBLE | GLUT_STENCIL)
#include "grid.h"

static void fill(float r, float g, float b, float a)
{
    glColor4f(r, g, b, a);
    glRectf(-0.95f, -0.95f, 0.95f, 0.95f);
}

static void wedge(float turn)
{
    glBegin(GL_TRIANGLES);
    for (int k = 0; k < 3; k++)
        glVertex2f(0.85f * cosf(turn + 2.0944f * k), 0.85f * sinf(turn + 2.0944f * k));
    glEnd();
}

static void only_stencil(GLenum function, int reference, GLenum fail, GLenum hidden, GLenum pass)
{
    glColorMask(0, 0, 0, 0), glDepthMask(0);
    glStencilFunc(function, reference, ~0u), glStencilOp(fail, hidden, pass);
}

static void test(GLenum function, int reference, GLenum pass)
{
    glColorMask(1, 1, 1, 1), glDepthMask(1), glDisable(GL_DEPTH_TEST), glDisable(GL_CULL_FACE);
    glStencilFunc(function, reference, ~0u), glStencilOp(GL_KEEP, GL_KEEP, pass);
}

/* Two boxes that pass through a floor and a ball. */
static void volumes(int by_failing)
{
    glDisable(GL_STENCIL_TEST), glEnable(GL_DEPTH_TEST);
    fill(0.8f, 0.8f, 0.6f, 1);
    glColor3f(0.9f, 0.3f, 0.2f), glutSolidSphere(0.5, 20, 12);
    glEnable(GL_STENCIL_TEST), glEnable(GL_CULL_FACE);
    for (int side = 0; side < 2; side++) {
        GLenum step = side ? GL_DECR : GL_INCR;
        only_stencil(GL_ALWAYS, 0, GL_KEEP, by_failing ? step : GL_KEEP, by_failing ? GL_KEEP : step);
        glCullFace(side == by_failing ? GL_BACK : GL_FRONT);
        for (int box = 0; box < 2; box++) {
            glPushMatrix();
            glTranslatef(0.4f * box - 0.2f, 0.1f, 0), glRotatef(40 + 50 * box, 1, 0.5f, 0.2f), glScalef(1, 0.5f, 1.3f);
            glutSolidCube(0.8);
            glPopMatrix();
        }
    }
    test(GL_NOTEQUAL, 0, GL_KEEP);
    fill(0, 0, 0.2f, 0.6f);
}

static void draw(void)
{
    const GLenum operations[] = {GL_INCR, GL_INVERT, GL_DECR, GL_DECR_WRAP_EXT};

    glClearStencil(0), glClear(GL_STENCIL_BUFFER_BIT);
    glEnable(GL_BLEND), glBlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
    cell(0), volumes(0);
    cell(1), volumes(1);

    /* A mask, and what lies outside it. */
    cell(2), only_stencil(GL_ALWAYS, 5, GL_KEEP, GL_KEEP, GL_REPLACE), wedge(0);
    test(GL_EQUAL, 5, GL_KEEP), fill(1, 0.6f, 0, 1);
    test(GL_NOTEQUAL, 5, GL_KEEP), fill(0, 0.5f, 0.6f, 1);
    cell(3), only_stencil(GL_NEVER, 2, GL_REPLACE, GL_KEEP, GL_KEEP), wedge(1);
    test(GL_LESS, 0, GL_KEEP), fill(0.4f, 1, 0.4f, 1);

    /* Overlapping shapes that blend once, and where they were. */
    for (int i = 4; i < 6; i++) {
        cell(i), test(GL_EQUAL, 0, GL_INCR);
        glColor4f(1, 1, 1, 0.5f), wedge(0), wedge(0.6f), glColor4f(1, 0, 0, 0.5f), wedge(1.2f);
    }
    test(GL_EQUAL, 1, GL_KEEP), fill(0, 0, 1, 0.5f);

    /* An outline, with the colour and the stencil drawn together. */
    cell(6), test(GL_ALWAYS, 1, GL_REPLACE);
    glScalef(0.6f, 0.6f, 1), glColor3f(0.8f, 0.2f, 0.8f), wedge(0.5f);
    cell(6), test(GL_NOTEQUAL, 1, GL_REPLACE), glColor4f(1, 1, 0, 0.6f), wedge(0.5f), wedge(0.7f);

    /* Only the low bit may change. */
    cell(7), glStencilMask(1), only_stencil(GL_ALWAYS, 7, GL_KEEP, GL_KEEP, GL_REPLACE), wedge(0), glStencilMask(~0u);
    test(GL_EQUAL, 1, GL_KEEP), fill(1, 1, 1, 1);

    for (int i = 0; i < 4; i++) {
        cell(8 + i), only_stencil(GL_ALWAYS, 0, GL_KEEP, GL_KEEP, operations[i]), wedge(0);
        glStencilOp(GL_KEEP, GL_KEEP, i < 2 ? operations[i] : GL_INCR_WRAP_EXT), wedge(1);
        test(GL_EQUAL, 0, GL_KEEP), fill(0.3f, 0.3f, 0.3f, 1);
        test(GL_EQUAL, 1, GL_KEEP), fill(0.9f, 0.2f, 0.2f, 1);
        test(GL_EQUAL, 2, GL_KEEP), fill(0.2f, 0.9f, 0.9f, 1);
    }
}
