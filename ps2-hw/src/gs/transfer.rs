//! Registers that move rectangles of pixels, and that signal the EE.

use bitfield_struct::bitfield;

use super::Psm;

/// BITBLTBUF: a transfer's buffers. Bases are in blocks, widths in units of 64 pixels.
#[bitfield(u64)]
#[derive(PartialEq, Eq, Hash)]
pub struct BitBltBuf {
    #[bits(14)]
    pub sbp: u32,
    #[bits(2)]
    __: u8,
    #[bits(6)]
    pub sbw: u32,
    #[bits(2)]
    __: u8,
    #[bits(6)]
    pub spsm: Psm,
    #[bits(2)]
    __: u8,
    #[bits(14)]
    pub dbp: u32,
    #[bits(2)]
    __: u8,
    #[bits(6)]
    pub dbw: u32,
    #[bits(2)]
    __: u8,
    #[bits(6)]
    pub dpsm: Psm,
    #[bits(2)]
    __: u8,
}

/// TRXPOS: the upper left corners of a transfer's rectangles.
#[bitfield(u64)]
#[derive(PartialEq, Eq, Hash)]
pub struct TrxPos {
    #[bits(11)]
    pub ssax: u32,
    #[bits(5)]
    __: u8,
    #[bits(11)]
    pub ssay: u32,
    #[bits(5)]
    __: u8,
    #[bits(11)]
    pub dsax: u32,
    #[bits(5)]
    __: u8,
    #[bits(11)]
    pub dsay: u32,
    /// A local copy starts with its last row (DIR, low bit).
    pub bottom_up: bool,
    /// A local copy starts each row at its right end (DIR, high bit).
    pub right_to_left: bool,
    #[bits(3)]
    __: u8,
}

/// TRXREG: a transfer's size in pixels.
#[bitfield(u64)]
#[derive(PartialEq, Eq, Hash)]
pub struct TrxReg {
    #[bits(12)]
    pub rrw: u32,
    #[bits(20)]
    __: u32,
    #[bits(12)]
    pub rrh: u32,
    #[bits(20)]
    __: u32,
}

field_enum! {
    /// Which way a transfer goes.
    Direction {
        HostToLocal = 0,
        LocalToHost = 1,
        LocalToLocal = 2,
        Off = 3,
    }
}

/// TRXDIR: starts a transfer.
#[bitfield(u64)]
#[derive(PartialEq, Eq, Hash)]
pub struct TrxDir {
    #[bits(2)]
    pub xdir: Direction,
    #[bits(62)]
    __: u64,
}

/// SIGNAL and LABEL: replace the bits of SIGLBLID's half that are set in the mask.
#[bitfield(u64)]
#[derive(PartialEq, Eq, Hash)]
pub struct Signal {
    pub id: u32,
    pub mask: u32,
}
