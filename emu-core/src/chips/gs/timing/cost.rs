//! What a primitive asks of the pixel pipelines, whatever was drawn before it.

use super::footprint::Footprint;
use super::page_breaks::{FrameLayout, FrameVisits, TextureVisits};
use crate::chips::gs::primitive::Primitive;
use crate::chips::gs::state::DrawState;

#[derive(Clone, Copy)]
pub struct Cost {
    pub(super) pixels: u32,
    pub(super) stamps: u32,
    pub(super) frame: FrameVisits,
    pub(super) texture: Option<TextureVisits>,
}

/// What costs depend on in the state in force.
#[derive(Clone, Copy, Default)]
pub struct CostModel {
    /// The pipelines take a stamp of two rows each cycle. This is its width (documented).
    pub(super) stamp_width: u32,
    pub(super) frame: FrameLayout,
}

impl CostModel {
    pub fn new(state: &DrawState) -> Self {
        let is_simple = state.texturing.is_none() && state.fog.is_none() && state.antialias.is_none();
        Self { stamp_width: if is_simple { 8 } else { 4 }, frame: FrameLayout::of(state.target.frame) }
    }

    #[inline(always)]
    pub fn cost(&self, primitive: &Primitive, state: &DrawState) -> Cost {
        let footprint = Footprint::of(primitive, state.scissor, self.stamp_width);
        Cost {
            pixels: footprint.pixels,
            stamps: footprint.stamps,
            frame: self.frame.visits(primitive, footprint),
            texture: state
                .texturing
                .as_ref()
                .map(|texturing| TextureVisits::of(primitive, texturing, footprint)),
        }
    }
}
