//! When each unit was busy.

use std::fmt;
use std::ops::Range;

use ps2_hw::dma::Channel;

use crate::Cycles;

/// The most spans kept for one unit.
const MOST_SPANS: usize = 100_000;
/// A shorter pause does not end a span.
const GAP: Cycles = Cycles(512);
/// Whether anything is busy is sampled this often.
const SAMPLE: u64 = 64;

/// In the order in which a triangle meets them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Unit {
    Ee,
    Vif0,
    Vu0,
    /// The main bus, as the DMAC uses it.
    Dma,
    Vif1,
    Vu1,
    Gif,
    Gs,
}

impl Unit {
    pub(super) const ALL: [Self; 8] =
        [Self::Ee, Self::Vif0, Self::Vu0, Self::Dma, Self::Vif1, Self::Vu1, Self::Gif, Self::Gs];
}

impl fmt::Display for Unit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_uppercase())
    }
}

/// What a unit was busy with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Task {
    /// The EE's code: a sample of its pc.
    Code(u32),
    /// An index among the unit's microprograms, and the pair at which it was started.
    Microprogram(usize, u16),
    Transfer(Channel),
    Decode,
    /// The GIF's path 1, 2 or 3.
    Path(u8),
    Draw,
    Upload,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Span {
    pub unit: Unit,
    pub task: Task,
    pub time: Range<Cycles>,
    /// All of `time` but its short pauses.
    pub busy: Cycles,
}

#[derive(Default)]
struct Track {
    spans: Vec<Span>,
    busy: Cycles,
    end: Cycles,
}

pub(super) struct Timeline {
    start: Cycles,
    tracks: [Track; Unit::ALL.len()],
    /// A bit a sample: whether any unit was busy.
    samples: Vec<u64>,
    full_at: Option<Cycles>,
}

impl Timeline {
    pub fn new(start: Cycles) -> Self {
        Self {
            start,
            tracks: Unit::ALL.map(|_| Track { end: start, ..Track::default() }),
            samples: Vec::new(),
            full_at: None,
        }
    }

    /// Adds work that waits for the unit's earlier work.
    pub fn queue(&mut self, unit: Unit, task: Task, at: Cycles, length: Cycles) {
        let start = at.max(self.tracks[unit as usize].end);
        self.add(unit, task, start..start + length);
    }

    /// Adds work that may overlap the unit's earlier work.
    pub fn add(&mut self, unit: Unit, task: Task, time: Range<Cycles>) {
        self.add_with_pauses(unit, task, time, Cycles::NEVER);
    }

    /// The same for work that takes at most `busy` of its time.
    pub fn add_with_pauses(&mut self, unit: Unit, task: Task, time: Range<Cycles>, busy: Cycles) {
        let time = time.start.max(self.tracks[unit as usize].end)..time.end;
        let has_room = self.has_room_at(time.start);
        let track = &mut self.tracks[unit as usize];
        if time.is_empty() {
            return;
        }
        let busy = busy.min(time.end - time.start);
        track.busy += busy;
        track.end = time.end;
        let is_full = track.spans.len() == MOST_SPANS;
        match track.spans.last_mut() {
            _ if !has_room => {}
            Some(last) if last.task == task && time.start - last.time.end < GAP => {
                last.time.end = time.end;
                last.busy += busy;
            }
            _ if is_full => self.full_at = Some(time.start),
            _ => track.spans.push(Span { unit, task, time: time.clone(), busy }),
        }
        for (word, bits) in self.sample_bits(time) {
            self.samples.resize(self.samples.len().max(word + 1), 0);
            self.samples[word] |= bits;
        }
    }

    /// The samples that fall within `time`: each word, and its bits.
    fn sample_bits(&self, time: Range<Cycles>) -> impl Iterator<Item = (usize, u64)> + use<> {
        let [first, end] = [time.start, time.end].map(|time| (time - self.start).0.div_ceil(SAMPLE));
        let below =
            |word: u64, sample: u64| !u64::MAX.unbounded_shl(sample.saturating_sub(64 * word).min(64) as u32);
        (first / 64..end.div_ceil(64))
            .map(move |word| (word as usize, below(word, end) & !below(word, first)))
    }

    /// Whether a span that starts at `time` would still be kept.
    pub fn has_room_at(&self, time: Cycles) -> bool {
        self.full_at.is_none_or(|end| time < end)
    }

    pub fn busy(&self, unit: Unit) -> Cycles {
        self.tracks[unit as usize].busy
    }

    /// For how much of `time` any unit was busy.
    pub fn work(&self, time: Range<Cycles>) -> Cycles {
        let length = time.end - time.start;
        let busy = self
            .sample_bits(time)
            .map(|(word, bits)| self.samples.get(word).map_or(0, |word| (word & bits).count_ones()));
        Cycles(busy.map(u64::from).sum::<u64>() * SAMPLE).min(length)
    }

    pub fn finish(self) -> (Vec<Span>, Option<Cycles>) {
        (self.tracks.into_iter().flat_map(|track| track.spans).collect(), self.full_at)
    }
}
