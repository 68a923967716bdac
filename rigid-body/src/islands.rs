//! Groups of bodies that may touch or are joined. Each sleeps and wakes as one.

use alloc::vec::Vec;

use crate::body::BodyId;

/// A union-find forest.
pub struct Islands {
    parents: Vec<usize>,
}

impl Islands {
    /// Each body is alone.
    pub fn new(bodies: usize) -> Self {
        Self { parents: (0..bodies).collect() }
    }

    /// The same body for all of an island.
    pub fn root(&mut self, BodyId(mut index): BodyId) -> BodyId {
        while self.parents[index] != index {
            self.parents[index] = self.parents[self.parents[index]];
            index = self.parents[index];
        }
        BodyId(index)
    }

    pub fn join(&mut self, a: BodyId, b: BodyId) {
        let root = self.root(a);
        self.parents[root.0] = self.root(b).0;
    }
}
