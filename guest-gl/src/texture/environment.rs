//! OpenGL's texture environments in terms of the GS's texture functions.
//!
//! The GS can multiply by a texel or use it alone. GL_DECAL with alpha, GL_ADD and GL_BLEND mix the fragment's colour
//! with another, so they take two passes: the fragment's share, and then the rest, added to it.

use ps2_hw::gs::{Tex0, TexFunction};

use super::BaseFormat;
use crate::math::{Vector, min};
use crate::picture::{Rgba, gl_alpha, gs_alpha};
use crate::state::Texturing;
use crate::types::*;

/// What the GS multiplies by 1.0 with.
const UNIT: f32 = 128.0;
/// FTOI0 truncates.
const ROUNDING: f32 = 0.5;

/// A picture that is made from the texture's.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Variant {
    Plain,
    /// One minus the colour.
    Inverse,
    /// One minus alpha, as a grey.
    Transparency,
    /// The colour times alpha.
    Premultiplied,
    /// The same colours, with no palette: the GS holds only one, which the first unit may need.
    Direct,
    /// One channel as alpha, by which the GS can multiply what it has drawn.
    Shade(u8),
    /// The same in white, for a multiplying blend. It takes a byte a texel.
    Factor(u8),
    /// The same in 32 bits.
    WideFactor(u8),
    /// White, with the mean of one channel and the alpha for alpha.
    MeanFactor(u8),
    /// Only the alpha.
    White,
}

/// Which of the passes over some geometry is being drawn.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    First,
    Second,
    /// White, with one channel of the colour times `gain` for alpha.
    Factor {
        channel: u8,
        gain: f32,
        /// Whether the channel's mean with the alpha takes its place.
        adds_alpha: bool,
    },
}

impl Variant {
    pub fn for_clut(self) -> Self {
        if let Self::Factor(channel) = self { Self::WideFactor(channel) } else { self }
    }

    /// Both colours have the GS's alpha.
    pub fn of(self, [r, g, b, a]: Rgba) -> Rgba {
        if let Self::Factor(channel) | Self::WideFactor(channel) = self {
            return [u8::MAX, u8::MAX, u8::MAX, gs_alpha([r, g, b][usize::from(channel)])];
        }
        if let Self::MeanFactor(channel) = self {
            return [u8::MAX, u8::MAX, u8::MAX, gs_alpha([r, g, b][usize::from(channel)]).midpoint(a)];
        }
        let [r, g, b] = [r, g, b].map(|value| match self {
            Self::White | Self::Factor(_) | Self::WideFactor(_) | Self::MeanFactor(_) => u8::MAX,
            Self::Plain | Self::Direct | Self::Shade(_) => value,
            Self::Inverse => !value,
            Self::Transparency => !gl_alpha(a),
            Self::Premultiplied => (u16::from(value) * u16::from(a) / UNIT as u16) as u8,
        });
        [r, g, b, if let Self::Shade(channel) = self { gs_alpha([r, g, b][usize::from(channel)]) } else { a }]
    }
}

/// The part of the lighting that a pass draws.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lit {
    Whole,
    Matte,
    /// The highlights, which are added to the textured matte part.
    Gloss,
}

/// What the rest of the pipeline must know about one pass.
#[derive(Clone, Copy)]
pub struct Pass {
    pub is_textured: bool,
    pub is_second: bool,
    pub has_second: bool,
    /// Whether it draws into the stencil buffer.
    pub is_stencil: bool,
    /// Whether the result depends on how many texels there are to a pixel.
    pub needs_lod: bool,
    pub lit: Lit,
    /// Whether it is for [`Purpose::Factor`].
    pub is_factor: bool,
    /// The channel of each vertex's colour that takes the place of its alpha.
    pub channel: Option<u8>,
    pub size: [u16; 2],
    /// These take a vertex's colour to the GS's.
    pub color_scale: Vector,
    pub color_bias: Vector,
}

impl Pass {
    pub const UNTEXTURED: Self = Self {
        is_textured: false,
        is_second: false,
        has_second: false,
        is_stencil: false,
        needs_lod: false,
        lit: Lit::Whole,
        is_factor: false,
        channel: None,
        size: [0; 2],
        color_scale: [255.0, 255.0, 255.0, UNIT],
        color_bias: [ROUNDING; 4],
    };

