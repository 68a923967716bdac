//! Set-up for eight primitives at once. Each step rounds as its namesake in `planes` does.

use bytemuck::Zeroable;

use super::fringes::Fringes;
use super::groups::Covered;
use crate::chips::gs::Rect;
use crate::chips::gs::lanes::{self, Rects, SUBPIXEL, Vertices};
use crate::chips::gs::primitive::{PIXEL, Shape};
use crate::chips::gs::render::batch::Run;
use crate::chips::gs::render::coverage;
use crate::chips::gs::render::planes::{DEPTH_FRACTION, DEPTH_SLACK, Plane, ROUNDER};
use crate::chips::gs::vector::{Doubles, Ints, LANES};

pub struct Bundle {
    /// Lanes past this many repeat the last primitive.
    pub count: usize,
    pub is_sprite: bool,
    /// With AA1, some of the triangles' places are taken by their fringes.
    pub fringes: Option<Fringes>,
    pub corners: [Vertices; 3],
    pub extent: Rects,
    /// The part of the scissor that is in the band.
    pub clip: Rect,
    /// The pixel, by the first vertex, from which planes are measured.
    pub anchor: [Ints; 2],
    /// The weights of the second and third vertices.
    weights: [Plane<Doubles>; 2],
}

#[inline(always)]
fn corner(run: Run, index: usize) -> Vertices {
    let mut vertices = [&run.primitive(0).vertices[index]; LANES];
    for (lane, vertex) in vertices.iter_mut().enumerate() {
        *vertex = &run.primitive(lane.min(run.len() - 1)).vertices[index];
    }
    Vertices::load(vertices)
}

/// How far a coordinate's anchor lies from it, in pixels.
#[inline(always)]
pub fn to_anchor(coordinate: Ints) -> Doubles {
    let sixteenths = (coordinate & Ints::splat(-PIXEL)) - coordinate;
    sixteenths.to_doubles() * Doubles::splat(f64::from(PIXEL).recip())
}

impl Bundle {
    /// From one to eight primitives.
    #[inline(always)]
    pub fn new(run: Run) -> Self {
        let corners = [corner(run, 0), corner(run, 1), corner(run, 2)];
        let [a, b, c] = &corners;
        let is_sprite = run.shape() == Shape::Sprite;
        let fringes = if run.draw.state.antialias.is_some() { Some(Fringes::new(run, a, b)) } else { None };
        let mut extent = Rects::extent(&corners);
        let pixel = Doubles::splat(PIXEL.into());
        let [second, third] = if is_sprite {
            let zero = Doubles::splat(0.0);
            [(pixel / (b.x - a.x).to_doubles(), zero), (zero, pixel / (b.y - a.y).to_doubles())]
        } else {
            let mut gradients = [c.y - a.y, a.x - c.x, a.y - b.y, b.x - a.x];
            let mut divisor = lanes::double_area(&corners);
            if let Some(fringes) = &fringes {
                fringes.set_weights(&mut gradients, &mut divisor);
                extent = extent.with_fringes(fringes.lanes);
            }
            let scale = pixel / divisor.to_doubles();
            [
                (gradients[0].to_doubles() * scale, gradients[1].to_doubles() * scale),
                (gradients[2].to_doubles() * scale, gradients[3].to_doubles() * scale),
            ]
        };
        let (x, y) = (to_anchor(a.x), to_anchor(a.y));
        Self {
            count: run.len(),
            is_sprite,
            fringes,
            extent,
            clip: coverage::in_band(run.draw.state.scissor, run.band),
            anchor: [a.x.sar::<SUBPIXEL>(), a.y.sar::<SUBPIXEL>()],
            weights: [
                Plane { origin: second.0 * x + second.1 * y, dx: second.0, dy: second.1 },
                Plane { origin: third.0 * x + third.1 * y, dx: third.0, dy: third.1 },
            ],
            corners,
        }
    }

    /// The plane that has one value at the first vertex, and is higher by `second` and `third` at the others.
    #[inline(always)]
    pub fn rising_plane(&self, first: Doubles, second: Doubles, third: Doubles) -> Plane<Doubles> {
        let [to_second, to_third] = &self.weights;
        Plane {
            origin: first + (second * to_second.origin + third * to_third.origin),
            dx: second * to_second.dx + third * to_third.dx,
            dy: second * to_second.dy + third * to_third.dy,
        }
    }

