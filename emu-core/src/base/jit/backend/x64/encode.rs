//! x86-64's instruction formats.

use crate::base::jit::code::Code;

/// What a ModRM byte names beside its register.
#[derive(Clone, Copy)]
pub(super) enum Rm {
    Register(u8),
    /// The index has the number of bits that it is shifted by.
    Memory {
        base: u8,
        index: Option<(u8, u8)>,
        offset: i32,
    },
}

impl Rm {
    pub const fn at(base: u8, offset: i32) -> Self {
        Self::Memory { base, index: None, offset }
    }

    /// The bits R, X and B of a prefix, which are the top bits of the registers' numbers.
    fn top_bits(self, reg: u8) -> u8 {
        let (index, base) = match self {
            Self::Register(number) => (0, number),
            Self::Memory { base, index, .. } => (index.map_or(0, |index| index.0), base),
        };
        (reg >> 3) << 2 | (index >> 3) << 1 | base >> 3
    }
}

/// The size of an integer instruction's operands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Size {
    Byte,
    Half,
    Word,
    Double,
}

/// An opcode with a VEX prefix. All vectors are of 128 bits.
#[derive(Clone, Copy)]
pub(super) struct Vex {
    /// None, `66`, `F3` or `F2`.
    prefix: u8,
    /// 1 to 3, for `0F`, `0F 38` and `0F 3A`.
    map: u8,
    opcode: u8,
    is_wide: bool,
}

impl Vex {
    /// As the manuals write it, from its prefix on: `0x66_0F38_3D`.
    pub const fn new(bytes: u32) -> Self {
        let (map, prefix) = match (bytes >> 8) as u8 {
            0x38 => (2, bytes >> 24),
            0x3A => (3, bytes >> 24),
            _ => (1, bytes >> 16),
        };
        let prefix = match prefix {
            0x66 => 1,
            0xF3 => 2,
            0xF2 => 3,
            _ => 0,
        };
        Self { prefix, map, opcode: bytes as u8, is_wide: false }
    }

    pub const fn wide(self, is_wide: bool) -> Self {
        Self { is_wide, ..self }
    }
}

/// The same opcode with an EVEX prefix, which reaches 32 registers.
#[derive(Clone, Copy)]
pub(super) struct Evex {
    vex: Vex,
    /// The mask register that says which lanes to write; or 0 for all.
    mask: u8,
    /// Its operand in memory is one word, for every lane.
    broadcasts: bool,
}

impl Evex {
    pub const fn of(vex: Vex) -> Self {
        Self { vex, mask: 0, broadcasts: false }
    }

    pub const fn masked(self, mask: u8) -> Self {
        Self { mask, ..self }
    }

    pub const fn broadcasting(self) -> Self {
        Self { broadcasts: true, ..self }
    }
}

/// An instruction that has no second source has this in its place.
pub(super) const NO_SOURCE: u8 = 0;

pub(super) struct Encoder<'a>(pub &'a mut Code);

impl Encoder<'_> {
    pub fn bytes(&mut self, bytes: &[u8]) {
        self.0.emit(bytes);
    }

    pub fn word(&mut self, word: u32) {
        self.bytes(&word.to_le_bytes());
    }

    fn modrm(&mut self, reg: u8, rm: Rm) {
        self.modrm_with_offsets(reg, rm, true);
    }

    fn modrm_with_offsets(&mut self, reg: u8, rm: Rm, may_be_short: bool) {
        /// As a base, these say that an index byte follows, and that there is no base unless there is an offset.
        const RSP: u8 = 4;
        const RBP: u8 = 5;
        let byte = |top: u8, middle: u8, bottom: u8| top << 6 | (middle & 7) << 3 | bottom & 7;
        let (base, index, offset) = match rm {
            Rm::Register(number) => return self.bytes(&[byte(3, reg, number)]),
            Rm::Memory { base, index, offset } => (base, index, offset),
        };
        let (mode, offset_bytes) = match offset {
            0 if base & 7 != RBP => (0, 0),
            -128..128 if may_be_short => (1, 1),
            _ => (2, 4),
        };
        match index.or((base & 7 == RSP).then_some((RSP, 0))) {
            Some((index, shift)) => self.bytes(&[byte(mode, reg, RSP), byte(shift, index, base)]),
            None => self.bytes(&[byte(mode, reg, base)]),
        }
        self.bytes(&offset.to_le_bytes()[..offset_bytes]);
    }

    /// `reg` is a register, or the rest of the opcode.
    pub fn op(&mut self, size: Size, opcode: &[u8], reg: u8, rm: Rm) {
        const REX: u8 = 0x40;
        if size == Size::Half {
            self.bytes(&[0x66]);
        }
        let rex = u8::from(size == Size::Double) << 3 | rm.top_bits(reg);
        // Without the prefix, the numbers from 4 to 7 would mean the second bytes of the first four registers.
        if rex != 0 || size == Size::Byte {
            self.bytes(&[REX | rex]);
        }
        self.bytes(opcode);
        self.modrm(reg, rm);
    }

    /// For the opcodes that have a register in their low bits.
    pub fn short_op(&mut self, size: Size, opcode: u8, register: u8) {
        let rex = u8::from(size == Size::Double) << 3 | register >> 3;
        if rex != 0 {
            self.bytes(&[0x40 | rex]);
        }
        self.bytes(&[opcode | register & 7]);
    }

    pub fn vex(&mut self, Vex { prefix, map, opcode, is_wide }: Vex, reg: u8, source: u8, rm: Rm) {
        let inverted_top_bits = !rm.top_bits(reg) & 7;
        let tail = (!source & 15) << 3 | prefix;
        if map == 1 && !is_wide && inverted_top_bits & 3 == 3 {
            self.bytes(&[0xC5, (inverted_top_bits >> 2) << 7 | tail, opcode]);
        } else {
            self.bytes(&[0xC4, inverted_top_bits << 5 | map, u8::from(is_wide) << 7 | tail, opcode]);
        }
        self.modrm(reg, rm);
    }

    pub fn evex(&mut self, Evex { vex, mask, broadcasts }: Evex, reg: u8, source: u8, rm: Rm) {
        let Vex { prefix, map, opcode, is_wide } = vex;
        // A register's fifth bit takes the place of an index's fourth.
        let top_bits = match rm {
            Rm::Register(number) => (reg >> 3 & 1) << 2 | number >> 3,
            Rm::Memory { .. } => rm.top_bits(reg & 15),
        };
        let registers = !(top_bits << 1 | reg >> 4) << 4 | map;
        let tail = u8::from(is_wide) << 7 | (!source & 15) << 3 | 1 << 2 | prefix;
        let manner = u8::from(broadcasts) << 4 | (!source >> 4 & 1) << 3 | mask;
        self.bytes(&[0x62, registers, tail, manner, opcode]);
        // A short offset would count in a unit that depends on the opcode.
        self.modrm_with_offsets(reg, rm, false);
    }

    /// The same, with an immediate byte.
    pub fn evex_with(&mut self, opcode: Evex, reg: u8, source: u8, rm: Rm, immediate: u8) {
        self.evex(opcode, reg, source, rm);
        self.bytes(&[immediate]);
    }

    /// [`Self::vex`], with an immediate byte.
    pub fn vex_with(&mut self, opcode: Vex, reg: u8, source: u8, rm: Rm, immediate: u8) {
        self.vex(opcode, reg, source, rm);
        self.bytes(&[immediate]);
    }
}
