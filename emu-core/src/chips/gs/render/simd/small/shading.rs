//! The colours of a bundle's pixels. Each lane looks up the planes of the primitive that its pixel is from.

use bytemuck::Zeroable;

use super::Scratch;
use super::bundle::Bundle;
use super::groups::Covered;
use crate::chips::gs::DrawState;
use crate::chips::gs::lanes::{self, Vertices};
use crate::chips::gs::render::planes::{
    BYTE_FRACTION, DROPPED_RECIPROCAL_BITS, Plane, ROUNDER, TEXEL_FRACTION, TEXEL_LIMIT,
};
use crate::chips::gs::render::simd::colors::Colors;
use crate::chips::gs::render::simd::sampler::{Lookup, MIPMAPPED, Sampler, UNTEXTURED};
use crate::chips::gs::vector::{Doubles, Floats, Instructions, Ints, LANES, kernel};

/// Vectors of pixels that are interpolated before any of them is textured. Each of the two steps is a long
/// chain, and the host overlaps more of them when they are in separate loops.
const PENDING: usize = 16;

/// Eight pixels that wait for their texels.
#[derive(Zeroable)]
struct Interpolated {
    color: Colors,
    lookup: Lookup,
    fog: Ints,
    coverage: Ints,
}

#[derive(Zeroable)]
pub struct Pending {
    planes: Planes,
    pixels: [Interpolated; PENDING],
}

/// A colour channel, or fog.
#[derive(Zeroable)]
struct Channel {
    plane: Plane<Ints>,
    /// Whether it has a gradient in any primitive. If not, only the plane's origin is set.
    varies: bool,
}

/// The planes of a bundle, measured from its anchors. Only those that its pixels need are set.
#[derive(Zeroable)]
struct Planes {
    /// Each primitive has one colour all over. It is then in `rgba`, and not in `color`.
    is_flat: bool,
    rgba: Ints,
    color: [Channel; 4],
    fog: Channel,
    coverage: Plane<Ints>,
    /// The primitives whose texel coordinates come from `uv`, and not from `stq`.
    affine: Ints,
    any_affine: bool,
    all_affine: bool,
    uv: [Plane<Ints>; 2],
    /// U changes only across them, and V only down.
    are_sprites: bool,
    stq: [Plane<Floats>; 3],
}

/// What every plane of 32 bits needs.
struct Fitting<'a> {
    bundle: &'a Bundle,
    /// What is added to an origin, to make up for the rounding of each step from the anchor.
    slack: Ints,
    /// How much of its gradient a colour keeps.
    share: Doubles,
    /// The primitives whose gradients start from the second vertex, and from the third.
    starts_from: [Ints; 2],
}

#[inline(always)]
fn reach(low: Ints, high: Ints, anchor: Ints) -> Ints {
    (low - anchor).abs().max((high - anchor).abs())
}

/// The index of the least of three keys, and that key.
#[inline(always)]
fn least([a, b, c]: [Ints; 3]) -> (Ints, Ints) {
    let key = a.min(b).min(c);
    (key.equals(b) & Ints::splat(1) | key.equals(c) & Ints::splat(2), key)
}

/// The vector form of `planes::starting_vertex`.
#[inline(always)]
fn starting_vertex([a, b, c]: &[Vertices; 3], double_area: Ints) -> Ints {
    let zero = Ints::splat(0);
    let x = [b.x - a.x, c.x - a.x];
    let y = [(b.y - a.y).shl::<16>(), (c.y - a.y).shl::<16>()];
    let (top, top_key) = least([zero, x[0] + y[0], x[1] + y[1]]);
    let (bottom, bottom_key) = least([zero, x[0] - y[0], x[1] - y[1]]);
    let bottom_precedes_top = (top - bottom).equals(Ints::splat(1)) | (bottom - top).equals(Ints::splat(2));
    let walks_left = double_area.exceeds(zero) ^ bottom_precedes_top;
    let lean = (bottom_key - top_key).shl::<16>();
    walks_left.choose(lean.exceeds(zero), zero.exceeds(lean)).choose(bottom, top)
}

/// The nearest integers to values that are scaled up by `fraction` bits, modulo 2^32.
#[inline(always)]
fn wrapped(value: Doubles, fraction: u32) -> Ints {
    (value + Doubles::splat(ROUNDER / f64::from(1 << fraction))).low_words()
}

impl<'a> Fitting<'a> {
    #[inline(always)]
    fn new(bundle: &'a Bundle) -> Self {
        let Bundle { extent, anchor: [x, y], corners, .. } = bundle;
        let steps = reach(extent.left, extent.right, *x) + reach(extent.top, extent.bottom, *y);
        // A sprite has no gradients, so what comes of its lack of area is not used.
        let double_area = lanes::double_area(corners);
        let area = double_area.abs().max(Ints::splat(1)).to_doubles();
        let reciprocal = (Doubles::splat(1.0) / area).masked(u64::MAX << DROPPED_RECIPROCAL_BITS);
        let start = starting_vertex(corners, double_area);
        Self {
            bundle,
            slack: steps.shr::<1>() + Ints::splat(2),
            share: reciprocal * area,
            starts_from: [start.equals(Ints::splat(1)), start.equals(Ints::splat(2))],
        }
    }

