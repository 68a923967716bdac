//! Groups of pixels in a frame or Z buffer.

use std::sync::atomic::AtomicU32;

use super::vector::Ints;
use crate::gs::memory::{BLOCK_WORDS, Buffer, PAGE_WORDS, VRAM_WORDS, Vram, swizzle};

/// Pixels across a page, in every format that can be drawn in.
const PAGE_WIDTH: usize = 64;
const GROUP_WORDS: usize = 8;

/// A buffer that starts on a page. `WIDE` promises that its pixels are whole words.
pub struct Surface<'a, const WIDE: bool> {
    groups: &'a [[AtomicU32; GROUP_WORDS]; VRAM_WORDS / GROUP_WORDS],
    buffer: Buffer,
    offsets: &'static [u16],
    top_offsets: &'static [u16; PAGE_WIDTH],
    flip: u32,
    /// 1 if a word holds two pixels, eight columns apart.
    halved: u32,
    value_mask: Ints,
}

/// The word at which a pair of rows starts.
#[derive(Clone, Copy)]
pub struct RowPair(u32);

/// A group's words, and how far up them its pixels lie.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub words: &'a [AtomicU32; GROUP_WORDS],
    shift: Ints,
}

impl<'a, const WIDE: bool> Surface<'a, WIDE> {
    #[inline(always)]
    pub fn new(vram: &'a Vram, buffer: Buffer) -> Self {
        let offsets = swizzle::page_offsets(buffer.psm);
        Self {
            groups: vram.words().as_chunks().0.first_chunk().expect("memory is whole groups"),
            buffer,
            offsets,
            top_offsets: offsets.first_chunk().expect("a page has a first row"),
            flip: swizzle::block_flip(buffer.psm),
            halved: u32::from(buffer.psm.storage_bits() == 16),
            value_mask: Ints::bits(buffer.value_mask()),
        }
    }

    #[inline(always)]
    pub fn is_halved(&self) -> bool {
        !WIDE && self.halved == 1
    }

    #[inline(always)]
    fn halved(&self) -> u32 {
        if WIDE { 0 } else { self.halved }
    }

    #[inline(always)]
    pub fn value_mask(&self) -> Ints {
        self.value_mask
    }

    /// X and Y use different bits of a pixel's offset in its page, so each can be looked up alone.
    #[inline(always)]
    pub fn row_pair(&self, y: i32) -> RowPair {
        let log_height = 5 + self.halved();
        let (page_row, row) = (y as u32 >> log_height, y as usize & ((1 << log_height) - 1));
        let page = self.buffer.base * BLOCK_WORDS + page_row * self.buffer.width * PAGE_WORDS;
        RowPair(page + (u32::from(self.offsets[row * PAGE_WIDTH]) >> self.halved()))
    }

    #[inline(always)]
    pub fn place(&self, RowPair(start): RowPair, x: i32) -> Place<'a> {
        let offset = u32::from(self.top_offsets[x as usize % PAGE_WIDTH]);
        let word =
            (start + x as u32 / PAGE_WIDTH as u32 * PAGE_WORDS + (offset >> self.halved())) ^ self.flip;
        let words = &self.groups[word as usize % VRAM_WORDS / GROUP_WORDS];
        Place { words, shift: Ints::bits((offset & self.halved()) * 16) }
    }

    #[inline(always)]
    pub fn read(&self, place: Place) -> Ints {
        let words = Ints::load(place.words);
        (if WIDE { words } else { words.shift_right(place.shift) }) & self.value_mask
    }

    /// Changes only the bits of each pixel that are set in `bits`.
    #[inline(always)]
    pub fn write(&self, place: Place, pixels: Ints, bits: Ints) {
        let (pixels, bits) = if WIDE {
            (pixels, bits)
        } else {
            (pixels.shift_left(place.shift), bits.shift_left(place.shift))
        };
        bits.choose(pixels, Ints::load(place.words)).store(place.words);
    }
}
