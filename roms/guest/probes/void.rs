//! Jumps to an address where there is no memory

#![no_std]
#![no_main]

use core::hint::black_box;

guest_rt::entry!(main);

fn main() {
    leap(black_box(0x0bad_0000));
    guest_rt::println!("came back");
}

#[inline(never)]
fn leap(address: usize) {
    // SAFETY: there is none. The crash is what this program is for.
    let function = unsafe { core::mem::transmute::<usize, fn()>(address) };
    function();
    black_box(());
}
