//! The memory-mapped registers: video output, events and the bus direction.

use bitfield_struct::bitfield;

use super::Psm;

/// PMODE: how the two read circuits merge.
#[bitfield(u64)]
#[derive(PartialEq, Eq, Hash)]
pub struct PMode {
    pub en1: bool,
    pub en2: bool,
    /// Always 1.
    #[bits(3)]
    pub crtmd: u8,
    /// Blend by ALP, not by circuit 1's alpha.
    pub mmod: bool,
    /// The output alpha is circuit 2's.
    pub amod: bool,
    /// Blend circuit 1 with BGCOLOR, not with circuit 2.
    pub slbg: bool,
    /// 0xff is all circuit 1.
    pub alp: u8,
    #[bits(48)]
    __: u64,
}

field_enum! {
    /// The colour subcarrier.
    ColorSystem {
        /// Component or VESA output.
        None = 0,
        /// 3.58 MHz.
        Ntsc = 2,
        /// 4.43 MHz.
        Pal = 3,
    }
}

/// SMODE1: the video clock, which is `13.5 MHz * LC / ((T1248 + 1) * RC)`. SetGsCrt writes it.
#[bitfield(u64)]
#[derive(PartialEq, Eq, Hash)]
pub struct SMode1 {
    #[bits(3)]
    pub rc: u32,
    #[bits(7)]
    pub lc: u32,
    #[bits(2)]
    pub t1248: u32,
    pub slck: bool,
    #[bits(2)]
    pub cmod: ColorSystem,
    pub ex: bool,
    pub prst: bool,
    pub sint: bool,
    pub xpck: bool,
    #[bits(2)]
    pub pck2: u8,
    #[bits(4)]
    pub spml: u8,
    pub gcont: bool,
    #[bits(38)]
    __: u64,
}

/// SMODE2: interlacing.
#[bitfield(u64)]
#[derive(PartialEq, Eq, Hash)]
pub struct SMode2 {
    /// Interlaced.
    pub int: bool,
    /// Frame mode: each field reads every row, not every other row.
    pub ffmd: bool,
    #[bits(2)]
    pub dpms: u8,
    #[bits(60)]
    __: u64,
}

/// DISPFB1 and DISPFB2: the buffer that a read circuit shows.
#[bitfield(u64)]
#[derive(PartialEq, Eq, Hash)]
pub struct DispFb {
    /// Base, in pages.
    #[bits(9)]
    pub fbp: u32,
    /// Width, in units of 64 pixels.
    #[bits(6)]
    pub fbw: u32,
    #[bits(5)]
    pub psm: Psm,
    #[bits(12)]
    __: u16,
    #[bits(11)]
    pub dbx: u32,
    #[bits(11)]
    pub dby: u32,
    #[bits(10)]
    __: u16,
}

/// DISPLAY1 and DISPLAY2: where a read circuit appears, in video clocks and scanlines.
#[bitfield(u64)]
#[derive(PartialEq, Eq, Hash)]
pub struct Display {
    #[bits(12)]
    pub dx: u32,
    #[bits(11)]
    pub dy: u32,
    /// Video clocks a pixel, less one.
    #[bits(4)]
    pub magh: u32,
    /// Scanlines a row, less one.
    #[bits(2)]
    pub magv: u32,
    #[bits(3)]
    __: u8,
    /// Width, less one.
    #[bits(12)]
    pub dw: u32,
    /// Height, less one.
    #[bits(11)]
    pub dh: u32,
    #[bits(9)]
    __: u16,
}

/// BGCOLOR: what shows behind the read circuits.
#[bitfield(u64)]
#[derive(PartialEq, Eq, Hash)]
pub struct BgColor {
    pub r: u8,
    pub g: u8,
    pub b: u8,
    #[bits(40)]
    __: u64,
}

bitflags::bitflags! {
    /// The events that CSR reports and IMR masks.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Events: u8 {
        const SIGNAL = 1 << 0;
        const FINISH = 1 << 1;
        const HSINT = 1 << 2;
        const VSINT = 1 << 3;
        const EDWINT = 1 << 4;
    }
}

impl Events {
    const fn field(bits: u8) -> Self {
        Self::from_bits_truncate(bits)
    }

    const fn code(self) -> u8 {
        self.bits()
    }
}

field_enum! {
    /// How full the host interface's FIFO is.
    FifoState {
        Partial = 0,
        Empty = 1,
        AlmostFull = 2,
    }
}

/// CSR: status. Writing an event's bit acknowledges it.
#[bitfield(u64)]
#[derive(PartialEq, Eq, Hash)]
pub struct Csr {
    #[bits(5, from = Events::field, into = Events::code)]
    pub events: Events,
    #[bits(3)]
    __: u8,
    pub flush: bool,
    pub reset: bool,
    #[bits(2)]
    __: u8,
    pub nfield: bool,
    /// The odd field is being shown.
    pub field: bool,
    #[bits(2)]
    pub fifo: FifoState,
    pub rev: u8,
    pub id: u8,
    #[bits(32)]
    __: u32,
}

/// IMR: events that do not interrupt the EE.
#[bitfield(u64)]
#[derive(PartialEq, Eq, Hash)]
pub struct Imr {
    #[bits(8)]
    __: u8,
    #[bits(5, from = Events::field, into = Events::code)]
    pub masked: Events,
    #[bits(51)]
    __: u64,
}

/// SIGLBLID: what SIGNAL and LABEL have written.
#[bitfield(u64)]
#[derive(PartialEq, Eq, Hash)]
pub struct SigLblId {
    pub sigid: u32,
    pub lblid: u32,
}
