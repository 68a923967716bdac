use std::ops::ControlFlow;

use proptest::prelude::*;
use ps2_hw::vu::{Lower, LowerOp, Pair, VfReg, ViReg};

use super::VuJit;
use super::{Delayed, Signal, Surroundings, Vu, VuId};
use crate::Cycles;
use crate::base::float::Float;
use crate::base::jit::float::Trust;
use crate::testing::{any_pair, float_bits, host_runs_compiled_code, operands, seeded};

/// Runs `source` and an end. VF01 starts as (1, 2, 3, 4) and VF02 as (8, -8, 0, 2).
fn run_on(unit: VuId, source: &str) -> (Vu, Vec<Signal>) {
    let source = format!("{}\nnop[E] nop\nnop nop\n", source.replace(" | ", "\n"));
    let assembly = vu_asm::assemble("test.vsm", &source, &vu_asm::Options::default()).unwrap();
    let mut vu = Vu::new(unit);
    vu.load(0, assembly.bytes().as_chunks().0.iter().copied().map(u64::from_le_bytes));
    for (register, values) in [(1, [1f32, 2.0, 3.0, 4.0]), (2, [8.0, -8.0, 0.0, 2.0])] {
        vu.regs.set_vf(VfReg::from_bits(register), values.map(|value| Float(value.to_bits())));
    }
    vu.start(0, Cycles(0));
    let signals = std::iter::from_fn(|| vu.run(Cycles(10_000))).collect();
    (vu, signals)
}

fn run(source: &str) -> Vu {
    run_on(VuId::Vu1, source).0
}

/// A test of the compiler would prove nothing if all had been interpreted.
#[track_caller]
fn assert_compiled(jit: Option<VuJit>) {
    assert_eq!(jit.is_some_and(|jit| jit.compiled_blocks() > 0), host_runs_compiled_code());
}

fn vf(vu: &Vu, register: u8) -> [f64; 4] {
    vu.regs.vf(VfReg::from_bits(register)).map(Float::to_f64)
}

fn vi(vu: &Vu, register: u8) -> u16 {
    vu.regs.vi(ViReg::from_bits(register))
}

#[test]
fn upper_instructions_give_their_results() {
    for (source, want) in [
        ("add.xz vf3, vf1, vf2 nop", [9.0, 0.0, 3.0, 0.0]),
        ("mulw vf3, vf1, vf2w nop", [2.0, 4.0, 6.0, 8.0]),
        ("mula ACC, vf1, vf1 nop | msub vf3, vf1, vf2 nop", [-7.0, 20.0, 9.0, 8.0]),
        ("opmula.xyz ACC, vf1, vf2 nop | opmsub.xyz vf3, vf2, vf1 nop", [24.0, 24.0, -24.0, 0.0]),
        ("mini vf3, vf1, vf2 nop", [1.0, -8.0, 0.0, 2.0]),
        ("nop loi 0.5 | muli vf3, vf2, I loi 9.0", [4.0, -4.0, 0.0, 1.0]),
    ] {
        assert_eq!(vf(&run(source), 3), want, "{source}");
    }
}

#[test]
fn a_unit_stays_busy_for_a_division_or_an_efu_result_that_is_under_way() {
    let end = |last: &str| run(&format!("nop {last}")).now().0;
    // Each is two pairs before the last.
    let extra = ["div Q, vf1x, vf2x", "rsqrt Q, vf1x, vf2x", "esqrt P, vf1x", "eatan P, vf1x"];
    assert_eq!(extra.map(|last| end(last) - end("nop")), [0, 6, 4, 46]);
}

#[test]
fn the_lower_half_sees_what_the_upper_half_replaces() {
    let vu = run("add vf1, vf1, vf1 move vf3, vf1");
    assert_eq!((vf(&vu, 1), vf(&vu, 3)), ([2.0, 4.0, 6.0, 8.0], [1.0, 2.0, 3.0, 4.0]));
}

#[test]
fn a_branch_sees_the_integer_register_before_the_preceding_write() {
    let skips = |between: &str| {
        let source = format!(
            "nop iaddiu vi5, vi0, 1 | {between} nop ibne vi5, vi0, over | nop nop | nop iaddiu vi1, vi0, 1 | over:"
        );
        vi(&run(&source), 1) == 0
    };
    assert_eq!([skips(""), skips("nop nop |")], [false, true]);
}

