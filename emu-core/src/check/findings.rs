//! What the checks have found, each once.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Hazard;
use crate::vu::VuId;

/// A runaway program could cause endless different findings.
const MOST_OF_A_KIND: usize = 200;

/// An instruction.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Site {
    Ee {
        pc: u32,
    },
    Vu {
        unit: VuId,
        /// In pairs.
        pc: u16,
        /// Micro memory at the time.
        micro: Arc<[u64]>,
    },
}

impl Site {
    /// Microprograms come and go, so a pair is known by its bits too.
    pub(super) fn key(&self) -> (u32, u64) {
        match self {
            Self::Ee { pc } => (*pc, 0),
            Self::Vu { pc, micro, .. } => ((*pc).into(), micro[usize::from(*pc)]),
        }
    }
}

/// One hazard at one place.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finding {
    pub hazard: Hazard,
    /// The guilty instruction.
    pub site: Site,
    /// What happened the first time.
    pub detail: String,
    /// Another instruction that had a part then, and which part.
    pub related: Option<(&'static str, Site)>,
    /// The vertical blanks before that.
    pub frame: u64,
    pub count: u64,
}

/// What is worked out only for the first time that a finding is made.
pub(super) struct Story(pub String, pub Option<(&'static str, Site)>);

impl From<String> for Story {
    fn from(detail: String) -> Self {
        Self(detail, None)
    }
}

/// A hazard, its site and its variant.
type Key = (Hazard, (u32, u64), usize);

#[derive(Clone, Default)]
pub(super) struct Findings {
    pub list: Vec<Finding>,
    pub frame: u64,
    known: FxHashMap<Key, usize>,
    latest: Option<(Key, usize)>,
    kinds: FxHashMap<Hazard, usize>,
}

impl Findings {
    pub fn add<S: Into<Story>>(&mut self, hazard: Hazard, site: &Site, story: impl FnOnce() -> S) {
        self.add_variant(hazard, 0, site, story);
    }

    /// For a hazard that one instruction can have in several ways.
    #[inline(never)]
    pub fn add_variant<S: Into<Story>>(
        &mut self,
        hazard: Hazard,
        variant: usize,
        site: &Site,
        story: impl FnOnce() -> S,
    ) {
        let key = (hazard, site.key(), variant);
        // A loop makes the same finding again and again.
        let repeated = self.latest.filter(|&(latest, _)| latest == key).map(|(_, index)| index);
        if let Some(index) = repeated.or_else(|| self.known.get(&key).copied()) {
            self.latest = Some((key, index));
            self.list[index].count += 1;
            return;
        }
        let listed = self.kinds.entry(hazard).or_default();
        if *listed < MOST_OF_A_KIND {
            *listed += 1;
            let Story(detail, related) = story().into();
            self.known.insert(key, self.list.len());
            self.list.push(Finding {
                hazard,
                site: site.clone(),
                detail,
                related,
                frame: self.frame,
                count: 1,
            });
        }
    }
}
