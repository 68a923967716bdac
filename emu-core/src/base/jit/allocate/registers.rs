//! Where each value is, and which to evict.
//!
//! A value that is still wanted is in a host register, at the home of a variable whose binding to it is clean, or in a
//! *slot* of the frame; or it is a constant. The value of a dirty binding is in a register, or is a constant.

use super::Allocator;
use crate::base::jit::Frame;
use crate::base::jit::backend::{Operand, Register, TUNING};
use crate::base::jit::ir::{
    Address, Base, Class, Expression, Form, Op, Span, Type, Value, Variable, VariableId,
};

#[derive(Clone, Copy)]
pub(super) struct Binding {
    pub variable: VariableId,
    pub value: Value,
    pub is_dirty: bool,
}

#[derive(Clone, Default)]
pub(super) struct State {
    /// The host registers that are in use.
    pub registers: Vec<(Register, Value)>,
    pub bindings: Vec<Binding>,
    pub slots: Vec<Option<Value>>,
}

impl State {
    pub fn register_of(&self, value: Value) -> Option<Register> {
        self.registers.iter().find(|held| held.1 == value).map(|held| held.0)
    }

    pub fn value_in(&self, register: Register) -> Option<Value> {
        self.registers.iter().find(|held| held.0 == register).map(|held| held.1)
    }

    pub fn vacate(&mut self, register: Register) {
        self.registers.retain(|held| held.0 != register);
    }

    pub fn binding_of(&self, variable: VariableId) -> Option<Binding> {
        self.bindings.iter().copied().find(|binding| binding.variable == variable)
    }

    pub fn bindings_to(&self, value: Value) -> impl Iterator<Item = Binding> {
        self.bindings.iter().copied().filter(move |binding| binding.value == value)
    }
}

