//! A primitive's attributes as functions of the pixel.
//!
//! Each is a plane, worked out once and then evaluated, so a pixel's value never depends on the
//! order or the grouping in which pixels are drawn. Integer planes wrap: they overflow far from a
//! thin primitive, and are back in range inside it.

use bytemuck::Zeroable;

use crate::chips::gs::color;
use crate::chips::gs::primitive::{
    self, Border, PIXEL, Primitive, SUBPIXEL_BITS, Shape, Side, Vertex, least_and_greatest, nearest,
};
use crate::chips::gs::texturing::WHOLE;

/// The attributes that have 32-bit planes.
#[derive(Clone, Copy)]
pub enum Attribute {
    Red,
    Green,
    Blue,
    Alpha,
    Fog,
    /// AA1's coverage, with 0x80 for a whole pixel.
    Coverage,
    U,
    V,
}

const ATTRIBUTES: usize = 8;
/// Fraction bits below a colour, fog or coverage byte.
pub const BYTE_FRACTION: u32 = 24;
/// Fraction bits below U and V, which are signed sixteenths of a texel in 16 bits.
pub const TEXEL_FRACTION: u32 = 16;
/// Fraction bits below Z.
pub const DEPTH_FRACTION: u32 = 32;
/// Added to a Z plane. It is more than the rounding error, as for the other planes.
pub const DEPTH_SLACK: u64 = 1 << (DEPTH_FRACTION - 12);
/// What [`shorten_gradients`] drops from a double.
pub const DROPPED_RECIPROCAL_BITS: u32 = f64::MANTISSA_DIGITS - 8;
/// U and V planes serve only within this many sixteenths of zero.
pub const TEXEL_LIMIT: f32 = (i16::MAX - 4 * WHOLE as i16) as f32;

/// `origin + dx * x + dy * y`.
#[derive(Clone, Copy, Default, Zeroable)]
pub struct Plane<T> {
    pub origin: T,
    pub dx: T,
    pub dy: T,
}

/// The weights of the second and third vertices, as planes measured from a pixel by the first.
struct Weights {
    anchor: (i32, i32),
    second: Plane<f64>,
    third: Plane<f64>,
}

impl Weights {
    #[inline(always)]
    fn new(Primitive { vertices, shape, .. }: &Primitive) -> Self {
        let [a, b, c] = vertices;
        let per_pixel =
            |distance: i32| if distance == 0 { 0.0 } else { f64::from(PIXEL) / f64::from(distance) };
        let along = |x: i32, y: i32| {
            if primitive::is_steep(a, b) { (0.0, per_pixel(y)) } else { (per_pixel(x), 0.0) }
        };
        let mut start = (a.x, a.y);
        let (second, third) = match shape {
            Shape::Triangle => {
                let scale = f64::from(PIXEL) / primitive::double_area(vertices) as f64;
                let scaled = |x: i32, y: i32| (f64::from(x) * scale, f64::from(y) * scale);
                (scaled(c.y - a.y, a.x - c.x), scaled(a.y - b.y, b.x - a.x))
            }
            Shape::Sprite => ((per_pixel(b.x - a.x), 0.0), (0.0, per_pixel(b.y - a.y))),
            // Values run between the end pixels, so that the first does not overshoot its vertex.
            Shape::Line | Shape::Fringe(_, Border::Line) => {
                start = (nearest(a.x) * PIXEL, nearest(a.y) * PIXEL);
                (along(nearest(b.x) * PIXEL - start.0, nearest(b.y) * PIXEL - start.1), (0.0, 0.0))
            }
            Shape::Fringe(_, Border::Edge) | Shape::Point => (along(b.x - a.x, b.y - a.y), (0.0, 0.0)),
        };
        let anchor = (start.0 >> SUBPIXEL_BITS, start.1 >> SUBPIXEL_BITS);
        let offset = |start: i32, anchor: i32| f64::from(anchor * PIXEL - start) / f64::from(PIXEL);
        let (x, y) = (offset(start.0, anchor.0), offset(start.1, anchor.1));
        let plane = |(dx, dy): (f64, f64)| Plane { origin: dx * x + dy * y, dx, dy };
        Self { anchor, second: plane(second), third: plane(third) }
    }

