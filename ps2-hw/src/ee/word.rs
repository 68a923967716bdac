//! The fields of an instruction word.

use bitfield_struct::bitfield;

/// One of the 32 general registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Gpr(u8);

impl Gpr {
    pub const ZERO: Self = Self(0);
    pub const V0: Self = Self(2);
    pub const V1: Self = Self(3);
    pub const A0: Self = Self(4);
    pub const K0: Self = Self(26);
    pub const GP: Self = Self(28);
    pub const SP: Self = Self(29);
    pub const FP: Self = Self(30);
    pub const RA: Self = Self(31);

    /// The register that the low five bits name.
    pub const fn from_bits(number: u8) -> Self {
        Self(number & 31)
    }

    pub const fn into_bits(self) -> u8 {
        self.0
    }

    pub const fn index(self) -> usize {
        (self.0 & 31) as usize
    }

    pub const fn name(self) -> &'static str {
        const NAMES: [&str; 32] = [
            "zero", "at", "v0", "v1", "a0", "a1", "a2", "a3", "t0", "t1", "t2", "t3", "t4", "t5", "t6", "t7",
            "s0", "s1", "s2", "s3", "s4", "s5", "s6", "s7", "t8", "t9", "k0", "k1", "gp", "sp", "fp", "ra",
        ];
        NAMES[self.index()]
    }
}

/// An instruction word.
#[bitfield(u32)]
#[derive(PartialEq, Eq, Hash)]
pub struct Word {
    #[bits(6)]
    pub function: u8,
    #[bits(5)]
    pub sa: u8,
    #[bits(5)]
    pub rd: Gpr,
    #[bits(5)]
    pub rt: Gpr,
    #[bits(5)]
    pub rs: Gpr,
    #[bits(6)]
    pub opcode: u8,
}

impl Word {
    pub const fn immediate(self) -> i16 {
        self.0 as i16
    }

    /// A coprocessor's source, or the register that a move names, in the place of `rd`.
    pub const fn fs(self) -> usize {
        self.rd().index()
    }

    /// A coprocessor's second source, or the register of its load or store, in the place of `rt`.
    pub const fn ft(self) -> usize {
        self.rt().index()
    }

    /// A coprocessor's destination, in the place of `sa`.
    pub const fn fd(self) -> usize {
        self.sa() as usize
    }

    /// The coprocessor whose instruction, load or store this is.
    pub const fn coprocessor(self) -> Option<u8> {
        match self.opcode() {
            0x10..=0x12 | 0x31 | 0x36 | 0x39 | 0x3E => Some(self.opcode() & 3),
            _ => None,
        }
    }

    /// Whether this COP2 move waits for VU0's microprogram.
    pub const fn interlocks(self) -> bool {
        self.0 & 1 != 0
    }

    /// Which performance register a move of COP0 register 25 means: a counter, or else PCCR.
    pub const fn performance_counter(self) -> Option<usize> {
        if self.0 & 1 != 0 { Some((self.0 >> 1) as usize & 1) } else { None }
    }

    /// The code field of SYSCALL and BREAK.
    pub const fn code(self) -> u32 {
        (self.0 >> 6) & 0xF_FFFF
    }

    /// Where this branch goes if it stands at `pc`.
    pub const fn branch_target(self, pc: u32) -> u32 {
        pc.wrapping_add(4).wrapping_add_signed(self.immediate() as i32 * 4)
    }

    /// Where this J or JAL goes if it stands at `pc`.
    pub const fn jump_target(self, pc: u32) -> u32 {
        (pc.wrapping_add(4) & 0xF000_0000) | ((self.0 & 0x03FF_FFFF) << 2)
    }
}
