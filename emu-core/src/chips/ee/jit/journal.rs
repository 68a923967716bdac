//! The journal: where code with [hooks](super::hooks) writes down what the observers need not see at once.
//!
//! Most stores, refills of the caches, calls and returns only bring an observer's records up to date. They are shown in
//! bulk, before anything else is shown or done. So an observer that reads memory for one of these [`Deed`]s finds it as
//! the journal's last store left it. Two kinds of access are never put off, since the moment matters there: one in a
//! set of the cache that an observer attends to, and an uncached one to a line that is in the cache.

use bitfield_struct::bitfield;
use bytemuck::{Zeroable, bytes_of, cast};

use super::clock::End;
use super::context::Context;
use crate::Cycles;
use crate::base::jit::ir::{
    Address, Base, Call, Condition, IntOp, Lanes, Routine, Test, Type, Value, VectorOp, Width,
};
use crate::base::jit::{Builder, IntoValue, field};
use crate::base::memory::{Memory, Place};
use crate::base::units::CacheId;
use crate::chips::ee::{Jump, Store};

/// Few enough to stay in the host's first cache.
const ENTRIES: usize = 256;

pub(crate) enum Deed {
    Store(Store),
    Jump(Jump),
    /// A line has replaced another, which was written back if it was dirty.
    Refill {
        cache: CacheId,
        old: Place,
        new: Place,
    },
}

#[derive(Clone, Copy, Debug)]
#[repr(u8)]
pub(super) enum Kind {
    Store,
    Call,
    JumpRegister,
    DataRefill,
    InstructionRefill,
}

impl Kind {
    const fn into_bits(self) -> u8 {
        self as u8
    }

    const fn from_bits(bits: u8) -> Self {
        match bits {
            0 => Self::Store,
            1 => Self::Call,
            2 => Self::JumpRegister,
            3 => Self::DataRefill,
            _ => Self::InstructionRefill,
        }
    }
}

#[bitfield(u32)]
#[derive(Zeroable)]
pub(super) struct Header {
    /// How many a store writes. They are lowest, so that code can add them.
    pub bytes: u8,
    #[bits(8)]
    pub kind: Kind,
    /// When a store issues, from the start of its block.
    pub cycle: u16,
}

#[derive(Clone, Copy, Zeroable)]
#[repr(C)]
struct Entry {
    header: Header,
    /// A store's pc and place; a jump's block, and its own pc or else its target; or the old line and the new.
    words: [u32; 2],
    /// The rest is a store's alone.
    changes_memory: bool,
    clock: i64,
    old: Lanes,
}

#[repr(C)]
pub(super) struct Journal {
    /// In bytes.
    length: u32,
    entries: [Entry; ENTRIES],
}

impl Default for Journal {
    fn default() -> Self {
        Self { length: 0, entries: [Entry::zeroed(); _] }
    }
}

/// What a journal holds, as the observers are shown it.
#[derive(Clone, Copy)]
pub(crate) struct Deeds<'a> {
    entries: &'a [Entry],
    /// When the entries' clock reads zero.
    end: End,
}

impl Deeds<'_> {
    #[inline(always)]
    pub fn for_each(self, mut visit: impl FnMut(Deed)) {
        for entry in self.entries {
            let [first, second] = entry.words;
            let refill = |cache| Deed::Refill { cache, old: Place(first), new: Place(second) };
            match entry.header.kind() {
                Kind::Store => visit(Deed::Store(Store {
                    pc: first,
                    place: Place(second),
                    bytes: entry.header.bytes().into(),
                    old: cast(entry.old),
                    changes_memory: entry.changes_memory,
                    at: self.end.time(entry.clock) + Cycles(entry.header.cycle().into()),
                })),
                Kind::Call => visit(Deed::Jump(Jump::Call { block: first, pc: second })),
                Kind::JumpRegister => visit(Deed::Jump(Jump::Register { block: first, target: second })),
                Kind::DataRefill => visit(refill(CacheId::Data)),
                Kind::InstructionRefill => visit(refill(CacheId::Instruction)),
            }
        }
    }
}

