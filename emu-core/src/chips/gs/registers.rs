//! The general registers, and what writing each one does.

use ps2_hw::gs::*;

use super::Gs;
use super::GsEvent;
use super::memory::ClutCopy;
use super::render::Command;

/// The registers that each of the two drawing contexts has.
#[derive(Clone, Copy, Default)]
pub struct Context {
    pub xyoffset: XyOffset,
    pub scissor: Scissor,
    pub tex0: Tex0,
    pub tex1: Tex1,
    pub clamp: Clamp,
    pub miptbp: [MipTbp; 2],
    pub test: Test,
    pub alpha: Alpha,
    pub fba: Switch,
    pub frame: Frame,
    pub zbuf: Zbuf,
}

#[derive(Clone, Default)]
pub struct Registers {
    pub prim: Prim,
    pub prmode: Prim,
    /// PRMODECONT.AC is clear. It is set at reset.
    pub use_prmode: bool,
    pub rgba: u32,
    pub q: u32,
    pub st: [u32; 2],
    pub uv: [u16; 2],
    pub fog: u8,
    pub contexts: [Context; 2],
    pub texclut: TexClut,
    pub texa: TexA,
    pub fogcol: FogCol,
    pub scanmsk: ScanMsk,
    pub dimx: Dimx,
    pub dthe: Switch,
    pub colclamp: Switch,
    pub pabe: Switch,
    pub bitbltbuf: BitBltBuf,
    pub trxpos: TrxPos,
    pub trxreg: TrxReg,
    /// CBP0 and CBP1: where palettes were last loaded from.
    loaded_cbp: [u32; 2],
}

impl Registers {
    /// The drawing attributes in force.
    #[inline]
    pub fn attributes(&self) -> Prim {
        if self.use_prmode { self.prmode } else { self.prim }
    }

    /// The drawing context in force.
    #[inline]
    pub fn context(&self) -> &Context {
        &self.contexts[usize::from(self.attributes().ctxt())]
    }

    /// Stores a register that only describes how to draw. Returns whether its value changed.
    fn set(&mut self, register: Reg, value: u64) -> bool {
        fn store<T: PartialEq>(register: &mut T, value: T) -> bool {
            let old = std::mem::replace(register, value);
            old != *register
        }
        let context = &mut self.contexts[context_of(register)];
        match register {
            Reg::Prim => store(&mut self.prim, value.into()),
            Reg::PrMode => store(&mut self.prmode, value.into()),
            Reg::PrModeCont => store(&mut self.use_prmode, !PrModeCont::from_bits(value).ac()),
            Reg::XyOffset1 | Reg::XyOffset2 => store(&mut context.xyoffset, value.into()),
            Reg::Scissor1 | Reg::Scissor2 => store(&mut context.scissor, value.into()),
            Reg::Tex0_1 | Reg::Tex0_2 | Reg::Tex2_1 | Reg::Tex2_2 => store(&mut context.tex0, value.into()),
            Reg::Tex1_1 | Reg::Tex1_2 => store(&mut context.tex1, value.into()),
            Reg::Clamp1 | Reg::Clamp2 => store(&mut context.clamp, value.into()),
            Reg::MipTbp1_1 | Reg::MipTbp1_2 => store(&mut context.miptbp[0], value.into()),
            Reg::MipTbp2_1 | Reg::MipTbp2_2 => store(&mut context.miptbp[1], value.into()),
            Reg::Test1 | Reg::Test2 => store(&mut context.test, value.into()),
            Reg::Alpha1 | Reg::Alpha2 => store(&mut context.alpha, value.into()),
            Reg::Fba1 | Reg::Fba2 => store(&mut context.fba, value.into()),
            Reg::Frame1 | Reg::Frame2 => store(&mut context.frame, value.into()),
            Reg::Zbuf1 | Reg::Zbuf2 => store(&mut context.zbuf, value.into()),
            Reg::TexA => store(&mut self.texa, value.into()),
            Reg::FogCol => store(&mut self.fogcol, value.into()),
            Reg::ScanMsk => store(&mut self.scanmsk, value.into()),
            Reg::Dimx => store(&mut self.dimx, Dimx::from_bits(value)),
            Reg::Dthe => store(&mut self.dthe, value.into()),
            Reg::ColClamp => store(&mut self.colclamp, value.into()),
            Reg::Pabe => store(&mut self.pabe, value.into()),
            _ => false,
        }
    }

    /// Whether this TEX0 loads its palette. Only indexed formats do.
    fn loads_clut(&mut self, tex0: Tex0) -> bool {
        let mut remember = |slot: usize| std::mem::replace(&mut self.loaded_cbp[slot], tex0.cbp());
        match tex0.cld() {
            _ if !tex0.psm().is_indexed() => false,
            ClutLoad::Keep => false,
            ClutLoad::Load => true,
            ClutLoad::LoadSetCbp0 | ClutLoad::LoadSetCbp1 => {
                remember(usize::from(tex0.cld() == ClutLoad::LoadSetCbp1));
                true
            }
            ClutLoad::LoadIfNotCbp0 => remember(0) != tex0.cbp(),
            ClutLoad::LoadIfNotCbp1 => remember(1) != tex0.cbp(),
        }
    }
}

/// Which context a register belongs to, if it belongs to one.
fn context_of(register: Reg) -> usize {
    use Reg::*;
    let of_texture = matches!(register, Tex0_2 | Tex1_2 | Tex2_2 | Clamp2 | MipTbp1_2 | MipTbp2_2);
    usize::from(
        of_texture || matches!(register, XyOffset2 | Scissor2 | Test2 | Alpha2 | Fba2 | Frame2 | Zbuf2),
    )
}

