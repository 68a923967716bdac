/* A program that takes the pad from GLUT sees the button, and GLUT's callback does not */
#include <GL/glut.h>
#include <stdio.h>
#include <stdlib.h>

static void key(unsigned char key, int x, int y)
{
    (void)x, (void)y;
    printf("GLUT saw %c\n", key);
    exit(0);
}

static void display(void)
{
    static GLbitfield before;
    GLUTpadPS2 pad;
    if (glutReadPadPS2(0, &pad) && pad.buttons != before) {
        printf("%s, left stick %.0f %.0f\n", pad.buttons & GLUT_PAD_CROSS_PS2 ? "cross" : "no cross", pad.left[0], pad.left[1]);
        before = pad.buttons;
        glutUsePadPS2(!pad.buttons);
    }
    glutSwapBuffers();
    glutPostRedisplay();
}

int main(void)
{
    glutInitDisplayMode(GLUT_DOUBLE);
    glutCreateWindow("");
    glutKeyboardFunc(key);
    glutDisplayFunc(display);
    glutUsePadPS2(GL_FALSE);
    glutMainLoop();
}
