//! The directives that bring lines in, repeat them or cut them short.

use std::collections::HashMap;

use super::conditions::gasp_condition;
use super::macros::{self, Macro};
use super::{Expander, FrameKind, directive};
use crate::diagnostic::{Fault, Report, Result};
use crate::expr::Symbols;
use crate::source::Line;
use crate::text;

const REPEATS: &[&str] = &[".rept", ".irp", ".irpc", ".arepeat"];
const REPEAT_ENDS: &[&str] = &[".endr", ".aendr"];

impl Expander {
    /// Acts on the line if it is such a directive.
    pub(super) fn block_directive(
        &mut self,
        line: &Line,
        symbols: &Symbols,
        report: &mut Report,
    ) -> Result<bool> {
        let (word, operand) = text::head(&line.text);
        match word.to_ascii_lowercase().as_str() {
            ".include" => self.include(operand, line)?,
            ".macro" => {
                let body = self.body(&[".macro"], &[".endm"])?;
                self.define_macro(Macro::gas(operand, body)?);
            }
            ".purgem" => drop(self.macros.remove(&operand.to_ascii_lowercase())),
            ".exitm" => {
                let frame = self.frames.iter().rposition(|frame| matches!(frame.kind, FrameKind::Macro));
                self.leave(frame.ok_or_else(|| Fault::new("`.exitm` is outside any macro"))?);
            }
            ".end" => self.leave(0),
            ".rept" | ".arepeat" => {
                let body = self.body(REPEATS, REPEAT_ENDS)?;
                match symbols.constant(operand, None)? {
                    ..0 => return Err(Fault::new("the count is negative").at(operand)),
                    0 => {}
                    count => {
                        self.push(body, FrameKind::Repeat(usize::try_from(count - 1).unwrap_or(usize::MAX)))?
                    }
                }
            }
            kind @ (".irp" | ".irpc") => self.repeat_for_each(operand, kind == ".irpc")?,
            ".awhile" => {
                // The condition is tested again after each pass, so its variables must not be filled in.
                let frame = self.frames.last().and_then(|frame| frame.lines.get(frame.next - 1));
                let unexpanded = frame.unwrap_or(line).clone();
                let body = self.body(&[".awhile"], &[".aendw"])?;
                self.repeat_while(&unexpanded, body, symbols)?;
            }
            ".endm" | ".endr" | ".aendr" | ".aendw" => {
                return Err(Fault::new(format!("`{word}` has nothing to end")).at(word));
            }
            ".error" | ".err" | ".abort" => {
                return Err(Fault::new(if operand.is_empty() { word } else { text::unquote(operand) }));
            }
            ".warning" | ".print" => report.warning(line, Fault::new(text::unquote(operand))),
            _ => {
                let (assign, value) = text::head(operand.trim_start_matches(':'));
                let value = match assign.to_ascii_lowercase().as_str() {
                    ".assigna" => symbols.constant(value, None)?.to_string(),
                    ".assignc" => text::unquote(value).to_owned(),
                    _ => return Ok(false),
                };
                self.variables.insert(word.to_owned(), value);
            }
        }
        Ok(true)
    }

    /// Takes the lines up to the end that matches the directive just read.
    pub(super) fn body(&mut self, starts: &[&str], ends: &[&str]) -> Result<Vec<Line>> {
        let unclosed = || Fault::new(format!("no `{}` ends this block", ends[0])).fatal();
        let frame = self.frames.last_mut().ok_or_else(unclosed)?;
        let rest = &frame.lines[frame.next..];
        let mut depth = 1;
        let length = rest.iter().map(directive).position(|word| {
            depth += i32::from(starts.contains(&word.as_str())) - i32::from(ends.contains(&word.as_str()));
            depth == 0
        });
        let length = length.ok_or_else(unclosed)?;
        frame.next += length + 1;
        let last_label =
            text::label(&rest[length].text).map(|(name, _)| rest[length].with_text(format!("{name}:")));
        Ok(rest[..length].iter().cloned().chain(last_label).collect())
    }

    /// Stops reading this frame and those inside it.
    fn leave(&mut self, frame: usize) {
        if let Some(frame) = self.frames.drain(frame..).next() {
            self.conditions.close_to(frame.conditions);
        }
    }

    fn repeat_for_each(&mut self, operand: &str, by_character: bool) -> Result<()> {
        let body = self.body(REPEATS, REPEAT_ENDS)?;
        let (name, list) = text::head(operand);
        let list = list.trim_start_matches(',').trim();
        let mut items: Vec<String> = match by_character {
            true => text::unquote(list).chars().map(String::from).collect(),
            false => macros::arguments(list).into_iter().map(|item| text::unquote(item).to_owned()).collect(),
        };
        if items.is_empty() {
            items.push(String::new());
        }
        let (name, call) = (text::symbol(name)?, self.calls);
        let lines = macros::collect(items.into_iter().flat_map(|item| {
            let values = HashMap::from([(name, item)]);
            body.iter().map(move |line| Ok(line.with_text(macros::substitute(&line.text, &values, call)?)))
        }))?;
        self.push(lines, FrameKind::Repeat(0))
    }

    pub(super) fn repeat_while(&mut self, line: &Line, body: Vec<Line>, symbols: &Symbols) -> Result<()> {
        let expanded = self.substitute(line)?;
        let statement = text::label(&expanded.text).map_or(&*expanded.text, |(_, rest)| rest);
        match gasp_condition(text::head(statement).1, symbols)? {
            true => self.push(body, FrameKind::While(line.clone())),
            false => Ok(()),
        }
    }
}
