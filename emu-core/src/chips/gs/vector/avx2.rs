//! The operations of `plain.rs` in AVX2.

use std::arch::x86_64::*;
use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Sub};

use bytemuck::{Pod, Zeroable, cast};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub struct Ints(__m256i);

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub struct Floats(__m256);

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub struct Doubles([__m256d; 2]);

/// These are the features that the kernels enable.
pub fn is_supported() -> bool {
    is_x86_feature_detected!("avx2") && is_x86_feature_detected!("bmi2") && is_x86_feature_detected!("popcnt")
}

#[inline(always)]
pub fn prefetch<T>(value: *const T) {
    // SAFETY: a prefetch does nothing that a program can see, whatever its address.
    unsafe { _mm_prefetch::<_MM_HINT_T0>(value.cast()) }
}

/// Defines functions whose bodies are AVX2 instructions that touch no memory.
macro_rules! instructions {
    ($($(#[$doc:meta])* $visibility:vis fn $name:ident $(<const $constant:ident>)? ($($parameters:tt)*)
        -> $result:ty $body:block)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        $visibility fn $name $(<const $constant: i32>)? ($($parameters)*) -> $result {
            // SAFETY: the processor has AVX2 (see the parent module), and only registers are used.
            unsafe { $body }
        }
    )*};
}

/// Defines methods that are one instruction on two registers.
macro_rules! binary {
    ($($visibility:vis $name:ident = $instruction:ident;)*) => {
        instructions! {$(
            $visibility fn $name(self, other: Self) -> Self { Self($instruction(self.0, other.0)) }
        )*}
    };
}

/// The same for a type that takes two registers.
macro_rules! binary_twice {
    ($name:ident = $instruction:ident;) => {
        instructions! {
            fn $name(self, other: Self) -> Self {
                Self([$instruction(self.0[0], other.0[0]), $instruction(self.0[1], other.0[1])])
            }
        }
    };
}

macro_rules! operators {
    ($type:ty, $define:ident: $($operator:ident $name:ident = $instruction:ident;)*) => {$(
        impl $operator for $type {
            type Output = Self;
            $define! { $name = $instruction; }
        }
    )*};
}

operators! { Ints, binary:
    Add add = _mm256_add_epi32;
    Sub sub = _mm256_sub_epi32;
    Mul mul = _mm256_mullo_epi32;
    BitAnd bitand = _mm256_and_si256;
    BitOr bitor = _mm256_or_si256;
    BitXor bitxor = _mm256_xor_si256;
}

operators! { Floats, binary:
    Add add = _mm256_add_ps;
    Sub sub = _mm256_sub_ps;
    Mul mul = _mm256_mul_ps;
    Div div = _mm256_div_ps;
}

operators! { Doubles, binary_twice:
    Add add = _mm256_add_pd;
    Sub sub = _mm256_sub_pd;
    Mul mul = _mm256_mul_pd;
    Div div = _mm256_div_pd;
}

/// Shuffles that take the even words, or the odd ones, from each half of two registers.
const EVEN_WORDS: i32 = 0b10_00_10_00;
const ODD_WORDS: i32 = 0b11_01_11_01;

impl Ints {
    binary! {
        pub clears = _mm256_andnot_si256;
        pub equals = _mm256_cmpeq_epi32;
        pub exceeds = _mm256_cmpgt_epi32;
        pub min = _mm256_min_epi32;
        pub max = _mm256_max_epi32;
        pub min_unsigned = _mm256_min_epu32;
        pub shift_left = _mm256_sllv_epi32;
        pub shift_right = _mm256_srlv_epi32;
        pub shift_right_signed = _mm256_srav_epi32;
        pub look_up = _mm256_permutevar8x32_epi32;
        pub add_wide = _mm256_add_epi64;
        pub add16 = _mm256_add_epi16;
        pub sub16 = _mm256_sub_epi16;
        pub saturating_sub16 = _mm256_subs_epi16;
        pub mul16 = _mm256_mullo_epi16;
        pub mul16_high = _mm256_mulhi_epi16;
        pub times_sign16 = _mm256_sign_epi16;
        pub min16 = _mm256_min_epi16;
        pub max16 = _mm256_max_epi16;
        pub dot16 = _mm256_madd_epi16;
    }

