//! The EE's time, by instruction, with its waiting told from its work.
//!
//! An interpreted block is charged the time from its start to the next one's. Compiled code counts the same for itself,
//! and that is added at the end. It does not run while the EE seems to be waiting.

use std::ops::Range;

use ps2_hw::ee::Op;
use rustc_hash::FxHashMap;

use super::spin::SpinDetector;
use super::timeline::{Task, Timeline, Unit};
use crate::Cycles;
use crate::base::interests::Attention;
use crate::base::memory::{MOST_RAM_BYTES, Memory, Place, SCRATCHPAD_BYTES};
use crate::base::trace::TraceEvent;
use crate::base::units::CacheId;
use crate::chips::ee::{Access, Block, BlockCounts, Ee, MISS, Repeated, WRITE_BACK};

/// How often the timeline samples the pc.
const SAMPLE: Cycles = Cycles(4096);
/// Of more instructions than this, 8 MB of code, the rest count only towards the EE's total.
const MOST_INSTRUCTIONS: usize = 1 << 21;
/// A loop that has done work for so many laps in a row is not judged again, so that it can stay in compiled code.
const PROVING_LAPS: u8 = 32;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct InstructionCost {
    pub pc: u32,
    pub runs: u64,
    /// How often a call came here.
    pub calls: u64,
    /// From its issue to the next one's, with its cache misses and its system call.
    pub busy: Cycles,
    /// Asleep, held by another unit, or in a loop that polls.
    pub waiting: Cycles,
    pub instruction_misses: u64,
    pub data_misses: u64,
}

/// A block's time is counted whole, and shared out among its instructions at the end.
#[derive(Clone, Default)]
struct BlockCost {
    pc: u32,
    /// Where its instructions lie in `costs`, which meanwhile has only their misses and other delays.
    instructions: Range<usize>,
    runs: u64,
    busy: Cycles,
    waiting: Cycles,
    ends_in_call: bool,
    /// Where it may branch back to.
    loop_start: Option<u32>,
    /// The laps of that loop since it last seemed to wait, up to [`PROVING_LAPS`].
    working_laps: u8,
    reads_count: bool,
}

#[derive(Default)]
pub(super) struct EeCosts {
    pub guessed: Cycles,
    /// The first stands for the time before any, and for those that there is no room for.
    blocks: Vec<BlockCost>,
    costs: Vec<InstructionCost>,
    /// For each of `costs`, the cycles from its issue to the next one's when nothing misses.
    weights: Vec<u16>,
    /// For each word of memory, the block that last started there.
    index: Box<[u32]>,
    /// Every block, by address and length. Several may start at one word, through its aliases or as code changes.
    by_start: FxHashMap<(u32, usize), u32>,
    current: usize,
    /// The time that has been charged, and where the work that the timeline lacks began.
    charged: Cycles,
    busy_since: Cycles,
    /// The next block's, and the next access's.
    fetch_misses: u64,
    data_misses: u64,
    delay: Cycles,
    spin: SpinDetector,
    /// The EE was spinning when the current block began.
    began_spinning: bool,
}

impl EeCosts {
    pub fn new(start: Cycles) -> Self {
        let index = vec![0; (MOST_RAM_BYTES + SCRATCHPAD_BYTES) as usize / 4].into();
        Self {
            blocks: vec![BlockCost::default()],
            index,
            charged: start,
            busy_since: start,
            ..Self::default()
        }
    }

    /// Whether the current block is only waiting.
    #[inline]
    fn is_waiting(&self) -> bool {
        self.began_spinning && self.spin.is_spinning()
    }

    #[inline]
    pub fn attention(&self, timeline: &Timeline) -> Attention {
        if self.spin.is_attentive() {
            Attention::FULL
        } else if timeline.has_room_at(self.busy_since) {
            Attention { blocks_from: self.busy_since + SAMPLE, ..Attention::NONE }
        } else {
            Attention::NONE
        }
    }

