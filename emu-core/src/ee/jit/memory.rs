//! Loads and stores of memory.

use dynasmrt::DynamicLabel;
use ps2_hw::ee::{Op, Unit};

use super::coprocessors::{fpr, vf};
use super::{Site, quad};
use crate::bus::Bus;
use crate::ee::Ee;
use crate::ee::access::{Shortcut, Shortcuts};
use crate::jit::{Emitter, field, x64};
use crate::memory::LINE_BYTES;

/// Returns the place of an aligned access that has no shortcut; or a negative number, if it is the interpreter's.
///
/// Its convention spares most of the guest's registers a trip to memory.
extern "win64" fn reach<const IS_STORE: bool>(ee: &mut Ee, bus: &Bus, address: u32) -> i64 {
    ee.reach_plainly(bus, address, IS_STORE).map_or(-1, |place| place.0.into())
}

impl Emitter {
    /// Leaves the place of an access in `rax`, or goes to `slow`.
    fn find_place(&mut self, (base, offset): (u8, i32), size: usize, is_store: bool, slow: DynamicLabel) {
        const SLOT_BYTES: usize = size_of::<Shortcut>();
        let (shortcuts, found) = (field!(Ee, shortcuts.0), self.label());
        let tag = shortcuts + if is_store { field!(Shortcut, store_tag) } else { field!(Shortcut, load_tag) };
        let miss = self.cold(move |e| {
            x64!(e; test al, size as i8 - 1; jnz =>slow);
            let function = if is_store { reach::<true> as *const () } else { reach::<false> as *const () };
            e.call_lightly(function, |e| x64!(e; mov r8d, eax; mov rcx, r12; mov rdx, r13));
            x64!(e; test rax, rax; js =>slow; jmp =>found);
        });
        x64!(self; lea eax, [Rq(base) + offset]);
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
            ; jne =>miss
            ; add eax, [r12 + rcx + shortcuts + field!(Shortcut, offset)]
            ; =>found
        );
    }

    /// The left or the right part of a word or a doubleword that is not aligned.
    fn access_part(&mut self, site: Site) {
        use Op::*;
        let (op, word) = (site.instruction.op, site.instruction.word);
        let (address, rt) = ((self.gpr(word.rs()), word.immediate().into()), self.gpr(word.rt()));
        let (is_store, is_word) = (op.row().unit == Unit::Store, matches!(op, Lwl | Lwr | Swl | Swr));
        let (size, is_left) = (if is_word { 4 } else { 8 }, matches!(op, Lwl | Ldl | Swl | Sdl));
        self.with_slow_path(site, |e, slow| {
            e.find_place(address, 1, is_store, slow);
            x64!(e; mov ecx, eax; xor ecx, if is_left { -1 } else { 0 }; and ecx, size - 1; shl ecx, 3; and eax, -size);
            // `rsi` is the source, and `rdx` the bits that come from it.
            match (is_store, is_word) {
                (true, true) => x64!(e; mov esi, Rd(rt); mov edx, -1),
                (true, false) => x64!(e; mov rsi, Rq(rt); mov rdx, -1),
                (false, true) => x64!(e; mov esi, [r14 + rax]; mov edx, -1),
                (false, false) => x64!(e; mov rsi, [r14 + rax]; mov rdx, -1),
            }
            if is_left == is_store {
                x64!(e; shr rsi, cl; shr rdx, cl; not rdx);
            } else {
                x64!(e; shl rsi, cl; shl rdx, cl; not rdx);
            }
            match (is_store, is_word) {
                (true, true) => return x64!(e; and edx, [r14 + rax]; or edx, esi; mov [r14 + rax], edx),
                (true, false) => return x64!(e; and rdx, [r14 + rax]; or rdx, rsi; mov [r14 + rax], rdx),
                _ => x64!(e; and rdx, Rq(rt); lea rax, [rdx + rsi]),
            }
            match op {
                Lwl => x64!(e; cdqe),
                // Only a whole word is sign-extended.
                Lwr => x64!(e; movsxd rdx, eax; test ecx, ecx; cmovz rax, rdx),
                _ => {}
            }
            e.set(word.rt());
        });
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
            Lwl | Lwr | Ldl | Ldr | Swl | Swr | Sdl | Sdr => {
                self.access_part(site);
                return true;
            }
            _ => return false,
        };
        let address = (self.gpr(word.rs()), word.immediate().into());
        let rt = if matches!(op, Sb | Sh | Sw | Sd) { self.gpr(word.rt()) } else { 0 };
        self.with_slow_path(site, |e, slow| {
            if matches!(op, Lqc2 | Sqc2) {
                e.require_idle_vu0(slow);
            }
            e.find_place(address, size, op.row().unit == Unit::Store, slow);
            match op {
                Lb => x64!(e; movsx rax, BYTE [r14 + rax]),
                Lbu => x64!(e; movzx eax, BYTE [r14 + rax]),
                Lh => x64!(e; movsx rax, WORD [r14 + rax]),
                Lhu => x64!(e; movzx eax, WORD [r14 + rax]),
                Lw => x64!(e; movsxd rax, DWORD [r14 + rax]),
                Lwu => x64!(e; mov eax, [r14 + rax]),
                Ld => x64!(e; mov rax, [r14 + rax]),
                Lq | Lqc2 => x64!(e; vmovdqa xmm0, [r14 + rax]),
                Lwc1 => x64!(e; vmovd xmm0, [r14 + rax]),
                Sb => x64!(e; mov [r14 + rax], Rb(rt)),
                Sh => x64!(e; mov [r14 + rax], Rw(rt)),
                Sw => x64!(e; mov [r14 + rax], Rd(rt)),
                Sd => x64!(e; mov [r14 + rax], Rq(rt)),
                Swc1 => {
                    let value = e.vector(fpr(word.ft()), 0);
                    x64!(e; vmovss [r14 + rax], Rx(value));
                }
                _ => {
                    let value = e.vector(if op == Sq { quad(word.rt()) } else { vf(word.ft()) }, 0);
                    x64!(e; vmovdqa [r14 + rax], Rx(value));
                }
            }
            match op {
                Lq => e.set128(word.rt()),
                Lwc1 => e.put_vector(fpr(word.ft())),
                Lqc2 => e.put_vector(vf(word.ft())),
                Lb | Lbu | Lh | Lhu | Lw | Lwu | Ld => e.set(word.rt()),
                _ => {}
            }
        });
        true
    }
}
