//! One test.

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use anyhow::{Context, ensure};
use serde::Deserialize;

use super::compare;
use crate::files;
use crate::run::{Ending, Guest, RunOptions, Session};

/// When a golden frame is taken, if nothing else says and the program goes on.
const DEFAULT_FRAME: u64 = 120;
/// In seconds of console time.
const DEFAULT_TIMEOUT: f64 = 120.0;
const MOST_TEXT: usize = 16 << 20;

/// What `NAME.toml` may say.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct Settings {
    /// A path from the test's folder, or a bundled demo.
    program: Option<PathBuf>,
    args: Vec<String>,
    frames: Option<u64>,
    flips: Option<u64>,
    until: Option<String>,
    timeout: Option<f64>,
    input: Option<PathBuf>,
    status: u8,
    /// The most that a channel of any pixel may differ by.
    tolerance: u8,
    max_cycles: Option<u64>,
}

pub enum Verdict {
    /// With the files that `--bless` changed.
    Passed {
        blessed: Vec<PathBuf>,
    },
    Failed(Vec<String>),
    Skipped(&'static str),
}

#[derive(Clone, Default)]
struct Transcript(Arc<Mutex<Vec<u8>>>);

impl Write for Transcript {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut text = self.0.lock().map_err(|_| io::ErrorKind::Other)?;
        if text.len() + bytes.len() > MOST_TEXT {
            return Err(io::Error::other(format!("a test may print {} MB at most", MOST_TEXT >> 20)));
        }
        text.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// The files that share this path but for their extension.
pub struct Case(PathBuf);

impl Case {
    /// The test that the files at `stem` make, if they make one.
    pub fn at(stem: PathBuf) -> Option<Self> {
        let case = Self(stem);
        let has = |extension| case.existing(extension).is_some();
        let has_program = has("elf") || has("ELF") || has("irx");
        // Other tools' files, such as Cargo.toml, name no program.
        let names_program = || {
            let text =
                case.existing("toml").and_then(|path| files::read_text(&path).ok()).unwrap_or_default();
            text.lines().take_while(|line| !line.starts_with('[')).any(|line| {
                line.split('=').next().is_some_and(|key| key.trim().trim_matches(['"', '\'']) == "program")
            })
        };
        (has("expected") || has_program && (has("png") || has("toml")) || names_program()).then_some(case)
    }

    pub fn name(&self) -> String {
        self.0.display().to_string()
    }

    fn file(&self, extension: &str) -> PathBuf {
        self.0.with_added_extension(extension)
    }

    fn existing(&self, extension: &str) -> Option<PathBuf> {
        Some(self.file(extension)).filter(|path| path.is_file())
    }

    pub fn run(&self, options: &RunOptions, bless: bool) -> Verdict {
        self.try_run(options.clone(), bless)
            .unwrap_or_else(|error| Verdict::Failed(vec![format!("{error:#}")]))
    }

    fn try_run(&self, mut options: RunOptions, bless: bool) -> anyhow::Result<Verdict> {
        let read_settings = |path: PathBuf| {
            toml::from_str(&files::read_text(&path)?).with_context(|| path.display().to_string())
        };
        let settings: Settings = self.existing("toml").map(read_settings).transpose()?.unwrap_or_default();
        let folder = self.0.parent().unwrap_or(Path::new(""));
        let named = settings.program.map(|name| {
            if name.extension().is_some() || folder.join(&name).is_file() { folder.join(name) } else { name }
        });
        let Some(program) = named.or_else(|| self.existing("elf")).or_else(|| self.existing("ELF")) else {
            self.existing("irx").with_context(|| format!("{} is missing", self.file("elf").display()))?;
            return Ok(Verdict::Skipped("it is for the IOP"));
        };
        ensure!(
            settings.timeout.is_none_or(|seconds| seconds > 0.0),
            "{}: timeout must be above 0",
            self.file("toml").display()
        );
        let limits = &mut options.limits;
        (limits.frames, limits.flips) = (settings.frames.or(limits.frames), settings.flips.or(limits.flips));
        limits.until = settings.until.or(limits.until.take());
        // A test that says when to stop is after the picture at that moment, unless it has text to check.
        let checks_text = self.existing("expected").is_some();
        let checks_picture =
            self.existing("png").is_some() || !checks_text && (limits.frames.or(limits.flips).is_some());
        if checks_picture
            && !checks_text
            && limits.frames.or(limits.flips).is_none()
            && limits.until.is_none()
        {
            limits.frames = Some(DEFAULT_FRAME);
        }
        limits.timeout =
            settings.timeout.or(limits.timeout).or(limits.frames.is_none().then_some(DEFAULT_TIMEOUT));
        options.input = settings.input.map(|path| folder.join(path)).or(options.input);
        options.arguments.extend(settings.args);
        // The tests themselves keep the cores busy.
        options.threads = options.threads.or(NonZeroUsize::new(1));

        let (guest, transcript) = (Guest::open(&program)?, Transcript::default());
        let mut session = Session::new(&guest, &options, Box::new(transcript.clone()))?;
        session.outside.notices = Some(Vec::new());
        let ending = session.run(|_| Ok(true))?;
        let (mut failures, mut blessed) = (Vec::new(), Vec::new());
        if ending.status() != settings.status {
            let wrong_status = format!("it ended with status {}, not {}", ending.status(), settings.status);
            failures.push(ending.report(&session, &guest).unwrap_or(wrong_status));
        }
        if matches!(ending, Ending::Exited(_))
            && (options.limits.flips.is_some() || options.limits.until.is_some())
        {
            failures.push("it exited before reaching `flips` or `until`".into());
        }
        let cycles = session.machine.stats().ee_cycles.0;
        if let Some(budget) = settings.max_cycles.filter(|&budget| cycles > budget) {
            failures.push(format!("it took {cycles} cycles, over its budget of {budget}"));
        }
        // What a failed run left behind is never made the standard.
        let bless = bless && failures.is_empty();
        if checks_text {
            let (path, text) =
                (self.file("expected"), transcript.0.lock().map(|text| text.clone()).unwrap_or_default());
            match compare::texts(&files::read_text(&path)?, &files::decode(&text)) {
                Some(_) if bless => files::write(&path, &text).map(|()| blessed.push(path))?,
                difference => failures.extend(difference),
            }
        }
        if checks_picture {
            let (path, picture) = (self.file("png"), session.machine.screenshot());
            let difference = match files::read_png(&path) {
                _ if !path.exists() => Some(format!("{} is missing; --bless makes it", path.display())),
                Ok(golden) => compare::pictures(&golden, &picture, settings.tolerance),
                Err(error) => Some(format!("{error:#}")),
            };
            let actual = self.file("actual.png");
            match difference {
                Some(difference) if !bless => {
                    files::write_png(&actual, &picture)?;
                    failures.push(format!("{difference}\nwhat it showed is in {}", actual.display()));
                }
                _ => {
                    if difference.is_some() {
                        files::write_png(&path, &picture).map(|()| blessed.push(path))?;
                    }
                    _ = std::fs::remove_file(actual);
                }
            }
        }
        if failures.is_empty() {
            return Ok(Verdict::Passed { blessed });
        }
        failures
            .extend(session.outside.notices.into_iter().flatten().map(|notice| format!("note: {notice}")));
        Ok(Verdict::Failed(failures))
    }
}