    instructions! {
        pub fn splat(value: i32) -> Self { Self(_mm256_set1_epi32(value)) }
        pub fn splat_wide(value: u64) -> Self { Self(_mm256_set1_epi64x(value as i64)) }
        pub fn from_bytes(bytes: &[u8; 8]) -> Self {
            Self(_mm256_cvtepu8_epi32(_mm_cvtsi64_si128(i64::from_le_bytes(*bytes))))
        }
        pub fn is_zero(self) -> bool { _mm256_testz_si256(self.0, self.0) != 0 }
        pub fn signs(self) -> u8 { _mm256_movemask_ps(cast(self)) as u8 }
        pub fn abs(self) -> Self { Self(_mm256_abs_epi32(self.0)) }
        pub fn shl<const BITS>(self) -> Self { Self(_mm256_slli_epi32::<BITS>(self.0)) }
        pub fn shr<const BITS>(self) -> Self { Self(_mm256_srli_epi32::<BITS>(self.0)) }
        pub fn sar<const BITS>(self) -> Self { Self(_mm256_srai_epi32::<BITS>(self.0)) }
        pub fn shl_wide<const BITS>(self) -> Self { Self(_mm256_slli_epi64::<BITS>(self.0)) }
        pub fn shl16<const BITS>(self) -> Self { Self(_mm256_slli_epi16::<BITS>(self.0)) }
        pub fn shr16<const BITS>(self) -> Self { Self(_mm256_srli_epi16::<BITS>(self.0)) }
        pub fn sar16<const BITS>(self) -> Self { Self(_mm256_srai_epi16::<BITS>(self.0)) }
        pub fn with_high(self, other: Self) -> Self {
            Self(_mm256_blend_epi16::<0b1010_1010>(self.0, other.0))
        }
        pub fn both_low(self) -> Self {
            Self(_mm256_shufflehi_epi16::<0b1010_0000>(_mm256_shufflelo_epi16::<0b1010_0000>(self.0)))
        }
        pub fn both_high(self) -> Self {
            Self(_mm256_shufflehi_epi16::<0b1111_0101>(_mm256_shufflelo_epi16::<0b1111_0101>(self.0)))
        }
        pub fn above(self, other: Self) -> Self { Self(_mm256_blend_epi32::<0b1100_1100>(self.0, other.0)) }
        pub fn interleave_pairs(self, other: Self) -> [Self; 2] {
            [Self(_mm256_unpacklo_epi64(self.0, other.0)), Self(_mm256_unpackhi_epi64(self.0, other.0))]
        }
        pub fn upper_words_above(self, other: Self) -> Self {
            cast(_mm256_shuffle_ps::<ODD_WORDS>(cast(self), cast(other)))
        }
        pub fn to_floats(self) -> Floats { Floats(_mm256_cvtepi32_ps(self.0)) }
        pub fn to_doubles(self) -> Doubles {
            let (first, last) = (_mm256_castsi256_si128(self.0), _mm256_extracti128_si256::<1>(self.0));
            Doubles([_mm256_cvtepi32_pd(first), _mm256_cvtepi32_pd(last)])
        }

        /// On many hosts, broadcasts from memory and blends outrun the gather instructions.
        pub fn from_words(words: [&[i32; 1]; 8]) -> Self {
            let [a, b, c, d, e, f, g, h] = words;
            let mut pairs = [Self::splat(0); 4];
            for (pair, [&[even], &[odd]]) in pairs.iter_mut().zip([[a, b], [c, d], [e, f], [g, h]]) {
                pair.0 = _mm256_blend_epi32::<0b1010_1010>(Self::splat(even).0, Self::splat(odd).0);
            }
            Self::blend_pairs(pairs)
        }

        pub fn weigh_word_pairs(pairs: [&[i32; 2]; 8], weights: Self) -> [Self; 2] {
            /// It puts each byte beside its partner: the even ones in a pair's first word, the odd in its second.
            const PARTNERS: [u8; 16] = [0, 4, 2, 6, 1, 5, 3, 7, 8, 12, 10, 14, 9, 13, 11, 15];
            let mut splats = [Self::splat(0); 8];
            for (splat, &pair) in splats.iter_mut().zip(pairs) {
                *splat = Self::splat_wide(cast(pair));
            }
            let [a, b, c, d, e, f, g, h] = splats;
            let low = cast(_mm256_shuffle_epi8(Self::blend_pairs([a, b, e, f]).0, cast([PARTNERS; 2])));
            let high = cast(_mm256_shuffle_epi8(Self::blend_pairs([c, d, g, h]).0, cast([PARTNERS; 2])));
            let even = cast(_mm256_shuffle_ps::<EVEN_WORDS>(low, high));
            let odd = cast(_mm256_shuffle_ps::<ODD_WORDS>(low, high));
            [Self(_mm256_maddubs_epi16(even, weights.0)), Self(_mm256_maddubs_epi16(odd, weights.0))]
        }

        /// The first pair of lanes from the first source, and so on.
        fn blend_pairs(sources: [Self; 4]) -> Self {
            let [a, b, c, d] = sources;
            Self(_mm256_blend_epi32::<0b1111_0000>(a.above(b).0, c.above(d).0))
        }

        pub fn columns(rows: [&[i32; 4]; 8]) -> [Self; 4] {
            let mut joined = [_mm256_setzero_si256(); 4];
            for (index, both) in joined.iter_mut().enumerate() {
                *both = _mm256_set_m128i(cast(*rows[index + 4]), cast(*rows[index]));
            }
            Self::transpose_halves(joined)
        }

        pub fn rows(columns: [Self; 4]) -> [[i32; 4]; 8] {
            let mut rows = [[0; 4]; 8];
            for (index, both) in Self::transpose_halves(cast(columns)).into_iter().enumerate() {
                rows[index] = cast(_mm256_castsi256_si128(both.0));
                rows[index + 4] = cast(_mm256_extracti128_si256::<1>(both.0));
            }
            rows
        }

        /// Transposes the first four lanes of four registers, and likewise the last four.
        fn transpose_halves(registers: [__m256i; 4]) -> [Self; 4] {
            let [a, b, c, d] = registers;
            let left = [_mm256_unpacklo_epi32(a, b), _mm256_unpacklo_epi32(c, d)];
            let right = [_mm256_unpackhi_epi32(a, b), _mm256_unpackhi_epi32(c, d)];
            [
                Self(_mm256_unpacklo_epi64(left[0], left[1])),
                Self(_mm256_unpackhi_epi64(left[0], left[1])),
                Self(_mm256_unpacklo_epi64(right[0], right[1])),
                Self(_mm256_unpackhi_epi64(right[0], right[1])),
            ]
        }
    }
}

