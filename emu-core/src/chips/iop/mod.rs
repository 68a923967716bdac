//! The I/O processor: a second computer, which runs the modules that a program brings.
//!
//! [`cpu`] and [`board`] are its hardware, and [`kernel`] is what its ROM would run. It shares nothing with the EE but
//! the SIF, and the clock. When it has work it runs a short slice *ahead* of the EE, and what it sends carries the
//! time at which it arrives. When it has none it asks for no event, and so costs nothing.

mod board;
mod cpu;
mod disc;

mod inspect;
mod kernel;
mod slice;
#[cfg(test)]
mod tests;

use std::ops::Range;
use std::rc::Rc;

use ps2_hw::ee::cop0::ExceptionCode;

use self::board::Board;
use self::board::ram::{RAM_BYTES, Ram};
pub(crate) use self::board::sif::{Block, Queue, Sif};
pub(crate) use self::cpu::{Cpu, Jit as IopJit};
pub use self::disc::{BootFile, DiscError};

pub use self::inspect::{IopModule, IopThread};
pub(crate) use self::kernel::Edge;
use self::kernel::{Kernel, System};
pub(crate) use self::slice::{Socket, run};
use crate::base::host::{FileError, Host};
use crate::base::memory::Place;
use crate::base::outbox::Notices;
use crate::base::pages::Pages;
use crate::{Cycles, Region};

/// Far shorter than on a console, where nobody can rely on its length.
const REBOOT: Cycles = Cycles::micros(2000);
/// A module that keeps running, but has had nothing to do with the EE for this long, is taken never to wake it.
const PATIENCE: Cycles = Cycles::micros(10_000_000);

/// All that the IOP can reach, other than the SIF.
pub(crate) struct Outside<'a> {
    pub host: &'a mut dyn Host,
    pub console: &'a mut Vec<u8>,
    pub notices: &'a mut Notices,
}

/// A fault in a module.
#[derive(Clone, Debug)]
pub(crate) struct Crash {
    pub pc: u32,
    pub return_address: u32,
    pub code: ExceptionCode,
    pub detail: u32,
    /// All of that in words.
    pub text: String,
}

/// An RPC from the EE, for the profiler.
#[derive(Clone, Debug)]
pub(crate) struct AnsweredCall {
    pub service: u32,
    pub module: Rc<str>,
    pub function: u32,
    /// From its arriving, until its answer has crossed.
    pub time: Range<Cycles>,
}

#[derive(Clone)]
pub(crate) struct Iop {
    cpu: Cpu,
    board: Board,
    kernel: Kernel,
    reboot_ends: Option<Cycles>,
    /// The processor is in a loop that only an event can end, so it need not run until then.
    is_polling: bool,
    /// How long the processor has had code to run.
    pub busy: Cycles,
    /// Kept only while this is `Some`.
    pub answered_calls: Option<Vec<AnsweredCall>>,
}

/// The IOP at one moment.
pub(crate) struct SavedIop {
    /// It has no RAM.
    rest: Iop,
    ram: Pages,
}

/// For work that asks nothing of the host.
struct NoHost;

impl Host for NoHost {
    fn console(&mut self, _: &[u8]) {}
}

impl Iop {
    pub fn new(region: Region, scanline: Cycles) -> Self {
        let mut iop = Self {
            cpu: Cpu::default(),
            board: Board::new(scanline),
            kernel: Kernel::new(region),
            reboot_ends: None,
            is_polling: false,
            busy: Cycles(0),
            answered_calls: None,
        };
        iop.boot();
        iop
    }

    fn system<'a, 'b: 'a>(&'a mut self, Outside { host, console, notices }: Outside<'b>) -> System<'a> {
        let Self { cpu, board, kernel, answered_calls, .. } = self;
        System { cpu, board, kernel, host, console, notices, answered_calls }
    }

    fn boot(&mut self) {
        self.reboot_ends = None;
        self.system(Outside {
            host: &mut NoHost,
            console: &mut Vec::new(),
            notices: &mut Notices::default(),
        })
        .boot();
    }

    fn begin_reboot(&mut self) {
        self.board.reset();
        self.kernel = Kernel::new(self.kernel.region);
        self.kernel.was_reset = true;
        self.is_polling = false;
        self.reboot_ends = Some(self.board.now + REBOOT);
    }

    /// Starts afresh, as it does for each program that the EE's kernel loads.
    pub fn reboot_at_once(&mut self, now: Cycles) {
        self.board.now = self.board.now.max(now);
        self.board.sif.from_ee = Queue::default();
        self.begin_reboot();
        self.boot();
    }

    /// Loads and starts a module, for no EE program. Returns whether it could be loaded.
    pub fn start_alone(&mut self, file: &[u8], arguments: &[String], notices: &mut Notices) -> bool {
        self.system(Outside { host: &mut NoHost, console: &mut Vec::new(), notices })
            .start_alone(file, arguments)
    }

    /// Whether the pad driver writes to this place in the EE's memory at every frame.
    pub fn sends_pads_to(&self, place: Place) -> bool {
        self.kernel.sends_pads_to(place)
    }

