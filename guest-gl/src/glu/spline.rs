//! B-spline surfaces, cut into patches that VU1 evaluates. The EE only turns each one's control points into the
//! coefficients of a cubic in each direction.

use alloc::vec::Vec;

use bytemuck::{Pod, Zeroable};
use guest_rt::dma::Qword;
use guest_rt::math::sqrt;

use crate::context::{Context, Result};
use crate::entry::Data;
use crate::geometry::{Array, Class, Feed, Form, Mode, Role, Shape};
use crate::math::{Vector, ZERO, add, dot3, max, min, scaled, sub, with_w};
use crate::memory::{self, Shared};
use crate::number::DataType;
use crate::render::layout::*;
use crate::render::{Scene, Visibility, only_for_arrays};
use crate::state::Capabilities;

pub const MAX_ORDER: usize = 4;
/// Across one patch.
const MOST_STEPS: usize = 64;

/// For each attribute, by its place in a vertex.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(16))]
struct Coefficients([[[Vector; 4]; 4]; 4]);

/// One direction of a spline.
pub struct Knots {
    pub values: Vec<f32>,
    pub order: usize,
}

impl Knots {
    pub fn points(&self) -> usize {
        self.values.len() - self.order
    }

    /// Those from the start of its domain to the end.
    pub fn inside(&self) -> &[f32] {
        &self.values[self.order - 1..=self.points()]
    }

    /// The first control point that shapes the piece from `start` to `end`, and the weights of it and the next ones,
    /// as cubics that cross the piece from 0 to 1. This is the recurrence of Cox and de Boor.
    fn basis(&self, [start, end]: [f32; 2]) -> (usize, [Vector; MAX_ORDER]) {
        let span = self.values.partition_point(|&knot| knot <= start).clamp(self.order, self.points()) - 1;
        let mut weights = [[1.0, 0.0, 0.0, 0.0], ZERO, ZERO, ZERO];
        for degree in 1..self.order {
            let mut carried = ZERO;
            for (index, weight) in weights.iter_mut().enumerate().take(degree) {
                let (low, high) = (self.values[span + index + 1 - degree], self.values[span + index + 1]);
                let (at_start, slope, [a, b, c, _]) =
                    ((start - low) / (high - low), (end - start) / (high - low), *weight);
                let rising = add(scaled(*weight, at_start), scaled([0.0, a, b, c], slope));
                (*weight, carried) = (add(carried, sub(*weight, rising)), rising);
            }
            weights[degree] = carried;
        }
        (span + 1 - self.order, weights)
    }
}

/// One attribute of a surface.
pub struct Net {
    pub knots: [Knots; 2],
    /// By u, and then by v; in the order of a vertex's fields.
    pub points: Vec<Vector>,
}

impl Net {
    fn at(&self, u: usize, v: usize) -> Vector {
        self.points[u * self.knots[1].points() + v]
    }

    /// Fills `coefficients`, by powers of u and then of v.
    fn expand(
        &self,
        [(u, across), (v, along)]: &[(usize, [Vector; MAX_ORDER]); 2],
        coefficients: &mut [[Vector; 4]; 4],
    ) {
        /// Adds `value`, times each of `weights`, to each of `sums`.
        #[inline(always)]
        fn spread(sums: [&mut Vector; 4], value: Vector, weights: Vector) {
            let [a, b, c, d] = sums;
            (*a, *b) = (add(*a, scaled(value, weights[0])), add(*b, scaled(value, weights[1])));
            (*c, *d) = (add(*c, scaled(value, weights[2])), add(*d, scaled(value, weights[3])));
        }
        let [rows, columns] = self.knots.each_ref().map(|knots| knots.order);
        *coefficients = [[ZERO; 4]; 4];
        for (i, &across) in across[..rows].iter().enumerate() {
            let mut row = [ZERO; 4];
            let points = &self.points[(u + i) * self.knots[1].points() + v..][..columns];
            points.iter().zip(along).for_each(|(&point, &along)| spread(row.each_mut(), point, along));
            // Powers from the order up are zero.
            for (power, &value) in row[..columns].iter().enumerate() {
                spread(coefficients.each_mut().map(|sums| &mut sums[power]), value, across);
            }
        }
    }

    /// A sphere round the patch whose first control point is given, if no weight lets it leave their hull.
    fn sphere(&self, u: usize, v: usize) -> Option<Vector> {
        let (mut low, mut high) = ([f32::MAX; 4], [f32::MIN; 4]);
        for (i, j) in (0..self.knots[0].order).flat_map(|i| (0..self.knots[1].order).map(move |j| (i, j))) {
            let point @ [.., weight] = Some(self.at(u + i, v + j)).filter(|point| point[3] > 0.0)?;
            for (axis, value) in scaled(point, 1.0 / weight).into_iter().enumerate() {
                (low[axis], high[axis]) = (min(low[axis], value), max(high[axis], value));
            }
        }
        let half = scaled(sub(high, low), 0.5);
        Some(with_w(add(low, half), sqrt(dot3(half, half))))
    }
}

#[derive(Clone, Copy)]
pub enum Sampling {
    /// Steps for each unit of u and of v.
    Domain([f32; 2]),
    /// The longest that a step should be, in pixels.
    Pixels(f32),
}

pub struct Surface {
    pub positions: Net,
    /// Normals, colours and texture coordinates.
    pub attributes: [Option<Net>; 3],
    pub sampling: Sampling,
}

