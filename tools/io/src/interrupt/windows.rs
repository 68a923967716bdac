//! What `unix.rs` offers, for Windows' console. Ctrl-C and Ctrl-Break stand for SIGINT, and no other signal comes.
//!
//! signal-hook is not used here. It goes through the C library's imitation of signals, which ends the process with
//! a status of 3 by default, and which crashes it under Wine.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::{io, process};

use signal_hook::consts::SIGINT;

use crate::status;

/// An index into [`ACTIONS`].
#[derive(Clone, Copy)]
pub struct Handler(usize);

enum Action {
    Set(Arc<AtomicBool>),
    ExitIf(Arc<AtomicBool>),
}

/// One that has been removed leaves a gap, so that the others keep their places.
static ACTIONS: Mutex<Vec<Option<Action>>> = Mutex::new(Vec::new());

fn actions() -> MutexGuard<'static, Vec<Option<Action>>> {
    ACTIONS.lock().unwrap_or_else(PoisonError::into_inner)
}

fn run_actions() {
    for action in actions().iter().flatten() {
        match action {
            Action::Set(flag) => flag.store(true, Ordering::SeqCst),
            Action::ExitIf(condition) if condition.load(Ordering::SeqCst) => {
                process::exit(status::INTERRUPTED.into())
            }
            Action::ExitIf(_) => {}
        }
    }
}

fn add(signal: i32, action: Action) -> io::Result<Handler> {
    let mut actions = actions();
    if actions.is_empty() {
        ctrlc::set_handler(run_actions).map_err(io::Error::other)?;
    }
    actions.push((signal == SIGINT).then_some(action));
    Ok(Handler(actions.len() - 1))
}

pub fn set_flag(signal: i32, flag: Arc<AtomicBool>) -> io::Result<Handler> {
    add(signal, Action::Set(flag))
}

pub fn exit_if(signal: i32, condition: Arc<AtomicBool>) -> io::Result<Handler> {
    add(signal, Action::ExitIf(condition))
}

pub fn act_as_usual_if(signal: i32, condition: Arc<AtomicBool>) -> io::Result<Handler> {
    exit_if(signal, condition)
}

pub fn remove(Handler(index): Handler) {
    actions()[index] = None;
}
