//! Speculating that no result is at the ends of the float range, and deoptimising when one is.
//!
//! The host's arithmetic differs from the PS2's only near overflow and underflow. That is rare, and testing each result
//! costs more than working it out. So blocks are compiled in two [`Tier`]s. *Speculative* code tests nothing, and runs
//! for a *window* of up to 4,096 cycles. The host's overflow and underflow flags, which are sticky, and the greatest
//! exponent that was seen then tell whether every result was in range.
//!
//! If one was not, the window is rolled back: the registers from a copy, and data memory from an *undo log* of the
//! stores. *Checked* code then runs it again, tests each result, and calls the reference where it must. A [`Backoff`]
//! keeps a program that often fails from paying for both.

use std::ops::Range;

use super::translate::Translator;
use super::{Context, Jit};
use crate::Cycles;
use crate::base::jit::float::{EXPONENT, Trust, in_lanes};
use crate::base::jit::ir::{Address, Base, IntOp, Lane, Native, Type, Value, Variable, VectorOp};
use crate::base::jit::{Pointers, field, float_mode};
use crate::chips::vu::{VU1_REGISTERS, Vu, VuId};

/// Code comes back at the first branch after so long, so that there is little to undo, and room for its trail.
const WINDOW: Range<Cycles> = Cycles(192)..Cycles(4096);
/// The most that run in a window. Branches lie at most a whole micro memory apart.
pub(super) const MOST_PAIRS: usize = WINDOW.end.0 as usize + 2 * (VuId::Vu1.memory_bytes() / 8);

const EXPONENTS: Variable = Variable::new(Base::Context, field!(Context, exponents), Type::Vector);
const OFFSETS: Variable = Variable::new(Base::Context, field!(Context, offsets), Type::U32);
const NEXT_UNDO: Variable = Variable::new(Base::Context, field!(Context, next_undo), Type::U64);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Tier {
    Speculative,
    Checked,
}

/// What a store replaced.
#[derive(Clone, Copy, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct UndoEntry {
    old: u128,
    /// In bytes.
    offset: u32,
}

/// Chooses the tier and the window. Each failure halves the window and doubles the time spent in checked code, and
/// success slowly undoes both.
pub(super) struct Backoff {
    window: Cycles,
    /// How long to run checked code for after the next failure.
    penalty: Cycles,
    /// When it runs now. A debugger may take the clock back to before that.
    checked: Range<Cycles>,
}

impl Backoff {
    const LONGEST_PENALTY: Cycles = Cycles(1 << 18);
    /// The window grows by a cycle for so many that succeed.
    const GROWTH: u64 = 32;

    /// On a host whose flags cannot be trusted, all code is checked.
    pub fn new(trust: Trust) -> Self {
        let checked = Cycles(0)..if trust == Trust::Flags { Cycles(0) } else { Cycles::NEVER };
        Self { window: WINDOW.end, penalty: WINDOW.start, checked }
    }

    pub fn tier(&self, now: Cycles) -> Tier {
        if self.checked.contains(&now) { Tier::Checked } else { Tier::Speculative }
    }

    fn limit(&self, now: Cycles) -> Cycles {
        if self.checked.contains(&now) { self.checked.end.min(now + WINDOW.end) } else { now + self.window }
    }

    fn succeeded(&mut self, time: Cycles) {
        self.window = (self.window + Cycles(time.0 / Self::GROWTH)).min(WINDOW.end);
        self.penalty = (self.penalty - time).max(WINDOW.start);
    }

    fn failed(&mut self, now: Cycles) {
        self.window = Cycles(self.window.0 / 2).max(WINDOW.start);
        self.checked = now..now + self.window.max(self.penalty);
        self.penalty = (self.penalty * 2).min(Self::LONGEST_PENALTY);
    }
}

