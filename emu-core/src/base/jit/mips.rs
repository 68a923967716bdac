//! What the instructions of the EE and the IOP have in common.

use super::Builder;
use super::ir::IntOp::{self, *};
use super::ir::{Condition, Test, Type, Value, Width};

/// The sum or the difference of two signed words, and the condition that it does not fit one.
pub(crate) fn checked(b: &mut Builder, op: IntOp, operands: [Value; 2]) -> (Value, Condition) {
    let [x, y] = operands.map(|operand| b.extend(Type::I32, operand));
    let result = b.double(op, x, y);
    let narrowed = b.extend(Type::I32, result);
    (result, b.compare(Test::NotEqual, Width::Double, result, narrowed))
}

/// The whole product of two words.
pub(crate) fn product(b: &mut Builder, is_signed: bool, factors: [Value; 2]) -> Value {
    let [x, y] = factors.map(|factor| b.extend(if is_signed { Type::I32 } else { Type::U32 }, factor));
    b.double(Multiply, x, y)
}

/// Whether it is 0 or -1, by which a host may refuse to divide.
pub(crate) fn is_unusual_divisor(b: &mut Builder, divisor: Value) -> Condition {
    let next = b.word(Add, divisor, 1);
    b.compare(Test::BelowOrEqual, Width::Word, next, 1)
}

/// The quotient and the remainder of two words.
pub(crate) fn divide(b: &mut Builder, is_signed: bool, [dividend, divisor]: [Value; 2]) -> [Value; 2] {
    let quotient = b.word(if is_signed { DivideSigned } else { Divide }, dividend, divisor);
    let taken = b.word(Multiply, quotient, divisor);
    [quotient, b.word(Subtract, dividend, taken)]
}

/// A load or a store of the left or the right part of a word or a doubleword that is not aligned.
#[derive(Clone, Copy)]
pub(crate) struct Part {
    pub width: Width,
    pub is_left: bool,
    pub is_store: bool,
}

impl Part {
    /// What goes to memory, or to the register. The source is shifted, and the old value fills the gap, as well as any
    /// bits above the width.
    pub fn merge(self, b: &mut Builder, address: Value, in_memory: Value, in_register: Value) -> Value {
        let Self { width, is_left, is_store } = self;
        let (source, old) = if is_store { (in_register, in_memory) } else { (in_memory, in_register) };
        let last_byte = width.bits() / 8 - 1;
        let bytes = b.word(And, address, last_byte);
        let bytes = b.word(Xor, bytes, if is_left { last_byte } else { 0 });
        let count = b.word(ShiftLeft, bytes, 3);
        let shift = if is_left == is_store { ShiftRight } else { ShiftLeft };
        let shifted = b.operate(shift, width, source, count);
        let replaced = b.operate(shift, width, -1, count);
        let gap = b.double(Xor, replaced, -1);
        let kept = b.double(And, gap, old);
        b.double(Or, kept, shifted)
    }
}
