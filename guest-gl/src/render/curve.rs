//! Powers and exponentials for VU1, which has no quick way to compute them.
//!
//! The argument is mapped onto 0 to 1, over the range where the function shows in eight bits. There, a cubic
//! through four points follows a gentle function, and the fourth power of such a cubic follows a steep one.

use guest_rt::dma::Qword;
use guest_rt::math::sqrt;
use libm::{expf, logf};

use super::vu1::floats;
use crate::math::{Vector, saturate};
use crate::state::{Fog, MAX_LIGHTS};
use crate::types::*;

/// The values at which a steep function is matched. The last is less than one step of a colour.
const LEVELS: Vector = [1.0, 0.7, 0.3, 0.003];
/// Below this exponent, a power is gentle.
const STEEP: f32 = 3.0;

/// What the `curve` macro reads: the cubic's coefficients; then the argument's scale and bias, and the shares of
/// the fourth power and of the cubic itself.
pub type Curve = [Qword; 2];

/// The cubic through four points, by Newton's divided differences.
fn cubic(places: Vector, mut values: Vector) -> Qword {
    for order in 1..4 {
        for i in (order..4).rev() {
            values[i] = (values[i] - values[i - 1]) / (places[i] - places[i - order]);
        }
    }
    for order in (0..3).rev() {
        for i in order..3 {
            values[i] -= places[order] * values[i + 1];
        }
    }
    floats(values)
}

/// For a function of `scale * x + bias` that falls from 1 at 0, reaching each of `LEVELS` at `places`.
fn steep(places: Vector, scale: f32, bias: f32) -> Curve {
    let span = places[3];
    let cubic = cubic(places.map(|place| place / span), LEVELS.map(|level| sqrt(sqrt(level))));
    [cubic, floats([scale / span, bias / span, 1.0, 0.0])]
}

fn power(exponent: f32) -> Curve {
    if exponent >= STEEP {
        return steep(LEVELS.map(|level| 1.0 - expf(logf(level) / exponent)), -1.0, 1.0);
    }
    let places = [0.002, 0.15, 0.6, 1.0];
    [cubic(places, places.map(|x| expf(logf(x) * exponent))), floats([1.0, 0.0, 0.0, 1.0])]
}

pub fn fog(fog: &Fog) -> Curve {
    match fog.mode {
        GL_EXP => steep(LEVELS.map(|level| -logf(level)), fog.density, 0.0),
        GL_EXP2 => steep(LEVELS.map(|level| sqrt(-logf(level))), fog.density, 0.0),
        _ => {
            let slope = linear_slope(fog);
            [floats([0.0, 1.0, 0.0, 0.0]), floats([-slope, fog.end * slope, 0.0, 1.0])]
        }
    }
}

fn linear_slope(fog: &Fog) -> f32 {
    if fog.end == fog.start { 1.0 } else { 1.0 / (fog.end - fog.start) }
}

/// How much of a colour survives the fog at `distance`, for what the EE draws itself.
#[inline(never)]
pub fn fog_factor(fog: &Fog, distance: f32) -> f32 {
    let depth = fog.density * distance;
    saturate(match fog.mode {
        GL_EXP => expf(-depth),
        GL_EXP2 => expf(-depth * depth),
        _ => (fog.end - distance) * linear_slope(fog),
    })
}

/// Enough for every light and both materials.
const KNOWN: usize = MAX_LIGHTS + 2;

/// The powers that were wanted lately. The exponents are together, so that a search reads one line of the cache.
#[derive(Default)]
pub struct Curves {
    exponents: [u32; KNOWN],
    /// How many have been worked out. Each takes the place of the oldest.
    count: usize,
    curves: [Curve; KNOWN],
}

impl Curves {
    pub fn power(&mut self, exponent: f32) -> Curve {
        let known = &self.exponents[..self.count.min(KNOWN)];
        let place = known.iter().position(|&bits| bits == exponent.to_bits());
        self.curves[place.unwrap_or_else(|| self.work_out(exponent))]
    }

    #[cold]
    #[inline(never)]
    fn work_out(&mut self, exponent: f32) -> usize {
        let place = self.count % KNOWN;
        self.count += 1;
        self.exponents[place] = exponent.to_bits();
        self.curves[place] = power(exponent);
        place
    }
}
