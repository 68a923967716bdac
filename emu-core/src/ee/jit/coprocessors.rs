//! The FPU, and VU0 in macro mode.

use dynasmrt::DynamicLabel;
use ps2_hw::ee::cop1::Fcr31;
use ps2_hw::ee::{Op, Unit};
use ps2_hw::vu::{LowerOp, MacroInstruction, VfReg};

use super::{Site, gpr};
use crate::bus::Bus;
use crate::ee::{Ee, Instruction};
use crate::jit::{Constants, Emitter, field, x64};
use crate::vu::jit::Base;

const VU0: Base = Base::in_r13(field!(Bus, vu0));
const ACC: i32 = field!(Ee, regs.fpu.acc);
const FCR31: i32 = field!(Ee, regs.fpu.fcr31);
/// The FPU works in the lowest lane alone.
const LANE: u8 = 1;

pub fn fpr(number: usize) -> i32 {
    field!(Ee, regs.fpu.fpr) + 4 * number as i32
}

/// From `r13`.
pub fn vf(number: usize) -> i32 {
    VU0.vf(VfReg::from_bits(number as u8))
}

pub fn uses_floats(instruction: &Instruction) -> bool {
    matches!(instruction.op.row().unit, Unit::Fpu | Unit::Vu0) && instruction.op != Op::MovS
}

impl Emitter {
    /// Goes to `slow` unless VU0 had stopped by the start of the block.
    pub(super) fn require_idle_vu0(&mut self, slow: DynamicLabel) {
        x64!(self; mov rax, [r12 + field!(Ee, now)]);
        self.jump_if_busy(VU0, slow);
    }

    /// Returns whether the instruction is of this kind.
    pub(super) fn coprocessor(&mut self, site: Site) -> bool {
        use Op::*;
        let (op, word) = (site.instruction.op, site.instruction.word);
        let (source, rt) = (fpr(word.fs()), gpr(word.rt()));
        match op {
            Mfc1 => {
                x64!(self; mov eax, [r12 + source]);
                self.set32(word.rt());
            }
            Mtc1 => x64!(self; mov eax, [r12 + rt]; mov [r12 + source], eax),
            MovS => x64!(self; mov eax, [r12 + source]; mov [r12 + fpr(word.fd())], eax),
            CEqS | CLtS | CLeS => self.with_slow_path(site, |e, slow| e.compare(site.instruction, slow)),
            CFS => return false,
            _ if op.row().unit == Unit::Fpu => {
                self.with_slow_path(site, |e, slow| e.arithmetic(site.instruction, slow))
            }
            Qmfc2 => self.with_slow_path(site, |e, slow| {
                e.require_idle_vu0(slow);
                x64!(e; vmovdqu xmm0, [r13 + vf(word.fs())]);
                e.set128(word.rt());
            }),
            Qmtc2 if word.fs() != 0 => self.with_slow_path(site, |e, slow| {
                e.require_idle_vu0(slow);
                x64!(e; vmovdqu xmm0, [r12 + rt]; vmovdqu [r13 + vf(word.fs())], xmm0);
            }),
            Cop2 => match MacroInstruction::decode(word.into_bits()) {
                Some(MacroInstruction::Upper(upper)) => self.with_slow_path(site, |e, slow| {
                    e.require_idle_vu0(slow);
                    e.macro_upper(VU0, upper, slow);
                }),
                Some(MacroInstruction::Lower(lower))
                    if matches!(lower.op, LowerOp::Move | LowerOp::Mr32 | LowerOp::Waitq) =>
                {
                    self.with_slow_path(site, |e, slow| {
                        e.require_idle_vu0(slow);
                        e.move_vector(VU0, lower);
                    });
                }
                _ => return false,
            },
            _ => return false,
        }
        true
    }

    fn arithmetic(&mut self, Instruction { op, word, .. }: Instruction, slow: DynamicLabel) {
        use Op::*;
        x64!(self; vmovd xmm1, [r12 + fpr(word.fs())]; vmovd xmm2, [r12 + fpr(word.ft())]);
        match op {
            AddS | AddaS => self.add(LANE, slow),
            SubS | SubaS => self.subtract(LANE, slow),
            MulS | MulaS => self.multiply(LANE, slow),
            MaddS | MaddaS | MsubS | MsubaS => {
                self.multiply(LANE, slow);
                x64!(self; vmovaps xmm2, xmm0; vmovd xmm1, [r12 + ACC]);
                if matches!(op, MaddS | MaddaS) { self.add(LANE, slow) } else { self.subtract(LANE, slow) }
            }
            AbsS => x64!(self; vpand xmm0, xmm1, [r15 + field!(Constants, magnitude)]),
            NegS => x64!(self; vpxor xmm0, xmm1, [r15 + field!(Constants, sign)]),
            MaxS | MinS => self.extreme(op == MaxS),
            CvtWS => self.convert_to_fixed(0),
            _ => self.convert_from_fixed(0),
        }
        let target = if matches!(op, AddaS | SubaS | MulaS | MaddaS | MsubaS) { ACC } else { fpr(word.fd()) };
        x64!(self; vmovd [r12 + target], xmm0);
        if !matches!(op, CvtWS | CvtSW) {
            let range_flags = Fcr31::from_bits(0).with_overflow(true).with_underflow(true);
            x64!(self; and DWORD [r12 + FCR31], !range_flags.into_bits() as i32);
        }
    }

    /// The host orders floats as the PS2 does, unless it takes one for a NaN.
    fn compare(&mut self, Instruction { op, word, .. }: Instruction, slow: DynamicLabel) {
        let condition = Fcr31::from_bits(0).with_condition(true).into_bits();
        x64!(self; xor eax, eax; vmovd xmm1, [r12 + fpr(word.fs())]; vucomiss xmm1, [r12 + fpr(word.ft())]; jp =>slow);
        match op {
            Op::CEqS => x64!(self; sete al),
            Op::CLtS => x64!(self; setb al),
            _ => x64!(self; setbe al),
        }
        x64!(self
            ; shl eax, condition.ilog2() as i8
            ; mov ecx, [r12 + FCR31]
            ; and ecx, !condition as i32
            ; or ecx, eax
            ; mov [r12 + FCR31], ecx
        );
    }
}
