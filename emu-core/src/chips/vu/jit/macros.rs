//! VU0's macro instructions, for the EE's compiler.
//!
//! Every result lands at once. Its MAC flags are worked out only when compiled code hands over to Rust, and its sticky
//! flags only until the zero and the sign flag are both set.

use bytemuck::cast;
use ps2_hw::vu::control::{Conditions, Status, register};
use ps2_hw::vu::{
    DataAccess, Fields, LowerInstruction, LowerOp, Operation, Pipe, Resources, UpperInstruction, ViReg,
};

use super::Location;
use super::arithmetic::{Arithmetic, Estimate};
use super::facts::Facts;
use super::flags::{ALL, SETTLING, STICKY, are_settled, flags_of, push_clip, update_status};
use super::lower::{
    QUADWORD_SHIFT, division, integer_arithmetic, moved, seed_random, source_field, take_random,
};
use super::values::{FloatReg, Values, lanes};
use crate::base::jit::divide::Divisions;
use crate::base::jit::float::Multiplier;
use crate::base::jit::ir::{
    Address, Base, Call, IntOp, Lane, Lanes, Routine, Test, Transfer, Type, UnaryOp, Value, VectorOp, Width,
};
use crate::base::jit::{Builder, field};
use crate::chips::vu::registers::{CLIP_BITS, FLOAT_REGISTERS, INTEGER_REGISTERS, MAPPED_REGISTERS};
use crate::chips::vu::{Registers, VU1_REGISTERS, Vector, Vu, VuId};

/// What compiled code keeps in place of VU0's flags.
#[derive(Default)]
#[repr(C, align(16))]
pub(crate) struct MacroFlags {
    /// The last result, and its fields with [`Self::IS_NEW`]; or 0, if the unit's own flags are up to date.
    result: Lanes,
    fields: u8,
    /// No result that is in range can change the sticky flags.
    pub is_settled: bool,
}

impl MacroFlags {
    const IS_NEW: u8 = 0x10;

    /// Must come before compiled code runs.
    #[inline]
    pub fn renew(&mut self, registers: &Registers) {
        self.is_settled = are_settled(registers.status);
    }

    /// Brings the unit's own flags up to date.
    #[inline]
    pub fn hand_over(&mut self, registers: &mut Registers) {
        if self.fields != 0 {
            let flags = flags_of(cast(self.result), Fields::from_bits(std::mem::take(&mut self.fields)));
            registers.mac = flags.mac;
            registers.status.set_conditions(flags.status.conditions());
        }
    }

    /// A routine that sets the sticky flags of a result and a product, which are in range. It takes their lanes too.
    /// The flags lie at `offset` in the context.
    pub fn raise_sticky(b: &mut Builder, vu0: Location, offset: i32) {
        let lanes = b.argument();
        let vectors: [Value; 2] = b.vector_arguments();
        let zeros = vectors.map(|vector| {
            let magnitudes = b.unary(UnaryOp::ShiftLeft(Lane::Word, 1), vector);
            b.binary(VectorOp::Equal(Lane::Word), magnitudes, [0; 4])
        });
        let mut status = b.load(Type::U16, vu0.status());
        for ([result, product], condition) in [(zeros, Conditions::ZERO), (vectors, Conditions::SIGN)] {
            let either = b.binary(VectorOp::Or, result, product);
            let signs = b.transfer(Transfer::Signs, either);
            let raised = b.word(IntOp::Or, status, Status::new().with_sticky(condition).into_bits());
            let is_raised = b.overlap(signs, lanes);
            status = b.select(is_raised, raised, status);
        }
        b.store(Type::U16, vu0.status(), status);
        let both = Status::new().with_sticky(SETTLING).into_bits();
        let those_set = b.word(IntOp::And, status, both);
        let has_both = b.compare(Test::Equal, Width::Word, those_set, both);
        let is_settled = b.flag(has_both);
        b.store(Type::U8, Address::at(Base::Context, offset + field!(Self, is_settled)), is_settled);
        b.give(0);
    }
}

/// The addresses of what VU0's loads and stores reach.
#[derive(Default)]
#[repr(C)]
pub(crate) struct MacroMemory {
    data: usize,
    vu1_floats: usize,
}

impl MacroMemory {
    #[inline]
    pub fn of(vu0: &mut Vu, vu1: &mut Vu) -> Self {
        let data = vu0.data.as_mut_ptr().expose_provenance();
        Self { data, vu1_floats: vu1.regs.vf.as_mut_ptr().expose_provenance() }
    }
}

