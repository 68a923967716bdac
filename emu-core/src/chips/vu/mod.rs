//! The vector units.
//!
//! A [`Vu`] needs nothing outside itself: load its memories, [`start`](Vu::start) it and [`run`](Vu::run) it.
//! It runs *pairs*: an upper and a lower instruction that issue together. A result *lands* when it leaves its pipeline
//! and can be read. When results land is worked out apart from what they are, so that code can be timed before it runs.

mod evidence;
mod flags;
mod inspect;
pub(crate) mod jit;
mod lower;
mod pair;

mod registers;
mod step;
#[cfg(test)]
mod tests;
mod upper;

use std::hash::BuildHasher;

use ps2_hw::vu::Pair;
use rustc_hash::FxBuildHasher;

pub(crate) use self::evidence::Evidence;
use self::flags::FlagUpdate;
pub use self::inspect::{Awaited, Pending};
pub(crate) use self::jit::{CompiledBlock, Jit as VuJit, Trail};
pub(crate) use self::lower::VU1_REGISTERS;
pub(crate) use self::pair::DecodedPair;
use self::pair::without_immediate;

pub(crate) use self::registers::blend;
pub use self::registers::{Registers, Vector};
pub(crate) use self::step::Surroundings;
pub(crate) use self::upper::operands;
use crate::Cycles;
use crate::base::float::{Float, Quotient};
pub use crate::base::units::VuId;
use ps2_hw::vu::pipeline::{CHAIN, FMAC_STAGES, Pipeline};

/// Why [`Vu::run`] came back early.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Signal {
    /// The program ended at an E bit.
    End,
    /// XGKICK asks the GIF to send the packet at this quadword. The program may have ended too.
    Kick(u16),
    /// The program stopped at a D or T bit that is enabled.
    Halt,
    /// VU0 passed an M bit.
    MBit,
}

/// Results that have been computed and have not landed yet.
#[derive(Clone, Debug, Default)]
struct InFlight {
    /// From the pair issued one cycle ago, two, and three.
    flags: [FlagUpdate; FMAC_STAGES],
    q: Quotient,
    p: Float,
    /// What the latest integer writes replaced, newest first.
    replaced_vi: [u16; CHAIN],
}

/// What the pair just run has left for the next one to finish.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Delayed {
    is_delay_slot: bool,
    jump: Option<u16>,
    stop: Option<Signal>,
    kick: Option<u16>,
}

/// The D and T bits: whether each stops the program, or whether it did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct DebugBits {
    pub d: bool,
    pub t: bool,
}

/// One vector unit with its memories.
#[derive(Clone)]
pub struct Vu {
    pub regs: Registers,
    id: VuId,
    /// In pairs.
    pc: u16,
    running: bool,
    now: Cycles,
    started_at: Cycles,
    delayed: Delayed,
    pipeline: Pipeline,
    in_flight: InFlight,
    data: Box<[u128]>,
    micro: Box<[u64]>,
    /// Changes whenever micro memory does.
    micro_version: u64,
    /// A hash of micro memory [without its immediates](without_immediate), which each write brings up to date.
    micro_hash: u64,
    /// Empty until the first pair runs.
    decoded: Vec<Option<DecodedPair>>,
    pub(crate) halts_on: DebugBits,
    pub(crate) halted_by: DebugBits,
    /// The cycles spent running programs.
    pub(crate) busy: Cycles,
}

impl Vu {
    pub fn new(id: VuId) -> Self {
        Self {
            regs: Registers::default(),
            id,
            pc: 0,
            running: false,
            now: Cycles(0),
            started_at: Cycles(0),
            delayed: Delayed::default(),
            pipeline: Pipeline::default(),
            in_flight: InFlight::default(),
            data: vec![0; id.memory_bytes() / 16].into(),
            micro: vec![0; id.memory_bytes() / Pair::BYTES].into(),
            micro_version: 0,
            micro_hash: 0,
            decoded: Vec::new(),
            halts_on: DebugBits::default(),
            halted_by: DebugBits::default(),
            busy: Cycles(0),
        }
    }

