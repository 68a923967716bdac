//! Vectors of eight lanes, over which the GS's SIMD kernels are written once for every host.
//!
//! `plain` defines each basic operation, a lane at a time. `avx2` and `neon` give the same bits with the
//! host's instructions. This file builds the other operations from those.
//!
//! Not every x86-64 has AVX2, so vectors are used only inside a [`kernel`], which takes [`Instructions`] to run. Those are
//! what makes the operations here safe. Whatever works on vectors must be `#[inline(always)]`, closures included:
//! in a function that is not inlined into a kernel, each operation becomes a call.

#![allow(unsafe_code)]

#[cfg_attr(target_arch = "x86_64", path = "avx2.rs")]
#[cfg_attr(target_arch = "aarch64", path = "neon.rs")]
#[cfg_attr(not(any(target_arch = "x86_64", target_arch = "aarch64")), path = "plain.rs")]
mod host;
mod instructions;
#[cfg(all(test, any(target_arch = "x86_64", target_arch = "aarch64")))]
mod tests;

use std::ops::Not;
use std::sync::atomic::AtomicU32;

pub use self::host::{Doubles, Floats, Ints, prefetch};
pub use self::instructions::Instructions;
pub(crate) use self::instructions::kernel;

pub const LANES: usize = 8;

/// A bit for each of the first `count` lanes.
#[inline(always)]
pub fn first_lanes(count: usize) -> u8 {
    !(u32::MAX << count) as u8
}

/// The lanes whose bits are set, in order.
#[inline(always)]
pub fn lanes_in(chosen: u8) -> impl Iterator<Item = usize> {
    let lanes = &PACKINGS[usize::from(chosen)].from[..chosen.count_ones() as usize];
    lanes.iter().map(|&lane| usize::from(lane) % LANES)
}

impl Not for Ints {
    type Output = Self;
    #[inline(always)]
    fn not(self) -> Self {
        self ^ Self::mask(true)
    }
}

impl Ints {
    #[inline(always)]
    pub fn new(lanes: [i32; LANES]) -> Self {
        bytemuck::cast(lanes)
    }

    #[inline(always)]
    pub fn lanes(self) -> [i32; LANES] {
        bytemuck::cast(self)
    }

    /// One lane of a vector that is in memory.
    #[inline(always)]
    pub fn lane(&self, index: usize) -> i32 {
        bytemuck::cast_ref::<Self, [i32; LANES]>(self)[index % LANES]
    }

    #[inline(always)]
    pub fn set_lane(&mut self, index: usize, value: i32) {
        bytemuck::cast_mut::<Self, [i32; LANES]>(self)[index % LANES] = value;
    }

    /// Each lane's own number.
    #[inline(always)]
    pub fn numbers() -> Self {
        Self::new([0, 1, 2, 3, 4, 5, 6, 7])
    }

    /// Four 64-bit lanes.
    #[inline(always)]
    pub fn wide(lanes: [u64; 4]) -> Self {
        bytemuck::cast(lanes)
    }

    /// Every bit set, or none.
    #[inline(always)]
    pub fn mask(set: bool) -> Self {
        Self::splat(-i32::from(set))
    }

    #[inline(always)]
    pub fn bits(bits: u32) -> Self {
        Self::splat(bits as i32)
    }

    /// The same low and high half in every lane.
    #[inline(always)]
    pub fn halves(low: i16, high: i16) -> Self {
        Self::splat(i32::from(low as u16) | i32::from(high) << 16)
    }

    /// The floats that have these bits.
    #[inline(always)]
    pub fn as_floats(self) -> Floats {
        bytemuck::cast(self)
    }

    /// `yes` in the bits that are set, and `no` in the others.
    #[inline(always)]
    pub fn choose(self, yes: Self, no: Self) -> Self {
        (yes & self) | self.clears(no)
    }

    /// Which lanes are at least `start` and less than `end`.
    #[inline(always)]
    pub fn between(self, start: i32, end: i32) -> Self {
        Self::splat(start).exceeds(self).clears(Self::splat(end).exceeds(self))
    }

