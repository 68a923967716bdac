//! Integer arithmetic.

use ps2_hw::ee::{Gpr, Op};

use super::{Site, gpr};
use crate::ee::Ee;
use crate::jit::{Emitter, field, x64};

impl Emitter {
    /// Returns whether the instruction is of this kind.
    pub(super) fn integer(&mut self, site: Site) -> bool {
        use Op::*;
        let (op, word) = (site.instruction.op, site.instruction.word);
        let (rs, rt, rd, sa) = (gpr(word.rs()), gpr(word.rt()), word.rd(), word.sa() as i8);
        let (signed, unsigned) = (i32::from(word.immediate()), i32::from(word.immediate() as u16));
        let unit = 8 * i32::from(matches!(
            op,
            Mfhi1 | Mflo1 | Mthi1 | Mtlo1 | Mult1 | Multu1 | Madd1 | Maddu1 | Div1 | Divu1
        ));
        let (hi, lo) = (field!(Ee, regs.hi) + unit, field!(Ee, regs.lo) + unit);
        macro_rules! word {
            ($target:expr; $($code:tt)*) => {{ x64!(self; $($code)*); self.set32($target) }};
        }
        macro_rules! double {
            ($target:expr; $($code:tt)*) => {{ x64!(self; $($code)*); self.set($target) }};
        }
        match op {
            Sync | Pref => {}
            Sll if rd == Gpr::ZERO => {}
            Sll => word!(rd; mov eax, [r12 + rt]; shl eax, sa),
            Srl => word!(rd; mov eax, [r12 + rt]; shr eax, sa),
            Sra => word!(rd; mov eax, [r12 + rt]; sar eax, sa),
            Sllv => word!(rd; mov eax, [r12 + rt]; mov ecx, [r12 + rs]; shl eax, cl),
            Srlv => word!(rd; mov eax, [r12 + rt]; mov ecx, [r12 + rs]; shr eax, cl),
            Srav => word!(rd; mov eax, [r12 + rt]; mov ecx, [r12 + rs]; sar eax, cl),
            Dsll | Dsll32 => double!(rd; mov rax, [r12 + rt]; shl rax, sa + 32 * i8::from(op == Dsll32)),
            Dsrl | Dsrl32 => double!(rd; mov rax, [r12 + rt]; shr rax, sa + 32 * i8::from(op == Dsrl32)),
            Dsra | Dsra32 => double!(rd; mov rax, [r12 + rt]; sar rax, sa + 32 * i8::from(op == Dsra32)),
            Dsllv => double!(rd; mov rax, [r12 + rt]; mov ecx, [r12 + rs]; shl rax, cl),
            Dsrlv => double!(rd; mov rax, [r12 + rt]; mov ecx, [r12 + rs]; shr rax, cl),
            Dsrav => double!(rd; mov rax, [r12 + rt]; mov ecx, [r12 + rs]; sar rax, cl),

            Addu => word!(rd; mov eax, [r12 + rs]; add eax, [r12 + rt]),
            Subu => word!(rd; mov eax, [r12 + rs]; sub eax, [r12 + rt]),
            Daddu => double!(rd; mov rax, [r12 + rs]; add rax, [r12 + rt]),
            Dsubu => double!(rd; mov rax, [r12 + rs]; sub rax, [r12 + rt]),
            And => double!(rd; mov rax, [r12 + rs]; and rax, [r12 + rt]),
            Or => double!(rd; mov rax, [r12 + rs]; or rax, [r12 + rt]),
            Xor => double!(rd; mov rax, [r12 + rs]; xor rax, [r12 + rt]),
            Nor => double!(rd; mov rax, [r12 + rs]; or rax, [r12 + rt]; not rax),
            Slt => double!(rd; xor eax, eax; mov rcx, [r12 + rs]; cmp rcx, [r12 + rt]; setl al),
            Sltu => double!(rd; xor eax, eax; mov rcx, [r12 + rs]; cmp rcx, [r12 + rt]; setb al),
            Movz => double!(rd; mov rax, [r12 + gpr(rd)]; cmp QWORD [r12 + rt], 0; cmove rax, [r12 + rs]),
            Movn => double!(rd; mov rax, [r12 + gpr(rd)]; cmp QWORD [r12 + rt], 0; cmovne rax, [r12 + rs]),

            Addiu => word!(word.rt(); mov eax, [r12 + rs]; add eax, signed),
            Daddiu => double!(word.rt(); mov rax, [r12 + rs]; add rax, signed),
            Slti => double!(word.rt(); xor eax, eax; cmp QWORD [r12 + rs], signed; setl al),
            Sltiu => double!(word.rt(); xor eax, eax; cmp QWORD [r12 + rs], signed; setb al),
            Andi => double!(word.rt(); mov eax, [r12 + rs]; and eax, unsigned),
            Ori => double!(word.rt(); mov rax, [r12 + rs]; or rax, unsigned),
            Xori => double!(word.rt(); mov rax, [r12 + rs]; xor rax, unsigned),
            Lui => double!(word.rt(); mov rax, signed << 16),

            Add | Sub | Addi => self.with_slow_path(site, |e, slow| {
                x64!(e; mov eax, [r12 + rs]);
                match op {
                    Add => x64!(e; add eax, [r12 + rt]),
                    Sub => x64!(e; sub eax, [r12 + rt]),
                    _ => x64!(e; add eax, signed),
                }
                x64!(e; jo =>slow);
                e.set32(if op == Addi { word.rt() } else { rd });
            }),
            Teq => self
                .with_slow_path(site, |e, slow| x64!(e; mov rax, [r12 + rs]; cmp rax, [r12 + rt]; je =>slow)),

            Mfhi | Mfhi1 => double!(rd; mov rax, [r12 + hi]),
            Mflo | Mflo1 => double!(rd; mov rax, [r12 + lo]),
            Mthi | Mthi1 => x64!(self; mov rax, [r12 + rs]; mov [r12 + hi], rax),
            Mtlo | Mtlo1 => x64!(self; mov rax, [r12 + rs]; mov [r12 + lo], rax),
            Mult | Mult1 | Madd | Madd1 | Multu | Multu1 | Maddu | Maddu1 => {
                if matches!(op, Mult | Mult1 | Madd | Madd1) {
                    x64!(self; movsxd rax, DWORD [r12 + rs]; movsxd rcx, DWORD [r12 + rt]);
                } else {
                    x64!(self; mov eax, [r12 + rs]; mov ecx, [r12 + rt]);
                }
                x64!(self; imul rax, rcx);
                if matches!(op, Madd | Madd1 | Maddu | Maddu1) {
                    x64!(self; mov ecx, [r12 + lo]; mov edx, [r12 + hi]; shl rdx, 32; add rax, rcx; add rax, rdx);
                }
                double!(rd; mov rdx, rax; sar rdx, 32; cdqe; mov [r12 + hi], rdx; mov [r12 + lo], rax);
            }
            // The host faults on a divisor of 0, and on one of -1 with the least dividend.
            Div | Div1 | Divu | Divu1 => self.with_slow_path(site, |e, slow| {
                x64!(e; mov ecx, [r12 + rt]; lea eax, [rcx + 1]; cmp eax, 1; jbe =>slow; mov eax, [r12 + rs]);
                if matches!(op, Div | Div1) {
                    x64!(e; cdq; idiv ecx);
                } else {
                    x64!(e; xor edx, edx; div ecx);
                }
                x64!(e; cdqe; movsxd rdx, edx; mov [r12 + lo], rax; mov [r12 + hi], rdx);
            }),
            _ => return false,
        }
        true
    }
}
