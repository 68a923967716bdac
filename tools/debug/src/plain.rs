//! Commands from a script or a pipe, and answers as plain text.

use std::cell::RefCell;
use std::io::{self, BufRead, Read, Write};
use std::time::Instant;

use anyhow::Context;
use xgkick_io::files;
use xgkick_io::guest_output::GuestOutput;
use xgkick_io::interrupt::Interrupt;
use xgkick_io::terminal::printable;

use crate::commands::{self, Reply};
use crate::debugger::Debugger;
use crate::frontend::{Frontend, Line, lines};
use crate::views;

/// The rest of a longer line is taken for the next.
const LONGEST_LINE: u64 = 1 << 16;

pub struct Printer {
    interrupt: Interrupt,
    output: GuestOutput,
    error: Option<io::Error>,
}

impl Printer {
    pub fn new(interrupt: Interrupt) -> Self {
        Self { interrupt, output: GuestOutput::open(), error: None }
    }
}

impl Frontend for Printer {
    fn say(&mut self, line: Line) {
        self.print(format!("{}\n", printable(line.to_string().trim_end())).as_bytes());
    }

    fn print(&mut self, text: &[u8]) {
        let written = self.output.write_all(text).and_then(|()| self.output.flush());
        self.error = self.error.take().or(written.err());
    }

    fn wants_stop(&mut self) -> bool {
        self.interrupt.is_raised() || self.error.is_some()
    }
}

/// Obeys `input`, which is called `name`, to its end. Returns whether every command made sense.
pub fn run_commands(
    debugger: &mut Debugger,
    printer: &RefCell<Printer>,
    mut input: impl BufRead,
    name: &str,
) -> anyhow::Result<bool> {
    let say = |lines: Vec<Line>| lines.into_iter().for_each(|line| printer.borrow_mut().say(line));
    let mut succeeded = true;
    say(views::position(debugger));
    for number in 1.. {
        let mut line = Vec::new();
        if printer.borrow().error.is_some()
            || (&mut input)
                .take(LONGEST_LINE)
                .read_until(b'\n', &mut line)
                .with_context(|| format!("cannot read {name}"))?
                == 0
        {
            break;
        }
        let line = files::decode(&line);
        if line.trim().is_empty() || line.trim().starts_with('#') {
            continue;
        }
        say(lines(&format!("({}) {}", debugger.focus.word(), line.trim())));
        printer.borrow().interrupt.clear();
        let started = Instant::now();
        match commands::execute(debugger, line.trim()) {
            Ok(Reply { quits: true, .. }) => break,
            Ok(reply) => say(commands::with_position(debugger, reply)),
            Err(error) => {
                succeeded = false;
                say(lines(&format!("{name}:{number}: {error:#}")));
            }
        }
        log::info!("`{}` took {:.1} ms", line.trim(), 1e3 * started.elapsed().as_secs_f64());
    }
    printer.borrow_mut().error.take().map_or(Ok(succeeded), Err).context("cannot write to standard output")
}
