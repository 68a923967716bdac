//! What becomes of S, T and Q at the ends of their range. The rules are ARMSX2's, from captures on a console.
//!
//! The chip puts all of a primitive's S, T and Q on one grid, 14 bits below the greatest of them. So a large value
//! takes the precision of a small one, and a Q below the grid's step is zero. It has no infinity or NaN.
//! The grid is applied where it shows in a sprite or a triangle with one Q, and where IEEE floats would not do.

use super::lanes::{self, Vertices};
use super::primitive::Vertex;
use super::vector::Ints;

const SIGN: u32 = 1 << 31;
const FRACTION_BITS: u32 = 23;
const BIAS: i32 = 127;
const GRID_BITS: i32 = 14;
/// The bits that 1/Q keeps below its leading one.
const RECIPROCAL_BITS: u32 = 15;
/// Exponents beyond this could overflow on the way to a texel.
const TAME: i32 = 90;

/// The chip drops the low 8 bits of the mantissa of S, T and Q.
pub const KEPT_BITS: u32 = !0xff;

/// S, T or Q as the chip keeps it.
#[inline(always)]
pub fn coordinate(bits: u32) -> f32 {
    f32::from_bits(bits & KEPT_BITS)
}

#[inline(always)]
fn exponent(value: f32) -> i32 {
    ((value.to_bits() & !SIGN) >> FRACTION_BITS) as i32 - BIAS
}

#[inline(always)]
fn greatest_exponent(vertices: &[Vertex; 3]) -> i32 {
    let greatest = |vertex: &Vertex| exponent(vertex.s).max(exponent(vertex.t)).max(exponent(vertex.q));
    greatest(&vertices[0]).max(greatest(&vertices[1])).max(greatest(&vertices[2]))
}

#[inline(always)]
fn has_one_q([a, b, c]: &[Vertex; 3]) -> bool {
    a.q.to_bits() == b.q.to_bits() && b.q.to_bits() == c.q.to_bits()
}

/// Whether [`put_on_grid`] is needed. `scale` is the texture's size in sixteenths of a texel.
#[inline(always)]
pub fn is_extreme(vertices: &[Vertex; 3], scale: [f32; 2]) -> bool {
    let greatest = greatest_exponent(vertices);
    let least_q = exponent(vertices[0].q).min(exponent(vertices[1].q)).min(exponent(vertices[2].q));
    let step_in_sixteenths = greatest - GRID_BITS - least_q + exponent(scale[0]).max(exponent(scale[1]));
    greatest > TAME || least_q < -TAME || step_in_sixteenths > 0 && has_one_q(vertices)
}

/// [`is_extreme`] for eight primitives.
#[inline(always)]
pub fn are_extreme([a, b, c]: &[Vertices; 3], scale: [f32; 2]) -> Ints {
    // With the sign clear, floats' bits are in the order of their exponents.
    let mut greatest = Ints::splat(0);
    let mut least_q = Ints::splat(i32::MAX);
    for Vertices { s, t, q, .. } in [a, b, c] {
        greatest = greatest.max(s.abs().to_bits()).max(t.abs().to_bits()).max(q.abs().to_bits());
        least_q = least_q.min(q.abs().to_bits());
    }
    let greatest = lanes::exponent(greatest.as_floats());
    let least_q = lanes::exponent(least_q.as_floats());
    let has_one_q = a.q.to_bits().equals(b.q.to_bits()) & b.q.to_bits().equals(c.q.to_bits());
    let shows_from = GRID_BITS - exponent(scale[0]).max(exponent(scale[1]));
    let step_shows = (greatest - least_q).exceeds(Ints::splat(shows_from));
    greatest.exceeds(Ints::splat(TAME)) | Ints::splat(-TAME).exceeds(least_q) | step_shows & has_one_q
}

/// `value` in steps of the grid, rounded down.
fn steps(value: f32, greatest: i32) -> i64 {
    const HIDDEN_BIT: u32 = 1 << FRACTION_BITS;
    const MOST: i64 = i16::MAX as i64;
    if exponent(value) == -BIAS {
        return 0;
    }
    let mantissa = i64::from(value.to_bits() % HIDDEN_BIT + HIDDEN_BIT);
    let signed = if value.is_sign_negative() { -mantissa } else { mantissa };
    let shift = FRACTION_BITS as i32 - GRID_BITS + greatest - exponent(value);
    (signed >> shift.min(32)).clamp(-MOST, MOST)
}

/// 1/Q, for a Q in steps of the grid.
fn reciprocal(q: i64) -> f64 {
    if q == 0 {
        return 2.0;
    }
    let unit = 1i64 << (RECIPROCAL_BITS + (q as u64).next_power_of_two().ilog2());
    (unit / q) as f64 / unit as f64
}

/// Gives the vertices ordinary floats that lead to the texels that the chip would find.
#[cold]
pub fn put_on_grid(vertices: &mut [Vertex; 3], scale: [f32; 2]) {
    let greatest = greatest_exponent(vertices);
    let has_one_q = has_one_q(vertices);
    let step = f32::from_bits(((greatest.clamp(-TAME, TAME) - GRID_BITS + BIAS) as u32) << FRACTION_BITS);
    for vertex in vertices {
        let q_sign = vertex.q.to_bits() & SIGN;
        let on_grid = |value: f32| steps(f32::from_bits(value.to_bits() ^ q_sign), greatest);
        let [s, t, q] = [vertex.s, vertex.t, vertex.q].map(on_grid);
        vertex.q = (q as f32).max(0.5) * step;
        let coordinate = |steps: i64, scale: f32| {
            if !has_one_q {
                return steps as f32 * step;
            }
            let sixteenths = (steps as f64 * reciprocal(q) * f64::from(scale)).trunc() as f32;
            // Dividing by Q again must not bring it below that sixteenth.
            let margin = if q.count_ones() > 1 { 0.5 } else { 0.0 };
            (sixteenths + margin) / scale * vertex.q
        };
        vertex.s = coordinate(s, scale[0]);
        vertex.t = coordinate(t, scale[1]);
    }
}
