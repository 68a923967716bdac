//! Birds, which stand for a game's own work: each looks at every other.

use core::array::from_fn;

use guest_gl::*;

use crate::common::art::random;
use crate::common::vector::*;
use crate::common::{Frame, with};

const BIRDS: usize = 64;

pub struct Flock {
    positions: [Vector; BIRDS],
    headings: [Vector; BIRDS],
    seconds: f32,
}

impl Flock {
    pub fn new() -> Self {
        let scattered = |bird: usize| [0, 1, 2].map(|axis| 3.0 * random(3 * bird as u32 + axis));
        let positions = from_fn(|bird| sub(scattered(bird), [5.0, -2.5, 9.0]));
        Self { positions, headings: [[1.0, 0.0, 0.0]; BIRDS], seconds: 0.0 }
    }

    #[inline(never)]
    pub fn think(&mut self, frame: &Frame) {
        self.seconds = frame.seconds;
        let goal = [6.0 * sin(frame.seconds / 14.0), 4.2, -7.0 + 2.0 * cos(frame.seconds / 9.0)];
        for bird in 0..BIRDS {
            let here = self.positions[bird];
            let mut urge = scaled(sub(goal, here), 0.008);
            for (&there, &heading) in self.positions.iter().zip(&self.headings) {
                let apart = sub(here, there);
                let square = dot(apart, apart);
                if square < 1.0 {
                    urge = along(along(urge, heading, 0.003), apart, 0.008 / (square + 0.02));
                }
            }
            self.headings[bird] = unit(along(self.headings[bird], urge, 1.0));
            self.positions[bird] = along(here, self.headings[bird], 0.045);
        }
    }

    pub fn draw(&self) {
        with(&[GL_DEPTH_TEST], || {
            glColor3f(0.16, 0.14, 0.22);
            glBegin(GL_TRIANGLES);
            for (bird, (&here, &heading)) in self.positions.iter().zip(&self.headings).enumerate() {
                let lift = 0.12 * sin(3.0 * self.seconds + random(bird as u32));
                for side in [-0.16, 0.16] {
                    glVertex3fv(&here);
                    glVertex3fv(&along(here, heading, 0.14));
                    glVertex3fv(&along(here, [-side * heading[2], lift, side * heading[0]], 1.0));
                }
            }
            glEnd();
        });
    }
}
