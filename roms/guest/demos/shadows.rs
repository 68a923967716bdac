//! A warm light casts stencil shadow volumes, and a cool one a soft shadow that is drawn into a texture
//!
//! Cross shows the volumes. Square and circle switch the two kinds of shadow.

#![no_std]
#![no_main]

extern crate alloc;

mod common;

use alloc::vec::Vec;

use common::art::*;
use common::vector::*;
use common::*;
use guest_gl::*;

guest_rt::entry!(main);

const WARM: Vector = [0.85, 0.58, 0.3];
const COOL: Vector = [0.3, 0.45, 0.7];
const TO_COOL_LIGHT: Vector = [-0.6, 0.8, 0.0];
const SOFT_SIDE: GLsizei = 128;
/// From the middle of the soft shadow's texture to its edge.
const SOFT_REACH: f32 = 5.0;
const FLOOR: f32 = 9.0;

/// A closed tube of quadrilaterals round a closed curve.
struct Caster {
    size: [usize; 2],
    points: Vec<Vector>,
    face_normals: Vec<Vector>,
    list: GLuint,
}

impl Caster {
    fn new(
        size @ [columns, rows]: [usize; 2],
        color: Vector,
        radius: f32,
        curve: impl Fn(f32) -> Vector,
    ) -> Self {
        let outward = |[s, t]: [f32; 2]| {
            let forward = unit(sub(curve(t + 0.001), curve(t - 0.001)));
            let side = unit(cross(forward, [0.0, 0.0, 1.0]));
            along(scaled(side, cos(s)), cross(forward, side), sin(s))
        };
        let point = |place: [f32; 2]| along(curve(place[1]), outward(place), radius);
        let list = list(|| {
            glMaterialfv(GL_FRONT, GL_AMBIENT_AND_DIFFUSE, &[color[0], color[1], color[2], 1.0]);
            glBegin(GL_TRIANGLE_STRIP);
            for place in tube(columns, rows) {
                glNormal3fv(&outward(place));
                glVertex3fv(&point(place));
            }
            glEnd();
        });
        let places = (0..columns * rows)
            .map(|index| [(index % columns) as f32 / columns as f32, (index / columns) as f32 / rows as f32]);
        let mut caster = Self { size, points: places.map(point).collect(), face_normals: Vec::new(), list };
        let corner = |index: usize, right, up| {
            caster.points[caster.index(index % columns + right, index / columns + up)]
        };
        let normal = |index| {
            cross(
                sub(corner(index, 1, 1), corner(index, 0, 0)),
                sub(corner(index, 0, 1), corner(index, 1, 0)),
            )
        };
        caster.face_normals = (0..columns * rows).map(normal).collect();
        caster
    }

    /// For a column and a row that have gone round at most once.
    fn index(&self, column: usize, row: usize) -> usize {
        let wrapped = |value, size| if value >= size { value - size } else { value };
        wrapped(row, self.size[1]) * self.size[0] + wrapped(column, self.size[0])
    }

    /// The sides of its shadow: a quadrilateral from each edge between a lit face and an unlit one.
    fn volume(&self, to_light: Vector) -> Vec<Vector> {
        const LENGTH: f32 = 9.0;
        /// Keeps the volume just behind the lit faces.
        const GAP: f32 = 0.06;
        let is_lit: Vec<bool> = self.face_normals.iter().map(|&normal| dot(normal, to_light) > 0.0).collect();
        let mut corners = Vec::with_capacity(self.points.len() * 4);
        for (column, row) in
            (0..self.size[1]).flat_map(|row| (0..self.size[0]).map(move |column| (column, row)))
        {
            let [here, right, above, far] =
                [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(x, y)| self.index(column + x, row + y));
            for (neighbour, edge) in [(right, [right, far]), (above, [far, above])] {
                if is_lit[here] != is_lit[neighbour] {
                    let [from, to] =
                        if is_lit[here] { edge } else { [edge[1], edge[0]] }.map(|index| self.points[index]);
                    corners.extend(
                        [(to, GAP), (from, GAP), (from, LENGTH), (to, LENGTH)]
                            .map(|(point, distance)| along(point, to_light, -distance)),
                    );
                }
            }
        }
        corners
    }
}

/// Calls `draw` for each caster, in its own space, with the way to turn a direction into that.
fn each_caster(
    casters: &[Caster; 2],
    seconds: f32,
    mut draw: impl FnMut(&Caster, &dyn Fn(Vector) -> Vector),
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
        draw(&casters[caster], &|[x, y, z]| {
            [x * cos(turns) - z * sin(turns), y, x * sin(turns) + z * cos(turns)]
        });
        glPopMatrix();
    }
}

/// Two textures, each of which is blurred into the other.
struct SoftShadow {
    textures: [GLuint; 2],
    framebuffers: [GLuint; 2],
}

impl SoftShadow {
    fn new() -> Self {
        let mut framebuffers = [0; 2];
        glGenFramebuffersEXT(2, &mut framebuffers);
        let textures = framebuffers.map(|framebuffer| {
            let texture = new_texture(GL_TEXTURE_2D);
            glTexImage2D(
                GL_TEXTURE_2D,
                0,
                GL_RGB as GLint,
                SOFT_SIDE,
                SOFT_SIDE,
                0,
                GL_RGB,
                GL_UNSIGNED_BYTE,
                &[0_u8; 0],
            );
            [GL_TEXTURE_WRAP_S, GL_TEXTURE_WRAP_T]
                .into_iter()
                .for_each(|wrap| glTexParameteri(GL_TEXTURE_2D, wrap, GL_CLAMP as GLint));
            glBindFramebufferEXT(GL_FRAMEBUFFER_EXT, framebuffer);
            glFramebufferTexture2DEXT(
                GL_FRAMEBUFFER_EXT,
                GL_COLOR_ATTACHMENT0_EXT,
                GL_TEXTURE_2D,
                texture,
                0,
            );
            texture
        });
        glBindFramebufferEXT(GL_FRAMEBUFFER_EXT, 0);
        Self { textures, framebuffers }
    }

