//! The terminal's events, read on a thread of their own.
//!
//! Crossterm's reader spins for ever on a terminal that has hung up, so nothing else may wait on it.

use std::io::{self, IsTerminal};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use ratatui::crossterm::event::{self, Event, KeyCode, KeyModifiers};

const TICK: Duration = Duration::from_millis(50);

pub struct Keyboard {
    events: Receiver<io::Result<Event>>,
    is_done: Arc<AtomicBool>,
    reader: JoinHandle<()>,
}

/// Waits a tick for an event.
fn read() -> io::Result<Option<Event>> {
    if !event::poll(TICK)? {
        return Ok(None);
    }
    event::read().map(as_on_unix)
}

/// Windows also reports keys as they come up, and reports AltGr as Ctrl with Alt.
fn as_on_unix(event: Event) -> Option<Event> {
    const ALT_GR: KeyModifiers = KeyModifiers::CONTROL.union(KeyModifiers::ALT);
    let Event::Key(mut key) = event else { return Some(event) };
    if key.is_release() {
        return None;
    }
    let is_symbol = matches!(key.code, KeyCode::Char(letter) if !letter.is_ascii_alphabetic());
    if is_symbol && key.modifiers.contains(ALT_GR) {
        key.modifiers.remove(ALT_GR);
    }
    Some(Event::Key(key))
}

impl Keyboard {
    pub fn open() -> Self {
        let (sender, events) = mpsc::channel();
        let is_done = Arc::<AtomicBool>::default();
        let told = is_done.clone();
        let reader = thread::spawn(move || {
            while !told.load(Ordering::Relaxed) {
                if let Some(event) = read().transpose() {
                    let is_last = event.is_err();
                    if sender.send(event).is_err() || is_last {
                        return;
                    }
                }
            }
        });
        Self { events, is_done, reader }
    }

    pub fn next(&self, patience: Duration) -> io::Result<Option<Event>> {
        match self.events.recv_timeout(patience) {
            Ok(event) => event.map(Some),
            Err(RecvTimeoutError::Timeout) if io::stdin().is_terminal() => Ok(None),
            Err(_) => Err(io::Error::other("it has hung up")),
        }
    }
}

impl Drop for Keyboard {
    fn drop(&mut self) {
        self.is_done.store(true, Ordering::Relaxed);
        while !self.reader.is_finished() && io::stdin().is_terminal() {
            thread::sleep(TICK / 10);
        }
    }
}

#[cfg(test)]
mod tests {
    use ratatui::crossterm::event::{KeyEvent, KeyEventKind};

    use super::*;

    fn key(letter: char, modifiers: KeyModifiers, kind: KeyEventKind) -> Event {
        Event::Key(KeyEvent::new_with_kind(KeyCode::Char(letter), modifiers, kind))
    }

    #[test]
    fn ctrl_c_counts_as_it_goes_down_and_not_again_as_it_comes_up() {
        let down = key('c', KeyModifiers::CONTROL, KeyEventKind::Press);
        assert_eq!(as_on_unix(down.clone()), Some(down));
        assert_eq!(as_on_unix(key('c', KeyModifiers::CONTROL, KeyEventKind::Release)), None);
    }

    #[test]
    fn a_bracket_that_needs_alt_gr_is_typed() {
        let typed = key('[', KeyModifiers::CONTROL | KeyModifiers::ALT, KeyEventKind::Press);
        assert_eq!(as_on_unix(typed), Some(key('[', KeyModifiers::NONE, KeyEventKind::Press)));
    }
}
