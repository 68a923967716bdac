//! The start and the end of a block.

use dynasmrt::DynamicLabel;

use ps2_hw::ee::{Flow, Gpr, Op, Operand};

use super::coprocessors::{self, CONDITION};
use super::{Context, LINKS, Link, Site};
use crate::bus::Bus;
use crate::ee::block::Ending;
use crate::ee::cache::InstructionCache;
use crate::ee::issue::branch_penalty;
use crate::ee::{Block, Ee, Instruction};
use crate::jit::{Emitter, field, x64};

const PC: i32 = field!(Ee, regs.pc);

/// The conditions of COP0 and COP2 are on the bus.
pub fn is_compiled(branch: Op) -> bool {
    use Op::*;
    !matches!(branch, Bc0f | Bc0t | Bc0fl | Bc0tl | Bc2f | Bc2t | Bc2fl | Bc2tl)
}

impl Emitter {
    pub(super) fn block(&mut self, block: &Block) {
        let pc = block.pc as i32;
        // The dispatcher deals with a miss, and comes back.
        let miss = self.cold(move |e| x64!(e; mov DWORD [r12 + PC], pc; ->leave:; ret));
        for &line in &block.lines {
            let ([first, second], hit) = (
                InstructionCache::tag_offsets(line).map(|at| field!(Ee, caches.instruction) + at as i32),
                self.label(),
            );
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
            return self.go_on((!ends_in_barrier).then_some(after), None, count, block.cycles);
        };
        let slot = Site { instruction: delay_slot, index: count as u16 + 1, in_delay_slot: true, next: None };
        let (flow, not_taken) = (branch.op.row().flow, self.label());
        self.branch(branch, not_taken);
        let (tenants, target) = (self.tenants.clone(), branch.static_target());
        self.instruction(slot);
        self.go_on(
            target,
            again.filter(|_| target == Some(block.pc)),
            count + 2,
            block.cycles + branch_penalty(flow, true),
        );
        if matches!(flow, Flow::Branch | Flow::Likely) {
            x64!(self; =>not_taken);
            self.tenants = tenants;
            if flow == Flow::Branch {
                self.instruction(slot);
            }
            let count = count + 1 + usize::from(flow == Flow::Branch);
            self.go_on(Some(after.wrapping_add(8)), None, count, block.cycles + branch_penalty(flow, false));
        }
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
    fn go_on(&mut self, target: Option<u32>, label: Option<DynamicLabel>, instructions: usize, cycles: u32) {
        self.write_back();
        let (links, code) = (field!(Context, links), field!(Link, code));
        let out = self.cold(move |e| {
            if let Some(target) = target {
                x64!(e; mov DWORD [r12 + PC], target as i32);
            }
            x64!(e; ret);
        });
        x64!(self
            ; add QWORD [r12 + field!(Ee, instructions)], instructions as i32
            ; mov rax, [r12 + field!(Ee, now)]
            ; add rax, cycles as i32
            ; mov [r12 + field!(Ee, now)], rax
            ; cmp rax, [r13 + field!(Bus, scheduler.deadline)]
            ; jae =>out
        );
        if let Some(label) = label {
            x64!(self; jmp =>label);
        } else if let Some(target) = target {
            let link = links + (size_of::<Link>() * Link::slot(target)) as i32;
            x64!(self; cmp DWORD [r15 + link], target as i32; jne =>out; jmp QWORD [r15 + link + code]);
        } else {
            const { assert!(size_of::<Link>() == 16) };
            x64!(self
                ; mov eax, [r12 + PC]
                ; mov ecx, eax
                ; and ecx, 4 * (LINKS as i32 - 1)
                ; cmp eax, [r15 + rcx * 4 + links]
                ; jne =>out
                ; jmp QWORD [r15 + rcx * 4 + links + code]
            );
        }
    }
}
