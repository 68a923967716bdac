//! Compiled code does what the interpreter does.

use ps2_hw::ee::cop0::{CacheMode, CacheOp, EntryLo, register::TAG_LO};
use ps2_hw::ee::{Flow, Gpr, Op::*, ROWS, Unit};
use ps2_hw::vu::control::register;
use ps2_hw::vu::{MacroInstruction, VfReg};

use super::*;
use crate::Cycles;
use crate::base::memory::LINE_BYTES;
use crate::chips::datapath::Datapath;
use crate::chips::ee::INSTRUCTION_SETS;
use crate::chips::ee::tlb::{PAGE_BYTES, Tlb, TlbEntry};
use crate::testing::{float_bits, seeded};

/// Goes round `body` until its last iterations are compiled. Registers from 1 on start as `inputs`, and 17 counts down.
fn assert_engines_agree_on_loop(body: &[u32], inputs: &[u32], prepare: impl Fn(&mut Machine)) -> Crash {
    let code = [body, &[i(Addiu, 17, 17, -1), i(Bne, 0, 17, -(body.len() as i32) - 2), NOP]].concat();
    let [reference, compiled] = [Engine::Interpreter, Engine::Jit].map(|engine| {
        let (machine, crash) = run_hot_on(engine, &code, |machine| {
            (1..)
                .zip(inputs)
                .for_each(|(number, &value)| machine.ee.regs.set32(Gpr::from_bits(number), value));
            machine.ee.regs.gpr[17][0] = 200;
            prepare(machine);
        });
        (crash, machine.stats(), machine.ee.regs, machine.board.devices.datapath.vu0.regs)
    });
    assert_eq!(reference, compiled);
    reference.0
}

/// Register 1 takes the value of register 2 in one late iteration.
fn switch_late() -> [u32; 2] {
    [i(Addiu, 15, 17, -10), r(Movz, 1, 2, 15)]
}

#[test]
fn a_loop_with_more_registers_than_the_host_has_room_for_three_operands() {
    let sums = (1..=8).map(|n| r(Addu, n, n, 17));
    let body: Vec<_> =
        sums.chain([i(Andi, 9, 17, 1), r(Addu, 10, 1, 2), r(Addu, 11, 3, 4), r(Movz, 11, 10, 9)]).collect();
    assert_engines_agree_on_loop(&[&body[..], &[r(Addu, 1, 1, 11)]].concat(), &[], |_| {});
}

#[test]
fn a_loop_that_drops_its_own_line_fetches_it_again() {
    let invalidate = i(Cache, CacheOp::InstructionHitInvalidate as u32, 1, 0);
    assert_engines_agree_on_loop(&[invalidate], &[CODE], |_| {});
}

#[test]
fn a_miss_fills_an_empty_way_before_it_replaces_a_line() {
    // The three lines share a set. The first was filled least recently, and has to outlast the third's miss.
    let [first, second, third] = [0, 4096, 8192].map(|offset| i(Lw, 3, 1, offset));
    let drop_line = |offset| i(Cache, CacheOp::DataHitInvalidate as u32, 1, offset);
    let body = [first, second, drop_line(4096), third, first, drop_line(0), drop_line(8192)];
    let code = [&body[..], &[i(Addiu, 17, 17, -1), i(Bne, 0, 17, -9), NOP]].concat();
    for engine in [Engine::Interpreter, Engine::Jit] {
        let (machine, _) = run_hot_on(engine, &code, |machine| {
            machine.ee.regs.gpr[1][0] = DATA.into();
            machine.ee.regs.gpr[17][0] = 100;
        });
        assert_eq!(machine.ee.caches.data_misses, 3 * 100, "{engine:?}");
    }
}

/// Compiled code looks a node ahead, where the last link here leads far beyond memory.
#[test]
fn a_walk_along_a_list_is_not_upset_by_what_follows_its_end() {
    const NODES: u32 = 100;
    let code = [i(Addiu, 2, 2, 1), i(Lw, 1, 1, 4), i(Bgtz, 0, 1, -3), NOP];
    let (machine, _) = run_hot_on(Engine::Jit, &code, |machine| {
        let links = (1..NODES).map(|node| DATA + 8 * node).chain([0xFFFF_FFF9]);
        let nodes: Vec<_> = links.map(|link| [0, link]).collect();
        machine.board.devices.memory.write_at(DATA, &nodes);
        machine.ee.regs.gpr[1][0] = DATA.into();
        machine.ee.regs.gpr[2][0] = 0;
    });
    assert_eq!(machine.ee.regs.gpr[2][0], u64::from(NODES));
}

