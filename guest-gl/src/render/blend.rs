//! OpenGL's blend factors as the GS's one equation, (A - B) * C + D.

use ps2_hw::gs::{Alpha, BlendAlpha, BlendColor};

use super::gs::UNIT;
use crate::types::*;

/// `(a - b) * c + d`, where the fixed factor is 1.
pub const fn of(a: BlendColor, b: BlendColor, c: BlendAlpha, d: BlendColor) -> Alpha {
    Alpha::new().with_a(a).with_b(b).with_c(c).with_d(d).with_fix(UNIT)
}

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
    use BlendColor::{Dest, Source, Zero};
    if (source, destination) == (GL_ONE, GL_ONE) {
        return Some(of(Source, Zero, BlendAlpha::Fix, Dest));
    }
    let (source, destination) = (linear(source)?, linear(destination)?);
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
