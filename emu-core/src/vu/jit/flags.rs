//! Which flags have to be worked out, and landing them.
//!
//! Most MAC flags are overwritten before anything reads them. All that such a result can still do is set sticky
//! flags: zero and sign, which are soon set for good, and underflow and overflow, which take the slow path.

use ps2_hw::vu::control::{Conditions, Status};
use ps2_hw::vu::{LowerOp, Operation, Resources};

use super::block::Step;
use super::{Base, Context, Key};
use crate::jit::{Emitter, field, x64};
use crate::vu::Vu;
use crate::vu::flags::{FlagUpdate, Writes};
use crate::vu::pair::DecodedPair;
use crate::vu::pipeline::FMAC_STAGES;
use crate::vu::registers::CLIP_BITS;

/// Where a [`FlagUpdate`] lies: at an offset from a host register.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Slot {
    pub register: u8,
    pub offset: i32,
}

impl Slot {
    fn in_flight(age: usize) -> Self {
        Self { register: 12, offset: field!(Vu, in_flight.flags) + (age * size_of::<FlagUpdate>()) as i32 }
    }

    fn of_step(index: usize) -> Self {
        Self {
            register: 15,
            offset: field!(Context, flags) + (index % (FMAC_STAGES + 1) * size_of::<FlagUpdate>()) as i32,
        }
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

/// The flag pipeline, as the block is compiled.
pub(super) struct Flags {
    /// What each step writes that has to be worked out.
    steps: Vec<Writes>,
    next: usize,
    stages: [(Writes, Slot); FMAC_STAGES],
    is_settled: bool,
    needs_all: bool,
}

impl Flags {
    pub fn new(key: Key, steps: &[Step]) -> Self {
        let issues: Vec<i32> = (steps.iter())
            .scan(-1, |cycle, step| {
                *cycle += 1 + i32::from(step.stall);
                Some(*cycle)
            })
            .collect();
        let uses = |resource| {
            steps.iter().map(move |step| {
                (step.pair.lower.row.reads | step.pair.lower.row.writes).contains(resource)
                    && step.pair.lower.row.pipe != ps2_hw::vu::Pipe::Fdiv
            })
        };
        let sets_sticky = steps.iter().any(|step| step.pair.lower.op == LowerOp::Fsset);
        let needs_all = !key.is_settled || uses(Resources::STATUS).any(|uses| uses);

        // The moments at which the MAC flags are looked at: by a pair, and by whatever follows the block.
        let end = issues.last().map_or(0, |last| last + 1);
        let looks = uses(Resources::MAC)
            .zip(&issues)
            .filter(|&(reads, _)| reads)
            .map(|(_, &cycle)| cycle)
            .chain([end]);
        let producers: Vec<i32> = steps
            .iter()
            .zip(&issues)
            .filter(|(step, _)| writes(&step.pair).contains(Writes::MAC))
            .map(|(_, &cycle)| cycle)
            .collect();
        let latency = FMAC_STAGES as i32 + 1;
        let seen: Vec<i32> = looks
            .filter_map(|look| producers.iter().copied().rfind(|issue| issue + latency <= look))
            .collect();
        let needed = |(step, &issue): (&Step, &i32)| {
            let is_live = needs_all || seen.contains(&issue) || issue + latency > end;
            if is_live { writes(&step.pair) } else { writes(&step.pair) - Writes::MAC }
        };
        Self {
            steps: steps.iter().zip(&issues).map(needed).collect(),
            next: 0,
            stages: std::array::from_fn(|age| (key.flags[age], Slot::in_flight(age))),
            is_settled: key.is_settled && !sets_sticky,
            needs_all,
        }
    }

    /// Where the next pair puts its flags.
    pub fn slot(&self) -> Slot {
        Slot::of_step(self.next)
    }

    /// What is needed of the next pair's MAC flags.
    pub fn wanted(&self) -> Wanted {
        match self.steps[self.next].contains(Writes::MAC) {
            false => Wanted::Nothing,
            true if self.needs_all => Wanted::All,
            true => Wanted::OfResult,
        }
    }

    fn shift(&mut self, e: &mut Emitter, newest: Writes) {
        let [young, middle, (writes, slot)] = self.stages;
        self.stages = [(newest, self.slot()), young, middle];
        e.land_flags(Base::OWN, writes, slot);
    }

    pub fn pass(&mut self, e: &mut Emitter, cycles: u8) {
        (0..usize::from(cycles).min(FMAC_STAGES)).for_each(|_| self.shift(e, Writes::empty()));
    }

    pub fn issue(&mut self, e: &mut Emitter) {
        self.shift(e, self.steps[self.next]);
        self.next += 1;
    }

    /// Puts what is still in flight where the next block expects it. Returns that part of its key.
    pub fn hand_over(self, e: &mut Emitter) -> ([Writes; FMAC_STAGES], bool) {
        for (age, &(writes, from)) in self.stages.iter().enumerate().rev() {
            let to = Slot::in_flight(age);
            let fields = [
                (Writes::MAC, field!(FlagUpdate, mac)),
                (Writes::MAC, field!(FlagUpdate, status)),
                (Writes::CLIP, field!(FlagUpdate, clipped)),
                (Writes::SET_STICKY, field!(FlagUpdate, set_sticky)),
            ];
            for (_, at) in fields.into_iter().filter(|&(kind, _)| writes.contains(kind)) {
                x64!(e; movzx eax, WORD [Rq(from.register) + from.offset + at]; mov [r12 + to.offset + at], ax);
            }
            if writes.contains(Writes::SET_CLIP) {
                let at = field!(FlagUpdate, set_clip);
                x64!(e; mov eax, [Rq(from.register) + from.offset + at]; mov [r12 + to.offset + at], eax);
            }
        }
        (self.stages.map(|(writes, _)| writes), self.is_settled)
    }
}

impl Emitter {
    /// Keeps the bits of the status flags in `kept`, and adds those in `eax`.
    pub(super) fn update_status(&mut self, base: Base, kept: Status) {
        let status = base.offset + field!(Vu, regs.status);
        x64!(self
            ; movzx ecx, WORD [Rq(base.register) + status]
            ; and ecx, kept.into_bits().into()
            ; or ecx, eax
            ; mov [Rq(base.register) + status], cx
        );
    }

    /// Shifts the six bits in `eax` into the clipping flags.
    pub(super) fn push_clip(&mut self, base: Base) {
        let clip = base.offset + field!(Vu, regs.clip);
        x64!(self; mov ecx, [Rq(base.register) + clip]; shl ecx, 6; or ecx, eax; and ecx, CLIP_BITS as i32; mov [Rq(base.register) + clip], ecx);
    }

    fn land_flags(&mut self, base: Base, writes: Writes, Slot { register, offset }: Slot) {
        if writes.contains(Writes::MAC) {
            x64!(self
                ; movzx eax, WORD [Rq(register) + offset + field!(FlagUpdate, mac)]
                ; mov [r12 + field!(Vu, regs.mac)], ax
                ; movzx eax, WORD [Rq(register) + offset + field!(FlagUpdate, status)]
            );
            self.update_status(base, ALL.with_conditions(Conditions::empty()));
        }
        if writes.contains(Writes::CLIP) {
            x64!(self; movzx eax, WORD [Rq(register) + offset + field!(FlagUpdate, clipped)]);
            self.push_clip(base);
        }
        if writes.contains(Writes::SET_CLIP) {
            x64!(self; mov eax, [Rq(register) + offset + field!(FlagUpdate, set_clip)]; mov [r12 + field!(Vu, regs.clip)], eax);
        }
        if writes.contains(Writes::SET_STICKY) {
            let sticky = Status::new().with_sticky_of(ALL);
            x64!(self; movzx eax, WORD [Rq(register) + offset + field!(FlagUpdate, set_sticky)]; and eax, sticky.into_bits().into());
            self.update_status(base, ALL.with_sticky_of(Status::new()));
        }
    }

    pub(super) fn land_quotient(&mut self) {
        let invalid = Status::new().with_invalid(true).with_sticky_invalid(true);
        let divide = Status::new().with_divide(true).with_sticky_divide(true);
        let (raised, done) = (Status::new().with_invalid(true).with_divide(true), self.label());
        let change = self.cold(move |e| {
            x64!(e
                ; movzx eax, BYTE [r12 + field!(Vu, in_flight.q.invalid)]
                ; movzx ecx, BYTE [r12 + field!(Vu, in_flight.q.by_zero)]
                ; imul eax, eax, invalid.into_bits().into()
                ; imul ecx, ecx, divide.into_bits().into()
                ; or eax, ecx
            );
            e.update_status(Base::OWN, ALL.with_invalid(false).with_divide(false));
            x64!(e; jmp =>done);
        });
        x64!(self
            ; mov eax, [r12 + field!(Vu, in_flight.q.value)]
            ; mov [r12 + field!(Vu, regs.q)], eax
            ; movzx eax, WORD [r12 + field!(Vu, regs.status)]
            ; and eax, raised.into_bits().into()
            ; or al, [r12 + field!(Vu, in_flight.q.invalid)]
            ; or al, [r12 + field!(Vu, in_flight.q.by_zero)]
            ; jnz =>change
            ; =>done
        );
    }
}

pub(super) const ALL: Status = Status::from_bits(0xFFF);
