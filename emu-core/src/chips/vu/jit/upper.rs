//! The upper instructions of a microprogram.

use bytemuck::cast;
use ps2_hw::vu::{Field, Operation, Resources, Upper, UpperInstruction};

use super::Context;
use super::arithmetic::{Arithmetic, Estimate};
use super::facts::Simplifications;
use super::flags::{Flags, Part, STICKY, Wanted, build_flags};
use super::trace::Step;
use super::translate::Translator;
use super::values::lanes;
use crate::base::jit::float::{Carry, is_short};
use crate::base::jit::ir::{Address, Base, Call, IntOp, Type, Value};
use crate::base::jit::{Data, field};
use crate::chips::vu::{self, Evidence, Vector, Vu, upper};

/// In the argument of [`reference`], above the instruction.
const FLAGS_ARE_WANTED: u64 = 1 << 32;

/// For results at the ends of the range. It takes an [`Estimate`]'s inputs. Flags that are not wanted still leave their
/// sticky marks.
pub(super) fn reference(data: &mut Data<Context>, argument: u64) -> i64 {
    let UpperInstruction { op, word, row } =
        Upper::from_bits(argument as u32).decode().expect("it was translated");
    let [a, b, acc, ..]: [Vector; 5] = cast(data.frame.vectors);
    let (result, flags) = upper::compute(op.operation, row.fields(word.into_bits()), [a, b], acc);
    data.frame.vectors[0] = cast(result);
    data.context.reference_flags = [flags.mac.into_bits(), flags.status.into_bits()];
    if argument & FLAGS_ARE_WANTED == 0 {
        // SAFETY: the run has borrowed the unit, and its compiled code waits.
        let status =
            unsafe { &mut (*std::ptr::with_exposed_provenance_mut::<Vu>(data.context.vu)).regs.status };
        status.set_sticky(status.sticky() | flags.status.sticky());
    }
    0
}

impl Translator<'_> {
    /// Returns the result, if there is one, and gives `flags` what they need.
    pub fn upper(
        &mut self,
        step: &Step,
        simplifications: Simplifications,
        flags: &mut Flags,
    ) -> Option<Value> {
        let instruction @ UpperInstruction { op, word, row } = step.pair.upper;
        let dest = row.fields(word.into_bits());
        let seen = &self.vu.regs;
        let (a, b) = vu::operands(op, seen.vf(word.fs()), seen.vf(word.ft()), seen.i, seen.q);
        let loses_carry = |field: Field| is_short(a[field.index()]) && !is_short(b[field.index()]);
        let carry = simplifications.carry.or(dest.iter().any(loses_carry).then_some(Carry::Likely));
        let arithmetic = Arithmetic {
            instruction,
            values: &self.values,
            multiplier: self.routines.multiplier,
            simplifications: Simplifications { carry, ..simplifications },
            isolates: self.is_speculative(),
        };
        match op.operation {
            Operation::Nop => None,
            Operation::Clip => {
                flags.give(Part::Clipped, arithmetic.clip(&mut self.b));
                None
            }
            _ if row.writes.contains(Resources::MAC) => {
                let estimate = arithmetic.estimate(&mut self.b);
                if step.pair.has_factors() {
                    let first = field!(Evidence, factors);
                    self.log_evidence(Type::Vector, first, estimate.inputs[0]);
                    self.log_evidence(Type::Vector, first + size_of::<Vector>() as i32, estimate.inputs[1]);
                }
                Some(self.accept(step, estimate, flags))
            }
            _ => Some(arithmetic.exact(&mut self.b)),
        }
    }

    /// Speculative code takes the estimate for the result. Checked code asks the reference if it is in doubt.
    fn accept(&mut self, step: &Step, estimate: Estimate, flags: &mut Flags) -> Value {
        let UpperInstruction { word, row, .. } = step.pair.upper;
        let dest = row.fields(word.into_bits());
        let Estimate { inputs, mut result, product, is_doubtful } = estimate;
        let wanted = flags.wanted();
        let mut parts = (wanted != Wanted::Nothing).then(|| {
            let [mac, mut status] = build_flags(&mut self.b, result, dest);
            if wanted == Wanted::All && product != result {
                let [_, of_product] = build_flags(&mut self.b, product, dest);
                let sticky = self.b.word(IntOp::And, of_product, STICKY.into_bits());
                status = self.b.word(IntOp::Or, status, sticky);
            }
            [mac, status]
        });

        if !self.is_speculative() {
            let b = &mut self.b;
            let argument = u64::from(word.into_bits()) | if parts.is_some() { FLAGS_ARE_WANTED } else { 0 };
            let call = Call {
                when: vec![is_doubtful],
                argument: Some(b.value(argument)),
                ..Call::to(self.routines.reference)
            };
            result = b.call(Call { vectors: inputs, otherwise: Some(result), ..call });
            for (index, part) in (0..).zip(parts.iter_mut().flatten()) {
                let exact = b.load(
                    Type::U16,
                    Address::at(Base::Context, field!(Context, reference_flags) + 2 * index),
                );
                *part = b.select(is_doubtful, exact, *part);
            }
        } else if !step.is_passed_on {
            // What the host takes for infinity or NaN stays one through every later sum.
            self.record_exponents(result, lanes(dest));
        }
        if let Some([mac, status]) = parts {
            flags.give(Part::Mac, mac);
            flags.give(Part::Status, status);
        }
        flags.keep_result(result, dest);
        result
    }
}
