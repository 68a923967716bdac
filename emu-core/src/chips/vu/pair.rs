//! A pair, decoded once.

use ps2_hw::vu::pipeline::PairTiming;
use ps2_hw::vu::{Fields, Lower, LowerInstruction, LowerOp, Pair, Resources, Upper, UpperInstruction};

use super::VuId;

/// The bits of a pair, with all ones in place of the number that it loads into I, if it has one.
#[inline]
pub(super) fn without_immediate(bits: u64) -> u64 {
    let pair = Pair::from_bits(bits);
    if pair.upper.i() { Pair { lower: Lower::from_bits(u32::MAX), ..pair }.into_bits() } else { bits }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct DecodedPair {
    pub bits: Pair,
    pub upper: UpperInstruction,
    pub lower: LowerInstruction,
    pub timing: PairTiming,
    /// One half is no instruction of this unit.
    pub is_undefined: bool,
}

impl DecodedPair {
    /// Whether it can lead to no signal.
    pub fn is_plain(&self) -> bool {
        let bits = self.bits.upper;
        !(bits.e() || bits.d() || bits.t() || bits.m() || self.lower.op == LowerOp::Xgkick)
    }

    /// Whether a compiled block may have to stop short of it. VU0's addresses can reach VU1's registers.
    pub fn may_end_block(&self, unit: VuId) -> bool {
        !self.is_plain() || unit == VuId::Vu0 && self.uses_memory()
    }

    pub fn uses_memory(&self) -> bool {
        (self.lower.row.reads | self.lower.row.writes).contains(Resources::MEMORY)
    }

    pub fn stores(&self) -> bool {
        self.lower.row.writes.contains(Resources::MEMORY)
    }

    /// Undefined instructions, and those that the unit lacks, do nothing. That is a guess.
    pub fn new(bits: Pair, unit: VuId) -> Self {
        let upper_nop = Upper::NOP.decode().expect("the table has NOP");
        let lower_nop = Lower::NOP.decode().expect("the table has NOP");
        let upper = bits.upper.decode().unwrap_or(upper_nop);
        let exists = |lower: &LowerInstruction| unit == VuId::Vu1 || !lower.row.is_vu1_only();
        let lower = if bits.upper.i() { Some(lower_nop) } else { bits.lower.decode().filter(exists) };
        let is_undefined = lower.is_none() || bits.upper.decode().is_none();
        let mut lower = lower.unwrap_or(lower_nop);

        let timing = PairTiming::new(Some(upper), Some(lower));
        if timing.loses_lower_result {
            lower.word.set_dest(Fields::NONE);
        }
        Self { bits, upper, lower, timing, is_undefined }
    }
}
