//! Decoded and compiled blocks, by address. This is derived state: dropping it changes nothing but speed.

use rustc_hash::FxHashMap;

use super::{Block, Ee, Fault};
use crate::jit::{EeJit, Native};
use crate::memory::{Memory, Place};

/// A block's code, and what runs it.
type Compiled<'a> = (&'a mut EeJit, Native);

/// Beyond this many blocks, the cache starts afresh.
const CAPACITY: usize = 200_000;
const RECENT: usize = 1 << 13;
/// How often a block is interpreted before it is compiled.
const HOT: u32 = 12;

struct Entry {
    block: Block,
    runs: u32,
    native: Option<Native>,
}

pub(crate) struct CodeCache {
    /// Overwritten blocks stay here, unreachable, until the cache is cleared.
    entries: Vec<Entry>,
    by_pc: FxHashMap<u32, u32>,
    by_line: FxHashMap<Place, Vec<u32>>,
    /// A pc and its entry, by a hash of the pc.
    recent: Box<[Option<(u32, u32)>]>,
    jit: Option<EeJit>,
}

impl CodeCache {
    pub fn new(jit: Option<EeJit>) -> Self {
        let (entries, by_pc, by_line) = Default::default();
        Self { entries, by_pc, by_line, recent: vec![None; RECENT].into(), jit }
    }

    fn slot(pc: u32) -> usize {
        pc as usize / 4 % RECENT
    }

    /// Drops the blocks whose code or mapping has changed.
    #[inline]
    pub fn drop_stale(&mut self, ee: &mut Ee, memory: &mut Memory) {
        let is_full = self.entries.len() > CAPACITY || self.jit.as_ref().is_some_and(EeJit::is_full);
        if (std::mem::take(&mut ee.code_is_stale) || is_full) && !self.entries.is_empty() {
            self.drop_all();
        }
        while let Some(line) = memory.take_overwritten() {
            self.drop_line(line);
        }
    }

    #[cold]
    #[inline(never)]
    fn drop_all(&mut self) {
        self.jit.iter_mut().for_each(EeJit::clear);
        *self = Self::new(self.jit.take());
    }

    #[cold]
    fn drop_line(&mut self, line: Place) {
        for index in self.by_line.remove(&line).unwrap_or_default() {
            let pc = self.entries[index as usize].block.pc;
            if self.by_pc.get(&pc) == Some(&index) {
                self.by_pc.remove(&pc);
                self.recent[Self::slot(pc)] = None;
                self.jit.iter_mut().for_each(|jit| jit.unlink(pc));
            }
        }
    }

    /// The block at the EE's pc, and its compiled code if it has some.
    #[inline]
    pub fn get(&mut self, ee: &mut Ee, memory: &mut Memory) -> Result<(&Block, Option<Compiled<'_>>), Fault> {
        let index = match self.recent[Self::slot(ee.regs.pc)] {
            Some((pc, index)) if pc == ee.regs.pc => index,
            _ => self.find_or_decode(ee, memory)?,
        };
        let entry = &mut self.entries[index as usize];
        if entry.runs <= HOT {
            entry.runs += 1;
            entry.native =
                self.jit.as_mut().filter(|_| entry.runs > HOT).and_then(|jit| jit.compile(&entry.block, ee));
        }
        Ok((&entry.block, self.jit.as_mut().zip(entry.native)))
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
                self.entries.push(Entry { block, runs: 0, native: None });
                index
            }
        };
        self.recent[Self::slot(pc)] = Some((pc, index));
        Ok(index)
    }
}
