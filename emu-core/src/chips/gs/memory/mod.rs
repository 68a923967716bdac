//! Local memory: 4 MB that every format addresses in its own order.

mod clut;
mod indexed;
mod pages;
pub mod swizzle;

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

pub use clut::{Clut, ClutCopy, ClutWindow};
pub use pages::PageSet;
use ps2_hw::gs::{BLOCK_BYTES, BLOCKS_PER_PAGE, PAGE_BYTES, Psm, VRAM_BYTES, WIDTH_UNIT};

use self::swizzle::{COLUMN_WORDS, RUN};
use super::rect::Rect;
use super::vector::prefetch;
use crate::base::aligned::LineAligned;

pub const BLOCK_WORDS: u32 = BLOCK_BYTES / 4;
pub const PAGE_WORDS: u32 = PAGE_BYTES / 4;
pub const VRAM_WORDS: usize = VRAM_BYTES as usize / 4;
/// The pixels across and down a column of 16, 24 or 32 bits. It is one line of the host's cache.
pub const COLUMN: (u32, u32) = (8, 2);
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

    pub fn pages_across(self) -> u32 {
        (self.width * WIDTH_UNIT) >> self.psm.page_size().0.trailing_zeros()
    }

    /// The first block of the page at (`column`, `row`), not wrapped.
    pub fn page_base(self, column: u32, row: u32) -> u32 {
        self.base + (row * self.pages_across() + column) * BLOCKS_PER_PAGE
    }

    /// Whether `rect` is made of whole [`COLUMN`]s.
    pub fn has_columns(self, rect: Rect) -> bool {
        !self.psm.is_indexed() && rect.snapped(COLUMN) == rect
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

    /// The same, worked out a block at a time. [`Buffer::pages`] may name more if the base is inside a page.
    pub fn exact_pages(self, rect: Rect) -> PageSet {
        if self.base.is_multiple_of(BLOCKS_PER_PAGE) || self.psm.is_depth() {
            return self.pages(rect);
        }
        let block @ (width, height) = self.psm.block_size();
        let mut pages = PageSet::default();
        for (column, row) in rect.cells(block).points() {
            pages.insert(self.word(column * width, row * height) / PAGE_WORDS);
        }
        pages
    }

    /// The pixels across and down a column.
    pub fn column_size(self) -> (u32, u32) {
        let (width, height) = self.psm.block_size();
        (width, height * COLUMN_WORDS as u32 / BLOCK_WORDS)
    }

    /// The number of the column of memory that holds a pixel.
    pub fn column(self, x: u32, y: u32) -> u32 {
        self.word(x, y) / COLUMN_WORDS as u32
    }

    /// The number of the word of memory that holds a pixel.
    fn word(self, x: u32, y: u32) -> u32 {
        let (width, height) = self.psm.page_size();
        let [across, down] = [width, height].map(u32::trailing_zeros);
        let page = self.page_base((x % COORDINATES) >> across, (y % COORDINATES) >> down);
        let pixel = (y & (height - 1)) << across | x & (width - 1);
        let bit = u32::from(swizzle::page_offsets(self.psm)[pixel as usize]) * self.psm.storage_bits();
        let word = (page * BLOCK_WORDS + bit / u32::BITS) ^ swizzle::block_flip(self.psm);
        word % VRAM_WORDS as u32
    }

    /// The bits that a pixel may have set.
    pub fn value_mask(self) -> u32 {
        u32::MAX >> (32 - self.psm.bits())
    }
}

/// Zeroed words that threads may share, starting on a cache line.
///
/// They are atomic only so that sharing is safe. The renderer never lets one thread write a word that
/// another is using, and its locks order everything else, so all access is relaxed.
pub struct SharedWords(LineAligned<AtomicU32>);

impl SharedWords {
    pub fn new(length: usize) -> Self {
        Self(LineAligned::zeroed(length))
    }

    pub fn words(&self) -> &[AtomicU32] {
        &self.0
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

    /// Calls `visit` with each of `pixels`, and with the word and the shift of the pixel that goes with it,
    /// rightwards from (`x`, `y`).
    #[inline(always)]
    fn walk(
        &self,
        buffer: Buffer,
        mut x: u32,
        y: u32,
        mut pixels: &mut [u32],
        visit: impl Fn(&mut u32, &AtomicU32, u32),
    ) {
        let psm = buffer.psm;
        let columns = self.words().as_chunks::<COLUMN_WORDS>().0;
        let (width, height) = psm.page_size();
        let bits = psm.storage_bits();
        let (log_width, log_height) = (width.trailing_zeros(), height.trailing_zeros());
        let offsets = &swizzle::page_offsets(psm)[((y & (height - 1)) << log_width) as usize..];
        let first_page = buffer.page_base(0, (y % COORDINATES) >> log_height) * BLOCK_WORDS;
        let flip = swizzle::block_flip(psm);
        let lowest_bit = match psm {
            Psm::T8H | Psm::T4HL => 24,
            Psm::T4HH => 28,
            _ => 0,
        };
        while !pixels.is_empty() {
            let bit = u32::from(offsets[(x & (width - 1)) as usize]) * bits;
            let word = ((first_page + ((x % COORDINATES) >> log_width) * PAGE_WORDS + bit / 32) ^ flip)
                as usize
                % VRAM_WORDS;
            let column = &columns[word / COLUMN_WORDS];
            let first = word % COLUMN_WORDS;
            let shift = bit % 32 + lowest_bit;
            let mut done = 1;
            if let Some(run) =
                pixels.first_chunk_mut::<{ RUN.len() }>().filter(|_| (x as usize).is_multiple_of(RUN.len()))
            {
                run.iter_mut().zip(RUN).for_each(|(pixel, step)| visit(pixel, &column[first ^ step], shift));
                done = RUN.len();
            } else {
                visit(&mut pixels[0], &column[first], shift);
            }
            x += done as u32;
            pixels = &mut pixels[done..];
        }
    }

    /// For one who goes down a rectangle, and has come to the row from (`x`, `y`): has the host fetch the next columns.
    /// Those of one row are too scattered for it to foresee.
    pub fn expect_rows_below(&self, buffer: Buffer, x: u32, y: u32, width: u32) {
        let (across, down) = COLUMN;
        if y.is_multiple_of(down) {
            for x in (x..x + width).step_by(across as usize) {
                prefetch(&self.words()[buffer.word(x, y + down) as usize]);
            }
        }
    }

    /// Reads pixels rightwards from (`x`, `y`).
    pub fn read_row(&self, buffer: Buffer, x: u32, y: u32, pixels: &mut [u32]) {
        match buffer.value_mask() {
            u32::MAX => self.walk(buffer, x, y, pixels, |pixel, word, _| *pixel = word.load(Relaxed)),
            mask => self
                .walk(buffer, x, y, pixels, |pixel, word, shift| *pixel = word.load(Relaxed) >> shift & mask),
        }
    }

    /// Writes pixels rightwards from (`x`, `y`), leaving alone the bits that are not the format's.
    pub fn write_row(&self, buffer: Buffer, x: u32, y: u32, pixels: &mut [u32]) {
        match buffer.value_mask() {
            u32::MAX => self.walk(buffer, x, y, pixels, |pixel, word, _| word.store(*pixel, Relaxed)),
            mask => self.walk(buffer, x, y, pixels, |pixel, word, shift| {
                word.store(word.load(Relaxed) & !(mask << shift) | (*pixel & mask) << shift, Relaxed);
            }),
        }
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
