//! GIF tags.

use ps2_hw::gif::{Descriptor, Format, GifTag};

use super::Assembler;
use crate::diagnostic::{Fault, Result};
use crate::source::Line;
use crate::text;

pub const TAGS: &[(&str, Format)] =
    &[("gifpacked", Format::Packed), ("gifreglist", Format::RegList), ("gifimage", Format::Image)];

const REGISTERS: &[(&str, Descriptor)] = &[
    ("prim", Descriptor::Prim),
    ("rgbaq", Descriptor::Rgbaq),
    ("st", Descriptor::St),
    ("uv", Descriptor::Uv),
    ("xyzf2", Descriptor::Xyzf2),
    ("xyz2", Descriptor::Xyz2),
    ("tex0_1", Descriptor::Tex0_1),
    ("tex0_2", Descriptor::Tex0_2),
    ("clamp_1", Descriptor::Clamp1),
    ("clamp_2", Descriptor::Clamp2),
    ("fog", Descriptor::Fog),
    // dvp-as's name for it.
    ("xyzf", Descriptor::Fog),
    ("unused11", Descriptor::Reserved),
    ("xyzf3", Descriptor::Xyzf3),
    ("xyz3", Descriptor::Xyz3),
    ("a_d", Descriptor::AddressData),
    ("nop", Descriptor::Nop),
];

const TAG_BYTES: usize = 16;

/// A tag that is written when its data ends.
pub struct OpenTag {
    tag: GifTag,
    section: usize,
    offset: usize,
    /// How many it names.
    registers: usize,
    nloop: Option<usize>,
    line: Line,
}

impl Assembler<'_> {
    pub(super) fn unclosed_gif(&self) -> Option<(Line, &'static str)> {
        self.gif.as_ref().map(|open| (open.line.clone(), ".EndGif"))
    }

    pub(super) fn gif_tag(&mut self, format: Format, operands: &str, line: &Line) -> Result<()> {
        self.align_with_label(TAG_BYTES)?;
        let (section, offset, tag) = (self.section, self.offset(), GifTag::new().with_flg(format));
        let mut open = OpenTag { tag, section, offset, registers: 0, nloop: None, line: line.clone() };
        self.fill(&[0], TAG_BYTES)?;
        let result = text::list(operands).into_iter().try_for_each(|item| self.gif_setting(&mut open, item));
        self.gif = Some(open);
        if format != Format::Image && !operands.to_ascii_lowercase().contains("regs") {
            return Err(Fault::new("this tag needs its registers").hint("for example, `REGS={rgbaq, xyz2}`"));
        }
        result
    }

    fn gif_setting(&self, open: &mut OpenTag, item: &str) -> Result<()> {
        let (key, value) = item.split_once('=').map_or((item, ""), |(key, value)| (key.trim(), value.trim()));
        match (key.to_ascii_lowercase().as_str(), open.tag.flg()) {
            ("eop", _) if value.is_empty() => open.tag.set_eop(true),
            ("nloop", _) => open.nloop = Some(self.count(value, GifTag::MAX_LOOPS as usize)?),
            ("prim", Format::Packed) => {
                open.tag = open.tag.with_pre(true).with_prim_bits(self.count(value, 0x7FF)? as u16)
            }
            ("regs", Format::Packed | Format::RegList) => {
                let names = value.strip_prefix('{').and_then(|value| value.strip_suffix('}'));
                let names = text::list(names.ok_or_else(|| Fault::expected("registers in braces", value))?);
                let descriptor = |name: &&str| {
                    let known = REGISTERS.iter().map(|(name, _)| *name);
                    text::keyword(REGISTERS, name)
                        .ok_or_else(|| Fault::expected("a GIF register", name).suggest(known))
                };
                if let Some(extra) = names.get(16) {
                    return Err(Fault::new("a tag has room for 16 registers").at(extra));
                }
                open.tag =
                    open.tag.with_descriptors(&names.iter().map(descriptor).collect::<Result<Vec<_>>>()?);
                open.registers = names.len();
            }
            _ => {
                return Err(Fault::new(format!("this tag takes no `{key}`"))
                    .at(key)
                    .suggest(["prim", "regs", "nloop", "eop"]));
            }
        }
        Ok(())
    }

    pub(super) fn end_gif(&mut self) -> Result<()> {
        let open = self.gif.take().ok_or_else(|| Fault::new("no GIF tag is open here"))?;
        self.check_section(open.section)?;
        let item = if open.tag.flg() == Format::RegList { 8 } else { 16 };
        self.align(item)?;
        let loops = (self.offset() - open.offset - TAG_BYTES) / item / open.registers.max(1);
        let nloop = open.nloop.unwrap_or(loops);
        if nloop > GifTag::MAX_LOOPS as usize {
            return Err(Fault::new(format!("NLOOP can be {}, not {nloop}", GifTag::MAX_LOOPS)).on(&open.line));
        }
        self.check_count(nloop, loops, &open.line);
        self.current().or(open.offset, open.tag.with_nloop(nloop as u32).into_bits());
        Ok(())
    }
}
