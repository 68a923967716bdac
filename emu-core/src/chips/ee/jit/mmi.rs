//! The multimedia instructions, but for those that work on [HI and LO](super::wide_multiply).

use std::array::from_fn;

use ps2_hw::ee::{Op, Unit};

use super::registers::join;
use super::translate::Translator;
use crate::base::jit::ir::Lane::{self, Byte, Double, Half, Word};
use crate::base::jit::ir::VectorOp::{self, *};
use crate::base::jit::ir::{Address, Base, IntOp, Lanes, TernaryOp, Transfer, Type, UnaryOp, Value, Width};
use crate::base::jit::{Builder, field};
use crate::chips::ee::{Ee, Instruction};

const SA: Address = Address::at(Base::State, field!(Ee, regs.sa));
/// The channels of a colour of 16 bits: the bits of each there, and how far left they lie in one of 32.
const CHANNELS: [(u32, u8); 4] = [(0x1F, 3), (0x3E0, 6), (0x7C00, 9), (0x8000, 16)];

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
pub(super) fn permutation(lane: Lane, source: impl Fn(usize) -> usize) -> Lanes {
    let size = 1 << lane as usize;
    bytemuck::cast::<[u8; 16], _>(from_fn(|byte| ((source(byte / size) * size + byte % size) % 16) as u8))
}

fn saturating_words(b: &mut Builder, subtracts: bool, [rs, rt]: [Value; 2]) -> Value {
    let wrapped = b.binary(if subtracts { Subtract(Word) } else { Add(Word) }, rs, rt);
    // It has overflowed if it has lost the first's sign, though the second was to add to that magnitude.
    let changes_sign = b.binary(Xor, rs, wrapped);
    let signs_differ = b.binary(Xor, rs, rt);
    let overflows = b.binary(if subtracts { And } else { NotAnd }, signs_differ, changes_sign);
    let signs = b.unary(UnaryOp::ShiftRightSigned(Word, 31), rs);
    let limits = b.binary(Xor, signs, [i32::MAX as u32; 4]);
    b.ternary(TernaryOp::Choose, wrapped, limits, overflows)
}

fn convert_colours(b: &mut Builder, expands: bool, colours: Value) -> Value {
    let [first, rest @ ..] = CHANNELS.map(|(bits, shift)| {
        if expands {
            let channel = b.binary(And, colours, [bits; 4]);
            b.unary(UnaryOp::ShiftLeft(Word, shift), channel)
        } else {
            let shifted = b.unary(UnaryOp::ShiftRight(Word, shift), colours);
            b.binary(And, shifted, [bits; 4])
        }
    });
    rest.into_iter().fold(first, |all, channel| b.binary(Or, all, channel))
}

/// Sixteen of the bytes of `rt` and then `rs`, from the one that SA says.
fn funnel_shift(b: &mut Builder, [rs, rt]: [Value; 2]) -> Value {
    const LAST_BYTE: Lanes = [0x0F0F_0F0F; 4];
    let sa = b.load(Type::U32, SA);
    let in_each_byte = b.word(IntOp::Multiply, sa, 0x0101_0101);
    let first = b.transfer(Transfer::Splat, in_each_byte);
    let indices = b.binary(Add(Byte), first, permutation(Byte, |byte| byte));
    let is_in_rs = b.binary(Greater(Byte), indices, LAST_BYTE);
    let wrapped = b.binary(And, indices, LAST_BYTE);
    let [upper, lower] = [(rs, And), (rt, NotAnd)].map(|(source, choose)| {
        let rotated = b.binary(Permute, source, wrapped);
        b.binary(choose, is_in_rs, rotated)
    });
    b.binary(Or, upper, lower)
}

