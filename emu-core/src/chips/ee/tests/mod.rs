//! What the EE's tests share: encoding instructions, and running them.

mod engines;
mod instructions;
mod observers;
mod spin;

use proptest::prelude::*;
use ps2_hw::ee::Op::{self, Break};

use crate::base::program::Segment;
use crate::testing::{Nobody, host_runs_compiled_code};
use crate::{Crash, Engine, Machine, Options, Program, Stop};

const CODE: u32 = 0x10_0000;
const DATA: u32 = 0x20_0000;
const NOP: u32 = 0;

/// For coprocessors, `rd` is fs and `rt` is ft.
fn r(op: Op, rd: u32, rs: u32, rt: u32) -> u32 {
    op.row().pattern | (rs << 21) | (rt << 16) | (rd << 11)
}

fn i(op: Op, rt: u32, rs: u32, immediate: i32) -> u32 {
    r(op, 0, rs, rt) | u32::from(immediate as u16)
}

fn f(op: Op, fd: u32, fs: u32, ft: u32) -> u32 {
    r(op, fs, 0, ft) | (fd << 6)
}

/// The address of a word of the code, as a jump has it.
fn jump(op: Op, index: usize) -> u32 {
    op.row().pattern | (CODE / 4 + index as u32)
}

/// A machine that is about to run `code`, and then a BREAK.
fn load(engine: Engine, code: &[u32]) -> Machine {
    let bytes = bytemuck::cast_slice(&[code, &[r(Break, 0, 0, 0)]].concat()).to_vec();
    let program = Program {
        entry: CODE,
        segments: vec![Segment { address: CODE, size: bytes.len() as u32, bytes }],
        module: None,
    };
    Machine::new(&program, &Options { engine, ..Options::default() })
}

/// Runs `code` up to its first fault, which is a BREAK after its end if nothing else.
fn run_on(engine: Engine, code: &[u32], prepare: impl FnOnce(&mut Machine)) -> (Machine, Crash) {
    let mut machine = load(engine, code);
    prepare(&mut machine);
    for _ in 0..10 {
        if let Stop::Crash(crash) = machine.run(&mut Nobody) {
            return (machine, crash);
        }
    }
    panic!("the code did not end");
}

/// For a comparison of the engines, which would prove nothing if both interpreted.
fn run_hot_on(engine: Engine, code: &[u32], prepare: impl FnOnce(&mut Machine)) -> (Machine, Crash) {
    let (machine, crash) = run_on(engine, code, prepare);
    let has_compiled = machine.compiled_blocks().is_some_and(|blocks| blocks.ee > 0);
    assert_eq!(has_compiled, engine == Engine::Jit && host_runs_compiled_code(), "{engine:?}");
    (machine, crash)
}

/// Each has the compiler instrument its code in another way.
#[derive(Clone, Copy, Debug)]
enum Watch {
    None,
    Profile,
    Checks,
}

impl Watch {
    fn any() -> impl Strategy<Value = Self> {
        prop::sample::select(&[Self::None, Self::None, Self::Profile, Self::Checks][..])
    }

    fn start(self, machine: &mut Machine) {
        match self {
            Self::None => {}
            Self::Profile => machine.start_profile(),
            Self::Checks => machine.start_checks(),
        }
    }

    /// All that it has seen.
    fn report(machine: &mut Machine) -> String {
        format!("{:?} {:?}", machine.finish_profile(), machine.findings())
    }
}
