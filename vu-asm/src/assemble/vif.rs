//! VIFcodes.

use ps2_hw::vif::{AddMode, Command, Cycle, Unpack, UnpackFormat, VifCode};
use ps2_hw::vu::Pair;

use super::Assembler;
use super::fixup::Kind;
use super::image::Overlay;
use crate::diagnostic::{Fault, Result};
use crate::source::Line;
use crate::syntax::Mnemonic;
use crate::text;

pub const CODES: &[(&str, Command)] = &[
    ("vifnop", Command::Nop),
    ("stcycl", Command::Stcycl),
    ("stcycle", Command::Stcycl),
    ("offset", Command::Offset),
    ("base", Command::Base),
    ("itop", Command::Itop),
    ("stmod", Command::Stmod),
    ("mskpath3", Command::Mskpath3),
    ("mark", Command::Mark),
    ("flushe", Command::Flushe),
    ("flush", Command::Flush),
    ("flusha", Command::Flusha),
    ("mscal", Command::Mscal),
    ("mscalf", Command::Mscalf),
    ("mscnt", Command::Mscnt),
    ("stmask", Command::Stmask),
    ("strow", Command::Strow),
    ("stcol", Command::Stcol),
    ("mpg", Command::Mpg),
    ("direct", Command::Direct),
    ("directhl", Command::Directhl),
    ("unpack", Command::Unpack),
];

const FORMATS: &[(&str, UnpackFormat)] = &[
    ("S_32", UnpackFormat::S32),
    ("S_16", UnpackFormat::S16),
    ("S_8", UnpackFormat::S8),
    ("V2_32", UnpackFormat::V2_32),
    ("V2_16", UnpackFormat::V2_16),
    ("V2_8", UnpackFormat::V2_8),
    ("V3_32", UnpackFormat::V3_32),
    ("V3_16", UnpackFormat::V3_16),
    ("V3_8", UnpackFormat::V3_8),
    ("V4_32", UnpackFormat::V4_32),
    ("V4_16", UnpackFormat::V4_16),
    ("V4_8", UnpackFormat::V4_8),
    ("V4_5", UnpackFormat::V4_5),
];

const MODES: &[(&str, AddMode)] =
    &[("direct", AddMode::Normal), ("add", AddMode::Offset), ("addrow", AddMode::Difference)];

/// The most that NUM can count. It is written as 0.
const MOST: usize = 256;
const CODE_BYTES: usize = 4;

#[derive(Default)]
pub struct State {
    open: Option<Block>,
    /// From the last STCYCL, which is taken to be the one in force.
    cycle: Cycle,
    /// Where in micro memory the last MPG ended.
    mpg_end: usize,
}

/// An MPG, DIRECT or UNPACK whose data has not ended.
struct Block {
    code: VifCode,
    section: usize,
    /// The offset of the data.
    start: usize,
    count: Option<usize>,
    line: Line,
}

impl Block {
    fn end(&self) -> &'static str {
        match self.code.command() {
            Command::Mpg => ".EndMpg",
            Command::Unpack => ".EndUnpack",
            _ => ".EndDirect",
        }
    }
}

impl State {
    pub fn is_in_mpg(&self) -> bool {
        self.mpg().is_some()
    }

    fn mpg(&self) -> Option<&Block> {
        self.open.as_ref().filter(|block| block.code.command() == Command::Mpg)
    }
}

