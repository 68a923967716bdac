//! Decoded and compiled blocks, by address. This is derived state: dropping it changes nothing but speed.
//!
//! A full cache keeps what it has. Further blocks are decoded each time that they run, or are left uncompiled, so a
//! program that is a little too large is a little slower. The cache starts afresh only when that has cost about as
//! much as filling it again would.

use rustc_hash::FxHashMap;

use super::jit::{self, BlockCounts, Instrumentation, Jit, Native};
use super::{Block, Ee, Ending, Fault};
use crate::base::memory::{Memory, Place};

/// A block's code, and what runs it.
pub(super) type Compiled<'a> = (&'a mut Jit, Native);

/// The most bytes that decoded blocks may take. Tests have to fill it.
const CAPACITY: usize = if cfg!(test) { 40 << 20 } else { 256 << 20 };
/// Roughly what a block takes beside its instructions: its entry, and its places in the maps.
const BLOCK_BYTES: usize = 200;
/// Rough costs in host time, where interpreting a block costs 1: to decode one, and to decode and compile one.
const DECODE_COST: usize = 32;
const REFILL_COST: usize = 128;
const RECENT: usize = 1 << 13;
/// How often a block is interpreted before it is compiled. That has then cost about half as much as compiling does, and
/// has shown most of the ways on from it. Tests of the compiler are too short to wait so long.
const HOT: u32 = if cfg!(any(test, fuzzing)) { 12 } else { 100 };
/// A region takes no more blocks once it has so many, or so many instructions.
const REGION_BLOCKS: usize = 48;
const REGION_INSTRUCTIONS: usize = 512;

struct Entry {
    block: Block,
    runs: u32,
    /// Its code, and its region's index.
    native: Option<(Native, u32)>,
}

/// The entries that a region is being made of.
#[derive(Default)]
struct Search {
    found: Vec<u32>,
    finished: Vec<u32>,
    instructions: usize,
}

pub(crate) struct CodeCache {
    /// Overwritten blocks stay here, unreachable, until the cache is cleared.
    entries: Vec<Entry>,
    by_pc: FxHashMap<u32, u32>,
    by_line: FxHashMap<Place, Vec<u32>>,
    /// A pc and its entry, by a hash of the pc.
    recent: Box<[Option<(u32, u32)>]>,
    jit: Option<Jit>,
    /// The entries of each region.
    regions: Vec<Vec<u32>>,
    /// What `entries` take.
    bytes: usize,
    /// The latest block for which there was no room.
    overflow: Option<Block>,
    /// What the lack of room has cost since the cache was last cleared.
    overflow_cost: usize,
    compiled_blocks: u64,
    tripwires: Tripwires,
}

/// Addresses that a debugger wants to know of the EE's coming to. Their blocks are not compiled, and the rest cost
/// nothing.
#[derive(Default)]
struct Tripwires {
    pcs: Vec<u32>,
    is_tripped: bool,
}

impl Tripwires {
    /// A branch in a delay slot runs instructions that are in no block.
    fn are_in(&self, block: &Block) -> bool {
        let is_in_block = |pc: &u32| (pc.wrapping_sub(block.pc) as usize) < 4 * block.len();
        self.pcs.iter().any(|pc| is_in_block(pc) || matches!(block.ending, Ending::BranchInDelaySlot(_)))
    }
}

impl CodeCache {
    /// It compiles hot blocks if `compiles`, and this host can run them.
    pub fn new(compiles: bool) -> Self {
        Self::with(compiles.then(|| Jit::new(Instrumentation::None)).flatten())
    }

    fn with(jit: Option<Jit>) -> Self {
        Self {
            entries: Vec::new(),
            by_pc: FxHashMap::default(),
            by_line: FxHashMap::default(),
            recent: vec![None; RECENT].into(),
            jit,
            regions: Vec::new(),
            bytes: 0,
            overflow: None,
            overflow_cost: 0,
            compiled_blocks: 0,
            tripwires: Tripwires::default(),
        }
    }

