//! The PS2's divider on the host's.
//!
//! A reciprocal or a square root is the host's truncated result plus an *excess* of 0 or 1, which depends on the
//! mantissa alone. It is looked up in the [`Divider`]'s table, which the reference fills on first use. Any other
//! quotient, and any result at the ends of the range, takes a call.
//!
//! Operands are in the lowest lanes of vectors.

use super::float::is_outside;
use super::ir::IntOp::*;
use super::ir::{Address, Call, Heat, Routine, Test, Transfer, Type, UnaryOp, Value, VectorOp, Width};
use super::{Builder, Data, Frame, Runtime, field};
use crate::base::float::{Divider, Entry, Float, Quotient};

const FRACTION: u32 = 0x7F_FFFF;
/// The host's results for zero, for the largest exponent and for a negative radicand lie outside these.
const LEAST: u32 = 0x0080_0000;
const GREATEST: u32 = 0x7F7F_FFFE;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Division {
    Div,
    /// Of the second operand.
    Sqrt,
    Rsqrt,
}

/// A division that lacks its excess. Adding that can be put off, since the table is too large for the host's nearer
/// caches.
#[derive(Clone, Copy)]
pub(crate) struct Unfinished {
    /// The bytes of a [`Quotient`].
    pub quotient: Value,
    /// An [`Entry`].
    pub entry: Value,
}

impl Frame {
    /// Adds the excess to an [`Unfinished`] value.
    pub fn finish_division(&mut self, value: Float, entry: Entry) -> Float {
        Float(value.0.wrapping_add(self.divider.excess(entry)))
    }
}

/// What a routine gives for a quotient. It is negative if that raises a flag.
#[inline(always)]
fn bytes_of(Quotient { value, invalid, by_zero }: Quotient) -> i64 {
    i64::from(value.0)
        | i64::from(invalid) << (8 * field!(Quotient, invalid))
        | i64::from(by_zero) << (8 * field!(Quotient, by_zero))
        | i64::from(invalid || by_zero) << (i64::BITS - 1)
}

/// The result is a quotient that lacks the excess of `entry`, as any other does.
#[inline(always)]
fn divide_slowly<C>(data: &mut Data<C>, division: Division, entry: u64) -> i64 {
    let Frame { vectors: [[a, ..], [b, ..], ..], ref mut divider, .. } = data.frame;
    let mut quotient = match division {
        Division::Div => divider.div(Float(a), Float(b)),
        Division::Sqrt => divider.sqrt(Float(b)),
        Division::Rsqrt => divider.rsqrt(Float(a), Float(b)),
    };
    quotient.value.0 = quotient.value.0.wrapping_sub(divider.excess(Entry(entry as u32)));
    bytes_of(quotient)
}

/// The same for DIV with the first entry. That is common, and this has far fewer host registers to save.
#[inline(always)]
fn divide_generally<C>(data: &mut Data<C>, _: u64) -> i64 {
    let Frame { vectors: [[a, ..], [b, ..], ..], ref mut divider, .. } = data.frame;
    bytes_of(divider.div_generally(Float(a), Float(b)))
}

/// Returns the word of the table that holds an [`Entry`].
#[inline(always)]
fn fill_table<C>(data: &mut Data<C>, entry: u64) -> i64 {
    data.frame.divider.word(Entry(entry as u32)).into()
}

/// The routines that dividing takes.
#[derive(Clone, Copy)]
pub(crate) struct Divisions {
    /// By [`Division`].
    slowly: [Routine; 3],
    fill: Routine,
    /// The address of the table.
    table: u64,
}

impl Divisions {
    pub fn new<C>(runtime: &mut Runtime<C>) -> Option<Self> {
        let generally = runtime.helper(divide_generally)?;
        let by_table =
            runtime.helper(|data: &mut Data<C>, entry| divide_slowly(data, Division::Div, entry))?;
        let div = runtime.routine(|b| {
            let entry = b.argument();
            let pass_on = |b: &mut Builder, helper| {
                let quotient = b.call(Call { argument: Some(entry), ..Call::to(helper) });
                b.give(quotient);
            };
            let has_entry = b.overlap(entry, entry);
            b.arm(has_entry, Heat::Cold, |b| pass_on(b, by_table));
            pass_on(b, generally);
        })?;
        let slowly = [
            div,
            runtime.helper(|data: &mut Data<C>, entry| divide_slowly(data, Division::Sqrt, entry))?,
            runtime.helper(|data: &mut Data<C>, entry| divide_slowly(data, Division::Rsqrt, entry))?,
        ];
        let table = runtime.data.frame.divider.table().expose_provenance() as u64;
        Some(Self { slowly, fill: runtime.helper(fill_table)?, table })
    }

