//! A small displayed buffer, so that what a guest draws can be compared.

use ps2_hw::dma::{Channel, Chcr};
use ps2_hw::gif::{AddressData, GifTag};
use ps2_hw::gs::{DispFb, Display, Frame, PMode, PrModeCont, Privileged, Reg, Scissor};

use crate::guest::Guest;

/// One page wide.
const SIZE: u16 = 64;

pub fn open(guest: &mut Guest) {
    let display = Display::new().with_dw(u32::from(SIZE) - 1).with_dh(u32::from(SIZE) - 1);
    guest.store_wide(Privileged::Display1.address(), display.into());
    guest.store_wide(Privileged::DispFb1.address(), DispFb::new().with_fbw(1).into());
    guest.store_wide(
        Privileged::PMode.address(),
        PMode::new().with_en1(true).with_mmod(true).with_alp(u8::MAX).into(),
    );
    let writes = [
        AddressData::write(Reg::Frame1, Frame::new().with_fbw(1).into()),
        AddressData::write(Reg::Scissor1, Scissor::new().with_x1(SIZE - 1).with_y1(SIZE - 1).into()),
        AddressData::write(Reg::PrModeCont, PrModeCont::new().with_ac(true).into()),
    ];
    write_registers(guest, &writes);
}

pub fn write_registers(guest: &mut Guest, writes: &[AddressData]) {
    let tag = u128::from(GifTag::address_data(writes.len() as u32).with_eop(true));
    let qwords = [tag].into_iter().chain(writes.iter().map(|&write| write.into()));
    let address = guest.data(&qwords.flat_map(u128::to_le_bytes).collect::<Vec<_>>());
    guest.start_dma(Channel::Gif, address, 1 + writes.len() as u32, Chcr::new().with_from_memory(true));
    guest.pause(500);
}
