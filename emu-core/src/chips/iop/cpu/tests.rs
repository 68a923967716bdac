use proptest::prelude::*;
use ps2_hw::ee::Gpr;
use ps2_hw::ee::cop0::ExceptionCode;

use super::opcodes::primary::*;
use super::opcodes::special::*;
use super::{Cpu, Jit, Trap};
use crate::Cycles;
use crate::chips::iop::board::{Board, clocks};
use crate::testing::{host_runs_compiled_code, seeded};

const CODE: u32 = 0x2_0000;
const DATA: u32 = 0x3_0000;
const NOP: u32 = 0;
/// The registers that the tests use: two operands, a result, and a pointer to [`DATA`].
const A: u32 = 4;
const B: u32 = 5;
const RESULT: u32 = 2;
const POINTER: u32 = 6;

fn register_form(function: u8, rd: u32, rs: u32, rt: u32) -> u32 {
    rs << 21 | rt << 16 | rd << 11 | u32::from(function)
}

fn immediate_form(opcode: u8, rt: u32, rs: u32, immediate: i16) -> u32 {
    u32::from(opcode) << 26 | rs << 21 | rt << 16 | u32::from(immediate as u16)
}

struct Rig {
    cpu: Cpu,
    board: Board,
}

impl Rig {
    fn new(code: &[u32], a: u32, b: u32) -> Self {
        let (mut cpu, mut board) = (Cpu::default(), Board::new(Cycles(18_000)));
        board.ram.write_words(CODE, code);
        board.ram.write(DATA, &[0x81, 0x82, 0x83, 0x84, 0x05, 0x06, 0x07, 0x08]);
        cpu.jump(CODE);
        [cpu.gpr[A as usize], cpu.gpr[B as usize], cpu.gpr[POINTER as usize]] = [a, b, DATA];
        Self { cpu, board }
    }

    fn run(mut self, steps: usize) -> Result<Self, (Trap, u32)> {
        for _ in 0..steps {
            self.cpu.step(&mut self.board).map_err(|trap| (trap, self.cpu.pc))?;
        }
        Ok(self)
    }
}

fn after(code: &[u32], a: u32, b: u32) -> Rig {
    Rig::new(code, a, b).run(code.len()).unwrap()
}

fn result_of(code: &[u32], a: u32, b: u32) -> u32 {
    after(code, a, b).cpu.gpr[RESULT as usize]
}

fn trap_of(word: u32, a: u32, b: u32) -> Option<(Trap, u32)> {
    Rig::new(&[word], a, b).run(1).err()
}

#[test]
fn arithmetic_and_shifts_give_known_values() {
    for (function, a, b, expected) in [
        (ADDU, 0xFFFF_FFFF, 2, 1),
        (SUBU, 1, 2, 0xFFFF_FFFF),
        (AND, 0b1100, 0b1010, 0b1000),
        (OR, 0b1100, 0b1010, 0b1110),
        (XOR, 0b1100, 0b1010, 0b0110),
        (NOR, 0xFFFF_0000, 0xFF, 0xFF00),
        (SLT, 0xFFFF_FFFF, 0, 1),
        (SLTU, 0xFFFF_FFFF, 0, 0),
        (SLLV, 33, 1, 2),
        (SRLV, 31, 0x8000_0000, 1),
        (SRAV, 31, 0x8000_0000, 0xFFFF_FFFF),
    ] {
        assert_eq!(result_of(&[register_form(function, RESULT, A, B)], a, b), expected, "{function:#x}");
    }
    for (opcode, a, expected) in [
        (ADDIU, 5, 4),
        (ANDI, 0x1234_5678, 0x5678),
        (ORI, 0, 0xFFFF),
        (XORI, 0x1_00FF, 0x1_FF00),
        (LUI, 0, 0xFFFF_0000),
        (SLTI, 5, 0),
        (SLTIU, 0x1_0000, 1),
    ] {
        assert_eq!(result_of(&[immediate_form(opcode, RESULT, A, -1)], a, 0), expected, "{opcode:#x}");
    }
}

