//! The PS2's float operations on the host's vector unit.
//!
//! The host is set to truncate and to read denormals as zero. It then agrees with the PS2, but for the adder's
//! short guard, which is masked in; the multiplier's lost carry, which is worked out where it could show; and the
//! ends of the range, which go to the reference. Operands are in `xmm1` and `xmm2`, and the result in `xmm0`.

use std::arch::asm;
use std::arch::x86_64::__m128i;

use dynasmrt::DynamicLabel;

use super::{Emitter, field, x64};
use crate::float::lost_carry;

type Lanes = [u32; 4];

/// What compiled code finds at `r15`.
#[repr(C, align(16))]
pub(crate) struct Constants {
    pub magnitude: Lanes,
    pub sign: Lanes,
    /// The magnitudes from which results may have left the PS2's range, or the host's.
    smallest: Lanes,
    largest: Lanes,
    pub largest_denormal: Lanes,
    /// The bits of a product through which the lost carry has to borrow.
    borrow_bits: Lanes,
    ones: Lanes,
    fraction_bits: Lanes,
    /// MXCSR for Rust, and for compiled float code.
    pub host_mode: u32,
    guest_mode: u32,
    pub is_truncating: bool,
}

impl Constants {
    pub fn new() -> Self {
        Self {
            magnitude: [0x7FFF_FFFF; 4],
            sign: [0x8000_0000; 4],
            smallest: [0x0080_0001; 4],
            largest: [0x7F7F_FFFE; 4],
            largest_denormal: [0x007F_FFFF; 4],
            borrow_bits: [0x007F_8000; 4],
            ones: [1; 4],
            fraction_bits: [23; 4],
            host_mode: 0x1F80,
            guest_mode: 0x7FC0,
            is_truncating: false,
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

/// Lowers each truncated product by one unit where the PS2's multiplier does. It uses integers alone.
#[target_feature(enable = "avx2")]
#[expect(improper_ctypes_definitions, reason = "the vectors travel in registers")]
extern "sysv64" fn apply_lost_carry(product: __m128i, a: __m128i, b: __m128i) -> __m128i {
    let [product, a, b]: [Lanes; 3] = bytemuck::cast([product, a, b]);
    let mut result = product;
    for lane in 0..4 {
        let (a, b, product) = (a[lane], b[lane], product[lane]);
        // If the mantissas' product is 2 or more, one more of its bits is cut off.
        let doubled = !(product ^ a ^ b) & 0x80_0000;
        let low = ((a & 0x7F_FFFF) | 0x80_0000).wrapping_mul((b & 0x7F_FFFF) | 0x80_0000);
        let shows = (low & (0x7F_8000 | doubled) == 0) & (product << 1 != 0);
        result[lane] = product.wrapping_sub(u32::from(shows & lost_carry(a, b)));
    }
    bytemuck::cast(result)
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

    /// Goes to `target` if `xmm3` has its sign set in one of `lanes`, which has a bit for each, from x up.
    fn jump_if_any(&mut self, lanes: u8, target: DynamicLabel) {
        x64!(self; movmskps eax, xmm3; test al, lanes as i8; jnz =>target);
    }

    pub fn multiply(&mut self, lanes: u8, slow: DynamicLabel) {
        let done = self.label();
        let doubt = self.cold(move |e| {
            x64!(e; vpandn xmm3, xmm5, xmm6; vpor xmm3, xmm3, xmm4);
            e.jump_if_any(lanes, slow);
            e.call(apply_lost_carry as *const ());
            x64!(e; jmp =>done);
        });
        x64!(self
            ; vmulps xmm0, xmm1, xmm2
            ; vmovdqa xmm7, [r15 + field!(Constants, magnitude)]
            ; vmovdqa xmm8, [r15 + field!(Constants, smallest)]
            ; vpxor xmm9, xmm9, xmm9
            // xmm3: the lost carry could show.
            ; vpmulld xmm3, xmm1, xmm2
            ; vpand xmm3, xmm3, [r15 + field!(Constants, borrow_bits)]
            ; vpcmpeqd xmm3, xmm3, xmm9
            ; vpslld xmm4, xmm2, 16
            ; vpcmpeqd xmm4, xmm4, xmm9
            ; vpandn xmm3, xmm4, xmm3
            // xmm5: an operand is zero.
            ; vpand xmm5, xmm1, xmm7
            ; vpand xmm6, xmm2, xmm7
            ; vpminud xmm5, xmm5, xmm6
            ; vpsrld xmm5, xmm5, 23
            ; vpcmpeqd xmm5, xmm5, xmm9
            // xmm6: the result is too small. xmm4: too large.
            ; vpand xmm4, xmm0, xmm7
            ; vpcmpgtd xmm6, xmm8, xmm4
            ; vpcmpgtd xmm4, xmm4, [r15 + field!(Constants, largest)]
            ; vpor xmm3, xmm3, xmm6
            ; vpandn xmm3, xmm5, xmm3
            ; vpor xmm3, xmm3, xmm4
        );
        self.jump_if_any(lanes, doubt);
        x64!(self; =>done);
    }

    pub fn add(&mut self, lanes: u8, slow: DynamicLabel) {
        x64!(self
            ; vmovdqa xmm7, [r15 + field!(Constants, magnitude)]
            ; vmovdqa xmm8, [r15 + field!(Constants, ones)]
            ; vpand xmm3, xmm1, xmm7
            ; vpand xmm4, xmm2, xmm7
            ; vpsrld xmm3, xmm3, 23
            ; vpsrld xmm4, xmm4, 23
            // Each operand loses one bit fewer than its exponent is below the other's; past 23, all of them.
            ; vpsubusw xmm5, xmm4, xmm3
            ; vpsubusw xmm6, xmm3, xmm4
            ; vpsubusw xmm5, xmm5, xmm8
            ; vpsubusw xmm6, xmm6, xmm8
            ; vpcmpgtd xmm3, xmm5, [r15 + field!(Constants, fraction_bits)]
            ; vpcmpgtd xmm4, xmm6, [r15 + field!(Constants, fraction_bits)]
            ; vpandn xmm1, xmm3, xmm1
            ; vpandn xmm2, xmm4, xmm2
            ; vpsrlvd xmm1, xmm1, xmm5
            ; vpsrlvd xmm2, xmm2, xmm6
            ; vpsllvd xmm1, xmm1, xmm5
            ; vpsllvd xmm2, xmm2, xmm6
            ; vaddps xmm0, xmm1, xmm2
            // A sum that underflows is a denormal here. Adding the largest magnitude moves zero out of their way.
            ; vpand xmm4, xmm0, xmm7
            ; vpaddd xmm3, xmm4, xmm7
            ; vmovdqa xmm5, [r15 + field!(Constants, largest_denormal)]
            ; vpor xmm5, xmm5, [r15 + field!(Constants, sign)]
            ; vpcmpgtd xmm3, xmm5, xmm3
            ; vpcmpgtd xmm4, xmm4, [r15 + field!(Constants, largest)]
            ; vpor xmm3, xmm3, xmm4
        );
        self.jump_if_any(lanes, slow);
    }

    pub fn subtract(&mut self, lanes: u8, slow: DynamicLabel) {
        x64!(self; vpxor xmm2, xmm2, [r15 + field!(Constants, sign)]);
        self.add(lanes, slow);
    }

    /// Floats order as integers do, but the other way round when both are negative.
    pub fn extreme(&mut self, is_max: bool) {
        x64!(self; vpmaxsd xmm3, xmm1, xmm2; vpminsd xmm4, xmm1, xmm2; vpand xmm5, xmm1, xmm2);
        if is_max {
            x64!(self; vblendvps xmm0, xmm3, xmm4, xmm5);
        } else {
            x64!(self; vblendvps xmm0, xmm4, xmm3, xmm5);
        }
    }

    /// Multiplies `xmm0` by a power of two.
    fn scale(&mut self, power: i32) {
        if power != 0 {
            x64!(self; mov eax, (127 + power) << 23; vmovd xmm2, eax; vpbroadcastd xmm2, xmm2; vmulps xmm0, xmm0, xmm2);
        }
    }

    pub fn convert_to_fixed(&mut self, fraction: u8) {
        x64!(self; vmovaps xmm0, xmm1);
        self.scale(fraction.into());
        // The host gives the least integer for all that does not fit; the positive ones want the greatest.
        x64!(self
            ; vcvttps2dq xmm0, xmm0
            ; vpandn xmm3, xmm1, xmm0
            ; vpsrad xmm3, xmm3, 31
            ; vpxor xmm0, xmm0, xmm3
        );
    }

    pub fn convert_from_fixed(&mut self, fraction: u8) {
        x64!(self; vcvtdq2ps xmm0, xmm1);
        self.scale(-i32::from(fraction));
    }
}
