//! The multimedia instructions that hosts have too, or nearly.

use std::array::from_fn;

use ps2_hw::ee::{Op, Unit};

use super::registers::Wide;
use super::translate::Translator;
use crate::base::jit::ir::Lane::{self, Byte, Double, Half, Word};
use crate::base::jit::ir::VectorOp::{self, *};
use crate::base::jit::ir::{Lanes, UnaryOp, Value};
use crate::chips::ee::Instruction;

/// The operation that an instruction does on `rs` and `rt`, if it is just one.
fn lanewise(op: Op) -> Option<VectorOp> {
    Some(match op {
        Op::Paddb => Add(Byte),
        Op::Paddh => Add(Half),
        Op::Paddw => Add(Word),
        Op::Psubb => Subtract(Byte),
        Op::Psubh => Subtract(Half),
        Op::Psubw => Subtract(Word),
        Op::Paddsb => AddSigned(Byte),
        Op::Paddsh => AddSigned(Half),
        Op::Psubsb => SubtractSigned(Byte),
        Op::Psubsh => SubtractSigned(Half),
        Op::Paddub => AddUnsigned(Byte),
        Op::Padduh => AddUnsigned(Half),
        Op::Psubub => SubtractUnsigned(Byte),
        Op::Psubuh => SubtractUnsigned(Half),
        Op::Pmaxh => Max(Half),
        Op::Pmaxw => Max(Word),
        Op::Pminh => Min(Half),
        Op::Pminw => Min(Word),
        Op::Pceqb => Equal(Byte),
        Op::Pceqh => Equal(Half),
        Op::Pceqw => Equal(Word),
        Op::Pcgtb => Greater(Byte),
        Op::Pcgth => Greater(Half),
        Op::Pcgtw => Greater(Word),
        Op::Pand => And,
        Op::Por => Or,
        Op::Pxor => Xor,
        Op::Pcpyud => ZipHigh(Double),
        _ => return None,
    })
}

/// The same for those that take `rt` first.
fn interleaving(op: Op) -> Option<VectorOp> {
    Some(match op {
        Op::Pextlb => ZipLow(Byte),
        Op::Pextlh => ZipLow(Half),
        Op::Pextlw => ZipLow(Word),
        Op::Pextub => ZipHigh(Byte),
        Op::Pextuh => ZipHigh(Half),
        Op::Pextuw => ZipHigh(Word),
        Op::Pcpyld => ZipLow(Double),
        _ => return None,
    })
}

/// The same for those that have `rt` alone.
fn unary(op: Op, sa: u8) -> Option<UnaryOp> {
    Some(match op {
        Op::Psllh => UnaryOp::ShiftLeft(Half, sa % 16),
        Op::Psrlh => UnaryOp::ShiftRight(Half, sa % 16),
        Op::Psrah => UnaryOp::ShiftRightSigned(Half, sa % 16),
        Op::Psllw => UnaryOp::ShiftLeft(Word, sa),
        Op::Psrlw => UnaryOp::ShiftRight(Word, sa),
        Op::Psraw => UnaryOp::ShiftRightSigned(Word, sa),
        Op::Pexew => UnaryOp::Shuffle([2, 1, 0, 3]),
        Op::Pexcw => UnaryOp::Shuffle([0, 2, 1, 3]),
        Op::Prot3w => UnaryOp::Shuffle([1, 2, 0, 3]),
        _ => return None,
    })
}

/// The indices with which [`Permute`] brings lane `source(i)` to each lane `i`.
fn permutation(lane: Lane, source: impl Fn(usize) -> usize) -> Lanes {
    let size = 1 << lane as usize;
    bytemuck::cast::<[u8; 16], _>(from_fn(|byte| ((source(byte / size) * size + byte % size) % 16) as u8))
}

