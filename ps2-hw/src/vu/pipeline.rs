//! When pairs issue and results land: the one model of a VU's pipelines.
//!
//! No value plays a part, so code can be timed before it runs. The emulator's interpreter steps this model, its
//! compiler keys blocks on it, and the assembler schedules by it.
//!
//! This module is public only for xgkick's own crates.

use super::{
    Access, Fields, LowerInstruction, LowerOp, Pipe, Resources, Row, UpperInstruction, VfAccess, VfReg, ViReg,
};

/// A result lands four cycles after issue, so it is in flight for the next three.
pub const FMAC_STAGES: usize = 3;
/// The cycles over which a branch can look past integer writes.
pub const CHAIN: usize = 4;

/// Fields of VF registers, and VI registers, a bit each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct RegisterSet {
    /// Sixteen registers to a word.
    vf: [u64; 2],
    vi: u16,
}

impl RegisterSet {
    fn of(
        vf: impl IntoIterator<Item = Option<VfAccess>>,
        vi: impl IntoIterator<Item = Option<ViReg>>,
    ) -> Self {
        let mut set = Self::default();
        for VfAccess { register, fields } in vf.into_iter().flatten() {
            set.vf[register.index() / 16] |= u64::from(fields.into_bits()) << (4 * (register.index() % 16));
        }
        for register in vi.into_iter().flatten() {
            set.vi |= 1 << register.index();
        }
        set
    }

    #[inline]
    pub fn intersects(&self, other: &Self) -> bool {
        (self.vf[0] & other.vf[0]) | (self.vf[1] & other.vf[1]) | u64::from(self.vi & other.vi) != 0
    }

    #[inline]
    fn intersection(&self, other: &Self) -> Self {
        Self { vf: [self.vf[0] & other.vf[0], self.vf[1] & other.vf[1]], vi: self.vi & other.vi }
    }

    fn union(&self, other: &Self) -> Self {
        Self { vf: [self.vf[0] | other.vf[0], self.vf[1] | other.vf[1]], vi: self.vi | other.vi }
    }

    #[inline]
    pub fn fields_of(&self, register: VfReg) -> Fields {
        Fields::from_bits((self.vf[register.index() / 16] >> (4 * (register.index() % 16))) as u8)
    }

    #[inline]
    pub fn has_vi(&self, register: ViReg) -> bool {
        self.vi >> register.index() & 1 != 0
    }

    /// The VF registers of which it has any field, the lowest first.
    #[inline]
    pub fn vf_registers(self) -> impl DoubleEndedIterator<Item = VfReg> {
        (0..32).map(VfReg::from_bits).filter(move |&register| !self.fields_of(register).is_empty())
    }

    #[inline]
    pub fn vi_registers(self) -> impl DoubleEndedIterator<Item = ViReg> {
        (0..16).map(ViReg::from_bits).filter(move |&register| self.has_vi(register))
    }
}

/// A unit that works on one instruction at a time, for many cycles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SlowUnit {
    /// Its result is Q.
    Divider,
    /// Its result is P.
    Efu,
}

impl Row {
    /// Unlike other integer results, a flag test's is ready for a branch in the next pair.
    #[doc(hidden)]
    pub fn is_flag_test(&self) -> bool {
        self.reads.intersects(Resources::MAC | Resources::STATUS | Resources::CLIP)
    }
}

impl LowerOp {
    /// Unlike other integer results, a load's takes the whole pipeline.
    #[doc(hidden)]
    pub fn is_integer_load(self) -> bool {
        matches!(self, Self::Ilw | Self::Ilwr)
    }
}

/// All that the pipelines need to know of a pair.
#[derive(Clone, Copy, Debug)]
pub struct PairTiming {
    reads: RegisterSet,
    /// The results that take the whole FMAC pipeline to land.
    slow_writes: RegisterSet,
    /// An integer result that the next pair sees, unless it branches on it.
    pub quick_write: Option<ViReg>,
    /// The unit that must be free before it issues.
    pub waits_for: Option<SlowUnit>,
    /// The unit that it sets going, and the cycles until that one's result lands.
    starts: Option<(SlowUnit, u8)>,
    /// Both halves write one register. The lower's result is then lost, whatever its fields.
    pub loses_lower_result: bool,
}

impl PairTiming {
    /// A half that is `None` does nothing.
    pub fn new(upper: Option<UpperInstruction>, lower: Option<LowerInstruction>) -> Self {
        let op = lower.map_or(LowerOp::Nop, |lower| lower.op);
        let row = op.row();
        let above = upper.map_or(Access::default(), |upper| upper.access());
        let below = lower.map_or(Access::default(), |lower| lower.access());
        let loses_lower_result =
            above.vf_write.zip(below.vf_write).is_some_and(|(a, b)| a.register == b.register);
        let vf_writes = [above.vf_write, below.vf_write.filter(|_| !loses_lower_result)];
        let is_quick = !op.is_integer_load() && !row.is_flag_test() && row.pipe != Pipe::Branch;
        let started = match row.pipe {
            Pipe::Fdiv => Some(SlowUnit::Divider),
            Pipe::Efu => Some(SlowUnit::Efu),
            _ => None,
        };
        Self {
            reads: RegisterSet::of(above.vf_reads.into_iter().chain(below.vf_reads), below.vi_reads),
            slow_writes: RegisterSet::of(vf_writes, [below.vi_write.filter(|_| op.is_integer_load())]),
            quick_write: below.vi_write.filter(|_| is_quick),
            waits_for: match op {
                LowerOp::Waitq => Some(SlowUnit::Divider),
                LowerOp::Waitp => Some(SlowUnit::Efu),
                _ => started,
            },
            starts: started.map(|unit| (unit, row.latency)),
            loses_lower_result,
        }
    }
}