#[test]
fn a_compiled_load_follows_its_pointer_to_another_mirror() {
    let body = [&switch_late()[..], &[i(Lw, 3, 1, 0), r(Addu, 4, 4, 3)]].concat();
    // The first load makes the mirror's page known, but makes no fast-path entry for the line.
    assert_engines_agree_on_loop(
        &[&[i(Lw, 3, 2, 64)], &body[..]].concat(),
        &[DATA, 0x8000_0000 | DATA],
        |machine| {
            machine.board.devices.memory.write_at(DATA, &[7u32]);
        },
    );
}

#[test]
fn a_division_that_is_guarded_by_break_traps_when_its_divisor_becomes_zero() {
    let division =
        [r(Div, 0, 17, 1), r(Mflo, 3, 0, 0), i(Beql, 0, 1, 1), r(Break, 0, 0, 0), r(Addu, 4, 4, 3)];
    let crash = assert_engines_agree_on_loop(&[&switch_late()[..], &division].concat(), &[3, 0], |_| {});
    assert_eq!(crash.pc, CODE + 20);
}

#[test]
fn a_compiled_sum_of_doublewords_traps_when_it_overflows() {
    let cases = [
        (r(Dadd, 3, 1, 1), i64::MIN),
        (r(Dadd, 3, 1, 1), 1 << 62),
        (i(Daddi, 3, 1, -1), i64::MIN),
        (r(Dsub, 3, 17, 1), i64::MIN),
        (r(Dsub, 3, 1, 17), i64::MIN + 9),
    ];
    for (instruction, late) in cases {
        let body = [&switch_late()[..], &[instruction, r(Daddu, 4, 4, 3)]].concat();
        let crash = assert_engines_agree_on_loop(&body, &[-5i32 as u32], |machine| {
            machine.ee.regs.gpr[2][0] = late as u64
        });
        assert_eq!(crash.pc, CODE + 8);
    }
}

#[test]
fn a_compiled_store_notices_code() {
    // It stores beside itself, and at last over its first instruction.
    let body = [&[i(Addiu, 4, 4, 1)], &switch_late()[..], &[i(Sw, 3, 1, 0)]].concat();
    assert_engines_agree_on_loop(&body, &[CODE + 60, CODE, i(Addiu, 4, 4, 100)], |_| {});
}

#[test]
fn a_compiled_store_faults_on_a_page_that_can_only_be_read() {
    const PAGE: u32 = 0x5000_0000;
    let body = [&switch_late()[..], &[i(Lw, 3, 2, 0), i(Sw, 3, 1, 0)]].concat();
    let crash = assert_engines_agree_on_loop(&body, &[DATA, PAGE], |machine| {
        let lo = EntryLo::new().with_global(true).with_valid(true).with_cache(CacheMode::Cached);
        let lo = lo.with_pfn(DATA / PAGE_BYTES + 1).into_bits();
        machine.ee.tlb.entries[Tlb::ENTRIES - 1] = TlbEntry::new(0, PAGE, [lo; 2]);
        machine.ee.mappings_changed();
    });
    assert_eq!(crash.pc, CODE + 12);
}

#[test]
fn compiled_misses_make_way_for_dma() {
    const GIF_CHANNEL: u32 = 0x1000_A000;
    let kick = [i(Sw, 1, 2, 0x10), i(Sw, 3, 2, 0x20), i(Sw, 4, 2, 0)];
    // The store is to what the channel reads first. Each access evicts the last but one.
    let misses = (1..64).map(|n| i(Lw, 6, 1, 4096 * (1 + n % 3)));
    let body: Vec<_> = kick.into_iter().chain([i(Sw, 0, 1, 0)]).chain(misses).collect();
    assert_engines_agree_on_loop(&body, &[DATA, GIF_CHANNEL, 1024, 0x101], |_| {});
}

