//! The back end for x86-64 with AVX2, FMA and BMI2.
//!
//! | Registers | Use |
//! |---|---|
//! | `rax`, `xmm15` | Scratch |
//! | `rbx`, `r13`, `r14` | The bases `State`, `Peer` and `Memory` |
//! | `r15` | The frame, and the context after it |
//! | `rbp` | The clock |
//! | The rest | The allocator's |

// Opcodes are grouped as the manuals write them: prefix, map and code.
#![allow(clippy::unusual_byte_groupings)]

mod avx512;
mod encode;
mod integer;
mod vector;

use self::encode::{Encoder, Rm, Size};
use self::integer::{Alu, Flags};
use super::{Backend, CALL_STACK_BYTES, NO_CALLER, Operand, Register, RegisterSet, Tuning};
use crate::base::jit::code::{Code, Mark, Target};
use crate::base::jit::ir::{Address, Base, Class, Condition, Expression, Native, Span, Type};
use crate::base::jit::{Frame, field};

pub(super) const TUNING: Tuning = Tuning {
    has_memory_operands: true,
    overwrites_operands: true,
    has_fixed_point: false,
    shifts_by_bytes: false,
    prefers_integer_products: false,
};

const RAX: u8 = 0;
const RCX: u8 = 1;
const RDX: u8 = 2;
const RBX: u8 = 3;
const RSP: u8 = 4;
const RSI: u8 = 6;
const RDI: u8 = 7;
const R8: u8 = 8;
const VECTOR_SCRATCH: u8 = 15;

const STATE: u8 = RBX;
const CLOCK: u8 = 5;
const PEER: u8 = 13;
const MEMORY: u8 = 14;
const FRAME: u8 = 15;
/// `rbx` points so far into the state, so that twice as much of that is within a byte's offset.
const STATE_BIAS: i32 = 128;

/// `rcx`, `rdx`, `rsi`, `rdi`, and `r8` to `r12`.
const INTEGERS: RegisterSet = RegisterSet::integers(0x1FC6);
const VECTORS: RegisterSet = RegisterSet::vectors(0x7FFF);
/// Those of the allocator's that a helper may disturb: `rcx`, `rdx`, `r8` to `r11`, and `xmm0` to `xmm5`.
const DISTURBED_BY_HELPERS: RegisterSet = RegisterSet::integers(0x0F06).with(RegisterSet::vectors(0x3F));
/// Those that the gateway must keep for Rust.
const KEPT_FOR_RUST: [u8; 6] = [RBX, CLOCK, 12, PEER, MEMORY, FRAME];

const RET: u8 = 0xC3;
/// With one of the two after it, which say what to do with the address that it names.
const INDIRECT: &[u8] = &[0xFF];
const CALL: u8 = 2;
const JUMP: u8 = 4;

fn memory(Address { base, index, shift, offset }: Address<Operand>) -> Rm {
    let index = index.map(Operand::number);
    let (base, bias) = match base {
        Some(Base::State) => (STATE, -STATE_BIAS),
        Some(Base::Peer) => (PEER, 0),
        Some(Base::Memory) => (MEMORY, 0),
        Some(Base::Frame) => (FRAME, 0),
        Some(Base::Context) => (FRAME, Frame::CONTEXT),
        None => return Rm::at(index.expect("an address has a base or a pointer"), offset),
    };
    Rm::Memory { base, index: index.map(|index| (index, shift)), offset: offset + bias }
}

impl Encoder<'_> {
    fn relative(&mut self, opcode: &[u8], target: Target) {
        self.bytes(opcode);
        self.0.refer_to(target);
        self.word(0);
    }

    fn jump_if(&mut self, flags: Flags, target: Mark) {
        self.relative(&[0x0F, 0x80 | flags.0], Target::Mark(target));
    }

    fn push_immediate(&mut self, word: u32) {
        self.bytes(&[0x68]);
        self.word(word);
    }

    fn move_stack(&mut self, bytes: i32) {
        if bytes != 0 {
            self.alu_immediate(Alu::Add, Size::Double, Rm::Register(RSP), bytes);
        }
    }

    fn save(&mut self, registers: RegisterSet) {
        registers.numbers(Class::Integer).into_iter().for_each(|number| self.push(number));
        let vectors = registers.numbers(Class::Vector);
        self.move_stack(-16 * vectors.len() as i32);
        for (index, number) in (0..).zip(vectors) {
            self.store_register(Type::Vector, Rm::at(RSP, 16 * index), number);
        }
    }

    fn restore(&mut self, registers: RegisterSet) {
        let vectors = registers.numbers(Class::Vector);
        for (index, &number) in (0..).zip(&vectors) {
            self.load(Type::Vector, number, Rm::at(RSP, 16 * index));
        }
        self.move_stack(16 * vectors.len() as i32);
        registers.numbers(Class::Integer).into_iter().rev().for_each(|number| self.pop(number));
    }
}

