//! Finding polling loops, which the EE skips instead of running (idle-loop detection).
//!
//! Skipping changes the count of cycles and instructions, so a loop qualifies only if its code proves that every
//! iteration does the same until something that it reads changes.

use ps2_hw::ee::{self, Op, Register, Unit, Word};

use super::{Block, Ending, Instruction};
use crate::base::memory::Memory;

/// If `block` is a polling loop, where it goes in order to run again.
pub fn target(block: &Block, memory: &Memory) -> Option<u32> {
    back_edge(block, memory).filter(|_| is_idempotent(block))
}

/// The successor of `block` that is its own start; or, in unoptimised code, a lone branch to there.
fn back_edge(block: &Block, memory: &Memory) -> Option<u32> {
    let Ending::Branch { branch, delay_slot } = block.ending else { return None };
    let leads_back = |&pc: &u32| {
        let [word, next] = memory.words_at(pc).map(Word::from_bits);
        let Some(row) = ee::decode(word.into_bits()) else { return false };
        let always = row.op == Op::J || row.op == Op::Beq && word.rs() == word.rt();
        always
            && next.into_bits() == 0
            && Instruction { op: row.op, cycle: 0, word, pc }.static_target() == Some(block.pc)
    };
    let successors = [branch.static_target()?, delay_slot.pc.wrapping_add(4)];
    successors.into_iter().find(|pc| *pc == block.pc || leads_back(pc))
}

/// Whether it changes nothing but a register and the pc.
pub(super) fn only_reads(instruction: &Instruction) -> bool {
    matches!(instruction.op.row().unit, Unit::Alu | Unit::Load | Unit::Branch) || instruction.op == Op::Sync
}

/// Whether it stores nothing, and writes none of the registers that it takes as inputs.
fn is_idempotent(block: &Block) -> bool {
    let mut inputs = Vec::<Register>::new();
    let mut written = Vec::<Register>::new();
    for instruction in block.instructions() {
        let row = instruction.op.row();
        if !only_reads(instruction) {
            return false;
        }
        inputs.extend(row.reads(instruction.word).filter(|register| !written.contains(register)));
        written.extend(row.writes(instruction.word));
    }
    !inputs.iter().any(|register| written.contains(register))
}