    /// When [`run`] is next needed.
    pub fn next_due(&self) -> Cycles {
        if let Some(end) = self.reboot_ends {
            return end;
        }
        let has_work =
            !self.kernel.is_idle() && !self.is_polling || self.kernel.has_interrupt_waiting(&self.board);
        if has_work || self.kernel.wants_reboot {
            self.board.now
        } else {
            // A long routine may have taken the clock far past an event. That must then wait for the EE to catch up.
            self.kernel.next_event(&self.board).max(slice::earliest_start(self.board.now))
        }
    }

    /// Something has happened at `now` that a polling loop might see.
    fn advance_to(&mut self, now: Cycles) {
        if std::mem::take(&mut self.is_polling) {
            self.busy += now - self.board.now;
        }
        self.board.now = self.board.now.max(now);
    }

    /// `frame` is the number of the vertical blank.
    pub fn pass_vblank(&mut self, edge: Edge, now: Cycles, frame: u64, scanline: Cycles, outside: Outside) {
        self.advance_to(now);
        self.board.timers.scanline = scanline;
        if self.reboot_ends.is_none() {
            self.system(outside).pass_vblank(edge, frame);
        }
    }

    /// Gives the host the sound up to `now`.
    pub fn flush_sound(&mut self, now: Cycles, host: &mut dyn Host) {
        self.advance_to(now);
        self.board.with_spu2(|spu2| {
            while let Some(sound) = spu2.take_sound() {
                host.sound(sound.first, &sound.samples);
            }
        });
    }

    pub fn region(&self) -> Region {
        self.kernel.region
    }

    pub fn sif(&self) -> &Sif {
        &self.board.sif
    }

    pub fn sif_mut(&mut self) -> &mut Sif {
        &mut self.board.sif
    }

    /// The EE reads 1, 2 or 4 bytes of the IOP's memory or registers.
    pub fn read_for_ee(&mut self, address: u32, bytes: usize, now: Cycles, notices: &mut Notices) -> u32 {
        self.board.now = self.board.now.max(now);
        self.kernel.was_searched |= address < RAM_BYTES;
        let value = self.board.read(address, bytes);
        self.note_missing(value.is_none(), notices);
        value.unwrap_or(0)
    }

    pub fn write_for_ee(
        &mut self,
        address: u32,
        bytes: usize,
        value: u32,
        now: Cycles,
        notices: &mut Notices,
    ) {
        self.advance_to(now);
        let is_missing = self.board.write(address, bytes, value).is_none();
        self.note_missing(is_missing, notices);
    }

    fn note_missing(&mut self, has_no_device: bool, notices: &mut Notices) {
        if let Some(part) = self.board.missing.take().or(has_no_device.then_some("registers of the IOP")) {
            notices.missing(part);
        }
    }

    /// Reads a file of one of the kernel's own devices, at once.
    pub fn read_file(&mut self, path: &[u8], most: usize, outside: Outside) -> Result<Vec<u8>, FileError> {
        self.system(outside).read_at_once(path, most)
    }

    /// Whether it could still send the EE a command. For a module that is run alone: whether any code will run.
    pub fn is_busy(&self, now: Cycles) -> bool {
        let is_wanted = self.kernel.lone_start_is_over().is_some()
            || self.kernel.has_unanswered_calls()
            || now - self.kernel.last_contact() < PATIENCE;
        let runs_on = self.next_due() < Cycles::NEVER || self.kernel.heeds_vblank();
        self.reboot_ends.is_some()
            || self.board.sif.from_ee.next_arrival() > now && self.board.sif.from_ee.len() > 0
            || is_wanted && runs_on
    }

    /// Whether a module is run alone, and its start function has yet to return.
    pub fn is_starting_alone(&self) -> bool {
        self.kernel.lone_start_is_over() == Some(false)
    }

    /// What has ended a module that is run alone.
    pub fn lone_crash(&self) -> Option<&Crash> {
        self.kernel.lone_start_is_over().and(self.kernel.crash.as_ref())
    }

    /// What the EE is waiting for, and what has gone wrong, a line each.
    pub fn activity(&self, now: Cycles) -> Vec<String> {
        let crash = self.kernel.crash.iter().map(|crash| crash.text.clone());
        crash.chain(self.kernel.activity(&self.cpu, now)).collect()
    }

    /// Shares with `previous` the pages that are the same.
    pub fn save(&mut self, previous: Option<&SavedIop>) -> SavedIop {
        let mut ram = std::mem::take(&mut self.board.ram);
        let pages = Pages::of(ram.all(), previous.map_or(&Pages::default(), |previous| &previous.ram));
        let saved = SavedIop { rest: self.clone(), ram: pages };
        self.board.ram = ram;
        saved
    }

    pub fn restore(&mut self, saved: &SavedIop) {
        let mut ram: Ram = std::mem::replace(self, saved.rest.clone()).board.ram;
        saved.ram.copy_to(ram.all());
        self.board.ram = ram;
    }
}

impl SavedIop {
    /// About how much host memory it takes, beyond what it shares with `other`.
    pub fn bytes_beyond(&self, other: Option<&Self>) -> usize {
        let Board { sif, spu2, .. } = &self.rest.board;
        self.ram.bytes_beyond(other.map(|other| &other.ram))
            + spu2.bytes_beyond(other.map(|other| &other.rest.board.spu2))
            + sif.to_ee.bytes()
            + sif.from_ee.bytes()
    }
}

/// What the EE may send in one block.
pub(crate) const LARGEST_BLOCK: u32 = RAM_BYTES;

const _: () = assert!(crate::base::program::irx::MOST_BYTES == RAM_BYTES);
