//! Letting time pass for the devices: running the datapath and the IOP, under the observers if there are any.

use super::devices::Devices;
use super::observe::Observers;
use crate::base::interests::Interests;
use crate::base::scheduler::EeWait;
use crate::base::trace::TraceEvent;
use crate::base::units::VuId;
use crate::chips::datapath;
use crate::chips::iop::{self, Iop, IopJit, Outside};
use crate::chips::vu::VuJit;
use crate::{Cycles, Host};

/// The devices, and what running them takes besides. Only the devices are part of the console's state.
pub(crate) struct Board {
    pub devices: Devices,
    pub observers: Observers,
    vu_jits: [Option<VuJit>; 2],
    iop_jit: Option<IopJit>,
}

impl Board {
    /// It compiles hot microprograms and modules if `compiles`, and this host can run them.
    pub fn new(devices: Devices, compiles: bool) -> Self {
        let vu_jits = [(); 2].map(|()| compiles.then(VuJit::new)?);
        Self { devices, observers: Observers::default(), vu_jits, iop_jit: compiles.then(IopJit::default) }
    }

    pub fn compiled_vu_blocks(&self) -> u64 {
        self.vu_jits.iter().flatten().map(VuJit::compiled_blocks).sum()
    }

    /// Has the VUs' compiled code do what the observers that there are now need.
    pub fn instrument_vus(&mut self) {
        let interests = self.observers.interests();
        self.vu_jits.iter_mut().flatten().for_each(|jit| jit.instrument(interests));
    }

    /// Runs the datapath up to `now`, and passes on what it has signalled.
    pub fn catch_up(&mut self, now: Cycles) {
        let is_busy = datapath::run_until(self, now);
        self.devices.schedule_datapath(is_busy, now);
        self.devices.update_gs(now);
    }

    /// Lets time pass for a waiting EE: up to `limit`, the next event, or the end of a transfer. Returns the time then.
    pub fn wait(&mut self, now: Cycles, limit: Cycles) -> Cycles {
        let Devices { scheduler, intc, datapath, .. } = &mut self.devices;
        datapath.dmac.signalled_at = None;
        let wait = EeWait { start: now, end: limit.min(scheduler.next_timed()), raised: intc.stat };
        self.resume_wait(wait)
    }

    /// Runs batches until the wait ends. If a debugger's pause comes first, the rest of the wait is left in the
    /// scheduler, and the EE stays at its start.
    pub fn resume_wait(&mut self, mut wait: EeWait) -> Cycles {
        while self.devices.datapath.has_work_before(wait.end) {
            let Devices { scheduler, datapath, .. } = &mut self.devices;
            if datapath.clock.now >= scheduler.pause {
                scheduler.paused_wait = Some(wait);
                scheduler.deadline = Cycles(0);
                return wait.start;
            }
            let limit = wait.end.min(datapath.batch_end(datapath.clock.now));
            datapath::run_batch(self, limit);
            self.devices.pass_on_gs_interrupt();

            let Devices { intc, datapath, .. } = &self.devices;
            let interrupt = (intc.stat != wait.raised).then_some(datapath.clock.now);
            let wakers = [datapath.dmac.signalled_at, datapath.gs.next_event(), interrupt];
            wait.end = wakers.into_iter().flatten().fold(wait.end, Cycles::min);
        }
        let end = wait.end.max(wait.start);
        self.catch_up(end);
        self.record_wait(wait.start, end);
        end
    }

    /// Tells the observers that the EE has done nothing from `start` until `end`.
    pub fn record_wait(&mut self, start: Cycles, end: Cycles) {
        self.devices.log.record(|| TraceEvent::Waited(start..end));
        self.flush_events();
    }

    /// Runs the IOP if it was due at `time`, and takes what it has sent by `now`.
    pub fn run_iop(&mut self, time: Cycles, now: Cycles, host: &mut dyn Host) {
        if self.devices.iop.next_due() <= time {
            iop::run(&mut IopSocket { board: self, host }, time);
            for leniency in self.devices.outbox.notices.leniencies.drain(..) {
                self.devices.log.record(|| TraceEvent::Lenient(leniency));
            }
        }
        self.devices.update_sif(now);
    }

    /// Passes on to the observers what the devices have logged.
    #[inline]
    pub fn flush_events(&mut self) {
        if self.observers.any() {
            self.observers.flush(&mut self.devices);
        }
    }
}

impl datapath::Socket for Board {
    #[inline(always)]
    fn parts(&mut self) -> datapath::Parts<'_> {
        let Devices { datapath, memory, intc, outbox, .. } = &mut self.devices;
        datapath::Parts { datapath, memory, intc, notices: &mut outbox.notices, vu_jits: &mut self.vu_jits }
    }

    #[inline(always)]
    fn interests(&self) -> Interests {
        self.observers.interests()
    }

    #[inline(always)]
    fn flush_events(&mut self) {
        Board::flush_events(self);
    }

    #[inline]
    fn before_pair(&mut self, unit: VuId) {
        self.observers.notify(|observer| observer.pair(&mut self.devices, unit));
    }

    #[inline]
    fn after_compiled_blocks(&mut self, unit: VuId) {
        let Self { devices, observers, vu_jits, .. } = self;
        if let Some(jit) = &mut vu_jits[unit as usize] {
            jit.take_trail(|trail| {
                observers.notify(|observer| observer.trail(devices.datapath.vu(unit), trail))
            });
        }
    }

    fn after_last_pair(&mut self, unit: VuId) {
        self.observers.notify(|observer| observer.vu_stopped(&mut self.devices, unit));
    }
}

struct IopSocket<'a> {
    board: &'a mut Board,
    host: &'a mut dyn Host,
}

impl iop::Socket for IopSocket<'_> {
    fn iop(&mut self) -> &mut Iop {
        &mut self.board.devices.iop
    }

    fn parts(&mut self) -> (&mut Iop, Outside<'_>) {
        self.board.devices.iop_with(self.host)
    }

    fn iop_and_jit(&mut self) -> (&mut Iop, Option<&mut IopJit>) {
        (&mut self.board.devices.iop, self.board.iop_jit.as_mut())
    }

    fn is_watched(&self) -> bool {
        self.board.observers.interests().contains(Interests::INSTRUCTIONS)
    }

    fn show_instruction(&mut self) {
        let Board { observers, devices, .. } = self.board;
        observers.notify(|observer| observer.iop_instruction(devices));
    }
}
