//! Whoever gives the commands.

pub type Line = ratatui::text::Line<'static>;

/// What a long run needs of the user while it lasts.
pub trait User {
    /// Takes a line from the debugger.
    fn say(&mut self, line: Line);

    /// Takes text that the guest printed.
    fn print(&mut self, text: &[u8]);

    /// Is asked some fifty times a second.
    fn wants_stop(&mut self) -> bool;
}

pub fn lines(text: &str) -> Vec<Line> {
    text.lines().map(|line| line.to_owned().into()).collect()
}

/// "; did you mean …?", if one of `known` is close to `word`.
pub fn hint<S: AsRef<str>>(word: &str, known: impl IntoIterator<Item = S>) -> String {
    let distance =
        |known: &S| strsim::damerau_levenshtein(&known.as_ref().to_lowercase(), &word.to_lowercase());
    let closest =
        known.into_iter().min_by_key(distance).filter(|known| distance(known) <= 1 + word.len() / 4);
    closest.map_or(String::new(), |known| format!("; did you mean `{}`?", known.as_ref()))
}
