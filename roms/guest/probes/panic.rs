//! Indexes past the end of a vector

#![no_std]
#![no_main]

extern crate alloc;

use core::hint::black_box;

guest_rt::entry!(main);

fn main() {
    let squares: alloc::vec::Vec<u32> = (0..3).map(|n| n * n).collect();
    guest_rt::println!("{}", squares[black_box(7)]);
}
