//! Known-bits analysis of a block's floats, and the work that it spares.
//!
//! Three *facts* are tracked for each field: that it is not negative, that it is zero, and that its mantissa is
//! [short](crate::base::jit::float). A sum of like signs needs no alignment for the guard bit, and a product with a
//! short factor needs no test for the lost carry.
//!
//! A loop also speculates on the facts that held when it was compiled, where they help and each iteration keeps them
//! true. A *guard* checks them once, on entry. If it fails, it leads to another version of the loop, compiled for the
//! values that it then has.

use std::array::from_fn;

use ps2_hw::vu::{Field, Fields, LowerOp, Operation, UpperInstruction, VfReg};

use super::Location;
use super::trace::Step;
use super::values::FloatReg;
use crate::base::float::Float;
use crate::base::jit::Builder;
use crate::base::jit::float::Carry;
use crate::base::jit::ir::{Condition, Transfer, VectorOp, Width};
use crate::chips::vu::pair::DecodedPair;
use crate::chips::vu::registers::VF00;
use crate::chips::vu::{Registers, blend, operands};

bitflags::bitflags! {
    /// The bits of a float that are known to be clear.
    #[derive(Clone, Copy, PartialEq, Eq)]
    struct Known: u32 {
        const NOT_NEGATIVE = 1 << 31;
        /// It has nothing in the columns that the multiplier drops.
        const SHORT = 0xFFFF;
        const ZERO = !(1 << 31);
    }
}

impl Known {
    const NOTHING: Self = Self::empty();

    fn of(value: Float) -> Self {
        let holds = |fact: &Self| fact.bits() & value.0 == 0;
        [Self::NOT_NEGATIVE, Self::SHORT, Self::ZERO].into_iter().filter(holds).collect()
    }

    fn of_sum(a: Self, b: Self) -> Self {
        match (a.contains(Self::ZERO), b.contains(Self::ZERO)) {
            (true, _) => b,
            (_, true) => a,
            _ => a & b & Self::NOT_NEGATIVE,
        }
    }

    fn of_product(a: Self, b: Self, is_square: bool) -> Self {
        let sign = if is_square { Self::NOT_NEGATIVE } else { a & b & Self::NOT_NEGATIVE };
        if a.contains(Self::ZERO) || b.contains(Self::ZERO) { sign | Self::ZERO } else { sign }
    }
}

/// How an upper instruction can be made cheaper.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Simplifications {
    /// `None` if only the operands can tell.
    pub carry: Option<Carry>,
    /// The host's sum is the PS2's: no operand is taken from another.
    pub needs_no_alignment: bool,
    /// Beside a number that is not negative, floats order as integers do.
    pub orders_as_integers: bool,
}

#[derive(Clone, PartialEq, Eq)]
pub(super) struct Facts([[Known; 4]; FloatReg::COUNT]);

impl Default for Facts {
    fn default() -> Self {
        Self(from_fn(|index| if index == 0 { VF00.map(Known::of) } else { [Known::NOTHING; 4] }))
    }
}

impl Facts {
    fn of(&self, reg: FloatReg) -> [Known; 4] {
        self.0[reg.index()]
    }

    fn set(&mut self, reg: FloatReg, fields: Fields, known: [Known; 4]) {
        if reg != FloatReg::Vf(VfReg::ZERO) {
            self.0[reg.index()] = blend(self.of(reg), known, fields);
        }
    }

    /// What can be spared in an instruction, and what is known of its result.
    fn analyse(&self, UpperInstruction { op, word, row }: UpperInstruction) -> (Simplifications, [Known; 4]) {
        use Operation::*;
        let [fs, ft] = [word.fs(), word.ft()].map(FloatReg::Vf);
        let (a, b) = operands(op, self.of(fs), self.of(ft), self.of(FloatReg::I)[0], Known::NOTHING);
        let names = |reg| Field::ALL.map(|field| Some((reg, field)));
        let (first, second) = operands(op, names(fs), names(ft), None, None);
        let product = from_fn(|i| Known::of_product(a[i], b[i], first[i] == second[i]));
        let (x, y) =
            if matches!(op.operation, Add | Sub) { (a, b) } else { (self.of(FloatReg::Acc), product) };

        let all =
            |test: &dyn Fn(usize) -> bool| row.fields(word.into_bits()).iter().map(Field::index).all(test);
        let keeps_carry = |i: usize| a[i].contains(Known::ZERO) || b[i].contains(Known::SHORT);
        let carry = match op.operation {
            Mul | OpMula | Madd | Msub | OpMsub if all(&keeps_carry) => Some(Carry::Impossible),
            Mul | OpMula | Madd | Msub | OpMsub
                if all(&|i| keeps_carry(i) || a[i].contains(Known::SHORT)) =>
            {
                Some(Carry::ByMultiplier)
            }
            _ => None,
        };
        let has_zero = |i: usize| x[i].contains(Known::ZERO) || y[i].contains(Known::ZERO);
        let needs_no_alignment = match op.operation {
            Add | Madd => all(&|i| has_zero(i) || (x[i] & y[i]).contains(Known::NOT_NEGATIVE)),
            Sub | Msub | OpMsub => all(&has_zero),
            _ => false,
        };
        let orders_as_integers =
            matches!(op.operation, Max | Mini) && all(&|i| (a[i] | b[i]).contains(Known::NOT_NEGATIVE));
        let result = from_fn(|i| match op.operation {
            Add | Madd => Known::of_sum(x[i], y[i]),
            Mul | OpMula => product[i],
            Max => (a[i] | b[i]) & Known::NOT_NEGATIVE,
            Mini => a[i] & b[i] & Known::NOT_NEGATIVE,
            Abs => a[i] | Known::NOT_NEGATIVE,
            _ => Known::NOTHING,
        });
        (Simplifications { carry, needs_no_alignment, orders_as_integers }, result)
    }

