//! The FPU's control registers.

use bitfield_struct::bitfield;

/// FCR0: the implementation and its revision.
pub const REVISION: u32 = 0x2E30;

/// FCR31.
#[bitfield(u32)]
#[derive(PartialEq, Eq)]
pub struct Fcr31 {
    #[bits(3, default = 1)]
    __: u8,
    pub sticky_underflow: bool,
    pub sticky_overflow: bool,
    pub sticky_divide: bool,
    pub sticky_invalid: bool,
    #[bits(7)]
    __: u8,
    pub underflow: bool,
    pub overflow: bool,
    pub divide: bool,
    pub invalid: bool,
    #[bits(5)]
    __: u8,
    pub condition: bool,
    #[bits(8, default = 1)]
    __: u8,
}

impl Fcr31 {
    /// The register after `value` is written to it: the unnamed bits are fixed.
    pub const fn written(value: u32) -> Self {
        Self::from_bits((value & 0x0083_C078) | Self::new().into_bits())
    }
}
