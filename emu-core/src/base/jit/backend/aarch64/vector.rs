//! AArch64's vector operations, with NEON.

use super::{Encoder, OPERAND_SCRATCH, SCRATCH, SECOND_VECTOR_SCRATCH, VECTOR_SCRATCH};
use crate::base::jit::backend::Operand;
use crate::base::jit::ir::{Address, Lane, Span, TernaryOp, Transfer, Type, UnaryOp, VectorOp, Width};

const AND: u32 = 0x4E20_1C00;
const OR: u32 = 0x4EA0_1C00;
const MIN_SIGNED: u32 = 0x4E20_6C00;
const MIN_UNSIGNED: u32 = 0x6E20_6C00;
const SHIFT_RIGHT: u32 = 0x6F00_0400;
/// The same, and adds the result to the target.
const SHIFT_RIGHT_AND_ADD: u32 = 0x6F00_1400;
const TO_INTEGER_REGISTER: u32 = 0x0E00_3C00;

fn with_lane(opcode: u32, lane: Lane) -> u32 {
    opcode | (lane as u32) << 22
}

/// How an instruction names one lane: its size as the lowest set bit, and its index above that.
fn element(lane: Lane, index: u8) -> u32 {
    (2 * u32::from(index) + 1) << (lane as u32 + 16)
}

fn lane_of(width: Width) -> Lane {
    if width == Width::Word { Lane::Word } else { Lane::Double }
}

