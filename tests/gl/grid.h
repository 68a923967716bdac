/* A window of 4 by 3 cells. The including file defines draw(), and BUFFERS if it needs more. */
#define GL_GLEXT_PROTOTYPES
#include <GL/glut.h>
#include <math.h>

#ifndef BUFFERS
#define BUFFERS GLUT_DOUBLE
#endif

static void draw(void);

/* Moves the origin to cell i; each cell spans -1..1. */
static void cell(int i)
{
    int left = -1 - 2 * (i % 4), top = 1 + 2 * (i / 4);
    glMatrixMode(GL_PROJECTION);
    glLoadIdentity();
    glOrtho(left, left + 8, top - 6, top, -10, 10);
    glMatrixMode(GL_MODELVIEW);
    glLoadIdentity();
}

static void display(void)
{
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    glPushAttrib(GL_ALL_ATTRIB_BITS);
    draw();
    glPopAttrib();
    glutSwapBuffers();
}

int main(int argc, char **argv)
{
    glutInit(&argc, argv);
    glutInitDisplayMode(BUFFERS | GLUT_RGB | GLUT_DEPTH);
    glutInitWindowSize(640, 448);
    glutCreateWindow(argv[0]);
    glDisable(GL_DITHER);
    glClearColor(0.1f, 0.15f, 0.25f, 1);
    glutDisplayFunc(display);
    glutIdleFunc(glutPostRedisplay);
    glutMainLoop();
    return 0;
}