#[test]
fn division_by_zero_and_overflow_give_the_hardwares_values() {
    for (function, a, b, lo, hi) in [
        (DIV, 7, 0, u32::MAX, 7),
        (DIV, -7_i32 as u32, 0, 1, -7_i32 as u32),
        (DIV, 0x8000_0000, u32::MAX, 0x8000_0000, 0),
        (DIV, -7_i32 as u32, 2, -3_i32 as u32, u32::MAX),
        (DIVU, 7, 0, u32::MAX, 7),
        (MULT, u32::MAX, 2, 0xFFFF_FFFE, u32::MAX),
        (MULTU, u32::MAX, 2, 0xFFFF_FFFE, 1),
    ] {
        let cpu = after(&[register_form(function, 0, A, B)], a, b).cpu;
        assert_eq!((cpu.lo, cpu.hi), (lo, hi), "{function:#x} {a:#x} {b:#x}");
    }
}

#[test]
fn a_load_lands_one_instruction_late_unless_that_overwrites_it() {
    let (load, copy) = (immediate_form(LW, A, POINTER, 0), register_form(OR, RESULT, A, 0));
    assert_eq!(result_of(&[load, copy], 7, 0), 7);
    assert_eq!(result_of(&[load, NOP, copy], 7, 0), 0x8483_8281);
    assert_eq!(result_of(&[load, immediate_form(ORI, A, 0, 9), copy], 7, 0), 9);
}

#[test]
fn small_loads_extend_as_they_say() {
    for (opcode, expected) in [(LB, 0xFFFF_FF81), (LBU, 0x81), (LH, 0xFFFF_8281), (LHU, 0x8281)] {
        assert_eq!(result_of(&[immediate_form(opcode, RESULT, POINTER, 0), NOP], 0, 0), expected);
    }
}

#[test]
fn the_delay_slot_runs_whether_or_not_the_branch_is_taken() {
    let add = |amount| immediate_form(ADDIU, RESULT, RESULT, amount);
    let code = [immediate_form(BEQ, B, A, 2), add(1), add(10), add(100)];
    for (b, expected) in [(3, 101), (4, 11)] {
        assert_eq!(Rig::new(&code, 3, b).run(3).unwrap().cpu.gpr[RESULT as usize], expected);
    }
    let cpu = after(&[register_form(JALR, 31, A, 0), NOP], 0x4_0000, 0).cpu;
    assert_eq!((cpu.pc, cpu.get(Gpr::RA)), (0x4_0000, CODE + 8));
}

#[test]
fn a_fault_leaves_the_pc_at_its_instruction() {
    let fault = |code, detail| Some((Trap::Fault(code, detail), CODE));
    let doubleword_add = register_form(0x2D, RESULT, A, B);
    assert_eq!(trap_of(register_form(ADD, RESULT, A, B), 0x7FFF_FFFF, 1), fault(ExceptionCode::Overflow, 0));
    assert_eq!(trap_of(immediate_form(LW, A, POINTER, 2), 0, 0), fault(ExceptionCode::AddressLoad, DATA + 2));
    assert_eq!(
        trap_of(immediate_form(SH, A, POINTER, 1), 0, 0),
        fault(ExceptionCode::AddressStore, DATA + 1)
    );
    assert_eq!(
        trap_of(immediate_form(LW, B, A, 0), 0x100_0000, 0),
        fault(ExceptionCode::BusData, 0x100_0000)
    );
    assert_eq!(trap_of(doubleword_add, 0, 0), fault(ExceptionCode::ReservedInstruction, doubleword_add));
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn unaligned_pairs_move_a_word_at_any_address(offset in 0..4_i16, value: u32) {
        let pair = |left, right, register| {
            [immediate_form(left, register, POINTER, offset + 3), immediate_form(right, register, POINTER, offset)]
        };
        let code = [&pair(SWL, SWR, A)[..], &pair(LWL, LWR, RESULT), &[NOP]].concat();
        let mut expected = Rig::new(&[], 0, 0).board.ram.bytes(DATA, 8).to_vec();
        expected[offset as usize..][..4].copy_from_slice(&value.to_le_bytes());
        let rig = after(&code, value, 0);
        prop_assert_eq!(rig.board.ram.bytes(DATA, 8), expected);
        prop_assert_eq!(rig.cpu.gpr[RESULT as usize], value);
    }
}

