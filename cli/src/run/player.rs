//! Runs a program for `xgkick run`, and again after each reset or change.

use std::path::Path;
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use signal_hook::consts::{SIGINT, SIGTERM};

use super::progress::Progress;
use super::window::{Window, Wish};
use super::{Guest, RunOptions, Session, watch};
use crate::interrupt::Interrupt;
use crate::{files, status, terminal};

/// How long a bundled demo runs when its window cannot open.
const FRAMES_WITHOUT_WINDOW: u64 = 120;
/// How often a finished run with no window looks for a change.
const IDLE_PERIOD: Duration = Duration::from_millis(50);

/// Why a run is left before its end.
enum Turn {
    Reset,
    Reload(Guest),
    Quit,
}

pub struct Player {
    guest: Guest,
    options: RunOptions,
    window: Option<Window>,
    changes: Option<Receiver<anyhow::Result<Guest>>>,
    interrupt: Interrupt,
}

impl Player {
    pub fn new(program: &Path, watches: bool, mut options: RunOptions) -> anyhow::Result<Self> {
        let changes = watches.then(|| watch::watch(program.into(), options.input.clone()));
        let mut opened = Guest::open(program);
        while let (Err(error), Some(changes), true) = (&opened, &changes, program.exists()) {
            terminal::say(&format!("{error:#}"));
            terminal::say("waiting for a change");
            opened = changes.recv()?;
        }
        let guest = opened?;
        let window = if options.headless { None } else { open_window(&guest, &mut options) };
        Ok(Self { guest, options, window, changes, interrupt: Interrupt::on(&[SIGINT, SIGTERM])? })
    }

    /// Returns the exit status.
    pub fn play(mut self) -> anyhow::Result<u8> {
        let mut progress = Progress::start();
        let mut session = Session::new(&self.guest, &self.options, progress.output())?;
        loop {
            let (status, mut turn) = self.run(&mut session, progress)?;
            (session, progress) = loop {
                match turn.take() {
                    None if self.changes.is_some() => turn = Some(self.idle(&mut session)?),
                    None | Some(Turn::Quit) => {
                        return Ok(if self.interrupt.is_raised() { status::INTERRUPTED } else { status });
                    }
                    Some(Turn::Reload(guest)) => {
                        self.say(format!("reloaded {}", guest.name));
                        (self.guest, turn) = (guest, Some(Turn::Reset));
                    }
                    Some(Turn::Reset) => {
                        let progress = Progress::start();
                        match Session::new(&self.guest, &self.options, progress.output()) {
                            Err(error) if self.changes.is_some() => self.say(format!("{error:#}")),
                            session => break (session?, progress),
                        }
                    }
                }
            };
        }
    }

    fn run(&mut self, session: &mut Session, mut progress: Progress) -> anyhow::Result<(u8, Option<Turn>)> {
        session.ends_at_standstill &= self.window.is_none();
        self.window.iter_mut().for_each(Window::restart);
        let (started, mut turn) = (Instant::now(), None);
        let ending = session.run(|session| {
            if self.window.is_none() {
                progress.update(session);
            }
            turn = self.attend(session)?;
            Ok(turn.is_none())
        });
        drop(progress);
        if let Some(report) = ending.as_ref().ok().and_then(|ending| ending.report(session, &self.guest)) {
            terminal::say(&report);
        }
        if let Some(text) = session.outside.pads.script.awaited() {
            log::warn!("the input script was still waiting for a line with {text:?}");
        }
        let hazard = session.report_checks(&self.guest);
        // Even a run that failed leaves what was asked for.
        session.save(&self.options, started)?;
        Ok((hazard.unwrap_or(ending?.status()), turn))
    }

    /// Shows a frame for as long as the user wants it.
    fn attend(&mut self, session: &mut Session) -> anyhow::Result<Option<Turn>> {
        while !self.interrupt.is_raised() {
            match self.changes.as_ref().and_then(|changes| changes.try_recv().ok()) {
                Some(Ok(guest)) => return Ok(Some(Turn::Reload(guest))),
                Some(Err(error)) => self.say(format!("{error:#}")),
                None => {}
            }
            match self.window.as_mut().map_or(Ok(Wish::GoOn), |window| window.show(session))? {
                Wish::GoOn => return Ok(None),
                Wish::Wait => {}
                Wish::Reset => return Ok(Some(Turn::Reset)),
                Wish::Quit => break,
            }
        }
        Ok(Some(Turn::Quit))
    }

    /// Keeps the last frame up until there is something to do.
    fn idle(&mut self, session: &mut Session) -> anyhow::Result<Turn> {
        self.say("waiting for a change".into());
        loop {
            match self.attend(session)? {
                Some(turn) => return Ok(turn),
                None if self.window.is_none() => std::thread::sleep(IDLE_PERIOD),
                None => {}
            }
        }
    }

    fn say(&mut self, text: String) {
        terminal::say(&text);
        if let Some(window) = &mut self.window {
            window.say(text);
        }
    }
}

/// Where none can open, a demo that would never end is given an end and a screenshot.
fn open_window(guest: &Guest, options: &mut RunOptions) -> Option<Window> {
    let opened = Window::open(&guest.name);
    if let Err(error) = &opened {
        log::warn!("cannot open a window ({error}); going on without one");
        if guest.is_bundled() && !options.limits.has_end() {
            options.limits.frames = Some(FRAMES_WITHOUT_WINDOW);
            let path = options.screenshot.get_or_insert_with(|| files::unused_name(&guest.name, "png"));
            log::warn!(
                "stopping after {FRAMES_WITHOUT_WINDOW} frames; the picture goes to {}",
                path.display()
            );
        } else if !options.limits.has_end() {
            log::warn!("Ctrl-C stops it; --frames N --screenshot FILE.png shows what it draws");
        }
    }
    opened.ok()
}
