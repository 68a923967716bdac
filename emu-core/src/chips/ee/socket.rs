//! All that the EE's core can reach outside itself.

use super::{Access, Block, Deeds, Ee, Instruction, Jump, Repeated};
use crate::Cycles;
use crate::base::interests::Attention;
use crate::base::memory::Memory;
use crate::base::scheduler::Scheduler;
use crate::base::trace::Log;
use crate::chips::datapath::Datapath;

/// Why an access to a device did not happen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BusError {
    NoDevice,
    /// It will have to be tried again.
    Busy,
}

/// What a COP2 instruction waits for while VU0 runs a microprogram.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Interlock {
    None,
    EndOrMBit,
    End,
}

/// What the EE is plugged into. The core is generic over it, so a call through it costs what a direct one does.
///
/// Compiled code keeps the addresses of the memory and the datapath while it runs, so neither may move.
pub(crate) trait Socket {
    fn memory(&mut self) -> &mut Memory;

    fn scheduler(&mut self) -> &mut Scheduler;

    /// As far as it has run, which may be behind the EE. COP2 is its VU0, and cache misses share the bus with its DMAC.
    fn datapath(&mut self) -> &mut Datapath;

    /// The value at a physical address beyond RAM, in the low bytes of the result.
    fn read_device(&mut self, address: u32, now: Cycles) -> Result<u128, BusError>;

    /// Whether reading there has no effect, and gives the same until the datapath moves, an event comes, or the time that
    /// the read leaves in [`Scheduler::steady_until`].
    fn is_status_register(&self, address: u32) -> bool;

    /// The condition of BC0T.
    #[inline]
    fn dma_condition(&mut self, now: Cycles) -> bool {
        self.catch_up(now);
        self.datapath().dmac.condition()
    }

    /// Writes the low `size` bytes of `value` there.
    fn write_device(&mut self, address: u32, size: usize, value: u128, now: Cycles) -> Result<(), BusError>;

    /// Runs the datapath up to `now`.
    fn catch_up(&mut self, now: Cycles);

    /// The EE has started a part of the datapath, which had caught up.
    fn datapath_changed(&mut self, now: Cycles);

    /// Lets time pass: up to `limit`, the next event, or the end of a transfer. Returns the time then.
    fn wait(&mut self, now: Cycles, limit: Cycles) -> Cycles;

    /// Runs VU0 as far as an instruction at `now` needs. Returns when that may go on.
    fn wait_for_vu0(&mut self, interlock: Interlock, now: Cycles) -> Result<Cycles, BusError>;

    /// Whether there is an observer. The rest is for them.
    fn is_observed(&self) -> bool;

    /// Passes on the EE's own log, and empties it.
    fn flush_log(&mut self, log: &mut Log);

    fn attention(&self) -> Attention;

    /// Its fetch has just taken `fetch`.
    fn before_block(&mut self, ee: &Ee, block: &Block, fetch: Cycles);

    fn before_unusual_block(&mut self, block: &Block);

    fn after_jump(&mut self, jump: Jump);

    /// The EE has gone round a loop from `start` until now.
    fn after_laps(&mut self, ee: &Ee, start: Cycles, blocks: &[Repeated]);

    fn show_journal(&mut self, deeds: Deeds);

    fn enter_compiled_code(&mut self, ee: &Ee);

    /// Returns whether an observer wants to see the laps of the loop that `block` ends.
    fn leave_compiled_code(&mut self, ee: &Ee, block: &Block, is_finished: bool) -> bool;

    fn before_instruction(&mut self, ee: &mut Ee, instruction: &Instruction);

    fn after_access(&mut self, access: &Access);
}
