//! From scheduled blocks to pairs and labels.

use ps2_hw::vu::{Lower, Pair, Upper, VfReg, ViReg};

use super::allocate::Registers;
use super::code::Bundle;
use super::flow::{Live, Liveness};
use super::op::{Op, Var};
use super::{Plan, Program};
use crate::assemble::{Holding, SourcePair};
use crate::expr::Expr;
use crate::map::Register;
use crate::source::Line;
use crate::syntax::{self, Constant, Half};
use crate::timing::Pipeline;

pub enum Item {
    Label(String, Line),
    Pair(SourcePair),
}

pub struct Scheduled(pub Vec<Item>);

impl Scheduled {
    pub fn pairs(&self) -> usize {
        self.0.iter().filter(|item| matches!(item, Item::Pair(_))).count()
    }
}

pub fn program(program: &Program, plans: &[Plan], liveness: &Liveness, registers: &Registers) -> Scheduled {
    let encode_block = |(index, plan): (usize, &Plan)| {
        let mut pairs = Vec::new();
        plan.code.walk_back(&program.setting(index, liveness), |bundle, live| {
            pairs.push(SourcePair {
                holdings: holdings(program, registers, bundle, live),
                ..encode(bundle, registers)
            });
        });
        if let (Some((_, line)), Some(last_but_one)) = (&program.blocks[index].stop, pairs.get_mut(1)) {
            last_but_one.pair.upper.set_e(true);
            last_but_one.lines[Half::Upper as usize].get_or_insert(line.clone());
        }
        pairs.into_iter().rev().collect()
    };
    let blocks: Vec<Vec<SourcePair>> = plans.iter().enumerate().map(encode_block).collect();
    let arrivals = arrivals(program, plans, &blocks);

    let mut items = Vec::new();
    for (((block, plan), mut pairs), arrival) in program.blocks.iter().zip(plans).zip(blocks).zip(arrivals) {
        items.extend(block.labels.iter().map(|(name, line)| Item::Label(name.clone(), line.clone())));
        let exact = if plan.code.is_exact { plan.code.entry.len() + plan.code.kernel.len() } else { 0 };
        let lead_in = (0..=u8::MAX).find(|&nops| is_safe(arrival.clone(), nops, &pairs, exact));
        let lead_in = lead_in.expect("a block that follows an idle pipeline is safe");
        let nop = || SourcePair { holdings: pairs[0].holdings.clone(), ..SourcePair::new(Pair::NOP) };
        items.extend((0..lead_in).map(|_| Item::Pair(nop())));
        let (entry, kernel) = (plan.code.entry.len(), plan.code.kernel.len());
        if let Some((name, line)) =
            block.labels.last().filter(|_| kernel > 0 && entry + usize::from(lead_in) > 0)
        {
            let name = format!("{name}.kernel");
            pairs[entry + kernel - 2].constant = Some((Constant::Branch, Expr::symbol(&name)));
            items.extend(pairs.drain(..entry).map(Item::Pair));
            items.push(Item::Label(name, line.clone()));
        }
        items.extend(pairs.into_iter().map(Item::Pair));
    }
    Scheduled(items)
}

fn encode(bundle: &Bundle, registers: &Registers) -> SourcePair {
    let word = |op: &Op| op.slots().fold(op.word, |word, (slot, var)| word | slot.encode(registers.of(var)));
    let (upper, lower) = (bundle[Half::Upper].as_ref(), bundle[Half::Lower].as_ref());
    let is_loi = lower.is_some_and(|op| syntax::is_loi(op.row));
    let pair = Pair {
        upper: upper.map_or(Upper::NOP, |op| Upper::from_bits(word(op))).with_i(is_loi),
        lower: lower.map_or(Lower::NOP, |op| Lower::from_bits(word(op))),
    };
    let kind = |op: &Op| {
        if op.is_branch() { Constant::Branch } else { Constant::Immediate(ps2_hw::vu::Immediate::Imm15) }
    };
    SourcePair {
        constant: lower.and_then(|op| Some((kind(op), op.symbol.clone()?))),
        lines: [upper, lower].map(|op| op.map(|op| op.line.clone())),
        ..SourcePair::new(pair)
    }
}

/// The names that are in registers when the pair issues, or that it writes.
fn holdings(program: &Program, registers: &Registers, bundle: &Bundle, live: &Live) -> Vec<Holding> {
    let mut live = live.clone();
    bundle.ops().flat_map(Op::reads).for_each(|touch| live.add(touch.var, touch.fields));
    let holding = |(var, fields)| {
        let register = match var {
            Var::Vf(_) => Register::Vf(VfReg::from_bits(registers.of(var)), fields),
            _ => Register::Vi(ViReg::from_bits(registers.of(var))),
        };
        Holding { name: program.names.of(var), register }
    };
    live.iter().filter(|(var, _)| var.is_named()).map(holding).collect()
}

/// The most that can still be under way on entry to each block. Stalls are not counted on: they only help.
fn arrivals(program: &Program, plans: &[Plan], blocks: &[Vec<SourcePair>]) -> Vec<Pipeline> {
    let mut arrivals = vec![Pipeline::default(); blocks.len()];
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for (index, block) in program.blocks.iter().enumerate().filter(|(_, block)| block.stop.is_none()) {
            let mut pipeline = arrivals[index].clone();
            blocks[index].iter().for_each(|pair| pipeline.issue(pair.pair));
            for &next in &block.successors {
                // A pipelined loop goes round without passing its entry, and its kernel is made to fit itself.
                let skips_entry = next == index && !plans[index].code.kernel.is_empty();
                changed |= !skips_entry && arrivals[next].merge(&pipeline);
            }
        }
    }
    arrivals
}

/// Whether `pairs` do what they should after `nops` empty ones. The first `exact` of them must not stall.
fn is_safe(mut pipeline: Pipeline, nops: u8, pairs: &[SourcePair], exact: usize) -> bool {
    (0..nops).for_each(|_| pipeline.issue(Pair::NOP));
    let mut from_before = pipeline.clone();
    pairs.iter().enumerate().all(|(index, &SourcePair { pair, .. })| {
        let is_wrong = pipeline.stale_branch_operand(pair).is_some()
            || from_before.overtakes_load(pair)
            || index < exact && pipeline.stall(pair).is_some();
        pipeline.issue(pair);
        from_before.issue(Pair::NOP);
        !is_wrong
    })
}
