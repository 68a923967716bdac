//! `xgkick profile`

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use anyhow::Context;
use xgkick_io::guest_output::GuestOutput;
use xgkick_io::interrupt::Interrupt;
use xgkick_io::{files, status, terminal};
use xgkick_report::profile::{Analysis, DEFAULT_ROWS};
use xgkick_run::{Guest, RunOptions, Session};

use crate::provider::Provider;
use crate::run_args::RunArgs;

/// When nothing says how long to go on.
const DEFAULT_FRAMES: u64 = 120;

/// Predict a program's frame time on a console, and show where it goes
#[derive(clap::Args)]
#[command(after_help = "--frames counts from --from, and is 120 if nothing else ends the run.

Examples:
  xgkick profile gears --frames 60
  xgkick profile game.elf --from 300 --frames 60 --report profile.html --trace trace.json")]
pub struct Args {
    /// An ELF file or the name of a bundled demo; or a project's folder or a C source, to build first
    #[arg(default_value = ".")]
    program: PathBuf,
    /// Leave out the first N vertical blanks
    #[arg(long, value_name = "N", default_value_t = 0)]
    from: u64,
    /// Save a timeline for Perfetto
    #[arg(long, value_name = "FILE.json")]
    trace: Option<PathBuf>,
    /// Save one page with the timeline, every table and an overdraw picture
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// Print at most this many rows of each table
    #[arg(long, value_name = "N", default_value_t = DEFAULT_ROWS)]
    rows: usize,
    /// Show the source of microprograms, from a map that `xgkick asm --map` wrote
    #[arg(long, value_name = "FILE")]
    map: Vec<PathBuf>,
    #[command(flatten)]
    options: RunArgs,
}

pub fn execute(Args { program, from, trace, report, rows, map, options }: Args) -> anyhow::Result<ExitCode> {
    let mut options = RunOptions::from(options);
    files::check_outputs(options.outputs().chain(&trace).chain(&report))?;
    let frames = options.limits.frames.or((!options.limits.has_end()).then_some(DEFAULT_FRAMES));
    anyhow::ensure!(frames != Some(0), "there is nothing to profile in 0 frames");
    options.limits.frames = frames.map(|frames| frames.saturating_add(from));
    let guest = Guest::open(&program, &Provider)?;
    let mut session = Session::new(&guest, &options, Box::new(GuestOutput::open()))?;
    session.ends_at_standstill = true;
    let mut debug_info = session.debug_info(&guest);
    debug_info.add_maps(&map)?;

    let started = Instant::now();
    let interrupt = Interrupt::on_stop()?;
    let start_if_due = |session: &mut Session| {
        if session.machine.stats().frames == from {
            session.machine.start_profile();
        }
        Ok(!interrupt.is_raised())
    };
    start_if_due(&mut session)?;
    let ending = session.run(start_if_due)?;
    session.report(&ending, &guest).iter().for_each(|report| terminal::say(report));
    let status = session.report_checks(&guest)?.unwrap_or(ending.status());
    session.save(&options, started)?;
    let frames = session.machine.stats().frames;
    let profile = session.machine.finish_profile().filter(|profile| !profile.time.is_empty());
    let profile =
        profile.with_context(|| format!("{} ended at frame {frames}, before --from {from}", guest.name))?;

    let analysis = Analysis::new(&guest.name, &profile, &debug_info);
    trace.map(|path| files::write(&path, analysis.trace().as_bytes())).transpose()?;
    report.map(|path| analysis.save_page(&path)).transpose()?;
    files::print(&analysis.text(rows))?;
    Ok(if interrupt.is_raised() { status::INTERRUPTED } else { status }.into())
}