impl Journal {
    pub fn deeds(&self, end: End) -> Deeds<'_> {
        Deeds { entries: &self.entries[..self.length as usize / size_of::<Entry>()], end }
    }

    pub fn is_empty(&self) -> bool {
        self.length == 0
    }

    pub fn clear(&mut self) {
        self.length = 0;
    }

    /// Takes back the last entry, which is a store that has just been made. Returns the quadword that it changed.
    pub fn take_back_store(&mut self, memory: &Memory) -> u128 {
        self.length -= size_of::<Entry>() as u32;
        let Entry { header, words: [_, place], old, .. } =
            self.entries[self.length as usize / size_of::<Entry>()];
        let mut quadword = memory.read::<u128>(Place(place)).to_le_bytes();
        let first = place as usize % size_of::<u128>();
        let stored = first..first + usize::from(header.bytes());
        quadword[stored.clone()].copy_from_slice(&bytes_of(&old)[stored]);
        u128::from_le_bytes(quadword)
    }
}

/// The aligned value that a store replaces, or a part of. Loading its whole quadword instead would make the
/// host wait for the stores before it.
#[derive(Clone, Copy)]
pub(super) struct Whole {
    ty: Type,
    place: Value,
    value: Value,
}

impl Whole {
    pub fn read(b: &mut Builder, ty: Type, place: Value) -> Self {
        let ty = if ty == Type::Float { Type::U32 } else { ty };
        Self { ty, place, value: b.load(ty, Address::indexed(Base::Memory, place, 0)) }
    }
}

/// An entry that code is writing.
#[derive(Clone, Copy)]
pub(super) struct NewEntry {
    offset: Value,
}

impl NewEntry {
    const LENGTH: Address = Address::at(Base::Context, field!(Context, journal.length));

    /// There is always room for one.
    pub fn begin(
        b: &mut Builder,
        header: impl IntoValue,
        first: impl IntoValue,
        second: impl IntoValue,
    ) -> Self {
        let entry = Self { offset: b.load(Type::U32, Self::LENGTH) };
        b.store(Type::U32, entry.at(field!(Entry, header)), header);
        b.store(Type::U32, entry.at(field!(Entry, words)), first);
        b.store(Type::U32, entry.at(field!(Entry, words) + size_of::<u32>() as i32), second);
        entry
    }

    fn at(self, field: i32) -> Address {
        Address::indexed(Base::Context, self.offset, field!(Context, journal.entries) + field)
    }

    /// For a store that has just been made.
    pub fn describe_store(self, b: &mut Builder, Whole { ty, place, value: old }: Whole) {
        let new = Whole::read(b, ty, place).value;
        let changes_memory = if ty == Type::Vector {
            let difference = b.binary(VectorOp::Xor, old, new);
            b.overlap(difference, difference)
        } else {
            b.compare(Test::NotEqual, Width::Double, old, new)
        };
        let changes_memory = b.flag(changes_memory);
        b.store(Type::U8, self.at(field!(Entry, changes_memory)), changes_memory);
        b.store_clock(self.at(field!(Entry, clock)));
        let within = b.word(IntOp::And, place, Type::Vector.bytes() - ty.bytes());
        let shifted = Self { offset: b.word(IntOp::Add, self.offset, within) };
        b.store(ty, shifted.at(field!(Entry, old)), old);
    }

    /// Returns whether the journal is full. It must then be emptied.
    pub fn finish(self, b: &mut Builder) -> Condition {
        let length = b.word(IntOp::Add, self.offset, size_of::<Entry>() as u32);
        b.store(Type::U32, Self::LENGTH, length);
        b.compare(Test::Equal, Width::Word, length, (ENTRIES * size_of::<Entry>()) as u32)
    }
}

/// Writes down anything but a store. `show` is the routine that empties the journal.
pub(super) fn write(
    b: &mut Builder,
    show: Routine,
    kind: Kind,
    first: impl IntoValue,
    second: impl IntoValue,
) {
    let entry = NewEntry::begin(b, Header::new().with_kind(kind).into_bits(), first, second);
    let when = vec![entry.finish(b)];
    b.call(Call { when, ..Call::to(show) });
}