    /// The plane through three values, measured from the anchor.
    #[inline(always)]
    fn plane(&self, first: f64, second: f64, third: f64) -> Plane<f64> {
        let second = second - first;
        let third = third - first;
        Plane {
            origin: first + (second * self.second.origin + third * self.third.origin),
            dx: second * self.second.dx + third * self.third.dx,
            dy: second * self.second.dy + third * self.third.dy,
        }
    }
}

/// Adding this to a number below 2^51 rounds it, and leaves the integer in the sum's mantissa.
pub const ROUNDER: f64 = (3u64 << 51) as f64;

/// The nearest integer, modulo 2^64.
#[inline(always)]
fn rounded(value: f64) -> u64 {
    (value + ROUNDER).to_bits().wrapping_sub(ROUNDER.to_bits())
}

#[inline(always)]
fn wrapped(value: f64) -> u32 {
    rounded(value) as u32
}

/// A depth in fixed point, modulo 2^64.
#[inline(always)]
fn wrapped_depth(value: f64) -> u64 {
    let fraction = value - ((value + ROUNDER) - ROUNDER);
    (rounded(value) << DEPTH_FRACTION).wrapping_add(rounded(fraction * (1u64 << DEPTH_FRACTION) as f64))
}

/// The vertices' texel coordinates, if they can be interpolated without a division at each pixel.
#[inline(always)]
fn affine_texels(
    Primitive { vertices: [a, b, c], shape, .. }: &Primitive,
    scale: [f32; 2],
) -> Option<[[f32; 2]; 3]> {
    if a.q != b.q || b.q != c.q {
        return None;
    }
    let [a, b, c] = corners(*shape, [a.texel(scale), b.texel(scale), c.texel(scale)]);
    [a, b, c].as_flattened().iter().all(|coordinate| coordinate.abs() < TEXEL_LIMIT).then_some([a, b, c])
}

/// A sprite's second weight runs across it and carries S; its third runs down it and carries T.
#[inline(always)]
fn corners(shape: Shape, [a, b, c]: [[f32; 2]; 3]) -> [[f32; 2]; 3] {
    if shape == Shape::Sprite { [a, [b[0], a[1]], [a[0], b[1]]] } else { [a, b, c] }
}

/// How AA1's coverage falls from 1 on a line to 0 a pixel away, measured from `anchor`.
fn fringe_coverage(a: &Vertex, b: &Vertex, (side, border): (Side, Border), anchor: (i32, i32)) -> Plane<f64> {
    let slope = |rise: i32, run: i32| if run == 0 { 0.0 } else { f64::from(rise) / f64::from(run) };
    let (dx, dy) = match primitive::is_steep(a, b) {
        true => (1.0, -slope(b.x - a.x, b.y - a.y)),
        false => (-slope(b.y - a.y, b.x - a.x), 1.0),
    };
    let past =
        (dx * f64::from(anchor.0 * PIXEL - a.x) + dy * f64::from(anchor.1 * PIXEL - a.y)) / f64::from(PIXEL);
    // On a console a triangle's edge reaches 128, and a line 127.
    let shortfall = if border == Border::Line { 1 << (BYTE_FRACTION - 8) } else { 0 };
    let whole = f64::from((u32::from(color::ONE) << BYTE_FRACTION) - shortfall);
    let fall = if side == Side::Before { whole } else { -whole };
    Plane { origin: whole + fall * past, dx: fall * dx, dy: fall * dy }
}

/// The chip makes a gradient of colour or fog with only 8 bits of the reciprocal of the triangle's area. So the
/// values fall short, by up to 1 part in 128 of their distance from those at the vertex where it starts.
/// ARMSX2's authors measured this on a console.
#[inline(always)]
fn shorten_gradients(vertices: &[Vertex; 3], values: &mut [[f64; ATTRIBUTES]; 3]) {
    let area = primitive::double_area(vertices).abs() as f64;
    let reciprocal = f64::from_bits(area.recip().to_bits() & u64::MAX << DROPPED_RECIPROCAL_BITS);
    let share = reciprocal * area;
    let start = values[starting_vertex(vertices)];
    for values in values {
        for index in 0..=Attribute::Fog as usize {
            values[index] = start[index] + (values[index] - start[index]) * share;
        }
    }
}

