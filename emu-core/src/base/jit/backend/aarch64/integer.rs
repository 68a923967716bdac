//! AArch64's integer operations, loads, stores and tests.

use super::{
    CLOCK, CONTEXT, Encoder, FAR_STATE, FAR_STATE_OFFSET, FRAME, MEMORY, PEER, SCRATCH, SECOND_SCRATCH,
    STATE, ZERO,
};
use crate::base::jit::backend::Operand;
use crate::base::jit::ir::{Address, Base, Class, Condition, IntOp, Test, Type, Width};

// With two registers. Adding `IMMEDIATE` to one of these gives its form with a constant.
pub(super) const ADD: u32 = 0x0B00_0000;
pub(super) const SUBTRACT: u32 = 0x4B00_0000;
pub(super) const COMPARE: u32 = 0x6B00_0000;
const IMMEDIATE: u32 = 0x0600_0000;
/// This bit turns an addition into a subtraction.
const NEGATE: u32 = 1 << 30;
// For these it is `BITMASK`.
const AND: u32 = 0x0A00_0000;
const OR: u32 = 0x2A00_0000;
const XOR: u32 = 0x4A00_0000;
const TEST: u32 = 0x6A00_0000;
const BITMASK: u32 = 0x0800_0000;

const UNSIGNED_FIELD: u32 = 0x5300_0000;
const SIGNED_FIELD: u32 = 0x1300_0000;
/// Bit fields, rotations and masks of doublewords have this bit too.
const WIDE_FIELD: u32 = 1 << 22;

/// What the flags say, as a conditional instruction has it.
#[derive(Clone, Copy)]
pub(super) struct Flags(pub u32);

impl Flags {
    pub fn of(test: Test) -> Self {
        Self(match test {
            Test::Equal => 0,
            Test::NotEqual => 1,
            Test::AboveOrEqual => 2,
            Test::Below => 3,
            Test::Above => 8,
            Test::BelowOrEqual => 9,
            Test::GreaterOrEqual => 10,
            Test::Less => 11,
            Test::Greater => 12,
            Test::LessOrEqual => 13,
        })
    }
}

/// A condition that one instruction can test, of a register and an operand.
#[derive(Clone, Copy)]
pub(super) enum Check {
    Compare(Test, Width, u8, Operand),
    /// Compares the bits that two words have in common with zero.
    Mask(Test, u8, Operand),
}

pub(super) fn sized(opcode: u32, width: Width) -> u32 {
    opcode | u32::from(width == Width::Double) << 31
}

fn field_sized(opcode: u32, width: Width) -> u32 {
    sized(opcode, width) | if width == Width::Double { WIDE_FIELD } else { 0 }
}

/// The rotation and the length less one of a mask that is one run of ones, which may wrap round.
fn bitmask(width: Width, mask: u64) -> Option<(u32, u32)> {
    let bits = width.bits();
    // A word is doubled, so that it rotates as a doubleword does.
    let mask = if width == Width::Word { u64::from(mask as u32) * 0x1_0000_0001 } else { mask };
    let start = (mask & !mask.rotate_left(1)).trailing_zeros();
    let length = mask.rotate_right(start).trailing_ones();
    let is_one_run = start < bits && length * (64 / bits) == mask.count_ones();
    is_one_run.then(|| ((bits - start) % bits, length - 1))
}

/// The size and the kind of a load or a store.
fn access(ty: Type, is_load: bool) -> u32 {
    const VECTOR: u32 = 1 << 26;
    let kind = match ty {
        Type::I8 | Type::I16 | Type::I32 if is_load => 2,
        Type::Vector => 2 + u32::from(is_load),
        _ => u32::from(is_load),
    };
    (ty.bytes().ilog2() % 4) << 30 | if ty.class() == Class::Vector { VECTOR } else { 0 } | kind << 22
}

