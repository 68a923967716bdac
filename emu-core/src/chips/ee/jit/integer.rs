//! Integer arithmetic.

use ps2_hw::ee::cop0::register;
use ps2_hw::ee::{Op, Operand, Unit};

use super::registers::Wide;
use super::translate::Translator;
use crate::base::jit::ir::{Address, Base, IntOp, Test, Type, Value, Width};
use crate::base::jit::{field, mips};
use crate::chips::ee::{Ee, Instruction};

/// Which of the two multiply-divide units an instruction is for.
fn unit_of(op: Op) -> u8 {
    use Op::*;
    matches!(op, Mfhi1 | Mflo1 | Mthi1 | Mtlo1 | Mult1 | Multu1 | Madd1 | Maddu1 | Div1 | Divu1).into()
}

/// The operation of an instruction that does one on two operands.
fn operation(op: Op) -> Option<(IntOp, Width)> {
    use Op::*;
    use Width::{Double, Word};
    Some(match op {
        Sll | Sllv => (IntOp::ShiftLeft, Word),
        Srl | Srlv => (IntOp::ShiftRight, Word),
        Sra | Srav => (IntOp::ShiftRightSigned, Word),
        Dsll | Dsll32 | Dsllv => (IntOp::ShiftLeft, Double),
        Dsrl | Dsrl32 | Dsrlv => (IntOp::ShiftRight, Double),
        Dsra | Dsra32 | Dsrav => (IntOp::ShiftRightSigned, Double),
        Addu | Addiu => (IntOp::Add, Word),
        Subu => (IntOp::Subtract, Word),
        Daddu | Daddiu => (IntOp::Add, Double),
        Dsubu => (IntOp::Subtract, Double),
        And | Andi => (IntOp::And, Double),
        Or | Ori | Nor => (IntOp::Or, Double),
        Xor | Xori => (IntOp::Xor, Double),
        _ => return None,
    })
}

