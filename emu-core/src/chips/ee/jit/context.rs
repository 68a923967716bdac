//! What compiled code keeps beside the EE's own state, and the helpers that it calls.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::{from_mut, with_exposed_provenance_mut};

use ps2_hw::ee::cop0::CacheOp;

use super::Instrumentation;
use super::clock::{self, End};
use super::counts::Counts;
use super::hooks::{self, Hook};
use super::journal::Journal;
use crate::Cycles;
use crate::base::jit::{Data, Pointers, float_mode};
use crate::base::memory::{Memory, Place};
use crate::chips::datapath::Datapath;
use crate::chips::ee::{Ee, Exception, Instruction, Socket};
use crate::chips::vu::jit::{MacroFlags, MacroMemory};

/// An instruction that compiled code may hand to the interpreter.
#[derive(Clone, Copy)]
pub(super) struct Site {
    pub instruction: Instruction,
    /// How many come before it in its block.
    pub index: u16,
    pub in_delay_slot: bool,
}

/// It takes the index of a [`Site`], and leaves an exception in the context.
type Interpreter = fn(&mut Data<Context>, usize);

#[derive(Default)]
#[repr(C)]
pub(super) struct Context {
    pub macro_flags: MacroFlags,
    pub macro_memory: MacroMemory,
    /// The FPU's condition, which holds unless this is 0.
    pub condition: u32,
    /// VU0 has stopped, so macro instructions need not wait.
    pub vu0_is_idle: bool,
    /// The host is in the guest's float mode. That costs too much to be entered for every run.
    pub is_in_float_mode: bool,
    /// The address of memory's marks of code.
    pub code_marks: usize,
    pub instrumentation: Instrumentation,
    /// A bit for each set of the data cache whose accesses are shown at once.
    pub urgent_sets: u64,
    pub counts: Counts,
    pub hooks: Vec<Hook>,
    pub callers: Option<hooks::Callers>,
    /// The addresses of what is being run.
    ee: usize,
    socket: usize,
    memory: usize,
    datapath: usize,
    /// It knows the socket's type.
    interpreter: Option<Interpreter>,
    pub end: End,
    pub sites: Vec<Site>,
    pub exception: Option<Exception>,
    /// A panic cannot unwind through compiled code, so it waits here until the run has ended.
    pub panic: Option<Box<dyn Any + Send>>,
    pub journal: Journal,
}

impl Context {
    pub fn new(instrumentation: Instrumentation) -> Self {
        Self { instrumentation, ..Self::default() }
    }

    /// # Safety
    /// Only a helper may call this, with the type of the socket that was attached, and it may not use `parts` meanwhile.
    #[inline(always)]
    pub unsafe fn ee_and_socket<'run, S>(&self) -> (&'run mut Ee, &'run mut S) {
        // SAFETY: during a run both are borrowed by it, and compiled code waits.
        unsafe {
            (&mut *with_exposed_provenance_mut(self.ee), &mut *with_exposed_provenance_mut(self.socket))
        }
    }

    pub fn parts(&mut self) -> (&mut Ee, &mut Memory, &mut Datapath) {
        // SAFETY: only helpers call this. During a run, the three are borrowed by it, and compiled code waits.
        unsafe {
            (
                &mut *with_exposed_provenance_mut(self.ee),
                &mut *with_exposed_provenance_mut(self.memory),
                &mut *with_exposed_provenance_mut(self.datapath),
            )
        }
    }
}

/// Makes ready for a run.
#[inline]
pub(super) fn attach<S: Socket>(data: &mut Data<Context>, ee: &mut Ee, socket: &mut S) -> Pointers {
    renew(data, ee, socket, ee.now);
    let context = &mut data.context;
    context.interpreter = Some(interpret_with::<S>);
    context.callers = Some(hooks::Callers::of::<S>());
    context.code_marks = socket.memory().code_marks().expose_provenance();
    context.memory = from_mut(socket.memory()).expose_provenance();
    let Datapath { vu0, vu1, .. } = socket.datapath();
    context.macro_memory = MacroMemory::of(vu0, vu1);
    context.datapath = from_mut(socket.datapath()).expose_provenance();
    context.ee = from_mut(ee).expose_provenance();
    let memory = socket.memory().as_mut_ptr().cast();
    context.socket = from_mut(socket).expose_provenance();
    let [state, peer] = [context.ee, context.datapath].map(with_exposed_provenance_mut);
    Pointers { state, peer, memory }
}