impl Floats {
    binary! {
        pub min = _mm256_min_ps;
        pub max = _mm256_max_ps;
    }

    instructions! {
        pub fn splat(value: f32) -> Self { Self(_mm256_set1_ps(value)) }
        pub fn equals(self, other: Self) -> Ints { cast(_mm256_cmp_ps::<_CMP_EQ_OQ>(self.0, other.0)) }
        pub fn exceeds(self, other: Self) -> Ints { cast(_mm256_cmp_ps::<_CMP_GT_OQ>(self.0, other.0)) }
        pub fn truncate(self) -> Ints { Ints(_mm256_cvttps_epi32(self.0)) }
        /// Given a NaN, this host's maximum is its second operand.
        pub fn floor_to_i16(self) -> Ints {
            let held = self.max(Self::splat(i16::MIN.into())).min(Self::splat(i16::MAX.into()));
            Self(_mm256_floor_ps(held.0)).truncate()
        }
        pub fn to_doubles(self) -> Doubles {
            let (first, last) = (_mm256_castps256_ps128(self.0), _mm256_extractf128_ps::<1>(self.0));
            Doubles([_mm256_cvtps_pd(first), _mm256_cvtps_pd(last)])
        }
    }
}

impl Doubles {
    instructions! {
        pub fn splat(value: f64) -> Self { Self([_mm256_set1_pd(value); 2]) }
        pub fn to_floats(self) -> Floats {
            Floats(_mm256_set_m128(_mm256_cvtpd_ps(self.0[1]), _mm256_cvtpd_ps(self.0[0])))
        }
        pub fn low_words(self) -> Ints {
            let by_half = _mm256_shuffle_ps::<EVEN_WORDS>(cast(self.0[0]), cast(self.0[1]));
            Ints(_mm256_permute4x64_epi64::<0b11_01_10_00>(cast(by_half)))
        }
    }
}
