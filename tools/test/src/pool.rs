//! Running tests side by side, and telling how it goes.

use std::collections::BTreeSet;
use std::num::NonZeroUsize;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::time::Instant;

use xgkick_io::interrupt::Interrupt;
use xgkick_io::{files, terminal};

use crate::case::Case;
use crate::result::{Failure, TestResult, Verdict};

enum WorkerEvent {
    Started(String),
    Ended(TestResult),
}

/// The address space that a running test may take: the console's memories, compiled code, and its thread's heap.
const JOB_BYTES: usize = 320 << 20;

/// What the main thread has. A test assembles sources as the commands do, and their limits on nesting assume as much.
const STACK_BYTES: usize = 8 << 20;

/// How many tests run at once. More than two a core are no faster, and no more are started than there is memory for.
fn count_jobs(wanted: Option<NonZeroUsize>, tests: usize) -> usize {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let useful = wanted.map_or(cores, usize::from).min(2 * cores).min(tests);
    let reserve = |_| {
        let mut room = Vec::<u8>::new();
        room.try_reserve_exact(JOB_BYTES).ok().map(|()| std::hint::black_box(room))
    };
    let rooms: Vec<_> = (0..useful).map_while(reserve).collect();
    let jobs = rooms.len().max(1);
    if wanted.is_some_and(|wanted| jobs < wanted.get().min(tests)) {
        let lack = if jobs < useful { "memory" } else { "cores" };
        log::warn!("running {jobs} at once, for want of {lack}");
    }
    jobs
}

/// A test that a signal cuts short, or keeps from starting, is skipped.
fn attempt(case: &Case, interrupt: &Interrupt, run: impl Fn(&Case) -> anyhow::Result<Verdict>) -> TestResult {
    let started = Instant::now();
    let run = |case| interrupt.check().map_err(Into::into).and_then(|()| run(case));
    let verdict = match panic::catch_unwind(AssertUnwindSafe(|| run(case))) {
        Ok(Ok(verdict)) => verdict,
        Ok(Err(_)) if interrupt.is_raised() => Verdict::Skipped("interrupted"),
        Ok(Err(error)) => Verdict::Failed(vec![Failure::new(format!("{error:#}"))]),
        Err(_) => Verdict::Failed(vec![Failure::new("xgkick itself panicked: that is a bug in xgkick")]),
    };
    TestResult { name: case.name(), time: started.elapsed(), verdict }
}

/// Prints a line as each test ends. Returns the results in order of name.
pub fn run_all(
    cases: &[Case],
    jobs: Option<NonZeroUsize>,
    interrupt: &Interrupt,
    run: impl Fn(&Case) -> anyhow::Result<Verdict> + Sync,
) -> anyhow::Result<Vec<TestResult>> {
    let next = AtomicUsize::new(0);
    let (sender, events) = mpsc::channel();
    std::thread::scope(|scope| {
        for _ in 0..count_jobs(jobs, cases.len()) {
            let sender = sender.clone();
            let next = &next;
            let run = &run;
            let work = move || {
                std::iter::from_fn(|| cases.get(next.fetch_add(1, Ordering::Relaxed))).try_for_each(|case| {
                    sender.send(WorkerEvent::Started(case.name())).ok()?;
                    sender.send(WorkerEvent::Ended(attempt(case, interrupt, run))).ok()
                })
            };
            std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work)?;
        }
        drop(sender);
        let mut results = Vec::new();
        let mut running = BTreeSet::new();
        for item in events {
            match item {
                WorkerEvent::Started(name) => _ = running.insert(name),
                WorkerEvent::Ended(result) => {
                    running.remove(&result.name);
                    terminal::clear_status();
                    // The tests that a signal skips would push the others off the screen.
                    if !interrupt.is_raised() || !matches!(result.verdict, Verdict::Skipped(_)) {
                        files::print(&format!("test {} ... {}\n", result.name, result.verdict.summary()))?;
                    }
                    results.push(result);
                }
            }
            let names: Vec<_> = running.iter().map(String::as_str).collect();
            terminal::show_status(&format!("[{}/{}] {}", results.len(), cases.len(), names.join(", ")));
        }
        terminal::clear_status();
        results.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(results)
    })
}
