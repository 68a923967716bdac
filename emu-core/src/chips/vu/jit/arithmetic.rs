//! What an upper instruction works out, in micro and in macro mode alike.

use ps2_hw::vu::{Fields, Operation, Second, UpperInstruction};

use super::facts::Simplifications;
use super::values::{FloatReg, Values, lanes};
use crate::base::jit::Builder;
use crate::base::jit::float::{self, Carry, EXPONENT, Multiplier, SIGN, Sum, in_lanes};
use crate::base::jit::ir::Lane::Word;
use crate::base::jit::ir::VectorOp::{And, Greater, Max, Min, NotAnd, Or, ZipHigh, ZipLow};
use crate::base::jit::ir::{Condition, IntOp, Span, Transfer, UnaryOp, Value};

/// An upper instruction, and how to translate it.
pub(super) struct Arithmetic<'a> {
    pub instruction: UpperInstruction,
    pub values: &'a Values,
    pub multiplier: Multiplier,
    pub simplifications: Simplifications,
    /// The fields that are not written must raise none of the host's flags.
    pub isolates: bool,
}

/// The result of an instruction that sets the MAC flags.
pub(super) struct Estimate {
    /// The two operands, and the accumulator if it is used.
    pub inputs: Vec<Value>,
    pub result: Value,
    /// A multiply-add's; and any other's result again.
    pub product: Value,
    /// That it may be wrong, as a value is at the ends of the range.
    pub is_doubtful: Condition,
}

impl Arithmetic<'_> {
    pub fn dest(&self) -> Fields {
        self.instruction.row.fields(self.instruction.word.into_bits())
    }

    fn operands(&self, b: &mut Builder) -> [Value; 2] {
        let UpperInstruction { op, word, .. } = self.instruction;
        let values = self.values;
        let [fs, ft] = [word.fs(), word.ft()].map(FloatReg::Vf);
        if matches!(op.operation, Operation::OpMula | Operation::OpMsub) {
            return [(fs, [1, 2, 0, 3]), (ft, [2, 0, 1, 3])].map(|(reg, order)| {
                let vector = values.read(b, reg, Fields::XYZ);
                b.unary(UnaryOp::Shuffle(order), vector)
            });
        }
        let fields = if op.operation == Operation::Clip { Fields::XYZ } else { self.dest() };
        let first = values.read(b, fs, fields);
        let second = match op.second {
            Second::None => first,
            Second::Vector => values.read(b, ft, fields),
            Second::Broadcast(field) => values.broadcast(b, word.ft(), field),
            Second::I => b.transfer(Transfer::Splat, values.location.float(FloatReg::I)),
            Second::Q => b.transfer(Transfer::Splat, values.location.q()),
        };
        [first, second]
    }

    /// For an instruction that sets the MAC flags.
    pub fn estimate(&self, b: &mut Builder) -> Estimate {
        use Operation::*;
        let UpperInstruction { op, word, .. } = self.instruction;
        let lanes = lanes(self.dest());
        let [mut x, mut y] = self.operands(b);
        if self.isolates {
            // Q tends to be what the host is waiting for, so no step is put in its way.
            let isolated = if op.second == Second::Q { &mut x } else { &mut y };
            // No step overflows or underflows with a NaN. With a zero, some steps of a sum can.
            *isolated = b.binary(Or, *isolated, in_lanes(!lanes, u32::MAX));
        }
        let multiply = |b: &mut Builder| {
            let carry = self.simplifications.carry.unwrap_or(Carry::Unlikely);
            self.multiplier.multiply(b, [x, y], lanes, carry, |b| match op.second {
                // The broadcasts of one vector then share the work.
                Second::Broadcast(field) => {
                    let vector = self.values.read_field(b, word.ft(), field);
                    let corrections = float::correction(b, vector);
                    b.unary(UnaryOp::Shuffle([field.index() as u8; 4]), corrections)
                }
                _ => float::correction(b, y),
            })
        };
        let subtracts = matches!(op.operation, Sub | Msub | OpMsub);
        let sum =
            Sum { span: Span::Vector, subtracts, needs_alignment: !self.simplifications.needs_no_alignment };
        let mut inputs = vec![x, y];
        let (result, product, doubts) = match op.operation {
            Add | Sub => {
                let result = sum.of(b, [x, y]);
                (result, result, float::sum_doubts(b, [x, y]))
            }
            Mul | OpMula => {
                let product = multiply(b);
                (product, product, float::product_doubts(b, [x, y], product, product))
            }
            _ => {
                let product = multiply(b);
                let accumulator = self.values.read(b, FloatReg::Acc, self.dest());
                inputs.push(accumulator);
                let result = sum.of(b, [accumulator, product]);
                (result, product, float::product_doubts(b, [x, y], product, accumulator))
            }
        };
        Estimate { inputs, result, product, is_doubtful: b.overlap(doubts, in_lanes(lanes, u32::MAX)) }
    }

    /// The result of any other but CLIP and NOP.
    pub fn exact(&self, b: &mut Builder) -> Value {
        let [x, y] = self.operands(b);
        match self.instruction.op.operation {
            Operation::Max if self.simplifications.orders_as_integers => b.binary(Max(Word), x, y),
            Operation::Mini if self.simplifications.orders_as_integers => b.binary(Min(Word), x, y),
            operation @ (Operation::Max | Operation::Mini) => {
                float::extreme(b, [x, y], operation == Operation::Max)
            }
            Operation::Ftoi(fraction) => float::to_fixed(b, x, fraction),
            Operation::Itof(fraction) => float::from_fixed(b, x, fraction),
            _ => b.binary(And, x, [!SIGN; 4]),
        }
    }

    /// CLIP's six bits. Magnitudes are compared as integers, and a denormal counts as zero.
    pub fn clip(&self, b: &mut Builder) -> Value {
        let [x, w] = self.operands(b);
        let [magnitudes, bound] = [x, w].map(|vector| b.binary(And, vector, [!SIGN; 4]));
        let bound = b.binary(Max(Word), bound, [!(SIGN | EXPONENT); 4]);
        let is_outside = b.binary(Greater(Word), magnitudes, bound);
        let above = b.binary(NotAnd, x, is_outside);
        let below = b.binary(And, is_outside, x);
        let [of_x_and_y, of_z_and_w] = [ZipLow(Word), ZipHigh(Word)].map(|zip| {
            let pairs = b.binary(zip, above, below);
            b.transfer(Transfer::Signs, pairs)
        });
        let of_z = b.word(IntOp::And, of_z_and_w, 3);
        let raised = b.word(IntOp::ShiftLeft, of_z, 4);
        b.word(IntOp::Or, raised, of_x_and_y)
    }
}