impl Allocator<'_> {
    pub(super) fn variable(&self, id: VariableId) -> Variable {
        self.function.variables[id.0 as usize]
    }

    /// What stands for the value that a pinned variable has at a label, until something gets it.
    pub(super) fn unnamed(&self, variable: VariableId) -> Value {
        Value(self.function.ops.len() as u32 + variable.0)
    }

    pub(super) fn constant(&mut self, value: Value) -> Option<Operand> {
        match *self.function.ops.get(value.0 as usize)? {
            Op::Integer(number) => Some(Operand::Immediate(number)),
            Op::Vector(lanes) if let Some(immediate) = self.backend.immediate(lanes) => Some(immediate),
            Op::Vector(lanes) => {
                let offset = self.pool.offset_of(lanes);
                self.has_overflowed |= offset.is_none();
                Some(Operand::Memory(Base::Frame, offset.unwrap_or_default()))
            }
            _ => None,
        }
    }

    fn is_constant(&self, value: Value) -> bool {
        matches!(self.function.ops.get(value.0 as usize), Some(Op::Integer(_) | Op::Vector(_)))
    }

    fn is_loop_constant(&self, value: Value) -> bool {
        self.loop_constants.iter().any(|held| held.1 == value)
    }

    /// Where in memory a value is, other than a constant.
    fn place_of(&self, value: Value) -> Option<Variable> {
        if let Some(binding) = self.state.bindings_to(value).find(|binding| !binding.is_dirty) {
            return Some(self.variable(binding.variable));
        }
        Some(self.slot(self.state.slots.iter().position(|&held| held == Some(value))?, value))
    }

    fn slot(&self, index: usize, value: Value) -> Variable {
        let ty =
            if self.function.classes[value.0 as usize] == Class::Vector { Type::Vector } else { Type::U64 };
        Variable::new(Base::Frame, Frame::slot(index), ty)
    }

    pub(super) fn load(&mut self, target: Register, Variable { base, offset, ty }: Variable) {
        let load = Expression::Load(ty, Address::at(base, offset));
        self.backend.compute(&mut self.code, target, load, Span::Vector);
    }

    /// Stores a value that is in a register, or is a constant.
    pub(super) fn store(&mut self, Variable { base, offset, ty }: Variable, value: Value) {
        let held = self.state.register_of(value).map(Operand::Register);
        let mut source = held.or_else(|| self.constant(value)).expect("a dirty value is at hand");
        if held.is_none() && ty.class() == Class::Vector {
            let scratch = self.backend.scratch(Class::Vector);
            self.backend.copy(&mut self.code, scratch, source);
            source = Operand::Register(scratch);
        }
        self.backend.store(&mut self.code, ty, Address::at(base, offset), source);
    }

    /// Makes `value` ready for the present op.
    pub(super) fn operand(&mut self, value: Value, form: Form) -> Operand {
        let class = self.function.classes[value.0 as usize];
        let constant = self.constant(value);
        let held = self.state.register_of(value);
        match (held, constant) {
            (_, Some(constant)) if form == Form::Any && class == Class::Integer => return constant,
            (None, Some(constant)) if form == Form::Any && !self.should_keep_constant(value) => {
                return constant;
            }
            (Some(register), _) => {
                self.locked.insert(register);
                return Operand::Register(register);
            }
            _ => {}
        }
        let place = self.place_of(value);
        if let Some(Variable { base, offset, ty: Type::Vector }) = place.filter(|_| form == Form::Any)
            && !self.can_keep_for_later(value)
        {
            return Operand::Memory(base, offset);
        }
        let bound = self.state.bindings_to(value).next().map(|binding| binding.variable);
        let register = self.take_register(class, [self.pinned_register(bound), None], self.position);
        match constant {
            Some(constant) => self.backend.copy(&mut self.code, register, constant),
            None => self.load(register, place.expect("a value that is wanted is somewhere")),
        }
        self.state.registers.push((register, value));
        Operand::Register(register)
    }

    /// Whether a later op wants a vector too, and a register is free to hold it until then.
    fn can_keep_for_later(&self, vector: Value) -> bool {
        self.analysis.is_used_from(vector, self.position + 1) && self.free_register(Class::Vector).is_some()
    }

    /// Whether a constant vector is better in a register. A routine would have to save that first.
    fn should_keep_constant(&self, vector: Value) -> bool {
        !TUNING.has_memory_operands && !self.is_routine && self.can_keep_for_later(vector)
    }

    /// The operand whose register the result had best take.
    pub(super) fn operand_to_overwrite(&self, expression: Expression<Operand>) -> Option<Operand> {
        let has_choice = TUNING.overwrites_operands && expression.may_overwrite_any();
        let is_spent =
            |operand| matches!(operand, Operand::Register(it) if self.is_spent(it, self.position + 1));
        let mut chosen = None;
        expression.map(&mut |operand, _| {
            if chosen.is_none() && (!has_choice || is_spent(operand)) {
                chosen = Some(operand);
            }
        });
        chosen
    }

    /// Gives the present op's result a register, which may be one of its operands'.
    pub(super) fn define(&mut self, preferred: Option<Operand>) -> Register {
        self.locked = Default::default();
        self.define_apart(preferred)
    }

    /// The same, but in none of the registers that are locked.
    pub(super) fn define_apart(&mut self, preferred: Option<Operand>) -> Register {
        let preferred = if let Some(Operand::Register(register)) = preferred { Some(register) } else { None };
        let pinned = self.pinned_register(self.analysis.destinations[self.position]);
        let class = self.function.classes[self.position];
        let register = self.take_register(class, [pinned, preferred], self.position + 1);
        self.state.registers.push((register, self.result()));
        register
    }

    fn pinned_register(&self, variable: Option<VariableId>) -> Option<Register> {
        self.loop_pins.iter().find(|pin| Some(pin.variable) == variable).map(|pin| pin.register)
    }

    /// One that the loop has no other plans for, if there is one.
    fn free_register(&self, class: Class) -> Option<Register> {
        let mut taken = self.locked;
        self.state.registers.iter().for_each(|held| taken.insert(held.0));
        let mut planned = taken;
        self.loop_pins.iter().for_each(|pin| planned.insert(pin.register));
        let all = self.backend.registers(class);
        all.without(planned).iter().next().or(all.without(taken).iter().next())
    }

    /// Whether nothing that is wanted at `from` or later is lost if `register` is overwritten.
    fn is_spent(&self, register: Register, from: usize) -> bool {
        self.state.value_in(register).is_none_or(|value| {
            let is_replaced = |binding: Binding| self.is_replaced(binding.variable);
            let is_wanted = self.analysis.is_used_from(value, from) || self.is_loop_constant(value);
            !is_wanted && self.state.bindings_to(value).all(is_replaced)
        })
    }

    /// Whether what `variable` holds is replaced unseen, from the present op on.
    fn is_replaced(&self, variable: VariableId) -> bool {
        !self.function.ops[self.position].is_barrier()
            && self.analysis.is_replaced_after(variable, self.position)
    }

    /// Empties a register and locks it: one of those that are `preferred`, if that costs nothing. What is used
    /// at `from` or later is kept: the present op's operands matter until it has them all.
    fn take_register(&mut self, class: Class, preferred: [Option<Register>; 2], from: usize) -> Register {
        let candidates = self.backend.registers(class).without(self.locked);
        let is_cheap = |&register: &Register| candidates.contains(register) && self.is_spent(register, from);
        let register = (preferred.into_iter().flatten().find(is_cheap))
            .or_else(|| self.free_register(class))
            .or_else(|| candidates.iter().max_by_key(|&register| self.ease_of_eviction(register, from)))
            .expect("no op needs every register");
        self.evict(register, from);
        self.locked.insert(register);
        self.used.insert(register);
        register
    }

    /// What is wanted last is the best to evict. What need not be stored first, or is a constant, is better still.
    fn ease_of_eviction(&self, register: Register, from: usize) -> usize {
        const NEVER: usize = 1 << 24;
        let Some(value) = self.state.value_in(register) else { return usize::MAX };
        let mut wanted_at = self.analysis.next_use(value, from).unwrap_or(NEVER);
        let mut needs_store = wanted_at < NEVER && self.place_of(value).is_none();
        for Binding { variable, is_dirty, .. } in self.state.bindings_to(value) {
            if !self.is_replaced(variable) {
                let access = self.analysis.next_access(variable, self.position);
                let access = access.filter(|access| access.reads || is_dirty);
                wanted_at = wanted_at.min(access.map_or(NEVER, |access| access.position));
                needs_store |= is_dirty;
            }
        }
        let weight = match (self.is_constant(value), needs_store) {
            (true, _) => 4,
            (_, false) => 2,
            (_, true) => 1,
        };
        weight * (wanted_at - self.position)
    }

    fn evict(&mut self, register: Register, from: usize) {
        let Some(value) = self.state.value_in(register) else { return };
        if !self.is_constant(value) {
            let is_wanted = self.analysis.is_used_from(value, from);
            for index in (0..self.state.bindings.len()).rev() {
                let binding = self.state.bindings[index];
                if binding.value != value {
                    continue;
                }
                if binding.is_dirty && (is_wanted || !self.is_replaced(binding.variable)) {
                    self.store(self.variable(binding.variable), value);
                }
                self.state.bindings[index].is_dirty = false;
                if !is_wanted {
                    self.state.bindings.swap_remove(index);
                }
            }
            if is_wanted && self.place_of(value).is_none() {
                self.spill(value);
            }
        }
        self.state.vacate(register);
    }

    fn spill(&mut self, value: Value) {
        let is_free =
            |held: &Option<Value>| held.is_none_or(|held| !self.analysis.is_used_from(held, self.position));
        let index = self.state.slots.iter().position(is_free).unwrap_or(self.state.slots.len());
        self.state.slots.resize(self.state.slots.len().max(index + 1), None);
        self.state.slots[index] = Some(value);
        // A routine's slots would be its caller's.
        self.has_overflowed |= index >= Frame::SLOTS || self.is_routine;
        self.store(self.slot(index, value), value);
    }

    /// Frees the register of a value that nothing wants any more.
    pub(super) fn release(&mut self, value: Value) {
        let is_wanted = self.analysis.is_used_from(value, self.position + 1) || self.is_loop_constant(value);
        if !is_wanted && self.state.bindings_to(value).next().is_none() {
            self.state.registers.retain(|held| held.1 != value);
        }
    }

    pub(super) fn get(&mut self, variable: VariableId) {
        let value = self.result();
        match self.state.bindings.iter_mut().find(|binding| binding.variable == variable) {
            Some(binding) => {
                let unnamed = std::mem::replace(&mut binding.value, value);
                self.state
                    .registers
                    .iter_mut()
                    .filter(|held| held.1 == unnamed)
                    .for_each(|held| held.1 = value);
            }
            None => self.state.bindings.push(Binding { variable, value, is_dirty: false }),
        }
    }

    pub(super) fn set(&mut self, variable: VariableId, value: Value) {
        if !self.is_constant(value) {
            self.operand(value, Form::Register);
        }
        self.unbind_for(variable, Some(value));
    }

    pub(super) fn unbind(&mut self, variable: VariableId) {
        self.unbind_for(variable, None);
    }

    fn unbind_for(&mut self, variable: VariableId, new: Option<Value>) {
        let old = self.state.binding_of(variable).map(|binding| binding.value);
        let is_wanted =
            |&old: &Value| self.analysis.is_used_from(old, self.position + 1) && !self.is_constant(old);
        if let Some(old) = old.filter(is_wanted) {
            // The home may have its only copy.
            self.operand(old, Form::Register);
        }
        self.state.bindings.retain(|binding| binding.variable != variable);
        self.state.bindings.extend(new.map(|value| Binding { variable, value, is_dirty: true }));
        old.into_iter().for_each(|old| self.release(old));
    }

    pub(super) fn flush(&mut self) {
        for index in 0..self.state.bindings.len() {
            let Binding { variable, value, is_dirty } = self.state.bindings[index];
            if is_dirty {
                self.store(self.variable(variable), value);
                self.state.bindings[index].is_dirty = false;
            }
        }
    }
}
