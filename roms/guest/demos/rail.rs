//! A ride through caverns whose textures do not fit the GS, with what is visible worked out beforehand
//!
//! The left stick changes the speed, and the right one looks round. `-- FILE` shows another packed scene,
//! and circles it if it has no rail. Cross then fades from one of its animations to the next.

#![no_std]
#![no_main]

extern crate alloc;

mod common;

use common::scenes::{self, Tally};
use common::vector::*;
use common::*;
use guest_gl::scene::{Limits, Play, Scene};
use guest_gl::*;

guest_rt::entry!(main);

const GLOOM: [f32; 4] = [0.03, 0.02, 0.06, 1.0];
const LIMITS: Limits = Limits { uploads: 1, ..Limits::NONE };
/// At the speed that it keeps by itself.
const FRAMES_A_LAP: f32 = 3600.0;
const FRAMES_A_FADE: f32 = 20.0;

fn main() {
    open("rail", 0);
    let (mut scene, path) = scenes::load("rail.xgs");
    let info = scene.info();
    let diagonal = sub(info.high, info.low);
    let centre = mix(info.low, info.high, 0.5);
    let size = guest_rt::math::sqrt(dot(diagonal, diagonal));
    scene.jump_to(centre).unwrap_or_else(|error| scenes::give_up(&path, error));
    if info.rail_length > 0.0 { ride(scene, info.rail_length, size) } else { circle(scene, centre, size) }
}

fn ride(mut scene: Scene, length: f32, size: f32) -> ! {
    perspective(60.0, f64::from(size / 1000.0), f64::from(2.0 * size));
    glClearColor(GLOOM[0], GLOOM[1], GLOOM[2], GLOOM[3]);
    let cruise = length / FRAMES_A_LAP;
    let mut distance = 0.0;
    let mut tally = Tally::default();
    run_clearing(GL_COLOR_BUFFER_BIT, "left stick: speed   right stick: look", |frame| {
        distance = (distance + length + cruise * (1.0 + 2.0 * frame.pad.left[1])) % length;
        let eye = scene.ride(distance).unwrap_or_default();
        let point = |frames: f32| scene.rail_point(distance + frames * cruise).unwrap_or_default();
        let ahead = unit(sub(point(25.0), point(-5.0)));
        // The car leans into a bend.
        let bend = sub(mix(point(-30.0), point(30.0), 0.5), eye);
        let right = unit(cross(ahead, along([0.0, 1.0, 0.0], bend, 0.04 / cruise)));
        let up = cross(right, ahead);

        glLoadIdentity();
        glRotatef(-60.0 * frame.pad.right[1], 1.0, 0.0, 0.0);
        glRotatef(150.0 * frame.pad.right[0], 0.0, 1.0, 0.0);
        let columns = [0, 1, 2].map(|i| [right[i], up[i], -ahead[i], 0.0]);
        glMultMatrixf(&bytemuck::cast::<_, [f32; 16]>([
            columns[0],
            columns[1],
            columns[2],
            [0.0, 0.0, 0.0, 1.0],
        ]));
        glTranslatef(-eye[0], -eye[1], -eye[2]);
        tally.add(scene.draw(LIMITS));
    })
}

fn circle(mut scene: Scene, centre: Vector, size: f32) -> ! {
    perspective(45.0, f64::from(size / 50.0), f64::from(8.0 * size));
    let pitches = [-80.0, 80.0];
    let distances = [0.2 * size, 4.0 * size];
    let mut camera =
        Orbit { centre, distance: 1.2 * size, yaw: -25.0, pitch: 20.0, drift: 0.3, pitches, distances };
    // For a scene that has normals.
    light(GL_LIGHT0, [0.9; 3], [0.3, 0.6, 1.0]);
    enable(&[GL_LIGHT0]);
    let animations = (0..).map_while(|index| scene.animation(index)).count() as u32;
    let caption = match animations {
        0 | 1 => "left stick: turn   L1, R1: out and in",
        _ => "left stick: turn   L1, R1: out and in   cross: next animation",
    };
    let mut old = Play { animation: 0, seconds: 0.0, weight: 0.0 };
    let mut new = Play { weight: 1.0, ..old };
    run(caption, |frame| {
        if frame.pressed(GLUT_PAD_CROSS_PS2) && animations > 1 {
            old = new;
            new = Play { animation: (old.animation + 1) % animations, seconds: 0.0, weight: 0.0 };
        }
        new.weight = (new.weight + 1.0 / FRAMES_A_FADE).min(1.0);
        old.weight = 1.0 - new.weight;
        scene.animate(&[old, new]);
        old.seconds += 1.0 / 60.0;
        new.seconds += 1.0 / 60.0;

        backdrop([0.1, 0.11, 0.15], [0.3, 0.35, 0.45]);
        camera.steer(frame);
        camera.look();
        with(&[GL_LIGHTING], || _ = scene.draw(Limits::NONE));
    })
}
