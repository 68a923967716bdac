//! The VUs' flags and control registers, and where their memories lie.

use bitfield_struct::bitfield;

use super::{Field, Fields};

/// The physical addresses at which the EE sees the memories.
pub const VU0_MICRO: u32 = 0x1100_0000;
pub const VU0_DATA: u32 = 0x1100_4000;
pub const VU1_MICRO: u32 = 0x1100_8000;
pub const VU1_DATA: u32 = 0x1100_C000;

/// The numbers by which CFC2 and CTC2 know the registers after VI00 to VI15.
pub mod register {
    pub const STATUS: usize = 16;
    pub const MAC: usize = 17;
    pub const CLIP: usize = 18;
    pub const REVISION: usize = 19;
    pub const R: usize = 20;
    pub const I: usize = 21;
    pub const Q: usize = 22;
    /// VU1's, as VU0 sees it.
    pub const P: usize = 23;
    /// Undocumented: has FBRST's enable bits, and keeps them.
    pub const SPARE: usize = 24;
    pub const TPC: usize = 26;
    pub const CMSAR0: usize = 27;
    pub const FBRST: usize = 28;
    pub const VPU_STAT: usize = 29;
    pub const CMSAR1: usize = 31;
}

bitflags::bitflags! {
    /// What an FMAC result can be.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Conditions: u8 {
        const ZERO = 1;
        const SIGN = 2;
        const UNDERFLOW = 4;
        const OVERFLOW = 8;
    }
}

impl Conditions {
    const fn code(self) -> u8 {
        self.bits()
    }
}

/// The MAC flags: in which fields each condition held.
#[bitfield(u16)]
#[derive(PartialEq, Eq, Hash)]
pub struct MacFlags {
    #[bits(4)]
    pub zero: Fields,
    #[bits(4)]
    pub sign: Fields,
    #[bits(4)]
    pub underflow: Fields,
    #[bits(4)]
    pub overflow: Fields,
}

impl MacFlags {
    /// Adds one field's flags.
    #[inline]
    pub const fn with_field(
        self,
        field: Field,
        zero: bool,
        sign: bool,
        underflow: bool,
        overflow: bool,
    ) -> Self {
        let groups = zero as u16 | (sign as u16) << 4 | (underflow as u16) << 8 | (overflow as u16) << 12;
        Self(self.0 | (groups * Fields::only(field).into_bits() as u16))
    }

    /// The conditions that held in any field.
    #[inline]
    pub const fn conditions(self) -> Conditions {
        Conditions::from_bits_retain(
            !self.zero().is_empty() as u8
                | (!self.sign().is_empty() as u8) << 1
                | (!self.underflow().is_empty() as u8) << 2
                | (!self.overflow().is_empty() as u8) << 3,
        )
    }
}

/// The status flags.
#[bitfield(u16)]
#[derive(PartialEq, Eq, Hash)]
pub struct Status {
    #[bits(4, from = Conditions::from_bits_retain, into = Conditions::code)]
    pub conditions: Conditions,
    pub invalid: bool,
    pub divide: bool,
    #[bits(4, from = Conditions::from_bits_retain, into = Conditions::code)]
    pub sticky: Conditions,
    pub sticky_invalid: bool,
    pub sticky_divide: bool,
    #[bits(4)]
    __: u8,
}

impl Status {
    /// Takes the sticky flags, the only ones that can be written, from `other`.
    pub const fn with_sticky_of(self, other: Self) -> Self {
        self.with_sticky(other.sticky())
            .with_sticky_invalid(other.sticky_invalid())
            .with_sticky_divide(other.sticky_divide())
    }
}

/// One unit's byte of FBRST; VU0's is the lower.
#[bitfield(u8)]
pub struct Fbrst {
    pub force_break: bool,
    pub reset: bool,
    pub d_enabled: bool,
    pub t_enabled: bool,
    #[bits(4)]
    __: u8,
}

/// One unit's byte of VPU-STAT; VU0's is the lower.
#[bitfield(u8)]
pub struct VpuStat {
    pub busy: bool,
    pub stopped_by_d: bool,
    pub stopped_by_t: bool,
    pub stopped_by_force: bool,
    /// VU1 waits in XGKICK.
    pub waits_for_gif: bool,
    #[bits(3)]
    __: u8,
}
