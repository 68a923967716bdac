//! The PS2's float operations, exactly, on the host's vector unit. [`crate::base::float`] defines them and the terms.
//!
//! In the guest's [float mode](super::float_mode), the host agrees with the PS2 but for three things:
//!
//! - **The adder's guard bit.** Before a sum, [`align`] clears the bits of the smaller operand that the PS2 would lose.
//!   Some hosts have [a shorter way](has_float_shortcuts).
//! - **The multiplier's lost carry.** It can change a product only if the true product has nothing but zeros in the
//!   bits just below those that are kept. Compiled code finds those lanes, and lowers them by one unit if the carry is
//!   lost. That is quick if the multiplicand (the first operand) is *short*, which is to have 16 zeros at the end of
//!   its mantissa: the multiplier (the second) then decides alone. Otherwise it calls the reference.
//! - **The ends of the range**, where the host has infinities and NaNs. A vector operation tests nothing. Its caller
//!   either asks for its *doubts*, which are not zero in a lane that may be wrong; or notices afterwards, from the host's
//!   flags and the exponents of the results.
//!
//! A few steps have two forms with one result, and the host's [tuning](TUNING) chooses.
//!
//! `lanes` has a bit for each lane that counts, from x up.

#![allow(unsafe_code)]

use super::backend::{TUNING, has_float_shortcuts};
use super::ir::Lane::{Byte, Half, Word};
use super::ir::VectorOp::*;
use super::ir::{
    Call, Condition, Heat, IntOp, Lanes, Routine, Span, TernaryOp, Test, Transfer, Type, UnaryOp, Value,
    Width,
};
use super::{Builder, Data, Frame, Pointers, Runtime, float_mode};
use crate::base::float::{Float, lost_carry};

pub(crate) const SIGN: u32 = 0x8000_0000;
pub(crate) const EXPONENT: u32 = 0x7F80_0000;
const FRACTION_BITS: u8 = 23;
/// The greatest exponent that cannot be an overflow's, or lead to one in a sum.
const GREATEST_EXPONENT: u32 = 253 << FRACTION_BITS;
/// No step of a sum can underflow if its larger term has this exponent or more.
const LEAST_TERM: u32 = 49 << FRACTION_BITS;
/// A product from here up is such a term, and the host can hold what it loses by truncation.
const LEAST_PRODUCT: u32 = LEAST_TERM;
/// The bits of a product through which the lost carry has to borrow.
pub(super) const BORROW_BITS: u32 = 0x007F_8000;
/// A short mantissa has none of these.
pub(super) const LOW_HALF: u32 = 0xFFFF;
/// The FPU works in the lowest lane alone.
const SCALAR: u8 = 1;
const ALL_LANES: u8 = 0b1111;

/// `bits` in some lanes, and zero in the rest.
pub(crate) fn in_lanes(lanes: u8, bits: u32) -> Lanes {
    std::array::from_fn(|lane| if lanes >> lane & 1 != 0 { bits } else { 0 })
}

fn power_of_two(power: i32) -> u32 {
    ((127 + power) as u32) << FRACTION_BITS
}

/// What is known of a product's lost carry as it is compiled.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Carry {
    /// It is proved that none is lost, so no code looks for one.
    Impossible,
    /// It is proved that one operand or the other is short.
    ByMultiplier,
    /// Only a hint: the code that deals with a lost carry goes out of line.
    Unlikely,
    /// Only a hint: that code goes in line.
    Likely,
}

/// Whether a multiplicand has nothing in the columns that the multiplier drops, as 1.0, 0.5 and 320.0 have not.
pub(crate) fn is_short(multiplicand: Float) -> bool {
    multiplicand.0 as u16 == 0 && !multiplicand.is_zero()
}

/// How far the host's floats can be relied on. An emulator of the host may get less right than a real one does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Trust {
    Nothing,
    /// It follows the guest's mode.
    Results,
    /// It also says when a result has overflowed or underflowed.
    Flags,
}