/// What the EE's compiler has for translating them. Each is a guard, for a result at the ends of the range.
#[derive(Clone, Copy)]
pub(crate) struct Macros {
    pub vu0: Location,
    /// The offset of the [`MacroFlags`] in the context.
    pub flags: i32,
    /// And that of the [`MacroMemory`].
    pub memory: i32,
    pub multiplier: Multiplier,
    pub divisions: Divisions,
    /// [`MacroFlags::raise_sticky`] and [`MacroFlags::hand_over`].
    pub raise_sticky: Routine,
    pub hand_over_flags: Routine,
}

impl Macros {
    fn in_flags(self, offset: i32) -> Address {
        Address::at(Base::Context, self.flags + offset)
    }

    /// Its MAC flags need not be `shown` if the next instruction sets them again.
    pub fn upper(self, b: &mut Builder, instruction: UpperInstruction, is_shown: bool) {
        let values = &Values::in_place(self.vu0);
        let simplifications = Facts::default().simplifications(instruction);
        let arithmetic =
            Arithmetic { instruction, values, multiplier: self.multiplier, simplifications, isolates: false };
        let result = match instruction.op.operation {
            Operation::Nop => return,
            Operation::Clip => {
                let bits = arithmetic.clip(b);
                return push_clip(b, self.vu0, bits);
            }
            _ if instruction.row.writes.contains(Resources::MAC) => {
                let Estimate { result, product, is_doubtful, .. } = arithmetic.estimate(b);
                b.give_up_if(is_doubtful);
                let fields = arithmetic.dest().into_bits();
                let when = vec![b.holds(Type::U8, self.in_flags(field!(MacroFlags, is_settled)), 0)];
                let argument = Some(b.value(u32::from(lanes(arithmetic.dest()))));
                b.call(Call {
                    when,
                    argument,
                    vectors: vec![result, product],
                    ..Call::to(self.raise_sticky)
                });
                if is_shown {
                    b.store(Type::Vector, self.in_flags(field!(MacroFlags, result)), result);
                    b.store(
                        Type::U8,
                        self.in_flags(field!(MacroFlags, fields)),
                        u32::from(fields | MacroFlags::IS_NEW),
                    );
                }
                result
            }
            _ => arithmetic.exact(b),
        };
        if let Some((reg, fields)) = FloatReg::written_by(instruction) {
            self.write(b, reg, fields, result);
        }
    }

    /// A fallback may run the unit, so no two of its registers share a value, and none is a constant.
    fn write(self, b: &mut Builder, reg: FloatReg, fields: Fields, value: Value) {
        let value = if fields == Fields::XYZW { b.unary(UnaryOp::Copy, value) } else { value };
        Values::in_place(self.vu0).write(b, reg, fields, value);
    }

    /// Whether [`lower`](Self::lower) can translate it.
    pub fn has(instruction: LowerInstruction) -> bool {
        !matches!(instruction.op, LowerOp::Ilwr | LowerOp::Iswr)
    }

    pub fn lower(self, b: &mut Builder, instruction: LowerInstruction) {
        let LowerInstruction { op, word, row } = instruction;
        let values = &Values::in_place(self.vu0);
        match op {
            LowerOp::Waitq => {}
            LowerOp::Move | LowerOp::Mr32 => {
                let value = moved(b, values, instruction);
                self.write(b, FloatReg::Vf(word.ft()), word.dest(), value);
            }
            LowerOp::Mfir | LowerOp::Rget | LowerOp::Rnext => {
                let bits = match op {
                    LowerOp::Mfir => b.load(Type::I16, self.vu0.vi(word.is()).home()),
                    _ => take_random(b, self.vu0, op),
                };
                let value = b.transfer(Transfer::Splat, bits);
                self.write(b, FloatReg::Vf(word.ft()), word.dest(), value);
            }
            LowerOp::Rinit | LowerOp::Rxor => seed_random(b, values, instruction),
            LowerOp::Mtir => {
                let field = source_field(b, values, word);
                self.set_integer(b, word.it(), field);
            }
            _ if let Some(access) = instruction.data_access() => {
                let address = self.take_address(b, access);
                let old = b.load(Type::Vector, address);
                if matches!(op, LowerOp::Lqi | LowerOp::Lqd) {
                    return self.write(b, FloatReg::Vf(word.ft()), word.dest(), old);
                }
                let source = values.read(b, FloatReg::Vf(word.fs()), word.dest());
                let new = b.binary(VectorOp::Blend(lanes(word.dest())), old, source);
                b.store(Type::Vector, address, new);
            }
            _ if row.pipe == Pipe::Fdiv => {
                let (division, operands) = division(b, values, instruction);
                let quotient = self.divisions.divide(b, division, operands);
                b.set(self.vu0.q(), quotient);
                update_status(b, self.vu0, ALL.with_invalid(false).with_divide(false), 0);
            }
            _ => {
                let operands = [word.is(), word.it()].map(|register| self.integer(b, register));
                let (register, value) =
                    integer_arithmetic(b, instruction, operands).expect("macro mode has no other");
                self.set_integer(b, register, value);
            }
        }
    }

