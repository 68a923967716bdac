//! The EE's time by function and by source line.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use emu_core::Cycles;
use emu_core::profile::{InstructionCost, Profile, Unit};

use super::{Analysis, Table, number, percent};
use crate::names::Names;

#[derive(Clone, Copy, Default)]
pub struct Cost {
    pub busy: Cycles,
    waiting: Cycles,
    calls: u64,
    instruction_misses: u64,
    data_misses: u64,
}

impl Cost {
    fn add(&mut self, instruction: &InstructionCost) {
        self.busy += instruction.busy;
        self.waiting += instruction.waiting;
        self.calls += instruction.calls;
        self.instruction_misses += instruction.instruction_misses;
        self.data_misses += instruction.data_misses;
    }
}

pub struct Functions {
    /// Where calls went: all that is known of a stripped program's functions.
    called: BTreeSet<u32>,
    /// The busiest first.
    pub costs: Vec<(String, Cost)>,
}

/// Sums the instructions that have the same key.
fn gather<K: Ord>(profile: &Profile, key: impl Fn(u32) -> Option<K>) -> Vec<(K, Cost)> {
    let mut costs = BTreeMap::<K, Cost>::new();
    for instruction in &profile.instructions {
        key(instruction.pc).into_iter().for_each(|key| costs.entry(key).or_default().add(instruction));
    }
    let mut costs: Vec<_> = costs.into_iter().collect();
    costs.sort_by_key(|(_, cost)| Reverse(cost.busy));
    costs
}

impl Functions {
    pub fn of(profile: &Profile, names: &Names) -> Self {
        // A function that was running when the profile began starts, for all that we know, after a long gap.
        const GAP: u32 = 4096;
        let run: BTreeSet<u32> = profile.instructions.iter().map(|instruction| instruction.pc).collect();
        let follows_gap = |pc: u32| run.range(pc.saturating_sub(GAP)..pc).next().is_none();
        let starts = profile
            .instructions
            .iter()
            .filter(|instruction| instruction.calls > 0 || follows_gap(instruction.pc));
        let mut functions =
            Self { called: starts.map(|instruction| instruction.pc).collect(), costs: Vec::new() };
        functions.costs = gather(profile, |pc| Some(functions.name(pc, names)));
        functions
    }

    pub fn name(&self, pc: u32, names: &Names) -> String {
        const KERNEL: std::ops::Range<u32> = 0x8000_0000..0x8008_0000;
        match names.function(pc) {
            Some((name, _)) => name.into(),
            None if KERNEL.contains(&pc) => "(the kernel)".into(),
            None => format!("fn_{:08x}", self.called.range(..=pc).next_back().unwrap_or(&pc)),
        }
    }
}

impl Analysis<'_> {
    fn cost_cells(&self, cost: &Cost) -> Vec<String> {
        let counts =
            [cost.busy.0, cost.instruction_misses, cost.data_misses].map(|total| number(self.a_frame(total)));
        [percent(cost.busy, self.load(Unit::Ee).busy)].into_iter().chain(counts).collect()
    }

    pub(super) fn function_table(&self) -> Table {
        let row = |(name, cost): &(String, Cost)| {
            let more = [cost.calls, cost.waiting.0].map(|total| number(self.a_frame(total)));
            self.cost_cells(cost).into_iter().chain(more).chain([name.clone()]).collect()
        };
        let columns = &["share", "cycles", "I-misses", "D-misses", "calls", "waiting", "function"];
        Table::new("EE functions, a frame", columns, 6, self.functions.costs.iter().map(row))
    }

    pub(super) fn line_table(&self) -> Table {
        let lines = gather(self.profile, |pc| self.names.source_line(pc));
        let row =
            |(line, cost): (_, Cost)| self.cost_cells(&cost).into_iter().chain([format!("{line}")]).collect();
        Table::new(
            "EE source lines, a frame",
            &["share", "cycles", "I-misses", "D-misses", "line"],
            4,
            lines.into_iter().map(row),
        )
    }

    /// Of both caches.
    pub(super) fn cache_misses(&self) -> u64 {
        self.functions.costs.iter().map(|(_, cost)| cost.instruction_misses + cost.data_misses).sum()
    }
}
