//! Putting values into bytes that are already there.

use ps2_hw::vu::{Immediate, Lower, Pair};

use super::Assembler;
use super::image::{Relocation, RelocationKind};
use crate::diagnostic::{Fault, Result};
use crate::expr::{Base, Expr, Value};
use crate::source::Line;
use crate::syntax::{self, Constant};

/// What a value is for.
pub enum Kind {
    /// A number of this many bits, signed or not.
    Bits(u32),
    /// The constant of the lower instruction at this address.
    Lower(Constant, Value),
    /// A DMA tag's address.
    DmaAddress,
    /// A DMA tag's count, from a length in bytes.
    Quadwords,
}

pub struct Fixup {
    section: usize,
    offset: usize,
    kind: Kind,
    expr: Expr,
    line: Line,
    /// It uses a symbol that is defined further on.
    is_forward: bool,
}

impl Assembler<'_> {
    /// Puts `expr` at `offset` of the current section, now or when its symbols are known.
    pub(super) fn put(&mut self, offset: usize, kind: Kind, expr: Expr, line: &Line) -> Result<()> {
        let expr = self.symbols.resolve(&expr)?;
        let is_forward = expr.symbols().next().is_some();
        let fixup = Fixup { section: self.section, offset, kind, expr, line: line.clone(), is_forward };
        if !is_forward {
            return self.apply(&fixup);
        }
        self.fixups.push(fixup);
        Ok(())
    }

    /// Appends a number of `bytes` bytes.
    pub(super) fn emit_number(&mut self, bytes: usize, text: &str, line: &Line) -> Result<()> {
        let (offset, expr) = (self.offset(), self.expression(text));
        self.fill(&[0], bytes)?;
        self.put(offset, Kind::Bits(8 * bytes as u32), expr?, line)
    }

    pub(super) fn apply_fixups(&mut self) {
        for index in 0..self.image.sections.len() {
            let start = Value::address(0, Base::Section { index, run: 0 });
            // A section's name stands for its start, unless the source has another use for it.
            if !self.symbols.is_defined(&self.image.sections[index].name) {
                self.symbols.equate(&self.image.sections[index].name, Expr::value(start)).ok();
            }
        }
        for fixup in std::mem::take(&mut self.fixups) {
            if self.report.stopped() {
                break;
            } else if let Err(fault) = self.check_defined(&fixup).and_then(|()| self.apply(&fixup)) {
                self.report.error(&fixup.line, fault);
            }
        }
    }

    fn check_defined(&mut self, fixup: &Fixup) -> Result<()> {
        let can_relocate = matches!(
            fixup.kind,
            Kind::Bits(32)
                | Kind::DmaAddress
                | Kind::Lower(Constant::Branch | Constant::Immediate(Immediate::Imm15), _)
        );
        for name in self.symbols.resolve(&fixup.expr)?.symbols() {
            if !(self.options.relocatable && can_relocate) || name.starts_with(".L") {
                return Err(self.symbols.undefined(name));
            } else if matches!(fixup.kind, Kind::Lower(..))
                && !self.image.globals.contains(name)
                && self.report.takes_warnings()
            {
                let fault = self
                    .symbols
                    .undefined(name)
                    .note("it is left to the linker; `.extern` says that is meant");
                self.report.warning(&fixup.line, fault);
            }
        }
        Ok(())
    }

    fn apply(&mut self, fixup: &Fixup) -> Result<()> {
        let bits = match &fixup.kind {
            Kind::Lower(Constant::Loi, _) => self.symbols.loi(&fixup.expr)?.into(),
            kind => {
                let value = self.symbols.value(&fixup.expr)?;
                match kind {
                    Kind::Lower(Constant::Immediate(kind), _) => self.immediate(fixup, *kind, value)?.into(),
                    Kind::Lower(_, here) => self.branch(fixup, here, value)?.into(),
                    Kind::Bits(32) => self.word(fixup, value),
                    Kind::Bits(bits) => self.fit(fixup, value.absolute()?, *bits),
                    Kind::Quadwords => self.fit(fixup, value.absolute()? / 16, 16),
                    Kind::DmaAddress => {
                        if value.number % 16 != 0 {
                            self.report.warning(
                                &fixup.line,
                                Fault::new("this address is rounded down to a quadword"),
                            );
                        }
                        self.word(fixup, Value { number: value.number & !15, ..value })
                    }
                }
            }
        };
        self.image.sections[fixup.section].or(fixup.offset, bits);
        Ok(())
    }

    fn relocate(&mut self, fixup: &Fixup, kind: RelocationKind, base: Base) {
        self.image.relocations.push(Relocation { section: fixup.section, offset: fixup.offset, kind, base });
    }

    fn word(&mut self, fixup: &Fixup, value: Value) -> u128 {
        if value.base != Base::Absolute {
            self.relocate(fixup, RelocationKind::Word, value.base);
        }
        self.fit(fixup, value.number, 32)
    }

    /// The low `bits` of `number`, with a warning if others are lost.
    fn fit(&mut self, fixup: &Fixup, number: i128, bits: u32) -> u128 {
        if !matches!(number.unbounded_shr(bits), 0 | -1) {
            self.report.warning(
                &fixup.line,
                Fault::new(format!("{number} does not fit in {bits} bits, and is cut")),
            );
        }
        number as u128 & u128::MAX >> (128 - bits)
    }

    /// dvp-as cuts a constant that does not fit, and programs rely on it, so that is only a warning.
    fn encode(&mut self, fixup: &Fixup, kind: Immediate, number: i128) -> u32 {
        let bits = kind.encode(number as i32);
        let (kept, range) = (kind.extract(bits), kind.range());
        if i128::from(kept) != number {
            let message = format!(
                "{number} is outside the range {} to {}, and becomes {kept}",
                range.start(),
                range.end()
            );
            self.report.warning(&fixup.line, Fault::new(message));
        }
        bits
    }

    fn immediate(&mut self, fixup: &Fixup, kind: Immediate, value: Value) -> Result<u32> {
        let number = match (kind, &value.base) {
            (Immediate::Imm15, base) if value.from_labels => {
                if let Base::External(_) = base {
                    self.relocate(fixup, RelocationKind::Imm15, base.clone());
                }
                value.number.div_euclid(Pair::BYTES as i128)
            }
            (Immediate::Imm15, _) if fixup.is_forward && self.vcl.is_none() => {
                let fault = Fault::new(
                    "as in dvp-as, a constant defined further on is taken for an address, and divided by 8",
                );
                self.report.warning(&fixup.line, fault.hint("define it before this line"));
                value.number.div_euclid(Pair::BYTES as i128)
            }
            _ => value.absolute()?,
        };
        let word = self.image.sections[fixup.section].bytes[fixup.offset..].first_chunk().copied();
        let (lower, bits) = (
            Lower::from_bits(u32::from_le_bytes(word.unwrap_or_default())),
            self.encode(fixup, kind, number),
        );
        Ok(lower.decode().map_or(bits, |lower| syntax::significant_bits(lower.row, bits)))
    }

    fn branch(&mut self, fixup: &Fixup, here: &Value, target: Value) -> Result<u32> {
        let from = match (&target.base, &here.base) {
            // A plain number is the distance itself.
            (Base::Absolute, _) if !target.from_labels => {
                return Ok(self.encode(fixup, Immediate::Imm11, target.number));
            }
            (Base::Absolute, Base::Absolute) => here.number,
            (Base::Section { index: a, .. }, Base::Section { index: b, .. }) if a == b => here.number,
            (_, Base::Section { .. }) if self.options.relocatable && target.base != Base::Absolute => {
                self.relocate(fixup, RelocationKind::Branch, target.base);
                0
            }
            _ => {
                target
                    .absolute()
                    .map_err(|_| Fault::new("the target is in another section, or outside this MPG"))?;
                return Err(Fault::new("the target is in an MPG, and the branch is not"));
            }
        };
        let (bytes, size) = (target.number.wrapping_sub(from), Pair::BYTES as i128);
        if bytes % size != 0 {
            return Err(Fault::new("the target is not the start of a pair"));
        }
        // Eleven bits reach all of micro memory, since the program counter wraps.
        Ok(Immediate::Imm11.encode((bytes / size - 1) as i32))
    }
}
