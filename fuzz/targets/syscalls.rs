//! The kernel's calls, and stores to the hardware's registers, with any arguments.

#![no_main]

use xgkick_fuzz::guest::{Guest, plausible, words};

/// The EE's devices, and the GS's privileged registers.
const DEVICES: [u32; 2] = [0x1000_0000, 0x1200_0000];

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let mut guest = Guest::default();
    let words: Vec<_> = words(input);
    guest.words(&words.iter().copied().map(plausible).collect::<Vec<_>>());
    for &[choice, ref arguments @ ..] in words.as_chunks::<5>().0 {
        let [number, kind, low, high] = choice.to_le_bytes();
        match kind % 4 {
            0 | 1 => guest.syscall(number.cast_signed().into(), &arguments.map(plausible)),
            _ => {
                let offset = u32::from(u16::from_le_bytes([low, high])) & !15;
                guest.store(DEVICES[usize::from(kind > 224)] + offset, plausible(arguments[0]));
            }
        }
    }
    xgkick_fuzz::console::run_on_both_engines(&guest.finish());
});
