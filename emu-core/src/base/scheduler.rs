//! What is to happen next, and when.
//!
//! An *event* is something that a device does at a known time. The EE runs in *slices*: it goes from block to block
//! until the next event is due, and only between slices are events handled and interrupts taken.

use crate::Cycles;

/// Each event is pending at most once. Those due at the same moment happen in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Event {
    /// DMA, VIF, VU and GIF are due to catch up.
    Datapath,
    /// The GS reaches a FINISH.
    Gs,
    Hblank,
    HblankEnd,
    /// The GS starts its vertical sync, a few lines into the blank.
    Vsync,
    VblankEnd,
    Timers,
    /// COP0's Count reaches Compare.
    Compare,
    Iop,
    Alarm,
    VblankStart,
}

impl Event {
    const ALL: [Self; 11] = [
        Self::Datapath,
        Self::Gs,
        Self::Hblank,
        Self::HblankEnd,
        Self::Vsync,
        Self::VblankEnd,
        Self::Timers,
        Self::Compare,
        Self::Iop,
        Self::Alarm,
        Self::VblankStart,
    ];
}

#[derive(Clone)]
pub(crate) struct Scheduler {
    times: [Cycles; Event::ALL.len()],
    /// When the EE next looks for events and interrupts.
    pub slice_end: Cycles,
    /// When a debugger wants the machine back. The guest cannot tell.
    pub pause: Cycles,
    /// The earlier of those two. The EE starts no block at or after it.
    pub deadline: Cycles,
    /// No device register that the EE has read since this was last reset can change before this time, except at an
    /// event or an interrupt. A polling loop skips ahead to it.
    pub steady_until: Cycles,
    /// What is left of a wait that reached `pause`.
    pub paused_wait: Option<EeWait>,
}

/// A wait of the EE's, while it sleeps, polls or is stalled.
#[derive(Clone, Copy)]
pub(crate) struct EeWait {
    pub start: Cycles,
    pub end: Cycles,
    /// INTC's causes at the start. A new one ends the wait early.
    pub raised: u16,
}

impl Default for Scheduler {
    fn default() -> Self {
        let times = [Cycles::NEVER; Event::ALL.len()];
        Self {
            times,
            slice_end: Cycles(0),
            pause: Cycles::NEVER,
            deadline: Cycles(0),
            steady_until: Cycles::NEVER,
            paused_wait: None,
        }
    }
}

impl Scheduler {
    /// Schedules `event`, or cancels it if there is no `time`.
    pub fn set(&mut self, event: Event, time: impl Into<Option<Cycles>>) {
        let time = time.into().unwrap_or(Cycles::NEVER);
        self.times[event as usize] = time;
        self.slice_end = self.slice_end.min(time);
        self.deadline = self.deadline.min(time);
    }

    pub fn is_pending(&self, event: Event) -> bool {
        self.times[event as usize] != Cycles::NEVER
    }

    /// Makes the EE look for interrupts at the end of its block.
    pub fn end_slice(&mut self) {
        self.slice_end = Cycles(0);
        self.deadline = Cycles(0);
    }

    /// Starts a slice that lasts until the next event.
    pub fn start_slice(&mut self) {
        self.slice_end = self.next();
        self.deadline = self.slice_end.min(self.pause);
    }

    /// Starts the next slice, unless an event is due by `now`, or someone has ended this one or wants the machine back.
    pub fn renew_slice(&mut self, now: Cycles) -> bool {
        let is_free = self.deadline != Cycles(0) && now < self.next().min(self.pause);
        if is_free {
            self.start_slice();
        }
        is_free
    }

    /// The EE has read a register that may change at `time`.
    pub fn may_change_at(&mut self, time: Cycles) {
        self.steady_until = self.steady_until.min(time);
    }

    pub fn next(&self) -> Cycles {
        self.times.into_iter().fold(Cycles::NEVER, Cycles::min)
    }

    /// The next event other than the datapath's, which a waiting EE drives itself.
    pub fn next_timed(&self) -> Cycles {
        self.times[Event::Datapath as usize + 1..].iter().copied().fold(Cycles::NEVER, Cycles::min)
    }

    /// Removes the earliest event that is due by `now`.
    pub fn take_due(&mut self, now: Cycles) -> Option<(Event, Cycles)> {
        let time = Some(self.next()).filter(|&time| time <= now)?;
        let event = Event::ALL.into_iter().find(|&event| self.times[event as usize] == time)?;
        self.times[event as usize] = Cycles::NEVER;
        Some((event, time))
    }
}
