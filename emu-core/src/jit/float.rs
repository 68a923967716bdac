//! The PS2's float operations on the host's vector unit.
//!
//! The host is set to truncate and to read denormals as zero. It then agrees with the PS2, but for the adder's
//! short guard, which is masked in; the multiplier's lost carry, which is worked out where it could show; the
//! divider's last digit, which is looked up; and the ends of the range, which go to the reference.
//!
//! Operands are in `xmm1` and `xmm2`, unless they are passed as a guest's own registers. The result is in `xmm0`.
//! `lanes` has a bit for each that counts, from x up.

use std::arch::x86_64::__m128i;

use dynasmrt::DynamicLabel;

use super::constants::{BORROW_BITS, Constants, LARGEST, Lanes, SMALLEST_PRODUCT, SMALLEST_SUM};
use super::{Emitter, field, order, x64};
use crate::float::{Divider, Float, Quotient, lost_carry};

/// The FPU works in the lowest lane alone.
pub const SCALAR: u8 = 1;
/// The vector registers that hold two operands: each its own, or `xmm1` and `xmm2`.
pub type Operands = [u8; 2];
const SECOND: i32 = size_of::<Lanes>() as i32;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Division {
    Div,
    /// Of the second operand.
    Sqrt,
    Rsqrt,
}

