//! A workload for VU1: one loop, started again and again, with no drawing

#![no_std]
#![no_main]

extern crate alloc;

use alloc::vec::Vec;

use guest_rt::dma::{self, Qword};
use ps2_hw::dma::Channel;
use ps2_hw::vif::{Command, VifCode};
use ps2_hw::vu::Pair;

guest_rt::entry!(main);

static PROGRAM: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/work_vu1.bin"));

fn qwords(words: &[u32]) -> Vec<Qword> {
    let qword = |words: &[u32]| Qword(core::array::from_fn(|index| words.get(index).copied().unwrap_or(0)));
    words.chunks(4).map(qword).collect()
}

fn main() {
    // The code that comes first does nothing, and aligns the pairs.
    let load = [0, VifCode::mpg(0, (PROGRAM.len() / Pair::BYTES) as u16).into_bits()];
    let pairs = PROGRAM.as_chunks().0.iter().copied().map(u32::from_le_bytes);
    dma::send(Channel::Vif1, &qwords(&load.into_iter().chain(pairs).collect::<Vec<_>>()));
    let starts = qwords(&[VifCode::of(Command::Mscal, 0).into_bits(); 64]);
    (0..600).for_each(|_| dma::send(Channel::Vif1, &starts));
}
