//! Running microprograms a pair at a time, and macro instructions.

use std::ops::ControlFlow;

use ps2_hw::vu::{LowerInstruction, Pair, Pipe, UpperInstruction};

use super::VuJit;
use super::flags::{FlagUpdate, Writes};
use super::lower::Effect;
use super::pair::DecodedPair;
use super::{DebugBits, Delayed, Registers, Signal, Vu, VuId};
use crate::Cycles;
use crate::base::float::Float;
use ps2_hw::vu::pipeline::{FMAC_STAGES, Landed};

/// What a VU may have around it while it runs.
#[derive(Default)]
pub(crate) struct Surroundings<'a> {
    /// What VU0 finds above its data memory.
    pub vu1: Option<&'a mut Registers>,
    /// A compiler that has served no other unit.
    pub jit: Option<&'a mut VuJit>,
}

impl Vu {
    /// Runs until there is a signal, or until the first branch to finish at or after `until`.
    pub fn run(&mut self, until: Cycles) -> Option<Signal> {
        self.run_with(until, Surroundings::default())
    }

    /// Runs one pair, with its stall.
    pub fn step(&mut self) -> Option<Signal> {
        if self.running { self.step_with(None) } else { None }
    }

    pub(crate) fn run_with(&mut self, until: Cycles, surroundings: Surroundings) -> Option<Signal> {
        let Surroundings { mut vu1, mut jit } = surroundings;
        // Compiled code is looked for where blocks start: not in the middle of one that is still cold.
        let mut may_start_block = true;
        while self.running {
            if let Some(jit) = jit.as_mut().filter(|_| may_start_block)
                && let ControlFlow::Break(signal) = self.run_compiled(jit, until)
            {
                return signal;
            }
            may_start_block = self.next_may_end_block();
            if let ControlFlow::Break(signal) = self.step_within(until, vu1.as_deref_mut()) {
                return signal;
            }
        }
        None
    }

    /// Runs compiled code for as long as there is some, and says whether that ends a [`run`](Self::run).
    #[inline]
    pub(crate) fn run_compiled(&mut self, jit: &mut VuJit, until: Cycles) -> ControlFlow<Option<Signal>> {
        let is_free = self.delayed == Delayed::default() && self.decoded(self.pc).is_plain();
        if is_free { jit.run(self, until) } else { ControlFlow::Continue(()) }
    }

    /// Whether compiled code is worth looking for after the next pair.
    #[inline]
    pub(crate) fn next_may_end_block(&mut self) -> bool {
        self.delayed != Delayed::default() || self.decoded(self.pc).may_end_block(self.id)
    }

    /// Runs one pair of a [`run`](Self::run), and says whether that ends it.
    #[inline]
    pub(crate) fn step_within(
        &mut self,
        until: Cycles,
        vu1: Option<&mut Registers>,
    ) -> ControlFlow<Option<Signal>> {
        let is_delay_slot = self.delayed.is_delay_slot;
        let signal = self.step_with(vu1);
        // The place of a pause depends on the code alone, so that any engine can pause there.
        let pauses = (is_delay_slot || self.pc == 0) && self.now >= until;
        if signal.is_some() || pauses { ControlFlow::Break(signal) } else { ControlFlow::Continue(()) }
    }

    pub(super) fn decoded(&mut self, address: u16) -> DecodedPair {
        let bits = self.micro[usize::from(address)];
        let unit = self.id;
        *self.decoded[usize::from(address)]
            .get_or_insert_with(|| DecodedPair::new(Pair::from_bits(bits), unit))
    }

