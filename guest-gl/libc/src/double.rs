//! Double precision in the EE's 64-bit registers, which compiled code cannot use.
//!
//! These take the place of the compiler's own routines, and round to nearest as those do. Assembly does the common
//! case, of normal numbers with a normal result, and leaves the rest to plain code.

use guest_rt::precision::{narrow, widen};

use crate::assembly::wide_routines;

pub const FRACTION_BITS: u32 = 52;
pub const SIGN: u64 = 1 << 63;
pub const INFINITY: u64 = 0x7ff << FRACTION_BITS;
pub const NAN: u64 = INFINITY | 1 << (FRACTION_BITS - 1);
pub const BIAS: i32 = 1023;
/// While it is worked on, a mantissa has its leading one in bit 62, and so many bits below those that are kept.
pub const SPARE_BITS: u32 = 10;

// The operands come in $4 and $5, and $6 and $7, low word first. They stay there for the plain code.
wide_routines!(
    r#"
    .globl __adddf3, __subdf3, __muldf3
    .type __adddf3, @function
    .type __subdf3, @function
    .type __muldf3, @function

    # PMULTUW, whose low half is the whole product of two words.
    .macro wide_product result, left, right
    .word 0x70000329 | \left << 21 | \right << 16 | \result << 11
    .endm

    .p2align 2
__subdf3:
    lui     $8, 0x8000
    xor     $7, $7, $8
__adddf3:
    dsll32  $10, $4, 0
    dsll32  $11, $6, 0
    dsll32  $8, $5, 0
    dsrl32  $10, $10, 0
    dsll32  $9, $7, 0
    dsrl32  $11, $11, 0
    or      $8, $8, $10
    or      $9, $9, $11
    dsll    $10, $8, 1              # the magnitudes
    dsll    $11, $9, 1
    sltu    $12, $10, $11
    lui     $25, 0x8000
    beqz    $12, 1f
    dsll32  $25, $25, 0             # the sign bit
    move    $11, $10                # The larger comes first.
    move    $8, $9
    dsll    $10, $9, 1
1:  dsrl32  $13, $11, 21            # the exponents
    dsrl32  $12, $10, 21
    sltiu   $14, $13, 64
    sltiu   $24, $12, 2046
    bnez    $14, .Ltiny
    xor     $15, $5, $7             # negative if the signs differ
    beqz    $24, .Lodd_sum
    subu    $13, $12, $13
    sltiu   $14, $13, 62
    dsll    $10, $10, 10
    beqz    $14, .Llarger
    dsll    $11, $11, 10
    or      $10, $10, $25
    or      $11, $11, $25
    dsrl    $10, $10, 1
    dsrl    $11, $11, 1
    dsrlv   $14, $11, $13
    dsllv   $24, $14, $13
    sltu    $24, $24, $11           # whether any bit was lost
    bltz    $15, .Ldifference
    or      $11, $14, $24
    daddu   $10, $10, $11
    # The mantissa is in $10, the exponent in $12, and the sign at the top of $8.
    bgez    $10, .Lround
    andi    $14, $10, 1
    dsrl    $10, $10, 1
    addiu   $12, $12, 1
    or      $10, $10, $14
.Lround:
    dsrl    $14, $10, 10
    addiu   $12, $12, -1            # The leading one adds it back.
    andi    $14, $14, 1
    daddiu  $10, $10, 0x1ff
    daddu   $10, $10, $14
    dsll32  $12, $12, 20
    dsrl    $10, $10, 10
    and     $8, $8, $25
    daddu   $10, $10, $12
    or      $8, $8, $10
.Llarger:
    sll     $2, $8, 0
    jr      $31
    dsra32  $3, $8, 0
.Ldifference:
    dsubu   $10, $10, $11
    beqz    $10, .Lzero
    dsll    $14, $10, 1
    bltz    $14, .Lround
    nop
    dsrl    $14, $10, 31            # Much may have cancelled.
    bnez    $14, 2f
    nop
    dsll    $10, $10, 31
    addiu   $12, $12, -31
2:  .word   0x71407004              # plzcw $14, $10: each word's leading zeros, less one
    dsra32  $14, $14, 0
    dsllv   $10, $10, $14
    subu    $12, $12, $14
    b       .Lround
    nop
.Lzero:
    move    $2, $0
    jr      $31
    move    $3, $0
.Ltiny:
    bnez    $11, .Lodd_sum
    nop
    bnez    $10, .Llarger
    nop
    move    $2, $0
    jr      $31
    and     $3, $5, $7
.Lodd_sum:
    j       {odd_sum}
    nop
    .size __adddf3, . - __adddf3

    # One straight run, in pairs that issue together. Exponents stay where they are in the high words, with the signs
    # above them, so one sum gives the product's exponent and sign.
__muldf3:
    wide_product 24, 4, 6           # low by low
    lui     $8, 0xfff0
    lui     $9, 0x0020
    or      $10, $5, $8
    or      $11, $7, $8
    addu    $10, $10, $9            # the mantissas' high words
    addu    $11, $11, $9
    wide_product 14, 10, 6
    and     $12, $5, $8
    and     $13, $7, $8
    wide_product 15, 11, 4
    lui     $8, 0xd000
    dsrl32  $9, $24, 0
    wide_product 10, 10, 11
    daddu   $14, $14, $9
    addu    $12, $12, $8            # the exponents, less 768
    daddu   $14, $14, $15           # the middle of the product
    addu    $13, $13, $8
    andi    $9, $14, 0x3ff
    sll     $24, $24, 0
    dsrl    $14, $14, 10
    dsll    $10, $10, 22
    daddu   $10, $10, $14           # its top, with the leading one in bit 62 or 63
    or      $9, $9, $24             # what is lost
    dsrl32  $15, $10, 31
    or      $25, $12, $13
    and     $14, $10, $15
    dsrlv   $10, $10, $15
    or      $9, $9, $14
    andi    $14, $10, 0x400
    or      $9, $9, $14             # A tie rounds up if anything is lost, or if the mantissa is odd.
    addu    $12, $12, $13
    sltu    $9, $0, $9
    daddiu  $10, $10, 0x1ff
    daddu   $10, $10, $9
    addiu   $15, $15, 512           # twice 768, less the bias, less the one that the leading one adds
    dsrl    $10, $10, 10
    sll     $15, $15, 20
    sll     $25, $25, 1
    addu    $12, $12, $15
    srl     $25, $25, 30            # zero if both exponents are from 768 to 1279
    dsra32  $3, $10, 0
    bnez    $25, .Lodd_product
    sll     $2, $10, 0
    jr      $31
    addu    $3, $3, $12
.Lodd_product:
    sll     $8, $5, 1               # Zero times a finite number is common too.
    sll     $9, $7, 1
    lui     $10, 0xffe0
    sltu    $11, $8, $10
    sltu    $12, $9, $10
    or      $8, $8, $4
    or      $9, $9, $6
    and     $11, $11, $12
    sltiu   $8, $8, 1
    sltiu   $9, $9, 1
    or      $8, $8, $9
    and     $8, $8, $11
    xor     $3, $5, $7
    beqz    $8, 1f
    lui     $10, 0x8000
    move    $2, $0
    jr      $31
    and     $3, $3, $10
1:  j       {odd_product}
    nop
    .size __muldf3, . - __muldf3
    "#,
    odd_sum = sym odd_sum,
    odd_product = sym odd_product,
);

