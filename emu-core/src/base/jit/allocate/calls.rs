//! Calls of routines, and the fallbacks of guards.
//!
//! A routine takes its integer and gives its result in the scratch register, and leaves every other as it was.

use super::Allocator;
use super::registers::{Binding, State};
use crate::base::jit::Frame;
use crate::base::jit::backend::Operand;
use crate::base::jit::code::{Mark, Target};
use crate::base::jit::ir::{
    Call, Class, Condition, Expression, Fallback, Form, Routine, Span, Test, Type, Width,
};

impl Allocator<'_> {
    pub(super) fn call(&mut self, call: &Call) {
        let backend = self.backend;
        let otherwise = call.otherwise.map(|value| self.operand(value, Form::Register));
        let argument = call.argument.map(|value| self.operand(value, Form::Any));
        let vectors: Vec<_> = call.vectors.iter().map(|&value| self.operand(value, Form::Any)).collect();
        let conditions: Vec<_> = call.when.iter().map(|&condition| self.condition(condition)).collect();

        // The result can take the place of its usual value, since that changes only after the call.
        if let Some(Operand::Register(register)) = otherwise {
            self.locked.remove(register);
        }
        let is_wanted = self.analysis.is_used_from(self.result(), self.position + 1);
        let target = is_wanted.then(|| self.define_apart(otherwise));
        if let Some((target, otherwise)) = target.zip(otherwise) {
            backend.copy(&mut self.code, target, otherwise);
        }
        let rare = (!conditions.is_empty()).then(|| {
            let [start, back] = [self.code.mark(), self.code.mark()];
            conditions.into_iter().for_each(|condition| backend.branch(&mut self.code, condition, start));
            self.code.bind(back);
            let line = self.code.switch_to(self.rare_calls);
            self.code.bind(start);
            (line, back)
        });

        for (index, mut vector) in vectors.into_iter().enumerate() {
            if !matches!(vector, Operand::Register(_)) {
                backend.copy(&mut self.code, backend.scratch(Class::Vector), vector);
                vector = Operand::Register(backend.scratch(Class::Vector));
            }
            backend.store(&mut self.code, Type::Vector, Frame::vector(index), vector);
        }
        if let Some(note) = call.note {
            // A back end may need its scratch register for this, so it comes before the argument.
            backend.store(&mut self.code, Type::U32, Frame::note(), Operand::Immediate(note.into()));
        }
        self.run_routine(call.routine, argument);
        if call.is_guard {
            let failed = self.code.mark();
            self.branch_if_negative(failed);
            let mut state = self.state.clone();
            target.into_iter().for_each(|target| state.vacate(target));
            self.guards.push((failed, state));
        }
        match target {
            Some(target) if target.class() == Class::Vector => {
                let result = Expression::Load(Type::Vector, Frame::vector(0));
                backend.compute(&mut self.code, target, result, Span::Vector);
            }
            Some(target) => {
                backend.copy(&mut self.code, target, Operand::Register(backend.scratch(Class::Integer)))
            }
            None => {}
        }
        if let Some((line, back)) = rare {
            backend.jump(&mut self.code, Target::Mark(back));
            self.code.switch_to(line);
        }
    }

    fn run_routine(&mut self, Routine(routine): Routine, argument: Option<Operand>) {
        if let Some(argument) = argument {
            self.backend.copy(&mut self.code, self.backend.scratch(Class::Integer), argument);
        }
        self.backend.call(&mut self.code, routine);
    }

    /// Tests what a routine has returned.
    fn branch_if_negative(&mut self, target: Mark) {
        let result = Operand::Register(self.backend.scratch(Class::Integer));
        let is_negative = Condition::Compare(Test::Less, Width::Double, result, Operand::Immediate(0));
        self.backend.branch(&mut self.code, is_negative, target);
    }

    /// Emits the fallback of each of the section's guards.
    pub(super) fn rejoin(&mut self, fallback: Fallback) {
        // What is still wanted is in a variable, whose home a fallback brings up to date. A slot it would not.
        self.state.slots.clear();
        let after = std::mem::take(&mut self.state);
        let back = self.code.mark();
        self.code.bind(back);
        let line = self.code.switch_to(self.fallbacks);
        for (failed, state) in std::mem::take(&mut self.guards) {
            self.code.bind(failed);
            self.state = state;
            self.flush();
            self.run_routine(fallback.routine, Some(Operand::Immediate(fallback.argument)));
            self.branch_if_negative(self.exit);
            self.refill(&after, fallback);
            self.backend.jump(&mut self.code, Target::Mark(back));
        }
        self.code.switch_to(line);
        self.state = after;
    }

    /// Makes the registers as `wanted` says, while every home is up to date. One may be left as it is if a variable
    /// held its value at the guard too. Any other value was worked out by the code that has been given up on.
    fn refill(&mut self, wanted: &State, fallback: Fallback) {
        for &(register, value) in &wanted.registers {
            let is_there = self.state.value_in(register) == Some(value);
            if let Some(constant) = self.constant(value) {
                if !is_there {
                    self.backend.copy(&mut self.code, register, constant);
                }
            } else if let Some(Binding { variable, .. }) = wanted.bindings_to(value).next() {
                let home = self.variable(variable);
                let was_held = self.state.binding_of(variable).is_some_and(|binding| binding.value == value);
                if !is_there || !was_held || home.base == fallback.disturbs {
                    self.load(register, home);
                }
            }
        }
    }
}
