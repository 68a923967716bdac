//! Loads and stores that have a shortcut.

use dynasmrt::DynamicLabel;
use ps2_hw::ee::{Op, Word};

use super::coprocessors::{fpr, vf};
use super::{Site, gpr};
use crate::ee::Ee;
use crate::ee::access::{Shortcut, Shortcuts};
use crate::jit::{Emitter, field, x64};
use crate::memory::LINE_BYTES;

impl Emitter {
    /// Leaves the place of an access in `rax`, or goes to `slow`.
    fn find_place(&mut self, word: Word, size: usize, is_store: bool, slow: DynamicLabel) {
        const SLOT_BYTES: usize = size_of::<Shortcut>();
        let shortcuts = field!(Ee, shortcuts.0);
        let tag = shortcuts + if is_store { field!(Shortcut, store_tag) } else { field!(Shortcut, load_tag) };
        x64!(self; mov eax, [r12 + gpr(word.rs())]; add eax, word.immediate().into());
        if size == 16 {
            x64!(self; and eax, -16);
        }
        x64!(self
            ; mov ecx, eax
            ; shr ecx, (LINE_BYTES.ilog2() - SLOT_BYTES.ilog2()) as i8
            ; and ecx, ((Shortcuts::COUNT - 1) * SLOT_BYTES) as i32
            ; mov edx, eax
            ; and edx, Shortcuts::tag(u32::MAX, size) as i32
            ; cmp edx, [r12 + rcx + tag]
            ; jne =>slow
            ; add eax, [r12 + rcx + shortcuts + field!(Shortcut, offset)]
        );
    }

    /// Returns whether the instruction is of this kind.
    pub(super) fn memory(&mut self, site: Site) -> bool {
        use Op::*;
        let (op, word) = (site.instruction.op, site.instruction.word);
        let size = match op {
            Lb | Lbu | Sb => 1,
            Lh | Lhu | Sh => 2,
            Lw | Lwu | Lwc1 | Sw | Swc1 => 4,
            Ld | Sd => 8,
            Lq | Sq | Sqc2 => 16,
            Lqc2 if word.ft() != 0 => 16,
            _ => return false,
        };
        let (is_store, rt) = (op.row().unit == ps2_hw::ee::Unit::Store, gpr(word.rt()));
        self.with_slow_path(site, |e, slow| {
            if matches!(op, Lqc2 | Sqc2) {
                e.require_idle_vu0(slow);
            }
            e.find_place(word, size, is_store, slow);
            match op {
                Lb => x64!(e; movsx rax, BYTE [r14 + rax]),
                Lbu => x64!(e; movzx eax, BYTE [r14 + rax]),
                Lh => x64!(e; movsx rax, WORD [r14 + rax]),
                Lhu => x64!(e; movzx eax, WORD [r14 + rax]),
                Lw => x64!(e; movsxd rax, DWORD [r14 + rax]),
                Lwu => x64!(e; mov eax, [r14 + rax]),
                Ld => x64!(e; mov rax, [r14 + rax]),
                Lq => x64!(e; vmovdqa xmm0, [r14 + rax]),
                Lwc1 => x64!(e; mov eax, [r14 + rax]; mov [r12 + fpr(word.ft())], eax),
                Lqc2 => x64!(e; vmovdqa xmm0, [r14 + rax]; vmovdqu [r13 + vf(word.ft())], xmm0),
                Sb => x64!(e; mov ecx, [r12 + rt]; mov [r14 + rax], cl),
                Sh => x64!(e; mov ecx, [r12 + rt]; mov [r14 + rax], cx),
                Sw => x64!(e; mov ecx, [r12 + rt]; mov [r14 + rax], ecx),
                Sd => x64!(e; mov rcx, [r12 + rt]; mov [r14 + rax], rcx),
                Sq => x64!(e; vmovdqu xmm0, [r12 + rt]; vmovdqa [r14 + rax], xmm0),
                Swc1 => x64!(e; mov ecx, [r12 + fpr(word.ft())]; mov [r14 + rax], ecx),
                _ => x64!(e; vmovdqu xmm0, [r13 + vf(word.ft())]; vmovdqa [r14 + rax], xmm0),
            }
            match op {
                Lq => e.set128(word.rt()),
                Lb | Lbu | Lh | Lhu | Lw | Lwu | Ld => e.set(word.rt()),
                _ => {}
            }
        });
        true
    }
}