    /// Charges the time up to `until` to the current block.
    #[inline]
    fn charge(&mut self, until: Cycles, is_waiting: bool, timeline: &mut Timeline) {
        let from = self.charged;
        let until = until.max(self.charged);
        let block = &mut self.blocks[self.current];
        self.charged = until;
        *(if is_waiting { &mut block.waiting } else { &mut block.busy }) += until - from;
        let busy_until = if is_waiting { from } else { until };
        if is_waiting || busy_until - self.busy_since >= SAMPLE {
            timeline.add(Unit::Ee, Task::Code(block.pc), self.busy_since..busy_until);
            self.busy_since = until;
        }
    }

    pub fn finish(&mut self, end: Cycles, timeline: &mut Timeline) -> Vec<InstructionCost> {
        self.charge(end, self.is_waiting(), timeline);
        self.charge(end, true, timeline);
        for block in &self.blocks[1..] {
            let costs = &mut self.costs[block.instructions.clone()];
            let weights = &self.weights[block.instructions.clone()];
            let mut left = block.busy - Cycles(costs.iter().map(|cost| cost.busy.0).sum());
            let mut weight_left: u64 = weights.iter().copied().map(u64::from).sum();
            for (cost, &weight) in costs.iter_mut().zip(weights) {
                let share = Cycles(left.0 * u64::from(weight) / weight_left.max(1));
                cost.runs = block.runs;
                cost.busy += share;
                left = left - share;
                weight_left -= u64::from(weight);
            }
            costs[costs.len() - 1].waiting = block.waiting;
        }
        std::mem::take(&mut self.costs)
    }

    #[cold]
    fn find_or_add(&mut self, block: &Block) -> u32 {
        let start = (block.pc, block.len());
        let first = self.costs.len();
        match self.by_start.get(&start) {
            Some(&known) => return known,
            None if first >= MOST_INSTRUCTIONS => return 0,
            None => self.by_start.insert(start, self.blocks.len() as u32),
        };
        let next_issues = block.instructions().skip(1).map(|next| next.cycle).chain([block.cycles as u16]);
        for (instruction, next_issue) in block.instructions().zip(next_issues) {
            self.costs.push(InstructionCost { pc: instruction.pc, ..InstructionCost::default() });
            self.weights.push(next_issue - instruction.cycle);
        }
        self.blocks.push(BlockCost {
            pc: block.pc,
            instructions: first..self.costs.len(),
            ends_in_call: block.branch().is_some_and(|branch| matches!(branch.op, Op::Jal | Op::Jalr)),
            loop_start: block.loop_start(),
            reads_count: block.reads_count(),
            ..BlockCost::default()
        });
        self.blocks.len() as u32 - 1
    }

    #[inline]
    fn make_current(&mut self, block: &Block) {
        let word =
            Place::of_pointer(block.pc).map_or(block.pc % MOST_RAM_BYTES, |place| place.0) as usize / 4;
        let known = &self.blocks[self.index[word] as usize];
        if known.pc != block.pc || known.instructions.len() != block.len() {
            self.index[word] = self.find_or_add(block);
        }
        self.current = self.index[word] as usize;
    }

    #[inline]
    pub fn block(&mut self, ee: &Ee, block: &Block, fetch: Cycles, timeline: &mut Timeline) {
        let misses = std::mem::take(&mut self.fetch_misses);
        self.delay = Cycles(0);
        self.charge(ee.now - fetch, self.is_waiting(), timeline);
        let last = &mut self.blocks[self.current];
        let follows_call = last.ends_in_call;
        if last.loop_start == Some(block.pc) && last.working_laps < PROVING_LAPS {
            self.spin.set_count(ee.instructions);
            let spins = self.spin.loop_back(&ee.regs, last.pc);
            last.working_laps = if spins { 0 } else { last.working_laps + 1 };
        }

        self.make_current(block);
        let current = &mut self.blocks[self.current];
        current.runs += 1;
        self.spin.set_count(ee.instructions + block.len() as u64);
        if current.reads_count {
            self.spin.read_count(block.pc);
        }
        self.began_spinning = self.spin.is_spinning();
        if let Some(first) = self.costs[current.instructions.clone()].first_mut() {
            first.calls += u64::from(follows_call);
            first.instruction_misses += misses;
            first.busy += if self.began_spinning { Cycles(0) } else { fetch };
        }
    }

