//! The alpha test, in a form that takes no branch.

use ps2_hw::gs::AlphaTest;

use crate::chips::gs::state::AlphaCheck;
use crate::chips::gs::vector::Ints;

pub struct AlphaGate {
    /// The alphas from `start` up to `end` pass; or else all the others, if `is_inverted`.
    start: Ints,
    end: Ints,
    is_inverted: Ints,
    /// What a pixel that fails writes all the same.
    pub frame_bits: Ints,
    pub depth_lanes: Ints,
}

impl AlphaGate {
    #[inline(always)]
    pub fn new(check: AlphaCheck) -> Self {
        let reference = i32::from(check.reference);
        let (start, end) = match check.test {
            AlphaTest::Never | AlphaTest::Always => (0, 0),
            AlphaTest::Less | AlphaTest::GEqual => (0, reference),
            AlphaTest::LEqual | AlphaTest::Greater => (0, reference + 1),
            AlphaTest::Equal | AlphaTest::NotEqual => (reference, reference + 1),
        };
        let is_inverted = matches!(
            check.test,
            AlphaTest::Always | AlphaTest::GEqual | AlphaTest::Greater | AlphaTest::NotEqual
        );
        Self {
            start: Ints::splat(start),
            end: Ints::splat(end),
            is_inverted: Ints::mask(is_inverted),
            frame_bits: Ints::bits(check.on_failure.frame),
            depth_lanes: Ints::mask(check.on_failure.depth),
        }
    }

    #[inline(always)]
    pub fn passes(&self, alpha: Ints) -> Ints {
        self.start.exceeds(alpha).clears(self.end.exceeds(alpha)) ^ self.is_inverted
    }
}
