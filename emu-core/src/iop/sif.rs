//! What the EE can touch of the IOP directly: the mailbox registers and its memory.

use ps2_hw::sif::{MSCOM, MSFLAG, SMCOM, SMFLAG};

pub(super) const RAM_BYTES: usize = 2 << 20;

/// The IOP's memory. Addresses wrap, but no one access does.
#[derive(Clone)]
pub(crate) struct Ram(Box<[u8]>);

impl Default for Ram {
    fn default() -> Self {
        Self(vec![0; RAM_BYTES].into())
    }
}

impl Ram {
    /// At most `length` bytes.
    pub fn bytes(&self, address: u32, length: usize) -> &[u8] {
        let rest = &self.0[address as usize % RAM_BYTES..];
        &rest[..length.min(rest.len())]
    }

    pub fn all(&mut self) -> &mut [u8] {
        &mut self.0
    }

    /// The aligned quadword at `address`.
    pub fn get(&self, address: u32) -> u128 {
        bytemuck::pod_read_unaligned(self.bytes(address & !15, 16))
    }

    pub fn write(&mut self, address: u32, bytes: &[u8]) {
        let length = self.bytes(address, bytes.len()).len();
        self.0[address as usize % RAM_BYTES..][..length].copy_from_slice(&bytes[..length]);
    }

    pub(super) fn write_words(&mut self, address: u32, words: &[u32]) {
        self.write(address, bytemuck::cast_slice(words));
    }
}

#[derive(Clone, Default)]
pub(crate) struct Sif {
    mscom: u32,
    pub(super) smcom: u32,
    msflag: u32,
    pub(super) smflag: u32,
    pub ram: Ram,
}

impl Sif {
    pub fn without_ram(&self) -> Self {
        Self { ram: Ram(Box::default()), ..*self }
    }

    pub fn read(&self, address: u32) -> u32 {
        match address {
            MSCOM => self.mscom,
            SMCOM => self.smcom,
            MSFLAG => self.msflag,
            _ => self.smflag,
        }
    }

    /// The EE can raise its own flags, and clear the IOP's.
    pub fn write(&mut self, address: u32, value: u32) {
        match address {
            MSCOM => self.mscom = value,
            MSFLAG => self.msflag |= value,
            SMFLAG => self.smflag &= !value,
            _ => {}
        }
    }
}
