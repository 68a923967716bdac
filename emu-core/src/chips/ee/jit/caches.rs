//! The compiled form of the [caches' model](crate::chips::ee::cache): what both caches share, reading a tag, and the
//! routine that fetches a line of code.

use ps2_hw::ee::cop0::{TagLo, register};

use super::clock::CYCLE_SHIFT;
use super::journal::{self, Kind};
use super::{Instrumentation, counts};
use crate::base::jit::ir::IntOp::*;
use crate::base::jit::ir::{Address, Base, Call, Condition, Heat, Routine, Test, Type, Value, Width};
use crate::base::jit::{Builder, IntoValue, field};
use crate::base::memory::LINE_BYTES;
use crate::chips::datapath::Datapath;
use crate::chips::ee::cache::{KnownCode, Line, Set, WayId};
use crate::chips::ee::tlb::PAGE_BYTES;
use crate::chips::ee::{DATA_SETS, Ee, INSTRUCTION_SETS, MISS};

/// The most lines that one call fetches.
pub(super) const LINES_AT_ONCE: usize = 3;

/// The offset in a table of entries of type `T`, of the one for `number` modulo `count`. `number` starts at bit `shift`.
pub(super) fn entry_offset<T>(b: &mut Builder, number: Value, shift: u32, count: usize) -> Value {
    const { assert!(size_of::<T>().is_power_of_two()) };
    let scaled = b.word(RotateRight, number, shift - size_of::<T>().ilog2());
    b.word(And, scaled, ((count - 1) * size_of::<T>()) as u32)
}

/// Where a [`Set`] lies in the EE.
#[derive(Clone, Copy)]
pub(super) struct CacheSet {
    cache: i32,
    offset: Value,
}

/// Where a [`Line`] does.
#[derive(Clone, Copy)]
pub(super) struct Way {
    cache: i32,
    offset: Value,
}

impl Way {
    pub fn at(self, field: i32) -> Address {
        Address::indexed(Base::State, self.offset, self.cache + field!(Set, ways) + field)
    }
}

impl CacheSet {
    /// The set for `place`, in the cache that is at an offset in the EE.
    pub fn of(b: &mut Builder, cache: i32, sets: usize, place: Value) -> Self {
        Self { cache, offset: entry_offset::<Set>(b, place, LINE_BYTES.ilog2(), sets) }
    }

    pub fn way(self, way: WayId) -> Way {
        Way { cache: self.cache + way as i32, offset: self.offset }
    }

    pub fn holds(self, b: &mut Builder, way: WayId, line: impl IntoValue) -> Condition {
        let place = self.way(way).at(field!(Line, place));
        b.holds(Type::U32, place, line)
    }

    /// Builds `unusual`, which must not go on, for when either way holds `line`.
    pub fn if_holds(self, b: &mut Builder, line: Value, unusual: impl Fn(&mut Builder)) {
        for way in WayId::BOTH {
            let holds = self.holds(b, way, line);
            b.arm(holds, Heat::Cold, &unusual);
        }
    }

    /// The same for when either holds nothing.
    pub fn if_has_room(self, b: &mut Builder, unusual: impl Fn(&mut Builder)) {
        let invalid = b.value(Line::INVALID.place.0);
        self.if_holds(b, invalid, unusual);
    }

    /// The way that a miss fills.
    pub fn choose_victim(self, b: &mut Builder) -> Way {
        let victim = Address::indexed(Base::State, self.offset, self.cache + field!(Set, victim));
        let id = b.load(Type::U8, victim);
        let way = self.way_of(b, id);
        let other = b.word(Xor, id, WayId::Second as u32);
        b.store(Type::U8, victim, other);
        way
    }

    /// `id` is a [`WayId`].
    fn way_of(self, b: &mut Builder, id: Value) -> Way {
        Way { cache: self.cache, offset: b.word(Add, id, self.offset) }
    }
}

