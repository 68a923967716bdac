//! The VUs' compiler (JIT): translates hot microprograms to the [intermediate form](crate::base::jit).
//!
//! A *block* is a run of pairs, up to a branch, a kick or an end, and the one pair that follows that. What is compiled
//! is a [*trace*](trace): one block, or the usual way through the blocks of a loop. Its stalls, and the moments at which
//! its results land, are settled as it is compiled, so compiled code simulates no pipeline. In return, the pipeline's
//! state on entry is part of the trace's [`Key`], and one pc may have several. Programs swap microprograms all the time,
//! so traces are kept for each [*image*](images) of micro memory.
//!
//! Exact floats and their flags would cost more than the arithmetic itself. Four things spare most of that:
//!
//! | Module | Saving |
//! |---|---|
//! | [`speculation`] | No result's range is tested. A run in which that was wrong is rolled back, and run again with tests. |
//! | [`facts`] | Known bits of the operands show which corrections of the host's result are needless. |
//! | [`flags`] | Flags are worked out lazily, when something reads them. |
//! | [`values`] | In a loop, the fields of a register are renamed apart, so that unrelated values do not wait for each other. |
//!
//! The base `State` is the [`Vu`], and `Memory` its data memory. The clock reaches zero when it is time to pause.

#![allow(unsafe_code)]

mod arithmetic;
mod efu;
mod facts;
mod flags;
mod images;
mod lower;
mod macros;
mod speculation;
mod trace;
mod trail;
mod translate;
mod upper;
mod values;

use std::ops::ControlFlow;

use ps2_hw::vu::pipeline::{FMAC_STAGES, Pipeline};
use ps2_hw::vu::{Fields, VfReg, ViReg};

use self::images::{Images, State};
pub(crate) use self::macros::{MacroFlags, MacroMemory, Macros};
use self::speculation::{Backoff, MOST_PAIRS, Tier, UndoEntry};
use self::trace::{Closing, Manner, Trace};
pub(crate) use self::trail::{CompiledBlock, Trail};
use self::translate::Translator;
use self::values::FloatReg;
use super::flags::Writes;
use super::{Signal, Vector, Vu};
use crate::Cycles;
use crate::base::float::Entry;
use crate::base::interests::Interests;
use crate::base::jit::divide::Divisions;
use crate::base::jit::float::{self, Multiplier, Trust};
use crate::base::jit::ir::{Address, Base, Lanes, Native, Routine, Type, Variable};
use crate::base::jit::links::{CellId, Links};
use crate::base::jit::{Runtime, field};

/// Beyond this many exits, everything is compiled afresh.
const MOST_EXITS: usize = 1 << 16;
const RECENT: usize = 128;
const JUMP_CACHE_ENTRIES: usize = 1 << 12;

/// Where compiled code finds a [`Vu`].
#[derive(Clone, Copy)]
pub(crate) struct Location {
    pub base: Base,
    pub offset: i32,
}

impl Location {
    const OWN: Self = Self { base: Base::State, offset: 0 };

    const fn variable(self, offset: i32, ty: Type) -> Variable {
        Variable::new(self.base, self.offset + offset, ty)
    }

    pub fn vf(self, register: VfReg) -> Variable {
        self.variable(field!(Vu, regs.vf) + (size_of::<Vector>() * register.index()) as i32, Type::Vector)
    }

    /// I is a word, as Q is.
    fn float(self, reg: FloatReg) -> Variable {
        match reg {
            FloatReg::Vf(register) => self.vf(register),
            FloatReg::Acc => self.variable(field!(Vu, regs.acc), Type::Vector),
            FloatReg::I => self.variable(field!(Vu, regs.i), Type::U32),
        }
    }

    fn vi(self, register: ViReg) -> Variable {
        self.variable(field!(Vu, regs.vi) + (size_of::<u16>() * register.index()) as i32, Type::U16)
    }

    fn q(self) -> Variable {
        self.variable(field!(Vu, regs.q), Type::U32)
    }

    const fn mac(self) -> Variable {
        self.variable(field!(Vu, regs.mac), Type::U16)
    }

    fn clip(self) -> Variable {
        self.variable(field!(Vu, regs.clip), Type::U32)
    }

    /// It is too seldom used to be a variable.
    fn r(self) -> Address {
        Address::at(self.base, self.offset + field!(Vu, regs.r))
    }

    /// It is no variable, since routines set its sticky flags.
    fn status(self) -> Address {
        Address::at(self.base, self.offset + field!(Vu, regs.status))
    }
}

