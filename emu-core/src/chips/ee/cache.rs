//! The instruction and data caches. They keep tags, not data: they cost time, and memory is always coherent.
//!
//! This is the one model of what hits, what is evicted and what is written back. The checks learn all that from its
//! trace events.

use crate::Cycles;
use crate::base::memory::{LINE_BYTES, Place};
use crate::base::trace::{Log, TraceEvent};
use crate::base::units::CacheId;

/// Filling a line from memory. Fitted to the three kinds of miss that tyraX's author timed on a console.
pub(crate) const MISS: Cycles = Cycles(41);
/// Writing a dirty line back: four quadwords on the bus. A guess.
pub(crate) const WRITE_BACK: Cycles = Cycles::bus(4);

#[derive(Clone, Copy)]
pub(super) struct Line {
    pub dirty: bool,
    /// The line's first byte.
    pub place: Place,
    /// The virtual address by which the fast path may lead here.
    pub alias: u32,
}

impl Line {
    /// No line starts at its place.
    pub const INVALID: Self = Self { dirty: false, place: Place(1), alias: 0 };

    pub fn is_valid(&self) -> bool {
        self.place != Self::INVALID.place
    }

    #[inline(always)]
    fn refill(&mut self, place: Place) {
        self.place = place.line_start();
        self.dirty = false;
    }

    /// Must come before the refill.
    #[inline(always)]
    fn record_refill(&self, place: Place, cache: CacheId, log: &mut Log) {
        self.record_drop(cache, log);
        log.record(move || TraceEvent::Filled(cache, place.line_start()));
    }

    #[inline(always)]
    pub fn record_drop(&self, cache: CacheId, log: &mut Log) {
        if self.is_valid() {
            log.record(move || TraceEvent::Dropped(cache, self.place));
        }
    }

    #[inline(always)]
    pub fn write_back_time(&self) -> Cycles {
        WRITE_BACK * self.dirty.into()
    }

    /// Returns the time that it takes.
    #[inline(always)]
    pub fn write_back(&self, log: &mut Log) -> Cycles {
        if self.dirty {
            log.record(move || TraceEvent::WroteBack(self.place));
        }
        self.write_back_time()
    }
}

impl Default for Line {
    fn default() -> Self {
        Self::INVALID
    }
}

/// One of a set's two lines. Compiled code reads this as that line's offset.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
#[repr(u8)]
pub(super) enum WayId {
    #[default]
    First = 0,
    Second = size_of::<Line>() as u8,
}

impl WayId {
    pub const BOTH: [Self; 2] = [Self::First, Self::Second];

    fn index(self) -> usize {
        usize::from(self == Self::Second)
    }
}

#[derive(Clone, Copy, Default)]
#[repr(C, align(32))]
pub(super) struct Set {
    pub ways: [Line; 2],
    /// The way that the next miss fills: the first that is empty, or else the one filled least recently.
    pub victim: WayId,
}

/// The set that holds `address` in a cache of `sets`, which is a power of two.
#[inline(always)]
pub(crate) fn set_of(address: u32, sets: usize) -> usize {
    (address / LINE_BYTES) as usize & (sets - 1)
}

/// A two-way cache of `SETS` sets.
#[derive(Clone)]
#[repr(transparent)]
pub(super) struct Cache<const SETS: usize>([Set; SETS]);

impl<const SETS: usize> Default for Cache<SETS> {
    fn default() -> Self {
        Self([Set::default(); SETS])
    }
}

impl<const SETS: usize> Cache<SETS> {
    fn set(&mut self, address: u32) -> &mut Set {
        &mut self.0[set_of(address, SETS)]
    }

    pub fn find(&mut self, place: Place) -> Option<&mut Line> {
        self.set(place.0).ways.iter_mut().find(|line| line.place == place.line_start())
    }

