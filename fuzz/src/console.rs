//! Running a guest, and holding the two engines to one result.

use std::hash::{DefaultHasher, Hash, Hasher};

use emu_core::vu::VuId;
use emu_core::{
    Engine, Entry, FileError, FileReply, FileRequest, GuestPath, Host, Machine, Options, Program, Stats, Stop,
};

/// Keeps a digest of the console's text. Every path is a small file, or a folder of one.
#[derive(Default)]
struct Outside(DefaultHasher);

impl Host for Outside {
    fn console(&mut self, text: &[u8]) {
        self.0.write(text);
    }

    fn file(&mut self, path: &GuestPath, request: FileRequest) -> Result<FileReply, FileError> {
        const SIZE: u64 = 5000;
        assert!(
            path.names
                .iter()
                .all(|name| !["", ".", ".."].contains(&name.as_str()) && !name.contains(['/', '\\']))
        );
        let entry = Entry { name: "file".into(), is_folder: path.names.is_empty(), size: SIZE };
        Ok(match request {
            FileRequest::Stat => FileReply::Entry(entry),
            FileRequest::List => FileReply::Entries(vec![entry]),
            FileRequest::Read { offset, length } => {
                FileReply::Data(vec![1; length.min(SIZE.saturating_sub(offset) as usize)])
            }
            _ => FileReply::Done,
        })
    }
}

/// All that can be seen of a run from outside.
#[derive(Debug, PartialEq)]
pub struct Outcome {
    pub stop: Stop,
    stats: Stats,
    text: u64,
    vu_memories: [u64; 2],
    picture: Option<u64>,
    findings: Vec<String>,
}

fn digest(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// Runs to the first vertical blank at most.
pub fn run(program: &Program, engine: Engine) -> Outcome {
    run_prepared(program, engine, |_| {})
}

fn run_prepared(program: &Program, engine: Engine, prepare: fn(&mut Machine)) -> Outcome {
    let mut options = Options::default();
    options.engine = engine;
    options.simd = engine == Engine::Jit;
    let mut machine = Machine::new(program, &options);
    prepare(&mut machine);
    let mut outside = Outside::default();
    let mut stop = Stop::Printed;
    while stop == Stop::Printed {
        stop = machine.run(&mut outside);
    }
    _ = (machine.activity(), machine.standstill());
    Outcome {
        stop,
        stats: machine.stats(),
        text: outside.0.finish(),
        vu_memories: [VuId::Vu0, VuId::Vu1].map(|unit| digest(machine.vu(unit).data())),
        picture: (machine.stats().gs_primitives > 0).then(|| digest(machine.screenshot().rgb)),
        findings: machine.findings().iter().map(|finding| format!("{finding:?}")).collect(),
    }
}

/// The checks must find the same under both, and change nothing.
pub fn run_on_both_engines(program: &Program) {
    let checked = run_prepared(program, Engine::Interpreter, Machine::start_checks);
    assert_eq!(checked, run_prepared(program, Engine::Jit, Machine::start_checks));
    assert_eq!(Outcome { findings: Vec::new(), ..checked }, run(program, Engine::Jit));
}
