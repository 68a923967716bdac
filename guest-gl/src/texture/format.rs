//! OpenGL's texture formats as the GS's.

use guest_rt::dma::Qword;
use ps2_hw::gs::{Psm, place_in_clut};

use crate::picture::{Rgba, gs_alpha};
use crate::types::*;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BaseFormat {
    Alpha,
    Luminance,
    LuminanceAlpha,
    Intensity,
    Rgb,
    Rgba,
    /// Indices into the texture's own palette, which has a format of its own.
    Index4,
    Index8,
}

/// What makes colours of a texture with one channel.
#[derive(Clone, Copy)]
pub enum Palette {
    Alpha,
    Luminance,
    Intensity,
}

impl BaseFormat {
    pub fn of(internal_format: GLenum) -> Option<Self> {
        Some(match internal_format {
            GL_ALPHA | GL_ALPHA4..=GL_ALPHA16 => Self::Alpha,
            1 | GL_LUMINANCE | GL_LUMINANCE4..=GL_LUMINANCE16 => Self::Luminance,
            2 | GL_LUMINANCE_ALPHA | GL_LUMINANCE4_ALPHA4..=GL_LUMINANCE16_ALPHA16 => Self::LuminanceAlpha,
            GL_INTENSITY..=GL_INTENSITY16 => Self::Intensity,
            3 | GL_RGB | GL_R3_G3_B2 | GL_RGB4..=GL_RGB16 => Self::Rgb,
            4 | GL_RGBA | GL_RGBA2..=GL_RGBA16 => Self::Rgba,
            GL_COLOR_INDEX4_EXT => Self::Index4,
            GL_COLOR_INDEX8_EXT => Self::Index8,
            _ => return None,
        })
    }

    pub fn has_alpha(self) -> bool {
        !matches!(self, Self::Luminance | Self::Rgb)
    }

    pub fn palette(self) -> Option<Palette> {
        match self {
            Self::Alpha => Some(Palette::Alpha),
            Self::Luminance => Some(Palette::Luminance),
            Self::Intensity => Some(Palette::Intensity),
            _ => None,
        }
    }

    pub fn psm(self) -> Psm {
        match self {
            Self::Index4 => Psm::T4,
            Self::Index8 | Self::Alpha | Self::Luminance | Self::Intensity => Psm::T8,
            _ => Psm::Ct32,
        }
    }

    pub fn is_indexed(self) -> bool {
        matches!(self, Self::Index4 | Self::Index8)
    }

    /// `color` as a texel of 32 bits.
    pub fn widened(self, color: Rgba) -> Rgba {
        let mut texel = [0; 4];
        self.encode(&[color], &mut texel);
        self.palette().map_or(texel, |palette| palette.color(texel[0]))
    }

    /// Writes as many of `colors` as `texels` has room for.
    pub fn encode(self, colors: &[Rgba], texels: &mut [u8]) {
        fn each<T>(colors: &[Rgba], texels: &mut [T], encode: impl Fn(Rgba) -> T) {
            texels.iter_mut().zip(colors).for_each(|(texel, &color)| *texel = encode(color));
        }
        match self {
            Self::Alpha => each(colors, texels, |[.., a]| a),
            Self::Luminance | Self::Intensity | Self::Index4 | Self::Index8 => {
                each(colors, texels, |[r, ..]| r)
            }
            Self::LuminanceAlpha => {
                each(colors, texels.as_chunks_mut().0, |[r, .., a]| [r, r, r, gs_alpha(a)])
            }
            Self::Rgb => each(colors, texels.as_chunks_mut().0, |[r, g, b, _]| [r, g, b, gs_alpha(u8::MAX)]),
            Self::Rgba => each(colors, texels.as_chunks_mut().0, |[r, g, b, a]| [r, g, b, gs_alpha(a)]),
        }
    }
}

impl Palette {
    pub const ALL: [Self; 3] = [Self::Alpha, Self::Luminance, Self::Intensity];

    /// With the GS's alpha.
    pub fn color(self, index: u8) -> Rgba {
        match self {
            Self::Alpha => [u8::MAX, u8::MAX, u8::MAX, gs_alpha(index)],
            Self::Luminance => [index, index, index, gs_alpha(u8::MAX)],
            Self::Intensity => [index, index, index, gs_alpha(index)],
        }
    }

    /// In the order of a CLUT.
    pub fn colors(self) -> [Qword; 64] {
        let colors: [Rgba; 256] = core::array::from_fn(|place| self.color(place_in_clut(place as u8)));
        bytemuck::cast(colors)
    }
}