/// Any instruction on registers 0 to 7, whose accesses are near one of the pointers in 16 to 18. Some trap, some show a
/// load's delay, and a branch goes a little way forward.
fn any_instruction() -> impl Strategy<Value = u32> {
    let functions =
        [SLL, SRL, SRA, SLLV, SRLV, SRAV, MFHI, MTHI, MFLO, MTLO, MULT, MULTU, DIV, DIVU, SLT, SLTU];
    let functions: Vec<_> = functions.into_iter().chain(ADD..=NOR).collect();
    let accesses: Vec<_> = (LB..=LWR).chain(SB..=SW).chain([SWR]).collect();
    let register = || 0..8u32;
    let pointer = prop_oneof![12 => Just(16), 1 => 17..19u32];
    let offset = prop_oneof![6 => (0..16i16).prop_map(|word| 4 * word), 1 => 0..64i16];
    let regimm = prop::sample::select(&[0, 1, 16, 17][..]);
    prop_oneof![
        8 => (prop::sample::select(functions), [register(), register(), register()], 0..32u32)
            .prop_map(|(function, [rd, rs, rt], sa)| register_form(function, rd, rs, rt) | sa << 6),
        4 => (ADDI..=LUI, register(), register(), any::<i16>()).prop_map(|(op, rt, rs, it)| immediate_form(op, rt, rs, it)),
        5 => (prop::sample::select(accesses), register(), pointer, offset)
            .prop_map(|(op, rt, base, offset)| immediate_form(op, rt, base, offset)),
        2 => (BEQ..=BGTZ, register(), register(), 1..4i16).prop_map(|(op, rt, rs, by)| immediate_form(op, rt, rs, by)),
        1 => (regimm, register(), 1..4i16).prop_map(|(kind, rs, by)| immediate_form(REGIMM, kind, rs, by)),
    ]
}

proptest! {
    #![proptest_config(seeded(400))]

    /// An endless loop calls a function. The pointers lead to data, to the scratchpad and to the function's last words.
    #[test]
    fn both_engines_stop_in_the_same_state(
        [outer, inner] in prop::array::uniform2(prop::collection::vec(any_instruction(), 1..24)),
        registers in prop::array::uniform7(any::<u32>()),
    ) {
        const FUNCTION: u32 = CODE + 0x1000;
        let jump = |opcode: u8, target: u32| u32::from(opcode) << 26 | (target / 4);
        let main = [&[immediate_form(ADDIU, 1, 1, 1)], &outer[..], &[NOP; 3], &[jump(JAL, FUNCTION), NOP, jump(J, CODE), NOP]].concat();
        let keep_link = register_form(ADDU, 20, 31, 0);
        let function = [&[keep_link], &inner[..], &[NOP; 3], &[register_form(JR, 0, 20, 0), NOP]].concat();
        let mut rigs = [(); 2].map(|()| {
            let mut rig = Rig::new(&main, 0, 0);
            rig.board.ram.write_words(FUNCTION, &function);
            rig.cpu.gpr[1..8].copy_from_slice(&registers);
            rig.cpu.gpr[16..19].copy_from_slice(&[0x8000_0000 | DATA, 0x1F80_0000, FUNCTION + 4 * inner.len() as u32]);
            rig
        });
        let mut jit = Jit::default();
        for slice in 1..400 {
            let [reference, compiled] = &mut rigs;
            let [reference, compiled] = [(reference, None), (compiled, Some(&mut jit))].map(|(Rig { cpu, board }, jit)| {
                board.deadline = Cycles(1531 * slice);
                let ending = cpu.run(board, jit);
                let state = (ending, cpu.clone(), board.now, board.ram.bytes(DATA, 64).to_vec());
                if ending.is_err() {
                    cpu.jump(if (CODE..FUNCTION + 0x100).contains(&cpu.pc) { cpu.pc + 4 } else { CODE });
                }
                state
            });
            prop_assert_eq!(reference, compiled);
        }
    }
}

#[test]
fn a_hot_loop_is_compiled_and_is_dropped_when_it_is_overwritten() {
    let add = |amount| immediate_form(ADDIU, RESULT, RESULT, amount);
    let Rig { mut cpu, mut board } = Rig::new(&[add(1), immediate_form(BEQ, 0, 0, -2), NOP], 0, 0);
    let mut jit = Jit::default();
    for amount in [1, 1000] {
        board.ram.write_words(CODE, &[add(amount)]);
        board.deadline = board.now + clocks(3 * 500);
        cpu.run(&mut board, Some(&mut jit)).unwrap();
    }
    assert_eq!((cpu.gpr[RESULT as usize], jit.has_compiled()), (500_500, host_runs_compiled_code()));
}
