//! What `glEnable` switches.

use bitflags::bitflags;

use crate::error::{Error, Result};
use crate::types::*;

bitflags! {
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub struct Capabilities: u64 {
        const LIGHTING = 1 << 0;
        const COLOR_MATERIAL = 1 << 1;
        const NORMALIZE = 1 << 2;
        const FOG = 1 << 3;
        const CULL_FACE = 1 << 4;
        const TEXTURE_1D = 1 << 5;
        const TEXTURE_2D = 1 << 6;
        const SCISSOR_TEST = 1 << 7;
        const ALPHA_TEST = 1 << 8;
        const DEPTH_TEST = 1 << 9;
        const BLEND = 1 << 10;
        const POLYGON_OFFSET_POINT = 1 << 11;
        const POLYGON_OFFSET_LINE = 1 << 12;
        const POLYGON_OFFSET_FILL = 1 << 13;
        const LIGHTS = 0xff << 14;
        const CLIP_PLANES = 0x3f << 22;
        const TEXTURE_GEN = 0xf << 28;
        const DITHER = 1 << 32;
        const AUTO_NORMAL = 1 << 33;
        const POINT_SMOOTH = 1 << 34;
        const LINE_SMOOTH = 1 << 35;
        const LINE_STIPPLE = 1 << 36;
        const POLYGON_SMOOTH = 1 << 37;
        const POLYGON_STIPPLE = 1 << 38;
        const STENCIL_TEST = 1 << 39;
        const INDEX_LOGIC_OP = 1 << 40;
        const COLOR_LOGIC_OP = 1 << 41;
        const MAP1 = 0x1ff << 42;
        const MAP2 = 0x1ff << 51;
        /// No switch: the window is multisampled. Here, a drawing tests it in the same word as the stencil test.
        const SAMPLE_BUFFERS = 1 << 60;
    }
}

/// Each capability, or run of them, after the name of its first; and the attribute group that saves it.
const NAMES: [(GLenum, Capabilities, GLbitfield); 29] = [
    (GL_TEXTURE_2D, Capabilities::TEXTURE_2D, GL_TEXTURE_BIT),
    (GL_BLEND, Capabilities::BLEND, GL_COLOR_BUFFER_BIT),
    (GL_LIGHTING, Capabilities::LIGHTING, GL_LIGHTING_BIT),
    (GL_DEPTH_TEST, Capabilities::DEPTH_TEST, GL_DEPTH_BUFFER_BIT),
    (GL_CULL_FACE, Capabilities::CULL_FACE, GL_POLYGON_BIT),
    (GL_LIGHT0, Capabilities::LIGHTS, GL_LIGHTING_BIT),
    (GL_ALPHA_TEST, Capabilities::ALPHA_TEST, GL_COLOR_BUFFER_BIT),
    (GL_FOG, Capabilities::FOG, GL_FOG_BIT),
    (GL_COLOR_MATERIAL, Capabilities::COLOR_MATERIAL, GL_LIGHTING_BIT),
    (GL_NORMALIZE, Capabilities::NORMALIZE, GL_TRANSFORM_BIT),
    (GL_TEXTURE_1D, Capabilities::TEXTURE_1D, GL_TEXTURE_BIT),
    (GL_SCISSOR_TEST, Capabilities::SCISSOR_TEST, GL_SCISSOR_BIT),
    (GL_POLYGON_OFFSET_POINT, Capabilities::POLYGON_OFFSET_POINT, GL_POLYGON_BIT),
    (GL_POLYGON_OFFSET_LINE, Capabilities::POLYGON_OFFSET_LINE, GL_POLYGON_BIT),
    (GL_POLYGON_OFFSET_FILL, Capabilities::POLYGON_OFFSET_FILL, GL_POLYGON_BIT),
    (GL_CLIP_PLANE0, Capabilities::CLIP_PLANES, GL_TRANSFORM_BIT),
    (GL_TEXTURE_GEN_S, Capabilities::TEXTURE_GEN, GL_TEXTURE_BIT),
    (GL_DITHER, Capabilities::DITHER, GL_COLOR_BUFFER_BIT),
    (GL_AUTO_NORMAL, Capabilities::AUTO_NORMAL, GL_EVAL_BIT),
    (GL_POINT_SMOOTH, Capabilities::POINT_SMOOTH, GL_POINT_BIT),
    (GL_LINE_SMOOTH, Capabilities::LINE_SMOOTH, GL_LINE_BIT),
    (GL_LINE_STIPPLE, Capabilities::LINE_STIPPLE, GL_LINE_BIT),
    (GL_POLYGON_SMOOTH, Capabilities::POLYGON_SMOOTH, GL_POLYGON_BIT),
    (GL_POLYGON_STIPPLE, Capabilities::POLYGON_STIPPLE, GL_POLYGON_BIT),
    (GL_STENCIL_TEST, Capabilities::STENCIL_TEST, GL_STENCIL_BUFFER_BIT),
    (GL_INDEX_LOGIC_OP, Capabilities::INDEX_LOGIC_OP, GL_COLOR_BUFFER_BIT),
    (GL_COLOR_LOGIC_OP, Capabilities::COLOR_LOGIC_OP, GL_COLOR_BUFFER_BIT),
    (GL_MAP1_COLOR_4, Capabilities::MAP1, GL_EVAL_BIT),
    (GL_MAP2_COLOR_4, Capabilities::MAP2, GL_EVAL_BIT),
];

impl Capabilities {
    pub fn named(name: GLenum) -> Result<Self> {
        /// No run is longer.
        const LONGEST: u32 = 9;
        let mut near = NAMES.iter().filter(|(first, ..)| name.wrapping_sub(*first) < LONGEST);
        let found = near.find_map(|&(first, run, _)| {
            Some(run.nth((name - first) as usize)).filter(|one| !one.is_empty())
        });
        found.ok_or(Error::InvalidEnum)
    }

    /// One of this run, or none if the run is shorter.
    #[inline]
    pub fn nth(self, index: usize) -> Self {
        self & Self::from_bits_retain((self.bits() & self.bits().wrapping_neg()) << index)
    }

    /// Those of `items` whose capability in `run` is on.
    #[inline]
    pub fn pick<T>(self, run: Self, items: &[T]) -> impl Iterator<Item = &T> {
        let on = ((self & run).bits() >> run.bits().trailing_zeros()) as u32;
        let candidates = items.iter().enumerate().take_while(move |(index, _)| on >> index != 0);
        candidates.filter(move |(index, _)| on >> index & 1 != 0).map(|(_, item)| item)
    }

    /// Those that `glPushAttrib(groups)` saves.
    pub fn saved_by(groups: GLbitfield) -> Self {
        NAMES
            .iter()
            .filter(|(.., group)| groups & (group | GL_ENABLE_BIT) != 0)
            .map(|entry| entry.1)
            .collect()
    }
}
