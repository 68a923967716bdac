//! What instructions do, and how long they take.

use ps2_hw::ee::cop0::ExceptionCode;
use ps2_hw::ee::{Gpr, Op::*};
use ps2_hw::vu::VfReg;

use super::*;
use crate::base::float::Float;
use crate::chips::ee::Registers;

/// Registers from 1 on start as `inputs`.
fn run(code: &[u32], inputs: &[u128]) -> (Registers, Crash) {
    let (machine, crash) = run_on(Engine::Jit, code, |machine| {
        (1..).zip(inputs).for_each(|(number, &value)| machine.ee.regs.set128(Gpr::from_bits(number), value));
    });
    (machine.ee.regs, crash)
}

#[test]
fn a_loop_that_polls_skips_ahead_however_it_comes_round() {
    // Until I_STAT shows a vertical blank.
    let test = [i(Lui, 2, 0, 0x1001), i(Lw, 2, 2, -0x1000), i(Andi, 2, 2, 4)];
    for ending in [
        &[i(Beq, 0, 2, -4), NOP][..],
        &[i(Bne, 0, 2, 3), NOP, i(Beq, 0, 0, -6), NOP],
        &[i(Beq, 0, 2, 3), NOP, i(Beq, 0, 0, 3), NOP, i(Beq, 0, 0, -8), NOP],
    ] {
        let stats = run_on(Engine::Jit, &[&test, ending].concat(), |_| {}).0.stats();
        assert!(stats.frames == 1 && stats.ee_instructions < 100, "{ending:x?}: {stats:?}");
    }
}

fn signed(value: i64) -> u128 {
    (value as u64).into()
}

#[test]
fn three_register_instructions_give_their_results() {
    for (op, rs, rt, want) in [
        (Addu, 0x7FFF_FFFF, 1, signed(-0x8000_0000)),
        (Daddu, 0x7FFF_FFFF, 1, 0x8000_0000),
        (Srav, 36, 0x8000_0000, signed(-0x0800_0000)),
        (Sltu, 1, signed(-1), 1),
        (Slt, 1, signed(-1), 0),
        (Mult, signed(-3), 5, signed(-15)),
        (Paddsb, 0x7F_80_01, 0x01_FF_01, 0x7F_80_02),
        (Psubuh, 0x0001_0005, 0x0002_0003, 0x0000_0002),
        (Pextlb, 0xB1_B0, 0xA1_A0, 0xB1_A1_B0_A0),
        (Ppach, 0x9_0004, 0x9_0002_0009_0001, (4 << 64) | 0x0002_0001),
        (Pabsw, 0, 0x8000_0000, 0x7FFF_FFFF),
        (Pext5, 0, 0xFFFF, 0x80F8_F8F8),
        (Prot3w, 0, (3 << 64) | (2 << 32) | 1, (1 << 64) | (3 << 32) | 2),
        (Phmadh, 0x0002_0003, 0x0005_0007, 31),
        (Plzcw, 0xFFFF_0000_0000_00FF, 0, (15 << 32) | 23),
    ] {
        let got = run(&[r(op, 3, 1, 2)], &[rs, rt]).0.get128(Gpr::from_bits(3));
        assert_eq!(got, want, "{op:?} gave {got:#x}");
    }
}

#[test]
fn division_by_zero_leaves_what_a_console_does() {
    for (op, dividend, lo) in [(Divu, 100, -1), (Div, 100, -1), (Div, -100, 1)] {
        let (regs, _) = run(&[r(op, 0, 1, 2)], &[signed(dividend), 0]);
        assert_eq!((regs.lo[0] as i64, regs.hi[0] as i64), (lo, dividend), "{op:?}");
    }
}

#[test]
fn a_likely_branch_runs_its_delay_slot_only_when_taken() {
    for (op, rt, sum) in [(Beq, 0, 1), (Beq, 1, 11), (Beql, 0, 1), (Beql, 1, 10)] {
        let (regs, _) = run(&[i(op, rt, 0, 2), i(Addiu, 2, 2, 1), i(Addiu, 2, 2, 10)], &[1]);
        assert_eq!(regs.gpr[2][0], sum, "{op:?}");
    }
}

