//! The VU interfaces: VIFcodes and registers.

use bitfield_struct::{bitenum, bitfield};

pub const VIF0_BASE: u32 = 0x1000_3800;
pub const VIF1_BASE: u32 = 0x1000_3C00;
pub const VIF0_FIFO: u32 = 0x1000_4000;
pub const VIF1_FIFO: u32 = 0x1000_5000;

/// Register offsets from [`VIF0_BASE`] or [`VIF1_BASE`].
pub mod register {
    pub const STAT: u32 = 0x00;
    pub const FBRST: u32 = 0x10;
    pub const ERR: u32 = 0x20;
    pub const MARK: u32 = 0x30;
    pub const CYCLE: u32 = 0x40;
    pub const MODE: u32 = 0x50;
    pub const NUM: u32 = 0x60;
    pub const MASK: u32 = 0x70;
    pub const CODE: u32 = 0x80;
    pub const ITOPS: u32 = 0x90;
    pub const BASE: u32 = 0xA0;
    pub const OFST: u32 = 0xB0;
    pub const TOPS: u32 = 0xC0;
    pub const ITOP: u32 = 0xD0;
    pub const TOP: u32 = 0xE0;
    /// R0 to R3 and then C0 to C3 follow each other at 16 bytes.
    pub const R0: u32 = 0x100;
    pub const R3: u32 = 0x130;
    pub const C0: u32 = 0x140;
    pub const C3: u32 = 0x170;
}

/// A VIFcode's command.
#[bitenum]
#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Command {
    Nop = 0x00,
    Stcycl = 0x01,
    Offset = 0x02,
    Base = 0x03,
    Itop = 0x04,
    Stmod = 0x05,
    Mskpath3 = 0x06,
    Mark = 0x07,
    Flushe = 0x10,
    Flush = 0x11,
    Flusha = 0x13,
    Mscal = 0x14,
    Mscalf = 0x15,
    Mscnt = 0x17,
    Stmask = 0x20,
    Strow = 0x30,
    Stcol = 0x31,
    Mpg = 0x4A,
    Direct = 0x50,
    Directhl = 0x51,
    /// 0x60 to 0x7F: see [`Unpack`].
    Unpack = 0x60,
    #[fallback]
    Undefined = 0x08,
}

impl Command {
    /// Whether VIF0 lacks this command.
    pub const fn is_vif1_only(self) -> bool {
        use Command::*;
        matches!(self, Offset | Base | Mskpath3 | Flush | Flusha | Direct | Directhl)
    }
}

/// One VIFcode.
#[bitfield(u32)]
#[derive(PartialEq, Eq)]
pub struct VifCode {
    pub immediate: u16,
    pub num: u8,
    #[bits(7)]
    pub cmd: u8,
    pub interrupt: bool,
}

impl VifCode {
    /// A code with no NUM.
    pub const fn of(command: Command, immediate: u16) -> Self {
        Self::new().with_cmd(command as u8).with_immediate(immediate)
    }

    pub const fn stcycl(cl: u8, wl: u8) -> Self {
        Self::of(Command::Stcycl, Cycle::new().with_cl(cl).with_wl(wl).into_bits())
    }

    pub const fn mskpath3(masked: bool) -> Self {
        Self::of(Command::Mskpath3, (masked as u16) << 15)
    }

    /// Loads `pairs` instruction pairs (1 to 256) at the `address`th pair.
    pub const fn mpg(address: u16, pairs: u16) -> Self {
        Self::of(Command::Mpg, address).with_num(pairs as u8)
    }

    #[inline]
    pub const fn command(self) -> Command {
        if self.cmd() >= Command::Unpack as u8 { Command::Unpack } else { Command::from_bits(self.cmd()) }
    }

    /// NUM, in which 0 means 256.
    pub const fn count(self) -> u32 {
        if self.num() == 0 { 256 } else { self.num() as u32 }
    }

    /// The quadwords that DIRECT sends, in which 0 means 65536.
    pub const fn direct_qwords(self) -> u32 {
        if self.immediate() == 0 { 0x1_0000 } else { self.immediate() as u32 }
    }

    /// Whether this MSKPATH3 masks.
    pub const fn masks_path3(self) -> bool {
        self.immediate() >> 15 != 0
    }

    /// The ten-bit address of OFFSET, BASE or ITOP.
    pub const fn vu_address(self) -> u16 {
        self.immediate() & 0x3FF
    }
}

