//! Conditional assembly. The three families of directives share one stack.

use std::cmp::Ordering;

use crate::diagnostic::{Fault, Result};
use crate::expr::Symbols;
use crate::source::Line;
use crate::text;

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Taking,
    /// No branch has been taken yet.
    Seeking,
    Finished,
}

struct Condition {
    line: Line,
    state: State,
    seen_else: bool,
}

#[derive(Default)]
pub struct Conditions(Vec<Condition>);

impl Conditions {
    pub fn active(&self) -> bool {
        self.0.last().is_none_or(|condition| condition.state == State::Taking)
    }

    pub fn depth(&self) -> usize {
        self.0.len()
    }

    /// Drops the conditions above `depth`, and gives the line of the first.
    pub fn close_to(&mut self, depth: usize) -> Option<Line> {
        self.0.drain(depth.min(self.0.len())..).next().map(|condition| condition.line)
    }

    pub fn open(&mut self, line: &Line, test: impl FnOnce() -> Result<bool>) -> Result<()> {
        let state = if self.active() { State::Seeking } else { State::Finished };
        self.0.push(Condition { line: line.clone(), state, seen_else: false });
        self.alternative(test)
    }

    /// A branch that is taken if none before was and `test` holds.
    pub fn alternative(&mut self, test: impl FnOnce() -> Result<bool>) -> Result<()> {
        let condition = self.innermost()?;
        if condition.seen_else {
            return Err(Fault::new("this condition has had its `else` already"));
        }
        if std::mem::replace(&mut condition.state, State::Finished) == State::Seeking {
            condition.state = if test()? { State::Taking } else { State::Seeking };
        }
        Ok(())
    }

    pub fn otherwise(&mut self) -> Result<()> {
        self.alternative(|| Ok(true))?;
        self.innermost().map(|condition| condition.seen_else = true)
    }

    pub fn close(&mut self) -> Result<()> {
        self.innermost()?;
        self.0.pop();
        Ok(())
    }

    fn innermost(&mut self) -> Result<&mut Condition> {
        self.0.last_mut().ok_or_else(|| Fault::new("no condition is open here"))
    }

    /// Acts on the line if it is one of GNU as's or gasp's conditional directives.
    pub fn assembler_directive(&mut self, line: &Line, symbols: &Symbols) -> Result<bool> {
        let (word, operand) = text::head(&line.text);
        let sign = || symbols.constant(operand, None).map(|number| number.cmp(&0));
        let same = || text::items(operand, ".ifc a, b").map(|[a, b]| text::unquote(a) == text::unquote(b));
        match word.to_ascii_lowercase().as_str() {
            ".if" | ".ifne" => self.open(line, || sign().map(Ordering::is_ne)),
            ".ifeq" => self.open(line, || sign().map(Ordering::is_eq)),
            ".iflt" => self.open(line, || sign().map(Ordering::is_lt)),
            ".ifle" => self.open(line, || sign().map(Ordering::is_le)),
            ".ifgt" => self.open(line, || sign().map(Ordering::is_gt)),
            ".ifge" => self.open(line, || sign().map(Ordering::is_ge)),
            ".ifdef" => self.open(line, || Ok(symbols.is_defined(operand))),
            ".ifndef" | ".ifnotdef" => self.open(line, || Ok(!symbols.is_defined(operand))),
            ".ifb" => self.open(line, || Ok(operand.is_empty())),
            ".ifnb" => self.open(line, || Ok(!operand.is_empty())),
            ".ifc" | ".ifeqs" => self.open(line, same),
            ".ifnc" | ".ifnes" => self.open(line, || same().map(|same| !same)),
            ".aif" => self.open(line, || gasp_condition(operand, symbols)),
            ".elseif" => self.alternative(|| sign().map(Ordering::is_ne)),
            ".else" | ".aelse" => self.otherwise(),
            ".endif" | ".endc" | ".aendi" => self.close(),
            _ => return Ok(false),
        }
        .map(|()| true)
    }
}

/// `a EQ b` and its kin, on numbers or on strings.
pub fn gasp_condition(text: &str, symbols: &Symbols) -> Result<bool> {
    type Relation = fn(Ordering) -> bool;
    const RELATIONS: &[(&str, Relation)] = &[
        ("eq", Ordering::is_eq),
        ("ne", Ordering::is_ne),
        ("lt", Ordering::is_lt),
        ("le", Ordering::is_le),
        ("gt", Ordering::is_gt),
        ("ge", Ordering::is_ge),
    ];
    let relation = text::top_level(text).filter(|(_, c)| c.is_whitespace()).find_map(|(at, _)| {
        let (word, right) = text::head(&text[at..]);
        Some((text[..at].trim(), text::keyword(RELATIONS, word)?, right))
    });
    Ok(match relation {
        Some((left, holds, right)) if left.starts_with('"') => {
            holds(text::unquote(left).cmp(text::unquote(right)))
        }
        Some((left, holds, right)) => {
            holds(symbols.constant(left, None)?.cmp(&symbols.constant(right, None)?))
        }
        None => symbols.constant(text, None)? != 0,
    })
}
