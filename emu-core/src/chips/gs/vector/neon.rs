//! The operations of `plain.rs` in NEON. A vector is two registers, or four for doubles.

use std::arch::aarch64::*;
use std::array::from_fn;
use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Sub};

use bytemuck::{Pod, Zeroable, cast};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub struct Ints([int32x4_t; 2]);

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub struct Floats([float32x4_t; 2]);

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub struct Doubles([float64x2_t; 4]);

pub fn is_supported() -> bool {
    std::arch::is_aarch64_feature_detected!("neon")
}

#[inline(always)]
pub fn prefetch<T>(value: *const T) {
    // SAFETY: a prefetch does nothing that a program can see, whatever its address.
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) value, options(nostack, preserves_flags, readonly));
    }
}

/// Defines functions whose bodies are NEON instructions that touch no memory.
macro_rules! instructions {
    ($($visibility:vis fn $name:ident $(<const $constant:ident>)? ($($parameters:tt)*)
        -> $result:ty $body:block)*) => {$(
        #[inline(always)]
        $visibility fn $name $(<const $constant: i32>)? ($($parameters)*) -> $result {
            // SAFETY: the processor has NEON (see the parent module), and only registers are used.
            unsafe { $body }
        }
    )*};
}

/// Applies an instruction to each register of some vectors, seen as whatever lanes the instruction takes.
macro_rules! each {
    ($instruction:expr, $($vector:expr),+) => {
        from_fn(|index| cast($instruction($(cast($vector.0[index])),+)))
    };
}

/// Defines methods that are one instruction on each pair of registers.
macro_rules! binary {
    ($($visibility:vis $name:ident = $instruction:ident;)*) => {
        instructions! {$(
            $visibility fn $name(self, other: Self) -> Self { Self(each!($instruction, self, other)) }
        )*}
    };
}

macro_rules! operators {
    ($type:ty: $($operator:ident $name:ident = $instruction:ident;)*) => {$(
        impl $operator for $type {
            type Output = Self;
            binary! { $name = $instruction; }
        }
    )*};
}

operators! { Ints:
    Add add = vaddq_s32;
    Sub sub = vsubq_s32;
    Mul mul = vmulq_s32;
    BitAnd bitand = vandq_s32;
    BitOr bitor = vorrq_s32;
    BitXor bitxor = veorq_s32;
}

operators! { Floats:
    Add add = vaddq_f32;
    Sub sub = vsubq_f32;
    Mul mul = vmulq_f32;
    Div div = vdivq_f32;
}

operators! { Doubles:
    Add add = vaddq_f64;
    Sub sub = vsubq_f64;
    Mul mul = vmulq_f64;
    Div div = vdivq_f64;
}

instructions! {
    fn products16(a: int16x8_t, b: int16x8_t) -> [int32x4_t; 2] {
        [vmull_s16(vget_low_s16(a), vget_low_s16(b)), vmull_high_s16(a, b)]
    }

    fn high_products16(a: int16x8_t, b: int16x8_t) -> int16x8_t {
        let [first, last] = products16(a, b);
        vuzp2q_s16(cast(first), cast(last))
    }

    fn summed_products16(a: int16x8_t, b: int16x8_t) -> int32x4_t {
        let [first, last] = products16(a, b);
        vpaddq_s32(first, last)
    }

    fn transpose(rows: [int32x4_t; 4]) -> [int32x4_t; 4] {
        let [a, b, c, d] = rows;
        let left = [vzip1q_s32(a, c), vzip1q_s32(b, d)];
        let right = [vzip2q_s32(a, c), vzip2q_s32(b, d)];
        [
            vzip1q_s32(left[0], left[1]),
            vzip2q_s32(left[0], left[1]),
            vzip1q_s32(right[0], right[1]),
            vzip2q_s32(right[0], right[1]),
        ]
    }
}

