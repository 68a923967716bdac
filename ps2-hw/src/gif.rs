//! The GS interface: packet tags, the PACKED formats and the GIF's own registers.

use bitfield_struct::bitfield;

use crate::gs::{Prim, Reg, field_enum};

/// The address of GIF_CTRL.
pub const GIF_CTRL: u32 = 0x1000_3000;
/// The address of GIF_MODE.
pub const GIF_MODE: u32 = 0x1000_3010;
/// The address of GIF_STAT.
pub const GIF_STAT: u32 = 0x1000_3020;
/// The address of GIF_TAG0.
pub const GIF_TAG0: u32 = 0x1000_3040;
/// The address of GIF_CNT.
pub const GIF_CNT: u32 = 0x1000_3080;
/// The address of GIF_P3CNT.
pub const GIF_P3CNT: u32 = 0x1000_3090;
/// The address of GIF_P3TAG.
pub const GIF_P3TAG: u32 = 0x1000_30a0;
/// The address of GIF_FIFO.
pub const GIF_FIFO: u32 = 0x1000_6000;

field_enum! {
    /// How the data after a tag is laid out.
    Format {
        /// A quadword a register.
        Packed = 0,
        /// A doubleword a register.
        RegList = 1,
        /// Pixels for HWREG.
        Image = 2,
        /// Acts as `Image`.
        Disable = 3,
    }
}

field_enum! {
    /// One entry of a tag's register list.
    Descriptor {
        Prim = 0,
        Rgbaq = 1,
        St = 2,
        Uv = 3,
        Xyzf2 = 4,
        Xyz2 = 5,
        Tex0_1 = 6,
        Tex0_2 = 7,
        Clamp1 = 8,
        Clamp2 = 9,
        Fog = 10,
        Reserved = 11,
        Xyzf3 = 12,
        Xyz3 = 13,
        /// A+D: the quadword names its register. Does nothing in REGLIST.
        AddressData = 14,
        Nop = 15,
    }
}

/// The quadword that heads each run of data.
#[bitfield(u128)]
#[derive(PartialEq, Eq, Hash)]
pub struct GifTag {
    /// Times through the register list, or quadwords of image.
    #[bits(15)]
    pub nloop: u32,
    /// The packet ends with this tag's data.
    pub eop: bool,
    #[bits(30)]
    __: u32,
    /// Write `prim_bits` to PRIM first (PACKED only).
    pub pre: bool,
    #[bits(11)]
    pub prim_bits: u16,
    #[bits(2)]
    pub flg: Format,
    /// Entries in the register list; 0 means 16.
    #[bits(4)]
    pub nreg: u32,
    pub regs: u64,
}

impl GifTag {
    /// The largest NLOOP.
    pub const MAX_LOOPS: u32 = 0x7fff;

    /// Heads `loops` rounds of PACKED data.
    #[inline]
    pub const fn packed(loops: u32, registers: &[Descriptor]) -> Self {
        Self::new().with_nloop(loops).with_descriptors(registers)
    }

    /// Heads `count` A+D quadwords.
    #[inline]
    pub const fn address_data(count: u32) -> Self {
        Self::packed(count, &[Descriptor::AddressData])
    }

    /// Heads `loops` rounds of REGLIST data.
    #[inline]
    pub const fn reglist(loops: u32, registers: &[Descriptor]) -> Self {
        Self::packed(loops, registers).with_flg(Format::RegList)
    }

    /// Heads `qwords` quadwords of pixels.
    #[inline]
    pub const fn image(qwords: u32) -> Self {
        Self::new().with_nloop(qwords).with_flg(Format::Image)
    }

    /// Sets NREG and REGS from 1 to 16 descriptors.
    #[inline]
    pub const fn with_descriptors(self, registers: &[Descriptor]) -> Self {
        let (mut regs, mut index) = (0, 0);
        while index < registers.len() {
            regs |= (registers[index] as u64) << (4 * index);
            index += 1;
        }
        self.with_nreg(registers.len() as u32 % 16).with_regs(regs)
    }

    /// Makes the tag write PRIM.
    #[inline]
    pub const fn with_prim(self, prim: Prim) -> Self {
        self.with_pre(true).with_prim_bits(prim.into_bits() as u16 & 0x7ff)
    }

    /// What the tag writes to PRIM if PRE is set.
    #[inline]
    pub const fn prim(self) -> Prim {
        Prim::from_bits(self.prim_bits() as u64)
    }

    /// The length of the register list, from 1 to 16.
    #[inline]
    pub const fn register_count(self) -> u32 {
        if self.nreg() == 0 { 16 } else { self.nreg() }
    }

    /// An entry of the register list.
    #[inline]
    pub const fn descriptor(self, index: u32) -> Descriptor {
        Descriptor::from_bits((self.regs() >> (4 * index)) as u8 & 0xf)
    }