pub(super) struct X64;

impl Backend for X64 {
    fn registers(&self, class: Class) -> RegisterSet {
        if class == Class::Integer { INTEGERS } else { VECTORS }
    }

    fn scratch(&self, class: Class) -> Register {
        if class == Class::Integer { Register(RAX) } else { Register::vector(VECTOR_SCRATCH) }
    }

    fn clock(&self) -> Register {
        Register(CLOCK)
    }

    fn words(&self) -> &'static [u32] {
        bytemuck::cast_slice(&[avx512::Words::ALL])
    }

    fn copy(&self, code: &mut Code, target: Register, source: Operand) {
        let mut e = Encoder(code);
        match source {
            _ if target.class() == Class::Vector => e.copy_vector(target.number(), vector::rm(source)),
            Operand::Immediate(value) => e.mov_immediate(target.number(), value),
            _ => e.mov(Size::Double, target.number(), source.number()),
        }
    }

    fn compute(&self, code: &mut Code, target: Register, expression: Expression<Operand>, _: Span) {
        let mut e = Encoder(code);
        let target = target.number();
        match expression {
            Expression::Integer(op, width, a, b) => e.integer(op, width, target, a.number(), b),
            Expression::Extend(ty, a) => e.load(ty, target, Rm::Register(a.number())),
            Expression::Flag(condition) => e.flag(target, condition),
            Expression::Select(condition, a, b) => e.select(target, condition, a.number(), b.number()),
            Expression::Load(ty, address) => e.load(ty, target, memory(address)),
            Expression::Unary(op, a) => e.unary(op, target, vector::rm(a)),
            Expression::Binary(op, a, b) => e.binary(op, target, a.number(), vector::rm(b)),
            Expression::Ternary(op, a, b, c) => e.ternary(op, target, a.number(), vector::rm(b), c.number()),
            Expression::Transfer(transfer, a) => e.transfer(transfer, target, a.number()),
            Expression::Insert(half, a, b) => e.insert(half, target, a.number(), b.number()),
        }
    }

    fn store(&self, code: &mut Code, ty: Type, address: Address<Operand>, value: Operand) {
        Encoder(code).store(ty, memory(address), value);
    }

    fn prefetch(&self, code: &mut Code, address: Address<Operand>) {
        Encoder(code).op(Size::Word, &[0x0F, 0x18], 1, memory(address));
    }

    fn advance_clock(&self, code: &mut Code, step: Operand) {
        Encoder(code).alu_operand(Alu::Add, Size::Double, CLOCK, step);
        code.clock_flags_at = Some(code.here());
    }

    fn branch(&self, code: &mut Code, condition: Condition<Operand>, target: Mark) {
        let mut e = Encoder(code);
        let flags = e.test(condition);
        e.jump_if(flags, target);
    }

    fn jump(&self, code: &mut Code, target: Target) {
        Encoder(code).relative(&[0xE9], target);
    }

    fn call(&self, code: &mut Code, routine: Native) {
        Encoder(code).relative(&[0xE8], Target::Native(routine));
    }

    fn goto(&self, code: &mut Code, address: Operand) {
        match address {
            Operand::Immediate(address) => self.jump(code, Target::Native(Native(address as usize))),
            _ => Encoder(code).op(Size::Word, INDIRECT, JUMP, Rm::Register(address.number())),
        }
    }

    /// The key goes on the stack, under the address to return to.
    fn goto_and_return(&self, code: &mut Code, address: Operand, key: u32, too_deep: Mark) {
        let mut e = Encoder(code);
        e.alu(Alu::Compare, Size::Double, RSP, Rm::at(FRAME, field!(Frame, stack_limit)));
        e.jump_if(Flags::BELOW, too_deep);
        e.push_immediate(key);
        match address {
            Operand::Immediate(address) => self.call(e.0, Native(address as usize)),
            _ => e.op(Size::Word, INDIRECT, CALL, Rm::Register(address.number())),
        }
        e.pop(RAX);
    }

    fn return_to_caller(&self, code: &mut Code, key: Register) {
        const SHORT_JUMP_IF: u8 = 0x70;
        let mut e = Encoder(code);
        e.alu(Alu::Compare, Size::Word, key.number(), Rm::at(RSP, 8));
        e.bytes(&[SHORT_JUMP_IF | Flags::NOT_EQUAL.0, 1, RET]);
    }

    fn begin_routine(&self, code: &mut Code, used: RegisterSet) {
        Encoder(code).save(used);
    }

    fn end_routine(&self, code: &mut Code, used: RegisterSet) {
        let mut e = Encoder(code);
        e.restore(used);
        e.bytes(&[RET]);
    }

    fn call_helper(&self, code: &mut Code, helper: usize) {
        /// A function of Windows' convention has so much of its caller's stack to itself.
        const SHADOW_BYTES: i32 = 32;
        let mut e = Encoder(code);
        let clock = Rm::at(FRAME, field!(Frame, clock));
        e.save(DISTURBED_BY_HELPERS);
        e.store_register(Type::U64, clock, CLOCK);
        // Meanwhile the clock's register keeps the stack pointer, which has to be aligned.
        e.mov(Size::Double, CLOCK, RSP);
        e.alu_immediate(Alu::And, Size::Double, Rm::Register(RSP), -16);
        e.move_stack(-SHADOW_BYTES);
        e.mov(Size::Double, RCX, FRAME);
        e.mov(Size::Double, RDX, RAX);
        e.mov_immediate(RAX, helper as u64);
        e.op(Size::Word, INDIRECT, CALL, Rm::Register(RAX));
        e.mov(Size::Double, RSP, CLOCK);
        e.load(Type::U64, CLOCK, clock);
        e.restore(DISTURBED_BY_HELPERS);
        e.bytes(&[RET]);
    }

    fn gateway(&self, code: &mut Code, leave: Mark) {
        let mut e = Encoder(code);
        let [clock, stack, stack_limit] =
            [field!(Frame, clock), field!(Frame, stack), field!(Frame, stack_limit)]
                .map(|offset| Rm::at(FRAME, offset));
        KEPT_FOR_RUST.into_iter().for_each(|number| e.push(number));
        e.mov(Size::Double, FRAME, RDI);
        e.lea(Size::Double, STATE, Rm::at(RDX, STATE_BIAS));
        e.mov(Size::Double, PEER, RCX);
        e.mov(Size::Double, MEMORY, R8);
        e.load(Type::U64, CLOCK, clock);
        e.store_register(Type::U64, stack, RSP);
        e.lea(Size::Double, RAX, Rm::at(RSP, -(CALL_STACK_BYTES as i32)));
        e.store_register(Type::U64, stack_limit, RAX);
        // No call is made, since a return that never came would spoil the host's prediction of the others.
        e.push_immediate(NO_CALLER);
        const LEA_RAX_FROM_RIP: &[u8] = &[0x48, 0x8D, 0x05];
        e.relative(LEA_RAX_FROM_RIP, Target::Mark(leave));
        e.push(RAX);
        e.op(Size::Word, INDIRECT, JUMP, Rm::Register(RSI));

        e.0.bind(leave);
        e.store_register(Type::U64, clock, CLOCK);
        e.load(Type::U64, RSP, stack);
        KEPT_FOR_RUST.into_iter().rev().for_each(|number| e.pop(number));
        e.bytes(&[RET]);
    }

    fn pad(&self, bytes: &mut Vec<u8>, length: usize) {
        const EIGHT: [u8; 8] = [0x0F, 0x1F, 0x84, 0, 0, 0, 0, 0];
        const ONE: u8 = 0x90;
        bytes.extend(EIGHT.repeat(length / EIGHT.len()));
        bytes.extend(std::iter::repeat_n(ONE, length % EIGHT.len()));
    }

    /// The host counts from the end of the instruction, which the distance is.
    fn patch(&self, bytes: &mut [u8], distance: i32) {
        bytes[..4].copy_from_slice(&(distance - 4).to_le_bytes());
    }
}
