//! The connection to GDB, as a run that is under way sees it.

use std::io::Write;
use std::net::TcpStream;

use gdbstub::conn::ConnectionExt;
use xgkick_io::guest_output::GuestOutput;

use crate::frontend::{Frontend, Line};

/// What GDB sends to stop a run.
const CTRL_C: u8 = 3;
/// Of the lines that `log` brings in one run.
const MOST_MESSAGES: usize = 10_000;

pub struct GdbLink {
    /// `None` once GDB has detached.
    pub stream: Option<TcpStream>,
    /// For GDB's console, at the next stop.
    pub messages: Vec<Line>,
    output: GuestOutput,
}

impl GdbLink {
    pub fn new(stream: TcpStream) -> Self {
        Self { stream: Some(stream), messages: Vec::new(), output: GuestOutput::open() }
    }
}

impl Frontend for GdbLink {
    fn say(&mut self, line: Line) {
        self.messages.extend((self.messages.len() < MOST_MESSAGES).then_some(line));
    }

    fn print(&mut self, text: &[u8]) {
        // GDB is the user, so a closed standard output is no reason to stop.
        _ = self.output.write_all(text).and_then(|()| self.output.flush());
    }

    fn wants_stop(&mut self) -> bool {
        let Some(stream) = &mut self.stream else { return false };
        match ConnectionExt::peek(stream) {
            Ok(None) => false,
            // All else that can come during a run is an acknowledgement.
            _ => !ConnectionExt::read(stream).is_ok_and(|byte| byte != CTRL_C),
        }
    }
}