    /// Where a load or a store goes. It steps the base register. It is a guard, for any of VU1's registers but VF01 to
    /// VF31.
    fn take_address(self, b: &mut Builder, DataAccess { base, offset, step }: DataAccess) -> Address {
        let start = self.integer(b, base);
        let quadword = b.word(IntOp::Add, start, i32::from(offset));
        let is_in_vu1 = b.overlap(quadword, u32::from(VU1_REGISTERS));
        let register = b.word(IntOp::And, quadword, MAPPED_REGISTERS as u32 - 1);
        // VF00 wraps round.
        let after_first = b.word(IntOp::Subtract, register, 1);
        let after_first = b.select(is_in_vu1, after_first, 0);
        let is_unusual = b.compare(Test::Above, Width::Word, after_first, FLOAT_REGISTERS as u32 - 2);
        b.give_up_if(is_unusual);

        let next = b.word(IntOp::Add, start, i32::from(step));
        self.set_integer(b, base, next);
        let in_data =
            b.word(IntOp::And, quadword, (VuId::Vu0.memory_bytes() / size_of::<Vector>()) as u32 - 1);
        let index = b.select(is_in_vu1, register, in_data);
        let bytes = b.word(IntOp::ShiftLeft, index, QUADWORD_SHIFT);
        let [data, vu1_floats] = [field!(MacroMemory, data), field!(MacroMemory, vu1_floats)]
            .map(|offset| b.load(Type::U64, Address::at(Base::Context, self.memory + offset)));
        let first = b.select(is_in_vu1, vu1_floats, data);
        Address::pointer(b.double(IntOp::Add, first, bytes), 0)
    }

    /// A fallback may change the integer registers, so they stay in memory.
    fn integer(self, b: &mut Builder, register: ViReg) -> Value {
        b.load(Type::U16, self.vu0.vi(register).home())
    }

    fn set_integer(self, b: &mut Builder, register: ViReg, value: Value) {
        if register != ViReg::ZERO {
            b.store(Type::U16, self.vu0.vi(register).home(), value);
        }
    }

    /// Whether [`control`](Self::control) and [`set_control`](Self::set_control) can reach it.
    pub fn has_control(number: usize) -> bool {
        use register::*;
        number < INTEGER_REGISTERS || matches!(number, STATUS | MAC | CLIP | I | Q)
    }

    /// What CFC2 reads.
    pub fn control(self, b: &mut Builder, number: usize) -> Value {
        if matches!(number, register::STATUS | register::MAC) {
            let when = vec![!b.holds(Type::U8, self.in_flags(field!(MacroFlags, fields)), 0)];
            b.call(Call { when, ..Call::to(self.hand_over_flags) });
        }
        match number {
            register::STATUS => b.load(Type::U16, self.vu0.status()),
            register::MAC => b.load(Type::U16, self.vu0.mac().home()),
            register::CLIP => b.get(self.vu0.clip()),
            register::I => b.get(self.vu0.float(FloatReg::I)),
            register::Q => b.get(self.vu0.q()),
            _ => self.integer(b, ViReg::from_bits(number as u8)),
        }
    }

    /// What CTC2 does.
    pub fn set_control(self, b: &mut Builder, number: usize, value: Value) {
        let (variable, value) = match number {
            register::STATUS => {
                let sticky = b.word(IntOp::And, value, STICKY.into_bits());
                update_status(b, self.vu0, ALL.with_sticky_of(Status::new()), sticky);
                return b.store(Type::U8, self.in_flags(field!(MacroFlags, is_settled)), 0);
            }
            register::MAC => return,
            register::CLIP => (self.vu0.clip(), b.word(IntOp::And, value, CLIP_BITS)),
            register::I => (self.vu0.float(FloatReg::I), value),
            register::Q => (self.vu0.q(), value),
            _ => return self.set_integer(b, ViReg::from_bits(number as u8), value),
        };
        let copy = b.copy_word(value);
        b.set(variable, copy);
    }
}
