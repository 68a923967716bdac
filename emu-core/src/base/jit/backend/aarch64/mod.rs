//! The back end for AArch64.
//!
//! | Registers | Use |
//! |---|---|
//! | `x0` to `x15`, `v0` to `v7`, `v16` to `v28` | The allocator's |
//! | `x16`, `x17`, `v29` to `v31` | Scratch |
//! | `x19` to `x23` | The five bases |
//! | `x24` | The clock |
//! | `x25` | A second base for the state, further on |
//!
//! `x18` is the system's on macOS and Windows. `v8` to `v15` are left alone, so that a run need not save them.

mod integer;
mod vector;

use self::integer::{ADD, COMPARE, Check, Flags, SUBTRACT, sized};
use super::{Backend, CALL_STACK_BYTES, NO_CALLER, Operand, Register, RegisterSet, Tuning};
use crate::base::jit::code::{Code, Mark, Target};
use crate::base::jit::ir::{
    Address, Base, Class, Condition, Expression, Lanes, Native, Span, Test, Type, Width,
};
use crate::base::jit::{Frame, field};

pub(super) const TUNING: Tuning = Tuning {
    has_memory_operands: false,
    overwrites_operands: false,
    has_fixed_point: true,
    shifts_by_bytes: true,
    prefers_integer_products: true,
};

const SCRATCH: u8 = 16;
const SECOND_SCRATCH: u8 = 17;
const STATE: u8 = 19;
const PEER: u8 = 20;
const MEMORY: u8 = 21;
const CONTEXT: u8 = 22;
const FRAME: u8 = 23;
const CLOCK: u8 = 24;
const FAR_STATE: u8 = 25;
const LINK: u8 = 30;
/// Which of the two this number means depends on the instruction.
const ZERO: u8 = 31;
const STACK: u8 = 31;
const OPERAND_SCRATCH: u8 = 29;
const SECOND_VECTOR_SCRATCH: u8 = 30;
const VECTOR_SCRATCH: u8 = 31;

/// How far into the state its second base points. A word's offset reaches no further, and the EE's tables lie beyond.
const FAR_STATE_OFFSET: i32 = 0x4000;

const INTEGERS: RegisterSet = RegisterSet::integers(0xFFFF);
const VECTORS: RegisterSet = RegisterSet::vectors(0x1FFF_00FF);
const WITH_LINK: RegisterSet = RegisterSet::integers(1 << LINK);
/// Those that the gateway must keep for Rust: the bases and the clock.
const KEPT_FOR_RUST: RegisterSet = RegisterSet::integers(0x03F8_0000).with(WITH_LINK);

const JUMP: u32 = 0x1400_0000;
const CALL: u32 = 0x9400_0000;
const JUMP_IF: u32 = 0x5400_0000;
const JUMP_IF_ZERO: u32 = 0x3400_0000;
const JUMP_UNLESS_ZERO: u32 = 0x3500_0000;
const ADDRESS_OF: u32 = 0x1000_0000;
const JUMP_TO_REGISTER: u32 = 0xD61F_0000;
const CALL_REGISTER: u32 = 0xD63F_0000;
const RETURN: u32 = 0xD65F_03C0;
/// Two registers, of integers and then of vectors, with the stack pointer moved past them.
const PUSH_PAIR: [u32; 2] = [0xA9BF_0000, 0xADBF_0000];
const POP_PAIR: [u32; 2] = [0xA8C1_0000, 0xACC1_0000];
const LOAD_PAIR: u32 = 0xA940_0000;

/// The distance of a conditional jump or an address, in instructions, as it lies in one.
fn near(instructions: i32) -> u32 {
    (instructions as u32 & 0x7_FFFF) << 5
}

fn in_frame(offset: i32) -> Address<Operand> {
    Address::at(Base::Frame, offset)
}

struct Encoder<'a>(&'a mut Code);

