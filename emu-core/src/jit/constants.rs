//! What compiled code finds at `r15`, and the host's float mode.

use std::arch::asm;

use super::{Emitter, field, x64};
use crate::float::Divider;

pub(super) type Lanes = [u32; 4];

/// Twice a float's bits are its magnitude without its sign. Adding the first of these puts those from `least` to
/// `greatest` at the bottom of the signed integers, up to the second.
pub(super) const fn window(least: u32, greatest: u32) -> [u32; 2] {
    [(1u32 << 31).wrapping_sub(2 * least), (1u32 << 31).wrapping_add(2 * (greatest - least))]
}

/// The host truncates an overflow to the magnitude after this.
pub(super) const LARGEST: u32 = 0x7F7F_FFFE;
pub(super) const SMALLEST_SUM: u32 = 0x0080_0000;
/// Below this, what a product loses by truncation is too small for the host to hold.
pub(super) const SMALLEST_PRODUCT: u32 = 0x1180_0000;
/// The bits of a product through which the lost carry has to borrow.
pub(super) const BORROW_BITS: u32 = 0x007F_8000;

#[repr(C, align(16))]
pub(crate) struct Constants {
    pub magnitude: Lanes,
    pub sign: Lanes,
    pub largest_denormal: Lanes,
    pub(super) all: Lanes,
    pub(super) exponent: Lanes,
    pub(super) sum_window: [Lanes; 2],
    pub(super) product_window: [Lanes; 2],
    pub(super) borrow_bits: Lanes,
    /// The multiplier's negative Booth digits among its lowest five; and, in a word's top half, its least top digits
    /// that come to nothing.
    pub(super) negative_digits: Lanes,
    pub(super) idle_digits: Lanes,
    pub(super) one: Lanes,
    /// The difference of exponents past which the smaller operand is lost; that at which it would lose 32 bits; and
    /// their sum.
    pub(super) far: Lanes,
    pub(super) whole_word: Lanes,
    pub(super) far_below: Lanes,
    /// For each set of lanes.
    pub(super) lanes: [Lanes; 16],
    /// MXCSR for Rust, and for compiled float code.
    pub host_mode: u32,
    guest_mode: u32,
    pub is_truncating: bool,
    /// The addresses of the divider's two tables.
    pub(super) excesses: [usize; 2],
    pub(super) divider: Divider,
}

impl Constants {
    pub fn new() -> Self {
        let mut divider = Divider::default();
        Self {
            magnitude: [0x7FFF_FFFF; 4],
            sign: [0x8000_0000; 4],
            largest_denormal: [0x007F_FFFF; 4],
            all: [u32::MAX; 4],
            exponent: [0x7F80_0000; 4],
            sum_window: window(SMALLEST_SUM, LARGEST).map(|bound| [bound; 4]),
            product_window: window(SMALLEST_PRODUCT, LARGEST).map(|bound| [bound; 4]),
            borrow_bits: [BORROW_BITS; 4],
            negative_digits: [0x2AA; 4],
            idle_digits: [0xE000_0000; 4],
            far: [24; 4],
            far_below: [24 + 33; 4],
            one: [1; 4],
            whole_word: [33; 4],
            lanes: std::array::from_fn(|set| {
                std::array::from_fn(|lane| if set >> lane & 1 != 0 { u32::MAX } else { 0 })
            }),
            host_mode: 0x1F80,
            guest_mode: 0x7FC0,
            is_truncating: false,
            excesses: divider.tables().map(|table| table.expose_provenance()),
            divider,
        }
    }

    /// Runs `action`, which was called from compiled code, in Rust's float mode.
    #[inline(always)]
    pub fn in_host_mode<T>(&self, action: impl FnOnce() -> T) -> T {
        let set = |mode: &u32| {
            if self.is_truncating {
                // SAFETY: both modes are valid, and no float operation of ours lies outside `action`.
                unsafe { asm!("ldmxcsr [{}]", in(reg) mode, options(nostack)) };
            }
        };
        set(&self.host_mode);
        let result = action();
        set(&self.guest_mode);
        result
    }
}

impl Emitter {
    /// Must come before the first float operation of a block.
    pub fn truncate_floats(&mut self) {
        let back = self.label();
        let switch = self.cold(move |e| {
            x64!(e
                ; ldmxcsr [r15 + field!(Constants, guest_mode)]
                ; mov BYTE [r15 + field!(Constants, is_truncating)], 1
                ; jmp =>back
            );
        });
        x64!(self; cmp BYTE [r15 + field!(Constants, is_truncating)], 0; je =>switch; =>back);
    }
}