#[test]
fn clip_flags_arrive_after_four_cycles_and_keep_24_bits() {
    let vu = run("clipw.xyz vf2, vf2w nop | nop nop | nop nop | nop fcget vi2 | nop fcget vi3");
    assert_eq!([vi(&vu, 2), vi(&vu, 3)], [0, 0b00_1001]);
    assert_eq!(run(&"clipw.xyz vf2, vf2w nop | ".repeat(5)).regs.clip, 0x24_9249);
}

#[test]
fn mac_flags_are_of_the_written_fields_and_status_remembers() {
    let vu = run(
        "add.xyz vf3, vf2, vf0 nop | add.x vf3, vf1, vf1 nop | nop iaddiu vi1, vi0, 0xFF | nop nop | nop fmand vi2, vi1",
    );
    assert_eq!((vi(&vu, 2), vu.regs.mac.into_bits(), vu.regs.status.into_bits()), (0x42, 0, 0xC0));
}

#[test]
fn q_keeps_its_old_value_until_the_divider_is_done() {
    let after = |waits: usize| {
        vf(&run(&format!("nop div Q, vf2x, vf2w | {}addq.x vf3, vf0, Q nop", "nop nop | ".repeat(waits))), 3)
            [0]
    };
    assert_eq!([after(5), after(6)], [0.0, 4.0]);
}

#[test]
fn pairs_stall_only_for_the_fields_and_units_that_they_need() {
    for (source, cycles) in [
        ("add.x vf3, vf1, vf1 nop | add.y vf4, vf3, vf3 nop", 2),
        ("add.x vf3, vf1, vf1 nop | add.x vf4, vf3, vf3 nop", 5),
        ("mula ACC, vf1, vf1 nop | madd vf3, vf1, vf1 nop", 2),
        ("nop ilw.x vi1, 0(vi0) | nop iadd vi2, vi1, vi1", 5),
        ("nop div Q, vf1x, vf1y | nop waitq", 8),
        ("nop rsqrt Q, vf1x, vf1y | nop div Q, vf1x, vf1y", 14),
        ("nop esadd P, vf1 | nop waitp | nop mfp.x vf3, P", 12),
    ] {
        assert_eq!(run(source).now(), Cycles(cycles + 2), "{source}");
    }
}

#[test]
fn only_vu1_kicks() {
    let source = "nop iaddiu vi1, vi0, 7 | nop xgkick vi1";
    assert_eq!(run_on(VuId::Vu1, source).1, [Signal::Kick(7), Signal::End]);
    assert_eq!(run_on(VuId::Vu0, source).1, [Signal::End]);
}

#[test]
fn vu0_finds_the_registers_of_vu1_above_its_memory() {
    let (mut vu0, _) =
        run_on(VuId::Vu0, "nop iaddiu vi1, vi0, 0x400 | nop sq vf1, 5(vi1) | nop isw.x vi1, 0x23(vi1)");
    let mut vu1 = Vu::new(VuId::Vu1);
    vu0.start(0, Cycles(0));
    vu0.run_with(Cycles::NEVER, Surroundings { vu1: Some(&mut vu1.regs), ..Surroundings::default() });
    assert_eq!((vf(&vu1, 5), vi(&vu1, 3)), ([1.0, 2.0, 3.0, 4.0], 0x400));
}

