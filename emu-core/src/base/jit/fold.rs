//! Constant folding: what the integer operations give. The back ends are tested against this too.

use super::ir::{IntOp, Test, Type, Width};

/// An operand as an operation of this width sees it: without a sign, and with one.
fn narrow(width: Width, value: u64) -> (u64, i64) {
    match width {
        Width::Word => (extend(Type::U32, value), extend(Type::I32, value) as i64),
        Width::Double => (value, value as i64),
    }
}

/// `None` for a division that is not allowed.
pub(super) fn integer(op: IntOp, width: Width, a: u64, b: u64) -> Option<u64> {
    let (a, signed_a) = narrow(width, a);
    let (b, signed_b) = narrow(width, b);
    let count = b as u32 % width.bits();
    let result = match op {
        IntOp::Add => a.wrapping_add(b),
        IntOp::Subtract => a.wrapping_sub(b),
        IntOp::And => a & b,
        IntOp::Or => a | b,
        IntOp::Xor => a ^ b,
        IntOp::Multiply => a.wrapping_mul(b),
        IntOp::ShiftLeft => a << count,
        IntOp::ShiftRight => a >> count,
        IntOp::ShiftRightSigned => (signed_a >> count) as u64,
        IntOp::RotateRight => a >> count | a.unbounded_shl(width.bits() - count),
        IntOp::DoubleAndAdd => a.wrapping_mul(2).wrapping_add(b),
        IntOp::Divide => a.checked_div(b)?,
        IntOp::DivideSigned if signed_b == -1 => return None,
        IntOp::DivideSigned => signed_a.checked_div(signed_b)? as u64,
    };
    Some(narrow(width, result).0)
}

pub(super) fn extend(ty: Type, value: u64) -> u64 {
    match ty {
        Type::U8 => (value as u8).into(),
        Type::I8 => value as i8 as u64,
        Type::U16 => (value as u16).into(),
        Type::I16 => value as i16 as u64,
        Type::U32 => (value as u32).into(),
        Type::I32 => value as i32 as u64,
        _ => value,
    }
}

pub(super) fn compare(test: Test, width: Width, a: u64, b: u64) -> bool {
    let (a, signed_a) = narrow(width, a);
    let (b, signed_b) = narrow(width, b);
    match test {
        Test::Equal => a == b,
        Test::NotEqual => a != b,
        Test::Less => signed_a < signed_b,
        Test::LessOrEqual => signed_a <= signed_b,
        Test::Greater => signed_a > signed_b,
        Test::GreaterOrEqual => signed_a >= signed_b,
        Test::Below => a < b,
        Test::BelowOrEqual => a <= b,
        Test::Above => a > b,
        Test::AboveOrEqual => a >= b,
    }
}