/// The results in the three stages of the FMAC pipeline, and the one that landed last.
const RESULTS: usize = FMAC_STAGES + 1;

/// All that a trace's code depends on, besides micro memory.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Key {
    pc: u16,
    tier: Tier,
    flags: [Writes; FMAC_STAGES],
    /// The fields of the results whose MAC flags nobody has asked for yet.
    unflagged: [Option<Fields>; RESULTS],
    /// The sticky zero and sign flags are set, and nothing in flight clears them. No result can then change them.
    is_settled: bool,
    pipeline: Pipeline,
    /// Which version of a loop this is. Each speculates on other [`facts`], and one whose guard fails leads to the
    /// next.
    version: u8,
}

fn is_settled(vu: &Vu) -> bool {
    flags::are_settled(vu.regs.status)
        && !vu.in_flight.flags.iter().any(|update| update.writes.contains(Writes::SET_STICKY))
}

impl Key {
    fn of(vu: &Vu, tier: Tier) -> Self {
        let flags = vu.in_flight.flags.map(|update| update.writes);
        Self {
            pc: vu.pc,
            tier,
            pipeline: vu.pipeline,
            flags,
            unflagged: [None; RESULTS],
            is_settled: is_settled(vu),
            version: 0,
        }
    }

    /// Its place among the recent blocks.
    fn recent_index(&self) -> usize {
        let variant =
            usize::from(self.pipeline.q_in) + usize::from(self.flags[0].bits() + 2 * self.flags[2].bits());
        (usize::from(self.pc) + 5 * variant) % RECENT
    }

    fn at(self, pc: u16) -> Self {
        Self { pc, ..self }
    }
}

/// One way out of a trace.
#[derive(Clone, Copy)]
struct Exit {
    key: Key,
    /// The code has set the pc itself.
    is_computed: bool,
    /// The interpreter would look at the clock here.
    may_pause: bool,
    closing: Option<Closing>,
}

impl Exit {
    fn to(key: Key) -> Self {
        Self { key, is_computed: false, may_pause: false, closing: None }
    }
}

/// Every exit, and the code that each last led to.
struct Exits {
    all: Vec<(Exit, CellId)>,
    links: Links,
}

impl Exits {
    /// Also returns its index.
    fn add(&mut self, exit: Exit) -> (u32, CellId) {
        let cell = self.links.new_cell();
        self.all.push((exit, cell));
        (self.all.len() as u32 - 1, cell)
    }

    /// What the jump cache knows a computed exit to `pc` by.
    fn jump_key(exit: u32, pc: u16) -> u32 {
        /// It is more than any pc, and spreads exits over the cache.
        const STRIDE: u32 = 2503;
        (exit * STRIDE + u32::from(pc)) * Links::KEY_STEP
    }

    fn link(&mut self, exit: u32, pc: u16, code: Native) {
        match self.all[exit as usize] {
            (Exit { is_computed: true, .. }, _) => self.links.remember(Self::jump_key(exit, pc), code),
            (_, cell) => self.links.point(cell, Some(code)),
        }
    }

    /// Whether another trace might have too many.
    fn are_full(&self) -> bool {
        self.all.len() + 2 * trace::MOST_BLOCKS + 1 > MOST_EXITS
    }
}

#[repr(C)]
struct Context {
    /// What a window of [`speculation`] is judged by: the greatest exponents, and every offset in VU0's memory together.
    exponents: Lanes,
    /// The results that [`Key::unflagged`] means.
    unflagged: [Vector; RESULTS],
    /// See [`values`]. Each half of a pair may have a result.
    values: [Vector; 2 * (trace::LONGEST + 1)],
    offsets: u32,
    /// Where in the undo log the next store goes.
    next_undo: usize,
    /// Where the next block writes its number, if the code leaves a [`trail`].
    next_in_trail: usize,
    /// And its pairs' evidence, if the trail has that.
    next_evidence: usize,
    /// The address of the unit that is running, and that of its micro memory.
    vu: usize,
    micro: usize,
    /// The index of the last exit that was taken, and the address that the last kick was of.
    exit: u32,
    kick: u16,
    /// Where a branch that comes straight after a kick leads, if it is taken.
    jump: u16,
    /// What the quotient in flight lacks. It is looked up as late as can be.
    excess: Entry,
    /// The MAC and status flags of the last result that the reference was asked for.
    reference_flags: [u16; 2],
}

#[derive(Clone, Copy)]
struct Routines {
    multiplier: Multiplier,
    divisions: Divisions,
    reference: Routine,
    elementary: Routine,
    sum_of_squares: Routine,
    land_divider_flags: Routine,
}

