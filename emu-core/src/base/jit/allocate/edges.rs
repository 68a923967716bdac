//! Labels, and the jumps to them.
//!
//! A loop's header pins the variables that the loop has most need of. Any other label pins what the first jump to it
//! has in registers, so that jump costs nothing. A host that has no memory operands also keeps a simple loop's constants
//! in the registers that are left over.

use std::cmp::Reverse;

use super::Allocator;
use super::registers::{Binding, State};
use crate::base::jit::analysis::Loop;
use crate::base::jit::backend::{Operand, Register, TUNING};
use crate::base::jit::ir::{Class, Heat, Label, Op, Value, VariableId};

/// A variable that is in a register at a label.
#[derive(Clone, Copy)]
pub(super) struct Pin {
    pub variable: VariableId,
    pub register: Register,
    /// Its home may be out of date there.
    is_dirty: bool,
}

/// How many registers a loop leaves for what it works out on the way.
fn unpinned(class: Class) -> usize {
    if class == Class::Integer { 2 } else { 6 }
}

impl Allocator<'_> {
    /// A value that one iteration writes and the next reads comes first: in memory it would make each iteration wait
    /// for the last one's store.
    fn pins_for_loop(&self, Loop { positions, forgets, .. }: &Loop) -> Vec<Pin> {
        let mut candidates = Vec::new();
        for variable in (0..self.function.variables.len() as u32).map(VariableId) {
            let accesses = self.analysis.accesses_in(variable, positions.clone());
            let Some(first) = accesses.first() else { continue };
            if !forgets && !self.analysis.is_replaced_after(variable, positions.start) {
                let is_written = accesses.iter().any(|access| !access.reads);
                let priority = (first.reads && is_written, first.reads, accesses.len());
                candidates.push((priority, variable, is_written));
            }
        }
        candidates.sort_by_key(|candidate| Reverse(candidate.0));
        let mut pins = Vec::new();
        for class in [Class::Integer, Class::Vector] {
            let registers = self.backend.registers(class).iter().skip(unpinned(class));
            let chosen = candidates.iter().filter(|candidate| self.variable(candidate.1).ty.class() == class);
            pins.extend(chosen.zip(registers).map(|(&(_, variable, is_dirty), register)| Pin {
                variable,
                register,
                is_dirty,
            }));
        }
        pins
    }

    /// The constant vectors that a loop's line reads, those that it reads most often first.
    fn constants_in(&self, Loop { positions, .. }: &Loop) -> Vec<Value> {
        let ops = &self.function.ops;
        let mut counts: Vec<(Value, usize)> = Vec::new();
        let mut open_arms = 0;
        for position in positions.clone().filter(|&position| !self.analysis.is_dead[position]) {
            match ops[position] {
                Op::BeginArm(..) => open_arms += 1,
                Op::EndArm => open_arms -= 1,
                ref op if open_arms == 0 => op.for_each_operand(|value| {
                    if let Some((_, count)) = counts.iter_mut().find(|counted| counted.0 == value) {
                        *count += 1;
                    } else if matches!(ops[value.0 as usize], Op::Vector(_)) {
                        counts.push((value, 1));
                    }
                }),
                _ => {}
            }
        }
        counts.sort_by_key(|&(_, count)| Reverse(count));
        counts.into_iter().map(|(value, _)| value).collect()
    }

    /// The constants that are in registers at a label. Only a loop with no other label has any, since the next would
    /// drop them.
    fn constants_at(&self, label: Label, pins: &[Pin]) -> Vec<(Register, Value)> {
        if TUNING.has_memory_operands {
            return Vec::new();
        }
        let is_simple = |found: &&Loop| {
            let within = found.positions.start + 1..found.positions.end;
            !found.forgets && !self.analysis.label_positions.iter().any(|position| within.contains(position))
        };
        let found = self.analysis.loops.iter().find(|found| found.header == label);
        let Some(found) = found.filter(is_simple) else { return Vec::new() };
        let mut spare = self.backend.registers(Class::Vector);
        pins.iter().for_each(|pin| spare.remove(pin.register));
        spare.iter().skip(unpinned(Class::Vector)).zip(self.constants_in(found)).collect()
    }

    /// What is in registers now, and is wanted after `position`.
    fn pins_as_they_are(&self, position: usize) -> Vec<Pin> {
        let is_wanted = |binding: &Binding| {
            let access = self.analysis.next_access(binding.variable, position);
            access.is_some_and(|access| access.reads || binding.is_dirty)
                && !self.analysis.is_replaced_after(binding.variable, position)
        };
        let pin = |&(register, value)| {
            let Binding { variable, is_dirty, .. } = self.state.bindings_to(value).find(is_wanted)?;
            Some(Pin { variable, register, is_dirty })
        };
        self.state.registers.iter().filter_map(pin).collect()
    }

    fn pins_of(&mut self, label: Label) -> Vec<Pin> {
        if self.pins[label.0].is_none() {
            self.pins[label.0] = Some(match self.analysis.loops.iter().find(|found| found.header == label) {
                Some(found) => self.pins_for_loop(found),
                None => self.pins_as_they_are(self.analysis.label_positions[label.0]),
            });
        }
        self.pins[label.0].clone().unwrap_or_default()
    }

    pub(super) fn enter(&mut self, label: Label, heat: Heat) {
        self.code.begin(self.marks[label.0], heat);
        self.state = State::default();
        let pins = self.pins_of(label);
        for &Pin { variable, register, is_dirty } in &pins {
            let value = self.unnamed(variable);
            self.state.registers.push((register, value));
            self.state.bindings.push(Binding { variable, value, is_dirty });
        }
        self.loop_constants = self.constants_at(label, &pins);
        self.state.registers.extend(&self.loop_constants);
        if self.analysis.loops.iter().any(|found| found.header == label && !found.forgets) {
            self.code.align_piece();
            self.loop_pins = pins;
        }
    }

    pub(super) fn jump(&mut self, label: Label) {
        let pins = self.pins_of(label);
        let position = self.analysis.label_positions[label.0];
        for index in 0..self.state.bindings.len() {
            let Binding { variable, value, is_dirty } = self.state.bindings[index];
            let may_stay_dirty = pins.iter().any(|pin| pin.variable == variable && pin.is_dirty);
            if is_dirty && !may_stay_dirty && !self.analysis.is_replaced_after(variable, position) {
                self.store(self.variable(variable), value);
            }
        }

        let constants = self.constants_at(label, &pins);
        let mut moves = Vec::new();
        let mut missing = Vec::new();
        for Pin { variable, register, .. } in pins {
            let value = self.state.binding_of(variable).map(|binding| binding.value);
            match value.and_then(|value| self.state.register_of(value)) {
                Some(source) => moves.push((register, source)),
                None => missing.push((register, variable, value)),
            }
        }
        self.move_all_at_once(moves);
        for (register, variable, value) in missing {
            match value.and_then(|value| self.constant(value)) {
                Some(constant) => self.backend.copy(&mut self.code, register, constant),
                None => self.load(register, self.variable(variable)),
            }
        }
        for (register, value) in constants {
            if self.state.value_in(register) != Some(value) {
                let constant = self.constant(value).expect("it is a constant");
                self.backend.copy(&mut self.code, register, constant);
            }
        }
        self.code.go_on_at(self.marks[label.0]);
    }

    /// Each is a target and a source. A cycle is broken by way of the scratch register.
    fn move_all_at_once(&mut self, mut moves: Vec<(Register, Register)>) {
        moves.retain(|(target, source)| target != source);
        while let Some(&(blocked, _)) = moves.first() {
            let is_read = |register| moves.iter().any(|&(_, source)| source == register);
            let (target, source) = match moves.iter().position(|&(target, _)| !is_read(target)) {
                Some(index) => moves.swap_remove(index),
                None => {
                    let scratch = self.backend.scratch(blocked.class());
                    moves.iter_mut().filter(|it| it.1 == blocked).for_each(|it| it.1 = scratch);
                    (scratch, blocked)
                }
            };
            self.backend.copy(&mut self.code, target, Operand::Register(source));
        }
    }
}
