//! Single-precision functions for the EE's FPU. The `libm` crate has the rest, but computes its sines
//! in double precision, which is software here.

use core::f32::consts::FRAC_2_PI;

/// The square root of `x`'s magnitude: the FPU has no NaN.
#[inline]
pub fn sqrt(x: f32) -> f32 {
    core::f32::math::sqrt(x)
}

/// The sine and cosine of an angle in radians.
pub fn sin_cos(radians: f32) -> (f32, f32) {
    /// A quarter turn in three parts, short enough that a multiple of each of the first two is exact.
    const QUARTER: [f32; 3] = [1.5703125, 4.837_513e-4, 7.549_79e-8];
    const EXACT_UP_TO: f32 = 8000.0;
    if radians.abs() > EXACT_UP_TO {
        return sin_cos((f64::from(radians) % core::f64::consts::TAU) as f32);
    }
    let quarters = nearest(radians * FRAC_2_PI);
    turned(QUARTER.iter().fold(radians, |rest, part| rest - part * quarters as f32), quarters)
}

/// The sine and cosine of an angle in degrees: exact at right angles.
pub fn sin_cos_degrees(degrees: f32) -> (f32, f32) {
    /// Out of line, or the compiler would call `fmodf` for every angle, and then choose.
    #[cold]
    #[inline(never)]
    fn within_a_turn(degrees: f32) -> f32 {
        core::hint::black_box(degrees % 360.0)
    }
    let degrees = if degrees.abs() > 1e6 { within_a_turn(degrees) } else { degrees };
    let quarters = nearest(degrees * (1.0 / 90.0));
    turned((degrees - (90 * quarters) as f32).to_radians(), quarters)
}

fn nearest(x: f32) -> i32 {
    (x + 0.5f32.copysign(x)) as i32
}

/// For `quarters` right angles plus `x`, which is within an eighth of a turn: there, Taylor's series will do.
fn turned(x: f32, quarters: i32) -> (f32, f32) {
    let square = x * x;
    let series = |terms: [f32; 4]| terms.iter().rev().fold(0.0, |sum, term| (sum + term) * square);
    let sin = x + x * series([-1.0 / 6.0, 1.0 / 120.0, -1.0 / 5040.0, 1.0 / 362_880.0]);
    let cos = 1.0 + series([-1.0 / 2.0, 1.0 / 24.0, -1.0 / 720.0, 1.0 / 40_320.0]);
    match quarters.rem_euclid(4) {
        0 => (sin, cos),
        1 => (cos, -sin),
        2 => (-sin, -cos),
        _ => (-cos, sin),
    }
}
