//! From eye space to the GS's coordinates, and what can be seen.

use guest_rt::math::sqrt;

use super::gs::CENTRE;
use super::layout::*;
use super::vu1::floats;
use super::{Dirty, Inputs, Renderer};
use crate::geometry::Mesh;
use crate::math::{Matrix, Vector, ZERO, add, dot, dot3, scaled, sub};
use crate::state::{MAX_CLIP_PLANES, State};

/// How many pixels from the window's middle a vertex may be and need no clipping: the scissor does the rest.
pub const GUARD_BAND: f32 = 1536.0;
/// Keeps a vertex that lies on the near or far plane from being rounded out of the view.
const DEPTH_SLACK: f32 = 1.0 - 2e-6;

const FRUSTUM_PLANES: usize = 6;
const SIDES: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Visibility {
    Hidden,
    Unclipped,
    Clipped,
}

/// The ways from clip space to the GS's coordinates, and to the guard band's cube.
pub(super) struct View {
    pub to_screen: Matrix,
    pub guard_scale: [f32; 3],
    pub guard_shift: [f32; 3],
}

/// Planes in eye space.
#[derive(Default)]
pub struct Projection {
    /// The guard band's, then the user's.
    clipping: [Vector; FRUSTUM_PLANES + MAX_CLIP_PLANES],
    count: usize,
    /// The viewport's sides.
    sides: [Vector; SIDES],
    /// Those, then the others.
    in_object_space: [(Vector, f32); SIDES + FRUSTUM_PLANES + MAX_CLIP_PLANES],
    /// How far it reaches across and up in the guard band's cube.
    pub view_sides: [f32; 2],
}

/// The planes of the cube that `matrix` leads to, near and far first: the others mean nothing behind the eye.
pub fn frustum_planes(matrix: &Matrix) -> [Vector; FRUSTUM_PLANES] {
    let [x, y, z, w] = [0, 1, 2, 3].map(|index| matrix.row(index));
    [add(w, z), sub(w, z), add(w, x), sub(w, x), add(w, y), sub(w, y)]
}

impl Projection {
    /// Tests the box around the mesh's box in eye space. Without `wants_unclipped`, a mesh whose centre is in view
    /// counts as clipped, which saves most of the work.
    pub fn sees(&self, modelview: &Matrix, mesh: &Mesh, wants_unclipped: bool) -> Visibility {
        let centre = modelview * mesh.centre;
        let mut near_far_and_sides = self.clipping[..2].iter().chain(&self.sides);
        if !wants_unclipped
            && self.count == FRUSTUM_PLANES
            && near_far_and_sides.all(|plane| dot(*plane, centre).is_sign_positive())
        {
            return Visibility::Clipped;
        }
        let magnitude = |vector: Vector| vector.map(f32::abs);
        let reach =
            (0..3).fold(ZERO, |sum, i| add(sum, scaled(magnitude(modelview.0[i]), mesh.half_size[i])));
        if reach[3] != 0.0 {
            return Visibility::Clipped;
        }
        let measure = |plane: &Vector| (dot(*plane, centre), dot3(magnitude(*plane), reach));
        classify(&self.sides, &self.clipping[..self.count], measure)
    }

    /// Takes the planes into object space, where the length of each one's slope scales a radius.
    fn pull_back(&mut self, modelview: &Matrix) {
        let pulled = |plane: &Vector| {
            let plane = modelview.pull_back(*plane);
            (plane, sqrt(dot3(plane, plane)))
        };
        let planes = self.sides.iter().chain(&self.clipping[..self.count]);
        self.in_object_space.iter_mut().zip(planes).for_each(|(place, plane)| *place = pulled(plane));
    }

    /// `sphere` is a centre and a radius in object space.
    fn sees_sphere(&self, sphere: Vector) -> Visibility {
        let (sides, clipping) = self.in_object_space[..SIDES + self.count].split_at(SIDES);
        classify(sides, clipping, |&(plane, slope)| (dot3(plane, sphere) + plane[3], sphere[3] * slope))
    }
}

/// `measure` gives how far a volume's centre is inside a plane, and how far the volume reaches towards it.
#[inline]
fn classify<P>(sides: &[P], clipping: &[P], measure: impl Fn(&P) -> (f32, f32) + Copy) -> Visibility {
    if sides.iter().map(measure).any(|(distance, radius)| distance < -radius) {
        return Visibility::Hidden;
    }
    let mut visibility = Visibility::Unclipped;
    for (distance, radius) in clipping.iter().map(measure) {
        if distance < -radius {
            return Visibility::Hidden;
        } else if distance < radius {
            visibility = Visibility::Clipped;
        }
    }
    visibility
}

impl Renderer {
    pub fn sees_sphere(&mut self, inputs: &Inputs, sphere: Vector) -> Visibility {
        self.prepare_projection(inputs);
        if self.dirty.take(Dirty::OBJECT_PLANES) {
            self.projection.pull_back(&inputs.matrices.modelview.top);
        }
        self.projection.sees_sphere(sphere)
    }

    #[inline]
    pub(super) fn prepare_projection(&mut self, inputs: &Inputs) {
        if self.dirty.take(Dirty::PROJECTION) {
            self.send_projection(inputs);
        }
    }

    #[inline(always)]
    pub(super) fn view(&self, state: &State) -> View {
        let to_window = state.viewport.matrix();
        let surface = self.framebuffer.surface;
        let [x, y, ..] = to_window.0[3];
        let [width, height] = [to_window.0[0][0], to_window.0[1][1]];
        let middle = surface.size.map(|side| (side / 2) as f32);
        View {
            to_screen: &surface.to_gs(self.framebuffer.sense) * &to_window,
            guard_scale: [width / GUARD_BAND, surface.direction() * height / GUARD_BAND, DEPTH_SLACK],
            guard_shift: [
                (x - middle[0]) / GUARD_BAND,
                surface.direction() * (y - middle[1]) / GUARD_BAND,
                0.0,
            ],
        }
    }

    #[inline(never)]
    fn send_projection(&mut self, inputs: &Inputs) {
        self.glossy_mesh = None;
        let projection = &inputs.matrices.projection.top;
        let View { to_screen, guard_scale: scale, guard_shift: shift } = self.view(inputs.state);
        let to_screen = &to_screen * projection;
        let to_guard = &Matrix::scale_and_shift(scale, shift) * projection;
        const { assert!(EYE_TO_GUARD == EYE_TO_SCREEN + 4 && GUARD_BAND < CENTRE) };
        let matrices = [to_screen.0.map(floats), to_guard.0.map(floats)];
        self.vu1.set(&mut self.stream, EYE_TO_SCREEN, matrices.as_flattened());

        let Projection { clipping, count, sides, view_sides, .. } = &mut *self.projection;
        *view_sides = [0, 1].map(|axis| scale[axis].abs() + shift[axis].abs());
        sides.copy_from_slice(&frustum_planes(projection)[2..]);
        *count = 0;
        self.dirty |= Dirty::OBJECT_PLANES | Dirty::CLIP_SPACE;
        for plane in frustum_planes(&to_guard).iter().chain(inputs.state.clip_planes()) {
            clipping[*count] = *plane;
            *count += 1;
        }
        self.vu1.set(&mut self.stream, PLANES, &clipping.map(floats)[..*count]);
    }
}
