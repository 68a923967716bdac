//! The DMA controller: its channels, registers and chain tags.

use bitfield_struct::{bitenum, bitfield};

/// D_CTRL: see [`Control`].
pub const D_CTRL: u32 = 0x1000_E000;
/// D_STAT: see [`Status`].
pub const D_STAT: u32 = 0x1000_E010;
/// D_PCR: see [`Priority`].
pub const D_PCR: u32 = 0x1000_E020;
/// D_SQWC: see [`Interleave`].
pub const D_SQWC: u32 = 0x1000_E030;
/// D_RBSR: the MFIFO ring's size in bytes, less 16.
pub const D_RBSR: u32 = 0x1000_E040;
/// D_RBOR: the MFIFO ring's address.
pub const D_RBOR: u32 = 0x1000_E050;
/// D_STADR: how far the source of a stall-controlled transfer has come.
pub const D_STADR: u32 = 0x1000_E060;
/// D_ENABLER: reads [`Enable`].
pub const D_ENABLER: u32 = 0x1000_F520;
/// D_ENABLEW: writes [`Enable`].
pub const D_ENABLEW: u32 = 0x1000_F590;

/// A DMA channel; its value is its number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Channel {
    Vif0,
    Vif1,
    Gif,
    FromIpu,
    ToIpu,
    Sif0,
    Sif1,
    Sif2,
    FromSpr,
    ToSpr,
}

/// A register that every channel has; its value is its offset from the channel's base.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChannelRegister {
    Chcr = 0x00,
    Madr = 0x10,
    Qwc = 0x20,
    Tadr = 0x30,
    Asr0 = 0x40,
    Asr1 = 0x50,
    Sadr = 0x80,
}

impl Channel {
    pub const ALL: [Self; 10] = [
        Self::Vif0,
        Self::Vif1,
        Self::Gif,
        Self::FromIpu,
        Self::ToIpu,
        Self::Sif0,
        Self::Sif1,
        Self::Sif2,
        Self::FromSpr,
        Self::ToSpr,
    ];

    /// The address of one of this channel's registers.
    pub const fn address(self, register: ChannelRegister) -> u32 {
        const BASES: [u32; 10] =
            [0x8000, 0x9000, 0xA000, 0xB000, 0xB400, 0xC000, 0xC400, 0xC800, 0xD000, 0xD400];
        0x1000_0000 + BASES[self as usize] + register as u32
    }

    /// The channel register at `address`, if there is one.
    #[inline]
    pub fn register_at(address: u32) -> Option<(Self, ChannelRegister)> {
        use ChannelRegister::*;
        let channel = Self::ALL.into_iter().find(|channel| channel.address(Chcr) == address & !0xFF)?;
        let registers = [Chcr, Madr, Qwc, Tadr, Asr0, Asr1, Sadr];
        Some((channel, registers.into_iter().find(|&register| register as u32 == address & 0xFF)?))
    }

    /// This channel's bit in the fields of D_STAT and D_PCR.
    pub const fn bit(self) -> u16 {
        1 << self as u16
    }
}

/// How a channel finds its data.
#[bitenum]
#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Normal = 0,
    #[fallback]
    Chain = 1,
    Interleave = 2,
}

/// Dn_CHCR.
#[bitfield(u32)]
#[derive(PartialEq, Eq)]
pub struct Chcr {
    /// DIR. Only VIF1 and SIF2 can go either way.
    pub from_memory: bool,
    __: bool,
    #[bits(2)]
    pub mode: Mode,
    /// How many `call` tags are open.
    #[bits(2)]
    pub asp: u8,
    /// Send each tag's upper half before its data.
    pub tte: bool,
    /// Let a tag's IRQ bit end the transfer.
    pub tie: bool,
    /// Set to start; clear when done.
    pub str: bool,
    #[bits(7)]
    __: u8,
    /// Bits 16 to 31 of the last tag read.
    pub tag: u16,
}