proptest! {
    #![proptest_config(seeded(1200))]

    #[test]
    fn both_engines_agree_at_every_pause(
        body in prop::collection::vec(any_pair(), 1..20),
        // The other registers last from one iteration to the next, and tempt a loop to speculate on their form.
        fresh_registers in 0..8u32,
        form in prop::sample::select(&[u32::MAX, 0x7FFF_FFFF, 0xFFFF_0000, 0x7FFF_0000][..]),
        data in prop::collection::vec(float_bits(), 256),
        is_vu0 in prop::bool::weighted(0.2),
        trust in prop_oneof![9 => Just(Trust::Flags), 1 => Just(Trust::Results)],
        // One value near the ends of the range is enough for compiled code to fall back to the checked tier.
        wild_values in prop_oneof![Just(0), Just(2), Just(256)],
    ) {
        let tame = |(index, bits): (usize, u32)| if index < wild_values { bits } else { bits & 0x81FF_FFFF | 0x3E00_0000 };
        let data: Vec<u32> = data.into_iter().enumerate().map(tame).collect();
        // An endless loop that loads fresh values on each iteration.
        let lower = |op: LowerOp, bits: u32| Pair { lower: Lower::from_bits(op.row().bits | bits), ..Pair::NOP };
        let loads = (1..=fresh_registers).map(|vf| lower(LowerOp::Lqi, 0x01E0_0000 | (vf << 16) | (9 << 11)));
        let mut code: Vec<_> = [Pair::NOP].into_iter().chain(loads).chain(body).chain([Pair::NOP; 4]).collect();
        code.extend([lower(LowerOp::B, -(code.len() as i32 + 1) as u32 & 0x7FF), code[1 + fresh_registers as usize]]);

        let mut reference = Vu::new(if is_vu0 { VuId::Vu0 } else { VuId::Vu1 });
        reference.load(0, code.iter().map(|pair| pair.into_bits()));
        let words = bytemuck::cast_slice_mut::<_, u32>(reference.data_mut());
        words.iter_mut().zip(data.iter().cycle()).for_each(|(word, value)| *word = *value);
        reference.start(0, Cycles(0));
        let mut compiled = reference.clone();
        let mut jit = VuJit::trusting_at_most(trust);
        for (index, values) in data.as_chunks::<4>().0.iter().enumerate().take(48) {
            // All are of the form at first. Later, one after another is not.
            let register = VfReg::from_bits(index as u8 % 8);
            let form = if index < 32 { form } else { u32::MAX };
            for vu in [&mut reference, &mut compiled] {
                vu.regs.set_vf(register, values.map(|bits| Float(if bits % 8 == 0 { bits & form & 1 << 31 } else { bits & form })));
            }
            let pause = Cycles(97 * (index as u64 + 1));
            if !reference.is_running() {
                [&mut reference, &mut compiled].into_iter().for_each(|vu| vu.start(0, Cycles(0)));
            }
            let signal = compiled.run_with(pause, Surroundings { jit: jit.as_mut(), ..Surroundings::default() });
            prop_assert_eq!(signal, reference.run(pause));
            prop_assert_eq!((compiled.pc, compiled.now, compiled.busy), (reference.pc, reference.now, reference.busy));
            prop_assert_eq!(&compiled.regs, &reference.regs);
        }
        prop_assert!(compiled.data == reference.data);
        assert_compiled(jit);
    }
}

/// Operands with every length of mantissa, so that the lost carry, the guard bit and the divider's tables all show.
#[test]
fn compiled_arithmetic_equals_the_reference_on_many_operands() {
    let source = "again: nop lq vf1, 0(vi1) | nop lq vf2, 1(vi1) | nop lq vf3, 2(vi1) | nop rsqrt Q, vf0w, vf3y
        add vf4, vf1, vf2 nop | sub.xyz vf5, vf1, vf3 nop | mul vf6, vf1, vf2 nop | mulaz ACC, vf2, vf3z nop
        madday ACC, vf1, vf2y sq vf4, 512(vi1) | msub vf7, vf3, vf1 sq vf5, 513(vi1) | nop waitq
        mulq vf8, vf1, Q div Q, vf0w, vf2x | nop sq vf6, 514(vi1) | nop sq vf7, 515(vi1) | nop iaddiu vi1, vi1, 8
        addq vf9, vf0, Q waitq | nop sq vf8, 508(vi1) | nop sq vf9, 509(vi1) | nop iaddiu vi2, vi0, 512
        nop nop | nop ibne vi1, vi2, again | nop nop | nop iaddiu vi1, vi0, 0";
    assert_engines_agree_on_many_operands(source, u32::MAX);
}

#[test]
fn compiled_lengths_and_roots_equal_the_reference_on_many_operands() {
    let operations = [
        "esadd P, vf1",
        "ersadd P, vf2",
        "eleng P, vf1",
        "erleng P, vf2",
        "ercpr P, vf1y",
        "esqrt P, vf2w",
        "ersqrt P, vf1z",
    ];
    let each = operations.iter().zip(512..).map(|(operation, place)| {
        format!("nop {operation} | nop waitp | nop mfp vf3, P | nop sq vf3, {place}(vi1)\n")
    });
    let source = format!(
        "nop iaddiu vi2, vi0, 512 | again: nop lq vf1, 0(vi1) | nop lq vf2, 1(vi1)
        {} nop iaddiu vi1, vi1, 8 | nop nop | nop ibne vi1, vi2, again | nop nop | nop iaddiu vi1, vi0, 0",
        each.collect::<String>()
    );
    assert_engines_agree_on_many_operands(&source, u32::MAX);
}

