//! Running an instruction while there are observers.

use ps2_hw::ee::{Op, Unit};

use super::{Ee, Instruction, Socket, Target, Trap};
use crate::Cycles;
use crate::base::memory::Place;

/// A load or a store.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Access {
    pub pc: u32,
    /// The first byte, and where it lies. All are in one quadword.
    pub address: u32,
    pub target: Target,
    pub bytes: u32,
    pub is_store: bool,
    /// What that quadword held before, if this is a store to memory.
    pub old: u128,
    /// The general register that a store to a device took its value from.
    pub value: u64,
    pub at: Cycles,
}

/// A store to memory that is cached, or to a line that the cache does not hold.
#[derive(Clone, Copy)]
pub(crate) struct Store {
    pub pc: u32,
    /// Its first byte. All are in one quadword.
    pub place: Place,
    pub bytes: u32,
    /// What they held before, each in its place in a quadword. The other bytes of that hold anything.
    pub old: u128,
    pub changes_memory: bool,
    pub at: Cycles,
}

/// What may be a call or a return. `block` is the address of the block that it ends.
#[derive(Clone, Copy)]
pub(crate) enum Jump {
    Call { block: u32, pc: u32 },
    Register { block: u32, target: u32 },
}

/// The first byte and the length of what `op` loads or stores at `address`.
#[inline(always)]
fn extent(op: Op, address: u32) -> (u32, u32) {
    use Op::*;
    let left = |size: u32| (address & !(size - 1), address % size + 1);
    let right = |size: u32| (address, size - address % size);
    match op {
        Lb | Lbu | Sb => (address, 1),
        Lh | Lhu | Sh => (address, 2),
        Ld | Sd => (address, 8),
        Lq | Sq | Lqc2 | Sqc2 => (address & !15, 16),
        Lwl | Swl => left(4),
        Ldl | Sdl => left(8),
        Lwr | Swr => right(4),
        Ldr | Sdr => right(8),
        _ => (address, 4),
    }
}

impl Ee {
    #[inline]
    pub fn flush_log(&mut self, socket: &mut impl Socket) {
        if !self.log.is_empty() {
            socket.flush_log(&mut self.log);
        }
    }

    #[inline]
    pub(super) fn show_instruction(&mut self, socket: &mut impl Socket, instruction: &Instruction) {
        if self.shows_instructions {
            self.flush_log(socket);
            socket.before_instruction(self, instruction);
        }
    }

    /// Runs any instruction but a branch.
    #[inline(always)]
    pub(super) fn execute_observed(
        &mut self,
        socket: &mut impl Socket,
        instruction: &Instruction,
    ) -> Result<(), Trap> {
        self.show_instruction(socket, instruction);
        let Instruction { op, word, .. } = *instruction;
        let mut access = None;
        if matches!(op.row().unit, Unit::Load | Unit::Store) {
            self.flush_log(socket);
            let address = self.regs.get32(word.rs()).wrapping_add_signed(word.immediate().into());
            access = self.describe_access(instruction, address).map(|access| Access {
                old: access.target.place().map_or(0, |place| socket.memory().read(place)),
                value: self.regs.get(word.rt()),
                ..access
            });
        }
        self.execute(socket, instruction)?;
        if let Some(access) = &mut access {
            self.flush_log(socket);
            access.at = self.time_of(instruction);
            socket.after_access(access);
        }
        Ok(())
    }

    /// All of an access but its values and its time. `None` if it would fault.
    #[inline(always)]
    pub(super) fn describe_access(&mut self, instruction: &Instruction, address: u32) -> Option<Access> {
        let Instruction { op, pc, .. } = *instruction;
        let is_store = instruction.stores();
        let (address, bytes) = extent(op, address);
        let target = self.fast_path.target(address).or_else(|| self.tlb.translate(address, is_store).ok())?;
        Some(Access { pc, address, target, bytes, is_store, old: 0, value: 0, at: self.now })
    }
}
