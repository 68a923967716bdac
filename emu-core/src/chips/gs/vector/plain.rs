//! The definition of each basic operation. Hosts with neither AVX2 nor NEON run it as it stands.
//!
//! Integer arithmetic wraps. A comparison gives a mask: all of a lane's bits where it holds, and none elsewhere.

use std::array::from_fn;
use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Sub};

use bytemuck::{Pod, Zeroable, cast};

/// Eight 32-bit lanes. Methods that end in `16` see sixteen halves, and those in `wide` four 64-bit lanes.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub struct Ints([i32; 8]);

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub struct Floats([f32; 8]);

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub struct Doubles([f64; 8]);

/// Whether this processor can run the kernels.
pub fn is_supported() -> bool {
    true
}

/// Starts to bring a value into the nearest cache.
pub fn prefetch<T>(_value: *const T) {}

/// Defines methods that combine two vectors lane by lane, with the lanes seen as the array that is named.
macro_rules! binary {
    ($lanes:ty: $($(#[$doc:meta])* $visibility:vis fn $name:ident($a:ident, $b:ident) $lane:block)*) => {$(
        $(#[$doc])*
        $visibility fn $name(self, other: Self) -> Self {
            let (these, others): ($lanes, $lanes) = (cast(self), cast(other));
            cast::<$lanes, Self>(from_fn(|index| {
                let ($a, $b) = (these[index], others[index]);
                $lane
            }))
        }
    )*};
}

macro_rules! operators {
    ($type:ty, $lanes:ty: $($operator:ident $name:ident($a:ident, $b:ident) $lane:block)*) => {$(
        impl $operator for $type {
            type Output = Self;
            binary! { $lanes: fn $name($a, $b) $lane }
        }
    )*};
}

operators! { Ints, [i32; 8]:
    Add add(a, b) { a.wrapping_add(b) }
    Sub sub(a, b) { a.wrapping_sub(b) }
    Mul mul(a, b) { a.wrapping_mul(b) }
    BitAnd bitand(a, b) { a & b }
    BitOr bitor(a, b) { a | b }
    BitXor bitxor(a, b) { a ^ b }
}

operators! { Floats, [f32; 8]:
    Add add(a, b) { a + b }
    Sub sub(a, b) { a - b }
    Mul mul(a, b) { a * b }
    Div div(a, b) { a / b }
}

operators! { Doubles, [f64; 8]:
    Add add(a, b) { a + b }
    Sub sub(a, b) { a - b }
    Mul mul(a, b) { a * b }
    Div div(a, b) { a / b }
}

impl Ints {
    binary! { [i32; 8]:
        /// `other`, without the bits that are set here.
        pub fn clears(a, b) { !a & b }
        pub fn equals(a, b) { -i32::from(a == b) }
        pub fn exceeds(a, b) { -i32::from(a > b) }
        pub fn min(a, b) { a.min(b) }
        pub fn max(a, b) { a.max(b) }
        /// As in the other shifts by lane, hosts agree only on counts from 0 to 127.
        pub fn shift_left(a, b) { a.unbounded_shl(b as u32) }
        pub fn shift_right_signed(a, b) { a.unbounded_shr(b as u32) }
        /// The sum of the products of each lane's signed halves.
        pub fn dot16(a, b) { (i32::from(a as i16) * i32::from(b as i16)).wrapping_add((a >> 16) * (b >> 16)) }
    }

    binary! { [u32; 8]:
        pub fn min_unsigned(a, b) { a.min(b) }
        pub fn shift_right(a, b) { a.unbounded_shr(b) }
        /// This one's low halves with `other`'s high halves.
        pub fn with_high(a, b) { a & 0xffff | b & 0xffff_0000 }
    }

    binary! { [u64; 4]:
        pub fn add_wide(a, b) { a.wrapping_add(b) }
    }

    binary! { [i16; 16]:
        pub fn add16(a, b) { a.wrapping_add(b) }
        pub fn sub16(a, b) { a.wrapping_sub(b) }
        pub fn saturating_sub16(a, b) { a.saturating_sub(b) }
        pub fn mul16(a, b) { a.wrapping_mul(b) }
        /// The upper half of the signed product.
        pub fn mul16_high(a, b) { ((i32::from(a) * i32::from(b)) >> 16) as i16 }
        /// Multiplies by `other`, which must be -1, 0 or 1.
        pub fn times_sign16(a, b) { a.wrapping_mul(b) }
        pub fn min16(a, b) { a.min(b) }
        pub fn max16(a, b) { a.max(b) }
    }

    pub fn splat(value: i32) -> Self {
        Self([value; 8])
    }

    pub fn splat_wide(value: u64) -> Self {
        cast([value; 4])
    }

    pub fn from_bytes(bytes: &[u8; 8]) -> Self {
        Self(bytes.map(i32::from))
    }

    /// From words that each lie apart.
    pub fn from_words(words: [&[i32; 1]; 8]) -> Self {
        Self(words.map(|&[word]| word))
    }

    /// For pairs of words that each lie apart, the weighted sums of their even bytes and of their odd ones. Each half
    /// of `weights` has the first word's weight in its low byte, and the second's in its high. None is above 64.
    pub fn weigh_word_pairs(pairs: [&[i32; 2]; 8], weights: Self) -> [Self; 2] {
        let bytes: [[[u8; 4]; 2]; 8] = cast(pairs.map(|&pair| pair));
        let weights: [[u8; 2]; 16] = cast(weights);
        [0, 1].map(|parity| {
            let sums: [u16; 16] = from_fn(|half| {
                let [first, second] = bytes[half / 2].map(|word| u16::from(word[2 * (half % 2) + parity]));
                first * u16::from(weights[half][0]) + second * u16::from(weights[half][1])
            });
            cast(sums)
        })
    }

    /// Transposes: each row goes to one lane of the four vectors.
    pub fn columns(rows: [&[i32; 4]; 8]) -> [Self; 4] {
        from_fn(|column| Self(rows.map(|row| row[column])))
    }

    /// Undoes [`Ints::columns`].
    pub fn rows(columns: [Self; 4]) -> [[i32; 4]; 8] {
        from_fn(|row| columns.map(|column| column.0[row]))
    }

    pub fn is_zero(self) -> bool {
        self.0 == [0; 8]
    }

    /// A bit for each lane that is negative, with the first lane's lowest.
    pub fn signs(self) -> u8 {
        (0..8).map(|lane| u8::from(self.0[lane] < 0) << lane).sum()
    }

    /// For each lane of `other`, the lane of this that its low three bits number.
    pub fn look_up(self, other: Self) -> Self {
        Self(other.0.map(|lane| self.0[lane as usize % 8]))
    }

    pub fn abs(self) -> Self {
        Self(self.0.map(i32::wrapping_abs))
    }

    pub fn shl<const BITS: i32>(self) -> Self {
        self.shift_left(Self::splat(BITS))
    }

    pub fn shr<const BITS: i32>(self) -> Self {
        self.shift_right(Self::splat(BITS))
    }

    pub fn sar<const BITS: i32>(self) -> Self {
        self.shift_right_signed(Self::splat(BITS))
    }

    pub fn shl_wide<const BITS: i32>(self) -> Self {
        cast(cast::<Self, [u64; 4]>(self).map(|lane| lane << BITS))
    }

    pub fn shl16<const BITS: i32>(self) -> Self {
        cast(cast::<Self, [u16; 16]>(self).map(|half| half << BITS))
    }

    pub fn shr16<const BITS: i32>(self) -> Self {
        cast(cast::<Self, [u16; 16]>(self).map(|half| half >> BITS))
    }

    pub fn sar16<const BITS: i32>(self) -> Self {
        cast(cast::<Self, [i16; 16]>(self).map(|half| half >> BITS))
    }

    /// Each lane's low half in both of its halves.
    pub fn both_low(self) -> Self {
        self.with_high(self.shl::<16>())
    }

    /// Each lane's high half in both of its halves.
    pub fn both_high(self) -> Self {
        self.shr::<16>().with_high(self)
    }

    /// This one's lanes 0, 1, 4 and 5, which are a group's upper row, and `other`'s in its lower row.
    pub fn above(self, other: Self) -> Self {
        Self(from_fn(|lane| if lane & 2 == 0 { self.0[lane] } else { other.0[lane] }))
    }

    /// Two groups with their upper rows from this and their lower from `other`. The first takes lanes 0, 1, 4 and 5 of
    /// each, and the second the rest.
    pub fn interleave_pairs(self, other: Self) -> [Self; 2] {
        let group = |first: usize| from_fn(|lane| [self, other][lane / 2 % 2].0[(lane & !2) + first]);
        [Self(group(0)), Self(group(2))]
    }

    /// A group made of the upper words of two rows of four 64-bit lanes.
    pub fn upper_words_above(self, other: Self) -> Self {
        let (upper, lower) = (self.0, other.0);
        Self([upper[1], upper[3], lower[1], lower[3], upper[5], upper[7], lower[5], lower[7]])
    }

    pub fn to_floats(self) -> Floats {
        Floats(self.0.map(|lane| lane as f32))
    }

    pub fn to_doubles(self) -> Doubles {
        Doubles(self.0.map(f64::from))
    }
}

impl Floats {
    binary! { [f32; 8]:
        /// As in `max`, hosts differ on NaN, and on which of two zeros they give.
        pub fn min(a, b) { a.min(b) }
        pub fn max(a, b) { a.max(b) }
    }

    pub fn splat(value: f32) -> Self {
        Self([value; 8])
    }

    pub fn equals(self, other: Self) -> Ints {
        Ints(from_fn(|lane| -i32::from(self.0[lane] == other.0[lane])))
    }

    pub fn exceeds(self, other: Self) -> Ints {
        Ints(from_fn(|lane| -i32::from(self.0[lane] > other.0[lane])))
    }

    /// Rounds towards zero. Hosts differ on a result that does not fit.
    pub fn truncate(self) -> Ints {
        Ints(self.0.map(|lane| lane as i32))
    }

    /// Rounds down and saturates to 16 signed bits. A quiet NaN gives the least value.
    pub fn floor_to_i16(self) -> Ints {
        Ints(self.0.map(|lane| if lane.is_nan() { i16::MIN } else { lane.floor() as i16 }.into()))
    }

    pub fn to_doubles(self) -> Doubles {
        Doubles(self.0.map(f64::from))
    }
}

impl Doubles {
    pub fn splat(value: f64) -> Self {
        Self([value; 8])
    }

    pub fn to_floats(self) -> Floats {
        Floats(self.0.map(|lane| lane as f32))
    }

    /// The low 32 of each lane's bits.
    pub fn low_words(self) -> Ints {
        Ints(self.0.map(|lane| lane.to_bits() as i32))
    }
}