/// Tries some products on the host.
pub(crate) fn test_host<C>(runtime: &mut Runtime<C>) -> Option<Trust> {
    /// Two operands, their product, and whether that is out of range. They show truncation, a denormal operand, an
    /// underflow that is exact, and an overflow.
    const PRODUCTS: [(u32, u32, u32, bool); 4] = [
        (0x3FC0_0001, 0x3FC0_0001, 0x4010_0001, false),
        (0x0040_0000, 0x5F00_0000, 0, false),
        (0x0080_0000, 0x3F00_0000, 0, true),
        (0x7F00_0000, 0x4080_0000, 0x7F7F_FFFF, true),
    ];
    let mut b = Builder::default();
    let entry = b.label();
    b.enter(entry, Heat::Hot);
    let [x, y] = b.vector_arguments();
    let product = b.binary(FloatMultiply(Span::Vector), x, y);
    b.store(Type::Vector, Frame::vector(0), product);
    b.leave();
    let code = runtime.function(b, &[entry])?[0];
    let nowhere = std::ptr::null_mut();
    let pointers = Pointers { state: nowhere, peer: nowhere, memory: nowhere };
    let try_one = |(x, y, product, is_out_of_range)| {
        runtime.data.frame.vectors[..2].copy_from_slice(&[[x; 4], [y; 4]]);
        // SAFETY: the code has just been compiled, and touches only the frame.
        let has_raised = float_mode::watch(|| unsafe { runtime.run(code, pointers) });
        match (runtime.data.frame.vectors[0] == [product; 4], has_raised == is_out_of_range) {
            (false, _) => Trust::Nothing,
            (true, false) => Trust::Results,
            (true, true) => Trust::Flags,
        }
    };
    PRODUCTS.into_iter().map(try_one).min()
}

/// Takes truncated products and their operands, and lowers each by one unit where the PS2's multiplier does.
#[inline(always)]
fn apply_lost_carry<C>(data: &mut Data<C>, _: u64) -> i64 {
    let [products, a, b, ..] = &mut data.frame.vectors;
    for ((product, &a), &b) in products.iter_mut().zip(&*a).zip(&*b) {
        // If the mantissas' product is 2 or more, one more of its bits is cut off.
        let doubled = !(*product ^ a ^ b) & 0x80_0000;
        let low = ((a & 0x7F_FFFF) | 0x80_0000).wrapping_mul((b & 0x7F_FFFF) | 0x80_0000);
        // Zero has no unit to lose. The host's infinity has to stay one, so that speculation is seen to fail.
        let shows =
            (low & (BORROW_BITS | doubled) == 0) & (*product << 1 != 0) & (*product & EXPONENT != EXPONENT);
        *product = product.wrapping_sub(u32::from(shows & lost_carry(a, b)));
    }
    0
}

/// A truncated product, its operands, and the lanes that may need lowering: those with the lowest bit set in both of
/// the last two.
#[derive(Clone, Copy)]
struct Suspects {
    product: Value,
    operands: [Value; 2],
    /// The true product exceeds the truncated one by less than a lost carry, so that losing one would show.
    is_close: Value,
    /// The multiplier is not short. A short one loses no carry.
    is_long: Value,
}

impl Suspects {
    fn of(b: &mut Builder, [x, y]: [Value; 2], lanes: u8) -> Self {
        let product = b.binary(FloatMultiply(Span::Vector), x, y);
        let is_close = test_closeness(b, product, [x, y]);
        let is_long = b.binary(MinUnsigned(Half), y, in_lanes(lanes, 1));
        Self { product, operands: [x, y], is_close, is_long }
    }

    /// Lowers the lanes that do lose a carry. With a short multiplicand, the multiplier's digits alone say which. Any
    /// other is a suspect for one product in 256, and takes a call of the reference.
    fn lower(self, b: &mut Builder, reference: Routine) -> Value {
        let Self { product, operands: [x, y], is_close, is_long } = self;
        let suspects = b.binary(And, is_close, is_long);
        let keeps = keeps_carry(b, y);
        let units = b.binary(NotAnd, keeps, suspects);
        let lowered = b.binary(Subtract(Word), product, units);
        let has_long_multiplicand = b.binary(MinUnsigned(Half), x, [1; 4]);
        let when = vec![b.overlap(suspects, has_long_multiplicand)];
        b.call(Call { when, vectors: vec![product, x, y], otherwise: Some(lowered), ..Call::to(reference) })
    }
}

/// Builds [`Suspects::is_close`]. Taking a lost carry off such a product changes its lowest bit.
fn test_closeness(b: &mut Builder, product: Value, [x, y]: [Value; 2]) -> Value {
    let power = b.binary(And, product, [SIGN | EXPONENT; 4]);
    let carry = b.binary(FloatMultiply(Span::Vector), power, [power_of_two(-31); 4]);
    let lowered = b.ternary(TernaryOp::MultiplySubtract, x, y, carry);
    b.binary(Xor, lowered, product)
}

