//! A workload of integer code: a sieve, a sort and a hash

#![no_std]
#![no_main]

extern crate alloc;

use alloc::vec;
use alloc::vec::Vec;

guest_rt::entry!(main);

fn primes_below(limit: usize) -> usize {
    let mut is_composite = vec![false; limit];
    let mut strike = |number: usize| {
        (2 * number..limit).step_by(number).for_each(|multiple| is_composite[multiple] = true)
    };
    (2..limit.isqrt() + 1).for_each(&mut strike);
    is_composite[2..].iter().filter(|&&is_composite| !is_composite).count()
}

fn main() {
    let mut hash = 1u32;
    for _ in 0..100 {
        let mut next = || {
            hash = hash.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            hash
        };
        let mut numbers: Vec<u32> = (0..8192).map(|_| next()).collect();
        numbers.sort_unstable();
        hash = numbers.iter().fold(primes_below(core::hint::black_box(50_000)) as u32, |hash, number| {
            hash.rotate_left(5) ^ number
        });
    }
    guest_rt::println!("{hash:08x}");
}
