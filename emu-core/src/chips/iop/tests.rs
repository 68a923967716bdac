//! Modules that are put together by hand, so that no compiler is needed.

use object::elf;
use proptest::prelude::*;

use crate::base::program::irx::{IMPORT_MAGIC, Irx, IrxError};
use crate::testing::seeded;
use crate::{Cycles, Host, Machine, Options, Program, Ram, Standstill, Stop};

const JR_RA: u32 = 0x03E0_0008;
const NOP: u32 = 0;
const LUI_A0: u32 = 0x3C04_0000;
const ADDIU_A0_A0: u32 = 0x2484_0000;
const ADDIU_ZERO_ZERO: u32 = 0x2400_0000;
const J: u32 = 0x0800_0000;
const LW_A0_AT_1: u32 = 0x8C04_0001;
const PUTS: u32 = 7;

fn words_of(text: &[u8]) -> Vec<u32> {
    text.as_chunks().0.iter().map(|&bytes| u32::from_le_bytes(bytes)).collect()
}

/// An IRX file with no name, which starts at the first word of `image`.
fn irx(image: &[u32], relocations: &[(u32, u32)]) -> Vec<u8> {
    const DESCRIPTION: u32 = 52 + 2 * 32 + 40;
    const IMAGE: u32 = DESCRIPTION + 28;
    let image_bytes = size_of_val(image) as u32;
    let relocation_bytes = size_of_val(relocations) as u32;
    let identity = words_of(b"\x7fELF\x01\x01\x01\0\0\0\0\0\0\0\0\0");
    let header = [0x0008_FF80, 1, 0, 52, 52 + 2 * 32, 0, 0x0020_0034, 0x0028_0002, 1];
    let describing = [0x7000_0080, DESCRIPTION, 0, 0, 28, 0, 4, 4];
    let loading = [1, IMAGE, 0, 0, image_bytes, image_bytes, 7, 16];
    let section = [0, 9, 0, 0, IMAGE + image_bytes, relocation_bytes, 0, 0, 4, 8];
    let description = [u32::MAX, 0, 0, image_bytes, 0, 0, 0];
    let relocations: Vec<_> = relocations.iter().flat_map(|&(offset, kind)| [offset, kind]).collect();
    let parts = [&identity[..], &header, &describing, &loading, &section, &description, image, &relocations];
    parts.concat().into_iter().flat_map(u32::to_le_bytes).collect()
}

/// A module that ends by jumping to a function of `library`, with a text as its argument.
fn caller(library: &[u8; 8], ordinal: u32) -> Vec<u8> {
    const STUB: u32 = 36;
    const TEXT: u32 = 52;
    let code = [LUI_A0, ADDIU_A0_A0 | TEXT, J | (STUB / 4), NOP];
    let table =
        [&[IMPORT_MAGIC, 0, 0x0102][..], &words_of(library), &[JR_RA, ADDIU_ZERO_ZERO | ordinal, 0, 0]];
    let image = [&code[..], &table.concat(), &words_of(b"linked\n\0")].concat();
    irx(&image, &[(0, elf::R_MIPS_HI16.0), (4, elf::R_MIPS_LO16.0), (8, elf::R_MIPS_26.0)])
}

#[derive(Default)]
struct Transcript(String);

impl Host for Transcript {
    fn console(&mut self, text: &[u8]) {
        self.0 += &String::from_utf8_lossy(text);
    }

    fn notice(&mut self, message: &str) {
        self.0 += message;
    }
}

/// Runs a module alone, to its end or the first vertical blank.
fn run(file: &[u8]) -> (Machine, Stop, String) {
    let mut machine = Machine::new(&Program::parse_for(file, Ram::Retail).unwrap(), &Options::default());
    let mut transcript = Transcript::default();
    loop {
        match machine.run(&mut transcript) {
            Stop::Printed => {}
            stop => return (machine, stop, transcript.0),
        }
    }
}

fn relocated(image: &[u32], relocations: &[(u32, u32)], base: u32) -> Result<Vec<u32>, IrxError> {
    Ok(words_of(&Irx::parse(&irx(image, relocations))?.relocated(base)?))
}

#[test]
fn a_module_is_relocated_linked_and_run() {
    let (machine, _, text) = run(&caller(b"stdio\0\0\0", PUTS));
    assert_eq!((text.trim(), machine.standstill()), ("linked", Some(Standstill::Finished)));
}

