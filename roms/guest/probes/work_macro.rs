//! A workload for VU0 in macro mode: small functions turn points and normalise them

#![no_std]
#![no_main]
#![feature(asm_experimental_arch)]

use core::arch::asm;

use ps2_hw::ee::{Op, ROWS};
use ps2_hw::vu::{Fields, LowerOp, UPPER};

guest_rt::entry!(main);

#[derive(Clone, Copy, Debug)]
#[repr(C, align(16))]
struct Vector([f32; 4]);

/// LQC2 or SQC2, of the vector that is so many after the address in a general register.
const fn transfer(op: Op, vf: u32, base: u32, vectors: u32) -> u32 {
    ROWS[op as usize].pattern | base << 21 | vf << 16 | (16 * vectors)
}

const fn cop2(function: u32, dest: Fields, [fd, fs, ft]: [u32; 3]) -> u32 {
    const FUNCTION: u32 = 0x7FF;
    ROWS[Op::Cop2 as usize].pattern
        | function & FUNCTION
        | (dest.into_bits() as u32) << 21
        | ft << 16
        | fs << 11
        | fd << 6
}

const fn upper(mnemonic: &str, dest: Fields, registers: [u32; 3]) -> u32 {
    let mut index = 0;
    while !UPPER[index].mnemonic.eq_ignore_ascii_case(mnemonic) {
        index += 1;
    }
    cop2(UPPER[index].bits, dest, registers)
}

#[inline(never)]
fn turn(matrix: &[Vector; 3], point: &Vector, result: &mut Vector) {
    // SAFETY: the pointers are aligned by their type, and nothing else uses VU0.
    unsafe {
        asm!(
            ".word {}, {}, {}, {}, {}, {}, {}, {}",
            const transfer(Op::Lqc2, 1, 8, 0),
            const transfer(Op::Lqc2, 2, 8, 1),
            const transfer(Op::Lqc2, 3, 8, 2),
            const transfer(Op::Lqc2, 4, 9, 0),
            const upper("mulax", Fields::XYZW, [0, 1, 4]),
            const upper("madday", Fields::XYZW, [0, 2, 4]),
            const upper("maddz", Fields::XYZW, [5, 3, 4]),
            const transfer(Op::Sqc2, 5, 10, 0),
            in("$8") matrix, in("$9") point, in("$10") result,
        );
    }
}

#[inline(never)]
fn normalise(vector: &mut Vector) {
    /// In the place of `dest`, the divider has its operands' fields: x of the second, and w of the first.
    const W_BY_X: Fields = Fields::from_bits(0b0011);
    // SAFETY: as in `turn`.
    unsafe {
        asm!(
            ".word {}, {}, {}, {}, {}, {}, {}, {}",
            const transfer(Op::Lqc2, 1, 8, 0),
            const upper("mul", Fields::XYZ, [2, 1, 1]),
            const upper("addy", Fields::X, [2, 2, 2]),
            const upper("addz", Fields::X, [2, 2, 2]),
            const cop2(LowerOp::Rsqrt.row().bits, W_BY_X, [0, 0, 2]),
            const cop2(LowerOp::Waitq.row().bits, Fields::NONE, [0; 3]),
            const upper("mulq", Fields::XYZ, [1, 1, 0]),
            const transfer(Op::Sqc2, 1, 8, 0),
            in("$8") vector,
        );
    }
}

fn main() {
    let matrix = [[0.36, 0.48, -0.8, 0.0], [-0.8, 0.6, 0.01, 0.0], [0.48, 0.64, 0.6, 0.0]].map(Vector);
    let points: [_; 512] =
        core::array::from_fn(|index| Vector([index as f32, 7.3, 0.37 * index as f32 - 40.0, 1.0]));
    let mut results = points;
    for _ in 0..10_000 {
        for (point, result) in points.iter().zip(&mut results) {
            turn(&matrix, point, result);
            normalise(result);
        }
    }
    guest_rt::println!("{:?}", results[511].0);
}