#[test]
fn unaligned_halves_make_up_a_word() {
    let code = [
        i(Sd, 2, 1, 0),
        i(Lwr, 3, 1, 1),
        i(Lwl, 3, 1, 4),
        i(Swr, 3, 1, 11),
        i(Swl, 3, 1, 14),
        i(Ld, 4, 1, 8),
    ];
    let (regs, _) = run(&code, &[DATA.into(), 0x7766_5584_3322_1100]);
    assert_eq!([regs.gpr[3][0], regs.gpr[4][0]], [0xFFFF_FFFF_8433_2211, 0x0084_3322_1100_0000]);
}

#[test]
fn ram_is_the_same_through_every_mirror_and_the_scratchpad_is_not() {
    let bases =
        [DATA, 0x2000_0000 | DATA, 0x3000_0000 | DATA, 0x8000_0000 | DATA, 0xA000_0000 | DATA, 0x7000_0000];
    let code: Vec<_> = [i(Sw, 1, 1, 0)].into_iter().chain((2..=6).map(|base| i(Lw, base, base, 0))).collect();
    let (regs, _) = run(&code, &bases.map(u128::from));
    assert_eq!([2, 3, 4, 5, 6].map(|number| regs.gpr[number][0] as u32), [DATA, DATA, DATA, DATA, 0]);
}

#[test]
fn faults_name_their_cause_and_place() {
    for (code, input, cause, text) in [
        (i(Lw, 2, 1, 0), 0, ExceptionCode::TlbLoad, "load from unmapped address 0x00000000"),
        (i(Sh, 2, 1, 1), DATA, ExceptionCode::AddressStore, "misaligned store to 0x00200001"),
        (
            i(Lw, 2, 1, 0),
            0x8400_0000,
            ExceptionCode::BusData,
            "access to 0x84000000, where there is no memory",
        ),
        (i(Addi, 2, 1, 1), 0x7FFF_FFFF, ExceptionCode::Overflow, "signed integer overflow"),
        (r(Teq, 0, 0, 0), 0, ExceptionCode::Trap, "trap instruction"),
        (0xC022_0000, 0, ExceptionCode::ReservedInstruction, "0xc0220000 is no instruction of the R5900"),
    ] {
        let (regs, crash) = run(&[NOP, code], &[input.into()]);
        assert_eq!(
            (crash.pc, crash.cause.code, &*crash.cause.to_string(), regs.gpr[2][0]),
            (CODE + 4, cause, text, 0)
        );
    }
}

#[test]
fn code_that_is_overwritten_runs_in_its_new_form() {
    // A loop that is hot by the time that it changes its own first instruction, from adding 1 to adding 100.
    let code =
        [i(Addiu, 4, 4, 1), i(Addiu, 3, 3, -1), i(Bne, 5, 3, 2), NOP, i(Sw, 2, 1, 0), i(Bne, 0, 3, -6), NOP];
    let (regs, _) = run(&code, &[CODE.into(), i(Addiu, 4, 4, 100).into(), 60, 0, 10]);
    assert_eq!(regs.gpr[4][0], 50 + 10 * 100);
}

#[test]
fn a_compiled_call_reaches_its_function_s_new_form() {
    // The function is hot before the second loop is, which then changes it from adding 1 to adding 100.
    let function = [i(Addiu, 4, 4, 1), r(Jr, 0, 31, 0), NOP];
    let first = [jump(Jal, 2), i(Addiu, 6, 6, -1), i(Bne, 0, 6, -3), NOP];
    let second =
        [jump(Jal, 2), i(Addiu, 3, 3, -1), i(Bnel, 5, 3, 2), NOP, i(Sw, 2, 1, 8), i(Bne, 0, 3, -6), NOP];
    // The loops are in another line.
    let code = [&[jump(J, 16), NOP][..], &function, &[NOP; 11], &first, &second].concat();
    let (regs, _) = run(&code, &[CODE.into(), i(Addiu, 4, 4, 100).into(), 60, 0, 10, 30]);
    assert_eq!(regs.gpr[4][0], 30 + 50 + 10 * 100);
}