#[test]
fn a_compiled_store_waits_for_dma_only_near_what_that_reads_first() {
    const GIF_CHANNEL: u32 = 0x1000_A000;
    const UNCACHED: u32 = 0x2000_0000;
    let kick = [i(Sw, 1, 2, 0x10), i(Sw, 3, 2, 0x20), i(Sw, 4, 2, 0)];
    let delay = [i(Lw, 6, 5, 0); 8];
    for offset in [-4, 0, 380, 384] {
        let body = [&kick[..], &[i(Sw, 0, 5, offset)], &delay].concat();
        assert_engines_agree_on_loop(&body, &[DATA + 48, GIF_CHANNEL, 32, 0x101, UNCACHED | DATA], |_| {});
    }
}

#[test]
fn a_compiled_load_from_another_mirror_leaves_its_line_writable() {
    const GIF_CHANNEL: u32 = 0x1000_A000;
    // The load has seen only its first pointer. The second store makes way for DMA only if it misses the fast path.
    let accesses = [i(Sw, 0, 2, 0), i(Lw, 7, 1, 0)];
    let kick = [i(Sw, 6, 3, 0x10), i(Sw, 4, 3, 0x20), i(Sw, 5, 3, 0), i(Sw, 0, 2, 0)];
    let body = [&switch_late()[..], &accesses, &kick].concat();
    assert_engines_agree_on_loop(
        &body,
        &[DATA + 0x8000, 0x8000_0000 | DATA, GIF_CHANNEL, 1, 0x101, DATA],
        |_| {},
    );
}

#[test]
fn a_compiled_load_leaves_code_in_the_scratchpad_watched() {
    const SCRATCHPAD: u32 = 0x7000_0000;
    // A routine there is read, and late in the loop it is changed. The load from RAM takes its fast-path entry.
    let reads = [i(Lw, 5, 6, 0), i(Lw, 5, 2, 0)];
    let body = [&[r(Jalr, 31, 2, 0), NOP], &reads[..], &switch_late(), &[i(Sw, 3, 1, 0)]].concat();
    let inputs = [DATA + 64, SCRATCHPAD, i(Addiu, 4, 4, 100), 0, 0, DATA];
    assert_engines_agree_on_loop(&body, &inputs, |machine| {
        machine.board.devices.memory.write_at(SCRATCHPAD, &[i(Addiu, 4, 4, 1), r(Jr, 0, 31, 0), NOP]);
    });
}

#[test]
fn a_tripwire_is_noticed_in_code_that_was_compiled_and_only_there() {
    let mut machine =
        load(Engine::Jit, &[i(Addiu, 1, 1, 1), i(Beq, 0, 0, 1), NOP, i(Addiu, 2, 2, 1), jump(J, 0), NOP]);
    let trips = [&[][..], &[CODE + 12], &[CODE + 24], &[CODE + 4]].map(|pcs| {
        machine.set_tripwires(pcs);
        (0..4).for_each(|_| _ = machine.stride(&mut Nobody));
        machine.take_trip()
    });
    assert_eq!(trips, [false, true, false, true]);
}

#[test]
fn compiled_macro_instructions_wait_for_a_microprogram() {
    let vcallms_0 = 0x4A00_0038;
    let vadd_vf3_vf1_vf2 = 0x4BE2_08E8;
    assert_engines_agree_on_loop(&[vcallms_0, vadd_vf3_vf1_vf2], &[], |machine| {
        let nop = ps2_hw::vu::Pair::NOP;
        let end = ps2_hw::vu::Pair { upper: nop.upper.with_e(true), ..nop };
        machine
            .board
            .devices
            .datapath
            .vu0
            .load(0, [nop, nop, nop, nop, end, nop].map(|pair| pair.into_bits()));
    });
}

