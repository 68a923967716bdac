//! Skipping the laps of a loop that waits for DMA with several BC0 branches, as gsKit's does.
//!
//! That is no [polling loop](super::polling), which is one block. Each of its branches has the datapath catch up, in a
//! batch of a few cycles. But while the datapath is known to stand still, every lap is the same as the last, and whole
//! laps can be counted without being run. No count of cycles or instructions changes.

use ps2_hw::ee::Op;

use super::{Block, Ee, Ending, Socket};
use crate::Cycles;

/// So many are run before the datapath moves again. Their short batches leave its clocks as all the others' would have.
const LAPS_KEPT: u64 = 2;

/// Whether it does nothing but branch on the DMAC's condition.
pub(super) fn only_awaits_dma(block: &Block) -> bool {
    let Ending::Branch { branch, delay_slot } = block.ending else { return false };
    let mut others = block.body.iter().chain([&delay_slot]);
    matches!(branch.op, Op::Bc0t | Op::Bc0f)
        && others.all(|other| other.word.into_bits() == 0 || other.op == Op::Sync)
}

/// What must be the same at both ends of a lap for the next to be like it.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Circumstances {
    pc: u32,
    instruction_misses: u32,
    still_until: Cycles,
}

#[derive(Clone, Copy)]
struct Lap {
    circumstances: Circumstances,
    /// The EE's counts as it began.
    start: Cycles,
    instructions: u64,
}

#[derive(Default)]
pub(super) struct Spin {
    lap: Option<Lap>,
    /// The EE's count after the last block that was followed.
    instructions: u64,
}

impl Spin {
    /// The EE has run a block that [only awaits DMA](only_awaits_dma).
    #[inline(never)]
    pub fn follow(&mut self, ee: &mut Ee, socket: &mut impl Socket, block: &Block) {
        let has_run_others = self.instructions + block.len() as u64 != ee.instructions;
        if has_run_others {
            self.lap = None;
        }
        if ee.regs.pc <= block.pc {
            self.end_lap(ee, socket);
        }
        self.instructions = ee.instructions;
    }

    fn end_lap(&mut self, ee: &mut Ee, socket: &mut impl Socket) {
        let still_until = socket.datapath().still_until();
        let circumstances =
            Circumstances { pc: ee.regs.pc, instruction_misses: ee.caches.instruction_misses, still_until };
        if let Some(lap) = self.lap.filter(|lap| lap.circumstances == circumstances) {
            let length = ee.now - lap.start;
            let time_left = still_until.min(socket.scheduler().deadline) - ee.now;
            let laps = (time_left.0 / length.0).saturating_sub(LAPS_KEPT);
            ee.now += length * laps;
            ee.instructions += (ee.instructions - lap.instructions) * laps;
            #[cfg(test)]
            {
                ee.skipped_laps += laps;
            }
        }
        self.lap = Some(Lap { circumstances, start: ee.now, instructions: ee.instructions });
    }
}
