//! Source files, cut into lines without their comments.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::diagnostic::Fault;
use crate::expand::is_hash_directive;
use crate::limits;

/// A file as its author sees it.
#[derive(Debug)]
pub struct SourceFile {
    pub path: PathBuf,
    pub lines: Vec<String>,
}

/// A line on its way through the assembler. Until a macro changes it, its text keeps the source's columns.
#[derive(Clone, Debug)]
pub struct Line {
    pub text: Rc<str>,
    pub file: Rc<SourceFile>,
    /// From 1.
    pub number: usize,
    pub caller: Option<Rc<Caller>>,
}

/// The line that brought another in.
#[derive(Debug)]
pub struct Caller {
    /// The macro's name; `None` for an include.
    pub name: Option<String>,
    pub line: Line,
}

impl Line {
    /// For what the assembler makes up before it has seen any line.
    pub fn nowhere() -> Self {
        let file = Rc::new(SourceFile { path: PathBuf::new(), lines: vec![String::new()] });
        Self { text: "".into(), file, number: 1, caller: None }
    }

    pub fn with_text(&self, text: impl Into<Rc<str>>) -> Self {
        Self { text: text.into(), ..self.clone() }
    }

    /// The line as written.
    pub fn source(&self) -> &str {
        &self.file.lines[self.number - 1]
    }

    /// From the innermost outwards.
    pub fn callers(&self) -> impl Iterator<Item = &Caller> {
        std::iter::successors(self.caller.as_deref(), |caller| caller.line.caller.as_deref())
    }
}

/// Reads a file, unless it is too large to be meant for us.
pub fn read(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)?.take(limits::BYTES as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > limits::BYTES {
        return Err(io::Error::other(format!("it is larger than the limit of {} MB", limits::BYTES >> 20)));
    }
    Ok(bytes)
}

/// Reads a source file. Bytes that are not UTF-8 are harmless in comments, and an error anywhere else.
pub fn read_text(path: &Path) -> io::Result<String> {
    let text = encoding_rs::UTF_8.decode(&read(path)?).0.into_owned();
    if text.contains('\0') {
        return Err(io::Error::other("it is not a text file"));
    }
    Ok(text)
}

/// The lines of `text` that hold more than comments.
pub fn lines(path: &Path, text: &str, caller: Option<Rc<Caller>>) -> Result<Vec<Line>, Fault> {
    const BYTE_ORDER_MARK: char = '\u{FEFF}';
    const DOS_END_OF_FILE: char = '\x1A';
    let text = text.trim_start_matches(BYTE_ORDER_MARK).replace(DOS_END_OF_FILE, "").replace("\r\n", "\n");
    let lines = text.split(['\n', '\r']).map(String::from).collect();
    let file = Rc::new(SourceFile { path: path.to_owned(), lines });
    let line = |index: usize, text: &str| Line {
        text: text.into(),
        file: file.clone(),
        number: index + 1,
        caller: caller.clone(),
    };

    let mut result = Vec::new();
    let mut open_comment = None;
    let mut directive: Option<(usize, String)> = None;
    for (index, source) in file.lines.iter().enumerate() {
        let code = strip_comments(source, index, &mut open_comment, directive.is_some());
        let (start, mut text) = directive.take().unwrap_or((index, String::new()));
        text += code.trim_end();
        if text.len() > limits::LINE_BYTES {
            return Err(Fault::long_line().on(&line(start, "")));
        } else if text.trim_start().starts_with('#') && text.ends_with('\\') {
            text.pop();
            directive = Some((start, text + " "));
        } else if !text.is_empty() {
            result.push(line(start, &text));
        }
    }
    result.extend(directive.map(|(start, text)| line(start, &text)));
    match open_comment {
        Some(index) => Err(Fault::new("this comment never ends").at("/*").on(&line(index, "/*"))),
        None => Ok(result),
    }
}

/// Blanks block comments and cuts the rest. `open` is the line on which an unfinished block comment began.
fn strip_comments(source: &str, index: usize, open: &mut Option<usize>, mut in_directive: bool) -> String {
    let mut code = String::with_capacity(source.len());
    let mut rest = source;
    while let Some(first) = rest.chars().next() {
        let mut length = first.len_utf8();
        if open.is_some() || rest.starts_with("/*") {
            let body = if open.is_some() { 0 } else { 2 };
            let end = rest[body..].find("*/").map(|at| body + at + 2);
            *open = if end.is_some() { None } else { open.or(Some(index)) };
            length = end.unwrap_or(rest.len());
            code.extend(std::iter::repeat_n(' ', length));
        } else {
            in_directive |= first == '#' && code.trim().is_empty() && is_hash_directive(rest);
            if first == ';' || rest.starts_with("//") || first == '#' && !in_directive {
                break;
            }
            length = crate::text::quoted_length(rest).unwrap_or(length);
            code += &rest[..length];
        }
        rest = &rest[length..];
    }
    code
}
