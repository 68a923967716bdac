//! Showing a range of moments to a [`Visitor`], forwards or backwards.

use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

use emu_core::{Cycles, Machine};
use xgkick_inspect::processor::Processor;

use super::moment::Moment;
use super::replay::Timeline;
use super::tracer::{Tracer, Visitor};

/// Tracing is slow. When a scan has met nothing that it wants for this much host time, it stops tracing until one of its
/// processors runs again, or the EE comes to one of its addresses.
const FAST_FORWARD_AFTER: Duration = Duration::from_millis(50);
/// How often a scan asks whether the user wants to stop it.
const POLL_INTERVAL: Duration = Duration::from_millis(20);
/// A backward scan reads this many strides at a time, at most.
const LONGEST_WINDOW: u64 = 512;

/// Why a scan is over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScanEnd {
    /// The visitor has seen enough, or all of its range.
    Done,
    /// It met the end of the run, or the start of history, here.
    Edge(Moment),
    Interrupted(Moment),
}

impl Timeline {
    /// Shows `visitor` the moments in `range`, until it has seen enough.
    pub fn scan<S: Visitor>(
        &mut self,
        range: RangeInclusive<Moment>,
        visitor: S,
    ) -> anyhow::Result<(S, ScanEnd)> {
        self.scan_until(range, visitor, |_| false)
    }

    /// Runs on at full speed until the machine `is_far_enough`, the run ends, or the user stops it.
    pub fn run_until(&mut self, is_far_enough: impl FnMut(&Machine) -> bool) -> anyhow::Result<Moment> {
        self.scan_until(Moment::boundary(self.state.stride)..=Moment::NEVER, (), is_far_enough)?;
        Ok(Moment::boundary(self.state.stride))
    }

    /// A [`scan`](Self::scan) that also asks, at each boundary, whether the machine `is_far_enough`.
    fn scan_until<S: Visitor>(
        &mut self,
        range: RangeInclusive<Moment>,
        visitor: S,
        mut is_far_enough: impl FnMut(&Machine) -> bool,
    ) -> anyhow::Result<(S, ScanEnd)> {
        let is_open_ended = *range.end() == Moment::NEVER;
        self.seek(range.start().stride.max(self.start().stride));
        let units = visitor.units();
        let wants_steps = visitor.wants_steps();
        self.debuggee.machine().set_tripwires(&visitor.ee_addresses());
        let mut tracer = Tracer::new(visitor, range);
        let mut last_poll = Instant::now();
        let mut last_activity = Instant::now();
        let end = loop {
            let stride = self.state.stride;
            let here = Moment::boundary(stride);
            // A long run must be free to forget its distant past.
            if is_open_ended {
                self.needed = stride;
            }
            self.visit_boundary(&mut tracer);
            if tracer.last.is_some() || is_far_enough(self.debuggee.machine()) {
                break ScanEnd::Done;
            } else if self.ending_at(here).is_some() {
                break ScanEnd::Edge(here);
            } else if self.user_wants_stop(&mut last_poll) {
                break ScanEnd::Interrupted(here);
            }

            let is_fast_forwarding =
                !units.contains(&Processor::Ee) && last_activity.elapsed() > FAST_FORWARD_AFTER;
            self.debuggee.machine().take_trip();
            tracer = self.take_stride(tracer, wants_steps && !is_fast_forwarding);
            if self.debuggee.machine().take_trip() || self.last_active(&units) == Some(stride) {
                // Something wanted ran in a stride that was not traced, so that stride is run again.
                if is_fast_forwarding && tracer.edits.is_empty() {
                    self.seek(stride);
                    tracer = self.take_stride(tracer, true);
                }
                last_activity = Instant::now();
            }
            self.deliver_messages(&mut tracer.visitor);
            if tracer.last.is_some() {
                break ScanEnd::Done;
            }
            self.commit()?;
        };
        self.deliver_messages(&mut tracer.visitor);
        Ok((tracer.visitor, end))
    }

