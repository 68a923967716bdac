//! OpenGL's blend factors as the GS's one equation, (A - B) * C + D, in as many passes as they need.

use ps2_hw::gs::{Alpha, BlendAlpha, BlendColor};

use super::framebuffer::ALPHA_BITS;
use super::gs::UNIT;
use crate::math::{Matrix, Vector, scaled, with_w};
use crate::types::*;
use BlendColor::{Dest, Source, Zero};

/// `(a - b) * c + d`, where the fixed factor is 1.
pub const fn of(a: BlendColor, b: BlendColor, c: BlendAlpha, d: BlendColor) -> Alpha {
    Alpha::new().with_a(a).with_b(b).with_c(c).with_d(d).with_fix(UNIT)
}

/// What `GL_ONE` and `GL_ZERO` come to.
pub const REPLACE: Alpha = of(Zero, Zero, BlendAlpha::Fix, Source);

/// A factor as `constant + slope * alpha`, and whose alpha that is.
fn linear(factor: GLenum) -> Option<(i8, i8, Option<BlendAlpha>)> {
    Some(match factor {
        GL_ZERO => (0, 0, None),
        GL_ONE => (1, 0, None),
        GL_SRC_ALPHA => (0, 1, Some(BlendAlpha::Source)),
        GL_ONE_MINUS_SRC_ALPHA => (1, -1, Some(BlendAlpha::Source)),
        GL_DST_ALPHA => (0, 1, Some(BlendAlpha::Dest)),
        GL_ONE_MINUS_DST_ALPHA => (1, -1, Some(BlendAlpha::Dest)),
        _ => return None,
    })
}

/// The equation for a pair of factors, if there is one.
pub fn equation((source, destination): (GLenum, GLenum)) -> Option<Alpha> {
    match (source, destination) {
        (GL_ONE, GL_ONE) => return Some(of(Source, Zero, BlendAlpha::Fix, Dest)),
        // The rest would find these too, but they are the usual ones.
        (GL_ONE, GL_ZERO) => return Some(REPLACE),
        (GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA) => return Some(of(Source, Dest, BlendAlpha::Source, Dest)),
        _ => {}
    }
    let source = linear(source)?;
    let destination = linear(destination)?;
    // Each of A, B and D can be one colour, and both slopes share C.
    let only = |holds: fn((i8, i8, Option<BlendAlpha>)) -> bool| match (holds(source), holds(destination)) {
        (true, true) => None,
        (true, false) => Some(Source),
        (false, true) => Some(Dest),
        (false, false) => Some(Zero),
    };
    let c = match (source.2, destination.2) {
        (Some(one), Some(other)) if one != other => return None,
        (one, other) => one.or(other).unwrap_or(BlendAlpha::Fix),
    };
    Some(of(only(|factor| factor.1 > 0)?, only(|factor| factor.1 < 0)?, c, only(|factor| factor.0 > 0)?))
}

/// What one pass of a multiplying blend changes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Channel {
    Red,
    Green,
    Blue,
    /// All three, which are alike in the source.
    Grey,
}

impl Channel {
    /// The one to read from the source.
    pub fn index(self) -> u8 {
        if self == Self::Grey { 0 } else { self as u8 }
    }

    /// For FBMSK.
    pub fn kept_bits(self) -> u32 {
        if self == Self::Grey { ALPHA_BITS } else { !(u32::from(u8::MAX) << (8 * self as u8)) }
    }
}

/// The pair that scales what is there by the sum of the source's colour and its alpha. VU1 adds those for each vertex.
///
/// With a texture that is a sum of two products, and the GS has one. So the mean of a texel's colour and alpha is
/// multiplied by the vertex's sum, which is exact if either has a colour that equals its alpha.
pub const BY_COLOR_AND_ALPHA: (GLenum, GLenum) = (GL_DST_COLOR, GL_SRC_ALPHA);

/// The share that each field of a vertex's colour has in the alpha of a multiplying pass, before the gain.
pub fn shares_of_factor(factors: (GLenum, GLenum), channel: u8) -> Vector {
    let alone = Matrix::IDENTITY.0[usize::from(channel)];
    if factors == BY_COLOR_AND_ALPHA { scaled(with_w(alone, 1.0), 0.5) } else { alone }
}

/// How what is there is scaled, before the source is added.
#[derive(Clone, Copy)]
pub enum Scaling {
    /// The first of [two coats](super::coats).
    ByAlpha(Alpha),
    /// The GS multiplies only by an alpha. So the source is drawn white, with a channel of its colour, times `gain`,
    /// for alpha.
    ByColor { equation: Alpha, gain: f32 },
}

/// The passes that make a blend.
#[derive(Clone, Copy)]
pub struct Recipe {
    pub scaling: Option<Scaling>,
    /// The factors with which the source is then drawn as it is. The GS has their [`equation`].
    pub sum: Option<(GLenum, GLenum)>,
}

impl Recipe {
    /// The equation of the first coat, if it takes two.
    pub fn first_coat(self) -> Option<Alpha> {
        if let Some(Scaling::ByAlpha(equation)) = self.scaling { Some(equation) } else { None }
    }

    /// Whether it takes passes that each cover a whole drawing.
    pub fn needs_passes(self) -> bool {
        matches!(self.scaling, Some(Scaling::ByColor { .. }))
    }

    pub fn of(factors @ (source, destination): (GLenum, GLenum)) -> Option<Self> {
        if equation(factors).is_some() {
            return Some(Self { scaling: None, sum: Some(factors) });
        }
        let by_color = |a, b, d, gain| Scaling::ByColor { equation: of(a, b, BlendAlpha::Source, d), gain };
        let whole = |scaling| Some(Self { scaling: Some(scaling), sum: None });
        let scaling = match factors {
            (GL_DST_COLOR, GL_ZERO) => return whole(by_color(Dest, Zero, Zero, 1.0)),
            (GL_DST_COLOR, GL_SRC_COLOR) | BY_COLOR_AND_ALPHA => {
                return whole(by_color(Dest, Zero, Zero, 2.0));
            }
            (GL_DST_COLOR, GL_ONE) => return whole(by_color(Dest, Zero, Dest, 1.0)),
            (GL_DST_COLOR, GL_ONE_MINUS_SRC_COLOR) => return whole(by_color(Zero, Zero, Dest, 1.0)),
            (GL_ONE_MINUS_DST_COLOR, GL_ZERO) => return whole(by_color(Source, Dest, Zero, 1.0)),
            (GL_ONE_MINUS_DST_COLOR, GL_ONE) | (GL_ONE, GL_ONE_MINUS_SRC_COLOR) => {
                return whole(by_color(Source, Dest, Dest, 1.0));
            }
            (_, GL_SRC_COLOR) => by_color(Dest, Zero, Zero, 1.0),
            (_, GL_ONE_MINUS_SRC_COLOR) => by_color(Zero, Dest, Dest, 1.0),
            _ => Scaling::ByAlpha(equation((GL_ZERO, destination))?),
        };
        equation((source, GL_ONE))?;
        Some(Self { scaling: Some(scaling), sum: (source != GL_ZERO).then_some((source, GL_ONE)) })
    }
}
