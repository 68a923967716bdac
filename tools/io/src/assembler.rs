//! What the commands that assemble microcode share.

use vu_asm::Diagnostic;

use crate::terminal::{self, printable};

/// The names and values that `-D` gives.
pub fn definitions(options: &[String]) -> Vec<(String, String)> {
    let pairs = options.iter().map(|option| option.split_once('=').unwrap_or((option, "1")));
    pairs.map(|(name, value)| (name.into(), value.into())).collect()
}

/// Shows errors and warnings on standard error, in colour if that is a terminal.
pub fn report(diagnostics: &[Diagnostic]) {
    let colour = terminal::has_colour();
    for diagnostic in diagnostics {
        // Our colours could not be told from escape codes in the source, so such a message goes without them.
        let plain = diagnostic.render(false);
        let text =
            if colour && printable(&plain) == plain { diagnostic.render(true) } else { printable(&plain) };
        terminal::show_styled(&format!("{text}\n\n"));
    }
}
