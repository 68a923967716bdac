//! Compiled code that counts, for the profiler.
//!
//! Each way out of a block has a counter, and its time is known. What a miss adds is counted by the routine that handles
//! it. An instruction that goes to the interpreter is shown to the observers as it always is, so they are told when
//! compiled code is left and entered, and time the rest themselves.

use std::cell::Cell;

use ps2_hw::ee::{Flow, Op};
use rustc_hash::FxHashMap;

use super::clock::CYCLE_SHIFT;
use super::context::{self, Context};
use super::translate::Translator;
use crate::Cycles;
use crate::base::jit::ir::{Address, Base, Heat, IntOp, Type, Value};
use crate::base::jit::{Builder, Data, Frame, IntoValue, field};
use crate::chips::ee::issue::branch_penalty;
use crate::chips::ee::{Block, Ee, Socket};

/// Time that was lost to memory.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(crate) struct Delays {
    pub misses: u64,
    pub time: Cycles,
}

/// What a block has cost in compiled code.
pub(crate) struct BlockCounts {
    pub block: Block,
    /// How often it ran to its end, and how long that took without the delays.
    pub runs: u64,
    pub time: Cycles,
    /// How often a call came to it.
    pub calls: u64,
    pub fetches: Delays,
    /// One for each instruction.
    pub accesses: Vec<Delays>,
    /// What its CACHE instructions took.
    pub write_backs: Cycles,
}

/// The part of a block's counts that compiled code reaches by its address.
#[derive(Default)]
#[repr(C)]
struct Counters {
    /// By whether its branch was taken.
    exits: [Cell<u64>; 2],
    calls: Cell<u64>,
    /// Until this is set, its loop ends the run at each lap, so that the observers can judge it.
    loops_unseen: Cell<bool>,
}

/// So many blocks' counters lie together, for the sake of the host's cache. They never move.
const CHUNK: usize = 512;

struct Counted {
    /// Where its instructions begin among the accesses. Its own list is filled only at the end.
    first_access: usize,
    counts: BlockCounts,
}

/// It outlives the code, which may be dropped and compiled again.
#[derive(Default)]
#[repr(C)]
pub(super) struct Counts {
    /// The index of the block that is running.
    block: u32,
    /// One for each instruction of each block.
    accesses_address: usize,
    accesses: Vec<Delays>,
    /// One for each block.
    fetches_address: usize,
    fetches: Vec<Delays>,
    counters: Vec<Box<[Counters; CHUNK]>>,
    /// 1 from a call until its target has counted it.
    pub follows_call: u32,
    blocks: Vec<Counted>,
    indices: FxHashMap<Shape, u32>,
}

/// Blocks that agree in this are counted together: the pc, the length, the cycles and the kind of branch.
type Shape = (u32, usize, u32, Option<u8>);

fn flow_of(block: &Block) -> Option<Flow> {
    block.branch().map(|branch| branch.op.row().flow)
}

impl BlockCounts {
    fn none(block: &Block) -> Self {
        Self {
            block: block.clone(),
            runs: 0,
            time: Cycles(0),
            calls: 0,
            fetches: Delays::default(),
            accesses: Vec::new(),
            write_backs: Cycles(0),
        }
    }
}

impl Counted {
    fn take(&mut self, counters: &Counters, accesses: &mut [Delays]) -> BlockCounts {
        let none = BlockCounts::none(&self.counts.block);
        let mut counts = std::mem::replace(&mut self.counts, none);
        let own = &mut accesses[self.first_access..][..counts.block.len()];
        counts.accesses = own.iter_mut().map(std::mem::take).collect();
        counts.calls = counters.calls.take();
        for (exits, is_taken) in counters.exits.iter().zip([false, true]) {
            let penalty = flow_of(&counts.block).map_or(0, |flow| branch_penalty(flow, is_taken));
            let exits = exits.take();
            counts.runs += exits;
            counts.time += Cycles((counts.block.cycles + penalty).into()) * exits;
        }
        counts
    }
}

