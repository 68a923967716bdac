//! Choosing the pairs to compile, and timing them.

use std::ops::Range;

use ps2_hw::vu::pipeline::{CHAIN, Landed, Pipeline};
use ps2_hw::vu::{LowerOp, Pair, Pipe, Resources};

use super::Key;
use super::speculation::Tier;
use crate::chips::vu::pair::{DecodedPair, without_immediate};
use crate::chips::vu::{Awaited, Vu, VuId};

/// The most pairs in a trace, but for a last one that cannot be parted from the one before.
pub(super) const LONGEST: usize = 256;
pub(super) const MOST_BLOCKS: usize = 8;

/// A pair, and what the pipeline does around it.
pub(super) struct Step {
    pub pair: DecodedPair,
    pub pc: u16,
    pub stall: u8,
    pub awaited: Option<Awaited>,
    pub in_stall: Landed,
    /// As the pair issues.
    pub pipeline: Pipeline,
    pub after: Landed,
    /// Its result goes to the accumulator, and all of it into a later step's.
    pub is_passed_on: bool,
    /// A branch, in this block or the next, may want the value that its integer write replaces.
    pub may_be_looked_past: bool,
    pub ends_block: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Ending {
    Next,
    /// With where it leads, unless a register says.
    Branch(Option<u16>),
    /// The same, with a kick in the delay slot.
    BranchThenKick(Option<u16>),
    /// A branch that follows a kick. The block ends without its delay slot.
    KickThenBranch(Option<u16>),
    Signal(Closing),
}

/// What is left for Rust to do after a block's last pair.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Closing {
    /// The last pair but one has set something going, and the last has finished it.
    Signal {
        kicks: bool,
        ends: bool,
        /// The last pair has an E bit of its own.
        ends_next: bool,
    },
    /// The GIF is to be told of the kick, and the interpreter then runs the branch's delay slot.
    KickThenBranch { is_taken: bool },
    /// The interpreter runs the next pair, after which the GIF is told.
    KickInDelaySlot,
}

/// What a trace depends on, besides its [`Key`] and the pairs.
#[derive(Clone, Copy)]
pub(super) struct Manner {
    /// A [trail](super::trail) cannot show a block that has both a kick and a branch.
    pub has_trail: bool,
    /// Its [image](super::images) stands for several.
    pub immediates_vary: bool,
}

pub(super) struct Block {
    pub steps: Range<usize>,
    pub ending: Ending,
    /// The pc after its last pair, and the pipeline then.
    pub after: u16,
    pub pipeline: Pipeline,
}

/// Blocks that run one after another.
pub(super) struct Trace {
    pub steps: Vec<Step>,
    pub blocks: Vec<Block>,
    pub manner: Manner,
}

fn branches(pair: &DecodedPair) -> bool {
    pair.lower.row.pipe == Pipe::Branch
}

fn kicks(pair: &DecodedPair) -> bool {
    pair.lower.op == LowerOp::Xgkick
}

fn is_passed_on(pairs: &[DecodedPair]) -> bool {
    let uses_acc =
        |pair: &&DecodedPair| (pair.upper.row.reads | pair.upper.row.writes).contains(Resources::ACC);
    let Some(next) = pairs[1..].iter().find(uses_acc) else { return false };
    let [first, next] = [pairs[0].upper, next.upper];
    let [written, read] = [first, next].map(|upper| upper.row.fields(upper.word.into_bits()));
    first.row.writes.contains(Resources::ACC)
        && next.row.reads.contains(Resources::ACC)
        && written & read == written
}

/// The pairs of the block at `start`, of which there is `room` for so many.
fn read_block(
    vu: &mut Vu,
    start: u16,
    tier: Tier,
    manner: Manner,
    room: usize,
) -> (Vec<DecodedPair>, Ending) {
    let end = vu.micro.len() as u16;
    // Only speculative code can go back when one of VU0's addresses reaches VU1's registers.
    let shuns_memory = vu.id == VuId::Vu0 && tier == Tier::Checked;
    let fits = |pair: &DecodedPair| {
        let bits = pair.bits.upper;
        !(bits.d() || bits.t() || bits.m() || shuns_memory && pair.uses_memory())
    };
    let mut pairs = Vec::new();
    for pc in (start..end).take(room) {
        let pair = vu.decoded(pc);
        if !fits(&pair) || branches(&pair) && !pair.is_plain() {
            break;
        }
        if pair.is_plain() && !branches(&pair) {
            pairs.push(pair);
            continue;
        }
        let Some(last) = (pc + 1 < end).then(|| vu.decoded(pc + 1)).filter(fits) else { break };
        let target = |branch: &DecodedPair, pc| branch.lower.branch_target(pc, end.into());
        let (ends, ends_next) = (pair.bits.upper.e(), last.bits.upper.e());
        let may_mix = !manner.has_trail && !ends && !ends_next;
        let ending = match (branches(&pair), branches(&last)) {
            (true, false) if last.is_plain() => Ending::Branch(target(&pair, pc)),
            (true, false) if may_mix => Ending::BranchThenKick(target(&pair, pc)),
            (false, true) if may_mix => Ending::KickThenBranch(target(&last, pc + 1)),
            (false, false) if !kicks(&last) => {
                Ending::Signal(Closing::Signal { kicks: kicks(&pair), ends, ends_next })
            }
            _ => break,
        };
        pairs.extend([pair, last]);
        return (pairs, ending);
    }
    (pairs, Ending::Next)
}

