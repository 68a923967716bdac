//! The trail: a list of the blocks that compiled code has run, for the profiler and the checks.
//!
//! A block's stalls are settled as it is compiled, so its number says all that it has cost. Each window of
//! [speculation](super::speculation) writes the numbers to a buffer, and they join the trail if it is not rolled back.
//! For the checks, each pair also writes those parts of its [`Evidence`] that it has.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

use bytemuck::Zeroable;
use ps2_hw::vu::LowerOp;

use super::Context;
use super::speculation::MOST_PAIRS;
use super::trace::{Block, Closing, Ending, Trace};
use super::translate::Translator;
use crate::Cycles;
use crate::base::jit::ir::{Address, Base, IntOp, Type, Variable};
use crate::base::jit::{IntoValue, field};
use crate::chips::vu::{Awaited, DecodedPair, Evidence, Vu};

const NEXT: Variable = Variable::new(Base::Context, field!(Context, next_in_trail), Type::U64);
const NEXT_EVIDENCE: Variable = Variable::new(Base::Context, field!(Context, next_evidence), Type::U64);

/// A compiled block's pairs, and what one run of them costs.
pub(crate) struct CompiledBlock {
    /// No other block has the same, in any trail.
    pub id: u64,
    pub pairs: Range<u16>,
    /// Each pair, and its stall.
    pub steps: Vec<(DecodedPair, u8)>,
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
    blocks: Vec<CompiledBlock>,
    window: Box<[u32]>,
    /// It is empty if the code logs none. Otherwise the first `pairs` are the blocks', and a window writes after them.
    evidence: Vec<Evidence>,
    pairs: usize,
}

impl CompiledBlock {
    fn of(trace: &Trace, block: &Block) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let steps = &trace.steps[block.steps.clone()];
        let time_of = |index: usize| Cycles(u64::from(steps[index].stall) + 1);
        let last = steps.len() - 1;
        let branch = matches!(block.ending, Ending::Branch(_))
            .then(|| BranchTiming { op: steps[last - 1].pair.lower.op, slot: time_of(last) });
        Self {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            pairs: steps[0].pc..steps[last].pc + 1,
            steps: steps.iter().map(|step| (step.pair, step.stall)).collect(),
            time: Cycles((0..=last).map(|index| time_of(index).0).sum()),
            stalls: steps.iter().filter_map(|step| Some((step.pc, step.stall, step.awaited?))).collect(),
            kicks: matches!(block.ending, Ending::Signal(Closing::Signal { kicks: true, .. })),
            branch,
        }
    }
}

impl Trail {
    pub(super) fn new(has_evidence: bool) -> Self {
        Self {
            start: Cycles(0),
            starts_program: false,
            numbers: Vec::new(),
            blocks: Vec::new(),
            window: bytemuck::zeroed_slice_box(MOST_PAIRS),
            evidence: bytemuck::zeroed_vec(if has_evidence { MOST_PAIRS } else { 0 }),
            pairs: 0,
        }
    }

    pub(super) fn has_evidence(&self) -> bool {
        !self.evidence.is_empty()
    }

    /// Whether it should be shown before it grows any more.
    pub(super) fn is_long(&self) -> bool {
        self.pairs >= MOST_PAIRS
    }

    /// For each pair of each block in turn.
    pub fn evidence(&self) -> &[Evidence] {
        &self.evidence[..self.pairs]
    }

    /// In the order in which they ran, with no time between them.
    pub fn blocks(&self) -> impl Iterator<Item = &CompiledBlock> {
        self.numbers.iter().map(|&number| &self.blocks[number as usize])
    }

    pub(super) fn begin(&mut self, vu: &Vu) {
        self.start = vu.now();
        self.starts_program = vu.has_just_started();
        self.clear();
    }

    /// Empties it, so that nothing is shown twice.
    pub(super) fn clear(&mut self) {
        self.numbers.clear();
        self.pairs = 0;
    }

    /// All compiled code has been dropped.
    pub(super) fn forget_blocks(&mut self) {
        self.clear();
        self.blocks.clear();
    }

    /// Numbers the blocks of a trace. Returns the first's number.
    pub(super) fn add(&mut self, trace: &Trace) -> u32 {
        let first = self.blocks.len() as u32;
        self.blocks.extend(trace.blocks.iter().map(|block| CompiledBlock::of(trace, block)));
        first
    }

    /// Makes room for a window, and tells the code where that is.
    pub(super) fn start_window(&mut self, context: &mut Context) {
        context.next_in_trail = self.window.as_mut_ptr().expose_provenance();
        if self.has_evidence() {
            self.evidence.resize(self.evidence.len().max(self.pairs + MOST_PAIRS), Evidence::zeroed());
        }
        context.next_evidence = self.evidence[self.pairs..].as_mut_ptr().expose_provenance();
    }

    /// Keeps what a window has written.
    pub(super) fn keep_window(&mut self, context: &Context) {
        let count = (context.next_in_trail - self.window.as_ptr().addr()) / size_of::<u32>();
        self.numbers.extend_from_slice(&self.window[..count]);
        self.pairs = (context.next_evidence - self.evidence.as_ptr().addr()) / size_of::<Evidence>();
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

    /// Writes the part of the present pair's [`Evidence`] that is at an offset, if the code logs that.
    pub fn log_evidence(&mut self, ty: Type, offset: i32, value: impl IntoValue) {
        if self.logs_evidence {
            let of_block = self.b.get(NEXT_EVIDENCE);
            let of_pair = (self.index_in_block * size_of::<Evidence>()) as i32;
            self.b.store(ty, Address::pointer(of_block, of_pair + offset), value);
        }
    }

    /// After a block of so many pairs.
    pub fn end_evidence(&mut self, pairs: usize) {
        if self.logs_evidence {
            let next = self.b.double(IntOp::Add, NEXT_EVIDENCE, (pairs * size_of::<Evidence>()) as u32);
            self.b.set(NEXT_EVIDENCE, next);
        }
    }
}
