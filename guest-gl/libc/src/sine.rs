//! `sin` and `cos` in fixed point, which is three times as quick here as arithmetic on doubles.
//! Each `u64` is a fraction, in units of 2^-64.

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

/// A result, after its exclusive-or with the question. So an entry that another thread has half written matches
/// nothing. An empty one answers for the sine of zero, and rightly.
type Entry = [u64; 2];

/// The two latest sines, and the two latest cosines, of the angles that have one hash. It is a line of the data cache.
#[repr(C, align(64))]
struct Set([[Entry; 2]; 2]);

static mut REMEMBERED: [Set; 1 << SET_BITS] = [const { Set([[[0; 2]; 2]; 2]) }; _];

/// The sine of `x`'s magnitude plus no right angle or one, as bits. Programs that draw circles ask for the same few
/// angles again and again.
#[inline(always)]
unsafe fn recalled(x: f64, right_angles: u32) -> u64 {
    const GOLDEN_RATIO: u32 = 0x9e37_79b9;
    let angle = x.to_bits() & !SIGN;
    let question = angle | u64::from(right_angles) << 63;
    let hash = ((angle >> 32) as u32 ^ angle as u32).wrapping_mul(GOLDEN_RATIO);
    let entries = &raw mut REMEMBERED[(hash >> (u32::BITS - SET_BITS)) as usize].0[right_angles as usize];
    for age in 0..2 {
        let entry = entries.cast::<Entry>().add(age).cast::<u64>();
        let answer = entry.add(1).read_volatile();
        if entry.read_volatile() ^ answer == question {
            return answer;
        }
    }
    work_out(question, entries.cast())
}

/// Answers a question of [`recalled`]'s, and makes that the newer of two `entries`.
#[inline(never)]
unsafe fn work_out(question: u64, entries: *mut Entry) -> u64 {
    let angle = f64::from_bits(question & !SIGN);
    let is_cosine = question & SIGN != 0;
    let slowly = || if is_cosine { libm::cos(angle) } else { libm::sin(angle) };
    let answer = turned(angle, is_cosine.into()).unwrap_or_else(slowly).to_bits();
    entries.add(1).write_volatile(entries.read_volatile());
    entries.write_volatile([question ^ answer, answer]);
    answer
}

#[unsafe(no_mangle)]
#[unsafe(link_section = ".text.hot_doubles")]
pub(crate) unsafe extern "C" fn sin(x: f64) -> f64 {
    f64::from_bits(recalled(x, 0) ^ x.to_bits() & SIGN)
}

#[unsafe(no_mangle)]
#[unsafe(link_section = ".text.hot_doubles")]
pub(crate) unsafe extern "C" fn cos(x: f64) -> f64 {
    f64::from_bits(recalled(x, 1))
}