impl Translator<'_> {
    /// Returns whether the instruction is of this kind.
    pub fn mmi(&mut self, Instruction { op, word, .. }: Instruction) -> bool {
        if !matches!(op.row().unit, Unit::Mmi | Unit::MultiplyWide) {
            return false;
        }
        let [rs, rt] = [word.rs(), word.rt()].map(|register| self.whole(register));
        let result = match op {
            _ if let Some(operation) = lanewise(op) => self.b.binary(operation, rs, rt),
            _ if let Some(operation) = interleaving(op) => self.b.binary(operation, rt, rs),
            _ if let Some(operation) = unary(op, word.sa()) => self.b.unary(operation, rt),
            Op::Pmfhi => self.whole(Wide::HI),
            Op::Pmflo => self.whole(Wide::LO),
            Op::Pmulth | Op::Pmaddh | Op::Pmsubh => self.multiply_halves(op, [rs, rt]),
            _ if let Some(result) = self.compound(op, [rs, rt]) => result,
            _ => return false,
        };
        self.set_whole(word.rd(), result);
        true
    }

    /// Those that take a few operations.
    fn compound(&mut self, op: Op, [rs, rt]: [Value; 2]) -> Option<Value> {
        let b = &mut self.b;
        let in_fours = |order: [usize; 4]| permutation(Half, |lane| lane / 4 * 4 + order[lane % 4]);
        Some(match op {
            Op::Pnor => {
                let either = b.binary(Or, rs, rt);
                b.binary(Xor, either, [u32::MAX; 4])
            }
            Op::Padduw => {
                let room = b.binary(Xor, rt, [u32::MAX; 4]);
                let fitting = b.binary(MinUnsigned(Word), room, rs);
                b.binary(Add(Word), fitting, rt)
            }
            Op::Psubuw => {
                let greater = b.binary(MaxUnsigned(Word), rs, rt);
                b.binary(Subtract(Word), greater, rt)
            }
            Op::Pabsh | Op::Pabsw => {
                // The host leaves the least number as it is, and the EE makes it the greatest.
                let (lane, greatest) =
                    if op == Op::Pabsh { (Half, 0x7FFF_7FFF) } else { (Word, 0x7FFF_FFFF) };
                let magnitude = b.unary(UnaryOp::Magnitude(lane), rt);
                b.binary(MinUnsigned(lane), magnitude, [greatest; 4])
            }
            Op::Pinth => {
                let upper = b.binary(ZipHigh(Double), rs, rs);
                b.binary(ZipLow(Half), rt, upper)
            }
            Op::Pinteh => {
                let odd = b.unary(UnaryOp::ShiftLeft(Word, 16), rs);
                let even = b.binary(And, rt, [0xFFFF; 4]);
                b.binary(Or, odd, even)
            }
            Op::Ppacb | Op::Ppach | Op::Ppacw => {
                let lane = match op {
                    Op::Ppacb => Byte,
                    Op::Ppach => Half,
                    _ => Word,
                };
                let [lower, upper] =
                    [rt, rs].map(|source| b.binary(Permute, source, permutation(lane, |i| 2 * i)));
                b.binary(ZipLow(Double), lower, upper)
            }
            Op::Pcpyh => b.binary(Permute, rt, in_fours([0; 4])),
            Op::Pexeh => b.binary(Permute, rt, in_fours([2, 1, 0, 3])),
            Op::Pexch => b.binary(Permute, rt, in_fours([0, 2, 1, 3])),
            Op::Prevh => b.binary(Permute, rt, in_fours([3, 2, 1, 0])),
            _ => return None,
        })
    }

    /// The eight products go to LO and HI two at a time. Returns the even ones.
    fn multiply_halves(&mut self, op: Op, [rs, rt]: [Value; 2]) -> Value {
        let low = self.b.binary(MultiplyLow(Half), rs, rt);
        let high = self.b.binary(MultiplyHigh, rs, rt);
        let first = self.b.binary(ZipLow(Half), low, high);
        let second = self.b.binary(ZipHigh(Half), low, high);
        let [lo, hi] = [(Wide::LO, ZipLow(Double)), (Wide::HI, ZipHigh(Double))].map(|(register, zip)| {
            let products = self.b.binary(zip, first, second);
            let old = self.whole(register);
            let new = match op {
                Op::Pmaddh => self.b.binary(Add(Word), old, products),
                Op::Pmsubh => self.b.binary(Subtract(Word), old, products),
                _ => products,
            };
            self.set_whole(register, new);
            new
        });
        let moved = self.b.unary(UnaryOp::Shuffle([0, 0, 2, 2]), hi);
        self.b.binary(Blend(0b1010), lo, moved)
    }
}
