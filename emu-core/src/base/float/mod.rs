//! The PS2's one floating-point format, shared by the FPU and both VUs. This is the reference, in plain integers.
//!
//! It has IEEE single's layout, but no NaN, infinity or denormal: exponent 255 is ordinary, exponent 0 is zero, and a
//! result that overflows becomes the largest number. Nor does it round as IEEE says. Each circuit gives what it
//! happens to, which is near the truncated true result, and programs can see the difference. So each is modelled:
//!
//! | Circuit | How it differs from truncating the true result |
//! |---|---|
//! | [Adder](Float::add) | The smaller operand keeps one *guard bit* below the larger's last, and loses the rest before the sum. A difference can so be too large. |
//! | [Multiplier](multiply) | It drops the low columns of its partial products, and with them a *lost carry*. A product can be one unit too small, and `a * b` need not equal `b * a`. |
//! | [Divider](divide) | It never corrects its last digit, so a quotient or a root can be one unit too large: its *excess*. |
//! | [EFU](efu) | It works out sines and the like by series, with those same circuits. |
//!
//! A *unit* here is one in the mantissa's last place. The interpreters call this code. The compilers get the same bits
//! from the host's vector instructions (`jit::float`, `jit::divide`), and tests hold them to it.

mod divide;
mod divider;
pub(crate) mod efu;
mod multiply;
#[cfg(test)]
mod tests;

use std::cmp::Ordering;

use bytemuck::{Pod, Zeroable};

pub(crate) use self::{
    divider::{Divider, Entry},
    multiply::lost_carry,
};

const SIGN: u32 = 1 << 31;
const FRACTION_BITS: u32 = 23;
const HIDDEN_BIT: u32 = 1 << FRACTION_BITS;
const BIAS: i32 = 127;

/// The bits of a PS2 float.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Float(pub u32);

/// The result of the adder or the multiplier.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Outcome {
    pub value: Float,
    pub overflow: bool,
    pub underflow: bool,
}

/// The result of the divider.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub(crate) struct Quotient {
    pub value: Float,
    pub invalid: bool,
    pub by_zero: bool,
}

impl Outcome {
    const fn exact(value: Float) -> Self {
        Self { value, overflow: false, underflow: false }
    }

    /// Packs a 24-bit mantissa, saturating or flushing to zero.
    #[inline]
    fn pack(sign: u32, exponent: i32, mantissa: u32) -> Self {
        let magnitude = match exponent {
            ..=0 => 0,
            256.. => Float::MAX.0,
            _ => ((exponent as u32) << FRACTION_BITS) | (mantissa & (HIDDEN_BIT - 1)),
        };
        Self { value: Float(sign | magnitude), overflow: exponent > 255, underflow: exponent <= 0 }
    }

    /// `accumulator` plus this product. An overflowed product wins, whatever it is added to.
    #[inline]
    pub fn accumulate(self, accumulator: Float) -> Self {
        if self.overflow { self } else { accumulator.add(self.value) }
    }

    pub fn negated(self) -> Self {
        Self { value: self.value.negated(), ..self }
    }
}

impl Float {
    pub const ZERO: Self = Self(0);
    pub const ONE: Self = Self(0x3F80_0000);
    pub const MAX: Self = Self(!SIGN);

    /// The value, which a host `f32` could not always hold.
    pub fn to_f64(self) -> f64 {
        let scale = 2f64.powi(self.exponent() - BIAS - FRACTION_BITS as i32);
        let magnitude = if self.is_zero() { 0.0 } else { f64::from(self.mantissa()) * scale };
        if self.is_negative() { -magnitude } else { magnitude }
    }

    const fn sign(self) -> u32 {
        self.0 & SIGN
    }

    const fn exponent(self) -> i32 {
        (self.0 >> FRACTION_BITS) as u8 as i32
    }

    const fn mantissa(self) -> u32 {
        (self.0 & (HIDDEN_BIT - 1)) | HIDDEN_BIT
    }

    pub(crate) const fn is_zero(self) -> bool {
        self.exponent() == 0
    }

    pub(crate) const fn is_negative(self) -> bool {
        self.sign() != 0
    }

    pub(crate) const fn negated(self) -> Self {
        Self(self.0 ^ SIGN)
    }

    pub(crate) const fn abs(self) -> Self {
        Self(self.0 & !SIGN)
    }

    /// The smaller operand keeps one bit below the larger's last, and the sum is truncated.
    #[inline]
    pub(crate) fn add(self, other: Self) -> Outcome {
        let (large, small) = if self.abs().0 < other.abs().0 { (other, self) } else { (self, other) };
        if small.is_zero() {
            return Outcome::exact(if large.is_zero() { Self(large.sign() & small.sign()) } else { large });
        }
        let aligned = (small.mantissa() << 1) >> (large.exponent() - small.exponent()).min(31);
        let guarded = large.mantissa() << 1;
        let sum = if large.sign() == small.sign() { guarded + aligned } else { guarded - aligned };
        if sum == 0 {
            return Outcome::exact(Self::ZERO);
        }
        let zeros = sum.leading_zeros();
        Outcome::pack(large.sign(), large.exponent() + 7 - zeros as i32, (sum << zeros) >> 8)
    }

    #[inline]
    pub(crate) fn sub(self, other: Self) -> Outcome {
        self.add(other.negated())
    }

    /// Sign and magnitude as one integer, in which -0 lies below +0.
    const fn rank(self) -> i32 {
        if self.is_negative() { !(self.abs().0 as i32) } else { self.0 as i32 }
    }

    pub(crate) const fn max(self, other: Self) -> Self {
        if self.rank() >= other.rank() { self } else { other }
    }

    pub(crate) const fn min(self, other: Self) -> Self {
        if self.rank() <= other.rank() { self } else { other }
    }

    /// Compares values: every kind of zero is equal.
    pub(crate) fn compare(self, other: Self) -> Ordering {
        let value = |x: Self| if x.is_zero() { 0 } else { x.rank() };
        value(self).cmp(&value(other))
    }

    /// To fixed point with `fraction` bits: truncates and saturates.
    #[inline]
    pub(crate) fn to_fixed(self, fraction: u8) -> i32 {
        let power = self.exponent() - BIAS + i32::from(fraction);
        let magnitude = match power {
            ..0 => 0,
            31.. => return if self.is_negative() { i32::MIN } else { i32::MAX },
            _ => ((self.mantissa() << 8) >> (31 - power)) as i32,
        };
        if self.is_negative() { -magnitude } else { magnitude }
    }

    /// From fixed point with `fraction` bits: truncates.
    #[inline]
    pub(crate) fn from_fixed(value: i32, fraction: u8) -> Self {
        if value == 0 {
            return Self::ZERO;
        }
        let zeros = value.unsigned_abs().leading_zeros();
        let exponent = BIAS + 31 - zeros as i32 - i32::from(fraction);
        Outcome::pack(value as u32 & SIGN, exponent, (value.unsigned_abs() << zeros) >> 8).value
    }
}