    /// The plane through three values.
    #[inline(always)]
    pub fn plane(&self, first: Doubles, second: Doubles, third: Doubles) -> Plane<Doubles> {
        self.rising_plane(first, second - first, third - first)
    }
}

/// One primitive's Z, with its fraction.
#[derive(Clone, Copy, Zeroable)]
struct Depth {
    /// At each pixel of the upper and lower rows of the band's first group.
    first_group: [Ints; 2],
    dx: u64,
    /// From one pair of rows to the next.
    pair_step: u64,
}

/// The Z planes of a bundle's primitives.
#[derive(Zeroable)]
pub struct Depths {
    /// Each primitive has one Z all over. It is then in `flat`, and not in `planes`.
    are_flat: bool,
    flat: [i32; LANES],
    planes: [Depth; LANES],
}

#[inline(always)]
fn unsigned(value: Ints) -> Doubles {
    (value ^ Ints::splat(i32::MIN)).to_doubles() - Doubles::splat(i32::MIN.into())
}

/// Depths in fixed point, modulo 2^64.
#[inline(always)]
fn wrapped_depths(value: Doubles) -> [u64; LANES] {
    let rounder = Doubles::splat(ROUNDER);
    let whole = value + rounder;
    let fraction = (value - (whole - rounder)) * Doubles::splat((1u64 << DEPTH_FRACTION) as f64) + rounder;
    // The shift drops the rounder's bits from the whole part, so only the fraction has them taken off.
    let without_rounder = Ints::splat_wide(ROUNDER.to_bits().wrapping_neg());
    let mut sums = whole.to_bits();
    for (sum, fraction) in sums.iter_mut().zip(fraction.to_bits()) {
        *sum = sum.shl_wide::<{ DEPTH_FRACTION as i32 }>().add_wide(fraction).add_wide(without_rounder);
    }
    bytemuck::cast(sums)
}

impl Depths {
    /// `top` is the band's first row.
    #[inline(always)]
    pub fn set(&mut self, bundle: &Bundle, top: i32) {
        let [a, b, c] = &bundle.corners;
        self.are_flat = ((a.z ^ b.z) | (a.z ^ c.z)).is_zero();
        if self.are_flat {
            self.flat = bytemuck::cast(a.z);
            return;
        }
        let plane = bundle.plane(unsigned(a.z), unsigned(b.z), unsigned(c.z));
        // By way of memory, which is quicker than taking the lanes out one by one.
        let planes = [wrapped_depths(plane.origin), wrapped_depths(plane.dx), wrapped_depths(plane.dy)];
        let [origins, dxs, dys] = std::hint::black_box(&planes);
        for (lane, depth) in self.planes.iter_mut().enumerate() {
            let (dx, dy) = (dxs[lane], dys[lane]);
            let left = dx.wrapping_mul(bundle.anchor[0].lane(lane) as u64);
            let down = dy.wrapping_mul((top - bundle.anchor[1].lane(lane)) as u64);
            let origin = origins[lane].wrapping_add(DEPTH_SLACK).wrapping_sub(left).wrapping_add(down);
            let step = Ints::splat_wide(dx);
            let odd = step & Ints::wide([0, !0, 0, !0]);
            let across = odd.add_wide(step.add_wide(step) & Ints::wide([0, 0, !0, !0]));
            let upper = Ints::splat_wide(origin).add_wide(across);
            let first_group = [upper, upper.add_wide(Ints::splat_wide(dy))];
            *depth = Depth { first_group, dx, pair_step: dy.wrapping_mul(2) };
        }
    }

    /// The whole part of Z at each pixel of a group.
    #[inline(always)]
    pub fn at(&self, group: Covered) -> Ints {
        if self.are_flat {
            return Ints::splat(self.flat[group.primitive()]);
        }
        let Depth { first_group: [upper, lower], dx, pair_step } = &self.planes[group.primitive()];
        let across = dx.wrapping_mul(group.x() as u64);
        let offset = Ints::splat_wide(across.wrapping_add(pair_step.wrapping_mul(group.row_pair() as u64)));
        upper.add_wide(offset).upper_words_above(lower.add_wide(offset))
    }
}