    pub fn simplifications(&self, instruction: UpperInstruction) -> Simplifications {
        self.analyse(instruction).0
    }

    fn pass(&mut self, DecodedPair { bits, upper, lower, .. }: &DecodedPair) -> Simplifications {
        let (simplifications, result) = self.analyse(*upper);
        if let Some(written) = lower.access().vf_write {
            let moved = self.of(FloatReg::Vf(lower.word.fs()));
            let known = if lower.op == LowerOp::Move { moved } else { [Known::NOTHING; 4] };
            self.set(FloatReg::Vf(written.register), written.fields, known);
        }
        if let Some((reg, fields)) = FloatReg::written_by(*upper) {
            self.set(reg, fields, result);
        }
        if bits.upper.i() {
            self.set(FloatReg::I, Fields::XYZW, [Known::of(Float(bits.lower.into_bits())); 4]);
        }
        simplifications
    }

    /// What can be spared in each of `steps`, which start from these facts.
    pub fn simplify_all(&self, steps: &[Step]) -> Vec<Simplifications> {
        let mut facts = self.clone();
        steps.iter().map(|step| facts.pass(&step.pair)).collect()
    }

    /// Those of these that are loop invariants: they hold at the start of every iteration.
    fn invariants(mut self, steps: &[Step]) -> Self {
        loop {
            let mut after = self.clone();
            for step in steps {
                after.pass(&step.pair);
            }
            let kept = Self(from_fn(|reg| from_fn(|field| self.0[reg][field] & after.0[reg][field])));
            if kept == self {
                return self;
            }
            self = kept;
        }
    }

    /// What a loop should assume, if it is entered with `seen`. Each fact that it can do without makes its guard less
    /// likely to fail.
    pub fn for_loop(steps: &[Step], seen: &Registers) -> Self {
        let mut facts = Self::default();
        FloatReg::all().for_each(|reg| facts.set(reg, Fields::XYZW, reg.value(seen).map(Known::of)));
        facts = facts.invariants(steps);
        let simplified = facts.simplify_all(steps);
        let mut keep_at_most = |reg, fields, most: Known| {
            let mut fewer = facts.clone();
            fewer.set(reg, fields, facts.of(reg).map(|known| known & most));
            if fewer != facts {
                fewer = fewer.invariants(steps);
                if fewer.simplify_all(steps) == simplified {
                    facts = fewer;
                }
            }
        };
        for reg in FloatReg::all() {
            keep_at_most(reg, Fields::XYZW, Known::NOTHING);
            for most in [Known::ZERO, Known::NOT_NEGATIVE, Known::NOT_NEGATIVE | Known::SHORT] {
                Field::ALL.into_iter().for_each(|field| keep_at_most(reg, field.into(), most));
            }
        }
        facts
    }

    /// The guard: builds the condition that one of them does not hold. `None` if they always do.
    pub fn guard(&self, b: &mut Builder) -> Option<Condition> {
        let mut faults = None;
        for reg in FloatReg::all().filter(|&reg| self.of(reg) != Self::default().of(reg)) {
            let mut value = b.get(Location::OWN.float(reg));
            if reg == FloatReg::I {
                value = b.transfer(Transfer::ToVector(Width::Word), value);
            }
            let fault = b.binary(VectorOp::And, value, self.of(reg).map(|known| known.bits()));
            faults = Some(faults.map_or(fault, |faults| b.binary(VectorOp::Or, faults, fault)));
        }
        faults.map(|faults| b.overlap(faults, faults))
    }
}
