//! The marks on a VU's registers, and how they pass through each instruction.

use std::array::from_fn;

use ps2_hw::vu::{
    Field, Fields, LowerInstruction, LowerOp, Operation, Pipe, Resources, Second, Target, UpperInstruction,
    VfReg, ViReg,
};

use super::late::{Late, Reading};
use super::request::Request;
use super::taint::{Cause, Special, Taint, Taints};
use crate::chips::ee::MacroWrites;
use crate::chips::vu::{DecodedPair, blend, operands};
use crate::tools::check::caches::each;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Marks {
    vf: [Taints; 32],
    vi: [Taint; 16],
    acc: Taints,
    i: Taint,
    /// Q, P, MAC and CLIP.
    late: [Late; 4],
}

impl Marks {
    pub fn clean() -> Self {
        Self {
            vf: Default::default(),
            vi: Default::default(),
            acc: Taints::default(),
            i: Taint::CLEAN,
            late: [Special::Q, Special::P, Special::Mac, Special::Clip].map(Late::new),
        }
    }

    /// As the machine starts. Strips test the clipping flags of two vertices that do not exist, so flags start clean.
    pub fn unwritten() -> Self {
        let unwritten = |register: Special| Taint::of(Cause::UnwrittenSpecial, register as usize);
        let mut marks = Self { acc: [unwritten(Special::Acc); 4], i: unwritten(Special::I), ..Self::clean() };
        for (index, taints) in marks.vf.iter_mut().enumerate().skip(1) {
            *taints = Taint::of_fields(Cause::UnwrittenVf, index);
        }
        for (index, taint) in marks.vi.iter_mut().enumerate().skip(1) {
            *taint = Taint::of(Cause::UnwrittenVi, index);
        }
        for register in [Special::Q, Special::P] {
            marks.late[register as usize].taints = [unwritten(register); 4];
        }
        marks
    }

    pub fn start_program(&mut self) {
        self.late.iter_mut().for_each(Late::start_program);
    }

    pub fn trust(&mut self, writes: MacroWrites) {
        each(writes.vf.into()).for_each(|vf| self.vf[vf] = Taints::default());
        each(writes.vi.into()).for_each(|vi| self.vi[vi] = Taint::CLEAN);
        if writes.others {
            self.acc = Taints::default();
            self.i = Taint::CLEAN;
            self.late[Special::Q as usize].taints = Taints::default();
        }
    }

    /// VU0 has stored to one of these registers of VU1's.
    pub fn trust_addressable(&mut self) {
        self.vf = Default::default();
        self.vi = Default::default();
        self.i = Taint::CLEAN;
    }

    /// Takes the marks through a pair and its stall.
    pub fn pair(&mut self, pc: u16, pair: &DecodedPair, stall: u8, ask: impl FnMut(Request) -> Taints) {
        self.late.iter_mut().for_each(|late| late.advance(stall + 1));
        let mut flow = Flow { marks: self, pc, ask };
        if pair.is_undefined {
            flow.ask(Request::Undefined);
        }
        // Both halves read before either writes.
        let result = flow.compute_upper(pair);
        flow.lower(pair.lower);
        flow.write_upper(pair.upper, result);
        if pair.bits.upper.i() {
            self.i = Taint::CLEAN;
        }
    }
}

/// One pair at work on the marks.
struct Flow<'a, F> {
    marks: &'a mut Marks,
    pc: u16,
    ask: F,
}

fn clean_fields(taints: Taints) -> Fields {
    let clean = Field::ALL.into_iter().filter(|field| taints[field.index()] == Taint::CLEAN);
    clean.fold(Fields::NONE, |fields, field| fields | field.into())
}

fn worst(taints: impl IntoIterator<Item = Taint>) -> Taint {
    taints.into_iter().fold(Taint::CLEAN, Taint::max)
}

