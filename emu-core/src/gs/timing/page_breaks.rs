//! What it costs to move from one page of memory to another.
//!
//! The pipelines reach memory through one page buffer for the frame and Z, and one for the texture.
//! They sweep a primitive two rows at a time, so a wide one changes page several times on each pair.

use ps2_hw::gs::BLOCKS_PER_PAGE;

use super::footprint::Footprint;
use crate::gs::Stats;
use crate::gs::primitive::{self, PIXEL, Primitive, Shape};
use crate::gs::rect::Rect;
use crate::gs::state::DrawState;
use crate::gs::texturing::{Texturing, WHOLE};

/// Cycles to move a whole page between memory and a buffer (documented).
const REFILL: u32 = 8;
/// Cycles to change page when the next one is already fetched. A guess, fitted to clearbench.
const SWITCH: u32 = 2;
/// Cycles to change the texture page. A guess, from the time of one full-screen textured sprite.
const TEXTURE_MISS: u32 = 16;

/// The pages that are open, by their first block.
#[derive(Clone, Default)]
pub struct PageBuffers {
    frame: Option<u32>,
    texture: Option<u32>,
}

/// Cycles to leave one frame page for the next, after a visit that drew a `width` by `height` part
/// of it in `drawing` cycles.
///
/// The mechanism is a guess. The blocks that were drawn in go back to memory, and then the new page
/// comes in. A visit that needs only half of the buffer leaves the other half to do both meanwhile.
fn frame_break(width: u32, height: u32, drawing: u32, state: &DrawState) -> u32 {
    let psm = state.target.frame.psm;
    let blocks = Rect::new(0, 0, width, height).cells(psm.block_size()).area();
    let cycles = REFILL + REFILL * blocks / BLOCKS_PER_PAGE;
    if width <= psm.page_size().0 / 2 { cycles.saturating_sub(drawing).max(SWITCH) } else { cycles }
}

impl PageBuffers {
    pub fn close_texture_page(&mut self) {
        self.texture = None;
    }

    /// Cycles that a primitive loses to page breaks.
    #[inline(always)]
    pub fn cycles(
        &mut self,
        primitive: &Primitive,
        state: &DrawState,
        footprint: Footprint,
        stats: &mut Stats,
    ) -> u32 {
        let (breaks, each) = self.frame_breaks(primitive, state, footprint);
        let misses = state
            .texturing
            .as_ref()
            .map_or(0, |texturing| self.texture_misses(primitive, texturing, footprint));
        stats.page_breaks += u64::from(breaks);
        stats.texture_page_breaks += u64::from(misses);
        breaks * each + misses * TEXTURE_MISS
    }

    /// How many times the frame's page changes, and the cycles that each change takes.
    #[inline(always)]
    fn frame_breaks(&mut self, primitive: &Primitive, state: &DrawState, footprint: Footprint) -> (u32, u32) {
        let (bounds, frame) = (primitive.bounds, state.target.frame);
        let (page_width, page_height) = frame.psm.page_size();
        let pages = bounds.cells((page_width, page_height));
        let first = frame.page_base(pages.left as u32, pages.top as u32);
        let last = frame.page_base(pages.right as u32 - 1, pages.bottom as u32 - 1);
        let already_open = u32::from(self.frame.replace(last) == Some(first));

        let is_area = matches!(primitive.shape, Shape::Sprite | Shape::Triangle);
        let (visits, width, height) = if pages.width() == 1 {
            (pages.height(), bounds.width(), bounds.height().min(page_height))
        } else if is_area {
            // A pair of rows crosses its share of the boundaries, and then has to come back.
            let filled = footprint.pixels as f32 / bounds.area() as f32;
            let crossings = (pages.width() - 1) as f32 * filled;
            let visits = (footprint.row_pairs as f32 * (crossings + crossings.min(1.0))) as u32;
            let width = (bounds.width() as f32 * filled / (crossings + 1.0)) as u32;
            (visits.max(pages.height()), width.clamp(1, page_width), 2)
        } else {
            (pages.width() + pages.height() - 1, 1, 1)
        };
        let drawing = if visits == 1 { footprint.stamps } else { footprint.stamps / visits };
        (visits - already_open, frame_break(width, height, drawing, state))
    }

    /// How many times the texture's page changes.
    fn texture_misses(&mut self, primitive: &Primitive, texturing: &Texturing, footprint: Footprint) -> u32 {
        let [a, b, c] = &primitive.vertices;
        let filter = &texturing.filter;
        let level = if filter.last_level == 0 { 0 } else { filter.detail((a.q + b.q + c.q) / 3.0).level };
        let buffer = texturing.source.levels[level];
        let page_size = <[u32; 2]>::from(buffer.psm.page_size());
        let texels = [a, b, c].map(|vertex| vertex.texel(texturing.scale));
        // How much the second and third vertices gain in weight from one pixel to the next on its right.
        let weights = match primitive.shape {
            Shape::Triangle => {
                let scale = PIXEL as f32 / primitive::double_area(&primitive.vertices) as f32;
                [[(c.y - a.y) as f32 * scale, (a.y - b.y) as f32 * scale]; 2]
            }
            Shape::Sprite => [[PIXEL as f32 / (b.x - a.x) as f32, 0.0], [0.0; 2]],
            _ => [[0.0; 2]; 2],
        };

        let (mut first, mut last, mut crossings) = ([0; 2], [0; 2], 0.0);
        for axis in 0..2 {
            let last_page = (texturing.axes[axis].max as u32 >> level) / page_size[axis];
            let [a, b, c] =
                texels.map(|texel| texel[axis] / ((WHOLE as u32 * page_size[axis]) << level) as f32);
            let (low, high) = (a.min(b).min(c), a.max(b).max(c));
            let page = |position: f32| {
                let texel = (position * page_size[axis] as f32) as i16;
                texturing.axes[axis].at_level(level).wrap(texel) as u32 / page_size[axis]
            };
            // The far edge is not drawn, so a primitive that ends on a boundary does not cross it.
            (first[axis], last[axis]) = (page(low), page(low.max(high - 1.0 / page_size[axis] as f32)));
            if last_page > 0 && (first[axis] != last[axis] || high - low > 1.0) {
                let pages_per_pixel = ((b - a) * weights[axis][0] + (c - a) * weights[axis][1]).abs();
                crossings += pages_per_pixel * footprint.pixels as f32 / 2.0 + (high - low).max(1.0);
            }
        }
        let open = self.texture.replace(buffer.page_base(last[0], last[1]));
        (crossings as u32).min(footprint.stamps)
            + u32::from(open != Some(buffer.page_base(first[0], first[1])))
    }
}