impl Encoder<'_> {
    /// The register that holds an operand: its own, or else one that is kept for this.
    fn vector(&mut self, operand: Operand) -> u8 {
        let Operand::Memory(base, offset) = operand else { return operand.number() };
        self.load(Type::Vector, OPERAND_SCRATCH, Address::at(base, offset));
        OPERAND_SCRATCH
    }

    fn mov_vector(&mut self, target: u8, source: u8) {
        if target != source {
            self.three(OR, target, source, source);
        }
    }

    pub fn copy_vector(&mut self, target: u8, source: Operand) {
        match source {
            Operand::Memory(base, offset) => self.load(Type::Vector, target, Address::at(base, offset)),
            _ => self.mov_vector(target, source.number()),
        }
    }

    /// Fills each word with one byte, the rest being zero.
    fn fill(&mut self, target: u8, byte: u32, place: u32) {
        self.word(0x4F00_0400 | byte >> 5 << 16 | place << 13 | (byte & 31) << 5 | u32::from(target));
    }

    fn move_word(&mut self, (target, to): (u8, u8), (source, from): (u8, u8)) {
        self.two(0x6E00_0400 | element(Lane::Word, to) | u32::from(from) << 13, target, source);
    }

    fn shift_right(&mut self, opcode: u32, lane: Lane, [target, a]: [u8; 2], count: u8) {
        self.two(opcode | ((16 << lane as u32) - u32::from(count)) << 16, target, a);
    }

    /// Leaves the scratch register zero only if two vectors have no set bit in common.
    pub fn common_bits(&mut self, a: u8, b: Operand) {
        const MAX_OF_PAIRS: u32 = 0x6EA0_A400;
        let b = self.vector(b);
        self.three(AND, VECTOR_SCRATCH, a, b);
        self.three(MAX_OF_PAIRS, VECTOR_SCRATCH, VECTOR_SCRATCH, VECTOR_SCRATCH);
        self.transfer(Transfer::Extract(Width::Double, 0), SCRATCH, VECTOR_SCRATCH);
    }

    pub fn unary(&mut self, op: UnaryOp, target: u8, a: Operand) {
        let a = self.vector(a);
        match op {
            UnaryOp::Copy => self.mov_vector(target, a),
            UnaryOp::ShiftLeft(lane, count) => {
                self.two(0x4F00_5400 | ((8 << lane as u32) + u32::from(count)) << 16, target, a);
            }
            UnaryOp::ShiftRight(lane, count) => self.shift_right(SHIFT_RIGHT, lane, [target, a], count),
            UnaryOp::ShiftRightSigned(lane, count) => self.shift_right(0x4F00_0400, lane, [target, a], count),
            UnaryOp::Magnitude(lane) => self.two(with_lane(0x4E20_B800, lane), target, a),
            UnaryOp::Shuffle(order) => self.shuffle(order, target, a),
            UnaryOp::ScalarRoot => self.two(0x1E21_C000, target, a),
            UnaryOp::ToFloat => self.two(0x4E21_D800, target, a),
            UnaryOp::ToInteger => {
                // The host saturates, but makes 0 of a NaN. So magnitudes are first cut to 2^31, as integers.
                self.fill(VECTOR_SCRATCH, 0x4F, 3);
                self.three(with_lane(MIN_SIGNED, Lane::Word), target, a, VECTOR_SCRATCH);
                self.fill(VECTOR_SCRATCH, 0xCF, 3);
                self.three(with_lane(MIN_UNSIGNED, Lane::Word), target, target, VECTOR_SCRATCH);
                self.two(0x4EA1_B800, target, target);
            }
        }
    }

    /// Fills every lane with the first's word, and then puts the others right.
    fn shuffle(&mut self, order: [u8; 4], target: u8, a: u8) {
        let result = if target == a && order != [order[0]; 4] { VECTOR_SCRATCH } else { target };
        self.two(0x4E00_0400 | element(Lane::Word, order[0]), result, a);
        for (to, from) in (0..).zip(order).filter(|&(_, from)| from != order[0]) {
            self.move_word((result, to), (a, from));
        }
        self.mov_vector(target, result);
    }

    fn blend(&mut self, lanes: u8, target: u8, a: u8, b: u8) {
        let starts_from_b = target == b || target != a && lanes.count_ones() > 2;
        let (whole, part, lanes) = if starts_from_b { (b, a, !lanes) } else { (a, b, lanes) };
        self.mov_vector(target, whole);
        for lane in (0..4).filter(|lane| lanes >> lane & 1 != 0) {
            self.move_word((target, lane), (part, lane));
        }
    }

    pub fn binary(&mut self, op: VectorOp, target: u8, a: u8, b: Operand) {
        use VectorOp::*;
        let b = self.vector(b);
        let by_span = |span, scalar, vector| if span == Span::Scalar { scalar } else { vector };
        let opcode = match op {
            And => AND,
            Or => OR,
            Xor => 0x6E20_1C00,
            Add(lane) => with_lane(0x4E20_8400, lane),
            Subtract(lane) => with_lane(0x6E20_8400, lane),
            Equal(lane) => with_lane(0x6E20_8C00, lane),
            Greater(lane) => with_lane(0x4E20_3400, lane),
            AddSigned(lane) => with_lane(0x4E20_0C00, lane),
            AddUnsigned(lane) => with_lane(0x6E20_0C00, lane),
            SubtractSigned(lane) => with_lane(0x4E20_2C00, lane),
            SubtractUnsigned(lane) => with_lane(0x6E20_2C00, lane),
            Min(lane) => with_lane(MIN_SIGNED, lane),
            Max(lane) => with_lane(0x4E20_6400, lane),
            MinUnsigned(lane) => with_lane(MIN_UNSIGNED, lane),
            MaxUnsigned(lane) => with_lane(0x6E20_6400, lane),
            MultiplyLow(lane) => with_lane(0x4E20_9C00, lane),
            ZipLow(lane) => with_lane(0x4E00_3800, lane),
            ZipHigh(lane) => with_lane(0x4E00_7800, lane),
            Permute => 0x4E00_0000,
            FloatAdd(span) => by_span(span, 0x1E20_2800, 0x4E20_D400),
            FloatSubtract(span) => by_span(span, 0x1E20_3800, 0x4EA0_D400),
            FloatMultiply(span) => by_span(span, 0x1E20_0800, 0x6E20_DC00),
            ScalarDivide => 0x1E20_1800,
            FloatEqual => 0x4E20_E400,
            // The host has these three only the other way round.
            NotAnd => return self.three(0x4E60_1C00, target, b, a),
            FloatLess => return self.three(0x6EA0_E400, target, b, a),
            FloatLessOrEqual => return self.three(0x6E20_E400, target, b, a),
            Blend(lanes) => return self.blend(lanes, target, a, b),
            MultiplyHigh => {
                // The products of the lower lanes, those of the upper, and the odd halves of both.
                self.three(0x0E60_C000, VECTOR_SCRATCH, a, b);
                self.three(0x4E60_C000, SECOND_VECTOR_SCRATCH, a, b);
                return self.three(0x4E40_5800, target, VECTOR_SCRATCH, SECOND_VECTOR_SCRATCH);
            }
            ShiftLeft => {
                // The host takes a count's lowest byte, with its sign.
                self.fill(VECTOR_SCRATCH, 32, 0);
                self.three(with_lane(MIN_UNSIGNED, Lane::Word), VECTOR_SCRATCH, VECTOR_SCRATCH, b);
                return self.three(0x6EA0_4400, target, a, VECTOR_SCRATCH);
            }
        };
        self.three(opcode, target, a, b);
    }

    /// Each of these overwrites a form of `c`.
    pub fn ternary(&mut self, op: TernaryOp, target: u8, a: u8, b: Operand, c: u8) {
        const IS_NEGATIVE: u32 = 0x4EA0_A800;
        const SELECT_BITS: u32 = 0x6E60_1C00;
        const NEGATE: u32 = 0x6EA0_F800;
        const MULTIPLY_ADD: u32 = 0x4E20_CC00;
        let b = self.vector(b);
        let result = if target == a || target == b { VECTOR_SCRATCH } else { target };
        match op {
            TernaryOp::Choose => self.two(IS_NEGATIVE, result, c),
            TernaryOp::MultiplyAdd => self.mov_vector(result, c),
            TernaryOp::MultiplySubtract => self.two(NEGATE, result, c),
        }
        self.three(if op == TernaryOp::Choose { SELECT_BITS } else { MULTIPLY_ADD }, result, b, a);
        self.mov_vector(target, result);
    }

    pub fn transfer(&mut self, transfer: Transfer, target: u8, a: u8) {
        match transfer {
            Transfer::ToVector(Width::Word) => self.two(0x1E27_0000, target, a),
            Transfer::ToVector(Width::Double) => self.two(0x9E67_0000, target, a),
            Transfer::Splat => self.two(0x4E00_0C00 | element(Lane::Word, 0), target, a),
            Transfer::Extract(width, index) => {
                let is_wide = u32::from(width == Width::Double) << 30;
                self.two(TO_INTEGER_REGISTER | is_wide | element(lane_of(width), index), target, a);
            }
            Transfer::Signs => {
                // The signs are gathered in twos, and then those two pairs, into the lowest byte.
                const NARROW_DOUBLEWORDS: u32 = 0x0EA1_2800;
                let signs = VECTOR_SCRATCH;
                self.shift_right(SHIFT_RIGHT, Lane::Word, [signs, a], 31);
                self.shift_right(SHIFT_RIGHT_AND_ADD, Lane::Double, [signs; 2], 31);
                self.two(NARROW_DOUBLEWORDS, signs, signs);
                self.shift_right(SHIFT_RIGHT_AND_ADD, Lane::Double, [signs; 2], 30);
                self.two(TO_INTEGER_REGISTER | element(Lane::Byte, 0), target, signs);
            }
        }
    }

    pub fn insert(&mut self, half: u8, target: u8, vector: u8, doubleword: u8) {
        self.mov_vector(target, vector);
        self.two(0x4E00_1C00 | element(Lane::Double, half), target, doubleword);
    }
}
