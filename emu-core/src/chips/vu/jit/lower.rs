//! The lower instructions.

use ps2_hw::vu::control::Status;
use ps2_hw::vu::{DataAccess, Field, Lower, LowerInstruction, LowerOp, Pipe, ViReg};

use super::efu::P;
use super::flags::{ALL, Flags, MAC, Part, update_status};
use super::trace::Step;
use super::translate::{Decision, Translator};
use super::values::{FloatReg, Values, lanes};
use super::{Context, Location};
use crate::base::float::{Float, Quotient};
use crate::base::jit::divide::{Division, Unfinished};
use crate::base::jit::ir::IntOp::*;
use crate::base::jit::ir::{
    Address, Base, Call, Test, Transfer, Type, UnaryOp, Value, Variable, VectorOp, Width,
};
use crate::base::jit::{Builder, IntoValue, field};
use crate::chips::vu::registers::{CLIP_BITS, R_BITS};
use crate::chips::vu::{self, Evidence, Vector, Vu, VuId};

const OWN: Location = Location::OWN;
const QUOTIENT: Variable = OWN.variable(field!(Vu, in_flight.q), Type::U64);
const EXCESS: Variable = Variable::new(Base::Context, field!(Context, excess), Type::U32);
const REPLACED_VI: Variable = OWN.variable(field!(Vu, in_flight.replaced_vi), Type::U64);
const KICK: Variable = Variable::new(Base::Context, field!(Context, kick), Type::U16);
/// A quadword's offset is its address, shifted so far.
pub(super) const QUADWORD_SHIFT: u32 = size_of::<Vector>().ilog2();

/// A routine that takes the bytes of a [`Quotient`].
pub(super) fn land_divider_flags(b: &mut Builder) {
    let quotient = b.argument();
    let invalid = Status::new().with_invalid(true).with_sticky_invalid(true);
    let divide = Status::new().with_divide(true).with_sticky_divide(true);
    let [invalid, divide] =
        [(field!(Quotient, invalid), invalid), (field!(Quotient, by_zero), divide)].map(|(at, flags)| {
            let shifted = b.double(ShiftRight, quotient, 8 * at);
            let is_raised = b.extend(Type::U8, shifted);
            b.word(Multiply, is_raised, flags.into_bits())
        });
    let raised = b.word(Or, invalid, divide);
    update_status(b, OWN, ALL.with_invalid(false).with_divide(false), raised);
    b.give(0);
}

/// What MOVE or MR32 writes.
pub(super) fn moved(
    b: &mut Builder,
    values: &Values,
    LowerInstruction { op, word, .. }: LowerInstruction,
) -> Value {
    if op == LowerOp::Move {
        return values.read(b, FloatReg::Vf(word.fs()), word.dest());
    }
    let source = values.read(b, FloatReg::Vf(word.fs()), word.dest().before_rotation());
    b.unary(UnaryOp::Shuffle([1, 2, 3, 0]), source)
}

/// The bits of the field that `fs` and `fsf` name.
pub(super) fn source_field(b: &mut Builder, values: &Values, word: Lower) -> Value {
    let vector = values.read_field(b, word.fs(), word.fsf());
    b.transfer(Transfer::Extract(Width::Word, word.fsf().index() as u8), vector)
}

/// RINIT or RXOR.
pub(super) fn seed_random(
    b: &mut Builder,
    values: &Values,
    LowerInstruction { op, word, .. }: LowerInstruction,
) {
    let r = values.location.r();
    let field = source_field(b, values, word);
    let bits = b.word(And, field, R_BITS);
    let old = b.load(Type::U32, r);
    let state = if op == LowerOp::Rxor { b.word(Xor, bits, old) } else { bits };
    b.store(Type::U32, r, state);
}

/// The bits that RGET or RNEXT writes.
pub(super) fn take_random(b: &mut Builder, location: Location, op: LowerOp) -> Value {
    let mut state = b.load(Type::U32, location.r());
    if op == LowerOp::Rnext {
        let [first, second] = vu::lower::RANDOM_TAPS.map(|tap| b.word(ShiftRight, state, tap));
        let taps = b.word(Xor, first, second);
        let newest = b.word(And, taps, 1);
        let older = b.word(ShiftLeft, state, 1);
        let all = b.word(Or, older, newest);
        state = b.word(And, all, R_BITS);
        b.store(Type::U32, location.r(), state);
    }
    b.word(Or, state, Float::ONE.0)
}

