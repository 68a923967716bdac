//! A region's blocks, and the ways between them.
//!
//! Each way out of a block accounts for it, looks at the clock, and fetches the lines of the next that it does not
//! share. So compiled code stops between the same two blocks as the interpreter would.

use ps2_hw::ee::{Flow, Gpr, Op, Operand};

use super::caches::LINES_AT_ONCE;
use super::clock;
use super::context::Context;
use super::fpu::{CONDITION, Signs};
use super::translate::Translator;
use crate::Cycles;
use crate::base::jit::ir::{Address, Base, Call, Condition, Heat, Label, Test, Type, Value, Variable, Width};
use crate::base::jit::{Builder, field};
use crate::base::memory::{LINE_BYTES, Place};
use crate::chips::ee::block::Ending;
use crate::chips::ee::cache::KnownCode;
use crate::chips::ee::issue::branch_penalty;
use crate::chips::ee::{Block, Ee, Instruction};

pub(super) const PC: Variable = Variable::new(Base::State, field!(Ee, regs.pc), Type::U32);

/// It is not if it is of a kind that is rare, or spends its time outside the EE.
pub fn is_compilable(block: &Block) -> bool {
    use Op::*;
    let is_ordinary = match block.ending {
        Ending::Next => true,
        // The conditions of COP0 and COP2 need the datapath to catch up.
        Ending::Branch { branch, delay_slot } => {
            // Older compilers follow each division with a likely branch over BREAK, which never comes back.
            !matches!(branch.op, Bc0f | Bc0t | Bc0fl | Bc0tl | Bc2f | Bc2t | Bc2fl | Bc2tl)
                && (delay_slot.op.row().flow == Flow::Next || delay_slot.op == Break)
        }
        Ending::BranchInDelaySlot(_) => false,
    };
    is_ordinary && block.polling_target.is_none() && !block.has_waited.get() && block.is_cached
}

/// The pc after its last instruction.
fn end_of(block: &Block) -> u32 {
    block.pc.wrapping_add(4 * block.len() as u32)
}

fn ends_in_barrier(block: &Block) -> bool {
    block.body.last().is_some_and(|last| last.op.row().flow == Flow::Barrier)
}

/// The register that a branch leaves its return address in.
fn link_of(Instruction { op, word, .. }: Instruction) -> Option<Gpr> {
    use Op::*;
    match op {
        Jal | Bltzal | Bgezal | Bltzall | Bgezall => Some(Gpr::RA),
        Jalr => Some(word.rd()),
        _ => None,
    }
}

fn is_always_taken(Instruction { op, word, .. }: Instruction) -> bool {
    use Op::*;
    match op {
        J | Jal | Jr | Jalr => true,
        Beq | Beql => word.rs() == word.rt(),
        Bgez | Bgezl | Bgezal | Bgezall => word.rs() == Gpr::ZERO,
        _ => false,
    }
}

fn is_call(branch: Instruction) -> bool {
    is_always_taken(branch) && link_of(branch) == Some(Gpr::RA)
}

/// The blocks that belong in one region with this one: where it goes, or where its call comes back to.
pub fn successors(block: &Block) -> [Option<u32>; 2] {
    let next = Some(end_of(block));
    match block.branch() {
        None => [next.filter(|_| !ends_in_barrier(block)), None],
        Some(&branch) if is_call(branch) => [next, None],
        Some(&branch) => [next.filter(|_| !is_always_taken(branch)), branch.static_target()],
    }
}

/// One way out of a block.
#[derive(Clone, Copy)]
struct Edge {
    /// `None` if the pc has been set.
    target: Option<u32>,
    /// What the block adds to the clock, when it is left this way.
    step: u64,
}

