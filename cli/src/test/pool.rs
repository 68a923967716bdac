//! Running tests side by side, and telling how it goes.

use std::collections::BTreeSet;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::time::Instant;

use super::case::Case;
use super::outcome::{Failure, Outcome, Verdict};
use crate::html::printable;
use crate::{files, terminal};

enum News {
    Started(String),
    Ended(Outcome),
}

fn attempt(case: &Case, run: impl Fn(&Case) -> anyhow::Result<Verdict>) -> Outcome {
    let started = Instant::now();
    let verdict = match panic::catch_unwind(AssertUnwindSafe(|| run(case))) {
        Ok(Ok(verdict)) => verdict,
        Ok(Err(error)) => Verdict::Failed(vec![Failure::new(format!("{error:#}"))]),
        Err(_) => Verdict::Failed(vec![Failure::new("xgkick itself panicked: that is a bug in xgkick")]),
    };
    Outcome { name: case.name(), time: started.elapsed(), verdict }
}

/// Prints a line as each test ends. Returns the outcomes in order of name.
pub fn run_all(
    cases: &[Case],
    jobs: usize,
    run: impl Fn(&Case) -> anyhow::Result<Verdict> + Sync,
) -> anyhow::Result<Vec<Outcome>> {
    let (next, (sender, news)) = (AtomicUsize::new(0), mpsc::channel());
    std::thread::scope(|scope| {
        for _ in 0..jobs.min(cases.len()) {
            let (sender, next, run) = (sender.clone(), &next, &run);
            scope.spawn(move || {
                std::iter::from_fn(|| cases.get(next.fetch_add(1, Ordering::Relaxed))).try_for_each(|case| {
                    sender.send(News::Started(case.name())).ok()?;
                    sender.send(News::Ended(attempt(case, run))).ok()
                })
            });
        }
        drop(sender);
        let (mut outcomes, mut running) = (Vec::new(), BTreeSet::new());
        for item in news {
            match item {
                News::Started(name) => _ = running.insert(name),
                News::Ended(outcome) => {
                    running.remove(&outcome.name);
                    terminal::clear_status();
                    files::print(&printable(&format!(
                        "test {} ... {}\n",
                        outcome.name,
                        outcome.verdict.summary()
                    )))?;
                    outcomes.push(outcome);
                }
            }
            let names: Vec<_> = running.iter().map(String::as_str).collect();
            terminal::show_status(&format!("[{}/{}] {}", outcomes.len(), cases.len(), names.join(", ")));
        }
        terminal::clear_status();
        outcomes.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(outcomes)
    })
}
