//! Translating a region.
//!
//! A block pays for all of its time as it starts. Where it gives up, it takes back what it has not used.

use ps2_hw::ee::{Gpr, Word};

use super::Context;
use super::region::{Block, Kind, Region};
use crate::base::jit::ir::IntOp::{self, *};
use crate::base::jit::ir::{Address, Base, Condition, Heat, Label, Test, Type, Value, Variable, Width};
use crate::base::jit::{Builder, IntoValue, field, mips};
use crate::chips::iop::board::ram::{RAM_BYTES, RAM_WINDOW, physical};
use crate::chips::iop::board::{LOAD_CLOCKS, clocks};
use crate::chips::iop::cpu::Cpu;
use crate::chips::iop::cpu::execute::{DIVIDE_CLOCKS, MULTIPLY_CLOCKS, links, tests_for_negative};
use crate::chips::iop::cpu::opcodes::primary::*;
use crate::chips::iop::cpu::opcodes::special::*;

const fn word_at(offset: i32) -> Variable {
    Variable::new(Base::State, offset, Type::U32)
}

const HI: Variable = word_at(field!(Cpu, hi));
const LO: Variable = word_at(field!(Cpu, lo));
const PC: Variable = word_at(field!(Cpu, pc));
const NEXT_PC: Variable = word_at(field!(Cpu, slots.next_pc));

/// An instruction's time, in the EE's cycles.
fn time_of(word: Word) -> u64 {
    let extra = match (word.opcode(), word.function()) {
        (SPECIAL, MULT | MULTU) => MULTIPLY_CLOCKS,
        (SPECIAL, DIV | DIVU) => DIVIDE_CLOCKS,
        (LB..=LWR | SWL | SWR, _) => LOAD_CLOCKS,
        _ => 0,
    };
    clocks(1 + extra).0
}

/// Where an instruction is.
#[derive(Clone, Copy)]
struct Site {
    pc: u32,
    /// What runs after it.
    next_pc: Value,
    /// The time that it and the rest of its block take.
    time_left: u64,
}

struct Translator<'a> {
    b: Builder,
    region: &'a Region,
    /// One for each block.
    labels: Vec<Label>,
}

/// Returns the function, and where to enter each block.
pub(super) fn region(region: &Region) -> (Builder, Vec<Label>) {
    let mut b = Builder::default();
    let [labels, entries]: [Vec<_>; 2] = [(); 2].map(|()| region.blocks.iter().map(|_| b.label()).collect());
    let mut translator = Translator { b, region, labels };
    (0..region.blocks.len()).for_each(|index| translator.block(index));
    let Translator { mut b, labels, .. } = translator;
    for (&entry, label) in entries.iter().zip(labels) {
        b.enter(entry, Heat::Warm);
        b.jump(label);
    }
    (b, entries)
}

