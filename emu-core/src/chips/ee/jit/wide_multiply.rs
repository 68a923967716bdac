//! The multimedia instructions that work on HI and LO.

use ps2_hw::ee::Op;

use super::mmi::permutation;
use super::registers::{Wide, join};
use super::translate::Translator;
use crate::base::jit::Builder;
use crate::base::jit::ir::Lane::{Double, Half, Word};
use crate::base::jit::ir::VectorOp::*;
use crate::base::jit::ir::{UnaryOp, Value};
use crate::chips::ee::Instruction;

const ODD_WORDS: u8 = 0b1010;

/// Words of LO and HI in turn: the even ones, or the odd.
fn every_other_word(b: &mut Builder, [lo, hi]: [Value; 2], odd: bool) -> Value {
    if odd {
        let moved = b.unary(UnaryOp::Shuffle([1, 1, 3, 3]), lo);
        return b.binary(Blend(ODD_WORDS), moved, hi);
    }
    let moved = b.unary(UnaryOp::Shuffle([0, 0, 2, 2]), hi);
    b.binary(Blend(ODD_WORDS), lo, moved)
}

/// The low halves of the eight words, in the order of the halves whose products they hold.
fn low_halves(b: &mut Builder, registers: [Value; 2]) -> Value {
    let [lo, hi] = registers.map(|register| b.binary(Permute, register, permutation(Half, |i| 2 * i)));
    b.binary(ZipLow(Word), lo, hi)
}

fn clamp_to_half(b: &mut Builder, words: Value) -> Value {
    let raised = b.binary(Max(Word), words, [i32::from(i16::MIN) as u32; 4]);
    b.binary(Min(Word), raised, [i16::MAX as u32; 4])
}

/// The eight products of halves, as LO and HI take them: two at a time.
fn products_of_halves(b: &mut Builder, [rs, rt]: [Value; 2]) -> [Value; 2] {
    let low = b.binary(MultiplyLow(Half), rs, rt);
    let high = b.binary(MultiplyHigh, rs, rt);
    let first = b.binary(ZipLow(Half), low, high);
    let second = b.binary(ZipHigh(Half), low, high);
    [ZipLow(Double), ZipHigh(Double)].map(|zip| b.binary(zip, first, second))
}

/// What an instruction makes of four such products, and of the register that takes them.
fn accumulate(b: &mut Builder, op: Op, old: Value, products: Value) -> Value {
    match op {
        Op::Pmulth => products,
        Op::Pmaddh => b.binary(Add(Word), old, products),
        Op::Pmsubh => b.binary(Subtract(Word), old, products),
        _ => {
            // PHMADH and PHMSBH combine each pair in its even word. The odd word is as the interpreter explains.
            let odd = b.unary(UnaryOp::Shuffle([1, 1, 3, 3]), products);
            let (even_words, odd_words) = if op == Op::Phmadh {
                (b.binary(Add(Word), odd, products), odd)
            } else {
                (b.binary(Subtract(Word), odd, products), b.binary(Xor, odd, [u32::MAX; 4]))
            };
            b.binary(Blend(ODD_WORDS), even_words, odd_words)
        }
    }
}

impl Translator<'_> {
    /// Returns whether the instruction is of this kind. The divisions and PMFHL.SLW are left out.
    pub fn wide_multiply(&mut self, Instruction { op, word, .. }: Instruction, [rs, rt]: [Value; 2]) -> bool {
        use Op::*;
        let old @ [lo, hi] = [Wide::LO, Wide::HI].map(|register| self.whole(register));
        let b = &mut self.b;
        let result = match op {
            Pmfhi => hi,
            Pmflo => lo,
            PmfhlLw | PmfhlUw => every_other_word(b, old, op == PmfhlUw),
            PmfhlLh => low_halves(b, old),
            PmfhlSh => {
                let clamped = old.map(|register| clamp_to_half(b, register));
                low_halves(b, clamped)
            }
            Pmthi | Pmtlo => {
                self.set_whole(if op == Pmthi { Wide::HI } else { Wide::LO }, rs);
                return true;
            }
            PmthlLw => {
                let odd = b.unary(UnaryOp::Shuffle([1, 1, 3, 3]), rs);
                let new = [(rs, lo), (odd, hi)].map(|(source, old)| b.binary(Blend(ODD_WORDS), source, old));
                self.set_lo_and_hi(new);
                return true;
            }
            Pmulth | Pmaddh | Pmsubh | Phmadh | Phmsbh => {
                let products = products_of_halves(b, [rs, rt]);
                let new = [0, 1].map(|index| accumulate(b, op, old[index], products[index]));
                self.set_lo_and_hi(new);
                every_other_word(&mut self.b, new, false)
            }
            Pmultw | Pmultuw | Pmaddw | Pmadduw | Pmsubw => {
                let results = [0, 1].map(|unit| {
                    let factors = [word.rs(), word.rt()].map(|register| self.half(register.into(), unit));
                    self.multiply(op, unit, factors)
                });
                join(&mut self.b, results)
            }
            _ => return false,
        };
        self.set_whole(word.rd(), result);
        true
    }

    fn set_lo_and_hi(&mut self, [lo, hi]: [Value; 2]) {
        self.set_whole(Wide::LO, lo);
        self.set_whole(Wide::HI, hi);
    }
}
