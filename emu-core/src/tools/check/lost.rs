//! Stores that a console has thrown away, because their line was invalidated while it was dirty.
//!
//! That is a fault only if the memory is read before it is written again.

use rustc_hash::FxHashMap;

use super::caches::{Bytes, lines};
use super::{Details, Findings, Hazard, Origin};
use crate::base::memory::Place;

/// By line: the bytes that a console's memory lacks, and one of the stores.
#[derive(Default)]
pub(super) struct LostStores(FxHashMap<u32, (Bytes, Origin)>);

impl LostStores {
    pub fn lose(&mut self, line: Place, bytes: Bytes, store: Origin) {
        let earlier = self.0.get(&line.0).map_or(0, |&(bytes, _)| bytes);
        self.0.insert(line.0, (earlier | bytes, store));
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn lines(&self) -> impl Iterator<Item = Place> {
        self.0.keys().copied().map(Place)
    }

    pub fn overwrite(&mut self, start: Place, length: u32) {
        for (line, bytes) in lines(start, length) {
            let Some((lost, _)) = self.0.get_mut(&line.0) else { continue };
            *lost &= !bytes;
            if *lost == 0 {
                self.0.remove(&line.0);
            }
        }
    }

    pub fn read(&self, start: Place, length: u32, reader: &Origin, findings: &mut Findings) {
        for (line, bytes) in lines(start, length) {
            let Some((lost, store)) = self.0.get(&line.0).filter(|(lost, _)| lost & bytes != 0) else {
                continue;
            };
            findings.add(Hazard::StaleCache, store, || {
                let byte = Place(line.0 + (lost & bytes).trailing_zeros());
                let detail = format!(
                    "this store to {byte} is lost: its line is invalidated before it is written back"
                );
                Details(detail, Some(("the old value is read at", reader.site.clone())))
            });
        }
    }
}
