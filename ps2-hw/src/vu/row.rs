//! What the table says of one instruction.

use core::ops::RangeInclusive;

use super::{Fields, LowerOp, UpperOp};

/// One instruction: encoding, syntax, effects and timing.
#[derive(Debug, PartialEq, Eq)]
pub struct Row {
    /// In lower case.
    pub mnemonic: &'static str,
    pub op: Op,
    /// The instruction word with every operand zero.
    pub bits: u32,
    pub dest: Dest,
    /// In the order they are written.
    pub operands: &'static [Operand],
    /// What it reads besides VF and VI registers.
    pub reads: Resources,
    /// What it writes besides VF and VI registers.
    pub writes: Resources,
    pub pipe: Pipe,
    /// Cycles from issue until the result can be read. The address register that LQI, LQD, SQI and SQD
    /// step is ready after one, and so is ACC.
    pub latency: u8,
}

impl Row {
    /// Cycles from issue until the same pipe takes another instruction.
    pub const fn throughput(&self) -> u8 {
        match self.pipe {
            Pipe::Fdiv => self.latency,
            Pipe::Efu => self.latency - 1,
            _ => 1,
        }
    }

    /// The fields that `word` operates on.
    pub const fn fields(&self, word: u32) -> Fields {
        match self.dest {
            Dest::None => Fields::NONE,
            Dest::Any => super::Lower::from_bits(word).dest(),
            Dest::Fixed(fields) => fields,
        }
    }

    /// VU0 has no EFU and no path to the GIF, and its VIF no TOP register.
    pub fn is_vu1_only(&self) -> bool {
        (self.reads | self.writes).contains(Resources::P)
            || matches!(self.op, Op::Lower(LowerOp::Xgkick | LowerOp::Xtop))
    }
}

/// What an instruction does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Op {
    Upper(UpperOp),
    Lower(LowerOp),
}

/// The meaning of an instruction's `dest` bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dest {
    /// They are unused, or hold something else.
    None,
    /// They choose the fields.
    Any,
    /// The instruction always works on these fields.
    Fixed(Fields),
}

/// The unit that executes an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pipe {
    /// No unit: NOP, WAITQ and WAITP.
    None,
    /// Arithmetic, and the moves that share its timing.
    Fmac,
    Fdiv,
    Efu,
    Ialu,
    LoadStore,
    Branch,
    Random,
    Xgkick,
}

bitflags::bitflags! {
    /// State other than the VF and VI registers.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Resources: u16 {
        const ACC = 1 << 0;
        const I = 1 << 1;
        const Q = 1 << 2;
        const P = 1 << 3;
        const R = 1 << 4;
        const MAC = 1 << 5;
        const STATUS = 1 << 6;
        const CLIP = 1 << 7;
        const MEMORY = 1 << 8;
    }
}

/// One of the three register positions in an instruction word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    /// `fd` or `id`.
    D = 6,
    /// `fs` or `is`.
    S = 11,
    /// `ft` or `it`.
    T = 16,
}

impl Slot {
    /// The five bits that `word` has here.
    pub const fn extract(self, word: u32) -> u8 {
        (word >> self as u32) as u8 & 31
    }

    /// The bits that put a register's number here.
    pub const fn encode(self, register: u8) -> u32 {
        (register as u32 & 31) << self as u32
    }
}

/// The kinds of constant that a lower word holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Immediate {
    Imm5,
    Imm11,
    Imm12,
    Imm15,
    Imm24,
}

impl Immediate {
    pub const fn range(self) -> RangeInclusive<i32> {
        match self {
            Self::Imm5 => -16..=15,
            Self::Imm11 => -1024..=1023,
            Self::Imm12 => 0..=0xFFF,
            Self::Imm15 => 0..=0x7FFF,
            Self::Imm24 => 0..=0xFF_FFFF,
        }
    }

    pub const fn extract(self, word: u32) -> i32 {
        match self {
            Self::Imm5 => (word << 21) as i32 >> 27,
            Self::Imm11 => (word << 21) as i32 >> 21,
            Self::Imm12 => (word & 0x7FF | word >> 10 & 0x800) as i32,
            Self::Imm15 => (word & 0x7FF | word >> 10 & 0x7800) as i32,
            Self::Imm24 => (word & 0xFF_FFFF) as i32,
        }
    }

    /// The bits that hold `value`, cut to fit.
    pub const fn encode(self, value: i32) -> u32 {
        let value = value as u32;
        match self {
            Self::Imm5 => (value & 31) << 6,
            Self::Imm11 => value & 0x7FF,
            Self::Imm12 => value & 0x7FF | (value & 0x800) << 10,
            Self::Imm15 => value & 0x7FF | (value & 0x7800) << 10,
            Self::Imm24 => value & 0xFF_FFFF,
        }
    }
}

/// How an operand is written, where it is encoded and what is done to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    /// A VF register whose `dest` fields are written.
    VfOut(Slot),
    /// A VF register whose `dest` fields are read.
    VfIn(Slot),
    /// MR32's `fs`.
    VfRotated,
    /// The field of `ft` that `bc` names; CLIP's is w.
    VfBroadcast,
    /// The field of `fs` that `fsf` names, or of `ft` that `ftf` does.
    VfScalar(Slot),
    ViOut(Slot),
    ViIn(Slot),
    /// `vi01`, written but not encoded.
    ViOne,
    Acc,
    I,
    Q,
    P,
    R,
    Constant(Immediate),
    /// A label, encoded as [`Immediate::Imm11`].
    BranchTarget,
    /// `imm11(vi)`
    Offset(Slot),
    /// `(vi)`
    Indirect(Slot),
    /// `(vi++)`
    PostIncrement(Slot),
    /// `(--vi)`
    PreDecrement(Slot),
}
