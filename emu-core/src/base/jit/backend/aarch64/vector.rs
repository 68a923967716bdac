//! AArch64's vector operations, with NEON.
//!
//! A scalar is worked on in a register's lower half. Some cores do that faster, and a whole register gains nothing.

use super::{Encoder, OPERAND_SCRATCH, SCRATCH, SECOND_SCRATCH, SECOND_VECTOR_SCRATCH, VECTOR_SCRATCH};
use crate::base::jit::backend::{Operand, Register};
use crate::base::jit::ir::{
    Address, IntOp, Lane, Lanes, Span, TernaryOp, Transfer, Type, UnaryOp, VectorOp, Width,
};

const AND: u32 = 0x4E20_1C00;
const OR: u32 = 0x4EA0_1C00;
const SHIFT_RIGHT: u32 = 0x6F00_0400;
/// The same, and adds the result to the target.
const SHIFT_RIGHT_AND_ADD: u32 = 0x6F00_1400;
const TO_INTEGER_REGISTER: u32 = 0x0E00_3C00;

/// Makes an instruction work on half a register, if that is enough.
fn narrowed(opcode: u32, span: Span) -> u32 {
    const WHOLE: u32 = 1 << 30;
    if span == Span::Scalar { opcode & !WHOLE } else { opcode }
}

/// Makes a comparison or a conversion of floats work on one lane, if that is enough.
fn narrowed_to_lane(opcode: u32, span: Span) -> u32 {
    const ONE_LANE: u32 = 1 << 28;
    if span == Span::Scalar { opcode | ONE_LANE } else { opcode }
}

/// The instruction, less its target, that fills each word with one byte, so many `place`s up from the lowest.
fn filling_with(byte: u32, place: u32) -> u32 {
    0x4F00_0400 | byte >> 5 << 16 | place << 13 | (byte & 31) << 5
}