/// The flow of control.
impl Translator<'_> {
    fn block(&mut self, index: usize) {
        let block = &self.region.blocks[index];
        self.b.enter(self.labels[index], Heat::Hot);
        let next_pc = self.b.value(block.pc + 4);
        let mut site =
            Site { pc: block.pc, next_pc, time_left: block.words.iter().copied().map(time_of).sum() };
        self.b.advance_clock(site.time_left);
        if block.words.is_empty() {
            return self.give_up(site);
        }
        self.give_up_if(Condition::EXPIRED, site);
        for &word in &block.words {
            if Kind::of(word).is_some_and(Kind::has_delay_slot) {
                return self.branch(block, word, site.pc);
            }
            self.instruction(word, site);
            site = Site {
                pc: site.pc + 4,
                next_pc: self.b.value(site.pc + 8),
                time_left: site.time_left - time_of(word),
            };
        }
        let end = self.b.value(block.end());
        self.go_on(end);
    }

    /// Leaves the instruction to the interpreter.
    fn give_up(&mut self, Site { pc, next_pc, time_left }: Site) {
        self.b.advance_clock(time_left.wrapping_neg());
        self.b.store(Type::U8, Address::at(Base::Context, field!(Context, has_given_up)), 1);
        self.b.set(PC, pc);
        self.b.set(NEXT_PC, next_pc);
        self.b.leave();
    }

    fn give_up_if(&mut self, condition: Condition, site: Site) {
        let arm = self.b.begin_arm(condition, Heat::Cold);
        self.give_up(site);
        self.b.end_arm(arm);
    }

    fn go_on(&mut self, pc: Value) {
        let is_target = |block: &Block| self.b.constant(pc) == Some(block.pc.into());
        if let Some(index) = self.region.blocks.iter().position(is_target) {
            return self.b.jump(self.labels[index]);
        }
        let next_pc = self.b.word(Add, pc, 4);
        self.b.set(PC, pc);
        self.b.set(NEXT_PC, next_pc);
        self.b.leave();
    }

    fn branch(&mut self, block: &Block, word: Word, pc: u32) {
        let [rs, rt] = [word.rs(), word.rt()].map(|register| self.gpr(register));
        let zero = self.b.value(0);
        let link = match (word.opcode(), word.function()) {
            (SPECIAL, JALR) => word.rd(),
            (JAL, _) => Gpr::RA,
            (REGIMM, _) if links(word) => Gpr::RA,
            _ => Gpr::ZERO,
        };
        self.set(link, block.end());
        let (test, other) = match word.opcode() {
            SPECIAL => return self.finish_branch(block, rs),
            J | JAL => return self.finish_branch(block, word.jump_target(pc)),
            BEQ if rs == rt => return self.finish_branch(block, word.branch_target(pc)),
            BEQ => (Test::Equal, rt),
            BNE => (Test::NotEqual, rt),
            BLEZ => (Test::LessOrEqual, zero),
            BGTZ => (Test::Greater, zero),
            _ => (if tests_for_negative(word) { Test::Less } else { Test::GreaterOrEqual }, zero),
        };
        // The line goes on with a loop's next iteration, or else with the next block.
        let is_taken = self.b.compare(test, Width::Word, rs, other);
        let (target, end) = (word.branch_target(pc), block.end());
        let (leaves_line, aside, in_line) =
            if target <= pc { (!is_taken, end, target) } else { (is_taken, target, end) };
        let arm = self.b.begin_arm(leaves_line, Heat::Warm);
        self.finish_branch(block, aside);
        self.b.end_arm(arm);
        self.finish_branch(block, in_line);
    }

    /// Runs the delay slot, and goes on.
    fn finish_branch(&mut self, block: &Block, target: impl IntoValue) {
        let next_pc = self.b.value(target);
        let slot = block.words[block.words.len() - 1];
        self.instruction(slot, Site { pc: block.end() - 4, next_pc, time_left: time_of(slot) });
        self.go_on(next_pc);
    }
}

