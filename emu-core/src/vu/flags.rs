//! The MAC, status and clipping flags.

use ps2_hw::vu::control::{Conditions, MacFlags, Status};

use super::Registers;
use super::registers::CLIP_BITS;
use crate::float::Quotient;

/// What one pair does to the flags when it leaves the FMAC pipeline.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct FlagUpdate {
    pub mac: Option<MacFlags>,
    /// A multiply-add's product shows in the sticky flags alone.
    pub product: Conditions,
    /// CLIP's six bits.
    pub clipped: Option<u8>,
    /// FCSET and FSSET, which override the upper half.
    pub set_clip: Option<u32>,
    pub set_sticky: Option<Status>,
}

impl Registers {
    #[inline]
    pub(super) fn land_flags(&mut self, update: FlagUpdate) {
        if let Some(mac) = update.mac {
            let (now, sticky) = (mac.conditions(), self.status.sticky());
            self.mac = mac;
            self.status = self.status.with_conditions(now).with_sticky(sticky | now | update.product);
        }
        if let Some(bits) = update.clipped {
            self.clip = ((self.clip << 6) | u32::from(bits)) & CLIP_BITS;
        }
        self.clip = update.set_clip.unwrap_or(self.clip);
        if let Some(status) = update.set_sticky {
            self.status = self.status.with_sticky_of(status);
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
