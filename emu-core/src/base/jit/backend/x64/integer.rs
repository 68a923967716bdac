//! x86-64's integer operations, loads, stores and tests.

use super::encode::{Encoder, NO_SOURCE, Rm, Size, Vex};
use super::{CLOCK, RAX, RDX, RSP, memory, vector};
use crate::base::jit::backend::Operand;
use crate::base::jit::ir::{Class, Condition, IntOp, Test, Type, Width};

/// The eight operations that share their encodings, by their numbers there.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Alu {
    Add = 0,
    Or = 1,
    And = 4,
    Subtract = 5,
    Xor = 6,
    Compare = 7,
}

/// What the flags say, as the low bits of a conditional instruction's opcode. The lowest negates it.
#[derive(Clone, Copy)]
pub(super) struct Flags(pub u8);

impl Flags {
    pub const BELOW: Self = Self(0x2);
    pub const NOT_EQUAL: Self = Self(0x5);
    const EQUAL: Self = Self(0x4);
    const NOT_NEGATIVE: Self = Self(0x9);

    fn of(test: Test) -> Self {
        Self(match test {
            Test::Below => 0x2,
            Test::AboveOrEqual => 0x3,
            Test::Equal => 0x4,
            Test::NotEqual => 0x5,
            Test::BelowOrEqual => 0x6,
            Test::Above => 0x7,
            Test::Less => 0xC,
            Test::GreaterOrEqual => 0xD,
            Test::LessOrEqual => 0xE,
            Test::Greater => 0xF,
        })
    }

    fn negated_unless(self, is_so: bool) -> Self {
        Self(self.0 ^ u8::from(!is_so))
    }
}

fn size_of(width: Width) -> Size {
    if width == Width::Word { Size::Word } else { Size::Double }
}

/// A second operand that an instruction can take.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Second {
    Register(u8),
    Immediate(i32),
}

