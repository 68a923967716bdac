//! What the allocator needs to know of a function: which ops are dead, where its loops are, when each value and
//! variable is next wanted, and which vectors are wanted only for their lowest word.
//!
//! A *position* is an op's index. Arms lie in line, so a use in one counts as soon after the arm's start.

use std::cell::Cell;
use std::ops::Range;

use super::ir::{Function, Heat, Label, Op, Span, Type, Value, VariableId};

/// A use of a value, and the index of its next one.
#[derive(Clone, Copy)]
struct Use {
    position: usize,
    next: Option<usize>,
}

#[derive(Clone, Copy)]
pub(super) struct Access {
    pub position: usize,
    /// It is a get. Any other access replaces what the variable holds.
    pub reads: bool,
}

pub(super) struct Loop {
    pub header: Label,
    pub positions: Range<usize>,
    /// It goes through a call that leaves nothing in host registers.
    pub forgets: bool,
}

pub(super) struct Analysis {
    /// By position.
    pub is_dead: Vec<bool>,
    next_barrier: Vec<usize>,
    /// By value: the variable that it, or what is made of it, ends in.
    pub destinations: Vec<Option<VariableId>>,
    /// By value: how much of it is read, if it is a vector.
    pub wanted: Vec<Span>,
    /// By value: its last use, and the earliest that has not been passed.
    last_uses: Vec<usize>,
    first_uses: Vec<Cell<Option<usize>>>,
    uses: Vec<Use>,
    /// By variable, in order. Those on the way out of the function are left out.
    accesses: Vec<Vec<Access>>,
    /// By label.
    pub label_positions: Vec<usize>,
    pub loops: Vec<Loop>,
}

impl Analysis {
    pub fn of(function: &Function) -> Self {
        let count = function.ops.len();
        let mut analysis = Self {
            is_dead: vec![false; count],
            next_barrier: vec![count; count],
            destinations: vec![None; count],
            wanted: vec![Span::Scalar; count],
            last_uses: vec![0; count],
            first_uses: vec![Cell::new(None); count],
            uses: Vec::with_capacity(2 * count),
            accesses: vec![Vec::new(); function.variables.len()],
            label_positions: vec![usize::MAX; function.labels],
            loops: Vec::new(),
        };
        let forgetting = analysis.walk_backwards(function);
        analysis.find_loops(function, &forgetting);
        analysis
    }

    /// Returns the positions at which all is forgotten.
    fn walk_backwards(&mut self, Function { ops, classes, variables, .. }: &Function) -> Vec<usize> {
        let mut barrier = ops.len();
        // By variable: the barrier before which it is known to be replaced.
        let mut replaced_before = vec![None; variables.len()];
        // For each open arm, whether it leaves the function.
        let mut arms = Vec::new();
        let mut forgetting = Vec::new();
        for (position, op) in ops.iter().enumerate().rev() {
            if op.is_barrier() {
                barrier = position;
            }
            self.next_barrier[position] = barrier;
            self.is_dead[position] = match *op {
                Op::Integer(_) | Op::Vector(_) => true,
                Op::Compute(_) | Op::Get(_) => self.last_uses[position] == 0,
                Op::Set(variable, _) => replaced_before[variable.0 as usize] == Some(barrier),
                _ => false,
            };
            if self.is_dead[position] {
                continue;
            }
            let is_on_way_out = arms.last() == Some(&true);
            match *op {
                Op::Get(variable) | Op::Set(variable, _) | Op::Discard(variable) => {
                    let reads = matches!(op, Op::Get(_));
                    replaced_before[variable.0 as usize] = (!reads).then_some(barrier);
                    if !is_on_way_out {
                        self.accesses[variable.0 as usize].push(Access { position, reads });
                    }
                }
                Op::Forget | Op::GotoAndReturn(..) if !is_on_way_out => forgetting.push(position),
                Op::EndArm => arms.push(!matches!(ops[position - 1], Op::Jump(_))),
                Op::BeginArm(..) => _ = arms.pop(),
                Op::Enter(label, _) => self.label_positions[label.0] = position,
                _ => {}
            }

            let mut destination = match *op {
                Op::Set(variable, _) if !is_on_way_out => Some(variable),
                _ => self.destinations[position],
            };
            let span = match *op {
                Op::Compute(expression) => expression.span(self.wanted[position]),
                Op::Set(variable, _) if variables[variable.0 as usize].ty == Type::Float => Span::Scalar,
                Op::Store(Type::Float, ..) => Span::Scalar,
                _ => Span::Vector,
            };
            op.for_each_operand(|Value(value)| {
                let value = value as usize;
                self.wanted[value] = self.wanted[value].max(span);
                // Only the first operand is likely to share the result's register, and only if it ends here.
                let passes_on = self.last_uses[value] == 0 && classes[value] == classes[position];
                if let Some(variable) = destination.take().filter(|_| passes_on || matches!(op, Op::Set(..)))
                {
                    self.destinations[value] = Some(variable);
                }
                self.last_uses[value] = self.last_uses[value].max(position);
                let next = self.first_uses[value].replace(Some(self.uses.len()));
                self.uses.push(Use { position, next });
            });
        }
        self.accesses.iter_mut().for_each(|accesses| accesses.reverse());
        forgetting
    }

