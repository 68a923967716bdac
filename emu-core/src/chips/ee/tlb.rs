//! Address translation.

use ps2_hw::ee::cop0::{CacheMode, EntryHi, EntryLo, ExceptionCode};

use super::Fault;
use crate::base::memory::{Place, Ram, SCRATCHPAD_BYTES};

pub(crate) const PAGE_BYTES: u32 = 4096;
const KSEG0: u32 = 0x8000_0000;
const KSEG1: u32 = 0xA000_0000;
const KSEG2: u32 = 0xC000_0000;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct TlbEntry {
    pub page_mask: u32,
    pub hi: EntryHi,
    pub lo: [EntryLo; 2],
}

impl TlbEntry {
    pub fn new(page_mask: u32, hi: u32, lo: [u32; 2]) -> Self {
        const PAGE_MASK_BITS: u32 = 0x01FF_E000;
        Self {
            page_mask: page_mask & PAGE_MASK_BITS,
            hi: EntryHi::from_bits(hi),
            lo: lo.map(EntryLo::from_bits),
        }
    }

    /// The bytes that its two pages span, less one.
    fn span_mask(&self) -> u32 {
        if self.lo[0].scratchpad() { SCRATCHPAD_BYTES - 1 } else { self.page_mask | (2 * PAGE_BYTES - 1) }
    }

    fn matches(&self, address: u32, asid: u8) -> bool {
        (address ^ self.hi.into_bits()) & !self.span_mask() == 0
            && (self.hi.asid() == asid || self.lo.iter().all(|lo| lo.global()))
    }
}

/// Where an address leads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Target {
    Ram(Place, CacheMode),
    Scratchpad(Place),
    /// A physical address beyond RAM.
    Device(u32),
}

impl Target {
    pub fn place(self) -> Option<Place> {
        match self {
            Self::Ram(place, _) | Self::Scratchpad(place) => Some(place),
            Self::Device(_) => None,
        }
    }
}

#[derive(Clone)]
pub(crate) struct Tlb {
    pub entries: [TlbEntry; Self::ENTRIES],
    pub asid: u8,
    /// Physical addresses from here on are not RAM.
    pub ram_bytes: u32,
    /// By a hash of an address, the entry that matched last. The devices have many small pages.
    hints: [u8; 256],
    pub(super) known: [KnownSpan; KNOWN_SPANS],
    /// Direct-mapped, the first addresses of the *plain* spans among those: cached, writable, and their own places.
    /// Compiled code finds one here with a single test.
    pub(super) plain: [u32; KNOWN_SPANS],
    /// Direct-mapped, the virtual pages that have been found to be writable and beyond RAM, each with its physical one.
    device_pages: [Option<(u32, u32)>; DEVICE_PAGES],
}

const DEVICE_PAGES: usize = 16;

/// The kernel maps RAM in pages of this size or more. A smaller page is looked up each time.
pub(super) const SPAN_BYTES: u32 = 256 << 10;
pub(super) const KNOWN_SPANS: usize = 512;
/// An address's bits from here up tell the mirrors of one span apart.
pub(super) const SEGMENT_SHIFT: u32 = 23;

/// A stretch of RAM that has been looked up.
#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub(super) struct KnownSpan {
    /// Its first address; and that again, if it can be written.
    pub load_tag: u32,
    pub store_tag: u32,
    /// Added to an address, this gives its [`Place`].
    pub offset: u32,
    pub mode: CacheMode,
}

impl KnownSpan {
    /// No span starts here, nor does an address keep this bit when it is cut down to its span and its alignment.
    const NO_TAG: u32 = SPAN_BYTES / 2;
    const NONE: Self =
        Self { load_tag: Self::NO_TAG, store_tag: Self::NO_TAG, offset: 0, mode: CacheMode::Uncached };
}

/// What a page allows, and its size.
struct Page {
    is_writable: bool,
    bytes: u32,
}

impl Default for Tlb {
    fn default() -> Self {
        // Parked in kseg0, which is never looked up.
        let unused = TlbEntry { hi: EntryHi::from_bits(KSEG0), ..TlbEntry::default() };
        Self {
            entries: [unused; Self::ENTRIES],
            asid: 0,
            ram_bytes: Ram::Retail.bytes(),
            hints: [0; 256],
            known: [KnownSpan::NONE; KNOWN_SPANS],
            plain: [KnownSpan::NO_TAG; KNOWN_SPANS],
            device_pages: [None; DEVICE_PAGES],
        }
    }
}

impl Tlb {
    pub const ENTRIES: usize = 48;

    pub fn probe(&self, address: u32, asid: u8) -> Option<usize> {
        self.entries.iter().position(|entry| entry.matches(address, asid))
    }

    /// Must follow every change of `entries` or `asid`.
    pub fn forget(&mut self) {
        self.known = [KnownSpan::NONE; KNOWN_SPANS];
        self.plain = [KnownSpan::NO_TAG; KNOWN_SPANS];
        self.device_pages = [None; DEVICE_PAGES];
    }

