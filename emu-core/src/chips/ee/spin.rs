//! Going round a loop of several blocks that waits for a device, without running its instructions.
//!
//! The SDK waits for DMA in such loops. They are no [polling loops](super::polling), which are one block and take no
//! count of their laps. Here every lap is counted, so no count of cycles or instructions changes.
//!
//! A block is *idle* if it has left the registers and the caches as it found them, and has done nothing else but take
//! one [`Look`] at a device. It will do the same again for as long as the look shows the same. Once idle blocks have
//! come round, only their looks are repeated; and while nothing that they see can change, not even those. That is so
//! while the datapath stands still, and in the middle of a long upload.
//!
//! Observers are told afterwards how often each block was [`Repeated`]. One that follows every instruction has every lap
//! run.

use ps2_hw::dma::{Channel, ChannelRegister};
use ps2_hw::ee::{Op, Unit};

use super::polling::only_reads;
use super::{Block, Ee, Ending, Instruction, Registers, Socket};
use crate::Cycles;
use crate::chips::datapath::Datapath;

const MOST_BLOCKS: usize = 16;
/// So many are repeated before the datapath moves again. Their short batches leave its clocks as all the others' would
/// have.
const LAPS_KEPT: u64 = 2;

fn tests_dma(instruction: &Instruction) -> bool {
    matches!(instruction.op, Op::Bc0f | Op::Bc0t | Op::Bc0fl | Op::Bc0tl)
}

fn reads(instruction: &Instruction) -> bool {
    instruction.op.row().unit == Unit::Load || tests_dma(instruction)
}

/// Whether a block could be idle: it only works on integer registers, reads once at most, and branches.
pub(super) fn is_quiet(block: &Block) -> bool {
    let is_harmless = |instruction: &Instruction| {
        only_reads(instruction) && (instruction.word.coprocessor().is_none() || tests_dma(instruction))
    };
    matches!(block.ending, Ending::Branch { .. })
        && block.instructions().all(is_harmless)
        && block.instructions().filter(|instruction| reads(instruction)).count() <= 1
}

/// What the EE has seen of a device.
#[derive(Clone, Copy)]
pub(super) enum Look {
    Register {
        address: u32,
        value: u128,
    },
    /// The commonest register, which is quicker to find by its channel.
    ChannelControl(Channel, u32),
    DmaCondition(bool),
}

impl Look {
    /// `None` if it cannot be repeated.
    fn for_repeating(self, socket: &impl Socket) -> Option<Self> {
        let Self::Register { address, value } = self else { return Some(self) };
        match Channel::register_at(address) {
            Some((channel, ChannelRegister::Chcr)) => Some(Self::ChannelControl(channel, value as u32)),
            _ => socket.is_status_register(address).then_some(self),
        }
    }

    /// Looks again. Doing so twice at one time is the same as doing so once.
    #[inline]
    fn is_the_same_at(self, time: Cycles, socket: &mut impl Socket) -> bool {
        match self {
            Self::Register { address, value } => socket.read_device(address, time) == Ok(value),
            Self::ChannelControl(channel, value) => {
                socket.catch_up(time);
                socket.datapath().dmac.channel(channel).chcr.into_bits() == value
            }
            Self::DmaCondition(holds) => socket.dma_condition(time) == holds,
        }
    }
}

/// The EE as a block began.
#[derive(Clone, Copy)]
pub(super) struct Start {
    pub now: Cycles,
    instructions: u64,
    instruction_misses: u32,
}

impl Start {
    #[inline]
    pub fn of(ee: &Ee) -> Self {
        Self { now: ee.now, instructions: ee.instructions, instruction_misses: ee.caches.instruction_misses }
    }
}

/// The registers that a quiet block can change.
struct Integers {
    gpr: [[u64; 2]; 32],
    hi: [u64; 2],
    lo: [u64; 2],
}

impl Integers {
    fn of(&Registers { gpr, hi, lo, .. }: &Registers) -> Self {
        Self { gpr, hi, lo }
    }

    fn are_in(&self, registers: &Registers) -> bool {
        self.gpr == registers.gpr && self.hi == registers.hi && self.lo == registers.lo
    }
}

#[derive(Clone, Copy)]
struct IdleBlock {
    pc: u32,
    length: usize,
    next_pc: u32,
    time: Cycles,
    instructions: u64,
    /// With its time from the block's start.
    look: Option<(Look, Cycles)>,
}

/// The runs of a block that have only been counted.
pub(crate) struct Repeated {
    pub pc: u32,
    /// Its number of instructions.
    pub length: usize,
    pub runs: u64,
    pub time: Cycles,
}

/// Why the EE has stopped going round.
#[derive(PartialEq, Eq)]
pub(super) enum Outcome {
    BetweenBlocks,
    /// The next block's look has shown something new. So that block has begun, and must run even if the slice is over.
    InBlock,
}

/// The idle blocks that have just run.
#[derive(Default)]
pub(super) struct Spin {
    blocks: Vec<IdleBlock>,
    /// What they have left in the registers.
    registers: Option<Integers>,
    /// The EE's count of instructions after the last of them, or after the block that came before them.
    instructions: Option<u64>,
}

impl Spin {
    /// Whether the next block might add to a lap. It must then be interpreted, and [followed](Self::follow).
    #[inline]
    pub fn expects(&self, ee: &Ee, block: &Block) -> bool {
        block.is_quiet && self.instructions == Some(ee.instructions)
    }