/// Holds if there are [`Suspects`], and for a few other products too. It takes no float arithmetic: the low bits of the
/// mantissas' product are those of the operands' product as integers.
fn may_have_suspects(b: &mut Builder, [x, y]: [Value; 2], is_long: Value) -> Condition {
    let low_product = b.binary(MultiplyLow(Word), x, y);
    let borrow_bits = b.binary(And, low_product, [BORROW_BITS; 4]);
    // This is 1 or 0. A multiplicand of zero is common, has no borrow bits, and has no unit to lose.
    let exponent = exponents(b, x);
    let can_lose = b.binary(MinUnsigned(Word), is_long, exponent);
    let suspects = b.binary(Greater(Word), can_lose, borrow_bits);
    b.overlap(suspects, suspects)
}

/// All ones where a multiplier's digits alone lose no carry: where none of its five low Booth digits is negative, and
/// digits 5 and 7 both are or both are not.
fn keeps_carry(b: &mut Builder, multiplier: Value) -> Value {
    /// As a signed half, the greatest multiplier whose digit 7 is negative.
    const GREATEST_NEGATIVE: u32 = 0xDFFF;
    const LOW_SIGNS: u32 = 0x2AA;
    const FIFTH_SIGN: u32 = 0x800;
    let is_not_negative = b.binary(Greater(Half), multiplier, [GREATEST_NEGATIVE; 4]);
    let wanted_signs = b.binary(NotAnd, is_not_negative, [FIFTH_SIGN; 4]);
    let signs = b.binary(And, multiplier, [LOW_SIGNS | FIFTH_SIGN; 4]);
    b.binary(Equal(Word), signs, wanted_signs)
}

/// For a short multiplicand: a tiny factor where the multiplier loses a carry, and otherwise zero. Taking off that
/// share of a product lowers it by a unit if it was exact, and leaves it alone if not.
pub(crate) fn correction(b: &mut Builder, multiplier: Value) -> Value {
    let keeps = keeps_carry(b, multiplier);
    b.binary(NotAnd, keeps, [power_of_two(-33); 4])
}

/// The routine for the FPU's products that are out of the usual range, or may have lost a carry.
fn multiply_unusual_scalars(b: &mut Builder, reference: Routine) {
    let operands = b.vector_arguments();
    let product = Suspects::of(b, operands, SCALAR).lower(b, reference);
    let doubts = product_doubts(b, operands, product, product);
    let is_doubtful = b.overlap(doubts, in_lanes(SCALAR, u32::MAX));
    b.arm(is_doubtful, Heat::Cold, |b| b.give(-1));
    b.give(product);
}

/// The same, with no float arithmetic but the product itself.
fn multiply_unusual_scalars_as_integers(b: &mut Builder, reference: Routine) {
    const HIDDEN_BIT: u32 = 1 << FRACTION_BITS;
    let [x, y] = b.vector_arguments();
    let product = b.binary(FloatMultiply(Span::Scalar), x, y);
    let [x_bits, y_bits, bits] = [x, y, product].map(|float| b.low_word(float));
    let exponent = b.word(IntOp::And, bits, EXPONENT);
    let is_too_large = b.compare(Test::Above, Width::Word, exponent, GREATEST_EXPONENT);
    b.arm(is_too_large, Heat::Cold, |b| b.give(-1));
    for operand in [x_bits, y_bits] {
        let is_zero = !b.overlap(operand, EXPONENT);
        b.arm(is_zero, Heat::Warm, |b| b.give(product));
    }
    let is_too_small = b.compare(Test::Below, Width::Word, exponent, LEAST_PRODUCT);
    b.arm(is_too_small, Heat::Cold, |b| b.give(-1));
    let has_long_multiplicand = b.overlap(x_bits, LOW_HALF);
    b.arm(has_long_multiplicand, Heat::Warm, |b| {
        let lowered =
            b.call(Call { vectors: vec![product, x, y], otherwise: Some(product), ..Call::to(reference) });
        b.give(lowered);
    });

    // With a short multiplicand, a lost carry shows only if the product is exact. If the mantissas' product is 2 or
    // more, one more of its bits has been cut off.
    let [x_mantissa, y_mantissa] = [x_bits, y_bits].map(|bits| b.word(IntOp::Or, bits, HIDDEN_BIT));
    let low_product = b.word(IntOp::Multiply, x_mantissa, y_mantissa);
    let of_operands = b.word(IntOp::Xor, x_bits, y_bits);
    let of_all = b.word(IntOp::Xor, of_operands, bits);
    let is_single = b.word(IntOp::And, of_all, HIDDEN_BIT);
    let cut_bits = b.word(IntOp::Xor, is_single, BORROW_BITS | HIDDEN_BIT);
    let is_inexact = b.overlap(low_product, cut_bits);
    let keeps = keeps_carry(b, y);
    let keeps = b.low_word(keeps);
    let unit = b.word(IntOp::Add, keeps, 1);
    let lowered = b.word(IntOp::Subtract, bits, unit);
    let bits = b.select(is_inexact, bits, lowered);
    let result = b.transfer(Transfer::ToVector(Width::Word), bits);
    b.give(result);
}

