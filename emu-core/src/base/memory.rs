//! Main memory and the scratchpad.
//!
//! Self-modifying code is found here. Each word that has been decoded carries a mark, and a write to a marked word puts
//! its line on a list, from which the EE's code cache drops the blocks.

use std::ops::Range;

use bytemuck::Pod;

use crate::base::aligned::LineAligned;
use crate::base::pages::Pages;

/// How much memory the EE has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ram {
    /// 32 MB.
    #[default]
    Retail,
    /// 128 MB.
    DevelopmentKit,
}

impl Ram {
    pub(crate) const fn bytes(self) -> u32 {
        match self {
            Self::Retail => 32 << 20,
            Self::DevelopmentKit => 128 << 20,
        }
    }
}

/// [`Place`]s have room for the most RAM that there can be. The host never maps what a console lacks.
pub(crate) const MOST_RAM_BYTES: u32 = Ram::DevelopmentKit.bytes();
pub(crate) const SCRATCHPAD_BYTES: u32 = 16 << 10;
/// Where the kernel maps the scratchpad.
pub(crate) const SCRATCHPAD_ADDRESS: u32 = 0x7000_0000;
/// The unit of both caches.
pub(crate) const LINE_BYTES: u32 = 64;

/// A byte of [`Memory`]: a physical address in RAM, or a place in the scratchpad, which is stored after it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Place(pub u32);

impl Place {
    pub fn ram(physical: u32) -> Option<Self> {
        (physical < MOST_RAM_BYTES).then_some(Self(physical))
    }

    /// Where a pointer leads under the kernel's usual mappings.
    pub fn of_pointer(address: u32) -> Option<Self> {
        match address >> 28 {
            0x7 => (address - SCRATCHPAD_ADDRESS < SCRATCHPAD_BYTES).then(|| Self::scratchpad(address)),
            // Cached, uncached and accelerated; then kseg0 and kseg1.
            0x0 | 0x2 | 0x3 | 0x8 | 0xA => Self::ram(address & 0x0FFF_FFFF),
            _ => None,
        }
    }

    pub fn scratchpad(offset: u32) -> Self {
        Self(MOST_RAM_BYTES + offset % SCRATCHPAD_BYTES)
    }

    /// The bytes from here to the end of a RAM of this size, or of the scratchpad. Beyond that RAM, none.
    pub fn room(self, ram_bytes: u32) -> usize {
        let end = if self.0 < MOST_RAM_BYTES { ram_bytes } else { MOST_RAM_BYTES + SCRATCHPAD_BYTES };
        end.saturating_sub(self.0) as usize
    }

    /// Its usual address: the physical one in RAM, or where the kernel maps it in the scratchpad.
    pub fn address(self) -> u32 {
        self.0.checked_sub(MOST_RAM_BYTES).map_or(self.0, |offset| SCRATCHPAD_ADDRESS + offset)
    }

    /// The first byte of its cache line.
    pub fn line_start(self) -> Self {
        Self(self.0 & !(LINE_BYTES - 1))
    }

    fn line(self) -> usize {
        (self.0 / LINE_BYTES) as usize
    }
}

/// Its usual address.
impl std::fmt::Display for Place {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:#010x}", self.address())
    }
}

pub(crate) fn until_nul(bytes: &[u8]) -> &[u8] {
    bytes.split(|&byte| byte == 0).next().unwrap_or_default()
}

#[derive(Clone)]
pub(crate) struct Memory {
    /// A line of the EE's caches is then one of the host's, and not parts of two.
    qwords: LineAligned<u128>,
    ram_bytes: u32,
    /// For each line, a bit for each word that is part of a decoded block.
    code: Box<[u16]>,
    /// Lines whose code has been overwritten since the code cache last looked.
    overwritten: Vec<Place>,
}

/// [`Memory`] at one moment.
#[derive(Clone, Default)]
pub(crate) struct SavedMemory {
    pub bytes: Pages,
    scratchpad: Pages,
    /// Stores to code end the EE's slice, so the marks are part of the state.
    pub code: Pages,
    overwritten: Vec<Place>,
}

impl Default for Memory {
    fn default() -> Self {
        Self::new(Ram::default())
    }
}

impl Memory {
    pub fn new(ram: Ram) -> Self {
        let bytes = (MOST_RAM_BYTES + SCRATCHPAD_BYTES) as usize;
        Self {
            qwords: LineAligned::zeroed(bytes / 16),
            ram_bytes: ram.bytes(),
            code: vec![0; bytes / LINE_BYTES as usize].into(),
            overwritten: Vec::new(),
        }
    }

    pub fn ram_bytes(&self) -> u32 {
        self.ram_bytes
    }

    pub fn room(&self, place: Place) -> usize {
        place.room(self.ram_bytes)
    }

    /// Shares with `previous` the pages that are the same.
    pub fn save(&self, previous: &SavedMemory) -> SavedMemory {
        SavedMemory {
            bytes: Pages::of(self.bytes(Place(0), usize::MAX), &previous.bytes),
            scratchpad: Pages::of(self.bytes(Place::scratchpad(0), usize::MAX), &previous.scratchpad),
            code: Pages::of(bytemuck::cast_slice(&self.code), &previous.code),
            overwritten: self.overwritten.clone(),
        }
    }