impl Encoder<'_> {
    fn word(&mut self, word: u32) {
        self.0.emit(&word.to_le_bytes());
    }

    fn two(&mut self, opcode: u32, target: u8, a: u8) {
        self.word(opcode | u32::from(a) << 5 | u32::from(target));
    }

    fn three(&mut self, opcode: u32, target: u8, a: u8, b: u8) {
        self.two(opcode | u32::from(b) << 16, target, a);
    }

    fn relative(&mut self, opcode: u32, target: Target) {
        self.0.refer_to(target);
        self.word(opcode);
    }

    fn on_stack(&mut self, opcode: u32, [first, second]: [u8; 2]) {
        self.two(opcode | u32::from(second) << 10, first, STACK);
    }

    /// Either register may be the stack pointer.
    fn add(&mut self, target: u8, source: u8, addend: i32) {
        self.arithmetic(ADD, Width::Double, target, source, Operand::Immediate(addend as u64));
    }

    /// Each pair has its class's index in [`PUSH_PAIR`]. One that is left over goes with number 31, which is spare.
    fn pairs(registers: RegisterSet) -> Vec<(usize, [u8; 2])> {
        let mut pairs = Vec::new();
        for (index, class) in [Class::Integer, Class::Vector].into_iter().enumerate() {
            let numbers = registers.numbers(class);
            pairs.extend(
                numbers.chunks(2).map(|pair| (index, [pair[0], pair.get(1).copied().unwrap_or(ZERO)])),
            );
        }
        pairs
    }

    fn save(&mut self, registers: RegisterSet) {
        Self::pairs(registers).into_iter().for_each(|(class, pair)| self.on_stack(PUSH_PAIR[class], pair));
    }

    fn restore_and_return(&mut self, registers: RegisterSet) {
        Self::pairs(registers)
            .into_iter()
            .rev()
            .for_each(|(class, pair)| self.on_stack(POP_PAIR[class], pair));
        self.word(RETURN);
    }
}

pub(super) struct Aarch64;

impl Backend for Aarch64 {
    fn registers(&self, class: Class) -> RegisterSet {
        if class == Class::Integer { INTEGERS } else { VECTORS }
    }

    fn scratch(&self, class: Class) -> Register {
        if class == Class::Integer { Register(SCRATCH) } else { Register::vector(VECTOR_SCRATCH) }
    }

    fn clock(&self) -> Register {
        Register(CLOCK)
    }

    fn copy(&self, code: &mut Code, target: Register, source: Operand) {
        let mut e = Encoder(code);
        match source {
            _ if target.class() == Class::Vector => e.copy_vector(target.number(), source),
            Operand::Immediate(value) => e.mov_immediate(target.number(), value),
            _ => e.mov(target.number(), source.number()),
        }
    }

    fn immediate(&self, lanes: Lanes) -> Option<Operand> {
        vector::filling(lanes).map(|instruction| Operand::Immediate(instruction.into()))
    }

    fn compute(&self, code: &mut Code, target: Register, expression: Expression<Operand>, span: Span) {
        let mut e = Encoder(code);
        let target = target.number();
        match expression {
            Expression::Integer(op, width, a, b) => e.integer(op, width, target, a.number(), b),
            Expression::Extend(ty, a) => e.extend(ty, target, a.number()),
            Expression::Flag(condition) => e.flag(target, condition),
            Expression::Select(condition, a, b) => e.select(target, condition, a.number(), b.number()),
            Expression::Load(ty, address) => e.load(ty, target, address),
            Expression::Unary(op, a) => e.unary(op, span, target, a),
            Expression::Binary(op, a, b) => e.binary(op, span, target, a.number(), b),
            Expression::Ternary(op, a, b, c) => e.ternary(op, span, target, a.number(), b, c.number()),
            Expression::Transfer(transfer, a) => e.transfer(transfer, target, a.number()),
            Expression::Insert(half, a, b) => e.insert(half, target, a.number(), b.number()),
        }
    }

    fn store(&self, code: &mut Code, ty: Type, address: Address<Operand>, value: Operand) {
        Encoder(code).store(ty, address, value);
    }

    fn prefetch(&self, code: &mut Code, address: Address<Operand>) {
        Encoder(code).prefetch(address);
    }

    fn advance_clock(&self, code: &mut Code, step: Operand) {
        Encoder(code).arithmetic(ADD, Width::Double, CLOCK, CLOCK, step);
    }

    fn branch(&self, code: &mut Code, condition: Condition<Operand>, target: Mark) {
        let mut e = Encoder(code);
        let opcode = match e.reduce(condition) {
            Check::Compare(Test::Equal, width, a, Operand::Immediate(0)) => {
                sized(JUMP_IF_ZERO, width) | u32::from(a)
            }
            Check::Compare(Test::NotEqual, width, a, Operand::Immediate(0)) => {
                sized(JUMP_UNLESS_ZERO, width) | u32::from(a)
            }
            check => JUMP_IF | e.set_flags(check).0,
        };
        e.relative(opcode, Target::Mark(target));
    }

    fn jump(&self, code: &mut Code, target: Target) {
        Encoder(code).relative(JUMP, target);
    }

    fn call(&self, code: &mut Code, routine: Native) {
        Encoder(code).relative(CALL, Target::Native(routine));
    }

    fn goto(&self, code: &mut Code, address: Operand) {
        match address {
            Operand::Immediate(address) => self.jump(code, Target::Native(Native(address as usize))),
            _ => Encoder(code).two(JUMP_TO_REGISTER, 0, address.number()),
        }
    }

