//! Running blocks.

use ps2_hw::ee::Flow;

use super::block::Ending;
use super::cache::MISS;
use super::code_cache::Compiled;
use super::issue::branch_penalty;
use super::spin::{Outcome, Spin, Start};
use super::{Block, CodeCache, Ee, Exception, Instruction, Socket, Trap};
use crate::Cycles;
use crate::base::memory::Place;
use crate::chips::dmac::Dmac;

/// Branches in each other's delay slots could go on for ever; after this many, the last one wins.
const MOST_NESTED_BRANCHES: usize = 16;

impl Ee {
    /// Runs until the scheduler's deadline or an exception.
    pub fn run(&mut self, socket: &mut impl Socket, code: &mut CodeCache) -> Result<(), Exception> {
        code.drop_stale(self, socket.memory());
        let mut spin = Spin::default();
        let mut outcome = Outcome::BetweenBlocks;
        while outcome == Outcome::InBlock || self.has_time(socket) {
            outcome = Outcome::BetweenBlocks;
            let pc = self.regs.pc;
            let (block, native) = code.get(self, socket.memory()).map_err(|fault| Exception {
                trap: fault.into(),
                pc,
                in_delay_slot: false,
            })?;
            if block.polling_target.is_some() {
                socket.scheduler().steady_until = Cycles::NEVER;
            }
            match native {
                _ if socket.is_observed() => {
                    outcome = self.run_block_observed(socket, block, native, &mut spin)?;
                }
                Some((jit, code)) if !spin.expects(self, block) => jit.run(code, self, socket)?,
                _ => {
                    let start = Start::of(self);
                    self.fetch_block(&socket.datapath().dmac, block);
                    self.run_block::<false>(socket, block)?;
                    if block.is_quiet {
                        outcome = spin.follow(self, socket, block, start);
                        continue;
                    }
                }
            }
            // A polling loop that goes round skips ahead, until what it reads may have changed.
            if block.polling_target == Some(self.regs.pc) && self.now < socket.scheduler().slice_end {
                let steady_until = socket.scheduler().steady_until;
                self.now = socket.wait(self.now, steady_until);
            }
        }
        Ok(())
    }

    /// Whether it may start another block.
    ///
    /// Each look at the datapath puts that one's event off, so a slice often ends with nothing to be done. The next then
    /// starts here.
    #[inline]
    pub(super) fn has_time(&self, socket: &mut impl Socket) -> bool {
        if self.now < socket.scheduler().deadline {
            return true;
        }
        let has_stale_cause = self.cop0.cause.intc() || self.cop0.cause.dmac();
        !has_stale_cause
            && !socket.memory().code_was_overwritten()
            && socket.scheduler().renew_slice(self.now)
    }

    /// Brings a block into the instruction cache.
    #[inline]
    fn fetch_block(&mut self, dmac: &Dmac, block: &Block) {
        if !block.is_cached {
            return self.delay(MISS * block.instructions().count().div_ceil(2) as u64);
        }
        for &line in &block.lines {
            let delay = self.fetch_line::<true>(dmac, line);
            self.now += delay;
        }
    }

    /// Returns the time that it takes.
    #[inline(always)]
    pub(super) fn fetch_line<const LOGS: bool>(&mut self, dmac: &Dmac, line: Place) -> Cycles {
        let misses = self.caches.fetch::<LOGS>(line, &mut self.log);
        if misses { MISS + self.record_delay::<LOGS>(dmac.sharing.wait) } else { Cycles(0) }
    }

    /// It stays out of line, so that it takes no host registers from the loop that runs without observers.
    #[inline(never)]
    fn run_block_observed(
        &mut self,
        socket: &mut impl Socket,
        block: &Block,
        native: Option<Compiled>,
        spin: &mut Spin,
    ) -> Result<Outcome, Exception> {
        let native = native.filter(|_| !spin.expects(self, block));
        let start = Start::of(self);
        self.fetch_block(&socket.datapath().dmac, block);
        self.flush_log(socket);
        socket.before_block(self, block, self.now - start.now);
        if let Some((jit, code)) = native.filter(|_| self.now < socket.attention().blocks_from) {
            jit.run_observed(code, self, socket)?;
            return Ok(Outcome::BetweenBlocks);
        }
        if block.is_unusual() {
            socket.before_unusual_block(block);
        }
        self.run_block::<true>(socket, block)?;
        if let Some(jump) = block.jump(self.regs.pc) {
            self.flush_log(socket);
            socket.after_jump(jump);
        }
        Ok(if block.is_quiet { spin.follow(self, socket, block, start) } else { Outcome::BetweenBlocks })
    }