    fn find_loops(&mut self, function: &Function, forgetting: &[usize]) {
        let mut heat = Heat::Hot;
        for (position, op) in function.ops.iter().enumerate() {
            match *op {
                Op::Enter(_, entered) => heat = entered,
                Op::Jump(header) if heat == Heat::Hot && self.label_positions[header.0] < position => {
                    let positions = self.label_positions[header.0]..position;
                    let forgets = forgetting.iter().any(|position| positions.contains(position));
                    self.loops.retain(|other| other.header != header);
                    self.loops.push(Loop { header, positions, forgets });
                }
                _ => {}
            }
        }
        self.loops.sort_by_key(|found| found.positions.len());
    }

    /// Whether `value` is used at `position` or later.
    pub fn is_used_from(&self, value: Value, position: usize) -> bool {
        self.last_uses.get(value.0 as usize).is_some_and(|&last| last >= position)
    }

    /// The first use at `position` or later. That must be no less than it was in the last call.
    pub fn next_use(&self, value: Value, position: usize) -> Option<usize> {
        let first = self.first_uses.get(value.0 as usize)?;
        while self.uses[first.get()?].position < position {
            first.set(self.uses[first.get()?].next);
        }
        Some(self.uses[first.get()?].position)
    }

    pub fn accesses_in(&self, variable: VariableId, positions: Range<usize>) -> &[Access] {
        let all = &self.accesses[variable.0 as usize];
        let [start, end] = [positions.start, positions.end]
            .map(|bound| all.partition_point(|access| access.position < bound));
        &all[start..end.max(start)]
    }

    /// The access that is likely to come first after `position`. One in a loop's next iteration is given the position
    /// that it would have if the loop were unrolled.
    pub fn next_access(&self, variable: VariableId, position: usize) -> Option<Access> {
        let later = self.accesses_in(variable, position + 1..usize::MAX).first().copied();
        for Loop { positions, .. } in self.loops.iter().filter(|found| found.positions.contains(&position)) {
            if later.is_some_and(|access| access.position < positions.end) {
                break;
            }
            if let Some(&access) = self.accesses_in(variable, positions.clone()).first() {
                return Some(Access { position: access.position + positions.len(), ..access });
            }
        }
        later
    }

    /// Whether it is certain that what `variable` holds after `position` is replaced before anything can see it.
    pub fn is_replaced_after(&self, variable: VariableId, position: usize) -> bool {
        let barrier = self.next_barrier.get(position + 1).copied().unwrap_or(position);
        self.accesses_in(variable, position + 1..barrier).first().is_some_and(|access| !access.reads)
    }
}
