//! Loads and stores of memory.

use ps2_hw::ee::cop0::CacheOp;
use ps2_hw::ee::{Op, Unit};

use super::caches;
use super::fpu::fpr;
use super::hooks::PendingStore;
use super::journal::Whole;
use super::misses::{fast_line, fast_line_at, fast_tag};
use super::translate::Translator;
use super::vu0::vf;
use crate::base::jit::field;
use crate::base::jit::ir::IntOp::*;
use crate::base::jit::ir::{Address, Base, Call, Condition, Type, Value, Width};
use crate::base::jit::mips::Part;
use crate::base::memory::{Place, Ram};
use crate::chips::ee::fast_path::{DISPLACED, FastLine, FastPath};
use crate::chips::ee::{Block, Instruction};

/// How an instruction's value lies in memory. That of a part is the whole's.
fn type_of(op: Op) -> Option<Type> {
    use Op::*;
    Some(match op {
        Lb => Type::I8,
        Lbu | Sb => Type::U8,
        Lh => Type::I16,
        Lhu | Sh => Type::U16,
        Lw => Type::I32,
        Lwu | Sw | Lwl | Lwr | Swl | Swr => Type::U32,
        Ld | Sd | Ldl | Ldr | Sdl | Sdr => Type::U64,
        Lwc1 | Swc1 => Type::Float,
        Lq | Sq | Lqc2 | Sqc2 => Type::Vector,
        _ => return None,
    })
}