/// The state as the next pair is about to issue.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Pipeline {
    /// What the pairs issued one, two and three cycles ago have yet to write.
    pub writes: [RegisterSet; FMAC_STAGES],
    /// Cycles until Q lands; 0 if none is on its way.
    pub q_in: u8,
    pub p_in: u8,
    /// The integer register that was written in each of the last cycles, the latest first.
    integer_writes: [Option<ViReg>; CHAIN],
}

/// What landed while some cycles passed.
#[derive(Clone, Copy)]
pub struct Landed {
    pub q: bool,
    pub p: bool,
}

impl Pipeline {
    /// How long `pair` has to wait.
    #[inline]
    pub fn stall(&self, pair: &PairTiming) -> u8 {
        let youngest = self.writes.iter().position(|writes| writes.intersects(&pair.reads));
        youngest.map_or(0, |age| (FMAC_STAGES - age) as u8).max(self.stall_for_unit(pair))
    }

    /// How long `pair` has to wait for the divider or the EFU.
    #[inline]
    pub fn stall_for_unit(&self, pair: &PairTiming) -> u8 {
        match pair.waits_for {
            Some(SlowUnit::Divider) => self.q_in,
            // The EFU comes free a cycle before its result lands.
            Some(SlowUnit::Efu) => self.p_in.saturating_sub(1),
            None => 0,
        }
    }

    /// The operands that hold `pair` up for the whole of its `stall`, which must not be 0.
    #[inline]
    pub fn late_operands(&self, pair: &PairTiming, stall: u8) -> RegisterSet {
        let age = FMAC_STAGES.checked_sub(stall.into());
        age.map_or(RegisterSet::default(), |age| self.writes[age].intersection(&pair.reads))
    }

    /// Lets `cycles` pass in which nothing issues.
    #[inline]
    pub fn idle(&mut self, cycles: u8) -> Landed {
        for _ in 0..usize::from(cycles).min(FMAC_STAGES) {
            self.shift(RegisterSet::default());
        }
        for _ in 0..usize::from(cycles).min(CHAIN) {
            self.note_integer_write(None);
        }
        self.count_down(cycles)
    }

    /// Issues `pair` without waiting, and lets its cycle pass.
    #[inline]
    pub fn issue(&mut self, pair: &PairTiming) -> Landed {
        match pair.starts {
            Some((SlowUnit::Divider, latency)) => self.q_in = latency,
            Some((SlowUnit::Efu, latency)) => self.p_in = latency,
            None => {}
        }
        self.note_integer_write(pair.quick_write);
        self.shift(pair.slow_writes);
        self.count_down(1)
    }

    /// How many integer writes back the value of `register` is that a branch would see, if it is not the latest.
    ///
    /// On a console, a branch straight after a write sees what was there before the earliest write of the last
    /// four cycles.
    #[inline]
    pub fn branch_lag(&self, register: ViReg) -> Option<usize> {
        if self.integer_writes[0] != Some(register) {
            return None;
        }
        let earliest = self.integer_writes.iter().rposition(|&written| written == Some(register))?;
        Some(self.integer_writes[..earliest].iter().flatten().count())
    }

    /// From now on, no branch looks past the writes so far.
    pub fn forget_integer_writes(&mut self) {
        self.integer_writes = [None; CHAIN];
    }

    /// The state in which each result lands as late as it does in either, for code that two paths lead to. It has no
    /// integer writes. Two results of this are equal if they stall all code alike.
    pub fn latest_of(&self, other: &Self) -> Self {
        // A register that lands late holds a reader up in the cycles before that, too.
        let mut pending = RegisterSet::default();
        let writes = core::array::from_fn(|age| {
            pending = pending.union(&self.writes[age]).union(&other.writes[age]);
            pending
        });
        Self { writes, q_in: self.q_in.max(other.q_in), p_in: self.p_in.max(other.p_in), ..Self::default() }
    }

    #[inline]
    fn note_integer_write(&mut self, register: Option<ViReg>) {
        let [a, b, c, _] = self.integer_writes;
        self.integer_writes = [register, a, b, c];
    }

    #[inline]
    fn shift(&mut self, newest: RegisterSet) {
        self.writes = [newest, self.writes[0], self.writes[1]];
    }

    #[inline]
    fn count_down(&mut self, cycles: u8) -> Landed {
        let landed = Landed { q: (1..=cycles).contains(&self.q_in), p: (1..=cycles).contains(&self.p_in) };
        self.q_in = self.q_in.saturating_sub(cycles);
        self.p_in = self.p_in.saturating_sub(cycles);
        landed
    }
}