#[test]
fn a_block_that_arrives_during_a_long_routine_is_taken_after_it() {
    let (mut machine, ..) = run(&caller(b"stdio\0\0\0", PUTS));
    let start = machine.ee.now;
    let end = start + Cycles::micros(1000);
    let devices = &mut machine.board.devices;
    devices.iop.board.now = end;
    devices.iop.sif_mut().from_ee.push(super::Block::default(), start);
    devices.schedule_iop();
    // The steps are counted, so that the test fails if time stands still.
    (0..50).for_each(|_| _ = machine.advance(&mut Transcript::default()));
    assert!(machine.ee.now > end);
    assert_eq!(machine.board.devices.iop.sif().from_ee.len(), 0);
}

#[test]
fn a_library_that_nothing_exports_is_named() {
    let (_, stop, text) = run(&caller(b"nosuch\0\0", 4));
    assert_eq!(stop, Stop::Exit(125));
    assert!(text.contains("nosuch"), "{text}");
}

#[test]
fn a_high_half_is_rounded_up_when_its_low_half_turns_negative() {
    let relocations = [(0, elf::R_MIPS_HI16.0), (4, elf::R_MIPS_LO16.0), (8, elf::R_MIPS_32.0)];
    let image = relocated(&[LUI_A0, ADDIU_A0_A0 | 0x7F00, 0x10], &relocations, 0x1_0200);
    assert_eq!(image, Ok(vec![LUI_A0 | 2, ADDIU_A0_A0 | 0x8100, 0x1_0210]));
}

#[test]
fn chained_high_halves_all_get_the_one_address() {
    let image = relocated(&[LUI_A0 | 2, NOP, LUI_A0], &[(0, 250), (0x7F00, 251)], 0x1_0200);
    assert_eq!(image, Ok(vec![LUI_A0 | 2, NOP, LUI_A0 | 2]));
}

#[test]
fn bad_relocations_are_refused_with_their_place() {
    let error = |relocation| relocated(&[NOP, NOP], &[relocation], 0).unwrap_err();
    assert_eq!(error((8, elf::R_MIPS_32.0)), IrxError::Outside { part: "relocation", offset: 8, bytes: 8 });
    assert_eq!(error((4, 99)), IrxError::UnknownRelocation { offset: 4, kind: 99 });
    assert_eq!(error((4, elf::R_MIPS_HI16.0)), IrxError::Unpaired(4));
}

#[test]
fn a_module_that_is_cut_short_anywhere_is_refused() {
    let file = caller(b"stdio\0\0\0", PUTS);
    for length in 18..file.len() {
        assert!(matches!(Irx::parse(&file[..length]), Err(IrxError::CutShort { .. })), "{length}");
    }
}

#[test]
fn a_module_that_spins_lets_time_pass_and_is_found() {
    let (machine, stop, _) = run(&irx(&[J, NOP], &[(0, elf::R_MIPS_26.0)]));
    assert_eq!(stop, Stop::Vblank);
    let activity = machine.activity().iter().map(ToString::to_string).collect::<String>();
    assert!(activity.contains("start function is running"), "{activity}");
}

#[test]
fn a_fault_ends_a_lone_module_as_a_crash() {
    let (_, stop, _) = run(&irx(&[LW_A0_AT_1, JR_RA, NOP], &[]));
    assert!(matches!(stop, Stop::Crash(crash) if crash.is_on_iop), "{stop:?}");
}

#[test]
fn a_snapshot_holds_the_iop() {
    let program = Program::parse_for(&caller(b"stdio\0\0\0", PUTS), Ram::Retail).unwrap();
    let mut machine = Machine::new(&program, &Options::default());
    let snapshot = machine.snapshot();
    for _ in 0..2 {
        let mut transcript = Transcript::default();
        while machine.run(&mut transcript) == Stop::Printed {}
        assert_eq!(transcript.0.trim(), "linked");
        machine.restore(&snapshot);
    }
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn a_damaged_module_is_refused_or_runs_the_same_twice(place: prop::sample::Index, byte: u8) {
        let mut file = caller(b"stdio\0\0\0", PUTS);
        *place.get_mut(&mut file) = byte;
        if Program::parse_for(&file, Ram::Retail).is_ok() {
            let [first, second] = [(); 2].map(|()| run(&file)).map(|(machine, stop, text)| (machine.stats(), stop, text));
            prop_assert_eq!(first, second);
        }
    }
}
