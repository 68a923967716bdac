//! Textures decoded to rows of RGBA, a page at a time and only where they are sampled.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::PageStamps;
use super::planes;
use crate::gs::color;
use crate::gs::memory::{Clut, PageSet, SharedWords, Vram};
use crate::gs::primitive::Primitive;
use crate::gs::rect::Rect;
use crate::gs::texturing::{FRACTION_BITS, LEVELS, PaletteSource, Source, Texturing, WHOLE};

/// The least recently used textures are dropped beyond either limit.
const MOST_TEXELS: usize = 8 << 20;
const MOST_TEXTURES: usize = 256;
/// Rows are this much longer than the texture, so that a column does not fall in one set of the
/// host's cache.
const ROW_PADDING: u32 = 16;

/// Finding what a primitive samples costs about as much as decoding this many texels.
const TEXELS_PER_CHECK: u32 = 64;

/// The decoded levels of a texture, one below another.
pub struct Texels {
    pub words: SharedWords,
    /// Texels from one row to the next.
    pub pitch: u32,
    /// Each level's first row.
    pub first_row: [u32; LEVELS],
}

impl Texels {
    pub fn len(&self) -> usize {
        self.words.words().len()
    }

    pub fn get(&self, level: usize, u: u32, v: u32) -> u32 {
        self.words.words()[self.index(level, u, v)].load(Relaxed)
    }

    fn index(&self, level: usize, u: u32, v: u32) -> usize {
        ((self.first_row[level] + v) * self.pitch + u) as usize
    }
}

/// An indexed texture's colours. Those past its last index are zero.
type Palette = [u32; 256];

/// One page of one level.
struct Tile {
    level: usize,
    rect: Rect,
    /// When it was decoded; 0 for never.
    stamp: u64,
}

struct Texture {
    source: Source,
    palette: Option<Arc<Palette>>,
    texels: Arc<Texels>,
    tiles: Vec<Tile>,
    /// All the memory that it is made of.
    pages: PageSet,
    /// The part of level 0 that is known to be up to date, with every other level if it is not empty.
    ready: Rect,
    /// Primitives whose texels have been checked since memory under the texture last changed.
    checks: u32,
    /// The last batch that samples it.
    batch: Option<u64>,
}

impl Texture {
    fn new(source: Source, palette: Option<Arc<Palette>>) -> Self {
        let (mut first_row, mut rows) = ([0; LEVELS], 0);
        let (mut tiles, mut pages) = (Vec::new(), PageSet::default());
        for (level, buffer) in source.levels[..=source.last_level].iter().enumerate() {
            let whole = Rect::new(0, 0, (source.size.0 >> level).max(1), (source.size.1 >> level).max(1));
            let (width, height) = buffer.psm.page_size();
            let rects = whole
                .cells((width, height))
                .points()
                .map(|(x, y)| Rect::new(x * width, y * height, width, height));
            tiles.extend(rects.map(|rect| Tile { level, rect: rect.intersect(whole), stamp: 0 }));
            pages = pages.union(&buffer.pages(whole));
            (first_row[level], rows) = (rows, rows + whole.height());
        }
        let pitch = source.size.0 + ROW_PADDING;
        let texels = Arc::new(Texels { words: SharedWords::new((pitch * rows) as usize), pitch, first_row });
        Self { source, palette, texels, tiles, pages, ready: Rect::EMPTY, checks: 0, batch: None }
    }

    fn whole(&self) -> Rect {
        Rect::new(0, 0, self.source.size.0, self.source.size.1)
    }

    /// The indices of the tiles that hold `wanted` of level 0, and of every tile of the other levels.
    fn tiles_under(&self, wanted: Rect) -> impl Iterator<Item = usize> + use<> {
        let page = self.source.levels[0].psm.page_size();
        let grid = self.whole().cells(page);
        let first_level = wanted.cells(page).points().map(move |(x, y)| (y * grid.width() + x) as usize);
        first_level.chain(grid.area() as usize..self.tiles.len())
    }

    fn pages_of(&self, tile: &Tile) -> PageSet {
        self.source.levels[tile.level].pages(tile.rect)
    }

    fn decode(&self, tile: &Tile, vram: &Vram) {
        let (buffer, texa) = (self.source.levels[tile.level], self.source.texa);
        let mut row = [0; 128];
        let row = &mut row[..tile.rect.width() as usize];
        let u = tile.rect.left as u32;
        for v in tile.rect.top as u32..tile.rect.bottom as u32 {
            vram.read_row(buffer, u, v, row);
            match (&self.palette, buffer.psm.bits()) {
                (Some(palette), _) => {
                    row.iter_mut().for_each(|texel| *texel = palette[usize::from(*texel as u8)])
                }
                (None, 24) => row.iter_mut().for_each(|texel| *texel = color::texel_24(*texel, texa)),
                (None, 16) => row.iter_mut().for_each(|texel| *texel = color::texel_16(*texel, texa)),
                (None, _) => {}
            }
            self.texels.words.store(self.texels.index(tile.level, u, v), row);
        }
    }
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
                self.textures.push(Box::new(Texture::new(*source, palette)));
                self.evict();
            }
        }
        let texture = self.textures.last().expect("just placed");
        self.watching = texture.ready != texture.whole();
        texture.texels.clone()
    }

    fn evict(&mut self) {
        let mut texels: usize = self.textures.iter().map(|texture| texture.texels.len()).sum();
        while texels > MOST_TEXELS || self.textures.len() > MOST_TEXTURES {
            texels -= self.textures.remove(0).texels.len();
        }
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

    /// The part of the bound texture to bring up to date, if the primitive may sample any that is not.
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
        let page = texture.source.levels[0].psm.page_size();
        (!texture.ready.contains(sampled))
            .then(|| texture.ready.union(sampled.snapped(page)).intersect(texture.whole()))
    }

    /// Whether the batch must be drawn before `wanted` is decoded: because it writes that memory, or
    /// because it samples texels that would be replaced.
    pub fn conflicts(&self, wanted: Rect, batch_pages: &PageSet, stamps: &PageStamps) -> bool {
        let Some(texture) = self.textures.last() else { return false };
        let (drawn_over, sampled) = (texture.pages.meets(batch_pages), texture.batch == Some(self.batch));
        (drawn_over || sampled)
            && texture.tiles_under(wanted).map(|index| &texture.tiles[index]).any(|tile| {
                let pages = texture.pages_of(tile);
                pages.meets(batch_pages)
                    || sampled && tile.stamp > 0 && stamps.written_since(&pages, tile.stamp)
            })
    }

    pub fn decode(&mut self, wanted: Rect, vram: &Vram, stamps: &PageStamps) {
        let Some(texture) = self.textures.last_mut() else { return };
        for index in texture.tiles_under(wanted) {
            let tile = &texture.tiles[index];
            if tile.stamp != stamps.now && stamps.written_since(&texture.pages_of(tile), tile.stamp) {
                texture.decode(tile, vram);
            }
            texture.tiles[index].stamp = stamps.now;
        }
        (texture.ready, self.watching) = (wanted, wanted != texture.whole());
    }
}