    /// The quotient, rounded down. Neither operand may be negative, and their sum must be below 2^24. Then
    /// a float is precise enough not to round a quotient up to the next whole number.
    #[inline(always)]
    pub fn divide_small(self, divisor: Self) -> Self {
        (self.to_floats() / divisor.to_floats()).truncate()
    }

    /// The numbers of the lanes whose bits are set in `chosen`, in order from the first lane.
    #[inline(always)]
    pub fn numbers_of(chosen: u8) -> Self {
        Self::from_bytes(&PACKINGS[usize::from(chosen)].from)
    }

    /// For each chosen lane, how many chosen ones come before it.
    #[inline(always)]
    pub fn ranks_of(chosen: u8) -> Self {
        Self::from_bytes(&PACKINGS[usize::from(chosen)].to)
    }

    /// Moves the chosen lanes to the front.
    #[inline(always)]
    pub fn pack(self, chosen: u8) -> Self {
        self.look_up(Self::numbers_of(chosen))
    }

    /// Moves the lanes at the front out to the chosen ones. This undoes [`Ints::pack`].
    #[inline(always)]
    pub fn spread(self, chosen: u8) -> Self {
        self.look_up(Self::ranks_of(chosen))
    }

    #[inline(always)]
    pub fn load(words: &[AtomicU32; LANES]) -> Self {
        // SAFETY: the reference covers the 32 bytes. No other thread is using them: threads draw different
        // bands, and only of batches whose pixels share no memory.
        unsafe { words.as_ptr().cast::<Self>().read_unaligned() }
    }

    #[inline(always)]
    pub fn store(self, words: &[AtomicU32; LANES]) {
        // SAFETY: as for `load`; atomics may be written through a shared reference.
        unsafe { words.as_ptr().cast_mut().cast::<Self>().write_unaligned(self) }
    }
}

impl Floats {
    #[inline(always)]
    pub fn to_bits(self) -> Ints {
        bytemuck::cast(self)
    }

    #[inline(always)]
    pub fn abs(self) -> Self {
        (self.to_bits() & Ints::splat(i32::MAX)).as_floats()
    }

    /// These in the lanes of `mask`, and `other` in the rest.
    #[inline(always)]
    pub fn where_else(self, mask: Ints, other: Self) -> Self {
        mask.choose(self.to_bits(), other.to_bits()).as_floats()
    }

    #[inline(always)]
    pub fn look_up(self, lanes: Ints) -> Self {
        self.to_bits().look_up(lanes).as_floats()
    }
}

impl Doubles {
    /// The first four lanes' bits, and the last four's, as 64-bit lanes.
    #[inline(always)]
    pub fn to_bits(self) -> [Ints; 2] {
        bytemuck::cast(self)
    }

    /// Keeps only these bits of each lane.
    #[inline(always)]
    pub fn masked(self, bits: u64) -> Self {
        let [first, last] = self.to_bits();
        bytemuck::cast([first & Ints::splat_wide(bits), last & Ints::splat_wide(bits)])
    }
}

/// How some chosen lanes move to the front of a vector.
#[derive(Clone, Copy)]
struct Packing {
    /// For each lane at the front, the lane that it comes from.
    from: [u8; LANES],
    /// For each chosen lane, the lane that it goes to.
    to: [u8; LANES],
}

/// By a bit for each chosen lane.
static PACKINGS: [Packing; 1 << LANES] = {
    let mut packings = [Packing { from: [0; LANES], to: [0; LANES] }; 1 << LANES];
    let mut index = 0;
    while index < LANES << LANES {
        let (chosen, lane) = (index / LANES, index % LANES);
        if chosen >> lane & 1 == 1 {
            let earlier = (chosen % (1 << lane)).count_ones();
            packings[chosen].from[earlier as usize] = lane as u8;
            packings[chosen].to[lane] = earlier as u8;
        }
        index += 1;
    }
    packings
};

/// 32 bits, any value of which is valid.
pub trait Word {}
impl Word for AtomicU32 {}
impl Word for i32 {}

