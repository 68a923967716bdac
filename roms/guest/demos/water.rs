//! Rain on a pool: a simulated surface that mirrors a cube map, over caustics that are a turning palette
//!
//! The right stick stirs the water, and cross drops a stone.

#![no_std]
#![no_main]

extern crate alloc;

mod common;

use alloc::boxed::Box;

use common::art::*;
use common::vector::*;
use common::*;
use guest_gl::*;

guest_rt::entry!(main);

const CELLS: usize = 32;
/// From the middle of the pool to its side.
const HALF: f32 = 4.0;
const CELL: f32 = 2.0 * HALF / CELLS as f32;
const DEPTH: f32 = 1.1;
const RIM: f32 = 0.3;
const SUN: Vector = [0.42, 0.16, -0.893];

/// The wave equation on a grid whose edges stay level.
struct Pool {
    heights: [[f32; CELLS + 1]; CELLS + 1],
    speeds: [[f32; CELLS + 1]; CELLS + 1],
}

impl Pool {
    fn step(&mut self) {
        const STIFFNESS: f32 = 0.028;
        const KEPT: f32 = 0.994;
        for (speeds, [before, row, after]) in self.speeds[1..].iter_mut().zip(self.heights.array_windows()) {
            for x in 1..CELLS {
                speeds[x] = KEPT * speeds[x]
                    + STIFFNESS * (before[x] + after[x] + row[x - 1] + row[x + 1] - 4.0 * row[x]);
            }
        }
        let speeds = self.speeds.as_flattened();
        self.heights.as_flattened_mut().iter_mut().zip(speeds).for_each(|(height, speed)| *height += speed);
    }

    /// Presses the surface down round a place from -1 to 1.
    fn push(&mut self, place: [f32; 2], depth: f32) {
        const REACH: usize = 3;
        let [x, z] = place.map(|value| ((value + 1.0) * 0.5 * (CELLS - 2 * REACH - 2) as f32) as usize + 1);
        for (across, down) in
            (0..=2 * REACH).flat_map(|across| (0..=2 * REACH).map(move |down| (across, down)))
        {
            let square = across.abs_diff(REACH).pow(2) + down.abs_diff(REACH).pow(2);
            self.heights[z + down][x + across] -= depth * (1.0 - ramp(0.0, 7.0, square as f32));
        }
    }

    /// The more the view grazes the water, the more it mirrors and the less it shows of the bottom.
    fn draw(&self, eye: Vector) {
        let corners = |z: usize| -> [(Vector, Vector, f32); CELLS + 1] {
            let [before, row, after] = [z.max(1) - 1, z, CELLS.min(z + 1)].map(|z| &self.heights[z]);
            core::array::from_fn(|x| {
                let point = [x as i32 as f32 * CELL - HALF, row[x], z as i32 as f32 * CELL - HALF];
                let normal =
                    unit([row[x.max(1) - 1] - row[CELLS.min(x + 1)], 2.0 * CELL, before[x] - after[x]]);
                let grazing = 1.0 - dot(normal, unit(sub(eye, point)));
                (point, normal, 0.15 + 1.0 * grazing * grazing)
            })
        };
        let mut last = corners(0);
        for z in 1..=CELLS {
            let next = corners(z);
            glBegin(GL_TRIANGLE_STRIP);
            for (point, normal, mirroring) in last.iter().zip(&next).flat_map(|(far, near)| [far, near]) {
                glColor4f(1.0, 1.0, 1.0, *mirroring);
                glNormal3fv(normal);
                glVertex3fv(point);
            }
            glEnd();
            last = next;
        }
    }
}

/// An evening sky over hills.
fn surroundings(direction @ [x, y, z]: Vector) -> Vector {
    let sky = mix([1.0, 0.78, 0.55], [0.12, 0.3, 0.7], ramp(-0.15, 0.65, y));
    let overhead = [x, z].map(|value| 0.2 * value / (y.abs() + 0.25));
    let clouded = mix(sky, [1.0, 0.93, 0.88], ramp(0.5, 0.75, fractal(overhead, 8, 3)) * ramp(0.0, 0.25, y));
    let sun = dot(direction, SUN);
    let lit = along(clouded, [1.0, 0.8, 0.5], 0.35 * ramp(0.85, 1.05, sun) + ramp(0.992, 0.998, sun));
    // The map's own skyline is for reflections. It is soft, and low enough to hide behind `hills`.
    mix(land(y), lit, ramp(-0.06, -0.02, y - ridge(x, z)))
}

/// How high the hills are in a level direction.
fn ridge(x: f32, z: f32) -> f32 {
    0.2 * fractal([0.4 * x, 0.4 * z], 8, 2) - 0.1
}

/// The hills' colour at a height.
fn land(y: f32) -> Vector {
    mix([0.2, 0.25, 0.17], [0.38, 0.36, 0.45], ramp(-0.25, 0.05, y))
}

/// The skyline as a ring of triangles, since a texel of the cube map is seven pixels wide. It fades into the map at
/// its foot, and within two pixels at its top.
fn hills() {
    const SEGMENTS: i32 = 256;
    const DISTANCE: f32 = 19.0;
    /// Each is how far it is above the ridge, and its alpha.
    const ROWS: [(f32, f32); 4] = [(0.002, 0.0), (-0.002, 1.0), (-0.07, 1.0), (-0.1, 0.0)];
    for rows in ROWS.array_windows::<2>() {
        glBegin(GL_TRIANGLE_STRIP);
        for segment in 0..=SEGMENTS {
            let turns = segment as f32 / SEGMENTS as f32;
            let [x, z] = [cos(turns), sin(turns)];
            for &(above, alpha) in rows {
                let y = ridge(x, z) + above;
                let [red, green, blue] = land(y);
                glColor4f(red, green, blue, alpha);
                glVertex3fv(&scaled([x, y, z], DISTANCE));
            }
        }
        glEnd();
    }
}

