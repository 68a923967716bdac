use std::ops::ControlFlow;

use proptest::prelude::*;
use ps2_hw::vu::{Fields, Lower, LowerOp, Pair};

use super::Shadow;
use crate::Cycles;
use crate::base::interests::Interests;
use crate::base::trace::{Source, Unpacked};
use crate::chips::vu::{Vu, VuId, VuJit};
use crate::testing::{any_pair, float_bits, host_runs_compiled_code, seeded};
use crate::tools::check::{Findings, Site};

/// A unit with its shadow.
struct Watched {
    vu: Vu,
    jit: Option<VuJit>,
    shadow: Shadow,
    findings: Findings,
}

impl Watched {
    fn new(vu: &Vu, mut jit: Option<VuJit>) -> Self {
        jit.iter_mut().for_each(|jit| jit.instrument(Interests::EVIDENCE));
        Self { vu: vu.clone(), jit, shadow: Shadow::new(vu.id()), findings: Findings::default() }
    }

    fn run(&mut self, until: Cycles) -> ControlFlow<()> {
        let Self { vu, jit, shadow, findings } = self;
        if !vu.is_running() {
            vu.start(0, Cycles(0));
        }
        let mut may_start_block = true;
        loop {
            if let Some(jit) = jit.as_mut().filter(|_| may_start_block) {
                let flow = vu.run_compiled(jit, until);
                jit.take_trail(|trail| shadow.trail(vu, trail, findings));
                flow.map_break(drop)?;
            }
            shadow.pair(vu, None, findings);
            may_start_block = vu.next_may_end_block();
            vu.step_within(until, None).map_break(drop)?;
        }
    }

    /// An UNPACK that has just ended.
    fn unpack(&mut self, wrote: &[Unpacked]) {
        let time = self.vu.now()..self.vu.now();
        self.shadow.ledger.unpack(wrote, &time, Source::default(), Site::Ee { pc: 0 }, &mut self.findings);
    }

    fn report(&self) -> String {
        let all = self.findings.list.iter().cloned().chain(self.shadow.ledger.early_reads());
        all.map(|finding| format!("{:?} {} {}\n", finding.site.key(), finding.count, finding.detail))
            .collect()
    }
}

proptest! {
    #![proptest_config(seeded(600))]

    /// Some fields of memory have been written and some not, and more are as the loop goes round.
    #[test]
    fn a_trail_leaves_the_same_marks_as_its_pairs(
        body in prop::collection::vec(any_pair(), 1..20),
        fresh_registers in 0..8u32,
        data in prop::collection::vec(prop_oneof![3 => float_bits(), 1 => Just(0)], 256),
        written in prop::collection::vec(prop_oneof![Just(15), 0..16u8], 1..8),
        is_vu0 in prop::bool::weighted(0.2),
    ) {
        let lower = |op: LowerOp, bits: u32| Pair { lower: Lower::from_bits(op.row().bits | bits), ..Pair::NOP };
        let loads = (1..=fresh_registers).map(|vf| lower(LowerOp::Lqi, 0x01E0_0000 | (vf << 16) | (9 << 11)));
        let start = [Pair::NOP, lower(LowerOp::Iaddiu, 9 << 16)];
        let mut code: Vec<_> = start.into_iter().chain(loads).chain(body).chain([Pair::NOP; 4]).collect();
        code.extend([lower(LowerOp::B, -(code.len() as i32 - 1) as u32 & 0x7FF), Pair::NOP]);
        let mut vu = Vu::new(if is_vu0 { VuId::Vu0 } else { VuId::Vu1 });
        vu.load(0, code.iter().map(|pair| pair.into_bits()));
        let words = bytemuck::cast_slice_mut::<_, u32>(vu.data_mut());
        words.iter_mut().zip(data.iter().cycle()).for_each(|(word, value)| *word = *value);

        let unpacked = |(address, &fields)| Unpacked { address, fields: Fields::from_bits(fields), old: 0, new: 1 };
        let wrote: Vec<_> = (0..1024).zip(written.iter().cycle()).map(unpacked).collect();
        let [mut reference, mut compiled] = [None, VuJit::new()].map(|jit| Watched::new(&vu, jit));
        for round in 0..40 {
            for watched in [&mut reference, &mut compiled] {
                watched.unpack(if round == 0 { &wrote } else { &wrote[7 * round..][..2] });
                _ = watched.run(Cycles(97 * (round as u64 + 1)));
            }
            prop_assert!(reference.shadow.routes.marks() == compiled.shadow.routes.marks(), "round {}", round);
            prop_assert_eq!(reference.shadow.ledger.last_xgkick, compiled.shadow.ledger.last_xgkick);
        }
        prop_assert!(reference.shadow.ledger.memory == compiled.shadow.ledger.memory);
        prop_assert_eq!(reference.report(), compiled.report());
        prop_assert_eq!(compiled.jit.is_some_and(|jit| jit.compiled_blocks() > 0), host_runs_compiled_code());
    }
}