    /// The line that holds `place`; or else the one that has to be refilled with it, and `true`.
    #[inline(always)]
    fn choose(&mut self, place: Place) -> (&mut Line, bool) {
        let set = self.set(place.0);
        if let Some(way) = set.ways.iter().position(|line| line.place == place.line_start()) {
            return (&mut set.ways[way], false);
        }
        let way = set.victim.index();
        set.victim = WayId::BOTH[way ^ 1];
        (&mut set.ways[way], true)
    }

    /// Must follow the emptying of the line that held `place`.
    pub fn renew_victim(&mut self, place: Place) {
        let set = self.set(place.0);
        let empty = WayId::BOTH.into_iter().find(|way| !set.ways[way.index()].is_valid());
        set.victim = empty.unwrap_or(set.victim);
    }

    /// The line that an index operation on `address` means: its lowest bit is the way.
    pub fn indexed(&mut self, address: u32) -> &mut Line {
        &mut self.set(address).ways[address as usize & 1]
    }

    pub fn lines(&self) -> impl Iterator<Item = &Line> {
        self.0.iter().flat_map(|set| &set.ways)
    }
}

pub(crate) const INSTRUCTION_SETS: usize = 128;
pub(crate) const DATA_SETS: usize = 64;

/// Lines that are known to be in the instruction cache, direct-mapped. Compiled code finds one here with one test,
/// whichever way it is in. An entry goes when its line leaves the cache.
#[derive(Clone)]
#[repr(transparent)]
pub(super) struct KnownCode([u32; Self::COUNT]);

impl Default for KnownCode {
    fn default() -> Self {
        Self([0; _])
    }
}

impl KnownCode {
    pub const COUNT: usize = 1024;
    /// An entry holds one more than its line's bits from here up.
    pub const TAG_SHIFT: u32 = (LINE_BYTES * Self::COUNT as u32).ilog2();

    /// The offset of a line's entry, and what that holds while the line is known. It is never 0.
    #[inline(always)]
    pub fn entry_for(line: Place) -> (usize, u32) {
        (set_of(line.0, Self::COUNT) * size_of::<u32>(), (line.0 >> Self::TAG_SHIFT) + 1)
    }

    #[inline(always)]
    fn insert(&mut self, line: Place) {
        self.0[set_of(line.0, Self::COUNT)] = Self::entry_for(line).1;
    }

    #[inline(always)]
    pub fn remove(&mut self, line: Place) {
        self.0[set_of(line.0, Self::COUNT)] = 0;
    }
}

#[derive(Clone, Default)]
pub(super) struct Caches {
    pub instruction: Cache<INSTRUCTION_SETS>,
    pub known_code: KnownCode,
    pub data: Cache<DATA_SETS>,
    /// The 128 bytes that the buffer for accelerated loads holds.
    pub accelerated: Option<u32>,
    /// For the performance counters.
    pub instruction_misses: u32,
    pub data_misses: u32,
}

impl Caches {
    /// Brings a line of code into the instruction cache. Returns whether it missed.
    #[inline(always)]
    pub fn fetch<const LOGS: bool>(&mut self, place: Place, log: &mut Log) -> bool {
        let (line, is_miss) = self.instruction.choose(place);
        if is_miss {
            if LOGS {
                line.record_refill(place, CacheId::Instruction, log);
            }
            self.known_code.remove(line.place);
            line.refill(place);
            self.instruction_misses = self.instruction_misses.wrapping_add(1);
        }
        self.known_code.insert(place);
        is_miss
    }

    /// Brings `place` into the data cache. Returns its line, and the time that it took if it missed.
    #[inline(always)]
    pub fn load_or_store<const LOGS: bool>(
        &mut self,
        place: Place,
        is_store: bool,
        log: &mut Log,
    ) -> (&mut Line, Option<Cycles>) {
        let (line, is_miss) = self.data.choose(place);
        let mut miss = None;
        if is_miss {
            if LOGS {
                line.write_back(log);
                line.record_refill(place, CacheId::Data, log);
            }
            miss = Some(MISS + line.write_back_time());
            line.refill(place);
            self.data_misses = self.data_misses.wrapping_add(1);
        }
        line.dirty |= is_store;
        (line, miss)
    }
}
