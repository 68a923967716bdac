//! The PS2's divider on the host's: the truncated result, and a last digit that is looked up.
//!
//! Operands are in the lowest lanes of `xmm1` and `xmm2`.

use dynasmrt::DynamicLabel;

use super::constants::{Constants, SMALLEST_SUM};
use super::{Emitter, field, x64};
use crate::float::{Divider, Entry, Float, Quotient};

const FRACTION: i32 = 0x7F_FFFF;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Division {
    Div,
    /// Of the second operand.
    Sqrt,
    Rsqrt,
}

/// Returns the value; or a negative number, if it raises a flag. It uses integers alone.
#[target_feature(enable = "avx2")]
extern "sysv64" fn divide_slowly(divider: &mut Divider, division: u8, a: Float, b: Float) -> i64 {
    let Quotient { value, invalid, by_zero } = match division {
        _ if division == Division::Div as u8 => divider.div(a, b),
        _ if division == Division::Sqrt as u8 => divider.sqrt(b),
        _ => divider.rsqrt(a, b),
    };
    if invalid || by_zero { -1 } else { value.0.into() }
}

impl Emitter {
    /// Goes to `unknown` unless `xmm0` is in range, and the divider's table has the [`Entry`] in `eax`.
    fn require_entry(&mut self, unknown: DynamicLabel) {
        self.jump_unless_in_range(SMALLEST_SUM, unknown);
        x64!(self
            ; mov ecx, eax
            ; shr ecx, Entry::GROUP.ilog2() as i8
            ; mov edx, ecx
            ; shr edx, 5
            ; mov rsi, [r15 + field!(Constants, filled)]
            ; mov edx, [rsi + 4 * rdx]
            ; bt edx, ecx
            ; jnc =>unknown
        );
    }

    /// Leaves in `rsi` the address of the word that holds the [`Entry`] in `eax`.
    fn find_excess(&mut self) {
        x64!(self; mov edx, eax; shr edx, 5; mov rsi, [r15 + field!(Constants, excesses)]; lea rsi, [rsi + 4 * rdx]);
    }

    /// The table is too large for the host's nearer caches.
    pub fn prefetch_excess(&mut self) {
        self.find_excess();
        x64!(self; prefetcht0 [rsi]);
    }

    /// Adds to `ecx` what the table holds at the [`Entry`] in `eax`.
    pub fn add_excess(&mut self) {
        self.find_excess();
        x64!(self; mov edx, [rsi]; bt edx, eax; adc ecx, 0);
    }

    /// Leaves a result in `ecx`, and in `eax` the [`Entry`] of the excess that it lacks. Goes to `slow` if it would raise
    /// a flag.
    pub fn start_division(&mut self, division: Division, slow: DynamicLabel) {
        let done = self.label();
        let unknown = self.cold(move |e| {
            e.call_and_return(divide_slowly as *const (), |e| {
                x64!(e; lea rdi, [r15 + field!(Constants, divider)]; mov esi, division as i32; vmovd edx, xmm1; vmovd ecx, xmm2);
            });
            x64!(e; test rax, rax; js =>slow; mov ecx, eax; xor eax, eax; jmp =>done);
        });
        let mut divisor = 2;
        if division != Division::Div {
            x64!(self; vsqrtss xmm0, xmm2, xmm2; vmovd eax, xmm2; and eax, 2 * FRACTION + 1; add eax, Entry::ROOTS as i32);
            // The host's root of zero, of the largest exponent or of a negative number is out of range.
            self.require_entry(unknown);
        }
        if division == Division::Rsqrt {
            divisor = 3;
            x64!(self; vmovd ecx, xmm0);
            self.add_excess();
            x64!(self; vmovd xmm3, ecx);
        }
        if division != Division::Sqrt {
            x64!(self
                ; vmovd eax, xmm1
                ; test eax, FRACTION
                ; jnz =>unknown
                ; vdivss xmm0, xmm1, Rx(divisor)
                ; vmovd eax, Rx(divisor)
                ; and eax, FRACTION
            );
            self.require_entry(unknown);
        }
        x64!(self; vmovd ecx, xmm0; =>done);
    }

    /// Leaves the result in `xmm0`. Goes to `slow` if it would raise a flag.
    pub fn divide(&mut self, division: Division, slow: DynamicLabel) {
        self.start_division(division, slow);
        self.add_excess();
        x64!(self; vmovd xmm0, ecx);
    }
}
