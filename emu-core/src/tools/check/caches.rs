//! The bytes that a console's caches would hold, where they differ from memory.
//!
//! Which lines are cached, and when they are written back, is not decided here: that comes from the EE's trace events.

use ps2_hw::dma::Channel;
use ps2_hw::ee::cop0::CacheMode;

use super::dma::Stores;
use super::lost::LostStores;
use super::{Details, Findings, Hazard, Variant};
use crate::base::interests::Attention;
use crate::base::memory::{LINE_BYTES, Memory, Place};
use crate::base::trace::TraceEvent;
use crate::base::units::CacheId;
use crate::chips::ee::{Access, Block, DATA_SETS, INSTRUCTION_SETS, Target, set_of};
use crate::machine::devices::Devices;

const LINE: usize = LINE_BYTES as usize;

/// A bit for each byte of a line.
pub(super) type Bytes = u64;

fn bytes_from(place: Place, length: u32) -> Bytes {
    let offset = place.0 % LINE_BYTES;
    Bytes::MAX.unbounded_shr(LINE_BYTES - length.min(LINE_BYTES - offset)) << offset
}

fn set_bit(place: Place) -> u64 {
    1 << set_of(place.0, DATA_SETS)
}

/// The number of each bit that is set.
pub(super) fn each(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = bits.trailing_zeros();
        bits &= bits.wrapping_sub(1);
        (lowest < u64::BITS).then_some(lowest as usize)
    })
}

/// Each line that a stretch of memory reaches into, and its bytes there.
pub(super) fn lines(start: Place, length: u32) -> impl Iterator<Item = (Place, Bytes)> {
    let end = start.0 + length;
    (start.line_start().0..end).step_by(LINE).map(move |line| {
        let first = Place(line).max(start);
        (Place(line), bytes_from(first, end - first.0))
    })
}

/// What wrote memory behind the cache's back.
#[derive(Clone, Copy)]
enum Writer {
    Dma(Channel),
    Uncached,
}

#[derive(Clone)]
struct DataLine {
    /// Bytes that the EE has stored and the cache has not written back, and what memory has there.
    dirty: Bytes,
    in_memory: [u8; LINE],
    /// Bytes of memory that have been written since the fill, and what the cache has there.
    bypassed: Bytes,
    in_cache: [u8; LINE],
    writer: Writer,
}

impl DataLine {
    /// The first of `bytes` in which `shadow` is not what the program expects.
    fn differs(shadow: &[u8; LINE], bytes: Bytes, line: Place, memory: &Memory) -> Option<Place> {
        let expected = memory.bytes(line, LINE);
        each(bytes).find(|&byte| shadow[byte] != expected[byte]).map(|byte| Place(line.0 + byte as u32))
    }

    fn writer(&self) -> String {
        match self.writer {
            Writer::Dma(channel) => format!("DMA channel {channel:?}"),
            Writer::Uncached => "an uncached store".into(),
        }
    }
}

#[derive(Clone)]
struct CodeLine {
    bytes: [u8; LINE],
    /// The program has written to the line, and this does not have it.
    may_differ: bool,
}

/// Something for each line that one of the EE's caches holds. Its events say which those are.
struct Mirror<T>(Box<[Set<T>]>);

type Set<T> = [Option<(Place, T)>; 2];

impl<T: Clone> Mirror<T> {
    fn new(sets: usize) -> Self {
        Self(vec![[None, None]; sets].into())
    }

    #[inline]
    fn set(&mut self, place: Place) -> &mut Set<T> {
        &mut self.0[set_of(place.0, self.0.len())]
    }

    #[inline]
    fn get(&mut self, place: Place) -> Option<&mut T> {
        self.set(place).iter_mut().flatten().find(|way| way.0 == place.line_start()).map(|way| &mut way.1)
    }

    fn lines(&self) -> impl Iterator<Item = &(Place, T)> {
        self.0.iter().flatten().flatten()
    }

    fn insert(&mut self, line: Place, value: T) {
        let set = self.set(line);
        set[usize::from(set[0].is_some())] = Some((line, value));
    }

    fn remove(&mut self, line: Place) {
        self.set(line).iter_mut().for_each(|way| _ = way.take_if(|way| way.0 == line));
    }
}

pub(super) struct Caches {
    data: Mirror<DataLine>,
    /// A bit for each set in which a line may have bypassed bytes, or have lost a store. Other cached loads need no look.
    suspect_sets: u64,
    /// Stale code has run, and the instruction cache may still hold it.
    has_stale_code: bool,
    instruction: Mirror<CodeLine>,
    pub lost: LostStores,
}

