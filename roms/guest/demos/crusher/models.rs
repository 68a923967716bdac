//! Twenty lit models of 1,000 triangles, each between two key frames, as a game's monsters are.

use guest_gl::*;

use crate::SUN;
use crate::common::vector::*;
use crate::common::*;

const MODELS: usize = 20;
const GRID: [usize; 2] = [25, 20];
const VERTICES: usize = 2 * (GRID[0] + 1) * GRID[1];
const RADIUS: f32 = 2.3;

/// A star whose arms beat up or down.
fn shape(beat: f32, [around, t]: [f32; 2]) -> Vector {
    let out = sin(0.5 * t);
    let reach = out * (1.3 + 0.7 * out * out * cos(5.0 * around));
    [reach * cos(around), -0.6 * cos(0.5 * t) + 0.24 * beat * reach * reach, -reach * sin(around)]
}

/// A buffer whose vertices have a position and a normal for each key frame.
pub struct Models(GLuint);

impl Models {
    pub fn new() -> Self {
        Self(buffer(tube(GRID[0], GRID[1]).map(|place| {
            [-1.0, 1.0].map(|beat| [shape(beat, place), normal(|place| shape(beat, place), place)])
        })))
    }

    pub fn draw(&self, seconds: f32) {
        const STRIDE: GLsizei = size_of::<[Vector; 4]>() as GLsizei;
        let field = |index| BufferOffset(index * size_of::<Vector>());
        // SAFETY: these are all in the buffer.
        unsafe {
            glVertexPointer(3, GL_FLOAT, STRIDE, start_of(self.0));
            glNormalPointer(GL_FLOAT, STRIDE, field(1));
            glMorphVertexPointerPS2(3, GL_FLOAT, STRIDE, field(2));
            glMorphNormalPointerPS2(GL_FLOAT, STRIDE, field(3));
        }
        light(GL_LIGHT0, [1.0, 0.85, 0.65], SUN);
        light(GL_LIGHT1, [0.35, 0.4, 0.6], [-0.6, 0.6, 0.5]);
        glBoundingSpherePS2(0.0, 0.0, 0.0, RADIUS);
        let arrays = [GL_VERTEX_ARRAY, GL_NORMAL_ARRAY, GL_MORPH_VERTEX_ARRAY_PS2, GL_MORPH_NORMAL_ARRAY_PS2];
        with_arrays(&arrays, || {
            with(&[GL_LIGHTING, GL_LIGHT0, GL_LIGHT1], || {
                (0..MODELS).for_each(|model| draw_one(model as f32 / MODELS as f32, seconds))
            });
        });
    }
}

fn draw_one(share: f32, seconds: f32) {
    let [r, g, b] = [0.0, 0.33, 0.67].map(|shift| 0.62 + 0.38 * cos(share + shift));
    glMaterialfv(GL_FRONT, GL_AMBIENT_AND_DIFFUSE, &[r, g, b, 1.0]);
    glMorphPS2(0.5 + 0.5 * sin(0.8 * seconds + 3.0 * share));
    glPushMatrix();
    glRotatef(360.0 * share - 10.0 * seconds, 0.0, 1.0, 0.0);
    glTranslatef(15.0 + 2.5 * cos(10.0 * share), 14.0 + 2.0 * sin(3.0 * share + 0.1 * seconds), 0.0);
    glRotatef(25.0, 0.0, 0.0, 1.0);
    glRotatef(40.0 * seconds, 0.0, 1.0, 0.0);
    glDrawArrays(GL_TRIANGLE_STRIP, 0, VERTICES as GLsizei);
    glPopMatrix();
}
