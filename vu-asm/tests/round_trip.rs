//! Disassembling and assembling are inverses, and no text makes the assembler panic.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use ps2_hw::vu::{Dest, Fields, Immediate, LOWER, Lower, LowerOp, Op, Operand, Row, Slot, UPPER};
use vu_asm::{Options, assemble, disassemble};

/// An instance of `row` with its operands taken from `noise`, and its unused bits clear.
fn instance(row: &Row, noise: u32) -> u32 {
    let (random, mut word) = (Lower::from_bits(noise), Lower::from_bits(row.bits));
    match (row.dest, row.op) {
        (_, Op::Lower(LowerOp::Ilw | LowerOp::Ilwr)) => word.set_dest(random.fsf().into()),
        (Dest::Any, _) => word.set_dest(random.dest() | Fields::only(random.fsf())),
        (Dest::Fixed(fields), _) => word.set_dest(fields),
        (Dest::None, _) => {}
    }
    let operand = |&operand: &Operand| {
        let registers = if row.operand_fields(operand, 0).is_some() { 32 } else { 16 };
        let register = operand.slot().map_or(0, |slot| slot.encode(slot.extract(noise) % registers));
        register
            | match operand {
                Operand::VfScalar(Slot::T) => Lower::new().with_ftf(random.ftf()).into_bits(),
                Operand::VfScalar(_) => Lower::new().with_fsf(random.fsf()).into_bits(),
                Operand::Constant(kind) if row.op == Op::Lower(LowerOp::Fsset) => noise & kind.encode(0xFC0),
                Operand::Constant(kind) => noise & kind.encode(-1),
                Operand::Offset(_) | Operand::BranchTarget => noise & Immediate::Imm11.encode(-1),
                _ => 0,
            }
    };
    row.operands.iter().map(operand).fold(word.into_bits(), |word, bits| word | bits)
}

prop_compose! {
    fn valid_pair()(upper in 0..UPPER.len(), lower in 0..LOWER.len(), noise: [u32; 2], flags in 0..20_u32) -> [u32; 2] {
        let lower = if flags >= 16 { noise[0] } else { instance(&LOWER[lower], noise[0]) };
        [lower, instance(&UPPER[upper], noise[1]) | flags << 27]
    }
}

fn reassembled(text: &str) -> Vec<u8> {
    assemble("round.vsm", text, &Options::default()).unwrap().bytes().to_vec()
}

/// Lines of the test cases, cut and spliced.
fn garbled(source: &'static str) -> impl Strategy<Value = String> {
    let lines: Vec<_> = source.lines().filter(|line| !line.contains("1 <<")).collect();
    let edit = (any::<prop::sample::Index>(), 0..4_usize, "[-+*/(),.:=#\"'\\\\\\[\\]{}!<&@ 0-9a-fxé]{0,3}");
    let line = (prop::sample::select(lines), prop::option::weighted(0.3, edit)).prop_map(|(line, edit)| {
        let mut line = line.split("; ").next().unwrap_or_default().to_owned();
        if let Some((at, length, text)) = edit {
            let at = at.index(line.len() + 1);
            line.replace_range(at..line.len().min(at + length), &text);
        }
        line + "\n"
    });
    prop::collection::vec(line, 1..12).prop_map(|lines| lines.concat())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn valid_pairs_come_back_from_their_mnemonics(pairs in prop::collection::vec(valid_pair(), 1..24)) {
        let bytes: Vec<_> = pairs.as_flattened().iter().flat_map(|word| word.to_le_bytes()).collect();
        let text = disassemble(&bytes, &BTreeMap::new());
        prop_assert!(!text.contains(".word"), "{text}");
        prop_assert_eq!(reassembled(&text), bytes);
    }

    #[test]
    fn any_bytes_come_back(bytes in prop::collection::vec(any::<u8>(), 0..80)) {
        prop_assert_eq!(reassembled(&disassemble(&bytes, &BTreeMap::new())), bytes);
    }

    #[test]
    fn garbled_source_is_refused_or_gives_output_that_agrees(
        text in prop_oneof![
            garbled(include_str!("cases/expressions.vsm")),
            garbled(include_str!("cases/syntax.vsm")),
            garbled(include_str!("cases/macros.vsm")),
            garbled(include_str!("cases/packets.vsm")),
            garbled(include_str!("cases/scheduling.vcl")),
        ],
        path in prop::sample::select(&["garbled.vsm", "garbled.vcl"][..]),
    ) {
        match assemble(path, &text, &Options::default()) {
            Err(error) => prop_assert!(error.to_string().contains(path)),
            Ok(assembly) => {
                prop_assert_eq!(reassembled(&assembly.vsm()), assembly.bytes());
                prop_assert!(object::File::parse(&*assembly.elf()).is_ok());
                prop_assert!(assembly.listing().starts_with("addr"));
            }
        }
    }
}
