//! Building a function of the [intermediate form](super::ir).
//!
//! The builder simplifies as it goes. It folds constants, gives back the value that a variable is known to hold, and
//! shares work that has lately been done (local value numbering).

use rustc_hash::FxHashMap;

use super::ir::*;
use super::{Frame, fold};

/// Work from more than so many ops ago is done again, since its result would hold a host register all that time.
const LONGEST_SHARING: usize = 192;

/// What can stand for a value: a constant, or what a variable holds.
pub(crate) trait IntoValue {
    fn into_value(self, builder: &mut Builder) -> Value;
}

macro_rules! into_value {
    ($($ty:ty: |$it:ident, $builder:pat_param| $value:expr;)*) => {$(
        impl IntoValue for $ty {
            fn into_value(self, $builder: &mut Builder) -> Value {
                let $it = self;
                $value
            }
        }
    )*};
}

into_value! {
    Value: |value, _| value;
    Variable: |variable, builder| builder.get(variable);
    u64: |number, builder| builder.integer(number);
    u32: |number, builder| builder.integer(number.into());
    u16: |number, builder| builder.integer(number.into());
    i32: |number, builder| builder.integer(number as u64);
    Lanes: |lanes, builder| builder.vector(lanes);
}

/// What the builder knew where an arm began.
#[must_use]
pub(crate) struct Arm {
    start: usize,
    known: Vec<Option<Value>>,
    horizon: usize,
}

/// The part of a function that one [`Fallback`] stands for.
#[derive(Default)]
struct Section {
    has_guard: bool,
    /// They are put off until its end, so that a guard that fails finds every variable as it was.
    sets: Vec<(VariableId, Value)>,
}

#[derive(Default)]
pub(crate) struct Builder {
    ops: Vec<Op>,
    classes: Vec<Class>,
    variables: Vec<Variable>,
    variable_ids: FxHashMap<Variable, VariableId>,
    labels: usize,
    integers: FxHashMap<u64, Value>,
    vectors: FxHashMap<Lanes, Value>,
    expressions: FxHashMap<Expression, Value>,
    /// Work from before this op cannot be shared.
    horizon: usize,
    /// By variable, the value that it holds.
    known: Vec<Option<Value>>,
    section: Option<Section>,
}

/// Values.
impl Builder {
    fn push(&mut self, op: Op, class: Class) -> Value {
        self.ops.push(op);
        self.classes.push(class);
        Value(self.ops.len() as u32 - 1)
    }

    fn effect(&mut self, op: Op) {
        self.push(op, Class::Integer);
    }

    pub fn value(&mut self, value: impl IntoValue) -> Value {
        value.into_value(self)
    }

    fn integer(&mut self, number: u64) -> Value {
        let known = self.integers.get(&number).copied();
        let value = known.unwrap_or_else(|| self.push(Op::Integer(number), Class::Integer));
        self.integers.insert(number, value);
        value
    }

    fn vector(&mut self, lanes: Lanes) -> Value {
        let known = self.vectors.get(&lanes).copied();
        let value = known.unwrap_or_else(|| self.push(Op::Vector(lanes), Class::Vector));
        self.vectors.insert(lanes, value);
        value
    }

    /// The integer that `value` is known to be.
    pub fn constant(&self, value: Value) -> Option<u64> {
        if let Op::Integer(number) = self.ops[value.0 as usize] { Some(number) } else { None }
    }

    fn compute(&mut self, expression: Expression) -> Value {
        let oldest = self.horizon.max(self.ops.len().saturating_sub(LONGEST_SHARING));
        if let Some(&value) = self.expressions.get(&expression).filter(|value| value.0 as usize >= oldest) {
            return value;
        }
        let value = self.compute_anew(expression);
        self.expressions.insert(expression, value);
        value
    }

    fn compute_anew(&mut self, expression: Expression) -> Value {
        self.push(Op::Compute(expression), expression.class())
    }

    /// The same low word, without waiting for an extension of it.
    fn unextended(&self, value: Value) -> Value {
        match self.ops[value.0 as usize] {
            // Its source is known wherever it is, unless a rejoin has come between.
            Op::Compute(Expression::Extend(Type::I32 | Type::U32, source))
                if value.0 as usize >= self.horizon =>
            {
                source
            }
            _ => value,
        }
    }

