//! A divider that remembers.
//!
//! The reference takes 24 steps. But its reciprocals and roots are the truncated true ones, or one unit more, so a bit
//! a mantissa is enough to take each of those steps only once. Neighbours are worked out together, which costs little
//! more than one.
//!
//! More than half of all other quotients follow from the true one. The rest need the reference's last digit, and the
//! latest of those are kept: programs divide the same numbers again and again.

use std::array::from_fn;
use std::hint::{black_box, select_unpredictable};

use super::divide::{STEPS, quotients, roots};
use super::{Float, HIDDEN_BIT, Quotient};

/// A place in the table: a divisor's fraction, or [`Entry::ROOTS`] plus a radicand's low 24 bits.
#[derive(Clone, Copy, Default)]
#[repr(transparent)]
pub(crate) struct Entry(pub u32);

impl Entry {
    pub const ROOTS: u32 = HIDDEN_BIT;
    const COUNT: usize = 3 * HIDDEN_BIT as usize;
    /// So many are filled at once.
    const GROUP: usize = 2 * u32::BITS as usize;
}

pub(crate) struct Divider {
    /// A bit for each entry: the reference's excess over the truncated result. That of the default entry is 0. Words
    /// are kept as their difference from [`Divider::NO_WORD`], so those yet to be worked out are zero.
    table: Box<[u32]>,
    last_digits: LastDigits,
}

impl Default for Divider {
    fn default() -> Self {
        let table = vec![0; Entry::COUNT / u32::BITS as usize].into();
        Self { table, last_digits: LastDigits(bytemuck::zeroed_box()) }
    }
}

/// Direct-mapped, by a hash of two mantissas. An entry is those, above a bit that says whether [`ends_in_zero`].
struct LastDigits(Box<[u64; Self::COUNT]>);

impl LastDigits {
    const COUNT: usize = 1 << 14;

    #[inline(always)]
    fn is_zero(&mut self, dividend: u32, divisor: u32) -> bool {
        const GOLDEN_RATIO: u64 = 0x9E37_79B9_7F4A_7C15;
        let key = u64::from(dividend) << u32::BITS | u64::from(divisor);
        let entry =
            &mut self.0[(key.wrapping_mul(GOLDEN_RATIO) >> (u64::BITS - Self::COUNT.ilog2())) as usize];
        if *entry >> 1 != key {
            *entry = key << 1 | u64::from(ends_in_zero(dividend, divisor));
        }
        *entry & 1 != 0
    }
}

/// The excesses of the group that starts at `first`.
#[inline(always)]
fn work_out(first: u32) -> [u32; 2] {
    let mantissas: [u32; Entry::GROUP] = from_fn(|index| first % HIDDEN_BIT + HIDDEN_BIT + index as u32);
    // Each error is so small that its low word shows its sign.
    let errors: [u32; Entry::GROUP] = if first < Entry::ROOTS {
        let results = quotients(HIDDEN_BIT, mantissas);
        from_fn(|i| results[i].wrapping_mul(mantissas[i]))
    } else {
        let odd = u32::from(first - Entry::ROOTS < HIDDEN_BIT);
        let results = roots(mantissas, odd);
        from_fn(|i| results[i].wrapping_mul(results[i]).wrapping_sub(mantissas[i] << (23 + odd)))
    };
    let bits = (0..Entry::GROUP).fold(0, |bits, index| bits | u64::from(errors[index] as i32 > 0) << index);
    [bits as u32, (bits >> u32::BITS) as u32]
}

/// Whether the reference's last digit is 0. Each step waits for the digit before it, so this does all that it can
/// without that.
#[inline(always)]
fn ends_in_zero(dividend: u32, divisor: u32) -> bool {
    const QUARTER: u32 = 1 << 23;
    // Its top nine bits are the reference's count of quarters.
    let estimate =
        |sum: u32, carry: u32| (sum & !(2 * QUARTER - 1)).wrapping_add(carry | sum & QUARTER) as i32;
    let mut sum = dividend << 2;
    let mut carry = 0;
    let mut guess = QUARTER as i32;
    let is_zero = |guess: i32| (-2 * QUARTER as i32..QUARTER as i32).contains(&guess);
    for _ in 0..STEPS {
        // The 1 that completes a negation meets the complement's lowest bit alone, and carries.
        let (addend, carried) = select_unpredictable(guess > 0, (!(divisor << 2 | 1), 2), (divisor << 2, 0));
        let (either, both) = (sum ^ carry, sum & carry);
        let taken = (either ^ addend, (both | either & addend) << 1 | carried);
        let was_zero = is_zero(guess);
        guess = select_unpredictable(was_zero, estimate(sum, carry), estimate(taken.0, taken.1));
        (sum, carry) = select_unpredictable(was_zero, (either << 1, both << 2), (taken.0 << 1, taken.1 << 1));
    }
    is_zero(guess)
}

/// The reference's quotient, as far as it survives truncation.
///
/// That gives the truncated quotient or the next. It gives the even one only after a last digit of 0, which leaves a
/// remainder within 1.0 of zero.
#[inline(always)]
fn quotient(dividend: u32, divisor: u32, last_digits: &mut LastDigits) -> u32 {
    let scaled = u64::from(dividend) << 24;
    let truncated = (scaled / u64::from(divisor)) as u32;
    let remainder = (scaled % u64::from(divisor)) as u32;
    // The host cannot predict any of these, so there is only the one branch.
    let is_even = truncated.is_multiple_of(2);
    let is_cut = truncated >= 2 * HIDDEN_BIT;
    let to_even = select_unpredictable(is_even, remainder, divisor - remainder - 1);
    let gives_odd = (to_even >= HIDDEN_BIT) | is_even & is_cut;
    let gives_even = is_even & must_end_in_zero(remainder, divisor);
    // Without the barrier, the compiler would split that branch in two.
    let is_foregone = black_box(gives_odd | gives_even);
    let ends_in_zero = if is_foregone { !gives_odd } else { last_digits.is_zero(dividend, divisor) };
    select_unpredictable(ends_in_zero, (truncated + 1) & !1, truncated | 1)
}

