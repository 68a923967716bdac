//! x86-64's vector operations, with AVX2 and FMA.

use super::encode::{Encoder, NO_SOURCE, Rm, Vex};
use super::memory;
use crate::base::jit::backend::Operand;
use crate::base::jit::ir::{Address, Lane, Span, TernaryOp, Transfer, Type, UnaryOp, VectorOp, Width};

pub(super) const TEST: Vex = Vex::new(0x66_0F38_17);

pub(super) fn rm(operand: Operand) -> Rm {
    match operand {
        Operand::Memory(base, offset) => memory(Address::at(base, offset)),
        _ => Rm::Register(operand.number()),
    }
}

/// Its opcode, and its immediate byte if it has one.
fn encoding(op: VectorOp) -> (Vex, Option<u8>) {
    use VectorOp::*;
    const COMPARE: Vex = Vex::new(0x0F_C2);
    let by_lane = |first: u32, lane: Lane| first + lane as u32;
    let by_size = |lane, halves, words| if lane == Lane::Half { halves } else { words };
    let by_span = |span, opcode: u32| if span == Span::Scalar { 0xF3_0000 | opcode } else { opcode };
    let bytes = match op {
        And => 0x66_0F_DB,
        NotAnd => 0x66_0F_DF,
        Or => 0x66_0F_EB,
        Xor => 0x66_0F_EF,
        Add(lane) => by_lane(0x66_0F_FC, lane),
        Subtract(lane) => by_lane(0x66_0F_F8, lane),
        Equal(lane) => by_lane(0x66_0F_74, lane),
        Greater(lane) => by_lane(0x66_0F64, lane),
        AddSigned(lane) => by_lane(0x66_0F_EC, lane),
        AddUnsigned(lane) => by_lane(0x66_0F_DC, lane),
        SubtractSigned(lane) => by_lane(0x66_0F_E8, lane),
        SubtractUnsigned(lane) => by_lane(0x66_0F_D8, lane),
        Min(lane) => by_size(lane, 0x66_0F_EA, 0x66_0F38_39),
        Max(lane) => by_size(lane, 0x66_0F_EE, 0x66_0F38_3D),
        MinUnsigned(lane) => by_size(lane, 0x66_0F38_3A, 0x66_0F38_3B),
        MaxUnsigned(lane) => by_size(lane, 0x66_0F38_3E, 0x66_0F38_3F),
        MultiplyLow(lane) => by_size(lane, 0x66_0F_D5, 0x66_0F38_40),
        MultiplyHigh => 0x66_0F_E5,
        ShiftLeft => 0x66_0F38_47,
        ZipLow(Lane::Double) => 0x66_0F_6C,
        ZipHigh(Lane::Double) => 0x66_0F_6D,
        ZipLow(lane) => by_lane(0x66_0F_60, lane),
        ZipHigh(lane) => by_lane(0x66_0F_68, lane),
        Permute => 0x66_0F38_00,
        FloatAdd(span) => by_span(span, 0x0F_58),
        FloatSubtract(span) => by_span(span, 0x0F_5C),
        FloatMultiply(span) => by_span(span, 0x0F_59),
        ScalarDivide => 0xF3_0F_5E,
        Blend(lanes) => return (Vex::new(0x66_0F3A_0C), Some(lanes)),
        FloatEqual => return (COMPARE, Some(0)),
        FloatLess => return (COMPARE, Some(1)),
        FloatLessOrEqual => return (COMPARE, Some(2)),
        GuardedAdd(_) | GuardedSubtract(_) | SuspectLanes => unreachable!("{op:?} is no single instruction"),
    };
    (Vex::new(bytes), None)
}