/// Takes over from the interpreter. No instruction that follows issues before `time`.
#[inline]
fn renew(data: &mut Data<Context>, ee: &Ee, socket: &mut impl Socket, time: Cycles) {
    let Data { frame, context } = data;
    let mut deadline = socket.scheduler().deadline;
    if socket.is_observed() {
        let attention = socket.attention();
        deadline = deadline.min(attention.blocks_from);
        context.urgent_sets = hooks::urgent_sets(ee, attention.sets);
    }
    (context.end, frame.clock) = End::at(deadline, ee.now);
    context.condition = ee.regs.fpu.fcr31.condition().into();
    let vu0 = &socket.datapath().vu0;
    context.vu0_is_idle = !vu0.is_busy(time);
    context.macro_flags.renew(&vu0.regs);
}

/// Hands over to the interpreter.
#[inline]
pub(super) fn settle(data: &mut Data<Context>, ee: &mut Ee, socket: &mut impl Socket) {
    let Data { frame, context } = data;
    hooks::show_journal(context, socket);
    context.end.settle(frame.clock, ee);
    ee.regs.fpu.fcr31.set_condition(context.condition != 0);
    context.macro_flags.hand_over(&mut socket.datapath().vu0.regs);
}

fn interpret_with<S: Socket>(data: &mut Data<Context>, site: usize) {
    let Site { instruction, index, in_delay_slot } = data.context.sites[site];
    // SAFETY: `attach` has given this function the socket's type, and nothing else here reaches either part.
    let (ee, socket) = unsafe { data.context.ee_and_socket::<S>() };
    settle(data, ee, socket);
    let counts = data.context.instrumentation == Instrumentation::Counts;
    if counts {
        data.context.counts.show_stop(ee, socket, false);
    }
    if let Err(trap) = ee.execute_alone(socket, &instruction) {
        data.context.exception = Some(ee.abandon(&instruction, index.into(), trap, in_delay_slot));
    }
    ee.flush_log(socket);
    if counts && data.context.exception.is_none() {
        socket.enter_compiled_code(ee);
    }
    renew(data, ee, socket, ee.time_of(&instruction));
}

/// Runs the instruction at a site. It fails if that traps.
#[inline(always)]
pub(super) fn interpret(data: &mut Data<Context>, site: u64) -> i64 {
    let interpreter = data.context.interpreter.expect("a run has been attached");
    if data.context.is_in_float_mode {
        float_mode::leave();
    }
    if let Err(panic) = catch_unwind(AssertUnwindSafe(|| interpreter(data, site as usize))) {
        data.context.panic = Some(panic);
    }
    if data.context.is_in_float_mode {
        float_mode::enter();
    }
    -i64::from(data.context.exception.is_some() || data.context.panic.is_some())
}

#[inline(always)]
pub(super) fn enter_float_mode(data: &mut Data<Context>, _: u64) -> i64 {
    data.context.is_in_float_mode = true;
    float_mode::enter();
    0
}

#[inline(always)]
pub(super) fn fetch_line<const LOGS: bool>(data: &mut Data<Context>, line: u64) -> i64 {
    let (ee, _, datapath) = data.context.parts();
    let delay = ee.fetch_line::<LOGS>(&datapath.dmac, Place(line as u32));
    data.frame.clock += clock::step(delay, 0) as i64;
    0
}

/// The CACHE instruction, for an address with the operation above it. It fails, with nothing done, if that faults.
#[inline(always)]
pub(super) fn cache(data: &mut Data<Context>, argument: u64) -> i64 {
    let (ee, ..) = data.context.parts();
    let operation = CacheOp::from_bits((argument >> u32::BITS) as u8);
    let Ok(delay) = ee.cache_operation(operation, argument as u32) else { return -1 };
    data.frame.clock += clock::step(delay, 0) as i64;
    0
}

/// Returns the place of an aligned access that misses the fast path, or fails if that needs the interpreter.
#[inline(always)]
pub(super) fn access<const IS_STORE: bool, const LOGS: bool>(data: &mut Data<Context>, address: u64) -> i64 {
    let (ee, memory, datapath) = data.context.parts();
    let Some((place, delay)) = ee.try_simple_access::<LOGS>(memory, datapath, address as u32, IS_STORE)
    else {
        return -1;
    };
    data.frame.clock += clock::step(delay, 0) as i64;
    place.0.into()
}

#[inline(always)]
pub(super) fn hand_over_flags(data: &mut Data<Context>, _: u64) -> i64 {
    // SAFETY: as in `Context::parts`.
    let datapath = unsafe { &mut *with_exposed_provenance_mut::<Datapath>(data.context.datapath) };
    data.context.macro_flags.hand_over(&mut datapath.vu0.regs);
    0
}
