//! The routines that every region calls for an access that misses the fast path.
//!
//! With an 8 KB cache that is common, so the usual cases are compiled too: uncached RAM, and the TLB's plain spans.
//! This is to `Ee::delay_of` what any other translation is to its instruction, and a property test holds the two
//! together. The rest is left to [`Ee::try_simple_access`].
//!
//! A routine takes an address, moves the clock on, and gives the place. It fails if the access needs the interpreter.

use std::ops::Range;

use ps2_hw::dma::Chcr;
use ps2_hw::ee::cop0::CacheMode;

use super::caches::{CacheSet, Way, count_miss, entry_offset};
use super::clock::CYCLE_SHIFT;
use super::context::{self, Context};
use super::journal::{self, Kind};
use super::{Instrumentation, counts, hooks};
use crate::base::jit::ir::IntOp::*;
use crate::base::jit::ir::{Address, Base, Call, Condition, Heat, Routine, Test, Type, Value, Width};
use crate::base::jit::{Builder, Runtime, field};
use crate::base::memory::LINE_BYTES;
use crate::chips::datapath::Datapath;
use crate::chips::dmac::Dmac;
use crate::chips::ee::access::{UNCACHED_LOAD, UNCACHED_STORE};
use crate::chips::ee::cache::{Line, WayId};
use crate::chips::ee::fast_path::{FastLine, FastPath, NO_LINE};
use crate::chips::ee::tlb::{KNOWN_SPANS, KnownSpan, SEGMENT_SHIFT, SPAN_BYTES};
use crate::chips::ee::{DATA_SETS, Ee, WRITE_BACK};

/// The offset of the fast path's entry for an address.
pub(super) fn fast_line(b: &mut Builder, address: Value) -> Value {
    entry_offset::<FastLine>(b, address, LINE_BYTES.ilog2(), FastPath::COUNT)
}

pub(super) fn fast_line_at(entry: Value, field: i32) -> Address {
    Address::indexed(Base::State, entry, field!(Ee, fast_path.lines) + field)
}

/// The tag that a load or a store looks at.
pub(super) fn fast_tag(entry: Value, is_store: bool) -> Address {
    fast_line_at(entry, if is_store { field!(FastLine, store_tag) } else { field!(FastLine, load_tag) })
}

/// It holds wherever a channel with this MADR [is about to read](Datapath::is_about_to_read), and in a few more places.
fn may_be_read_soon(b: &mut Builder, madr: Address, place: Value) -> Condition {
    /// These bits of a place in RAM are those of MADR, whatever its others mean.
    const LOW_BITS: u32 = (1 << 20) - 1;
    let madr = b.load(Type::U32, madr);
    let start = b.word(And, madr, !(LINE_BYTES - 1));
    let distance = b.word(Subtract, place, start);
    let distance = b.word(And, distance, LOW_BITS);
    b.compare(Test::Below, Width::Word, distance, Datapath::EAGER_BYTES)
}

/// Whether the kernel maps an address to the EE's devices. The helper would only find that it needs the interpreter.
fn is_usually_for_device(b: &mut Builder, address: Value) -> Condition {
    const DEVICES: Range<u32> = 0x1000_0000..0x1400_0000;
    let offset = b.word(Subtract, address, DEVICES.start);
    b.compare(Test::Below, Width::Word, offset, DEVICES.end - DEVICES.start)
}

#[derive(Clone, Copy)]
pub(super) struct Misses {
    /// For loads and for stores, by the logarithm of their size. A quadword's address has been aligned already.
    routines: [[Routine; 4]; 2],
}

impl Misses {
    pub fn new(
        runtime: &mut Runtime<Context>,
        instrumentation: Instrumentation,
        empty_journal: Routine,
    ) -> Option<Self> {
        let helpers = match instrumentation {
            Instrumentation::None => [
                runtime.helper(context::access::<false, false>)?,
                runtime.helper(context::access::<true, false>)?,
            ],
            Instrumentation::Counts => {
                [runtime.helper(counts::access::<false>)?, runtime.helper(counts::access::<true>)?]
            }
            Instrumentation::Hooks => {
                [runtime.helper(hooks::access::<false>)?, runtime.helper(hooks::access::<true>)?]
            }
        };
        let miss = |b: &mut Builder, is_store: bool, dma_test| {
            let helper = helpers[usize::from(is_store)];
            Miss { address: b.argument(), is_store, helper, dma_test, empty_journal, instrumentation }
        };
        let beside_dma = runtime.routine(|b| miss(b, true, DmaTest::Addresses).build(b, 1))?;
        let mut routines = helpers.map(|helper| [helper; 4]);
        for (is_store, of_kind) in [false, true].into_iter().zip(&mut routines) {
            for (size, routine) in of_kind.iter_mut().enumerate() {
                *routine = runtime
                    .routine(|b| miss(b, is_store, DmaTest::Started { beside_dma }).build(b, 1 << size))?;
            }
        }
        Some(Self { routines })
    }

