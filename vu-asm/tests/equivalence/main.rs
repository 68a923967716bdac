//! Scheduled code does what its source says, and takes the cycles that the listing says, on the emulator's
//! VU.

mod generate;
mod library;

use emu_core::vu::{Signal, Vu, VuId};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use ps2_hw::vu::{Fields, LOWER, Lower, Pipe, Row, UPPER};
use vu_asm::{Assembly, Options, assemble};

fn loaded(assembly: &Assembly, memory: &[u128]) -> Vu {
    let mut vu = Vu::new(VuId::Vu1);
    vu.load(0, assembly.bytes().as_chunks().0.iter().map(|&bytes| u64::from_le_bytes(bytes)));
    vu.data_mut().copy_from_slice(memory);
    vu
}

/// Data memory as the GIF would find it at each XGKICK, with the packet's address, and at each end.
fn observe(assembly: &Assembly, memory: &[u128], top: u16, runs: usize) -> Vec<(Signal, Vec<u128>)> {
    let (mut vu, mut seen) = (loaded(assembly, memory), Vec::new());
    vu.regs.top = top;
    for _ in 0..runs {
        vu.start(vu.pc(), vu.now());
        for _ in 0..100_000 {
            seen.extend(vu.step().map(|signal| (signal, vu.data().to_vec())));
            if !vu.is_running() {
                break;
            }
        }
        assert!(!vu.is_running(), "the program never ends:\n{}", assembly.listing());
    }
    seen
}

/// Mostly modest floats, so that results stay telling, with some zeros and some arbitrary bits.
fn memory(mut seed: u64) -> Vec<u128> {
    let mut word = || {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        let bits = (seed >> 32) as u32;
        match seed >> 27 & 31 {
            0 => 0,
            1 => bits,
            _ => (bits as i32 as f32 / 1e9).to_bits(),
        }
    };
    (0..1024).map(|_| (0..4).fold(0, |quadword, _| quadword << 32 | u128::from(word()))).collect()
}

fn config(cases: u32) -> ProptestConfig {
    // PROPTEST_CASES asks for a longer run.
    let usual = ProptestConfig::default();
    let cases = if std::env::var_os("PROPTEST_CASES").is_some() { usual.cases } else { cases };
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..usual }
}

fn compare(
    program: &generate::Program,
    text: &str,
    options: &Options,
    seed: u64,
) -> Result<(), TestCaseError> {
    let scheduled = match assemble("random.vcl", text, options) {
        Err(error) if text.starts_with(".init") && error.to_string().contains("out of") => return Ok(()),
        result => result.unwrap(),
    };
    let plain = assemble("random.vsm", &program.vsm(), &Options::default()).unwrap();
    for memory in [seed, !seed].map(memory) {
        let [got, expected] =
            [&scheduled, &plain].map(|assembly| observe(assembly, &memory, seed as u16, program.runs()));
        prop_assert!(got == expected, "{text}\n\n{}", scheduled.listing());
    }
    Ok(())
}

proptest! {
    #![proptest_config(config(2000))]

    #[test]
    fn scheduled_programs_leave_the_same_memory_and_packets(program in generate::program(), seed: u64) {
        compare(&program, &program.vcl(), &Options::default(), seed)?;
    }
}

proptest! {
    #![proptest_config(config(200))]

    #[test]
    fn programs_short_of_registers_do_too(program in generate::program(), floats in 6..12, seed: u64) {
        let text = format!(".init_vf vf01-vf{floats:02}\n.init_vi vi01-vi11\n{}", program.vcl());
        compare(&program, &text, &Options::default(), seed)?;
    }

    #[test]
    fn unscheduled_programs_do_too(program in generate::program(), seed: u64) {
        let mut options = Options::default();
        options.schedule = false;
        compare(&program, &program.vcl(), &options, seed)?;
    }

    #[test]
    fn the_listing_gives_the_cycle_at_which_the_vu_issues_each_pair(pairs in prop::collection::vec(straight_pair(), 1..40)) {
        let assembly = assemble("straight.vsm", &pairs.join("\n"), &Options::default()).unwrap();
        let mut vu = loaded(&assembly, &memory(0));
        vu.start(0, vu.now());
        for row in assembly.listing().lines().skip(1).take(pairs.len()) {
            vu.step();
            let cycle: u64 = row.split_whitespace().nth(3).unwrap().parse().unwrap();
            prop_assert_eq!(vu.now().0, cycle + 1, "{}", assembly.listing());
        }
    }
}

/// Any pair that does not leave the VU or branch, on few registers so that they often meet.
fn straight_pair() -> impl Strategy<Value = String> {
    let half = |rows: &'static [Row]| {
        let rows: Vec<_> =
            rows.iter().filter(|row| !matches!(row.pipe, Pipe::Branch | Pipe::Xgkick)).collect();
        (prop::sample::select(rows), any::<u32>(), 1..16_u8).prop_map(|(row, noise, dest)| {
            let slots = row.operands.iter().filter_map(|operand| operand.slot());
            let word = slots.fold(row.bits, |word, slot| word | noise & slot.encode(3));
            let is_scalar = row.mnemonic.starts_with("ilw");
            let dest = Fields::from_bits(if is_scalar { 1 << (dest % 4) } else { dest });
            row.display(Lower::from_bits(word).with_dest(dest).into_bits()).to_string()
        })
    };
    (half(UPPER), half(LOWER)).prop_map(|(upper, lower)| format!("{upper} {lower}"))
}
