//! What observers subscribe to. Each part of the machine slows down only as far as it must to show that.

use crate::Cycles;

bitflags::bitflags! {
    /// What an observer wants besides the [trace events](super::trace), which every observer gets.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct Interests: u8 {
        /// Every instruction of the EE and the IOP, and every access. Their interpreters run.
        const INSTRUCTIONS = 1;
        /// Every pair. The VUs' interpreter runs.
        const PAIRS = 1 << 1;
        /// The EE's stores, calls and returns, and all that its caches do. Compiled code has hooks for them.
        const ACCESSES = 1 << 2;
        /// How often each block of the EE and the VUs runs, and what it costs. Compiled code counts.
        const COUNTS = 1 << 3;
        /// The quadwords that each UNPACK writes.
        const UNPACKS = 1 << 4;
        /// Each primitive apart, even one that covers nothing. The GS takes no vertices in bulk.
        const PRIMITIVES = 1 << 5;
        /// Each block that a VU runs, with the values that decide how marks spread there. Compiled code logs them.
        const EVIDENCE = 1 << 6;
    }
}

impl Interests {
    /// Those for which a VU's compiled code leaves a trail of its blocks.
    pub const TRAIL: Self = Self::COUNTS.union(Self::EVIDENCE);
}

/// What an observer needs of the EE's compiled code at this moment. It is asked again after anything but a hit in
/// the cache, a call or a return.
#[derive(Clone, Copy)]
pub(crate) struct Attention {
    /// It must be shown every block that starts at this time or later.
    pub blocks_from: Cycles,
    /// A bit for each set of the data cache in which it must be shown each access at once, even a load that hits.
    pub sets: u64,
}

impl Attention {
    pub const NONE: Self = Self { blocks_from: Cycles::NEVER, sets: 0 };
    /// The interpreter runs, and shows everything.
    pub const FULL: Self = Self { blocks_from: Cycles(0), ..Self::NONE };

    /// Enough for both.
    pub fn and(self, other: Self) -> Self {
        Self { blocks_from: self.blocks_from.min(other.blocks_from), sets: self.sets | other.sets }
    }
}