    /// Quadwords of data that follow the tag.
    #[inline]
    pub const fn data_qwords(self) -> u32 {
        match self.flg() {
            Format::Packed => self.nloop() * self.register_count(),
            Format::RegList => (self.nloop() * self.register_count()).div_ceil(2),
            Format::Image | Format::Disable => self.nloop(),
        }
    }
}

/// PACKED RGBAQ. Q comes from the last PACKED ST.
#[bitfield(u128)]
#[derive(PartialEq, Eq, Hash)]
pub struct PackedRgba {
    pub r: u8,
    #[bits(24)]
    __: u32,
    pub g: u8,
    #[bits(24)]
    __: u32,
    pub b: u8,
    #[bits(24)]
    __: u32,
    pub a: u8,
    #[bits(24)]
    __: u32,
}

/// PACKED ST: the bits of three floats. Q waits in the GIF for the next PACKED RGBAQ.
#[bitfield(u128)]
#[derive(PartialEq, Eq, Hash)]
pub struct PackedStq {
    pub s: u32,
    pub t: u32,
    pub q: u32,
    #[bits(32)]
    __: u32,
}

/// PACKED UV.
#[bitfield(u128)]
#[derive(PartialEq, Eq, Hash)]
pub struct PackedUv {
    #[bits(14)]
    pub u: u16,
    #[bits(18)]
    __: u32,
    #[bits(14)]
    pub v: u16,
    #[bits(82)]
    __: u128,
}

/// PACKED XYZF2. Z and F sit four bits up, as FTOI4 leaves them.
#[bitfield(u128)]
#[derive(PartialEq, Eq, Hash)]
pub struct PackedXyzf {
    pub x: u16,
    #[bits(16)]
    __: u16,
    pub y: u16,
    #[bits(20)]
    __: u32,
    #[bits(24)]
    pub z: u32,
    #[bits(8)]
    __: u8,
    pub f: u8,
    #[bits(3)]
    __: u8,
    /// Do not draw: write XYZF3 instead.
    pub adc: bool,
    #[bits(16)]
    __: u16,
}

/// PACKED XYZ2.
#[bitfield(u128)]
#[derive(PartialEq, Eq, Hash)]
pub struct PackedXyz {
    pub x: u16,
    #[bits(16)]
    __: u16,
    pub y: u16,
    #[bits(16)]
    __: u16,
    pub z: u32,
    #[bits(15)]
    __: u16,
    /// Do not draw: write XYZ3 instead.
    pub adc: bool,
    #[bits(16)]
    __: u16,
}

/// PACKED FOG.
#[bitfield(u128)]
#[derive(PartialEq, Eq, Hash)]
pub struct PackedFog {
    #[bits(100)]
    __: u128,
    pub f: u8,
    #[bits(20)]
    __: u32,
}

/// PACKED A+D: a value and the register that takes it.
#[bitfield(u128)]
#[derive(PartialEq, Eq, Hash)]
pub struct AddressData {
    pub data: u64,
    #[bits(7)]
    pub address: Reg,
    #[bits(57)]
    __: u64,
}

impl AddressData {
    /// The quadword that writes `data` to `register`.
    #[inline]
    pub const fn write(register: Reg, data: u64) -> Self {
        Self::new().with_data(data).with_address(register)
    }
}

/// GIF_CTRL.
#[bitfield(u32)]
#[derive(PartialEq, Eq, Hash)]
pub struct GifCtrl {
    /// Reset the GIF.
    pub rst: bool,
    #[bits(2)]
    __: u8,
    /// Pause transfers.
    pub pse: bool,
    #[bits(28)]
    __: u32,
}

/// GIF_MODE.
#[bitfield(u32)]
#[derive(PartialEq, Eq, Hash)]
pub struct GifMode {
    /// Mask PATH3.
    pub m3r: bool,
    #[bits(1)]
    __: u8,
    /// PATH3 images yield to other paths every 8 quadwords.
    pub imt: bool,
    #[bits(29)]
    __: u32,
}

/// GIF_STAT.
#[bitfield(u32)]
#[derive(PartialEq, Eq, Hash)]
pub struct GifStat {
    /// PATH3 is masked by GIF_MODE.
    pub m3r: bool,
    /// PATH3 is masked by VIF1.
    pub m3p: bool,
    pub imt: bool,
    pub pse: bool,
    #[bits(1)]
    __: u8,
    /// PATH3 was interrupted.
    pub ip3: bool,
    /// PATH3 is waiting.
    pub p3q: bool,
    /// PATH2 is waiting.
    pub p2q: bool,
    /// PATH1 is waiting.
    pub p1q: bool,
    /// A path is sending.
    pub oph: bool,
    /// The path that is sending, or 0.
    #[bits(2)]
    pub apath: u8,
    /// Data flows from the GS to the EE.
    pub dir: bool,
    #[bits(11)]
    __: u16,
    /// Quadwords in the FIFO.
    #[bits(5)]
    pub fqc: u8,
    #[bits(3)]
    __: u8,
}
