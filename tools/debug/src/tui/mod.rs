//! The full-screen front end.

mod editor;
mod keyboard;
mod panes;
mod screen;

use std::cell::RefCell;

use emu_core::debug::EeRegister;
use ratatui::crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers};
use ratatui::layout::Rect;
use ratatui::style::Stylize;
use xgkick_inspect::processor::Processor;

use self::panes::{Areas, room};
pub use self::screen::Screen;
use self::screen::is_ctrl;
use crate::commands;
use crate::debugger::Debugger;
use crate::frontend::{Frontend, Line, lines};
use crate::views::{self, ee, iop, vu};

/// What F2 goes through.
const VU_VIEWS: [&str; 7] = ["registers", "memory top", "gif", "vif", "dma", "gs", "picture"];
const EE_VIEWS: [&str; 6] = ["registers", "backtrace", "threads", "memory $sp", "dma", "picture"];
const IOP_VIEWS: [&str; 5] = ["registers", "backtrace", "threads", "modules", "memory $sp"];
const MOST_COMPLETIONS: usize = 60;

struct Tui<'a> {
    debugger: &'a mut Debugger,
    screen: &'a RefCell<Screen>,
    /// What an empty line does.
    repeated: Option<String>,
    /// The panes no longer show the machine as it is.
    is_stale: bool,
    has_quit: bool,
}

/// Takes commands until the user quits, or the process is told to end. Returns whether it was the user.
pub fn run_commands(debugger: &mut Debugger, screen: &RefCell<Screen>) -> anyhow::Result<bool> {
    let greeting = match debugger.is_standalone() {
        true => "F7 steps and F4 steps back. `help` lists the commands, and `help keys` the keys.",
        false => "`start` runs to a microprogram, and `kick` to an XGKICK. `help` lists the rest.",
    };
    screen.borrow_mut().say(greeting.into());
    debugger.display.has_colors = true;
    let mut tui = Tui { debugger, screen, repeated: None, is_stale: true, has_quit: false };
    while !tui.has_quit {
        // A key that is held down must not queue up behind the drawing.
        if !screen.borrow_mut().has_more_keys()? {
            tui.refresh()?;
            screen.borrow_mut().draw()?;
        }
        let event = screen.borrow_mut().next_event()?;
        match event {
            None => break,
            Some(Event::Key(key)) => tui.press(key)?,
            Some(Event::Resize(..)) => tui.is_stale = true,
            Some(_) => {}
        }
    }
    Ok(tui.has_quit)
}