    /// The interpreter has run a [quiet](is_quiet) block. If that ends a lap, the EE goes round.
    #[inline(never)]
    pub fn follow(&mut self, ee: &mut Ee, socket: &mut impl Socket, block: &Block, start: Start) -> Outcome {
        let look = ee.last_look.take().filter(|&(_, time)| time >= start.now);
        let look = look.and_then(|(look, time)| Some((look.for_repeating(socket)?, time - start.now)));
        let is_idle = self.instructions == Some(start.instructions)
            && self.blocks.len() < MOST_BLOCKS
            && !must_be_shown(ee, socket, block)
            && ee.caches.instruction_misses == start.instruction_misses
            && (look.is_some() || !block.instructions().any(reads))
            && self.registers.as_ref().is_some_and(|old| old.are_in(&ee.regs));
        if !is_idle {
            self.blocks.clear();
            self.instructions = None;
            if look.is_some() || block.has_waited.get() {
                self.instructions = Some(ee.instructions);
                self.registers = Some(Integers::of(&ee.regs));
            }
            return Outcome::BetweenBlocks;
        }

        self.blocks.push(IdleBlock {
            pc: block.pc,
            length: block.len(),
            next_pc: ee.regs.pc,
            time: ee.now - start.now,
            instructions: ee.instructions - start.instructions,
            look,
        });
        self.instructions = Some(ee.instructions);
        let Some(first) = self.blocks.iter().position(|idle| idle.pc == ee.regs.pc) else {
            return Outcome::BetweenBlocks;
        };
        self.instructions = None;
        block.has_waited.set(true);
        let lap = &self.blocks[first..];
        let start = Start::of(ee);
        let outcome = go_round(lap, ee, socket);
        if socket.is_observed() {
            socket.after_laps(ee, start.now, &repeated_blocks(lap, ee.instructions - start.instructions));
        }
        outcome
    }
}

/// Whether observers have to see each run of a block. They follow calls and returns, which a part of a lap may leave
/// open.
fn must_be_shown(ee: &Ee, socket: &impl Socket, block: &Block) -> bool {
    ee.shows_instructions || socket.is_observed() && block.jump(ee.regs.pc).is_some()
}

/// What going round for so many instructions has done. The block that came last is last.
fn repeated_blocks(lap: &[IdleBlock], instructions: u64) -> Vec<Repeated> {
    let lap_instructions: u64 = lap.iter().map(|block| block.instructions).sum();
    let laps = instructions / lap_instructions;
    let mut blocks = Vec::new();
    let mut end_in_lap = 0;
    let mut in_last_lap = 0;
    for block in lap {
        end_in_lap += block.instructions;
        let is_in_last_lap = end_in_lap <= instructions % lap_instructions;
        in_last_lap += usize::from(is_in_last_lap);
        let runs = laps + u64::from(is_in_last_lap);
        blocks.push(Repeated { pc: block.pc, length: block.length, runs, time: block.time * runs });
    }
    blocks.rotate_left(in_last_lap);
    blocks
}

/// Repeats a lap until a look shows something new, or the slice ends.
fn go_round(lap: &[IdleBlock], ee: &mut Ee, socket: &mut impl Socket) -> Outcome {
    let lap_time = lap.iter().fold(Cycles(0), |sum, block| sum + block.time);
    let lap_instructions: u64 = lap.iter().map(|block| block.instructions).sum();
    let watches_only_dma = !lap.iter().any(|block| matches!(block.look, Some((Look::Register { .. }, _))));
    loop {
        let still_until = socket.datapath().still_until();
        socket.scheduler().steady_until = Cycles::NEVER;
        for block in lap {
            if !ee.has_time(socket) {
                return Outcome::BetweenBlocks;
            }
            if block.look.is_some_and(|(look, time)| !look.is_the_same_at(ee.now + time, socket)) {
                return Outcome::InBlock;
            }
            ee.regs.pc = block.next_pc;
            ee.now += block.time;
            ee.instructions += block.instructions;
            #[cfg(test)]
            {
                ee.spun.repeated += block.instructions;
            }
        }

        let kept = lap_time * LAPS_KEPT;
        let time_left = unchanged_until(socket, still_until, ee.now + kept, watches_only_dma) - ee.now;
        if time_left > kept {
            let laps = time_left.0 / lap_time.0 - LAPS_KEPT;
            ee.now += lap_time * laps;
            ee.instructions += lap_instructions * laps;
            #[cfg(test)]
            {
                ee.spun.skipped += lap_instructions * laps;
            }
        }
    }
}

/// Until when the looks of the lap that has just ended will show the same. `still_until` is what the datapath said before
/// that lap. No time up to `too_soon` is of any use.
#[inline]
fn unchanged_until(
    socket: &mut impl Socket,
    still_until: Cycles,
    too_soon: Cycles,
    watches_only_dma: bool,
) -> Cycles {
    let scheduler = socket.scheduler();
    let limit = scheduler.steady_until.min(scheduler.deadline);
    if still_until.min(limit) > too_soon && socket.datapath().still_until() == still_until {
        return still_until.min(limit);
    }
    if !watches_only_dma {
        return Cycles(0);
    }
    let ram_bytes = socket.memory().ram_bytes();
    socket.datapath().uploads_until(ram_bytes).min(limit) - Datapath::UPLOAD_MEMORY
}

/// The instructions that have been counted and not run.
#[cfg(test)]
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Spun {
    pub repeated: u64,
    pub skipped: u64,
}
