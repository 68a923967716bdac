//! The MAC, status and clipping flags.

use ps2_hw::vu::control::{Conditions, MacFlags, Status};

use super::Registers;
use super::registers::CLIP_BITS;
use crate::base::float::Quotient;

bitflags::bitflags! {
    /// Which parts of a [`FlagUpdate`] count.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub(crate) struct Writes: u8 {
        const MAC = 1;
        const CLIP = 2;
        const SET_CLIP = 4;
        const SET_STICKY = 8;
    }
}

/// What one pair does to the flags when it leaves the FMAC pipeline.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct FlagUpdate {
    pub writes: Writes,
    pub mac: MacFlags,
    /// What goes with `mac`: the new conditions, and the sticky flags that they add.
    pub status: Status,
    /// CLIP's six bits.
    pub clipped: u16,
    /// FCSET's and FSSET's values, which override the upper half.
    pub set_clip: u32,
    pub set_sticky: Status,
}

impl FlagUpdate {
    /// A multiply-add's `product` shows in the sticky flags alone.
    #[inline]
    pub fn of_result(mac: MacFlags, product: Conditions) -> Self {
        let status = Status::new().with_conditions(mac.conditions()).with_sticky(mac.conditions() | product);
        Self { writes: Writes::MAC, mac, status, ..Self::default() }
    }
}

impl Registers {
    #[inline]
    pub(super) fn land_flags(&mut self, update: FlagUpdate) {
        if update.writes.contains(Writes::MAC) {
            let sticky = self.status.sticky() | update.status.sticky();
            self.mac = update.mac;
            self.status = self.status.with_conditions(update.status.conditions()).with_sticky(sticky);
        }
        if update.writes.contains(Writes::CLIP) {
            self.clip = ((self.clip << 6) | u32::from(update.clipped)) & CLIP_BITS;
        }
        if update.writes.contains(Writes::SET_CLIP) {
            self.clip = update.set_clip;
        }
        if update.writes.contains(Writes::SET_STICKY) {
            self.status = self.status.with_sticky_of(update.set_sticky);
        }
    }

    pub(super) fn land_quotient(&mut self, quotient: Quotient) {
        let status = self.status.with_invalid(quotient.invalid).with_divide(quotient.by_zero);
        self.q = quotient.value;
        self.status = status
            .with_sticky_invalid(status.sticky_invalid() | quotient.invalid)
            .with_sticky_divide(status.sticky_divide() | quotient.by_zero);
    }
}
