//! A guest's text on standard output.
//!
//! A guest may print any bytes, and they are passed on as they are. The exception is Windows' console, where a write
//! fails unless it is UTF-8.

use std::io::{self, IsTerminal, Write};

pub struct GuestOutput {
    needs_utf8: bool,
    /// The first bytes of a character whose rest is still to come.
    unfinished: Vec<u8>,
}

impl GuestOutput {
    pub fn open() -> Self {
        Self { needs_utf8: cfg!(windows) && io::stdout().is_terminal(), unfinished: Vec::new() }
    }

    /// The characters that `bytes` complete, with U+FFFD for what is not UTF-8.
    fn decode(&mut self, bytes: &[u8]) -> String {
        let mut pending = std::mem::take(&mut self.unfinished);
        pending.extend(bytes);
        let tail = pending.utf8_chunks().last().map_or(&[][..], |chunk| chunk.invalid());
        let is_cut_short = str::from_utf8(tail).is_err_and(|error| error.error_len().is_none());
        if is_cut_short {
            self.unfinished = pending.split_off(pending.len() - tail.len());
        }
        String::from_utf8_lossy(&pending).into_owned()
    }
}

impl Write for GuestOutput {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if !self.needs_utf8 {
            return io::stdout().write(bytes);
        }
        io::stdout().write_all(self.decode(bytes).as_bytes())?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stdout().flush()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_character_may_come_in_pieces_and_stray_bytes_are_replaced() {
        let mut output = GuestOutput::open();
        let pieces: [&[u8]; 5] = [b"a\xe2", b"\x82", b"\xac\xff", b"caf\xe9", b"\n"];
        let decoded = pieces.map(|piece| output.decode(piece));
        assert_eq!(decoded, ["a", "", "\u{20ac}\u{fffd}", "caf", "\u{fffd}\n"]);
    }
}
