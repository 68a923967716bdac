//! VU0's macro instructions, for the EE's compiler.
//!
//! Every result lands at once. Its MAC flags are worked out only when compiled code hands over to Rust, and its sticky
//! flags only until the zero and the sign flag are both set.

use bytemuck::cast;
use ps2_hw::vu::{Fields, LowerInstruction, LowerOp, Operation, Pipe, Resources, UpperInstruction};

use super::Location;
use super::arithmetic::{Arithmetic, Estimate};
use super::facts::Facts;
use super::flags::{ALL, are_settled, flags_of, push_clip, update_status};
use super::lower::{division, moved};
use super::values::{FloatReg, Values};
use crate::base::jit::divide::Divisions;
use crate::base::jit::float::Multiplier;
use crate::base::jit::ir::{Address, Base, Call, Lanes, Routine, Type, UnaryOp, Value};
use crate::base::jit::{Builder, field};
use crate::chips::vu::Registers;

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

    /// Sets the sticky flags of a result and a product. Returns whether they are settled then.
    #[inline(always)]
    pub fn raise_sticky(registers: &mut Registers, vectors: [Lanes; 2], fields: u64) -> bool {
        for vector in vectors {
            let flags = flags_of(cast(vector), Fields::from_bits(fields as u8));
            registers.status.set_sticky(registers.status.sticky() | flags.status.sticky());
        }
        are_settled(registers.status)
    }
}

/// What the EE's compiler has for translating them. Each is a guard, for a result at the ends of the range.
#[derive(Clone, Copy)]
pub(crate) struct Macros {
    pub vu0: Location,
    /// The offset of the [`MacroFlags`] in the context.
    pub flags: i32,
    pub multiplier: Multiplier,
    pub divisions: Divisions,
    /// It passes its arguments on to [`MacroFlags::raise_sticky`].
    pub raise_sticky: Routine,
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
                let argument = Some(b.value(u32::from(fields)));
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
    pub fn has(LowerInstruction { op, row, .. }: LowerInstruction) -> bool {
        row.pipe == Pipe::Fdiv || matches!(op, LowerOp::Move | LowerOp::Mr32 | LowerOp::Waitq)
    }

    pub fn lower(self, b: &mut Builder, instruction: LowerInstruction) {
        let LowerInstruction { op, word, .. } = instruction;
        let values = &Values::in_place(self.vu0);
        match op {
            LowerOp::Waitq => {}
            LowerOp::Move | LowerOp::Mr32 => {
                let value = moved(b, values, instruction);
                self.write(b, FloatReg::Vf(word.ft()), word.dest(), value);
            }
            _ => {
                let (division, operands) = division(b, values, instruction);
                let quotient = self.divisions.divide(b, division, operands);
                b.set(self.vu0.q(), quotient);
                update_status(b, self.vu0, ALL.with_invalid(false).with_divide(false), 0);
            }
        }
    }
}
