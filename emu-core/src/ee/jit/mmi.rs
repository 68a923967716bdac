//! The multimedia instructions that the host has too, or nearly.

use ps2_hw::ee::Op;

use super::gpr;
use crate::ee::{Ee, Instruction};
use crate::jit::{Emitter, field, order, x64};

impl Emitter {
    /// Returns whether the instruction is of this kind.
    pub(super) fn mmi(&mut self, Instruction { op, word, .. }: Instruction) -> bool {
        use Op::*;
        let (rs, rt, sa) = (gpr(word.rs()), gpr(word.rt()), word.sa() as i8);
        let (hi, lo) = (field!(Ee, regs.hi), field!(Ee, regs.lo));
        // `xmm1` is rs and `xmm2` is rt.
        macro_rules! lanes {
            ($($code:tt)*) => { x64!(self; vmovdqu xmm1, [r12 + rs]; vmovdqu xmm2, [r12 + rt]; $($code)*) };
        }
        match op {
            Paddb => lanes!(vpaddb xmm0, xmm1, xmm2),
            Paddh => lanes!(vpaddw xmm0, xmm1, xmm2),
            Paddw => lanes!(vpaddd xmm0, xmm1, xmm2),
            Psubb => lanes!(vpsubb xmm0, xmm1, xmm2),
            Psubh => lanes!(vpsubw xmm0, xmm1, xmm2),
            Psubw => lanes!(vpsubd xmm0, xmm1, xmm2),
            Paddsb => lanes!(vpaddsb xmm0, xmm1, xmm2),
            Paddsh => lanes!(vpaddsw xmm0, xmm1, xmm2),
            Psubsb => lanes!(vpsubsb xmm0, xmm1, xmm2),
            Psubsh => lanes!(vpsubsw xmm0, xmm1, xmm2),
            Paddub => lanes!(vpaddusb xmm0, xmm1, xmm2),
            Padduh => lanes!(vpaddusw xmm0, xmm1, xmm2),
            Padduw => {
                lanes!(vpcmpeqd xmm0, xmm0, xmm0; vpxor xmm0, xmm0, xmm2; vpminud xmm0, xmm0, xmm1; vpaddd xmm0, xmm0, xmm2)
            }
            Psubub => lanes!(vpsubusb xmm0, xmm1, xmm2),
            Psubuh => lanes!(vpsubusw xmm0, xmm1, xmm2),
            Psubuw => lanes!(vpmaxud xmm0, xmm1, xmm2; vpsubd xmm0, xmm0, xmm2),
            // The host leaves the least number as it is; one less than that is the greatest.
            Pabsh => lanes!(vpabsw xmm0, xmm2; vpsraw xmm1, xmm0, 15; vpaddw xmm0, xmm0, xmm1),
            Pabsw => lanes!(vpabsd xmm0, xmm2; vpsrad xmm1, xmm0, 31; vpaddd xmm0, xmm0, xmm1),
            Pmaxh => lanes!(vpmaxsw xmm0, xmm1, xmm2),
            Pmaxw => lanes!(vpmaxsd xmm0, xmm1, xmm2),
            Pminh => lanes!(vpminsw xmm0, xmm1, xmm2),
            Pminw => lanes!(vpminsd xmm0, xmm1, xmm2),
            Pceqb => lanes!(vpcmpeqb xmm0, xmm1, xmm2),
            Pceqh => lanes!(vpcmpeqw xmm0, xmm1, xmm2),
            Pceqw => lanes!(vpcmpeqd xmm0, xmm1, xmm2),
            Pcgtb => lanes!(vpcmpgtb xmm0, xmm1, xmm2),
            Pcgth => lanes!(vpcmpgtw xmm0, xmm1, xmm2),
            Pcgtw => lanes!(vpcmpgtd xmm0, xmm1, xmm2),
            Pand => lanes!(vpand xmm0, xmm1, xmm2),
            Por => lanes!(vpor xmm0, xmm1, xmm2),
            Pxor => lanes!(vpxor xmm0, xmm1, xmm2),
            Pnor => lanes!(vpor xmm0, xmm1, xmm2; vpcmpeqd xmm1, xmm1, xmm1; vpxor xmm0, xmm0, xmm1),

            Psllh => lanes!(vpsllw xmm0, xmm2, sa % 16),
            Psrlh => lanes!(vpsrlw xmm0, xmm2, sa % 16),
            Psrah => lanes!(vpsraw xmm0, xmm2, sa % 16),
            Psllw => lanes!(vpslld xmm0, xmm2, sa),
            Psrlw => lanes!(vpsrld xmm0, xmm2, sa),
            Psraw => lanes!(vpsrad xmm0, xmm2, sa),

            Pextlb => lanes!(vpunpcklbw xmm0, xmm2, xmm1),
            Pextlh => lanes!(vpunpcklwd xmm0, xmm2, xmm1),
            Pextlw => lanes!(vpunpckldq xmm0, xmm2, xmm1),
            Pextub => lanes!(vpunpckhbw xmm0, xmm2, xmm1),
            Pextuh => lanes!(vpunpckhwd xmm0, xmm2, xmm1),
            Pextuw => lanes!(vpunpckhdq xmm0, xmm2, xmm1),
            Pinth => lanes!(vpsrldq xmm1, xmm1, 8; vpunpcklwd xmm0, xmm2, xmm1),
            Pinteh => lanes!(vpslld xmm0, xmm1, 16; pblendw xmm0, xmm2, 0x55),
            Pcpyld => lanes!(vpunpcklqdq xmm0, xmm2, xmm1),
            Pcpyud => lanes!(vpunpckhqdq xmm0, xmm1, xmm2),
            Ppacb => {
                lanes!(vpsllw xmm1, xmm1, 8; vpsllw xmm2, xmm2, 8; vpsrlw xmm1, xmm1, 8; vpsrlw xmm2, xmm2, 8; vpackuswb xmm0, xmm2, xmm1)
            }
            Ppach => {
                lanes!(vpxor xmm0, xmm0, xmm0; pblendw xmm1, xmm0, !0x55; pblendw xmm2, xmm0, !0x55; vpackusdw xmm0, xmm2, xmm1)
            }
            Ppacw => lanes!(vmovaps xmm0, xmm2; shufps xmm0, xmm1, order([0, 2, 0, 2])),
            Pcpyh | Pexeh | Pexch | Prevh => {
                let order = order(match op {
                    Pcpyh => [0; 4],
                    Pexeh => [2, 1, 0, 3],
                    Pexch => [0, 2, 1, 3],
                    _ => [3, 2, 1, 0],
                });
                lanes!(vpshuflw xmm0, xmm2, order; vpshufhw xmm0, xmm0, order);
            }
            Pexew => lanes!(vpshufd xmm0, xmm2, order([2, 1, 0, 3])),
            Pexcw => lanes!(vpshufd xmm0, xmm2, order([0, 2, 1, 3])),
            Prot3w => lanes!(vpshufd xmm0, xmm2, order([1, 2, 0, 3])),

            Pmfhi => x64!(self; vmovdqu xmm0, [r12 + hi]),
            Pmflo => x64!(self; vmovdqu xmm0, [r12 + lo]),
            Pmulth | Pmaddh => {
                lanes!(vpmullw xmm3, xmm1, xmm2; vpmulhw xmm4, xmm1, xmm2; vpunpcklwd xmm1, xmm3, xmm4; vpunpckhwd xmm2, xmm3, xmm4);
                x64!(self; vpunpcklqdq xmm3, xmm1, xmm2; vpunpckhqdq xmm4, xmm1, xmm2);
                if op == Pmaddh {
                    x64!(self; vpaddd xmm3, xmm3, [r12 + lo]; vpaddd xmm4, xmm4, [r12 + hi]);
                }
                x64!(self; vmovdqu [r12 + lo], xmm3; vmovdqu [r12 + hi], xmm4; vpsllq xmm4, xmm4, 32; vmovaps xmm0, xmm3; blendps xmm0, xmm4, 0b1010);
            }
            _ => return false,
        }
        self.set128(word.rd());
        true
    }
}