/// Runs `source` on both engines, from the same data, until it ends. Returns the unit.
fn assert_engines_agree(source: &str, data: [u32; 4]) -> Vu {
    let mut reference = run(source);
    bytemuck::cast_slice_mut(reference.data_mut()).fill(data);
    reference.start(0, Cycles(0));
    let mut compiled = reference.clone();
    let mut jit = VuJit::new();
    reference.run(Cycles::NEVER);
    compiled.run_with(Cycles::NEVER, Surroundings { jit: jit.as_mut(), ..Surroundings::default() });
    assert_eq!(compiled.regs, reference.regs, "{source}");
    assert_compiled(jit);
    compiled
}

#[test]
fn squares_that_the_host_can_hold_may_have_a_sum_that_it_cannot() {
    let source =
        "nop iaddiu vi1, vi0, 20 | nop lq vf1, 0(vi0) | again: nop esadd P, vf1 | nop iaddi vi1, vi1, -1
        nop waitp | nop ibne vi1, vi0, again | nop mfp vf2, P";
    // Each is 1.25 times 2^63.
    let vu = assert_engines_agree(source, [0x5F20_0000; 4]);
    assert_eq!(vu.regs.vf(VfReg::from_bits(2))[0], Float(0x7F96_0000));
}

/// The first constants are short and positive, which compiled code must not go on taking for granted.
#[test]
fn a_microprogram_with_new_constants_for_each_run_stays_compiled() {
    let mut reference = run("nop iaddiu vi1, vi0, 20 | nop lq vf2, 0(vi0) | again: nop loi 0.0
        muli vf1, vf2, I iaddi vi1, vi1, -1 | addi vf3, vf2, I nop | nop ibne vi1, vi0, again | nop nop");
    reference.data_mut()[0] = bytemuck::cast([0x3F80_0000u32, 0x4000_0000, 0x3FC0_0001, 0x4240_0000]);
    let mut compiled = reference.clone();
    let mut jit = VuJit::new();
    let short = (0..100).map(|number| Float::ONE.0 + (number << 16));
    let long = operands().take(3000).map(|bits| bits & 0x81FF_FFFF | 0x3E00_0000);
    for constant in short.chain(long) {
        for (vu, jit) in [(&mut reference, None), (&mut compiled, jit.as_mut())] {
            vu.load(2, [vu.micro[2] & !0xFFFF_FFFF | u64::from(constant)]);
            vu.start(0, Cycles(0));
            vu.run_with(Cycles::NEVER, Surroundings { jit, ..Surroundings::default() });
        }
        assert_eq!(compiled.regs, reference.regs, "{constant:#x}");
    }
    if let Some(jit) = &mut jit {
        compiled.load(2, [compiled.micro[2] ^ 1]);
        compiled.start(0, Cycles(0));
        assert_eq!(compiled.run_compiled(jit, Cycles::NEVER), ControlFlow::Break(Some(Signal::End)));
    }
}

/// In each, the branch reads an integer that the pairs before it are still writing.
#[test]
fn a_kick_beside_a_branch_is_compiled_and_signals_when_the_interpreter_does() {
    let branches =
        ["ibne vi3, vi0, over", "ibeq vi3, vi0, over", "b over", "bal vi6, over", "jr vi5", "jalr vi6, vi5"];
    let orders = |branch| [format!("xgkick vi1 | nop {branch}"), format!("{branch} | nop xgkick vi1")];
    for middle in branches.into_iter().flat_map(orders) {
        let mut reference = run(&format!(
            "nop iaddiu vi1, vi0, 99 | nop iaddiu vi2, vi0, 1 | nop iaddiu vi5, vi0, 8
            again: nop iaddi vi1, vi1, -1 | add vf3, vf3, vf1 iand vi3, vi1, vi2 | nop {middle} | nop iaddi vi4, vi4, 1
            over: nop ibeq vi3, vi2, odd | nop iaddi vi4, vi4, 3 | nop iaddi vi4, vi4, 7
            odd: nop ibne vi1, vi0, again | nop nop"
        ));
        reference.start(0, Cycles(0));
        let mut compiled = reference.clone();
        let mut jit = VuJit::new();
        while reference.is_running() {
            let pause = reference.now + Cycles(u64::from(vi(&reference, 1)) % 13);
            let signal =
                compiled.run_with(pause, Surroundings { jit: jit.as_mut(), ..Surroundings::default() });
            assert_eq!(signal, reference.run(pause), "{middle}");
            let state = |vu: &Vu| (vu.pc, vu.now, vu.delayed, vu.regs.clone());
            assert_eq!(state(&compiled), state(&reference), "{middle}");
        }
        if let Some(jit) = &mut jit {
            // Only a block that has both leaves one of them pending.
            for _ in 0..9 {
                compiled.stop();
                compiled.start(3, Cycles(0));
                _ = compiled.run_compiled(jit, Cycles::NEVER);
            }
            assert_ne!(compiled.delayed, Delayed::default(), "{middle}");
        }
    }
}

#[test]
fn patching_an_instruction_for_each_run_soon_stops_a_microprogram_being_compiled() {
    let mut vu =
        run("nop iaddiu vi1, vi0, 20 | nop iaddiu vi2, vi0, 0 | again: nop iaddi vi1, vi1, -1 | nop nop
        nop ibne vi1, vi0, again | nop nop");
    let mut jit = VuJit::new();
    let mut blocks_after_runs = |constants: std::ops::Range<u16>| {
        for constant in constants {
            vu.load(1, [vu.micro[1] & !0x7FF | u64::from(constant)]);
            vu.start(0, Cycles(0));
            vu.run_with(Cycles::NEVER, Surroundings { jit: jit.as_mut(), ..Surroundings::default() });
            assert_eq!(vi(&vu, 2), constant);
        }
        jit.as_ref().map(VuJit::compiled_blocks)
    };
    let at_first = blocks_after_runs(0..100);
    assert_ne!(at_first, Some(0));
    assert_eq!(blocks_after_runs(100..2000), at_first);
}

/// The write in the delay slot is the earliest of the last four cycles, unless three pairs come between.
#[test]
fn a_compiled_branch_looks_past_a_write_in_the_block_before() {
    for between in 0..4 {
        let source = format!(
            "nop iaddiu vi1, vi0, 20 | nop iaddiu vi4, vi0, 0 | again: nop iaddiu vi2, vi0, 7 | nop iaddiu vi3, vi0, 7
            nop nop | nop nop | nop nop | nop b next | nop iaddiu vi2, vi0, 1 | nop nop
            next: {} nop iaddiu vi2, vi0, 2 | nop ibne vi2, vi3, over | nop iaddi vi1, vi1, -1 | nop iaddi vi4, vi4, 1
            over: nop nop | nop ibne vi1, vi0, again | nop iaddiu vi3, vi0, 9",
            "nop nop | ".repeat(between)
        );
        let vu = assert_engines_agree(&source, [0; 4]);
        assert_eq!(vi(&vu, 4), if between < 3 { 20 } else { 0 });
    }
}

/// Its first four quadwords are constants, of forms that spare the loop some work.
#[test]
fn a_loop_is_exact_whatever_it_takes_for_granted() {
    let source = "nop lq vf10, 0(vi0) | nop lq vf11, 1(vi0) | nop lq vf12, 2(vi0) | nop lq vf13, 3(vi0)
        again: nop lq vf1, 0(vi1) | nop lq vf2, 1(vi1) | mulax ACC, vf10, vf1x nop | maddy vf3, vf11, vf1y nop
        mul.xyz vf4, vf10, vf2 nop | mul.w vf4, vf2, vf11 nop | maxx vf5, vf2, vf0x sq vf3, 512(vi1)
        mula ACC, vf1, vf1 sq vf4, 513(vi1) | madd vf6, vf5, vf12 iaddiu vi1, vi1, 4 | mini vf7, vf1, vf13 nop
        nop sq vf6, 510(vi1) | nop iaddiu vi2, vi0, 512 | nop sq vf7, 511(vi1) | nop ibne vi1, vi2, again | nop nop
        nop iaddiu vi1, vi0, 0";
    assert_engines_agree_on_many_operands(source, 0x7FFF_0000);
}

/// A multiplier is replaced between its broadcasts, by compiled code and by the interpreter. I and a rotated VF00 are
/// not what they were on entry.
#[test]
fn a_loop_forgets_what_it_knew_of_a_register_that_changes() {
    let source = "nop lq vf10, 0(vi0) | nop iaddiu vi2, vi0, 512 | nop loi 1.0
        again: nop lq vf1, 0(vi1) | mulx vf3, vf10, vf1x lq vf1, 1(vi1) | muly vf4, vf10, vf1y rinit R, vf3x
        mulz vf5, vf10, vf1z nop | nop rnext vf1, R | mulw vf6, vf10, vf1w loi 0.3 | muli vf7, vf10, I loi 1.0
        nop mr32 vf2, vf0 | mul.z vf7, vf2, vf4 sq vf4, 512(vi1) | nop sq vf5, 513(vi1) | nop iaddiu vi1, vi1, 4
        nop sq vf6, 510(vi1) | nop sq vf7, 511(vi1) | nop ibne vi1, vi2, again | nop nop | nop iaddiu vi1, vi0, 0";
    assert_engines_agree_on_many_operands(source, 0x7FFF_0000);
}

/// Its results are still in flight an iteration later.
#[test]
fn a_loop_shorter_than_the_pipeline_leaves_the_flags_of_its_last_turns() {
    let source = "nop lq vf1, 0(vi0) | nop lq vf2, 1(vi0) | mula ACC, vf1, vf1 iaddiu vi1, vi0, 99
        sub vf3, vf0, vf0 iaddiu vi2, vi0, 0xFF | suba.x ACC, vf0, vf2 nop
        again: msuba ACC, vf2, vf2 ibne vi1, vi0, again | nop iaddi vi1, vi1, -1
        nop fmand vi3, vi2";
    assert_engines_agree_on_many_operands(source, u32::MAX);
}

/// One branch goes either way by the data, and a subroutine has two callers.
#[test]
fn a_loop_of_several_blocks_is_exact_whichever_way_it_goes() {
    let source = "nop lq vf10, 0(vi0) | nop iaddiu vi2, vi0, 512 | nop iaddiu vi4, vi0, 0x80
        again: nop lq vf1, 0(vi1) | nop lq vf2, 1(vi1) | mul.xy vf3, vf10, vf1 iaddiu vi1, vi1, 4 | sub.xz vf3, vf1, vf2 nop
        clipw.xyz vf1, vf2w nop | nop div Q, vf0w, vf1y | nop nop | nop fmand vi3, vi4 | nop ibeq vi3, vi0, over
        add.w vf3, vf2, vf1 nop | mulq.z vf4, vf3, Q fcget vi5 | nop isw.x vi5, 509(vi1)
        over: addq.xy vf4, vf3, Q sq vf3, 508(vi1) | nop ibne vi1, vi2, again | nop sq vf4, 510(vi1)
        nop iaddiu vi1, vi0, 0
        calls: nop bal vi15, add | nop lq vf1, 0(vi1) | nop bal vi15, add | nop lq vf1, 1(vi1) | nop sq vf5, 511(vi1)
        nop iaddiu vi1, vi1, 4 | nop nop | nop ibne vi1, vi2, calls | nop nop | nop b done | nop iaddiu vi1, vi0, 0
        add: nop jr vi15 | add vf5, vf1, vf10 nop | done:";
    assert_engines_agree_on_many_operands(source, 0x7FFF_0000);
}

/// In most rounds, the first four quadwords have only the bits of `form`.
fn assert_engines_agree_on_many_operands(source: &str, form: u32) {
    let mut reference = run(source);
    let mut jit = VuJit::new();
    let mut compiled = reference.clone();
    for (round, operands) in operands().take(1 << 21).collect::<Vec<_>>().chunks(2048).enumerate() {
        // Most rounds keep to the middle of the range, where compiled code tests nothing.
        let tame = |&bits: &u32| if round % 8 == 0 { bits } else { (bits & 0x8FFF_FFFF) + 0x3800_0000 };
        for (vu, jit) in [(&mut reference, None), (&mut compiled, jit.as_mut())] {
            bytemuck::cast_slice_mut(vu.data_mut())
                .iter_mut()
                .zip(operands)
                .for_each(|(word, bits): (&mut u32, _)| *word = tame(bits));
            if round % 5 != 4 {
                bytemuck::cast_slice_mut(&mut vu.data_mut()[..4])
                    .iter_mut()
                    .for_each(|word: &mut u32| *word &= form);
            }
            vu.start(0, Cycles(0));
            assert_eq!(
                vu.run_with(Cycles::NEVER, Surroundings { jit, ..Surroundings::default() }),
                Some(Signal::End)
            );
        }
        assert!(compiled.data == reference.data && compiled.regs == reference.regs, "round {round}");
    }
    assert_compiled(jit);
}

#[test]
fn a_lost_carry_in_one_field_hides_no_overflow_in_another() {
    let source =
        "nop iaddiu vi2, vi0, 16 | again: nop lqi vf1, (vi1++) | nop lq vf2, 16(vi0) | mul vf3, vf1, vf2 nop
        nop nop | nop ibne vi1, vi2, again | nop nop | nop iaddiu vi1, vi0, 0";
    let mut vu = run(source);
    let mut jit = VuJit::new();
    // Only the last iteration overflows, by when the loop is compiled.
    let data = bytemuck::cast_slice_mut::<_, [u32; 4]>(vu.data_mut());
    data[..16].fill([0x3980_4000; 4]);
    data[15][1] = 0x7F80_0000;
    data[16] = [0x401C_5600; 4];
    vu.start(0, Cycles(0));
    vu.run_with(Cycles::NEVER, Surroundings { jit: jit.as_mut(), ..Surroundings::default() });
    assert_eq!(vu.regs.vf(VfReg::from_bits(3))[1], Float::MAX);
    assert_compiled(jit);
}

/// Programs keep packed colours and flags beside their floats. Checked code would be more blocks.
#[test]
fn no_bits_in_a_field_that_is_not_written_spoil_speculation() {
    let source = "nop iaddiu vi2, vi0, 64 | again: nop lqi vf1, (vi1++) | nop lq vf2, 0(vi0) | mula.xyz ACC, vf1, vf2 nop
        madd.xyz vf3, vf2, vf1 nop | add.xyz vf4, vf1, vf2 nop | sub.xyz vf5, vf2, vf1 nop | nop ibne vi1, vi2, again
        nop nop | nop iaddiu vi1, vi0, 0";
    let blocks_with = |w: u32| {
        let mut vu = run(source);
        let mut jit = VuJit::new();
        bytemuck::cast_slice_mut(vu.data_mut()).fill([0x3FC0_0000, 0xC020_0000, 0x4040_0000, w]);
        vu.regs.acc[3] = Float(w);
        vu.start(0, Cycles(0));
        vu.run_with(Cycles::NEVER, Surroundings { jit: jit.as_mut(), ..Surroundings::default() });
        jit.map(|jit| jit.compiled_blocks())
    };
    for w in [0x8080_8080, 0x0080_8080, 0x0000_8000, 0x7F7F_FFFE, 0x7F7F_FFFF, 0x7F80_0000, u32::MAX] {
        assert_eq!(blocks_with(w), blocks_with(0x3F80_0000), "{w:#x}");
    }
}

#[test]
fn a_result_from_before_fsset_sets_no_sticky_flag_after_it() {
    let source =
        "nop iaddiu vi2, vi0, 16 | again: add vf3, vf2, vf0 iaddi vi2, vi2, -1 | nop nop | nop nop | nop nop
        nop b halfway | add vf3, vf2, vf0 nop | halfway: nop fsset 0 | nop nop | nop nop | nop nop | nop nop
        nop fsand vi3, 0xFC0 | nop ior vi4, vi4, vi3 | add vf3, vf2, vf0 nop | nop nop | nop nop | nop nop
        nop xgkick vi0 | nop ibne vi2, vi0, again | nop nop";
    let mut vu = run(source);
    let mut jit = VuJit::new();
    assert_eq!(vi(&vu, 4), 0);
    vu.start(0, Cycles(0));
    while vu.is_running() {
        vu.run_with(Cycles::NEVER, Surroundings { jit: jit.as_mut(), ..Surroundings::default() });
    }
    assert_eq!(vi(&vu, 4), 0);
    assert_compiled(jit);
}
