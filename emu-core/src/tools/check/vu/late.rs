//! Q, P and the flags: nothing waits for them, so a pair may read the result before the one that it wanted.
//!
//! Pipelined code does that on purpose. So a read is suspect only if the old result is none of this program's, or if
//! it had been used already and the new one is then never read, however often the pair runs.

use std::collections::VecDeque;

use super::taint::{Special, Taints};

/// The pc of a pair that has read early.
pub(super) type Suspect = u16;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Outcome {
    /// In so many cycles.
    lands: u8,
    taints: Taints,
    /// Whether the instruction was plainly run for this result. Most arithmetic is not run for its flags.
    is_sought: bool,
    /// Whether the result before it had been read when it was issued.
    follows_used: bool,
    suspect: Option<Suspect>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reading {
    Fine,
    /// A result is on its way, and it is the program's first.
    BeforeFirst,
    /// A result is on its way, and the old one has served its purpose.
    Again,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Late {
    register: Special,
    coming: VecDeque<Outcome>,
    /// What it holds; for the clipping flags, the last four results.
    pub taints: Taints,
    /// `None` until this program has put a result there. Then, whether that was sought and has not been read.
    is_fresh: Option<bool>,
    /// Those that read early while what it holds was on its way.
    suspects: Vec<Suspect>,
}

impl Late {
    pub fn new(register: Special) -> Self {
        Self {
            register,
            coming: VecDeque::new(),
            taints: Taints::default(),
            is_fresh: None,
            suspects: Vec::new(),
        }
    }

    pub fn start_program(&mut self) {
        self.advance(u8::MAX);
        self.is_fresh = None;
        self.suspects.clear();
    }

    #[inline]
    pub fn advance(&mut self, cycles: u8) {
        self.coming.iter_mut().for_each(|outcome| outcome.lands = outcome.lands.saturating_sub(cycles));
        while let Some(outcome) = self.coming.pop_front_if(|outcome| outcome.lands == 0) {
            if self.register == Special::Clip {
                self.taints = [outcome.taints[0], self.taints[0], self.taints[1], self.taints[2]];
            } else {
                self.taints = outcome.taints;
                self.suspects.clear();
            }
            self.suspects.extend(outcome.suspect.filter(|suspect| !self.suspects.contains(suspect)));
            self.is_fresh = Some(outcome.is_sought);
        }
    }

    #[inline]
    pub fn issue(&mut self, lands: u8, taints: Taints, is_sought: bool) {
        let follows_used =
            is_sought && self.is_fresh == Some(false) && !self.coming.iter().any(|earlier| earlier.is_sought);
        self.coming.push_back(Outcome { lands, taints, is_sought, follows_used, suspect: None });
    }

    /// Calls `acquit` for each suspect whose new result this reads.
    pub fn read(&mut self, acquit: impl FnMut(Suspect)) -> Reading {
        self.suspects.drain(..).for_each(acquit);
        match self.is_fresh.as_mut().map(std::mem::take) {
            None if !self.coming.is_empty() => Reading::BeforeFirst,
            Some(false) if self.coming.iter().any(|outcome| outcome.follows_used) => Reading::Again,
            _ => Reading::Fine,
        }
    }

    pub fn accuse(&mut self, suspect: Suspect) {
        self.coming
            .iter_mut()
            .filter(|outcome| outcome.follows_used)
            .for_each(|outcome| outcome.suspect = Some(suspect));
    }
}