/// The CACHE instruction that reads a tag of the data cache into TagLo.
pub(super) fn load_tag(b: &mut Builder, address: Value) {
    let number = b.word(And, address, 1);
    let way = b.word(Multiply, number, WayId::Second as u32);
    let line = CacheSet::of(b, field!(Ee, caches.data), DATA_SETS, address).way_of(b, way);
    let place = b.load(Type::U32, line.at(field!(Line, place)));
    let is_valid = b.compare(Test::NotEqual, Width::Word, place, Line::INVALID.place.0);
    let valid = b.select(is_valid, TagLo::new().with_valid(true).into_bits(), 0);
    let is_dirty = b.load(Type::U8, line.at(field!(Line, dirty)));
    let dirty = b.word(Multiply, is_dirty, TagLo::new().with_dirty(true).into_bits());
    // TagLo has the page where an address does.
    let page = b.word(And, place, !(PAGE_BYTES - 1));
    let flags = b.word(Or, valid, dirty);
    let tag = b.word(Or, page, flags);
    let offset = field!(Ee, cop0.plain) + (size_of::<u32>() * register::TAG_LO) as i32;
    b.store(Type::U32, Address::at(Base::State, offset), tag);
}

/// Adds one to the counter at an offset in the EE. Returns the time that it takes to fill a line.
pub(super) fn count_miss(b: &mut Builder, counter: i32) -> Value {
    let counter = Address::at(Base::State, counter);
    let count = b.load(Type::U32, counter);
    let count = b.word(Add, count, 1);
    b.store(Type::U32, counter, count);
    let wait = b.load(Type::U64, Address::at(Base::Peer, field!(Datapath, dmac.sharing.wait)));
    b.double(Add, wait, MISS.0)
}

fn known_code_entry(b: &mut Builder, line: Value) -> Address {
    let offset = entry_offset::<u32>(b, line, LINE_BYTES.ilog2(), KnownCode::COUNT);
    Address::indexed(Base::State, offset, field!(Ee, caches.known_code))
}

fn known_code_tag(b: &mut Builder, line: Value) -> Value {
    let high_bits = b.word(ShiftRight, line, KnownCode::TAG_SHIFT);
    b.word(Add, high_bits, 1)
}

/// A routine that takes the first of so many lines in a row, and has [`fetch_line`] fetch those that are not known.
///
/// Code that misses in one line tends to miss in the next, and the host mispredicts the test of each. With this, one
/// wrong guess serves for all.
pub(super) fn fetch_lines(b: &mut Builder, count: u32, fetch_line: Routine) {
    let first = b.argument();
    for index in 0..count {
        let line = b.word(Add, first, index * LINE_BYTES);
        let entry = known_code_entry(b, line);
        let tag = known_code_tag(b, line);
        let when = vec![!b.holds(Type::U32, entry, tag)];
        b.call(Call { when, argument: Some(line), ..Call::to(fetch_line) });
    }
    b.give(0);
}

/// A routine that takes a line, as `Ee::fetch_line` does. It leaves a hit to `helper`.
pub(super) fn fetch_line(
    b: &mut Builder,
    helper: Routine,
    instrumentation: Instrumentation,
    empty_journal: Routine,
) {
    let line = b.argument();
    if instrumentation == Instrumentation::Hooks {
        // The checks will copy it.
        b.prefetch(Address::indexed(Base::Memory, line, 0));
    }
    let set = CacheSet::of(b, field!(Ee, caches.instruction), INSTRUCTION_SETS, line);
    let leave_to_helper = |b: &mut Builder| {
        b.call(Call { argument: Some(line), ..Call::to(helper) });
        b.give(0);
    };
    set.if_holds(b, line, leave_to_helper);
    // The journal has no entry for filling an empty way.
    if instrumentation == Instrumentation::Hooks {
        set.if_has_room(b, leave_to_helper);
    }
    let place = set.choose_victim(b).at(field!(Line, place));
    let old_line = b.load(Type::U32, place);
    b.store(Type::U32, place, line);
    let old_entry = known_code_entry(b, old_line);
    b.store(Type::U32, old_entry, 0);
    let entry = known_code_entry(b, line);
    let tag = known_code_tag(b, line);
    b.store(Type::U32, entry, tag);
    let delay = count_miss(b, field!(Ee, caches.instruction_misses));
    let step = b.double(ShiftLeft, delay, CYCLE_SHIFT);
    b.advance_clock(step);
    match instrumentation {
        Instrumentation::None => {}
        Instrumentation::Counts => counts::count_fetch(b, delay),
        Instrumentation::Hooks => journal::write(b, empty_journal, Kind::InstructionRefill, old_line, line),
    }
    b.give(0);
}
