/* The pad as GLUT's keys, mouse, joystick and menus, under input.pad; and a timer. */
#include <GL/glut.h>
#include <stdio.h>

static void display(void)
{
    glutSwapBuffers();
}

static void key(unsigned char code, int x, int y)
{
    printf("key %d at %d,%d\n", code, x, y);
    if (code == 27)
        exit(0);
}

static void special_up(int code, int x, int y)
{
    printf("%s released at %d,%d\n", code == GLUT_KEY_LEFT ? "left" : "another", x, y);
}

static void mouse(int button, int state, int x, int y)
{
    printf("button %d %s at %d,%d\n", button, state == GLUT_DOWN ? "down" : "up", x, y);
}

static void joystick(unsigned int buttons, int x, int y, int z)
{
    if (x == 0)
        return;
    printf("joystick %u %d %d %d\n", buttons, x, y, z);
    glutJoystickFunc(NULL, 0);
}

static void picked(int value)
{
    printf("picked %d\n", value);
}

static void timer(int value)
{
    printf("timer %d after %d tenths\n", value, glutGet(GLUT_ELAPSED_TIME) / 100);
}

int main(int argc, char **argv)
{
    glutInit(&argc, argv);
    glutInitDisplayMode(GLUT_DOUBLE);
    glutCreateWindow("input");
    int inner = glutCreateMenu(picked);
    glutAddMenuEntry("Inner", 7);
    glutCreateMenu(picked);
    glutAddMenuEntry("First", 1);
    glutAddSubMenu("More", inner);
    glutAttachMenu(GLUT_RIGHT_BUTTON);
    glutDisplayFunc(display);
    glutKeyboardFunc(key);
    glutSpecialUpFunc(special_up);
    glutMouseFunc(mouse);
    glutJoystickFunc(joystick, 10);
    glutTimerFunc(300, timer, 5);
    glutMainLoop();
}