/// A place that was come to lately.
#[derive(Clone, Copy)]
struct Recent {
    image: usize,
    key: Key,
    /// With none, it is the interpreter's for good.
    code: Option<Native>,
}

pub(crate) struct Jit {
    runtime: Runtime<Context>,
    routines: Routines,
    undo_log: Box<[UndoEntry]>,
    trail: Option<Trail>,
    backoff: Backoff,
    images: Images,
    recent: Box<[Option<Recent>; RECENT]>,
    exits: Exits,
    compiled_blocks: u64,
}

impl Jit {
    /// `None` if this host cannot run compiled code.
    pub fn new() -> Option<Self> {
        Self::trusting_at_most(Trust::Flags)
    }

    pub(super) fn trusting_at_most(most: Trust) -> Option<Self> {
        let mut runtime = Runtime::new(Context {
            exponents: [0; 4],
            unflagged: [Vector::default(); _],
            values: [Vector::default(); _],
            offsets: 0,
            next_undo: 0,
            next_in_trail: 0,
            next_evidence: 0,
            vu: 0,
            micro: 0,
            exit: 0,
            kick: 0,
            jump: 0,
            excess: Entry::default(),
            reference_flags: [0; 2],
        })?;
        let routines = Routines {
            multiplier: Multiplier::new(&mut runtime)?,
            divisions: Divisions::new(&mut runtime)?,
            reference: runtime.helper(upper::reference)?,
            elementary: runtime.helper(efu::elementary)?,
            sum_of_squares: runtime.helper(efu::sum_of_squares)?,
            land_divider_flags: runtime.routine(lower::land_divider_flags)?,
        };
        let trust = float::test_host(&mut runtime)?.min(most);
        (trust >= Trust::Results).then(|| Self {
            exits: Exits { all: Vec::new(), links: Links::new(runtime.leave, JUMP_CACHE_ENTRIES) },
            runtime,
            routines,
            undo_log: bytemuck::zeroed_slice_box(MOST_PAIRS),
            trail: None,
            backoff: Backoff::new(trust),
            images: Images::default(),
            recent: Box::new([None; _]),
            compiled_blocks: 0,
        })
    }

    /// How many traces it has compiled in all.
    pub fn compiled_blocks(&self) -> u64 {
        self.compiled_blocks
    }

    fn is_full(&self) -> bool {
        self.runtime.is_full() || self.exits.are_full()
    }

    /// Has code leave such a trail from now on as observers with these interests need.
    pub fn instrument(&mut self, interests: Interests) {
        let leaves = interests.intersects(Interests::TRAIL);
        let has_evidence = leaves.then(|| interests.contains(Interests::EVIDENCE));
        if has_evidence != self.trail.as_ref().map(Trail::has_evidence) {
            self.clear();
            self.trail = has_evidence.map(Trail::new);
        }
    }

    /// Shows the blocks that have just run, if any have.
    pub fn take_trail(&mut self, show: impl FnOnce(&Trail)) {
        if let Some(trail) = self.trail.as_mut().filter(|trail| trail.blocks().next().is_some()) {
            show(trail);
            trail.clear();
        }
    }

    fn clear(&mut self) {
        self.runtime.clear();
        self.recent.fill(None);
        self.images.clear();
        self.exits.all.clear();
        self.exits.links.clear();
        self.trail.iter_mut().for_each(Trail::forget_blocks);
    }

    fn code(&mut self, image: usize, key: &Key, vu: &mut Vu) -> Option<Native> {
        let recent = key.recent_index();
        if let Some(known) = self.recent[recent].as_ref().filter(|it| it.image == image && it.key == *key) {
            return known.code;
        }
        let code = match self.find_or_compile(image, key, vu) {
            State::Cold(_) => return None,
            State::Compiled(code) => Some(code),
            State::Uncompilable => None,
        };
        self.recent[recent] = Some(Recent { image, key: *key, code });
        code
    }

    #[inline(never)]
    fn find_or_compile(&mut self, image: usize, key: &Key, vu: &mut Vu) -> State {
        let (is_full, hot) = (self.is_full(), self.images.hot());
        let traces = self.images.all[image].traces.entry(key.pc).or_default();
        let index = traces.iter().position(|(known, _)| known == key).unwrap_or_else(|| {
            traces.push((*key, State::Cold(0)));
            traces.len() - 1
        });
        let state = match traces[index].1 {
            state @ (State::Compiled(_) | State::Uncompilable) => return state,
            State::Cold(visits) if visits < hot || is_full => State::Cold(visits.saturating_add(1)),
            State::Cold(_) => self.compile(image, *key, vu).map_or(State::Uncompilable, State::Compiled),
        };
        self.images.all[image].traces.entry(key.pc).or_default()[index].1 = state;
        self.compiled_blocks += u64::from(matches!(state, State::Compiled(_)));
        state
    }

