//! The disc drive's S command ports, through which some programs read the clock without the IOP.

use std::collections::VecDeque;

use super::cdvd;
use crate::Cycles;
use crate::notices::Notices;

#[derive(Clone, Default)]
pub(crate) struct Mechacon {
    results: VecDeque<u8>,
}

impl Mechacon {
    /// The quadword that holds the ports.
    pub const BASE: u32 = 0x1F40_2010;
    const COMMAND: u32 = 0x1F40_2016;
    const STATUS: u32 = 0x1F40_2017;
    const RESULT: u32 = 0x1F40_2018;
    const NO_RESULT: u8 = 0x40;
    const READ_CLOCK: u8 = 0x08;

    pub fn read(&mut self, address: u32) -> u8 {
        match address {
            Self::STATUS if self.results.is_empty() => Self::NO_RESULT,
            Self::RESULT => self.results.pop_front().unwrap_or(0),
            _ => 0,
        }
    }

    pub fn write(&mut self, address: u32, value: u8, now: Cycles, notices: &mut Notices) {
        match (address, value) {
            (Self::COMMAND, Self::READ_CLOCK) => self.results = cdvd::clock(now).into(),
            (Self::COMMAND, _) => {
                notices.once(format_args!("the drive's S command {value:#04x} is not emulated"))
            }
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_clock_is_read_until_the_status_says_empty() {
        let mut ports = Mechacon::default();
        ports.write(Mechacon::COMMAND, Mechacon::READ_CLOCK, Cycles::SECOND * 75, &mut Notices::default());
        let next = || (ports.read(Mechacon::STATUS) == 0).then(|| ports.read(Mechacon::RESULT));
        assert_eq!(std::iter::from_fn(next).collect::<Vec<_>>(), [0, 0x15, 1, 0, 0, 1, 1, 0x20]);
    }
}
