//! A VU's time, by pair.

use std::ops::Range;

use ps2_hw::vu::LowerOp;

use super::timeline::{Task, Timeline, Unit};
use crate::Cycles;
use crate::chips::vu::{Awaited, Trail, Vu, VuId};

/// Beyond this many, code that differs is counted with the last.
const MOST_PROGRAMS: usize = 256;

/// The pairs that ran while micro memory held them all.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Microprogram {
    pub unit: VuId,
    pub micro: Vec<u64>,
    /// One for each of `micro`.
    pub pairs: Vec<PairCost>,
    /// How often each pair has run, until the end. Apart from the rest, a block's are quick to count.
    runs: Vec<u64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct PairCost {
    pub runs: u64,
    /// How often a program was started here.
    pub starts: u64,
    /// Spent waiting for an earlier pair's result; and which, the last time.
    pub stalled: Cycles,
    pub awaited: Option<Awaited>,
    /// Spent in this XGKICK, waiting for the packet before to be sent.
    pub held: Cycles,
    /// If it branches back, to which pair.
    pub loop_start: Option<u16>,
    /// How often that loop came round to it again, and the time that those laps took, XGKICK's waits aside.
    pub laps: u64,
    pub lap_time: Cycles,
    /// The unit's busy time when it last branched back.
    lap_began: Option<Cycles>,
}

#[derive(Default)]
pub(super) struct VuCosts {
    unit: VuId,
    programs: Vec<Microprogram>,
    /// The program that micro memory holds, as of this edition.
    current: usize,
    edition: Option<u64>,
    entry: u16,
    /// The last pair that was interpreted.
    last_pair: Option<(u16, LowerOp)>,
    last_xgkick: usize,
    /// The time spent on pairs, and its value when this program started.
    busy: Cycles,
    busy_at_start: Cycles,
    /// Work that the timeline lacks.
    open: Range<Cycles>,
}

impl VuCosts {
    pub fn new(unit: VuId) -> Self {
        Self { unit, ..Self::default() }
    }

    pub fn flush(&mut self, timeline: &mut Timeline) {
        let unit = if self.unit == VuId::Vu0 { Unit::Vu0 } else { Unit::Vu1 };
        timeline.add(unit, Task::Microprogram(self.current, self.entry), std::mem::take(&mut self.open));
    }

    /// Finds the program whose pairs are all in `micro`, or begins one.
    #[cold]
    fn recognise(&mut self, micro: &[u64]) {
        let is_loaded = |program: &Microprogram| {
            let mut pairs = program.micro.iter().zip(micro).zip(&program.runs);
            pairs.all(|((known, loaded), &runs)| known == loaded || runs == 0)
        };
        self.current = self.programs.iter().position(is_loaded).unwrap_or_else(|| {
            if self.programs.len() < MOST_PROGRAMS {
                let pairs = vec![PairCost::default(); micro.len()];
                self.programs.push(Microprogram {
                    unit: self.unit,
                    micro: micro.into(),
                    pairs,
                    runs: vec![0; micro.len()],
                });
            }
            self.programs.len() - 1
        });
        self.programs[self.current].micro.copy_from_slice(micro);
    }

    pub fn finish(mut self) -> Vec<Microprogram> {
        for Microprogram { pairs, runs, .. } in &mut self.programs {
            pairs.iter_mut().zip(std::mem::take(runs)).for_each(|(cost, runs)| cost.runs = runs);
        }
        self.programs
    }

    /// The unit goes on at `pc` at the time `now`; or a program `starts` there.
    #[inline]
    fn resume(&mut self, vu: &Vu, (pc, now): (u16, Cycles), starts: bool, timeline: &mut Timeline) {
        if starts || now != self.open.end {
            if let Some(program) = self.programs.get_mut(self.current).filter(|_| !starts) {
                program.pairs[self.last_xgkick].held += now - self.open.end;
            }
            self.flush(timeline);
            self.open = now..now;
        }
        if self.edition.replace(vu.edition()) != Some(vu.edition()) {
            self.recognise(vu.micro());
        }
        if starts {
            self.entry = pc;
            self.busy_at_start = self.busy;
            self.programs[self.current].pairs[usize::from(pc)].starts += 1;
        }
    }

    #[inline]
    fn spend(&mut self, time: Cycles) {
        self.busy += time;
        self.open.end += time;
    }

    #[inline]
    fn stall(&mut self, pc: u16, cycles: u8, awaited: Awaited) {
        let cost = &mut self.programs[self.current].pairs[usize::from(pc)];
        cost.stalled += Cycles(cycles.into());
        cost.awaited = Some(awaited);
    }

    /// The branch at `pc` has run, and its delay slot has not. `target` is where it goes, if it is taken.
    #[inline]
    fn branch(&mut self, pc: u16, op: LowerOp, target: Option<u16>) {
        let branch = &mut self.programs[self.current].pairs[usize::from(pc)];
        if let Some(began) = branch.lap_began.take().filter(|&began| began > self.busy_at_start) {
            branch.laps += 1;
            branch.lap_time += self.busy - began;
        }
        let can_loop = !matches!(op, LowerOp::Bal | LowerOp::Jalr | LowerOp::Jr);
        if let Some(target) = target.filter(|&target| target <= pc && can_loop) {
            branch.loop_start = Some(target);
            branch.lap_began = Some(self.busy);
        }
    }

    #[inline]
    pub fn pair(&mut self, vu: &mut Vu, timeline: &mut Timeline) {
        let pc = vu.pc();
        let pair = vu.next_pair();
        self.resume(vu, (pc, vu.now()), vu.has_just_started(), timeline);
        let last_pair = self.last_pair.replace((pc, pair.lower.op));
        if let Some((target, (branch, op))) = vu.delay_slot().zip(last_pair) {
            self.branch(branch, op, target);
        }
        self.programs[self.current].runs[usize::from(pc)] += 1;
        self.spend(Cycles(1));
        if let Some((cycles, awaited)) = vu.stall_of(&pair) {
            self.stall(pc, cycles, awaited);
            self.spend(Cycles(cycles.into()));
        }
        if pair.lower.op == LowerOp::Xgkick {
            self.last_xgkick = pc.into();
        }
    }

    /// The same for each pair of some compiled blocks, which `vu` has just run.
    pub fn trail(&mut self, vu: &Vu, trail: &Trail, timeline: &mut Timeline) {
        let mut starts = trail.blocks().map(|block| block.pairs.start).chain([vu.pc()]);
        let Some(first) = starts.next() else { return };
        self.resume(vu, (first, trail.start), trail.starts_program, timeline);
        for (block, next) in trail.blocks().zip(starts) {
            let Range { start, end } = block.pairs;
            let runs = &mut self.programs[self.current].runs[start.into()..end.into()];
            runs.iter_mut().for_each(|runs| *runs += 1);
            block.stalls.iter().for_each(|&(pc, cycles, awaited)| self.stall(pc, cycles, awaited));
            match block.branch {
                Some(branch) => {
                    self.spend(block.time - branch.slot);
                    self.branch(end - 2, branch.op, Some(next));
                    self.spend(branch.slot);
                }
                None => self.spend(block.time),
            }
            if block.kicks {
                self.last_xgkick = (end - 2).into();
            }
        }
    }
}