/// The routines that multiplying takes.
#[derive(Clone, Copy)]
pub(crate) struct Multiplier {
    reference: Routine,
    lower_suspects: Routine,
    /// It fails for a product at the ends of the range.
    unusual_scalar: Routine,
}

impl Multiplier {
    pub fn new<C>(runtime: &mut Runtime<C>) -> Option<Self> {
        let reference = runtime.helper(apply_lost_carry)?;
        let lower_suspects = runtime.routine(|b| {
            let operands = b.vector_arguments();
            let lowered = Suspects::of(b, operands, ALL_LANES).lower(b, reference);
            b.give(lowered);
        })?;
        let unusual_scalar = runtime.routine(|b| {
            if TUNING.prefers_integer_products {
                multiply_unusual_scalars_as_integers(b, reference);
            } else {
                multiply_unusual_scalars(b, reference);
            }
        })?;
        Some(Self { reference, lower_suspects, unusual_scalar })
    }

    /// `correction` builds the multiplier's [`correction`], and is called only if that is needed.
    pub fn multiply(
        self,
        b: &mut Builder,
        [x, y]: [Value; 2],
        lanes: u8,
        carry: Carry,
        correction: impl FnOnce(&mut Builder) -> Value,
    ) -> Value {
        match carry {
            Carry::Impossible => b.binary(FloatMultiply(Span::Vector), x, y),
            Carry::ByMultiplier => {
                let correction = correction(b);
                let product = b.binary(FloatMultiply(Span::Vector), x, y);
                // Adding 0 turns a share of -0 into +0, which can be taken from either zero without changing it.
                let zero = b.value([0; 4]);
                let share = b.ternary(TernaryOp::MultiplyAdd, product, correction, zero);
                b.ternary(TernaryOp::MultiplySubtract, x, y, share)
            }
            Carry::Likely => Suspects::of(b, [x, y], lanes).lower(b, self.reference),
            Carry::Unlikely => {
                // What the host's test has no use for is dead code.
                let Suspects { product, is_close, is_long, .. } = Suspects::of(b, [x, y], lanes);
                let may_have_any = if has_float_shortcuts() {
                    let suspects = b.binary(SuspectLanes, x, y);
                    b.overlap(suspects, u32::from(lanes))
                } else if TUNING.prefers_integer_products {
                    may_have_suspects(b, [x, y], is_long)
                } else {
                    b.overlap(is_close, is_long)
                };
                let call =
                    Call { when: vec![may_have_any], vectors: vec![x, y], ..Call::to(self.lower_suspects) };
                b.call(Call { otherwise: Some(product), ..call })
            }
        }
    }

    /// The FPU's multiply. It is a guard, for a product at the ends of the range.
    pub fn multiply_scalars(self, b: &mut Builder, [x, y]: [Value; 2]) -> Value {
        let product = b.binary(FloatMultiply(Span::Scalar), x, y);
        let bits = b.low_word(product);
        let is_unusual = is_outside(b, bits, LEAST_PRODUCT, GREATEST_EXPONENT | !(SIGN | EXPONENT));
        // The mask of a short multiplier has one of the borrow's bits, so that one is no suspect.
        let low_product = b.binary(MultiplyLow(Word), x, y);
        let is_short = b.binary(Equal(Half), y, [0; 4]);
        let borrow_bits = b.binary(Or, low_product, is_short);
        let borrow_bits = b.low_word(borrow_bits);
        let is_suspect = !b.overlap(borrow_bits, BORROW_BITS);
        let when = vec![is_unusual, is_suspect];
        let call =
            Call { when, vectors: vec![x, y], otherwise: Some(product), ..Call::to(self.unusual_scalar) };
        b.call(Call { is_guard: true, ..call })
    }
}

