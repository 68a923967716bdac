//! Lazy flags: which have to be worked out, and landing them.
//!
//! Most MAC flags are overwritten before anything reads them. All that such a result can still do is set sticky
//! flags: zero and sign, which are soon set for good, and underflow and overflow, which take the slow path.
//!
//! Of the rest, most are wanted only in case the next trace reads them. Speculative code keeps the result instead, and
//! works its flags out when they are read.

use ps2_hw::vu::control::{Conditions, MacFlags, Status};
use ps2_hw::vu::pipeline::FMAC_STAGES;
use ps2_hw::vu::{Fields, LowerOp, Operation, Pipe, Resources};

use super::speculation::Tier;
use super::trace::Step;
use super::{Context, Key, Location, RESULTS};
use crate::base::jit::ir::{
    Base, IntOp, Lane, Test, Transfer, Type, UnaryOp, Value, Variable, VectorOp, Width,
};
use crate::base::jit::{Builder, IntoValue, field};
use crate::chips::vu::flags::{FlagUpdate, Writes};
use crate::chips::vu::pair::DecodedPair;
use crate::chips::vu::registers::CLIP_BITS;
use crate::chips::vu::{Vector, Vu};

/// Every status flag, and the sticky ones.
pub(super) const ALL: Status = Status::from_bits(0xFFF);
pub(super) const STICKY: Status = Status::new().with_sticky_of(ALL);

pub(super) const MAC: Variable = Location::OWN.mac();

/// The only sticky flags that a result can set if it is in range.
pub(super) const SETTLING: Conditions = Conditions::ZERO.union(Conditions::SIGN);

/// Whether those are set, so that no such result can change a sticky flag.
pub(super) fn are_settled(status: Status) -> bool {
    status.sticky().contains(SETTLING)
}

/// The fields of a [`FlagUpdate`].
#[derive(Clone, Copy)]
pub(super) enum Part {
    Mac,
    Status,
    Clipped,
    SetClip,
    SetSticky,
}

impl Part {
    const ALL: [Self; 5] = [Self::Mac, Self::Status, Self::Clipped, Self::SetClip, Self::SetSticky];

    /// What it counts with, and where it is in the update that is in flight at this age.
    fn in_flight(self, age: usize) -> (Writes, Variable) {
        let (writes, offset, ty) = match self {
            Self::Mac => (Writes::MAC, field!(FlagUpdate, mac), Type::U16),
            Self::Status => (Writes::MAC, field!(FlagUpdate, status), Type::U16),
            Self::Clipped => (Writes::CLIP, field!(FlagUpdate, clipped), Type::U16),
            Self::SetClip => (Writes::SET_CLIP, field!(FlagUpdate, set_clip), Type::U32),
            Self::SetSticky => (Writes::SET_STICKY, field!(FlagUpdate, set_sticky), Type::U16),
        };
        let update = field!(Vu, in_flight.flags) + (age * size_of::<FlagUpdate>()) as i32;
        (writes, Location::OWN.variable(update + offset, ty))
    }
}