impl Encoder<'_> {
    pub fn mov(&mut self, size: Size, target: u8, source: u8) {
        if target != source {
            self.op(size, &[0x8B], target, Rm::Register(source));
        }
    }

    pub fn mov_immediate(&mut self, target: u8, value: u64) {
        if value == 0 {
            self.alu(Alu::Xor, Size::Word, target, Rm::Register(target));
        } else if let Ok(word) = u32::try_from(value) {
            self.short_op(Size::Word, 0xB8, target);
            self.word(word);
        } else if let Ok(word) = i32::try_from(value as i64) {
            self.op(Size::Double, &[0xC7], 0, Rm::Register(target));
            self.word(word as u32);
        } else {
            self.short_op(Size::Double, 0xB8, target);
            self.bytes(&value.to_le_bytes());
        }
    }

    pub fn lea(&mut self, size: Size, target: u8, address: Rm) {
        self.op(size, &[0x8D], target, address);
    }

    pub fn push(&mut self, register: u8) {
        self.short_op(Size::Word, 0x50, register);
    }

    pub fn pop(&mut self, register: u8) {
        self.short_op(Size::Word, 0x58, register);
    }

    pub fn alu(&mut self, op: Alu, size: Size, target: u8, source: Rm) {
        self.op(size, &[(op as u8) << 3 | if size == Size::Byte { 2 } else { 3 }], target, source);
    }

    pub fn alu_immediate(&mut self, op: Alu, size: Size, target: Rm, value: i32) {
        let (opcode, bytes) = match value {
            _ if size == Size::Byte => (0x80, 1),
            -128..128 => (0x83, 1),
            _ => (0x81, 4),
        };
        self.op(size, &[opcode], op as u8, target);
        self.bytes(&value.to_le_bytes()[..bytes]);
    }

    /// A constant that is too long goes to the scratch register.
    fn second(&mut self, size: Size, operand: Operand) -> Second {
        match operand {
            Operand::Immediate(value) if size != Size::Double || value == value as i32 as u64 => {
                Second::Immediate(value as i32)
            }
            Operand::Immediate(value) => {
                self.mov_immediate(RAX, value);
                Second::Register(RAX)
            }
            _ => Second::Register(operand.number()),
        }
    }

    pub fn alu_operand(&mut self, op: Alu, size: Size, target: u8, operand: Operand) {
        match self.second(size, operand) {
            Second::Register(source) => self.alu(op, size, target, Rm::Register(source)),
            Second::Immediate(value) => self.alu_immediate(op, size, Rm::Register(target), value),
        }
    }

    pub fn integer(&mut self, op: IntOp, width: Width, target: u8, a: u8, b: Operand) {
        let clears_upper_half = op == IntOp::And && matches!(b, Operand::Immediate(mask) if mask >> 32 == 0);
        let size = if clears_upper_half { Size::Word } else { size_of(width) };
        let b = self.second(size, b);
        let alu = match (op, b) {
            (IntOp::Add, Second::Immediate(offset)) if target != a => {
                return self.lea(size, target, Rm::at(a, offset));
            }
            (IntOp::Add, Second::Register(b)) if target != a && target != b => {
                return self.lea(size, target, Rm::Memory { base: a, index: Some((b, 0)), offset: 0 });
            }
            (IntOp::DoubleAndAdd, Second::Immediate(offset)) => {
                return self.lea(size, target, Rm::Memory { base: a, index: Some((a, 0)), offset });
            }
            (IntOp::Add, _) => Alu::Add,
            (IntOp::Subtract, _) => Alu::Subtract,
            (IntOp::And, _) => Alu::And,
            (IntOp::Or, _) => Alu::Or,
            (IntOp::Xor, _) => Alu::Xor,
            (IntOp::RotateRight, Second::Immediate(count)) => {
                let rorx = Vex::new(0xF2_0F3A_F0).wide(width == Width::Double);
                return self.vex_with(rorx, target, NO_SOURCE, Rm::Register(a), count as u8);
            }
            (IntOp::Multiply, _) => return self.multiply(size, target, a, b),
            (IntOp::Divide | IntOp::DivideSigned, Second::Register(b)) => {
                return self.divide(op == IntOp::DivideSigned, target, a, b);
            }
            _ => return self.shift(op, width, target, a, b),
        };
        match b {
            Second::Register(b) if b == target && op.is_commutative() => {
                self.alu(alu, size, target, Rm::Register(a))
            }
            Second::Register(b) if b == target => {
                self.mov(size, RAX, a);
                self.alu(alu, size, RAX, Rm::Register(b));
                self.mov(size, target, RAX);
            }
            Second::Register(b) => {
                self.mov(size, target, a);
                self.alu(alu, size, target, Rm::Register(b));
            }
            Second::Immediate(value) => {
                self.mov(size, target, a);
                self.alu_immediate(alu, size, Rm::Register(target), value);
            }
        }
    }

    fn multiply(&mut self, size: Size, target: u8, a: u8, b: Second) {
        match b {
            Second::Immediate(factor) => {
                self.op(size, &[0x69], target, Rm::Register(a));
                self.word(factor as u32);
            }
            Second::Register(b) => {
                let (first, second) = if b == target { (b, a) } else { (a, b) };
                self.mov(size, target, first);
                self.op(size, &[0x0F, 0xAF], target, Rm::Register(second));
            }
        }
    }

    /// The dividend's upper half has to be in `rdx`, which is the allocator's. So the divisor goes by the stack.
    fn divide(&mut self, is_signed: bool, target: u8, a: u8, b: u8) {
        const CDQ: u8 = 0x99;
        self.push(RDX);
        self.push(b);
        self.mov(Size::Word, RAX, a);
        if is_signed {
            self.bytes(&[CDQ]);
        } else {
            self.mov_immediate(RDX, 0);
        }
        self.op(Size::Word, &[0xF7], 6 + u8::from(is_signed), Rm::at(RSP, 0));
        self.pop(RDX);
        self.pop(RDX);
        self.mov(Size::Word, target, RAX);
    }

    fn shift(&mut self, op: IntOp, width: Width, target: u8, a: u8, count: Second) {
        let is_wide = width == Width::Double;
        let (by_constant, by_register) = match op {
            IntOp::ShiftLeft => (4, Vex::new(0x66_0F38_F7)),
            IntOp::ShiftRight => (5, Vex::new(0xF2_0F38_F7)),
            IntOp::ShiftRightSigned => (7, Vex::new(0xF3_0F38_F7)),
            _ => unreachable!("{op:?} has an operand of the wrong form"),
        };
        match count {
            Second::Immediate(count) => {
                self.mov(size_of(width), target, a);
                self.op(size_of(width), &[0xC1], by_constant, Rm::Register(target));
                self.bytes(&[count as u8]);
            }
            Second::Register(count) => self.vex(by_register.wide(is_wide), target, count, Rm::Register(a)),
        }
    }

    /// From memory, or from the low bits of a register.
    pub fn load(&mut self, ty: Type, target: u8, source: Rm) {
        match ty {
            Type::U8 => self.op(Size::Byte, &[0x0F, 0xB6], target, source),
            Type::I8 => self.op(Size::Double, &[0x0F, 0xBE], target, source),
            Type::U16 => self.op(Size::Word, &[0x0F, 0xB7], target, source),
            Type::I16 => self.op(Size::Double, &[0x0F, 0xBF], target, source),
            Type::U32 => self.op(Size::Word, &[0x8B], target, source),
            Type::I32 => self.op(Size::Double, &[0x63], target, source),
            Type::U64 => self.op(Size::Double, &[0x8B], target, source),
            Type::Float => self.vex(Vex::new(0xF3_0F_10), target, NO_SOURCE, source),
            Type::Vector => self.vex(Vex::new(0x0F_10), target, NO_SOURCE, source),
        }
    }

    pub fn store_register(&mut self, ty: Type, place: Rm, source: u8) {
        match ty {
            Type::U8 | Type::I8 => self.op(Size::Byte, &[0x88], source, place),
            Type::U16 | Type::I16 => self.op(Size::Half, &[0x89], source, place),
            Type::U32 | Type::I32 => self.op(Size::Word, &[0x89], source, place),
            Type::U64 => self.op(Size::Double, &[0x89], source, place),
            Type::Float => self.vex(Vex::new(0xF3_0F_11), source, NO_SOURCE, place),
            Type::Vector => self.vex(Vex::new(0x0F_11), source, NO_SOURCE, place),
        }
    }

    pub fn store(&mut self, ty: Type, place: Rm, value: Operand) {
        let size = match ty.bytes() {
            1 => Size::Byte,
            2 => Size::Half,
            4 => Size::Word,
            _ => Size::Double,
        };
        match self.second(size, value) {
            Second::Register(source) => self.store_register(ty, place, source),
            Second::Immediate(value) => {
                self.op(size, &[if size == Size::Byte { 0xC6 } else { 0xC7 }], 0, place);
                self.bytes(&value.to_le_bytes()[..ty.bytes().min(4) as usize]);
            }
        }
    }

    /// Sets the flags, and returns those that mean that `condition` holds.
    pub fn test(&mut self, condition: Condition<Operand>) -> Flags {
        const TEST: &[u8] = &[0x85];
        match condition {
            Condition::Compare(test, width, a, b) => {
                if b == Operand::Immediate(0) {
                    self.op(size_of(width), TEST, a.number(), Rm::Register(a.number()));
                } else {
                    self.alu_operand(Alu::Compare, size_of(width), a.number(), b);
                }
                Flags::of(test)
            }
            Condition::Overlap { class, a, b, is_so } => {
                match b {
                    _ if class == Class::Vector => {
                        self.vex(vector::TEST, a.number(), NO_SOURCE, vector::rm(b))
                    }
                    Operand::Immediate(mask) => {
                        self.op(Size::Word, &[0xF7], 0, Rm::Register(a.number()));
                        self.word(mask as u32);
                    }
                    _ => self.op(Size::Word, TEST, a.number(), Rm::Register(b.number())),
                }
                Flags::NOT_EQUAL.negated_unless(is_so)
            }
            Condition::Holds { address, ty, value, mask, is_so } => {
                let size = if ty == Type::U8 { Size::Byte } else { Size::Word };
                match value {
                    Operand::Immediate(value) => {
                        self.alu_immediate(Alu::Compare, size, memory(address), (value as u32 & mask) as i32);
                    }
                    _ if mask == u32::MAX => self.alu(Alu::Compare, size, value.number(), memory(address)),
                    _ => {
                        self.integer(
                            IntOp::And,
                            Width::Word,
                            RAX,
                            value.number(),
                            Operand::Immediate(mask.into()),
                        );
                        self.alu(Alu::Compare, size, RAX, memory(address));
                    }
                }
                Flags::EQUAL.negated_unless(is_so)
            }
            Condition::Expired { is_so } => {
                if self.0.clock_flags_at != Some(self.0.here()) {
                    self.op(Size::Double, TEST, CLOCK, Rm::Register(CLOCK));
                }
                Flags::NOT_NEGATIVE.negated_unless(is_so)
            }
        }
    }

    pub fn flag(&mut self, target: u8, condition: Condition<Operand>) {
        let flags = self.test(condition);
        self.op(Size::Word, &[0x0F, 0x90 | flags.0], 0, Rm::Register(RAX));
        self.load(Type::U8, target, Rm::Register(RAX));
    }

    pub fn select(&mut self, target: u8, condition: Condition<Operand>, then: u8, or_else: u8) {
        let flags = self.test(condition).negated_unless(target != then);
        let (first, second) = if target == then { (then, or_else) } else { (or_else, then) };
        self.mov(Size::Double, target, first);
        self.op(Size::Double, &[0x0F, 0x40 | flags.0], target, Rm::Register(second));
    }
}