    fn word_of(self, b: &mut Builder, entry: Value) -> Address {
        // Unlike a shift, a rotation leaves its operand alone on every host.
        let byte = b.word(RotateRight, entry, 3);
        let offset = b.word(And, byte, u32::MAX >> 3 & !3);
        Address::pointer(b.double(Add, offset, self.table), 0)
    }

    pub fn prefetch(self, b: &mut Builder, entry: Value) {
        let word = self.word_of(b, entry);
        b.prefetch(word);
    }

    /// The bits of the result.
    pub fn finish(self, b: &mut Builder, Unfinished { quotient, entry }: Unfinished) -> Value {
        let address = self.word_of(b, entry);
        let word = b.load(Type::U32, address);
        let when = vec![b.compare(Test::Equal, Width::Word, word, 0)];
        let word = b.call(Call { when, argument: Some(entry), otherwise: Some(word), ..Call::to(self.fill) });
        let excesses = b.word(Xor, word, Divider::NO_WORD);
        let shifted = b.word(ShiftRight, excesses, entry);
        let excess = b.word(And, shifted, 1);
        b.word(Add, excess, quotient)
    }

    /// The host's root, which is garbage unless it is in range.
    fn start_root(self, b: &mut Builder, radicand: Value) -> Unfinished {
        let root = b.unary(UnaryOp::ScalarRoot, radicand);
        let bits = b.low_word(radicand);
        let low_bits = b.word(And, bits, 2 * FRACTION + 1);
        Unfinished { quotient: b.low_word(root), entry: b.word(Add, low_bits, Entry::ROOTS) }
    }

    /// A root is usually divided by. Its entry is nearly always in the same line as the truncated root's.
    fn prefetch_reciprocal(self, b: &mut Builder, root: Unfinished) {
        let entry = b.word(And, root.quotient, FRACTION);
        self.prefetch(b, entry);
    }

    /// It may be a guard, for a division that raises a flag.
    pub fn start(
        self,
        b: &mut Builder,
        division: Division,
        [x, y]: [Value; 2],
        is_guard: bool,
    ) -> Unfinished {
        let mut when = Vec::new();
        let unfinished = match division {
            Division::Sqrt => {
                let root = self.start_root(b, y);
                self.prefetch_reciprocal(b, root);
                root
            }
            Division::Div | Division::Rsqrt => {
                // A root that is out of range gives a quotient that is.
                let (divisor, bits) = if division == Division::Rsqrt {
                    let root = self.start_root(b, y);
                    self.prefetch_reciprocal(b, root);
                    let bits = self.finish(b, root);
                    (b.transfer(Transfer::ToVector(Width::Word), bits), bits)
                } else {
                    (y, b.low_word(y))
                };
                let quotient = b.binary(VectorOp::ScalarDivide, x, divisor);
                let mut entry = b.word(And, bits, FRACTION);
                let dividend = b.low_word(x);
                if b.constant(dividend).is_none_or(|dividend| dividend as u32 & FRACTION != 0) {
                    // The first entry is always at hand, and has no excess.
                    let is_general = b.overlap(dividend, FRACTION);
                    entry = b.select(is_general, 0, entry);
                    when.push(is_general);
                }
                Unfinished { quotient: b.low_word(quotient), entry }
            }
        };
        let Unfinished { quotient, entry } = unfinished;
        when.push(is_outside(b, quotient, LEAST, GREATEST));
        let call = Call {
            when,
            argument: Some(entry),
            vectors: vec![x, y],
            ..Call::to(self.slowly[division as usize])
        };
        Unfinished { quotient: b.call(Call { otherwise: Some(quotient), is_guard, ..call }), entry }
    }

    /// The bits of the result. It is a guard, for a division that raises a flag.
    pub fn divide(self, b: &mut Builder, division: Division, operands: [Value; 2]) -> Value {
        let unfinished = self.start(b, division, operands, true);
        self.finish(b, unfinished)
    }
}
