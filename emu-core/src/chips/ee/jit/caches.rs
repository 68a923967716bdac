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
use crate::chips::ee::cache::{KnownCode, Line, Set};
use crate::chips::ee::tlb::PAGE_BYTES;
use crate::chips::ee::{DATA_SETS, Ee, INSTRUCTION_SETS, MISS};

const WAY_BYTES: i32 = size_of::<Line>() as i32;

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

    pub fn way(self, way: i32) -> Way {
        Way { cache: self.cache + way * WAY_BYTES, offset: self.offset }
    }

    pub fn holds(self, b: &mut Builder, way: i32, line: impl IntoValue) -> Condition {
        let place = self.way(way).at(field!(Line, place));
        b.holds(Type::U32, place, line)
    }

    /// Builds `unusual`, which must not go on, for when either way holds `line`.
    pub fn if_holds(self, b: &mut Builder, line: Value, unusual: impl Fn(&mut Builder)) {
        for way in 0..2 {
            let holds = self.holds(b, way, line);
            b.arm(holds, Heat::Cold, &unusual);
        }
    }

    /// The same for when either holds nothing.
    pub fn if_has_room(self, b: &mut Builder, unusual: impl Fn(&mut Builder)) {
        let invalid = b.value(Line::INVALID.place.0);
        self.if_holds(b, invalid, unusual);
    }

    /// The way that a miss replaces, if both are valid.
    pub fn choose_victim(self, b: &mut Builder) -> Way {
        let victim = b.load(Type::U8, self.victim());
        self.choose(b, victim)
    }

    /// The way that a miss fills, if one holds nothing.
    pub fn choose_empty(self, b: &mut Builder) -> Way {
        let first = b.load(Type::U32, self.way(0).at(field!(Line, place)));
        let is_valid = b.compare(Test::NotEqual, Width::Word, first, Line::INVALID.place.0);
        let way = b.flag(is_valid);
        self.choose(b, way)
    }

    fn choose(self, b: &mut Builder, way: Value) -> Way {
        let next_victim = b.word(Xor, way, 1);
        b.store(Type::U8, self.victim(), next_victim);
        self.way_numbered(b, way)
    }

    fn victim(self) -> Address {
        Address::indexed(Base::State, self.offset, self.cache + field!(Set, victim))
    }

    fn way_numbered(self, b: &mut Builder, way: Value) -> Way {
        let within = b.word(Multiply, way, WAY_BYTES);
        Way { cache: self.cache, offset: b.word(Add, within, self.offset) }
    }
}

/// The CACHE instruction that reads a tag of the data cache into TagLo.
pub(super) fn load_tag(b: &mut Builder, address: Value) {
    let way = b.word(And, address, 1);
    let line = CacheSet::of(b, field!(Ee, caches.data), DATA_SETS, address).way_numbered(b, way);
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

/// A routine that takes a line, as `Ee::fetch_line` does. It leaves all but a miss in a full set to `helper`.
pub(super) fn fetch_line(
    b: &mut Builder,
    helper: Routine,
    instrumentation: Instrumentation,
    empty_journal: Routine,
) {
    let line = b.argument();
    let set = CacheSet::of(b, field!(Ee, caches.instruction), INSTRUCTION_SETS, line);
    let leave_to_helper = |b: &mut Builder| {
        b.call(Call { argument: Some(line), ..Call::to(helper) });
        b.give(0);
    };
    set.if_holds(b, line, leave_to_helper);
    set.if_has_room(b, leave_to_helper);
    let place = set.choose_victim(b).at(field!(Line, place));
    let old_line = b.load(Type::U32, place);
    b.store(Type::U32, place, line);
    let old_entry = known_code_entry(b, old_line);
    b.store(Type::U32, old_entry, 0);
    let entry = known_code_entry(b, line);
    let tag = b.word(ShiftRight, line, KnownCode::TAG_SHIFT);
    let tag = b.word(Add, tag, 1);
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