    pub fn operate(&mut self, op: IntOp, width: Width, a: impl IntoValue, b: impl IntoValue) -> Value {
        use IntOp::*;
        let operands = [self.value(a), self.value(b)];
        let [a, b] =
            operands.map(|operand| if width == Width::Word { self.unextended(operand) } else { operand });
        match (op, self.constant(a), self.constant(b)) {
            (_, Some(a), Some(b)) if let Some(result) = fold::integer(op, width, a, b) => {
                self.integer(result)
            }
            (_, Some(_), None) if op.is_commutative() => self.operate(op, width, b, a),
            (Subtract, _, Some(b)) => self.operate(Add, width, a, b.wrapping_neg()),
            (And | Multiply, _, Some(0)) => b,
            (Add | Or | Xor | ShiftLeft | ShiftRight | ShiftRightSigned, _, Some(0)) => match width {
                Width::Word => self.extend(Type::U32, a),
                Width::Double => a,
            },
            _ => self.compute(Expression::Integer(op, width, a, b)),
        }
    }

    pub fn word(&mut self, op: IntOp, a: impl IntoValue, b: impl IntoValue) -> Value {
        self.operate(op, Width::Word, a, b)
    }

    pub fn double(&mut self, op: IntOp, a: impl IntoValue, b: impl IntoValue) -> Value {
        self.operate(op, Width::Double, a, b)
    }

    pub fn extend(&mut self, ty: Type, value: impl IntoValue) -> Value {
        let value = self.value(value);
        match self.ops[value.0 as usize] {
            Op::Integer(number) => self.integer(fold::extend(ty, number)),
            Op::Compute(Expression::Extend(from, _) | Expression::Load(from, _)) if from == ty => value,
            Op::Compute(Expression::Integer(_, Width::Word, ..)) if ty == Type::U32 => value,
            _ if self.unextended(value) != value => self.extend(ty, self.unextended(value)),
            _ => self.compute(Expression::Extend(ty, value)),
        }
    }

    /// A value that equals a low word, and is never taken for the same one or for a constant.
    pub fn copy_word(&mut self, value: Value) -> Value {
        self.compute_anew(Expression::Extend(Type::U32, value))
    }

    pub fn compare(&mut self, test: Test, width: Width, a: impl IntoValue, b: impl IntoValue) -> Condition {
        Condition::Compare(test, width, self.value(a), self.value(b))
    }

    /// Whether two words, or two vectors, have a set bit in common.
    pub fn overlap(&mut self, a: impl IntoValue, b: impl IntoValue) -> Condition {
        let (a, b) = (self.value(a), self.value(b));
        // A mask of all ones changes nothing, and would have to be fetched.
        let b =
            if matches!(self.ops[b.0 as usize], Op::Vector(lanes) if lanes == [u32::MAX; 4]) { a } else { b };
        Condition::Overlap { class: self.classes[a.0 as usize], a, b, is_so: true }
    }

    pub fn holds(&mut self, ty: Type, address: Address, value: impl IntoValue) -> Condition {
        Condition::Holds { address, ty, value: self.value(value), mask: u32::MAX, is_so: true }
    }

    /// Whether it holds, if that is known already.
    fn decide(&self, condition: Condition) -> Option<bool> {
        let Condition::Compare(test, width, a, b) = condition else { return None };
        Some(fold::compare(test, width, self.constant(a)?, self.constant(b)?))
    }

    pub fn flag(&mut self, condition: Condition) -> Value {
        match self.decide(condition) {
            Some(holds) => self.integer(holds.into()),
            None => self.compute_anew(Expression::Flag(condition)),
        }
    }

    pub fn select(&mut self, condition: Condition, then: impl IntoValue, or_else: impl IntoValue) -> Value {
        let (then, or_else) = (self.value(then), self.value(or_else));
        match self.decide(condition) {
            Some(true) => then,
            Some(false) => or_else,
            None => self.compute_anew(Expression::Select(condition, then, or_else)),
        }
    }

    pub fn unary(&mut self, op: UnaryOp, a: impl IntoValue) -> Value {
        use UnaryOp::*;
        let a = self.value(a);
        match (op, &self.ops[a.0 as usize]) {
            (Copy, _) => self.compute_anew(Expression::Unary(op, a)),
            (ShiftLeft(_, 0) | ShiftRight(_, 0) | ShiftRightSigned(_, 0) | Shuffle([0, 1, 2, 3]), _) => a,
            (Shuffle(order), &Op::Vector(lanes)) => self.vector(order.map(|lane| lanes[usize::from(lane)])),
            _ => self.compute(Expression::Unary(op, a)),
        }
    }

