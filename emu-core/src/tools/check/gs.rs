//! Textures and buffers that get in each other's way, and settings that the GS's manual forbids.

use ps2_hw::gs::{BLOCK_BYTES, PrimKind, Psm, Reg};

use super::{Details, Findings, Hazard, Origin, Variant};
use crate::chips::gs::{Buffer, DrawState, GsEvent, PageSet, Rect, Region, Registers};

/// Of more uploads than this, the oldest are forgotten.
const MOST_UPLOADS: usize = 256;

/// Each says what is wrong, if anything is.
type Rule = fn(&Registers, &DrawState) -> Option<&'static str>;

/// The rule that released programs break with no ill effect.
const NO_DEPTH_TEST: usize = 0;

const RULES: [Rule; 8] = [
    |registers, _| {
        (!registers.context().test.zte())
            .then_some("TEST.ZTE is 0: for no depth test, set it, with ZTST ALWAYS")
    },
    |registers, _| registers.context().frame.psm().is_indexed().then_some("FRAME.PSM is an indexed format"),
    |registers, _| (registers.context().frame.fbw() == 0).then_some("FRAME.FBW is 0"),
    |registers, state| {
        let (frame, depth) = (registers.context().frame.psm(), registers.context().zbuf.psm().psm());
        let is_plain_16 = |psm| matches!(psm, Psm::Ct16 | Psm::Z16);
        (state.uses_depth() && is_plain_16(frame) != is_plain_16(depth))
            .then_some("FRAME.PSM and ZBUF.PSM do not go together: CT16 and Z16 go only with each other")
    },
    |registers, _| {
        let context = registers.context();
        (context.test.date() && context.frame.psm().bits() == 24)
            .then_some("TEST.DATE is set, and a 24-bit frame has no alpha")
    },
    |registers, state| {
        let tex0 = registers.context().tex0;
        (state.texturing.is_some() && tex0.tw().max(tex0.th()) > 10).then_some("TEX0.TW or TH is above 10")
    },
    |registers, state| {
        (state.texturing.is_some() && registers.context().tex1.mxl() > 6).then_some("TEX1.MXL is above 6")
    },
    |registers, state| {
        let tex0 = registers.context().tex0;
        let is_unfit = tex0.cpsm().psm() != Psm::Ct16 || tex0.csa() != 0;
        (state.texturing.is_some() && tex0.psm().is_indexed() && tex0.csm2() && is_unfit)
            .then_some("TEX0.CSM is CSM2, which needs CPSM CT16 and CSA 0")
    },
];

struct Upload {
    buffer: Buffer,
    pages: PageSet,
    sender: Origin,
    is_flushed: bool,
    /// The buffer that it shares memory with.
    clash: Option<Clash>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Clash {
    /// It went over what had been drawn. That matters if drawing goes on there.
    Damaged(Buffer),
    /// It has been drawn over. That matters if it is used.
    DrawnOver(Buffer),
}

/// Whether two formats use any of the same bits of a word. Some indexed ones fit in the byte that 24 bits leave.
fn share_bits(first: Psm, second: Psm) -> bool {
    let used = |psm: Psm| match psm {
        Psm::T8H => 0xff00_0000,
        Psm::T4HL => 0x0f00_0000,
        Psm::T4HH => 0xf000_0000,
        _ if psm.bits() == 24 => 0x00ff_ffff,
        _ => u32::MAX,
    };
    used(first) & used(second) != 0
}

impl Upload {
    /// Whether it has gone where `buffer` starts.
    fn replaces(&self, buffer: Buffer) -> bool {
        self.buffer.base == buffer.base && share_bits(self.buffer.psm, buffer.psm)
    }

    /// An upload in a buffer's own layout is meant for it, and one in the top byte of a 24-bit buffer leaves it alone.
    fn intrudes_on(&self, target: Buffer, pages: &PageSet) -> bool {
        let own = self.buffer.psm;
        let other = target.psm;
        let is_meant =
            self.buffer.width == target.width && own.bits() > 8 && own.storage_bits() == other.storage_bits();
        !is_meant && share_bits(own, other) && self.pages.meets(pages)
    }

    fn address(&self) -> u32 {
        self.buffer.base * BLOCK_BYTES
    }
}

/// A frame or Z buffer, and how much of it has been drawn in.
#[derive(Clone, Copy)]
struct Canvas {
    buffer: Buffer,
    drawn: Rect,
}

impl Canvas {
    /// A scissor is often one too large, and nobody sees that last row and column.
    fn pages(&self) -> PageSet {
        let Rect { left, top, right, bottom } = self.drawn;
        self.buffer.pages(Rect {
            left,
            top,
            right: (right - 1).max(left + 1),
            bottom: (bottom - 1).max(top + 1),
        })
    }
}

#[derive(Default)]
pub(super) struct Drawing {
    /// What sent the data that the GIF is passing on.
    pub sender: Option<Origin>,
    uploads: Vec<Upload>,
    /// The frame and the Z buffer that were last used.
    canvases: [Option<Canvas>; 2],
    /// Those that the state in force writes, and what it has drawn.
    written: [Option<Buffer>; 2],
    drawn: Option<Rect>,
    /// The address of the last texture that was drawn with.
    last_texture: Option<u32>,
}

impl Drawing {
    #[inline]
    pub fn follow(&mut self, event: &GsEvent, findings: &mut Findings) {
        match (event, &self.sender) {
            (GsEvent::Draw { primitive, .. }, _) => self.draw([primitive.bounds]),
            (GsEvent::DrawAll { outlines, .. }, _) => {
                self.draw(outlines.iter().map(|outline| outline.bounds))
            }
            (GsEvent::Write(Reg::TexFlush, _), _) => {
                self.uploads.iter_mut().for_each(|upload| upload.is_flushed = true)
            }
            (&GsEvent::Write(Reg::Prim, value), Some(sender))
                if ps2_hw::gs::Prim::from_bits(value).kind() == PrimKind::Invalid =>
            {
                findings.add_variant(
                    Hazard::ForbiddenGsSetting,
                    Variant::numbered(RULES.len()),
                    sender,
                    || "PRIM names primitive 7".to_owned(),
                );
            }
            (GsEvent::Upload(region), Some(sender)) => self.upload(*region, sender.clone()),
            (GsEvent::State(state), Some(sender)) => {
                self.begin(&state.0, &state.1, &sender.clone(), findings)
            }
            _ => {}
        }
    }

