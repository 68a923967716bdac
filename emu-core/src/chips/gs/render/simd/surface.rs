//! Groups of pixels in a frame or Z buffer.

use std::sync::atomic::AtomicU32;

use ps2_hw::gs::{Psm, WIDTH_UNIT};

use super::GROUP_WIDTH;
use crate::chips::gs::memory::{BLOCK_WORDS, Buffer, COORDINATES, PAGE_WORDS, VRAM_WORDS, Vram, swizzle};
use crate::chips::gs::render::coverage::BAND_ROWS;
use crate::chips::gs::vector::Ints;

const GROUP_WORDS: usize = 8;
const GROUPS: usize = VRAM_WORDS / GROUP_WORDS;
const GROUPS_ACROSS: usize = COORDINATES as usize / GROUP_WIDTH as usize;

/// The first word of each group along a buffer's top. X and Y use different bits of a word's
/// address within its page, so this serves every row.
const fn top_groups(psm: Psm) -> [u16; GROUPS_ACROSS] {
    let mut words = [0; GROUPS_ACROSS];
    let mut index = 0;
    while index < GROUPS_ACROSS {
        let x = index as u32 * GROUP_WIDTH as u32;
        words[index] =
            (x / WIDTH_UNIT * PAGE_WORDS + swizzle::offset(psm, x % WIDTH_UNIT, 0) * psm.bits() / 32) as u16;
        index += 1;
    }
    words
}

static TOP_GROUPS: [[u16; GROUPS_ACROSS]; 3] =
    [top_groups(Psm::Ct32), top_groups(Psm::Ct16), top_groups(Psm::Ct16S)];

/// Words from the top of a band to each of its pairs of rows. A band lies within one row of pages.
const fn band_rows(psm: Psm) -> [u16; BAND_ROWS / 2] {
    let mut words = [0; BAND_ROWS / 2];
    let mut pair = 0;
    while pair < words.len() {
        words[pair] = (swizzle::offset(psm, 0, 2 * pair as u32) * psm.bits() / 32) as u16;
        pair += 1;
    }
    words
}

static BAND_ROW_PAIRS: [[u16; BAND_ROWS / 2]; 3] =
    [band_rows(Psm::Ct32), band_rows(Psm::Ct16), band_rows(Psm::Ct16S)];

/// A buffer that starts on a page. `WIDE` promises that its pixels are whole words.
pub struct Surface<'a, const WIDE: bool> {
    groups: &'a [[AtomicU32; GROUP_WORDS]; GROUPS],
    /// Words to the first page, and from one row of pages to the next.
    base: u32,
    pitch: u32,
    offsets: &'static [u16],
    top_groups: &'static [u16; GROUPS_ACROSS],
    band_rows: &'static [u16; BAND_ROWS / 2],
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
pub struct PixelsAt<'a> {
    pub words: &'a [AtomicU32; GROUP_WORDS],
    shift: u32,
}

impl<'a, const WIDE: bool> Surface<'a, WIDE> {
    #[inline(always)]
    pub fn new(vram: &'a Vram, buffer: Buffer) -> Self {
        let layout = match buffer.psm {
            Psm::Ct16 | Psm::Z16 if !WIDE => 1,
            Psm::Ct16S | Psm::Z16S if !WIDE => 2,
            _ => 0,
        };
        Self {
            groups: vram.words().as_chunks().0.first_chunk().expect("memory is whole groups"),
            base: buffer.base * BLOCK_WORDS,
            pitch: buffer.width * PAGE_WORDS,
            offsets: swizzle::page_offsets(if layout == 0 { Psm::Ct32 } else { buffer.psm }),
            top_groups: &TOP_GROUPS[layout],
            band_rows: &BAND_ROW_PAIRS[layout],
            flip: swizzle::block_flip(buffer.psm),
            halved: u32::from(layout != 0),
            value_mask: Ints::bits(buffer.value_mask()),
        }
    }

    #[inline(always)]
    pub fn is_halved(&self) -> bool {
        self.halved() == 1
    }

    #[inline(always)]
    fn halved(&self) -> u32 {
        if WIDE { 0 } else { self.halved }
    }

    #[inline(always)]
    pub fn value_mask(&self) -> Ints {
        self.value_mask
    }

    #[inline(always)]
    pub fn row_pair(&self, y: i32) -> RowPair {
        let log_height = Psm::Ct32.page_size().1.ilog2() + self.halved();
        let (page_row, row) = (y as u32 >> log_height, y as u32 & ((1 << log_height) - 1));
        RowPair(
            self.base
                + page_row * self.pitch
                + (u32::from(self.offsets[(row * WIDTH_UNIT) as usize]) >> self.halved()),
        )
    }

    #[inline(always)]
    fn index(&self, RowPair(start): RowPair, x: i32) -> usize {
        let top_groups = if WIDE { &TOP_GROUPS[0] } else { self.top_groups };
        let across = top_groups[x as usize / GROUP_WIDTH as usize % GROUPS_ACROSS];
        ((start + u32::from(across)) ^ self.flip) as usize / GROUP_WORDS % GROUPS
    }

    #[inline(always)]
    fn at(&self, index: usize, x: i32) -> PixelsAt<'a> {
        PixelsAt { words: &self.groups[index], shift: (x as u32 >> 3 & self.halved()) * 16 }
    }

    #[inline(always)]
    pub fn place(&self, row_pair: RowPair, x: i32) -> PixelsAt<'a> {
        self.at(self.index(row_pair, x), x)
    }

    /// The group at `x` in a pair of rows of the band that starts with `top`.
    #[inline(always)]
    pub fn place_in_band(&self, RowPair(top): RowPair, pair: usize, x: i32) -> PixelsAt<'a> {
        // Whole words have only one layout, and a table that is known needs no register.
        let rows = if WIDE { &BAND_ROW_PAIRS[0] } else { self.band_rows };
        self.place(RowPair(top + u32::from(rows[pair])), x)
    }

    /// The two groups from an X that is a multiple of 8.
    #[inline(always)]
    pub fn column(&self, row_pair: RowPair, x: i32) -> [PixelsAt<'a>; 2] {
        let index = self.index(row_pair, x) & !1;
        [self.at(index, x), self.at(index + 1, x)]
    }

    #[inline(always)]
    pub fn read(&self, place: PixelsAt) -> Ints {
        let words = Ints::load(place.words);
        (if WIDE { words } else { words.shift_right(Ints::bits(place.shift)) }) & self.value_mask
    }

    /// Changes only the bits of each pixel that are set in `bits`.
    #[inline(always)]
    pub fn write(&self, place: PixelsAt, mut pixels: Ints, mut bits: Ints) {
        if !WIDE {
            pixels = pixels.shift_left(Ints::bits(place.shift));
            bits = bits.shift_left(Ints::bits(place.shift));
        }
        bits.choose(pixels, Ints::load(place.words)).store(place.words);
    }
}
