//! What is known of each *image*: each whole content of micro memory that has run.
//!
//! Some programs patch new constants into a microprogram for each run. After a few such variants, one image stands for
//! them all, and its code reads its immediates from micro memory.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Key;
use crate::base::jit::ir::Native;
use crate::chips::vu::Vu;
use crate::chips::vu::pair::without_immediate;

/// Beyond this many, everything is compiled afresh.
const MOST_IMAGES: usize = 1024;
/// How many images may differ in their immediates alone. Code that knows those is a little faster.
const MOST_VARIANTS: usize = 4;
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

pub(super) struct Image {
    micro: Box<[u64]>,
    pub immediates_vary: bool,
    /// By pc.
    pub traces: FxHashMap<u16, Vec<(Key, State)>>,
}

impl Image {
    fn matches(&self, micro: &[u64]) -> bool {
        if !self.immediates_vary {
            return *self.micro == *micro;
        }
        // Most stretches are equal, which is quicker to see.
        const STRETCH: usize = 64;
        let are_alike = |(&own, &other): (&u64, &u64)| without_immediate(own) == without_immediate(other);
        let mut stretches = self.micro.chunks(STRETCH).zip(micro.chunks(STRETCH));
        stretches.all(|(own, other)| own == other || own.iter().zip(other).all(are_alike))
    }
}

#[derive(Default)]
pub(super) struct Images {
    /// By number.
    pub all: Vec<Image>,
    /// By their hash, the numbers of the images that differ in their immediates alone.
    families: FxHashMap<u64, Vec<usize>>,
    /// The image that was last run, and its `micro_version` then.
    current: Option<(usize, u64)>,
    /// How many there have been, with those that are forgotten.
    seen: u16,
}

impl Images {
    pub fn are_full(&self) -> bool {
        self.all.len() >= MOST_IMAGES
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
        let family = self.families.entry(vu.micro_hash).or_default();
        // The last is the likeliest, and the only one whose immediates may vary.
        let known = family.iter().rev().copied().find(|&number| self.all[number].matches(&vu.micro));
        let number = known.unwrap_or_else(|| {
            let immediates_vary = family.len() >= MOST_VARIANTS;
            self.all.push(Image { micro: vu.micro.clone(), immediates_vary, traces: FxHashMap::default() });
            self.seen = self.seen.saturating_add(1);
            family.push(self.all.len() - 1);
            self.all.len() - 1
        });
        self.current = Some((number, vu.micro_version));
        number
    }

    /// How many visits make a place hot. A program that patches its instructions makes ever more images, and few of
    /// those repay their compiling. So it takes more, the more there have been.
    pub fn hot(&self) -> u16 {
        (HOT.start + self.seen / 2).min(HOT.end)
    }
}
