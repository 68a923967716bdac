//! `xgkick test`: runs programs, and compares what they print and show with what is stored beside them.

mod case;
mod compare;
mod discover;

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;

use anyhow::bail;

use self::case::Verdict;
use crate::run::RunOptions;
use crate::status;

/// Check programs against their expected text and golden frames
#[derive(clap::Args)]
#[command(after_help = "A test is a program with NAME.expected, NAME.png or NAME.toml beside it.

Examples:
  xgkick test tests
  xgkick test tests/title.toml --bless")]
pub struct Args {
    /// Tests, or folders to look through
    #[arg(default_value = ".")]
    paths: Vec<PathBuf>,
    /// Store what the programs print and show as what is expected
    #[arg(long)]
    bless: bool,
    #[command(flatten)]
    options: RunOptions,
}

pub fn execute(args: Args) -> anyhow::Result<ExitCode> {
    anyhow::ensure!(
        args.options.outputs().next().is_none(),
        "--screenshot, --record and --stats are for a single run: use `xgkick run`"
    );
    let cases = discover::find(&args.paths)?;
    if cases.is_empty() {
        bail!("found no tests: a test is a program with NAME.expected, NAME.png or NAME.toml beside it");
    }
    let mut out = std::io::stdout().lock();
    writeln!(out, "running {} test{}", cases.len(), if cases.len() == 1 { "" } else { "s" })?;
    let (next, (sender, verdicts)) = (AtomicUsize::new(0), mpsc::channel());
    let (mut passed, mut skipped, mut failures) = (0, 0, Vec::new());
    std::thread::scope(|scope| {
        for _ in 0..std::thread::available_parallelism().map_or(1, usize::from) {
            let (sender, next, cases, args) = (sender.clone(), &next, &cases, &args);
            scope.spawn(move || {
                let mut taken = std::iter::from_fn(|| cases.get(next.fetch_add(1, Ordering::Relaxed)));
                taken.try_for_each(|case| sender.send((case, case.run(&args.options, args.bless))).ok())
            });
        }
        drop(sender);
        verdicts.into_iter().try_for_each(|(case, verdict)| {
            let word = match verdict {
                Verdict::Passed { blessed } => {
                    passed += 1;
                    blessed
                        .iter()
                        .fold("ok".to_owned(), |text, path| format!("{text}, wrote {}", path.display()))
                }
                Verdict::Skipped(reason) => {
                    skipped += 1;
                    format!("skipped, {reason}")
                }
                Verdict::Failed(reasons) => {
                    failures.push((case.name(), reasons));
                    "FAILED".into()
                }
            };
            writeln!(out, "test {} ... {word}", case.name())
        })
    })?;
    failures.sort();
    for (name, reasons) in &failures {
        writeln!(out, "\n---- {name} ----\n{}", reasons.join("\n"))?;
    }
    writeln!(out, "\n{passed} passed, {} failed, {skipped} skipped", failures.len())?;
    Ok(if failures.is_empty() { ExitCode::SUCCESS } else { status::FAULT.into() })
}
