//! What a pair needs to know beyond the marks on its registers, and what it has to tell.

use std::array::from_fn;
use std::collections::VecDeque;
use std::sync::Arc;

use ps2_hw::vu::{Field, Fields, Pair};

use super::late::Suspect;
use super::memory::{Kick, Qword};
use super::taint::{Special, Taint, Taints};
use crate::Cycles;
use crate::chips::vu::{DecodedPair, Evidence, VU1_REGISTERS, Vu, VuId, blend};
use crate::tools::check::{Details, Finding, Findings, Hazard, Site};

/// The first four are answered with marks. The reply to any other is clean.
#[derive(Clone, Copy)]
#[repr(u8)]
pub(super) enum Request {
    Load(Fields),
    /// These marks, but for the fields in which a factor that is `clean` is zero.
    Product {
        taints: Taints,
        clean: [Fields; 2],
    },
    /// This mark, unless IAND's operand with the number `clean` is zero.
    And {
        taint: Taint,
        clean: u8,
    },
    /// Those of the MAC flags' marks that FMAND's mask lets through.
    MaskedFlags(Taints),
    Store(Fields, Taints),
    /// A marked value decides what a branch or a kick does.
    Blame(Taint),
    Kick,
    Undefined,
    /// The pair reads this early, which may be on purpose.
    Suspect(Special),
    Acquit(Suspect),
}

/// All of a shadow but the marks on its registers.
pub(in crate::tools::check) struct Ledger {
    pub(super) unit: VuId,
    pub(super) memory: Box<[Qword]>,
    /// The packets that PATH1 has yet to finish.
    pub(super) kicks: VecDeque<Kick>,
    pub(super) last_xgkick: u16,
    /// The EE has stored to its memory at an address that was not followed.
    pub(super) trusts_memory: bool,
    /// When the latest program did.
    pub(super) started: Cycles,
    /// Micro memory, and its edition.
    micro: (Arc<[u64]>, Option<u64>),
    /// Early reads, and whether each has been shown to be deliberate.
    suspects: Vec<(Finding, bool)>,
}

impl Ledger {
    pub(super) fn new(unit: VuId) -> Self {
        let qwords = unit.memory_bytes() / 16;
        Self {
            unit,
            memory: (0..qwords).map(Qword::unwritten).collect(),
            kicks: VecDeque::new(),
            last_xgkick: 0,
            trusts_memory: false,
            started: Cycles(0),
            micro: (vec![0; 2 * qwords].into(), None),
            suspects: Vec::new(),
        }
    }

    pub fn early_reads(&self) -> impl Iterator<Item = Finding> {
        self.suspects.iter().filter(|(_, is_acquitted)| !is_acquitted).map(|(finding, _)| finding.clone())
    }

    #[inline]
    pub(super) fn read_code(&mut self, vu: &Vu) {
        if self.micro.1 != Some(vu.edition()) {
            self.micro = (vu.micro().into(), Some(vu.edition()));
        }
    }

    pub(super) fn site(&self, pc: u16) -> Site {
        Site::Vu { unit: self.unit, pc, micro: self.micro.0.clone() }
    }

    #[inline]
    pub(super) fn reaches_vu1(&self, address: u16) -> bool {
        address & VU1_REGISTERS != 0 && self.unit == VuId::Vu0
    }

    /// For the pair at `pc`, which issues `now`.
    #[inline(always)]
    pub(super) fn serve(
        &mut self,
        request: &Request,
        pc: u16,
        now: Cycles,
        evidence: &Evidence,
        findings: &mut Findings,
    ) -> Taints {
        let clean = Taints::default();
        match *request {
            Request::Load(_) | Request::Store(..) if self.reaches_vu1(evidence.address) => {}
            Request::Load(fields) => return self.load(evidence.address, fields, pc),
            Request::Product { taints, clean } => return product(taints, clean, evidence),
            Request::And { clean, .. } if evidence.integers[usize::from(clean)] == 0 => {}
            Request::And { taint, .. } => return [taint; 4],
            Request::MaskedFlags(taints) => {
                // Each group of four flags has x highest.
                let tested =
                    (0..4).fold(0, |fields, group| fields | (evidence.integers[0] >> (4 * group)) as u8 & 15);
                return blend(clean, taints, Fields::from_bits(tested));
            }
            Request::Store(fields, taints) => self.store(evidence, fields, taints, (pc, now), findings),
            Request::Blame(taint) => {
                self.blame(taint, pc, || format!("`{}`", self.decode(pc).lower.row.mnemonic), findings);
            }
            Request::Kick => self.last_xgkick = pc,
            Request::Undefined => self.report_undefined(pc, findings),
            Request::Suspect(register) => self.suspect(register, pc, findings.frame),
            Request::Acquit(suspect) => {
                if let Some((_, is_acquitted)) = self.find_suspect(suspect) {
                    *is_acquitted = true;
                }
            }
        }
        clean
    }

    fn decode(&self, pc: u16) -> DecodedPair {
        DecodedPair::new(Pair::from_bits(self.micro.0[usize::from(pc)]), self.unit)
    }

    #[cold]
    fn report_undefined(&self, pc: u16, findings: &mut Findings) {
        findings.add(Hazard::MissingInstruction, &self.site(pc), || {
            let text = self.decode(pc).bits.to_string();
            let words: Vec<_> = text.split_whitespace().collect();
            format!("VU{} cannot run `{}`", self.unit as u8, words.join(" "))
        });
    }

    fn find_suspect(&mut self, pc: u16) -> Option<&mut (Finding, bool)> {
        let key = (pc.into(), self.micro.0[usize::from(pc)]);
        self.suspects.iter_mut().find(|(finding, _)| finding.site.key() == key)
    }

    fn suspect(&mut self, register: Special, pc: u16, frame: u64) {
        const MOST: usize = 200;
        if let Some((finding, _)) = self.find_suspect(pc) {
            finding.count += 1;
        } else if self.suspects.len() < MOST {
            let name = register.name();
            let finding = Finding {
                hazard: Hazard::VuEarlyRead,
                site: self.site(pc),
                detail: format!(
                    "this pair reads {name} while a new result is on its way, and nothing reads that result"
                ),
                related: None,
                frame,
                count: 1,
                callers: Vec::new(),
                is_error: false,
            };
            self.suspects.push((finding, false));
        }
    }

    /// A marked value has decided what the pair at `sink` does.
    #[cold]
    pub(super) fn blame(
        &self,
        taint: Taint,
        sink: u16,
        what: impl FnOnce() -> String,
        findings: &mut Findings,
    ) {
        let taint = taint.read_by(sink);
        findings.add(taint.hazard(), &self.site(taint.pc()), || {
            let detail = format!("this pair reads {}; that reaches {}", taint.describe(), what());
            Details(detail, (sink != taint.pc()).then(|| ("it is used at", self.site(sink))))
        });
    }
}

/// Any product with zero is zero, whatever the other factor was.
#[inline]
fn product(taints: Taints, clean: [Fields; 2], evidence: &Evidence) -> Taints {
    let is_zero = |factor: usize, lane: usize| {
        clean[factor].contains(Field::ALL[lane]) & evidence.factors[factor][lane].is_zero()
    };
    from_fn(|lane| if is_zero(0, lane) | is_zero(1, lane) { Taint::CLEAN } else { taints[lane] })
}