/// The instruction, less its target, that makes this vector; if there is one.
pub(super) fn filling(lanes: Lanes) -> Option<u32> {
    const INVERTED: u32 = 1 << 29;
    /// With this, the byte is each word's third, and the two below it are all ones.
    const ABOVE_ONES: u32 = 0xD000;
    let word = lanes[0];
    let of_word = |word: u32| match (0..4).find(|place| word & !(0xFF << (8 * place)) == 0) {
        Some(place) => Some(filling_with(word >> (8 * place), place)),
        None => (word & !0xFF_0000 == 0xFFFF).then(|| filling_with(word >> 16, 0) | ABOVE_ONES),
    };
    let instruction = of_word(word).or(of_word(!word).map(|instruction| instruction | INVERTED));
    instruction.filter(|_| lanes == [word; 4])
}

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
        if let Operand::Register(register) = operand {
            return register.number();
        }
        self.copy_vector(OPERAND_SCRATCH, operand);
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
            Operand::Immediate(filling) => self.word(filling as u32 | u32::from(target)),
            Operand::Register(source) => self.mov_vector(target, source.number()),
        }
    }

    fn move_word(&mut self, (target, to): (u8, u8), (source, from): (u8, u8)) {
        self.two(0x6E00_0400 | element(Lane::Word, to) | u32::from(from) << 13, target, source);
    }

    fn shift_right(&mut self, opcode: u32, lane: Lane, [target, a]: [u8; 2], count: u8) {
        self.two(opcode | ((16 << lane as u32) - u32::from(count)) << 16, target, a);
    }

    /// Leaves the scratch register zero only if two vectors have no set bit in common.
    pub fn common_bits(&mut self, a: u8, b: Operand) {
        let mut common = self.vector(b);
        if common != a {
            self.three(AND, VECTOR_SCRATCH, a, common);
            common = VECTOR_SCRATCH;
        }
        // The halves leave the vector unit side by side. Joining them there first would make one step wait for another.
        self.transfer(Transfer::Extract(Width::Double, 0), SCRATCH, common);
        self.transfer(Transfer::Extract(Width::Double, 1), SECOND_SCRATCH, common);
        self.integer(IntOp::Or, Width::Double, SCRATCH, SCRATCH, Operand::Register(Register(SECOND_SCRATCH)));
    }

    pub fn unary(&mut self, op: UnaryOp, span: Span, target: u8, a: Operand) {
        let a = self.vector(a);
        let conversion = |of_integers, of_fixed_point: u32, fraction: u8| {
            let opcode =
                if fraction == 0 { of_integers } else { of_fixed_point | (64 - u32::from(fraction)) << 16 };
            narrowed_to_lane(opcode, span)
        };
        match op {
            UnaryOp::Copy => self.mov_vector(target, a),
            UnaryOp::ShiftLeft(lane, count) => {
                let opcode = 0x4F00_5400 | ((8 << lane as u32) + u32::from(count)) << 16;
                self.two(narrowed(opcode, span), target, a);
            }
            UnaryOp::ShiftRight(lane, count) => {
                self.shift_right(narrowed(SHIFT_RIGHT, span), lane, [target, a], count)
            }
            UnaryOp::ShiftRightSigned(lane, count) => {
                self.shift_right(narrowed(0x4F00_0400, span), lane, [target, a], count)
            }
            UnaryOp::Magnitude(lane) => self.two(narrowed(with_lane(0x4E20_B800, lane), span), target, a),
            UnaryOp::Shuffle(order) => self.shuffle(order, target, a),
            UnaryOp::ScalarRoot => self.two(0x1E21_C000, target, a),
            UnaryOp::ToFloat(fraction) => self.two(conversion(0x4E21_D800, 0x4F00_E400, fraction), target, a),
            UnaryOp::ToInteger(fraction) => {
                // The host saturates, but makes 0 of a NaN. So magnitudes are first cut to 2^31, as integers.
                let [greatest, least] =
                    [0x4F, 0xCF].map(|top| Operand::Immediate(filling_with(top, 3).into()));
                self.binary(VectorOp::Min(Lane::Word), span, target, a, greatest);
                self.binary(VectorOp::MinUnsigned(Lane::Word), span, target, target, least);
                self.two(conversion(0x4EA1_B800, 0x4F00_FC00, fraction), target, target);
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

    pub fn binary(&mut self, op: VectorOp, span: Span, target: u8, a: u8, b: Operand) {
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
            Min(lane) => with_lane(0x4E20_6C00, lane),
            Max(lane) => with_lane(0x4E20_6400, lane),
            MinUnsigned(lane) => with_lane(0x6E20_6C00, lane),
            MaxUnsigned(lane) => with_lane(0x6E20_6400, lane),
            MultiplyLow(lane) => with_lane(0x4E20_9C00, lane),
            ZipLow(lane) => with_lane(0x4E00_3800, lane),
            ZipHigh(lane) => with_lane(0x4E00_7800, lane),
            Permute => 0x4E00_0000,
            FloatAdd(span) => by_span(span, 0x1E20_2800, 0x4E20_D400),
            FloatSubtract(span) => by_span(span, 0x1E20_3800, 0x4EA0_D400),
            FloatMultiply(span) => by_span(span, 0x1E20_0800, 0x6E20_DC00),
            ScalarDivide => 0x1E20_1800,
            // The host takes a count's lowest byte with its sign, so from 128 up it shifts right.
            ShiftLeft => 0x6EA0_4400,
            FloatEqual => return self.three(narrowed_to_lane(0x4E20_E400, span), target, a, b),
            // The host has these three only the other way round.
            NotAnd => return self.three(narrowed(0x4E60_1C00, span), target, b, a),
            FloatLess => return self.three(narrowed_to_lane(0x6EA0_E400, span), target, b, a),
            FloatLessOrEqual => return self.three(narrowed_to_lane(0x6E20_E400, span), target, b, a),
            GuardedAdd(_) | GuardedSubtract(_) | SuspectLanes => {
                unreachable!("this host has no float shortcuts")
            }
            Blend(lanes) => return self.blend(lanes, target, a, b),
            MultiplyHigh => {
                // The products of the lower lanes, those of the upper, and the odd halves of both.
                self.three(0x0E60_C000, VECTOR_SCRATCH, a, b);
                self.three(0x4E60_C000, SECOND_VECTOR_SCRATCH, a, b);
                return self.three(0x4E40_5800, target, VECTOR_SCRATCH, SECOND_VECTOR_SCRATCH);
            }
        };
        self.three(narrowed(opcode, span), target, a, b);
    }

    /// Each of these overwrites a form of `c`.
    pub fn ternary(&mut self, op: TernaryOp, span: Span, target: u8, a: u8, b: Operand, c: u8) {
        const IS_NEGATIVE: u32 = 0x4EA0_A800;
        const SELECT_BITS: u32 = 0x6E60_1C00;
        const NEGATE: u32 = 0x6EA0_F800;
        const MULTIPLY_ADD: u32 = 0x4E20_CC00;
        let b = self.vector(b);
        let result = if target == a || target == b { VECTOR_SCRATCH } else { target };
        match op {
            TernaryOp::Choose => self.two(narrowed(IS_NEGATIVE, span), result, c),
            TernaryOp::MultiplyAdd => self.mov_vector(result, c),
            TernaryOp::MultiplySubtract => self.two(NEGATE, result, c),
        }
        let opcode = if op == TernaryOp::Choose { narrowed(SELECT_BITS, span) } else { MULTIPLY_ADD };
        self.three(opcode, result, b, a);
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