impl Default for Caches {
    fn default() -> Self {
        Self {
            data: Mirror::new(DATA_SETS),
            suspect_sets: 0,
            has_stale_code: false,
            instruction: Mirror::new(INSTRUCTION_SETS),
            lost: LostStores::default(),
        }
    }
}

impl Caches {
    pub fn attention(&self) -> Attention {
        // Code that has changed is interpreted at first in any case, so that is when it is found to be stale.
        if self.has_stale_code {
            return Attention::FULL;
        }
        Attention { load_sets: self.suspect_sets, ..Attention::NONE }
    }

    /// The first byte in a stretch whose new value has not reached memory, of those that `counts`.
    pub fn first_dirty(
        &mut self,
        start: Place,
        length: u32,
        memory: &Memory,
        counts: impl Fn(Place) -> bool,
    ) -> Option<Place> {
        lines(start, length).find_map(|(place, bytes)| {
            let line = self.data.get(place)?;
            DataLine::differs(&line.in_memory, line.dirty & bytes, place, memory).filter(|&byte| counts(byte))
        })
    }

    #[inline]
    pub fn fetch(&mut self, block: &Block, stores: &Stores, findings: &mut Findings) {
        let is_current = |&line: &Place| self.instruction.get(line).is_none_or(|held| !held.may_differ);
        if !block.is_cached || block.lines.iter().all(is_current) {
            return;
        }
        let stale = block.instructions().find_map(|instruction| {
            let place = Place::of_pointer(instruction.pc)?;
            let held = u32::from_le_bytes(
                self.instruction.get(place)?.bytes.as_chunks().0[place.0 as usize % LINE / 4],
            );
            (held != instruction.word.into_bits()).then_some((instruction, place, held))
        });
        let Some((instruction, place, held)) = stale else { return };
        self.has_stale_code = true;
        findings.add(Hazard::StaleCode, findings.here(instruction.pc), || {
            let detail = format!(
                "a console runs {held:#010x} here, not the new {:#010x}",
                instruction.word.into_bits()
            );
            Details(detail, stores.origin(place).map(|store| ("it was written at", store.site)))
        });
    }

    #[inline]
    pub fn access(&mut self, access: &Access, devices: &Devices, stores: &Stores, findings: &mut Findings) {
        let memory = &devices.memory;
        // A program that gets a pad's last report instead of its newest gets that when it next looks.
        let variant = |byte| Variant::tolerated_if(devices.iop.sends_pads_to(byte));
        let Target::Ram(place, mode) = access.target else { return };
        if access.is_store {
            self.note_write(place);
        }
        if !self.lost.is_empty() {
            if access.is_store {
                self.lost.overwrite(place, access.bytes);
            } else {
                self.lost.read(place, access.bytes, &findings.here(access.pc), findings);
            }
        }
        if self.suspect_sets & set_bit(place) == 0 && !access.is_store && mode == CacheMode::Cached {
            return;
        }
        let Some(line) = self.data.get(place) else { return };
        if mode != CacheMode::Cached {
            self.suspect_sets |= set_bit(place);
        }
        let bytes = bytes_from(place, access.bytes);
        let start = place.line_start();
        let site = findings.here(access.pc);
        let old = |byte: usize| access.old.to_le_bytes()[byte % 16];
        match (mode == CacheMode::Cached, access.is_store) {
            (true, true) => {
                let qword = place.0 as usize % LINE / 16 * 16;
                if (line.dirty >> qword) as u16 == 0 {
                    line.in_memory[qword..][..16].copy_from_slice(&access.old.to_le_bytes());
                } else {
                    each(bytes & !line.dirty).for_each(|byte| line.in_memory[byte] = old(byte));
                }
                if line.bypassed == 0 {
                    line.in_cache[qword..][..16].copy_from_slice(&memory.read::<u128>(place).to_le_bytes());
                } else {
                    each(bytes).for_each(|byte| line.in_cache[byte] = memory.bytes(start, LINE)[byte]);
                }
                line.dirty |= bytes;
                line.bypassed &= !bytes;
            }
            (false, true) => {
                line.dirty &= !bytes;
                line.bypassed |= bytes;
                line.writer = Writer::Uncached;
            }
            (true, false) if line.bypassed & bytes == 0 => {}
            (true, false) => {
                if let Some(byte) = DataLine::differs(&line.in_cache, line.bypassed & bytes, start, memory) {
                    findings.add_variant(Hazard::StaleCache, variant(byte), &site, || {
                        format!(
                            "this load gets {byte} from the cache, as it was before {} wrote it",
                            line.writer()
                        )
                    });
                }
            }
            (false, false) => {
                if let Some(byte) = DataLine::differs(&line.in_memory, line.dirty & bytes, start, memory) {
                    findings.add_variant(Hazard::StaleCache, variant(byte), &site, || {
                        let detail =
                            format!("this uncached load reads {byte}, whose new value is still in the cache");
                        Details(detail, stores.origin(byte).map(|store| ("stored at", store.site)))
                    });
                }
            }
        }
    }

