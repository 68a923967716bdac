//! The EE's compiler (JIT): translates hot code to the [intermediate form](crate::base::jit).
//!
//! When the interpreter has run a [`Block`] often enough, that is compiled with the others that it leads to, as one
//! *region* ([`flow`]). Guest registers stay in the host's from block to block, and each block can be entered from
//! outside too. Timing was settled when the blocks were decoded, so compiled code only adds each one's total to the
//! [`clock`].
//!
//! Nothing here speculates. Each instruction has code for its common case, and a guard that sends any other to the
//! interpreter, which runs that one instruction and comes back ([`context`]). Rare instructions always go there.
//!
//! - **Linking.** A region goes straight on to the next while the slice has time left. Calls and returns are the
//!   host's own, so that it predicts them.
//! - **Loads and stores** look their line up in the [fast path](super::fast_path)'s table ([`memory`]). A cache miss
//!   calls a routine that all regions share ([`misses`]).
//! - **Self-modifying code.** A line that holds code is never on the fast path for stores. So the interpreter makes
//!   such a store, and ends the slice; the code cache then unlinks the regions in that line.
//! - **Observers.** The code is compiled again with [`Instrumentation`]: it [counts], or it has [hooks].
//!
//! The base `State` is the [`Ee`], `Peer` the datapath, and `Memory` the start of memory.

#![allow(unsafe_code)]

mod caches;
mod clock;
mod context;
mod counts;
mod flow;
mod fpu;
mod hooks;
mod integer;
mod journal;
mod memory;
mod misses;
mod mmi;
mod registers;
mod targets;
mod translate;
mod vu0;
mod wide_multiply;

use self::context::Context;
pub(crate) use self::counts::BlockCounts;
pub(super) use self::flow::successors;
pub(crate) use self::journal::{Deed, Deeds};
use self::misses::Misses;
use self::targets::Targets;
use self::translate::Translator;
use super::{Block, Ee, Exception, Socket};
use crate::base::interests::Interests;
use crate::base::jit::divide::Divisions;
use crate::base::jit::float::{self, Multiplier, Trust};
pub(super) use crate::base::jit::ir::Native;
use crate::base::jit::ir::Routine;
use crate::base::jit::{Pointers, Runtime, float_mode};

/// What compiled code does for the observers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Instrumentation {
    #[default]
    None,
    Counts,
    Hooks,
}

impl Instrumentation {
    /// `None` if only the interpreter can show so much.
    pub fn serving(interests: Interests) -> Option<Self> {
        match interests & (Interests::INSTRUCTIONS | Interests::COUNTS | Interests::ACCESSES) {
            Interests::COUNTS => Some(Self::Counts),
            Interests::ACCESSES => Some(Self::Hooks),
            wanted => wanted.is_empty().then_some(Self::None),
        }
    }
}

#[derive(Clone, Copy)]
struct Routines {
    interpret: Routine,
    /// For one line, for two in a row, and so on.
    fetch_lines: [Routine; caches::LINES_AT_ONCE],
    cache: Routine,
    show: Routine,
    empty_journal: Routine,
    enter_float_mode: Routine,
    raise_sticky_flags: Routine,
    hand_over_flags: Routine,
    misses: Misses,
    multiplier: Multiplier,
    divisions: Divisions,
}

pub(crate) struct Jit {
    runtime: Runtime<Context>,
    routines: Routines,
    targets: Targets,
}

