//! Local memory: 4 MB that every format addresses in its own order.

mod clut;
mod pages;
pub mod swizzle;

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

pub use clut::{Clut, ClutCopy, ClutWindow};
pub use pages::PageSet;
use ps2_hw::gs::{BLOCK_BYTES, BLOCKS_PER_PAGE, PAGE_BYTES, Psm, VRAM_BYTES, WIDTH_UNIT};

use super::rect::Rect;

pub const BLOCK_WORDS: u32 = BLOCK_BYTES / 4;
pub const PAGE_WORDS: u32 = PAGE_BYTES / 4;
pub const VRAM_WORDS: usize = VRAM_BYTES as usize / 4;
/// Pixel coordinates wrap here.
pub const COORDINATES: u32 = 2048;

/// A picture in local memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Buffer {
    /// In blocks.
    pub base: u32,
    /// In units of 64 pixels.
    pub width: u32,
    pub psm: Psm,
}

impl Buffer {
    /// A buffer whose base is given in pages.
    pub fn at_page(page: u32, width: u32, psm: Psm) -> Self {
        Self { base: page * BLOCKS_PER_PAGE, width, psm }
    }

    /// The first block of the page at (`column`, `row`), not wrapped.
    pub fn page_base(self, column: u32, row: u32) -> u32 {
        let pages_across = (self.width * WIDTH_UNIT) >> self.psm.page_size().0.trailing_zeros();
        self.base + (row * pages_across + column) * BLOCKS_PER_PAGE
    }

    /// The pages that hold a rectangle.
    pub fn pages(self, rect: Rect) -> PageSet {
        let (width, height) = self.psm.page_size();
        let mut pages = PageSet::default();
        for (column, row) in rect.cells((width, height)).points() {
            let base = self.page_base(column % (COORDINATES / width), row % (COORDINATES / height));
            pages.insert(base / BLOCKS_PER_PAGE);
            pages.insert(base.div_ceil(BLOCKS_PER_PAGE));
        }
        pages
    }

    /// The bits that a pixel may have set.
    pub fn value_mask(self) -> u32 {
        u32::MAX >> (32 - self.psm.bits())
    }

    /// Calls `visit` with each item, and with the word and the shift of the pixel that goes with it.
    #[inline(always)]
    fn walk<T>(self, x: u32, y: u32, items: &mut [T], visit: impl FnMut(&mut T, usize, u32)) {
        match self.psm.storage_bits() {
            32 => self.walk_packed::<T, 1>(x, y, items, visit),
            16 => self.walk_packed::<T, 2>(x, y, items, visit),
            8 => self.walk_packed::<T, 4>(x, y, items, visit),
            _ => self.walk_packed::<T, 8>(x, y, items, visit),
        }
    }

    #[inline(always)]
    fn walk_packed<T, const PER_WORD: u32>(
        self,
        mut x: u32,
        y: u32,
        mut items: &mut [T],
        mut visit: impl FnMut(&mut T, usize, u32),
    ) {
        let (width, height) = self.psm.page_size();
        let offsets = &swizzle::page_offsets(self.psm)[(y % height * width) as usize..][..width as usize];
        let flip = swizzle::block_flip(self.psm);
        let lowest_bit = match self.psm {
            Psm::T8H | Psm::T4HL => 24,
            Psm::T4HH => 28,
            _ => 0,
        };
        while !items.is_empty() {
            let page = self.page_base(x % COORDINATES / width, y % COORDINATES / height) * BLOCK_WORDS;
            let offsets = &offsets[(x % width) as usize..];
            let (run, rest) = items.split_at_mut(offsets.len().min(items.len()));
            for (item, &offset) in run.iter_mut().zip(offsets) {
                let (word, part) = (u32::from(offset) / PER_WORD, u32::from(offset) % PER_WORD);
                let shift = if PER_WORD == 1 { lowest_bit } else { part * (32 / PER_WORD) };
                visit(item, ((page + word) ^ flip) as usize % VRAM_WORDS, shift);
            }
            x += offsets.len() as u32;
            items = rest;
        }
    }
}

/// Zeroed words that threads may share, starting on a cache line.
///
/// They are atomic only so that sharing is safe. The renderer never lets one thread write a word that
/// another is using, and its locks order everything else, so all access is relaxed.
pub struct SharedWords {
    storage: Box<[AtomicU32]>,
    range: std::ops::Range<usize>,
}

impl SharedWords {
    pub fn new(length: usize) -> Self {
        const CACHE_LINE: usize = 64;
        // Asking the allocator for the alignment would make it touch every page to clear it.
        let storage: Box<[AtomicU32]> = bytemuck::zeroed_slice_box(length + CACHE_LINE / 4);
        let start = storage.as_ptr().addr().wrapping_neg() % CACHE_LINE / 4;
        Self { storage, range: start..start + length }
    }

    pub fn words(&self) -> &[AtomicU32] {
        &self.storage[self.range.clone()]
    }

    /// Overwrites words from `start` on.
    pub fn store(&self, start: usize, values: &[u32]) {
        for (word, &value) in self.words()[start..][..values.len()].iter().zip(values) {
            word.store(value, Relaxed);
        }
    }
}

/// Local memory.
pub struct Vram(SharedWords);

impl Default for Vram {
    fn default() -> Self {
        Self(SharedWords::new(VRAM_WORDS))
    }
}

impl Vram {
    #[inline]
    pub fn words(&self) -> &[AtomicU32; VRAM_WORDS] {
        self.0.words().first_chunk().expect("allocated with this length")
    }

    /// Reads pixels rightwards from (`x`, `y`).
    pub fn read_row(&self, buffer: Buffer, x: u32, y: u32, pixels: &mut [u32]) {
        let (words, mask) = (self.words(), buffer.value_mask());
        buffer.walk(x, y, pixels, |pixel, word, shift| *pixel = words[word].load(Relaxed) >> shift & mask);
    }

    /// Writes pixels rightwards from (`x`, `y`), leaving alone the bits that are not the format's.
    pub fn write_row(&self, buffer: Buffer, x: u32, y: u32, pixels: &mut [u32]) {
        let (words, mask) = (self.words(), buffer.value_mask());
        if mask == u32::MAX {
            return buffer.walk(x, y, pixels, |pixel, word, _| words[word].store(*pixel, Relaxed));
        }
        buffer.walk(x, y, pixels, |pixel, word, shift| {
            let others = words[word].load(Relaxed) & !(mask << shift);
            words[word].store(others | (*pixel & mask) << shift, Relaxed);
        });
    }

    pub fn read(&self, buffer: Buffer, x: u32, y: u32) -> u32 {
        let mut pixel = [0];
        self.read_row(buffer, x, y, &mut pixel);
        pixel[0]
    }

    pub fn write(&self, buffer: Buffer, x: u32, y: u32, pixel: u32) {
        self.write_row(buffer, x, y, &mut [pixel]);
    }

    pub fn page(&self, page: usize) -> impl Iterator<Item = u32> {
        self.words()[page * PAGE_WORDS as usize..][..PAGE_WORDS as usize]
            .iter()
            .map(|word| word.load(Relaxed))
    }

    pub fn set_page(&self, page: usize, words: &[u32]) {
        self.0.store(page * PAGE_WORDS as usize, words);
    }
}