    pub fn binary(&mut self, op: VectorOp, a: impl IntoValue, b: impl IntoValue) -> Value {
        let (a, b) = (self.value(a), self.value(b));
        match (op, &self.ops[a.0 as usize], &self.ops[b.0 as usize]) {
            (VectorOp::Blend(0), ..)
            | (VectorOp::Or, _, Op::Vector([0, 0, 0, 0]))
            | (VectorOp::And, _, Op::Vector([u32::MAX, u32::MAX, u32::MAX, u32::MAX])) => a,
            (VectorOp::Blend(0b1111), ..) => b,
            (VectorOp::And, &Op::Vector(a), &Op::Vector(b)) => {
                self.vector(std::array::from_fn(|i| a[i] & b[i]))
            }
            (VectorOp::Or, &Op::Vector(a), &Op::Vector(b)) => {
                self.vector(std::array::from_fn(|i| a[i] | b[i]))
            }
            _ => self.compute(Expression::Binary(op, a, b)),
        }
    }

    pub fn ternary(&mut self, op: TernaryOp, a: Value, b: Value, c: Value) -> Value {
        self.compute(Expression::Ternary(op, a, b, c))
    }

    pub fn transfer(&mut self, transfer: Transfer, a: impl IntoValue) -> Value {
        let a = self.value(a);
        match (transfer, &self.ops[a.0 as usize]) {
            (Transfer::Extract(Width::Word, lane), &Op::Vector(lanes)) => {
                self.value(lanes[usize::from(lane)])
            }
            _ => self.compute(Expression::Transfer(transfer, a)),
        }
    }

    /// A vector's lowest word.
    pub fn low_word(&mut self, vector: impl IntoValue) -> Value {
        self.transfer(Transfer::Extract(Width::Word, 0), vector)
    }

    pub fn insert(&mut self, half: u8, vector: Value, doubleword: Value) -> Value {
        self.compute(Expression::Insert(half, vector, doubleword))
    }
}

/// Variables and memory.
impl Builder {
    fn id(&mut self, variable: Variable) -> VariableId {
        let id = *self.variable_ids.entry(variable).or_insert_with(|| {
            self.variables.push(variable);
            VariableId(self.variables.len() as u32 - 1)
        });
        self.known.resize(self.variables.len(), None);
        id
    }

    pub fn get(&mut self, variable: Variable) -> Value {
        let id = self.id(variable);
        let known = self.known[id.0 as usize];
        let value = known.unwrap_or_else(|| self.push(Op::Get(id), variable.ty.class()));
        self.known[id.0 as usize] = Some(value);
        value
    }

    pub fn set(&mut self, variable: Variable, value: impl IntoValue) {
        let id = self.id(variable);
        let value = self.value(value);
        debug_assert_eq!(self.classes[value.0 as usize], variable.ty.class());
        match (self.known[id.0 as usize].replace(value), &mut self.section) {
            (Some(old), _) if old == value => {}
            (_, Some(section)) => section.sets.push((id, value)),
            (_, None) => self.effect(Op::Set(id, value)),
        }
    }

    /// Nothing will read what `variable` holds now, so its home need not be brought up to date.
    pub fn discard(&mut self, variable: Variable) {
        let id = self.id(variable);
        self.known[id.0 as usize] = None;
        self.effect(Op::Discard(id));
    }

    pub fn flush(&mut self) {
        self.effect(Op::Flush);
    }

    fn start_afresh(&mut self) {
        self.known.fill(None);
        self.horizon = self.ops.len();
    }

    pub fn load(&mut self, ty: Type, address: Address) -> Value {
        self.compute_anew(Expression::Load(ty, address))
    }

    pub fn store(&mut self, ty: Type, address: Address, value: impl IntoValue) {
        let value = self.value(value);
        self.effect(Op::Store(ty, address, value));
    }

    pub fn prefetch(&mut self, address: Address) {
        self.effect(Op::Prefetch(address));
    }

    pub fn advance_clock(&mut self, step: impl IntoValue) {
        let step = self.value(step);
        self.effect(Op::AdvanceClock(step));
    }

    pub fn store_clock(&mut self, address: Address) {
        self.effect(Op::StoreClock(address));
    }
}

/// Calls and guards.
impl Builder {
    pub fn call(&mut self, call: Call) -> Value {
        if call.is_guard {
            self.note_guard();
        }
        let class = call.otherwise.map_or(Class::Integer, |value| self.classes[value.0 as usize]);
        self.push(Op::Call(Box::new(call)), class)
    }