impl Encoder<'_> {
    pub fn mov(&mut self, target: u8, source: u8) {
        if target != source {
            self.three(sized(OR, Width::Double), target, ZERO, source);
        }
    }

    pub fn mov_immediate(&mut self, target: u8, value: u64) {
        const INVERTED: u32 = 0x9280_0000;
        const CLEARING: u32 = 0xD280_0000;
        const KEEPING: u32 = 0xF280_0000;
        let halves: [u16; 4] = bytemuck::cast(value);
        let count = |filler| halves.iter().filter(|&&half| half == filler).count();
        let (filler, opcode) = if count(u16::MAX) > count(0) { (u16::MAX, INVERTED) } else { (0, CLEARING) };
        let first = halves.iter().position(|&half| half != filler).unwrap_or(0);
        let mut put = |opcode: u32, index: usize, half: u16| {
            self.word(opcode | (index as u32) << 21 | u32::from(half) << 5 | u32::from(target));
        };
        put(opcode, first, halves[first] ^ filler);
        for index in (first + 1..4).filter(|&index| halves[index] != filler) {
            put(KEEPING, index, halves[index]);
        }
    }

    /// The register that holds an operand: its own, or else the scratch register.
    fn in_register(&mut self, operand: Operand) -> u8 {
        match operand {
            Operand::Immediate(0) => ZERO,
            Operand::Immediate(value) => {
                self.mov_immediate(SCRATCH, value);
                SCRATCH
            }
            _ => operand.number(),
        }
    }

    /// Adds, subtracts or compares. With a short constant, `a` may be the stack pointer.
    pub fn arithmetic(&mut self, opcode: u32, width: Width, target: u8, a: u8, b: Operand) {
        const SHIFTED: u32 = 1 << 22;
        if let Operand::Immediate(value) = b {
            let value = if width == Width::Word { value as i32 as i64 } else { value as i64 };
            let opcode = sized(opcode + IMMEDIATE, width) ^ if value < 0 { NEGATE } else { 0 };
            match value.unsigned_abs() {
                size @ ..0x1000 => return self.two(opcode | (size as u32) << 10, target, a),
                size @ ..0x100_0000 if size % 0x1000 == 0 => {
                    return self.two(opcode | SHIFTED | (size as u32) >> 12 << 10, target, a);
                }
                _ => {}
            }
        }
        let b = self.in_register(b);
        self.three(sized(opcode, width), target, a, b);
    }

    fn logic(&mut self, opcode: u32, width: Width, target: u8, a: u8, b: Operand) {
        if let Operand::Immediate(mask) = b
            && let Some((rotation, last)) = bitmask(width, mask)
        {
            return self.two(field_sized(opcode + BITMASK, width) | rotation << 16 | last << 10, target, a);
        }
        let b = self.in_register(b);
        self.three(sized(opcode, width), target, a, b);
    }

    /// Takes the bits of `a` up to `last`, and rotates them right.
    fn bit_field(&mut self, opcode: u32, width: Width, [target, a]: [u8; 2], rotation: u32, last: u32) {
        self.two(field_sized(opcode, width) | rotation << 16 | last << 10, target, a);
    }

    pub fn integer(&mut self, op: IntOp, width: Width, target: u8, a: u8, b: Operand) {
        use IntOp::*;
        const EXTRACT: u32 = 0x1380_0000;
        let bits = width.bits();
        let count = if let Operand::Immediate(count) = b { Some(count as u32 % bits) } else { None };
        let opcode = match (op, count) {
            (Add, _) => return self.arithmetic(ADD, width, target, a, b),
            (Subtract, _) => return self.arithmetic(SUBTRACT, width, target, a, b),
            (DoubleAndAdd, _) => {
                const SECOND_IS_DOUBLED: u32 = 1 << 10;
                let addend = self.in_register(b);
                return self.three(sized(ADD, width) | SECOND_IS_DOUBLED, target, addend, a);
            }
            (And, _) => return self.logic(AND, width, target, a, b),
            (Or, _) => return self.logic(OR, width, target, a, b),
            (Xor, _) => return self.logic(XOR, width, target, a, b),
            (ShiftLeft, Some(count)) => {
                return self.bit_field(
                    UNSIGNED_FIELD,
                    width,
                    [target, a],
                    (bits - count) % bits,
                    bits - 1 - count,
                );
            }
            (ShiftRight, Some(count)) => {
                return self.bit_field(UNSIGNED_FIELD, width, [target, a], count, bits - 1);
            }
            (ShiftRightSigned, Some(count)) => {
                return self.bit_field(SIGNED_FIELD, width, [target, a], count, bits - 1);
            }
            (RotateRight, Some(count)) => {
                return self.three(field_sized(EXTRACT, width) | count << 10, target, a, a);
            }
            (ShiftLeft, None) => 0x1AC0_2000,
            (ShiftRight, None) => 0x1AC0_2400,
            (ShiftRightSigned, None) => 0x1AC0_2800,
            (RotateRight, None) => unreachable!("a rotation is by a constant"),
            (Multiply, _) => 0x1B00_7C00,
            (Divide, _) => 0x1AC0_0800,
            (DivideSigned, _) => 0x1AC0_0C00,
        };
        let b = self.in_register(b);
        self.three(sized(opcode, width), target, a, b);
    }

    pub fn extend(&mut self, ty: Type, target: u8, a: u8) {
        let opcode =
            if matches!(ty, Type::I8 | Type::I16 | Type::I32) { SIGNED_FIELD } else { UNSIGNED_FIELD };
        self.bit_field(opcode, Width::Double, [target, a], 0, 8 * ty.bytes() - 1);
    }

    /// Emits an access of so many bytes. What its address needs is worked out in the second scratch register.
    fn access_at(&mut self, access: u32, bytes: u32, register: u8, address: Address<Operand>) {
        const SCALED_OFFSET: u32 = 0x3900_0000;
        const INDEXED: u32 = 0x3820_6800;
        let Address { base, index, shift, mut offset } = address;
        let mut index = index.map(Operand::number);
        let mut base = match base {
            Some(Base::State) if offset >= FAR_STATE_OFFSET => {
                offset -= FAR_STATE_OFFSET;
                FAR_STATE
            }
            Some(Base::State) => STATE,
            Some(Base::Peer) => PEER,
            Some(Base::Memory) => MEMORY,
            Some(Base::Context) => CONTEXT,
            Some(Base::Frame) => FRAME,
            None => index.take().expect("an address has a base or a pointer"),
        };
        match index {
            Some(index) if offset == 0 && shift == 0 => {
                return self.three(access | INDEXED, register, base, index);
            }
            Some(index) => {
                self.three(sized(ADD, Width::Double) | u32::from(shift) << 10, SECOND_SCRATCH, base, index);
                base = SECOND_SCRATCH;
            }
            None => {}
        }
        let bytes = bytes as i32;
        // Each step takes off what one addition can.
        while offset % bytes != 0 || !(0..0x1000).contains(&(offset / bytes)) {
            let step =
                if offset.abs() < 0x1000 { offset } else { (offset / 0x1000).clamp(-0xFFF, 0xFFF) * 0x1000 };
            self.arithmetic(ADD, Width::Double, SECOND_SCRATCH, base, Operand::Immediate(step as u64));
            base = SECOND_SCRATCH;
            offset -= step;
        }
        self.two(access | SCALED_OFFSET | ((offset / bytes) as u32) << 10, register, base);
    }

    pub fn load(&mut self, ty: Type, target: u8, address: Address<Operand>) {
        self.access_at(access(ty, true), ty.bytes(), target, address);
    }

    pub fn store_register(&mut self, ty: Type, address: Address<Operand>, source: u8) {
        self.access_at(access(ty, false), ty.bytes(), source, address);
    }

    pub fn store(&mut self, ty: Type, address: Address<Operand>, value: Operand) {
        let source = self.in_register(value);
        self.store_register(ty, address, source);
    }

    pub fn prefetch(&mut self, address: Address<Operand>) {
        const PREFETCH: u32 = 0xC080_0000;
        self.access_at(PREFETCH, 8, 0, address);
    }

    /// Does all of a condition's work but its last instruction.
    pub fn reduce(&mut self, condition: Condition<Operand>) -> Check {
        const NOTHING: Operand = Operand::Immediate(0);
        let equal_if = |is_so| if is_so { Test::Equal } else { Test::NotEqual };
        match condition {
            Condition::Compare(test, width, a, b) => Check::Compare(test, width, a.number(), b),
            Condition::Overlap { class: Class::Vector, a, b, is_so } => {
                self.common_bits(a.number(), b);
                Check::Compare(equal_if(!is_so), Width::Double, SCRATCH, NOTHING)
            }
            Condition::Overlap { a, b, is_so, .. } if a == b => {
                Check::Compare(equal_if(!is_so), Width::Word, a.number(), NOTHING)
            }
            Condition::Overlap { a, b, is_so, .. } => Check::Mask(equal_if(!is_so), a.number(), b),
            Condition::Holds { address, ty, value, mask, is_so } => {
                let mask = u64::from(mask & u32::MAX >> (32 - 8 * ty.bytes()));
                let expected = match value {
                    Operand::Immediate(value) => Operand::Immediate(value & mask),
                    _ if mask == u64::from(u32::MAX) => value,
                    _ => {
                        self.logic(AND, Width::Word, SCRATCH, value.number(), Operand::Immediate(mask));
                        Operand::Register(super::Register(SCRATCH))
                    }
                };
                self.load(ty, SECOND_SCRATCH, address);
                Check::Compare(equal_if(is_so), Width::Word, SECOND_SCRATCH, expected)
            }
            Condition::Expired { is_so } => {
                let test = if is_so { Test::GreaterOrEqual } else { Test::Less };
                Check::Compare(test, Width::Double, CLOCK, NOTHING)
            }
        }
    }

    /// Returns the flags that mean that `check` holds.
    pub fn set_flags(&mut self, check: Check) -> Flags {
        match check {
            Check::Compare(test, width, a, b) => {
                self.arithmetic(COMPARE, width, ZERO, a, b);
                Flags::of(test)
            }
            Check::Mask(test, a, b) => {
                self.logic(TEST, Width::Word, ZERO, a, b);
                Flags::of(test)
            }
        }
    }

    /// Sets the flags, and returns those that mean that `condition` holds.
    fn test(&mut self, condition: Condition<Operand>) -> Flags {
        let check = self.reduce(condition);
        self.set_flags(check)
    }

    pub fn flag(&mut self, target: u8, condition: Condition<Operand>) {
        /// Gives its first operand if the condition holds, and else one more than its second.
        const SELECT_OR_INCREMENT: u32 = 0x1A80_0400;
        let flags = self.test(!condition);
        self.three(SELECT_OR_INCREMENT | flags.0 << 12, target, ZERO, ZERO);
    }

    pub fn select(&mut self, target: u8, condition: Condition<Operand>, then: u8, or_else: u8) {
        const SELECT: u32 = 0x9A80_0000;
        let flags = self.test(condition);
        self.three(SELECT | flags.0 << 12, target, then, or_else);
    }
}
