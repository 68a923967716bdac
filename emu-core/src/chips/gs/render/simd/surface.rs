//! Groups of pixels in a frame or Z buffer.

use std::sync::atomic::AtomicU32;

use ps2_hw::gs::{Psm, WIDTH_UNIT};

use super::GROUP_WIDTH;
use crate::chips::gs::memory::{BLOCK_WORDS, Buffer, COORDINATES, PAGE_WORDS, VRAM_WORDS, Vram, swizzle};
use crate::chips::gs::vector::{Ints, LANES};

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

/// Offsets for vectors to look up. A word's place in a band's first page is the sum of an entry of
/// each table: by its X in steps of 4 and of 32, and by its Y in steps of 2 and of 16.
const fn partial_offsets(psm: Psm) -> [[i32; LANES]; 4] {
    let mut tables = [[0; LANES]; 4];
    let mut entry = 0;
    while entry < 4 * LANES {
        let (table, index) = (entry / LANES, (entry % LANES) as u32);
        let (x, y) = [(4 * index, 0), (32 * (index % 2), 0), (0, 2 * index), (0, 16 * (index % 2))][table];
        tables[table][index as usize] = (swizzle::offset(psm, x, y) * psm.bits() / 32) as i32;
        entry += 1;
    }
    tables
}

static PARTIAL_OFFSETS: [[[i32; LANES]; 4]; 3] =
    [partial_offsets(Psm::Ct32), partial_offsets(Psm::Ct16), partial_offsets(Psm::Ct16S)];

/// A buffer that starts on a page. `WIDE` promises that its pixels are whole words.
pub struct Surface<'a, const WIDE: bool> {
    groups: &'a [[AtomicU32; GROUP_WORDS]; GROUPS],
    /// Words to the first page, and from one row of pages to the next.
    base: u32,
    pitch: u32,
    offsets: &'static [u16],
    top_groups: &'static [u16; GROUPS_ACROSS],
    partial_offsets: &'static [[i32; LANES]; 4],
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
            partial_offsets: &PARTIAL_OFFSETS[layout],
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
        let across = self.top_groups[x as usize / GROUP_WIDTH as usize % GROUPS_ACROSS];
        ((start + u32::from(across)) ^ self.flip) as usize / GROUP_WORDS % GROUPS
    }

    /// The group that has this number, and whose pixels start at `x`.
    #[inline(always)]
    pub fn at(&self, index: usize, x: i32) -> PixelsAt<'a> {
        PixelsAt { words: &self.groups[index % GROUPS], shift: (x as u32 >> 3 & self.halved()) * 16 }
    }

    #[inline(always)]
    pub fn place(&self, row_pair: RowPair, x: i32) -> PixelsAt<'a> {
        self.at(self.index(row_pair, x), x)
    }

    /// The numbers of eight groups in the band that starts with `top`. Y counts from there.
    #[inline(always)]
    pub fn indices(&self, RowPair(top): RowPair, x: Ints, y: Ints) -> Ints {
        // With a table that is known, the compiler does this once for the frame and Z.
        let [fine_x, coarse_x, fine_y, coarse_y] =
            if WIDE { &PARTIAL_OFFSETS[0] } else { self.partial_offsets };
        let across = Ints::new(*fine_x).look_up(x.shr::<2>()) + Ints::new(*coarse_x).look_up(x.shr::<5>());
        let down = Ints::new(*fine_y).look_up(y.shr::<1>()) + Ints::new(*coarse_y).look_up(y.shr::<4>());
        let page = x.shr::<{ WIDTH_UNIT.ilog2() as i32 }>() * Ints::bits(PAGE_WORDS);
        let word = (across + down + page + Ints::bits(top)) ^ Ints::bits(self.flip);
        word.shr::<{ GROUP_WORDS.ilog2() as i32 }>()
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