    /// The key and the address to return to go on the stack.
    fn goto_and_return(&self, code: &mut Code, address: Operand, key: u32, too_deep: Mark) {
        let mut e = Encoder(code);
        e.load(Type::U64, SCRATCH, in_frame(field!(Frame, stack_limit)));
        e.add(SECOND_SCRATCH, STACK, 0);
        e.arithmetic(COMPARE, Width::Double, ZERO, SECOND_SCRATCH, Operand::Register(Register(SCRATCH)));
        e.relative(JUMP_IF | Flags::of(Test::Below).0, Target::Mark(too_deep));
        e.mov_immediate(SCRATCH, key.into());
        e.word(ADDRESS_OF | near(3) | u32::from(LINK));
        e.on_stack(PUSH_PAIR[0], [SCRATCH, LINK]);
        match address {
            Operand::Immediate(address) => self.call(e.0, Native(address as usize)),
            _ => e.two(CALL_REGISTER, 0, address.number()),
        }
        e.add(STACK, STACK, 16);
    }

    fn return_to_caller(&self, code: &mut Code, key: Register) {
        let mut e = Encoder(code);
        e.on_stack(LOAD_PAIR, [SCRATCH, LINK]);
        e.arithmetic(COMPARE, Width::Word, ZERO, SCRATCH, Operand::Register(key));
        e.word(JUMP_IF | near(2) | Flags::of(Test::NotEqual).0);
        e.word(RETURN);
    }

    fn begin_routine(&self, code: &mut Code, used: RegisterSet) {
        Encoder(code).save(used.with(WITH_LINK));
    }

    fn end_routine(&self, code: &mut Code, used: RegisterSet) {
        Encoder(code).restore_and_return(used.with(WITH_LINK));
    }

    fn call_helper(&self, code: &mut Code, helper: usize) {
        let mut e = Encoder(code);
        let disturbed = INTEGERS.with(VECTORS).with(WITH_LINK);
        e.save(disturbed);
        e.store_register(Type::U64, in_frame(field!(Frame, clock)), CLOCK);
        e.mov(0, FRAME);
        e.mov(1, SCRATCH);
        e.mov_immediate(SCRATCH, helper as u64);
        e.two(CALL_REGISTER, 0, SCRATCH);
        e.mov(SCRATCH, 0);
        e.load(Type::U64, CLOCK, in_frame(field!(Frame, clock)));
        e.restore_and_return(disturbed);
    }

    fn gateway(&self, code: &mut Code, leave: Mark) {
        let mut e = Encoder(code);
        let [clock, stack, stack_limit] =
            [field!(Frame, clock), field!(Frame, stack), field!(Frame, stack_limit)].map(in_frame);
        e.save(KEPT_FOR_RUST);
        for (base, argument) in [(FRAME, 0), (STATE, 2), (PEER, 3), (MEMORY, 4)] {
            e.mov(base, argument);
        }
        e.add(CONTEXT, FRAME, Frame::CONTEXT);
        e.add(FAR_STATE, STATE, FAR_STATE_OFFSET);
        e.load(Type::U64, CLOCK, clock);
        e.add(SCRATCH, STACK, 0);
        e.store_register(Type::U64, stack, SCRATCH);
        e.arithmetic(SUBTRACT, Width::Double, SCRATCH, SCRATCH, Operand::Immediate(CALL_STACK_BYTES.into()));
        e.store_register(Type::U64, stack_limit, SCRATCH);
        e.mov_immediate(SCRATCH, NO_CALLER.into());
        e.relative(ADDRESS_OF | u32::from(LINK), Target::Mark(leave));
        e.on_stack(PUSH_PAIR[0], [SCRATCH, LINK]);
        e.two(JUMP_TO_REGISTER, 0, 1);

        e.0.bind(leave);
        e.store_register(Type::U64, clock, CLOCK);
        e.load(Type::U64, SCRATCH, stack);
        e.add(STACK, SCRATCH, 0);
        e.restore_and_return(KEPT_FOR_RUST);
    }

    fn pad(&self, bytes: &mut Vec<u8>, length: usize) {
        const NOTHING: u32 = 0xD503_201F;
        bytes.extend(NOTHING.to_le_bytes().repeat(length / 4));
    }

    fn patch(&self, bytes: &mut [u8], distance: i32) {
        const FAR: u32 = 0x03FF_FFFF;
        let word: u32 = bytemuck::pod_read_unaligned(&bytes[..4]);
        let field =
            if word == JUMP || word == CALL { (distance / 4) as u32 & FAR } else { near(distance / 4) };
        bytes[..4].copy_from_slice(&(word | field).to_le_bytes());
    }
}
