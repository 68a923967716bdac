//! Timing a block, and emitting it.

use std::sync::atomic::Ordering;

use ps2_hw::vu::{LowerOp, Pipe};

use super::flags::Flags;
use super::{Base, Context, Exit, Jit, Key, vi};
use crate::jit::{Emitter, Native, field, x64};
use crate::vu::Vu;
use crate::vu::pair::DecodedPair;
use crate::vu::pipeline::{CHAIN, Landed, Pipeline};

const LONGEST: usize = 256;

/// A pair, and what the pipeline does around it.
pub(super) struct Step {
    pub pair: DecodedPair,
    pub pc: u16,
    pub stall: u8,
    pub in_stall: Landed,
    /// As the pair issues.
    pub pipeline: Pipeline,
    pub after: Landed,
}

fn branches(pair: &DecodedPair) -> bool {
    pair.lower.row.pipe == Pipe::Branch
}

/// The block at `key`, and the pipeline after it.
fn analyse(key: Key, vu: &mut Vu) -> (Vec<Step>, Pipeline) {
    let (unit, end) = (vu.id, vu.micro.len() as u16);
    let mut pairs: Vec<(u16, DecodedPair)> = Vec::new();
    for pc in (key.pc..end).take(LONGEST) {
        let pair = vu.decoded(pc);
        if !pair.is_plain(unit) {
            break;
        }
        if branches(&pair) {
            let slot = (pc + 1 < end)
                .then(|| vu.decoded(pc + 1))
                .filter(|slot| slot.is_plain(unit) && !branches(slot));
            pairs.extend(slot.into_iter().flat_map(|slot| [(pc, pair), (pc + 1, slot)]));
            break;
        }
        pairs.push((pc, pair));
    }
    let mut pipeline = key.pipeline;
    let time = |(pc, pair)| {
        let stall = pipeline.stall(&pair);
        let in_stall = if stall > 0 { pipeline.idle(stall) } else { Landed { q: false, p: false } };
        Step { pair, pc, stall, in_stall, pipeline, after: pipeline.issue(&pair) }
    };
    (pairs.into_iter().map(time).collect(), pipeline)
}

impl Jit {
    pub(super) fn compile(&mut self, key: Key, vu: &mut Vu) -> Option<Native> {
        let (steps, pipeline) = analyse(key, vu);
        let after = vu.wrap(steps.last()?.pc + 1);
        let (mut e, mut flags) = (Emitter::new(), Flags::new(key, &steps));
        e.truncate_floats();
        for (index, step) in steps.iter().enumerate() {
            flags.pass(&mut e, step.stall);
            e.land(step.in_stall);
            // Only a branch looks back, and only so far.
            let may_be_looked_past = steps.len() - index <= CHAIN + 2;
            e.pair(step, &mut flags, may_be_looked_past, vu);
            flags.issue(&mut e);
            e.land(step.after);
        }
        e.write_back();
        let (writes, is_settled) = flags.hand_over(&mut e);
        let cycles: i32 = steps.iter().map(|step| i32::from(step.stall) + 1).sum();
        x64!(e; mov rcx, [r12 + field!(Vu, now)]; add rcx, cycles; mov [r12 + field!(Vu, now)], rcx);

        let branch =
            steps.len().checked_sub(2).map(|index| &steps[index]).filter(|step| branches(&step.pair));
        let exit = |pc| Exit {
            key: Key { pc, pipeline, flags: writes, is_settled },
            is_computed: false,
            may_pause: branch.is_some() || pc == 0,
        };
        match branch {
            None => self.exit(&mut e, exit(after)),
            Some(step) if matches!(step.pair.lower.op, LowerOp::Jr | LowerOp::Jalr) => {
                self.exit(&mut e, Exit { is_computed: true, ..exit(0) });
            }
            Some(step) => {
                let not_taken = e.label();
                x64!(e; cmp BYTE [r15 + field!(Context, is_taken)], 0; je =>not_taken);
                self.exit(
                    &mut e,
                    exit(vu.wrap((step.pc + 1).wrapping_add_signed(step.pair.lower.word.imm11()))),
                );
                x64!(e; =>not_taken);
                self.exit(&mut e, exit(after));
            }
        }
        self.arena.add(e)
    }

    /// `rcx` is the clock.
    fn exit(&mut self, e: &mut Emitter, exit: Exit) {
        let (index, out) = (self.exits.len(), e.label());
        self.exits.push(exit);
        self.links[index].store(0, Ordering::Relaxed);
        if exit.may_pause {
            x64!(e; cmp rcx, r13; jae =>out);
        }
        x64!(e
            ; mov rax, QWORD self.links[index].as_ptr() as i64
            ; mov rax, [rax]
            ; test rax, rax
            ; jz =>out
            ; jmp rax
            ; =>out
            ; mov eax, index as i32
            ; ret
        );
    }
}

impl Emitter {
    fn pair(&mut self, step: &Step, flags: &mut Flags, may_be_looked_past: bool, vu: &Vu) {
        let DecodedPair { bits, upper, lower, quick_write, .. } = step.pair;
        let (result, replaced) = (field!(Context, result), field!(Vu, in_flight.replaced_vi));
        let written = upper.access().vf_write;
        let lower_reads_it = lower
            .access()
            .vf_reads
            .into_iter()
            .flatten()
            .any(|read| written.is_some_and(|written| written.overlaps(read)));
        self.micro_upper(upper, flags.slot(), flags.wanted(), &vu.regs);
        if lower_reads_it {
            x64!(self; vmovups [r15 + result], xmm0);
        } else {
            self.write_upper(Base::OWN, upper);
        }
        if let Some(register) = quick_write.filter(|_| may_be_looked_past) {
            x64!(self; mov rax, [r12 + replaced]; shl rax, 16; mov ax, [r12 + vi(register)]; mov [r12 + replaced], rax);
        }
        self.lower(step, flags.slot(), vu);
        if lower_reads_it {
            x64!(self; vmovups xmm0, [r15 + result]);
            self.write_upper(Base::OWN, upper);
        }
        if bits.upper.i() {
            x64!(self; mov DWORD [r12 + field!(Vu, regs.i)], bits.lower.into_bits() as i32);
        }
    }

    fn land(&mut self, landed: Landed) {
        if landed.q {
            self.land_quotient();
        }
        if landed.p {
            x64!(self; mov eax, [r12 + field!(Vu, in_flight.p)]; mov [r12 + field!(Vu, regs.p)], eax);
        }
    }
}