/// Whether the magnitude of a float's bits is outside a range.
pub(super) fn is_outside(b: &mut Builder, bits: Value, least: u32, greatest: u32) -> Condition {
    // Doubling drops the sign.
    let above_least = b.word(IntOp::DoubleAndAdd, bits, (2 * least).wrapping_neg());
    b.compare(Test::Above, Width::Word, above_least, 2 * (greatest - least))
}

fn exponents(b: &mut Builder, floats: Value) -> Value {
    b.binary(And, floats, [EXPONENT; 4])
}

fn greater_exponents(b: &mut Builder, [x, y]: [Value; 2]) -> Value {
    let [x, y] = [exponents(b, x), exponents(b, y)];
    b.binary(Max(Word), x, y)
}

/// The doubts of a product, and of its sum with `addend`. For a product alone, give that again.
///
/// Such a sum cannot underflow: the product is either zero, or large enough.
pub(crate) fn product_doubts(b: &mut Builder, [x, y]: [Value; 2], product: Value, addend: Value) -> Value {
    let exponent = exponents(b, product);
    let is_small = b.binary(Greater(Word), [LEAST_PRODUCT; 4], exponent);
    // A product with a factor of zero is right.
    let [x_exponent, y_exponent] = [exponents(b, x), exponents(b, y)];
    let least = b.binary(Min(Word), x_exponent, y_exponent);
    let is_too_small = b.binary(And, is_small, least);
    let greatest = if addend == product { exponent } else { greater_exponents(b, [addend, product]) };
    let is_too_large = b.binary(Greater(Word), greatest, [GREATEST_EXPONENT; 4]);
    b.binary(Or, is_too_small, is_too_large)
}

pub(crate) fn sum_doubts(b: &mut Builder, terms: [Value; 2]) -> Value {
    // The bias puts the exponents that are safe at the bottom of the signed integers.
    let greatest = greater_exponents(b, terms);
    let biased = b.binary(Add(Word), greatest, [SIGN - LEAST_TERM; 4]);
    let is_outside = b.binary(Greater(Word), biased, [SIGN + (GREATEST_EXPONENT - LEAST_TERM); 4]);
    // Two zeros are safe too.
    b.binary(And, is_outside, greatest)
}

/// The bits that count of a term whose exponent is so much less than the other's. From 25 up they include none of its
/// exponent, and the host reads what is left as zero.
fn kept_bits(b: &mut Builder, lag: Value) -> Value {
    /// They are these, shifted left by the lag and back by 8.
    const KEPT_BITS: u32 = 0xFFFF_FF80;
    let shifted = b.binary(ShiftLeft, [KEPT_BITS; 4], lag);
    b.unary(UnaryOp::ShiftRightSigned(Word, 8), shifted)
}

/// In each word's lowest byte: the first's exponent, and by how much it is less than the second's, or else 0.
fn exponent_and_lag(b: &mut Builder, terms: [Value; 2]) -> [Value; 2] {
    let [own, other] = terms.map(|term| b.unary(UnaryOp::ShiftRight(Word, FRACTION_BITS), term));
    [own, b.binary(SubtractUnsigned(Byte), other, own)]
}

/// Cuts the smaller term off one bit below the larger's last. Unless `keeps_order`, the two may change places.
fn align(b: &mut Builder, [x, y]: [Value; 2], keeps_order: bool) -> [Value; 2] {
    if TUNING.shifts_by_bytes {
        // Each term is cut by its own lag. That is five steps in a row, where finding the smaller one takes seven.
        return [[x, y], [y, x]].map(|[term, other]| {
            let [_, lag] = exponent_and_lag(b, [term, other]);
            let kept = kept_bits(b, lag);
            b.binary(And, kept, term)
        });
    }
    let [x_exponent, y_exponent] = [exponents(b, x), exponents(b, y)];
    let difference = b.binary(Subtract(Word), x_exponent, y_exponent);
    let distance = b.unary(UnaryOp::Magnitude(Word), difference);
    let lag = b.unary(UnaryOp::ShiftRight(Word, FRACTION_BITS), distance);
    let kept = kept_bits(b, lag);
    if keeps_order {
        let [cut_x, cut_y] = [x, y].map(|term| b.binary(And, kept, term));
        return [
            b.ternary(TernaryOp::Choose, x, cut_x, difference),
            b.ternary(TernaryOp::Choose, cut_y, y, difference),
        ];
    }
    let smaller = b.ternary(TernaryOp::Choose, y, x, difference);
    let larger = b.ternary(TernaryOp::Choose, x, y, difference);
    [b.binary(And, smaller, kept), larger]
}

