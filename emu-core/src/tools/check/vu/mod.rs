//! A shadow of one VU: which of its values a console would not have computed alike, and who is using its memory.

mod flow;
mod late;
mod memory;
mod taint;

use std::collections::VecDeque;
use std::sync::Arc;

use ps2_hw::vu::Pipe;

use self::late::{Late, Reading};
use self::memory::{Kick, Qword};
use self::taint::{Cause, Special, Taint, Taints};
use super::caches::each;
use super::{Details, Finding, Findings, Hazard, Site};
use crate::Cycles;
use crate::chips::ee::MacroWrites;
use crate::chips::vu::{DecodedPair, Vu, VuId};

pub(super) struct Shadow {
    unit: VuId,
    vf: [Taints; 32],
    vi: [Taint; 16],
    acc: Taints,
    i: Taint,
    /// Q, P, MAC and CLIP.
    late: [Late; 4],
    memory: Box<[Qword]>,
    /// The packets that PATH1 has yet to finish.
    kicks: VecDeque<Kick>,
    last_xgkick: u16,
    /// The EE has stored to its memory at an address that was not followed.
    trusts_memory: bool,
    /// Counts the cycles in which its pipelines move.
    cycle: u64,
    started: Cycles,
    /// The pair being looked at, and when it issues.
    pc: u16,
    now: Cycles,
    /// Micro memory, and its edition.
    micro: (Arc<[u64]>, Option<u64>),
    /// Early reads, and whether each has been shown to be deliberate.
    suspects: Vec<(Finding, bool)>,
}

impl Shadow {
    pub fn new(unit: VuId) -> Self {
        let unwritten = |register: Special| Taint::of(Cause::UnwrittenSpecial, register as usize);
        let qwords = unit.memory_bytes() / 16;
        Self {
            unit,
            vf: std::array::from_fn(|index| {
                if index == 0 { Taints::default() } else { Taint::of_fields(Cause::UnwrittenVf, index) }
            }),
            vi: std::array::from_fn(|index| {
                if index == 0 { Taint::CLEAN } else { Taint::of(Cause::UnwrittenVi, index) }
            }),
            acc: [unwritten(Special::Acc); 4],
            i: unwritten(Special::I),
            // Strips test the clipping flags of two vertices that do not exist, so flags start clean.
            late: [
                Late::new(Special::Q, unwritten(Special::Q)),
                Late::new(Special::P, unwritten(Special::P)),
                Late::new(Special::Mac, Taint::CLEAN),
                Late::new(Special::Clip, Taint::CLEAN),
            ],
            memory: (0..qwords).map(Qword::unwritten).collect(),
            kicks: VecDeque::new(),
            last_xgkick: 0,
            trusts_memory: false,
            cycle: 0,
            started: Cycles(0),
            pc: 0,
            now: Cycles(0),
            micro: (vec![0; 2 * qwords].into(), None),
            suspects: Vec::new(),
        }
    }

    fn site(&self, pc: u16) -> Site {
        Site::Vu { unit: self.unit, pc, micro: self.micro.0.clone() }
    }

    pub fn early_reads(&self) -> impl Iterator<Item = Finding> {
        self.suspects.iter().filter(|(_, is_acquitted)| !is_acquitted).map(|(finding, _)| finding.clone())
    }

    /// `vu1` is what VU0 finds above its data memory.
    pub fn pair(&mut self, vu: &mut Vu, vu1: Option<&mut Self>, findings: &mut Findings) {
        let pair = vu.next_pair();
        let stall = vu.stall_of(&pair).map_or(0, |(cycles, _)| cycles.into());
        if vu.has_just_started() {
            self.started = vu.now();
            self.late.iter_mut().for_each(Late::start_program);
        }
        if self.micro.1 != Some(vu.edition()) {
            self.micro = (vu.micro().into(), Some(vu.edition()));
        }
        self.pc = vu.pc();
        self.now = vu.now() + Cycles(stall);
        self.cycle += stall + 1;
        self.late.iter_mut().for_each(|late| late.advance(self.cycle));
        self.check_form(&pair, vu, findings);

        // Both halves read before either writes.
        let result = self.compute_upper(pair.upper, &vu.regs, findings);
        self.lower(pair.lower, vu, vu1, findings);
        self.write_upper(pair.upper, result);
        if pair.bits.upper.i() {
            self.i = Taint::CLEAN;
        }
    }

    #[inline]
    fn check_form(&self, pair: &DecodedPair, vu: &Vu, findings: &mut Findings) {
        if pair.lower.row.pipe == Pipe::Branch && vu.delay_slot().is_some() {
            findings.add(Hazard::VuBranchInDelaySlot, &self.site(self.pc), || {
                format!("`{}` comes straight after a branch", pair.lower.row.mnemonic)
            });
        }
        if pair.is_undefined {
            findings.add(Hazard::MissingInstruction, &self.site(self.pc), || {
                format!(
                    "VU{} cannot run `{}`",
                    self.unit as u8,
                    pair.bits.to_string().split_whitespace().collect::<Vec<_>>().join(" ")
                )
            });
        }
    }

    /// The EE's COP2 instructions are taken on trust.
    pub fn trust(&mut self, writes: MacroWrites) {
        each(writes.vf.into()).for_each(|vf| self.vf[vf] = Taints::default());
        each(writes.vi.into()).for_each(|vi| self.vi[vi] = Taint::CLEAN);
        if writes.memory {
            self.trust_memory();
        }
        if writes.others {
            self.acc = Default::default();
            self.i = Default::default();
            self.late[Special::Q as usize].taints = Default::default();
        }
    }

    /// What the pair gets from Q, P or flags.
    fn read_late(&mut self, register: Special, findings: &Findings) -> Taints {
        let late = &mut self.late[register as usize];
        let taints = late.taints;
        match late.read(|suspect| self.suspects[suspect].1 = true) {
            Reading::Fine => {}
            Reading::BeforeFirst => return [Taint::of(Cause::Early, register as usize).read_by(self.pc); 4],
            Reading::Again => {
                let suspect = self.suspect(register, findings.frame);
                self.late[register as usize].accuse(suspect);
            }
        }
        taints.map(|taint| taint.read_by(self.pc))
    }

    fn suspect(&mut self, register: Special, frame: u64) -> late::Suspect {
        const MOST: usize = 200;
        let key = (self.pc.into(), self.micro.0[usize::from(self.pc)]);
        let index =
            self.suspects.iter().position(|(finding, _)| finding.site.key() == key).unwrap_or_else(|| {
                if self.suspects.len() < MOST {
                    let detail = format!(
                        "this pair reads {} while a new result is on its way, and nothing reads that result",
                        register.name()
                    );
                    let site = self.site(self.pc);
                    self.suspects.push((
                        Finding {
                            hazard: Hazard::VuEarlyRead,
                            site,
                            detail,
                            related: None,
                            frame,
                            count: 0,
                            callers: Vec::new(),
                            is_error: false,
                        },
                        false,
                    ));
                }
                self.suspects.len() - 1
            });
        self.suspects[index].0.count += 1;
        index
    }

    /// A marked value has decided what the pair at `sink` does.
    #[cold]
    fn blame(&self, taint: Taint, sink: u16, what: impl FnOnce() -> String, findings: &mut Findings) {
        let taint = taint.read_by(sink);
        findings.add(taint.hazard(), &self.site(taint.pc()), || {
            let detail = format!("this pair reads {}; that reaches {}", taint.describe(), what());
            Details(detail, (sink != taint.pc()).then(|| ("it is used at", self.site(sink))))
        });
    }
}