    pub fn routine(self, is_store: bool, bytes: u32) -> Routine {
        self.routines[usize::from(is_store)][bytes.ilog2() as usize % 4]
    }
}

/// How a store finds out whether it has to wait for a channel.
#[derive(Clone, Copy)]
enum DmaTest {
    /// It asks only whether one is started, and if so leaves the rest to this routine.
    Started { beside_dma: Routine },
    /// It compares its place with theirs.
    Addresses,
}

#[derive(Clone, Copy)]
struct Miss {
    address: Value,
    is_store: bool,
    helper: Routine,
    dma_test: DmaTest,
    empty_journal: Routine,
    instrumentation: Instrumentation,
}

impl Miss {
    fn build(self, b: &mut Builder, bytes: u32) {
        let address = self.address;
        if self.instrumentation == Instrumentation::Hooks {
            self.require_alignment(b, bytes);
            let is_urgent = hooks::is_urgent(b, address);
            self.unusual_if(b, is_urgent);
        }
        let span = entry_offset::<u32>(b, address, SPAN_BYTES.ilog2(), KNOWN_SPANS);
        let tag = Address::indexed(Base::State, span, field!(Ee, tlb.plain));
        // A misaligned address matches no tag.
        let mask = !(SPAN_BYTES - 1) | (bytes - 1);
        let is_plain = Condition::Holds { address: tag, ty: Type::U32, value: address, mask, is_so: true };
        b.arm(!is_plain, Heat::Warm, |b| self.go_past_cache(b, bytes));
        // What misses the guest's cache often misses the host's, which can then be filled meanwhile.
        b.prefetch(Address::indexed(Base::Memory, address, 0));
        self.require_simple_store(b, address);
        self.go_through_cache(b);
    }

    /// For an access that is not to a plain span. It leaves all but uncached RAM to others.
    fn go_past_cache(self, b: &mut Builder, bytes: u32) {
        let Self { address, is_store, .. } = self;
        self.require_alignment(b, bytes);
        let segment = b.word(ShiftRight, address, SEGMENT_SHIFT - SPAN_BYTES.ilog2());
        let hash = b.word(Xor, segment, address);
        let span = entry_offset::<KnownSpan>(b, hash, SPAN_BYTES.ilog2(), KNOWN_SPANS);
        let in_span = |field| Address::indexed(Base::State, span, field!(Ee, tlb.known) + field);
        let tag = in_span(if is_store { field!(KnownSpan, store_tag) } else { field!(KnownSpan, load_tag) });
        let mask = !(SPAN_BYTES - 1);
        let is_unknown = Condition::Holds { address: tag, ty: Type::U32, value: address, mask, is_so: false };
        b.arm(is_unknown, Heat::Cold, |b| {
            let is_for_device = is_usually_for_device(b, address);
            b.arm(is_for_device, Heat::Warm, |b| b.give(-1));
            self.leave_to_helper(b);
        });
        let is_uncached = b.holds(Type::U8, in_span(field!(KnownSpan, mode)), CacheMode::Uncached as u32);
        self.unusual_if(b, !is_uncached);
        let offset = b.load(Type::U32, in_span(field!(KnownSpan, offset)));
        let place = b.word(Add, offset, address);
        self.require_simple_store(b, place);
        if self.instrumentation == Instrumentation::Hooks {
            let line = b.word(And, place, !(LINE_BYTES - 1));
            let set = CacheSet::of(b, field!(Ee, caches.data), DATA_SETS, line);
            set.if_holds(b, line, |b| self.leave_to_helper(b));
        }
        let delay = b.value(if is_store { UNCACHED_STORE.0 } else { UNCACHED_LOAD.0 });
        self.delay(b, delay, false);
        b.give(place);
    }

    fn require_alignment(self, b: &mut Builder, bytes: u32) {
        if bytes > 1 {
            let is_misaligned = b.overlap(self.address, bytes - 1);
            b.arm(is_misaligned, Heat::Cold, |b| b.give(-1));
        }
    }

