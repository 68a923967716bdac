//! Data memory, which the VIF, the microprogram and PATH1 all use at once.

use std::ops::Range;

use ps2_hw::gif::{Descriptor, Format, GifTag};
use ps2_hw::vu::control::{VU0_DATA, VU1_DATA};
use ps2_hw::vu::{Field, Fields};

use super::request::Ledger;
use super::taint::{Cause, Taint, Taints};
use crate::Cycles;
use crate::base::trace::{Source, Unpacked};
use crate::chips::vu::{Evidence, Vu, VuId, blend};
use crate::tools::check::{Details, Findings, Hazard, Site};

#[derive(Clone, Copy, PartialEq)]
enum Writer {
    Pair(u16),
    /// An UNPACK in a transfer that this instruction started.
    Vif(u32, Source),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Qword {
    pub taints: Taints,
    /// When its value last changed, and through whom.
    changed: Cycles,
    writer: Writer,
    /// When PATH1 last read it, or will, and for which XGKICK.
    kicked: Cycles,
    kicker: u16,
}

impl Qword {
    pub fn unwritten(address: usize) -> Self {
        let taints = Taint::of_fields(Cause::UnwrittenMemory, address);
        Self { taints, changed: Cycles(0), writer: Writer::Pair(0), kicked: Cycles(0), kicker: 0 }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Kick {
    pc: u16,
    at: Cycles,
}

/// The fields of a packet's `index`th quadword after `tag` that have an effect.
fn fields_used(tag: GifTag, index: u32) -> Fields {
    let is_untextured = tag.pre() && !tag.prim().tme();
    match (tag.flg(), tag.descriptor(index % tag.register_count())) {
        (Format::Packed, Descriptor::St | Descriptor::Uv) if is_untextured => Fields::NONE,
        (Format::Packed, Descriptor::Nop | Descriptor::Reserved) => Fields::NONE,
        (Format::Packed, Descriptor::St | Descriptor::AddressData) => Fields::XYZ,
        (Format::Packed, Descriptor::Fog) => Fields::W,
        (Format::Packed, Descriptor::Prim) => Fields::X,
        (Format::Packed, Descriptor::Rgbaq | Descriptor::Xyzf2 | Descriptor::Xyz2) => Fields::XYZW,
        (Format::Packed, _) => Fields::XY,
        _ => Fields::XYZW,
    }
}

impl Ledger {
    fn qword(&mut self, address: u16) -> &mut Qword {
        &mut self.memory[usize::from(address) & (self.memory.len() - 1)]
    }

    #[inline]
    pub(super) fn load(&self, address: u16, fields: Fields, pc: u16) -> Taints {
        let address = usize::from(address) & (self.memory.len() - 1);
        let Qword { taints, changed, writer, .. } = self.memory[address];
        let is_overwritten = changed > self.started && matches!(writer, Writer::Vif(..));
        let taints = if is_overwritten { [Taint::of(Cause::Overwritten, address); 4] } else { taints };
        if taints == Taints::default() {
            return taints;
        }
        blend(Taints::default(), taints.map(|taint| taint.read_by(pc)), fields)
    }

    #[inline]
    pub(super) fn store(
        &mut self,
        evidence: &Evidence,
        fields: Fields,
        taints: Taints,
        (pc, now): (u16, Cycles),
        findings: &mut Findings,
    ) {
        let qword = self.qword(evidence.address);
        qword.taints = blend(qword.taints, taints, fields);
        if evidence.changes_memory {
            self.change(evidence.address, now, Writer::Pair(pc), findings);
        }
    }

    pub fn unpack(
        &mut self,
        wrote: &[Unpacked],
        time: &Range<Cycles>,
        source: Source,
        sender: Site,
        findings: &mut Findings,
    ) {
        let writer = Writer::Vif(sender.key().0, source);
        for &Unpacked { address, fields, old, new } in wrote {
            let qword = self.qword(address);
            qword.taints = blend(qword.taints, Taints::default(), fields);
            if old != new {
                self.change(address, time.end, writer, findings);
            }
        }
    }

    pub(super) fn trust_memory(&mut self) {
        if !std::mem::replace(&mut self.trusts_memory, true) {
            self.memory.iter_mut().for_each(|qword| qword.taints = Taints::default());
        }
    }

    /// The EE has stored to a device.
    pub fn write_mapped(&mut self, address: u32, bytes: u32) {
        let start = if self.unit == VuId::Vu0 { VU0_DATA } else { VU1_DATA };
        let window = VuId::Vu1.memory_bytes() as u32;
        if let Some(offset) = address.checked_sub(start).filter(|&offset| offset < window) {
            let first = offset as usize % 16 / 4;
            self.qword((offset / 16) as u16).taints[first..][..bytes.div_ceil(4) as usize].fill(Taint::CLEAN);
        }
    }

    pub(super) fn assume_written(&mut self, qwords: &[u16]) {
        qwords.iter().for_each(|&address| self.qword(address).taints.fill(Taint::CLEAN));
    }

    #[inline]
    fn change(&mut self, address: u16, at: Cycles, writer: Writer, findings: &mut Findings) {
        let qword = self.qword(address);
        qword.changed = at;
        qword.writer = writer;
        if at < qword.kicked {
            self.blame_writer(address, findings);
        }
    }

    #[cold]
    fn blame_writer(&mut self, address: u16, findings: &mut Findings) {
        let Qword { writer, kicker, .. } = *self.qword(address);
        let site = match writer {
            Writer::Pair(pc) => self.site(pc),
            Writer::Vif(pc, _) => Site::Ee { pc },
        };
        findings.add(Hazard::VuMemoryInUse, &site, || {
            let who = match writer {
                Writer::Pair(_) => "this store".into(),
                Writer::Vif(_, source) => format!("the UNPACK{source}"),
            };
            let detail = format!("{who} changes quadword {address} before the GIF has read it");
            Details(detail, Some(("it was kicked at", self.site(kicker))))
        });
    }

    /// The XGKICK whose packet PATH1 is sending.
    pub fn kicker(&self) -> Option<Site> {
        self.kicks.front().map(|kick| self.site(kick.pc))
    }

    pub fn kick(&mut self, start: u16, at: Cycles, vu: &Vu, findings: &mut Findings) {
        // One is sent while one waits. Any more were lost to a reset.
        self.kicks.drain(..self.kicks.len().saturating_sub(1));
        self.kicks.push_back(Kick { pc: self.last_xgkick, at });
        let qwords = self.memory.len() as u32;
        let mut sent = 0;
        let wrap = |offset: u32| ((u32::from(start) + offset) % qwords) as usize;
        let ending = loop {
            let address = wrap(sent);
            let tag = GifTag::from_bits(vu.data()[wrap(sent)]);
            let first = self.memory[address].taints[0];
            if sent > 0 && first.cause() == Cause::UnwrittenMemory && !first.is_read() {
                break format!("runs on into quadword {address}, which nothing has written");
            }
            if sent + 1 + tag.data_qwords() > qwords {
                break "runs on through all of VU1's memory".into();
            }
            let registers = if tag.register_count() > 8 { Fields::XYZW } else { Fields::XYZ };
            self.check_kicked(address, || if tag.nloop() == 0 { Fields::X } else { registers }, findings);
            for index in 0..tag.data_qwords() {
                self.check_kicked(wrap(sent + 1 + index), || fields_used(tag, index), findings);
            }
            sent += 1 + tag.data_qwords();
            if tag.eop() {
                return;
            }
        };
        findings.add(Hazard::KickWithoutEop, &self.site(self.last_xgkick), || {
            format!("the packet at quadword {start} {ending}")
        });
    }

    #[inline]
    fn check_kicked(&self, address: usize, used: impl FnOnce() -> Fields, findings: &mut Findings) {
        let taints = self.memory[address].taints;
        let is_marked = |field: &Field| taints[field.index()] != Taint::CLEAN;
        if taints != Taints::default()
            && let Some(field) = used().iter().find(is_marked)
        {
            let what = || format!("the GIF, as quadword {address}.{}", field.letter());
            self.blame(taints[field.index()], self.last_xgkick, what, findings);
        }
    }

    pub fn kick_read(
        &mut self,
        qwords: &Range<u16>,
        time: &Range<Cycles>,
        ends: bool,
        findings: &mut Findings,
    ) {
        let Some(&kick) = self.kicks.front() else { return };
        let each = (time.end - time.start).0 as f64 / qwords.len() as f64;
        for (index, address) in qwords.clone().enumerate() {
            let qword = self.qword(address);
            qword.kicked = time.start + Cycles((index as f64 * each) as u64);
            qword.kicker = kick.pc;
            if kick.at < qword.changed && qword.changed < qword.kicked {
                self.blame_writer(address, findings);
            }
        }
        if ends {
            self.kicks.pop_front();
        }
    }
}
