//! The start and the end of a block.

use dynasmrt::{DynamicLabel, DynasmApi};
use ps2_hw::ee::{Flow, Gpr, Op, Operand};

use super::coprocessors::{self, CONDITION};
use super::links::{SLOTS, Slot};
use super::{Context, Site};
use crate::bus::Bus;
use crate::ee::block::Ending;
use crate::ee::cache::InstructionCache;
use crate::ee::issue::branch_penalty;
use crate::ee::{Block, Ee, Instruction};
use crate::jit::{Emitter, field, x64};
use crate::memory::Place;

const PC: i32 = field!(Ee, regs.pc);

/// The conditions of COP0 and COP2 are on the bus.
pub fn is_compiled(branch: Op) -> bool {
    use Op::*;
    !matches!(branch, Bc0f | Bc0t | Bc0fl | Bc0tl | Bc2f | Bc2t | Bc2fl | Bc2tl)
}

extern "sysv64" fn fetch_line(ee: &mut Ee, bus: &Bus, line: u32) {
    ee.fetch_line(bus, Place(line));
}

/// A target, and where the host's jump to it ends.
type Exit = (u32, usize);

impl Emitter {
    pub(super) fn block(&mut self, block: &Block) -> Vec<Exit> {
        self.cold(|e| x64!(e; ->leave:; ret));
        for &line in &block.lines {
            let ([first, second], hit) = (
                InstructionCache::tag_offsets(line).map(|at| field!(Ee, caches.instruction) + at as i32),
                self.label(),
            );
            let miss = self.cold(move |e| {
                e.call_out(
                    fetch_line as *const (),
                    |e| x64!(e; mov rdi, r12; mov rsi, r13; mov edx, line.0 as i32),
                );
                x64!(e; jmp =>hit);
            });
            x64!(self
                ; cmp DWORD [r12 + first], line.0 as i32
                ; je =>hit
                ; cmp DWORD [r12 + second], line.0 as i32
                ; jne =>miss
                ; =>hit
            );
        }
        if block.instructions().any(coprocessors::uses_floats) {
            self.truncate_floats();
        }
        // A loop of one block cannot lose its lines or its float mode, unless it asks to.
        let again = self.label();
        let again = block.instructions().all(|instruction| instruction.op != Op::Cache).then(|| {
            x64!(self; =>again);
            again
        });
        let (count, after) = (block.body.len(), block.pc.wrapping_add(4 * block.body.len() as u32));
        let ends_in_barrier = block.body.last().is_some_and(|last| last.op.row().flow == Flow::Barrier);
        if ends_in_barrier {
            x64!(self; mov DWORD [r12 + PC], after as i32);
        }
        for (index, &instruction) in (0..).zip(&block.body) {
            let next = block.body.get(usize::from(index) + 1).map(|next| next.op);
            self.instruction(Site { instruction, index, in_delay_slot: false, next });
        }
        let Ending::Branch { branch, delay_slot } = block.ending else {
            return Vec::from_iter(self.go_on(
                (!ends_in_barrier).then_some(after),
                None,
                count,
                block.cycles,
            ));
        };
        let slot = Site { instruction: delay_slot, index: count as u16 + 1, in_delay_slot: true, next: None };
        let (flow, not_taken) = (branch.op.row().flow, self.label());
        self.branch(branch, not_taken);
        let (tenants, target) = (self.tenants.clone(), branch.static_target());
        self.instruction(slot);
        let mut exits = Vec::from_iter(self.go_on(
            target,
            again.filter(|_| target == Some(block.pc)),
            count + 2,
            block.cycles + branch_penalty(flow, true),
        ));
        if matches!(flow, Flow::Branch | Flow::Likely) {
            x64!(self; =>not_taken);
            self.tenants = tenants;
            if flow == Flow::Branch {
                self.instruction(slot);
            }
            let count = count + 1 + usize::from(flow == Flow::Branch);
            exits.extend(self.go_on(
                Some(after.wrapping_add(8)),
                None,
                count,
                block.cycles + branch_penalty(flow, false),
            ));
        }
        exits
    }

    /// Links, and goes to `not_taken` unless the branch is taken. A jump by register sets the pc.
    fn branch(&mut self, Instruction { op, word, pc, .. }: Instruction, not_taken: DynamicLabel) {
        use Op::*;
        let reads = |operand| op.row().operands.contains(&operand);
        let rt = if reads(Operand::Rt) { self.gpr(word.rt()) } else { 0 };
        if reads(Operand::Rs) {
            let rs = self.gpr(word.rs());
            x64!(self; mov rcx, Rq(rs));
        }
        if matches!(op, Jal | Jalr | Bltzal | Bgezal | Bltzall | Bgezall) {
            x64!(self; mov rax, pc.wrapping_add(8) as i32);
            self.set(if op == Jalr { word.rd() } else { Gpr::RA });
        }
        match op {
            Jr | Jalr => x64!(self; mov [r12 + PC], ecx),
            Beq | Beql => x64!(self; cmp rcx, Rq(rt); jne =>not_taken),
            Bne | Bnel => x64!(self; cmp rcx, Rq(rt); je =>not_taken),
            Blez | Blezl => x64!(self; test rcx, rcx; jg =>not_taken),
            Bgtz | Bgtzl => x64!(self; test rcx, rcx; jle =>not_taken),
            Bltz | Bltzl | Bltzal | Bltzall => x64!(self; test rcx, rcx; jns =>not_taken),
            Bgez | Bgezl | Bgezal | Bgezall => x64!(self; test rcx, rcx; js =>not_taken),
            Bc1t | Bc1tl => x64!(self; test BYTE [r12 + CONDITION.0], CONDITION.1; jz =>not_taken),
            Bc1f | Bc1fl => x64!(self; test BYTE [r12 + CONDITION.0], CONDITION.1; jnz =>not_taken),
            _ => {}
        }
    }

    /// Accounts for the block, and goes to `target`, or else to the pc, if time is left and it is linked or
    /// has a `label`.
    fn go_on(
        &mut self,
        target: Option<u32>,
        label: Option<DynamicLabel>,
        instructions: usize,
        cycles: u32,
    ) -> Option<Exit> {
        self.write_back();
        let out = self.label();
        x64!(self
            ; add QWORD [r12 + field!(Ee, instructions)], instructions as i32
            ; mov rax, [r12 + field!(Ee, now)]
            ; add rax, cycles as i32
            ; mov [r12 + field!(Ee, now)], rax
            ; cmp rax, [r13 + field!(Bus, scheduler.deadline)]
        );
        let Some(target) = target else {
            const { assert!(size_of::<Slot>() == 16) };
            let slots = field!(Context, slots);
            x64!(self
                ; jae =>out
                ; mov eax, [r12 + PC]
                ; mov ecx, eax
                ; and ecx, 4 * (SLOTS as i32 - 1)
                ; cmp eax, [r15 + rcx * 4 + slots + field!(Slot, pc)]
                ; jne =>out
                ; jmp QWORD [r15 + rcx * 4 + slots + field!(Slot, code)]
                ; =>out
                ; ret
            );
            return None;
        };
        x64!(self; jb =>label.unwrap_or(out); =>out);
        let end = self.assembler.offset().0;
        x64!(self; mov DWORD [r12 + PC], target as i32; ret);
        label.is_none().then_some((target, end))
    }
}
