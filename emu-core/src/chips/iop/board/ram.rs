//! The IOP's memory, and its small scratchpad.

use std::ops::Range;

use crate::base::memory::until_nul;

pub(crate) const RAM_BYTES: u32 = 2 << 20;
/// RAM repeats up to here.
pub(crate) const RAM_WINDOW: u32 = 8 << 20;
pub(super) const SCRATCHPAD: Range<u32> = 0x1F80_0000..0x1F80_0400;

/// With no TLB, the three segments differ only in their top bits.
pub(crate) fn physical(address: u32) -> u32 {
    address & 0x1FFF_FFFF
}

/// RAM, with the scratchpad after it. Any pointer leads somewhere, and no access runs past the end of either.
#[derive(Clone, Default)]
pub(crate) struct Ram(Box<[u8]>);

impl Ram {
    pub fn new() -> Self {
        Self(vec![0; RAM_BYTES as usize + SCRATCHPAD.len()].into())
    }

    pub fn all(&mut self) -> &mut [u8] {
        &mut self.0
    }

    /// What DMA can reach.
    pub(super) fn main(&mut self) -> &mut [u8] {
        &mut self.0[..RAM_BYTES as usize]
    }

    #[inline(always)]
    pub(super) fn load<const BYTES: usize>(&self, offset: u32) -> u32 {
        let mut bytes = [0; 4];
        bytes[..BYTES].copy_from_slice(&self.0[offset as usize..][..BYTES]);
        u32::from_le_bytes(bytes)
    }

    #[inline(always)]
    pub(super) fn store<const BYTES: usize>(&mut self, offset: u32, value: u32) {
        self.0[offset as usize..][..BYTES].copy_from_slice(&value.to_le_bytes()[..BYTES]);
    }

    pub fn holds(address: u32) -> bool {
        physical(address) < RAM_WINDOW || SCRATCHPAD.contains(&physical(address))
    }

    fn range(&self, address: u32, length: usize) -> Range<usize> {
        let address = physical(address);
        let (start, end) = if SCRATCHPAD.contains(&address) {
            ((RAM_BYTES + address - SCRATCHPAD.start) as usize, self.0.len())
        } else {
            ((address % RAM_BYTES) as usize, RAM_BYTES as usize)
        };
        start..start + length.min(end - start)
    }

    /// At most `length` bytes.
    pub fn bytes(&self, address: u32, length: u32) -> &[u8] {
        &self.0[self.range(address, length as usize)]
    }

    pub fn bytes_mut(&mut self, address: u32, length: u32) -> &mut [u8] {
        let range = self.range(address, length as usize);
        &mut self.0[range]
    }

    /// The C string at `address`, without its NUL.
    pub fn string(&self, address: u32) -> &[u8] {
        until_nul(self.bytes(address, RAM_BYTES))
    }

    pub fn word(&self, address: u32) -> u32 {
        self.words::<1>(address)[0]
    }

    pub fn words<const N: usize>(&self, address: u32) -> [u32; N] {
        let mut words = [0; N];
        let bytes = self.bytes(address, 4 * N as u32);
        bytemuck::cast_slice_mut(&mut words)[..bytes.len()].copy_from_slice(bytes);
        words
    }

    pub fn write(&mut self, address: u32, bytes: &[u8]) {
        let target = self.bytes_mut(address, bytes.len() as u32);
        target.copy_from_slice(&bytes[..target.len()]);
    }

    pub fn write_string(&mut self, address: u32, text: &[u8]) {
        self.write(address, &[text, &[0]].concat());
    }

    pub fn write_words(&mut self, address: u32, words: &[u32]) {
        self.write(address, bytemuck::cast_slice(words));
    }

    /// For a result that the caller may decline with a null pointer.
    pub fn write_unless_null(&mut self, address: u32, words: &[u32]) {
        if address != 0 {
            self.write_words(address, words);
        }
    }
}
