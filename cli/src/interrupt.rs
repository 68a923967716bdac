//! Ctrl-C as a request, so that work can be saved. A second, before the first is taken, ends the process.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use signal_hook::flag;

use crate::status;

#[derive(Clone, Default)]
pub struct Interrupt(Arc<AtomicBool>);

impl Interrupt {
    pub fn on(signals: &[i32]) -> std::io::Result<Self> {
        let interrupt = Self::default();
        for &signal in signals {
            flag::register_conditional_shutdown(signal, status::INTERRUPTED.into(), interrupt.0.clone())?;
            flag::register(signal, interrupt.0.clone())?;
        }
        Ok(interrupt)
    }

    /// For one who has something to put back before the process may end.
    pub fn never_fatal(signals: &[i32]) -> std::io::Result<Self> {
        let interrupt = Self::default();
        signals.iter().try_for_each(|&signal| flag::register(signal, interrupt.0.clone()).map(drop))?;
        Ok(interrupt)
    }

    pub fn is_raised(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    pub fn clear(&self) {
        self.0.store(false, Ordering::Relaxed);
    }
}
