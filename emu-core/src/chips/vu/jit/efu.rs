//! The EFU's instructions. Lengths, roots and reciprocals are compiled, since lighting takes them for every vertex. The
//! series are left to the reference.

use bytemuck::cast;
use ps2_hw::vu::{Fields, Lower, LowerInstruction, LowerOp};

use super::trace::Step;
use super::translate::Translator;
use super::values::{FloatReg, lanes};
use super::{Context, Location};
use crate::base::float::{Float, efu};
use crate::base::jit::divide::Division;
use crate::base::jit::float::{self, Carry, in_lanes};
use crate::base::jit::ir::{Call, Span, Transfer, Type, UnaryOp, Value, Variable, VectorOp, Width};
use crate::base::jit::{Data, field};
use crate::chips::vu::{self, Vector, Vu};

pub(super) const P: Variable = Location::OWN.variable(field!(Vu, regs.p), Type::U32);
const P_IN_FLIGHT: Variable = Location::OWN.variable(field!(Vu, in_flight.p), Type::U32);

/// Takes an EFU instruction and its vector, and gives the bits of P. It uses integers alone.
pub(super) fn elementary(data: &mut Data<Context>, word: u64) -> i64 {
    let LowerInstruction { op, word, .. } =
        Lower::from_bits(word as u32).decode().expect("it was translated");
    let vector: Vector = cast(data.frame.vectors[0]);
    vu::lower::elementary(op, vector, vector[word.fsf().index()]).0.into()
}

/// The same for a sum of squares alone.
pub(super) fn sum_of_squares(data: &mut Data<Context>, _: u64) -> i64 {
    efu::sum_of_squares(cast(data.frame.vectors[0])).0.into()
}

impl Translator<'_> {
    pub fn start_efu(&mut self, step: &Step) {
        // The last result may have a cycle to go, in which nothing can read it.
        if step.pipeline.p_in > 0 {
            self.land_p();
        }
        let value = self.efu_result(step.pair.lower);
        self.b.set(P_IN_FLIGHT, value);
    }

    pub fn land_p(&mut self) {
        self.b.set(P, P_IN_FLIGHT);
    }

    fn efu_result(&mut self, LowerInstruction { op, word, .. }: LowerInstruction) -> Value {
        use LowerOp::*;
        let division = match op {
            Esadd => return self.sum_of_squares(word),
            Ersadd | Ercpr => Division::Div,
            Eleng | Esqrt => Division::Sqrt,
            Erleng | Ersqrt => Division::Rsqrt,
            _ => {
                let vectors = vec![self.values.read(&mut self.b, FloatReg::Vf(word.fs()), Fields::XYZW)];
                let argument = Some(self.b.value(word.into_bits()));
                return self.b.call(Call { argument, vectors, ..Call::to(self.routines.elementary) });
            }
        };
        let operand = if matches!(op, Ersadd | Eleng | Erleng) {
            let sum = self.sum_of_squares(word);
            self.b.transfer(Transfer::ToVector(Width::Word), sum)
        } else {
            self.values.broadcast(&mut self.b, word.fs(), word.fsf())
        };
        let one = self.b.value([Float::ONE.0; 4]);
        let unfinished = self.routines.divisions.start(&mut self.b, division, [one, operand], false);
        self.routines.divisions.finish(&mut self.b, unfinished)
    }

    /// Its bits, for x, y and z of the instruction's register.
    fn sum_of_squares(&mut self, word: Lower) -> Value {
        let Self { b, values, routines, .. } = self;
        let xyz = lanes(Fields::XYZ);
        let source = values.read(b, FloatReg::Vf(word.fs()), Fields::XYZ);
        let source = b.binary(VectorOp::And, source, in_lanes(xyz, u32::MAX));
        let squares = routines
            .multiplier
            .multiply(b, [source; 2], xyz, Carry::Unlikely, |b| float::correction(b, source));
        // No square is negative, so the host's sums are the PS2's.
        let sum = [1, 2].into_iter().fold(squares, |sum, lane| {
            let square = b.unary(UnaryOp::Shuffle([lane; 4]), squares);
            b.binary(VectorOp::FloatAdd(Span::Scalar), sum, square)
        });
        let whole = b.unary(UnaryOp::Shuffle([0; 4]), sum);
        let doubts = float::product_doubts(b, [source; 2], squares, whole);
        let when = vec![b.overlap(doubts, doubts)];
        let otherwise = Some(b.low_word(sum));
        b.call(Call { when, vectors: vec![source], otherwise, ..Call::to(routines.sum_of_squares) })
    }
}