    /// Scans ever earlier and longer windows before `until`, back to stride `earliest`.
    ///
    /// Each window is scanned forwards by a visitor of its own, which `make_visitor` makes from the window's last
    /// moment. That moment is also the first of the window after it. `is_enough` then takes the visitor, and says
    /// whether to stop.
    pub fn scan_back<S: Visitor>(
        &mut self,
        mut until: Moment,
        earliest: u64,
        make_visitor: impl Fn(Moment) -> S,
        mut is_enough: impl FnMut(S) -> bool,
    ) -> anyhow::Result<ScanEnd> {
        let earliest = Moment::boundary(earliest).max(self.start());
        let mut length = u64::from(until.step == 0);
        let mut last_poll = Instant::now();
        self.needed = earliest.stride;
        while until > earliest {
            let from = Moment::boundary(until.stride.saturating_sub(length)).max(earliest);
            let visitor = make_visitor(until);
            let units = visitor.units();
            // A search of the VUs or the IOP alone can skip the strides in which they did not run.
            let skips =
                !units.is_empty() && !units.contains(&Processor::Ee) && visitor.ee_addresses().is_empty();
            self.seek(from.stride);
            let last_active = self.last_active(&units);
            let (visitor, end) = self.scan(from..=until, visitor)?;
            if let ScanEnd::Interrupted(_) = end {
                return Ok(end);
            } else if is_enough(visitor) {
                return Ok(ScanEnd::Done);
            } else if self.user_wants_stop(&mut last_poll) {
                return Ok(ScanEnd::Interrupted(from));
            }
            until = if skips { Moment::boundary(last_active.map_or(0, |stride| stride + 1)) } else { from };
            length = (4 * length).clamp(1, LONGEST_WINDOW);
        }
        Ok(ScanEnd::Edge(earliest))
    }

    /// Like a short [`scan`](Self::scan), but it commits nothing, and the user cannot stop it.
    pub fn peek<S: Visitor>(&mut self, range: RangeInclusive<Moment>, visitor: S) -> S {
        self.seek(range.start().stride);
        let mut tracer = Tracer::new(visitor, range);
        loop {
            self.visit_boundary(&mut tracer);
            // Whether the run ends at a stop is known only once that stride is committed, so go no further.
            let is_uncommitted = self.state.stride > self.committed
                && (self.state.stop.is_some() || !self.state.output.notices.is_empty());
            if tracer.last.is_some()
                || is_uncommitted
                || self.ending_at(Moment::boundary(self.state.stride)).is_some()
            {
                return tracer.visitor;
            }
            tracer = self.take_stride(tracer, true);
        }
    }

    /// Shows `visitor` the effects that would follow `moment` if the EE stood still: for `time`, or until it has enough.
    pub fn look_ahead<S: Visitor>(
        &mut self,
        moment: Moment,
        time: Cycles,
        visitor: S,
        has_enough: impl Fn(&S) -> bool,
    ) -> S {
        const PIECE: Cycles = Cycles(1 << 14);
        self.show(moment);
        self.forget_shown();
        let mut tracer = Tracer::new(visitor, moment..=Moment::NEVER);
        for _ in 0..time.0 / PIECE.0 {
            if !has_enough(&tracer.visitor) {
                tracer = self.debuggee.machine().look_ahead(PIECE, tracer);
            }
        }
        tracer.visitor
    }

    /// The last stride, before the machine's present one, in which any of `units` ran.
    fn last_active(&self, units: &[Processor]) -> Option<u64> {
        units.iter().filter_map(|unit| self.state.last_active[unit.index()]).max()
    }

    fn user_wants_stop(&self, last_poll: &mut Instant) -> bool {
        if last_poll.elapsed() <= POLL_INTERVAL {
            return false;
        }
        *last_poll = Instant::now();
        self.frontend.borrow_mut().wants_stop()
    }

    fn deliver_messages(&self, visitor: &mut impl Visitor) {
        for message in visitor.take_messages() {
            self.frontend.borrow_mut().say(message.into());
        }
    }
}
