//! A shadow of one VU: which of its values a console would not have computed alike, and who is using its memory.
//!
//! It has two halves. The [`Marks`] on the registers follow from the code, and from the replies to a few
//! [requests](request) that each pair makes of the [`Ledger`], which holds all else. So what a compiled block does to
//! the marks can be [remembered](routes), and only its requests made again.

mod flow;
mod late;
mod memory;
mod request;
mod routes;
mod taint;
#[cfg(test)]
mod tests;

use ps2_hw::vu::Pipe;

use self::flow::Marks;
pub(super) use self::request::Ledger;
use self::routes::Routes;
use super::{Findings, Hazard};
use crate::Cycles;
use crate::chips::ee::MacroWrites;
use crate::chips::vu::{Trail, Vu, VuId};

pub(super) struct Shadow {
    routes: Routes,
    pub ledger: Ledger,
}

impl Shadow {
    pub fn new(unit: VuId) -> Self {
        Self { routes: Routes::new(Marks::unwritten()), ledger: Ledger::new(unit) }
    }

    /// The interpreter is about to run a pair. `vu1` is what VU0 finds above its data memory.
    pub fn pair(&mut self, vu: &mut Vu, vu1: Option<&mut Self>, findings: &mut Findings) {
        let Self { routes, ledger } = self;
        let marks = routes.marks();
        let pair = vu.next_pair();
        let stall = vu.stall_of(&pair).map_or(0, |(cycles, _)| cycles);
        if vu.has_just_started() {
            ledger.started = vu.now();
            marks.start_program();
        }
        ledger.read_code(vu);
        // No compiled block has such a branch, or reaches VU1's registers.
        if pair.lower.row.pipe == Pipe::Branch && vu.delay_slot().is_some() {
            findings.add(Hazard::VuBranchInDelaySlot, &ledger.site(vu.pc()), || {
                format!("`{}` comes straight after a branch", pair.lower.row.mnemonic)
            });
        }
        let evidence = vu.evidence(&pair, stall);
        if let Some(vu1) = vu1.filter(|_| pair.stores() && ledger.reaches_vu1(evidence.address)) {
            vu1.routes.marks().trust_addressable();
        }
        let (pc, now) = (vu.pc(), vu.now() + Cycles(stall.into()));
        marks.pair(pc, &pair, stall, |request| ledger.serve(&request, pc, now, &evidence, findings));
    }

    /// Compiled code has run these blocks.
    pub fn trail(&mut self, vu: &Vu, trail: &Trail, findings: &mut Findings) {
        let Self { routes, ledger } = self;
        if trail.starts_program {
            ledger.started = trail.start;
        }
        ledger.read_code(vu);
        let mut start = trail.start;
        let mut evidence = trail.evidence();
        for (index, block) in trail.blocks().enumerate() {
            routes.follow(block, trail.starts_program && index == 0, |request, pair| {
                let pc = block.pairs.start + pair.index;
                let now = start + Cycles(pair.delay.into());
                ledger.serve(request, pc, now, &evidence[usize::from(pair.index)], findings)
            });
            start += block.time;
            evidence = &evidence[block.pairs.len()..];
        }
    }

    /// The EE's COP2 instructions are taken on trust.
    pub fn trust(&mut self, writes: MacroWrites) {
        self.routes.marks().trust(writes);
        if writes.memory {
            self.ledger.trust_memory();
        }
    }

    pub fn assume_written(&mut self, qwords: &[u16], has_registers: bool) {
        self.ledger.assume_written(qwords);
        if has_registers {
            *self.routes.marks() = Marks::clean();
        }
    }
}
