//! Values are as consoles give them, unless a test derives its own.

use proptest::prelude::*;

use super::{Float, efu};
use crate::testing::seeded;

fn check(operation: impl Fn(Float, Float) -> Float, cases: &[(u32, u32, u32)]) {
    for &(a, b, want) in cases {
        let got = operation(Float(a), Float(b)).0;
        assert_eq!(got, want, "{a:08X} and {b:08X} gave {got:08X}, not {want:08X}");
    }
}

#[test]
fn addition_keeps_one_guard_bit_and_truncates() {
    check(
        |a, b| a.add(b).value,
        &[
            (0x3F80_0000, 0xB380_0000, 0x3F7F_FFFF),
            (0x3F80_0000, 0xB300_0000, 0x3F80_0000),
            (0x3F80_0000, 0x3380_0000, 0x3F80_0000),
            (0x8000_0000, 0x807F_FFFF, 0x8000_0000),
            (0xBF80_0000, 0x3F80_0000, 0x0000_0000),
        ],
    );
}

#[test]
fn the_top_exponent_is_ordinary_and_beyond_it_results_saturate() {
    let twice = |x| Float(x).add(Float(x));
    assert_eq!((twice(0x7F7F_FFFF).value, twice(0x7F7F_FFFF).overflow), (Float::MAX, false));
    assert_eq!((twice(0xFF80_0000).value, twice(0xFF80_0000).overflow), (Float::MAX.negated(), true));
    let tiny = Float(0x8080_0000).mul(Float(0x3F00_0000));
    assert_eq!((tiny.value, tiny.underflow), (Float(0x8000_0000), true));
}

#[test]
fn multiplication_is_not_commutative() {
    check(
        |a, b| a.mul(b).value,
        &[
            (0x0080_0000, 0x7FFF_FFFF, 0x40FF_FFFE),
            (0x7FFF_FFFF, 0x0080_0000, 0x40FF_FFFF),
            (0x3F80_0000, 0x3F80_0002, 0x3F80_0001),
            (0x3F80_0002, 0x3F80_0000, 0x3F80_0002),
            (0x3FAA_AB00, 0x3F80_0003, 0x3FAA_AB03),
        ],
    );
}

#[test]
fn an_overflowed_product_is_not_cancelled_by_the_accumulator() {
    let product = Float::MAX.mul(Float(0x3F80_0001));
    assert_eq!(product.accumulate(Float::MAX.negated()).value, Float::MAX);
}

#[test]
fn division_is_not_truncated() {
    check(
        |a, b| a.div(b).value,
        &[
            (0x3F80_0000, 0x4040_0000, 0x3EAA_AAAB),
            (0x4049_0FDA, 0x3FB5_04F2, 0x400E_2C19),
            (0x3F80_0000, 0x3FFF_FFFF, 0x3F00_0001),
            (0x8080_0000, 0x007F_FFFF, 0xFFFF_FFFF),
        ],
    );
}

#[test]
fn division_tells_zero_over_zero_from_one_over_zero() {
    let flags = |a: Float| (a.div(Float::ZERO).invalid, a.div(Float::ZERO).by_zero);
    assert_eq!((flags(Float::ZERO), flags(Float::ONE)), ((true, false), (false, true)));
}

#[test]
fn square_root_takes_the_magnitude() {
    assert_eq!(Float(0x3FFF_FFFF).sqrt().value, Float(0x3FB5_04F3));
    let negative = Float(0xDEAD_BEEF).sqrt();
    assert_eq!((negative.value, negative.invalid), (Float(0x4F15_2108), true));
}

#[test]
fn conversion_to_fixed_point_saturates_with_the_sign() {
    assert_eq!(Float(0x7F00_0000).to_fixed(0), i32::MAX);
    assert_eq!(Float(0xFF00_0000).to_fixed(4), i32::MIN);
    assert_eq!(Float((-2.53f32).to_bits()).to_fixed(4), -40);
    assert_eq!(Float::from_fixed(i32::MAX, 0), Float(0x4EFF_FFFF));
}

#[test]
fn elementary_functions_round_as_on_a_console() {
    let three = Float(0x4040_0000);
    check(efu::arctangent, &[(0, Float::ONE.0, 0x33E6_0000), (Float::ONE.0, Float::ONE.0, 0x3F49_0FDA)]);
    assert_eq!(efu::arctangent(three, Float::ONE), Float(0x3F9F_E0BA));
    assert_eq!(efu::sine(Float::ONE), Float(0x3F57_6AA4));
    assert_eq!(efu::exponential(three), Float(0x3D4B_ED7F));
}

fn moderate() -> impl Strategy<Value = Float> {
    // Short mantissas are the multiplier's hard cases.
    (any::<u32>(), 100..150u32, 0..23u32)
        .prop_map(|(bits, exponent, cut)| Float((bits & 0x807F_FFFF) >> cut << cut | exponent << 23))
}

proptest! {
    #![proptest_config(seeded(4096))]

    #[test]
    fn every_operation_is_within_two_units_of_the_true_result(a in moderate(), b in moderate()) {
        let (x, y) = (a.to_f64(), b.to_f64());
        let near = |got: Float, want: f64, scale: f64| (got.to_f64() - want).abs() <= scale.abs() / f64::from(1 << 22);
        prop_assert!(near(a.add(b).value, x + y, x.abs() + y.abs()));
        prop_assert!(near(a.mul(b).value, x * y, x * y));
        prop_assert!(near(a.div(b).value, x / y, x / y));
        prop_assert!(near(a.sqrt().value, x.abs().sqrt(), x.abs().sqrt()));
        prop_assert_eq!(a.to_fixed(12), (x * 4096.0) as i32);
        prop_assert_eq!(Some(a.compare(b)), x.partial_cmp(&y));
    }
}

#[test]
fn the_remembering_divider_equals_the_reference_both_times() {
    let mut divider = super::Divider::default();
    let inputs = (0..=u32::MAX).step_by(214_751).map(Float);
    for x in inputs.clone().chain(inputs) {
        assert_eq!((divider.div(Float::ONE, x), divider.sqrt(x)), (Float::ONE.div(x), x.sqrt()));
        assert_eq!(divider.rsqrt(Float(0xC000_0000), x), Float(0xC000_0000).rsqrt(x));
    }
    let operands: Vec<_> = crate::testing::operands().take(1 << 21).map(Float).collect();
    for &[a, b] in operands.array_windows() {
        let expected = a.div(b);
        assert_eq!([divider.div(a, b), divider.div_generally(a, b)], [expected; 2], "{a:x?} / {b:x?}");
    }
}