/// Any instruction that stays within registers 0 to 7 and memory at `$s0`, or a branch over the next two.
fn any_instructions() -> impl Strategy<Value = Vec<u32>> {
    let is_wanted = |row: &&ps2_hw::ee::Row| {
        let traps = row.mnemonic.starts_with('t') || [Add, Addi, Sub, Dadd, Daddi, Dsub].contains(&row.op);
        (row.unit != Unit::System || row.op == Mfc0)
            && !traps
            && matches!(row.flow, Flow::Next | Flow::Branch | Flow::Likely)
            && row.op != Ctc2
    };
    let rows = ROWS.iter().filter(is_wanted).flat_map(|row| {
        let weight = match row.unit {
            Unit::Vu0 => 80,
            Unit::Fpu | Unit::Load | Unit::Store => 3,
            _ => 1,
        };
        std::iter::repeat_n(row, weight)
    });
    (proptest::sample::select(rows.collect::<Vec<_>>()), any::<u32>()).prop_map(|(row, bits)| {
        let word = row.pattern | (bits & !row.mask & !0x0318_C000);
        match (row.unit, row.flow) {
            (Unit::Load | Unit::Store, _) => {
                let is_partial = matches!(row.op, Lwl | Lwr | Ldl | Ldr | Swl | Swr | Sdl | Sdr | Lb | Sb);
                vec![(word & 0xFC1F_0000) | (16 << 21) | (bits & if is_partial { 0xFF } else { 0xF8 })]
            }
            (Unit::Vu0, _) => {
                let word = word | (bits & 0x0100_0000);
                let is_arithmetic = matches!(
                    MacroInstruction::decode(word),
                    Some(MacroInstruction::Upper(_) | MacroInstruction::Lower(_))
                );
                vec![if is_arithmetic { word } else { NOP }]
            }
            (_, Flow::Next) => vec![word],
            _ => vec![(word & !0xFFFF) | 2, i(Addiu, 1, 1, 1), i(Xori, 2, 2, 5)],
        }
    })
}

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn both_engines_leave_the_same_state_at_the_same_time(
        body in prop::collection::vec(any_instructions(), 1..24),
        data in prop::collection::vec(float_bits(), 1024),
        // The other registers last from one iteration to the next.
        fresh_registers in prop_oneof![Just(7), 0..7u32],
        data_at in prop::sample::select(&[DATA, DATA, 0x2000_0000 | DATA, 0x3000_0000 | DATA, 0x7000_0000][..]),
        watch in Watch::any(),
    ) {
        // Each iteration starts from fresh values, and the last iterations are compiled.
        let loads = (1..=fresh_registers).flat_map(|n| [i(Lq, n, 16, 16 * n as i32), i(Lwc1, n, 16, 4 * n as i32), i(Lqc2, n, 16, 128 + 16 * n as i32)]);
        let body: Vec<_> = loads.chain(body.concat()).collect();
        let code = [&body[..], &[i(Addiu, 16, 16, 80), i(Addiu, 17, 17, -1), i(Bne, 0, 17, -(body.len() as i32) - 3), NOP]].concat();
        let [reference, compiled] = [Engine::Interpreter, Engine::Jit].map(|engine| {
            let (mut machine, crash) = run_hot_on(engine, &code, |machine| {
                watch.start(machine);
                machine.board.devices.memory.write_at(data_at, &data);
                machine.ee.regs.gpr[16][0] = data_at.into();
                machine.ee.regs.gpr[17][0] = 40;
            });
            let memory = machine.board.devices.memory.bytes_at(data_at, 4096).to_vec();
            let report = Watch::report(&mut machine);
            (crash, machine.stats(), machine.ee.regs, machine.board.devices.datapath.vu0.regs, memory, report)
        });
        prop_assert_eq!(reference.0.pc, CODE + 4 * code.len() as u32);
        prop_assert_eq!(reference, compiled);
    }
}

