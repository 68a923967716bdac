//! The host's operations give the bits that their definitions do.

#[path = "plain.rs"]
mod plain;

use bytemuck::{Pod, bytes_of, cast};
use proptest::prelude::*;

use super::host;
use crate::chips::gs::tests::seeded;

type Lanes = [i32; 8];

/// Defines a function that applies every operation of one module, and names each result.
macro_rules! every_result {
    ($name:ident, $module:ident) => {
        fn $name(a: Lanes, b: Lanes) -> Vec<(&'static str, Vec<u8>)> {
            use $module::{Doubles, Floats, Ints};
            $module::prefetch(&a);
            let pairs: [u64; 8] = cast([a, b]);
            let rows: [[i32; 4]; 8] = cast([a, b, b.map(|lane| !lane), a.map(|lane| !lane)]);
            let (x, y): (Ints, Ints) = (cast(a), cast(b));
            let counts = y & Ints::splat(127);
            let signs = y.min16(Ints::splat(0x1_0001)).max16(Ints::splat(-1));
            let f = x.to_floats() / Floats::splat(77.7);
            let g = (y | Ints::splat(1)).to_floats();
            let (d, e) = (f.to_doubles(), g.to_doubles() / Doubles::splat(0.3));
            let unordered = f / y.to_floats();
            named![
                x + y,
                x - y,
                x * y,
                x & y,
                x | y,
                x ^ y,
                x.clears(y),
                x.equals(y),
                x.exceeds(y),
                x.abs(),
                x.min(y),
                x.max(y),
                x.min_unsigned(y),
                x.look_up(y),
                x.signs(),
                u8::from((x & y).is_zero()),
                x.shift_left(counts),
                x.shift_right(counts),
                x.shift_right_signed(counts),
                x.shl::<5>(),
                x.shr::<5>(),
                x.sar::<5>(),
                x.shl16::<5>(),
                x.shr16::<5>(),
                x.sar16::<5>(),
                x.add_wide(y),
                x.shl_wide::<32>(),
                Ints::splat_wide(pairs[0]),
                x.add16(y),
                x.sub16(y),
                x.saturating_sub16(y),
                x.mul16(y),
                x.mul16_high(y),
                x.dot16(y),
                x.times_sign16(signs),
                x.min16(y),
                x.max16(y),
                x.with_high(y),
                x.both_low(),
                x.both_high(),
                x.above(y),
                x.interleave_pairs(y),
                x.upper_words_above(y),
                Ints::from_bytes(&pairs[0].to_le_bytes()),
                Ints::from_words(a.each_ref().map(std::array::from_ref)),
                Ints::weigh_word_pairs(
                    pairs.each_ref().map(bytemuck::cast_ref),
                    (x + y) & Ints::splat(0x3f3f_3f3f)
                ),
                Ints::columns(rows.each_ref()),
                Ints::rows([x, y, x + y, x - y]),
                f + g,
                f - g,
                f * g,
                f / g,
                f.min(g),
                f.max(g),
                f.truncate(),
                f.floor_to_i16(),
                unordered.floor_to_i16(),
                unordered.equals(f),
                unordered.exceeds(f),
                x.to_doubles(),
                d + e,
                d - e,
                d * e,
                d / e,
                e.to_floats(),
                e.low_words()
            ]
        }
    };
}

macro_rules! named {
    ($($result:expr),*) => { vec![$((stringify!($result), bytes($result))),*] };
}

fn bytes(value: impl Pod) -> Vec<u8> {
    bytes_of(&value).to_vec()
}

every_result!(on_the_host, host);
every_result!(by_definition, plain);

fn lanes() -> impl Strategy<Value = Lanes> {
    let edges = prop::sample::select(vec![0, 1, -1, 32, i32::MIN, i32::MAX, 0x8000, -0x7fff_8000]);
    prop_oneof![9 => prop::array::uniform8(prop_oneof![any::<i32>(), -40..40, edges]), 1 => Just([0; 8])]
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn each_operation_equals_its_definition(a in lanes(), b in lanes()) {
        if host::is_supported() && plain::is_supported() {
            for (actual, expected) in on_the_host(a, b).into_iter().zip(by_definition(a, b)) {
                prop_assert_eq!(actual, expected);
            }
        }
    }
}

/// Otherwise the tests of the kernels would compare the scalar pipeline with itself.
#[test]
#[cfg(target_arch = "aarch64")]
fn every_aarch64_host_runs_the_kernels() {
    assert!(host::is_supported());
}
