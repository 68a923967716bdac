//! What is known of each *image*: each whole content of micro memory that has run.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Key;
use crate::base::jit::ir::Native;
use crate::chips::vu::Vu;

/// Beyond this many, everything is compiled afresh.
const MOST_IMAGES: usize = 1024;
/// How often the interpreter comes to a place before it is compiled: at first, and at most. The most is a guess at when
/// interpreting has cost as much as compiling does.
const HOT: Range<u16> = 3..1024;

#[derive(Clone, Copy)]
pub(super) enum State {
    /// With the interpreter's visits.
    Cold(u16),
    Compiled(Native),
    /// Its first pair is the interpreter's.
    Uncompilable,
}

#[derive(Default)]
pub(super) struct Images {
    /// By its hash, each image and its number.
    numbers: FxHashMap<u64, (Box<[u64]>, usize)>,
    /// By an image's number, and then by pc.
    pub traces: Vec<FxHashMap<u16, Vec<(Key, State)>>>,
    /// The image that was last run, and its `micro_version` then.
    current: Option<(usize, u64)>,
    /// How many there have been, with those that are forgotten.
    seen: u16,
}

impl Images {
    pub fn are_full(&self) -> bool {
        self.traces.len() >= MOST_IMAGES
    }

    pub fn clear(&mut self) {
        *self = Self { seen: self.seen, ..Self::default() };
    }

    /// The number of the image that micro memory holds now.
    #[inline]
    pub fn number_of(&mut self, vu: &Vu) -> usize {
        match self.current {
            Some((number, micro_version)) if micro_version == vu.micro_version => number,
            _ => self.find_or_add(vu),
        }
    }

    fn find_or_add(&mut self, vu: &Vu) -> usize {
        let number = match self.numbers.get(&vu.micro_hash) {
            Some((micro, number)) if *micro == vu.micro => *number,
            _ => {
                self.numbers.insert(vu.micro_hash, (vu.micro.clone(), self.traces.len()));
                self.seen = self.seen.saturating_add(1);
                self.traces.push(FxHashMap::default());
                self.traces.len() - 1
            }
        };
        self.current = Some((number, vu.micro_version));
        number
    }

    /// How many visits make a place hot. A program that patches its microprograms makes ever more images, and few of
    /// those repay their compiling. So it takes more, the more there have been.
    pub fn hot(&self) -> u16 {
        (HOT.start + self.seen / 2).min(HOT.end)
    }
}
