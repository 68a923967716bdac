//! What the GS does to pixels that OpenGL has no call for.

use ps2_hw::gs::{Alpha, AlphaFail, BlendAlpha, BlendColor, Dimx};

use crate::context::{query, set};
use crate::error::{Error, Result};
use crate::math::round;
use crate::number::Number;
use crate::render::Dirty;
use crate::types::*;

fn equation(colors: [GLenum; 3], factor: GLenum, fixed: f32) -> Result<Option<Alpha>> {
    let [a, b, d] = colors.map(|name| match name {
        GL_SRC_COLOR => Ok(BlendColor::Source),
        GL_DST_COLOR => Ok(BlendColor::Dest),
        GL_ZERO => Ok(BlendColor::Zero),
        _ => Err(Error::InvalidEnum),
    });
    let c = match factor {
        GL_SRC_ALPHA => BlendAlpha::Source,
        GL_DST_ALPHA => BlendAlpha::Dest,
        GL_FIXED_ALPHA_PS2 => BlendAlpha::Fix,
        _ => return Err(Error::InvalidEnum),
    };
    let fix = round(fixed * 128.0).clamp(0, u8::MAX.into()) as u8;
    Ok(Some(Alpha::new().with_a(a?).with_b(b?).with_c(c).with_d(d?).with_fix(fix)))
}

fn alpha_fail(writes: GLenum) -> Result<AlphaFail> {
    Ok(match writes {
        GL_NONE => AlphaFail::Keep,
        GL_RGBA => AlphaFail::FrameOnly,
        GL_RGB => AlphaFail::RgbOnly,
        GL_DEPTH => AlphaFail::ZOnly,
        _ => return Err(Error::InvalidEnum),
    })
}

fn dither_matrix(offsets: &[GLbyte; 16]) -> Result<Dimx> {
    Error::InvalidValue.unless(offsets.iter().all(|offset| (-4..4).contains(offset)))?;
    Ok(Dimx::new(bytemuck::cast(*offsets)))
}

fn filter_flicker(share: f32) -> Result {
    Error::InvalidValue.unless((0.0..=0.5).contains(&share))?;
    guest_rt::video::filter_flicker(u8::from_fraction(share));
    Ok(())
}

entry_points! {
    /// Blends by `(a - b) * c + d` until the next `glBlendFunc`.
    glBlendEquationPS2(a: GLenum, b: GLenum, c: GLenum, d: GLenum, fixed: GLfloat)
        => set(Dirty::FRAGMENT | Dirty::STAGES, equation([a, b, d], c, fixed), |state| &mut state.color.equation);
    /// What a fragment that fails the alpha test still writes.
    glAlphaFailPS2(writes: GLenum) => set(Dirty::FRAGMENT, alpha_fail(writes), |state| &mut state.color.alpha_fail);
    /// Whether the destination alpha test passes opaque pixels, or the others.
    glDestinationAlphaFuncPS2(opaque: GLboolean)
        => set(Dirty::FRAGMENT, Ok(opaque != GL_FALSE), |state| &mut state.color.destination_alpha);
    /// The bits of a pixel to leave as they are. Red is the low byte.
    glFrameMaskPS2(kept: GLuint) => set(Dirty::FRAGMENT, Ok(kept), |state| &mut state.color.kept_bits);
    glDitherMatrixPS2(offsets: (&[GLbyte; 16]))
        => set(Dirty::FRAGMENT, dither_matrix(offsets), |state| &mut state.color.dither);
    /// Shows each row with this share, up to a half, of the row below.
    glFlickerFilterPS2(share: GLfloat) => query(|_| filter_flicker(share));
}
