//! Division and square roots of doubles. The FPU guesses some bits at a time, and exact remainders put them right.
//!
//! Both round to nearest, as the compiler's and `libm`'s own do, in a fraction of the time and of the code.

use guest_rt::math::sqrt as short_root;

use crate::double::{BIAS, FRACTION_BITS, INFINITY, NAN, SIGN, SPARE_BITS, join, split};

const LEADING_ONE: u64 = 1 << FRACTION_BITS;

fn exponent_of(bits: u64) -> i32 {
    ((bits & !SIGN) >> FRACTION_BITS) as i32
}

/// Of a normal number.
fn mantissa_of(bits: u64) -> u64 {
    bits & (LEADING_ONE - 1) | LEADING_ONE
}

/// The inverse of those two, for a mantissa that rounding may have carried out of.
fn normal(exponent: i32, mantissa: u64) -> u64 {
    (((exponent - 1) as u64) << FRACTION_BITS) + mantissa
}

/// For a value that is known to fit, which saves the tests of `as`.
fn whole(value: f32) -> i32 {
    // SAFETY: every caller says why it fits.
    unsafe { value.to_int_unchecked() }
}

const BITS_A_STEP: u32 = 18;
const QUOTIENT_STEPS: u32 = 3;
const QUOTIENT_BITS: u32 = QUOTIENT_STEPS * BITS_A_STEP;

/// `dividend / divisor` with [`QUOTIENT_BITS`] after the point, the last of which is also set if there is more. The
/// divisor is a mantissa, and the dividend is less than twice as large.
#[inline(always)]
fn quotient(dividend: u64, divisor: u64) -> u64 {
    /// Two of the FPU's last places, so that no guess is too large.
    const MARGIN: u32 = 256;
    // About 2^82 over the divisor, which is at most 2^30.
    let top = (divisor >> 29) as i32 + 1;
    let reciprocal = whole((1u64 << 53) as f32 / top as f32) as u32 - MARGIN;
    let mut quotient = 0;
    let mut rest = dividend;
    for _ in 0..QUOTIENT_STEPS {
        let product = u64::from((rest >> 24) as u32) * u64::from(reciprocal);
        let guess = u64::from((product >> (82 - 24 - BITS_A_STEP)) as u32);
        // The guess is short by less than two, so the high bits that are lost here cancel.
        rest = (rest << BITS_A_STEP).wrapping_sub(guess.wrapping_mul(divisor));
        quotient = (quotient << BITS_A_STEP) + guess;
    }
    while rest >= divisor {
        rest -= divisor;
        quotient += 1;
    }
    quotient | u64::from(rest != 0)
}

#[unsafe(no_mangle)]
#[unsafe(link_section = ".text.hot_doubles")]
extern "C" fn __divdf3(a: u64, b: u64) -> u64 {
    /// With both exponents here, the quotient's is in range.
    const USUAL: core::ops::Range<i32> = BIAS - 500..BIAS + 500;
    if !USUAL.contains(&exponent_of(a)) || !USUAL.contains(&exponent_of(b)) {
        return odd_quotient(a, b);
    }
    let is_less = mantissa_of(a) < mantissa_of(b);
    let dividend = if is_less { 2 * mantissa_of(a) } else { mantissa_of(a) };
    let exponent = exponent_of(a) - exponent_of(b) + BIAS - i32::from(is_less);
    // No quotient that is a normal number lies halfway between two.
    let rounded = (quotient(dividend, mantissa_of(b)) + 2) >> (QUOTIENT_BITS - FRACTION_BITS);
    (a ^ b) & SIGN | normal(exponent, rounded)
}

#[inline(never)]
fn odd_quotient(a: u64, b: u64) -> u64 {
    let sign = (a ^ b) & SIGN;
    match (a & !SIGN, b & !SIGN) {
        (0, 1..=INFINITY) | (..INFINITY, INFINITY) => sign,
        (1..=INFINITY, 0) | (INFINITY, ..INFINITY) => sign | INFINITY,
        (a @ 1..INFINITY, b @ 1..INFINITY) => {
            let (first_exponent, first) = split(a);
            let (second_exponent, second) = split(b);
            let shift = u32::from(first < second);
            let bits = quotient(first >> (SPARE_BITS - shift), second >> SPARE_BITS);
            let exponent = first_exponent - second_exponent + BIAS - shift as i32;
            sign | join(exponent, bits << (FRACTION_BITS + SPARE_BITS - QUOTIENT_BITS))
        }
        _ => NAN,
    }
}

/// The whole part of the root of `square` times 2^54. `square` has 53 or 54 bits, and the root has 54.
#[inline(always)]
fn root(square: u64) -> u64 {
    // How far the square of a root falls short. It is small, so the high bits that are lost cancel.
    let shortfall = |square: u64, root: u64| square.wrapping_sub(root.wrapping_mul(root)) as i64;
    let guess = short_root((square >> 30) as i32 as f32);
    let slope = 0.5 / guess;

    // 21 bits, then two steps of Newton's, to 40 and to 54. Each correction has fewer than 23.
    let root = u64::from(whole(guess * 512.0) as u32);
    let step = whole((shortfall(square, root << 6) >> 8) as i32 as f32 * slope * 64.0);
    let root = (root << 19).wrapping_add_signed(step.into());
    let step = whole((shortfall(square << 26, root) >> 16) as i32 as f32 * slope * 4.0);
    let mut root = (root << 14).wrapping_add_signed(step.into());

    let mut rest = shortfall(square << 54, root);
    while rest < 0 {
        root -= 1;
        rest += 2 * root as i64 + 1;
    }
    while rest > 2 * root as i64 {
        rest -= 2 * root as i64 + 1;
        root += 1;
    }
    root
}

#[unsafe(no_mangle)]
extern "C" fn sqrt(x: f64) -> f64 {
    let bits = x.to_bits();
    if !(LEADING_ONE..INFINITY).contains(&bits) {
        return if bits == 0 { x } else { libm::sqrt(x) };
    }
    let twice_exponent = exponent_of(bits) + BIAS;
    let square = if twice_exponent % 2 == 1 { 2 * mantissa_of(bits) } else { mantissa_of(bits) };
    // No root lies halfway between two doubles.
    f64::from_bits(normal(twice_exponent / 2, (root(square) + 1) >> 1))
}
