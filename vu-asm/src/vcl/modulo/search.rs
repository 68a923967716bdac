//! The search for issue times: a small constraint solver.
//!
//! Each instruction has a window of times, which narrows as others are placed. The one with the least choice
//! goes next. After a few dead ends the search starts again, and those that caused them count for more.

use super::body::Body;
use super::distances::Distances;
use super::ring::{Pairs, Ring};
use crate::syntax::Half;
use crate::vcl::code::Issue;
use crate::vcl::graph::{Kind, LANES, Tenancy};
use crate::vcl::random::Random;

const HALVES: [Half; 2] = [Half::Upper, Half::Lower];

/// The instruction to blame for a dead end.
type Outcome = Result<(), usize>;

/// What one instruction needs.
struct Needs {
    fits: [bool; 2],
    unit: Option<(usize, i32)>,
    /// Those that write the same VF register, and so cannot share its pair.
    rivals: Vec<usize>,
    producers: Vec<usize>,
    consumers: Vec<usize>,
}

#[derive(Clone)]
struct State {
    earliest: Vec<i32>,
    latest: Vec<i32>,
    placed: Vec<Option<Half>>,
    banned: Vec<Pairs>,
    free: [Pairs; 2],
    /// Slots of each half that are left over for copies.
    spare: [i32; 2],
    unit_free: [Pairs; 2],
    /// The pairs that each tenancy is sure to occupy, and the same by lane.
    held: Vec<Pairs>,
    occupied: [Pairs; LANES],
}

pub struct Search<'a> {
    ring: Ring,
    needs: Vec<Needs>,
    tenancies: &'a [Tenancy],
    forward: &'a Distances,
    backward: Distances,
    start: State,
    blame: Vec<u32>,
    random: Random,
    dead_ends_left: u32,
    work: u64,
    /// A try has been through every choice.
    pub is_hopeless: bool,
}

impl<'a> Search<'a> {
    /// `None` if the loop plainly does not fit in so many stages.
    pub fn new(body: &'a Body, period: i32, stages: i32) -> Option<Self> {
        let (ops, ring) = (&body.ops, Ring::new(period));
        let results =
            || body.graph.edges.iter().filter(|edge| matches!(edge.kind, Kind::Result | Kind::Exposed(_)));
        let needs = ops.iter().enumerate().map(|(index, op)| Needs {
            fits: HALVES.map(|half| op.fits(half)),
            unit: op.unit(),
            rivals: (0..ops.len())
                .filter(|&other| {
                    op.float_result().is_some() && op.float_result() == ops[other].float_result()
                })
                .collect(),
            producers: results().filter(|edge| edge.to == index).map(|edge| edge.from).collect(),
            consumers: results().filter(|edge| edge.from == index).map(|edge| edge.to).collect(),
        });
        let needs: Vec<_> = needs.collect();

        let (branch, backward) = (ops.len() - 1, body.distances.reversed());
        let least_stages = (backward.from(branch).iter().max()? + 2 + period - 1) / period;
        let end = stages.min(least_stages + 1) * period;
        let start = State {
            earliest: vec![0; ops.len()],
            latest: vec![end - 1; ops.len()],
            placed: vec![None; ops.len()],
            banned: vec![0; ops.len()],
            free: [ring.all; 2],
            spare: [0, 1]
                .map(|half| period - needs.iter().filter(|needs| !needs.fits[1 - half]).count() as i32),
            unit_free: [ring.all; 2],
            held: vec![0; body.graph.tenancies.len()],
            occupied: [0; LANES],
        };
        let mut state = start.clone();
        let mut search = Self {
            ring,
            needs,
            tenancies: &body.graph.tenancies,
            forward: &body.distances,
            backward,
            start,
            blame: vec![1; ops.len()],
            random: Random::default(),
            dead_ends_left: 0,
            work: 0,
            is_hopeless: false,
        };
        (0..ops.len()).try_for_each(|op| search.narrow(&mut state, op, 1, end - 1).map(drop)).ok()?;
        search.place(&mut state, branch, end - 2).ok()?;
        search.start = state;
        Some(search)
    }