/// A lower instruction in macro mode, a move to or from a control register, or what sets flags. It names registers up to 3.
fn macro_move() -> impl Strategy<Value = u32> {
    const MACRO: u32 = 0x4A00_0000;
    const LQI_SQI_LQD_SQD: std::ops::RangeInclusive<u32> = 0x37C..=0x37F;
    let vclip_vf1_vf2 = 0x4BC2_09FF;
    let vdiv_vf1x_vf2x = 0x4A02_0BBC;
    let vmove_vf1_vf2 = 0x4BE1_133C;
    let access = (LQI_SQI_LQD_SQD, 0..16u32, 0..4u32, 0..4u32);
    let vsub_x_vf3_vf1_vf1 = 0x4B01_08EC;
    let vmadd_yz_vf3_vf1_vf2 = 0x4AC2_08E9;
    let control = prop_oneof![0..4u32, register::STATUS as u32..=register::Q as u32];
    let is_lower =
        |op: &u32| matches!(MacroInstruction::decode(MACRO | op), Some(MacroInstruction::Lower(_)));
    let lower_ops: Vec<_> = (0..0x800).filter(is_lower).collect();
    let other_lower = (prop::sample::select(lower_ops), 0..16u32, 0..4u32, 0..4u32)
        .prop_map(|(op, fields, ft, fs)| MACRO | fields << 21 | ft << 16 | fs << 11 | op);
    prop_oneof![
        6 => access.prop_map(|(op, fields, ft, fs)| MACRO | fields << 21 | ft << 16 | fs << 11 | op),
        4 => other_lower,
        3 => (control.clone(), 0..4u32).prop_map(|(number, rt)| r(Ctc2, number, 0, rt)),
        3 => (control, 4..8u32).prop_map(|(number, rt)| r(Cfc2, number, 0, rt)),
        3 => prop::sample::select(vec![vclip_vf1_vf2, vdiv_vf1x_vf2x, vmove_vf1_vf2, vsub_x_vf3_vf1_vf1, vmadd_yz_vf3_vf1_vf2]),
    ]
}

proptest! {
    #![proptest_config(seeded(300))]

    /// The addresses step over the end of VU0's memory, and through VU1's registers.
    #[test]
    fn both_engines_move_data_alike_in_macro_mode(
        body in prop::collection::vec(macro_move(), 1..12),
        addresses in prop::array::uniform3(prop::sample::select(&[0, 0xFF, 0x3FF, 0x400, 0x41F, 0x420, 0x440, 0xFFFF][..])),
        data in prop::collection::vec(float_bits(), 1024),
    ) {
        let code = [&body[..], &[i(Addiu, 17, 17, -1), i(Bne, 0, 17, -(body.len() as i32) - 2), NOP]].concat();
        let [reference, compiled] = [Engine::Interpreter, Engine::Jit].map(|engine| {
            let (machine, _) = run_hot_on(engine, &code, |machine| {
                let vu0 = &mut machine.board.devices.datapath.vu0;
                bytemuck::cast_slice_mut(vu0.data_mut()).copy_from_slice(&data);
                for (number, address) in (1..).zip(addresses) {
                    vu0.regs.set_vf(VfReg::from_bits(number), bytemuck::cast(vu0.data()[usize::from(number)]));
                    machine.ee.regs.set32(Gpr::from_bits(number), address);
                }
                machine.ee.regs.gpr[17][0] = 80;
            });
            let Datapath { vu0, vu1, .. } = &machine.board.devices.datapath;
            (machine.stats(), machine.ee.regs.clone(), vu0.regs.clone(), vu1.regs.clone(), vu0.data().to_vec())
        });
        prop_assert_eq!(reference.1.gpr[17][0], 0);
        prop_assert_eq!(reference, compiled);
    }

    /// A loop calls two functions, one by way of a register, and one of those has a loop of its own. Each has more
    /// registers in use than a host has. The machine pauses often, so regions are entered in the middle.
    #[test]
    fn both_engines_agree_on_calls_and_loops_at_every_pause(
        parts in prop::array::uniform4(prop::collection::vec((any_instructions(), 0..2u32), 1..12)),
        data in prop::collection::vec(float_bits(), 64),
        watch in Watch::any(),
    ) {
        const RA: u32 = 31;
        // Half of the instructions have registers 8 to 15 in place of `rt`'s 0 to 7.
        let widen = |(words, is_high): (Vec<u32>, u32)| {
            let row = ps2_hw::ee::decode(words[0]).unwrap();
            let is_free = row.mask & 1 << 19 == 0 && row.op != Cop2;
            [&[words[0] | (is_high * u32::from(is_free)) << 19], &words[1..]].concat()
        };
        let [first, second, leaf, inner] = parts.map(|part| part.into_iter().flat_map(widen).collect::<Vec<_>>());
        let count_down = |counter, body: &[u32]| {
            [body, &[i(Addiu, counter, counter, -1), i(Bgtz, 0, counter, -(body.len() as i32) - 2), i(Addiu, 3, 3, 1)]].concat()
        };
        let give_back = [r(Jr, 0, 20, 0), r(Addu, 4, 4, 3), r(Jr, 0, RA, 0), i(Sw, 4, 16, 8)];
        let leaf = [&[r(Daddu, 20, RA, 0)], &leaf[..], &give_back[..2]].concat();
        let looping = [&[r(Daddu, 20, RA, 0), i(Addiu, 18, 0, 5)], &count_down(18, &inner)[..], &[r(Daddu, RA, 20, 0)], &give_back[2..]].concat();
        let main_at = 2 + leaf.len() + looping.len();
        let main = count_down(17, &[&first[..], &[jump(Jal, 2), NOP], &second, &[r(Jalr, RA, 19, 0), NOP]].concat());
        let code = [&[jump(J, main_at), NOP], &leaf[..], &looping, &main].concat();

        let mut machines = [Engine::Interpreter, Engine::Jit].map(|engine| {
            let mut machine = load(engine, &code);
            watch.start(&mut machine);
            machine.board.devices.memory.write_at(DATA, &data);
            let registers = &mut machine.ee.regs.gpr;
            [registers[16][0], registers[17][0], registers[19][0]] = [DATA, 60, CODE + 8 + 4 * leaf.len() as u32].map(u64::from);
            machine
        });
        let mut has_ended = false;
        while !has_ended {
            let [reference, compiled] = machines.each_mut().map(|machine| {
                machine.board.devices.scheduler.pause = machine.ee.now + Cycles(331);
                has_ended = matches!(machine.advance(&mut Nobody), Some(Stop::Crash(_)));
                let memory = machine.board.devices.memory.bytes_at(DATA, 512).to_vec();
                (machine.stats(), machine.ee.regs.clone(), machine.board.devices.datapath.vu0.regs.clone(), memory)
            });
            prop_assert_eq!(reference, compiled);
        }
        prop_assert_eq!(machines[1].ee.regs.gpr[17][0], 0);
        prop_assert_eq!(machines[1].compiled_blocks().is_some_and(|blocks| blocks.ee > 3), host_runs_compiled_code());
        let [reference, compiled] = machines.each_mut().map(Watch::report);
        prop_assert_eq!(reference, compiled);
    }
}

