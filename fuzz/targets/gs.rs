//! Writes to the GS's registers, with a vertex after each few.

#![no_main]

use ps2_hw::gif::AddressData;
use ps2_hw::gs::Reg;
use xgkick_fuzz::guest::Guest;
use xgkick_fuzz::screen;

/// Keeps X and Y within 128 pixels of the corner.
const NEAR_THE_SCREEN: u64 = !0xf800_f800;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let write = |&[register, ref value @ ..]: &[u8; 9]| {
        let value = u64::from_le_bytes(*value);
        match register {
            ..128 => AddressData::from(u128::from(value) | (u128::from(register) << 64)),
            128..144 => AddressData::write(Reg::Prim, value),
            144..160 => AddressData::write(Reg::Rgbaq, value),
            _ => AddressData::write(Reg::Xyz2, value & NEAR_THE_SCREEN),
        }
    };
    let mut guest = Guest::default();
    screen::open(&mut guest);
    screen::write_registers(&mut guest, &input.as_chunks().0.iter().map(write).collect::<Vec<_>>());
    xgkick_fuzz::console::run_on_both_engines(&guest.finish());
});