impl<F: FnMut(Request) -> Taints> Flow<'_, F> {
    #[inline(always)]
    fn ask(&mut self, request: Request) -> Taints {
        (self.ask)(request)
    }

    #[inline]
    fn read_vf(&self, register: VfReg) -> Taints {
        let taints = self.marks.vf[register.index()];
        if taints == Taints::default() { taints } else { taints.map(|taint| taint.read_by(self.pc)) }
    }

    #[inline]
    fn write_vf(&mut self, register: VfReg, fields: Fields, taints: Taints) {
        if register != VfReg::ZERO {
            self.marks.vf[register.index()] = blend(self.marks.vf[register.index()], taints, fields);
        }
    }

    #[inline]
    fn write_vi(&mut self, register: ViReg, taint: Taint) {
        if register != ViReg::ZERO {
            self.marks.vi[register.index()] = taint;
        }
    }

    fn issue(&mut self, register: Special, latency: u8, taints: Taints, is_sought: bool) {
        self.marks.late[register as usize].issue(latency, taints, is_sought);
    }

    /// What the pair gets from Q, P or flags.
    fn read_late(&mut self, register: Special) -> Taints {
        let late = &mut self.marks.late[register as usize];
        let taints = late.taints;
        match late.read(|suspect| _ = (self.ask)(Request::Acquit(suspect))) {
            Reading::Fine => {}
            Reading::BeforeFirst => return [Taint::of(Cause::Early, register as usize).read_by(self.pc); 4],
            Reading::Again => {
                late.accuse(self.pc);
                self.ask(Request::Suspect(register));
            }
        }
        taints.map(|taint| taint.read_by(self.pc))
    }

    #[inline]
    fn compute_upper(&mut self, pair: &DecodedPair) -> Taints {
        use Operation::*;
        let UpperInstruction { op, word, .. } = pair.upper;
        // A value less itself is zero, whatever it was.
        if op.operation == Nop || op.operation == Sub && op.second == Second::Vector && word.fs() == word.ft()
        {
            return Taints::default();
        }
        let q = if op.second == Second::Q { self.read_late(Special::Q)[0] } else { Taint::CLEAN };
        let (a, b) =
            operands(op, self.read_vf(word.fs()), self.read_vf(word.ft()), self.marks.i.read_by(self.pc), q);
        let mut result: Taints =
            if op.second == Second::None { a } else { from_fn(|field| a[field].max(b[field])) };
        if pair.has_factors() && result != Taints::default() {
            let taints = blend(Taints::default(), result, word.dest());
            let clean = [a, b].map(clean_fields);
            if clean[0] & word.dest() != clean[1] & word.dest() {
                result = self.ask(Request::Product { taints, clean });
            }
        }
        if matches!(op.operation, Madd | Msub | OpMsub) {
            result = from_fn(|field| result[field].max(self.marks.acc[field].read_by(self.pc)));
        }
        result
    }

    #[inline]
    fn write_upper(&mut self, UpperInstruction { op, word, row }: UpperInstruction, result: Taints) {
        let dest = row.fields(word.into_bits());
        match op.target {
            Target::Fd => self.write_vf(word.fd(), dest, result),
            Target::Ft => self.write_vf(word.ft(), dest, result),
            Target::Acc => self.marks.acc = blend(self.marks.acc, result, dest),
            Target::None => {}
        }
        let flags = blend(Taints::default(), result, dest);
        if op.operation == Operation::Clip {
            self.issue(Special::Clip, row.latency, [worst(flags); 4], true);
        } else if row.writes.contains(Resources::MAC) {
            self.issue(Special::Mac, row.latency, flags, op.target == Target::Fd && word.fd() == VfReg::ZERO);
        }
    }

    #[inline]
    fn lower(&mut self, instruction: LowerInstruction) {
        use LowerOp::*;
        let LowerInstruction { op, word, row } = instruction;
        if op == Nop {
            return;
        }
        let [is, it] =
            [word.is(), word.it()].map(|register| self.marks.vi[register.index()].read_by(self.pc));
        let dest = word.dest();
        let fs = self.read_vf(word.fs());
        let fsf = fs[word.fsf().index()];
        let ftf = self.marks.vf[word.ft().index()][word.ftf().index()].read_by(self.pc);
        match op {
            Lq | Lqi | Lqd => {
                let loaded = self.ask(Request::Load(dest));
                self.write_vf(word.ft(), dest, loaded.map(|taint| taint.max(is)));
            }
            Ilw | Ilwr => {
                let field = dest.iter().next().unwrap_or(Field::W);
                let loaded = self.ask(Request::Load(field.into()));
                self.write_vi(word.it(), loaded[field.index()].max(is));
            }
            Sq | Sqi | Sqd => _ = self.ask(Request::Store(dest, fs.map(|taint| taint.max(it)))),
            Isw | Iswr => _ = self.ask(Request::Store(dest, [it.max(is); 4])),

            Isub if word.is() == word.it() => self.write_vi(word.id(), Taint::CLEAN),
            Iand if (is == Taint::CLEAN) != (it == Taint::CLEAN) => {
                let [taint, ..] =
                    self.ask(Request::And { taint: is.max(it), clean: (it == Taint::CLEAN).into() });
                self.write_vi(word.id(), taint);
            }
            Iadd | Isub | Iand | Ior => self.write_vi(word.id(), is.max(it)),
            Iaddi | Iaddiu | Isubiu => self.write_vi(word.it(), is),
            Move => self.write_vf(word.ft(), dest, fs),
            Mr32 => self.write_vf(word.ft(), dest, [fs[1], fs[2], fs[3], fs[0]]),
            Mfir => self.write_vf(word.ft(), dest, [is; 4]),
            Mfp => {
                let p = self.read_late(Special::P);
                self.write_vf(word.ft(), dest, p);
            }
            Mtir => self.write_vi(word.it(), fsf),
            Xtop | Xitop | Bal => self.write_vi(word.it(), Taint::CLEAN),
            Rget | Rnext => self.write_vf(word.ft(), dest, Taints::default()),

            Fcand | Fcor | Fceq | Fcget => {
                const RESULT_BITS: usize = 6;
                let (register, tested) = match op {
                    Fcand => (ViReg::ONE, word.imm24()),
                    Fcor => (ViReg::ONE, !word.imm24()),
                    Fceq => (ViReg::ONE, u32::MAX),
                    _ => (word.it(), (1 << (2 * RESULT_BITS)) - 1),
                };
                let results = self.read_late(Special::Clip).into_iter().enumerate();
                let is_tested = |age: usize| (tested >> (RESULT_BITS * age)) & ((1 << RESULT_BITS) - 1) != 0;
                self.write_vi(
                    register,
                    worst(results.filter(|&(age, _)| is_tested(age)).map(|(_, taint)| taint)),
                );
            }
            Fcset => self.marks.late[Special::Clip as usize].taints = Taints::default(),
            Fmand | Fmor | Fmeq => {
                let mut flags = self.read_late(Special::Mac);
                if op == Fmand && flags != Taints::default() {
                    flags = self.ask(Request::MaskedFlags(flags));
                }
                self.write_vi(word.it(), worst(flags).max(is));
            }
            // The status flags gather every field, and often the divider's and older results too.
            Fsand | Fsor | Fseq => {
                self.read_late(Special::Mac);
                self.write_vi(word.it(), Taint::CLEAN);
            }

            Ibeq | Ibne if word.is() == word.it() => {}
            Ibeq | Ibne | Ibltz | Ibgtz | Iblez | Ibgez | Jr | Jalr | Xgkick => {
                let taint = if matches!(op, Ibeq | Ibne) { is.max(it) } else { is };
                if taint != Taint::CLEAN {
                    self.ask(Request::Blame(taint));
                }
                match op {
                    Jalr => self.write_vi(word.it(), Taint::CLEAN),
                    Xgkick => _ = self.ask(Request::Kick),
                    _ => {}
                }
            }

            Div | Rsqrt => self.issue(Special::Q, row.latency, [fsf.max(ftf); 4], true),
            Sqrt => self.issue(Special::Q, row.latency, [ftf; 4], true),
            _ if row.pipe == Pipe::Efu => {
                let fields = instruction.access().vf_reads[0].map_or(Fields::NONE, |read| read.fields);
                self.issue(Special::P, row.latency, [worst(blend(Taints::default(), fs, fields)); 4], true);
            }
            _ => {}
        }
    }
}