    #[inline]
    fn step_with(&mut self, vu1: Option<&mut Registers>) -> Option<Signal> {
        let pair = self.decoded(self.pc);
        let stall = self.pipeline.stall(&pair.timing);
        if stall > 0 {
            self.pass(stall);
        }
        let due = std::mem::take(&mut self.delayed);
        let next = due.jump.unwrap_or(self.wrap(self.pc + 1));

        // Both halves read before either writes.
        let (result, mut flags) = self.regs.compute_upper(pair.upper);
        if let Some(register) = pair.timing.quick_write {
            let [a, b, c, _] = self.in_flight.replaced_vi;
            self.in_flight.replaced_vi = [self.regs.vi(register), a, b, c];
        }
        match self.execute_lower(pair.lower, next, vu1) {
            Effect::None => {}
            Effect::Branch(target) => {
                self.delayed.is_delay_slot = true;
                self.delayed.jump = target.map(|target| self.wrap(target));
            }
            Effect::Quotient(quotient) => self.in_flight.q = quotient,
            Effect::P(value) => {
                // The last result may have a cycle to go, in which nothing can read it.
                let last = std::mem::replace(&mut self.in_flight.p, value);
                self.regs.p = if self.pipeline.p_in > 0 { last } else { self.regs.p };
            }
            Effect::SetClip(clip) => {
                flags.writes |= Writes::SET_CLIP;
                flags.set_clip = clip;
            }
            Effect::SetSticky(status) => {
                flags.writes |= Writes::SET_STICKY;
                flags.set_sticky = status;
            }
            Effect::Kick(address) => self.delayed.kick = Some(address),
        }
        self.regs.write_upper(pair.upper, result);
        if pair.bits.upper.i() {
            self.regs.i = Float(pair.bits.lower.into_bits());
        }

        self.shift_flags(flags);
        let landed = self.pipeline.issue(&pair.timing);
        self.land(landed);
        self.hold_until(self.now + Cycles(u64::from(stall) + 1));
        self.pc = next;
        self.signal(&pair, due)
    }

    /// Acts on the pair's own bits, and on what the pair before left `due`.
    #[inline]
    fn signal(&mut self, pair: &DecodedPair, due: Delayed) -> Option<Signal> {
        let bits = pair.bits.upper;
        let halt = DebugBits { d: bits.d() && self.halts_on.d, t: bits.t() && self.halts_on.t };
        let mut stop = due.stop;
        if halt.d || halt.t {
            self.halted_by = halt;
            // A branch's delay slot still runs.
            let when = if pair.lower.row.pipe == Pipe::Branch { &mut self.delayed.stop } else { &mut stop };
            *when = Some(Signal::Halt);
        } else if bits.e() {
            self.delayed.stop = Some(Signal::End);
        }
        // The GIF starts to read after the pair that follows XGKICK.
        let kick = due.kick.or(self.delayed.kick.filter(|_| stop.is_some()));
        if stop.is_some() {
            self.stop();
        }
        kick.map(Signal::Kick).or(stop).or((bits.m() && self.id == VuId::Vu0).then_some(Signal::MBit))
    }

    /// Lets `cycles` pass in which nothing issues.
    pub(super) fn pass(&mut self, cycles: u8) {
        for _ in 0..usize::from(cycles).min(FMAC_STAGES) {
            self.shift_flags(FlagUpdate::default());
        }
        let landed = self.pipeline.idle(cycles);
        self.land(landed);
    }

    /// Lands all that is in flight. The pipeline is left as it was.
    pub(super) fn land_all(&mut self) {
        for update in std::mem::take(&mut self.in_flight.flags).into_iter().rev() {
            self.regs.land_flags(update);
        }
        self.land(Landed { q: self.pipeline.q_in > 0, p: self.pipeline.p_in > 0 });
    }

    #[inline]
    fn shift_flags(&mut self, newest: FlagUpdate) {
        let [young, middle, old] = self.in_flight.flags;
        self.in_flight.flags = [newest, young, middle];
        self.regs.land_flags(old);
    }

    #[inline]
    fn land(&mut self, landed: Landed) {
        if landed.q {
            self.regs.land_quotient(self.in_flight.q);
        }
        if landed.p {
            self.regs.p = self.in_flight.p;
        }
    }

    /// In macro mode every result lands at once; the EE's timing model charges the stalls.
    pub(crate) fn run_macro_upper(&mut self, instruction: UpperInstruction) {
        let (result, flags) = self.regs.compute_upper(instruction);
        self.regs.write_upper(instruction, result);
        self.regs.land_flags(flags);
    }

    pub(crate) fn run_macro_lower(&mut self, instruction: LowerInstruction, vu1: &mut Registers) {
        if let Effect::Quotient(quotient) = self.execute_lower(instruction, 0, Some(vu1)) {
            self.regs.land_quotient(quotient);
        }
    }
}