/// A cache that started afresh whenever it was full would never find a block hot.
#[test]
fn a_loop_of_more_blocks_than_are_kept_has_most_of_them_compiled() {
    const BLOCKS: usize = 220_000;
    const ITERATIONS: u64 = 14;
    let blocks = [i(Beq, 0, 0, 1), i(Addiu, 2, 2, 1)].repeat(BLOCKS);
    let jump_back = J.row().pattern | (CODE / 4);
    let code = [&blocks[..], &[i(Addiu, 17, 17, -1), i(Beq, 0, 17, 3), NOP, jump_back, NOP]].concat();
    let (machine, _) = run_on(Engine::Jit, &code, |machine| machine.ee.regs.gpr[17][0] = ITERATIONS);
    assert_eq!(machine.ee.regs.gpr[2][0], BLOCKS as u64 * ITERATIONS);
    let compiled = machine.compiled_blocks().map_or(0, |blocks| blocks.ee);
    assert!(compiled > BLOCKS as u64 / 2 || !host_runs_compiled_code(), "{compiled}");
}

#[test]
fn macro_instructions_decode_whatever_their_unused_fields_hold() {
    let vsqrt_vf5x = 0x4A25_03BD;
    let vclipw_vf5_vf13 = 0x4B8D_29FF;
    let (machine, _) = run_on(Engine::Jit, &[vsqrt_vf5x, vclipw_vf5_vf13], |machine| {
        machine.board.devices.datapath.vu0.regs.set_vf(VfReg::from_bits(5), [Float(9f32.to_bits()); 4]);
    });
    assert_eq!(
        (machine.board.devices.datapath.vu0.regs.q, machine.board.devices.datapath.vu0.regs.clip),
        (Float(3f32.to_bits()), 0b01_0101)
    );
}

#[test]
fn tpc_counts_pairs_and_an_interlock_waits_for_the_end() {
    const VCALLMS_4: u32 = 0x4A00_0038 | (4 << 6);
    let (machine, _) = run_on(Engine::Jit, &[VCALLMS_4, r(Cfc2, 26, 0, 1) | 1], |machine| {
        let nop = ps2_hw::vu::Pair::NOP;
        let end = ps2_hw::vu::Pair { upper: nop.upper.with_e(true), ..nop };
        machine.board.devices.datapath.vu0.load(4, [nop, end, nop].map(|pair| pair.into_bits()));
    });
    assert_eq!(machine.ee.regs.gpr[1][0], 7);
}

/// The cycles that `body` adds to each iteration of a loop, once the caches are warm.
fn cycles_of(body: &[u32]) -> u64 {
    let time = |iterations: u64, body: &[u32]| {
        let code =
            [body, &[r(Sync, 0, 0, 0), i(Addiu, 9, 9, -1), i(Bne, 0, 9, -(body.len() as i32) - 3), NOP]]
                .concat();
        let prepare = |machine: &mut Machine| {
            machine.ee.regs.gpr[9][0] = iterations;
            machine.ee.regs.gpr[1][0] = DATA.into();
        };
        run_on(Engine::Jit, &code, prepare).0.ee.now.0
    };
    let iteration = |body: &[u32]| (time(120, body) - time(20, body)) / 100;
    (iteration(&body.repeat(12)) - iteration(&body.repeat(4))) / 8
}

#[test]
fn instructions_take_their_documented_time() {
    for (body, cycles) in [
        (&[r(Addu, 2, 2, 2), r(Addu, 3, 3, 3)][..], 1),
        (&[r(Addu, 2, 2, 2), r(Addu, 2, 2, 2)], 2),
        (&[i(Lw, 2, 1, 0), r(Addu, 1, 1, 2)], 3),
        (&[r(Mult, 2, 2, 2)], 4),
        (&[r(Mult, 0, 2, 2)], 2),
        (&[r(Div, 0, 2, 3)], 37),
        (&[f(AddS, 1, 1, 1)], 4),
        (&[f(DivS, 1, 1, 1)], 7),
        (&[f(RsqrtS, 1, 1, 1)], 13),
    ] {
        assert_eq!(cycles_of(body), cycles, "{body:08x?}");
    }
}
