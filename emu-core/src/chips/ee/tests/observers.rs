//! What compiled code shows the profiler and the checks.

use ps2_hw::ee::{Gpr, Op::*};

use super::*;
use crate::chips::ee::MISS;
use crate::testing::seeded;
use crate::tools::check::{Finding, Hazard, Site};

#[test]
fn compiled_code_counts_each_run_call_and_miss_for_the_profiler() {
    const RA: u32 = 31;
    const LAPS: u64 = 500;
    // The function loads from a new line each time.
    let function = [i(Lw, 2, 1, 0), r(Jr, 0, RA, 0), i(Addiu, 1, 1, 64)];
    let main = [jump(Jal, 2), i(Addiu, 3, 3, -1), i(Bgtz, 0, 3, -3), NOP];
    let code = [&[jump(J, 5), NOP], &function[..], &main].concat();
    let (mut machine, _) = run_hot_on(Engine::Jit, &code, |machine| {
        machine.start_profile();
        machine.ee.regs.gpr[1][0] = DATA.into();
        machine.ee.regs.gpr[3][0] = LAPS;
    });
    let profile = machine.finish_profile().unwrap();
    let load = profile.instructions.iter().find(|cost| cost.pc == CODE + 8).unwrap();
    assert_eq!([load.runs, load.calls, load.data_misses], [LAPS; 3]);
    assert!(load.busy >= MISS * LAPS, "{load:?}");
}

#[test]
fn a_loop_that_waits_for_a_flag_is_not_busy_though_it_is_compiled() {
    const RA: u32 = 31;
    let read_flag = [r(Jr, 0, RA, 0), i(Lw, 2, 1, 0)];
    let code = [&[jump(J, 4), NOP], &read_flag[..], &[jump(Jal, 2), NOP, i(Beq, 0, 2, -3), NOP]].concat();
    let mut machine = load(Engine::Jit, &code);
    machine.ee.regs.gpr[1][0] = DATA.into();
    machine.start_profile();
    assert_eq!(machine.run(&mut Nobody), Stop::Vblank);
    assert_eq!(machine.compiled_blocks().is_some_and(|blocks| blocks.ee > 0), host_runs_compiled_code());
    let busy: u64 = machine.finish_profile().unwrap().instructions.iter().map(|cost| cost.busy.0).sum();
    assert!(busy < 1000, "{busy}");
}

#[test]
fn compiled_code_shows_the_checks_a_load_that_hits_a_stale_line() {
    const LAPS: u64 = 200;
    // The line is cached, and then memory changes behind its back in each lap.
    let lap = [i(Sw, 3, 2, 0), i(Lw, 4, 1, 0), i(Addiu, 3, 3, -1), i(Bgtz, 0, 3, -4), NOP];
    let (machine, _) = run_hot_on(Engine::Jit, &[&[i(Lw, 4, 1, 0)], &lap[..]].concat(), |machine| {
        machine.start_checks();
        machine.ee.regs.set32(Gpr::from_bits(1), DATA);
        machine.ee.regs.set32(Gpr::from_bits(2), 0x2000_0000 | DATA);
        machine.ee.regs.gpr[3][0] = LAPS;
    });
    let [finding] = &machine.findings()[..] else { panic!("{:?}", machine.findings()) };
    assert!(matches!(finding.site, Site::Ee { pc } if pc == CODE + 8), "{finding:?}");
    assert_eq!(finding.count, LAPS);
}

/// What the checks find in `code`, on which the engines must agree. Registers from 1 on start as `inputs`.
fn findings_of(code: &[u32], inputs: &[u32]) -> Vec<Finding> {
    let [reference, compiled] = [Engine::Interpreter, Engine::Jit].map(|engine| {
        let (machine, _) = run_hot_on(engine, code, |machine| {
            machine.start_checks();
            (1..)
                .zip(inputs)
                .for_each(|(number, &value)| machine.ee.regs.set32(Gpr::from_bits(number), value));
        });
        machine.findings()
    });
    assert_eq!(format!("{reference:#?}"), format!("{compiled:#?}"));
    compiled
}

#[test]
fn a_compiled_store_races_with_a_transfer_only_if_it_comes_before_the_read() {
    const TO_SCRATCHPAD_CHANNEL: u32 = 0x1000_D400;
    const QUADWORDS: u32 = 1000;
    let kick = [i(Sw, 1, 2, 0x10), i(Sw, 3, 2, 0x20), i(Sw, 4, 2, 0)];
    // The stores go down through the buffer, as the channel comes up.
    let lap = [i(Addiu, 5, 5, -16), i(Sw, 4, 5, 0), i(Addiu, 3, 3, -1), i(Bgtz, 0, 3, -4), NOP];
    let end = 0x2000_0000 | (DATA + 16 * QUADWORDS);
    let findings =
        findings_of(&[&kick[..], &lap].concat(), &[DATA, TO_SCRATCHPAD_CHANNEL, QUADWORDS, 0x100, end]);
    let [finding] = &findings[..] else { panic!("{findings:?}") };
    assert_eq!((finding.hazard, &finding.site), (Hazard::BufferInFlight, &Site::Ee { pc: CODE + 16 }));
}

proptest! {
    #![proptest_config(seeded(200))]

    /// A function loads and stores in lines that compete for two sets, and in its last laps may go behind the
    /// cache. At the end, uncached loads show which bytes are dirty and who stored them; and cached ones, what the
    /// cache holds.
    #[test]
    fn the_journal_leaves_the_checks_knowing_what_the_interpreter_does(
        accesses in prop::collection::vec(
            (
                prop::sample::select(&[Lw, Sb, Sh, Sw, Sd, Sq, Swl, Swr, Sdl, Sdr][..]),
                prop_oneof![6 => Just(1), 1 => 8..10u32],
                0..4i32,
                0..128i32,
            ),
            1..16,
        ),
    ) {
        const RA: u32 = 31;
        let access = |&(op, base, page, byte)| {
            let alignment = match op { Sh => 2, Lw | Sw => 4, Sd => 8, _ => 1 };
            i(op, if op == Lw { 7 } else { 5 }, base, 4096 * page + byte / alignment * alignment)
        };
        let last_store = i(Sb, 5, 1, 128);
        let function: Vec<_> = accesses.iter().map(access).chain([r(Jr, 0, RA, 0), last_store]).collect();
        let switch_late = [i(Addiu, 15, 4, -3), r(Movz, 8, 2, 15), r(Movz, 9, 3, 15)];
        let laps = [&switch_late[..], &[jump(Jal, 2), r(Daddu, 5, 5, 6), i(Addiu, 4, 4, -1), i(Bgtz, 0, 4, -7), NOP]].concat();
        let places = || (0..4).flat_map(|page| (0..132).step_by(4).map(move |byte| 4096 * page + byte));
        let looks = places().flat_map(|place| [i(Lw, 7, 2, place), i(Sw, 0, 2, place)]);
        let code = [&[jump(J, 2 + function.len()), NOP], &function[..], &laps].concat();
        let code: Vec<_> = code.into_iter().chain(looks).chain(places().map(|place| i(Lw, 7, 1, place))).collect();
        let inputs = [DATA, 0x2000_0000 | DATA, 0x3000_0000 | DATA, 300, 0, 0x0101_0101, 0, DATA, DATA];
        let findings = findings_of(&code, &inputs);
        let last_store = Site::Ee { pc: CODE + 4 * (1 + function.len() as u32) };
        prop_assert!(findings.iter().filter_map(|finding| finding.related.as_ref()).any(|(_, site)| *site == last_store));
    }
}
