//! The interrupt controller.

/// I_STAT: a bit for each [`Interrupt`] raised. Writing 1 clears.
pub const I_STAT: u32 = 0x1000_F000;
/// I_MASK: a bit for each [`Interrupt`] that reaches the EE. Writing 1 flips.
pub const I_MASK: u32 = 0x1000_F010;

/// A cause of interrupts; its value is its number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interrupt {
    Gs,
    Sbus,
    VblankStart,
    VblankEnd,
    Vif0,
    Vif1,
    Vu0,
    Vu1,
    Ipu,
    Timer0,
    Timer1,
    Timer2,
    Timer3,
    Sfifo,
    Vu0Watchdog,
}

impl Interrupt {
    pub const fn bit(self) -> u16 {
        1 << self as u16
    }
}
