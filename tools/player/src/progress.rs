//! How far a long headless run has come, on a terminal that it shares with the guest's text.

use std::io::{self, IsTerminal, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use xgkick_io::guest_output::GuestOutput;
use xgkick_io::terminal;
use xgkick_run::Session;

/// A run that is shorter shows nothing.
const PATIENCE: Duration = Duration::from_secs(1);
const PERIOD: Duration = Duration::from_millis(200);

pub struct Progress {
    started: Instant,
    due: Instant,
    /// Whether the guest's text has left the cursor in the middle of a line.
    is_mid_line: Arc<AtomicBool>,
}

struct SharedOutput {
    output: GuestOutput,
    is_mid_line: Arc<AtomicBool>,
}

impl Write for SharedOutput {
    fn write(&mut self, text: &[u8]) -> io::Result<usize> {
        terminal::clear_status();
        self.is_mid_line.store(!text.ends_with(b"\n"), Ordering::Relaxed);
        self.output.write_all(text).map(|()| text.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.output.flush()
    }
}

impl Progress {
    pub fn start() -> Self {
        let started = Instant::now();
        Self { started, due: started + PATIENCE, is_mid_line: Arc::default() }
    }

    /// Standard output, for the guest's text.
    pub fn output(&self) -> Box<dyn Write + Send> {
        if io::stdout().is_terminal() {
            Box::new(SharedOutput { output: GuestOutput::open(), is_mid_line: self.is_mid_line.clone() })
        } else {
            Box::new(io::stdout())
        }
    }

    pub fn update(&mut self, session: &Session) {
        let now = Instant::now();
        if now < self.due || self.is_mid_line.load(Ordering::Relaxed) {
            return;
        }
        self.due = now + PERIOD;
        let stats = session.machine.stats();
        let limits = &session.limits;
        let of = |limit: Option<u64>| limit.map_or(String::new(), |limit| format!(" of {limit}"));
        let seconds = stats.ee_cycles.seconds();
        terminal::show_status(&format!(
            "frame {}{}, flip {}{}, {seconds:.1} s of console time, {:.1}x speed",
            stats.frames,
            of(limits.frames),
            stats.flips,
            of(limits.flips),
            seconds / self.started.elapsed().as_secs_f64()
        ));
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        terminal::clear_status();
    }
}
