//! Register allocation, which walks through a function once and has a back end emit each op.
//!
//! Setting a variable emits nothing: it *binds* the variable to a value, and the binding is *dirty* until the value is
//! stored to the variable's home. When registers run out, what is needed last is evicted ([`registers`]). At a label,
//! some variables are *pinned* to registers, and each jump there makes that so ([`edges`]). Rare paths go out of line
//! ([`calls`]).

mod calls;
mod edges;
mod registers;

use self::edges::Pin;
use self::registers::State;
use super::analysis::Analysis;
use super::backend::{Backend, Operand, Register, RegisterSet};
use super::code::{Code, Mark, PieceId, Target};
use super::ir::{Class, Condition, Form, Function, Heat, Label, Native, Op, Type, Value};
use super::runtime::Pool;

/// What a function is compiled for.
pub(super) struct Surroundings<'a> {
    pub backend: &'static dyn Backend,
    pub pool: &'a mut Pool,
    /// The code that ends a run.
    pub leave: Native,
    /// Where its own code is to go.
    pub origin: Native,
    pub is_routine: bool,
}

struct Allocator<'a> {
    function: &'a Function,
    analysis: &'a Analysis,
    backend: &'static dyn Backend,
    pool: &'a mut Pool,
    code: Code,
    position: usize,
    state: State,
    /// The registers that the present op has been given.
    locked: RegisterSet,
    used: RegisterSet,
    /// The slots or the pool have run out.
    has_overflowed: bool,
    is_routine: bool,

    /// By label.
    marks: Vec<Mark>,
    pins: Vec<Option<Vec<Pin>>>,
    /// Those of the loop that was entered last.
    loop_pins: Vec<Pin>,
    /// The constants that the present label has in registers, and that the jump back to it will want there again.
    loop_constants: Vec<(Register, Value)>,
    /// For each open arm, where to go on after it.
    arms: Vec<(PieceId, State)>,
    /// The present section's guards, with the state at each.
    guards: Vec<(Mark, State)>,
    /// Where calls that are seldom made go, and fallbacks.
    rare_calls: PieceId,
    fallbacks: PieceId,
    /// The end of a run, or of a routine.
    exit: Mark,
}

/// The function's code, and the address of each of `entries`. `None` if it needs more room for data than there is.
pub(super) fn compile(
    function: &Function,
    entries: &[Label],
    Surroundings { backend, pool, leave, origin, is_routine }: Surroundings,
) -> Option<(Vec<u8>, Vec<Native>)> {
    let mut code = Code::default();
    let [rare_calls, fallbacks, prologue] = [Heat::Warm, Heat::Cold, Heat::Hot].map(|heat| {
        let start = code.mark();
        code.begin(start, heat)
    });
    let [body, exit] = [code.mark(), code.mark()];
    code.go_on_at(body);
    code.begin(body, Heat::Hot);
    let mut allocator = Allocator {
        function,
        analysis: &Analysis::of(function),
        backend,
        pool,
        marks: (0..function.labels).map(|_| code.mark()).collect(),
        code,
        position: 0,
        state: State::default(),
        locked: RegisterSet::default(),
        used: RegisterSet::default(),
        has_overflowed: false,
        is_routine,
        pins: vec![None; function.labels],
        loop_pins: Vec::new(),
        loop_constants: Vec::new(),
        arms: Vec::new(),
        guards: Vec::new(),
        rare_calls,
        fallbacks,
        exit,
    };
    allocator.walk();

    let Allocator { mut code, used, has_overflowed, marks, .. } = allocator;
    code.begin(exit, Heat::Hot);
    if is_routine {
        backend.end_routine(&mut code, used);
        code.switch_to(prologue);
        backend.begin_routine(&mut code, used);
    } else {
        backend.jump(&mut code, Target::Native(leave));
    }
    let entries: Vec<_> = entries.iter().map(|label| marks[label.0]).collect();
    (!has_overflowed).then(|| code.finish(backend, prologue, origin, &entries))
}

