//! Ctrl-C as a request, so that work can be saved. A second, before the first is taken, ends the process.
//!
//! A signal is a request only while an [`Interrupt`] listens for it. Before and after, it ends the process as usual.

#[cfg_attr(not(windows), path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod host;

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::{fmt, io};

use signal_hook::consts::{SIGINT, SIGTERM};

/// Who listens for one signal.
struct Listeners {
    count: usize,
    is_empty: Arc<AtomicBool>,
}

static LISTENERS: Mutex<BTreeMap<i32, Listeners>> = Mutex::new(BTreeMap::new());

/// A handler cannot be taken back, so one that stays does what the signal would have done.
fn count_listener(signal: i32, change: isize) -> io::Result<()> {
    let mut by_signal = LISTENERS.lock().unwrap_or_else(PoisonError::into_inner);
    let listeners = match by_signal.entry(signal) {
        Entry::Occupied(entry) => entry.into_mut(),
        Entry::Vacant(entry) => {
            let is_empty = Arc::new(AtomicBool::new(true));
            host::act_as_usual_if(signal, is_empty.clone())?;
            entry.insert(Listeners { count: 0, is_empty })
        }
    };
    listeners.count = listeners.count.saturating_add_signed(change);
    listeners.is_empty.store(listeners.count == 0, Ordering::SeqCst);
    Ok(())
}

#[derive(Default)]
pub struct Interrupt {
    is_raised: Arc<AtomicBool>,
    signals: Vec<i32>,
    handlers: Vec<host::Handler>,
}

impl Interrupt {
    /// Listens for Ctrl-C and SIGTERM.
    pub fn on_stop() -> io::Result<Self> {
        Self::on(&[SIGINT, SIGTERM])
    }

    pub fn on(signals: &[i32]) -> io::Result<Self> {
        let mut interrupt = Self::default();
        for &signal in signals {
            let is_second = interrupt.is_raised.clone();
            interrupt.handlers.push(host::exit_if(signal, is_second)?);
            interrupt.listen(signal)?;
        }
        Ok(interrupt)
    }

    /// For one who has something to put back before the process may end.
    pub fn never_fatal(signals: &[i32]) -> io::Result<Self> {
        let mut interrupt = Self::default();
        signals.iter().try_for_each(|&signal| interrupt.listen(signal))?;
        Ok(interrupt)
    }

    fn listen(&mut self, signal: i32) -> io::Result<()> {
        self.handlers.push(host::set_flag(signal, self.is_raised.clone())?);
        count_listener(signal, 1)?;
        self.signals.push(signal);
        Ok(())
    }

    pub fn is_raised(&self) -> bool {
        self.is_raised.load(Ordering::Relaxed)
    }

    /// Fails once it has been raised.
    pub fn check(&self) -> Result<(), Interrupted> {
        if self.is_raised() { Err(Interrupted) } else { Ok(()) }
    }

    pub fn clear(&self) {
        self.is_raised.store(false, Ordering::Relaxed);
    }
}

impl Drop for Interrupt {
    fn drop(&mut self) {
        // Removing a listener registers nothing, so it cannot fail.
        self.signals.iter().for_each(|&signal| _ = count_listener(signal, -1));
        self.handlers.iter().for_each(|&handler| host::remove(handler));
    }
}

/// The error of work that was given up at a signal.
#[derive(Debug)]
pub struct Interrupted;

impl fmt::Display for Interrupted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("interrupted")
    }
}

impl std::error::Error for Interrupted {}