    pub fn went_round(&mut self, ee: &Ee, start: Cycles, blocks: &[Repeated], timeline: &mut Timeline) {
        self.charge(start, self.is_waiting(), timeline);
        for &Repeated { pc, length, runs, time } in blocks {
            self.current = self.by_start.get(&(pc, length)).map_or(0, |&index| index as usize);
            self.blocks[self.current].runs += runs;
            self.charge(self.charged + time, true, timeline);
        }
        self.spin.skip_to(ee.instructions);
    }

    pub fn enter_compiled_code(&mut self, ee: &Ee) {
        let block = &mut self.blocks[self.current];
        block.runs -= 1;
        // After a wait, a part of the block's own time has been charged. Compiled code will count all of that.
        block.busy = block.busy + ee.now - self.charged;
        self.charged = ee.now;
    }

    /// Returns whether the loop that `block` ends is still being judged.
    pub fn leave_compiled_code(&mut self, ee: &Ee, block: &Block, is_finished: bool) -> bool {
        self.charged = ee.now;
        self.make_current(block);
        let current = &mut self.blocks[self.current];
        current.runs += u64::from(!is_finished);
        self.spin.set_count(ee.instructions + if is_finished { 0 } else { block.len() as u64 });
        current.working_laps < PROVING_LAPS
    }

    /// Adds what compiled code has counted.
    pub fn add(&mut self, counts: &BlockCounts) {
        let index = self.find_or_add(&counts.block);
        let block = &mut self.blocks[index as usize];
        let access_time = Cycles(counts.accesses.iter().map(|delays| delays.time.0).sum());
        let delays = counts.fetches.time + access_time + counts.write_backs;
        self.guessed += delays;
        block.runs += counts.runs;
        block.busy += counts.time + delays;
        let costs = &mut self.costs[block.instructions.clone()];
        for (cost, delays) in costs.iter_mut().zip(&counts.accesses) {
            cost.data_misses += delays.misses;
            cost.busy += delays.time;
        }
        if let Some(first) = costs.first_mut() {
            first.calls += counts.calls;
            first.instruction_misses += counts.fetches.misses;
            first.busy += counts.fetches.time;
        }
    }

    /// Gives the misses and delays since the last access to the current block's instruction at `pc`.
    fn attribute(&mut self, pc: u32) {
        let block = &self.blocks[self.current];
        let costs = &mut self.costs[block.instructions.clone()];
        let index = (pc.wrapping_sub(block.pc) as usize / 4).min(costs.len().saturating_sub(1));
        let (misses, delay) = (std::mem::take(&mut self.data_misses), std::mem::take(&mut self.delay));
        if let Some(cost) = costs.get_mut(index) {
            cost.data_misses += misses;
            cost.busy += delay;
        }
    }

    #[inline]
    pub fn access(&mut self, access: &Access, memory: &Memory) {
        if self.data_misses > 0 || self.delay > Cycles(0) {
            self.attribute(access.pc);
        }
        self.spin.access(access, memory);
    }

    pub fn follow(&mut self, event: &TraceEvent, timeline: &mut Timeline) {
        let guessed = match *event {
            TraceEvent::Waited(ref time) => {
                self.charge(time.start, self.is_waiting(), timeline);
                return self.charge(time.end, true, timeline);
            }
            TraceEvent::Filled(CacheId::Instruction, _) => {
                self.fetch_misses += 1;
                MISS
            }
            TraceEvent::Filled(CacheId::Data, _) => {
                self.data_misses += 1;
                MISS
            }
            TraceEvent::WroteBack(_) => WRITE_BACK,
            TraceEvent::Delayed(cycles) => cycles,
            TraceEvent::Kernel(ref time) => time.end - time.start,
            _ => return,
        };
        if !self.is_waiting() {
            self.guessed += guessed;
            self.delay += guessed;
        }
        if let TraceEvent::Kernel(_) = event {
            self.attribute(u32::MAX);
        }
    }
}
