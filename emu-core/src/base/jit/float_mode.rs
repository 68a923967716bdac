//! The host's float mode.
//!
//! In the *guest's mode* the host truncates, reads denormals as zero, and gives zero for a result that underflows. Rust
//! expects its own, so between [`enter`] and [`leave`] it must do no float arithmetic.

#![allow(unsafe_code)]

pub(crate) use self::host::{enter, leave};

#[cfg(target_arch = "x86_64")]
mod host {
    use std::arch::asm;

    /// The flags that nobody reads start raised, since some hosts are slow to raise one.
    const UNREAD_FLAGS: u32 = 0x27;
    const OUT_OF_RANGE: u32 = 0x18;
    const DENORMALS_ARE_ZERO: u32 = 0x40;
    const NO_TRAPS: u32 = 0x1F80;
    const TRUNCATE: u32 = 0x6000;
    const FLUSH_TO_ZERO: u32 = 0x8000;

    static RUST: u32 = UNREAD_FLAGS | NO_TRAPS;
    static GUEST: u32 = RUST | DENORMALS_ARE_ZERO | TRUNCATE | FLUSH_TO_ZERO;

    #[inline(always)]
    pub fn enter() {
        // SAFETY: the mode is valid and has no traps. Callers do no float arithmetic until they leave it.
        unsafe { asm!("ldmxcsr [{}]", in(reg) &GUEST, options(nostack)) };
    }

    #[inline(always)]
    pub fn leave() {
        // SAFETY: it is the mode that Rust expects.
        unsafe { asm!("ldmxcsr [{}]", in(reg) &RUST, options(nostack)) };
    }

    #[inline(always)]
    pub fn was_out_of_range() -> bool {
        let mut mode = 0u32;
        // SAFETY: it writes only to `mode`.
        unsafe { asm!("stmxcsr [{}]", in(reg) &mut mode, options(nostack)) };
        mode & OUT_OF_RANGE != 0
    }
}

#[cfg(target_arch = "aarch64")]
mod host {
    use std::arch::asm;

    const TRUNCATE: u64 = 3 << 22;
    /// For operands and results alike.
    const FLUSH_TO_ZERO: u64 = 1 << 24;
    const OUT_OF_RANGE: u64 = 0xC;

    #[inline(always)]
    pub fn enter() {
        // SAFETY: the mode is valid and has no traps. Callers do no float arithmetic until they leave it.
        unsafe { asm!("msr fpcr, {}", "msr fpsr, xzr", in(reg) TRUNCATE | FLUSH_TO_ZERO, options(nostack)) };
    }

    #[inline(always)]
    pub fn leave() {
        // SAFETY: it is the mode that Rust expects.
        unsafe { asm!("msr fpcr, xzr", options(nostack)) };
    }

    #[inline(always)]
    pub fn was_out_of_range() -> bool {
        let flags: u64;
        // SAFETY: it only reads a register.
        unsafe { asm!("mrs {}, fpsr", out(reg) flags, options(nostack)) };
        flags & OUT_OF_RANGE != 0
    }
}

/// No other host has a back end, so none gets as far as these.
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
mod host {
    pub fn enter() {}

    pub fn leave() {}

    pub fn was_out_of_range() -> bool {
        true
    }
}

/// Runs `action` in the guest's mode. Returns whether the host says that a result overflowed or underflowed.
#[inline(always)]
pub(crate) fn watch(action: impl FnOnce()) -> bool {
    enter();
    action();
    let was_out_of_range = host::was_out_of_range();
    leave();
    was_out_of_range
}
