//! `xgkick debug`: steps VU0 and VU1, in a whole program or in a microprogram alone.

mod command;
mod debugger;
mod view;

use std::cell::RefCell;
use std::io::{BufRead, Cursor, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::rc::Rc;
use std::time::Instant;

use anyhow::Context;
use emu_core::Cycles;
use emu_core::vu::{Signal, Vu, VuId, VuObserver};
use vu_asm::SourceMap;

use self::debugger::Debugger;
use crate::interrupt::Interrupt;
use crate::run::{Guest, RunOptions, Session};
use crate::{files, status};

/// Step the vector units, with breakpoints
#[derive(clap::Args)]
#[command(after_help = "It stops at the first pair that a VU runs. Type `help` there.

Examples:
  xgkick debug gears
  xgkick debug transform.vcl --script steps.txt")]
pub struct Args {
    /// An ELF file, the name of a bundled demo, or a microprogram's source (.vsm or .vcl)
    program: PathBuf,
    /// Take the commands from this file
    #[arg(long, value_name = "FILE")]
    script: Option<PathBuf>,
    /// Show the source of microprograms, from a map that `xgkick asm --map` wrote
    #[arg(long, value_name = "FILE")]
    map: Vec<PathBuf>,
    /// Run a microprogram's source on VU0
    #[arg(long)]
    vu0: bool,
    #[command(flatten)]
    options: RunOptions,
}

struct Shared(Rc<RefCell<Debugger>>);

impl VuObserver for Shared {
    fn before_pair(&mut self, vu: &mut Vu) {
        self.0.borrow_mut().before_pair(vu);
    }
}

pub fn execute(args: Args) -> anyhow::Result<ExitCode> {
    let commands: Box<dyn BufRead> = match &args.script {
        Some(path) => Box::new(Cursor::new(files::read_text(path)?)),
        None => Box::new(std::io::stdin().lock()),
    };
    let mut debugger = Debugger::new(commands, args.script.is_none() && std::io::stdin().is_terminal());
    debugger.interrupt = Interrupt::on(&[signal_hook::consts::SIGINT])?;
    for path in &args.map {
        debugger.map.merge(
            SourceMap::from_json(&files::read_text(path)?).with_context(|| path.display().to_string())?,
        );
    }
    let extension = args.program.extension().unwrap_or_default().to_ascii_lowercase();
    if ["vsm", "vcl", "vclpp", "dsm", "s"].iter().any(|&source| extension == source) {
        return debug_source(
            &args.program,
            if args.vu0 { VuId::Vu0 } else { VuId::Vu1 },
            &args.options,
            debugger,
        );
    }

    let guest = Guest::open(&args.program)?;
    for map in guest.microprogram_maps() {
        debugger.map.merge(map);
    }
    let debugger = Rc::new(RefCell::new(debugger));
    let mut session = Session::new(&guest, &args.options, Box::new(std::io::stdout()))?;
    session.machine.observe_vus(Box::new(Shared(debugger.clone())));
    let started = Instant::now();
    let ending = session.run(|_| Ok(!debugger.borrow().has_quit()))?;
    session.save(&args.options, started)?;
    let mut debugger = debugger.borrow_mut();
    match ending.report(&session, &guest) {
        Some(report) => log::error!("{report}"),
        None if !debugger.has_quit() => debugger.say(&format!("{} has ended", guest.name)),
        None => {}
    }
    debugger.finish()?;
    Ok(if debugger.has_faulty_script { status::FAULT } else { ending.status() }.into())
}

/// Runs a microprogram from its start, with no other part of the console.
fn debug_source(
    path: &Path,
    unit: VuId,
    options: &RunOptions,
    mut debugger: Debugger,
) -> anyhow::Result<ExitCode> {
    anyhow::ensure!(
        options.outputs().chain(&options.input).next().is_none()
            && options.limits.frames.or(options.limits.flips).is_none(),
        "a microprogram alone has no frames, pad or totals; only --timeout applies"
    );
    let mut assembler = vu_asm::Options::default();
    assembler.unit = if unit == VuId::Vu0 { vu_asm::Unit::Vu0 } else { vu_asm::Unit::Vu1 };
    let assembly = match vu_asm::assemble_file(path, &assembler) {
        Ok(assembly) => assembly,
        Err(error @ vu_asm::Error::Source(_)) => {
            _ = write!(std::io::stderr(), "{error}");
            return Ok(status::FAULT.into());
        }
        Err(error) => return Err(error.into()),
    };
    debugger.map.merge(assembly.source_map());
    let mut vu = Vu::new(unit);
    vu.load(0, assembly.bytes().as_chunks().0.iter().copied().map(u64::from_le_bytes));
    vu.start(0, Cycles(0));
    while !debugger.has_quit() {
        if options.limits.timeout.is_some_and(|limit| vu.now().seconds() >= limit) {
            debugger.say(&format!("timed out after {} cycles", vu.now().0));
            return debugger.finish().map(|()| status::STUCK.into());
        }
        debugger.before_pair(&mut vu);
        if let Some(Signal::Kick(address)) = vu.step().filter(|_| !debugger.has_quit()) {
            debugger.say(&format!("XGKICK sends the packet at quadword {address}"));
        }
        if !vu.is_running() && !debugger.has_quit() {
            debugger.after_end(&mut vu);
            // Going on is what MSCNT does.
            vu.start(vu.pc(), vu.now());
        }
    }
    debugger.finish()?;
    Ok(if debugger.has_faulty_script { status::FAULT.into() } else { ExitCode::SUCCESS })
}
