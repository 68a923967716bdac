//! The result of assembling, in each of its formats.

mod elf;
mod embed;
mod listing;

use std::collections::BTreeMap;
use std::path::PathBuf;

use ps2_hw::vu::Pair;

use crate::assemble::{Image, Program};
use crate::disassemble::Text;
use crate::expr::{Base, Symbols};
use crate::{Diagnostic, SourceMap, map, timing};

/// An assembled source.
pub struct Assembly {
    image: Image,
    symbols: Symbols,
    bytes: Vec<u8>,
    labels: BTreeMap<String, u32>,
    files: Vec<PathBuf>,
    warnings: Vec<Diagnostic>,
}

/// A loop with one branch, and its speed once it has settled.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Loop {
    /// The label it branches to.
    pub label: String,
    /// For one pass, with stalls.
    pub cycles: usize,
}

/// The assembler's own labels, which no output shows.
fn is_internal(name: &str) -> bool {
    name.starts_with(".L")
}

fn pairs(program: &Program) -> Vec<Pair> {
    program.pairs.iter().map(|(_, source)| source.pair).collect()
}

impl Assembly {
    pub(crate) fn new(
        image: Image,
        symbols: Symbols,
        files: Vec<PathBuf>,
        warnings: Vec<Diagnostic>,
    ) -> Self {
        let bases = image.bases();
        let labels = symbols.labels.iter().filter(|(name, _)| !is_internal(name)).map(|(name, label)| {
            let base = if let Base::Section { index, .. } = label.value.base { bases[index] } else { 0 };
            (name.clone(), (base as i128 + label.value.number) as u32)
        });
        Self { bytes: image.flatten(), labels: labels.collect(), image, symbols, files, warnings }
    }

    /// The sections one after another, as if linked at address 0.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Each label's offset in [`Self::bytes`]; for one inside an MPG, its byte address in micro memory. MSCAL takes
    /// such an address divided by 8.
    pub fn labels(&self) -> &BTreeMap<String, u32> {
        &self.labels
    }

    /// The source and all that it included.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    pub fn source_map(&self) -> SourceMap {
        map::build(self.image.programs.iter().map(|program| {
            let index =
                |(name, address): (&str, usize)| (name.to_owned(), (address - program.address) / Pair::BYTES);
            let mut labels: Vec<_> = self.labels_of(program).map(index).collect();
            labels.sort_by_key(|&(_, pair)| pair);
            (program, labels)
        }))
    }

    /// The innermost loops, in order.
    pub fn loops(&self) -> Vec<Loop> {
        let mut loops = Vec::new();
        for program in &self.image.programs {
            let pairs = pairs(program);
            let (text, stalls) = (self.text(program, &pairs), timing::stalls(&pairs));
            loops.extend(timing::inner_loops(&pairs).into_iter().map(|body| {
                Loop {
                    label: text.labels(body.start).last().cloned().unwrap_or_default(),
                    cycles: stalls[body]
                        .iter()
                        .map(|stall| 1 + stall.map_or(0, |(cycles, _)| usize::from(cycles)))
                        .sum(),
                }
            }));
        }
        loops
    }

    /// The labels in a program or at its end, with their addresses as it counts them.
    fn labels_of<'a>(&'a self, program: &'a Program) -> impl Iterator<Item = (&'a str, usize)> {
        let addresses = program.address..=program.address + program.pairs.len() * Pair::BYTES;
        let offsets = program.pairs[0].0..=program.pairs[program.pairs.len() - 1].0;
        let belongs = move |label: &crate::expr::Label| match (label.overlay, &label.value.base) {
            (Some(overlay), _) => {
                let overlay = &self.image.overlays[overlay];
                program.is_in_mpg && overlay.section == program.section && offsets.contains(&overlay.offset)
            }
            (None, base) => {
                !program.is_in_mpg && matches!(base, Base::Section { index, .. } if *index == program.section)
            }
        };
        let labels =
            self.symbols.labels.iter().filter(move |(name, label)| !is_internal(name) && belongs(label));
        labels
            .map(|(name, label)| (name.as_str(), label.value.number as usize))
            .filter(move |(_, at)| addresses.contains(at))
    }

    fn text<'a>(&self, program: &Program, pairs: &'a [Pair]) -> Text<'a> {
        Text::new(pairs, self.labels_of(program), program.address)
    }
}
