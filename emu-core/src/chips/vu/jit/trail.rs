//! The trail: a list of the blocks that compiled code has run, for the profiler.
//!
//! A block's stalls are settled as it is compiled, so its number says all that it has cost. Each window of
//! [speculation](super::speculation) writes the numbers to a buffer, and they join the trail if it is not rolled back.

use std::ops::Range;

use ps2_hw::vu::LowerOp;

use super::Context;
use super::speculation::MOST_PAIRS;
use super::trace::{Block, Ending, Trace};
use super::translate::Translator;
use crate::Cycles;
use crate::base::jit::field;
use crate::base::jit::ir::{Address, Base, IntOp, Type, Variable};
use crate::chips::vu::{Awaited, Vu};

const NEXT: Variable = Variable::new(Base::Context, field!(Context, next_in_trail), Type::U64);

/// What one run of a compiled block costs.
pub(crate) struct BlockTiming {
    pub pairs: Range<u16>,
    pub time: Cycles,
    /// Each pair that stalls, for how long, and for what.
    pub stalls: Vec<(u16, u8, Awaited)>,
    /// If its last pair but one is an XGKICK.
    pub kicks: bool,
    /// If that is a branch.
    pub branch: Option<BranchTiming>,
}

#[derive(Clone, Copy)]
pub(crate) struct BranchTiming {
    pub op: LowerOp,
    /// The time that its delay slot takes.
    pub slot: Cycles,
}

pub(crate) struct Trail {
    /// When its first block began, and whether a program began with that.
    pub start: Cycles,
    pub starts_program: bool,
    numbers: Vec<u32>,
    timings: Vec<BlockTiming>,
    window: Box<[u32]>,
}

impl BlockTiming {
    fn of(trace: &Trace, block: &Block) -> Self {
        let steps = &trace.steps[block.steps.clone()];
        let time_of = |index: usize| Cycles(u64::from(steps[index].stall) + 1);
        let last = steps.len() - 1;
        let branch = matches!(block.ending, Ending::Branch(_))
            .then(|| BranchTiming { op: steps[last - 1].pair.lower.op, slot: time_of(last) });
        Self {
            pairs: steps[0].pc..steps[last].pc + 1,
            time: Cycles((0..=last).map(|index| time_of(index).0).sum()),
            stalls: steps.iter().filter_map(|step| Some((step.pc, step.stall, step.awaited?))).collect(),
            kicks: matches!(block.ending, Ending::Signal(closing) if closing.kicks),
            branch,
        }
    }
}

impl Trail {
    pub(super) fn new() -> Self {
        Self {
            start: Cycles(0),
            starts_program: false,
            numbers: Vec::new(),
            timings: Vec::new(),
            window: bytemuck::zeroed_slice_box(MOST_PAIRS),
        }
    }

    /// In the order in which they ran, with no time between them.
    pub fn blocks(&self) -> impl Iterator<Item = &BlockTiming> {
        self.numbers.iter().map(|&number| &self.timings[number as usize])
    }

    pub(super) fn begin(&mut self, vu: &Vu) {
        self.start = vu.now();
        self.starts_program = vu.has_just_started();
        self.numbers.clear();
    }

    /// Empties it, so that nothing is shown twice.
    pub(super) fn clear(&mut self) {
        self.numbers.clear();
    }

    /// All compiled code has been dropped.
    pub(super) fn forget_blocks(&mut self) {
        self.numbers.clear();
        self.timings.clear();
    }

    /// Numbers the blocks of a trace. Returns the first's number.
    pub(super) fn add(&mut self, trace: &Trace) -> u32 {
        let first = self.timings.len() as u32;
        self.timings.extend(trace.blocks.iter().map(|block| BlockTiming::of(trace, block)));
        first
    }

    /// The address at which a window starts to write.
    pub(super) fn window_start(&mut self) -> usize {
        self.window.as_mut_ptr().expose_provenance()
    }

    /// Keeps what a window has written, up to the address `end`.
    pub(super) fn keep_window(&mut self, end: usize) {
        let count = (end - self.window.as_ptr().addr()) / size_of::<u32>();
        self.numbers.extend_from_slice(&self.window[..count]);
    }
}

impl Translator<'_> {
    /// Writes down that the block with this number has run.
    pub fn add_to_trail(&mut self, number: u32) {
        let place = self.b.get(NEXT);
        self.b.store(Type::U32, Address::pointer(place, 0), number);
        let next = self.b.double(IntOp::Add, place, size_of::<u32>() as u32);
        self.b.set(NEXT, next);
    }
}