/// Whether a branch may come so soon after a block that it can look back into that.
fn next_may_look_back(vu: &mut Vu, ending: Ending, after: u16) -> bool {
    let target = match ending {
        Ending::Branch(None) | Ending::BranchThenKick(_) | Ending::KickThenBranch(_) => return true,
        Ending::Branch(target) => target,
        Ending::Next | Ending::Signal(_) => None,
    };
    let mut soon = target.into_iter().chain([after]).flat_map(|start| start..start + CHAIN as u16);
    soon.any(|pc| branches(&vu.decoded(vu.wrap(pc))))
}

impl Trace {
    /// The block at `key` alone. `None` if its first pair is the interpreter's.
    pub fn of_block(key: Key, manner: Manner, vu: &mut Vu) -> Option<Self> {
        let mut trace = Self { steps: Vec::new(), blocks: Vec::new(), manner };
        trace.add_block(key, key.pc, vu)?;
        Some(trace)
    }

    /// The usual way round the loop that starts at `key`, if there is one. `visits` says how often a pc has been come to.
    pub fn of_loop(key: Key, manner: Manner, vu: &mut Vu, visits: impl Fn(u16) -> u32) -> Option<Self> {
        let mut trace = Self::of_block(key, manner, vu)?;
        loop {
            let last = trace.blocks.last()?;
            let Ending::Branch(Some(target)) = last.ending else { return None };
            let branch = &trace.steps[last.steps.end - 2];
            if target == key.pc && target <= branch.pc {
                return Some(trace);
            }
            let is_always_taken = matches!(branch.pair.lower.op, LowerOp::B | LowerOp::Bal);
            let next =
                if is_always_taken || visits(target) > visits(last.after) { target } else { last.after };
            let is_known = trace.steps.iter().any(|step| step.pc == next);
            if is_known || visits(next) == 0 || trace.blocks.len() == MOST_BLOCKS {
                return None;
            }
            trace.add_block(key, next, vu)?;
        }
    }

    fn add_block(&mut self, key: Key, start: u16, vu: &mut Vu) -> Option<()> {
        let first = self.steps.len();
        let (mut pairs, ending) = read_block(vu, start, key.tier, self.manner, LONGEST.saturating_sub(first));
        if self.manner.immediates_vary {
            // No fact holds of the number that takes their place.
            pairs
                .iter_mut()
                .for_each(|pair| pair.bits = Pair::from_bits(without_immediate(pair.bits.into_bits())));
        }
        let mut pipeline = self.blocks.last().map_or(key.pipeline, |block| block.pipeline);
        for (index, &pair) in pairs.iter().enumerate() {
            let stall = pipeline.stall(&pair.timing);
            let awaited = (stall > 0).then(|| Awaited::by(&pair, &pipeline, stall));
            let in_stall = if stall > 0 { pipeline.idle(stall) } else { Landed { q: false, p: false } };
            self.steps.push(Step {
                pair,
                pc: start + index as u16,
                stall,
                awaited,
                in_stall,
                pipeline,
                after: pipeline.issue(&pair.timing),
                is_passed_on: is_passed_on(&pairs[index..]),
                may_be_looked_past: false,
                ends_block: index + 1 == pairs.len(),
            });
        }
        let steps = &mut self.steps[first..];
        let after = (steps.last()?.pc + 1) % vu.micro.len() as u16;
        let looks_back = |step: &Step| {
            let word = step.pair.lower.word;
            let lags = [word.is(), word.it()].map(|register| step.pipeline.branch_lag(register));
            branches(&step.pair) && lags != [None; 2]
        };
        let end_if_seen = next_may_look_back(vu, ending, after).then_some(steps.len());
        for end in steps.iter().position(looks_back).into_iter().chain(end_if_seen) {
            steps[end.saturating_sub(CHAIN)..end].iter_mut().for_each(|step| step.may_be_looked_past = true);
        }
        self.blocks.push(Block { steps: first..self.steps.len(), ending, after, pipeline });
        Some(())
    }
}
