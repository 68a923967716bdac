//! Keeps textures decoded, a page at a time and only where they are sampled.
//!
//! A few pixels may span many pages: a small sprite that shows all of a large texture, say. Then only the texels
//! that those pixels read are decoded, until that has cost a fair part of decoding the pages.

use std::collections::VecDeque;
use std::sync::Arc;

use super::texture::{Palette, Texels, Texture, Tile};
use super::{PageStamps, for_each_span, planes, scalar};
use crate::chips::gs::memory::swizzle::RUN;
use crate::chips::gs::memory::{Clut, PageSet, SharedWords, Vram};
use crate::chips::gs::primitive::Primitive;
use crate::chips::gs::rect::Rect;
use crate::chips::gs::texturing::{FRACTION_BITS, PaletteSource, Texturing, WHOLE};
use crate::chips::gs::vector::Instructions;

/// The least recently used textures are dropped beyond either limit.
const MOST_TEXELS: usize = 8 << 20;
const MOST_TEXTURES: usize = 256;
const MOST_SPARES: usize = 4;
/// Finding what a primitive samples costs about as much as decoding this many texels.
const TEXELS_PER_CHECK: u32 = 64;
/// Decoding singly costs about as much as decoding this many texels of a page: for each primitive, and each pixel.
const TEXELS_PER_PRIMITIVE: u32 = 2048;
const TEXELS_PER_PIXEL: u32 = 64;
/// Texels are decoded singly while that saves at least this factor.
const LEAST_SAVING: u32 = 4;

/// Why the batch must be drawn before texels are decoded.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Conflict {
    /// It writes their memory.
    DrawnOver,
    /// It samples the texels that they would replace.
    Sampled,
}

#[derive(Default)]
pub struct TextureCache {
    /// Least recently used first. The last is the one that is bound.
    #[expect(clippy::vec_box, reason = "binding moves the entries")]
    textures: Vec<Box<Texture>>,
    /// The storage of dropped textures, oldest first. The batch may still be sampling it.
    spares: VecDeque<Arc<Texels>>,
    /// The last palette read from the CLUT buffer, while that has not changed.
    palette: Option<(PaletteSource, Arc<Palette>)>,
    /// The bound texture is not all known to be up to date.
    watching: bool,
    /// The number of the batch being filled.
    batch: u64,
    simd: Option<Instructions>,
    /// Whether texels are always, or never, decoded singly.
    #[cfg(test)]
    pub forced_singly: Option<bool>,
}

impl TextureCache {
    pub fn new(simd: Option<Instructions>) -> Self {
        Self { simd, ..Self::default() }
    }

    pub fn palette_changed(&mut self) {
        self.palette = None;
    }

    fn palette(&mut self, key @ (window, texa): PaletteSource, clut: &Clut) -> Arc<Palette> {
        self.palette.take_if(|(last, _)| *last != key);
        self.palette.get_or_insert_with(|| (key, Arc::new(clut.palette(window, texa)))).1.clone()
    }

    /// Makes a texture the one that primitives sample. Nothing is decoded yet.
    pub fn bind(&mut self, texturing: &Texturing, clut: &Clut) -> Arc<Texels> {
        let source = &texturing.source;
        let palette = texturing.palette.map(|wanted| self.palette(wanted, clut));
        let is_wanted = |texture: &Texture| texture.source == *source && texture.palette == palette;
        match self.textures.iter().rposition(|texture| is_wanted(texture)) {
            Some(index) if index + 1 == self.textures.len() => {}
            Some(index) => {
                // Only the bound texture hears of writes, so this one's tiles need checking again.
                self.textures[index].ready = Rect::EMPTY;
                self.textures[index].checks = 0;
                self.textures[index..].rotate_left(1);
            }
            None => {
                let texture = match self.textures.last().filter(|last| last.source == *source) {
                    // Only the palette has changed, which a program may do for every primitive.
                    Some(last) => {
                        let layout = last.layout();
                        Texture::with_layout(*source, palette, layout, |length| self.make_room(length))
                    }
                    None => Texture::new(*source, palette, |length| self.make_room(length)),
                };
                self.textures.push(Box::new(texture));
            }
        }
        let texture = self.textures.last().expect("just placed");
        self.watching = texture.ready != texture.whole();
        texture.texels.clone()
    }

    /// Drops textures until there is room for `length` texels. Clearing new storage can cost far more
    /// than decoding the part of it that is used, so a dropped texture's is taken over if it fits.
    fn make_room(&mut self, length: usize) -> SharedWords {
        let mut texels = length + self.textures.iter().map(|texture| texture.texels.len()).sum::<usize>();
        while texels > MOST_TEXELS || self.textures.len() >= MOST_TEXTURES {
            let dropped = self.textures.remove(0).texels;
            texels -= dropped.len();
            self.spares.push_back(dropped);
        }
        let fits = |spare: &Arc<Texels>| spare.len() == length && Arc::strong_count(spare) == 1;
        let spare = self.spares.iter().position(fits).and_then(|index| self.spares.remove(index));
        self.spares.drain(..self.spares.len().saturating_sub(MOST_SPARES));
        spare.and_then(Arc::into_inner).map_or_else(|| SharedWords::new(length), |spare| spare.words)
    }

    /// Whether [`TextureCache::missing`] can find anything.
    #[inline(always)]
    pub fn needs_watching(&self) -> bool {
        self.watching
    }

    /// Notes that these pages are being written, now or by the batch.
    pub fn pages_changing(&mut self, pages: &PageSet) {
        if let Some(texture) = self.textures.last_mut().filter(|texture| texture.pages.meets(pages)) {
            texture.ready = Rect::EMPTY;
            texture.checks = 0;
            self.watching = true;
        }
    }