impl Translator<'_> {
    /// Returns the function, and where to enter each block from outside.
    pub fn region(mut self) -> (Builder, Vec<Label>) {
        let entries: Vec<_> = self.region.iter().map(|_| self.b.label()).collect();
        self.entry(0, entries[0], Heat::Hot);
        (0..self.region.len()).for_each(|index| self.block(index));
        (1..self.region.len()).for_each(|index| self.entry(index, entries[index], Heat::Warm));
        (self.b, entries)
    }

    fn index_of(&self, pc: u32) -> Option<usize> {
        self.region.iter().position(|block| block.pc == pc)
    }

    fn entry(&mut self, index: usize, label: Label, heat: Heat) {
        self.b.enter(label, heat);
        if self.uses_floats {
            let is_in_mode = Address::at(Base::Context, field!(Context, is_in_float_mode));
            let when = vec![self.b.holds(Type::U8, is_in_mode, 0)];
            self.b.call(Call { when, ..Call::to(self.routines.enter_float_mode) });
        }
        self.count_entry(self.region[index]);
        self.fetch_and_jump(index, &[]);
    }

    /// Goes to a block of the region, when the `held` lines are known to be in the instruction cache.
    fn fetch_and_jump(&mut self, index: usize, held: &[Place]) {
        self.count_block(self.region[index]);
        let wanted: Vec<_> = self.region[index].lines.iter().filter(|line| !held.contains(line)).collect();
        let runs = wanted.chunk_by(|line, next| line.0 + LINE_BYTES == next.0);
        for lines in runs.flat_map(|run| run.chunks(LINES_AT_ONCE)) {
            let when = lines.iter().map(|&&line| !self.is_known(line)).collect();
            let argument = Some(self.b.value(lines[0].0));
            self.b.call(Call { when, argument, ..Call::to(self.routines.fetch_lines[lines.len() - 1]) });
        }
        self.b.jump(self.labels[index]);
    }

    /// Whether a line is known to be in the instruction cache.
    fn is_known(&mut self, line: Place) -> Condition {
        let (offset, tag) = KnownCode::entry_for(line);
        let entry = Address::at(Base::State, field!(Ee, caches.known_code) + offset as i32);
        self.b.holds(Type::U32, entry, tag)
    }

    fn block(&mut self, index: usize) {
        let block = self.region[index];
        self.b.enter(self.labels[index], Heat::Hot);
        self.signs = Signs::default();
        self.show_block(block);
        for (number, &instruction) in block.body.iter().enumerate() {
            // ERET changes this.
            if instruction.op.row().flow == Flow::Barrier {
                self.b.set(PC, end_of(block));
            }
            self.instruction(block, number, instruction);
        }
        self.prefetch_next_node(block);
        match block.ending {
            Ending::Branch { branch, delay_slot } => self.branch(index, branch, delay_slot),
            _ => {
                let target = (!ends_in_barrier(block)).then(|| end_of(block));
                let step = clock::step(Cycles(block.cycles.into()), block.len());
                self.count_exit(block, false, step);
                self.go_on(block, Edge { target, step });
            }
        }
    }

    fn branch(&mut self, index: usize, branch: Instruction, delay_slot: Instruction) {
        let block = self.region[index];
        let flow = branch.op.row().flow;
        let is_taken = (!is_always_taken(branch)).then(|| self.condition(branch));
        if flow == Flow::JumpRegister {
            let rs = self.gpr(branch.word.rs());
            let target = self.b.extend(Type::U32, rs);
            self.b.set(PC, target);
        }
        if let Some(link) = link_of(branch) {
            self.set_word(link, end_of(block));
        }
        // The condition's operands are values, so a slot that has no guard can come before the test.
        let has_run_slot = flow == Flow::Branch && self.plain_integer(delay_slot);
        let signs = self.signs.clone();
        let side = |this: &mut Self, is_taken: bool| {
            let runs_slot = is_taken || flow != Flow::Likely;
            if runs_slot && !has_run_slot {
                this.signs = signs.clone();
                this.instruction(block, block.len() - 1, delay_slot);
            }
            let cycles = Cycles((block.cycles + branch_penalty(flow, is_taken)).into());
            let step = clock::step(cycles, block.len() - usize::from(!runs_slot));
            let target = if is_taken { branch.static_target() } else { Some(end_of(block)) };
            this.show_jump(block);
            this.count_exit(block, is_taken, step);
            Edge { target, step }
        };

        let Some(is_taken) = is_taken else {
            let edge = side(self, true);
            return match branch.op {
                _ if is_call(branch) => self.call(block, edge),
                Op::Jr if branch.word.rs() == Gpr::RA => self.return_from_call(edge),
                _ => self.go_on(block, edge),
            };
        };
        // The line goes on with a loop's next iteration, or else with the block that comes soonest.
        let rank = |pc: Option<u32>| self.index_of(pc?).map(|to| std::cmp::Reverse(to.saturating_sub(index)));
        let takes_in_line = rank(branch.static_target()) > rank(Some(end_of(block)));
        let arm = self.b.begin_arm(if takes_in_line { !is_taken } else { is_taken }, Heat::Warm);
        let edge = side(self, !takes_in_line);
        self.go_on(block, edge);
        self.b.end_arm(arm);
        let edge = side(self, takes_in_line);
        self.go_on(block, edge);
    }

    fn condition(&mut self, Instruction { op, word, .. }: Instruction) -> Condition {
        use Op::*;
        let test = match op {
            Beq | Beql | Bc1f | Bc1fl => Test::Equal,
            Bne | Bnel | Bc1t | Bc1tl => Test::NotEqual,
            Blez | Blezl => Test::LessOrEqual,
            Bgtz | Bgtzl => Test::Greater,
            Bltz | Bltzl | Bltzal | Bltzall => Test::Less,
            _ => Test::GreaterOrEqual,
        };
        if word.coprocessor().is_some() {
            return self.b.compare(test, Width::Word, CONDITION, 0);
        }
        let rs = self.gpr(word.rs());
        let rt = self.gpr(if op.row().operands.contains(&Operand::Rt) { word.rt() } else { Gpr::ZERO });
        self.b.compare(test, Width::Double, rs, rt)
    }

    /// Goes on to the edge's target, if time is left and that has been compiled.
    fn go_on(&mut self, block: &Block, edge: Edge) {
        let Some((target, index)) = edge.target.and_then(|pc| Some((pc, self.index_of(pc)?))) else {
            self.leave_region(edge);
            let code = self.find_code(edge.target);
            return self.b.goto(code);
        };
        self.b.advance_clock(edge.step);
        self.b.arm(Condition::EXPIRED, Heat::Cold, |b| {
            b.set(PC, target);
            b.leave();
        });
        let may_drop_lines = block.instructions().any(|instruction| instruction.op == Op::Cache);
        self.fetch_and_jump(index, if may_drop_lines { &[] } else { &block.lines });
    }

    /// Leaves all in memory, and ends the run if no time is left.
    fn leave_region(&mut self, Edge { target, step }: Edge) {
        if let Some(target) = target {
            self.b.set(PC, target);
        }
        self.b.flush();
        self.b.advance_clock(step);
        self.b.leave_if(Condition::EXPIRED);
    }

    /// The address of the code for `target`, or else for the pc. If there is none, the run ends.
    fn find_code(&mut self, target: Option<u32>) -> Value {
        let pc = self.b.get(PC);
        match target {
            Some(target) => self.targets.find(&mut self.b, target, self.region[0].pc),
            None => self.targets.links.look_up(&mut self.b, pc),
        }
    }

    fn call(&mut self, block: &Block, edge: Edge) {
        self.leave_region(edge);
        let callee = self.find_code(edge.target);
        let after = end_of(block);
        self.b.goto_and_return(callee, after);
        // The callee has set the pc, and looked at the clock.
        match self.index_of(after) {
            Some(index) => self.fetch_and_jump(index, &[]),
            None => {
                let code = self.find_code(Some(after));
                self.b.goto(code);
            }
        }
    }

    fn return_from_call(&mut self, edge: Edge) {
        self.leave_region(edge);
        let pc = self.b.get(PC);
        self.b.return_to_caller(pc);
        let code = self.find_code(None);
        self.b.goto(code);
    }
}
