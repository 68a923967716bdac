//! The multiplier.
//!
//! It recodes the second operand into radix-4 Booth digits and sums the partial products in a carry-save tree,
//! but drops the low 15 columns before the final addition. A carry out of them is then lost, so the product can
//! be one unit too small. The tree's wiring is as TellowKrinkle's PS2Float found it by matching consoles.

use super::{BIAS, FRACTION_BITS, Float, HIDDEN_BIT, Outcome};

/// The lowest column that the final addition keeps.
const FIRST_KEPT: u32 = 1 << 15;

/// Three addends as two: their sum bits, and their carries.
pub(super) fn carry_save(a: u32, b: u32, c: u32) -> (u32, u32) {
    (a ^ b ^ c, ((a & b) | (c & (a | b))) << 1)
}

/// The partial product for one Booth digit in ones' complement, and the 1 that would complete its negation.
fn partial_product(multiplicand: u32, multiplier: u32, digit: usize) -> (u32, u32) {
    const DIGITS: [i32; 8] = [0, 1, 1, 2, -2, -1, -1, 0];
    let column = 2 * digit;
    let factor = DIGITS[((multiplier << 1) >> column) as usize & 7];
    let multiple = multiplicand * factor.unsigned_abs();
    if factor < 0 { (!multiple << column, 1 << column) } else { (multiple << column, 0) }
}

/// What the tree puts in its lowest kept column. Only the first eight digits reach down so far.
fn lowest_kept_bit(multiplicand: u32, multiplier: u32) -> u32 {
    let products: [_; 8] = std::array::from_fn(|digit| partial_product(multiplicand, multiplier, digit));
    let (row, one) = (products.map(|product| product.0), products.map(|product| product.1));
    let from_column = |row: u32, column: u32| row >> column << column;
    let in_column = |row: u32, column: u32| row & (1 << column);

    let early = carry_save(row[1], row[2], row[3]);
    let early = carry_save(row[0], early.0, early.1);
    // Row 5's lowest bits bypass the first adder, and go into free places in the second.
    let late = carry_save(from_column(row[4], 11), from_column(row[5], 12), row[6]);
    let late = carry_save(
        row[7] | (in_column(row[5], 10) + one[5]),
        late.0,
        late.1 | one[6] | in_column(row[5], 11),
    );
    let joined = carry_save(early.1, late.0, late.1);
    let (sum, carry) = carry_save(early.0, joined.0, joined.1);
    (sum ^ carry.wrapping_add(one[7])) & FIRST_KEPT
}

impl Float {
    /// Not commutative: `other` is the recoded operand.
    #[inline]
    pub(crate) fn mul(self, other: Self) -> Outcome {
        let sign = self.sign() ^ other.sign();
        if self.is_zero() || other.is_zero() {
            return Outcome::exact(Self(sign));
        }
        let mut product = u64::from(self.mantissa()) * u64::from(other.mantissa());
        // The lost carry shows only if it has to borrow from the bits that survive truncation.
        if product as u32 & (HIDDEN_BIT - FIRST_KEPT) == 0 && other.0 as u16 != 0 {
            product -= u64::from(lowest_kept_bit(self.mantissa(), other.mantissa()));
        }
        let carry = (product >> (2 * FRACTION_BITS + 1)) as u32;
        let exponent = self.exponent() + other.exponent() - BIAS + carry as i32;
        Outcome::pack(sign, exponent, (product >> (FRACTION_BITS + carry)) as u32)
    }
}
