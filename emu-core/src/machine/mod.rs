//! The third layer: the machine, which owns the chips and wires them together.
//!
//! Each part uses only those above it in this table:
//!
//! | Part | Job |
//! |---|---|
//! | [`devices`] | The state of all but the EE's core and its kernel, and the wires between the chips |
//! | [`observe`] | The observers, which look at the devices |
//! | [`board`] | Runs the datapath and the IOP |
//! | [`bus`] | The address map |
//! | [`sockets`] | Plug the EE's core and its kernel into the board |
//! | [`Machine`] | The main loop: slices of the EE's time, and events between them |

pub mod board;
pub mod bus;
pub mod devices;
pub mod observe;
mod options;
mod sockets;
mod standstill;

use std::rc::Rc;

use self::board::Board;
use self::devices::{Devices, SavedDevices};
use self::observe::Observer;
pub use self::options::{Engine, Options};
use self::sockets::KernelSocket;
pub use self::standstill::Standstill;
use crate::base::scheduler::Event;
use crate::base::trace::TraceEvent;
use crate::chips::ee::{CodeCache, Ee, Exception, Instrumentation, Trap};
use crate::chips::gs::{Picture, RenderOptions};
use crate::chips::iop::{self, Edge};
use crate::chips::kernel::{Activity, Controllers, Crash, Kernel};
use crate::chips::vu::{Vu, VuId};
use crate::{Cycles, Fault, Host, Program};

/// How long a stalled instruction waits before it tries again.
const RETRY: Cycles = Cycles(32);
/// The exit status of a module that cannot be loaded.
const CANNOT_LINK: i32 = 125;

/// Why [`Machine::run`] returned.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stop {
    /// A vertical blank has begun.
    Vblank,
    /// The host has been given console text.
    Printed,
    /// The program has exited with this status. Running it again does nothing.
    Exit(i32),
    /// An exception found no handler. Running the program again does nothing.
    Crash(Crash),
}

/// How many blocks the compilers have compiled since power-on. Unlike [`Stats`], this depends on the host.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CompiledBlocks {
    pub ee: u64,
    pub vu: u64,
}

/// Totals since power-on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// Vertical blanks.
    pub frames: u64,
    /// Changes of the displayed buffer.
    pub flips: u64,
    pub ee_cycles: Cycles,
    pub ee_instructions: u64,
    pub vu0_cycles: Cycles,
    pub vu1_cycles: Cycles,
    pub gs_primitives: u64,
    pub gs_pixels: u64,
}

/// A PlayStation 2 with a program loaded.
pub struct Machine {
    pub(crate) ee: Ee,
    pub(crate) kernel: Kernel,
    pub(crate) board: Board,
    pub(crate) code: CodeCache,
    pub(crate) phase: Phase,
    /// What was last saved or restored, for the next snapshot to share pages with.
    pub(crate) last_saved: Option<Rc<SavedDevices>>,
}

/// What the machine does next. A slice of the EE's time runs up to an event, or until the kernel is needed.
#[derive(Clone)]
pub(crate) enum Phase {
    BetweenSlices,
    InSlice,
    Trapped(Exception),
    Ended(Stop),
}

impl Machine {
    /// The console as a loader leaves it, about to run `program`.
    pub fn new(program: &Program, options: &Options) -> Self {
        let mut machine = Self::bare(options);
        let devices = &mut machine.board.devices;
        match &program.module {
            None => {
                devices.set_up(machine.ee.now);
                let Devices { memory, intc, datapath, .. } = devices;
                let controllers = Controllers { intc, dmac: &mut datapath.dmac };
                machine.kernel =
                    Kernel::boot(&mut machine.ee, memory, controllers, program, &options.arguments);
            }
            Some(file) if devices.iop.start_alone(file, &options.arguments, &mut devices.outbox.notices) => {
                devices.schedule_iop()
            }
            Some(_) => machine.phase = Phase::Ended(Stop::Exit(CANNOT_LINK)),
        }
        machine
    }

    /// With no thread for the EE.
    pub(crate) fn bare(options: &Options) -> Self {
        let render = RenderOptions { threads: options.threads, simd: options.simd };
        let compiles = options.engine == Engine::Jit && options.simd;
        Self {
            ee: Ee::default(),
            kernel: Kernel::default(),
            board: Board::new(Devices::new(render, options.region, options.ram), compiles),
            code: CodeCache::new(compiles),
            phase: Phase::BetweenSlices,
            last_saved: None,
        }
    }