/// An address as the DMAC takes it: physical, or in the scratchpad.
#[bitfield(u32)]
#[derive(PartialEq, Eq)]
pub struct DmaAddress {
    #[bits(31)]
    pub offset: u32,
    pub spr: bool,
}

/// What a source-chain tag does. Destination chains know `Refe` as `cnts`, `Cnt` and `End`.
#[bitenum]
#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TagId {
    Refe = 0,
    Cnt = 1,
    Next = 2,
    Ref = 3,
    Refs = 4,
    Call = 5,
    Ret = 6,
    #[fallback]
    End = 7,
}

/// The lower half of a chain tag.
#[bitfield(u64)]
#[derive(PartialEq, Eq)]
pub struct DmaTag {
    pub qwc: u16,
    #[bits(10)]
    __: u16,
    #[bits(2)]
    pub pce: u8,
    #[bits(3)]
    pub id: TagId,
    pub irq: bool,
    #[bits(32)]
    pub address: DmaAddress,
}

impl DmaTag {
    /// What CHCR keeps of this tag.
    pub const fn chcr_bits(self) -> u16 {
        (self.into_bits() >> 16) as u16
    }

    /// As much of the last tag as CHCR keeps.
    pub const fn from_chcr(chcr: Chcr) -> Self {
        Self::from_bits((chcr.tag() as u64) << 16)
    }
}

/// D_CTRL.
#[bitfield(u32)]
pub struct Control {
    pub dmae: bool,
    pub rele: bool,
    /// The MFIFO's drain: 2 is VIF1, 3 is GIF.
    #[bits(2)]
    pub mfd: u8,
    /// Stall control's source: 1 is SIF0, 2 fromSPR, 3 fromIPU.
    #[bits(2)]
    pub sts: u8,
    /// Stall control's drain: 1 is VIF1, 2 GIF, 3 SIF1.
    #[bits(2)]
    pub std: u8,
    #[bits(3)]
    pub rcyc: u8,
    #[bits(21)]
    __: u32,
}

impl Control {
    pub const fn mfifo_drain(self) -> Option<Channel> {
        [None, None, Some(Channel::Vif1), Some(Channel::Gif)][self.mfd() as usize]
    }

    pub const fn stall_source(self) -> Option<Channel> {
        [None, Some(Channel::Sif0), Some(Channel::FromSpr), Some(Channel::FromIpu)][self.sts() as usize]
    }

    pub const fn stall_drain(self) -> Option<Channel> {
        [None, Some(Channel::Vif1), Some(Channel::Gif), Some(Channel::Sif1)][self.std() as usize]
    }
}

/// D_STAT. Writing 1 clears a cause and flips a mask bit.
#[bitfield(u32)]
pub struct Status {
    /// A [`Channel::bit`] for each finished transfer, and the three causes below.
    pub causes: u16,
    /// Which causes interrupt.
    pub mask: u16,
}

impl Status {
    /// SIS: a drain caught up with its source.
    pub const STALL: u16 = 1 << 13;
    /// MEIS: the MFIFO ran empty.
    pub const MFIFO_EMPTY: u16 = 1 << 14;
    /// BEIS: a transfer reached an address with no memory. It cannot be masked.
    pub const BUS_ERROR: u16 = 1 << 15;
}

/// D_PCR.
#[bitfield(u32)]
pub struct Priority {
    /// The channels that CPCOND, the condition of `bc0t`, waits for.
    #[bits(10)]
    pub cpc: u16,
    #[bits(6)]
    __: u8,
    /// The channels that may run while `pce` is set.
    #[bits(10)]
    pub cde: u16,
    #[bits(5)]
    __: u8,
    pub pce: bool,
}

/// D_SQWC: interleave mode moves `tqwc` quadwords, then skips `sqwc` in main memory.
#[bitfield(u32)]
pub struct Interleave {
    pub sqwc: u8,
    __: u8,
    pub tqwc: u8,
    __: u8,
}

/// D_ENABLER and D_ENABLEW.
#[bitfield(u32)]
pub struct Enable {
    __: u16,
    /// Holds every channel.
    pub cpnd: bool,
    #[bits(15)]
    __: u16,
}