#[test]
fn a_recursion_deeper_than_the_host_follows_comes_back() {
    const RA: u32 = 31;
    let code = [
        &[jump(Jal, 4), NOP, jump(J, 13), NOP][..],
        &[
            i(Addiu, 1, 1, -16),
            i(Addiu, 2, 2, -1),
            i(Beq, 0, 2, 3),
            i(Sw, RA, 1, 0),
            jump(Jal, 4),
            i(Addiu, 3, 3, 1),
        ],
        &[i(Lw, RA, 1, 0), r(Jr, 0, RA, 0), i(Addiu, 1, 1, 16)],
    ];
    let [reference, compiled] = [Engine::Interpreter, Engine::Jit].map(|engine| {
        let (machine, _) = run_hot_on(engine, &code.concat(), |machine| {
            machine.ee.regs.gpr[1][0] = (DATA + 0x10_0000).into();
            machine.ee.regs.gpr[2][0] = 5000;
        });
        (machine.stats(), machine.ee.regs)
    });
    assert_eq!([1, 3].map(|number| compiled.1.gpr[number][0]), [(DATA + 0x10_0000).into(), 4999]);
    assert_eq!(reference, compiled);
}

proptest! {
    #![proptest_config(seeded(200))]

    /// Five lines compete for each of two sets, by way of four mirrors.
    #[test]
    fn both_engines_miss_the_cache_alike(
        accesses in prop::collection::vec((prop::sample::select(&[Lw, Lw, Sw, Sw, Cache][..]), 1..5u32, 0..5i32, 0..2i32), 1..16),
        watch in Watch::any(),
    ) {
        let invalidate = CacheOp::DataHitInvalidate as u32;
        let access = |&(op, base, page, line)| i(op, if op == Cache { invalidate } else { 8 }, base, 4096 * page + 64 * line);
        let mut body: Vec<_> = accesses.iter().map(access).collect();
        // Register 10 gathers the tags of both sets.
        for index in [0, 1, 64, 65] {
            body.extend([i(Cache, CacheOp::DataIndexLoadTag as u32, 0, index), r(Mfc0, TAG_LO as u32, 0, 9)]);
            body.extend([r(Addu, 10, 10, 10), r(Subu, 10, 10, 9)]);
        }
        let code = [&body[..], &[i(Addiu, 17, 17, -1), i(Bne, 0, 17, -(body.len() as i32) - 2), i(Addiu, 8, 8, 1)]].concat();
        let [reference, compiled] = [Engine::Interpreter, Engine::Jit].map(|engine| {
            let (mut machine, _) = run_hot_on(engine, &code, |machine| {
                watch.start(machine);
                for (base, mirror) in (1..).zip([0, 0x2000_0000, 0x8000_0000, 0x3000_0000]) {
                    machine.ee.regs.set32(Gpr::from_bits(base), mirror | DATA);
                }
                machine.ee.regs.gpr[17][0] = 80;
            });
            let report = Watch::report(&mut machine);
            (machine.stats(), machine.ee.regs, report)
        });
        prop_assert_eq!(reference.1.gpr[17][0], 0);
        prop_assert_eq!(reference, compiled);
    }

    /// Five functions compete for each of two sets. The first and the last also share their entries among the known
    /// lines. Each is a block of up to five lines.
    #[test]
    fn both_engines_fetch_code_alike(
        calls in prop::collection::vec((prop::sample::select(&[1, 2, 3, 4, 9][..]), 0..2usize), 1..12),
        lines in prop::array::uniform10(0..4usize),
        watch in Watch::any(),
    ) {
        const LINE_WORDS: usize = LINE_BYTES as usize / 4;
        let start_of = |&(way, line): &(usize, usize)| (way * INSTRUCTION_SETS + line) * LINE_WORDS;
        let mut code: Vec<_> = calls.iter().flat_map(|call| [jump(Jal, start_of(call)), NOP]).collect();
        code.extend([i(Addiu, 17, 17, -1), i(Bne, 0, 17, -(code.len() as i32) - 2), NOP, r(Break, 0, 0, 0)]);
        code.resize(start_of(&(10, 0)), NOP);
        for &(way, _) in &calls {
            code[start_of(&(way, 1 + lines[way]))] = r(Jr, 0, Gpr::RA.index() as u32, 0);
        }
        let [reference, compiled] = [Engine::Interpreter, Engine::Jit].map(|engine| {
            let (mut machine, _) = run_hot_on(engine, &code, |machine| {
                watch.start(machine);
                machine.ee.regs.gpr[17][0] = 80;
            });
            let report = Watch::report(&mut machine);
            (machine.stats(), machine.ee.caches.instruction_misses, report)
        });
        prop_assert_eq!(reference, compiled);
    }
}

