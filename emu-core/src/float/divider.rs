//! A divider that remembers.
//!
//! The reference takes 24 steps. But its reciprocals and roots are the truncated true ones, or one unit more, so a bit
//! a mantissa is enough to take each of those steps only once. Neighbours are worked out together, which costs little
//! more than one.

use std::array::from_fn;

use super::divide::{quotient, quotients, roots};
use super::{Float, HIDDEN_BIT, Quotient};

/// A place in the table: a divisor's fraction, or [`Entry::ROOTS`] plus a radicand's low 24 bits.
#[derive(Clone, Copy, Default)]
#[repr(transparent)]
pub(crate) struct Entry(u32);

impl Entry {
    pub const ROOTS: u32 = HIDDEN_BIT;
    const COUNT: usize = 3 * HIDDEN_BIT as usize;
    /// So many are filled at once.
    pub const GROUP: u32 = 2 * u32::BITS;
}

pub(crate) struct Divider {
    /// A bit for each entry: the reference's excess over the truncated result. That of the default entry is 0.
    excesses: Box<[u32]>,
    /// A bit for each group that has been filled.
    filled: Box<[u32]>,
}

impl Default for Divider {
    fn default() -> Self {
        let bits = |count: usize| vec![0; count / u32::BITS as usize].into();
        Self { excesses: bits(Entry::COUNT), filled: bits(Entry::COUNT / Entry::GROUP as usize) }
    }
}

#[inline(always)]
fn bit(bits: &[u32], index: u32) -> u32 {
    (bits[(index / u32::BITS) as usize] >> (index % u32::BITS)) & 1
}

/// The quotient as far as it survives truncation, if the true remainder leaves the reference no choice.
///
/// That gives the truncated quotient or the next. It gives the even one only after a last digit of 0, which leaves a
/// remainder within 1.0 of zero.
#[inline(always)]
fn foregone_quotient(dividend: u32, divisor: u32) -> Option<u32> {
    let scaled = u64::from(dividend) << 24;
    let (truncated, remainder) = ((scaled / u64::from(divisor)) as u32, (scaled % u64::from(divisor)) as u32);
    let is_foregone = match truncated % 2 {
        0 => truncated >= 2 * HIDDEN_BIT || remainder >= HIDDEN_BIT,
        _ => divisor - remainder > HIDDEN_BIT,
    };
    is_foregone.then_some(truncated | 1)
}

impl Divider {
    /// For compiled code: the excesses, and which of their groups are filled.
    pub fn tables(&mut self) -> [*mut u32; 2] {
        [self.excesses.as_mut_ptr(), self.filled.as_mut_ptr()]
    }

    /// The entry must have been filled.
    pub fn excess(&self, Entry(entry): Entry) -> u32 {
        bit(&self.excesses, entry)
    }

    /// `overshoot` says, for each of some mantissas, whether the reference's result is above the true one.
    #[inline(always)]
    fn look_up(&mut self, entry: u32, mantissa: u32, overshoot: impl Fn([u32; 32]) -> [bool; 32]) -> u32 {
        let group = entry / Entry::GROUP;
        if bit(&self.filled, group) == 0 {
            for offset in (0..Entry::GROUP).step_by(32) {
                let first = mantissa - mantissa % Entry::GROUP + offset;
                let bits = overshoot(from_fn(|index| first + index as u32));
                self.excesses[((group * Entry::GROUP + offset) / u32::BITS) as usize] =
                    (0..32).fold(0, |word, index| word | u32::from(bits[index]) << index);
            }
            self.filled[(group / u32::BITS) as usize] |= 1 << (group % u32::BITS);
        }
        self.excess(Entry(entry))
    }

    #[inline(always)]
    fn quotient(&mut self, dividend: u32, divisor: u32) -> u32 {
        const ONE: u64 = (HIDDEN_BIT as u64) << 24;
        if dividend != HIDDEN_BIT {
            return foregone_quotient(dividend, divisor).unwrap_or_else(|| quotient(dividend, divisor));
        }
        let excess = self.look_up(
            divisor - HIDDEN_BIT,
            divisor,
            #[inline(always)]
            |divisors| {
                // The product is so near to one that its low word shows on which side.
                let results = quotients(HIDDEN_BIT, divisors);
                from_fn(|i| results[i].wrapping_mul(divisors[i]) as i32 > 0)
            },
        );
        (ONE / u64::from(divisor)) as u32 + excess
    }

    #[inline(always)]
    fn root(&mut self, mantissa: u32, odd: u32) -> u32 {
        let excess = self.look_up(
            Entry::ROOTS + mantissa - odd * HIDDEN_BIT,
            mantissa,
            #[inline(always)]
            |mantissas| {
                let results = roots(mantissas, odd);
                from_fn(|i| {
                    results[i].wrapping_mul(results[i]).wrapping_sub(mantissas[i] << (23 + odd)) as i32 > 0
                })
            },
        );
        (u64::from(mantissa) << (23 + odd)).isqrt() as u32 + excess
    }

    #[inline(always)]
    pub fn div(&mut self, a: Float, b: Float) -> Quotient {
        a.div_with(
            b,
            #[inline(always)]
            |dividend, divisor| self.quotient(dividend, divisor),
        )
    }

    #[inline(always)]
    pub fn sqrt(&mut self, x: Float) -> Quotient {
        x.sqrt_with(
            #[inline(always)]
            |mantissa, odd| self.root(mantissa, odd),
        )
    }

    #[inline(always)]
    pub fn rsqrt(&mut self, a: Float, radicand: Float) -> Quotient {
        self.sqrt(radicand).then(
            #[inline(always)]
            |root| self.div(a, root),
        )
    }
}

#[test]
fn no_reciprocal_or_root_is_more_than_a_unit_above_the_truncated_one() {
    for first in (HIDDEN_BIT..2 * HIDDEN_BIT).step_by(32) {
        let mantissas: [u32; 32] = from_fn(|index| first + index as u32);
        for (result, divisor) in quotients(HIDDEN_BIT, mantissas).into_iter().zip(mantissas) {
            let ([result, divisor], one) = ([result, divisor].map(u64::from), 1 << 47);
            assert!((result - 1) * divisor <= one && (result + 1) * divisor > one, "{divisor:#x}");
        }
        for odd in 0..2 {
            for (result, mantissa) in roots(mantissas, odd).into_iter().zip(mantissas) {
                let (result, square) = (u64::from(result), u64::from(mantissa) << (23 + odd));
                assert!((result - 1).pow(2) <= square && (result + 1).pow(2) > square, "{mantissa:#x}");
            }
        }
    }
}
