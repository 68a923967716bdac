//! What it costs to move from one page of memory to another.
//!
//! The pipelines reach memory through one page buffer for the frame and Z, and one for the texture.
//! They sweep a primitive two rows at a time, so a wide one changes page several times on each pair.

use ps2_hw::gs::{BLOCKS_PER_PAGE, WIDTH_UNIT};

use super::footprint::Footprint;
use crate::chips::gs::memory::Buffer;
use crate::chips::gs::primitive::{self, PIXEL, Primitive, Shape, Vertex, least_and_greatest};
use crate::chips::gs::rect::Rect;
use crate::chips::gs::texturing::{FRACTION_BITS, Texturing};

/// Cycles to move a whole page between memory and a buffer (documented).
pub const REFILL: u32 = 8;
/// Cycles to change page when the next one is already fetched. A guess, fitted to clearbench.
pub const SWITCH: u32 = 2;
/// Cycles to change the texture page. A guess, from the time of one full-screen textured sprite.
pub const TEXTURE_MISS: u32 = 16;

/// A page buffer, and the page that it holds.
#[derive(Clone, Copy)]
pub struct PageBuffer(pub u32);

impl Default for PageBuffer {
    /// It holds none: no page has this number.
    fn default() -> Self {
        Self(u32::MAX)
    }
}

impl PageBuffer {
    /// Serves a primitive that starts in one page and ends in another. Returns whether it held the first.
    #[inline(always)]
    pub fn pass(&mut self, first: u32, last: u32) -> bool {
        std::mem::replace(&mut self.0, last) == first
    }
}

/// A primitive's way through the frame's pages.
#[derive(Clone, Copy)]
pub struct FrameVisits {
    pub first: u32,
    pub last: u32,
    pub count: u32,
    /// What each change of page takes.
    pub cycles: u32,
}

/// Where the frame's pages lie.
#[derive(Clone, Copy, Default)]
pub struct FrameLayout {
    pub first_page: u32,
    pub pages_across: u32,
    pub page_height: u32,
    pub block: (u32, u32),
}

impl FrameLayout {
    pub fn of(frame: Buffer) -> Self {
        Self {
            first_page: frame.base / BLOCKS_PER_PAGE,
            pages_across: frame.width,
            page_height: frame.psm.page_size().1,
            block: frame.psm.block_size(),
        }
    }

    #[inline(always)]
    pub fn visits(&self, &Primitive { bounds, shape, .. }: &Primitive, footprint: Footprint) -> FrameVisits {
        let pages = bounds.cells((WIDTH_UNIT, self.page_height));
        let page = |column: i32, row: i32| self.first_page + row as u32 * self.pages_across + column as u32;
        let first = page(pages.left, pages.top);
        let last = page(pages.right - 1, pages.bottom - 1);

        let (visits, width, height) = if pages.width() == 1 {
            (pages.height(), bounds.width(), bounds.height().min(self.page_height))
        } else if matches!(shape, Shape::Sprite | Shape::Triangle) {
            // A pair of rows crosses its share of the boundaries, and then has to come back.
            let pixels = u64::from(footprint.pixels);
            let area = u64::from(bounds.area());
            let crossings = u64::from(pages.width() - 1) * pixels;
            let visits = u64::from(footprint.row_pairs) * (crossings + crossings.min(area)) / area;
            let width = u64::from(bounds.width()) * pixels / (crossings + area);
            ((visits as u32).max(pages.height()), (width as u32).clamp(1, WIDTH_UNIT), 2)
        } else {
            (pages.width() + pages.height() - 1, 1, 1)
        };
        let cycles = self.cycles_after(width, height, footprint.stamps / visits);
        FrameVisits { first, last, count: visits, cycles }
    }

    /// Cycles to leave one page for the next, after a visit that drew a `width` by `height` part of it
    /// in `drawing` cycles.
    ///
    /// The mechanism is a guess. The blocks that were drawn in go back to memory, and then the new page
    /// comes in. A visit that needs only half of the buffer leaves the other half to do both meanwhile.
    #[inline(always)]
    fn cycles_after(&self, width: u32, height: u32, drawing: u32) -> u32 {
        let blocks = Rect::new(0, 0, width, height).cells(self.block).area();
        let cycles = REFILL + REFILL * blocks / BLOCKS_PER_PAGE;
        if width <= WIDTH_UNIT / 2 { cycles.saturating_sub(drawing).max(SWITCH) } else { cycles }
    }
}

/// A primitive's way through a texture's pages, each of which is named by its first block.
#[derive(Clone, Copy)]
pub struct TextureVisits {
    pub first: u32,
    pub last: u32,
    /// The changes of page on the way.
    pub crossings: u32,
}

impl TextureVisits {
    #[inline(always)]
    pub fn of(primitive: &Primitive, texturing: &Texturing, footprint: Footprint) -> Self {
        match texturing.only_page {
            Some(page) => Self { first: page, last: page, crossings: 0 },
            None => Self::among_pages(primitive, texturing, footprint),
        }
    }

    fn among_pages(primitive: &Primitive, texturing: &Texturing, footprint: Footprint) -> Self {
        let [a, b, c] = &primitive.vertices;
        let filter = &texturing.filter;
        let level = if filter.last_level == 0 { 0 } else { filter.detail((a.q + b.q + c.q) / 3.0).level };
        let buffer = texturing.source.levels[level];
        let log_page =
            <[u32; 2]>::from(buffer.psm.page_size()).map(|size| size.trailing_zeros() + level as u32);

        let mut first = [0; 2];
        let mut last = [0; 2];
        let mut crossings = 0u32;
        for axis in 0..2 {
            let wrapping = texturing.axes[axis];
            let log_page = log_page[axis];
            if wrapping.max >> log_page == 0 {
                continue;
            }
            let along = |vertex: &Vertex| vertex.texel(texturing.scale)[axis];
            let values = [along(a), along(b), along(c)];
            let (low, high) = least_and_greatest(values);
            // The far edge is not drawn, so a primitive that ends on a boundary does not cross it.
            let (low, high) = (low as i16 >> FRACTION_BITS, low.max(high - 1.0) as i16 >> FRACTION_BITS);
            first[axis] = wrapping.wrap(low) >> log_page;
            last[axis] = wrapping.wrap(high) >> log_page;
            let boundaries = (high >> log_page).abs_diff(low >> log_page);
            if first[axis] != last[axis] || boundaries > 1 {
                let along_rows = change_per_pixel(primitive, axis, values) * (footprint.pixels / 2) as f32;
                crossings += (along_rows as u32 >> (log_page + FRACTION_BITS)).max(boundaries.into());
            }
        }
        let base = |[column, row]: [i16; 2]| buffer.page_base(column as u32, row as u32);
        Self { first: base(first), last: base(last), crossings: crossings.min(footprint.stamps) }
    }
}

/// How far a texel coordinate moves from one pixel to the next on its right, perspective aside.
fn change_per_pixel(
    Primitive { vertices, shape, .. }: &Primitive,
    axis: usize,
    [first, second, third]: [f32; 3],
) -> f32 {
    let [a, b, c] = vertices;
    let per_sixteenth = match shape {
        Shape::Triangle => {
            let rise = (second - first) * (c.y - a.y) as f32 - (third - first) * (b.y - a.y) as f32;
            rise / primitive::double_area(vertices) as f32
        }
        Shape::Sprite if axis == 0 => (second - first) / (b.x - a.x) as f32,
        _ => 0.0,
    };
    per_sixteenth.abs() * PIXEL as f32
}