/// Each is run on the same operands in a region of its own, and all that it can write is stored.
#[test]
fn each_compiled_multimedia_instruction_equals_the_reference() {
    const TURNS: usize = 1024;
    const EDGES: [u32; 8] = [0, 1, u32::MAX, 0x7FFF_FFFF, 0x8000_0000, 0x7FFF, 0xFFFF_8000, 0x00FF_FFFF];
    let shape = |bits: u32| match bits.wrapping_mul(0x9E37_79B9) >> 26 {
        edge @ 0..16 => EDGES[edge as usize % EDGES.len()],
        shift @ 32.. => (bits as i32 >> (shift - 32)) as u32,
        _ => bits,
    };
    let data: Vec<u32> = crate::testing::operands().map(shape).take(4 * TURNS + 16).collect();
    let results = DATA + 32 * TURNS as u32;
    for row in
        ROWS.iter().filter(|row| matches!(row.unit, Unit::Mmi | Unit::MultiplyWide | Unit::ShiftAmount))
    {
        let operands = 1 << 21 | 2 << 16 | 3 << 11 | 5 << 6;
        let mut body: Vec<_> = (1..=3).map(|number| i(Lq, number, 16, 16 * number as i32)).collect();
        body.extend([r(Mtsa, 0, 3, 0), row.pattern | operands & !row.mask]);
        body.extend([r(Pmfhi, 4, 0, 0), r(Pmflo, 5, 0, 0), r(Mfsa, 6, 0, 0)]);
        body.extend((0..4).map(|place| i(Sq, 3 + place, 18, 16 * place as i32)));
        body.extend([i(Addiu, 18, 18, 64), i(Addiu, 16, 16, 16), i(Addiu, 17, 17, -1)]);
        body.extend([i(Bne, 0, 17, -(body.len() as i32) - 1), NOP]);
        let [reference, compiled] = [Engine::Interpreter, Engine::Jit].map(|engine| {
            let (machine, _) = run_on(engine, &body, |machine| {
                machine.board.devices.memory.write_at(DATA, &data);
                let registers = &mut machine.ee.regs.gpr;
                [registers[16][0], registers[17][0], registers[18][0]] =
                    [DATA.into(), TURNS as u64, results.into()];
            });
            assert_eq!(machine.ee.regs.gpr[17][0], 0, "{}", row.mnemonic);
            machine.board.devices.memory.bytes_at(results, 64 * TURNS).to_vec()
        });
        assert!(reference == compiled, "{}", row.mnemonic);
    }
}

