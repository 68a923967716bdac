//! The least time from each instruction to every other, for one period.

use crate::vcl::graph::Tenancy;

#[derive(Clone)]
pub struct Distances {
    count: usize,
    cells: Vec<i32>,
}

impl Distances {
    /// No constraint, and still so after any sum of real distances.
    const NONE: i32 = i32::MIN / 4;

    pub fn new(count: usize) -> Self {
        let cell = |at| if at / count == at % count { 0 } else { Self::NONE };
        Self { count, cells: (0..count * count).map(cell).collect() }
    }

    pub fn from(&self, from: usize) -> &[i32] {
        &self.cells[from * self.count..][..self.count]
    }

    /// The fewest cycles for which a tenancy can occupy its register.
    pub fn shortest(&self, tenancy: &Tenancy) -> i32 {
        let reach = |&(op, stay): &(usize, i32)| self.from(tenancy.first)[op] + stay - tenancy.landing;
        tenancy.members.iter().map(reach).fold(0, i32::max) + 1
    }

    /// The same distances, looked up by where they end.
    pub fn reversed(&self) -> Self {
        let cells = (0..self.cells.len()).map(|at| self.from(at % self.count)[at / self.count]).collect();
        Self { count: self.count, cells }
    }

    /// Requires `to` to be at least `least` after `from`. Changes nothing, and says so, if that cannot be.
    pub fn require(&mut self, from: usize, to: usize, least: i32) -> bool {
        if self.from(to)[from] + least > 0 {
            return false;
        }
        let onward = self.from(to).to_vec();
        for row in self.cells.chunks_exact_mut(self.count) {
            let reach = row[from] + least;
            if reach > row[to] && reach > Self::NONE / 2 {
                row.iter_mut().zip(&onward).for_each(|(cell, onward)| *cell = (*cell).max(reach + onward));
            }
        }
        true
    }
}
