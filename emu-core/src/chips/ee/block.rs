//! Decoding straight-line code into blocks.
//!
//! A *block* runs from some pc up to a branch and its delay slot, or to an instruction that may change how the next is
//! fetched. It is [timed](super::issue) as it is decoded, and both engines run that one result.

use std::cell::Cell;

use ps2_hw::ee::cop0::{CacheMode, ExceptionCode, register};
use ps2_hw::ee::{self, Flow, Op, Unit, Word};
use ps2_hw::vu::MacroInstruction;

use super::issue::time_block;
use super::{Ee, Fault, Jump, MacroWrites, Target, polling, spin};
use crate::base::memory::{Memory, Place};

/// The most instructions in a block, its delay slot apart.
const LONGEST: usize = 128;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Instruction {
    pub op: Op,
    /// When it issues, counted from the start of its block.
    pub cycle: u16,
    pub word: Word,
    pub pc: u32,
}

impl Instruction {
    pub fn stores(&self) -> bool {
        self.op.row().unit == Unit::Store
    }
}

/// How a block ends.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Ending {
    /// Execution goes on after the body, unless its last instruction says otherwise.
    Next,
    Branch {
        branch: Instruction,
        delay_slot: Instruction,
    },
    /// A branch whose delay slot is another branch, or cannot be decoded. The block ends without it.
    BranchInDelaySlot(Instruction),
}

#[derive(Clone, Debug)]
pub(crate) struct Block {
    pub pc: u32,
    pub body: Box<[Instruction]>,
    pub ending: Ending,
    /// Its length when nothing misses and the branch is not taken.
    pub cycles: u32,
    /// The memory lines that it lies in.
    pub lines: Box<[Place]>,
    pub is_cached: bool,
    pub macro_writes: Option<MacroWrites>,
    /// The address of its branch and the length of its loop, if the short-loop erratum applies.
    pub short_loop: Option<(u32, u32)>,
    /// A SQRT.S that an assembler for another MIPS processor has written.
    pub misplaced_root: Option<Instruction>,
    /// If it is a [polling loop](polling), the pc that it leaves when it is to go round again.
    pub polling_target: Option<u32>,
    /// By its code, it could be a part of a longer loop that [waits for a device](spin).
    pub is_quiet: bool,
    /// It has been seen to end a lap of one, so it is left to the interpreter.
    pub has_waited: Cell<bool>,
}

impl Block {
    pub fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        let ending = match &self.ending {
            Ending::Next => [None, None],
            Ending::Branch { branch, delay_slot } => [Some(branch), Some(delay_slot)],
            Ending::BranchInDelaySlot(branch) => [Some(branch), None],
        };
        self.body.iter().chain(ending.into_iter().flatten())
    }

    pub fn branch(&self) -> Option<&Instruction> {
        match &self.ending {
            Ending::Next => None,
            Ending::Branch { branch, .. } | Ending::BranchInDelaySlot(branch) => Some(branch),
        }
    }

    pub fn len(&self) -> usize {
        self.body.len()
            + match self.ending {
                Ending::Next => 0,
                Ending::BranchInDelaySlot(_) => 1,
                Ending::Branch { .. } => 2,
            }
    }

    /// Where it may branch back to.
    pub fn loop_start(&self) -> Option<u32> {
        let branch = self.branch().filter(|branch| branch.op != Op::Jal)?;
        branch.static_target().filter(|&target| target <= branch.pc)
    }

    /// If it may call or return, and has gone to `target`.
    pub fn jump(&self, target: u32) -> Option<Jump> {
        let branch = self.branch()?;
        match branch.op {
            Op::Jal | Op::Jalr => Some(Jump::Call { block: self.pc, pc: branch.pc }),
            Op::Jr => Some(Jump::Register { block: self.pc, target }),
            _ => None,
        }
    }

    pub fn reads_count(&self) -> bool {
        self.instructions()
            .any(|&Instruction { op, word, .. }| op == Op::Mfc0 && word.fs() == register::COUNT)
    }

    /// The address of the system call that ends it.
    pub fn syscall(&self) -> Option<u32> {
        self.body.last().filter(|last| last.op == Op::Syscall).map(|last| last.pc)
    }

    /// Whether the checks have anything to do each time that it runs, its accesses apart.
    pub fn is_unusual(&self) -> bool {
        self.macro_writes.is_some()
            || self.short_loop.is_some()
            || self.misplaced_root.is_some()
            || self.syscall().is_some()
    }

    /// Its branch, and the length of the loop that it ends, if the short-loop erratum applies.
    fn find_short_loop(&self, memory: &Memory) -> Option<(u32, u32)> {
        let Ending::Branch { branch: Instruction { op, word, pc, .. }, .. } = self.ending else {
            return None;
        };
        let word_at =
            |offset: i32| Word::from_bits(memory.words_at::<1>(pc.wrapping_add_signed(4 * offset))[0]);
        Some((pc, ee::short_loop(op.row(), word, word_at)?))
    }
}

