//! How things look.

use alloc::format;
use alloc::vec::Vec;

use guest_gl::cloth::{Cloth, Scene};
use guest_gl::*;

use crate::common::art::*;
use crate::common::vector::*;
use crate::common::*;

pub const BASIN: Vector = [-2.7, 0.0, 1.4];
pub const PEN: Vector = [2.7, 0.0, 1.4];
const SUN: Vector = [0.42, 0.78, 0.46];
const SOLID: [GLenum; 4] = [GL_DEPTH_TEST, GL_LIGHTING, GL_CULL_FACE, GL_NORMALIZE];

pub struct Props {
    court: GLuint,
    /// Coarse and fine.
    balls: [GLuint; 2],
    halo: GLuint,
    weave: GLuint,
    spot: GLuint,
}

pub fn at([x, y, z]: Vector, draw: impl FnOnce()) {
    glPushMatrix();
    glTranslatef(x, y, z);
    draw();
    glPopMatrix();
}

fn sized(place: Vector, [x, y, z]: Vector, draw: impl FnOnce()) {
    at(place, || {
        glScalef(x, y, z);
        draw();
    });
}

pub fn label(name: &str) -> GLuint {
    list(|| {
        in_window_space(|| {
            glColor3f(1.0, 1.0, 1.0);
            glRasterPos2f(-0.93, 0.88);
            format!("{name} loop")
                .bytes()
                .for_each(|letter| glutBitmapCharacter(GLUT_BITMAP_9_BY_15, letter.into()));
        });
    })
}

fn paving() {
    const TILES: i32 = 6;
    glBegin(GL_QUADS);
    for (x, z) in (-TILES..TILES).flat_map(|x| (-TILES..TILES).map(move |z| (x, z))) {
        let stone = if (x + z) % 2 == 0 { [0.78, 0.68, 0.56] } else { [0.52, 0.42, 0.4] };
        for [x, z] in [[x, z], [x, z + 1], [x + 1, z + 1], [x + 1, z]]
            .map(|corner| corner.map(|value| 1.5 * value as f32))
        {
            let [red, green, blue] = stone;
            glColor4f(red, green, blue, ramp(81.0, 20.0, x * x + z * z));
            glVertex3f(x, 0.0, z);
        }
    }
    glEnd();
}

fn furniture() {
    let block = |place, size| sized(place, size, || glutSolidCube(1.0));
    glColor3f(0.45, 0.28, 0.18);
    for (x, z, height) in [(-1.6, -1.0, 3.2), (1.6, -1.0, 3.2), (-4.44, -2.0, 3.8), (2.66, -2.0, 3.8)] {
        block([x, 0.5 * height, z], [0.09, height, 0.09]);
    }
    block([0.0, 3.04, -1.0], [3.5, 0.09, 0.18]);
    glColor3f(0.85, 0.82, 0.78);
    for (centre, side) in [BASIN, PEN].into_iter().flat_map(|centre| [(centre, -1.06), (centre, 1.06)]) {
        block(along(centre, [side, 0.1, 0.0], 1.0), [0.12, 0.2, 2.24]);
        block(along(centre, [0.0, 0.1, side], 1.0), [2.0, 0.2, 0.12]);
    }
    glColor3f(0.2, 0.5, 0.75);
    block(along(BASIN, [0.0, 0.05, 0.0], 1.0), [2.0, 0.08, 2.0]);
}

impl Props {
    pub fn new() -> Self {
        enable(&[GL_LIGHT0, GL_COLOR_MATERIAL]);
        glLightModelfv(GL_LIGHT_MODEL_AMBIENT, &[0.36, 0.34, 0.4, 1.0]);
        glBlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
        let weave = paletted(128, |[s, t]| {
            let [across, down] = [s, t].map(|value| (2.0 * value - 1.0).abs());
            let is_gilt = (0.8..0.9).contains(&across.max(down))
                || across.max(down) < 0.8 && fraction(2.5 * (across + down)) < 0.2;
            0.1 * noise([s, t], 64) + if is_gilt { 0.9 } else { 0.0 }
        });
        palette(|shade| rgba(mix([0.62; 3], [1.0, 1.0, 0.9], shade), 1.0));
        let court = list(|| {
            with(&[GL_BLEND], paving);
            with(&SOLID, furniture);
        });
        let balls = [6, 12].map(|stacks| list(|| glutSolidSphere(1.0, 2 * stacks, stacks)));
        let halo = list(|| glutSolidTorus(0.06, 1.0, 4, 24));
        Self { court, balls, halo, weave, spot: spot(32) }
    }

    pub fn draw_court(&self) {
        light(GL_LIGHT0, [0.8, 0.76, 0.66], SUN);
        glCallList(self.court);
    }

    fn solid(list: GLuint, centre: Vector, radius: f32, color: Vector) {
        glColor3fv(&color);
        with(&SOLID, || sized(centre, [radius; 3], || glCallList(list)));
    }

    pub fn ball(&self, centre: Vector, radius: f32, color: Vector) {
        Self::solid(self.balls[usize::from(radius > 0.3)], centre, radius, color);
    }

    pub fn halo(&self, centre: Vector, radius: f32, color: Vector) {
        Self::solid(self.halo, centre, radius, color);
    }

    pub fn drops(&self, drops: impl Iterator<Item = Vector>) {
        let mut view = [0.0; 16];
        glGetFloatv(GL_MODELVIEW_MATRIX, &mut view);
        let right_and_up = [0, 4, 8].map(|column| view[column] + view[column + 1]);
        glBindTexture(GL_TEXTURE_2D, self.spot);
        glColor3f(0.8, 0.95, 1.0);
        glDepthMask(GL_FALSE);
        with(&[GL_DEPTH_TEST, GL_TEXTURE_2D, GL_BLEND], || {
            glBegin(GL_SPRITES_PS2);
            for drop in drops {
                for (corner, reach) in [(0.0, -0.12), (1.0, 0.12)] {
                    glTexCoord2f(corner, corner);
                    glVertex3fv(&along(drop, right_and_up, reach));
                }
            }
            glEnd();
        });
        glDepthMask(GL_TRUE);
    }

    /// The EE lights it, alike on both sides.
    pub fn cloth(&self, scene: &Scene, first: usize, &Cloth { columns, rows, .. }: &Cloth, color: Vector) {
        let points: Vec<_> = (first..first + columns * rows).map(|body| scene.position(body)).collect();
        let point = |column: usize, row: usize| points[row.min(rows - 1) * columns + column.min(columns - 1)];
        let shade = |(column, row): (usize, usize)| {
            let across = sub(point(column + 1, row), point(column.saturating_sub(1), row));
            let down = sub(point(column, row + 1), point(column, row.saturating_sub(1)));
            scaled(color, 0.45 + 0.65 * dot(unit(cross(across, down)), SUN).abs())
        };
        let colors: Vec<_> =
            (0..rows).flat_map(|row| (0..columns).map(move |column| (column, row))).map(shade).collect();
        glBindTexture(GL_TEXTURE_2D, self.weave);
        with(&[GL_DEPTH_TEST, GL_TEXTURE_2D], || {
            for upper in 0..rows - 1 {
                glBegin(GL_TRIANGLE_STRIP);
                for (column, row) in (0..columns).flat_map(|column| [(column, upper), (column, upper + 1)]) {
                    glTexCoord2f(column as f32 / (columns - 1) as f32, row as f32 / (rows - 1) as f32);
                    glColor3fv(&colors[row * columns + column]);
                    glVertex3fv(&point(column, row));
                }
                glEnd();
            }
        });
    }
}
