//! The IOP's processor: an R3000A, which is MIPS I with no TLB and no FPU.
//!
//! It has two delay slots. The instruction after a branch always runs, and the instruction after a load still sees
//! the register's old value. Exceptions are not taken here: they end the run, and the kernel deals with them.

mod execute;
mod jit;
mod opcodes;
#[cfg(test)]
mod tests;

use ps2_hw::ee::Gpr;
use ps2_hw::ee::cop0::ExceptionCode;

pub(crate) use self::jit::Jit;
use super::board::Board;

/// Why an instruction did not complete.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Trap {
    /// With its code field.
    Syscall(u32),
    /// With the address that was accessed, or the instruction if that is undefined.
    Fault(ExceptionCode, u32),
}

/// All of a thread's state that is in the processor.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Cpu {
    pub gpr: [u32; 32],
    pub hi: u32,
    pub lo: u32,
    pub pc: u32,
    slots: DelaySlots,
}

/// What the last instruction has left unfinished.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct DelaySlots {
    /// What runs after the instruction at the pc: a branch's target, if that is in a delay slot.
    next_pc: u32,
    /// A load that has yet to reach its register. With none, the register is number 0.
    load: (usize, u32),
}

impl Cpu {
    pub fn get(&self, register: Gpr) -> u32 {
        self.gpr[register.index()]
    }

    pub fn set(&mut self, register: Gpr, value: u32) {
        self.gpr[register.index()] = value;
        self.gpr[0] = 0;
    }

    pub fn jump(&mut self, address: u32) {
        self.pc = address;
        self.slots.next_pc = address.wrapping_add(4);
    }

    /// Runs until the board's deadline. After a trap, the pc is that of the instruction that caused it.
    pub fn run(&mut self, board: &mut Board, jit: Option<&mut Jit>) -> Result<(), Trap> {
        let has_time = |board: &Board| board.now < board.deadline;
        let Some(jit) = jit else { return self.run_while(board, |board, _| has_time(board)) };
        while has_time(board) {
            // Compiled code is looked for wherever a branch has led.
            let mut in_sequence = self.pc;
            self.run_while(board, |board, pc| {
                has_time(board) && std::mem::replace(&mut in_sequence, pc.wrapping_add(4)) == pc
            })?;
            let DelaySlots { next_pc, load: (loading, _) } = self.slots;
            if has_time(board) && loading == 0 && next_pc == self.pc.wrapping_add(4) {
                jit.run(self, board);
            }
        }
        Ok(())
    }

    pub fn step(&mut self, board: &mut Board) -> Result<(), Trap> {
        let mut is_first = true;
        self.run_while(board, |_, _| std::mem::take(&mut is_first))
    }

    #[inline(always)]
    fn run_while(
        &mut self,
        board: &mut Board,
        mut goes_on: impl FnMut(&Board, u32) -> bool,
    ) -> Result<(), Trap> {
        // As locals, these stay in the host's registers. Each instruction waits for them.
        let mut pc = self.pc;
        let mut slots = self.slots;
        let mut result = Ok(());
        while goes_on(board, pc) {
            let word = match board.fetch(pc) {
                Ok(word) => word,
                Err(trap) => {
                    result = Err(trap);
                    break;
                }
            };
            let next_pc = slots.next_pc;
            slots.next_pc = next_pc.wrapping_add(4);
            if let Err(trap) = self.execute(board, &mut slots, word, pc) {
                slots.next_pc = pc.wrapping_add(4);
                result = Err(trap);
                break;
            }
            pc = next_pc;
        }
        self.pc = pc;
        self.slots = slots;
        result
    }
}
