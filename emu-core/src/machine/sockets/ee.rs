//! The board, as the EE's core sees it.

use crate::Cycles;
use crate::base::interests::Attention;
use crate::base::memory::Memory;
use crate::base::scheduler::Scheduler;
use crate::base::trace::Log;
use crate::chips::datapath::{self, Datapath};
use crate::chips::ee::{
    Access, Block, BusError, Deeds, Ee, Instruction, Interlock, Jump, Repeated, Socket, Target,
};
use crate::chips::vu::Signal;
use crate::machine::board::Board;
use crate::machine::bus::{self, Bus};

/// How long an instruction waits for VU0 in one go. Then events are handled, and it tries again.
const LONGEST_WAIT_FOR_VU0: Cycles = Cycles(1 << 16);

impl Socket for Board {
    #[inline(always)]
    fn memory(&mut self) -> &mut Memory {
        &mut self.devices.memory
    }

    #[inline(always)]
    fn scheduler(&mut self) -> &mut Scheduler {
        &mut self.devices.scheduler
    }

    #[inline(always)]
    fn datapath(&mut self) -> &mut Datapath {
        &mut self.devices.datapath
    }

    #[inline]
    fn read_device(&mut self, address: u32, now: Cycles) -> Result<u128, BusError> {
        Bus(self).read(address, now)
    }

    fn is_status_register(&self, address: u32) -> bool {
        bus::is_status_register(address)
    }

    #[inline]
    fn write_device(&mut self, address: u32, size: usize, value: u128, now: Cycles) -> Result<(), BusError> {
        Bus(self).write(address, size, value, now)
    }

    #[inline]
    fn catch_up(&mut self, now: Cycles) {
        Board::catch_up(self, now);
    }

    #[inline]
    fn datapath_changed(&mut self, now: Cycles) {
        self.devices.datapath_changed(now);
    }

    #[inline]
    fn wait(&mut self, now: Cycles, limit: Cycles) -> Cycles {
        Board::wait(self, now, limit)
    }

    fn wait_for_vu0(&mut self, interlock: Interlock, now: Cycles) -> Result<Cycles, BusError> {
        Board::catch_up(self, now);
        let mut released = now;
        if interlock != Interlock::None {
            while self.devices.datapath.vu0.is_running() {
                match datapath::run_vu0(self, now + LONGEST_WAIT_FOR_VU0) {
                    Some(Some(Signal::MBit)) if interlock == Interlock::EndOrMBit => break,
                    Some(_) => {}
                    None => return Err(BusError::Busy),
                }
            }
            self.devices.check_interrupts();
            released = self.devices.datapath.vu0.now();
        }
        self.record_wait(now, released);
        Ok(released)
    }

    #[inline(always)]
    fn is_observed(&self) -> bool {
        self.observers.any()
    }

    #[inline(never)]
    fn flush_log(&mut self, log: &mut Log) {
        self.observers.show_log(log, &self.devices);
        log.clear();
    }

    #[inline]
    fn attention(&self) -> Attention {
        self.observers.attention()
    }

    #[inline]
    fn before_block(&mut self, ee: &Ee, block: &Block, fetch: Cycles) {
        self.observers.notify(|observer| observer.block(ee, block, fetch));
    }

    #[inline]
    fn before_unusual_block(&mut self, block: &Block) {
        self.observers.notify(|observer| observer.unusual_block(block));
    }

    #[inline]
    fn after_jump(&mut self, jump: Jump) {
        self.observers.notify(|observer| observer.jumped(jump));
    }

    fn after_laps(&mut self, ee: &Ee, start: Cycles, blocks: &[Repeated]) {
        self.observers.notify(|observer| observer.went_round(ee, start, blocks));
    }

    fn show_journal(&mut self, deeds: Deeds) {
        self.observers.notify(|observer| observer.journal(&self.devices, deeds));
    }

    fn enter_compiled_code(&mut self, ee: &Ee) {
        self.observers.notify(|observer| observer.enter_compiled_code(ee));
    }

    fn leave_compiled_code(&mut self, ee: &Ee, block: &Block, is_finished: bool) -> bool {
        let mut wants_laps = false;
        self.observers.notify(|observer| wants_laps |= observer.leave_compiled_code(ee, block, is_finished));
        wants_laps
    }

    #[inline]
    fn before_instruction(&mut self, ee: &mut Ee, instruction: &Instruction) {
        self.observers.notify(|observer| observer.instruction(ee, &mut self.devices, instruction));
    }

    #[inline]
    fn after_access(&mut self, access: &Access) {
        self.observers.notify(|observer| observer.access(&self.devices, access));
        // What a store to a device has started is shown after the store.
        if let Target::Device(_) = access.target {
            self.flush_events();
        }
    }
}