/// Words to gather from.
pub struct Table<'a, T> {
    words: &'a [T],
    last: Ints,
}

impl<T> Copy for Table<'_, T> {}
impl<T> Clone for Table<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<'a, T> Table<'a, T> {
    #[inline(always)]
    pub fn new(words: &'a [T]) -> Self {
        let last =
            i32::try_from(words.len()).ok().filter(|&length| length > 1).expect("a table of sane length") - 1;
        Self { words, last: Ints::splat(last) }
    }

    #[inline(always)]
    pub fn words(self) -> &'a [T] {
        self.words
    }
}

/// The lanes of some vectors. They go by way of memory, which is quicker than taking them out one by one. Storing all of
/// the vectors first lets the host overlap their loads.
///
/// Loads cannot take their words straight from a store that crosses a cache line, hence the alignment.
#[repr(align(32))]
struct Indices<const N: usize>([[u32; LANES]; N]);

impl<const N: usize> Indices<N> {
    /// Each is held to `last`.
    #[inline(always)]
    fn new(vectors: [Ints; N], last: Ints) -> Self {
        let mut lanes = [[0; LANES]; N];
        for (lanes, vector) in lanes.iter_mut().zip(&vectors) {
            *lanes = bytemuck::cast(vector.min_unsigned(last));
        }
        Self(lanes)
    }

    /// The compiler then has to load each where it is used.
    #[inline(always)]
    fn in_memory(&self) -> &[[u32; LANES]; N] {
        std::hint::black_box(&self.0)
    }
}

impl<'a, T: Word> Table<'a, T> {
    /// So many words from each index on.
    ///
    /// # Safety
    /// They must all be inside the table.
    #[inline(always)]
    unsafe fn places<const WORDS: usize>(self, indices: &[u32; LANES]) -> [&'a [i32; WORDS]; LANES] {
        let mut places = [&[0; WORDS]; LANES];
        for (place, &index) in places.iter_mut().zip(indices) {
            // SAFETY: the table is of 32-bit words. Textures are not decoded while a batch that samples them is drawn.
            *place = unsafe { &*self.words.as_ptr().add(index as usize).cast() };
        }
        places
    }

    /// The words that the lanes of each vector number. A lane out of range gets the last.
    #[inline(always)]
    pub fn gather<const N: usize>(self, mut vectors: [Ints; N]) -> [Ints; N] {
        let indices = Indices::new(vectors, self.last);
        for (vector, indices) in vectors.iter_mut().zip(indices.in_memory()) {
            // SAFETY: no index is past the last word.
            *vector = Ints::from_words(unsafe { self.places(indices) });
        }
        vectors
    }
}

/// A [`Table`] of rows, to read two words from each of two rows.
pub struct Grid<'a, T> {
    /// From the first row on, and from the second.
    rows: [Table<'a, T>; 2],
    /// The last word that has another after it in both.
    last: Ints,
}

impl<'a, T: Word> Grid<'a, T> {
    /// With only one row, that stands in for the next too.
    #[inline(always)]
    pub fn new(words: &'a [T], pitch: usize) -> Self {
        let lower = Table::new(if words.len() > pitch { &words[pitch..] } else { words });
        Self { rows: [Table::new(words), lower], last: lower.last - Ints::splat(1) }
    }

    /// All of its words.
    #[inline(always)]
    pub fn table(&self) -> Table<'a, T> {
        self.rows[0]
    }

    /// [`Ints::weigh_word_pairs`] for the pairs that start at each index, and for those below them.
    #[inline(always)]
    pub fn weigh_squares(&self, upper_left: Ints, weights: Ints) -> [[Ints; 2]; 2] {
        let indices = Indices::new([upper_left], self.last);
        let [indices] = indices.in_memory();
        // SAFETY: a table has at least two words, and no index is past the last but one of the shorter table.
        let (upper, lower) = unsafe { (self.rows[0].places(indices), self.rows[1].places(indices)) };
        [Ints::weigh_word_pairs(upper, weights), Ints::weigh_word_pairs(lower, weights)]
    }
}