/// The other instructions.
impl Translator<'_> {
    fn variable(register: Gpr) -> Variable {
        word_at(field!(Cpu, gpr) + 4 * register.index() as i32)
    }

    fn gpr(&mut self, register: Gpr) -> Value {
        if register == Gpr::ZERO { self.b.value(0) } else { self.b.get(Self::variable(register)) }
    }

    fn set(&mut self, register: Gpr, value: impl IntoValue) {
        if register != Gpr::ZERO {
            self.b.set(Self::variable(register), value);
        }
    }

    fn instruction(&mut self, word: Word, site: Site) {
        let [rs, rt] = [word.rs(), word.rt()].map(|register| self.gpr(register));
        let signed = self.b.value(word.immediate() as u32);
        let unsigned = word.immediate() as u16;
        let result = match word.opcode() {
            SPECIAL => return self.special(word, [rs, rt], site),
            ADDI => self.checked(Add, [rs, signed], site),
            ADDIU => self.b.word(Add, rs, signed),
            SLTI => self.is_so(Test::Less, [rs, signed]),
            SLTIU => self.is_so(Test::Below, [rs, signed]),
            ANDI => self.b.word(And, rs, unsigned),
            ORI => self.b.word(Or, rs, unsigned),
            XORI => self.b.word(Xor, rs, unsigned),
            LUI => self.b.value(u32::from(unsigned) << 16),
            _ => {
                let address = self.b.word(Add, rs, signed);
                return self.load_or_store(word, address, rt, site);
            }
        };
        self.set(word.rt(), result);
    }

    fn is_so(&mut self, test: Test, [a, b]: [Value; 2]) -> Value {
        let holds = self.b.compare(test, Width::Word, a, b);
        self.b.flag(holds)
    }

    fn checked(&mut self, op: IntOp, operands: [Value; 2], site: Site) -> Value {
        let (result, overflows) = mips::checked(&mut self.b, op, operands);
        self.give_up_if(overflows, site);
        self.b.extend(Type::U32, result)
    }

    fn special(&mut self, word: Word, operands @ [rs, rt]: [Value; 2], site: Site) {
        let sa = u32::from(word.sa());
        let result = match word.function() {
            SLL => self.b.word(ShiftLeft, rt, sa),
            SRL => self.b.word(ShiftRight, rt, sa),
            SRA => self.b.word(ShiftRightSigned, rt, sa),
            SLLV => self.b.word(ShiftLeft, rt, rs),
            SRLV => self.b.word(ShiftRight, rt, rs),
            SRAV => self.b.word(ShiftRightSigned, rt, rs),
            MFHI => self.b.get(HI),
            MFLO => self.b.get(LO),
            MTHI => return self.b.set(HI, rs),
            MTLO => return self.b.set(LO, rs),
            ADD => self.checked(Add, operands, site),
            SUB => self.checked(Subtract, operands, site),
            ADDU => self.b.word(Add, rs, rt),
            SUBU => self.b.word(Subtract, rs, rt),
            AND => self.b.word(And, rs, rt),
            OR => self.b.word(Or, rs, rt),
            XOR => self.b.word(Xor, rs, rt),
            NOR => {
                let either = self.b.word(Or, rs, rt);
                self.b.word(Xor, either, u32::MAX)
            }
            SLT => self.is_so(Test::Less, operands),
            SLTU => self.is_so(Test::Below, operands),
            function => return self.multiply_or_divide(function, operands, site),
        };
        self.set(word.rd(), result);
    }

    fn multiply_or_divide(&mut self, function: u8, operands: [Value; 2], site: Site) {
        let [lo, hi] = if matches!(function, MULT | MULTU) {
            let product = mips::product(&mut self.b, function == MULT, operands);
            [self.b.extend(Type::U32, product), self.b.double(ShiftRight, product, 32)]
        } else {
            let is_unusual = mips::is_unusual_divisor(&mut self.b, operands[1]);
            self.give_up_if(is_unusual, site);
            mips::divide(&mut self.b, function == DIV, operands)
        };
        self.b.set(LO, lo);
        self.b.set(HI, hi);
    }

    fn load_or_store(&mut self, word: Word, address: Value, rt: Value, site: Site) {
        let opcode = word.opcode();
        let ty = match opcode {
            LB => Type::I8,
            LH => Type::I16,
            LBU | SB => Type::U8,
            LHU | SH => Type::U16,
            _ => Type::U32,
        };
        let is_part = matches!(opcode, LWL | LWR | SWL | SWR);
        let is_store = Kind::of(word) == Some(Kind::Store);
        let low_bits = ty.bytes() - 1;
        let beyond_ram = physical(!(RAM_WINDOW - 1));
        let is_unusual = self.b.overlap(address, if is_part { beyond_ram } else { beyond_ram | low_bits });
        self.give_up_if(is_unusual, site);
        let offset = self.b.word(And, address, (RAM_BYTES - 1) & !low_bits);
        if is_store {
            let extent = &self.region.extent;
            let distance = self.b.word(Subtract, offset, extent.start);
            let is_code = self.b.compare(Test::Below, Width::Word, distance, extent.len() as u32);
            self.give_up_if(is_code, site);
        }

        let place = Address::indexed(Base::Memory, offset, 0);
        let in_memory = self.b.load(ty, place);
        let part = mips::Part { width: Width::Word, is_left: matches!(opcode, LWL | SWL), is_store };
        let value = match (is_part, is_store) {
            (true, _) => part.merge(&mut self.b, address, in_memory, rt),
            (false, true) => rt,
            (false, false) if matches!(opcode, LB | LH) => self.b.extend(Type::U32, in_memory),
            (false, false) => in_memory,
        };
        if is_store { self.b.store(ty, place, value) } else { self.set(word.rt(), value) }
    }
}