    /// The rows of the matrix that looks along the cool light.
    fn view() -> [Vector; 3] {
        let across = [0.0, 0.0, 1.0];
        [across, cross(TO_COOL_LIGHT, across), TO_COOL_LIGHT].map(|row| scaled(row, 1.0 / SOFT_REACH))
    }

    /// Leaves the first texture white where `draw` hides the light, with blurred edges.
    fn cast(&self, draw: impl FnOnce()) {
        glPushAttrib(GL_VIEWPORT_BIT);
        glViewport(0, 0, SOFT_SIDE, SOFT_SIDE);
        glBindFramebufferEXT(GL_FRAMEBUFFER_EXT, self.framebuffers[0]);
        glClear(GL_COLOR_BUFFER_BIT);
        glColor3f(1.0, 1.0, 1.0);
        in_window_space(|| {
            let [s, t, depth] = Self::view();
            glLoadMatrixf(&bytemuck::cast(
                [0, 1, 2, 3]
                    .map(|i| if i < 3 { [s[i], t[i], 0.5 * depth[i], 0.0] } else { [0.0, 0.0, 0.0, 1.0] }),
            ));
            draw();
            glLoadIdentity();
            // Each copy is four, added up. Between texels, the filter makes sixteen of those.
            glBlendEquationPS2(GL_SRC_COLOR, GL_ZERO, GL_FIXED_ALPHA_PS2, GL_DST_COLOR, 0.25);
            for (to, texels) in [(1, 0.5), (0, 1.5)] {
                glBindFramebufferEXT(GL_FRAMEBUFFER_EXT, self.framebuffers[to]);
                glBindTexture(GL_TEXTURE_2D, self.textures[1 - to]);
                glClear(GL_COLOR_BUFFER_BIT);
                with(&[GL_TEXTURE_2D, GL_BLEND], || four_copies(texels / SOFT_SIDE as f32));
            }
        });
        glBindFramebufferEXT(GL_FRAMEBUFFER_EXT, 0);
        glPopAttrib();
    }

    /// Takes the cool light away from what `draw` draws, where it is hidden.
    fn darken(&self, draw: impl FnOnce()) {
        for (coordinate, [x, y, z]) in [GL_S, GL_T].into_iter().zip(Self::view()) {
            glTexGeni(coordinate, GL_TEXTURE_GEN_MODE, GL_OBJECT_LINEAR as GLint);
            glTexGenfv(coordinate, GL_OBJECT_PLANE, &[0.5 * x, 0.5 * y, 0.5 * z, 0.5]);
        }
        glBindTexture(GL_TEXTURE_2D, self.textures[0]);
        glBlendEquationPS2(GL_DST_COLOR, GL_SRC_COLOR, GL_FIXED_ALPHA_PS2, GL_ZERO, 1.0);
        glColor3fv(&scaled(COOL, 0.62));
        with(&[GL_TEXTURE_2D, GL_TEXTURE_GEN_S, GL_TEXTURE_GEN_T, GL_BLEND], draw);
    }
}

fn four_copies(shift: f32) {
    glBegin(GL_SPRITES_PS2);
    for [right, up] in [[-shift, -shift], [shift, -shift], [-shift, shift], [shift, shift]] {
        for corner in [0.0, 1.0] {
            glTexCoord2f(corner + right, corner + up);
            glVertex2f(2.0 * corner - 1.0, 2.0 * corner - 1.0);
        }
    }
    glEnd();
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

/// The part of it that the soft shadows can reach.
fn shaded_floor() {
    const SIDES: usize = 12;
    glBegin(GL_TRIANGLE_FAN);
    for around in (0..SIDES).map(|corner| corner as f32 / SIDES as f32) {
        glVertex3f(0.75 + SOFT_REACH * cos(around), 0.0, -SOFT_REACH * sin(around));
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
    let (floor, shaded_floor) = (list(floor), list(shaded_floor));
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
            let draw_casters = || each_caster(&casters, frame.seconds, |caster, _| glCallList(caster.list));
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
            soft.darken(|| glCallList(shaded_floor));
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
            each_caster(&casters, frame.seconds, |caster, turned| {
                if has_hard {
                    count_volume(&caster.volume(turned(to_warm_light)));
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

fn count_volume(corners: &[Vector]) {
    // SAFETY: the corners outlive the drawing.
    unsafe { glVertexPointer(3, GL_FLOAT, 0, corners) };
    // With a sphere, even arrays that are not in buffers take the quick way.
    glBoundingSpherePS2(0.0, 0.0, 0.0, 12.0);
    with_arrays(&[GL_VERTEX_ARRAY], || {
        for (culled, step) in [(GL_FRONT, GL_DECR_WRAP_EXT), (GL_BACK, GL_INCR_WRAP_EXT)] {
            glCullFace(culled);
            glStencilOp(GL_KEEP, GL_KEEP, step);
            glDrawArrays(GL_QUADS, 0, corners.len() as GLsizei);
        }
    });
}
