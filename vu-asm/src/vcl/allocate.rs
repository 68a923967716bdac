//! Gives each variable a register. Two floats may share one if they never need the same field at once.

use std::collections::{BTreeMap, BTreeSet};

use ps2_hw::vu::Fields;

use super::code::{Bundle, Pressure};
use super::flow::{Live, Liveness};
use super::op::{Class, Op, Var};
use super::{Plan, Program};
use crate::diagnostic::Fault;

/// The register of each variable.
pub struct Registers(BTreeMap<Var, u8>);

impl Registers {
    pub fn of(&self, var: Var) -> u8 {
        self.0.get(&var).copied().unwrap_or(var.number().unwrap_or(0) as u8)
    }
}

/// For each variable, those that cannot share its register.
fn conflicts(program: &Program, plans: &[Plan], liveness: &Liveness) -> BTreeMap<Var, BTreeSet<Var>> {
    let mut conflicts: BTreeMap<Var, BTreeSet<Var>> = BTreeMap::new();
    // Fields that are read though never written stay private, or another variable's writes could stall the
    // reader.
    let mut padding = Live::default();
    for op in plans.iter().flat_map(|plan| plan.code.bundles()).flat_map(Bundle::ops) {
        op.vars.iter().flatten().for_each(|&var| _ = conflicts.entry(var).or_default());
        op.operands(false).for_each(|touch| {
            padding.add(touch.var, touch.fields & op.undefined[touch.operand.unwrap_or(0)])
        });
    }
    let mut separate = |a: Var, b: Var| {
        if a != b && a.class() == b.class() {
            conflicts.entry(a).or_default().insert(b);
            conflicts.entry(b).or_default().insert(a);
        }
    };
    let padded = |var, fields: Fields| fields | padding.fields(var);
    for (index, plan) in plans.iter().enumerate() {
        plan.code.walk_back(&program.setting(index, liveness), |bundle, live| {
            for touch in bundle.ops().flat_map(|op| op.operands(true)) {
                let written = padded(touch.var, touch.fields);
                let others = live.iter().filter(|&(var, fields)| written.intersects(padded(var, fields)));
                others.for_each(|(var, _)| separate(touch.var, var));
            }
            if let [a, b] = bundle.ops().filter_map(Op::float_result).collect::<Vec<_>>()[..] {
                separate(a, b);
            }
        });
    }
    conflicts
}

/// Colours the most constrained variable first. One that finds no register goes earlier in the next try.
pub fn colour(program: &Program, plans: &[Plan], liveness: &Liveness) -> Result<Registers, Var> {
    const TRIES: usize = 16;
    let conflicts = conflicts(program, plans, liveness);
    let vars: Vec<Var> = conflicts.keys().copied().filter(|var| var.is_named()).collect();
    let position = |var| vars.binary_search(var).ok();
    let neighbours: Vec<Vec<usize>> =
        vars.iter().map(|var| conflicts[var].iter().filter_map(position).collect()).collect();
    let allowed = vars.iter().map(|var| {
        let fixed =
            conflicts[var].iter().filter(|other| !other.is_named()).filter_map(|other| other.number());
        fixed.fold(program.pool[var.class().unwrap_or(Class::Float) as usize], |free, number| {
            free & !(1 << number)
        })
    });
    let allowed: Vec<u32> = allowed.collect();

    let mut failures = vec![0; vars.len()];
    let mut stuck = Var::Acc;
    'tries: for _ in 0..TRIES {
        let (mut free, mut registers) = (allowed.clone(), BTreeMap::new());
        let mut left: Vec<usize> = (0..vars.len()).collect();
        let choices = |free: &[u32], index: usize| {
            (free[index].count_ones() as i32 - failures[index], usize::MAX - neighbours[index].len())
        };
        while let Some(at) = (0..left.len()).min_by_key(|&at| choices(&free, left[at])) {
            let index = left.swap_remove(at);
            if free[index] == 0 {
                stuck = vars[index];
                failures[index] += 3;
                continue 'tries;
            }
            let register = free[index].trailing_zeros();
            registers.insert(vars[index], register as u8);
            neighbours[index].iter().for_each(|&other| free[other] &= !(1 << register));
        }
        return Ok(Registers(registers));
    }
    Err(stuck)
}

/// Says where the most registers of `stuck`'s class are needed, and for what.
pub fn shortage(program: &Program, plans: &[Plan], liveness: &Liveness, stuck: Var) -> Fault {
    let class = stuck.class().unwrap_or(Class::Float);
    let mut worst = None;
    for (index, plan) in plans.iter().enumerate() {
        plan.code.walk_back(&program.setting(index, liveness), |bundle, live| {
            let needed = Pressure::of(live)[class];
            let writer =
                bundle.ops().find(|op| op.operands(true).any(|touch| touch.var.class() == Some(class)));
            if let Some(op) = writer.filter(|_| worst.as_ref().is_none_or(|&(most, _, _)| needed > most)) {
                worst = Some((needed, op.line.clone(), live.clone()));
            }
        });
    }
    let kind = if class == Class::Float { "floating-point" } else { "integer" };
    let fault = Fault::new(format!("out of {kind} registers"))
        .hint("keep some of them in memory, or compute them nearer to where they are used");
    let Some((needed, line, live)) = worst else { return fault };
    let name = |(var, fields): (Var, Fields)| match fields == var.whole() {
        true => program.names.of(var).to_string(),
        false => format!("{}[{fields}]", program.names.of(var)),
    };
    let mut names: Vec<_> = live.iter().filter(|(var, _)| var.class() == Some(class)).map(name).collect();
    names.sort();
    let available = Pressure::available(program.pool)[class];
    let why = match needed > available {
        true => format!("{needed} are needed here, and there are {available}"),
        false => format!(
            "there are {available}, and none is free for the whole life of `{}`",
            program.names.of(stuck)
        ),
    };
    fault.on(&line).note(why).note(format!("live here: {}", names.join(", ")))
}