    #[inline(always)]
    fn fixed(&self, plane: Plane<Doubles>, fraction: u32) -> Plane<Ints> {
        Plane {
            origin: wrapped(plane.origin, fraction) + self.slack,
            dx: wrapped(plane.dx, fraction),
            dy: wrapped(plane.dy, fraction),
        }
    }

    /// Fits a channel to the low bytes of the vertices' words.
    #[inline(always)]
    fn channel(&self, channel: &mut Channel, [a, b, c]: [Ints; 3]) {
        let byte = Ints::splat(0xff);
        let (a, b, c) = (a & byte, b & byte, c & byte);
        channel.varies = !((a ^ b) | (a ^ c)).is_zero();
        if !channel.varies {
            channel.plane.origin = a.shl::<{ BYTE_FRACTION as i32 }>();
            return;
        }
        // Shortening is exact at these sizes, so the differences may be shortened in place of the values.
        let start = self.starts_from[1].choose(c, self.starts_from[0].choose(b, a));
        let first = start.to_doubles() + (a - start).to_doubles() * self.share;
        let second = (b - a).to_doubles() * self.share;
        let third = (c - a).to_doubles() * self.share;
        channel.plane = self.fixed(self.bundle.rising_plane(first, second, third), BYTE_FRACTION);
    }

    /// The plane of S or T, or of a texel coordinate. A sprite's second weight carries S, and its third T.
    #[inline(always)]
    fn along(&self, axis: usize, [a, b, c]: [Floats; 3]) -> Plane<Doubles> {
        let [a, b, c] = match (self.bundle.is_sprite, axis) {
            (true, 0) => [a, b, a],
            (true, _) => [a, a, b],
            (false, _) => [a, b, c],
        };
        self.bundle.plane(a.to_doubles(), b.to_doubles(), c.to_doubles())
    }
}

#[inline(always)]
fn narrow(plane: Plane<Doubles>, scale: f32) -> Plane<Floats> {
    let scale = Floats::splat(scale);
    Plane {
        origin: plane.origin.to_floats() * scale,
        dx: plane.dx.to_floats() * scale,
        dy: plane.dy.to_floats() * scale,
    }
}

impl Planes {
    #[inline(always)]
    fn set(&mut self, bundle: &Bundle, state: &DrawState) {
        let fitting = Fitting::new(bundle);
        let [a, b, c] = &bundle.corners;
        self.set_color(&fitting);
        if state.fog.is_some() {
            fitting.channel(&mut self.fog, [a.fog, b.fog, c.fog]);
        }
        if let Some(fringes) = &bundle.fringes {
            self.coverage = fitting.fixed(fringes.coverage(a), BYTE_FRACTION);
        }
        if let Some(texturing) = &state.texturing {
            self.set_affine(&fitting, texturing.scale);
            self.set_perspective(&fitting, texturing.scale);
        }
    }

    #[inline(always)]
    fn set_color(&mut self, fitting: &Fitting) {
        let [a, b, c] = &fitting.bundle.corners;
        self.rgba = a.rgba;
        self.is_flat = ((a.rgba ^ b.rgba) | (a.rgba ^ c.rgba)).is_zero();
        if self.is_flat {
            return;
        }
        let mut words = [a.rgba, b.rgba, c.rgba];
        for channel in &mut self.color {
            fitting.channel(channel, words);
            words = [words[0].shr::<8>(), words[1].shr::<8>(), words[2].shr::<8>()];
        }
    }

    #[inline(always)]
    fn set_affine(&mut self, fitting: &Fitting, scale: [f32; 2]) {
        let [a, b, c] = &fitting.bundle.corners;
        self.affine = a.q.equals(b.q) & b.q.equals(c.q);
        if !self.affine.is_zero() {
            for (axis, plane) in self.uv.iter_mut().enumerate() {
                let texels = [a.texel(axis, scale), b.texel(axis, scale), c.texel(axis, scale)];
                for texel in texels {
                    self.affine = self.affine & Floats::splat(TEXEL_LIMIT).exceeds(texel.abs());
                }
                *plane = fitting.fixed(fitting.along(axis, texels), TEXEL_FRACTION);
            }
        }
        self.are_sprites = fitting.bundle.is_sprite;
        self.any_affine = !self.affine.is_zero();
        self.all_affine = (!self.affine).is_zero();
    }

    #[inline(always)]
    fn set_perspective(&mut self, fitting: &Fitting, scale: [f32; 2]) {
        let [a, b, c] = &fitting.bundle.corners;
        if self.all_affine {
            self.stq[2].origin = a.q;
            return;
        }
        for (axis, scale) in scale.into_iter().enumerate() {
            let values = [a.coordinate(axis), b.coordinate(axis), c.coordinate(axis)];
            self.stq[axis] = narrow(fitting.along(axis, values), scale);
        }
        self.stq[2] = narrow(fitting.bundle.plane(a.q.to_doubles(), b.q.to_doubles(), c.q.to_doubles()), 1.0);
    }
}

