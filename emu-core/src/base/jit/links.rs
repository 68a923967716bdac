//! Going on from one function to the next without a return to Rust.
//!
//! Code is never patched, so a way out of a function finds a target that is compiled later in data. If it is known which
//! target that is, it is in a *cell*. Otherwise it is in the *jump cache*, which is direct-mapped by a key that the
//! compiler chooses.

use std::cell::Cell;

use super::ir::{Address, IntOp, Native, Type, Value};
use super::{Builder, field};

const CELLS_A_CHUNK: usize = 1024;

#[derive(Clone, Copy)]
pub(crate) struct CellId(usize);

#[derive(bytemuck::Zeroable)]
#[repr(C, align(8))]
struct Entry {
    key: Cell<u32>,
    /// How far its code lies beyond the code that ends a run. So an entry that is all zeros ends the run.
    distance: Cell<u32>,
}

pub(crate) struct Links {
    /// The code that ends a run, which is where an empty cell leads.
    leave: Native,
    /// Compiled code holds their addresses, so none moves.
    cells: Vec<Box<[Cell<usize>]>>,
    used_cells: usize,
    entries: Box<[Entry]>,
    /// The keys that have been put in an entry that was never used before.
    filled: Vec<u32>,
}

impl Links {
    /// Keys that are closer than this may share an entry. A MIPS block is seldom shorter, and a dense table misses the
    /// host's caches less.
    pub const KEY_STEP: u32 = size_of::<Entry>() as u32;

    /// The jump cache has so many `entries`, which is a power of two.
    pub fn new(leave: Native, entries: usize) -> Self {
        let entries = bytemuck::zeroed_slice_box(entries);
        Self { leave, cells: Vec::new(), used_cells: 0, entries, filled: Vec::new() }
    }

    /// Must go with clearing the runtime.
    pub fn clear(&mut self) {
        self.used_cells = 0;
        std::mem::take(&mut self.filled).into_iter().for_each(|key| self.forget(key));
    }

    fn cell(&self, CellId(index): CellId) -> &Cell<usize> {
        &self.cells[index / CELLS_A_CHUNK][index % CELLS_A_CHUNK]
    }

    pub fn new_cell(&mut self) -> CellId {
        if self.used_cells == self.cells.len() * CELLS_A_CHUNK {
            self.cells.push(bytemuck::zeroed_slice_box(CELLS_A_CHUNK));
        }
        let cell = CellId(self.used_cells);
        self.used_cells += 1;
        self.point(cell, None);
        cell
    }

    pub fn point(&mut self, cell: CellId, code: Option<Native>) {
        self.cell(cell).set(code.unwrap_or(self.leave).0);
    }

    fn entry(&self, key: u32) -> &Entry {
        &self.entries[(key / Self::KEY_STEP) as usize & (self.entries.len() - 1)]
    }

    pub fn remember(&mut self, key: u32, code: Native) {
        let entry = self.entry(key);
        entry.key.set(key);
        if entry.distance.replace((code.0 - self.leave.0) as u32) == 0 {
            self.filled.push(key);
        }
    }

    /// Empties the entry that `key` belongs in.
    pub fn forget(&mut self, key: u32) {
        self.entry(key).distance.set(0);
    }

    /// Builds the address that a cell leads to.
    pub fn follow(&self, b: &mut Builder, cell: CellId) -> Value {
        let pointer = b.value(self.cell(cell).as_ptr().expose_provenance() as u64);
        b.load(Type::U64, Address::pointer(pointer, 0))
    }

    /// Builds the address that `key` leads to. If the jump cache does not have it, that code ends the run.
    pub fn look_up(&self, b: &mut Builder, key: Value) -> Value {
        let offset = b.word(IntOp::And, key, (self.entries.len() as u32 - 1) * Self::KEY_STEP);
        let entry = b.double(IntOp::Add, offset, self.entries.as_ptr().expose_provenance() as u64);
        let is_there = b.holds(Type::U32, Address::pointer(entry, field!(Entry, key)), key);
        b.leave_if(!is_there);
        let distance = b.load(Type::U32, Address::pointer(entry, field!(Entry, distance)));
        b.double(IntOp::Add, distance, self.leave.0 as u64)
    }
}
