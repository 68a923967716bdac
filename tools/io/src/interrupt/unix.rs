//! What can be done at a signal. Handlers run in the order in which they were added.

use std::io;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

pub use signal_hook::SigId as Handler;
use signal_hook::{flag, low_level};

use crate::status;

pub fn set_flag(signal: i32, flag: Arc<AtomicBool>) -> io::Result<Handler> {
    flag::register(signal, flag)
}

pub fn exit_if(signal: i32, condition: Arc<AtomicBool>) -> io::Result<Handler> {
    flag::register_conditional_shutdown(signal, status::INTERRUPTED.into(), condition)
}

/// Does what the signal would have done with no handler.
pub fn act_as_usual_if(signal: i32, condition: Arc<AtomicBool>) -> io::Result<Handler> {
    flag::register_conditional_default(signal, condition)
}

pub fn remove(handler: Handler) {
    low_level::unregister(handler);
}
