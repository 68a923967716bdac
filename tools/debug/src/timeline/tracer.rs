//! Numbering a stride's steps, and showing those in a range to a visitor.

use std::ops::{ControlFlow, RangeInclusive};

use emu_core::debug::{Effect, Scene, Step, Watcher};
use xgkick_inspect::edit::Edit;
use xgkick_inspect::processor::Processor;

use super::moment::{Moment, TraceEvent};

/// A search through a range of moments.
pub trait Visitor: 'static {
    /// The processors whose steps it needs. With none, it sees only boundaries and the machine runs at full speed.
    /// To see effects, it must name the EE.
    fn units(&self) -> Vec<Processor> {
        Processor::ALL.into()
    }

    /// Of the EE's steps, it also needs those at these addresses. The machine runs at full speed between them.
    fn ee_addresses(&self) -> Vec<u32> {
        Vec::new()
    }

    fn wants_steps(&self) -> bool {
        !self.units().is_empty() || !self.ee_addresses().is_empty()
    }

    /// A `Break` ends the search.
    fn visit(&mut self, moment: Moment, event: TraceEvent, scene: &mut Scene) -> ControlFlow<()>;

    /// A memory access, a DMA tag, a VIF code or the like, since the last event.
    fn effect(&mut self, _effect: Effect) {}

    /// The user changed something just before the next event.
    fn edited(&mut self) {}

    /// The lines that it has for the user so far.
    fn take_messages(&mut self) -> Vec<String> {
        Vec::new()
    }
}

/// Looks for nothing.
impl Visitor for () {
    fn units(&self) -> Vec<Processor> {
        Vec::new()
    }

    fn visit(&mut self, _: Moment, _: TraceEvent, _: &mut Scene) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }
}

/// Watches the machine for a visitor. It counts the steps, and makes the user's edits as their moments come.
pub struct Tracer<S> {
    pub visitor: S,
    range: RangeInclusive<Moment>,
    /// Whether the machine is to halt at the end of the range.
    halts: bool,
    now: Moment,
    /// This stride's edits, each with its step.
    pub edits: Vec<(u32, Edit)>,
    /// The last event that the visitor saw, once it has seen all that it will.
    pub last: Option<TraceEvent>,
}

impl<S: Visitor> Tracer<S> {
    pub fn new(visitor: S, range: RangeInclusive<Moment>) -> Self {
        Self { visitor, now: *range.start(), range, halts: false, edits: Vec::new(), last: None }
    }

    pub fn halting(self) -> Self {
        Self { halts: true, ..self }
    }

    /// Goes back to the start of a stride.
    pub fn rewind(&mut self, stride: u64) {
        self.now = Moment::boundary(stride);
    }

    fn is_looking(&self) -> bool {
        self.last.is_none() && self.now >= *self.range.start()
    }

    #[inline]
    pub fn see(&mut self, event: TraceEvent, scene: &mut Scene) {
        for index in 0..self.edits.len() {
            if self.edits[index].0 == self.now.step {
                self.edits[index].1.apply(scene);
                self.visitor.edited();
            }
        }
        if self.is_looking()
            && (self.visitor.visit(self.now, event, scene).is_break() || self.now >= *self.range.end())
        {
            self.last = Some(event);
        }
    }
}

impl<S: Visitor> Watcher for Tracer<S> {
    fn step(&mut self, step: Step, scene: &mut Scene) -> ControlFlow<()> {
        self.now.step += 1;
        self.see(TraceEvent::Step(step), scene);
        if self.halts && self.last.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    fn effect(&mut self, effect: Effect) {
        if self.is_looking() {
            self.visitor.effect(effect);
        }
    }
}
