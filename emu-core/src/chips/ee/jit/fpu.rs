//! The FPU.

use ps2_hw::ee::cop1::Fcr31;
use ps2_hw::ee::{Op, Register, Unit};

use super::context::Context;
use super::translate::Translator;
use crate::base::jit::divide::Division;
use crate::base::jit::field;
use crate::base::jit::float::{self, SIGN, Sum};
use crate::base::jit::ir::{Address, Base, IntOp, Span, Transfer, Type, Value, Variable, VectorOp, Width};
use crate::chips::ee::{Ee, Instruction};

const ACC: Variable = Variable::new(Base::State, field!(Ee, regs.fpu.acc), Type::Float);
pub(super) const CONDITION: Variable = Variable::new(Base::Context, field!(Context, condition), Type::U32);

/// The byte of FCR31 that holds some flags, and their bits in it. Bytes are set apart, so that no instruction waits
/// for another's flags.
const fn flag_byte(flags: Fcr31) -> (Address, u32) {
    let byte = flags.into_bits().trailing_zeros() / 8;
    (Address::at(Base::State, field!(Ee, regs.fpu.fcr31) + byte as i32), flags.into_bits() >> (8 * byte))
}

const NO_FLAGS: Fcr31 = Fcr31::from_bits(0);
/// The rest of its byte is always zero.
const RANGE_FLAGS: (Address, u32) = flag_byte(NO_FLAGS.with_overflow(true).with_underflow(true));
const DIVIDER_FLAGS: (Address, u32) = flag_byte(NO_FLAGS.with_invalid(true).with_divide(true));

pub(super) fn fpr(number: usize) -> Variable {
    Variable { offset: field!(Ee, regs.fpu.fpr) + 4 * number as i32, ..ACC }
}

pub(super) fn uses_floats(instruction: &Instruction) -> bool {
    matches!(instruction.op.row().unit, Unit::Fpu | Unit::FpuDivide | Unit::FpuRsqrt | Unit::Vu0)
        && instruction.op != Op::MovS
}

/// These set both range flags anew.
fn adds_or_multiplies(op: Op) -> bool {
    use Op::*;
    matches!(op, AddS | AddaS | SubS | SubaS | MulS | MulaS | MaddS | MaddaS | MsubS | MsubaS)
}

/// The FPU's registers that are known not to be negative, as squares and their sums are not.
#[derive(Clone, Default)]
pub(super) struct Signs(Vec<Register>);

impl Signs {
    /// Moves past an instruction. Returns whether it adds two such numbers.
    pub fn pass(&mut self, Instruction { op, word, .. }: Instruction) -> bool {
        use Op::*;
        let [fs, ft, acc] = [Register::Fpr(word.fs() as u8), Register::Fpr(word.ft() as u8), Register::Acc]
            .map(|register| self.0.contains(&register));
        let product = fs && ft || word.fs() == word.ft();
        let sum = matches!(op, AddS | AddaS) && fs && ft || matches!(op, MaddS | MaddaS) && acc && product;
        for written in op.row().writes(word) {
            self.0.retain(|&register| register != written);
            if sum || matches!(op, MulS | MulaS) && product || matches!(op, AbsS | SqrtS) {
                self.0.push(written);
            }
        }
        sum
    }
}

impl Translator<'_> {
    /// Returns whether the instruction is of this kind. `next` is what follows it in the block's body.
    pub fn fpu(
        &mut self,
        instruction: Instruction,
        next: Option<&Instruction>,
        adds_like_signs: bool,
    ) -> bool {
        use Op::*;
        let Instruction { op, word, .. } = instruction;
        match op {
            Mfc1 => {
                let bits = self.b.low_word(fpr(word.fs()));
                self.set_word(word.rt(), bits);
            }
            Mtc1 => {
                let bits = self.gpr(word.rt());
                let value = self.b.transfer(Transfer::ToVector(Width::Word), bits);
                self.b.set(fpr(word.fs()), value);
            }
            MovS => self.b.set(fpr(word.fd()), fpr(word.fs())),
            CFS => self.b.set(CONDITION, 0),
            CEqS | CLtS | CLeS => self.compare(instruction),
            _ if matches!(op.row().unit, Unit::Fpu | Unit::FpuDivide | Unit::FpuRsqrt) => {
                let result = self.arithmetic(instruction, adds_like_signs);
                let accumulates = matches!(op, AddaS | SubaS | MulaS | MaddaS | MsubaS);
                self.b.set(if accumulates { ACC } else { fpr(word.fd()) }, result);
                match op {
                    CvtWS | CvtSW => {}
                    DivS | SqrtS | RsqrtS => {
                        let (address, flags) = DIVIDER_FLAGS;
                        let old = self.b.load(Type::U8, address);
                        let new = self.b.word(IntOp::And, old, !flags);
                        self.b.store(Type::U8, address, new);
                    }
                    _ if next.is_some_and(|next| adds_or_multiplies(next.op)) => {}
                    _ => self.b.store(Type::U8, RANGE_FLAGS.0, 0),
                }
            }
            _ => return false,
        }
        true
    }

    fn arithmetic(&mut self, Instruction { op, word, .. }: Instruction, adds_like_signs: bool) -> Value {
        use Op::*;
        let Self { b, routines, .. } = self;
        let operands @ [fs, _] = [word.fs(), word.ft()].map(|number| b.get(fpr(number)));
        let subtracts = matches!(op, SubS | SubaS | MsubS | MsubaS);
        let sum = Sum { span: Span::Scalar, subtracts, needs_alignment: !adds_like_signs };
        let division = match op {
            AddS | AddaS | SubS | SubaS => return sum.of_scalars(b, operands, false),
            MulS | MulaS => return routines.multiplier.multiply_scalars(b, operands),
            MaddS | MaddaS | MsubS | MsubaS => {
                let product = routines.multiplier.multiply_scalars(b, operands);
                let accumulator = b.get(ACC);
                return sum.of_scalars(b, [accumulator, product], true);
            }
            AbsS => return b.binary(VectorOp::And, fs, [!SIGN; 4]),
            NegS => return b.binary(VectorOp::Xor, fs, [SIGN; 4]),
            MaxS | MinS => return float::extreme(b, operands, op == MaxS),
            CvtWS => return float::to_fixed(b, fs, 0),
            CvtSW => return float::from_fixed(b, fs, 0),
            DivS => Division::Div,
            SqrtS => Division::Sqrt,
            _ => Division::Rsqrt,
        };
        let bits = routines.divisions.divide(b, division, operands);
        b.transfer(Transfer::ToVector(Width::Word), bits)
    }

    /// The host orders floats as the PS2 does, unless it takes one for a NaN. Then neither order holds.
    fn compare(&mut self, Instruction { op, word, .. }: Instruction) {
        use VectorOp::*;
        let b = &mut self.b;
        let [fs, ft] = [word.fs(), word.ft()].map(|number| b.get(fpr(number)));
        let (test, reversed) =
            if op == Op::CLtS { (FloatLess, FloatLessOrEqual) } else { (FloatLessOrEqual, FloatLess) };
        let one_way = b.binary(test, fs, ft);
        let other_way = b.binary(reversed, ft, fs);
        let either = b.binary(Or, other_way, one_way);
        let either = b.low_word(either);
        let is_ordered = b.overlap(either, either);
        b.give_up_if(!is_ordered);
        let holds = if op == Op::CEqS { b.binary(FloatEqual, fs, ft) } else { one_way };
        let condition = b.low_word(holds);
        b.set(CONDITION, condition);
    }
}