    #[inline]
    fn draw(&mut self, bounds: impl IntoIterator<Item = Rect>) {
        self.drawn = bounds.into_iter().chain(self.drawn).reduce(Rect::union);
    }

    /// Takes account of what has been drawn under the state in force.
    fn settle(&mut self) {
        let Some(drawn) = self.drawn.take() else { return };
        for (canvas, buffer) in self.canvases.iter_mut().zip(self.written) {
            let Some(buffer) = buffer else { continue };
            let earlier =
                canvas.filter(|canvas| canvas.buffer == buffer).map_or(drawn, |canvas| canvas.drawn);
            *canvas = Some(Canvas { buffer, drawn: drawn.union(earlier) });
            let pages = buffer.pages(drawn);
            for upload in self.uploads.iter_mut().filter(|upload| upload.intrudes_on(buffer, &pages)) {
                // Drawing at a texture's own address is rendering to it.
                upload.clash = (upload.buffer.base != buffer.base).then_some(Clash::DrawnOver(buffer));
            }
        }
    }

    fn upload(&mut self, region: Region, sender: Origin) {
        self.settle();
        let pages = region.buffer.exact_pages(region.rect);
        let mut upload = Upload { buffer: region.buffer, pages, sender, is_flushed: false, clash: None };
        let mut canvases = self.canvases.iter().flatten();
        let damaged = canvases.find(|canvas| upload.intrudes_on(canvas.buffer, &canvas.pages()));
        upload.clash = damaged.map(|canvas| Clash::Damaged(canvas.buffer));
        // A part of a texture may be uploaded by another address.
        self.uploads.retain(|old| {
            let is_mended = old.clash.is_some() && old.pages.meets(&upload.pages);
            !upload.replaces(old.buffer) && !is_mended
        });
        self.uploads.drain(..self.uploads.len().saturating_sub(MOST_UPLOADS));
        self.uploads.push(upload);
    }

    fn begin(&mut self, registers: &Registers, state: &DrawState, sender: &Origin, findings: &mut Findings) {
        self.settle();
        for (number, rule) in RULES.iter().enumerate() {
            if let Some(fault) = rule(registers, state) {
                let variant = Variant { number, is_tolerated: number == NO_DEPTH_TEST };
                findings.add_variant(Hazard::ForbiddenGsSetting, variant, sender, || fault.to_owned());
            }
        }
        let (frame, depth) = (state.target.frame, state.target.depth);
        self.written = [(state.writes.frame != 0).then_some(frame), state.writes.depth.then_some(depth)];
        let levels = state
            .texturing
            .as_ref()
            .map_or(&[][..], |texturing| &texturing.source.levels[..=texturing.source.last_level]);
        for upload in &mut self.uploads {
            let is_sampled = levels.iter().any(|&level| upload.replaces(level));
            let address = upload.address();
            if is_sampled && !std::mem::replace(&mut upload.is_flushed, true) {
                // The texture buffer holds one page. If that is another texture's, nothing stale can be read.
                let variant =
                    Variant::tolerated_if(self.last_texture.is_some_and(|base| base != upload.buffer.base));
                findings.add_variant(Hazard::MissingTexflush, variant, sender, || {
                    let detail = format!(
                        "a draw that this sends reads the new texture at {address:#08x} in local memory"
                    );
                    Details(detail, Some(("the upload was sent at", upload.sender.site.clone())))
                });
            }
            let (buffer, how) = match upload.clash {
                Some(Clash::DrawnOver(buffer)) if is_sampled => {
                    (buffer, "is used as a texture after being drawn over in")
                }
                Some(Clash::Damaged(buffer)) if buffer == frame || buffer == depth && state.reads_depth() => {
                    (buffer, "overwrites part of")
                }
                Some(Clash::Damaged(_)) => {
                    upload.clash = None;
                    continue;
                }
                _ => continue,
            };
            upload.clash = None;
            findings.add(Hazard::UploadIntoTarget, &upload.sender, || {
                let kind = if buffer.psm.is_depth() { "Z" } else { "frame" };
                let start = buffer.base * BLOCK_BYTES;
                let detail = format!(
                    "the upload to {address:#08x} in local memory {how} the {kind} buffer at {start:#08x}"
                );
                Details(detail, Some(("the draw was sent at", sender.site.clone())))
            });
        }
        self.last_texture = levels.first().map(|level| level.base).or(self.last_texture);
    }
}
