//! The state of a region's translation, and the way to each kind of instruction.

use ps2_hw::ee::Op;

use super::context::{Context, Site};
use super::fpu::{Signs, uses_floats};
use super::registers::Quadwords;
use super::targets::Targets;
use super::{Instrumentation, Routines};
use crate::base::jit::Builder;
use crate::base::jit::ir::{Base, Fallback, Label};
use crate::chips::ee::{Block, Ee, Instruction};

pub(super) struct Translator<'a> {
    pub b: Builder,
    pub region: &'a [&'a Block],
    /// One for each block, for the jumps within the region.
    pub labels: Vec<Label>,
    pub quadwords: Quadwords,
    pub uses_floats: bool,
    /// The EE as it is now, which is only a hint of what tends to be so.
    pub seen: &'a Ee,
    pub routines: Routines,
    pub targets: &'a mut Targets,
    pub context: &'a mut Context,
    /// Of the present block.
    pub signs: Signs,
}

impl<'a> Translator<'a> {
    pub fn new(
        region: &'a [&'a Block],
        seen: &'a Ee,
        routines: Routines,
        targets: &'a mut Targets,
        context: &'a mut Context,
    ) -> Self {
        let mut b = Builder::default();
        let labels = region.iter().map(|_| b.label()).collect();
        let quadwords = Quadwords::choose(region);
        let uses_floats = region.iter().flat_map(|block| block.instructions()).any(uses_floats);
        Self {
            b,
            region,
            labels,
            quadwords,
            uses_floats,
            seen,
            routines,
            targets,
            context,
            signs: Signs::default(),
        }
    }

    pub fn counts(&self) -> bool {
        self.context.instrumentation == Instrumentation::Counts
    }

    pub fn has_hooks(&self) -> bool {
        self.context.instrumentation == Instrumentation::Hooks
    }

    /// Translates the instruction that has `index` before it in `block`. It may be any but a branch.
    pub fn instruction(&mut self, block: &Block, index: usize, instruction: Instruction) {
        let next = block.body.get(index + 1);
        let adds_like_signs = self.signs.pass(instruction);
        self.b.begin_section();
        let is_translated = self.plain_integer(instruction)
            || self.guarded_integer(instruction)
            || self.memory(block, index, instruction)
            || self.mmi(instruction)
            || self.fpu(instruction, next, adds_like_signs)
            || self.vu0(instruction, next);

        let Self { b, context: Context { sites, .. }, routines, .. } = self;
        let mut fallback = || {
            sites.push(Site { instruction, index: index as u16, in_delay_slot: index > block.body.len() });
            // An access to a device lets the datapath catch up, and VU0 with it.
            Fallback { routine: routines.interpret, argument: sites.len() as u64 - 1, disturbs: Base::Peer }
        };
        b.end_section(&mut fallback);
        if !is_translated && !matches!(instruction.op, Op::Sync | Op::Pref) {
            b.fall_back(fallback());
        }
    }
}