/// How many bits after each word's sign equal it. The exponent of a float says where the first other one is.
fn leading_sign_bits(b: &mut Builder, words: Value) -> Value {
    const EXPONENT_OF_BIT_30: u32 = 127 + 30;
    let signs = b.unary(UnaryOp::ShiftRightSigned(Word, 31), words);
    let others = b.binary(Xor, words, signs);
    // With no two set bits side by side, no way of rounding changes the exponent.
    let shifted = b.unary(UnaryOp::ShiftRight(Word, 1), others);
    let sparse = b.binary(NotAnd, shifted, others);
    let floats = b.unary(UnaryOp::ToFloat(0), sparse);
    let exponents = b.unary(UnaryOp::ShiftRight(Word, 23), floats);
    let counts = b.binary(Subtract(Word), [EXPONENT_OF_BIT_30; 4], exponents);
    b.binary(Min(Word), counts, [31; 4])
}

impl Translator<'_> {
    /// Returns whether the instruction is of this kind.
    pub fn mmi(&mut self, instruction: Instruction) -> bool {
        let Instruction { op, word, .. } = instruction;
        if op.row().unit == Unit::ShiftAmount {
            self.shift_amount(instruction);
            return true;
        }
        if !matches!(op.row().unit, Unit::Mmi | Unit::MultiplyWide) {
            return false;
        }
        let [rs, rt] = [word.rs(), word.rt()].map(|register| self.whole(register));
        let result = match op {
            _ if let Some(operation) = lanewise(op) => self.b.binary(operation, rs, rt),
            _ if let Some(operation) = interleaving(op) => self.b.binary(operation, rt, rs),
            _ if let Some(operation) = unary(op, word.sa()) => self.b.unary(operation, rt),
            Op::Psllvw | Op::Psrlvw | Op::Psravw => self.shift_even_words(instruction),
            Op::Plzcw => {
                let counts = leading_sign_bits(&mut self.b, rs);
                let lower = self.b.transfer(Transfer::Extract(Width::Double, 0), counts);
                self.set_gpr(word.rd(), lower);
                return true;
            }
            _ if let Some(result) = self.compound(op, [rs, rt]) => result,
            _ => return self.wide_multiply(instruction, [rs, rt]),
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
            Op::Paddsw | Op::Psubsw => saturating_words(b, op == Op::Psubsw, [rs, rt]),
            Op::Padsbh => {
                let [differences, sums] = [Subtract(Half), Add(Half)].map(|op| b.binary(op, rs, rt));
                b.binary(Blend(0b1100), differences, sums)
            }
            Op::Pext5 | Op::Ppac5 => convert_colours(b, op == Op::Pext5, rt),
            Op::Qfsrv => funnel_shift(b, [rs, rt]),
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

    /// The instructions that set and read QFSRV's shift.
    fn shift_amount(&mut self, Instruction { op, word, .. }: Instruction) {
        if op == Op::Mfsa {
            let sa = self.b.load(Type::U32, SA);
            return self.set_gpr(word.rd(), sa);
        }
        let rs = self.gpr(word.rs());
        let b = &mut self.b;
        let count = if op == Op::Mtsa { rs } else { b.word(IntOp::Xor, rs, word.immediate() as u16) };
        let bytes = if op == Op::Mtsah { b.word(IntOp::Add, count, count) } else { count };
        let sa = b.word(IntOp::And, bytes, 15);
        b.store(Type::U32, SA, sa);
    }

    /// Each doubleword of the result is the even word of `rt`, shifted by that of `rs`.
    fn shift_even_words(&mut self, Instruction { op, word, .. }: Instruction) -> Value {
        let shift = match op {
            Op::Psllvw => IntOp::ShiftLeft,
            Op::Psrlvw => IntOp::ShiftRight,
            _ => IntOp::ShiftRightSigned,
        };
        let results = [0, 1].map(|half| {
            let [count, value] = [word.rs(), word.rt()].map(|register| self.half(register.into(), half));
            let shifted = self.b.word(shift, value, count);
            self.b.extend(Type::I32, shifted)
        });
        join(&mut self.b, results)
    }
}