impl Encoder<'_> {
    pub fn copy_vector(&mut self, target: u8, source: Rm) {
        if !matches!(source, Rm::Register(number) if number == target) {
            self.load(Type::Vector, target, source);
        }
    }

    pub fn binary(&mut self, op: VectorOp, target: u8, a: u8, b: Rm) {
        if let VectorOp::GuardedAdd(span) | VectorOp::GuardedSubtract(span) = op {
            return self.guarded_add(span, op == VectorOp::GuardedSubtract(span), target, a, b);
        }
        if op == VectorOp::SuspectLanes {
            return self.suspect_lanes(target, a, b);
        }
        let (opcode, immediate) = encoding(op);
        self.vex(opcode, target, a, b);
        self.bytes(immediate.as_slice());
    }

    pub fn unary(&mut self, op: UnaryOp, target: u8, a: Rm) {
        let mut shift = |kind: u8, lane: Lane, count: u8| {
            self.vex_with(Vex::new(0x66_0F_70 + lane as u32), kind, target, a, count);
        };
        match op {
            UnaryOp::ShiftLeft(lane, count) => shift(6, lane, count),
            UnaryOp::ShiftRight(lane, count) => shift(2, lane, count),
            UnaryOp::ShiftRightSigned(lane, count) => shift(4, lane, count),
            UnaryOp::Copy => self.copy_vector(target, a),
            UnaryOp::Magnitude(lane) => self.vex(Vex::new(0x66_0F38_1C + lane as u32), target, NO_SOURCE, a),
            UnaryOp::Shuffle(order) => self.shuffle(order, target, a),
            UnaryOp::ScalarRoot => {
                // The upper lanes come from the operand too, so that nothing else is waited for.
                let Rm::Register(source) = a else { unreachable!("a radicand is in a register") };
                self.vex(Vex::new(0xF3_0F_51), target, source, a);
            }
            UnaryOp::ToFloat(0) => self.vex(Vex::new(0x0F_5B), target, NO_SOURCE, a),
            UnaryOp::ToInteger(0) => self.vex(Vex::new(0xF3_0F_5B), target, NO_SOURCE, a),
            UnaryOp::ToFloat(_) | UnaryOp::ToInteger(_) => unreachable!("this host has no fixed point"),
        }
    }

    fn shuffle(&mut self, order: [u8; 4], target: u8, a: Rm) {
        match a {
            Rm::Memory { base, index, offset } if order == [order[0]; 4] => {
                let word = Rm::Memory { base, index, offset: offset + 4 * i32::from(order[0]) };
                self.vex(Vex::new(0x66_0F38_18), target, NO_SOURCE, word);
            }
            _ => {
                let order = order.into_iter().rev().fold(0, |bits, lane| bits << 2 | lane);
                self.vex_with(Vex::new(0x66_0F_70), target, NO_SOURCE, a, order);
            }
        }
    }

    pub fn ternary(&mut self, op: TernaryOp, target: u8, a: u8, b: Rm, c: u8) {
        /// The forms of a fused operation, which differ in the operand that they overwrite.
        const OVER_FACTOR: u32 = 0x66_0F38_98;
        const OVER_ADDEND: u32 = 0x66_0F38_B8;
        let fused = |form: u32| Vex::new(form + if op == TernaryOp::MultiplySubtract { 2 } else { 0 });
        if op == TernaryOp::Choose {
            self.vex_with(Vex::new(0x66_0F3A_4A), target, a, b, c << 4);
        } else if target == a {
            self.vex(fused(OVER_FACTOR), target, c, b);
        } else if matches!(b, Rm::Register(b) if b == target) {
            self.vex(fused(OVER_FACTOR), target, c, Rm::Register(a));
        } else {
            self.copy_vector(target, Rm::Register(c));
            self.vex(fused(OVER_ADDEND), target, a, b);
        }
    }

    pub fn transfer(&mut self, transfer: Transfer, target: u8, a: u8) {
        let sized = |bytes, width| Vex::new(bytes).wide(width == Width::Double);
        match transfer {
            Transfer::ToVector(width) => {
                self.vex(sized(0x66_0F_6E, width), target, NO_SOURCE, Rm::Register(a))
            }
            Transfer::Splat => {
                self.transfer(Transfer::ToVector(Width::Word), target, a);
                self.shuffle([0; 4], target, Rm::Register(target));
            }
            Transfer::Extract(width, 0) => {
                self.vex(sized(0x66_0F_7E, width), a, NO_SOURCE, Rm::Register(target))
            }
            Transfer::Extract(width, lane) => {
                self.vex_with(sized(0x66_0F3A_16, width), a, NO_SOURCE, Rm::Register(target), lane);
            }
            Transfer::Signs => self.vex(Vex::new(0x0F_50), target, NO_SOURCE, Rm::Register(a)),
        }
    }

    pub fn insert(&mut self, half: u8, target: u8, vector: u8, doubleword: u8) {
        self.vex_with(Vex::new(0x66_0F3A_22).wide(true), target, vector, Rm::Register(doubleword), half);
    }
}