    pub fn mark_in_batch(&mut self) {
        if let Some(texture) = self.textures.last_mut() {
            texture.batch = Some(self.batch);
        }
    }

    pub fn batch_drawn(&mut self) {
        self.batch += 1;
    }

    /// The part of the bound texture that a primitive may sample, unless that is known to be up to date.
    pub fn missing(&mut self, primitive: &Primitive, texturing: &Texturing) -> Option<Rect> {
        let texture = self.textures.last_mut()?;
        texture.checks += 1;
        if texture.checks * TEXELS_PER_CHECK > texture.whole().area() {
            return Some(texture.whole());
        }
        let sampled = planes::texel_range(primitive, texturing.scale).map_or(texture.whole(), |ranges| {
            let filter = &texturing.filter;
            let spread = if filter.magnify_bilinear || filter.minify_bilinear { WHOLE / 2 } else { 0 };
            let [(left, right), (top, bottom)] = [0, 1].map(|axis| {
                let texel = |sixteenths: i32| (sixteenths >> FRACTION_BITS) as i16;
                texturing.axes[axis].reach(texel(ranges[axis].0 - spread), texel(ranges[axis].1 + spread))
            });
            Rect {
                left: left.into(),
                top: top.into(),
                right: i32::from(right) + 1,
                bottom: i32::from(bottom) + 1,
            }
        });
        (!texture.ready.contains(sampled)).then_some(sampled)
    }

    /// `sampled` with the rest of its tiles.
    pub fn whole_tiles(&self, sampled: Rect) -> Rect {
        self.textures.last().map_or(sampled, |texture| texture.whole_tiles(sampled))
    }

    /// `sampled` with the rest of its tiles, and with what is ready already.
    pub fn worth_decoding(&self, sampled: Rect) -> Rect {
        self.textures.last().map_or(sampled, |texture| texture.whole_tiles(texture.ready.union(sampled)))
    }

    pub fn conflict(&self, wanted: Rect, batch_pages: &PageSet, stamps: &PageStamps) -> Option<Conflict> {
        let texture = self.textures.last()?;
        let tiles = || texture.tiles_under(wanted).map(|index| &texture.tiles[index]);
        let replaced =
            |tile: &Tile| tile.stamp != PageStamps::NEVER && stamps.written_since(&tile.pages, tile.stamp);
        if texture.pages.meets(batch_pages) && tiles().any(|tile| tile.pages.meets(batch_pages)) {
            return Some(Conflict::DrawnOver);
        }
        let replaces_singles =
            || texture.singles_stamp.is_some_and(|stamp| stamps.written_since(&texture.pages, stamp));
        let is_in_batch = texture.batch == Some(self.batch);
        (is_in_batch && (tiles().any(replaced) || replaces_singles())).then_some(Conflict::Sampled)
    }

    /// Whether the memory under the tiles of `rect` has been written since `stamp`.
    pub fn has_changed(&self, rect: Rect, stamps: &PageStamps, stamp: u64) -> bool {
        let Some(texture) = self.textures.last() else { return false };
        texture.tiles_under(rect).any(|index| stamps.written_since(&texture.tiles[index].pages, stamp))
    }

    /// Decodes just the texels that `primitive` reads, if that is far less work than bringing `rect` up to date.
    /// Returns whether it did.
    pub fn decode_singly(
        &mut self,
        primitive: &Primitive,
        texturing: &Texturing,
        rect: Rect,
        vram: &Vram,
        stamps: &PageStamps,
    ) -> bool {
        let Some(texture) = self.textures.last_mut() else { return false };
        let cost = texture.singles_cost + TEXELS_PER_PRIMITIVE + TEXELS_PER_PIXEL * primitive.bounds.area();
        let tiles = texture.tiles_under(rect).map(|index| &texture.tiles[index]);
        let stale = tiles.filter(|tile| stamps.written_since(&tile.pages, tile.stamp));
        let is_cheaper = cost <= stale.map(|tile| tile.rect.area()).sum::<u32>() / LEAST_SAVING;
        #[cfg(test)]
        let is_cheaper = self.forced_singly.unwrap_or(is_cheaper);
        if !is_cheaper {
            return false;
        }
        texture.singles_cost = cost;
        texture.singles_stamp = Some(stamps.now);
        let planes = planes::Planes::new(primitive, Some(texturing.scale));
        for_each_span(primitive, |y, xs| {
            for x in xs {
                scalar::sample(
                    texturing,
                    |level, u, v| texture.decode_texel(level, u, v, vram),
                    &planes,
                    x,
                    y,
                );
            }
        });
        true
    }

    /// Brings a rectangle of level 0, and all other levels, up to date.
    pub fn decode(&mut self, rect: Rect, vram: &Vram, stamps: &PageStamps) {
        let Some(texture) = self.textures.last_mut() else { return };
        texture.singles_cost = 0;
        texture.singles_stamp.take_if(|stamp| stamps.written_since(&texture.pages, *stamp));
        for index in texture.tiles_under(rect) {
            let tile = &texture.tiles[index];
            if stamps.written_since(&tile.pages, tile.stamp) {
                let part = if tile.level == 0 {
                    tile.rect.intersect(rect.snapped((RUN.len() as u32, 1)))
                } else {
                    tile.rect
                };
                texture.decode(tile.level, part, vram, self.simd);
                texture.tiles[index].stamp =
                    if part == tile.rect { stamps.now } else { PageStamps::LONG_AGO };
            }
        }
        texture.ready = rect;
        self.watching = rect != texture.whole();
    }
}