    fn compile(&mut self, image: usize, key: Key, vu: &mut Vu) -> Option<Native> {
        let visits_of = |&(_, state): &(Key, State)| {
            u32::from(if let State::Cold(visits) = state { visits } else { self.images.hot() + 1 })
        };
        let visits = |pc| self.images.all[image].traces.get(&pc).into_iter().flatten().map(visits_of).sum();
        let manner = Manner {
            has_trail: self.trail.is_some(),
            immediates_vary: self.images.all[image].immediates_vary,
        };
        let block = Trace::of_block(key, manner, vu)?;
        let way_round = Trace::of_loop(key, manner, vu, visits);
        let translator = |trace| Translator::new(key, trace, vu, self.routines);
        let as_loop = way_round.as_ref().and_then(|trace| Some((trace, translator(trace).try_as_loop()?)));
        let trace = as_loop.as_ref().map_or(&block, |&(trace, _)| trace);
        let mut translator = translator(trace);
        translator.first_number = self.trail.as_mut().map(|trail| trail.add(trace));
        translator.logs_evidence = self.trail.as_ref().is_some_and(Trail::has_evidence);
        let (function, entry) = match as_loop {
            Some((_, values)) => translator.into_loop(values, &mut self.exits),
            None => translator.into_block(&mut self.exits),
        };
        Some(self.runtime.function(function, &[entry])?[0])
    }

    /// Runs compiled code for as long as there is some. It breaks as [`Vu::step_within`] does.
    ///
    /// No branch, kick or end may be pending.
    pub(super) fn run(&mut self, vu: &mut Vu, until: Cycles) -> ControlFlow<Option<Signal>> {
        if self.is_full() || self.images.are_full() {
            self.clear();
        }
        let image = self.images.number_of(vu);
        if let Some(trail) = &mut self.trail {
            trail.begin(vu);
        }
        let mut came_by = None;
        let mut key = Key::of(vu, self.backoff.tier(vu.now));
        loop {
            let Some(code) = self.code(image, &key, vu) else { return ControlFlow::Continue(()) };
            if let Some(exit) = came_by.take() {
                self.exits.link(exit, key.pc, code);
            }
            let before = vu.now;
            if let Some(index) = self.run_window(code, vu, until) {
                let (exit, _) = &self.exits.all[index as usize];
                key = if exit.is_computed { exit.key.at(vu.pc) } else { exit.key };
                came_by = Some(index);
                vu.pc = key.pc;
                vu.pipeline = key.pipeline;
                vu.busy += vu.now - before;
                flags::complete(vu, &key, &self.runtime.data.context.unflagged);
                if let Some(closing) = exit.closing {
                    return self.close(closing, vu, until);
                }
                if exit.may_pause && vu.now >= until {
                    return ControlFlow::Break(None);
                }
                if self.trail.as_ref().is_some_and(Trail::is_long) {
                    return ControlFlow::Continue(());
                }
            }
            // A trace that assumes settled flags may be linked to only by one that knows that they are.
            let tier = self.backoff.tier(vu.now);
            if tier != key.tier || !key.is_settled && is_settled(vu) {
                key = Key::of(vu, tier);
                came_by = None;
            }
        }
    }

    /// Does what the interpreter would after a block's last pair.
    fn close(&self, closing: Closing, vu: &mut Vu, until: Cycles) -> ControlFlow<Option<Signal>> {
        let Context { kick, jump, .. } = self.runtime.data.context;
        let signal = match closing {
            Closing::Signal { kicks, ends, ends_next } => {
                if ends {
                    vu.stop();
                } else if ends_next {
                    vu.delayed.stop = Some(Signal::End);
                }
                if kicks { Signal::Kick(kick) } else { Signal::End }
            }
            Closing::KickThenBranch { is_taken } => {
                vu.delayed.is_delay_slot = true;
                vu.delayed.jump = is_taken.then_some(jump);
                Signal::Kick(kick)
            }
            Closing::KickInDelaySlot => {
                vu.delayed.kick = Some(kick);
                return if vu.now >= until { ControlFlow::Break(None) } else { ControlFlow::Continue(()) };
            }
        };
        ControlFlow::Break(Some(signal))
    }
}