    #[inline(always)]
    fn run_block<const OBSERVED: bool>(
        &mut self,
        socket: &mut impl Socket,
        block: &Block,
    ) -> Result<(), Exception> {
        // A block that ends in ERET changes this.
        self.regs.pc = block.pc.wrapping_add(4 * block.body.len() as u32);
        for (index, instruction) in block.body.iter().enumerate() {
            let done = if OBSERVED {
                self.execute_observed(socket, instruction)
            } else {
                self.execute(socket, instruction)
            };
            if let Err(trap) = done {
                return Err(self.abandon(instruction, index, trap, false));
            }
        }
        let (count, penalty) = match &block.ending {
            Ending::Next => (0, 0),
            Ending::Branch { branch, delay_slot } => {
                if OBSERVED {
                    self.show_instruction(socket, branch);
                }
                let flow = branch.op.row().flow;
                let target = self.branch(socket, branch);
                self.regs.pc = target.unwrap_or(delay_slot.pc.wrapping_add(4));
                let runs_delay_slot = target.is_some() || flow != Flow::Likely;
                if runs_delay_slot && let Err(trap) = self.execute_alone(socket, delay_slot) {
                    return Err(self.abandon(delay_slot, block.body.len() + 1, trap, true));
                }
                (1 + usize::from(runs_delay_slot), branch_penalty(flow, target.is_some()))
            }
            Ending::BranchInDelaySlot(branch) => {
                (self.run_nested_branches(socket, *branch)?, branch_penalty(Flow::Branch, true))
            }
        };
        self.instructions += (block.body.len() + count) as u64;
        self.now += Cycles((block.cycles + penalty).into());
        Ok(())
    }

    #[inline(never)]
    pub(super) fn execute_alone(
        &mut self,
        socket: &mut impl Socket,
        instruction: &Instruction,
    ) -> Result<(), Trap> {
        if socket.is_observed() {
            self.execute_observed(socket, instruction)
        } else {
            self.execute(socket, instruction)
        }
    }

    /// Accounts for a block that stops at `instruction`, which has `index` before it.
    #[cold]
    pub(super) fn abandon(
        &mut self,
        instruction: &Instruction,
        index: usize,
        trap: Trap,
        in_delay_slot: bool,
    ) -> Exception {
        self.instructions += index as u64 + 1;
        if trap != Trap::Syscall {
            self.regs.pc = instruction.pc;
        }
        self.now = self.time_of(instruction) + Cycles(1);
        Exception { trap, pc: instruction.pc, in_delay_slot }
    }

    /// Runs a branch that has another in its delay slot. Returns the instructions run.
    ///
    /// On consoles, the second branch's own delay slot is the first one's target, as on any MIPS. But after BC1T
    /// it is the next word. Our guess: coprocessor branches are foreseen as not taken, so that word is fetched.
    #[cold]
    fn run_nested_branches(
        &mut self,
        socket: &mut impl Socket,
        mut branch: Instruction,
    ) -> Result<usize, Exception> {
        let mut slot = branch.pc.wrapping_add(4);
        for count in 1..=MOST_NESTED_BRANCHES {
            self.show_instruction(socket, &branch);
            let flow = branch.op.row().flow;
            let target = self.branch(socket, &branch);
            let in_sequence = slot.wrapping_add(4);
            self.regs.pc = target.unwrap_or(in_sequence);
            if target.is_none() && flow == Flow::Likely {
                return Ok(count);
            }
            let failed = |trap| Exception { trap, pc: slot, in_delay_slot: true };
            let (next, _) = self.fetch(socket.memory(), slot).map_err(|fault| failed(fault.into()))?;
            if !next.op.row().flow.has_delay_slot() {
                self.execute_alone(socket, &next).map_err(failed)?;
                return Ok(count + 1);
            }
            let is_unforeseen = flow == Flow::Branch && branch.word.coprocessor().is_some();
            slot = if is_unforeseen { in_sequence } else { self.regs.pc };
            branch = next;
        }
        Ok(MOST_NESTED_BRANCHES)
    }
}