/// What IADD and its kind write, and to which register. Only the result's low 16 bits count. `None` for any other
/// instruction.
pub(super) fn integer_arithmetic(
    b: &mut Builder,
    LowerInstruction { op, word, .. }: LowerInstruction,
    [is, it]: [Value; 2],
) -> Option<(ViReg, Value)> {
    Some(match op {
        LowerOp::Iadd => (word.id(), b.word(Add, is, it)),
        LowerOp::Isub => (word.id(), b.word(Subtract, is, it)),
        LowerOp::Iand => (word.id(), b.word(And, is, it)),
        LowerOp::Ior => (word.id(), b.word(Or, is, it)),
        LowerOp::Iaddi => (word.it(), b.word(Add, is, i32::from(word.imm5()))),
        LowerOp::Iaddiu => (word.it(), b.word(Add, is, word.imm15())),
        LowerOp::Isubiu => (word.it(), b.word(Subtract, is, word.imm15())),
        _ => return None,
    })
}

/// What an instruction has the divider do, and its operands.
pub(super) fn division(
    b: &mut Builder,
    values: &Values,
    instruction: LowerInstruction,
) -> (Division, [Value; 2]) {
    let LowerInstruction { op, word, .. } = instruction;
    let operands = [(word.fs(), word.fsf()), (word.ft(), word.ftf())].map(|(register, field)| match field {
        Field::X => values.read_field(b, register, field),
        _ => values.broadcast(b, register, field),
    });
    let division = match op {
        LowerOp::Div => Division::Div,
        LowerOp::Sqrt => Division::Sqrt,
        _ => Division::Rsqrt,
    };
    (division, operands)
}

