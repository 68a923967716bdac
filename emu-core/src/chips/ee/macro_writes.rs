//! What a block's COP2 instructions write in VU0. The checks take those values on trust.

use ps2_hw::ee::Op;
use ps2_hw::vu::{LowerOp, MacroInstruction};

use super::Instruction;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct MacroWrites {
    /// A bit for each register.
    pub vf: u32,
    pub vi: u16,
    /// ACC, I or Q may be written.
    pub others: bool,
    pub memory: bool,
}

impl MacroWrites {
    /// `None` if they write nothing.
    pub(super) fn of(instructions: &[Instruction]) -> Option<Self> {
        let mut writes = Self::default();
        instructions.iter().for_each(|instruction| writes.add(instruction));
        (writes != Self::default()).then_some(writes)
    }

    fn add(&mut self, &Instruction { op, word, .. }: &Instruction) {
        match op {
            Op::Qmtc2 => self.vf |= 1 << word.fs(),
            Op::Lqc2 => self.vf |= 1 << word.ft(),
            Op::Ctc2 if word.fs() < u16::BITS as usize => self.vi |= 1 << word.fs(),
            Op::Ctc2 => self.others = true,
            Op::Cop2 => self.add_macro(word.into_bits()),
            _ => {}
        }
    }

    fn add_macro(&mut self, bits: u32) {
        let access = match MacroInstruction::decode(bits) {
            Some(MacroInstruction::Upper(upper)) => upper.access(),
            Some(MacroInstruction::Lower(lower)) => {
                self.memory |= matches!(lower.op, LowerOp::Sqi | LowerOp::Sqd | LowerOp::Iswr);
                lower.access()
            }
            _ => return,
        };
        self.vf |= access.vf_write.map_or(0, |vf| 1 << vf.register.index());
        self.vi |= access.vi_write.map_or(0, |vi| 1 << vi.index());
        self.others = true;
    }
}
