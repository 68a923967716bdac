//! One run of a guest, from power-on to whatever ends it.

use std::io::{self, Write};

use anyhow::Context;
use emu_core::{
    Crash, FileError, FileReply, FileRequest, GuestPath, Host, Machine, Options, Standstill, Stop, Symbols,
};
use ps2_hw::pad::Pad;

use super::drives::Drives;
use super::guest::{Guest, describe};
use super::input::{Pads, Script};
use super::options::{Engine, Limits, RunOptions, Switch};
use crate::{files, status};

/// More host threads than this draw no faster.
const MOST_THREADS: usize = 64;
/// `--until` looks at no more of a line than its end.
const LONGEST_LINE: usize = 1 << 16;

/// What the console is plugged into.
pub struct Outside {
    pub pads: Pads,
    drives: Drives,
    output: Box<dyn Write + Send>,
    output_error: Option<io::Error>,
    /// Where notices go, if not to standard error.
    pub notices: Option<Vec<String>>,
    awaited: Option<String>,
    /// The console's last line, while it has no end.
    line: Vec<u8>,
    has_seen_awaited: bool,
}

impl Host for Outside {
    fn console(&mut self, text: &[u8]) {
        if let Err(error) = self.output.write_all(text).and_then(|()| self.output.flush()) {
            self.output_error = Some(error);
        }
        let Some(awaited) = &self.awaited else { return };
        for piece in text.split_inclusive(|&byte| byte == b'\n') {
            self.line.drain(..self.line.len().saturating_sub(LONGEST_LINE));
            self.line.extend(piece);
            if piece.ends_with(b"\n") {
                self.has_seen_awaited |=
                    String::from_utf8_lossy(&std::mem::take(&mut self.line)).contains(awaited);
            }
        }
    }

    fn notice(&mut self, message: &str) {
        match &mut self.notices {
            Some(notices) => notices.push(message.into()),
            None => log::warn!("{message}"),
        }
    }

    fn pad(&mut self, port: usize, frame: u64) -> Pad {
        self.pads.read(port, frame)
    }

    fn file(&mut self, path: &GuestPath, request: FileRequest) -> Result<FileReply, FileError> {
        let reply = self.drives.serve(path, request);
        if let Err(error) = reply {
            log::info!("{path}: {error:?}");
        }
        reply
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    /// It got as far as it was asked to, or its window was closed.
    Reached,
    Exited(i32),
    /// Nothing is left to run, and the main thread is done.
    Finished,
    Deadlock,
    /// It finished without getting as far as it was asked to.
    FellShort,
    TimedOut,
    Crashed(Crash),
}

impl Ending {
    pub fn status(&self) -> u8 {
        match *self {
            Self::Reached | Self::Finished => 0,
            Self::Exited(status) => status as u8,
            Self::Deadlock | Self::FellShort | Self::TimedOut => status::STUCK,
            Self::Crashed(_) => status::CRASHED,
        }
    }

