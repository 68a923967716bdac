//! Decoded blocks, by address. This is derived state: dropping it changes nothing but speed.

use rustc_hash::FxHashMap;

use super::{Block, Ee, Fault};
use crate::memory::{Memory, Place};

/// Beyond this many blocks, the cache starts afresh.
const CAPACITY: usize = 200_000;
const RECENT: usize = 1 << 13;

pub(crate) struct Entry {
    pub block: Block,
    /// The instruction cache's epoch when the block was last seen to be all in it.
    pub resident_at: u64,
}

pub(crate) struct CodeCache {
    /// Overwritten blocks stay here, unreachable, until the cache is cleared.
    entries: Vec<Entry>,
    by_pc: FxHashMap<u32, u32>,
    by_line: FxHashMap<Place, Vec<u32>>,
    /// A pc and its entry, by a hash of the pc.
    recent: Box<[Option<(u32, u32)>]>,
}

impl Default for CodeCache {
    fn default() -> Self {
        let (by_pc, by_line) = Default::default();
        Self { entries: Vec::new(), by_pc, by_line, recent: vec![None; RECENT].into() }
    }
}

impl CodeCache {
    fn slot(pc: u32) -> usize {
        pc as usize / 4 % RECENT
    }

    /// Drops the blocks whose code or mapping has changed.
    pub fn drop_stale(&mut self, ee: &mut Ee, memory: &mut Memory) {
        if std::mem::take(&mut ee.code_is_stale) || self.entries.len() > CAPACITY {
            *self = Self::default();
        }
        while let Some(line) = memory.take_overwritten() {
            for index in self.by_line.remove(&line).unwrap_or_default() {
                let pc = self.entries[index as usize].block.pc;
                if self.by_pc.get(&pc) == Some(&index) {
                    self.by_pc.remove(&pc);
                    self.recent[Self::slot(pc)] = None;
                }
            }
        }
    }

    /// The block at the EE's pc.
    #[inline]
    pub fn get(&mut self, ee: &mut Ee, memory: &mut Memory) -> Result<&mut Entry, Fault> {
        let index = match self.recent[Self::slot(ee.regs.pc)] {
            Some((pc, index)) if pc == ee.regs.pc => index,
            _ => self.find_or_decode(ee, memory)?,
        };
        Ok(&mut self.entries[index as usize])
    }

    #[cold]
    fn find_or_decode(&mut self, ee: &mut Ee, memory: &mut Memory) -> Result<u32, Fault> {
        let pc = ee.regs.pc;
        let index = match self.by_pc.get(&pc) {
            Some(&index) => index,
            None => {
                let (block, index) = (ee.decode_block(memory, pc)?, self.entries.len() as u32);
                block.lines.iter().for_each(|&line| self.by_line.entry(line).or_default().push(index));
                self.by_pc.insert(pc, index);
                self.entries.push(Entry { block, resident_at: u64::MAX });
                index
            }
        };
        self.recent[Self::slot(pc)] = Some((pc, index));
        Ok(index)
    }
}
