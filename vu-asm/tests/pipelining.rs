//! Loops reach the speed that their busiest unit allows.

use vu_asm::{Options, assemble};

const TRANSFORM: &str = "
    lq v, 0(p)
    mul acc, a, v[x]
    madd acc, b, v[y]
    madd acc, c, v[z]
    madd v, d, vf00[w]
    div q, vf00[w], v[w]
    mul.xyz v, v, q
    ftoi4.xyz v, v
    sq.xyz v, 0(p)";

/// The cycles a pass of `body`, which may use the constants `a` to `d` and the pointer `p`.
fn cycles(body: &str) -> usize {
    let text = format!(
        "lq a, 0(vi00)\nlq b, 1(vi00)\nlq c, 2(vi00)\nlq d, 3(vi00)\nxtop p\niaddiu end, p, 96
        top: --LoopCS 1,0\n{body}\niaddiu p, p, 2\nibne p, end, top"
    );
    assemble("loop.vcl", &text, &Options::default()).unwrap().loops()[0].cycles
}

#[test]
fn transform_and_divide_takes_as_long_as_the_divide() {
    assert_eq!(cycles(TRANSFORM), 7);
}

#[test]
fn two_vertices_take_turns_with_the_accumulator_and_the_divider() {
    assert_eq!(cycles(&format!("{TRANSFORM}{}", TRANSFORM.replace("0(p)", "1(p)"))), 14);
}

#[test]
fn a_value_that_outlives_a_pass_is_copied_in_a_spare_slot() {
    let powers = "mul w, w, w\n".repeat(6);
    assert_eq!(cycles(&format!("lq v, 0(p)\nmul w, v, a\n{powers}add w, w, v\nsq w, 0(p)")), 8);
}

#[test]
fn flags_are_read_while_later_arithmetic_is_under_way() {
    let test = "lq v, 0(p)\nsub w, v, a\nfmor n, vi00\nisw.x n, 1(p)\n";
    assert_eq!(cycles(&format!("{test}{}sq w, 0(p)", "add w, w, b\n".repeat(9))), 10);
}

#[test]
fn a_value_needed_after_the_loop_does_not_hold_it_back() {
    let second = TRANSFORM.replace("0(p)", "1(p)").replace("a, v[x]", "vf05, v[x]");
    assert_eq!(cycles(&format!("lq vf05, 200(p)\n{TRANSFORM}{second}")), 14);
}
