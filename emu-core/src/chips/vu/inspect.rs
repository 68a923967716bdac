//! The pipelines, as a debugger shows them.

use std::fmt;

use ps2_hw::vu::pipeline::{Pipeline, SlowUnit};
use ps2_hw::vu::{Fields, Pair, VfReg, ViReg};

use super::flags::Writes;
use super::{DecodedPair, FMAC_STAGES, Vu};
use crate::{Cycles, Float};

/// What a stalled pair waits for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Awaited {
    Vf(VfReg),
    Vi(ViReg),
    /// The divider.
    Q,
    /// The EFU.
    P,
}

impl Awaited {
    /// One of the things that make `pair` wait for as long as its `stall`.
    pub(super) fn by(pair: &DecodedPair, pipeline: &Pipeline, stall: u8) -> Self {
        let operands = pipeline.late_operands(&pair.timing, stall);
        let vf = operands.vf_registers().next().map(Self::Vf);
        let operand = vf.or_else(|| operands.vi_registers().next().map(Self::Vi));
        operand.unwrap_or(if pair.timing.waits_for == Some(SlowUnit::Efu) { Self::P } else { Self::Q })
    }
}

impl fmt::Display for Awaited {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Vf(register) => register.fmt(f),
            Self::Vi(register) => register.fmt(f),
            Self::Q => f.write_str("Q"),
            Self::P => f.write_str("P"),
        }
    }
}

/// Something that an earlier pair has set going.
///
/// VF and VI registers hold their results from the start here, since nothing can read them sooner.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Pending {
    Vf(VfReg, Fields),
    Vi(ViReg),
    Q(Float),
    P(Float),
    MacFlags,
    ClipFlags,
    /// A branch to this pair.
    Jump(u16),
    /// XGKICK of this quadword.
    Kick(u16),
    End,
}

impl Vu {
    /// When its latest program started.
    ///
    /// Public only for xgkick's own crates.
    #[doc(hidden)]
    pub fn started_at(&self) -> Cycles {
        self.started_at
    }

    /// How many cycles the next pair will wait, and for what.
    pub fn stall(&self) -> Option<(u8, Awaited)> {
        self.stall_of(&DecodedPair::new(Pair::from_bits(self.micro[usize::from(self.pc)]), self.id))
    }

    /// The same for `pair`, if it were next.
    #[inline]
    pub(crate) fn stall_of(&self, pair: &DecodedPair) -> Option<(u8, Awaited)> {
        let cycles = self.pipeline.stall(&pair.timing);
        (cycles > 0).then(|| (cycles, Awaited::by(pair, &self.pipeline, cycles)))
    }

    /// Lets up to `cycles` of the next pair's stall pass.
    ///
    /// Public only for xgkick's own crates.
    #[doc(hidden)]
    pub fn sit_out(&mut self, cycles: u8) {
        let cycles = cycles.min(self.stall().map_or(0, |(stall, _)| stall));
        if cycles > 0 {
            self.pass(cycles);
            self.hold_until(self.now + Cycles(cycles.into()));
        }
    }

    /// What is in flight, and in how many cycles it lands, the soonest first.
    pub fn pending(&self) -> Vec<(Pending, u8)> {
        let mut pending = Vec::new();
        for (age, (writes, flags)) in self.pipeline.writes.iter().zip(self.in_flight.flags).enumerate() {
            let vf = writes.vf_registers().map(|vf| Pending::Vf(vf, writes.fields_of(vf)));
            let vi = writes.vi_registers().map(Pending::Vi);
            let mac = flags.writes.intersects(Writes::MAC | Writes::SET_STICKY).then_some(Pending::MacFlags);
            let clip = flags.writes.intersects(Writes::CLIP | Writes::SET_CLIP).then_some(Pending::ClipFlags);
            pending.extend(vf.chain(vi).chain(mac).chain(clip).map(|what| (what, (FMAC_STAGES - age) as u8)));
        }
        let (q, p) = (Pending::Q(self.in_flight.q.value), Pending::P(self.in_flight.p));
        pending.extend(
            [(q, self.pipeline.q_in), (p, self.pipeline.p_in)].into_iter().filter(|&(_, left)| left > 0),
        );
        let delayed = [
            self.delayed.jump.map(Pending::Jump),
            self.delayed.kick.map(Pending::Kick),
            self.delayed.stop.map(|_| Pending::End),
        ];
        let after_next_pair = 1 + self.stall().map_or(0, |(stall, _)| stall);
        pending.extend(delayed.into_iter().flatten().map(|what| (what, after_next_pair)));
        pending.sort_by_key(|&(_, cycles)| cycles);
        pending
    }

    /// A copy without the decoded pairs, which are most of its size.
    pub(crate) fn save(&mut self) -> Self {
        let decoded = std::mem::take(&mut self.decoded);
        let saved = self.clone();
        self.decoded = decoded;
        saved
    }

    pub(crate) fn restore(&mut self, saved: &Self) {
        // A version must never come round again: compiled code is known by it.
        let micro_version = self.micro_version + u64::from(self.micro != saved.micro);
        *self = Self { micro_version, decoded: vec![None; saved.micro.len()], ..saved.clone() };
    }
}