impl Translator<'_> {
    fn vi(&mut self, register: ViReg) -> Value {
        if register == ViReg::ZERO { self.b.value(0) } else { self.b.get(OWN.vi(register)) }
    }

    /// `value` must fit.
    fn set_vi(&mut self, register: ViReg, value: impl IntoValue) {
        if register != ViReg::ZERO {
            self.b.set(OWN.vi(register), value);
        }
    }

    fn is_equal(&mut self, a: impl IntoValue, b: impl IntoValue) -> Value {
        let is_equal = self.b.compare(Test::Equal, Width::Word, a, b);
        self.b.flag(is_equal)
    }

    pub fn lower(&mut self, step: &Step, flags: &mut Flags) {
        use LowerOp::*;
        let instruction @ LowerInstruction { op, word, row } = step.pair.lower;
        if let Some(register) = step.pair.timing.quick_write.filter(|_| step.may_be_looked_past) {
            let older = self.b.double(ShiftLeft, REPLACED_VI, 16);
            let newest = self.vi(register);
            let replaced = self.b.double(Or, older, newest);
            self.b.set(REPLACED_VI, replaced);
        }
        if step.pair.masks_integers() {
            let [is, it] = [word.is(), word.it()].map(|register| self.vi(register));
            self.log_evidence(Type::U16, field!(Evidence, integers), is);
            self.log_evidence(Type::U16, field!(Evidence, integers) + size_of::<u16>() as i32, it);
        }
        match op {
            Nop | Waitq | Waitp => {}
            Fcset => flags.give(Part::SetClip, self.b.value(word.imm24())),
            Fsset => flags.give(Part::SetSticky, self.b.value(word.imm12())),
            Xgkick => {
                let address = self.vi(word.is());
                self.b.set(KICK, address);
            }
            Rinit | Rxor => seed_random(&mut self.b, &self.values, instruction),
            Move | Mr32 | Mfir | Mfp | Rget | Rnext => {
                let value = self.vector_result(instruction);
                self.values.write(&mut self.b, FloatReg::Vf(word.ft()), word.dest(), value);
            }
            _ if let Some(access) = instruction.data_access() => self.load_or_store(instruction, access),
            _ if row.pipe == Pipe::Branch => self.decision = self.branch(step),
            _ if row.pipe == Pipe::Fdiv => self.start_division(instruction),
            _ if row.pipe == Pipe::Efu => self.start_efu(step),
            _ => {
                let (register, value) = self.integer_result(instruction);
                self.set_vi(register, value);
            }
        }
    }

    fn vector_result(&mut self, instruction: LowerInstruction) -> Value {
        let LowerInstruction { op, word, .. } = instruction;
        let bits = match op {
            LowerOp::Move | LowerOp::Mr32 => return moved(&mut self.b, &self.values, instruction),
            LowerOp::Mfp => self.b.get(P),
            LowerOp::Mfir => {
                let is = self.vi(word.is());
                self.b.extend(Type::I16, is)
            }
            _ => take_random(&mut self.b, OWN, op),
        };
        self.b.transfer(Transfer::Splat, bits)
    }

    /// For the instructions that write an integer register, and do nothing else.
    fn integer_result(&mut self, instruction: LowerInstruction) -> (ViReg, Value) {
        use LowerOp::*;
        let LowerInstruction { op, word, .. } = instruction;
        let [is, it] = [word.is(), word.it()].map(|register| self.vi(register));
        if let Some((register, value)) = integer_arithmetic(&mut self.b, instruction, [is, it]) {
            return (register, self.b.extend(Type::U16, value));
        }
        let status = self.b.load(Type::U16, OWN.status());
        let value = match op {
            Mtir => {
                let field = source_field(&mut self.b, &self.values, word);
                self.b.extend(Type::U16, field)
            }
            Xtop => self.b.load(Type::U16, Address::at(Base::State, field!(Vu, regs.top))),
            Xitop => self.b.load(Type::U16, Address::at(Base::State, field!(Vu, regs.itop))),
            Fcand => {
                let is_any = self.b.overlap(OWN.clip(), word.imm24());
                self.b.flag(is_any)
            }
            Fcor => {
                let either = self.b.word(Or, OWN.clip(), word.imm24());
                self.is_equal(either, CLIP_BITS)
            }
            Fceq => self.is_equal(OWN.clip(), word.imm24()),
            Fcget => self.b.word(And, OWN.clip(), 0xFFF),
            Fsand => self.b.word(And, status, word.imm12()),
            Fsor => self.b.word(Or, status, word.imm12()),
            Fseq => self.is_equal(status, word.imm12()),
            Fmand => self.b.word(And, MAC, is),
            Fmor => self.b.word(Or, MAC, is),
            Fmeq => self.is_equal(MAC, is),
            _ => unreachable!("{op:?} has more to do"),
        };
        let register = if matches!(op, Fcand | Fcor | Fceq) { ViReg::ONE } else { word.it() };
        (register, value)
    }

    /// The offset in data memory of a load or a store. It steps the base register.
    fn data_offset(&mut self, DataAccess { base, offset, step }: DataAccess) -> Value {
        let address = self.vi(base);
        // An address has 16 bits, so this is a shift. But it leaves its operand alone on every host.
        let start = self.b.word(RotateRight, address, u32::BITS - QUADWORD_SHIFT);
        let offset = self.b.word(Add, start, i32::from(offset) << QUADWORD_SHIFT);
        if self.vu.id == VuId::Vu0 {
            self.require_own_memory(offset);
        }
        if step != 0 {
            let next = self.b.word(Add, address, i32::from(step));
            let next = self.b.extend(Type::U16, next);
            self.set_vi(base, next);
        }
        self.b.word(And, offset, size_of_val(&*self.vu.data) as u32 - 1)
    }

    fn load_or_store(&mut self, LowerInstruction { op, word, .. }: LowerInstruction, access: DataAccess) {
        use LowerOp::*;
        let dest = word.dest();
        let offset = self.data_offset(access);
        let quadword = self.b.word(ShiftRight, offset, QUADWORD_SHIFT);
        self.log_evidence(Type::U16, field!(Evidence, address), quadword);
        let address = Address::indexed(Base::Memory, offset, 0);
        let source = match op {
            Lq | Lqi | Lqd => {
                let value = self.b.load(Type::Vector, address);
                return self.values.write(&mut self.b, FloatReg::Vf(word.ft()), dest, value);
            }
            Ilw | Ilwr => {
                let field = dest.iter().next().unwrap_or(Field::W);
                let value = self.b.load(Type::U16, Address { offset: 4 * field.index() as i32, ..address });
                return self.set_vi(word.it(), value);
            }
            Isw | Iswr => {
                let it = self.vi(word.it());
                self.b.transfer(Transfer::Splat, it)
            }
            _ => self.values.read(&mut self.b, FloatReg::Vf(word.fs()), dest),
        };
        let old = self.b.load(Type::Vector, address);
        if self.is_speculative() {
            self.log_store(offset, old);
        }
        let new = self.b.binary(VectorOp::Blend(lanes(dest)), old, source);
        self.b.store(Type::Vector, address, new);
        let difference = self.b.binary(VectorOp::Xor, old, new);
        let differs = self.b.overlap(difference, difference);
        let changes_memory = self.b.flag(differs);
        self.log_evidence(Type::U8, field!(Evidence, changes_memory), changes_memory);
    }

    /// A branch reads its registers before the integer writes just ahead of it have finished.
    fn vi_for_branch(&mut self, step: &Step, register: ViReg) -> Value {
        let Some(lag) = step.pipeline.branch_lag(register) else { return self.vi(register) };
        let shifted = self.b.double(ShiftRight, REPLACED_VI, 16 * lag as u32);
        self.b.extend(Type::U16, shifted)
    }

    fn branch(&mut self, step: &Step) -> Decision {
        use LowerOp::*;
        let LowerInstruction { op, word, .. } = step.pair.lower;
        let [is, it] = [word.is(), word.it()].map(|register| self.vi_for_branch(step, register));
        let test = match op {
            Ibeq => return Decision::TakenIf(self.b.compare(Test::Equal, Width::Word, is, it)),
            Ibne => return Decision::TakenIf(self.b.compare(Test::NotEqual, Width::Word, is, it)),
            Ibltz => Test::Less,
            Ibgtz => Test::Greater,
            Iblez => Test::LessOrEqual,
            Ibgez => Test::GreaterOrEqual,
            _ => {
                let target = self.vi(word.is());
                let target = self.b.word(And, target, self.vu.micro.len() as u32 - 1);
                if matches!(op, Bal | Jalr) {
                    self.set_vi(word.it(), step.pc + 2);
                }
                return if matches!(op, B | Bal) { Decision::Taken } else { Decision::To(target) };
            }
        };
        let signed = self.b.extend(Type::I16, is);
        Decision::TakenIf(self.b.compare(test, Width::Word, signed, 0))
    }

    fn start_division(&mut self, instruction: LowerInstruction) {
        const { assert!(size_of::<Quotient>() == size_of::<u64>()) };
        let Self { b, values, routines, .. } = self;
        let (division, operands) = division(b, values, instruction);
        let Unfinished { quotient, entry } = routines.divisions.start(b, division, operands, false);
        routines.divisions.prefetch(b, entry);
        b.set(QUOTIENT, quotient);
        b.set(EXCESS, entry);
    }

    pub fn land_quotient(&mut self) {
        let Self { b, routines, .. } = self;
        let [quotient, entry] = [QUOTIENT, EXCESS].map(|variable| b.get(variable));
        let value = routines.divisions.finish(b, Unfinished { quotient, entry });
        b.set(OWN.q(), value);
        // The status flags change only if one of the divider's is raised now, or was the last time.
        let above = b.double(RotateRight, quotient, 8 * field!(Quotient, invalid));
        let status = b.load(Type::U16, OWN.status());
        let raised = Status::new().with_invalid(true).with_divide(true);
        let when = vec![b.overlap(above, u16::MAX), b.overlap(status, raised.into_bits())];
        b.call(Call { when, argument: Some(quotient), ..Call::to(routines.land_divider_flags) });
    }
}
