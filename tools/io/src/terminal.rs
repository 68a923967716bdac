//! Our own words on standard error, and a line of progress that gives way to them.
//!
//! Messages quote symbols, file names and the like, which may hold a terminal's escape codes. They are made
//! [`printable`] here and in [`crate::files::print`], so no caller need think of it.

use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::environment;

/// A line that wrapped could not be taken back.
const WIDEST_STATUS: usize = 79;

/// How many columns the status now takes.
static STATUS_WIDTH: AtomicUsize = AtomicUsize::new(0);

/// Spells out what would act on a terminal, and what XML forbids.
pub fn printable(text: &str) -> String {
    let mut plain = String::new();
    for letter in text.chars() {
        if letter.is_control() && !matches!(letter, '\n' | '\t') || matches!(letter, '\u{fffe}' | '\u{ffff}')
        {
            plain.extend(letter.escape_default());
        } else {
            plain.push(letter);
        }
    }
    plain
}

/// Whether messages should be in colour. Windows' console is asked to obey escape codes, and may refuse.
pub fn has_colour() -> bool {
    io::stderr().is_terminal()
        && environment::variable("NO_COLOR").is_none()
        && anstyle_query::windows::enable_ansi_colors() != Some(false)
}

/// Writes `text`, with nothing before or after it.
pub fn show(text: &str) {
    show_styled(&printable(text));
}

/// Writes `text` with its escape codes, which must all be our own. If that fails, there is nobody to tell.
pub fn show_styled(text: &str) {
    clear_status();
    _ = io::stderr().write_all(text.as_bytes());
}

pub fn say(text: &str) {
    show(&format!("xgkick: {}\n", text.trim_end()));
}

/// Says what a person would like to know, and a script would not.
pub fn remark(text: &str) {
    if io::stderr().is_terminal() {
        say(text);
    }
}

/// Replaces the status, if there is a terminal to show it.
pub fn show_status(text: &str) {
    if io::stderr().is_terminal() {
        let plain = |c: char| if c.is_ascii_graphic() { c } else { ' ' };
        let text: String = text.chars().take(WIDEST_STATUS).map(plain).collect();
        let width = STATUS_WIDTH.swap(text.len(), Ordering::Relaxed);
        _ = io::stderr().write_all(format!("\r{text:width$}").as_bytes());
    }
}

pub fn clear_status() {
    let width = STATUS_WIDTH.swap(0, Ordering::Relaxed);
    if width > 0 {
        _ = io::stderr().write_all(format!("\r{:width$}\r", "").as_bytes());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_line_ends_and_tabs_reach_the_terminal_as_controls() {
        assert_eq!(printable("\u{e9}\t\n\u{1b}[2J\r\u{ffff}"), "\u{e9}\t\n\\u{1b}[2J\\r\\u{ffff}");
    }
}
