//! What a debugger is built from, and how it goes backwards.
//!
//! Nothing runs in reverse. The machine is deterministic, so a debugger goes back by restoring an earlier state and
//! running forward again, to just short of where it was. That takes three things:
//!
//! - **A name for each moment.** A machine runs in *strides* of about 16,000 cycles, which end where the guest's own
//!   behaviour says. A *step* is one instruction of the EE or the IOP, or one pair of a VU. So a stride's number and a
//!   count of [`Step`]s within it name a moment for good.
//! - **Earlier states.** A [`Snapshot`] can be taken between any two strides. It shares unchanged pages with the last.
//! - **The same input.** All that comes from outside comes through the [`Host`], whose answers the debugger records and
//!   gives again.
//!
//! To reach a moment, [restore](Machine::restore) a snapshot from before it and take the same strides: at full speed up
//! to the last, and that one with a [`Watcher`] that halts at the step. None of this changes a result.
//!
//! This module is public only for xgkick's own crates.

mod bare;
mod iop;
mod scene;
mod snapshot;
mod watcher;

use ps2_hw::gs::Reg;

pub use self::iop::IopScene;
pub use self::scene::{EeRegister, Scene};
pub use self::snapshot::Snapshot;
pub use self::watcher::{Effect, Step, Watcher};
use self::watcher::{Halt, WatcherAdapter};

pub use crate::chips::iop::{IopModule, IopThread};
pub use crate::chips::kernel::Thread;
use crate::machine::Phase;

use crate::{Cycles, Host, Machine, Picture, Stop};

const STRIDE: Cycles = Cycles(1 << 14);

/// Public only for xgkick's own crates.
#[doc(hidden)]
impl Machine {
    /// The time of the part that has run furthest.
    pub fn clock(&self) -> Cycles {
        self.ee.now.max(self.board.devices.datapath.clock.now)
    }

    /// Runs for a stride. Whatever would end a [`run`](Self::run) ends that too.
    pub fn stride(&mut self, host: &mut dyn Host) -> Option<Stop> {
        self.run_until(self.end_of_stride(), host, |_| true)
    }

    /// From now on, [`take_trip`](Self::take_trip) tells whether the EE may have run an instruction at one of `pcs`. The
    /// rest of its code runs at full speed.
    pub fn set_tripwires(&mut self, pcs: &[u32]) {
        self.code.set_tripwires(pcs);
    }

    /// It is about the time since this was last called.
    pub fn take_trip(&mut self) -> bool {
        self.code.take_trip()
    }

    fn end_of_stride(&self) -> Cycles {
        STRIDE * (self.clock().0 / STRIDE.0 + 1)
    }

    /// `goes_on` is asked before each [`advance`](Self::advance).
    fn run_until(
        &mut self,
        end: Cycles,
        host: &mut dyn Host,
        mut goes_on: impl FnMut(&mut Self) -> bool,
    ) -> Option<Stop> {
        let mut stop = None;
        self.board.devices.scheduler.pause = end;
        while stop.is_none() && self.clock() < end && goes_on(self) {
            stop = self.advance(host);
        }
        self.board.devices.scheduler.pause = Cycles::NEVER;
        stop
    }

    /// The same, under the eyes of `watcher`.
    ///
    /// If that halts, the machine is left as it was at that step, with the other units caught up to the EE. It is
    /// then only for looking at, until it is restored.
    pub fn stride_watched<W: Watcher>(&mut self, host: &mut dyn Host, watcher: W) -> (Option<Stop>, W) {
        let end = self.end_of_stride();
        let mut adapter = WatcherAdapter::new(watcher, self.last_saved.clone());
        loop {
            self.observe(adapter);
            let stop = self.run_until(end, host, |machine| {
                let thread = machine.kernel.running_thread();
                machine
                    .board
                    .observers
                    .get_mut::<WatcherAdapter<W>>()
                    .is_some_and(|adapter| adapter.goes_on_in(thread))
            });
            adapter = *self.stop_observing::<WatcherAdapter<W>>().expect("added above");
            let Some(Halt { devices, ee, catches_up_to, is_jump }) = adapter.halt.take() else {
                return (stop, adapter.watcher);
            };
            // No `advance` both runs steps and changes the kernel, so that is still as the halt found it.
            self.board.devices.restore(&devices);
            if let Some(ee) = ee {
                self.ee = *ee;
            }
            self.switch_logs();
            if !is_jump {
                self.board.catch_up(catches_up_to);
                return (stop, adapter.watcher);
            }
            self.ee.forget_code();
            self.phase = Phase::InSlice;
        }
    }

    /// Shows `watcher` what DMA and the VUs would do in the next `time` if the EE stood still.
    ///
    /// The machine is then only for looking at, until it is restored.
    pub fn look_ahead<W: Watcher>(&mut self, time: Cycles, watcher: W) -> W {
        self.observe(WatcherAdapter::new(watcher, self.last_saved.clone()));
        self.board.catch_up(self.clock() + time);
        self.board.flush_events();
        self.stop_observing::<WatcherAdapter<W>>().expect("added above").watcher
    }

    /// Registers and memory, to read and to change.
    pub fn scene(&mut self) -> Scene<'_> {
        Scene {
            pc: self.ee.regs.pc,
            now: self.ee.now,
            ee: Some(&mut self.ee),
            devices: &mut self.board.devices,
        }
    }

    /// Every thread that has been started.
    pub fn threads(&self) -> Vec<Thread> {
        self.kernel.threads(&self.ee).map(|(thread, _)| thread).collect()
    }

    /// The thread that has the EE, unless it is idle.
    pub fn running_thread(&self) -> Option<u32> {
        self.kernel.running_thread()
    }

    /// A register of any thread.
    pub fn thread_register(&self, id: u32, register: EeRegister) -> Option<u128> {
        let (_, registers) = self.kernel.threads(&self.ee).find(|(thread, _)| thread.id == id)?;
        Some(register.read(registers, &self.ee.cop0))
    }

    /// The GS's registers that say how to draw.
    pub fn gs_registers(&self) -> Vec<(Reg, u64)> {
        self.board.devices.datapath.gs.registers().values()
    }

    /// What the GS has so far in the buffer that it draws into.
    pub fn drawing(&mut self) -> Picture {
        self.board.devices.datapath.gs.drawing()
    }
}