/// The chip walks from the triangle's tallest edge towards the third vertex, and starts from whichever end of that
/// edge lies further back.
#[inline(always)]
fn starting_vertex(vertices: &[Vertex; 3]) -> usize {
    let [a, b, c] = vertices;
    let top = least([(a.y, a.x), (b.y, b.x), (c.y, c.x)]);
    let bottom = least([(-a.y, a.x), (-b.y, b.x), (-c.y, c.x)]);
    let is_clockwise = primitive::double_area(vertices) > 0;
    let walks_right = is_clockwise == (bottom == (top + 2) % 3);
    let lean = vertices[bottom].x - vertices[top].x;
    if lean != 0 && (lean < 0) == walks_right { bottom } else { top }
}

/// The index of the first of three pairs, in order of their first numbers and then their second.
#[inline(always)]
fn least(pairs: [(i32, i32); 3]) -> usize {
    // Comparing a pair as one number takes no branches.
    let [a, b, c] = pairs.map(|(major, minor)| (i64::from(major) << 32) + i64::from(minor));
    if c < a.min(b) { 2 } else { usize::from(b < a) }
}

#[derive(Clone)]
pub struct Planes {
    /// By [`Attribute`], measured from pixel (0, 0).
    pub fixed: Plane<[u32; ATTRIBUTES]>,
    pub depth: Plane<u64>,
    /// S and T, scaled to sixteenths of a texel, and Q; measured from `anchor`.
    pub stq: [Plane<f32>; 3],
    pub anchor: (i32, i32),
    /// Texel coordinates come from `stq`, not from U and V.
    pub perspective: bool,
}

impl Planes {
    /// `texel_scale` is given if the primitive is textured.
    #[inline(always)]
    pub fn new(primitive: &Primitive, texel_scale: Option<[f32; 2]>) -> Self {
        let Primitive { vertices: [a, b, c], shape, .. } = primitive;
        let weights = Weights::new(primitive);
        let anchor = weights.anchor;
        let affine = texel_scale.and_then(|scale| affine_texels(primitive, scale));

        let values = |vertex: &Vertex, [u, v]: [f32; 2]| {
            let byte = |value: u8| f64::from(value) * f64::from(1 << BYTE_FRACTION);
            let texel = |value: f32| f64::from(value) * f64::from(1 << TEXEL_FRACTION);
            let [r, g, b, a] = vertex.rgba.to_le_bytes();
            [byte(r), byte(g), byte(b), byte(a), byte(vertex.fog as u8), byte(color::ONE), texel(u), texel(v)]
        };
        let texels = affine.unwrap_or_default();
        let mut at_vertices = [values(a, texels[0]), values(b, texels[1]), values(c, texels[2])];
        if *shape == Shape::Triangle
            && !(a.rgba == b.rgba && b.rgba == c.rgba && a.fog == b.fog && b.fog == c.fog)
        {
            shorten_gradients(&primitive.vertices, &mut at_vertices);
        }
        let [first, second, third] = at_vertices;
        let mut fixed = Plane::<[u32; ATTRIBUTES]>::default();
        let mut set = |index: usize, plane: Plane<f64>| {
            fixed.origin[index] = wrapped(plane.origin);
            fixed.dx[index] = wrapped(plane.dx);
            fixed.dy[index] = wrapped(plane.dy);
        };
        for index in 0..ATTRIBUTES {
            set(index, weights.plane(first[index], second[index], third[index]));
        }
        if let Shape::Fringe(side, border) = *shape {
            set(Attribute::Coverage as usize, fringe_coverage(a, b, (side, border), anchor));
        }
        // Each step from the anchor can lose half a unit. Starting that much higher keeps a value
        // that should be whole from falling just short, and a zero from wrapping.
        let reach = |low: i32, high: i32, anchor: i32| (low - anchor).abs().max((high - anchor).abs()) as u32;
        let extent = primitive::extent(*shape, &primitive.vertices);
        let slack =
            (reach(extent.left, extent.right, anchor.0) + reach(extent.top, extent.bottom, anchor.1)) / 2 + 2;
        for index in 0..ATTRIBUTES {
            let to_anchor = fixed.dx[index]
                .wrapping_mul(anchor.0 as u32)
                .wrapping_add(fixed.dy[index].wrapping_mul(anchor.1 as u32));
            fixed.origin[index] = fixed.origin[index].wrapping_add(slack).wrapping_sub(to_anchor);
        }

        let mut stq = [Plane { origin: a.q, dx: 0.0, dy: 0.0 }; 3];
        let perspective = texel_scale.filter(|_| affine.is_none());
        if let Some(scale) = perspective {
            let st = corners(*shape, [[a.s, a.t], [b.s, b.t], [c.s, c.t]]);
            let narrow = |[first, second, third]: [f32; 3], scale: f32| {
                let Plane { origin, dx, dy } = weights.plane(first.into(), second.into(), third.into());
                Plane { origin: origin as f32 * scale, dx: dx as f32 * scale, dy: dy as f32 * scale }
            };
            let axis = |axis: usize| narrow([st[0][axis], st[1][axis], st[2][axis]], scale[axis]);
            stq = [axis(0), axis(1), narrow([a.q, b.q, c.q], 1.0)];
        }
        Self {
            fixed,
            depth: Self::depth_plane(primitive, &weights),
            stq,
            anchor,
            perspective: perspective.is_some(),
        }
    }