impl Ints {
    binary! {
        pub equals = vceqq_s32;
        pub exceeds = vcgtq_s32;
        pub min = vminq_s32;
        pub max = vmaxq_s32;
        pub min_unsigned = vminq_u32;
        pub shift_left = vshlq_s32;
        pub add_wide = vaddq_s64;
        pub add16 = vaddq_s16;
        pub sub16 = vsubq_s16;
        pub saturating_sub16 = vqsubq_s16;
        pub mul16 = vmulq_s16;
        pub times_sign16 = vmulq_s16;
        pub min16 = vminq_s16;
        pub max16 = vmaxq_s16;
        pub upper_words_above = vuzp2q_s32;
    }

    #[inline(always)]
    pub fn mul16_high(self, other: Self) -> Self {
        Self(each!(high_products16, self, other))
    }

    #[inline(always)]
    pub fn dot16(self, other: Self) -> Self {
        Self(each!(summed_products16, self, other))
    }

    #[inline(always)]
    pub fn from_words(words: [&[i32; 1]; 8]) -> Self {
        cast(words.map(|&word| word))
    }

    #[inline(always)]
    pub fn columns(rows: [&[i32; 4]; 8]) -> [Self; 4] {
        let first = transpose(from_fn(|row| cast(*rows[row])));
        let last = transpose(from_fn(|row| cast(*rows[row + 4])));
        from_fn(|column| Self([first[column], last[column]]))
    }

    #[inline(always)]
    pub fn rows(columns: [Self; 4]) -> [[i32; 4]; 8] {
        let first = transpose(from_fn(|column| columns[column].0[0]));
        let last = transpose(from_fn(|column| columns[column].0[1]));
        cast([first, last])
    }

    instructions! {
        pub fn splat(value: i32) -> Self { Self([vdupq_n_s32(value); 2]) }
        pub fn splat_wide(value: u64) -> Self { cast([vdupq_n_u64(value); 2]) }
        pub fn clears(self, other: Self) -> Self { Self(each!(vbicq_s32, other, self)) }
        pub fn is_zero(self) -> bool { vmaxvq_u32(cast(vorrq_s32(self.0[0], self.0[1]))) == 0 }
        pub fn abs(self) -> Self { Self(each!(vabsq_s32, self)) }
        pub fn shl<const BITS>(self) -> Self { Self(each!(vshlq_n_s32::<BITS>, self)) }
        pub fn shr<const BITS>(self) -> Self { Self(each!(vshrq_n_u32::<BITS>, self)) }
        pub fn sar<const BITS>(self) -> Self { Self(each!(vshrq_n_s32::<BITS>, self)) }
        pub fn shl_wide<const BITS>(self) -> Self { Self(each!(vshlq_n_s64::<BITS>, self)) }
        pub fn shl16<const BITS>(self) -> Self { Self(each!(vshlq_n_s16::<BITS>, self)) }
        pub fn shr16<const BITS>(self) -> Self { Self(each!(vshrq_n_u16::<BITS>, self)) }
        pub fn sar16<const BITS>(self) -> Self { Self(each!(vshrq_n_s16::<BITS>, self)) }
        pub fn with_high(self, other: Self) -> Self {
            Self(each!(vbslq_s32, Self::splat(0xffff), self, other))
        }
        pub fn both_low(self) -> Self { Self(each!(vtrn1q_s16, self, self)) }
        pub fn both_high(self) -> Self { Self(each!(vtrn2q_s16, self, self)) }
        pub fn above(self, other: Self) -> Self { Self(each!(vcopyq_laneq_s64::<1, 1>, self, other)) }
        pub fn interleave_pairs(self, other: Self) -> [Self; 2] {
            [Self(each!(vzip1q_s64, self, other)), Self(each!(vzip2q_s64, self, other))]
        }
        pub fn to_floats(self) -> Floats { Floats(each!(vcvtq_f32_s32, self)) }

        // A shift to the right is one to the left by a negative count.
        pub fn shift_right(self, other: Self) -> Self {
            Self(each!(vshlq_u32, self, Self::splat(0) - other))
        }
        pub fn shift_right_signed(self, other: Self) -> Self {
            Self(each!(vshlq_s32, self, Self::splat(0) - other))
        }

        pub fn from_bytes(bytes: &[u8; 8]) -> Self {
            let halves = vmovl_u8(cast(*bytes));
            cast([vmovl_u16(vget_low_u16(halves)), vmovl_high_u16(halves)])
        }

        pub fn weigh_word_pairs(pairs: [&[i32; 2]; 8], weights: Self) -> [Self; 2] {
            let [a, b, c, d]: [int32x4_t; 4] = cast(pairs.map(|&pair| pair));
            let first = Self([vuzp1q_s32(a, b), vuzp1q_s32(c, d)]);
            let second = Self([vuzp2q_s32(a, b), vuzp2q_s32(c, d)]);
            let low_bytes = Self::splat(0x00ff_00ff);
            let (of_first, of_second) = (weights & low_bytes, weights.shr16::<8>());
            let even = (first & low_bytes).mul16(of_first).add16((second & low_bytes).mul16(of_second));
            let odd = first.shr16::<8>().mul16(of_first).add16(second.shr16::<8>().mul16(of_second));
            [even, odd]
        }

        pub fn signs(self) -> u8 {
            let Self([first, last]) = self.sar::<31>() & cast([1, 2, 4, 8, 16, 32, 64, 128]);
            vaddvq_s32(vorrq_s32(first, last)) as u8
        }

        // The table instruction picks bytes, so each lane's number becomes those of its four bytes.
        pub fn look_up(self, other: Self) -> Self {
            let table = uint8x16x2_t(cast(self.0[0]), cast(self.0[1]));
            let bytes = (other & Self::splat(7)) * Self::splat(0x0404_0404) + Self::splat(0x0302_0100);
            Self(from_fn(|index| cast(vqtbl2q_u8(table, cast(bytes.0[index])))))
        }

        pub fn to_doubles(self) -> Doubles {
            let pairs: [int32x2_t; 4] = cast(self);
            Doubles(from_fn(|index| vcvtq_f64_s64(vmovl_s32(pairs[index]))))
        }
    }
}