    /// How many it has compiled in all. `None` if it has no compiler.
    pub fn compiled_blocks(&self) -> Option<u64> {
        self.jit.as_ref().map(|_| self.compiled_blocks)
    }

    /// What has been compiled with other instrumentation is dropped, with its counts.
    pub fn instrument(&mut self, instrumentation: Instrumentation) {
        if self.jit.as_ref().is_some_and(|jit| jit.instrumentation() != instrumentation) {
            self.jit = Jit::new(instrumentation);
            self.drop_all();
        }
    }

    /// What compiled code has counted since this was last asked.
    pub fn take_counts(&mut self) -> Vec<BlockCounts> {
        self.jit.as_mut().map(Jit::take_counts).unwrap_or_default()
    }

    /// Only the blocks that can still be reached would have to be made again.
    fn is_worth_clearing(&self) -> bool {
        self.overflow_cost > REFILL_COST * self.by_pc.len()
    }

    fn slot(pc: u32) -> usize {
        pc as usize / 4 % RECENT
    }

    /// Drops the blocks whose mapping has changed, or which self-modifying code has overwritten.
    #[inline]
    pub fn drop_stale(&mut self, ee: &mut Ee, memory: &mut Memory) {
        if (std::mem::take(&mut ee.code_is_stale) || self.is_worth_clearing()) && !self.entries.is_empty() {
            self.drop_all();
        }
        while let Some(line) = memory.take_overwritten() {
            self.drop_line(line);
        }
    }

    #[cold]
    #[inline(never)]
    fn drop_all(&mut self) {
        self.jit.iter_mut().for_each(Jit::clear);
        let tripwires = std::mem::take(&mut self.tripwires);
        *self = Self { compiled_blocks: self.compiled_blocks, tripwires, ..Self::with(self.jit.take()) };
    }

    pub fn set_tripwires(&mut self, pcs: &[u32]) {
        if self.tripwires.pcs == pcs {
            return;
        }
        self.tripwires.pcs = pcs.into();
        for index in 0..self.entries.len() {
            if self.tripwires.are_in(&self.entries[index].block) {
                self.drop_region_of(index as u32);
            }
            // One that a tripwire has kept from being compiled gets another turn.
            let entry = &mut self.entries[index];
            entry.runs = if entry.native.is_some() { entry.runs } else { entry.runs.min(HOT) };
        }
    }

    /// Whether a block that holds a tripwire has been run since this was last asked.
    pub fn take_trip(&mut self) -> bool {
        std::mem::take(&mut self.tripwires.is_tripped)
    }

    #[cold]
    fn drop_line(&mut self, line: Place) {
        for index in self.by_line.remove(&line).unwrap_or_default() {
            let pc = self.entries[index as usize].block.pc;
            if self.by_pc.get(&pc) == Some(&index) {
                self.by_pc.remove(&pc);
                self.recent[Self::slot(pc)] = None;
                self.drop_region_of(index);
            }
        }
    }

    /// The regions that jump straight to it go too. Their blocks are compiled anew when they are hot again.
    fn drop_region_of(&mut self, index: u32) {
        let Self { entries, regions, by_pc, jit: Some(jit), .. } = self else { return };
        let mut doomed = vec![index];
        while let Some(index) = doomed.pop() {
            let Some((_, region)) = entries[index as usize].native else { continue };
            for member in std::mem::take(&mut regions[region as usize]) {
                let entry = &mut entries[member as usize];
                entry.native = None;
                entry.runs = 0;
                doomed.extend(jit.unlink(entry.block.pc).iter().filter_map(|pc| by_pc.get(pc)));
            }
        }
    }

