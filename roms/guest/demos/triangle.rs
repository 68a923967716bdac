//! A turning triangle with a colour at each corner

#![no_std]
#![no_main]

use guest_gl::*;

guest_rt::entry!(main);

fn main() {
    glutInit();
    glutInitDisplayMode(GLUT_DOUBLE | GLUT_RGB);
    glutCreateWindow("triangle");
    glClearColor(0.05, 0.06, 0.12, 1.0);
    glMatrixMode(GL_PROJECTION);
    gluOrtho2D(-4.0 / 3.0, 4.0 / 3.0, -1.0, 1.0);
    glMatrixMode(GL_MODELVIEW);

    let mut degrees = 0.0;
    glutDisplayFunc(move || {
        draw(degrees);
        degrees += 0.5;
    });
    glutIdleFunc(glutPostRedisplay);
    glutMainLoop();
}

fn draw(degrees: f32) {
    glClear(GL_COLOR_BUFFER_BIT);
    glLoadIdentity();
    glRotatef(degrees, 0.0, 0.0, 1.0);
    glBegin(GL_TRIANGLES);
    glColor3f(1.0, 0.0, 0.0);
    glVertex2f(0.0, 0.9);
    glColor3f(0.0, 1.0, 0.0);
    glVertex2f(-0.78, -0.45);
    glColor3f(0.0, 0.0, 1.0);
    glVertex2f(0.78, -0.45);
    glEnd();
    glutSwapBuffers();
}