    #[inline(always)]
    fn depth_plane(Primitive { vertices: [a, b, c], .. }: &Primitive, weights: &Weights) -> Plane<u64> {
        if a.z == b.z && b.z == c.z {
            return Plane { origin: u64::from(a.z) << DEPTH_FRACTION, dx: 0, dy: 0 };
        }
        let plane = weights.plane(a.z.into(), b.z.into(), c.z.into());
        let (dx, dy) = (wrapped_depth(plane.dx), wrapped_depth(plane.dy));
        let to_anchor =
            dx.wrapping_mul(weights.anchor.0 as u64).wrapping_add(dy.wrapping_mul(weights.anchor.1 as u64));
        Plane {
            origin: wrapped_depth(plane.origin).wrapping_add(DEPTH_SLACK).wrapping_sub(to_anchor),
            dx,
            dy,
        }
    }

    /// An attribute with its fraction.
    pub fn fixed_at(&self, attribute: Attribute, x: i32, y: i32) -> u32 {
        let Plane { origin, dx, dy } = &self.fixed;
        let index = attribute as usize;
        origin[index]
            .wrapping_add(dx[index].wrapping_mul(x as u32))
            .wrapping_add(dy[index].wrapping_mul(y as u32))
    }

    /// Z with its fraction.
    #[inline(always)]
    pub fn depth_at(&self, x: i32, y: i32) -> u64 {
        let Plane { origin, dx, dy } = self.depth;
        origin.wrapping_add(dx.wrapping_mul(x as u64)).wrapping_add(dy.wrapping_mul(y as u64))
    }

    pub fn stq_at(&self, x: i32, y: i32) -> [f32; 3] {
        let (x, y) = ((x - self.anchor.0) as f32, (y - self.anchor.1) as f32);
        self.stq.map(|Plane { origin, dx, dy }| (origin + dy * y) + dx * x)
    }
}

/// The least and greatest U, and V, that a primitive's pixels can have, in sixteenths of a texel.
/// `None` where rounding errors could be too large to say.
pub fn texel_range(primitive: &Primitive, scale: [f32; 2]) -> Option<[(i32, i32); 2]> {
    /// Perspective coordinates are within the margin while their error is magnified no more than this.
    const MOST_MAGNIFIED: f32 = 256.0;
    const PERSPECTIVE_MARGIN: i32 = 2 * WHOLE;

    let Primitive { vertices, shape, .. } = primitive;
    let (texels, margin) = match affine_texels(primitive, scale) {
        Some(texels) => (texels, 0),
        None => {
            let (texels, q) = (vertices.map(|vertex| vertex.texel(scale)), vertices.map(|vertex| vertex.q));
            let extent = primitive::extent(*shape, vertices);
            let size = ((extent.width() + extent.height() + 4) * PIXEL as u32) as f32;
            let thinness = size * size / primitive::double_area(vertices).abs() as f32;
            let (least, greatest) = least_and_greatest(q);
            let tame = least > 1e-12 && greatest < 1e12 && thinness * greatest / least < MOST_MAGNIFIED;
            let in_range = texels.as_flattened().iter().all(|coordinate| coordinate.abs() < TEXEL_LIMIT);
            (tame && in_range).then_some((texels, PERSPECTIVE_MARGIN))?
        }
    };
    Some([0, 1].map(|axis| {
        let (low, high) = least_and_greatest(texels.map(|texel| texel[axis]));
        // Casts round towards zero.
        (low as i32 - i32::from(low < 0.0) - margin, high as i32 + 1 + margin)
    }))
}
