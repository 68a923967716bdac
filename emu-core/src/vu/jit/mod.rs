//! Compiles microprograms. `r13` is the time to pause at, and `r14` data memory.
//!
//! A block is a run of plain pairs, up to a branch and its delay slot. Its stalls, and the moments at which
//! results land, are settled as it is compiled, so the pipeline's state on entry is part of its key. Pairs that
//! kick, end or halt are left to the interpreter.

#![allow(unsafe_code, clippy::useless_conversion)]

mod block;
mod flags;
mod lower;
mod upper;

use std::sync::atomic::{AtomicUsize, Ordering};

use ps2_hw::vu::control::Conditions;
use ps2_hw::vu::{VfReg, ViReg};
use rustc_hash::FxHashMap;

use super::flags::{FlagUpdate, Writes};
use super::pipeline::{FMAC_STAGES, Pipeline};
use super::{Vector, Vu};
use crate::Cycles;
use crate::jit::{Arena, Constants, Home, Native, Width, enter, field};

/// How often the interpreter comes to a place before it is compiled.
const HOT: u8 = 3;
/// Beyond this many versions of micro memory, or blocks, everything is compiled afresh.
const MOST_IMAGES: usize = 1024;
const MOST_EXITS: usize = 1 << 16;

/// Where compiled code finds a [`Vu`]: at an offset from a host register.
#[derive(Clone, Copy)]
pub(crate) struct Base {
    register: u8,
    offset: i32,
}

impl Base {
    const OWN: Self = Self { register: 12, offset: 0 };

    pub const fn in_r13(offset: i32) -> Self {
        Self { register: 13, offset }
    }

    pub fn vf(self, register: VfReg) -> Home {
        self.home(field!(Vu, regs.vf) + (size_of::<Vector>() * register.index()) as i32)
    }

    fn acc(self) -> Home {
        self.home(field!(Vu, regs.acc))
    }

    fn home(self, offset: i32) -> Home {
        Home { base: self.register, offset: self.offset + offset, width: Width::Quad }
    }
}

fn vi(register: ViReg) -> i32 {
    field!(Vu, regs.vi) + 2 * register.index() as i32
}

/// All that a block's code depends on, besides micro memory.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Key {
    pc: u16,
    pipeline: Pipeline,
    flags: [Writes; FMAC_STAGES],
    /// The sticky zero and sign flags are set, and nothing in flight clears them.
    is_settled: bool,
}

impl Key {
    fn of(vu: &Vu) -> Self {
        let flags = vu.in_flight.flags.map(|update| update.writes);
        let is_settled = vu.regs.status.sticky().contains(Conditions::ZERO | Conditions::SIGN)
            && !flags.iter().any(|writes| writes.contains(Writes::SET_STICKY));
        Self { pc: vu.pc, pipeline: vu.pipeline, flags, is_settled }
    }
}

/// One way out of a block.
#[derive(Clone, Copy)]
struct Exit {
    key: Key,
    /// The code has set the pc itself.
    is_computed: bool,
    /// The interpreter would look at the clock here.
    may_pause: bool,
}

#[repr(C)]
struct Context {
    constants: Constants,
    /// The flags of the latest pairs, and an upper result that waits for the lower half to read.
    flags: [FlagUpdate; FMAC_STAGES + 1],
    result: Vector,
    /// What a branch decided, until its delay slot has run.
    is_taken: bool,
}

#[derive(Clone, Copy)]
enum State {
    Cold(u8),
    Compiled(Native),
    /// Its first pair is the interpreter's.
    Refused,
}

pub(crate) struct Jit {
    arena: Arena,
    context: Box<Context>,
    /// The blocks of each version of micro memory that has run, by its number.
    images: FxHashMap<Box<[u64]>, usize>,
    blocks: Vec<FxHashMap<Key, State>>,
    /// The version that was last run, and [`Vu::edition`] then.
    current: Option<(usize, u64)>,
    exits: Vec<Exit>,
    /// For each exit, the code that it leads to once that is known. Compiled code holds their addresses.
    links: Box<[AtomicUsize]>,
}

impl Jit {
    /// `None` if this host cannot run compiled code.
    pub fn new() -> Option<Self> {
        let (flags, result, images, blocks, exits) = Default::default();
        let context = Box::new(Context { constants: Constants::new(), flags, result, is_taken: false });
        let links = bytemuck::zeroed_slice_box(MOST_EXITS);
        Some(Self { arena: Arena::new()?, context, images, blocks, current: None, exits, links })
    }

    fn image(&mut self, vu: &Vu) -> usize {
        if self.arena.is_full() || self.blocks.len() >= MOST_IMAGES || self.exits.len() + 2 > MOST_EXITS {
            self.arena.clear();
            (self.images, self.blocks, self.current, self.exits) = Default::default();
        }
        if let Some((image, _)) = self.current.filter(|&(_, edition)| edition == vu.edition) {
            return image;
        }
        let image = self.images.get(&vu.micro[..]).copied().unwrap_or_else(|| {
            self.images.insert(vu.micro.clone(), self.blocks.len());
            self.blocks.push(FxHashMap::default());
            self.blocks.len() - 1
        });
        self.current = Some((image, vu.edition));
        image
    }

    fn code(&mut self, image: usize, key: Key, vu: &mut Vu) -> Option<Native> {
        let state = match *self.blocks[image].get(&key).unwrap_or(&State::Cold(0)) {
            State::Compiled(code) => return Some(code),
            State::Refused => return None,
            State::Cold(visits) if visits < HOT || self.exits.len() + 2 > MOST_EXITS => {
                State::Cold(visits.saturating_add(1))
            }
            State::Cold(_) => self.compile(key, vu).map_or(State::Refused, State::Compiled),
        };
        self.blocks[image].insert(key, state);
        if let State::Compiled(code) = state { Some(code) } else { None }
    }

    /// Runs compiled code for as long as there is some. Returns whether it stopped to pause.
    ///
    /// No branch, kick or end may be pending.
    pub(super) fn run(&mut self, vu: &mut Vu, until: Cycles) -> bool {
        let (image, mut came_by) = (self.image(vu), None::<usize>);
        loop {
            let key = Key::of(vu);
            let Some(code) = self.code(image, key, vu) else { return false };
            // A block that takes the flags for settled may be linked to only by one that knows that they are.
            if let Some(exit) = came_by.filter(|&exit| self.exits[exit].key == key) {
                self.links[exit].store(code.0, Ordering::Relaxed);
            }
            let (before, data) = (vu.now, vu.data.as_mut_ptr().cast());
            let pointers =
                [std::ptr::from_mut(vu).cast(), until.0 as *mut (), data, (&raw mut *self.context).cast()];
            // SAFETY: `code` and every link are from this arena since it was last cleared, and were compiled for
            // this unit, whose data memory they address under its own mask.
            let index = unsafe { enter(code, pointers) } as usize;
            let exit = self.exits[index];
            (vu.pipeline, vu.busy) = (exit.key.pipeline, vu.busy + (vu.now - before));
            vu.in_flight
                .flags
                .iter_mut()
                .zip(exit.key.flags)
                .for_each(|(update, writes)| update.writes = writes);
            if !exit.is_computed {
                vu.pc = exit.key.pc;
            }
            if exit.may_pause && vu.now >= until {
                return true;
            }
            came_by = (!exit.is_computed).then_some(index);
        }
    }
}
