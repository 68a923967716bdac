//! Keeps textures decoded, a page at a time and only where they are sampled.

use std::sync::Arc;

use super::texture::{Palette, Texels, Texture, Tile};
use super::{PageStamps, planes};
use crate::gs::memory::swizzle::RUN;
use crate::gs::memory::{Clut, PageSet, SharedWords, Vram};
use crate::gs::primitive::Primitive;
use crate::gs::rect::Rect;
use crate::gs::texturing::{FRACTION_BITS, PaletteSource, Texturing, WHOLE};

/// The least recently used textures are dropped beyond either limit.
const MOST_TEXELS: usize = 8 << 20;
const MOST_TEXTURES: usize = 256;
/// Finding what a primitive samples costs about as much as decoding this many texels.
const TEXELS_PER_CHECK: u32 = 64;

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
    /// The last palette read from the CLUT buffer, while that has not changed.
    palette: Option<(PaletteSource, Arc<Palette>)>,
    /// The bound texture is not all known to be up to date.
    watching: bool,
    /// The number of the batch being filled.
    batch: u64,
}

impl TextureCache {
    pub fn palette_changed(&mut self) {
        self.palette = None;
    }

    fn palette(&mut self, key @ (window, texa): PaletteSource, clut: &Clut) -> Arc<Palette> {
        self.palette.take_if(|(last, _)| *last != key);
        self.palette.get_or_insert_with(|| (key, Arc::new(clut.palette(window, texa)))).1.clone()
    }

    /// Makes a texture the one that primitives sample. Nothing is decoded yet.
    pub fn bind(&mut self, texturing: &Texturing, clut: &Clut) -> Arc<Texels> {
        let (source, palette) =
            (&texturing.source, texturing.palette.map(|wanted| self.palette(wanted, clut)));
        let is_wanted = |texture: &Texture| texture.source == *source && texture.palette == palette;
        match self.textures.iter().rposition(|texture| is_wanted(texture)) {
            Some(index) if index + 1 == self.textures.len() => {}
            Some(index) => {
                // Only the bound texture hears of writes, so this one's tiles need checking again.
                (self.textures[index].ready, self.textures[index].checks) = (Rect::EMPTY, 0);
                self.textures[index..].rotate_left(1);
            }
            None => {
                let texture = Texture::new(*source, palette, |length| self.make_room(length));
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
        let mut spare = None;
        while texels > MOST_TEXELS || self.textures.len() >= MOST_TEXTURES {
            let dropped = self.textures.remove(0).texels;
            texels -= dropped.len();
            spare = spare.or(Arc::into_inner(dropped).filter(|dropped| dropped.len() == length));
        }
        spare.map_or_else(|| SharedWords::new(length), |spare| spare.words)
    }

    /// Whether [`TextureCache::missing`] can find anything.
    #[inline(always)]
    pub fn needs_watching(&self) -> bool {
        self.watching
    }

    /// Notes that these pages are being written, now or by the batch.
    pub fn pages_changing(&mut self, pages: &PageSet) {
        if let Some(texture) = self.textures.last_mut().filter(|texture| texture.pages.meets(pages)) {
            (texture.ready, texture.checks, self.watching) = (Rect::EMPTY, 0, true);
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
        (texture.batch == Some(self.batch) && tiles().any(replaced)).then_some(Conflict::Sampled)
    }

    /// Brings a rectangle of level 0, and all other levels, up to date.
    pub fn decode(&mut self, rect: Rect, vram: &Vram, stamps: &PageStamps) {
        let Some(texture) = self.textures.last_mut() else { return };
        for index in texture.tiles_under(rect) {
            let tile = &texture.tiles[index];
            if stamps.written_since(&tile.pages, tile.stamp) {
                let part = if tile.level == 0 {
                    tile.rect.intersect(rect.snapped((RUN.len() as u32, 1)))
                } else {
                    tile.rect
                };
                texture.decode(tile.level, part, vram);
                texture.tiles[index].stamp =
                    if part == tile.rect { stamps.now } else { PageStamps::LONG_AGO };
            }
        }
        (texture.ready, self.watching) = (rect, rect != texture.whole());
    }
}
