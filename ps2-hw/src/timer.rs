//! The four 16-bit timers.

use bitfield_struct::{bitenum, bitfield};

/// Timer 0's registers; each later timer follows at [`STRIDE`].
pub const BASE: u32 = 0x1000_0000;
pub const STRIDE: u32 = 0x800;

pub const COUNT: u32 = 0x00;
pub const MODE: u32 = 0x10;
pub const COMP: u32 = 0x20;
pub const HOLD: u32 = 0x30;

/// What a timer counts.
#[bitenum]
#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Clock {
    #[fallback]
    Bus = 0,
    BusBy16 = 1,
    BusBy256 = 2,
    Hblank = 3,
}

/// What the gate signal does.
#[bitenum]
#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GateMode {
    #[fallback]
    CountWhileLow = 0,
    ResetOnRise = 1,
    ResetOnFall = 2,
    ResetOnBoth = 3,
}

/// Tn_MODE.
#[bitfield(u16)]
pub struct Mode {
    #[bits(2)]
    pub clks: Clock,
    pub gate: bool,
    /// The gate is the vertical blank, not the horizontal.
    pub gats: bool,
    #[bits(2)]
    pub gatm: GateMode,
    /// Return to zero on reaching COMP.
    pub zret: bool,
    /// Count.
    pub cue: bool,
    pub cmpe: bool,
    pub ovfe: bool,
    /// Writing 1 clears this flag and the next.
    pub equf: bool,
    pub ovff: bool,
    #[bits(4)]
    __: u8,
}
