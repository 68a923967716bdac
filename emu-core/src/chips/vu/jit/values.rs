//! Register renaming: where the latest value of each field lies.
//!
//! Microprograms keep unrelated values in the fields of one register. Merging each result into its register would
//! create false dependencies, and make the host wait for them all in every iteration. So in a loop, a register that is
//! written in parts is *split*: each result has a variable of its own, and they are merged when the loop ends.

use std::array::from_fn;

use ps2_hw::vu::{Field, Fields, Target, UpperInstruction, VfReg};

use super::trace::Step;
use super::{Context, Location};
use crate::base::jit::ir::{Base, Type, UnaryOp, Value, Variable, VectorOp};
use crate::base::jit::{Builder, field};
use crate::chips::vu::registers::VF00;
use crate::chips::vu::{Registers, Vector, blend};

/// A register that holds floats.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum FloatReg {
    Vf(VfReg),
    Acc,
    /// It has only x.
    I,
}

impl FloatReg {
    pub const COUNT: usize = 34;

    pub fn all() -> impl Iterator<Item = Self> {
        (0..32).map(|number| Self::Vf(VfReg::from_bits(number))).chain([Self::Acc, Self::I])
    }

    pub fn index(self) -> usize {
        match self {
            Self::Vf(register) => register.index(),
            Self::Acc => 32,
            Self::I => 33,
        }
    }

    pub fn value(self, registers: &Registers) -> Vector {
        match self {
            Self::Vf(register) => registers.vf(register),
            Self::Acc => registers.acc,
            Self::I => [registers.i; 4],
        }
    }

    pub fn written_by(UpperInstruction { op, word, row }: UpperInstruction) -> Option<(Self, Fields)> {
        let reg = match op.target {
            Target::None => return None,
            Target::Fd => Self::Vf(word.fd()),
            Target::Ft => Self::Vf(word.ft()),
            Target::Acc => Self::Acc,
        };
        Some((reg, row.fields(word.into_bits())))
    }
}

/// The host's lane mask: x is its lowest bit, where it is the VU's highest.
pub(super) fn lanes(fields: Fields) -> u8 {
    fields.into_bits().reverse_bits() >> 4
}

/// The variable for an iteration's result of this number.
fn result_variable(number: usize) -> Variable {
    Variable::new(
        Base::Context,
        field!(Context, values) + (number * size_of::<Vector>()) as i32,
        Type::Vector,
    )
}

/// It is for the VF registers and the accumulator.
#[derive(Clone)]
pub(super) struct Values {
    pub location: Location,
    /// The variable that holds each field.
    holders: [[Variable; 4]; FloatReg::COUNT],
    /// The registers whose results have variables of their own.
    is_split: [bool; FloatReg::COUNT],
    /// How many of those this iteration has had, and how many a whole one has.
    results: usize,
    all_results: usize,
}

impl Values {
    /// Every value lies in its register.
    pub fn in_place(location: Location) -> Self {
        let mut regs = FloatReg::all();
        let holders = from_fn(|_| [location.float(regs.next().expect("there are so many")); 4]);
        Self { location, holders, is_split: [false; _], results: 0, all_results: 0 }
    }

    /// For the first iteration of a loop.
    pub fn for_loop(steps: &[Step]) -> Self {
        let mut values = Self::in_place(Location::OWN);
        for Step { pair, .. } in steps {
            let below = pair.lower.access().vf_write.map(|it| (FloatReg::Vf(it.register), it.fields));
            for (reg, fields) in FloatReg::written_by(pair.upper).into_iter().chain(below) {
                values.is_split[reg.index()] |= fields != Fields::XYZW && reg != FloatReg::Vf(VfReg::ZERO);
            }
        }
        values
    }

    pub fn for_next_iteration(self) -> Self {
        Self { results: 0, all_results: self.results, ..self }
    }

    /// The variables that hold some fields, each with the fields that it has.
    fn parts(&self, reg: FloatReg, fields: Fields) -> Vec<(Variable, Fields)> {
        let mut parts: Vec<(Variable, Fields)> = Vec::new();
        for field in fields.iter() {
            let holder = self.holders[reg.index()][field.index()];
            match parts.iter_mut().find(|part| part.0 == holder) {
                Some(part) => part.1 |= field.into(),
                None => parts.push((holder, field.into())),
            }
        }
        parts
    }

    /// A vector that has some of a register's fields. Its others hold anything.
    pub fn read(&self, b: &mut Builder, reg: FloatReg, fields: Fields) -> Value {
        let mut parts = self.parts(reg, fields).into_iter();
        let Some((first, _)) = parts.next().filter(|_| reg != FloatReg::Vf(VfReg::ZERO)) else {
            return b.value(VF00.map(|field| field.0));
        };
        let first = b.get(first);
        parts.fold(first, |whole, (holder, fields)| b.binary(VectorOp::Blend(lanes(fields)), whole, holder))
    }

    /// A vector that has one field in its own lane.
    pub fn read_field(&self, b: &mut Builder, register: VfReg, field: Field) -> Value {
        self.read(b, FloatReg::Vf(register), field.into())
    }

    /// A vector that has one field in every lane.
    pub fn broadcast(&self, b: &mut Builder, register: VfReg, field: Field) -> Value {
        let vector = self.read_field(b, register, field);
        b.unary(UnaryOp::Shuffle([field.index() as u8; 4]), vector)
    }

    pub fn write(&mut self, b: &mut Builder, reg: FloatReg, fields: Fields, value: Value) {
        if reg == FloatReg::Vf(VfReg::ZERO) || fields.is_empty() {
            return;
        }
        let own = self.location.float(reg);
        if !self.is_split[reg.index()] {
            let merged = b.binary(VectorOp::Blend(lanes(fields)), own, value);
            return b.set(own, merged);
        }
        let holder = result_variable(self.results);
        self.results += 1;
        b.set(holder, value);
        let old = self.holders[reg.index()];
        let new = blend(old, [holder; 4], fields);
        old.into_iter().filter(|old| *old != own && !new.contains(old)).for_each(|old| b.discard(old));
        self.holders[reg.index()] = new;
    }

    /// Each register that is split, with a variable other than its own that holds some of it.
    fn split_parts(&self) -> Vec<(FloatReg, Variable)> {
        let parts = |reg| self.parts(reg, Fields::XYZW).into_iter().map(move |(holder, _)| (reg, holder));
        let split = FloatReg::all().filter(|reg| self.is_split[reg.index()]);
        split.flat_map(parts).filter(|&(reg, holder)| holder != self.location.float(reg)).collect()
    }

    /// Copies the registers to where an iteration expects their fields.
    pub fn split(&self, b: &mut Builder) {
        self.split_parts().into_iter().for_each(|(reg, holder)| b.set(holder, self.location.float(reg)));
    }

    /// Says which results of the last iteration this one has no use for.
    pub fn discard_unused(&self, b: &mut Builder) {
        let held: Vec<_> = self.split_parts().into_iter().map(|(_, holder)| holder).collect();
        (0..self.all_results)
            .map(result_variable)
            .filter(|it| !held.contains(it))
            .for_each(|it| b.discard(it));
    }

    /// Puts every value back in its register, on the way out.
    pub fn merge(&self, b: &mut Builder) {
        for reg in FloatReg::all().filter(|reg| self.is_split[reg.index()]) {
            let merged = self.read(b, reg, Fields::XYZW);
            b.set(self.location.float(reg), merged);
        }
        self.split_parts().into_iter().for_each(|(_, holder)| b.discard(holder));
    }
}
