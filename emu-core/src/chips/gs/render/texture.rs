//! One texture, decoded to rows of RGBA.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::PageStamps;
use super::simd::decode_columns;
use crate::chips::gs::color;
use crate::chips::gs::memory::{Buffer, PageSet, SharedWords, Vram};
use crate::chips::gs::rect::Rect;
use crate::chips::gs::texturing::{LEVELS, Source};
use crate::chips::gs::vector::Instructions;

/// Rows are this much longer than the texture, so that a column does not fall in one set of the
/// host's cache.
const ROW_PADDING: u32 = 16;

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

/// One level of some [`Texels`].
#[derive(Clone, Copy)]
pub struct Rows<'a> {
    words: &'a [AtomicU32],
    pitch: u32,
}

impl<'a> Rows<'a> {
    #[inline(always)]
    pub fn row(self, v: i32) -> &'a [AtomicU32] {
        &self.words[v as usize * self.pitch as usize..][..self.pitch as usize]
    }
}

/// An indexed texture's colours. Those past its last index are zero.
pub type Palette = [u32; 256];

/// One page of one level.
#[derive(Clone)]
pub struct Tile {
    pub level: usize,
    pub rect: Rect,
    pub pages: PageSet,
    /// When it was decoded. Decoding only part of it counts as long ago.
    pub stamp: u64,
}

pub struct Texture {
    pub source: Source,
    pub palette: Option<Arc<Palette>>,
    pub texels: Arc<Texels>,
    pub tiles: Vec<Tile>,
    /// All the memory that it is made of.
    pub pages: PageSet,
    /// The part of level 0 that is known to be up to date, with every other level if it is not empty.
    pub ready: Rect,
    /// Primitives whose texels have been checked since memory under the texture last changed.
    pub checks: u32,
    /// The last batch that samples it.
    pub batch: Option<u64>,
    /// When single texels were last decoded, which the tiles' stamps do not show.
    pub singles_stamp: Option<u64>,
    /// What those have cost since tiles were last decoded.
    pub singles_cost: u32,
}

/// Where a texture's parts lie. It does not depend on the palette.
pub struct Layout {
    tiles: Vec<Tile>,
    pages: PageSet,
    first_row: [u32; LEVELS],
    length: usize,
}

impl Texture {
    /// `allocate` gives so many words, which may hold anything.
    pub fn new(
        source: Source,
        palette: Option<Arc<Palette>>,
        allocate: impl FnOnce(usize) -> SharedWords,
    ) -> Self {
        let mut first_row = [0; LEVELS];
        let mut rows = 0;
        let mut tiles = Vec::new();
        let mut pages = PageSet::default();
        for (level, buffer) in source.levels[..=source.last_level].iter().enumerate() {
            let whole = Rect::new(0, 0, (source.size.0 >> level).max(1), (source.size.1 >> level).max(1));
            let (width, height) = buffer.psm.page_size();
            let rects = whole
                .cells((width, height))
                .points()
                .map(|(x, y)| Rect::new(x * width, y * height, width, height));
            tiles.extend(rects.map(|rect| Tile {
                level,
                rect: rect.intersect(whole),
                pages: buffer.pages(rect),
                stamp: PageStamps::NEVER,
            }));
            pages = pages.union(&buffer.pages(whole));
            first_row[level] = rows;
            rows += whole.height();
        }
        let length = ((source.size.0 + ROW_PADDING) * rows) as usize;
        Self::with_layout(source, palette, Layout { tiles, pages, first_row, length }, allocate)
    }

    /// Its layout, with nothing decoded.
    pub fn layout(&self) -> Layout {
        let tiles = self.tiles.iter().map(|tile| Tile { stamp: PageStamps::NEVER, ..tile.clone() }).collect();
        Layout { tiles, pages: self.pages, first_row: self.texels.first_row, length: self.texels.len() }
    }

    /// `layout` must be that of a texture with the same source.
    pub fn with_layout(
        source: Source,
        palette: Option<Arc<Palette>>,
        Layout { tiles, pages, first_row, length }: Layout,
        allocate: impl FnOnce(usize) -> SharedWords,
    ) -> Self {
        let texels =
            Arc::new(Texels { words: allocate(length), pitch: source.size.0 + ROW_PADDING, first_row });
        Self {
            source,
            palette,
            texels,
            tiles,
            pages,
            ready: Rect::EMPTY,
            checks: 0,
            batch: None,
            singles_stamp: None,
            singles_cost: 0,
        }
    }

    pub fn whole(&self) -> Rect {
        Rect::new(0, 0, self.source.size.0, self.source.size.1)
    }

    /// The indices of the tiles that hold `wanted` of level 0, and of every tile of the other levels.
    pub fn tiles_under(&self, wanted: Rect) -> impl Iterator<Item = usize> + use<> {
        let page = self.source.levels[0].psm.page_size();
        let grid = self.whole().cells(page);
        let first_level = wanted.cells(page).points().map(move |(x, y)| (y * grid.width() + x) as usize);
        first_level.chain(grid.area() as usize..self.tiles.len())
    }

    pub fn whole_tiles(&self, rect: Rect) -> Rect {
        rect.snapped(self.source.levels[0].psm.page_size()).intersect(self.whole())
    }

    /// Decodes one texel, and returns it.
    pub fn decode_texel(&self, level: usize, u: u32, v: u32, vram: &Vram) -> u32 {
        let buffer = self.source.levels[level];
        let mut texel = [vram.read(buffer, u, v)];
        self.expand(buffer, &mut texel);
        self.texels.words.store(self.texels.index(level, u, v), &texel);
        texel[0]
    }

    /// Turns texels as `buffer` stores them into RGBA.
    #[inline]
    fn expand(&self, buffer: Buffer, texels: &mut [u32]) {
        let texa = self.source.texa;
        match (&self.palette, buffer.psm.bits()) {
            (Some(palette), _) => {
                texels.iter_mut().for_each(|texel| *texel = palette[usize::from(*texel as u8)])
            }
            (None, 24) => texels.iter_mut().for_each(|texel| *texel = color::texel_24(*texel, texa)),
            (None, 16) => texels.iter_mut().for_each(|texel| *texel = color::texel_16(*texel, texa)),
            (None, _) => {}
        }
    }

    /// Decodes a rectangle within one tile.
    pub fn decode(&self, level: usize, rect: Rect, vram: &Vram, simd: Option<Instructions>) {
        let buffer = self.source.levels[level];
        let words = &self.texels.words.words()[self.texels.index(level, 0, 0)..];
        let pitch = self.texels.pitch;
        let rows = Rows { words, pitch };
        if simd.is_some_and(|simd| decode_columns(simd, vram, buffer, self.source.texa, rect, rows)) {
            return;
        }
        if let Some(palette) = self.palette.as_ref().filter(|_| buffer.has_indexed_blocks(rect)) {
            return vram.read_indexed(buffer, rect, palette, words, pitch);
        }
        let mut row = [0; 128];
        let row = &mut row[..rect.width() as usize];
        let u = rect.left as u32;
        for v in rect.top as u32..rect.bottom as u32 {
            vram.read_row(buffer, u, v, row);
            self.expand(buffer, row);
            self.texels.words.store(self.texels.index(level, u, v), row);
        }
    }
}