/// The exponent and the mantissa of a magnitude that is neither zero nor infinite.
pub fn split(magnitude: u64) -> (i32, u64) {
    let exponent = (magnitude >> FRACTION_BITS) as i32;
    let mantissa = magnitude & ((1 << FRACTION_BITS) - 1) | u64::from(exponent > 0) << FRACTION_BITS;
    let shift = mantissa.leading_zeros() - 1;
    (exponent.max(1) + SPARE_BITS as i32 - shift as i32, mantissa << shift)
}

/// Shifts right, and sets the lowest bit if any was lost.
fn shift_sticky(value: u64, amount: u32) -> u64 {
    let shifted = value.unbounded_shr(amount);
    shifted | u64::from(shifted.unbounded_shl(amount) != value)
}

/// The magnitude that is nearest to a mantissa that is not zero.
pub fn join(exponent: i32, mantissa: u64) -> u64 {
    let excess = 1 - mantissa.leading_zeros() as i32;
    let rounded_exponent = (exponent + excess).max(1);
    if rounded_exponent >= (INFINITY >> FRACTION_BITS) as i32 {
        return INFINITY;
    }
    let shift = rounded_exponent - exponent;
    let mantissa = if shift < 0 { mantissa << -shift } else { shift_sticky(mantissa, shift as u32) };
    let nearly_half = (1 << (SPARE_BITS - 1)) - 1;
    let rounded = (mantissa + nearly_half + (mantissa >> SPARE_BITS & 1)) >> SPARE_BITS;
    ((rounded_exponent as u64 - 1) << FRACTION_BITS) + rounded
}

extern "C" fn odd_sum(a: u64, b: u64) -> u64 {
    let (larger, smaller) = if a & !SIGN < b & !SIGN { (b, a) } else { (a, b) };
    let is_difference = (a ^ b) & SIGN != 0;
    match (larger & !SIGN, smaller & !SIGN) {
        (INFINITY, INFINITY) if is_difference => NAN,
        (0, _) => a & b,
        (INFINITY.., _) | (_, 0) => larger,
        (first, second) if first == second && is_difference => 0,
        (first, second) => {
            let (exponent, first) = split(first);
            let (lower, second) = split(second);
            let second = shift_sticky(second, (exponent - lower) as u32);
            larger & SIGN | join(exponent, if is_difference { first - second } else { first + second })
        }
    }
}

extern "C" fn odd_product(a: u64, b: u64) -> u64 {
    let sign = (a ^ b) & SIGN;
    let a = a & !SIGN;
    let b = b & !SIGN;
    match (a.max(b), a.min(b)) {
        (..INFINITY, 0) => sign,
        (..INFINITY, _) => {
            let (first_exponent, first) = split(a);
            let (second_exponent, second) = split(b);
            let product = (u128::from(first) * u128::from(second)) << 2;
            sign | join(
                first_exponent + second_exponent - BIAS,
                (product >> 64) as u64 | u64::from(product as u64 != 0),
            )
        }
        (INFINITY, 1..) => sign | INFINITY,
        _ => NAN,
    }
}

#[unsafe(no_mangle)]
#[unsafe(link_section = ".text.hot_doubles")]
extern "C" fn __extendsfdf2(value: f32) -> u64 {
    widen(value).to_bits()
}

#[unsafe(no_mangle)]
#[unsafe(link_section = ".text.hot_doubles")]
extern "C" fn __truncdfsf2(value: u64) -> f32 {
    narrow(f64::from_bits(value))
}
