//! A tumbling cube with a tiled texture

#![no_std]
#![no_main]

use guest_gl::*;

guest_rt::entry!(main);

const SIDE: usize = 128;
const TILE: usize = 32;

fn main() {
    glutInit();
    glutInitDisplayMode(GLUT_DOUBLE | GLUT_RGB | GLUT_DEPTH);
    glutCreateWindow("cube");
    glClearColor(0.08, 0.1, 0.16, 1.0);
    glMatrixMode(GL_PROJECTION);
    gluPerspective(45.0, 4.0 / 3.0, 1.0, 20.0);
    glMatrixMode(GL_MODELVIEW);
    glLightfv(GL_LIGHT0, GL_POSITION, &[1.0, 2.0, 3.0, 0.0]);
    glMaterialfv(GL_FRONT, GL_AMBIENT_AND_DIFFUSE, &[1.0; 4]);
    for capability in [GL_LIGHTING, GL_LIGHT0, GL_DEPTH_TEST, GL_TEXTURE_2D] {
        glEnable(capability);
    }

    let texels: [[u8; 3]; SIDE * SIDE] = core::array::from_fn(|index| tile(index % SIDE, index / SIDE));
    let side = SIDE as GLsizei;
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGB as GLint, side, side, 0, GL_RGB, GL_UNSIGNED_BYTE, &texels);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR as GLint);

    let mut degrees = 0.0;
    glutDisplayFunc(move || {
        draw(degrees);
        degrees += 0.6;
    });
    glutIdleFunc(glutPostRedisplay);
    glutMainLoop();
}

/// Glazed tiles in two colours, each with a diamond of the other, and grout between.
fn tile(x: usize, y: usize) -> [u8; 3] {
    let [across, up] = [x, y].map(|place| (2 * (place % TILE) + 1).abs_diff(TILE));
    if across.max(up) > TILE - 3 {
        return [235, 230, 215];
    }
    let in_diamond = across + up < TILE * 2 / 3;
    let is_blue = (x / TILE + y / TILE).is_multiple_of(2) != in_diamond;
    let glaze = if is_blue { [40, 110, 220] } else { [255, 170, 50] };
    glaze.map(|value| (value * (4 * TILE - across.max(up)) / (4 * TILE)) as u8)
}

fn draw(degrees: f32) {
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    glLoadIdentity();
    glTranslatef(0.0, 0.0, -5.0);
    glRotatef(degrees, 0.0, 1.0, 0.0);
    glRotatef(degrees * 0.4, 1.0, 0.0, 0.0);
    for (turn, tilt) in [(0.0, 0.0), (90.0, 0.0), (180.0, 0.0), (270.0, 0.0), (0.0, 90.0), (0.0, 270.0)] {
        glPushMatrix();
        glRotatef(turn, 0.0, 1.0, 0.0);
        glRotatef(tilt, 1.0, 0.0, 0.0);
        glBegin(GL_QUADS);
        glNormal3f(0.0, 0.0, 1.0);
        for [s, t] in [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]] {
            glTexCoord2f(s, t);
            glVertex3f(2.0 * s - 1.0, 2.0 * t - 1.0, 1.0);
        }
        glEnd();
        glPopMatrix();
    }
    glutSwapBuffers();
}