/// Operands with every length of mantissa, so that the lost carry, the guard bit and the divider's tables all show.
#[test]
fn compiled_arithmetic_equals_the_reference_on_many_operands() {
    const VALUES: usize = 1 << 17;
    let data: Vec<u32> = crate::testing::operands().take(VALUES).collect();
    let vector = |function: u32, fd: u32| 0x4BE2_0800 | fd << 6 | function;
    let (vadd, vmul) = (0x28, 0x2A);
    let mut body = vec![i(Lqc2, 1, 16, 0), i(Lqc2, 2, 16, 16), i(Lwc1, 1, 16, 0), i(Lwc1, 2, 16, 16)];
    body.extend([vector(vadd, 3), vector(vmul, 4), i(Sqc2, 3, 18, 0), i(Sqc2, 4, 18, 16)]);
    for (place, op) in (8..).zip([AddS, MulS, DivS, SqrtS, RsqrtS]) {
        body.extend([f(op, 3, if op == SqrtS { 0 } else { 1 }, 2), i(Swc1, 3, 18, 4 * place)]);
    }
    // A sum of squares, and then of what may be negative.
    body.extend([
        f(MulS, 4, 1, 1),
        f(MulaS, 0, 2, 2),
        f(MaddS, 5, 1, 1),
        f(AddS, 5, 5, 4),
        i(Swc1, 5, 18, 52),
    ]);
    body.extend([i(Lwc1, 4, 16, 4), f(AddS, 5, 5, 4)]);
    body.extend([f(MulS, 6, 1, 1), f(MulS, 7, 6, 2), f(AddS, 6, 6, 7), f(AddS, 5, 5, 6), i(Swc1, 5, 18, 56)]);
    body.extend([
        r(Cfc1, 31, 0, 1),
        i(Sw, 1, 18, 60),
        i(Addiu, 18, 18, 64),
        i(Addiu, 16, 16, 16),
        i(Addiu, 17, 17, -1),
    ]);
    body.extend([i(Bne, 0, 17, -(body.len() as i32) - 1), NOP]);
    let results = DATA + 8 * VALUES as u32;
    let [reference, compiled] = [Engine::Interpreter, Engine::Jit].map(|engine| {
        let (machine, _) = run_on(engine, &body, |machine| {
            // The second time round, the divider's tables are filled.
            machine.board.devices.memory.write_at(DATA, &data.repeat(2));
            let registers = &mut machine.ee.regs.gpr;
            [registers[16][0], registers[17][0], registers[18][0]] =
                [DATA.into(), VALUES as u64 / 2 - 1, results.into()];
        });
        assert_eq!(machine.ee.regs.gpr[17][0], 0);
        machine.board.devices.memory.bytes_at(results, 32 * VALUES).to_vec()
    });
    let first_wrong = reference.chunks(64).zip(compiled.chunks(64)).position(|(a, b)| a != b);
    assert_eq!(first_wrong.map(|iteration| &data[4 * iteration % VALUES..][..8]), None);
}
