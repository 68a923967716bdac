//! Running the IOP for a slice of time: its kernel's work and its modules' code, in turn.

use super::board::Board;
use super::cpu::Trap;
use super::kernel::System;
use super::{Iop, IopJit, Outside};
use crate::Cycles;

/// How far it may run ahead of the EE. What the EE sends can be seen this much late.
const SLICE: Cycles = Cycles(16_384);
/// In instructions. No longer loop is taken for polling.
const LONGEST_POLLING_LOOP: usize = 16;

/// What the IOP is plugged into. A debugger needs the whole console between two instructions, so the IOP is borrowed
/// from this a step at a time.
pub(crate) trait Socket {
    fn iop(&mut self) -> &mut Iop;

    fn parts(&mut self) -> (&mut Iop, Outside<'_>);

    fn iop_and_jit(&mut self) -> (&mut Iop, Option<&mut IopJit>);

    fn is_watched(&self) -> bool;

    /// Called before each of a module's instructions, while it is watched.
    fn show_instruction(&mut self);
}

fn system(socket: &mut impl Socket) -> System<'_> {
    let (iop, outside) = socket.parts();
    iop.system(outside)
}

/// The earliest start of a slice in which an IOP whose clock reads `clock` can do anything.
pub(super) fn earliest_start(clock: Cycles) -> Cycles {
    clock + Cycles(1) - SLICE
}

/// Runs from `now` for a slice, or until it has nothing to do.
pub(crate) fn run(socket: &mut impl Socket, now: Cycles) {
    let iop = socket.iop();
    iop.advance_to(now);
    if iop.reboot_ends.is_some() {
        iop.boot();
    }
    let (start, end) = (iop.board.now, now + SLICE);
    let mut is_polling = false;
    loop {
        let mut system = system(socket);
        if system.board.now >= end || system.kernel.wants_reboot {
            break;
        }
        let has_interrupted = system.attend();
        if system.has_code_to_run() {
            system.board.deadline = end.min(system.kernel.next_event(system.board));
            is_polling = run_code(socket, end);
        } else if !has_interrupted {
            break;
        }
    }
    let (iop, outside) = socket.parts();
    if let Some(part) = iop.board.missing.take() {
        outside.notices.missing(part);
    }
    iop.is_polling = is_polling;
    iop.busy += iop.board.now - start;
    if iop.kernel.wants_reboot {
        iop.begin_reboot();
    }
}

/// Runs the processor to the board's deadline, or its next trap. Returns whether it has been found to be polling.
fn run_code(socket: &mut impl Socket, end: Cycles) -> bool {
    let ran = run_to_deadline(socket).and_then(|()| {
        let Iop { board, kernel, .. } = socket.iop();
        // Only code that has kept the processor to the end of the slice is worth the look.
        if board.deadline < end {
            return Ok(false);
        }
        board.deadline = kernel.next_event(board);
        is_polling(socket)
    });
    match ran {
        Ok(is_polling) => return is_polling,
        Err(Trap::Syscall(code)) => system(socket).run_routine(code),
        Err(Trap::Fault(code, detail)) => system(socket).take_fault(code, detail),
    }
    false
}

fn run_to_deadline(socket: &mut impl Socket) -> Result<(), Trap> {
    if !socket.is_watched() {
        let (Iop { cpu, board, .. }, jit) = socket.iop_and_jit();
        return cpu.run(board, jit);
    }
    let has_time = |board: &Board| board.now < board.deadline;
    while has_time(&socket.iop().board) {
        step(socket)?;
    }
    Ok(())
}

fn step(socket: &mut impl Socket) -> Result<(), Trap> {
    if socket.is_watched() && !socket.iop().is_in_kernel() {
        socket.show_instruction();
    }
    let Iop { cpu, board, .. } = socket.iop();
    cpu.step(board)
}

/// Runs a few instructions. Returns whether they are a loop that only an interrupt or a transfer can end.
fn is_polling(socket: &mut impl Socket) -> Result<bool, Trap> {
    let before = socket.iop().cpu.clone();
    socket.iop().board.has_side_effect = false;
    for _ in 0..LONGEST_POLLING_LOOP {
        step(socket)?;
        let Iop { cpu, board, .. } = socket.iop();
        if board.has_side_effect || board.now >= board.deadline {
            break;
        }
        if cpu.pc == before.pc {
            return Ok(*cpu == before);
        }
    }
    Ok(false)
}
