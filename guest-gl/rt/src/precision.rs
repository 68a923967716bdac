//! Between `f32` and `f64`, in line. The EE has no doubles, so `as` is a call.

const SIGN: u32 = 1 << 31;
const FRACTION_BITS: u32 = f32::MANTISSA_DIGITS - 1;
const INFINITY: u32 = 0xff << FRACTION_BITS;
/// Those in a double's high word.
const HIGH_FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1 - u32::BITS;
/// How many more bits of a float's fraction there are than a double's high word has.
const OVERHANG: u32 = FRACTION_BITS - HIGH_FRACTION_BITS;
/// The difference of the two biases, in a double's high word.
const REBIAS: u32 = ((f64::MAX_EXP - f32::MAX_EXP) as u32) << HIGH_FRACTION_BITS;

/// The FPU has no NaN: its greatest exponent holds large numbers, such as the result of an overflow. Only the
/// pattern that a compiler writes for `INFINITY` is taken as that.
#[inline(always)]
pub fn widen(value: f32) -> f64 {
    let sign = value.to_bits() & SIGN;
    let magnitude = value.to_bits() & !SIGN;
    let (high, low) = match magnitude {
        // Nor has it subnormal numbers.
        ..0x80_0000 => (0, 0),
        INFINITY => ((f64::INFINITY.to_bits() >> 32) as u32, 0),
        _ => ((magnitude >> OVERHANG) + REBIAS, magnitude << (32 - OVERHANG)),
    };
    f64::from_bits(u64::from(sign | high) << 32 | u64::from(low))
}

/// Rounds to nearest.
#[inline(always)]
pub fn narrow(value: f64) -> f32 {
    const LEAST: u32 = REBIAS + (1 << HIGH_FRACTION_BITS);
    const TOO_LARGE: u32 = REBIAS + (INFINITY >> OVERHANG);
    let high = (value.to_bits() >> 32) as u32;
    let low = value.to_bits() as u32;
    let kept = high.wrapping_sub(REBIAS) << OVERHANG | low >> (32 - OVERHANG);
    let rounded = kept.wrapping_add(u32::from((low << OVERHANG | kept & 1) > SIGN));
    let magnitude = replace_if(high << 1 < LEAST << 1, rounded, 0);
    let magnitude = replace_if(high << 1 >= TOO_LARGE << 1, magnitude, INFINITY);
    f32::from_bits(high & SIGN | magnitude)
}

/// With the EE's conditional move. MIPS II has none, so the compiler would branch, which costs several times as much.
#[inline(always)]
fn replace_if(condition: bool, mut value: u32, replacement: u32) -> u32 {
    // SAFETY: it only moves between registers.
    unsafe {
        core::arch::asm!(
            ".set push", ".set noat", ".set mips4", "movn {}, {}, {}", ".set pop",
            inout(reg) value, in(reg) replacement, in(reg) usize::from(condition),
            options(pure, nomem, nostack),
        );
    }
    value
}