fn writes(pair: &DecodedPair) -> Writes {
    let mut writes = Writes::empty();
    writes.set(Writes::MAC, pair.upper.row.writes.contains(Resources::MAC));
    writes.set(Writes::CLIP, pair.upper.op.operation == Operation::Clip);
    writes.set(Writes::SET_CLIP, pair.lower.op == LowerOp::Fcset);
    writes.set(Writes::SET_STICKY, pair.lower.op == LowerOp::Fsset);
    writes
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Wanted {
    Nothing,
    OfResult,
    /// The sticky flags of a multiply-add's product too.
    All,
}

/// A result whose flags have not been worked out.
#[derive(Clone, Copy)]
struct Unflagged {
    fields: Fields,
    result: Value,
    /// It is from before the trace, or from its last iteration.
    is_inherited: bool,
}

fn handed_over(age: usize) -> Variable {
    Variable::new(
        Base::Context,
        field!(Context, unflagged) + (age * size_of::<Vector>()) as i32,
        Type::Vector,
    )
}

/// What one pair does to the flags.
#[derive(Clone, Copy, Default)]
struct Stage {
    writes: Writes,
    /// By [`Part`].
    parts: [Option<Value>; Part::ALL.len()],
    unflagged: Option<Unflagged>,
}

/// What is needed of one pair's flags.
#[derive(Clone, Copy)]
struct Need {
    writes: Writes,
    /// Its result is kept, in place of its MAC flags.
    keeps_result: bool,
}

fn uses(step: &Step, flags: Resources) -> bool {
    let row = step.pair.lower.row;
    (row.reads | row.writes).intersects(flags) && row.pipe != Pipe::Fdiv
}

/// For a result that is in range.
#[inline(always)]
pub(super) fn flags_of(result: Vector, fields: Fields) -> FlagUpdate {
    let gather = |bit: fn(u32) -> u32| result.iter().fold(0, |bits, field| bits << 1 | bit(field.0));
    let [zero, sign] = [gather(|bits| (bits << 1 == 0).into()), gather(|bits| bits >> 31)];
    let those = |bits: u32| fields & Fields::from_bits(bits as u8);
    FlagUpdate::of_result(MacFlags::new().with_zero(those(zero)).with_sign(those(sign)), Conditions::empty())
}

/// Builds the same: the MAC flags, and what they add to the status flags.
pub(super) fn build_flags(b: &mut Builder, result: Value, fields: Fields) -> [Value; 2] {
    let reversed = b.unary(UnaryOp::Shuffle([3, 2, 1, 0]), result);
    let magnitudes = b.unary(UnaryOp::ShiftLeft(Lane::Word, 1), reversed);
    let zeros = b.binary(VectorOp::Equal(Lane::Word), magnitudes, [0; 4]);
    let one_field = Fields::from_bits(1);
    let kinds = [
        (zeros, MacFlags::new().with_zero(one_field), Conditions::ZERO),
        (reversed, MacFlags::new().with_sign(one_field), Conditions::SIGN),
    ];
    let [zero, sign] = kinds.map(|(lanes, lowest, condition)| {
        let all = b.transfer(Transfer::Signs, lanes);
        let those = b.word(IntOp::And, all, u32::from(fields.into_bits()));
        let is_any = b.compare(Test::NotEqual, Width::Word, those, 0);
        let status = Status::new().with_conditions(condition).with_sticky(condition);
        [b.word(IntOp::ShiftLeft, those, lowest.into_bits().ilog2()), b.select(is_any, status.into_bits(), 0)]
    });
    [0, 1].map(|part| b.word(IntOp::Or, zero[part], sign[part]))
}

/// Keeps the status flags that are in `kept`, and adds others.
pub(super) fn update_status(b: &mut Builder, location: Location, kept: Status, added: impl IntoValue) {
    let old = b.load(Type::U16, location.status());
    let remaining = b.word(IntOp::And, old, kept.into_bits());
    let new = b.word(IntOp::Or, remaining, added);
    b.store(Type::U16, location.status(), new);
}

/// Shifts six bits into the clipping flags.
pub(super) fn push_clip(b: &mut Builder, location: Location, bits: Value) {
    let older = b.word(IntOp::ShiftLeft, location.clip(), 6);
    let all = b.word(IntOp::Or, older, bits);
    let kept = b.word(IntOp::And, all, CLIP_BITS);
    b.set(location.clip(), kept);
}

/// Leaves the flags as the interpreter has them, after an exit to `key`.
pub(super) fn complete(vu: &mut Vu, key: &Key, results: &[Vector; RESULTS]) {
    let update = |age: usize| Some(flags_of(results[age], key.unflagged[age]?));
    for (age, stage) in vu.in_flight.flags.iter_mut().enumerate() {
        stage.writes = key.flags[age];
        if let Some(FlagUpdate { writes, mac, status, .. }) = update(age) {
            stage.writes |= writes;
            stage.mac = mac;
            stage.status = status;
        }
    }
    if let Some(FlagUpdate { mac, status, .. }) = update(FMAC_STAGES) {
        vu.regs.mac = mac;
        vu.regs.status = vu.regs.status.with_conditions(status.conditions());
    }
}

/// The flag pipeline, as a trace is translated.
pub(super) struct Flags {
    /// By step.
    needs: Vec<Need>,
    next: usize,
    /// What the next pair has given so far.
    issuing: Stage,
    stages: [Stage; FMAC_STAGES],
    /// The result that the MAC flags are of, while they are out of date.
    landed: Option<Unflagged>,
    has_used_inherited: bool,
    is_settled: bool,
    needs_all: bool,
}

impl Flags {
    pub fn new(b: &mut Builder, key: Key, steps: &[Step]) -> Self {
        let is_settled = key.is_settled && !steps.iter().any(|step| step.pair.lower.op == LowerOp::Fsset);
        // Checked code may set the sticky underflow and overflow flags before they are due.
        let is_checked = key.tier == Tier::Checked;
        let needs_all = !is_settled || is_checked && steps.iter().any(|step| uses(step, Resources::STATUS));
        let need = |(step, is_seen): (&Step, bool)| {
            let mut writes = writes(&step.pair);
            let is_live = writes.contains(Writes::MAC) && (needs_all || is_seen);
            let keeps_result = is_live && !needs_all && !is_checked;
            writes.set(Writes::MAC, is_live && !keeps_result);
            Need { writes, keeps_result }
        };
        let unflagged: [_; RESULTS] = std::array::from_fn(|age| {
            key.unflagged[age].map(|fields| Unflagged {
                fields,
                result: b.get(handed_over(age)),
                is_inherited: true,
            })
        });
        let in_flight = |age: usize| {
            let part = |(kind, variable)| key.flags[age].contains(kind).then(|| b.get(variable));
            let parts = Part::ALL.map(|it| it.in_flight(age)).map(part);
            Stage { writes: key.flags[age], parts, unflagged: unflagged[age] }
        };
        Self {
            needs: steps.iter().zip(Self::seen(steps)).map(need).collect(),
            next: 0,
            issuing: Stage::default(),
            stages: std::array::from_fn(in_flight),
            landed: unflagged[FMAC_STAGES],
            has_used_inherited: false,
            is_settled,
            needs_all,
        }
    }

    /// For each step, whether its MAC flags may be looked at: by a pair, or by whatever follows a block.
    fn seen(steps: &[Step]) -> Vec<bool> {
        const LATENCY: u32 = FMAC_STAGES as u32 + 1;
        let mut seen = vec![false; steps.len()];
        // Each step that gives MAC flags, and when they land.
        let mut producers: Vec<(usize, u32)> = Vec::new();
        let mut cycle = 0;
        for (index, step) in steps.iter().enumerate() {
            cycle += u32::from(step.stall);
            let latest = |producers: &[(usize, u32)], cycle| producers.iter().rposition(|it| it.1 <= cycle);
            if let Some(latest) =
                latest(&producers, cycle).filter(|_| uses(step, Resources::MAC | Resources::STATUS))
            {
                seen[producers[latest].0] = true;
            }
            if writes(&step.pair).contains(Writes::MAC) {
                producers.push((index, cycle + LATENCY));
            }
            cycle += 1;
            if step.ends_block {
                producers[latest(&producers, cycle).unwrap_or(0)..].iter().for_each(|it| seen[it.0] = true);
            }
        }
        seen
    }

    /// What is needed at once of the next pair's MAC flags.
    pub fn wanted(&self) -> Wanted {
        match self.needs[self.next].writes.contains(Writes::MAC) {
            false => Wanted::Nothing,
            true if self.needs_all => Wanted::All,
            true => Wanted::OfResult,
        }
    }

    /// Takes a part of the next pair's flags.
    pub fn give(&mut self, part: Part, value: Value) {
        self.issuing.parts[part as usize] = Some(value);
    }

    /// Takes the next pair's result, in case its flags are needed later.
    pub fn keep_result(&mut self, result: Value, fields: Fields) {
        let is_kept = self.needs[self.next].keeps_result;
        self.issuing.unflagged = is_kept.then_some(Unflagged { fields, result, is_inherited: false });
    }

    /// Brings the flags that `step` reads up to date.
    pub fn show(&mut self, b: &mut Builder, step: &Step) {
        let Some(landed) = self.landed.filter(|_| uses(step, Resources::MAC | Resources::STATUS)) else {
            return;
        };
        self.has_used_inherited |= landed.is_inherited;
        let [mac, status] = build_flags(b, landed.result, landed.fields);
        b.set(MAC, mac);
        if uses(step, Resources::STATUS) {
            // Its sticky flags were set already, and FSSET may have cleared them since.
            let conditions = b.word(IntOp::And, status, !STICKY.into_bits());
            update_status(b, Location::OWN, ALL.with_conditions(Conditions::empty()), conditions);
        }
    }

    fn shift(&mut self, b: &mut Builder, newest: Stage) {
        let [young, middle, Stage { writes, parts, unflagged }] = self.stages;
        self.stages = [newest, young, middle];
        self.landed = unflagged.or(self.landed.filter(|_| !writes.contains(Writes::MAC)));
        let own = Location::OWN;
        for (part, value) in Part::ALL.into_iter().zip(parts).filter_map(|(part, value)| Some((part, value?)))
        {
            match part {
                Part::Mac => b.set(MAC, value),
                Part::Status => update_status(b, own, ALL.with_conditions(Conditions::empty()), value),
                Part::Clipped => push_clip(b, own, value),
                Part::SetClip => b.set(own.clip(), value),
                Part::SetSticky => {
                    let sticky = b.word(IntOp::And, value, STICKY.into_bits());
                    update_status(b, own, ALL.with_sticky_of(Status::new()), sticky);
                }
            }
        }
    }

    pub fn pass(&mut self, b: &mut Builder, cycles: u8) {
        (0..usize::from(cycles).min(FMAC_STAGES)).for_each(|_| self.shift(b, Stage::default()));
    }

    pub fn issue(&mut self, b: &mut Builder) {
        let stage = Stage { writes: self.needs[self.next].writes, ..std::mem::take(&mut self.issuing) };
        self.shift(b, stage);
        self.next += 1;
    }

    fn results(&self) -> [Option<Unflagged>; RESULTS] {
        std::array::from_fn(|age| self.stages.get(age).map_or(self.landed, |stage| stage.unflagged))
    }

    fn hand_over_stages(&self, b: &mut Builder) {
        for (age, stage) in self.stages.iter().enumerate() {
            for (part, value) in Part::ALL.into_iter().zip(stage.parts) {
                value.into_iter().for_each(|value| b.set(part.in_flight(age).1, value));
            }
        }
    }

    /// Puts what is still in flight, and the results whose flags have not been worked out, where the next trace expects
    /// them.
    pub fn hand_over(&mut self, b: &mut Builder) {
        self.hand_over_stages(b);
        for (age, unflagged) in self.results().into_iter().enumerate() {
            if let Some(Unflagged { result, is_inherited, .. }) = unflagged {
                self.has_used_inherited |= is_inherited;
                b.set(handed_over(age), result);
            }
        }
    }

    /// The same for a loop's next iteration, which seldom has a use for the results.
    pub fn go_round(mut self, b: &mut Builder) {
        if self.has_used_inherited { self.hand_over(b) } else { self.hand_over_stages(b) }
    }

    /// Completes the next trace's `key`.
    pub fn in_key(&self, key: Key) -> Key {
        Key {
            flags: self.stages.map(|stage| stage.writes),
            unflagged: self.results().map(|result| Some(result?.fields)),
            is_settled: self.is_settled,
            ..key
        }
    }
}