impl Floats {
    // Given a quiet NaN, these take the other operand.
    binary! {
        pub min = vminnmq_f32;
        pub max = vmaxnmq_f32;
    }

    instructions! {
        pub fn splat(value: f32) -> Self { Self([vdupq_n_f32(value); 2]) }
        pub fn equals(self, other: Self) -> Ints { Ints(each!(vceqq_f32, self, other)) }
        pub fn exceeds(self, other: Self) -> Ints { Ints(each!(vcgtq_f32, self, other)) }
        pub fn truncate(self) -> Ints { Ints(each!(vcvtq_s32_f32, self)) }
        pub fn floor_to_i16(self) -> Ints {
            let held = self.max(Self::splat(i16::MIN.into())).min(Self::splat(i16::MAX.into()));
            Ints(each!(vcvtmq_s32_f32, held))
        }
        pub fn to_doubles(self) -> Doubles {
            let pairs: [float32x2_t; 4] = cast(self);
            Doubles(from_fn(|index| vcvt_f64_f32(pairs[index])))
        }
    }
}

impl Doubles {
    instructions! {
        pub fn splat(value: f64) -> Self { Self([vdupq_n_f64(value); 4]) }
        pub fn to_floats(self) -> Floats {
            let [a, b, c, d] = self.0;
            Floats([vcvt_high_f32_f64(vcvt_f32_f64(a), b), vcvt_high_f32_f64(vcvt_f32_f64(c), d)])
        }
        pub fn low_words(self) -> Ints {
            let [a, b, c, d]: [int32x4_t; 4] = cast(self);
            Ints([vuzp1q_s32(a, b), vuzp1q_s32(c, d)])
        }
    }
}