    #[inline(always)]
    pub fn translate(&mut self, address: u32, is_store: bool) -> Result<Target, Fault> {
        if let Some((place, mode)) = self.recall(address, is_store) {
            return Ok(Target::Ram(place, mode));
        }
        match *self.device_page(address) {
            Some((page, physical)) if page == address / PAGE_BYTES => {
                Ok(Target::Device(physical * PAGE_BYTES + address % PAGE_BYTES))
            }
            // A `Result` would come back through memory, and the answers above would then take that way too.
            _ => self.look_up_and_remember(address, is_store).ok_or_else(|| self.fault(address, is_store)),
        }
    }

    /// Where in RAM `address` leads, if its span has been looked up lately.
    #[inline(always)]
    fn recall(&self, address: u32, is_store: bool) -> Option<(Place, CacheMode)> {
        let KnownSpan { load_tag, store_tag, offset, mode } = self.known[Self::slot(address)];
        let tag = if is_store { store_tag } else { load_tag };
        (tag == address & !(SPAN_BYTES - 1)).then_some((Place(address.wrapping_add(offset)), mode))
    }

    #[inline(always)]
    fn device_page(&mut self, address: u32) -> &mut Option<(u32, u32)> {
        &mut self.device_pages[(address / PAGE_BYTES) as usize % DEVICE_PAGES]
    }

    #[inline(always)]
    fn slot(address: u32) -> usize {
        ((address / SPAN_BYTES) ^ (address >> SEGMENT_SHIFT)) as usize % KNOWN_SPANS
    }

    #[inline(never)]
    fn look_up_and_remember(&mut self, address: u32, is_store: bool) -> Option<Target> {
        let (target, page) = self.look_up(address, is_store).ok()?;
        if let Target::Ram(place, mode) = target
            && page.bytes >= SPAN_BYTES
        {
            let load_tag = address & !(SPAN_BYTES - 1);
            let store_tag = if page.is_writable { load_tag } else { KnownSpan::NO_TAG };
            let offset = place.0.wrapping_sub(address);
            self.known[Self::slot(address)] = KnownSpan { load_tag, store_tag, offset, mode };
            if offset == 0 && mode == CacheMode::Cached {
                self.plain[(address / SPAN_BYTES) as usize % KNOWN_SPANS] = store_tag;
            }
        }
        if let Target::Device(physical) = target
            && page.is_writable
        {
            *self.device_page(address) = Some((address / PAGE_BYTES, physical / PAGE_BYTES));
        }
        Some(target)
    }

    /// Why an access leads nowhere.
    #[cold]
    #[inline(never)]
    fn fault(&mut self, address: u32, is_store: bool) -> Fault {
        self.look_up(address, is_store).err().expect("it has just failed")
    }

    fn find(&mut self, address: u32) -> Option<&TlbEntry> {
        let hint =
            &mut self.hints[usize::from(((address / (2 * PAGE_BYTES)) ^ (address >> SEGMENT_SHIFT)) as u8)];
        if !self.entries[usize::from(*hint)].matches(address, self.asid) {
            *hint = self.entries.iter().position(|entry| entry.matches(address, self.asid))? as u8;
        }
        Some(&self.entries[usize::from(*hint)])
    }

    fn physical(&self, address: u32, mode: CacheMode) -> Target {
        if address < self.ram_bytes { Target::Ram(Place(address), mode) } else { Target::Device(address) }
    }

    /// Privilege is not checked: loaders leave programs free to use the kernel's segments.
    fn look_up(&mut self, address: u32, is_store: bool) -> Result<(Target, Page), Fault> {
        const SEGMENT: Page = Page { is_writable: true, bytes: KSEG1 - KSEG0 };
        match address {
            KSEG0..KSEG1 => return Ok((self.physical(address - KSEG0, CacheMode::Cached), SEGMENT)),
            KSEG1..KSEG2 => return Ok((self.physical(address - KSEG1, CacheMode::Uncached), SEGMENT)),
            _ => {}
        }
        let invalid =
            Fault::new(if is_store { ExceptionCode::TlbStore } else { ExceptionCode::TlbLoad }, address);
        let entry = self.find(address).ok_or(invalid)?;
        if entry.lo[0].scratchpad() {
            let page = Page { is_writable: true, bytes: SCRATCHPAD_BYTES };
            return Ok((Target::Scratchpad(Place::scratchpad(address)), page));
        }
        let offset_mask = entry.span_mask() >> 1;
        let lo = entry.lo[usize::from(address & entry.span_mask() > offset_mask)];
        if !lo.valid() {
            return Err(invalid);
        }
        if is_store && !lo.dirty() {
            return Err(Fault::new(ExceptionCode::TlbModified, address));
        }
        let physical = (lo.pfn() * PAGE_BYTES) & !offset_mask | (address & offset_mask);
        // A mask with a gap in it is none that the manual allows, and maps only so much in one piece.
        let page = Page { is_writable: lo.dirty(), bytes: 1 << offset_mask.trailing_ones() };
        Ok((self.physical(physical, lo.cache()), page))
    }
}
