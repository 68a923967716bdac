//! Data and alignment.

use super::Assembler;
use crate::diagnostic::{Fault, Result};
use crate::expand::unreadable;
use crate::expr::{Base, Expr};
use crate::source::{self, Line};
use crate::{limits, text};

/// The directives for integers, and their sizes. To dvp-as, a `.quad` is a quadword.
const INTEGERS: &[(&str, usize)] = &[
    (".byte", 1),
    (".short", 2),
    (".hword", 2),
    (".half", 2),
    (".2byte", 2),
    (".word", 4),
    (".int", 4),
    (".long", 4),
    (".4byte", 4),
    (".dword", 8),
    (".8byte", 8),
    (".quad", 16),
    (".octa", 16),
];

impl Assembler<'_> {
    /// Acts on a data directive, given in lower case, if that is what it is.
    pub(super) fn data_directive(&mut self, word: &str, operands: &str, line: &Line) -> Result<bool> {
        let items = text::list(operands);
        let item = |index: usize| items.get(index).copied().filter(|item| !item.is_empty());
        let first = item(0).unwrap_or_default();
        if let Some(size) = text::keyword(INTEGERS, word) {
            return items.iter().try_for_each(|item| self.emit_number(size, item, line)).map(|()| true);
        }
        match word {
            ".float" | ".single" | ".double" => {
                items.iter().try_for_each(|item| self.float(item, word == ".double"))?
            }
            ".ascii" | ".asciz" | ".string" => {
                for item in &items {
                    self.emit(&text::string_bytes(item)?)?;
                    self.fill(&[0], usize::from(word != ".ascii"))?;
                }
            }
            ".space" | ".skip" | ".zero" => {
                self.fill(&self.pattern(item(1), 1)?, self.count(first, limits::BYTES)?)?
            }
            ".fill" => {
                let size = item(1).map_or(Ok(1), |size| self.count(size, 8))?;
                // Only the low four bytes of the value count.
                let mut pattern = self.pattern(item(2), size.min(4))?;
                pattern.resize(size, 0);
                self.fill(&pattern, self.count(first, limits::BYTES)? * size)?;
            }
            ".org" => self.org(operands)?,
            ".incbin" => {
                let bytes = self.file(first, line)?;
                let bytes = &bytes[item(1).map_or(Ok(0), |skip| self.count(skip, bytes.len()))?..];
                self.emit(
                    &bytes[..item(2).map_or(Ok(bytes.len()), |count| self.count(count, bytes.len()))?],
                )?;
            }
            ".align" | ".p2align" | ".p2alignw" | ".p2alignl" | ".balign" | ".balignw" | ".balignl" => {
                const LARGEST: usize = 15;
                let alignment = match word.starts_with(".b") {
                    true => self.count(first, 1 << LARGEST)?.max(1),
                    false => 1 << self.count(first, LARGEST)?,
                };
                if !alignment.is_power_of_two() {
                    return Err(Fault::new("an alignment must be a power of two").at(first));
                }
                let width = if word.ends_with('w') {
                    2
                } else if word.ends_with('l') {
                    4
                } else {
                    1
                };
                let (pattern, gap) = (self.pattern(item(1), width)?, self.gap(alignment));
                if item(2).map_or(Ok(true), |most| self.count(most, limits::BYTES).map(|most| gap <= most))? {
                    self.fill(&[0], gap % width)?;
                    self.fill(&pattern, gap - gap % width)?;
                }
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// The low `width` bytes of a value that defaults to zero.
    fn pattern(&self, value: Option<&str>, width: usize) -> Result<Vec<u8>> {
        Ok(value.map_or(Ok(0), |value| self.symbols.constant(value, None))?.to_le_bytes()[..width].to_vec())
    }

    fn float(&mut self, text: &str, is_double: bool) -> Result<()> {
        let expr = self.symbols.bind(Expr::parse_float(text)?, None)?;
        match is_double {
            true => self.emit(&self.symbols.float(&expr)?.to_le_bytes()),
            false => self.emit(&self.symbols.loi(&expr)?.to_le_bytes()),
        }
    }

    pub(super) fn org(&mut self, operands: &str) -> Result<()> {
        let items = text::list(operands);
        let target = items.first().copied().unwrap_or_default();
        let value = self.symbols.value(&self.symbols.expression(target, Some(&self.address()))?)?;
        let offset = match value.base {
            Base::Section { index, .. } if index == self.section => value.number,
            _ => value.absolute()?,
        };
        let gap = usize::try_from(offset.saturating_sub(self.offset() as i128));
        let gap = gap
            .map_err(|_| Fault::new(format!("the section is at {:#x} already", self.offset())).at(target))?;
        self.fill(&self.pattern(items.get(1).copied(), 1)?, gap)
    }

    /// The bytes of the file that a quoted name refers to.
    pub(super) fn file(&mut self, quoted: &str, line: &Line) -> Result<Vec<u8>> {
        let name = text::unquote(quoted);
        source::read(&self.expander.find(name, line)?).map_err(|error| unreadable(name, error))
    }
}
