//! A warm light casts stencil shadow volumes, and a cool one a soft shadow that is drawn into a texture
//!
//! Cross shows the volumes. Square and circle switch the two kinds of shadow.

#![no_std]
#![no_main]

extern crate alloc;

#[path = "../common/mod.rs"]
mod common;
mod soft;
mod volumes;

use common::art::*;
use common::vector::*;
use common::*;
use guest_gl::*;
use soft::SoftShadow;
use volumes::{Caster, count_volume};

guest_rt::entry!(main);

const WARM: Vector = [0.85, 0.58, 0.3];
const COOL: Vector = [0.3, 0.45, 0.7];
const TO_COOL_LIGHT: Vector = [-0.6, 0.8, 0.0];
const FLOOR: f32 = 9.0;

/// Calls `draw` for each caster, in its own space, with its height and the way to turn a direction into that space.
fn each_caster(
    casters: &[Caster; 2],
    seconds: f32,
    mut draw: impl FnMut(&Caster, f32, &dyn Fn(Vector) -> Vector),
) {
    let orbit = |turns: f32| [3.3 * cos(turns), 1.0, 3.3 * sin(turns)];
    let places = [
        (0, [0.0, 2.3, 0.0], 0.07),
        (1, orbit(seconds * 0.04), 0.2),
        (1, orbit(seconds * 0.04 + 0.333), -0.15),
        (1, orbit(seconds * 0.04 + 0.667), 0.1),
    ];
    for (caster, [x, y, z], speed) in places {
        let turns = seconds * speed;
        glPushMatrix();
        glTranslatef(x, y, z);
        glRotatef(360.0 * turns, 0.0, 1.0, 0.0);
        draw(&casters[caster], y, &|[x, y, z]| {
            [x * cos(turns) - z * sin(turns), y, x * sin(turns) + z * cos(turns)]
        });
        glPopMatrix();
    }
}

/// A disc whose normals shrink towards its rim, so that it fades into the dark.
fn floor() {
    glMaterialfv(GL_FRONT, GL_AMBIENT_AND_DIFFUSE, &[1.0; 4]);
    glBegin(GL_TRIANGLE_STRIP);
    for [around, inward] in tube(32, 10) {
        let [x, z] = [cos(around), -sin(around)].map(|value| value * FLOOR * (1.0 - inward));
        glNormal3f(0.0, ramp(0.0, 0.45, inward), 0.0);
        glTexCoord2f(x / 4.0, z / 4.0);
        glVertex3f(x, 0.0, z);
    }
    glEnd();
}

fn main() {
    open("shadows", GLUT_STENCIL);
    perspective(45.0, 1.0, 50.0);
    let soft = SoftShadow::new();
    let marble = paletted(128, |place @ [s, t]| {
        let tile = if (s < 0.5) == (t < 0.5) { 1.0 } else { 0.7 };
        tile * (0.72 + 0.28 * ramp(0.0, 0.3, turbulence(place, 4, 3)))
    });
    palette(|shade| rgba([shade, shade, shade * 0.97], 1.0));
    let floor = list(floor);
    let knot = |t: f32| {
        [0.55 * (sin(t) + 2.0 * sin(2.0 * t)), 0.55 * (cos(t) - 2.0 * cos(2.0 * t)), -0.6 * sin(3.0 * t)]
    };
    let casters = [
        Caster::new([10, 72], [1.0, 0.9, 0.75], 0.3, knot),
        Caster::new([8, 24], [0.95, 0.35, 0.3], 0.2, |t| [0.7 * cos(t), 0.7 * sin(t), 0.0]),
    ];
    glDepthFunc(GL_LEQUAL);
    glLightModelfv(GL_LIGHT_MODEL_AMBIENT, &[0.0; 4]);

    let mut camera = Orbit {
        centre: [0.0, 1.2, 0.0],
        distance: 11.0,
        yaw: 20.0,
        pitch: 27.0,
        drift: 0.1,
        pitches: [12.0, 70.0],
        distances: [9.0, 16.0],
    };
    let [mut shows_volumes, mut has_hard, mut has_soft] = [false, true, true];
    run_clearing(
        GL_COLOR_BUFFER_BIT | GL_STENCIL_BUFFER_BIT,
        "Shadows   cross: show volumes   square: hard   circle: soft",
        |frame| {
            camera.steer(frame);
            shows_volumes ^= frame.pressed(GLUT_PAD_CROSS_PS2);
            has_hard ^= frame.pressed(GLUT_PAD_SQUARE_PS2);
            has_soft ^= frame.pressed(GLUT_PAD_CIRCLE_PS2);
            let to_warm_light =
                unit([0.7 * cos(0.9 + frame.seconds * 0.02), 1.0, 0.7 * sin(0.9 + frame.seconds * 0.02)]);
            let draw_casters =
                || each_caster(&casters, frame.seconds, |caster, _, _| glCallList(caster.list));
            let draw_floor = || {
                glBindTexture(GL_TEXTURE_2D, marble);
                with(&[GL_TEXTURE_2D], || glCallList(floor));
            };
            soft.cast(|| has_soft.then(draw_casters).unwrap_or(()));

            camera.look();
            enable(&[GL_DEPTH_TEST, GL_CULL_FACE]);
            light(GL_LIGHT0, COOL, TO_COOL_LIGHT);
            light(GL_LIGHT1, WARM, to_warm_light);
            light(GL_LIGHT2, [0.1, 0.1, 0.14], camera.axes()[2]);
            with(&[GL_LIGHTING, GL_LIGHT0, GL_LIGHT2], draw_floor);
            glDisable(GL_DEPTH_TEST);
            soft.darken();
            glEnable(GL_DEPTH_TEST);
            with(&[GL_LIGHTING, GL_LIGHT0, GL_LIGHT2], draw_casters);

            // Count the volumes that each pixel's line of sight goes into, less those that it comes out of.
            glBlendFunc(GL_ONE, GL_ONE);
            glColor3f(0.06, 0.02, 0.0);
            glDepthMask(GL_FALSE);
            let visible = shows_volumes.into();
            glColorMask(visible, visible, visible, GL_FALSE);
            glStencilFunc(GL_ALWAYS, 0, !0);
            enable(&[GL_STENCIL_TEST, GL_BLEND]);
            each_caster(&casters, frame.seconds, |caster, height, turned| {
                if has_hard {
                    count_volume(&caster.volume(turned(to_warm_light), height));
                }
            });
            glColorMask(GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);

            glStencilFunc(GL_EQUAL, 0, !0);
            glStencilOp(GL_KEEP, GL_KEEP, GL_KEEP);
            with(&[GL_LIGHTING, GL_LIGHT1], || {
                draw_floor();
                draw_casters();
            });
            glDepthMask(GL_TRUE);
            disable(&[GL_STENCIL_TEST, GL_BLEND, GL_DEPTH_TEST, GL_CULL_FACE]);
        },
    );
}
