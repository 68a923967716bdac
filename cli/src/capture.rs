//! `xgkick capture`

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use anyhow::{Context, ensure};
use emu_core::Machine;
use xgkick_io::guest_output::GuestOutput;
use xgkick_io::interrupt::Interrupt;
use xgkick_io::{files, status, terminal};
use xgkick_report::capture::{Provenance, save};
use xgkick_run::{Guest, RunOptions, Session};

use crate::provider::Provider;
use crate::run_args::RunArgs;

/// Take one frame apart, as a page for a browser
#[derive(clap::Args)]
#[command(
    after_help = "The frame runs from one change of the displayed buffer to the next. In a program with a single
buffer, it is the first field in which anything is drawn.

Examples:
  xgkick capture gears --frame 60 -o gears.html
  xgkick capture game.elf --input to-level-2.pad --frame 900 -o level-2.html"
)]
pub struct Args {
    /// What `run` takes
    #[arg(default_value = ".")]
    program: PathBuf,
    /// Take the first whole frame after N vertical blanks
    #[arg(long, value_name = "N")]
    frame: u64,
    /// The page to write
    #[arg(short, long, value_name = "FILE.html")]
    output: PathBuf,
    /// Name the source of microprograms, from a map that `xgkick asm --map` wrote
    #[arg(long, value_name = "FILE")]
    map: Vec<PathBuf>,
    #[command(flatten)]
    options: RunArgs,
}

/// Programs build packets some frames before they send them.
const FRAMES_TO_BUILD: u64 = 8;

/// The arguments with which `xgkick debug` repeats the run that this process was started to make.
pub fn debug_arguments() -> String {
    /// The options that end a run or write a file, with a value and without.
    const WITH_VALUE: [&str; 12] = [
        "--frame",
        "-o",
        "--output",
        "--frames",
        "--flips",
        "--until",
        "--timeout",
        "--screenshot",
        "--record",
        "--stats",
        "--audio",
        "--allow",
    ];
    const ALONE: [&str; 3] = ["--check", "--headless", "--watch"];
    let mut arguments = std::env::args_os().skip(2).map(|argument| argument.to_string_lossy().into_owned());
    let mut kept = Vec::new();
    while let Some(argument) = arguments.next() {
        let name =
            if argument.starts_with("-o") { "-o" } else { argument.split('=').next().unwrap_or_default() };
        match argument.as_str() {
            "--" => kept.extend([argument].into_iter().chain(arguments.by_ref())),
            whole if WITH_VALUE.contains(&whole) => _ = arguments.next(),
            _ if WITH_VALUE.contains(&name) || ALONE.contains(&name) => {}
            _ => kept.push(argument),
        }
    }
    shlex::try_join(kept.iter().map(String::as_str)).unwrap_or_default()
}

pub fn execute(Args { program, frame: first, output, map, options }: Args) -> anyhow::Result<ExitCode> {
    let options = RunOptions::from(options);
    files::check_outputs(options.outputs().chain([&output]))?;
    let guest = Guest::open(&program, &Provider)?;
    let mut session = Session::new(&guest, &options, Box::new(GuestOutput::open()))?;
    let mut debug_info = session.debug_info(&guest);
    debug_info.add_maps(&map)?;
    let started = Instant::now();
    let interrupt = Interrupt::on_stop()?;
    let begin = |machine: &mut Machine| match machine.stats().frames {
        frame if frame == first => machine.start_capture(),
        frame if frame == first.saturating_sub(FRAMES_TO_BUILD) => machine.prepare_capture(),
        _ => {}
    };
    begin(&mut session.machine);
    let ending = session.run(|Session { machine, .. }| {
        begin(machine);
        Ok(!interrupt.is_raised() && (machine.stats().frames < first || machine.is_capturing()))
    });
    let reached = session.machine.stats().frames;
    let frame = session.machine.finish_capture();
    let hazard = session.report_checks(&guest)?;
    session.save(&options, started)?;
    let ending = ending?;
    session.report(&ending, &guest).inspect(|report| terminal::say(report));
    if interrupt.is_raised() {
        return Ok(status::INTERRUPTED.into());
    }
    ensure!(reached >= first, "{} ended after {reached} frames, before frame {first}", guest.name);
    let frame = frame.with_context(|| {
        format!("{} drew nothing from frame {first} to frame {reached}; try an earlier --frame", guest.name)
    })?;
    let provenance = Provenance { debug_info, debug_arguments: debug_arguments() };
    terminal::say(&save(&frame, &guest.name, &provenance, &output)?);
    Ok(hazard.unwrap_or(ending.status()).into())
}
