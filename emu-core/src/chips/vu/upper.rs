//! The upper instructions.

use std::array::from_fn;

use ps2_hw::vu::control::{Conditions, MacFlags};
use ps2_hw::vu::{Field, Fields, Operation, Second, Target, UpperInstruction, UpperOp};

use super::flags::{FlagUpdate, Writes};
use super::registers::blend;
use super::{Registers, Vector};
use crate::base::float::{Float, Outcome};

/// Applies `operation` to the fields in `dest`. The others' flags are clear.
#[inline(always)]
fn with_flags(dest: Fields, operation: impl Fn(usize) -> Outcome) -> (Vector, MacFlags) {
    let mut vector = Vector::default();
    let mut flags = MacFlags::new();
    for field in Field::ALL {
        if dest.contains(field) {
            let Outcome { value, overflow, underflow } = operation(field.index());
            vector[field.index()] = value;
            flags = flags.with_field(field, value.is_zero(), value.is_negative(), underflow, overflow);
        }
    }
    (vector, flags)
}

/// Two bits for each of x, y and z: above |w|, and below -|w|.
fn clip(vector: Vector, w: Float) -> u8 {
    let outside = |x: Float| u8::from(x.abs().compare(w.abs()).is_gt()) << u8::from(x.is_negative());
    outside(vector[0]) | (outside(vector[1]) << 2) | (outside(vector[2]) << 4)
}

/// The two values that go into each field of the result.
#[inline]
pub(crate) fn operands<T: Copy>(op: UpperOp, fs: [T; 4], ft: [T; 4], i: T, q: T) -> ([T; 4], [T; 4]) {
    match (op.operation, op.second) {
        (Operation::OpMula | Operation::OpMsub, _) => {
            ([fs[1], fs[2], fs[0], fs[3]], [ft[2], ft[0], ft[1], ft[3]])
        }
        (_, Second::None | Second::Vector) => (fs, ft),
        (_, Second::Broadcast(field)) => (fs, [ft[field.index()]; 4]),
        (_, Second::I) => (fs, [i; 4]),
        (_, Second::Q) => (fs, [q; 4]),
    }
}

/// The result of an operation on its [`operands`], and what it does to the flags.
#[inline(always)]
pub(super) fn compute(
    operation: Operation,
    dest: Fields,
    [a, b]: [Vector; 2],
    acc: Vector,
) -> (Vector, FlagUpdate) {
    let no_flags = |vector| (vector, FlagUpdate::default());
    let flagged = |(vector, mac)| (vector, FlagUpdate::of_result(mac, Conditions::empty()));
    match operation {
        Operation::Add => flagged(with_flags(dest, |i| a[i].add(b[i]))),
        Operation::Sub => flagged(with_flags(dest, |i| a[i].sub(b[i]))),
        Operation::Mul | Operation::OpMula => flagged(with_flags(dest, |i| a[i].mul(b[i]))),
        Operation::Madd | Operation::Msub | Operation::OpMsub => {
            let products: [Outcome; 4] = from_fn(|i| a[i].mul(b[i]));
            let signed = |i: usize| {
                if operation == Operation::Madd { products[i] } else { products[i].negated() }
            };
            let (vector, mac) = with_flags(dest, |i| signed(i).accumulate(acc[i]));
            (vector, FlagUpdate::of_result(mac, with_flags(dest, |i| products[i]).1.conditions()))
        }
        Operation::Max => no_flags(from_fn(|i| a[i].max(b[i]))),
        Operation::Mini => no_flags(from_fn(|i| a[i].min(b[i]))),
        Operation::Abs => no_flags(a.map(Float::abs)),
        Operation::Ftoi(fraction) => no_flags(a.map(|x| Float(x.to_fixed(fraction) as u32))),
        Operation::Itof(fraction) => no_flags(a.map(|x| Float::from_fixed(x.0 as i32, fraction))),
        Operation::Clip => {
            (a, FlagUpdate { writes: Writes::CLIP, clipped: clip(a, b[0]).into(), ..FlagUpdate::default() })
        }
        Operation::Nop => no_flags(a),
    }
}

impl Registers {
    #[inline]
    pub(super) fn compute_upper(&self, instruction: UpperInstruction) -> (Vector, FlagUpdate) {
        let UpperInstruction { op, word, row } = instruction;
        let dest = row.fields(word.into_bits());
        let fs = self.vf(word.fs());
        let ft = self.vf(word.ft());
        let (a, b) = operands(op, fs, ft, self.i, self.q);
        compute(op.operation, dest, [a, b], self.acc)
    }

    #[inline]
    pub(super) fn write_upper(&mut self, instruction: UpperInstruction, result: Vector) {
        let UpperInstruction { op, word, row } = instruction;
        let dest = row.fields(word.into_bits());
        match op.target {
            Target::None => {}
            Target::Fd => self.set_fields(word.fd(), dest, result),
            Target::Ft => self.set_fields(word.ft(), dest, result),
            Target::Acc => self.acc = blend(self.acc, result, dest),
        }
    }
}
