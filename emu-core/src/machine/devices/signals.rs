//! The signals between the chips: the beam's blanks, the timers' gates, and interrupts.

use ps2_hw::intc::Interrupt;

use super::Devices;
use crate::Cycles;
use crate::base::scheduler::Event;
use crate::base::trace::TraceEvent;
use crate::chips::timers::Gate;

impl Devices {
    /// Ends the EE's slice if an interrupt is waiting for it.
    pub fn check_interrupts(&mut self) {
        if self.intc.pending() | self.datapath.dmac.pending() != 0 {
            self.scheduler.end_slice();
        }
    }

    /// The EE has started or released a part of the datapath, which had caught up.
    pub fn datapath_changed(&mut self, now: Cycles) {
        self.datapath.clock.started_at = now;
        self.schedule_datapath(self.datapath.is_busy(), now);
        self.check_interrupts();
    }

    #[inline]
    pub fn schedule_datapath(&mut self, is_busy: bool, now: Cycles) {
        self.scheduler.set(Event::Datapath, is_busy.then(|| self.datapath.batch_end(now)));
    }

    pub fn start_hblank(&mut self, time: Cycles) {
        self.datapath.gs.end_scanline(time);
        self.gate_timers(Gate::Hblank, true, time);
        self.update_gs(time);
        if self.timers.wants_hblank() {
            self.scheduler.set(Event::HblankEnd, time + self.video.hblank_length());
        } else {
            self.video.in_hblank = false;
        }
    }

    pub fn end_hblank(&mut self, time: Cycles) {
        self.gate_timers(Gate::Hblank, false, time);
    }

    pub fn start_vblank(&mut self, time: Cycles) {
        self.gate_timers(Gate::Vblank, true, time);
        self.video.frames += 1;
        self.intc.raise(Interrupt::VblankStart);
        self.datapath.gs.end_field();
        self.log.record(|| TraceEvent::Vblank(time));
        self.update_gs(time);
        self.scheduler.set(Event::Vsync, time + self.datapath.gs.front_porch());
        self.scheduler.set(Event::VblankEnd, time + self.video.timing.vblank);
        self.scheduler.set(Event::VblankStart, time + self.video.timing.field);
    }

    pub fn start_vsync(&mut self, time: Cycles) {
        self.datapath.gs.start_vsync(time);
        self.update_gs(time);
    }

    pub fn end_vblank(&mut self, time: Cycles) {
        self.gate_timers(Gate::Vblank, false, time);
        self.intc.raise(Interrupt::VblankEnd);
    }

    fn gate_timers(&mut self, gate: Gate, rising: bool, time: Cycles) {
        self.timers.catch_up(time, &self.video, &mut self.intc);
        self.timers.gate_edge(gate, rising);
        match gate {
            Gate::Hblank => self.video.in_hblank = rising,
            Gate::Vblank => self.video.in_vblank = rising,
        }
        self.update_timers(time);
    }

    /// Brings the timers up to `now`, and schedules what they do next.
    pub fn update_timers(&mut self, now: Cycles) {
        self.timers.catch_up(now, &self.video, &mut self.intc);
        self.scheduler.set(Event::Timers, self.timers.next_interrupt(&self.video));
        self.schedule_hblank(now);
        self.check_interrupts();
    }

    /// Follows the GS's video mode, which may have changed, and updates the rest.
    pub fn retime_gs(&mut self, now: Cycles) {
        let timing = self.datapath.gs.video_timing();
        if timing != self.video.timing {
            self.video.retime(timing, now);
        }
        self.update_gs(now);
    }

    /// Passes on what the GS has signalled by `now`.
    #[inline]
    pub fn update_gs(&mut self, now: Cycles) {
        self.datapath.gs.advance(now);
        self.pass_on_gs_interrupt();
        self.scheduler.set(Event::Gs, self.datapath.gs.next_event());
        self.schedule_hblank(now);
        self.check_interrupts();
    }

    pub fn pass_on_gs_interrupt(&mut self) {
        if self.datapath.gs.take_interrupt() {
            self.intc.raise(Interrupt::Gs);
        }
    }

    /// Horizontal blanks are events only while someone listens.
    fn schedule_hblank(&mut self, now: Cycles) {
        if !self.scheduler.is_pending(Event::Hblank)
            && (self.datapath.gs.wants_hblank() || self.timers.wants_hblank())
        {
            self.scheduler.set(Event::Hblank, self.video.next_hblank(now));
        }
    }
}
