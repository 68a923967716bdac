//! What takes fewer steps with AVX-512.
//!
//! The allocator knows nothing of the registers from `xmm16` up, nor of the mask registers, so all of those are
//! scratch. Rust may disturb them, but none is live between two ops.

use super::FRAME;
use super::encode::{Encoder, Evex, NO_SOURCE, Rm, Vex};
use crate::base::jit::float::{BORROW_BITS, EXPONENT, LOW_HALF, SIGN};
use crate::base::jit::ir::Span;
use crate::base::jit::{Frame, field};

/// Words that are always in the frame, for an instruction to broadcast.
#[derive(Clone, Copy, bytemuck::NoUninit)]
#[repr(C)]
pub(super) struct Words {
    sign: u32,
    sign_and_exponent: u32,
    unit: u32,
    /// The guard bit of 1.0.
    guard_bit: f32,
    exponent: u32,
    low_half: u32,
    borrow_bits: u32,
}

impl Words {
    pub const ALL: Self = Self {
        sign: SIGN,
        sign_and_exponent: SIGN | EXPONENT,
        unit: 1,
        guard_bit: f32::EPSILON / 2.0,
        exponent: EXPONENT,
        low_half: LOW_HALF,
        borrow_bits: BORROW_BITS,
    };
}

macro_rules! word {
    ($name:ident) => {
        Rm::at(FRAME, field!(Frame, words) + field!(Words, $name))
    };
}

const AND: Vex = Vex::new(0x0F_54);
const XOR: Vex = Vex::new(0x0F_57);
const ADD_WORDS: Vex = Vex::new(0x66_0F_FE);
const MULTIPLY_WORDS: Vex = Vex::new(0x66_0F38_40);
const TEST_WORDS: Vex = Vex::new(0x66_0F38_27);
const TEST_WORDS_FOR_NONE: Vex = Vex::new(0xF3_0F38_27);
const MOVE_FROM_MASK: Vex = Vex::new(0x0F_93);
const COMPARE_UNSIGNED: Vex = Vex::new(0x66_0F3A_1E);

/// These have VRANGE give one of its operands, as it is.
const LESSER_MAGNITUDE: u8 = 0b01_10;
const GREATER_MAGNITUDE: u8 = 0b01_11;
/// What the comparisons test.
const LESS: u8 = 1;
const NEITHER_IS_NAN: u8 = 7;

impl Encoder<'_> {
    /// [`VectorOp::SuspectLanes`](crate::base::jit::ir::VectorOp::SuspectLanes). The low bits of the mantissas' product
    /// are those of the operands' product as integers.
    pub fn suspect_lanes(&mut self, target: u8, x: u8, y: Rm) {
        let Rm::Register(multiplier) = y else { unreachable!("a multiplier is in a register") };
        let low_product = 16;
        let suspects = 1;
        let [has_any, has_none] = [TEST_WORDS, TEST_WORDS_FOR_NONE].map(|test| Evex::of(test).broadcasting());
        self.evex(Evex::of(MULTIPLY_WORDS), low_product, x, y);
        self.evex(has_any, suspects, x, word!(exponent));
        self.evex(has_any.masked(suspects), suspects, multiplier, word!(low_half));
        self.evex(has_none.masked(suspects), suspects, low_product, word!(borrow_bits));
        self.vex(MOVE_FROM_MASK, target, NO_SOURCE, Rm::Register(suspects));
    }

    /// [`VectorOp::GuardedAdd`](crate::base::jit::ir::VectorOp::GuardedAdd), or the same with `y` negated.
    ///
    /// Truncation hides the guard bit, unless the smaller term takes something from the larger. Then it should be cut
    /// down to a multiple of the larger's guard bit. Any value less than a guard bit below that gives the same truncated
    /// sum, and one is quick to make: add a unit in the term's own last place, and take a guard bit off. A term with
    /// nothing to cut comes back as it was, and one that is lost whole changes its sign, and so has no effect.
    pub fn guarded_add(&mut self, span: Span, subtracts: bool, target: u8, x: u8, mut y: Rm) {
        let [larger, smaller, power, negated] = [16, 17, 18, 19];
        // A mask of the lanes that the host's own sum may be wrong in.
        let shrinks = 1;
        let by_span = |vector, scalar| Evex::of(Vex::new(if span == Span::Scalar { scalar } else { vector }));
        let range = by_span(0x66_0F3A_50, 0x66_0F3A_51);
        let compare = by_span(0x0F_C2, 0xF3_0F_C2);
        let add = by_span(0x0F_58, 0xF3_0F_58);
        let multiply_add = by_span(0x66_0F38_B8, 0x66_0F38_B9);
        let multiply_add = if span == Span::Scalar { multiply_add } else { multiply_add.broadcasting() };

        if subtracts {
            let Rm::Register(subtrahend) = y else { unreachable!("a subtrahend is in a register") };
            self.evex(Evex::of(XOR).broadcasting(), negated, subtrahend, word!(sign));
            y = Rm::Register(negated);
        }
        self.evex_with(range, larger, x, y, GREATER_MAGNITUDE);
        self.evex_with(range, smaller, x, y, LESSER_MAGNITUDE);
        // VRANGE prefers a number to a NaN, but a NaN has to reach the sum.
        self.evex_with(compare, shrinks, x, y, NEITHER_IS_NAN);
        self.evex(add, target, x, y);
        self.evex(Evex::of(AND).broadcasting(), power, larger, word!(sign_and_exponent));
        self.evex(Evex::of(ADD_WORDS).broadcasting(), smaller, smaller, word!(unit));
        self.evex(multiply_add, smaller, power, word!(guard_bit));
        self.evex_with(
            Evex::of(COMPARE_UNSIGNED).masked(shrinks),
            shrinks,
            target,
            Rm::Register(larger),
            LESS,
        );
        self.evex(add.masked(shrinks), target, larger, Rm::Register(smaller));
    }
}
