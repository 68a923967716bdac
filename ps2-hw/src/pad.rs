//! The DualShock 2.

bitflags::bitflags! {
    /// Buttons, in the order in which the pad sends them. On the wire, a pressed one is 0.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Buttons: u16 {
        const SELECT = 1 << 0;
        const L3 = 1 << 1;
        const R3 = 1 << 2;
        const START = 1 << 3;
        const UP = 1 << 4;
        const RIGHT = 1 << 5;
        const DOWN = 1 << 6;
        const LEFT = 1 << 7;
        const L2 = 1 << 8;
        const R2 = 1 << 9;
        const L1 = 1 << 10;
        const R1 = 1 << 11;
        const TRIANGLE = 1 << 12;
        const CIRCLE = 1 << 13;
        const CROSS = 1 << 14;
        const SQUARE = 1 << 15;
    }
}

/// The buttons that sense pressure, in the order in which the pad sends that.
pub const PRESSURE_ORDER: [Buttons; 12] = [
    Buttons::RIGHT,
    Buttons::LEFT,
    Buttons::UP,
    Buttons::DOWN,
    Buttons::TRIANGLE,
    Buttons::CIRCLE,
    Buttons::CROSS,
    Buttons::SQUARE,
    Buttons::L1,
    Buttons::R1,
    Buttons::L2,
    Buttons::R2,
];

/// An analogue stick: 0 is left or up, and 255 right or down.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Stick {
    pub x: u8,
    pub y: u8,
}

impl Default for Stick {
    fn default() -> Self {
        Self { x: 128, y: 128 }
    }
}

/// What a player is doing with a pad.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Pad {
    pub pressed: Buttons,
    pub left: Stick,
    pub right: Stick,
    /// How far short of fully each button in [`PRESSURE_ORDER`] is pressed, if it is.
    pub slack: [u8; 12],
}