impl Allocator<'_> {
    fn walk(&mut self) {
        for (position, op) in self.function.ops.iter().enumerate() {
            if !self.analysis.is_dead[position] {
                self.position = position;
                self.locked = RegisterSet::default();
                self.emit(op);
                op.for_each_operand(|operand| self.release(operand));
                self.release(self.result());
            }
        }
    }

    fn result(&self) -> Value {
        Value(self.position as u32)
    }

    fn emit(&mut self, op: &Op) {
        let backend = self.backend;
        match *op {
            Op::Integer(_) | Op::Vector(_) => {}
            Op::Argument => {
                let target = self.define(None);
                backend.copy(&mut self.code, target, Operand::Register(backend.scratch(Class::Integer)));
            }
            Op::Compute(expression) => {
                let expression = expression.map(&mut |value, form| self.operand(value, form));
                let target = self.define(self.operand_to_overwrite(expression));
                let span = expression.span(self.analysis.wanted[self.position]);
                backend.compute(&mut self.code, target, expression, span);
            }

            Op::Get(variable) => self.get(variable),
            Op::Set(variable, value) => self.set(variable, value),
            Op::Discard(variable) => self.unbind(variable),
            Op::Flush => self.flush(),
            Op::Forget => self.state = State::default(),

            Op::Store(ty, address, value) => {
                let address = address.map(&mut |value, form| self.operand(value, form));
                let form = if ty.class() == Class::Integer { Form::Any } else { Form::Register };
                let value = self.operand(value, form);
                backend.store(&mut self.code, ty, address, value);
            }
            Op::Prefetch(address) => {
                let address = address.map(&mut |value, form| self.operand(value, form));
                backend.prefetch(&mut self.code, address);
            }
            Op::AdvanceClock(step) => {
                let step = self.operand(step, Form::Any);
                backend.advance_clock(&mut self.code, step);
            }
            Op::StoreClock(address) => {
                let address = address.map(&mut |value, form| self.operand(value, form));
                backend.store(&mut self.code, Type::U64, address, Operand::Register(backend.clock()));
            }
            Op::Call(ref call) => self.call(call),

            Op::Guard(condition) => {
                let failed = self.branch(condition);
                self.guards.push((failed, self.state.clone()));
            }
            Op::Rejoin(fallback) => self.rejoin(fallback),
            Op::BeginArm(condition, heat) => {
                let start = self.branch(condition);
                self.arms.push((self.code.here().0, self.state.clone()));
                self.code.begin(start, heat);
            }
            Op::EndArm => {
                let (piece, state) = self.arms.pop().expect("an arm has begun");
                self.code.switch_to(piece);
                self.state = state;
            }
            Op::Enter(label, heat) => self.enter(label, heat),
            Op::Jump(label) => self.jump(label),

            Op::Leave => {
                self.flush();
                self.code.go_on_at(self.exit);
            }
            Op::LeaveIf(condition) => {
                self.flush();
                let condition = self.condition(condition);
                backend.branch(&mut self.code, condition, self.exit);
            }
            Op::Goto(code) => {
                let code = self.flush_and_fetch(code, Form::Any);
                backend.goto(&mut self.code, code);
            }
            Op::GotoAndReturn(code, key) => {
                let code = self.flush_and_fetch(code, Form::Any);
                backend.goto_and_return(&mut self.code, code, key, self.exit);
                self.state = State::default();
            }
            Op::ReturnToCaller(key) => {
                let key = self.flush_and_fetch(key, Form::Register).register();
                backend.return_to_caller(&mut self.code, key);
            }
            Op::Return(result) => {
                let result = self.operand(result, Form::Any);
                backend.copy(&mut self.code, backend.scratch(Class::Integer), result);
                self.code.go_on_at(self.exit);
            }
        }
    }

    fn flush_and_fetch(&mut self, value: Value, form: Form) -> Operand {
        self.flush();
        self.operand(value, form)
    }

    fn condition(&mut self, condition: Condition) -> Condition<Operand> {
        condition.map(&mut |value, form| self.operand(value, form))
    }

    /// Returns the mark that it goes to if `condition` holds.
    fn branch(&mut self, condition: Condition) -> Mark {
        let target = self.code.mark();
        let condition = self.condition(condition);
        self.backend.branch(&mut self.code, condition, target);
        target
    }
}
