//! The bytes that a console's caches would hold, where they differ from memory.
//!
//! Which lines are cached, and when they are written back, is not decided here: that comes from the EE's trace events.

use ps2_hw::dma::Channel;
use ps2_hw::ee::cop0::CacheMode;

use super::dma::Stores;
use super::lost::LostStores;
use super::mirror::Mirror;
use super::{Details, Findings, Hazard, Variant};
use crate::base::interests::Attention;
use crate::base::memory::{LINE_BYTES, Memory, Place};
use crate::base::trace::TraceEvent;
use crate::base::units::CacheId;
use crate::chips::ee::{Access, Block, DATA_SETS, INSTRUCTION_SETS, Store, Target, set_of};
use crate::machine::devices::Devices;

const LINE: usize = LINE_BYTES as usize;
const QWORD: usize = size_of::<u128>();

/// A bit for each byte of a line.
pub(super) type Bytes = u64;

fn bytes_from(place: Place, length: u32) -> Bytes {
    let offset = place.0 % LINE_BYTES;
    Bytes::MAX.unbounded_shr(LINE_BYTES - length.min(LINE_BYTES - offset)) << offset
}

/// A quadword with the bytes of `chosen` that have their bits set, and the rest of `others`.
#[inline(always)]
fn merge(others: [u8; QWORD], chosen: [u8; QWORD], bits: u16) -> [u8; QWORD] {
    /// For each eight bits, a byte of ones for each that is set.
    static MASKS: [u64; 256] = {
        let mut masks = [0; 256];
        let mut bits = 1;
        while bits < masks.len() {
            masks[bits] = masks[bits / 2] << 8 | (0xFF * (bits as u64 % 2));
            bits += 1;
        }
        masks
    };
    let [low, high] = bits.to_le_bytes().map(|half| u128::from(MASKS[usize::from(half)]));
    let mask = high << u64::BITS | low;
    (u128::from_le_bytes(others) & !mask | u128::from_le_bytes(chosen) & mask).to_le_bytes()
}

#[inline(always)]
fn contents(line: Place, memory: &Memory) -> [u8; LINE] {
    memory.bytes(line, LINE).try_into().unwrap_or([0; LINE])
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

#[derive(Clone, Copy)]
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
    const EMPTY: Self =
        Self { dirty: 0, in_memory: [0; LINE], bypassed: 0, in_cache: [0; LINE], writer: Writer::Uncached };

    #[inline(always)]
    fn fill(&mut self, line: Place, memory: &Memory) {
        self.dirty = 0;
        self.bypassed = 0;
        self.in_cache = contents(line, memory);
    }

    /// The EE has stored `bytes` through the cache. `old` has what they held, in their places in a quadword.
    #[inline(always)]
    fn store(&mut self, place: Place, bytes: Bytes, old: u128, memory: &Memory) {
        let index = place.0 as usize % LINE / QWORD;
        let of_qword = |bytes: Bytes| (bytes >> (QWORD * index)) as u16;
        let in_memory = &mut self.in_memory.as_chunks_mut().0[index];
        *in_memory = merge(old.to_le_bytes(), *in_memory, of_qword(self.dirty));
        let in_cache = &mut self.in_cache.as_chunks_mut().0[index];
        let new = memory.read::<u128>(place).to_le_bytes();
        if self.bypassed == 0 {
            *in_cache = new;
        } else {
            *in_cache = merge(*in_cache, new, of_qword(bytes));
            self.bypassed &= !bytes;
        }
        self.dirty |= bytes;
    }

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

#[derive(Clone, Copy)]
struct CodeLine {
    bytes: [u8; LINE],
    /// The program has written to the line, and this does not have it.
    may_differ: bool,
}

pub(super) struct Caches {
    data: Mirror<DataLine, DATA_SETS>,
    /// A bit for each set in which a line may have bypassed bytes, or have lost a store. Other cached loads need no look.
    suspect_sets: u64,
    /// Stale code has run, and the instruction cache may still hold it.
    has_stale_code: bool,
    instruction: Mirror<CodeLine, INSTRUCTION_SETS>,
    pub lost: LostStores,
}

impl Default for Caches {
    fn default() -> Self {
        Self {
            data: Mirror::new(DataLine::EMPTY),
            suspect_sets: 0,
            has_stale_code: false,
            instruction: Mirror::new(CodeLine { bytes: [0; LINE], may_differ: false }),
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
        Attention { sets: self.suspect_sets, ..Attention::NONE }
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
        match (mode == CacheMode::Cached, access.is_store) {
            (true, true) => line.store(place, bytes, access.old, memory),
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

    /// The same as [`access`](Self::access), for a store to a set that is not suspect.
    #[inline(always)]
    pub fn plain_store(&mut self, &Store { place, bytes, old, .. }: &Store, memory: &Memory) {
        self.note_write(place);
        if let Some(line) = self.data.get(place) {
            line.store(place, bytes_from(place, bytes), old, memory);
        }
    }

    /// The same as the events of a miss, in a set that is not suspect.
    #[inline(always)]
    pub fn refill(&mut self, cache: CacheId, old: Place, new: Place, memory: &Memory) {
        match cache {
            CacheId::Data => self.data.replace(old, new).fill(new, memory),
            CacheId::Instruction => *self.instruction.replace(old, new) = self.fetched(new, memory),
        }
    }

    /// What the instruction cache gets for a line: memory's bytes, without those that wait in the data cache.
    #[inline(always)]
    fn fetched(&mut self, line: Place, memory: &Memory) -> CodeLine {
        let expected = contents(line, memory);
        let Some(data) = self.data.get(line) else { return CodeLine { bytes: expected, may_differ: false } };
        let mut bytes = expected;
        each(data.dirty).for_each(|byte| bytes[byte] = data.in_memory[byte]);
        CodeLine { bytes, may_differ: bytes != expected }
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
        let contents = |line| contents(line, memory);
        match *event {
            TraceEvent::Filled(CacheId::Data, line) => self.data.insert(line).fill(line, memory),
            TraceEvent::Filled(CacheId::Instruction, line) => {
                *self.instruction.insert(line) = self.fetched(line, memory);
            }
            TraceEvent::Vblank(_) => {
                let bypassed =
                    self.data.lines().filter(|(_, line)| line.bypassed != 0).map(|(place, _)| place);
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
                line.fill(place, memory);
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