impl Jit {
    /// Runs `code`, which is of the backoff's present tier, and what is linked to it. Returns the exit that it took; or
    /// `None` if it was rolled back.
    pub(super) fn run_window(&mut self, code: Native, vu: &mut Vu, until: Cycles) -> Option<u32> {
        let start = vu.now;
        let until = until.min(self.backoff.limit(start));
        if self.backoff.tier(start) == Tier::Checked {
            self.enter(code, vu, until);
            return Some(self.keep_window());
        }

        let registers = vu.regs.clone();
        let in_flight = vu.in_flight.clone();
        let pc = vu.pc;
        let first_undo = self.undo_log.as_mut_ptr().expose_provenance();
        let context = &mut self.runtime.data.context;
        context.exponents = [0; 4];
        context.offsets = 0;
        context.next_undo = first_undo;
        let was_out_of_range = self.enter(code, vu, until);
        let Context { exponents, offsets, next_undo, .. } = self.runtime.data.context;
        let has_reached_vu1 = offsets & (u32::from(VU1_REGISTERS) * size_of::<u128>() as u32) != 0;
        if !was_out_of_range && !exponents.contains(&EXPONENT) && !has_reached_vu1 {
            self.backoff.succeeded(vu.now - start);
            return Some(self.keep_window());
        }

        let stores = (next_undo - first_undo) / size_of::<UndoEntry>();
        for store in self.undo_log[..stores].iter().rev() {
            vu.data[store.offset as usize / size_of::<u128>()] = store.old;
        }
        vu.regs = registers;
        vu.in_flight = in_flight;
        vu.pc = pc;
        vu.now = start;
        self.backoff.failed(start);
        None
    }

    /// Returns the exit that it took.
    fn keep_window(&mut self) -> u32 {
        let context = &self.runtime.data.context;
        if let Some(trail) = &mut self.trail {
            trail.keep_window(context);
        }
        context.exit
    }

    /// Returns whether the host says that a result was out of range.
    fn enter(&mut self, code: Native, vu: &mut Vu, until: Cycles) -> bool {
        self.runtime.data.frame.clock = vu.now.0.wrapping_sub(until.0) as i64;
        if let Some(trail) = &mut self.trail {
            trail.start_window(&mut self.runtime.data.context);
        }
        self.runtime.data.context.micro = vu.micro.as_ptr().expose_provenance();
        let memory = vu.data.as_mut_ptr().cast();
        let state = std::ptr::from_mut(vu);
        self.runtime.data.context.vu = state.expose_provenance();
        let pointers = Pointers { state: state.cast(), peer: std::ptr::null_mut(), memory };
        // SAFETY: `code` and every link are from this runtime since it was last cleared, and were compiled for this
        // unit, whose data memory they address under its own mask. A pair stores once at most, so `until` keeps it within
        // `undo_log` and the room that the trail has made.
        let was_out_of_range = float_mode::watch(|| unsafe { self.runtime.run(code, pointers) });
        let data = &mut *self.runtime.data;
        vu.now = Cycles(until.0.wrapping_add_signed(data.frame.clock));
        let entry = std::mem::take(&mut data.context.excess);
        vu.in_flight.q.value = data.frame.finish_division(vu.in_flight.q.value, entry);
        was_out_of_range
    }
}

impl Translator<'_> {
    pub fn is_speculative(&self) -> bool {
        self.key.tier == Tier::Speculative
    }

    /// Keeps the greatest exponents that results have had.
    pub fn record_exponents(&mut self, result: Value, lanes: u8) {
        let exponents = self.b.binary(VectorOp::And, result, in_lanes(lanes, EXPONENT));
        let greatest = self.b.binary(VectorOp::Max(Lane::Word), EXPONENTS, exponents);
        self.b.set(EXPONENTS, greatest);
    }

    /// Adds to the undo log that a store replaces `old`, at an offset in data memory.
    pub fn log_store(&mut self, offset: Value, old: Value) {
        let entry = self.b.get(NEXT_UNDO);
        self.b.store(Type::Vector, Address::pointer(entry, field!(UndoEntry, old)), old);
        self.b.store(Type::U32, Address::pointer(entry, field!(UndoEntry, offset)), offset);
        let next = self.b.double(IntOp::Add, entry, size_of::<UndoEntry>() as u32);
        self.b.set(NEXT_UNDO, next);
    }

    /// VU0's code also speculates that it stays in its own memory. This fails the window if an offset, before it is
    /// wrapped, is that of one of VU1's registers.
    pub fn require_own_memory(&mut self, offset: Value) {
        let offsets = self.b.word(IntOp::Or, OFFSETS, offset);
        self.b.set(OFFSETS, offsets);
    }
}