/// Whether what an even quotient leaves is too small for any last digit but 0.
///
/// A remainder below a half gets a 0, unless the digits before it have overshot. To overshoot, some step must have
/// chosen a 1 for less than a half, or a 0 for less than -1.0 when the divisor is this large. The rule allows neither.
#[inline(always)]
fn must_end_in_zero(remainder: u32, divisor: u32) -> bool {
    remainder < (HIDDEN_BIT / 2).min(2 * (divisor - HIDDEN_BIT))
}

impl Divider {
    /// No word of the table has these excesses.
    pub const NO_WORD: u32 = 0x9E37_79B9;

    /// For compiled code.
    pub fn table(&mut self) -> *mut u32 {
        self.table.as_mut_ptr()
    }

    /// The word of the table that holds an entry, as it is kept.
    #[inline(always)]
    pub fn word(&mut self, Entry(entry): Entry) -> u32 {
        let word = (entry / u32::BITS) as usize;
        if self.table[word] == 0 {
            let words = work_out(entry - entry % Entry::GROUP as u32);
            self.table.as_chunks_mut().0[word / 2] = words.map(|word| word ^ Self::NO_WORD);
        }
        self.table[word]
    }

    /// How far the reference's result is above the truncated one.
    #[inline(always)]
    pub fn excess(&mut self, entry: Entry) -> u32 {
        (self.word(entry) ^ Self::NO_WORD) >> (entry.0 % u32::BITS) & 1
    }

    #[inline(always)]
    fn quotient(&mut self, dividend: u32, divisor: u32) -> u32 {
        const ONE: u64 = (HIDDEN_BIT as u64) << 24;
        if dividend != HIDDEN_BIT {
            return quotient(dividend, divisor, &mut self.last_digits);
        }
        (ONE / u64::from(divisor)) as u32 + self.excess(Entry(divisor - HIDDEN_BIT))
    }

    #[inline(always)]
    fn root(&mut self, mantissa: u32, odd: u32) -> u32 {
        (u64::from(mantissa) << (23 + odd)).isqrt() as u32
            + self.excess(Entry(Entry::ROOTS + mantissa - odd * HIDDEN_BIT))
    }

    #[inline(always)]
    pub fn div(&mut self, a: Float, b: Float) -> Quotient {
        a.div_with(
            b,
            #[inline(always)]
            |dividend, divisor| self.quotient(dividend, divisor),
        )
    }

    /// The same without the table, which would only be in the way unless `a` is a power of two.
    #[inline(always)]
    pub fn div_generally(&mut self, a: Float, b: Float) -> Quotient {
        a.div_with(
            b,
            #[inline(always)]
            |dividend, divisor| quotient(dividend, divisor, &mut self.last_digits),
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
fn the_last_digit_is_the_reference_s() {
    let mut mantissas = crate::testing::operands().map(|bits| bits % HIDDEN_BIT + HIDDEN_BIT);
    for _ in 0..1 << 20 {
        let (dividend, divisor) = (mantissas.next().unwrap(), mantissas.next().unwrap());
        let [expected] = quotients(dividend, [divisor]);
        assert_eq!(ends_in_zero(dividend, divisor), expected % 2 == 0, "{dividend:#x} / {divisor:#x}");
    }
}

#[test]
fn a_quotient_that_is_known_without_its_digits_is_the_reference_s() {
    let mut last_digits = Divider::default().last_digits;
    let mut bits = crate::testing::operands().map(|bits| bits % HIDDEN_BIT);
    for _ in 0..1 << 20 {
        // Divisors near 1.0 are where the digits can overshoot.
        let [dividend, divisor, shift] = from_fn(|_| bits.next().unwrap());
        let (dividend, divisor) =
            (HIDDEN_BIT + (dividend >> (shift >> 21)), HIDDEN_BIT + (divisor >> (shift >> 21)));
        let [expected] = quotients(dividend, [divisor]);
        let cut = u32::from(expected >= 2 * HIDDEN_BIT);
        assert_eq!(
            quotient(dividend, divisor, &mut last_digits) >> cut,
            expected >> cut,
            "{dividend:#x} / {divisor:#x}"
        );
    }
}

#[test]
fn no_word_of_the_table_looks_unfilled() {
    let mut words = (0..Entry::COUNT as u32).step_by(Entry::GROUP).flat_map(work_out);
    assert_eq!(words.position(|word| word == Divider::NO_WORD), None);
}

#[test]
fn no_reciprocal_or_root_is_more_than_a_unit_above_the_truncated_one() {
    for first in (HIDDEN_BIT..2 * HIDDEN_BIT).step_by(32) {
        let mantissas: [u32; 32] = from_fn(|index| first + index as u32);
        for (result, divisor) in quotients(HIDDEN_BIT, mantissas).into_iter().zip(mantissas) {
            let [result, divisor] = [result, divisor].map(u64::from);
            let one = 1 << 47;
            assert!((result - 1) * divisor <= one && (result + 1) * divisor > one, "{divisor:#x}");
        }
        for odd in 0..2 {
            for (result, mantissa) in roots(mantissas, odd).into_iter().zip(mantissas) {
                let result = u64::from(result);
                let square = u64::from(mantissa) << (23 + odd);
                assert!((result - 1).pow(2) <= square && (result + 1).pow(2) > square, "{mantissa:#x}");
            }
        }
    }
}
