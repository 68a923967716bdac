//! Symbols and sections, and the way to the other directives.

use super::{Assembler, Section};
use crate::diagnostic::{Fault, Result};
use crate::expr::Expr;
use crate::source::Line;
use crate::text;

/// Directives for debuggers and listings, which change no byte.
const IGNORED: &[&str] = &[
    ".file", ".line", ".loc", ".func", ".endfunc", ".type", ".size", ".ident", ".list", ".nolist", ".title",
    ".sbttl", ".eject", ".psize", ".stabs", ".stabn", ".stabd",
];

/// For suggestions.
const COMMON: &[&str] = &[
    ".vu",
    ".equ",
    ".global",
    ".include",
    ".macro",
    ".endm",
    ".rept",
    ".endr",
    ".endif",
    ".align",
    ".word",
    ".float",
    ".section",
    ".enddmadata",
    ".endmpg",
    ".endunpack",
    ".enddirect",
    ".endgif",
    ".init_vf_all",
    ".init_vi_all",
    ".name",
];

impl Assembler<'_> {
    /// Acts on `name = value` and gasp's `name .equ value`.
    pub(super) fn assignment(&mut self, line: &Line) -> Result<bool> {
        let (name, rest) = text::head(&line.text);
        let (word, after) = text::head(rest.trim_start_matches(':'));
        let is_gasp = word.eq_ignore_ascii_case(".equ") || word.eq_ignore_ascii_case(".assign");
        let Some(value) = rest.strip_prefix('=').or(is_gasp.then_some(after)) else { return Ok(false) };
        if name == "." { self.org(value) } else { self.equate(name, value) }.map(|()| true)
    }

    fn equate(&mut self, name: &str, value: &str) -> Result<()> {
        let expr: Expr = self.expression(value)?;
        self.symbols.equate(text::symbol(name)?, expr)
    }

    pub(super) fn directive(&mut self, word: &str, operands: &str, line: &Line) -> Result<()> {
        let lower = word.to_ascii_lowercase();
        let in_vcl_code = self.vcl.as_ref().is_some_and(|reader| reader.has_code());
        match lower.as_str() {
            ".vu" => self.seen_vu |= !self.vif.is_in_mpg(),
            ".equ" | ".set" | ".equiv" => {
                let [name, value] = text::items(operands, ".equ name, value")?;
                if lower == ".equiv" {
                    self.symbols.check_new(name)?;
                }
                self.equate(name, value)?;
            }
            ".global" | ".globl" | ".extern" => {
                for name in text::list(operands) {
                    self.image.globals.insert(text::symbol(name)?.to_owned());
                }
            }
            // Scheduled code has no gaps.
            ".align" if in_vcl_code => {}
            word if IGNORED.contains(&word) => {}
            _ => {
                self.flush_vcl();
                if !self.placing_directive(&lower, operands, line)?
                    && !self.data_directive(&lower, operands, line)?
                {
                    // The rest of a VCL program makes no sense without its beginning.
                    let fault = Fault::new(format!("unknown directive `{word}`"))
                        .at(word)
                        .suggest(COMMON.iter().copied());
                    return Err(if in_vcl_code { fault.fatal() } else { fault });
                }
            }
        }
        Ok(())
    }

    fn placing_directive(&mut self, word: &str, operands: &str, line: &Line) -> Result<bool> {
        match word {
            ".text" | ".data" | ".bss" => self.switch_section(&format!(".vu{}", &word[1..])),
            ".section" => {
                let items = text::list(operands);
                let name = items.first().map(|name| text::unquote(name)).filter(|name| !name.is_empty());
                self.switch_section(name.ok_or_else(|| Fault::expected("a section's name", ""))?)?;
                if let Some(flags) = items.get(1) {
                    self.current().flags = Some(text::unquote(flags).to_owned());
                }
                Ok(())
            }
            ".previous" => self.switch_section(&self.image.sections[self.previous_section].name.clone()),
            ".dmadata" => self.dma_data(operands, line),
            ".enddmadata" => self.end_dma_data(line),
            ".dmapackvif" => self.count(operands, 1).map(|packs| self.dma.pads_tags = packs == 0),
            ".endmpg" | ".enddirect" | ".endunpack" => self.end_vif_block(word),
            ".endgif" => self.end_gif(),
            _ => return Ok(false),
        }
        .map(|()| true)
    }

    fn switch_section(&mut self, name: &str) -> Result<()> {
        const SECTIONS: usize = 1000;
        let sections = &mut self.image.sections;
        let index = sections.iter().position(|section| section.name == name).unwrap_or(sections.len());
        if index == SECTIONS {
            return Err(Fault::limit(format!("there are more sections than the limit of {SECTIONS}")));
        } else if index == sections.len() {
            sections.push(Section::new(name));
        }
        (self.previous_section, self.section, self.last_label) = (self.section, index, None);
        Ok(())
    }
}
