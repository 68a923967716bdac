//! The GS's registers, written through PATH2 when they change.

use guest_rt::dma::Qword;
use guest_rt::video::{HEIGHT, WIDTH};
use ps2_hw::gif::{AddressData, GifTag};
use ps2_hw::gs::{PrModeCont, Reg, Switch, TexA, XyOffset};
use ps2_hw::vif::{Command, VifCode};

use super::stream::{Stream, codes};

/// The middle of the GS's coordinates, where the middle of the window is put.
pub const CENTRE: f32 = 2048.0;
/// The window's top left corner in those coordinates.
pub const CORNER: [u16; 2] = [CENTRE as u16 - WIDTH as u16 / 2, CENTRE as u16 - HEIGHT as u16 / 2];
/// Steps of a coordinate in a pixel.
pub const SUBPIXELS: u16 = 16;
/// 1.0, for alpha and for a colour that multiplies a texture.
pub const UNIT: u8 = 0x80;

const REGISTERS: usize = Reg::Label as usize + 1;
const MOST_PENDING: usize = 24;

/// One register write of an A+D packet.
pub fn write(register: Reg, value: impl Into<u64>) -> Qword {
    Qword::of(AddressData::write(register, value.into()))
}

/// Queues a GIF packet, to follow all that VU1 has been given.
pub fn direct(stream: &mut Stream, tag: GifTag, data: &[Qword]) {
    let start = codes([VifCode::of(Command::Flush, 0), VifCode::of(Command::Direct, 1 + data.len() as u16)]);
    stream.send(&[&[start, Qword::of(tag.with_eop(true))], data]);
}

pub struct Gs {
    values: [Option<u64>; REGISTERS],
    pending: [Qword; MOST_PENDING],
    count: usize,
}

impl Gs {
    pub fn new(stream: &mut Stream) -> Self {
        let mut gs = Self { values: [None; REGISTERS], pending: [Qword::ZERO; MOST_PENDING], count: 0 };
        gs.set(Reg::PrModeCont, PrModeCont::new().with_ac(true));
        gs.set(
            Reg::XyOffset1,
            XyOffset::new().with_ofx(CORNER[0] * SUBPIXELS).with_ofy(CORNER[1] * SUBPIXELS),
        );
        gs.set(Reg::ColClamp, Switch::new().with_on(true));
        gs.set(Reg::TexA, TexA::new().with_ta1(UNIT));
        for off in [Reg::Dthe, Reg::Pabe, Reg::Fba1, Reg::ScanMsk] {
            gs.set(off, Switch::new());
        }
        gs.commit(stream);
        gs
    }

    /// Writes a register, unless it holds `value` already.
    #[inline]
    pub fn set(&mut self, register: Reg, value: impl Into<u64>) {
        let value = value.into();
        if self.values[register as usize] != Some(value) {
            self.trigger(register, value);
        }
    }

    /// Writes a register for the sake of what that does.
    pub fn trigger(&mut self, register: Reg, value: u64) {
        self.values[register as usize] = Some(value);
        self.pending[self.count] = write(register, value);
        self.count += 1;
    }

    /// Queues the writes made since the last time.
    #[inline]
    pub fn commit(&mut self, stream: &mut Stream) {
        if self.count > 0 {
            let count = core::mem::take(&mut self.count);
            direct(stream, GifTag::address_data(count as u32), &self.pending[..count]);
        }
    }
}
