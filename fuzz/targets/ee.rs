//! Random EE code. Registers end up in VU0's memory, where both engines' can be compared.

#![no_main]

use ps2_hw::ee::{Flow, Gpr, Op, Operand, ROWS, Register, Word};
use ps2_hw::vu::control::VU0_DATA;
use xgkick_fuzz::guest::{BASE, COUNTER, DATA, Guest};

const FARTHEST_BRANCH: u32 = 3;

/// An instruction of the row that `choice` picks, with `bits` for its operands, tamed so that it rarely crashes.
fn instruction(choice: u16, bits: u32) -> Option<u32> {
    let row = &ROWS[usize::from(choice) % ROWS.len()];
    let mut word = Word::from_bits(row.pattern | bits & !row.mask);
    if row.operands.contains(&Operand::Memory) {
        word = Word::from_bits(word.into_bits() & !0x8000).with_rs(BASE);
    }
    if row.operands.contains(&Operand::BranchTarget) {
        word = Word::from_bits(word.into_bits() & (!0xffff | FARTHEST_BRANCH));
    }
    let spoils_loop = row.writes(word).any(|it| it == Register::Gpr(BASE) || it == Register::Gpr(COUNTER));
    (!spoils_loop && !matches!(row.flow, Flow::Jump | Flow::JumpRegister)).then_some(word.into_bits())
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let registers = || (0..BASE.into_bits()).map(|number| (Gpr::from_bits(number), u16::from(number)));
    let mut guest = Guest::default();
    guest.data(&input.iter().rev().cycle().take(1024).copied().collect::<Vec<_>>());
    guest.set(BASE, DATA);
    for (register, index) in registers() {
        guest.emit(Op::Lq, register, BASE, 16 * index);
        guest.emit(Op::Lwc1, register, BASE, 4 * index);
        guest.emit(Op::Lqc2, register, BASE, 512 + 16 * index);
    }
    guest.repeat(20, |guest| {
        for &[low, high, ref bits @ ..] in input.as_chunks::<6>().0 {
            guest.word(instruction(u16::from_le_bytes([low, high]), u32::from_le_bytes(*bits)).unwrap_or(0));
        }
        (0..=FARTHEST_BRANCH).for_each(|_| guest.word(0));
    });
    guest.set(BASE, VU0_DATA);
    for (register, index) in registers() {
        guest.emit(Op::Sq, register, BASE, 48 * index);
        guest.emit(Op::Sqc2, register, BASE, 48 * index + 16);
        guest.emit(Op::Swc1, register, BASE, 48 * index + 32);
    }
    xgkick_fuzz::console::run_on_both_engines(&guest.finish());
});