    /// One try from the start. Adds its work to `spent`.
    pub fn dive(&mut self, spent: &mut u64) -> Option<Vec<Issue>> {
        self.dead_ends_left = 12;
        let found = self.descend(&self.start.clone());
        self.is_hopeless = found.is_none() && self.dead_ends_left > 0;
        *spent += std::mem::take(&mut self.work) + 1;
        let State { earliest, placed, .. } = found?;
        earliest.into_iter().zip(placed).map(|(time, half)| Some(Issue { time, half: half? })).collect()
    }

    fn descend(&mut self, state: &State) -> Option<State> {
        let Some(op) = self.most_constrained(state) else { return Some(state.clone()) };
        for time in self.times(state, op) {
            let mut next = state.clone();
            match self.place(&mut next, op, time) {
                Ok(()) => match self.descend(&next) {
                    None => {}
                    found => return found,
                },
                Err(culprit) => {
                    self.blame[culprit] += 1;
                    self.blame[op] += 1;
                    self.dead_ends_left = self.dead_ends_left.saturating_sub(1);
                }
            }
            if self.dead_ends_left == 0 {
                break;
            }
        }
        None
    }

    fn most_constrained(&mut self, state: &State) -> Option<usize> {
        let mut best: Option<(f32, usize)> = None;
        for op in (0..self.needs.len()).filter(|&op| state.placed[op].is_none()) {
            let choices =
                (self.allowed(state, op) & self.ring.span(state.earliest[op], state.latest[op])).count_ones();
            if state.earliest[op] == state.latest[op] {
                return Some(op);
            }
            let score = (choices * (16 + self.random.below(8))) as f32 / self.blame[op] as f32;
            if best.is_none_or(|(least, _)| score < least) {
                best = Some((score, op));
            }
        }
        best.map(|(_, op)| op)
    }

    /// The times worth trying, best first: next to the instructions it shares values with, which keeps lives
    /// short.
    fn times(&mut self, state: &State, op: usize) -> Vec<i32> {
        let allowed = self.allowed(state, op);
        let is_allowed = |time: &i32| allowed >> (time % self.ring.period) & 1 != 0;
        let mut times: Vec<_> = (state.earliest[op]..=state.latest[op]).filter(is_allowed).collect();
        let placed = |ops: &[usize]| ops.iter().any(|&other| state.placed[other].is_some());
        let goes_early = match (placed(&self.needs[op].producers), placed(&self.needs[op].consumers)) {
            (true, true) => self.random.below(2) == 0,
            (after_producer, _) => after_producer,
        };
        if !goes_early {
            times.reverse();
        }
        if self.random.below(4) == 0 {
            let skipped = self.random.below(times.len().min(self.ring.period as usize) as u32);
            times.rotate_left(skipped as usize);
        }
        times
    }

    /// The pairs that `op` can still go in.
    fn allowed(&self, state: &State, op: usize) -> Pairs {
        let needs = &self.needs[op];
        let slots = |half: usize| if self.may_use(state, op, half) { state.free[half] } else { 0 };
        let unit =
            needs.unit.map_or(self.ring.all, |(unit, busy)| self.ring.runs(state.unit_free[unit], busy));
        (slots(0) | slots(1)) & unit & !state.banned[op]
    }

    fn may_use(&self, state: &State, op: usize, half: usize) -> bool {
        let fits = self.needs[op].fits;
        fits[half] && (!fits[1 - half] || state.spare[half] > 0)
    }

    fn place(&mut self, state: &mut State, op: usize, time: i32) -> Outcome {
        let (needs, pair) = (&self.needs[op], self.ring.span(time, time));
        let halves = (0..2).filter(|&half| self.may_use(state, op, half) && state.free[half] & pair != 0);
        let half = halves.max_by_key(|&half| state.spare[half]).ok_or(op)?;
        state.placed[op] = Some(HALVES[half]);
        state.free[half] &= !pair;
        state.spare[half] -= i32::from(needs.fits[1 - half]);
        needs.rivals.iter().for_each(|&rival| state.banned[rival] |= pair);
        if let Some((unit, busy)) = needs.unit {
            state.unit_free[unit] &= !self.ring.span(time, time + busy - 1);
        }
        self.narrow(state, op, time, time)?;
        while self.settle(state)? {}
        Ok(())
    }

