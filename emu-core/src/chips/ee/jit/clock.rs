//! The EE's clock and its count of instructions, in the one register that compiled code keeps them in.

use crate::Cycles;
use crate::chips::ee::Ee;

/// Cycles are counted from this bit up, and instructions below it. So most blocks' steps fit in a word.
pub(super) const CYCLE_SHIFT: u32 = 20;
/// Short enough for the instructions not to overflow, at two a cycle.
const LONGEST_RUN: Cycles = Cycles(1 << (CYCLE_SHIFT - 2));

/// What adds so much to a reading.
pub(super) fn step(cycles: Cycles, instructions: usize) -> u64 {
    cycles.0 << CYCLE_SHIFT | instructions as u64
}

/// When the clock reads zero.
#[derive(Clone, Copy, Default)]
pub(super) struct End(Cycles);

impl End {
    /// Also returns the reading at `now`.
    pub fn at(deadline: Cycles, now: Cycles) -> (Self, i64) {
        let left = (deadline - now).min(LONGEST_RUN);
        (Self(now + left), -(step(left, 0) as i64))
    }

    #[inline]
    pub fn time(self, reading: i64) -> Cycles {
        Cycles(self.0.0.wrapping_add_signed(reading >> CYCLE_SHIFT))
    }

    /// Brings the EE's own counts up to date. The clock must be set anew afterwards.
    pub fn settle(self, reading: i64, ee: &mut Ee) {
        ee.now = self.time(reading);
        ee.instructions += reading as u64 % (1 << CYCLE_SHIFT);
    }
}