/// The MIPTBP1 that MTBA derives: square levels packed one after another, whatever TH and TBW say.
fn automatic_mipmaps(tex0: Tex0) -> Option<MipTbp> {
    let psm = tex0.psm();
    let widest = if psm.storage_bits() == 32 { 9 } else { 10 };
    if psm.is_depth() || !(5..=widest).contains(&tex0.tw()) {
        return None;
    }
    let side = |level: u32| 1u32 << (tex0.tw() - level);
    let blocks = |level: u32| (side(level).pow(2) * psm.storage_bits() / 8).div_ceil(BLOCK_BYTES);
    let base = |level: u32| (tex0.tbp0() + (0..level).map(blocks).sum::<u32>()) % (VRAM_BYTES / BLOCK_BYTES);
    let width = |level: u32| side(level).div_ceil(WIDTH_UNIT);
    let bases = MipTbp::new().with_tbp1(base(1)).with_tbp2(base(2)).with_tbp3(base(3));
    Some(bases.with_tbw1(width(1)).with_tbw2(width(2)).with_tbw3(width(3)))
}

impl Gs {
    /// Writes a general register, at the time that the last [`Gs::accept`] set.
    pub(crate) fn write(&mut self, register: Reg, value: u64) {
        self.write_inline(register, value);
    }

    /// [`Gs::write`] for the loops that carry most vertices.
    #[inline(always)]
    pub(crate) fn write_inline(&mut self, register: Reg, value: u64) {
        match register {
            Reg::Rgbaq => self.set_rgbaq(value as u32, Rgbaq::from_bits(value).q()),
            Reg::St => self.set_st(St::from_bits(value).s(), St::from_bits(value).t()),
            Reg::Uv => self.set_uv(Uv::from_bits(value).u(), Uv::from_bits(value).v()),
            Reg::Fog => self.set_fog(Fog::from_bits(value).f()),
            Reg::Xyz2 | Reg::Xyz3 | Reg::Xyzf2 | Reg::Xyzf3 => {
                let (xyz, xyzf) = (Xyz::from_bits(value), Xyzf::from_bits(value));
                let mut z = xyz.z();
                if matches!(register, Reg::Xyzf2 | Reg::Xyzf3) {
                    self.set_fog(xyzf.f());
                    z = xyzf.z();
                }
                self.kick(xyz.x(), xyz.y(), z, matches!(register, Reg::Xyz2 | Reg::Xyzf2));
            }
            _ => self.write_setting(register, value),
        }
    }

    #[inline(always)]
    pub(crate) fn set_rgbaq(&mut self, rgba: u32, q: u32) {
        self.chip.registers.rgba = rgba;
        self.chip.registers.q = q;
    }

    #[inline(always)]
    pub(crate) fn set_st(&mut self, s: u32, t: u32) {
        self.chip.registers.st = [s, t];
    }

    #[inline(always)]
    pub(crate) fn set_uv(&mut self, u: u16, v: u16) {
        self.chip.registers.uv = [u, v];
    }

    #[inline(always)]
    pub(crate) fn set_fog(&mut self, fog: u8) {
        self.chip.registers.fog = fog;
    }

    #[inline(never)]
    fn write_setting(&mut self, register: Reg, value: u64) {
        log::trace!(target: super::LOG_TARGET, "{register:?} = {value:#x}");
        self.log.record(|| GsEvent::Write(register, value));
        let registers = &mut self.chip.registers;
        let context = &registers.contexts[context_of(register)];
        match register {
            Reg::Prim => {
                self.chip.vertices.clear();
                self.set(register, value);
            }
            Reg::Tex0_1 | Reg::Tex0_2 => {
                if let Some(levels) = context.tex1.mtba().then(|| automatic_mipmaps(value.into())).flatten() {
                    self.set([Reg::MipTbp1_1, Reg::MipTbp1_2][context_of(register)], levels.into());
                }
                self.set_texture(register, value.into());
            }
            Reg::Tex2_1 | Reg::Tex2_2 => {
                let merged = context.tex0.into_bits() & !Tex0::TEX2_FIELDS | value & Tex0::TEX2_FIELDS;
                self.set_texture(register, merged.into());
            }
            Reg::TexClut => registers.texclut = value.into(),
            Reg::BitBltBuf => registers.bitbltbuf = value.into(),
            Reg::TrxPos => registers.trxpos = value.into(),
            Reg::TrxReg => registers.trxreg = value.into(),
            Reg::TrxDir => self.start_transfer(TrxDir::from_bits(value).xdir()),
            Reg::HwReg => self.upload(&value.to_le_bytes()),
            Reg::Signal => self.chip.signals.signal(value.into()),
            Reg::Label => self.chip.signals.label(value.into()),
            Reg::Finish => self.chip.signals.finish_at(self.chip.timing.drained()),
            // Textures always read what memory holds, so there is nothing to flush.
            Reg::TexFlush => self.chip.timing.flush_texture_page(),
            _ => self.set(register, value),
        }
    }

    fn set(&mut self, register: Reg, value: u64) {
        if self.chip.registers.set(register, value) {
            self.chip.vertices.follow(&self.chip.registers);
            self.state = None;
        }
    }

    fn set_texture(&mut self, register: Reg, tex0: Tex0) {
        self.set(register, tex0.into());
        if self.chip.registers.loads_clut(tex0) {
            let copy = ClutCopy::new(tex0, self.chip.registers.texclut);
            let time = self.chip.timing.load_clut(copy.window.entries() as u32, &mut self.chip.stats);
            self.log.record(|| GsEvent::Moved(time));
            self.flush_upload();
            self.submit(Command::LoadClut(copy));
            self.state = None;
        }
    }
}