/// Rings of the pool's outline, each at its distance from the middle, with its height and colour.
fn rings(rings: &[(f32, f32, Vector)]) {
    for [inner, outer] in rings.array_windows() {
        for side in 0..4 {
            glBegin(GL_TRIANGLE_STRIP);
            for (along, &(reach, y, color)) in
                [-1.0, -0.5, 0.0, 0.5, 1.0].into_iter().flat_map(|along| [(along, outer), (along, inner)])
            {
                let [x, z] = [[along, -1.0], [1.0, along], [-along, 1.0], [-1.0, -along]][side]
                    .map(|value| value * reach);
                glColor3fv(&scaled(color, [0.85, 0.9, 1.0, 0.95][side]));
                // Walls fold down from the floor's own coordinates.
                let [s, t] = [x, z].map(|value| value / 4.0);
                let fall = (y - if reach <= HALF && y < RIM { -DEPTH } else { RIM }) / 4.0;
                if side % 2 == 0 {
                    glTexCoord2f(s, t + fall)
                } else {
                    glTexCoord2f(s + fall, t)
                }
                glVertex3f(x, y, z);
            }
            glEnd();
        }
    }
}

fn main() {
    open("water", 0);
    perspective(55.0, 0.5, 60.0);
    cube_map([128, 128, 128, 16, 128, 128], surroundings);
    let hills = list(hills);
    let tiles = paletted(128, |place| {
        let is_grout = place.iter().any(|&value| fraction(value * 8.0) < 0.08);
        if is_grout {
            0.0
        } else {
            0.45 + 0.55 * random((place[0] * 8.0) as u32 + 8 * (place[1] * 8.0) as u32)
        }
    });
    palette(|shade| rgba(mix([0.55, 0.55, 0.55], [1.0; 3], shade), 1.0));
    // Each shade is a contour, and a bright band that moves through the palette moves across the floor.
    let caustics = paletted(256, |place| fractal(place, 8, 2));
    let water = [0.1, 0.55, 0.68];
    let stone = [0.92, 0.78, 0.62];
    let basin =
        list(|| rings(&[(0.0, -DEPTH, water), (HALF, -DEPTH, scaled(water, 0.8)), (HALF, 0.0, water)]));
    let wall = [(HALF, 0.0, scaled(stone, 0.6)), (HALF, RIM - 0.001, scaled(stone, 0.75))];
    let terrace = list(|| {
        rings(&wall);
        rings(&[(HALF, RIM, stone), (HALF + 1.5, RIM, stone)]);
        rings(&[(HALF + 1.5, RIM, scaled(stone, 0.5)), (HALF + 1.5, -2.0, scaled(stone, 0.2))]);
    });
    [GL_S, GL_T, GL_R]
        .into_iter()
        .for_each(|axis| glTexGeni(axis, GL_TEXTURE_GEN_MODE, GL_REFLECTION_MAP_ARB as GLint));
    glDepthFunc(GL_LEQUAL);

    let mut pool = Box::new(Pool { heights: [[0.0; _]; _], speeds: [[0.0; _]; _] });
    let mut camera = Orbit {
        centre: [0.0, 0.5, 0.0],
        distance: 7.0,
        yaw: 8.0,
        pitch: 15.0,
        drift: 0.07,
        pitches: [9.0, 75.0],
        distances: [6.0, 13.0],
    };
    let mut count = 0;
    run("Water   right stick: stir   cross: drop a stone", |frame| {
        camera.steer(frame);
        if count % 14 == 0 {
            pool.push([count, count + 1].map(|seed| 2.0 * random(seed) - 1.0), 0.13);
        }
        if frame.pressed(GLUT_PAD_CROSS_PS2) {
            pool.push([0.0; 2], 0.45);
        }
        if frame.pad.right != [0.0; 2] {
            pool.push([frame.pad.right[0], -frame.pad.right[1]], 0.008);
        }
        pool.step();
        count += 1;

        glColor3f(1.0, 1.0, 1.0);
        skybox(&camera, 20.0);
        glBlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
        with(&[GL_BLEND], || glCallList(hills));
        camera.look();
        with(&[GL_DEPTH_TEST, GL_TEXTURE_2D], || {
            glBindTexture(GL_TEXTURE_2D, tiles);
            glCallList(terrace);
            glCallList(basin);
            glBindTexture(GL_TEXTURE_2D, caustics);
            palette(|shade| rgba([1.0; 3], 0.6 * ramp(0.55, 1.0, cos(4.0 * shade - 0.6 * frame.seconds))));
            glBlendFunc(GL_SRC_ALPHA, GL_ONE);
            with(&[GL_BLEND], || glCallList(basin));

            // Reflections are made in eye space, and the sky is fixed to the world.
            glMatrixMode(GL_TEXTURE);
            glRotatef(-camera.yaw, 0.0, 1.0, 0.0);
            glRotatef(-camera.pitch, 1.0, 0.0, 0.0);
            glBlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
            with(
                &[GL_BLEND, GL_TEXTURE_CUBE_MAP_ARB, GL_TEXTURE_GEN_S, GL_TEXTURE_GEN_T, GL_TEXTURE_GEN_R],
                || pool.draw(camera.eye()),
            );
            glLoadIdentity();
            glMatrixMode(GL_MODELVIEW);
        });
    });
}
