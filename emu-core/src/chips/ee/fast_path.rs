//! The fast path for loads and stores: a table of the virtual lines that are known to hit the data cache.
//!
//! It is what other emulators call a software TLB, with an entry for a line instead of a page. An access that finds its
//! line here needs neither the TLB nor the cache's tags, and takes no extra time. Any other goes the slow way
//! (`access`), which makes an entry for it. An entry goes when its line leaves the cache, so a hit here is
//! one there. Only a store that misses the table makes way for DMA, so the interpreter and compiled code must leave it
//! the same.

use ps2_hw::ee::cop0::CacheMode;

use super::Target;
use super::tlb::PAGE_BYTES;
use crate::base::memory::{LINE_BYTES, MOST_RAM_BYTES, Place};

/// No access matches this tag: its middle bits are masked out of every address.
pub(super) const NO_LINE: u32 = LINE_BYTES / 2;
/// A tag has this other middle bit if its line's address is not its place.
pub(super) const DISPLACED: u32 = LINE_BYTES / 4;

/// A virtual line that can be read, or written, with no effect but on its bytes.
#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub(super) struct FastLine {
    pub load_tag: u32,
    pub store_tag: u32,
    /// Added to an address, this gives its [`Place`].
    pub offset: u32,
}

impl FastLine {
    const NONE: Self = Self { load_tag: NO_LINE, store_tag: NO_LINE, offset: 0 };
}

#[derive(Clone)]
pub(super) struct FastPath {
    /// Direct-mapped, by virtual line.
    pub lines: [FastLine; Self::COUNT],
    /// By a hash of their pc, the instructions that have used a displaced line. It is only a hint for the compiler.
    displaced: [bool; Self::HINTS],
    /// The TLB has led to one place from another slot than the usual, so two addresses of a line may both have entries.
    pub may_hide_aliases: bool,
}

impl Default for FastPath {
    fn default() -> Self {
        Self {
            lines: [FastLine::NONE; Self::COUNT],
            displaced: [false; Self::HINTS],
            may_hide_aliases: false,
        }
    }
}

impl FastPath {
    pub const COUNT: usize = 2048;
    const HINTS: usize = 1 << 13;

    /// What an entry's tag must be for an access of `size` bytes. A misaligned one matches none.
    #[inline]
    pub const fn tag(address: u32, size: usize) -> u32 {
        address & (!(LINE_BYTES - 1) | (size as u32 - 1))
    }

    #[inline]
    fn slot(&mut self, address: u32) -> &mut FastLine {
        &mut self.lines[(address / LINE_BYTES) as usize % Self::COUNT]
    }

    /// Where an access leads, if it is on the fast path.
    #[inline(always)]
    pub fn find(&mut self, address: u32, size: usize, is_store: bool) -> Option<Place> {
        let FastLine { load_tag, store_tag, offset } = *self.slot(address);
        let tag = if is_store { store_tag } else { load_tag };
        (tag & !DISPLACED == Self::tag(address, size)).then_some(Place(address.wrapping_add(offset)))
    }

    /// Where `address` leads, if it is in the cache or the scratchpad and that is known.
    #[inline]
    pub fn target(&mut self, address: u32) -> Option<Target> {
        let place = self.find(address, 1, false)?;
        Some(if place.0 < MOST_RAM_BYTES {
            Target::Ram(place, CacheMode::Cached)
        } else {
            Target::Scratchpad(place)
        })
    }

    /// The instruction at `pc` has found that `address` leads to `place`.
    #[inline(always)]
    pub fn note_access(&mut self, pc: u32, address: u32, place: Place) {
        if place.0 != address {
            self.displaced[pc as usize / 4 % Self::HINTS] = true;
        }
    }

    pub fn was_displaced(&self, pc: u32) -> bool {
        self.displaced[pc as usize / 4 % Self::HINTS]
    }

    #[inline(always)]
    pub fn install(&mut self, address: u32, place: Place, loads: bool, stores: bool) {
        let offset = place.0.wrapping_sub(address);
        self.may_hide_aliases |= !offset.is_multiple_of(Self::COUNT as u32 * LINE_BYTES);
        let tag = Self::tag(address, 1) | if offset == 0 { 0 } else { DISPLACED };
        let [load_tag, store_tag] = [loads, stores].map(|is_allowed| if is_allowed { tag } else { NO_LINE });
        *self.slot(address) = FastLine { load_tag, store_tag, offset };
    }

    #[inline(always)]
    pub fn remove(&mut self, address: u32) {
        *self.slot(address) = FastLine::NONE;
    }

    /// Sends every store to the line at `place` the slow way, where self-modifying code is noticed.
    pub fn guard_code(&mut self, place: Place) {
        // Translation keeps the offset in the page, so only one slot in each page's worth can lead there.
        let lines_a_page = (PAGE_BYTES / LINE_BYTES) as usize;
        for slot in
            self.lines.iter_mut().skip((place.0 / LINE_BYTES) as usize % lines_a_page).step_by(lines_a_page)
        {
            if slot.store_tag.wrapping_add(slot.offset) / LINE_BYTES == place.0 / LINE_BYTES {
                slot.store_tag = NO_LINE;
            }
        }
    }
}