impl Instruction {
    /// Where this branch or jump goes, unless a register says.
    pub fn static_target(&self) -> Option<u32> {
        match self.op.row().flow {
            Flow::Branch | Flow::Likely => Some(self.word.branch_target(self.pc)),
            Flow::Jump => Some(self.word.jump_target(self.pc)),
            _ => None,
        }
    }
}

impl Ee {
    /// The instruction at `pc`, and where it lies.
    pub(super) fn fetch(&mut self, memory: &Memory, pc: u32) -> Result<(Instruction, Target), Fault> {
        let fetching = |fault| Fault { is_fetch: true, ..fault };
        if !pc.is_multiple_of(4) {
            return Err(fetching(Fault::new(ExceptionCode::AddressLoad, pc)));
        }
        let target = self.tlb.translate(pc, false).map_err(fetching)?;
        let bits = memory.read(target.place().ok_or(fetching(Fault::new(ExceptionCode::BusFetch, pc)))?);
        let row = ee::decode(bits)
            .filter(|row| row.op != Op::Cop2 || MacroInstruction::decode(bits).is_some())
            .ok_or(Fault::new(ExceptionCode::ReservedInstruction, bits))?;
        let word = Word::from_bits(bits);
        match word.coprocessor() {
            Some(1) if !self.cop0.status.cop1_usable() => {
                Err(Fault::new(ExceptionCode::CoprocessorUnusable, 1))
            }
            Some(2) if !self.cop0.status.cop2_usable() => {
                Err(Fault::new(ExceptionCode::CoprocessorUnusable, 2))
            }
            _ => Ok((Instruction { op: row.op, cycle: 0, word, pc }, target)),
        }
    }

    /// Decodes and times the block at `pc`, and marks it so that stores to it are noticed.
    pub(super) fn decode_block(&mut self, memory: &mut Memory, pc: u32) -> Result<Block, Fault> {
        let mut fetched = vec![self.fetch(memory, pc)?];
        let flow = |(instruction, _): &(Instruction, Target)| instruction.op.row().flow;
        let mut has_delay_slot = false;
        while let Some(last) = fetched.last().filter(|last| flow(last) != Flow::Barrier && !has_delay_slot) {
            has_delay_slot = flow(last).has_delay_slot();
            match self.fetch(memory, last.0.pc.wrapping_add(4)) {
                Ok(next) if has_delay_slot && flow(&next).has_delay_slot() => break,
                Ok(next) if has_delay_slot || fetched.len() < LONGEST => fetched.push(next),
                _ => break,
            }
        }

        let mut lines = Vec::new();
        for (_, target) in &fetched {
            let place = target.place().unwrap_or_default();
            memory.mark_code(place);
            let line = place.line_start();
            if lines.last() != Some(&line) {
                lines.push(line);
                self.fast_path.guard_code(line);
            }
        }
        let mut instructions: Vec<_> = fetched.iter().map(|&(instruction, _)| instruction).collect();
        let loops_to_itself = instructions.iter().any(|instruction| instruction.static_target() == Some(pc));
        let cycles = time_block(&mut instructions, loops_to_itself);
        let branches = |instruction: &Instruction| instruction.op.row().flow.has_delay_slot();
        let (body, ending) = match *instructions {
            [ref body @ .., branch, delay_slot] if branches(&branch) => {
                (body, Ending::Branch { branch, delay_slot })
            }
            [ref body @ .., branch] if branches(&branch) => (body, Ending::BranchInDelaySlot(branch)),
            ref body => (body, Ending::Next),
        };
        let is_cached = matches!(fetched[0].1, Target::Ram(_, CacheMode::Cached));
        let body = body.into();
        let lines = lines.into();
        let macro_writes = MacroWrites::of(&instructions);
        let is_misplaced =
            |root: &Instruction| root.op == Op::SqrtS && root.word.fs() != 0 && root.word.ft() == 0;
        let misplaced_root = instructions.iter().copied().find(is_misplaced);
        let block = Block {
            pc,
            body,
            ending,
            cycles,
            lines,
            is_cached,
            macro_writes,
            short_loop: None,
            misplaced_root,
            polling_target: None,
            is_quiet: false,
            has_waited: Cell::new(false),
        };
        let polling_target = polling::target(&block, memory);
        let is_quiet = polling_target.is_none() && spin::is_quiet(&block);
        Ok(Block { polling_target, is_quiet, short_loop: block.find_short_loop(memory), ..block })
    }
}