impl Assembler<'_> {
    pub(super) fn unclosed_vif(&self) -> Option<(Line, &'static str)> {
        self.vif.open.as_ref().map(|block| (block.line.clone(), block.end()))
    }

    /// Inside an MPG, where the next byte will be in micro memory.
    pub(super) fn micro_address(&self) -> Option<usize> {
        let block = self.vif.mpg().filter(|block| block.section == self.section)?;
        Some(usize::from(block.code.immediate()) * Pair::BYTES + self.offset() - block.start)
    }

    fn emit_code(&mut self, code: VifCode) -> Result<()> {
        self.emit(&code.into_bits().to_le_bytes())
    }

    pub(super) fn vif_code(
        &mut self,
        command: Command,
        mnemonic: &Mnemonic,
        operands: &str,
        line: &Line,
    ) -> Result<()> {
        if command == Command::Unpack {
            return self.unpack(mnemonic, operands, line);
        }
        let [interrupt] = mnemonic.flags(['i'])?;
        let code = VifCode::of(command, 0).with_interrupt(interrupt);
        let usage = |operands| format!("{} {operands}", mnemonic.name).trim_end().to_owned();
        let one = |what| text::items(operands, &usage(what)).map(|[operand]| operand);
        match command {
            Command::Stcycl => {
                text::items(operands, &usage("wl, cl")).and_then(|[wl, cl]| self.stcycl(code, wl, cl))
            }
            Command::Stmod => {
                let mode = text::keyword(MODES, one("direct")?)
                    .map_or_else(|| self.count(operands, 3), |mode| Ok(mode as usize))?;
                self.emit_code(code.with_immediate(mode as u16))
            }
            Command::Mskpath3 => {
                let masks = text::keyword(&[("enable", false), ("disable", true)], operands);
                let masks = masks.ok_or_else(|| Fault::expected("`enable` or `disable`", operands))?;
                self.emit_code(VifCode::mskpath3(masks).with_interrupt(interrupt))
            }
            Command::Offset
            | Command::Base
            | Command::Itop
            | Command::Mark
            | Command::Mscal
            | Command::Mscalf => {
                let (offset, expr) = (self.offset(), self.expression(one("value")?)?);
                let label = self.symbols.labels.get(operands).filter(|label| label.value.number != 0);
                if matches!(command, Command::Mscal | Command::Mscalf) && label.is_some() {
                    let fault = Fault::new("this label counts bytes, but the VIF counts pairs").at(operands);
                    self.report.warning(line, fault.hint(format!("write `{operands}/8`")));
                }
                self.emit_code(code)?;
                self.put(offset, Kind::Bits(16), expr, line)
            }
            Command::Stmask => self.emit_code(code).and_then(|()| self.emit_number(4, one("mask")?, line)),
            Command::Strow | Command::Stcol => {
                self.emit_code(code)?;
                text::items::<4>(operands, &usage("x, y, z, w"))?
                    .iter()
                    .try_for_each(|word| self.emit_number(4, word, line))
            }
            Command::Mpg => {
                let [address, count] = text::items(operands, &usage("address, *"))?;
                let address = self.mpg_address(address)?;
                self.open_with(code.with_immediate(address), count, MOST, line)
            }
            Command::Direct | Command::Directhl => self.open_with(code, one("*")?, 1 << 16, line),
            _ => text::items(operands, &usage("")).and_then(|[]| self.emit_code(code)),
        }
    }

    fn stcycl(&mut self, code: VifCode, wl: &str, cl: &str) -> Result<()> {
        self.vif.cycle =
            Cycle::new().with_wl(self.count(wl, MOST)? as u8).with_cl(self.count(cl, MOST)? as u8);
        self.emit_code(code.with_immediate(self.vif.cycle.into_bits()))
    }

    /// In pairs.
    fn mpg_address(&self, text: &str) -> Result<u16> {
        if text == "*" {
            return Ok((self.vif.mpg_end / Pair::BYTES) as u16);
        }
        let counts_bytes = self.symbols.value(&self.expression(text)?)?.from_labels;
        Ok((self.count(text, u16::MAX.into())? / if counts_bytes { Pair::BYTES } else { 1 }) as u16)
    }

    fn unpack(&mut self, mnemonic: &Mnemonic, operands: &str, line: &Line) -> Result<()> {
        let [interrupt, masked, from_tops, unsigned] = mnemonic.flags(['i', 'm', 'r', 'u'])?;
        let [format, address, count] = match text::list(operands)[..] {
            [wl, cl, format, address, count] => {
                self.stcycl(VifCode::of(Command::Stcycl, 0), wl, cl).map(|()| [format, address, count])?
            }
            _ => text::items(operands, "unpack V4_32, address, *")?,
        };
        let known = FORMATS.iter().map(|(name, _)| *name);
        let format = text::keyword(FORMATS, format)
            .ok_or_else(|| Fault::expected("a format", format).suggest(known))?;
        let unpack = Unpack::new().with_format(format).with_interrupt(interrupt).with_masked(masked);
        let (offset, address) = (self.offset(), self.expression(address)?);
        self.open_with(unpack.with_from_tops(from_tops).with_unsigned(unsigned).code(), count, MOST, line)?;
        self.put(offset, Kind::Bits(10), address, line)
    }

    /// Begins a block whose length is a number, `*`, or the name of a file that holds all of its data.
    fn open_with(&mut self, code: VifCode, length: &str, most: usize, line: &Line) -> Result<()> {
        if !length.starts_with('"') {
            let count = (length != "*").then(|| self.count(length, most)).transpose();
            return self.open(code, *count.as_ref().unwrap_or(&None), line).and(count.map(drop));
        }
        let bytes = self.file(length, line)?;
        self.open(code, None, line)?;
        for chunk in bytes.chunks(MOST * Pair::BYTES) {
            self.continue_mpg(line)?;
            self.emit(chunk)?;
        }
        self.close()
    }

    fn open(&mut self, code: VifCode, count: Option<usize>, line: &Line) -> Result<()> {
        // The data must be aligned, so NOPs go before the code.
        let alignment = match code.command() {
            Command::Mpg => Pair::BYTES,
            Command::Unpack => 1,
            _ => 16,
        };
        let gap = (self.gap(alignment) + 4 * alignment - CODE_BYTES) % alignment;
        self.fill(&[0], gap)?;
        self.emit_code(code)?;
        let (section, start) = (self.section, self.offset());
        self.vif.open = Some(Block { code, section, start, count, line: line.clone() });
        if let Some(address) = self.micro_address() {
            self.image.overlays.push(Overlay {
                section,
                offset: start,
                address,
                length: 0,
                line: line.clone(),
            });
        }
        Ok(())
    }

    /// Starts another MPG if this one is full.
    pub(super) fn continue_mpg(&mut self, line: &Line) -> Result<()> {
        let is_full = |block: &Block| {
            block.section == self.section && self.offset() - block.start == MOST * Pair::BYTES
        };
        if !self.vif.mpg().is_some_and(is_full) {
            return Ok(());
        }
        let label = self.last_label.take();
        self.close()?;
        self.open(VifCode::of(Command::Mpg, self.mpg_address("*")?), None, line)?;
        self.last_label = label;
        Ok(())
    }

    pub(super) fn end_vif_block(&mut self, word: &str) -> Result<()> {
        match self.unclosed_gif().or(self.unclosed_vif()) {
            Some((_, end)) if end.eq_ignore_ascii_case(word) => self.close(),
            Some((line, end)) => {
                Err(Fault::new(format!("the block of line {} needs `{end}`", line.number)).fatal())
            }
            None => Err(Fault::new(format!("`{word}` has nothing to end"))),
        }
    }

    fn close(&mut self) -> Result<()> {
        let mpg_end = self.micro_address();
        let Some(block) = self.vif.open.take() else { return Ok(()) };
        self.check_section(block.section)?;
        let (bytes, command) = (self.offset() - block.start, block.code.command());
        let (wl, cl) = (usize::from(self.vif.cycle.wl()), usize::from(self.vif.cycle.cl()));
        let fills = command == Command::Unpack && wl > cl;
        let (size, most) = match command {
            Command::Mpg => (Pair::BYTES, MOST),
            Command::Unpack => (Unpack::from_bits(block.code.into_bits()).format().vector_bytes(), MOST),
            _ => (16, 1 << 16),
        };
        // A filling write makes WL quadwords of every CL vectors.
        let vectors = bytes / size;
        let actual = if fills {
            vectors.checked_div(cl).map_or(0, |cycles| cycles * wl + vectors % cl)
        } else {
            vectors
        };
        let count = block.count.unwrap_or(actual);
        let fault = |message: String| Fault::new(message).on(&block.line);
        if count > most {
            return Err(fault(format!("the data makes a count of {count}, and the limit is {most}")));
        } else if block.count.is_none() && count == 0 {
            self.report
                .warning(&block.line, fault(format!("there is no data, and a count of 0 means {most}")));
        } else if bytes % size != 0 && command != Command::Unpack {
            self.report
                .warning(&block.line, fault(format!("the data's {bytes} bytes are no multiple of {size}")));
        } else if !fills {
            self.check_count(count, actual, &block.line);
        }
        let length = if most == MOST {
            VifCode::new().with_num(count as u8)
        } else {
            VifCode::new().with_immediate(count as u16)
        };
        self.current().or(block.start - CODE_BYTES, length.into_bits().into());
        if let (Some(end), Some(overlay)) = (mpg_end, self.image.overlays.last_mut()) {
            (self.vif.mpg_end, overlay.length) = (end, bytes);
        }
        if command == Command::Unpack { self.align(CODE_BYTES) } else { Ok(()) }
    }
}
