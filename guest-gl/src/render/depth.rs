//! Depths, as the GS holds them.

use ps2_hw::gs::{Psm, ZPsm};

use crate::math::{saturate, truncate};
use crate::types::*;

const MOST_DEPTH: u32 = (1 << 24) - 1;
/// Left unused at both ends of the range, so that rounding cannot wrap a depth round.
const DEPTH_MARGIN: u32 = 64;

/// The GS can only test for greater depths, so the buffer runs whichever way the depth function needs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DepthSense {
    NearIsGreater,
    FarIsGreater,
}

impl DepthSense {
    pub fn suiting(function: GLenum) -> Option<Self> {
        match function {
            GL_LESS | GL_LEQUAL => Some(Self::NearIsGreater),
            GL_GREATER | GL_GEQUAL => Some(Self::FarIsGreater),
            _ => None,
        }
    }

    /// The slope and the intercept that take OpenGL's depths to 24 bits.
    fn line(self) -> (f32, f32) {
        const SPAN: f32 = (MOST_DEPTH - 2 * DEPTH_MARGIN) as f32;
        match self {
            Self::NearIsGreater => (-SPAN, (MOST_DEPTH - DEPTH_MARGIN) as f32),
            Self::FarIsGreater => (SPAN, DEPTH_MARGIN as f32),
        }
    }
}

/// Its value is how many of 24 bits it drops.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DepthFormat {
    Wide = 0,
    Narrow = 8,
}

impl DepthFormat {
    pub fn psm(self) -> Psm {
        if self == Self::Wide { Psm::Z24 } else { Psm::Z16S }
    }

    pub fn zpsm(self) -> ZPsm {
        if self == Self::Wide { ZPsm::Z24 } else { ZPsm::Z16S }
    }

    pub fn most(self) -> u32 {
        MOST_DEPTH >> self as u32
    }

    /// The unit of polygon offset: more than VU1's rounding can differ by.
    pub fn step(self) -> f32 {
        if self == Self::Wide { 16.0 } else { 2.0 }
    }

    /// The slope and the intercept that take OpenGL's depths to the buffer's.
    pub fn line(self, sense: DepthSense) -> (f32, f32) {
        const NARROWING: f32 = 1.0 / (1 << DepthFormat::Narrow as u32) as f32;
        let (slope, nearest) = sense.line();
        if self == Self::Wide { (slope, nearest) } else { (slope * NARROWING, nearest * NARROWING) }
    }

    pub fn encode(self, sense: DepthSense, depth: f32) -> u32 {
        let (slope, nearest) = sense.line();
        (truncate(slope * depth + nearest) as u32 & MOST_DEPTH) >> self as u32
    }

    pub fn decode(self, sense: DepthSense, word: u32) -> f32 {
        let (slope, nearest) = self.line(sense);
        saturate(((word & self.most()) as f32 - nearest) / slope)
    }
}