    /// Whether it differs in nothing but its size.
    #[inline]
    pub fn is_like(&self, other: &Self) -> bool {
        let flags = |pass: &Self| {
            (
                pass.is_textured,
                pass.is_second,
                pass.has_second,
                pass.is_stencil,
                pass.needs_lod,
                pass.is_factor,
                pass.channel,
                pass.lit,
            )
        };
        let differences =
            |a: &Vector, b: &Vector| (0..4).fold(0, |bits, i| bits | (a[i].to_bits() ^ b[i].to_bits()));
        flags(self) == flags(other)
            && differences(&self.color_scale, &other.color_scale)
                | differences(&self.color_bias, &other.color_bias)
                == 0
    }

    #[inline]
    pub fn untextured(purpose: Purpose) -> Self {
        match purpose {
            Purpose::Factor { channel, gain, .. } => Self::factor(channel, gain, u8::MAX.into()),
            Purpose::First | Purpose::Second => Self::UNTEXTURED,
        }
    }

    /// `white` is what the GS takes for that.
    fn factor(channel: u8, gain: f32, white: f32) -> Self {
        Self {
            is_factor: true,
            channel: Some(channel),
            color_scale: [0.0, 0.0, 0.0, min(gain * UNIT, u8::MAX.into())],
            color_bias: [white + ROUNDING, white + ROUNDING, white + ROUNDING, ROUNDING],
            ..Self::UNTEXTURED
        }
    }

    /// One that gives every vertex this red, and nothing else.
    pub fn stencil(red: u8) -> Self {
        Self {
            is_stencil: true,
            color_scale: [0.0; 4],
            color_bias: [f32::from(red) + ROUNDING, 0.0, 0.0, 0.0],
            ..Self::UNTEXTURED
        }
    }

    /// Gives every vertex `value` in `channel`.
    fn fix(&mut self, channel: usize, value: f32) {
        self.color_scale[channel] = 0.0;
        self.color_bias[channel] = value * UNIT + ROUNDING;
    }
}

/// For a multiplying blend, every environment but `GL_REPLACE` is taken as `GL_MODULATE`.
#[cold]
fn factor_pass(
    mode: GLenum,
    base: BaseFormat,
    channel: u8,
    gain: f32,
    adds_alpha: bool,
) -> (Pass, Variant, Tex0) {
    let mut pass = Pass { is_textured: true, ..Pass::factor(channel, gain, UNIT) };
    if mode == GL_REPLACE && base != BaseFormat::Alpha {
        pass.channel = None;
        pass.color_bias[3] += core::mem::take(&mut pass.color_scale[3]);
    }
    let variant = if adds_alpha { Variant::MeanFactor(channel) } else { Variant::Factor(channel) };
    (pass, variant, Tex0::new().with_tfx(TexFunction::Modulate).with_tcc(true))
}

#[inline]
pub fn pass(environment: &Texturing, base: BaseFormat, purpose: Purpose) -> (Pass, Variant, Tex0) {
    use TexFunction::{Decal, Modulate};
    if let Purpose::Factor { channel, gain, adds_alpha } = purpose {
        return factor_pass(environment.modes[0], base, channel, gain, adds_alpha);
    }
    let second = purpose == Purpose::Second;
    let mut pass = Pass { is_textured: true, is_second: second, color_scale: [UNIT; 4], ..Pass::UNTEXTURED };
    let (variant, function, uses_alpha) = match (environment.modes[0], base) {
        (GL_REPLACE, BaseFormat::Alpha) => {
            pass.fix(3, 1.0);
            (Variant::Plain, Modulate, true)
        }
        (GL_HIGHLIGHT_PS2, _) => {
            pass.color_scale[3] = u8::MAX.into();
            (Variant::Plain, TexFunction::Highlight2, true)
        }
        (GL_MODULATE, _) | (_, BaseFormat::Alpha) => (Variant::Plain, Modulate, base.has_alpha()),
        (GL_DECAL, _) if base.has_alpha() => {
            pass.has_second = true;
            if second {
                (Variant::Premultiplied, Decal, false)
            } else {
                (Variant::Transparency, Modulate, false)
            }
        }
        (GL_ADD, _) => {
            pass.has_second = true;
            if second {
                (0..3).for_each(|channel| pass.fix(channel, 1.0));
            }
            (if second { Variant::Plain } else { Variant::White }, Modulate, base.has_alpha())
        }
        (GL_BLEND, _) => {
            pass.has_second = environment.color[..3] != [0.0; 3];
            if second {
                (0..3).for_each(|channel| pass.fix(channel, environment.color[channel]));
            }
            (if second { Variant::Plain } else { Variant::Inverse }, Modulate, base.has_alpha())
        }
        _ => (Variant::Plain, Decal, base.has_alpha()),
    };
    (pass, variant, Tex0::new().with_tfx(function).with_tcc(uses_alpha))
}
