//! `sin` and `cos` in fixed point, which is three times as quick here as arithmetic on doubles.
//! Each `u64` is a fraction, in units of 2^-64.

use crate::assembly::wide_routines;

/// The high and the low half.
const TWO_OVER_PI: [u64; 2] = [0xa2f9_836e_4e44_1529, 0xfc27_57d1_f534_ddc0];
const QUARTER_PI: u64 = 0xc90f_daa2_2168_c234;
/// A smaller sine would have too few of its bits right.
const LEAST_ANGLE: u64 = 1 << 57;

/// One over the factorials of every other number, from `first`.
const fn series<const N: usize>(first: u64) -> [u64; N] {
    let mut terms = [0; N];
    let mut term = u64::MAX;
    let mut number = 1;
    while number < first + 2 * N as u64 - 1 {
        term /= number;
        if number >= first && (number - first).is_multiple_of(2) {
            terms[(number - first) as usize / 2] = term;
        }
        number += 1;
    }
    terms
}

/// It may be short by two units.
#[inline]
fn times(a: u64, b: u64) -> u64 {
    let product = |a: u64, b: u64| u64::from(a as u32) * u64::from(b as u32);
    product(a >> 32, b >> 32) + (product(a >> 32, b) >> 32) + (product(a, b >> 32) >> 32)
}

/// The first term less `square` times the same of the others.
fn alternating(terms: &[u64], square: u64) -> u64 {
    terms.iter().rfold(0, |rest, term| term - times(square, rest))
}

/// The sine of `x`'s magnitude plus so many right angles, if `x` is neither tiny nor huge.
fn turned(x: f64, right_angles: u32) -> Option<f64> {
    let exponent = (x.to_bits() >> 52 & 0x7ff) as i32 - 1023;
    if !(-7..30).contains(&exponent) {
        return None;
    }
    let mantissa = x.to_bits() << 11 | 1 << 63;
    let product =
        u128::from(mantissa) * u128::from(TWO_OVER_PI[0]) + u128::from(times(mantissa, TWO_OVER_PI[1]));
    let quarters = product >> (63 - exponent);
    // From the nearest right angle, either way.
    let offset = quarters as i64;
    let quadrant = (quarters >> 64) as u32 + u32::from(offset < 0) + right_angles;
    let angle = times(offset.unsigned_abs().saturating_mul(2), QUARTER_PI);
    let square = times(angle, angle);
    let (magnitude, is_negative) = if quadrant % 2 == 1 {
        (!times(square, alternating(&const { series::<9>(2) }, square)), false)
    } else if angle >= LEAST_ANGLE {
        (angle - times(times(angle, square), alternating(&const { series::<8>(3) }, square)), offset < 0)
    } else {
        return None;
    };
    let value = f64::from_bits((magnitude as f64).to_bits() - (64 << 52));
    Some(if is_negative != (quadrant % 4 >= 2) { -value } else { value })
}

const SIGN: u64 = 1 << 63;
const SET_BITS: u32 = 8;

/// A question is the bits of an angle's magnitude, doubled, plus one for a cosine. An entry is its exclusive-or with
/// the answer, and then the answer. So one that another thread has half written matches nothing. An empty one answers
/// for the sine of zero, and rightly.
type Entry = [u64; 2];

/// The two latest sines, and the two latest cosines, of the angles that have one hash. It is a line of the data cache.
#[repr(C, align(64))]
struct Set([[Entry; 2]; 2]);

/// Programs that draw circles ask for the same few angles again and again.
static mut REMEMBERED: [Set; 1 << SET_BITS] = [const { Set([[[0; 2]; 2]; 2]) }; _];

// The look-up is assembly for the sake of the 64-bit registers. The angle comes in $4 and $5, low word first.
wide_routines!(
    r#"
    .macro recall name, is_cosine
    .globl \name
    .type \name, @function
    .p2align 2
\name:
    sll     $8, $5, 1
    lui     $9, 0x9e37              # the golden ratio
    xor     $8, $8, $4
    ori     $9, $9, 0x79b9
    .word   0x01094018              # mult $8, $8, $9
    dsll32  $10, $4, 0
    dsll32  $11, $5, 1
    dsrl    $10, $10, 31
    lui     $6, %hi({remembered} + 32 * \is_cosine)
    or      $10, $10, $11
    addiu   $6, $6, %lo({remembered} + 32 * \is_cosine)
    srl     $8, $8, 32 - {set_bits}
    ori     $10, $10, \is_cosine    # the question
    sll     $8, $8, 6
    lui     $12, 0x8000 * (1 - \is_cosine)
    addu    $6, $6, $8              # the two entries
    and     $12, $12, $5            # the sign that a sine takes from its angle
    ld      $11, 8($6)
    ld      $9, 0($6)
    xor     $8, $11, $10
    bne     $8, $9, 2f
    dsra32  $3, $11, 0
1:  sll     $2, $11, 0
    jr      $31
    xor     $3, $3, $12
2:  ld      $11, 24($6)
    ld      $9, 16($6)
    xor     $8, $11, $10
    beq     $8, $9, 1b
    dsra32  $3, $11, 0
    j       {work_out}
    li      $7, \is_cosine
    .size \name, . - \name
    .endm

    recall sin, 0
    recall cos, 1
    "#,
    remembered = sym REMEMBERED,
    set_bits = const SET_BITS,
    work_out = sym work_out,
);

/// The sine or the cosine of an angle that is not remembered. It becomes the newer of two `entries`.
unsafe extern "C" fn work_out(x_bits: u64, entries: *mut Entry, is_cosine: bool) -> f64 {
    let angle = f64::from_bits(x_bits & !SIGN);
    let slowly = || if is_cosine { libm::cos(angle) } else { libm::sin(angle) };
    let answer = turned(angle, is_cosine.into()).unwrap_or_else(slowly).to_bits();
    let question = x_bits << 1 | u64::from(is_cosine);
    entries.add(1).write_volatile(entries.read_volatile());
    entries.write_volatile([question ^ answer, answer]);
    f64::from_bits(if is_cosine { answer } else { answer ^ x_bits & SIGN })
}
