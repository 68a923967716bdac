//! The instruction and data caches. They keep tags, not data: they cost time, and memory is always coherent.

use crate::Cycles;
use crate::memory::{LINE_BYTES, Place};

/// Filling a line from memory. An estimate.
pub(super) const MISS: Cycles = Cycles(40);
/// Writing a dirty line back: four quadwords on the bus. A guess.
pub(super) const WRITE_BACK: Cycles = Cycles::bus(4);

#[derive(Clone, Copy, Default)]
pub(super) struct Line {
    pub valid: bool,
    pub dirty: bool,
    /// The line's first byte.
    pub place: Place,
    /// The virtual address by which a shortcut may lead here.
    pub alias: u32,
}

#[derive(Clone, Copy, Default)]
struct Set {
    ways: [Line; 2],
    /// The way filled least recently, which the next miss replaces.
    victim: usize,
}

/// A two-way cache of `SETS` sets.
#[derive(Clone)]
pub(super) struct Cache<const SETS: usize>([Set; SETS]);

impl<const SETS: usize> Default for Cache<SETS> {
    fn default() -> Self {
        Self([Set::default(); SETS])
    }
}

impl<const SETS: usize> Cache<SETS> {
    fn set(&mut self, address: u32) -> &mut Set {
        &mut self.0[(address / LINE_BYTES) as usize % SETS]
    }

    pub fn find(&mut self, place: Place) -> Option<&mut Line> {
        let start = Place(place.0 & !(LINE_BYTES - 1));
        self.set(place.0).ways.iter_mut().find(|line| line.valid && line.place == start)
    }

    /// The line that holds `place`; and, if it had to be filled, the one that it replaced.
    #[inline]
    pub fn fetch(&mut self, place: Place) -> (&mut Line, Option<Line>) {
        let start = Place(place.0 & !(LINE_BYTES - 1));
        let set = self.set(place.0);
        if let Some(way) = set.ways.iter().position(|line| line.valid && line.place == start) {
            return (&mut set.ways[way], None);
        }
        let way = set.ways.iter().position(|line| !line.valid).unwrap_or(set.victim & 1);
        set.victim = way ^ 1;
        let replaced =
            std::mem::replace(&mut set.ways[way], Line { valid: true, place: start, ..Line::default() });
        (&mut set.ways[way], Some(replaced))
    }

    /// The line that an index operation on `address` means: its lowest bit is the way.
    pub fn indexed(&mut self, address: u32) -> &mut Line {
        &mut self.set(address).ways[address as usize & 1]
    }

    pub fn lines(&mut self) -> impl Iterator<Item = &mut Line> {
        self.0.iter_mut().flat_map(|set| &mut set.ways)
    }
}

#[derive(Clone, Default)]
pub(super) struct Caches {
    pub instruction: Cache<128>,
    pub data: Cache<64>,
    /// Changes whenever a line leaves the instruction cache, so a block can tell that it is still all there.
    pub instruction_epoch: u64,
    /// The 128 bytes that the buffer for accelerated loads holds.
    pub accelerated: Option<u32>,
}
