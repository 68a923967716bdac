//! Points, directions and colours.

use core::array::from_fn;
use core::f32::consts::TAU;

use guest_gl::{gluCosPS2, gluSinPS2};
use guest_rt::math::sqrt;

pub type Vector = [f32; 3];

pub fn sub(a: Vector, b: Vector) -> Vector {
    from_fn(|i| a[i] - b[i])
}

pub fn scaled(a: Vector, factor: f32) -> Vector {
    a.map(|value| value * factor)
}

/// `start + direction * distance`.
pub fn along(start: Vector, direction: Vector, distance: f32) -> Vector {
    from_fn(|i| start[i] + direction[i] * distance)
}

pub fn mix(from: Vector, to: Vector, share: f32) -> Vector {
    along(from, sub(to, from), share)
}

pub fn dot(a: Vector, b: Vector) -> f32 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

pub fn cross(a: Vector, b: Vector) -> Vector {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

pub fn unit(a: Vector) -> Vector {
    scaled(a, 1.0 / sqrt(dot(a, a)))
}

/// The sine of so many whole turns.
pub fn sin(turns: f32) -> f32 {
    gluSinPS2(turns * TAU)
}

pub fn cos(turns: f32) -> f32 {
    gluCosPS2(turns * TAU)
}

/// Of a number that is not negative.
pub fn fraction(value: f32) -> f32 {
    value - value as i32 as f32
}

/// Rises smoothly from 0 at `low` to 1 at `high`.
pub fn ramp(low: f32, high: f32, value: f32) -> f32 {
    let share = ((value - low) / (high - low)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

/// The outward normal of a surface whose s runs to the right and t upwards.
pub fn normal(surface: impl Fn([f32; 2]) -> Vector, [s, t]: [f32; 2]) -> Vector {
    const STEP: f32 = 0.002;
    let t = t.clamp(2.0 * STEP, 1.0 - 2.0 * STEP);
    let across = sub(surface([s + STEP, t]), surface([s - STEP, t]));
    unit(cross(across, sub(surface([s, t + STEP]), surface([s, t - STEP]))))
}