    /// Narrows a window, and with it all others. Says whether anything changed.
    fn narrow(&self, state: &mut State, op: usize, earliest: i32, latest: i32) -> Result<bool, usize> {
        if earliest.max(state.earliest[op]) > latest.min(state.latest[op]) {
            return Err(op);
        }
        let (rises, falls) = (earliest > state.earliest[op], latest < state.latest[op]);
        if rises {
            state
                .earliest
                .iter_mut()
                .zip(self.forward.from(op))
                .for_each(|(time, gap)| *time = (*time).max(earliest + gap));
        }
        if falls {
            state
                .latest
                .iter_mut()
                .zip(self.backward.from(op))
                .for_each(|(time, gap)| *time = (*time).min(latest - gap));
        }
        Ok(rises || falls)
    }

    /// Draws the consequences of what has been placed. Says whether there may be more.
    fn settle(&mut self, state: &mut State) -> Result<bool, usize> {
        self.work += self.needs.len() as u64;
        let mut changed = false;
        for tenancy in 0..self.tenancies.len() {
            changed |= self.settle_tenancy(state, tenancy)?;
        }
        // For each half: the pairs that its instructions can reach, how many they are, and one of them.
        let mut demand = [(0, 0, 0); 2];
        for op in (0..self.needs.len()).filter(|&op| state.placed[op].is_none()).collect::<Vec<_>>() {
            let (earliest, latest) = (state.earliest[op], state.latest[op]);
            let pairs = self.allowed(state, op) & self.ring.span(earliest, latest);
            if pairs == 0 {
                return Err(op);
            }
            changed |=
                self.narrow(state, op, self.ring.next(pairs, earliest), self.ring.previous(pairs, latest))?;
            if let Some(other_half) = self.needs[op].fits.iter().position(|fits| !fits) {
                let (reach, count, _) = demand[other_half];
                demand[other_half] = (reach | pairs, count + 1, op);
            }
        }
        let short =
            demand.into_iter().find(|&(reach, count, _): &(Pairs, u32, _)| reach.count_ones() < count);
        short.map_or(Ok(changed), |(_, _, op)| Err(op))
    }

    fn settle_tenancy(&self, state: &mut State, index: usize) -> Result<bool, usize> {
        let (ring, tenancy) = (self.ring, &self.tenancies[index]);
        let &Tenancy { first, landing, ref members, .. } = tenancy;
        let others =
            tenancy.each_lane().fold(0, |pairs, lane| pairs | state.occupied[lane]) & !state.held[index];
        // However it is placed from here on, it occupies the register from `start` to `end`.
        let start = state.latest[first] + landing;
        let end = members
            .iter()
            .map(|&(op, stay)| state.earliest[op] + stay)
            .fold(state.earliest[first] + landing, i32::max);
        let held = ring.span(start, end);
        if held & others != 0 {
            return Err(first);
        }
        let mut changed = held != state.held[index];
        state.held[index] = held;
        tenancy.each_lane().for_each(|lane| state.occupied[lane] |= held);
        if others == 0 {
            return Ok(changed);
        }
        if held != 0 {
            let (opens, closes) = (ring.previous(others, start) + 1, ring.next(others, end) - 1);
            changed |= self.narrow(state, first, opens - landing, closes - landing)?;
            for &(op, stay) in members {
                changed |= self.narrow(state, op, 0, closes - stay)?;
            }
            return Ok(changed);
        }
        let shortest = self.forward.shortest(tenancy);
        state.banned[first] |= !ring.from(ring.runs(ring.all & !others, shortest), landing);
        members.iter().for_each(|&(op, _)| state.banned[op] |= others);
        Ok(changed)
    }
}