impl Counts {
    /// Counting goes on from zero.
    pub fn take(&mut self) -> Vec<BlockCounts> {
        let counters = self.counters.iter().flat_map(|chunk| chunk.iter());
        let blocks = self.blocks.iter_mut().zip(counters).zip(&mut self.fetches);
        blocks
            .map(|((block, counters), fetches)| BlockCounts {
                fetches: std::mem::take(fetches),
                ..block.take(counters, &mut self.accesses)
            })
            .collect()
    }

    fn counters(&self, index: u32) -> &Counters {
        &self.counters[index as usize / CHUNK][index as usize % CHUNK]
    }

    fn index_of(&mut self, block: &Block) -> u32 {
        let shape = (block.pc, block.len(), block.cycles, flow_of(block).map(|flow| flow as u8));
        *self.indices.entry(shape).or_insert_with(|| {
            let first_access = self.accesses.len();
            self.accesses.resize(first_access + block.len(), Delays::default());
            self.accesses_address = self.accesses.as_mut_ptr().expose_provenance();
            self.fetches.push(Delays::default());
            self.fetches_address = self.fetches.as_mut_ptr().expose_provenance();
            if self.blocks.len().is_multiple_of(CHUNK) {
                self.counters.push(Box::new(std::array::from_fn(|_| Counters::default())));
            }
            self.blocks.push(Counted { first_access, counts: BlockCounts::none(block) });
            self.blocks.len() as u32 - 1
        })
    }

    fn current(&mut self) -> &mut BlockCounts {
        &mut self.blocks[self.block as usize].counts
    }

    /// Tells the observers that compiled code has stopped: at the end of a block, if `is_finished`.
    pub fn show_stop(&self, ee: &Ee, socket: &mut impl Socket, is_finished: bool) {
        let counts = &self.blocks[self.block as usize].counts;
        let wants_laps = socket.leave_compiled_code(ee, &counts.block, is_finished);
        self.counters(self.block).loops_unseen.set(!wants_laps);
    }
}

const fn in_counts(field: i32) -> Address {
    Address::at(Base::Context, field!(Context, counts) + field)
}

/// In a routine for misses: the access in the call's note has lost `time`.
pub(super) fn count_delay(b: &mut Builder, time: Value, is_miss: bool) {
    let accesses = b.load(Type::U64, in_counts(field!(Counts, accesses_address)));
    let offset = b.load(Type::U32, Frame::note());
    let delays = b.double(IntOp::Add, accesses, offset);
    add_delay(b, delays, time, is_miss);
}

/// In the routine that fetches a line: it has missed, and the block has lost `time`.
pub(super) fn count_fetch(b: &mut Builder, time: Value) {
    let fetches = b.load(Type::U64, in_counts(field!(Counts, fetches_address)));
    let block = b.load(Type::U32, in_counts(field!(Counts, block)));
    let offset = b.word(IntOp::ShiftLeft, block, size_of::<Delays>().ilog2());
    let delays = b.double(IntOp::Add, fetches, offset);
    add_delay(b, delays, time, true);
}

/// `delays` points to a [`Delays`].
fn add_delay(b: &mut Builder, delays: Value, time: Value, is_miss: bool) {
    add_to(b, Address::pointer(delays, field!(Delays, time)), time);
    if is_miss {
        add_to(b, Address::pointer(delays, field!(Delays, misses)), 1);
    }
}

fn add_to(b: &mut Builder, counter: Address, amount: impl IntoValue) {
    let count = b.load(Type::U64, counter);
    let count = b.double(IntOp::Add, count, amount);
    b.store(Type::U64, counter, count);
}