/// The shape of UNPACK's input: fields a vector, and bits a field.
#[bitenum]
#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnpackFormat {
    S32 = 0,
    S16 = 1,
    S8 = 2,
    V2_32 = 4,
    V2_16 = 5,
    V2_8 = 6,
    V3_32 = 8,
    V3_16 = 9,
    V3_8 = 10,
    V4_32 = 12,
    V4_16 = 13,
    V4_8 = 14,
    V4_5 = 15,
    #[fallback]
    Undefined = 3,
}

impl UnpackFormat {
    pub const fn fields(self) -> usize {
        (self as usize >> 2) + 1
    }

    /// The bytes of one input vector.
    pub const fn vector_bytes(self) -> usize {
        self.fields() * (32 >> (self as usize & 3)) / 8
    }
}

/// An UNPACK VIFcode.
#[bitfield(u32)]
#[derive(PartialEq, Eq)]
pub struct Unpack {
    /// In quadwords.
    #[bits(10)]
    pub address: u16,
    #[bits(4)]
    __: u8,
    /// USN.
    pub unsigned: bool,
    /// FLG: the address counts from TOPS.
    pub from_tops: bool,
    /// Quadwords written; 0 means 256.
    pub num: u8,
    #[bits(4)]
    pub format: UnpackFormat,
    pub masked: bool,
    #[bits(2, default = 3)]
    __: u8,
    pub interrupt: bool,
}

impl Unpack {
    pub const fn code(self) -> VifCode {
        VifCode::from_bits(self.into_bits())
    }
}

/// CYCLE: of every `cl` quadwords, `wl` are written; or, if `wl` is larger, `cl` of `wl` come from the input.
#[bitfield(u16)]
#[derive(PartialEq, Eq)]
pub struct Cycle {
    pub cl: u8,
    pub wl: u8,
}

/// MODE: what UNPACK does with the row registers.
#[bitenum]
#[repr(u8)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum AddMode {
    #[default]
    #[fallback]
    Normal = 0,
    Offset = 1,
    Difference = 2,
    /// Undocumented: writes the input and keeps it in the row.
    Replace = 3,
}

/// What a masked UNPACK writes to one field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MaskSource {
    Input,
    Row,
    Column,
    Keep,
}

impl MaskSource {
    /// MASK's choice for `field` (x is 0) in write cycle `cycle` (0 to 3).
    pub const fn of(mask: u32, cycle: usize, field: usize) -> Self {
        [Self::Input, Self::Row, Self::Column, Self::Keep][(mask >> (8 * cycle + 2 * field)) as usize & 3]
    }
}

/// STAT.VPS.
#[bitenum]
#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    #[fallback]
    Idle = 0,
    WaitingForData = 1,
    Decoding = 2,
    Transferring = 3,
}

/// VIFn_STAT.
#[bitfield(u32)]
pub struct Stat {
    #[bits(2)]
    pub vps: Progress,
    /// Waiting for the microprogram to end.
    pub vew: bool,
    /// Waiting for the GIF.
    pub vgw: bool,
    #[bits(2)]
    __: u8,
    pub mrk: bool,
    pub dbf: bool,
    /// Stalled by STOP.
    pub vss: bool,
    /// Stalled by ForceBreak.
    pub vfs: bool,
    /// Stalled by an interrupt.
    pub vis: bool,
    pub int: bool,
    /// A DMA tag came where VIFcode data was due.
    pub er0: bool,
    /// An undefined code came.
    pub er1: bool,
    #[bits(9)]
    __: u16,
    /// VIF1's FIFO runs from the GS to memory.
    pub fdr: bool,
    #[bits(5)]
    pub fqc: u8,
    #[bits(3)]
    __: u8,
}

/// VIFn_FBRST.
#[bitfield(u32)]
pub struct Fbrst {
    pub rst: bool,
    pub fbk: bool,
    pub stp: bool,
    /// Cancels a stall.
    pub stc: bool,
    #[bits(28)]
    __: u32,
}

/// VIFn_ERR.
#[bitfield(u32)]
pub struct ErrorMask {
    /// Ignore the interrupt bit of VIFcodes.
    pub mii: bool,
    /// Ignore tag mismatches. The check is faulty, so programs should set this.
    pub me0: bool,
    /// Ignore undefined codes.
    pub me1: bool,
    #[bits(29)]
    __: u32,
}