    /// Runs a fallback with no guard before it: for an instruction that has no code of its own.
    pub fn fall_back(&mut self, Fallback { routine, argument, .. }: Fallback) {
        self.flush();
        let argument = Some(self.integer(argument));
        let status = self.call(Call { argument, ..Call::to(routine) });
        let ends = self.compare(Test::Less, Width::Double, status, 0);
        self.leave_if(ends);
        self.effect(Op::Forget);
        self.start_afresh();
    }

    /// Starts the code that one fallback stands for. No store or other effect may come before its last guard.
    pub fn begin_section(&mut self) {
        self.section = Some(Section::default());
    }

    fn note_guard(&mut self) {
        self.section.as_mut().expect("a guard is in a section").has_guard = true;
    }

    /// Gives up on the section if `condition` holds.
    pub fn give_up_if(&mut self, condition: Condition) {
        if self.decide(condition) != Some(false) {
            self.note_guard();
            self.effect(Op::Guard(condition));
        }
    }

    /// Asks for the fallback only if the section has a guard.
    pub fn end_section(&mut self, fallback: impl FnOnce() -> Fallback) {
        let Section { has_guard, sets } = self.section.take().expect("a section has begun");
        for (variable, value) in sets {
            self.effect(Op::Set(variable, value));
        }
        if has_guard {
            self.effect(Op::Rejoin(fallback()));
            self.horizon = self.ops.len();
        }
    }

    /// In a routine, before anything else.
    pub fn argument(&mut self) -> Value {
        self.push(Op::Argument, Class::Integer)
    }

    /// In a routine, before any call of its own.
    pub fn vector_arguments<const N: usize>(&mut self) -> [Value; N] {
        std::array::from_fn(|index| self.load(Type::Vector, Frame::vector(index)))
    }

    /// Ends a routine.
    pub fn give(&mut self, result: impl IntoValue) {
        let mut result = self.value(result);
        if self.classes[result.0 as usize] == Class::Vector {
            self.store(Type::Vector, Frame::vector(0), result);
            result = self.integer(0);
        }
        self.effect(Op::Return(result));
    }
}

/// The flow of control. The line of code must end, by a jump or the like, before an arm ends or a label is entered.
impl Builder {
    pub fn label(&mut self) -> Label {
        self.labels += 1;
        Label(self.labels - 1)
    }

    /// A jump from hot code to an earlier label is taken to close a loop.
    pub fn enter(&mut self, label: Label, heat: Heat) {
        self.effect(Op::Enter(label, heat));
        self.start_afresh();
    }

    pub fn begin_arm(&mut self, condition: Condition, heat: Heat) -> Arm {
        self.effect(Op::BeginArm(condition, heat));
        Arm { start: self.ops.len(), known: self.known.clone(), horizon: self.horizon }
    }

    pub fn end_arm(&mut self, Arm { start, known, horizon }: Arm) {
        for op in &self.ops[start..] {
            if let Op::Compute(expression) = op {
                self.expressions.remove(expression);
            }
        }
        self.effect(Op::EndArm);
        self.known = known;
        self.horizon = horizon;
    }

    pub fn arm(&mut self, condition: Condition, heat: Heat, build: impl FnOnce(&mut Self)) {
        let arm = self.begin_arm(condition, heat);
        build(self);
        self.end_arm(arm);
    }

    pub fn jump(&mut self, label: Label) {
        self.effect(Op::Jump(label));
    }

    pub fn leave(&mut self) {
        self.effect(Op::Leave);
    }

    pub fn leave_if(&mut self, condition: Condition) {
        self.effect(Op::LeaveIf(condition));
    }

    pub fn goto(&mut self, code: Value) {
        self.effect(Op::Goto(code));
    }

    /// Goes to `code` as the host calls a function, so that the host predicts the way back. If calls are nested too
    /// deeply, it ends the run instead.
    pub fn goto_and_return(&mut self, code: Value, key: u32) {
        self.effect(Op::GotoAndReturn(code, key));
        self.start_afresh();
    }

    /// The key [`NO_CALLER`](super::backend::NO_CALLER) may end the run.
    pub fn return_to_caller(&mut self, key: Value) {
        self.effect(Op::ReturnToCaller(key));
    }

    pub(super) fn finish(self) -> Function {
        Function { ops: self.ops, classes: self.classes, variables: self.variables, labels: self.labels }
    }
}
