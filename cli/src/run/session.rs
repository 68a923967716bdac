//! One run of a guest, from power-on to whatever ends it.

use std::io::{self, Write};
use std::path::Path;

use anyhow::Context;
use emu_core::{
    Crash, FileError, FileReply, FileRequest, GuestPath, Host, Machine, Options, Standstill, Stop,
};
use ps2_hw::pad::Pad;

use super::drives::Drives;
use super::guest::{Guest, read_symbol_file};
use super::lines::Lines;
use super::options::{Engine, Limits, RunOptions, Switch};
use super::pads::Pads;
use super::script::Script;
use crate::check::{Allowance, Verdict};
use crate::names::Names;
use crate::{files, status, terminal};

/// More host threads than this draw no faster.
const MOST_THREADS: usize = 64;
/// Of those that are kept for later.
const MOST_NOTICES: usize = 100;

/// What the console is plugged into.
pub struct Outside {
    pub pads: Pads,
    drives: Drives,
    pub output: Box<dyn Write + Send>,
    output_error: Option<io::Error>,
    /// Where notices go, if not to standard error.
    pub notices: Option<Vec<String>>,
    awaited: Option<String>,
    lines: Lines,
    has_seen_awaited: bool,
    /// The frame at which the pads will next be read.
    next_frame: u64,
}

impl Host for Outside {
    fn console(&mut self, text: &[u8]) {
        if let Err(error) = self.output.write_all(text).and_then(|()| self.output.flush()) {
            self.output_error = Some(error);
        }
        self.lines.add(text, |line| {
            self.has_seen_awaited |= self.awaited.as_ref().is_some_and(|awaited| line.contains(awaited));
            self.pads.script.see_line(line, self.next_frame);
        });
    }

    fn notice(&mut self, message: &str) {
        match &mut self.notices {
            Some(notices) => notices.extend((notices.len() < MOST_NOTICES).then(|| message.into())),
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
        let (name, seconds) = (&guest.name, session.machine.stats().ee_cycles.seconds());
        let headline = match self {
            Self::Reached | Self::Finished | Self::Exited(_) => return None,
            Self::Crashed(crash) => {
                let names = session.names(guest);
                let [pc, caller] = [crash.pc, crash.return_address].map(|address| names.describe(address));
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
        let names = session.names(guest);
        Some(session.machine.activity().iter().fold(headline, |report, activity| {
            let place = activity.pc.map_or(String::new(), |pc| format!(", at {}", names.describe(pc)));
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
    /// `None` without `--check`.
    allowances: Option<Vec<Allowance>>,
}

impl Session {
    /// Console text goes to `output`.
    pub fn new(guest: &Guest, options: &RunOptions, output: Box<dyn Write + Send>) -> anyhow::Result<Self> {
        options.outputs().try_for_each(|path| files::check_writable(path))?;
        let read_script = |path: &Path| Script::parse(&files::read_text(path)?, &path.display().to_string());
        let script = options.input.as_deref().map(read_script).transpose()?.unwrap_or_default();
        let outside = Outside {
            pads: Pads::new(script, options.record.is_some()),
            drives: Drives::open(&options.folders, guest.folder.as_deref())?.or_carried(guest.world()),
            output,
            output_error: None,
            notices: None,
            awaited: options.limits.until.clone(),
            lines: Lines::default(),
            next_frame: 1,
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
        let mut machine = Machine::new(&guest.program, &machine_options);
        if options.check {
            machine.start_checks();
        }
        Ok(Self {
            symbol_file: options.symbols.as_deref().map(read_symbol_file).transpose()?,
            allowances: options.check.then(|| options.allow.clone()),
            machine,
            outside,
            limits: options.limits.clone(),
            ends_at_standstill: options.limits.frames.is_none(),
        })
    }

    pub fn names(&self, guest: &Guest) -> Names {
        Names::read(self.symbol_file.as_deref().unwrap_or(&guest.elf))
    }

    /// What `--check` has found, and its explanation.
    pub fn verdict(&self, guest: &Guest) -> Option<(Verdict, String)> {
        let (allowances, names) = (self.allowances.as_ref()?, self.names(guest));
        let verdict = Verdict::of(&self.machine, allowances, &names);
        let text = crate::html::printable(&verdict.explain(&names));
        Some((verdict, text))
    }

    /// Says what `--check` has found. Returns the exit status, if that is an error.
    pub fn report_checks(&self, guest: &Guest) -> Option<u8> {
        let (verdict, text) = self.verdict(guest)?;
        terminal::clear_status();
        _ = io::stderr().write_all(text.as_bytes());
        terminal::say(&verdict.summary());
        verdict.has_errors().then_some(status::HAZARD)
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
            let is_vblank = stop == Stop::Vblank;
            if let Some(ending) = self.take_stop(stop)? {
                return Ok(ending);
            } else if is_vblank && !each_frame(self)? {
                return Ok(Ending::Reached);
            }
        }
    }

    /// Must follow each time that the machine stops. Says whether the program is over.
    pub fn take_stop(&mut self, stop: Stop) -> anyhow::Result<Option<Ending>> {
        if let Some(error) = self.outside.output_error.take() {
            return Err(error).context("cannot write the program's text");
        }
        if stop == Stop::Vblank {
            let stats = self.machine.stats();
            self.outside.next_frame = stats.frames + 1;
            self.outside.pads.script.see_flips(stats.flips, self.outside.next_frame);
        }
        Ok(match stop {
            Stop::Exit(status) => Some(Ending::Exited(status)),
            Stop::Crash(crash) => Some(Ending::Crashed(crash)),
            _ => None,
        })
    }

    pub fn limit_reached(&self) -> Option<Ending> {
        let (limits, stats) = (&self.limits, self.machine.stats());
        let reached = |limit: Option<u64>, count| limit.is_some_and(|limit| count >= limit);
        if reached(limits.frames, stats.frames)
            || reached(limits.flips, stats.flips)
            || limits.until.is_some() && self.outside.has_seen_awaited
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