impl Jit {
    /// `None` if this host cannot run compiled code.
    pub fn new(instrumentation: Instrumentation) -> Option<Self> {
        let mut runtime = Runtime::new(Context::new(instrumentation))?;
        let empty_journal = runtime.helper(hooks::empty_journal)?;
        let (fetch_line, cache) = match instrumentation {
            Instrumentation::None => {
                (runtime.helper(context::fetch_line::<false>)?, runtime.helper(context::cache)?)
            }
            Instrumentation::Counts => (runtime.helper(counts::fetch_line)?, runtime.helper(counts::cache)?),
            Instrumentation::Hooks => (runtime.helper(hooks::fetch_line)?, runtime.helper(hooks::cache)?),
        };
        let fetch_line =
            runtime.routine(|b| caches::fetch_line(b, fetch_line, instrumentation, empty_journal))?;
        let mut fetch_lines = [fetch_line; _];
        for (count, routine) in (1..).zip(&mut fetch_lines).skip(1) {
            *routine = runtime.routine(|b| caches::fetch_lines(b, count, fetch_line))?;
        }
        let routines = Routines {
            interpret: runtime.helper(context::interpret)?,
            fetch_lines,
            cache,
            show: runtime.helper(hooks::show)?,
            empty_journal,
            enter_float_mode: runtime.helper(context::enter_float_mode)?,
            raise_sticky_flags: runtime.routine(vu0::raise_sticky_flags)?,
            hand_over_flags: runtime.helper(context::hand_over_flags)?,
            misses: Misses::new(&mut runtime, instrumentation, empty_journal)?,
            multiplier: Multiplier::new(&mut runtime)?,
            divisions: Divisions::new(&mut runtime)?,
        };
        let targets = Targets::new(runtime.leave);
        (float::test_host(&mut runtime)? >= Trust::Results).then_some(Self { runtime, routines, targets })
    }

    pub fn instrumentation(&self) -> Instrumentation {
        self.runtime.data.context.instrumentation
    }

    pub fn take_counts(&mut self) -> Vec<BlockCounts> {
        self.runtime.data.context.counts.take()
    }

    pub fn can_compile(&self, block: &Block) -> bool {
        // The profiler must see such a block, which may be waiting for a time.
        let is_watched = self.instrumentation() == Instrumentation::Counts && block.reads_count();
        flow::is_compilable(block) && !is_watched
    }

    pub fn is_full(&self) -> bool {
        self.runtime.is_full()
    }

    /// Every block that it has compiled must be forgotten with this.
    pub fn clear(&mut self) {
        self.runtime.clear();
        self.runtime.data.context.sites.clear();
        self.runtime.data.context.hooks.clear();
        self.targets.clear();
    }

    /// No other region leads to the block at `pc` any more, once those that this returns a block of are unlinked too.
    /// It must be done for all of a region or none.
    pub fn unlink(&mut self, pc: u32) -> Vec<u32> {
        self.targets.remove(pc)
    }

    /// Returns where to enter each block. They must all be [compilable](Self::can_compile), and none may
    /// come before a block that leads to it unless the two are in a loop.
    pub fn compile(&mut self, region: &[&Block], ee: &Ee) -> Option<Vec<Native>> {
        let context = &mut self.runtime.data.context;
        let (function, entries) =
            Translator::new(region, ee, self.routines, &mut self.targets, context).region();
        let entries = self.runtime.function(function, &entries)?;
        for (block, &code) in region.iter().zip(&entries) {
            self.targets.add(block.pc, code);
        }
        Some(entries)
    }

    /// The same as [`run`](Self::run), when the observers have been shown the first block.
    pub fn run_observed(
        &mut self,
        code: Native,
        ee: &mut Ee,
        socket: &mut impl Socket,
    ) -> Result<(), Exception> {
        if self.instrumentation() != Instrumentation::Counts {
            return self.run(code, ee, socket);
        }
        socket.enter_compiled_code(ee);
        self.runtime.data.context.counts.follows_call = 0;
        // A trap comes from the interpreter, so they have been told of that stop.
        self.run(code, ee, socket)?;
        self.runtime.data.context.counts.show_stop(ee, socket, true);
        Ok(())
    }

    /// Fetches and runs the block at the EE's pc, which is `code`, and those after it for as long as they are linked.
    #[inline]
    pub fn run(&mut self, code: Native, ee: &mut Ee, socket: &mut impl Socket) -> Result<(), Exception> {
        self.targets.links.remember(ee.regs.pc, code);
        let pointers: Pointers = context::attach(&mut self.runtime.data, ee, socket);
        // SAFETY: `code` and every link are from this runtime, since it was last cleared. Compiled code reaches memory
        // only through the fast path and known spans, which lead to places within it.
        unsafe { self.runtime.run(code, pointers) };
        let data = &mut *self.runtime.data;
        if std::mem::take(&mut data.context.is_in_float_mode) {
            float_mode::leave();
        }
        if let Some(panic) = data.context.panic.take() {
            std::panic::resume_unwind(panic);
        }
        context::settle(data, ee, socket);
        data.context.exception.take().map_or(Ok(()), Err)
    }
}
