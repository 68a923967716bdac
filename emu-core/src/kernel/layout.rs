//! The kernel's part of memory.

use ps2_hw::ee::{Gpr, Op, Word};

use crate::memory::{Memory, RAM_BYTES};

/// Guest functions that the kernel calls return here, to a SYSCALL that it knows by its address.
pub const RETURN: u32 = 0x8000_1000;
/// A routine for each call number, which makes the kernel's own version of the call.
const ROUTINES: u32 = 0x8000_2000;
const ROUTINE_BYTES: u32 = 16;
/// The address of each call's routine. Programs replace entries, and search memory for the table.
const SYSCALL_TABLE: u32 = 0x8001_4F40;
pub const SYSCALLS: u32 = 0x100;
pub const HANDLER_STACK: u32 = 0x0008_1FC0;
/// Where the main thread's stack ends, unless it says otherwise.
pub const STACK_TOP: u32 = RAM_BYTES - 0x1000;
/// The room that the kernel keeps at the top of each stack for the thread's registers.
pub const CONTEXT_BYTES: u32 = 0x2A0;

pub fn routine(number: u32) -> u32 {
    ROUTINES + ROUTINE_BYTES * number
}

pub fn is_in_routine(pc: u32) -> bool {
    (ROUTINES..routine(SYSCALLS)).contains(&pc)
}

/// SetSyscall does not check its number, and programs use that to patch the kernel.
pub fn table_entry(number: u32) -> u32 {
    SYSCALL_TABLE.wrapping_add(number.wrapping_mul(4))
}

pub fn install(memory: &mut Memory) {
    let word = |op: Op| Word::from_bits(op.row().pattern);
    let (syscall, back) = (word(Op::Syscall).into_bits(), word(Op::Jr).with_rs(Gpr::RA).into_bits());
    memory.write_at(RETURN, &[syscall]);
    for number in 0..SYSCALLS {
        let load_number = word(Op::Addiu).with_rt(Gpr::V1).into_bits() | number;
        memory.write_at(routine(number), &[load_number, syscall, back, 0]);
        memory.write_at(table_entry(number), &[routine(number)]);
    }
}
