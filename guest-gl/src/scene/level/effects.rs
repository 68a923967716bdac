//! What time and the view do to a pass's colours, texture coordinates and positions.

use core::array::from_fn;
use core::f32::consts::TAU;

use guest_rt::math::sqrt;
use scene_format::Point;
use scene_format::level::{Effect, Vertex, Wave, fog};

use crate::math::{Matrix, Vector, add, cross, dot3, floor, max, scaled, unit, with_w};
use crate::*;

fn fraction(value: f32) -> f32 {
    value - floor(value) as f32
}

pub fn height(wave: &Wave, seconds: f32) -> f32 {
    height_after(wave, wave.frequency * seconds)
}

fn height_after(wave: &Wave, periods: f32) -> f32 {
    let periods = wave.phase + periods;
    let share = fraction(periods);
    let shape = match wave.shape {
        Wave::SINE => gluSinPS2(share * TAU),
        Wave::TRIANGLE => 1.0 - 4.0 * (fraction(share + 0.25) - 0.5).abs(),
        Wave::SQUARE => 1f32.copysign(0.5 - share),
        Wave::SAWTOOTH => share,
        Wave::INVERSE_SAWTOOTH => 1.0 - share,
        _ => {
            let from = random(floor(periods));
            from + (random(floor(periods).wrapping_add(1)) - from) * share
        }
    };
    wave.base + wave.amplitude * shape
}

/// From -1 to 1.
fn random(seed: i32) -> f32 {
    const MIXER: i32 = 0x2c1b_3c6d;
    let mixed = seed.wrapping_mul(MIXER);
    (mixed ^ mixed >> 15).wrapping_mul(MIXER) as f32 / i32::MAX as f32
}

/// The three columns of an affine map of s and t.
#[derive(Clone, Copy)]
pub struct TextureMap(pub [[f32; 2]; 3]);

impl TextureMap {
    pub const IDENTITY: Self = Self::shift([0.0; 2]);
    /// An image's top is where t is 0, and a sphere map's is where it is 1.
    pub const UPSIDE_DOWN: Self = Self([[1.0, 0.0], [0.0, -1.0], [0.0, 1.0]]);

    const fn shift(offset: [f32; 2]) -> Self {
        Self([[1.0, 0.0], [0.0, 1.0], offset])
    }

    fn about_middle(s: [f32; 2], t: [f32; 2]) -> Self {
        Self([s, t, from_fn(|i| 0.5 - 0.5 * (s[i] + t[i]))])
    }

    /// This and then `motion`.
    pub fn then(self, motion: &Effect, seconds: f32) -> Self {
        let Self([s, t, offset]) = Self::of(motion, seconds);
        let [new_s, new_t, shift] = self.0.map(|column| from_fn(|i| s[i] * column[0] + t[i] * column[1]));
        Self([new_s, new_t, from_fn(|i| shift[i] + offset[i])])
    }

    fn of(Effect { kind, values, wave }: &Effect, seconds: f32) -> Self {
        /// A stretch that passes through nothing would need endless coordinates.
        const LEAST_STRETCH: f32 = 1.0 / 16.0;
        match *kind {
            Effect::TRANSFORM => Self(bytemuck::cast(*values)),
            Effect::SCROLL => Self::shift(from_fn(|i| fraction(values[i] * seconds))),
            Effect::ROTATE => {
                let angle = fraction(-values[0] * seconds / 360.0) * TAU;
                let sin = gluSinPS2(angle);
                let cos = gluCosPS2(angle);
                Self::about_middle([cos, sin], [-sin, cos])
            }
            Effect::STRETCH => {
                let stretch = height(wave, seconds);
                let scale = 1.0 / max(stretch.abs(), LEAST_STRETCH).copysign(stretch);
                Self::about_middle([scale, 0.0], [0.0, scale])
            }
            Effect::SWIRL => {
                let periods = wave.frequency * seconds;
                Self::shift(from_fn(|i| values[i] * height_after(wave, periods + 0.25 * i as f32)))
            }
            _ => Self::IDENTITY,
        }
    }

    /// The offset, if that is all that it does.
    pub fn as_shift(&self) -> Option<[f32; 2]> {
        (self.0[..2] == Self::IDENTITY.0[..2]).then_some(self.0[2])
    }

    pub fn matrix(&self) -> Matrix {
        let [[a, b], [c, d], [s, t]] = self.0;
        Matrix([[a, b, 0.0, 0.0], [c, d, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0], [s, t, 0.0, 1.0]])
    }
}

fn direction([x, y, z]: Point) -> Vector {
    [x, y, z, 0.0]
}

/// The planes that give a place its s and t in the [table](fog) of a fog. `back` is the eye's.
pub fn fog_planes(effect: &Effect, eye: Point, back: Vector) -> [Vector; 2] {
    /// The GS's coordinates end at 2,048 texels. With the eye taken to be this high, they reach 2,000 units down.
    const LEAST_HEIGHT: f32 = 16.0;
    const FIRST_CENTRE: f32 = 0.5 / fog::TABLE_SIDE as f32;
    const STEP: f32 = (1.0 - 2.0 * FIRST_CENTRE) / fog::TABLE_RANGE;
    // For how far a place is behind a plane, in lengths of `length`.
    let behind = |normal: Vector, distance: f32, length: f32| {
        let scale = STEP / length;
        with_w(scaled(normal, -scale), distance * scale + FIRST_CENTRE)
    };
    let [x, y, z, top, opaque_distance, _] = effect.values;
    let up = direction([x, y, z]);
    let height = dot3(up, direction(eye)) - top;
    let down = if height > 0.0 { behind(up, top, max(height, LEAST_HEIGHT)) } else { [0.0, 0.0, 0.0, 1.0] };
    [behind(back, dot3(back, direction(eye)), opaque_distance), down]
}

/// Moves `vertices`, which have `normals`. `axes` are the eye's right, up and back.
pub fn deform(effect: &Effect, seconds: f32, axes: &[Vector; 3], vertices: &mut [Vertex], normals: &[Point]) {
    let [x, y, z, ..] = effect.values;
    let values = direction([x, y, z]);
    let periods = fraction(effect.wave.frequency * seconds);
    let shift = scaled(values, height(&effect.wave, seconds));
    let [right, up, back] = *axes;
    for (vertex, &normal) in vertices.iter_mut().zip(normals) {
        let position = direction(vertex.position);
        let normal = direction(normal);
        let offset = match effect.kind {
            Effect::RIPPLE => scaled(normal, height_after(&effect.wave, periods + dot3(values, position))),
            Effect::MOVE => shift,
            Effect::BILLBOARD => add(scaled(right, normal[0]), scaled(up, normal[1])),
            Effect::AXIAL_BILLBOARD => scaled(unit(cross(normal, back)), sqrt(dot3(normal, normal))),
            _ => return,
        };
        let [x, y, z, _] = add(position, offset);
        vertex.position = [x, y, z];
    }
}
