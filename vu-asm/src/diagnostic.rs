//! Errors and warnings.

use std::fmt;
use std::ops::Range;
use std::path::PathBuf;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::source::Line;
use crate::{limits, text};

pub(crate) type Result<T, E = Fault> = std::result::Result<T, E>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Warning,
    Error,
}

/// A stretch of one source line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    pub path: PathBuf,
    /// From 1.
    pub line: usize,
    /// The whole line.
    pub text: String,
    /// In bytes of `text`.
    pub span: Range<usize>,
}

/// One error or warning. It displays as a compiler's does, with the source text.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    pub severity: Severity,
    pub message: String,
    pub location: Location,
    /// The macro calls and includes that led here, innermost first, each with a caption.
    pub trail: Vec<(String, Location)>,
    pub notes: Vec<String>,
    pub hint: Option<String>,
}

impl Diagnostic {
    /// The text, with a terminal's colours if asked.
    pub fn render(&self, colour: bool) -> String {
        /// Runaway recursion would fill the screen.
        const TRAIL_SHOWN: usize = 6;
        let level = if self.severity == Severity::Error { Level::ERROR } else { Level::WARNING };
        let place = self.location.snippet(AnnotationKind::Primary, None);
        let trail = self.trail.iter().take(TRAIL_SHOWN);
        let group = Group::with_title(level.primary_title(&self.message))
            .element(place)
            .elements(self.notes.iter().map(|note| Level::NOTE.message(note)))
            .elements(self.hint.iter().map(|hint| Level::HELP.message(hint)));
        let callers = trail.map(|(caption, location)| {
            Level::NOTE.secondary_title(caption).element(location.snippet(AnnotationKind::Primary, None))
        });
        let groups: Vec<_> = [group].into_iter().chain(callers).collect();
        if colour { Renderer::styled() } else { Renderer::plain() }.render(&groups)
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.render(false))
    }
}

impl Location {
    /// The `nth` appearance of `token` in the line as written, or else all of the statement.
    fn of(line: &Line, token: &str, nth: usize) -> Self {
        let text = line.source();
        let found = text.match_indices(token).nth(nth).filter(|_| !token.is_empty());
        let span = found.map(|(at, _)| at..at + token.len()).unwrap_or_else(|| {
            let code = text.split(';').next().unwrap_or(text).trim_end();
            code.len() - code.trim_start().len()..code.len()
        });
        Self { path: line.file.path.clone(), line: line.number, text: text.to_owned(), span }
    }

    fn snippet<'a>(
        &'a self,
        kind: AnnotationKind,
        label: Option<&'a str>,
    ) -> Snippet<'a, annotate_snippets::Annotation<'a>> {
        Snippet::source(&self.text)
            .line_start(self.line)
            .path(self.path.to_string_lossy())
            .annotation(kind.span(self.span.clone()).label(label))
    }
}

/// A diagnostic in the making. Code that sees only text says what is wrong; its caller knows the line.
#[derive(Debug)]
pub(crate) struct Fault(Box<Details>);

#[derive(Debug, Default)]
struct Details {
    message: String,
    token: String,
    /// Where the token was in memory, which tells equal tokens of one line apart.
    address: usize,
    line: Option<Line>,
    notes: Vec<String>,
    hint: Option<String>,
    fatal: bool,
}

impl Fault {
    pub fn new(message: impl Into<String>) -> Self {
        Self(Box::new(Details { message: message.into(), ..Details::default() }))
    }

    pub fn expected(what: &str, found: &str) -> Self {
        match found.trim() {
            "" => Self::new(format!("expected {what}")),
            found => Self::new(format!("expected {what}, found `{found:.40}`")).at(found),
        }
    }

    /// A limit was passed, so there is no going on.
    pub fn limit(message: impl Into<String>) -> Self {
        Self::new(message).fatal()
    }

    pub fn long_line() -> Self {
        Self::limit(format!("this line is longer than the limit of {} KB", limits::LINE_BYTES >> 10))
    }

    /// What followed would only be more errors.
    pub fn fatal(mut self) -> Self {
        self.0.fatal = true;
        self
    }

    pub fn at(mut self, token: &str) -> Self {
        (self.0.token, self.0.address) = (token.to_owned(), token.as_ptr().addr());
        self
    }

    /// Names the line, unless it is known already.
    pub fn on(mut self, line: &Line) -> Self {
        self.0.line.get_or_insert_with(|| line.clone());
        self
    }

    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.0.notes.push(note.into());
        self
    }

    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.0.hint = Some(hint.into());
        self
    }

    /// Suggests the candidate nearest to the token.
    pub fn suggest<'a>(self, candidates: impl IntoIterator<Item = &'a str>) -> Self {
        match text::nearest(&self.0.token, candidates) {
            Some(name) => self.hint(format!("did you mean `{name}`?")),
            None => self,
        }
    }

    fn finish(self, severity: Severity, line: &Line) -> Diagnostic {
        let Details { message, token, address, line: own_line, mut notes, hint, .. } = *self.0;
        let line = own_line.as_ref().unwrap_or(line);
        let before = line.text.get(..address.wrapping_sub(line.text.as_ptr().addr()));
        let location = Location::of(line, &token, before.map_or(0, |text| text.matches(&token).count()));
        let statement = line.text.trim();
        if !line.source().contains(statement) && !line.source().contains("/*") {
            let words: Vec<_> = statement.split_whitespace().collect();
            notes.insert(0, format!("the line expands to `{:.200}`", words.join(" ")));
        }
        let trail = line.callers().map(|caller| match &caller.name {
            Some(name) => (format!("in macro `{name}`, called here"), Location::of(&caller.line, name, 0)),
            None => ("included here".to_owned(), Location::of(&caller.line, "", 0)),
        });
        Diagnostic { severity, message, location, trail: trail.collect(), notes, hint }
    }
}

/// Collects the diagnostics of one run.
#[derive(Clone, Default)]
pub(crate) struct Report {
    diagnostics: Vec<Diagnostic>,
    pub errors: usize,
    /// The errors, with those that were not new.
    faults: usize,
    stopped: bool,
}

impl Report {
    pub fn error(&mut self, line: &Line, fault: Fault) {
        if !self.stopped {
            self.stopped = fault.0.fatal;
            self.errors += usize::from(self.add(fault.finish(Severity::Error, line)));
            self.faults += 1;
            self.stopped |= self.errors >= limits::DIAGNOSTICS || self.faults >= limits::FAULTS;
        }
    }

    /// For a fault that knows its line.
    pub fn placed_error(&mut self, fault: Fault) {
        let line = fault.0.line.clone().expect("the fault was given a line");
        self.error(&line, fault);
    }

    pub fn warning(&mut self, line: &Line, fault: Fault) {
        if self.takes_warnings() {
            self.add(fault.finish(Severity::Warning, line));
        }
    }

    pub fn takes_warnings(&self) -> bool {
        self.diagnostics.len() - self.errors < limits::DIAGNOSTICS
    }

    /// In the order of the outermost file's lines.
    pub fn finish(mut self) -> Vec<Diagnostic> {
        self.diagnostics
            .sort_by_key(|each| each.trail.last().map_or(&each.location, |(_, caller)| caller).line);
        self.diagnostics
    }

    pub fn stopped(&self) -> bool {
        self.stopped
    }

    /// A line that is repeated is reported once.
    fn add(&mut self, new: Diagnostic) -> bool {
        let is_new =
            !self.diagnostics.iter().any(|old| old.message == new.message && old.location == new.location);
        if is_new {
            self.diagnostics.push(new);
        }
        is_new
    }
}
