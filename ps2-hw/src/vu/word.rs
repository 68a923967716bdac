//! The two 32-bit halves of a microinstruction, field by field.

use bitfield_struct::bitfield;

use super::{Field, Fields, Immediate, VfReg, ViReg};

/// The upper half: a floating-point instruction, and the bits that apply to the whole pair.
#[bitfield(u32)]
#[derive(PartialEq, Eq, Hash)]
pub struct Upper {
    /// The field of `ft` that a broadcast form uses.
    #[bits(2, default = Field::X)]
    pub bc: Field,
    #[bits(4)]
    __: u8,
    #[bits(5)]
    pub fd: VfReg,
    #[bits(5)]
    pub fs: VfReg,
    #[bits(5)]
    pub ft: VfReg,
    #[bits(4)]
    pub dest: Fields,
    #[bits(2)]
    __: u8,
    /// Debug halt.
    pub t: bool,
    /// Debug break.
    pub d: bool,
    /// Releases an interlocked QMTC2 or CTC2 (VU0 only).
    pub m: bool,
    /// The program ends after the next pair.
    pub e: bool,
    /// The lower half is no instruction but a value for the I register, which the next pair sees.
    pub i: bool,
}

impl Upper {
    pub const NOP: Self = Self::from_bits(0x0000_02FF);
}

/// The lower half. Its fields overlap: the row says which of them an instruction has.
#[bitfield(u32)]
#[derive(PartialEq, Eq, Hash)]
pub struct Lower {
    #[bits(6)]
    __: u8,
    #[bits(5)]
    pub id: ViReg,
    #[bits(5)]
    pub fs: VfReg,
    #[bits(5)]
    pub ft: VfReg,
    #[bits(4)]
    pub dest: Fields,
    #[bits(7)]
    pub opcode: u8,
}

impl Lower {
    /// A MOVE of no fields.
    pub const NOP: Self = Self::from_bits(0x8000_033C);

    pub const fn is(self) -> ViReg {
        ViReg::from_bits(self.fs().into_bits())
    }

    pub const fn it(self) -> ViReg {
        ViReg::from_bits(self.ft().into_bits())
    }

    /// The field of `fs` in the scalar forms.
    pub const fn fsf(self) -> Field {
        Field::from_bits(self.dest().into_bits())
    }

    /// The field of `ft` in the scalar forms.
    pub const fn ftf(self) -> Field {
        Field::from_bits(self.dest().into_bits() >> 2)
    }

    pub const fn with_fsf(self, field: Field) -> Self {
        self.with_dest(Fields::from_bits(self.ftf().into_bits() << 2 | field.into_bits()))
    }

    pub const fn with_ftf(self, field: Field) -> Self {
        self.with_dest(Fields::from_bits(field.into_bits() << 2 | self.fsf().into_bits()))
    }

    /// IADDI's addend.
    pub const fn imm5(self) -> i16 {
        Immediate::Imm5.extract(self.0) as i16
    }

    /// A memory offset in quadwords, or a branch's distance in pairs from the pair after it.
    pub const fn imm11(self) -> i16 {
        Immediate::Imm11.extract(self.0) as i16
    }

    /// The status flag pattern.
    pub const fn imm12(self) -> u16 {
        Immediate::Imm12.extract(self.0) as u16
    }

    /// The operand of IADDIU and ISUBIU.
    pub const fn imm15(self) -> u16 {
        Immediate::Imm15.extract(self.0) as u16
    }

    /// The clipping flag pattern.
    pub const fn imm24(self) -> u32 {
        Immediate::Imm24.extract(self.0) as u32
    }
}

/// One 64-bit microinstruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Pair {
    pub upper: Upper,
    pub lower: Lower,
}

impl Pair {
    pub const NOP: Self = Self { upper: Upper::NOP, lower: Lower::NOP };
    pub const BYTES: usize = 8;

    pub const fn from_bits(bits: u64) -> Self {
        Self { upper: Upper::from_bits((bits >> 32) as u32), lower: Lower::from_bits(bits as u32) }
    }

    pub const fn into_bits(self) -> u64 {
        (self.upper.into_bits() as u64) << 32 | self.lower.into_bits() as u64
    }
}
