//! The few of a pair's values that the checks need. Both engines give them alike.

use bytemuck::{Zeroable, cast};
use ps2_hw::vu::{LowerOp, Operation};

use super::{DecodedPair, Vector, Vu, blend, operands};
use crate::base::float::Float;

/// A part that the pair has no use for holds anything.
#[derive(Clone, Copy, Zeroable)]
#[repr(C)]
pub(crate) struct Evidence {
    /// A multiplication's two operands, in the fields that it writes.
    pub factors: [Vector; 2],
    /// The values of `is` and `it`, for IAND and FMAND.
    pub integers: [u16; 2],
    /// The quadword that is loaded or stored. It may have yet to be wrapped.
    pub address: u16,
    /// A store writes something other than what was there.
    pub changes_memory: bool,
}

impl DecodedPair {
    pub fn has_factors(&self) -> bool {
        matches!(self.upper.op.operation, Operation::Mul | Operation::Madd | Operation::Msub)
    }

    pub fn masks_integers(&self) -> bool {
        matches!(self.lower.op, LowerOp::Iand | LowerOp::Fmand)
    }
}

impl Vu {
    /// What `pair` will work with, if it is next and waits for so long.
    #[inline]
    pub(crate) fn evidence(&self, pair: &DecodedPair, stall: u8) -> Evidence {
        let regs = &self.regs;
        let mut evidence = Evidence::zeroed();
        if pair.has_factors() {
            let word = pair.upper.word;
            let lands_first = (1..=stall).contains(&self.pipeline.q_in);
            let q = if lands_first { self.in_flight.q.value } else { regs.q };
            evidence.factors =
                operands(pair.upper.op, regs.vf(word.fs()), regs.vf(word.ft()), regs.i, q).into();
        }
        let word = pair.lower.word;
        evidence.integers = [regs.vi(word.is()), regs.vi(word.it())];
        if let Some(access) = pair.lower.data_access() {
            evidence.address = access.address(regs.vi(access.base));
            let old: Vector = cast(self.data[usize::from(evidence.address) % self.data.len()]);
            let is_integer = matches!(pair.lower.op, LowerOp::Isw | LowerOp::Iswr);
            let value = if is_integer { [Float(regs.vi(word.it()).into()); 4] } else { regs.vf(word.fs()) };
            evidence.changes_memory = blend(old, value, word.dest()) != old;
        }
        evidence
    }
}