    pub fn restore(&mut self, saved: &SavedMemory) {
        let (ram, scratchpad) =
            bytemuck::cast_slice_mut(&mut self.qwords).split_at_mut(MOST_RAM_BYTES as usize);
        saved.bytes.copy_to(ram);
        saved.scratchpad.copy_to(scratchpad);
        saved.code.copy_to(bytemuck::cast_slice_mut(&mut self.code));
        self.overwritten.clone_from(&saved.overwritten);
    }

    /// The aligned value that holds `place`.
    #[inline]
    pub fn read<T: Pod>(&self, place: Place) -> T {
        bytemuck::cast_slice(&self.qwords)[place.0 as usize / size_of::<T>()]
    }

    /// Writes to a line that is known to hold no code.
    #[inline]
    pub fn write_data<T: Pod>(&mut self, place: Place, value: T) {
        bytemuck::cast_slice_mut(&mut self.qwords)[place.0 as usize / size_of::<T>()] = value;
    }

    pub fn write<T: Pod>(&mut self, place: Place, value: T) {
        self.write_bytes(place, bytemuck::bytes_of(&value));
    }

    /// At most `length` bytes: fewer where the memory ends.
    pub fn bytes(&self, place: Place, length: usize) -> &[u8] {
        &bytemuck::cast_slice(&self.qwords)[place.0 as usize..][..length.min(self.room(place))]
    }

    /// At most `count` quadwords: fewer where the memory ends.
    pub fn qwords(&self, place: Place, count: usize) -> &[u128] {
        &self.qwords[place.0 as usize / 16..][..count.min(self.room(place) / 16)]
    }

    /// Writes as much of `bytes` as fits.
    pub fn write_bytes(&mut self, place: Place, bytes: &[u8]) {
        let length = bytes.len().min(self.room(place));
        self.note_write(place.0..place.0 + length as u32);
        bytemuck::cast_slice_mut(&mut self.qwords)[place.0 as usize..][..length]
            .copy_from_slice(&bytes[..length]);
    }

    /// Up to `length` bytes from a guest's pointer: none if it leads nowhere.
    pub fn bytes_at(&self, pointer: u32, length: usize) -> &[u8] {
        Place::of_pointer(pointer).map_or(&[], |place| self.bytes(place, length))
    }

    /// The words at a guest's pointer; zero where there is no memory.
    pub fn words_at<const N: usize>(&self, pointer: u32) -> [u32; N] {
        let mut words = [0; N];
        let bytes = self.bytes_at(pointer, 4 * N);
        bytemuck::cast_slice_mut(&mut words)[..bytes.len()].copy_from_slice(bytes);
        words
    }

    /// The C string at a guest's pointer, without its NUL.
    pub fn string_at(&self, pointer: u32) -> &[u8] {
        const LONGEST: usize = 1 << 16;
        until_nul(self.bytes_at(pointer, LONGEST))
    }

    /// Writes through a guest's pointer, unless it is null or leads nowhere.
    pub fn write_at<T: Pod>(&mut self, pointer: u32, values: &[T]) {
        if let Some(place) = Place::of_pointer(pointer).filter(|_| pointer != 0) {
            self.write_bytes(place, bytemuck::cast_slice(values));
        }
    }

    /// Copies quadwords between RAM and the scratchpad; both ranges must fit.
    pub fn copy_qwords(&mut self, from: Place, to: Place, count: usize) {
        self.note_write(to.0..to.0 + 16 * count as u32);
        let from = from.0 as usize / 16;
        self.qwords.copy_within(from..from + count, to.0 as usize / 16);
    }

    fn note_write(&mut self, range: Range<u32>) {
        for line in range.start / LINE_BYTES..range.end.div_ceil(LINE_BYTES) {
            let code = &mut self.code[line as usize];
            if *code == 0 {
                continue;
            }
            let start = line * LINE_BYTES;
            let words =
                range.start.saturating_sub(start) / 4..(range.end - start).min(LINE_BYTES).div_ceil(4);
            if words.into_iter().any(|word| *code >> word & 1 != 0) {
                *code = 0;
                self.overwritten.push(Place(start));
            }
        }
    }

    /// Where compiled code finds [`Place`] 0.
    pub fn as_mut_ptr(&mut self) -> *mut u128 {
        self.qwords.as_mut_ptr()
    }

    /// Where compiled code finds a word for each line, which is zero unless the line has code.
    pub fn code_marks(&self) -> *const u16 {
        self.code.as_ptr()
    }

    pub fn mark_code(&mut self, place: Place) {
        self.code[place.line()] |= 1 << (place.0 % LINE_BYTES / 4);
    }

    pub fn line_has_code(&self, place: Place) -> bool {
        self.code.get(place.line()).is_some_and(|&words| words != 0)
    }

    pub fn code_was_overwritten(&self) -> bool {
        !self.overwritten.is_empty()
    }

    /// The starts of the lines whose blocks have yet to be dropped.
    pub fn overwritten(&self) -> &[Place] {
        &self.overwritten
    }

    /// The start of a line whose blocks must be decoded again.
    pub fn take_overwritten(&mut self) -> Option<Place> {
        self.overwritten.pop()
    }
}