    /// What went wrong, if anything did.
    pub fn report(&self, session: &Session, guest: &Guest) -> Option<String> {
        let symbols = || Symbols::parse(session.symbol_file.as_deref().unwrap_or(&guest.elf));
        let (name, seconds) = (&guest.name, session.machine.stats().ee_cycles.seconds());
        let headline = match self {
            Self::Reached | Self::Finished | Self::Exited(_) => return None,
            Self::Crashed(crash) => {
                let [pc, caller] =
                    [crash.pc, crash.return_address].map(|address| describe(address, &symbols()));
                return Some(format!(
                    "{name} crashed at {pc}: {}; the return address is {caller}",
                    crash.cause
                ));
            }
            Self::Deadlock => format!("{name} is deadlocked, after {seconds:.2} s of console time"),
            Self::FellShort => {
                format!("{name} has nothing left to run, and has not reached --flips or --until")
            }
            Self::TimedOut => format!("{name} timed out, after {seconds:.2} s of console time"),
        };
        let symbols = symbols();
        Some(session.machine.activity().iter().fold(headline, |report, activity| {
            let place = activity.pc.map_or(String::new(), |pc| format!(", at {}", describe(pc, &symbols)));
            format!("{report}\n  {activity}{place}")
        }))
    }
}

pub struct Session {
    pub machine: Machine,
    pub outside: Outside,
    pub limits: Limits,
    pub ends_at_standstill: bool,
    symbol_file: Option<Vec<u8>>,
}

impl Session {
    /// Console text goes to `output`.
    pub fn new(guest: &Guest, options: &RunOptions, output: Box<dyn Write + Send>) -> anyhow::Result<Self> {
        for path in options.outputs() {
            let has_folder =
                path.parent().is_some_and(|folder| folder.as_os_str().is_empty() || folder.is_dir());
            anyhow::ensure!(has_folder, "cannot write {}: its folder does not exist", path.display());
        }
        let script = options.input.as_deref().map(Script::read).transpose()?.unwrap_or_default();
        let outside = Outside {
            pads: Pads::new(script, options.record.is_some()),
            drives: Drives::open(&options.folders, guest.folder.as_deref())?,
            output,
            output_error: None,
            notices: None,
            awaited: options.limits.until.clone(),
            line: Vec::new(),
            has_seen_awaited: false,
        };
        let mut machine_options = Options::default();
        machine_options.arguments = [&[format!("host:{}", guest.name)], &options.arguments[..]].concat();
        let threads = options.threads.or_else(|| std::thread::available_parallelism().ok());
        machine_options.threads = threads.map_or(1, |threads| threads.get().min(MOST_THREADS));
        machine_options.simd = options.simd == Switch::On;
        machine_options.engine = match options.engine {
            Engine::Interpreter => emu_core::Engine::Interpreter,
            Engine::Jit => emu_core::Engine::Jit,
        };
        Ok(Self {
            symbol_file: options.symbols.as_deref().map(files::read).transpose()?,
            machine: Machine::new(&guest.program, &machine_options),
            outside,
            limits: options.limits.clone(),
            ends_at_standstill: options.limits.frames.is_none(),
        })
    }

    /// Runs to the end. `each_frame` is called at every vertical blank, and says whether to go on.
    pub fn run(
        &mut self,
        mut each_frame: impl FnMut(&mut Self) -> anyhow::Result<bool>,
    ) -> anyhow::Result<Ending> {
        loop {
            if let Some(ending) = self.limit_reached() {
                return Ok(ending);
            }
            let stop = self.machine.run(&mut self.outside);
            if let Some(error) = self.outside.output_error.take() {
                return Err(error).context("cannot write the program's text to standard output");
            }
            match stop {
                Stop::Exit(status) => return Ok(Ending::Exited(status)),
                Stop::Crash(crash) => return Ok(Ending::Crashed(crash)),
                Stop::Vblank if !each_frame(self)? => return Ok(Ending::Reached),
                _ => {}
            }
        }
    }

    fn limit_reached(&self) -> Option<Ending> {
        let (limits, stats) = (&self.limits, self.machine.stats());
        let reached = |limit: Option<u64>, count| limit.is_some_and(|limit| count >= limit);
        if reached(limits.frames, stats.frames)
            || reached(limits.flips, stats.flips)
            || self.outside.has_seen_awaited
        {
            return Some(Ending::Reached);
        }
        match self.machine.standstill().filter(|_| self.ends_at_standstill) {
            Some(Standstill::Deadlock) => Some(Ending::Deadlock),
            Some(Standstill::Finished) if limits.flips.is_some() || limits.until.is_some() => {
                Some(Ending::FellShort)
            }
            Some(Standstill::Finished) => Some(Ending::Finished),
            None => {
                limits.timeout.filter(|&limit| stats.ee_cycles.seconds() >= limit).map(|_| Ending::TimedOut)
            }
        }
    }
}