    /// Runs to the next vertical blank at most.
    pub fn run(&mut self, host: &mut dyn Host) -> Stop {
        loop {
            if let Some(stop) = self.advance(host) {
                return stop;
            }
        }
    }

    /// Does the next thing: runs the EE, or handles one event or one trap. The machine can be saved between any two
    /// calls.
    #[inline]
    pub(crate) fn advance(&mut self, host: &mut dyn Host) -> Option<Stop> {
        let mut stop = None;
        if let Some(wait) = self.board.devices.scheduler.paused_wait.take() {
            self.ee.now = self.board.resume_wait(wait);
        } else {
            match self.phase {
                Phase::BetweenSlices | Phase::Ended(_) => stop = self.between_slices(host),
                Phase::InSlice => self.run_slice(),
                Phase::Trapped(exception) => self.take_trap(exception, host),
            }
        }
        self.ee.flush_log(&mut self.board);
        self.board.flush_events();
        stop
    }

    /// Talks to the host, or handles an event, or else starts a slice.
    fn between_slices(&mut self, host: &mut dyn Host) -> Option<Stop> {
        let Self { ee, kernel, board, .. } = self;
        let Devices { memory, scheduler, intc, datapath, outbox, .. } = &mut board.devices;
        outbox.notices.new.drain(..).for_each(|notice| host.notice(&notice));
        if !outbox.console.is_empty() {
            host.console(&std::mem::take(&mut outbox.console));
            return Some(Stop::Printed);
        }
        if let Phase::Ended(end) = &self.phase {
            return Some(end.clone());
        }
        if let Some((event, time)) = scheduler.take_due(ee.now) {
            self.handle(event, time, host);
            return (event == Event::VblankStart).then_some(Stop::Vblank);
        }

        let start = ee.now;
        kernel.take_interrupt(ee, memory, Controllers { intc, dmac: &mut datapath.dmac });
        if ee.now > start {
            ee.log.record(|| TraceEvent::Kernel(start..ee.now));
        }
        if kernel.is_idle() {
            ee.now = board.wait(ee.now, Cycles::NEVER);
        } else {
            scheduler.start_slice();
            self.phase = Phase::InSlice;
        }
        None
    }

    /// `event` was due at `time`. The EE stops only between blocks, so it may be a little past that.
    fn handle(&mut self, event: Event, time: Cycles, host: &mut dyn Host) {
        let Self { ee, kernel, board, .. } = self;
        let devices = &mut board.devices;
        match event {
            Event::Datapath | Event::Gs => board.catch_up(ee.now),
            Event::Timers => devices.update_timers(time),
            Event::Hblank => devices.start_hblank(time),
            Event::HblankEnd => devices.end_hblank(time),
            Event::VblankStart => {
                board.catch_up(ee.now);
                let devices = &mut board.devices;
                devices.start_vblank(time);
                kernel.vblank_start(&mut devices.memory, &mut devices.datapath.gs, time);
                devices.pass_iop_vblank(Edge::Start, time, host);
            }
            Event::Vsync => devices.start_vsync(time),
            Event::VblankEnd => {
                devices.end_vblank(time);
                devices.pass_iop_vblank(Edge::End, time, host);
            }
            Event::Compare => {
                ee.cop0.cause.set_timer(true);
                devices.scheduler.set(event, ee.cop0.next_compare(time));
            }
            Event::Iop => self.run_iop(time, host),
            Event::Alarm => kernel.alarm_due(&devices.video, &mut devices.scheduler, time),
        }
    }

    fn run_iop(&mut self, time: Cycles, host: &mut dyn Host) {
        self.board.run_iop(time, self.ee.now, host);
        if let Some(&iop::Crash { pc, return_address, code, detail, .. }) =
            self.board.devices.iop.lone_crash()
        {
            let crash = Crash {
                pc,
                return_address,
                cause: Fault::new(code, detail),
                is_on_iop: true,
                recursive_call: None,
            };
            self.phase = Phase::Ended(Stop::Crash(crash));
        }
    }

    fn run_slice(&mut self) {
        let Self { ee, kernel, board, code, .. } = self;
        if let Some(crash) = kernel.stack_over_code(ee, &board.devices.memory) {
            self.phase = Phase::Ended(Stop::Crash(crash));
            return;
        }
        let scheduler = &mut board.devices.scheduler;
        scheduler.deadline = scheduler.slice_end.min(scheduler.pause);
        self.phase = match ee.run(board, code) {
            Err(exception) => Phase::Trapped(exception),
            Ok(()) if ee.now < board.devices.scheduler.slice_end => Phase::InSlice,
            Ok(()) => Phase::BetweenSlices,
        };
    }

