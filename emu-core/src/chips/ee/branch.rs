//! Branches and jumps.

use ps2_hw::ee::{Gpr, Op};

use super::{Ee, Instruction, Look, Socket};
use crate::Cycles;

/// The condition of BC2T.
fn vu1_is_running(socket: &mut impl Socket, now: Cycles) -> bool {
    socket.catch_up(now);
    socket.scheduler().may_change_at(now);
    socket.datapath().vu1.is_busy(now)
}

impl Ee {
    fn dma_condition(&mut self, socket: &mut impl Socket, branch: &Instruction) -> bool {
        let time = self.time_of(branch);
        let holds = socket.dma_condition(time);
        self.last_look = Some((Look::DmaCondition(holds), time));
        holds
    }

    /// Links, and returns the target if the branch is taken.
    #[inline]
    pub(super) fn branch(&mut self, socket: &mut impl Socket, instruction: &Instruction) -> Option<u32> {
        use Op::*;
        let Instruction { op, word, pc, .. } = *instruction;
        let (rs, rt) = (self.regs.get(word.rs()) as i64, self.regs.get(word.rt()) as i64);
        match op {
            Jal | Bltzal | Bgezal | Bltzall | Bgezall => self.regs.set32(Gpr::RA, pc.wrapping_add(8)),
            Jalr => self.regs.set32(word.rd(), pc.wrapping_add(8)),
            _ => {}
        }
        let taken = match op {
            J | Jal => return Some(word.jump_target(pc)),
            Jr | Jalr => return Some(rs as u32),
            Beq | Beql => rs == rt,
            Bne | Bnel => rs != rt,
            Blez | Blezl => rs <= 0,
            Bgtz | Bgtzl => rs > 0,
            Bltz | Bltzl | Bltzal | Bltzall => rs < 0,
            Bgez | Bgezl | Bgezal | Bgezall => rs >= 0,
            Bc0t | Bc0tl => self.dma_condition(socket, instruction),
            Bc0f | Bc0fl => !self.dma_condition(socket, instruction),
            Bc1t | Bc1tl => self.regs.fpu.fcr31.condition(),
            Bc1f | Bc1fl => !self.regs.fpu.fcr31.condition(),
            Bc2t | Bc2tl => vu1_is_running(socket, self.time_of(instruction)),
            Bc2f | Bc2fl => !vu1_is_running(socket, self.time_of(instruction)),
            _ => unreachable!("{op:?} is no branch"),
        };
        taken.then(|| word.branch_target(pc))
    }
}
