//! From eye space to the GS's coordinates, and what can be seen.

use guest_rt::math::sqrt;

use super::gs::CENTRE;
use super::layout::*;
use super::vu1::floats;
use super::{Dirty, Renderer, Scene};
use crate::geometry::Mesh;
use crate::math::{Matrix, Vector, ZERO, add, dot, dot3, scaled, sub, with_w};
use crate::state::MAX_CLIP_PLANES;

/// How many pixels from the window's middle a vertex may be and need no clipping: the scissor does the rest.
pub const GUARD_BAND: f32 = 1536.0;
/// Keeps a vertex that lies on the near or far plane from being rounded out of the view.
const DEPTH_SLACK: f32 = 1.0 - 2e-6;

const FRUSTUM_PLANES: usize = 6;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Visibility {
    Hidden,
    Unclipped,
    Clipped,
}

/// Planes in eye space.
#[derive(Default)]
pub struct Projection {
    /// The guard band's, then the user's.
    clipping: [Vector; FRUSTUM_PLANES + MAX_CLIP_PLANES],
    count: usize,
    /// The viewport's sides.
    sides: [Vector; 4],
    /// How far it reaches across and up in the guard band's cube.
    pub view_sides: [f32; 2],
}

/// The planes of the cube that `matrix` leads to, near and far first: the others mean nothing behind the eye.
pub fn frustum_planes(matrix: &Matrix) -> [Vector; FRUSTUM_PLANES] {
    let [x, y, z, w] = [0, 1, 2, 3].map(|index| matrix.row(index));
    [add(w, z), sub(w, z), add(w, x), sub(w, x), add(w, y), sub(w, y)]
}

impl Projection {
    /// Tests the box around the mesh's box in eye space.
    pub fn sees(&self, modelview: &Matrix, mesh: &Mesh) -> Visibility {
        let centre = modelview * mesh.centre;
        let magnitude = |vector: Vector| vector.map(f32::abs);
        let reach =
            (0..3).fold(ZERO, |sum, i| add(sum, scaled(magnitude(modelview.0[i]), mesh.half_size[i])));
        if reach[3] != 0.0 {
            return Visibility::Clipped;
        }
        self.classify(|plane| (dot(*plane, centre), dot3(magnitude(*plane), reach)))
    }

    /// `sphere` is a centre and a radius in object space.
    pub fn sees_sphere(&self, modelview: &Matrix, sphere: Vector) -> Visibility {
        let (centre, [a, b, c, _]) = (modelview * with_w(sphere, 1.0), modelview.0);
        self.classify(|&plane| {
            let slope = [dot(a, plane), dot(b, plane), dot(c, plane), 0.0];
            (dot(plane, centre), sphere[3] * sqrt(dot3(slope, slope)))
        })
    }

    /// `measure` gives how far a volume's centre is inside a plane, and how far the volume reaches towards it.
    #[inline]
    fn classify(&self, measure: impl Fn(&Vector) -> (f32, f32) + Copy) -> Visibility {
        let mut visibility = Visibility::Unclipped;
        for (distance, radius) in self.clipping[..self.count].iter().map(measure) {
            if distance < -radius {
                return Visibility::Hidden;
            } else if distance < radius {
                visibility = Visibility::Clipped;
            }
        }
        let is_aside = self.sides.iter().map(measure).any(|(distance, radius)| distance < -radius);
        if is_aside { Visibility::Hidden } else { visibility }
    }
}

impl Renderer {
    pub fn sees_sphere(&mut self, scene: &Scene, sphere: Vector) -> Visibility {
        self.prepare_projection(scene);
        self.projection.sees_sphere(&scene.matrices.modelview.top, sphere)
    }

    #[inline]
    pub(super) fn prepare_projection(&mut self, scene: &Scene) {
        if self.dirty.take(Dirty::PROJECTION) {
            self.send_projection(scene);
        }
    }

    #[inline(never)]
    fn send_projection(&mut self, scene: &Scene) {
        let projection = &scene.matrices.projection.top;
        let to_window = scene.state.viewport.matrix();
        let surface = self.framebuffer.surface;
        let to_screen = &(&surface.to_gs(self.framebuffer.sense) * &to_window) * projection;

        let ([x, y, ..], [width, height]) = (to_window.0[3], [to_window.0[0][0], to_window.0[1][1]]);
        let scale = [width / GUARD_BAND, surface.direction() * height / GUARD_BAND, DEPTH_SLACK];
        let middle = surface.size.map(|side| (side / 2) as f32);
        let shift = [(x - middle[0]) / GUARD_BAND, surface.direction() * (y - middle[1]) / GUARD_BAND, 0.0];
        let to_guard = &Matrix::scale_and_shift(scale, shift) * projection;
        const { assert!(EYE_TO_GUARD == EYE_TO_SCREEN + 4 && GUARD_BAND < CENTRE) };
        let matrices = [to_screen.0.map(floats), to_guard.0.map(floats)];
        self.vu1.set(&mut self.stream, EYE_TO_SCREEN, matrices.as_flattened());

        let Projection { clipping, count, sides, view_sides } = &mut self.projection;
        *view_sides = [0, 1].map(|axis| scale[axis].abs() + shift[axis].abs());
        sides.copy_from_slice(&frustum_planes(projection)[2..]);
        *count = 0;
        for plane in frustum_planes(&to_guard).iter().chain(scene.state.clip_planes()) {
            clipping[*count] = *plane;
            *count += 1;
        }
        self.vu1.set(&mut self.stream, PLANES, &clipping.map(floats)[..*count]);
    }
}