/// Whether a multiplicand has nothing in the columns that the multiplier drops, as 1.0, 0.5 and 320.0 have not.
pub fn is_short(multiplicand: Float) -> bool {
    multiplicand.0 as u16 == 0 && !multiplicand.is_zero()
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

/// Returns the value; or a negative number, if it raises a flag. It uses integers alone.
extern "sysv64" fn divide_slowly(divider: &mut Divider, division: u8, a: Float, b: Float) -> i64 {
    let Quotient { value, invalid, by_zero } = match division {
        _ if division == Division::Div as u8 => divider.div(a, b),
        _ if division == Division::Sqrt as u8 => divider.sqrt(b),
        _ => divider.rsqrt(a, b),
    };
    if invalid || by_zero { -1 } else { value.0.into() }
}

impl Emitter {
    /// Puts operands where the operations that are not passed them expect them.
    pub fn take_operands(&mut self, [a, b]: Operands) {
        x64!(self; vmovaps xmm1, Rx(a); vmovaps xmm2, Rx(b));
    }

    /// Goes to `target` if `xmm3` has a bit set in one of `lanes`.
    fn jump_if_any(&mut self, lanes: u8, target: DynamicLabel) {
        x64!(self; vptest xmm3, [r15 + field!(Constants, lanes) + SECOND * i32::from(lanes)]; jnz =>target);
    }

    /// Goes to `target` unless the magnitude of `xmm0`'s lowest lane is from `least` to the largest.
    fn jump_unless_in_range(&mut self, least: u32, target: DynamicLabel) {
        x64!(self
            ; vmovd edx, xmm0
            ; lea edx, [rdx + rdx - 2 * least as i32]
            ; cmp edx, (2 * (LARGEST - least)) as i32
            ; ja =>target
        );
    }

    /// From the host's product in `xmm0`. `xmm7`: an operand is zero. `xmm6`: the product is out of range.
    /// `xmm5` is zero.
    fn judge_product(&mut self, [a, b]: Operands) {
        x64!(self
            ; vpxor xmm5, xmm5, xmm5
            ; vcmpps xmm7, Rx(a), xmm5, 0
            ; vcmpps xmm6, Rx(b), xmm5, 0
            ; vpor xmm7, xmm7, xmm6
            // The host makes a NaN of zero times the largest exponent.
            ; vcmpps xmm6, xmm0, xmm0, 0
            ; vpand xmm7, xmm7, xmm6
            ; vpaddd xmm6, xmm0, xmm0
            ; vpaddd xmm6, xmm6, [r15 + field!(Constants, product_window)]
            ; vpcmpgtd xmm6, xmm6, [r15 + field!(Constants, product_window) + SECOND]
        );
    }

    /// After `judge_product`: goes to `target` if a product is out of range, or if its lost carry could show and its
    /// lane of `xmm4` is not zero.
    fn jump_if_in_doubt(&mut self, [a, b]: Operands, lanes: u8, target: DynamicLabel) {
        x64!(self
            ; vpmulld xmm3, Rx(a), Rx(b)
            ; vpand xmm3, xmm3, [r15 + field!(Constants, borrow_bits)]
            ; vpcmpeqd xmm3, xmm3, xmm5
            ; vpand xmm3, xmm3, xmm4
            ; vpor xmm3, xmm3, xmm6
            ; vpandn xmm3, xmm7, xmm3
        );
        self.jump_if_any(lanes, target);
    }

    /// After `judge_product`. With a short multiplicand the carry is lost by the multiplier's digits alone, and shows
    /// whenever the product is exact. Otherwise it shows in one product of 256, and the tree is worked through.
    fn correct_product(&mut self, [a, b]: Operands, lanes: u8, slow: DynamicLabel) {
        let done = self.label();
        let doubt = self.cold(move |e| {
            x64!(e; vpandn xmm3, xmm7, xmm6);
            e.jump_if_any(lanes, slow);
            e.call_and_return(apply_lost_carry as *const (), |e| e.take_operands([a, b]));
            x64!(e; jmp =>done);
        });
        x64!(self; vpminuw xmm4, Rx(a), Rx(b); vpslld xmm4, xmm4, 16);
        self.jump_if_in_doubt([a, b], lanes, doubt);
        x64!(self
            ; vmovaps xmm3, xmm0
            ; vfmsub231ps xmm3, Rx(a), Rx(b)
            ; vcmpps xmm3, xmm3, xmm5, 0
            // The carry is lost if one of the five low digits is negative, or if one of digits 5 and 7 is.
            ; vpslld xmm4, Rx(b), 16
            ; vmovdqa xmm5, [r15 + field!(Constants, idle_digits)]
            ; vpcmpgtd xmm5, xmm5, xmm4
            ; vpslld xmm4, Rx(b), 20
            ; vpxor xmm5, xmm5, xmm4
            ; vpand xmm4, Rx(b), [r15 + field!(Constants, negative_digits)]
            ; vpaddd xmm4, xmm4, [r15 + field!(Constants, magnitude)]
            ; vpor xmm4, xmm4, xmm5
            ; vpandn xmm4, xmm7, xmm4
            ; vpsrld xmm4, xmm4, 31
            ; vpand xmm3, xmm3, xmm4
            ; vpsubd xmm0, xmm0, xmm3
            ; =>done
        );
    }

    /// `expects_short` chooses the quicker of two ways to the same result.
    pub fn multiply(&mut self, [a, b]: Operands, lanes: u8, expects_short: bool, slow: DynamicLabel) {
        let done = self.label();
        x64!(self; vmulps xmm0, Rx(a), Rx(b));
        if expects_short {
            self.judge_product([a, b]);
            return self.correct_product([a, b], lanes, slow);
        }
        let careful = self.cold(move |e| {
            if lanes == SCALAR {
                e.judge_product([a, b]);
            }
            e.correct_product([a, b], lanes, slow);
            x64!(e; jmp =>done);
        });
        // A short multiplier loses no carry.
        if lanes == SCALAR {
            let doubt = self.cold(move |e| x64!(e; vmovd eax, Rx(b); test ax, ax; jnz =>careful; jmp =>done));
            self.jump_unless_in_range(SMALLEST_PRODUCT, careful);
            x64!(self; vpmulld xmm3, Rx(a), Rx(b); vmovd eax, xmm3; test eax, BORROW_BITS as i32; jz =>doubt);
        } else {
            self.judge_product([a, b]);
            x64!(self; vpslld xmm4, Rx(b), 16);
            self.jump_if_in_doubt([a, b], lanes, careful);
        }
        x64!(self; =>done);
    }

    /// `b` may also be `xmm0`.
    pub fn add(&mut self, [a, b]: Operands, lanes: u8, subtracts: bool, slow: DynamicLabel) {
        // Each operand loses one bit fewer than its exponent is below the other's; past 23, all of them.
        if lanes == SCALAR {
            x64!(self
                ; vunpcklps xmm1, Rx(a), Rx(b)
                ; vpand xmm3, xmm1, [r15 + field!(Constants, exponent)]
                ; vpshufd xmm4, xmm3, order([1, 0, 2, 3])
                ; vpsubd xmm3, xmm4, xmm3
                ; vpsrad xmm3, xmm3, 23
                ; vpcmpgtd xmm4, xmm3, [r15 + field!(Constants, far)]
                ; vpsubd xmm3, xmm3, [r15 + field!(Constants, one)]
                ; vpmaxsd xmm3, xmm3, [r15 + field!(Constants, lanes)]
                ; vpandn xmm1, xmm4, xmm1
                ; vpsrlvd xmm1, xmm1, xmm3
                ; vpsllvd xmm1, xmm1, xmm3
                ; vpsrlq xmm2, xmm1, 32
            );
        } else {
            x64!(self
                ; vpand xmm3, Rx(a), [r15 + field!(Constants, exponent)]
                ; vpand xmm4, Rx(b), [r15 + field!(Constants, exponent)]
                ; vpsubd xmm3, xmm3, xmm4
                ; vpsrad xmm3, xmm3, 23
                ; vmovdqa xmm6, [r15 + field!(Constants, whole_word)]
                ; vmovdqa xmm7, [r15 + field!(Constants, all)]
                ; vpaddd xmm4, xmm6, xmm3
                ; vpsubd xmm5, xmm6, xmm3
                ; vpcmpgtd xmm6, xmm5, [r15 + field!(Constants, far_below)]
                ; vpcmpgtd xmm3, xmm3, [r15 + field!(Constants, far)]
                ; vpsrlvd xmm4, xmm7, xmm4
                ; vpsrlvd xmm5, xmm7, xmm5
                ; vpandn xmm1, xmm6, Rx(a)
                ; vpandn xmm2, xmm3, Rx(b)
                ; vpandn xmm1, xmm4, xmm1
                ; vpandn xmm2, xmm5, xmm2
            );
        }
        if subtracts {
            x64!(self; vsubps xmm0, xmm1, xmm2);
        } else {
            x64!(self; vaddps xmm0, xmm1, xmm2);
        }
        // A sum that underflows is a denormal here, and so is told from zero.
        if lanes == SCALAR {
            let done = self.label();
            let small = self.cold(move |e| x64!(e; vmovd eax, xmm0; add eax, eax; jnz =>slow; jmp =>done));
            self.jump_unless_in_range(SMALLEST_SUM, small);
            return x64!(self; =>done);
        }
        x64!(self
            ; vpaddd xmm4, xmm0, xmm0
            ; vpaddd xmm3, xmm4, [r15 + field!(Constants, sum_window)]
            ; vpcmpgtd xmm3, xmm3, [r15 + field!(Constants, sum_window) + SECOND]
            ; vpand xmm3, xmm3, xmm4
        );
        self.jump_if_any(lanes, slow);
    }

    /// Adds to `xmm0` what one of the divider's tables holds for the input in `eax`, or goes to `unknown`.
    fn add_excess(&mut self, table: i32, unknown: DynamicLabel) {
        x64!(self
            ; lea ecx, [rax + rax]
            ; and ecx, 6
            ; shr eax, 2
            ; add rax, [r15 + field!(Constants, excesses) + 8 * table]
            ; movzx eax, BYTE [rax]
            ; shr eax, cl
            ; and eax, 3
            ; jz =>unknown
            ; dec eax
            ; vmovd xmm4, eax
            ; vpaddd xmm0, xmm0, xmm4
        );
    }

    /// In the lowest lane. Goes to `slow` if it would raise a flag.
    pub fn divide(&mut self, division: Division, slow: DynamicLabel) {
        const FRACTION: i32 = 0x7F_FFFF;
        let done = self.label();
        let unknown = self.cold(move |e| {
            e.call_and_return(divide_slowly as *const (), |e| {
                x64!(e; lea rdi, [r15 + field!(Constants, divider)]; mov esi, division as i32; vmovd edx, xmm1; vmovd ecx, xmm2);
            });
            x64!(e; test rax, rax; js =>slow; vmovd xmm0, eax; jmp =>done);
        });
        if division == Division::Div {
            x64!(self; vmovaps xmm3, xmm2);
        } else {
            x64!(self; vsqrtss xmm0, xmm2, xmm2; vmovd eax, xmm2; and eax, 2 * FRACTION + 1);
            // The host's root of zero, of the largest exponent or of a negative number is out of range.
            self.jump_unless_in_range(SMALLEST_SUM, unknown);
            self.add_excess(1, unknown);
            x64!(self; vmovaps xmm3, xmm0);
        }
        if division != Division::Sqrt {
            x64!(self; vmovd eax, xmm1; test eax, FRACTION; jnz =>unknown; vdivss xmm0, xmm1, xmm3; vmovd eax, xmm3; and eax, FRACTION);
            self.jump_unless_in_range(SMALLEST_SUM, unknown);
            self.add_excess(0, unknown);
        }
        x64!(self; =>done);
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
