//! DMA tags.

use ps2_hw::dma::{DmaAddress, DmaTag, TagId};

use super::Assembler;
use super::fixup::Kind;
use crate::diagnostic::{Fault, Result};
use crate::expr::Expr;
use crate::source::Line;
use crate::syntax::Mnemonic;
use crate::text;

pub const TAGS: &[(&str, TagId)] = &[
    ("dmarefe", TagId::Refe),
    ("dmacnt", TagId::Cnt),
    ("dmanext", TagId::Next),
    ("dmaref", TagId::Ref),
    ("dmarefs", TagId::Refs),
    ("dmacall", TagId::Call),
    ("dmaret", TagId::Ret),
    ("dmaend", TagId::End),
];

const QUADWORD: usize = 16;

#[derive(Default)]
pub struct State {
    /// `.DmaPackVif 0`: the upper half of a tag's quadword is left empty.
    pub pads_tags: bool,
    open: Option<(Block, usize, Line)>,
}

/// What `.EndDmaData` will end.
enum Block {
    /// The data of a tag with a count.
    Counted,
    /// The data of the tag at this offset, which has `*`.
    ToCount(usize),
    /// `.DmaData name`
    Named(String),
}

fn end_label(name: &str) -> String {
    format!(".L.{name}")
}

impl Assembler<'_> {
    pub(super) fn unclosed_dma(&self) -> Option<(Line, &'static str)> {
        let (_, _, line) = self.dma.open.as_ref().filter(|(block, ..)| !matches!(block, Block::Counted))?;
        Some((line.clone(), ".EndDmaData"))
    }

    fn open_dma_block(&mut self, block: Block, line: &Line) -> Result<()> {
        let unclosed = self.unclosed_dma();
        self.dma.open = Some((block, self.section, line.clone()));
        unclosed.map_or(Ok(()), |(start, end)| {
            Err(Fault::new("DMA data cannot nest")
                .hint(format!("end the data of line {} with `{end}`", start.number)))
        })
    }

    pub(super) fn dma_tag(
        &mut self,
        id: TagId,
        mnemonic: &Mnemonic,
        operands: &str,
        line: &Line,
    ) -> Result<()> {
        const PRIORITY_OFF: u8 = 2;
        const PRIORITY_ON: u8 = 3;
        let [off, on, irq, spr] = mnemonic.flags(['0', '1', 'i', 's'])?;
        let pce = if off {
            PRIORITY_OFF
        } else if on {
            PRIORITY_ON
        } else {
            0
        };
        let tag = DmaTag::new()
            .with_id(id)
            .with_pce(pce)
            .with_irq(irq)
            .with_address(DmaAddress::new().with_spr(spr));
        self.align_with_label(QUADWORD)?;
        let offset = self.offset();
        self.emit(&tag.into_bits().to_le_bytes())?;
        self.fill(&[0], if self.dma.pads_tags { 8 } else { 0 })?;

        let refers = matches!(id, TagId::Ref | TagId::Refs | TagId::Refe);
        let (count, address) = match id {
            TagId::End if operands.is_empty() => return Ok(()),
            TagId::Cnt | TagId::Ret | TagId::End => {
                (text::items::<1>(operands, &format!("{} *", mnemonic.name))?[0], None)
            }
            _ => text::items(operands, &format!("{} *, label", mnemonic.name))
                .map(|[count, address]| (count, Some(address)))?,
        };
        if !refers {
            self.open_dma_block(if count == "*" { Block::ToCount(offset) } else { Block::Counted }, line)?;
        }
        if count != "*" {
            self.put(offset, Kind::Bits(16), self.expression(count)?, line)?;
        } else if let Some(name) = address.filter(|_| refers) {
            let length = Expr::symbol(&end_label(text::symbol(name)?)).minus(Expr::symbol(name));
            self.put(offset, Kind::Quadwords, length, line)?;
        }
        address
            .map_or(Ok(()), |address| self.put(offset + 4, Kind::DmaAddress, self.expression(address)?, line))
    }

    pub(super) fn dma_data(&mut self, name: &str, line: &Line) -> Result<()> {
        self.open_dma_block(Block::Named(text::symbol(name)?.to_owned()), line)?;
        self.align(QUADWORD)?;
        self.define_label(name, line)
    }

    pub(super) fn end_dma_data(&mut self, line: &Line) -> Result<()> {
        self.align(QUADWORD)?;
        let Some((block, section, start)) = self.dma.open.take() else {
            self.report.warning(line, Fault::new("no DMA data is open here"));
            return Ok(());
        };
        self.check_section(section)?;
        match block {
            Block::Counted => Ok(()),
            Block::Named(name) => self.define_label(&end_label(&name), line),
            Block::ToCount(offset) => {
                let quadwords = (self.offset() - offset) / QUADWORD - 1;
                let count = u16::try_from(quadwords).map_err(|_| {
                    Fault::new(format!("a tag can send 65535 quadwords, not {quadwords}")).on(&start)
                })?;
                self.current().or(offset, DmaTag::new().with_qwc(count).into_bits().into());
                Ok(())
            }
        }
    }
}