    /// The block at the EE's pc, and its compiled code if it has some.
    #[inline]
    pub fn get(&mut self, ee: &mut Ee, memory: &mut Memory) -> Result<(&Block, Option<Compiled<'_>>), Fault> {
        let index = match self.recent[Self::slot(ee.regs.pc)] {
            Some((pc, index)) if pc == ee.regs.pc => index,
            _ => match self.find_or_decode(ee, memory)? {
                Some(index) => index,
                None => {
                    self.overflow_cost += DECODE_COST;
                    let block = self.overflow.insert(ee.decode_block(memory, ee.regs.pc)?);
                    self.tripwires.is_tripped |= self.tripwires.are_in(block);
                    return Ok((block, None));
                }
            },
        } as usize;
        if self.entries[index].runs <= HOT {
            self.warm_up(index, ee);
        }
        let entry = &self.entries[index];
        self.tripwires.is_tripped |= self.tripwires.are_in(&entry.block);
        Ok((&entry.block, self.jit.as_mut().zip(entry.native.map(|native| native.0))))
    }

    /// Counts a run of a block, and compiles it once it is hot.
    fn warm_up(&mut self, index: usize, ee: &Ee) {
        let entry = &mut self.entries[index];
        match self.jit.as_mut().filter(|_| entry.runs == HOT) {
            Some(jit) if jit.is_full() => self.overflow_cost += 1,
            Some(_) => self.compile_from(index as u32, ee),
            None => entry.runs += 1,
        }
    }

    /// Compiles a hot block, with those that it leads to and that have run but are not yet compiled.
    fn compile_from(&mut self, index: u32, ee: &Ee) {
        let mut search = Search::default();
        self.gather(index, &mut search);
        let mut members = search.finished;
        members.reverse();
        self.entries[index as usize].runs = HOT + 1;
        let blocks: Vec<_> = members.iter().map(|&member| &self.entries[member as usize].block).collect();
        let jit = self.jit.as_mut().filter(|_| !blocks.is_empty());
        let Some(codes) = jit.and_then(|jit| jit.compile(&blocks, ee)) else { return };
        for (&member, code) in members.iter().zip(codes) {
            let entry = &mut self.entries[member as usize];
            entry.native = Some((code, self.regions.len() as u32));
            entry.runs = HOT + 1;
        }
        self.compiled_blocks += members.len() as u64;
        self.regions.push(members);
    }

    /// Searches depth first. The successor that has run more is finished later, so that it comes next in the region.
    fn gather(&self, index: u32, search: &mut Search) {
        let Entry { block, runs, .. } = &self.entries[index as usize];
        let has_room = search.found.len() < REGION_BLOCKS && search.instructions < REGION_INSTRUCTIONS;
        let is_new = *runs <= HOT && !search.found.contains(&index);
        let is_compilable = self.jit.as_ref().is_some_and(|jit| jit.can_compile(block));
        if !has_room || !is_new || !is_compilable || self.tripwires.are_in(block) {
            return;
        }
        search.found.push(index);
        search.instructions += block.len();
        let mut successors = jit::successors(block).map(|pc| self.by_pc.get(&pc?).copied());
        successors.reverse();
        successors.sort_by_key(|successor| successor.map(|index| self.entries[index as usize].runs));
        successors.into_iter().flatten().for_each(|successor| self.gather(successor, search));
        search.finished.push(index);
    }

    /// The entry for the EE's pc. `None` if it has none, and there is no room for one.
    #[cold]
    fn find_or_decode(&mut self, ee: &mut Ee, memory: &mut Memory) -> Result<Option<u32>, Fault> {
        let pc = ee.regs.pc;
        let index = match self.by_pc.get(&pc) {
            Some(&index) => index,
            None if self.bytes >= CAPACITY => return Ok(None),
            None => {
                let block = ee.decode_block(memory, pc)?;
                let index = self.entries.len() as u32;
                block.lines.iter().for_each(|&line| self.by_line.entry(line).or_default().push(index));
                self.bytes += BLOCK_BYTES + size_of_val(&*block.body);
                self.by_pc.insert(pc, index);
                self.entries.push(Entry { block, runs: 0, native: None });
                index
            }
        };
        self.recent[Self::slot(pc)] = Some((pc, index));
        Ok(Some(index))
    }
}
