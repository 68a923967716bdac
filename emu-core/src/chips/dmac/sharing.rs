//! The one bus, which the channels and the EE take in turns.
//!
//! Each channel runs on a clock of its own, as if it were alone. After each batch, the time that they have used
//! twice over is taken from them all.

use std::ops::Range;

use ps2_hw::dma::Channel;

use super::{Dmac, QWORD};
use crate::Cycles;

/// A channel gives the bus up after this many. Documented.
pub(super) const SLICE_QWORDS: u64 = 8;

#[derive(Clone, Default)]
pub(crate) struct Sharing {
    /// In this batch: the bus's time, and a bit for each channel that had some.
    used: Cycles,
    users: u16,
    /// When the bus will have carried all that has been moved.
    free_at: Cycles,
    /// What a cache miss waits for the slice under way: half of one, times the bus's load in the last batch. A guess.
    pub wait: Cycles,
}

impl Sharing {
    #[inline]
    pub(super) fn take(&mut self, channel: Channel, time: Cycles) {
        self.used += time;
        self.users |= channel.bit();
    }
}

impl Dmac {
    /// Whether more than one channel wants the bus.
    pub fn is_contested(&self) -> bool {
        let channels = [Channel::Vif0, Channel::Vif1, Channel::Gif, Channel::FromSpr, Channel::ToSpr];
        channels.into_iter().filter(|&channel| self.is_active(channel)).count() > 1
    }

    /// Ends a batch. `goes_on` is whether another will follow.
    #[inline]
    pub fn settle(&mut self, batch: Range<Cycles>, goes_on: bool) {
        let Sharing { used, users, free_at, .. } = self.sharing;
        let free_at = free_at.max(batch.start) + used;
        let length = (batch.end - batch.start).max(Cycles(1));
        let load = (free_at - batch.start).min(length);
        let has_load = goes_on && load > Cycles(0);
        let wait = if has_load { Cycles(QWORD.0 * SLICE_QWORDS / 2 * load.0 / length.0) } else { Cycles(0) };
        self.sharing = Sharing { used: Cycles(0), users: 0, free_at, wait };
        if users.count_ones() > 1 {
            self.idle_until(free_at);
        }
    }
}