/// Eight pixels: their primitives, and how far they lie from those primitives' anchors.
#[derive(Clone, Copy)]
struct Places {
    primitive: Ints,
    x: Ints,
    y: Ints,
}

impl Places {
    #[inline(always)]
    fn fixed(self, plane: &Plane<Ints>) -> Ints {
        let in_row = plane.origin.look_up(self.primitive) + plane.dy.look_up(self.primitive) * self.y;
        in_row + plane.dx.look_up(self.primitive) * self.x
    }

    #[inline(always)]
    fn float(self, plane: &Plane<Floats>) -> Floats {
        let down = plane.dy.look_up(self.primitive) * self.y.to_floats();
        let across = plane.dx.look_up(self.primitive) * self.x.to_floats();
        (plane.origin.look_up(self.primitive) + down) + across
    }

    #[inline(always)]
    fn channel(self, channel: &Channel) -> Ints {
        if channel.varies { self.fixed(&channel.plane) } else { channel.plane.origin.look_up(self.primitive) }
    }

    #[inline(always)]
    fn color(self, planes: &Planes) -> Colors {
        if planes.is_flat {
            return Colors::from_rgba(planes.rgba.look_up(self.primitive));
        }
        let [r, g, b, a] = &planes.color;
        Colors::from_top_bytes([self.channel(r), self.channel(g), self.channel(b), self.channel(a)])
    }

    #[inline(always)]
    fn affine<const SAMPLING: u8>(self, planes: &Planes) -> Lookup {
        let Planes { uv: [u, v], stq: [.., q], .. } = planes;
        // Only the level of detail needs it.
        let q = if SAMPLING == MIPMAPPED { q.origin.look_up(self.primitive) } else { q.origin };
        if planes.are_sprites {
            let u = u.origin.look_up(self.primitive) + u.dx.look_up(self.primitive) * self.x;
            let v = v.origin.look_up(self.primitive) + v.dy.look_up(self.primitive) * self.y;
            return Lookup::affine(u, v, q);
        }
        Lookup::affine(self.fixed(u), self.fixed(v), q)
    }

    #[inline(always)]
    fn lookup<const SAMPLING: u8>(self, planes: &Planes) -> Lookup {
        if planes.all_affine {
            return self.affine::<SAMPLING>(planes);
        }
        let [s, t, q] = &planes.stq;
        let projected = Lookup::projected(self.float(s), self.float(t), self.float(q));
        if !planes.any_affine {
            return projected;
        }
        self.affine::<SAMPLING>(planes).where_else(planes.affine.look_up(self.primitive), projected)
    }
}

#[inline(always)]
fn fogged(state: &DrawState, color: Colors, clearness: Ints) -> Colors {
    match state.fog {
        Some(fog) => color.fogged(Colors::from_rgba(Ints::bits(fog)), clearness),
        None => color,
    }
}

/// Replaces each of the first `count` pixels in the list with its colour, after texturing, fog and AA1.
#[inline(always)]
pub fn shade<const SAMPLING: u8>(
    simd: Instructions,
    bundle: &Bundle,
    state: &DrawState,
    sampler: Option<&Sampler<SAMPLING>>,
    band_top: i32,
    count: usize,
    Scratch { pixels, pending: Pending { planes, pixels: pending }, .. }: &mut Scratch,
) {
    kernel!(simd, planes.set(bundle, state));
    let anchor = [bundle.anchor[0], bundle.anchor[1] - Ints::splat(band_top)];
    for start in (0..count).step_by(PENDING * LANES) {
        let pending = &mut pending[..(count - start).div_ceil(LANES).min(PENDING)];
        for (index, slot) in pending.iter_mut().enumerate() {
            let [x, y, primitive] = Covered::places(pixels.vector(start + index * LANES));
            let places = Places {
                primitive,
                x: x - anchor[0].look_up(primitive),
                y: y - anchor[1].look_up(primitive),
            };
            slot.color = places.color(planes);
            if SAMPLING != UNTEXTURED {
                slot.lookup = places.lookup::<SAMPLING>(planes);
            }
            if state.fog.is_some() {
                slot.fog = places.channel(&planes.fog);
            }
            if state.antialias.is_some() {
                slot.coverage = places.fixed(&planes.coverage);
            }
        }
        for (index, slot) in pending.iter().enumerate() {
            let mut color = slot.color;
            if SAMPLING != UNTEXTURED
                && let Some(sampler) = sampler
            {
                color = sampler.sample(&slot.lookup).texture_function(color, sampler.texturing);
            }
            color = fogged(state, color, slot.fog);
            if let Some(alphas) = state.antialias {
                color = color.covering(alphas, slot.coverage);
            }
            pixels.set_vector(start + index * LANES, color.to_rgba());
        }
    }
}
