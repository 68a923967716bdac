//! Drawing a primitive at a time, and telling what became of each pixel.

use std::sync::Arc;

use ps2_hw::gs::Test;

use super::coverage::{Spans, bands_of};
use super::planes::Planes;
use super::texture::{Palette, Texture};
use super::{Command, Renderer, SavedMemory, scalar};
use crate::chips::gs::color;
use crate::chips::gs::memory::{Buffer, PageSet, SharedWords};
use crate::chips::gs::primitive::Primitive;
use crate::chips::gs::rect::Rect;
use crate::chips::gs::texturing::Source;

/// A texture as it was when it was last asked for.
struct Seen {
    source: Source,
    palette: Option<Arc<Palette>>,
    pages: PageSet,
    stamp: u64,
    number: usize,
}

pub struct Tracer {
    renderer: Box<Renderer>,
    seen: Vec<Seen>,
}

impl Tracer {
    pub fn new(memory: &SavedMemory) -> Self {
        let mut renderer = Box::new(Renderer::new(true));
        renderer.restore(memory);
        Self { renderer, seen: Vec::new() }
    }

    /// Carries a command out at full speed.
    pub fn execute(&mut self, command: Command) {
        self.renderer.execute(command);
    }

    /// Draws in the state in force. `visit` gets each row's left end, and its fragments.
    pub fn trace(
        &mut self,
        primitive: &Primitive,
        test: Test,
        mut visit: impl FnMut((u32, u32), &[Fragment]),
    ) {
        let renderer = &mut *self.renderer;
        renderer.flush();
        if renderer.textures.needs_watching() {
            renderer.prepare_texels(primitive);
        }
        let Some(draw) = &renderer.current else { return };
        let planes = Planes::new(primitive, draw.state.texturing.as_ref().map(|texturing| texturing.scale));
        let mut spans = Spans::new();
        let mut row = Vec::new();
        for band in bands_of(primitive.bounds) {
            spans.cover(primitive, band, draw.state.scan_mask);
            for (y, span) in
                spans.rows.clone().map(|y| (y, spans.row(y))).filter(|(_, span)| span.left < span.right)
            {
                let pixel =
                    |x| scalar::trace_pixel(&renderer.vram, draw, test, primitive.shape, &planes, x, y);
                row.clear();
                row.extend((span.left..span.right).map(pixel));
                visit((span.left as u32, y as u32), &row);
            }
        }
        let pages = draw.state.written_pages(primitive.bounds);
        renderer.before_writing(&pages);
    }

    /// A rectangle's pixels as they are stored.
    pub fn values(&mut self, buffer: Buffer, rect: Rect) -> Vec<u32> {
        self.renderer.flush();
        let mut pixels = vec![0; rect.area() as usize];
        for (y, row) in (rect.top as u32..).zip(pixels.chunks_mut(rect.width().max(1) as usize)) {
            self.renderer.vram.read_row(buffer, rect.left as u32, y, row);
        }
        pixels
    }

    /// The same as RGBA. Indices become greys.
    pub fn colors(&mut self, buffer: Buffer, rect: Rect) -> Vec<u32> {
        let mut pixels = self.values(buffer, rect);
        let bits = buffer.psm.bits();
        let grey = |index: u32| (index * 255 / buffer.value_mask()) as u8;
        for pixel in &mut pixels {
            *pixel = match buffer.psm.is_indexed() {
                true => u32::from_le_bytes([grey(*pixel), grey(*pixel), grey(*pixel), color::ONE]),
                false => color::from_frame(*pixel, bits),
            };
        }
        pixels
    }

    /// The number of the texture in force. If it is new or has changed, `keep` gets its first level as RGBA, and
    /// the pages of all, and numbers it.
    pub fn texture(&mut self, keep: impl FnOnce(Buffer, Rect, Vec<u32>, PageSet) -> usize) -> Option<usize> {
        let renderer = &mut *self.renderer;
        renderer.flush();
        let texturing = renderer.current.as_ref()?.state.texturing.as_ref()?;
        let source = texturing.source;
        let palette = texturing.palette.map(|(window, texa)| Arc::new(renderer.clut.palette(window, texa)));
        if let Some(index) =
            self.seen.iter().position(|seen| seen.source == source && seen.palette == palette)
        {
            if !renderer.stamps.written_since(&self.seen[index].pages, self.seen[index].stamp) {
                return Some(self.seen[index].number);
            }
            self.seen.swap_remove(index);
        }
        let texture = Texture::new(source, palette.clone(), SharedWords::new);
        for tile in texture.tiles.iter().filter(|tile| tile.level == 0) {
            texture.decode(0, tile.rect, &renderer.vram, None);
        }
        let texels = texture.whole().points().map(|(u, v)| texture.texels.get(0, u, v)).collect();
        let number = keep(source.levels[0], texture.whole(), texels, texture.pages);
        self.seen.push(Seen { source, palette, pages: texture.pages, stamp: renderer.stamps.now, number });
        Some(number)
    }
}

impl crate::chips::gs::DrawState {
    /// The pages that drawing within `bounds` may change.
    pub fn written_pages(&self, bounds: Rect) -> PageSet {
        let depth = if self.writes.depth { self.target.depth.pages(bounds) } else { PageSet::default() };
        self.target.frame.pages(bounds).union(&depth)
    }
}

/// One pixel of one primitive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fragment {
    pub verdict: Verdict,
    /// What the alpha and depth tests saw.
    pub alpha: u8,
    pub z: u32,
    /// What the frame buffer held afterwards.
    pub color: u32,
}

bitflags::bitflags! {
    /// The tests that a fragment failed, and what it changed.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Verdict: u8 {
        const FAILS_ALPHA = 1;
        const FAILS_DEST_ALPHA = 2;
        const FAILS_DEPTH = 4;
        const WRITES_FRAME = 8;
        const WRITES_DEPTH = 16;
    }
}
