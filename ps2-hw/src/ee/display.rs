//! Instructions as text.

use core::fmt;

use super::{Operand, Word, decode};

/// Displays the instruction `word` that stands at `pc`.
#[derive(Clone, Copy, Debug)]
pub struct Disassembly {
    pub word: u32,
    pub pc: u32,
}

impl fmt::Display for Disassembly {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let word = Word::from_bits(self.word);
        let row = match decode(self.word) {
            _ if self.word == 0 => return f.write_str("nop"),
            Some(row) => row,
            None => return write!(f, ".word {:#010x}", self.word),
        };
        f.write_str(row.mnemonic)?;
        for (index, operand) in row.operands.iter().enumerate() {
            f.write_str(if index == 0 { " " } else { ", " })?;
            match operand {
                Operand::Rs => write!(f, "${}", word.rs().name()),
                Operand::Rt | Operand::RtOut | Operand::RtInOut => write!(f, "${}", word.rt().name()),
                Operand::RdOut => write!(f, "${}", word.rd().name()),
                Operand::Shift => write!(f, "{}", word.sa()),
                Operand::Signed => write!(f, "{}", word.immediate()),
                Operand::Unsigned => write!(f, "{:#x}", word.immediate()),
                Operand::Memory => write!(f, "{}(${})", word.immediate(), word.rs().name()),
                Operand::BranchTarget => write!(f, "{:#010x}", word.branch_target(self.pc)),
                Operand::JumpTarget => write!(f, "{:#010x}", word.jump_target(self.pc)),
                Operand::Hint => write!(f, "{:#x}", word.ft()),
                Operand::Fs | Operand::FsOut => write!(f, "$f{}", word.fs()),
                Operand::Ft | Operand::FtOut => write!(f, "$f{}", word.ft()),
                Operand::FdOut => write!(f, "$f{}", word.fd()),
                Operand::Vs | Operand::VsOut => write!(f, "$vf{}", word.fs()),
                Operand::Vt | Operand::VtOut => write!(f, "$vf{}", word.ft()),
                Operand::Control => write!(f, "${}", word.fs()),
            }?;
        }
        Ok(())
    }
}