impl Surface {
    /// The parameters at which any attribute has a knot, within the positions' domain.
    fn breaks(&self, axis: usize) -> Result<Vec<f32>> {
        let own = self.positions.knots[axis].inside();
        let mut breaks = memory::collect(own.iter().copied())?;
        for &knot in self.attributes.iter().flatten().flat_map(|net| net.knots[axis].inside()) {
            let place = breaks.partition_point(|&other| other < knot);
            if (1..breaks.len()).contains(&place) {
                breaks.try_reserve(1)?;
                breaks.insert(place, knot);
            }
        }
        breaks.dedup();
        Ok(breaks)
    }

    /// The steps across a piece that would keep each within `pixels`, judged by the longest leg of the control net.
    fn steps_by_pixels(&self, gl: &Context, pixels: f32) -> Result<[f32; 2]> {
        let net = &self.positions;
        let to_window =
            &(&gl.state.viewport.matrix() * &gl.matrices.projection.top) * &gl.matrices.modelview.top;
        let places = memory::collect(net.points.iter().map(|&point| {
            let place @ [.., w] = &to_window * point;
            (w > 0.0).then(|| [place[0] / w, place[1] / w, 0.0, 0.0])
        }))?;
        let row = net.knots[1].points();
        Ok([(0, row), (1, 1)].map(|(axis, step)| {
            let legs = places
                .iter()
                .zip(&places[step..])
                .enumerate()
                .filter(|(index, _)| axis == 0 || (index + 1) % row != 0);
            let squares = legs
                .filter_map(|(_, (from, to))| from.zip(*to))
                .map(|(from, to)| dot3(sub(to, from), sub(to, from)));
            sqrt(squares.fold(0.0, max)) * (net.knots[axis].order - 1) as f32 / pixels
        }))
    }

    pub fn draw(&self, gl: &mut Context) -> Result {
        if gl.needs_ee() {
            return gl.refuse("selecting or cube-mapping a NURBS surface");
        }
        let breaks = [self.breaks(0)?, self.breaks(1)?];
        let (per_unit, per_piece) = match self.sampling {
            Sampling::Domain(steps) => (steps, [0.0; 2]),
            Sampling::Pixels(pixels) => ([0.0; 2], self.steps_by_pixels(gl, pixels)?),
        };
        let attributes: u16 =
            (1..).zip(&self.attributes).map(|(place, net)| u16::from(net.is_some()) << place).sum();
        let has_auto_normals = gl.state.has(Capabilities::AUTO_NORMAL);
        let (attributes, lacking) = if has_auto_normals {
            (attributes & !(1 << NORMAL), !(attributes | 1 << NORMAL))
        } else {
            (attributes, !attributes)
        };
        const { assert!(HAS_NO_NORMAL << 1 == 1 << NORMAL && HAS_NO_TEXCOORD << 1 == 1 << TEXCOORD) };
        let missing = lacking >> 1 & (HAS_NO_NORMAL | HAS_NO_COLOR | HAS_NO_TEXCOORD);
        let form = Form {
            shape: Some(Shape::Patch { attributes }),
            has_unit_normals: has_auto_normals,
            ..Form::plain(Class::Triangles, missing)
        };

        let mut parameters = Coefficients::zeroed();
        for (&u, &v) in breaks[0].array_windows().flat_map(|u| breaks[1].array_windows().map(move |v| (u, v)))
        {
            let bases = |net: &Net| [net.knots[0].basis(u), net.knots[1].basis(v)];
            let own = bases(&self.positions);
            let visibility = gl.visibility(self.positions.sphere(own[0].0, own[1].0));
            if visibility == Visibility::Hidden {
                continue;
            }
            self.positions.expand(&own, &mut parameters.0[0]);
            for (place, net) in parameters.0[1..].iter_mut().zip(&self.attributes) {
                net.iter().for_each(|net| net.expand(&bases(net), place));
            }
            let steps = [(0, u), (1, v)].map(|(axis, [start, end])| {
                const NEARLY_ONE: f32 = 0.999;
                (((end - start) * per_unit[axis] + per_piece[axis] + NEARLY_ONE) as usize)
                    .clamp(1, MOST_STEPS)
            });
            let batches = grid(gl, steps, missing)?;
            gl.renderer.set_parameters(bytemuck::cast_ref::<_, [Qword; 64]>(&parameters));
            let scene = Scene { state: &gl.state, matrices: &gl.matrices, textures: &gl.textures, face: 0 };
            gl.renderer.draw_shared(&scene, &form, visibility, &batches)?;
        }
        only_for_arrays(&gl.state)
    }
}

/// Batches of strips whose positions are u and v, from 0 to 1. Every patch of so many steps shares them.
fn grid(gl: &mut Context, [across, along]: [usize; 2], missing: u16) -> Result<Shared> {
    let key = [across as u32, along as u32, missing.into()];
    if let Some(batches) = gl.buffers.find_batches(&key) {
        return Ok(batches);
    }
    let place = |index: usize| {
        [(index % (across + 1)) as f32 / across as f32, (index / (across + 1)) as f32 / along as f32]
    };
    let places = memory::collect((0..(across + 1) * (along + 1)).map(place))?;
    let array = Array::new(2, DataType::Float, 0, 0, (&places).lend());
    let strip = |row: usize| {
        (0..=across).flat_map(move |column| [row + 1, row].map(|row| Some(row * (across + 1) + column)))
    };
    let (indices, mut batches) = ((0..along).flat_map(|row| strip(row).chain([None])), Vec::new());
    let feed = Feed::new(Role::Vertex, &array, false).with_twin();
    gl.packer.pack_listed(&[feed], (Mode::TriangleStrip, missing), indices, &mut |batch| {
        memory::append(&mut batches, &batch[1..])
    })?;
    gl.buffers.keep_batches(&key, Vec::new(), batches)
}
