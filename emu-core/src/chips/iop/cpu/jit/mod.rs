//! The IOP's compiler (JIT): translates hot code to the [intermediate form](crate::base::jit).
//!
//! A [`Region`] is the code that a hot branch leads to, without what that calls. Compiled code runs a block only if time
//! is left after it, and leaves all that is unusual to the interpreter: devices, traps, and a load whose delay shows. So
//! the processor stops where it would have anyway, in the same state.
//!
//! Much can write to the IOP's memory, so nothing watches its code. Instead, a region is compared with memory each time
//! that it is entered, and stops at a store to itself.
//!
//! The base `State` is the [`Cpu`], and `Memory` its RAM.

#![allow(unsafe_code)]

mod region;
mod translate;

use std::rc::Rc;

use rustc_hash::FxHashMap;

use self::region::Region;
use super::Cpu;
use crate::Cycles;
use crate::base::jit::ir::Native;
use crate::base::jit::{Pointers, Runtime};
use crate::chips::iop::board::Board;

/// How often the interpreter comes to a place before it is compiled.
const HOT: u32 = 64;
/// Beyond this many places, everything is counted and compiled afresh.
const MOST_PLACES: usize = 1 << 16;

#[repr(C)]
struct Context {
    /// The instruction at the pc is the interpreter's.
    has_given_up: bool,
}

enum State {
    /// With how many more visits make it hot.
    Cold(u32),
    Compiled(Native, Rc<Region>),
    /// Its first instruction was the interpreter's. It stays so, even if that changes.
    Uncompilable,
}

#[derive(Default)]
pub(crate) struct Jit {
    /// It is made when something is first hot.
    runtime: Option<Runtime<Context>>,
    places: FxHashMap<u32, State>,
    /// How often each place's code has been overwritten. Code that keeps changing waits ever longer to be compiled.
    overwritten: FxHashMap<u32, u32>,
}

impl Jit {
    /// Runs compiled code for as long as there is some. No load or branch may be pending.
    pub(super) fn run(&mut self, cpu: &mut Cpu, board: &mut Board) {
        while let Some(code) = self.code_at(cpu.pc, board) {
            let runtime = self.runtime.as_mut().expect("it has compiled this");
            runtime.data.context.has_given_up = false;
            runtime.data.frame.clock = board.now.0.wrapping_sub(board.deadline.0) as i64;
            let memory = board.ram.all().as_mut_ptr().cast();
            let pointers =
                Pointers { state: std::ptr::from_mut(cpu).cast(), peer: std::ptr::null_mut(), memory };
            // SAFETY: `code` is from this runtime, since it was last cleared. It masks each address to within RAM.
            unsafe { runtime.run(code, pointers) };
            board.now = Cycles(board.deadline.0.wrapping_add_signed(runtime.data.frame.clock));
            if runtime.data.context.has_given_up {
                return;
            }
        }
    }

    #[inline]
    fn code_at(&mut self, pc: u32, board: &Board) -> Option<Native> {
        let place = self.places.entry(pc).or_insert(State::Cold(HOT));
        match place {
            State::Compiled(code, region) if region.is_in(&board.ram) => return Some(*code),
            State::Compiled(..) => {
                let times = self.overwritten.entry(pc).or_default();
                *place = State::Cold(HOT.saturating_mul(2u32.saturating_pow(*times)));
                *times += 1;
            }
            State::Cold(0) => {
                *place = State::Uncompilable;
                self.compile(pc, board);
            }
            State::Cold(visits) => *visits -= 1,
            State::Uncompilable => {}
        }
        if self.places.len() > MOST_PLACES {
            self.clear();
        }
        None
    }

    fn clear(&mut self) {
        self.places.clear();
        self.overwritten.clear();
        self.runtime.iter_mut().for_each(Runtime::clear);
    }

    #[cold]
    fn compile(&mut self, pc: u32, board: &Board) -> Option<()> {
        let region = Rc::new(Region::at(pc, &board.ram)?);
        match &self.runtime {
            None => self.runtime = Runtime::new(Context { has_given_up: false }),
            Some(runtime) if runtime.is_full() => self.clear(),
            Some(_) => {}
        }
        let (function, entries) = translate::region(&region);
        let codes = self.runtime.as_mut()?.function(function, &entries)?;
        for (block, code) in region.blocks.iter().zip(codes).filter(|(block, _)| !block.words.is_empty()) {
            self.places.insert(block.pc, State::Compiled(code, region.clone()));
        }
        Some(())
    }

    #[cfg(test)]
    pub fn has_compiled(&self) -> bool {
        self.runtime.is_some()
    }
}
