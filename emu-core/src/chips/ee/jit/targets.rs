//! Where one region finds the code of another.
//!
//! A jump to a block that is compiled already is direct, so its own region has to go when that block does. Any other goes
//! by way of a [cell](crate::base::jit::links); as does one to a block that has gone before, and so may go again.

use rustc_hash::FxHashMap;

use crate::base::jit::Builder;
use crate::base::jit::ir::{Native, Value};
use crate::base::jit::links::{CellId, Links};

/// It covers two megabytes of code. Entries that are never used take no memory.
const JUMP_CACHE_ENTRIES: usize = 1 << 18;

#[derive(Default)]
struct Target {
    code: Option<Native>,
    cell: Option<CellId>,
    has_gone_before: bool,
    /// A block of each region that jumps straight here.
    dependants: Vec<u32>,
}

pub(super) struct Targets {
    pub links: Links,
    by_pc: FxHashMap<u32, Target>,
}

impl Targets {
    /// `leave` is the code that ends a run.
    pub fn new(leave: Native) -> Self {
        Self { links: Links::new(leave, JUMP_CACHE_ENTRIES), by_pc: FxHashMap::default() }
    }

    pub fn clear(&mut self) {
        self.links.clear();
        self.by_pc.clear();
    }

    fn set_code(&mut self, pc: u32, code: Option<Native>) -> &mut Target {
        let target = self.by_pc.entry(pc).or_default();
        target.code = code;
        target.cell.into_iter().for_each(|cell| self.links.point(cell, code));
        target
    }

    pub fn add(&mut self, pc: u32, code: Native) {
        self.set_code(pc, Some(code));
    }

    /// Returns its dependants.
    pub fn remove(&mut self, pc: u32) -> Vec<u32> {
        self.links.forget(pc);
        let target = self.set_code(pc, None);
        target.has_gone_before = true;
        std::mem::take(&mut target.dependants)
    }

    /// Builds the address of the code for `pc`, in the region that has the block at `from`.
    pub fn find(&mut self, b: &mut Builder, pc: u32, from: u32) -> Value {
        let target = self.by_pc.entry(pc).or_default();
        if let Some(Native(code)) = target.code.filter(|_| !target.has_gone_before) {
            target.dependants.push(from);
            return b.value(code as u64);
        }
        let cell = *target.cell.get_or_insert_with(|| self.links.new_cell());
        self.links.point(cell, target.code);
        self.links.follow(b, cell)
    }
}