/// None of these adds any code unless the code is to count.
impl Translator<'_> {
    fn counter(&mut self, block: &Block, field: i32) -> Address {
        let counts = &mut self.context.counts;
        let index = counts.index_of(block);
        let counters = std::ptr::from_ref(counts.counters(index));
        Address::pointer(self.b.value(counters.expose_provenance() as u64), field)
    }

    /// Where a block is entered from another region.
    pub fn count_entry(&mut self, block: &Block) {
        if !self.counts() {
            return;
        }
        let follows_call = self.b.load(Type::U32, in_counts(field!(Counts, follows_call)));
        self.b.store(Type::U32, in_counts(field!(Counts, follows_call)), 0);
        let counter = self.counter(block, field!(Counters, calls));
        add_to(&mut self.b, counter, follows_call);
    }

    /// Before a block is fetched.
    pub fn count_block(&mut self, block: &Block) {
        if self.counts() {
            let index = self.context.counts.index_of(block);
            self.b.store(Type::U32, in_counts(field!(Counts, block)), index);
        }
    }

    /// The note for a miss of the instruction that has `index` before it in `block`: its offset among the accesses.
    pub fn note_for_miss(&mut self, block: &Block, index: usize) -> Option<u32> {
        self.counts().then(|| {
            let counts = &mut self.context.counts;
            let number = counts.index_of(block);
            ((counts.blocks[number as usize].first_access + index) * size_of::<Delays>()) as u32
        })
    }

    /// On a way out of a block that adds `step` to the clock.
    pub fn count_exit(&mut self, block: &Block, is_taken: bool, step: u64) {
        if !self.counts() {
            return;
        }
        let side = i32::from(is_taken) * size_of::<u64>() as i32;
        let counter = self.counter(block, field!(Counters, exits) + side);
        add_to(&mut self.b, counter, 1);
        if block.branch().is_some_and(|branch| matches!(branch.op, Op::Jal | Op::Jalr)) {
            self.b.store(Type::U32, in_counts(field!(Counts, follows_call)), 1);
        }
        if let Some(start) = block.loop_start().filter(|_| is_taken) {
            let loops_unseen = self.counter(block, field!(Counters, loops_unseen));
            let is_watched = self.b.holds(Type::U8, loops_unseen, 0);
            self.b.arm(is_watched, Heat::Cold, |b| {
                b.advance_clock(step);
                b.set(super::flow::PC, start);
                b.leave();
            });
        }
    }
}

/// Runs a plain helper, and also returns the time that it has taken.
#[inline(always)]
fn timed(data: &mut Data<Context>, helper: impl FnOnce(&mut Data<Context>) -> i64) -> (i64, Cycles) {
    let before = data.frame.clock;
    let result = helper(data);
    (result, Cycles((data.frame.clock - before) as u64 >> CYCLE_SHIFT))
}

#[inline(always)]
pub(super) fn fetch_line(data: &mut Data<Context>, line: u64) -> i64 {
    let (result, time) = timed(data, |data| context::fetch_line::<false>(data, line));
    let counts = &mut data.context.counts;
    let fetches = &mut counts.fetches[counts.block as usize];
    fetches.misses += u64::from(time > Cycles(0));
    fetches.time += time;
    result
}

#[inline(always)]
pub(super) fn cache(data: &mut Data<Context>, argument: u64) -> i64 {
    let (result, time) = timed(data, |data| context::cache(data, argument));
    data.context.counts.current().write_backs += time;
    // The observers would count it again.
    data.context.parts().0.log.clear();
    result
}

#[inline(always)]
pub(super) fn access<const IS_STORE: bool>(data: &mut Data<Context>, address: u64) -> i64 {
    let before = data.context.parts().0.caches.data_misses;
    let (result, time) = timed(data, |data| context::access::<IS_STORE, false>(data, address));
    let is_miss = data.context.parts().0.caches.data_misses != before;
    let counts = &mut data.context.counts;
    let delays = &mut counts.accesses[data.frame.note as usize / size_of::<Delays>()];
    delays.misses += u64::from(is_miss);
    delays.time += time;
    result
}