impl Translator<'_> {
    /// Where in memory an access goes. It is a guard, for one that needs the interpreter.
    ///
    /// Most addresses are their own places. Only an instruction that has been seen to use another kind waits for its
    /// entry's offset.
    fn find_place(
        &mut self,
        Instruction { op, pc, .. }: Instruction,
        address: Value,
        ty: Type,
        note: Option<u32>,
    ) -> Value {
        let b = &mut self.b;
        let is_store = op.row().unit == Unit::Store;
        let entry = fast_line(b, address);
        let tag = fast_tag(entry, is_store);
        let mask = FastPath::tag(u32::MAX, ty.bytes() as usize);
        let (misses, place) = if self.seen.fast_path.was_displaced(pc) {
            let wanted = b.word(And, address, mask);
            let found = b.load(Type::U32, tag);
            let difference = b.word(Xor, wanted, found);
            let offset = b.load(Type::U32, fast_line_at(entry, field!(FastLine, offset)));
            (b.overlap(difference, !DISPLACED), b.word(Add, offset, address))
        } else {
            (Condition::Holds { address: tag, ty: Type::U32, value: address, mask, is_so: false }, address)
        };
        let call = Call::to(self.routines.misses.routine(is_store, ty.bytes()));
        let call = Call {
            when: vec![misses],
            argument: Some(address),
            note,
            otherwise: Some(place),
            is_guard: true,
            ..call
        };
        b.call(call)
    }

    fn address(&mut self, Instruction { word, .. }: Instruction) -> Value {
        let base = self.gpr(word.rs());
        self.b.word(Add, base, i32::from(word.immediate()))
    }

    /// After the body of a block that steps along a linked list, has the host fetch the node after next. The host cannot
    /// foresee that address, and would otherwise wait for each node in turn.
    pub fn prefetch_next_node(&mut self, block: &Block) {
        let Some(branch) = block.branch().filter(|_| block.loop_start().is_some()) else { return };
        let node = branch.word.rs();
        let steps = |&&Instruction { op, word, .. }: &&Instruction| {
            op == Op::Lw && [word.rs(), word.rt()] == [node; 2]
        };
        let Some(&step) = block.body.iter().rfind(steps) else { return };
        // Any mirror leads to the same place, and a wrong guess does no harm.
        let in_ram = (Ram::Retail.bytes() - 1) & !3;
        let link = self.address(step);
        let place = self.b.word(And, link, in_ram);
        let next = self.b.load(Type::U32, Address::indexed(Base::Memory, place, 0));
        let next = self.b.word(And, next, in_ram);
        self.b.prefetch(Address::indexed(Base::Memory, next, 0));
    }

    /// Programs run CACHE for every line of a buffer, so it has a helper that leaves the registers where they are.
    fn cache(&mut self, instruction: Instruction) {
        let address = self.address(instruction);
        // The SDK reads every tag before each transfer.
        if CacheOp::from_bits(instruction.word.ft() as u8) == CacheOp::DataIndexLoadTag {
            return caches::load_tag(&mut self.b, address);
        }
        let argument = Some(self.b.double(Or, address, (instruction.word.ft() as u64) << u32::BITS));
        self.b.call(Call { argument, is_guard: true, ..Call::to(self.routines.cache) });
    }

    /// Returns whether the instruction is of this kind. One that is known to be for a device is not. It has `index`
    /// before it in `block`.
    pub fn memory(&mut self, block: &Block, index: usize, instruction: Instruction) -> bool {
        use Op::{Ldl, Ldr, Lq, Lqc2, Lwc1, Lwl, Lwr, Sdl, Sdr, Sq, Sqc2, Swc1, Swl, Swr};
        let Instruction { op, word, .. } = instruction;
        if op == Op::Cache {
            self.cache(instruction);
            return true;
        }
        let Some(ty) = type_of(op).filter(|_| op != Lqc2 || word.ft() != 0) else { return false };
        let address = self.address(instruction);
        let is_device =
            self.b.constant(address).is_some_and(|address| Place::of_pointer(address as u32).is_none());
        if is_device {
            return false;
        }
        if matches!(op, Lqc2 | Sqc2) {
            self.require_idle_vu0();
        }
        let is_part = matches!(op, Lwl | Lwr | Ldl | Ldr | Swl | Swr | Sdl | Sdr);
        let aligned = if is_part || ty == Type::Vector {
            self.b.word(And, address, !(ty.bytes() - 1))
        } else {
            address
        };
        let note = self.note_for_miss(block, index);
        let place = self.find_place(instruction, aligned, ty, note);
        let store =
            (instruction.stores() && self.has_hooks()).then(|| self.pending_store(op, ty, address, place));
        let place = Address::indexed(Base::Memory, place, 0);
        let half_at = |half: u8| Address { offset: 8 * i32::from(half), ..place };
        match op {
            _ if is_part => self.access_part(instruction, address, place, ty),
            Lwc1 | Lqc2 => {
                let value = self.b.load(ty, place);
                self.b.set(if op == Lwc1 { fpr(word.ft()) } else { vf(word.ft()) }, value);
            }
            Swc1 => self.b.store(ty, place, fpr(word.ft())),
            Sqc2 => self.b.store(ty, place, vf(word.ft())),
            Lq if self.quadwords.has(word.rt()) => {
                let value = self.b.load(ty, place);
                self.set_whole(word.rt(), value);
            }
            Sq if self.quadwords.has(word.rt()) => {
                let value = self.whole(word.rt());
                self.b.store(ty, place, value);
            }
            Lq => (0..2).for_each(|half| {
                let value = self.b.load(Type::U64, half_at(half));
                self.set_half(word.rt().into(), half, value);
            }),
            Sq => (0..2).for_each(|half| {
                let value = self.half(word.rt().into(), half);
                self.b.store(Type::U64, half_at(half), value);
            }),
            _ if op.row().unit == Unit::Store => {
                let value = self.gpr(word.rt());
                self.b.store(ty, place, value);
            }
            _ => {
                let value = self.b.load(ty, place);
                self.set_gpr(word.rt(), value);
            }
        }
        self.show_access(instruction, address, store);
        true
    }

    /// `place` is that of the whole that the store may be a part of.
    fn pending_store(&mut self, op: Op, ty: Type, address: Value, place: Value) -> PendingStore {
        let b = &mut self.b;
        let whole = Whole::read(b, ty, place);
        let [place, bytes] = match op {
            Op::Swl | Op::Sdl => {
                let within = b.word(And, address, ty.bytes() - 1);
                [place, b.word(Add, within, 1)]
            }
            Op::Swr | Op::Sdr => {
                let within = b.word(And, address, ty.bytes() - 1);
                [b.word(Add, place, within), b.word(Subtract, ty.bytes(), within)]
            }
            _ => [place, b.value(ty.bytes())],
        };
        PendingStore { whole, place, bytes }
    }

    fn access_part(
        &mut self,
        Instruction { op, word, .. }: Instruction,
        address: Value,
        place: Address,
        ty: Type,
    ) {
        let part = Part {
            width: if ty == Type::U64 { Width::Double } else { Width::Word },
            is_left: matches!(op, Op::Lwl | Op::Ldl | Op::Swl | Op::Sdl),
            is_store: op.row().unit == Unit::Store,
        };
        let rt = self.gpr(word.rt());
        let in_memory = self.b.load(ty, place);
        let merged = part.merge(&mut self.b, address, in_memory, rt);
        match op {
            _ if part.is_store => self.b.store(ty, place, merged),
            Op::Lwl => self.set_word(word.rt(), merged),
            Op::Lwr => {
                // Only a whole word is sign-extended.
                let is_cut = self.b.overlap(address, ty.bytes() - 1);
                let extended = self.b.extend(Type::I32, merged);
                let result = self.b.select(is_cut, merged, extended);
                self.set_gpr(word.rt(), result);
            }
            _ => self.set_gpr(word.rt(), merged),
        }
    }
}