    #[inline]
    fn note_write(&mut self, place: Place) {
        if let Some(line) = self.instruction.get(place) {
            line.may_differ = true;
        }
    }

    pub fn follow(
        &mut self,
        event: &TraceEvent,
        devices: &Devices,
        stores: &Stores,
        findings: &mut Findings,
    ) {
        let memory = &devices.memory;
        let contents = |line| <[u8; LINE]>::try_from(memory.bytes(line, LINE)).unwrap_or([0; LINE]);
        match *event {
            TraceEvent::Filled(CacheId::Data, line) => {
                let in_cache = contents(line);
                let writer = Writer::Uncached;
                self.data
                    .insert(line, DataLine { dirty: 0, in_memory: in_cache, bypassed: 0, in_cache, writer });
            }
            TraceEvent::Filled(CacheId::Instruction, line) => {
                let mut bytes = contents(line);
                if let Some(data) = self.data.get(line) {
                    each(data.dirty).for_each(|byte| bytes[byte] = data.in_memory[byte]);
                }
                self.instruction.insert(line, CodeLine { bytes, may_differ: bytes != contents(line) });
            }
            TraceEvent::Vblank(_) => {
                let bypassed =
                    self.data.lines().filter(|(_, line)| line.bypassed != 0).map(|&(place, _)| place);
                let suspects = bypassed.chain(self.lost.lines());
                self.suspect_sets = suspects.fold(0, |sets, place| sets | set_bit(place));
                self.has_stale_code &= self.instruction.lines().any(|(_, line)| line.may_differ);
            }
            TraceEvent::Dropped(CacheId::Data, place) => {
                if let Some(line) = self.data.get(place).filter(|line| line.dirty != 0) {
                    let new = contents(place);
                    let changed =
                        each(line.dirty & !line.bypassed).filter(|&byte| line.in_memory[byte] != new[byte]);
                    let lost: Bytes = changed.map(|byte| 1 << byte).sum();
                    if let Some(store) =
                        each(lost).find_map(|byte| stores.origin(Place(place.0 + byte as u32)))
                    {
                        self.lost.lose(place, lost, store);
                        self.suspect_sets |= set_bit(place);
                    }
                }
                self.data.remove(place);
            }
            TraceEvent::Dropped(CacheId::Instruction, line) => self.instruction.remove(line),
            TraceEvent::WroteBack(place) => {
                let Some(line) = self.data.get(place) else { return };
                let lost = DataLine::differs(&line.in_cache, line.bypassed, place, memory);
                let store = each(line.dirty).find_map(|byte| stores.origin(Place(place.0 + byte as u32)));
                // A pad's report that is undone only comes a frame late.
                if let Some((byte, site)) = lost.filter(|&byte| !devices.iop.sends_pads_to(byte)).zip(store) {
                    findings.add(Hazard::StaleCache, &site, || {
                        format!(
                            "this store dirtied a line whose write-back undoes what {} put at {byte}",
                            line.writer()
                        )
                    });
                }
                line.dirty = 0;
                line.bypassed = 0;
                line.in_cache = contents(place);
            }
            TraceEvent::DmaWrote { channel, place, bytes, .. } => {
                if !self.lost.is_empty() {
                    self.lost.overwrite(place, bytes);
                }
                for (place, bytes) in lines(place, bytes) {
                    self.note_write(place);
                    if let Some(line) = self.data.get(place) {
                        self.suspect_sets |= set_bit(place);
                        line.bypassed |= bytes;
                        line.writer = Writer::Dma(channel);
                        each(bytes).for_each(|byte| line.in_memory[byte] = contents(place)[byte]);
                    }
                }
            }
            _ => {}
        }
    }
}
