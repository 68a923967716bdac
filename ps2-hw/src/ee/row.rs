//! What the instruction table says of each instruction.

use bitflags::bitflags;

use super::{Gpr, Op, Word};

/// One operand of the assembly syntax. `Out` operands are written, the other registers read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    Rs,
    Rt,
    RdOut,
    RtOut,
    /// Merged into, as by LWL.
    RtInOut,
    Shift,
    Signed,
    Unsigned,
    /// `offset(rs)`.
    Memory,
    BranchTarget,
    JumpTarget,
    /// The number in the `rt` field, as CACHE has.
    Hint,
    Fs,
    Ft,
    FdOut,
    FsOut,
    FtOut,
    Vs,
    Vt,
    VsOut,
    VtOut,
    /// A coprocessor's control register.
    Control,
}

bitflags! {
    /// State that an instruction uses without naming it.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Hidden: u8 {
        /// The lower halves of HI and LO.
        const HILO0 = 1;
        /// Their upper halves.
        const HILO1 = 2;
        const HILO = 3;
        const SA = 4;
        const ACC = 8;
        /// The FPU's condition bit.
        const CONDITION = 16;
        const RA = 32;
    }
}

/// A register that an instruction reads or writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Register {
    Gpr(Gpr),
    Fpr(u8),
    Vf(u8),
    HiLo0,
    HiLo1,
    Sa,
    Acc,
    Condition,
}

/// Which of the two issue pipes can take an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pipe {
    Zero,
    One,
    Either,
}

/// The unit that runs an instruction, which settles its pipe and timing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Alu,
    Branch,
    Load,
    Store,
    /// SYNC, CACHE and COP0.
    System,
    ShiftAmount,
    Mmi,
    Multiply0,
    Multiply1,
    MultiplyWide,
    Divide0,
    Divide1,
    DivideWide,
    CopMove,
    Fpu,
    FpuDivide,
    FpuRsqrt,
    /// Timed by the VU's own table.
    Vu0,
}

impl Unit {
    pub const fn pipe(self) -> Pipe {
        use Unit::*;
        match self {
            Alu | Branch => Pipe::Either,
            Load | Store | System | CopMove | Multiply1 | Divide1 => Pipe::One,
            _ => Pipe::Zero,
        }
    }

    /// Cycles from issue until the result can be used.
    pub const fn latency(self) -> u32 {
        use Unit::*;
        match self {
            Alu | Branch | Store | System | ShiftAmount | Mmi | Vu0 => 1,
            Load | CopMove => 2,
            Multiply0 | Multiply1 | MultiplyWide | Fpu => 4,
            FpuDivide => 7,
            FpuRsqrt => 13,
            Divide0 | Divide1 | DivideWide => 37,
        }
    }

    /// Cycles from issue until the unit takes another instruction.
    pub const fn occupancy(self) -> u32 {
        use Unit::*;
        match self {
            Multiply0 | Multiply1 | MultiplyWide => 2,
            Divide0 | Divide1 | DivideWide | FpuDivide | FpuRsqrt => self.latency(),
            _ => 1,
        }
    }
}

/// How an instruction changes the flow of control.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    Next,
    /// Conditional, with a delay slot.
    Branch,
    /// Conditional, with a delay slot that runs only when it is taken.
    Likely,
    Jump,
    JumpRegister,
    /// Leaves at once, or changes how later instructions are fetched or interrupted.
    Barrier,
}

impl Flow {
    pub const fn has_delay_slot(self) -> bool {
        !matches!(self, Self::Next | Self::Barrier)
    }
}

/// One instruction of the R5900.
#[derive(Debug)]
pub struct Row {
    pub op: Op,
    pub mnemonic: &'static str,
    /// A word is this instruction if its bits under `mask` equal `pattern`.
    pub pattern: u32,
    pub mask: u32,
    pub operands: &'static [Operand],
    pub unit: Unit,
    pub flow: Flow,
    pub hidden_reads: Hidden,
    pub hidden_writes: Hidden,
}

impl Row {
    /// The registers that `word` reads. For a VU0 macro instruction, ask the VU's table.
    pub fn reads(&self, word: Word) -> impl Iterator<Item = Register> {
        let named = self.operands.iter().filter_map(move |operand| match operand {
            Operand::Rs | Operand::Memory => Some(Register::Gpr(word.rs())),
            Operand::Rt | Operand::RtInOut => Some(Register::Gpr(word.rt())),
            Operand::Fs => Some(Register::Fpr(word.fs() as u8)),
            Operand::Ft => Some(Register::Fpr(word.ft() as u8)),
            Operand::Vs => Some(Register::Vf(word.fs() as u8)),
            Operand::Vt => Some(Register::Vf(word.ft() as u8)),
            _ => None,
        });
        named.chain(self.hidden_reads.registers())
    }

    /// The registers that `word` writes; never `$zero`.
    pub fn writes(&self, word: Word) -> impl Iterator<Item = Register> {
        let named = self.operands.iter().filter_map(move |operand| match operand {
            Operand::RdOut => Some(Register::Gpr(word.rd())),
            Operand::RtOut | Operand::RtInOut => Some(Register::Gpr(word.rt())),
            Operand::FdOut => Some(Register::Fpr(word.fd() as u8)),
            Operand::FsOut => Some(Register::Fpr(word.fs() as u8)),
            Operand::FtOut => Some(Register::Fpr(word.ft() as u8)),
            Operand::VsOut => Some(Register::Vf(word.fs() as u8)),
            Operand::VtOut => Some(Register::Vf(word.ft() as u8)),
            _ => None,
        });
        named.filter(|&register| register != Register::Gpr(Gpr::ZERO)).chain(self.hidden_writes.registers())
    }
}

impl Hidden {
    fn registers(self) -> impl Iterator<Item = Register> {
        [
            (Self::HILO0, Register::HiLo0),
            (Self::HILO1, Register::HiLo1),
            (Self::SA, Register::Sa),
            (Self::ACC, Register::Acc),
            (Self::CONDITION, Register::Condition),
            (Self::RA, Register::Gpr(Gpr::RA)),
        ]
        .into_iter()
        .filter_map(move |(flag, register)| self.contains(flag).then_some(register))
    }
}