impl Tui<'_> {
    fn areas(&self) -> anyhow::Result<(Rect, Areas)> {
        let whole = Rect::from((Default::default(), self.screen.borrow().terminal.size()?));
        Ok((whole, Areas::of(whole)))
    }

    fn views(&self) -> anyhow::Result<&'static [&'static str]> {
        let views: &[_] = match self.debugger.focus {
            Processor::Ee => &EE_VIEWS,
            Processor::Iop => &IOP_VIEWS,
            Processor::Vu(_) => &VU_VIEWS,
        };
        Ok(&views[usize::from(self.areas()?.1.registers.is_some())..])
    }

    fn refresh(&mut self) -> anyhow::Result<()> {
        if !std::mem::take(&mut self.is_stale) {
            return Ok(());
        }
        let areas = self.areas()?.1;
        let first_view = self.views()?[0];
        let debugger = &mut *self.debugger;
        let heading = views::heading(debugger);
        let rows = areas.code.height.min(500) as i16;
        let ((code, code_centre), next) = match debugger.focus {
            Processor::Ee => {
                let pc = ee::register(debugger, EeRegister::Pc);
                (ee::listing(debugger, pc, -rows..rows), vec![ee::place(debugger)])
            }
            Processor::Iop => {
                let pc = iop::register(debugger, EeRegister::Pc);
                (iop::listing(debugger, pc, -rows..rows), vec![iop::place(debugger)])
            }
            Processor::Vu(id) => {
                let unit = vu::unit(debugger, id);
                let pipeline = vu::pipeline(debugger, id).join("; ");
                let next =
                    if unit.is_running() { vu::next_pair(&unit, &debugger.sources) } else { Line::default() };
                (
                    vu::listing(debugger, id, unit.pc(), -rows..rows),
                    vec![next, Line::from(format!("    {pipeline}")).yellow()],
                )
            }
        };
        let view_title = debugger.display.shown.clone().unwrap_or(first_view.into());
        let mut output = |line: &str, area: Rect| {
            debugger.display.room = room(area);
            commands::execute(debugger, line)
                .map_or_else(|error| lines(&format!("{error:#}")), |reply| reply.lines)
        };
        let registers = areas.registers.map(|area| output("registers", area)).unwrap_or_default();
        let view = output(&view_title, areas.view);
        let panes = &mut self.screen.borrow_mut().panes;
        panes.heading = heading;
        panes.code = code;
        panes.code_centre = code_centre;
        panes.next = next;
        panes.registers = registers;
        panes.view = view;
        panes.view_title = view_title;
        panes.is_running = false;
        panes.prompt = format!("({}) ", debugger.focus.word());
        Ok(())
    }

    fn run(&mut self, line: &str) -> anyhow::Result<()> {
        let (whole, areas) = self.areas()?;
        self.debugger.display.room = (areas.code.width, whole.height.saturating_sub(4));
        self.screen.borrow_mut().say(Line::from(format!("({}) {line}", self.debugger.focus.word())).dim());
        let reply = commands::execute(self.debugger, line);
        let mut screen = self.screen.borrow_mut();
        screen.flush_guest_line();
        screen.panes.fresh = 0;
        screen.panes.message_scroll = None;
        self.is_stale = true;
        self.repeated = reply.as_ref().is_ok_and(|reply| reply.has_moved).then(|| line.into());
        match reply {
            Ok(reply) => {
                self.has_quit = reply.quits;
                reply.lines.into_iter().for_each(|line| screen.say(line));
            }
            Err(error) => lines(&format!("{error:#}")).into_iter().for_each(|line| screen.say(line.red())),
        }
        Ok(())
    }

    /// The command that a key stands for.
    fn command_of(&self, key: KeyEvent) -> Option<String> {
        let direction = if key.modifiers.contains(KeyModifiers::SHIFT) { "back " } else { "" };
        Some(match key.code {
            KeyCode::F(1) => "help".into(),
            KeyCode::F(3) => {
                Processor::ALL[(self.debugger.focus.index() + 1) % Processor::ALL.len()].word().into()
            }
            KeyCode::F(4) => "back step".into(),
            KeyCode::F(number @ 5..=9) => {
                format!(
                    "{direction}{}",
                    ["continue", "kick", "step", "next", "frame"][usize::from(number - 5)]
                )
            }
            KeyCode::Enter => Some(self.screen.borrow_mut().panes.editor.submit())
                .filter(|line| !line.is_empty())
                .or(self.repeated.clone())?,
            _ if is_ctrl(&key, 'd') && self.screen.borrow().panes.editor.is_empty() => "quit".into(),
            _ => return None,
        })
    }

    fn press(&mut self, key: KeyEvent) -> anyhow::Result<()> {
        if let Some(line) = self.command_of(key) {
            return self.run(&line);
        }
        let views = self.views()?;
        let (whole, areas) = self.areas()?;
        let mut screen = self.screen.borrow_mut();
        let panes = &mut screen.panes;
        let page = isize::try_from(whole.height / 2)?;
        let down = if key.code == KeyCode::PageDown { 1 } else { -1 };
        match key.code {
            KeyCode::F(2) => {
                let current = self
                    .debugger
                    .display
                    .shown
                    .as_ref()
                    .map_or(Some(0), |shown| views.iter().position(|view| view == shown));
                let next = current.map_or(0, |current| (current + 1) % views.len());
                self.debugger.display.shown = (next > 0).then(|| views[next].into());
                self.is_stale = true;
                panes.view_scroll = 0;
                panes.fresh = 0;
                panes.message_scroll = None;
            }
            KeyCode::PageUp | KeyCode::PageDown if !key.modifiers.is_empty() => {
                panes.view_scroll =
                    panes.view_scroll.saturating_add_signed(down * isize::try_from(room(areas.view).1)?);
            }
            KeyCode::PageUp | KeyCode::PageDown => {
                panes.message_scroll =
                    Some(panes.message_scroll.unwrap_or(0).saturating_add_signed(-down * page));
            }
            KeyCode::Tab => {
                let mut choices = panes
                    .editor
                    .complete(|before, start| commands::completions(self.debugger, before, start));
                let more = if choices.len() > MOST_COMPLETIONS { "  ..." } else { "" };
                choices.truncate(MOST_COMPLETIONS);
                if !choices.is_empty() {
                    panes.fresh = 0;
                    panes.message_scroll = None;
                    panes.say((choices.join("  ") + more).into());
                }
            }
            KeyCode::Esc | KeyCode::Enter => {
                panes.fresh = 0;
                panes.message_scroll = None;
            }
            _ if is_ctrl(&key, 'c') => {
                if panes.editor.clear().is_empty() {
                    panes.fresh = 0;
                    panes.say("the guest is stopped already; `quit` or Ctrl-D leaves".into());
                }
            }
            _ if is_ctrl(&key, 'l') => screen.terminal.resize(whole)?,
            _ => panes.editor.press(key),
        }
        Ok(())
    }
}
