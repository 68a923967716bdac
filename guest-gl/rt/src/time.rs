//! The EE's cycle counter as a clock.

use core::arch::asm;
use core::time::Duration;

use crate::interrupt::Shared;

pub const CYCLES_PER_SECOND: u64 = 294_912_000;

/// Count as last read, and the cycles that had passed by then.
static LAST: Shared<Option<(u32, u64)>> = Shared::new(None);

/// EE cycles since the clock was first read or a vertical blank first awaited.
pub fn cycles() -> u64 {
    // Count wraps every 14 seconds, so each vertical blank reads it too.
    crate::video::vblanks();
    extend_count()
}

/// [`cycles`] as a duration.
pub fn elapsed() -> Duration {
    let cycles = cycles();
    let nanoseconds = cycles % CYCLES_PER_SECOND * 1_000_000_000 / CYCLES_PER_SECOND;
    Duration::new(cycles / CYCLES_PER_SECOND, nanoseconds as u32)
}

pub(crate) fn extend_count() -> u64 {
    LAST.with(|last| {
        let count: u32;
        // SAFETY: reading Count changes nothing.
        unsafe {
            asm!(".set push", ".set noat", "mfc0 {}, $9", ".set pop", out(reg) count, options(nostack))
        };
        let total = last.map_or(0, |(before, total)| total + u64::from(count.wrapping_sub(before)));
        *last = Some((count, total));
        total
    })
}