impl Translator<'_> {
    /// Its two operands, in the order in which it combines them.
    fn operands(&mut self, Instruction { op, word, .. }: Instruction) -> [Value; 2] {
        use Op::*;
        let rs = self.gpr(word.rs());
        let rt = self.gpr(word.rt());
        let sa = u32::from(word.sa());
        match op {
            Sll | Srl | Sra | Dsll | Dsrl | Dsra => [rt, self.b.value(sa)],
            Dsll32 | Dsrl32 | Dsra32 => [rt, self.b.value(sa + 32)],
            Sllv | Srlv | Srav | Dsllv | Dsrlv | Dsrav => [rt, rs],
            Addi | Addiu | Daddi | Daddiu | Slti | Sltiu => [rs, self.b.value(i32::from(word.immediate()))],
            Andi | Ori | Xori => [rs, self.b.value(word.immediate() as u16)],
            _ => [rs, rt],
        }
    }

    /// Translates an instruction that needs no guard, if it is one. Returns whether it is.
    pub fn plain_integer(&mut self, instruction: Instruction) -> bool {
        use Op::*;
        let Instruction { op, word, .. } = instruction;
        if op == Mfc0 {
            return self.move_from_cop0(instruction);
        }
        if !matches!(op.row().unit, Unit::Alu | Unit::Multiply0 | Unit::Multiply1) {
            return false;
        }
        let [a, b] = self.operands(instruction);
        let target = if op.row().operands.contains(&Operand::RtOut) { word.rt() } else { word.rd() };
        let unit = unit_of(op);
        let result = match (op, operation(op)) {
            (Nor, _) => {
                let either = self.b.double(IntOp::Or, a, b);
                self.b.double(IntOp::Xor, either, -1)
            }
            // Its top bit is clear already.
            (Srl, _) if word.sa() > 0 => self.b.word(IntOp::ShiftRight, a, b),
            (_, Some((operation, Width::Double))) => self.b.double(operation, a, b),
            (_, Some((operation, Width::Word))) => {
                let result = self.b.word(operation, a, b);
                self.b.extend(Type::I32, result)
            }
            (Slt | Slti | Sltu | Sltiu, _) => {
                let test = if matches!(op, Slt | Slti) { Test::Less } else { Test::Below };
                let is_less = self.b.compare(test, Width::Double, a, b);
                self.b.flag(is_less)
            }
            (Movz | Movn, _) => {
                let test = if op == Movz { Test::Equal } else { Test::NotEqual };
                let moves = self.b.compare(test, Width::Double, b, 0);
                let old = self.gpr(target);
                self.b.select(moves, a, old)
            }
            (Lui, _) => self.b.value(i32::from(word.immediate()) << 16),
            (Mfhi | Mfhi1, _) => self.half(Wide::HI, unit),
            (Mflo | Mflo1, _) => self.half(Wide::LO, unit),
            (Mthi | Mthi1 | Mtlo | Mtlo1, _) => {
                self.set_half(if matches!(op, Mthi | Mthi1) { Wide::HI } else { Wide::LO }, unit, a);
                return true;
            }
            (Mult | Mult1 | Madd | Madd1 | Multu | Multu1 | Maddu | Maddu1, _) => {
                let accumulator = self.multiply(op, unit, [a, b]);
                self.b.extend(Type::I32, accumulator)
            }
            _ => return false,
        };
        self.set_gpr(target, result);
        true
    }

    /// Returns the unit's new HI and LO, as a doubleword.
    pub fn multiply(&mut self, op: Op, unit: u8, factors: [Value; 2]) -> Value {
        use Op::*;
        let is_signed = matches!(op, Mult | Mult1 | Madd | Madd1 | Pmultw | Pmaddw | Pmsubw);
        let mut result = mips::product(&mut self.b, is_signed, factors);
        if matches!(op, Madd | Madd1 | Maddu | Maddu1 | Pmaddw | Pmadduw | Pmsubw) {
            let [lo, hi] = [Wide::LO, Wide::HI].map(|register| self.half(register, unit));
            let lower = self.b.extend(Type::U32, lo);
            let upper = self.b.double(IntOp::ShiftLeft, hi, 32);
            let accumulator = self.b.double(IntOp::Or, upper, lower);
            result =
                self.b.double(if op == Pmsubw { IntOp::Subtract } else { IntOp::Add }, accumulator, result);
        }
        let lo = self.b.extend(Type::I32, result);
        let hi = self.b.double(IntOp::ShiftRightSigned, result, 32);
        self.set_half(Wide::LO, unit, lo);
        self.set_half(Wide::HI, unit, hi);
        result
    }

    /// Of the registers that do not count by themselves.
    fn move_from_cop0(&mut self, Instruction { word, .. }: Instruction) -> bool {
        use register::*;
        let offset = match word.fs() {
            COUNT | RANDOM | PERF => return false,
            STATUS => field!(Ee, cop0.status),
            CAUSE => field!(Ee, cop0.cause),
            number => field!(Ee, cop0.plain) + 4 * number as i32,
        };
        let value = self.b.load(Type::I32, Address::at(Base::State, offset));
        self.set_gpr(word.rt(), value);
        true
    }

    /// The same for those that can trap, and for division.
    pub fn guarded_integer(&mut self, instruction: Instruction) -> bool {
        use Op::*;
        let Instruction { op, word, .. } = instruction;
        if !matches!(op, Add | Addi | Sub | Dadd | Daddi | Dsub | Teq | Div | Div1 | Divu | Divu1) {
            return false;
        }
        let [a, b] = self.operands(instruction);
        match op {
            Add | Addi | Sub => {
                let operation = if op == Sub { IntOp::Subtract } else { IntOp::Add };
                let (result, overflows) = mips::checked(&mut self.b, operation, [a, b]);
                self.b.give_up_if(overflows);
                self.set_gpr(if op == Addi { word.rt() } else { word.rd() }, result);
            }
            Dadd | Daddi | Dsub => {
                let result = self.b.double(if op == Dsub { IntOp::Subtract } else { IntOp::Add }, a, b);
                // A sum overflows if its sign is neither term's. A difference is a term of its first operand.
                let (sum, terms) = if op == Dsub { (a, [result, b]) } else { (result, [a, b]) };
                let [first, second] = terms.map(|term| self.b.double(IntOp::Xor, sum, term));
                let both = self.b.double(IntOp::And, first, second);
                let overflows = self.b.compare(Test::Less, Width::Double, both, 0);
                self.b.give_up_if(overflows);
                self.set_gpr(if op == Daddi { word.rt() } else { word.rd() }, result);
            }
            Teq => {
                let traps = self.b.compare(Test::Equal, Width::Double, a, b);
                self.b.give_up_if(traps);
            }
            _ => {
                let is_unusual = mips::is_unusual_divisor(&mut self.b, b);
                self.b.give_up_if(is_unusual);
                let results = mips::divide(&mut self.b, matches!(op, Div | Div1), [a, b]);
                for (register, result) in [Wide::LO, Wide::HI].into_iter().zip(results) {
                    let extended = self.b.extend(Type::I32, result);
                    self.set_half(register, unit_of(op), extended);
                }
            }
        }
        true
    }
}