    pub fn id(&self) -> VuId {
        self.id
    }

    /// The next pair to run, counted in pairs.
    pub fn pc(&self) -> u16 {
        self.pc
    }

    /// Its own clock: when its next pair can issue, or when it stopped.
    pub fn now(&self) -> Cycles {
        self.now
    }

    pub fn is_running(&self) -> bool {
        self.running
    }

    /// Whether the next pair is its program's first.
    ///
    /// Public only for xgkick's own crates.
    #[doc(hidden)]
    pub fn has_just_started(&self) -> bool {
        self.running && self.now == self.started_at
    }

    /// The next pair, as it will run.
    pub(crate) fn next_pair(&mut self) -> DecodedPair {
        self.decoded.resize(self.micro.len(), None);
        self.decoded(self.pc)
    }

    /// Whether the next pair follows a branch, and where that goes if it is taken.
    pub(crate) fn delay_slot(&self) -> Option<Option<u16>> {
        self.delayed.is_delay_slot.then_some(self.delayed.jump)
    }

    /// Changes whenever micro memory does.
    ///
    /// Public only for xgkick's own crates.
    #[doc(hidden)]
    pub fn edition(&self) -> u64 {
        self.micro_version
    }

    /// Whether it has yet to stop, seen from a unit whose clock reads `time`.
    pub(crate) fn is_busy(&self, time: Cycles) -> bool {
        self.running || self.now > time
    }

    pub fn data(&self) -> &[u128] {
        &self.data
    }

    pub fn data_mut(&mut self) -> &mut [u128] {
        &mut self.data
    }

    pub fn micro(&self) -> &[u64] {
        &self.micro
    }

    /// Writes `pairs` from the `address`th pair on, wrapping at the end of micro memory.
    pub fn load(&mut self, address: u16, pairs: impl IntoIterator<Item = u64>) {
        for (offset, pair) in pairs.into_iter().enumerate() {
            let index = (usize::from(address) + offset) % self.micro.len();
            let old = std::mem::replace(&mut self.micro[index], pair);
            if old != pair {
                self.micro_version += 1;
                let hash = |pair| FxBuildHasher.hash_one((without_immediate(pair), index));
                self.micro_hash ^= hash(old) ^ hash(pair);
                self.decoded.get_mut(index).map(Option::take);
                // Compiled code keeps what an integer write replaced only for the branches that it knows of.
                self.pipeline.forget_integer_writes();
            }
        }
    }

    /// Starts the program at the `address`th pair, no earlier than `time`.
    pub fn start(&mut self, address: u16, time: Cycles) {
        self.decoded.resize(self.micro.len(), None);
        self.pc = self.wrap(address);
        self.hold_until(time);
        self.running = true;
        self.halted_by = DebugBits::default();
        self.started_at = self.now;
    }

    /// Stalls the whole unit.
    pub(crate) fn hold_until(&mut self, time: Cycles) {
        if self.running {
            self.busy += time - self.now;
        }
        self.now = self.now.max(time);
    }

    /// Stops the program. What is in flight lands.
    pub(crate) fn stop(&mut self) {
        // On a console the unit stays busy until the divider and the EFU are within so many cycles of done.
        const Q_LEAD: u8 = 4;
        const P_LEAD: u8 = 5;
        let drain = self.pipeline.q_in.saturating_sub(Q_LEAD).max(self.pipeline.p_in.saturating_sub(P_LEAD));
        self.hold_until(self.now + Cycles(drain.into()));
        self.land_all();
        self.running = false;
        self.delayed = Delayed::default();
        self.pipeline = Pipeline::default();
    }

    fn wrap(&self, address: u16) -> u16 {
        address & (self.micro.len() as u16 - 1)
    }
}