/// The greater exponent of two scalars, from what [`align`] has worked out; and how far it has been shifted right.
fn greater_exponent(b: &mut Builder, terms: [Value; 2]) -> (Value, u8) {
    if TUNING.shifts_by_bytes {
        let [exponent, lag] = exponent_and_lag(b, terms);
        let greater = b.binary(Add(Byte), exponent, lag);
        let greater = b.low_word(greater);
        return (b.extend(Type::U8, greater), FRACTION_BITS);
    }
    let greater = greater_exponents(b, terms);
    (b.low_word(greater), 0)
}

/// What is to be done with two terms.
#[derive(Clone, Copy)]
pub(crate) struct Sum {
    pub span: Span,
    pub subtracts: bool,
    /// It does not if one term is zero, or their magnitudes add up.
    pub needs_alignment: bool,
}

impl Sum {
    pub fn of(self, b: &mut Builder, terms: [Value; 2]) -> Value {
        if self.needs_alignment && has_float_shortcuts() {
            let op = if self.subtracts { GuardedSubtract(self.span) } else { GuardedAdd(self.span) };
            return b.binary(op, terms[0], terms[1]);
        }
        let [x, y] = if self.needs_alignment { align(b, terms, self.subtracts) } else { terms };
        b.binary(if self.subtracts { FloatSubtract(self.span) } else { FloatAdd(self.span) }, x, y)
    }

    /// The FPU's add or subtract. It is a guard, for terms at the ends of the range. If the second is a product that
    /// has passed its own guard, the sum cannot underflow.
    pub fn of_scalars(self, b: &mut Builder, terms: [Value; 2], adds_product: bool) -> Value {
        let sum = self.of(b, terms);
        if !self.needs_alignment {
            let bits = b.low_word(sum);
            let is_too_large = b.compare(Test::Above, Width::Word, bits, GREATEST_EXPONENT);
            b.give_up_if(is_too_large);
            return sum;
        }
        let (greatest, shift) = greater_exponent(b, terms);
        let is_too_large = b.compare(Test::Above, Width::Word, greatest, GREATEST_EXPONENT >> shift);
        b.give_up_if(is_too_large);
        if !adds_product {
            // Zero wraps round.
            let less = b.word(IntOp::Subtract, greatest, 1);
            let is_too_small = b.compare(Test::Below, Width::Word, less, (LEAST_TERM >> shift) - 1);
            b.give_up_if(is_too_small);
        }
        sum
    }
}

/// Floats order as integers do, but the other way round when both are negative.
pub(crate) fn extreme(b: &mut Builder, [x, y]: [Value; 2], is_max: bool) -> Value {
    let greater = b.binary(Max(Word), x, y);
    let lesser = b.binary(Min(Word), x, y);
    let both = b.binary(And, x, y);
    let (usual, reversed) = if is_max { (greater, lesser) } else { (lesser, greater) };
    b.ternary(TernaryOp::Choose, usual, reversed, both)
}

fn scale(b: &mut Builder, floats: Value, power: i32) -> Value {
    if power == 0 { floats } else { b.binary(FloatMultiply(Span::Vector), floats, [power_of_two(power); 4]) }
}

pub(crate) fn to_fixed(b: &mut Builder, floats: Value, fraction: u8) -> Value {
    if TUNING.has_fixed_point {
        return b.unary(UnaryOp::ToInteger(fraction), floats);
    }
    let scaled = scale(b, floats, fraction.into());
    let truncated = b.unary(UnaryOp::ToInteger(0), scaled);
    // The host gives the least integer for all that does not fit, and the positive ones want the greatest.
    let is_too_large = b.binary(Greater(Word), scaled, [power_of_two(31) - 1; 4]);
    b.binary(Xor, truncated, is_too_large)
}

pub(crate) fn from_fixed(b: &mut Builder, integers: Value, fraction: u8) -> Value {
    if TUNING.has_fixed_point {
        return b.unary(UnaryOp::ToFloat(fraction), integers);
    }
    let floats = b.unary(UnaryOp::ToFloat(0), integers);
    scale(b, floats, -i32::from(fraction))
}