    fn delay(self, b: &mut Builder, time: Value, is_miss: bool) {
        let step = b.double(ShiftLeft, time, CYCLE_SHIFT);
        b.advance_clock(step);
        if self.instrumentation == Instrumentation::Counts {
            counts::count_delay(b, time, is_miss);
        }
    }

    fn leave_to(self, b: &mut Builder, routine: Routine) {
        let place = b.call(Call { argument: Some(self.address), ..Call::to(routine) });
        b.give(place);
    }

    fn leave_to_helper(self, b: &mut Builder) {
        self.leave_to(b, self.helper);
    }

    fn unusual_if(self, b: &mut Builder, condition: Condition) {
        b.arm(condition, Heat::Cold, |b| self.leave_to_helper(b));
    }

    /// The line of a store must hold no code, and no channel may be about to read it.
    fn require_simple_store(self, b: &mut Builder, place: Value) {
        if !self.is_store {
            return;
        }
        let line = b.word(ShiftRight, place, LINE_BYTES.ilog2());
        let offset = b.word(Add, line, line);
        let marks = b.load(Type::U64, Address::at(Base::Context, field!(Context, code_marks)));
        let mark = b.double(Add, offset, marks);
        let mark = b.load(Type::U16, Address::pointer(mark, 0));
        let has_code = b.overlap(mark, mark);
        self.unusual_if(b, has_code);
        let registers = Datapath::EAGER_CHANNELS.map(|channel| {
            Dmac::register_offsets(channel)
                .map(|offset| Address::at(Base::Peer, field!(Datapath, dmac) + offset as i32))
        });
        let DmaTest::Started { beside_dma } = self.dma_test else {
            for [_, madr] in registers {
                let is_near = may_be_read_soon(b, madr, place);
                self.unusual_if(b, is_near);
            }
            return;
        };
        let [first, second] = registers.map(|[chcr, _]| b.load(Type::U32, chcr));
        let either = b.word(Or, first, second);
        let is_started = b.overlap(either, Chcr::new().with_str(true).into_bits());
        b.arm(is_started, Heat::Cold, |b| self.leave_to(b, beside_dma));
    }

    fn go_through_cache(self, b: &mut Builder) {
        let line = b.word(And, self.address, !(LINE_BYTES - 1));
        let set = CacheSet::of(b, field!(Ee, caches.data), DATA_SETS, line);
        for way in WayId::BOTH {
            let hits = set.holds(b, way, line);
            b.arm(hits, Heat::Warm, |b| {
                let way = set.way(way);
                if self.is_store {
                    b.store(Type::U8, way.at(field!(Line, dirty)), 1);
                }
                self.move_fast_line(b, way, line);
                b.give(self.address);
            });
        }
        let has_hooks = self.instrumentation == Instrumentation::Hooks;
        // The journal has no entry for filling an empty way.
        if has_hooks {
            set.if_has_room(b, |b| self.leave_to_helper(b));
        }
        let way = set.choose_victim(b);
        if has_hooks {
            let old_line = b.load(Type::U32, way.at(field!(Line, place)));
            journal::write(b, self.empty_journal, Kind::DataRefill, old_line, line);
        }
        // The fast path comes first, since later accesses may wait to know which entry goes.
        self.move_fast_line(b, way, line);
        b.store(Type::U32, way.at(field!(Line, place)), line);
        let was_dirty = b.load(Type::U8, way.at(field!(Line, dirty)));
        b.store(Type::U8, way.at(field!(Line, dirty)), u32::from(self.is_store));
        let write_back = b.word(Multiply, was_dirty, WRITE_BACK.0);
        let fill = count_miss(b, field!(Ee, caches.data_misses));
        let delay = b.double(Add, write_back, fill);
        self.delay(b, delay, true);
        b.give(self.address);
    }

    /// Makes the address the only way to a line of the cache that is on the fast path.
    fn move_fast_line(self, b: &mut Builder, way: Way, line: Value) {
        let alias = way.at(field!(Line, alias));
        let old_alias = b.load(Type::U32, alias);
        b.store(Type::U32, alias, self.address);
        let old = fast_line(b, old_alias);
        b.store(Type::U32, fast_tag(old, false), NO_LINE);
        b.store(Type::U32, fast_tag(old, true), NO_LINE);
        let new = fast_line(b, line);
        let store_tag = if self.is_store { line } else { b.value(NO_LINE) };
        b.store(Type::U32, fast_tag(new, false), line);
        b.store(Type::U32, fast_tag(new, true), store_tag);
        b.store(Type::U32, fast_line_at(new, field!(FastLine, offset)), 0);
    }
}