    fn take_trap(&mut self, Exception { trap, pc, in_delay_slot }: Exception, host: &mut dyn Host) {
        let Self { ee, kernel, board, .. } = self;
        let memory = &board.devices.memory;
        let end = match trap {
            Trap::Syscall if let Some((cause, pc)) = kernel.passed_fault(pc) => {
                Some(Stop::Crash(kernel.crash(ee, memory, pc, cause)))
            }
            Trap::Syscall => {
                let start = ee.now;
                let status = kernel.syscall(ee, &mut KernelSocket { board, host }, pc);
                ee.log.record(|| TraceEvent::Kernel(start..ee.now));
                status.map(Stop::Exit)
            }
            Trap::Stalled => {
                ee.regs.pc = if in_delay_slot { pc.wrapping_sub(4) } else { pc };
                ee.now = board.wait(ee.now, ee.now + RETRY);
                None
            }
            Trap::Fault(cause) => {
                ee.log.record(|| TraceEvent::Faulted { pc, fault: cause });
                let is_handled = kernel.take_fault(ee, memory, cause, pc, in_delay_slot);
                (!is_handled).then(|| Stop::Crash(kernel.crash(ee, memory, pc, cause)))
            }
        };
        if end.is_some() {
            // What a program started just before it ended still reaches the screen.
            board.catch_up(ee.now + board.devices.video.timing.field);
            board.devices.iop.flush_sound(ee.now, host);
        }
        self.phase = end.map_or(Phase::BetweenSlices, Phase::Ended);
    }

    /// `None` while a thread runs, or anything could still wake one.
    pub fn standstill(&self) -> Option<Standstill> {
        Standstill::detect(&self.kernel, &self.board.devices, self.ee.now)
    }

    /// What each thread and each busy unit is doing or waiting for, a line each.
    pub fn activity(&self) -> Vec<Activity> {
        let Devices { datapath, iop, .. } = &self.board.devices;
        let units = [datapath.activity(), iop.activity(self.ee.now)].concat();
        let units = units.into_iter().map(|text| Activity { text, pc: None });
        self.kernel.activity(&self.ee).into_iter().chain(self.stack_overflow()).chain(units).collect()
    }

    /// Whether a recursion has filled the running thread's stack, and at which call.
    pub fn stack_overflow(&self) -> Option<Activity> {
        self.kernel.overflow_activity(&self.ee, &self.board.devices.memory)
    }

    pub fn stats(&self) -> Stats {
        let Devices { video, datapath, .. } = &self.board.devices;
        let gs = datapath.gs.stats();
        Stats {
            frames: video.frames,
            flips: gs.flips,
            ee_cycles: self.ee.now,
            ee_instructions: self.ee.instructions,
            vu0_cycles: datapath.vu0.busy,
            vu1_cycles: datapath.vu1.busy,
            gs_primitives: gs.primitives,
            gs_pixels: gs.pixels,
        }
    }

    /// `None` if all code is interpreted: by choice, or because this host cannot run compiled code.
    pub fn compiled_blocks(&self) -> Option<CompiledBlocks> {
        Some(CompiledBlocks { ee: self.code.compiled_blocks()?, vu: self.board.compiled_vu_blocks() })
    }

    /// The merged output of the read circuits, neither scaled nor deinterlaced.
    pub fn screenshot(&mut self) -> Picture {
        self.board.devices.datapath.gs.screenshot()
    }

    /// The same, but steady when the program is interlaced.
    pub fn window_picture(&mut self) -> Picture {
        self.board.devices.datapath.gs.window_picture()
    }

    pub fn vu(&self, unit: VuId) -> &Vu {
        self.board.devices.datapath.vu(unit)
    }

    pub(crate) fn observe(&mut self, observer: impl Observer) {
        self.board.observers.add(observer);
        self.switch_logs();
    }

    pub(crate) fn stop_observing<T: Observer>(&mut self) -> Option<Box<T>> {
        let observer = self.board.observers.remove();
        self.switch_logs();
        observer
    }

    /// Must follow a change of the observers, and a restore, which brings back the logs of its own time.
    pub(crate) fn switch_logs(&mut self) {
        self.board.observers.switch_logs(&mut self.ee, &mut self.board.devices);
        self.board.instrument_vus();
        if let Some(instrumentation) = Instrumentation::serving(self.board.observers.interests()) {
            self.code.instrument(instrumentation);
        }
    }
}
