/* Rows of white and grey, in the video mode and with the filter and the dithering that the macros ask for */
#include <GL/glut.h>

int main(void)
{
    glutInitVideoPS2(SIGNAL, BITS);
    glutInitDisplayMode(GLUT_DOUBLE);
    glutCreateWindow("");
    glFlickerFilterPS2(FILTER);
#ifdef OFFSETS
    glDitherMatrixPS2((GLbyte[16]){OFFSETS});
#endif
    int height = glutGet(GLUT_WINDOW_HEIGHT);
    gluOrtho2D(0, 640, height, 0);
    for (int y = 0; y < height; y++)
        y % 4 ? glColor3ub(64, 64, 64) : glColor3ub(255, 255, 255), glRecti(0, y, 640, y + 1);
    glutSwapBuffers();
    glFinish();

    GLubyte top[4];
    glReadBuffer(GL_FRONT);
    glReadPixels(70, height - 1, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, top);
    return glGetError() || top[0] < 248;
}
