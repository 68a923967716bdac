//! VU0 in macro mode. The VUs' compiler translates the instructions themselves.

use ps2_hw::ee::Op;
use ps2_hw::vu::{MacroInstruction, Resources, VfReg};

use super::context::Context;
use super::translate::Translator;
use crate::base::jit::ir::{Address, Base, Type, UnaryOp, Variable};
use crate::base::jit::{Builder, field};
use crate::chips::datapath::Datapath;
use crate::chips::ee::Instruction;
use crate::chips::vu::jit::{Location, MacroFlags, Macros};

const VU0: Location = Location { base: Base::Peer, offset: field!(Datapath, vu0) };

pub(super) fn vf(number: usize) -> Variable {
    VU0.vf(VfReg::from_bits(number as u8))
}

pub(super) fn raise_sticky_flags(b: &mut Builder) {
    MacroFlags::raise_sticky(b, VU0, field!(Context, macro_flags));
}

fn macro_instruction(instruction: &Instruction) -> Option<MacroInstruction> {
    MacroInstruction::decode(instruction.word.into_bits()).filter(|_| instruction.op == Op::Cop2)
}

impl Translator<'_> {
    pub fn require_idle_vu0(&mut self) {
        let is_busy = self.b.holds(Type::U8, Address::at(Base::Context, field!(Context, vu0_is_idle)), 0);
        self.b.give_up_if(is_busy);
    }

    /// Returns whether the instruction is of this kind. `next` is what follows it in the block's body.
    ///
    /// A fallback may run VU0, so what moves to or from one of its registers is copied.
    pub fn vu0(&mut self, instruction: Instruction, next: Option<&Instruction>) -> bool {
        let Instruction { op, word, .. } = instruction;
        let macros = Macros {
            vu0: VU0,
            flags: field!(Context, macro_flags),
            memory: field!(Context, macro_memory),
            multiplier: self.routines.multiplier,
            divisions: self.routines.divisions,
            raise_sticky: self.routines.raise_sticky_flags,
            hand_over_flags: self.routines.hand_over_flags,
        };
        match macro_instruction(&instruction) {
            _ if op == Op::Qmfc2 => {
                self.require_idle_vu0();
                let value = self.b.unary(UnaryOp::Copy, vf(word.fs()));
                self.set_whole(word.rt(), value);
            }
            _ if op == Op::Qmtc2 && word.fs() != 0 => {
                self.require_idle_vu0();
                let value = self.whole(word.rt());
                let value = self.b.unary(UnaryOp::Copy, value);
                self.b.set(vf(word.fs()), value);
            }
            _ if op == Op::Cfc2 && Macros::has_control(word.fs()) => {
                self.require_idle_vu0();
                let value = macros.control(&mut self.b, word.fs());
                self.set_word(word.rt(), value);
            }
            _ if op == Op::Ctc2 && Macros::has_control(word.fs()) => {
                self.require_idle_vu0();
                let value = self.gpr(word.rt());
                macros.set_control(&mut self.b, word.fs(), value);
            }
            Some(MacroInstruction::Upper(upper)) => {
                let next_sets_flags = matches!(
                    next.and_then(macro_instruction),
                    Some(MacroInstruction::Upper(next)) if next.row.writes.contains(Resources::MAC)
                );
                self.require_idle_vu0();
                macros.upper(&mut self.b, upper, !next_sets_flags);
            }
            Some(MacroInstruction::Lower(lower)) if Macros::has(lower) => {
                self.require_idle_vu0();
                macros.lower(&mut self.b, lower);
            }
            _ => return false,
        }
        true
    }
}
