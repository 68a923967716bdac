//! `xgkick run`, and all that other commands need to run a guest.

mod drives;
#[cfg(feature = "gamepad")]
mod gamepad;
mod guest;
mod input;
mod options;
mod session;
mod window;

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use signal_hook::consts::{SIGINT, SIGTERM};

pub use self::guest::Guest;
pub use self::options::RunOptions;
pub use self::session::{Ending, Session};
use self::window::Window;
use crate::interrupt::Interrupt;
use crate::{files, status};

/// How long a bundled demo runs when its window cannot open.
const FRAMES_WITHOUT_WINDOW: u64 = 120;

/// Run a PS2 program
#[derive(clap::Args)]
#[command(after_help = "Examples:
  xgkick run gears
  xgkick run game.elf --headless --frames 600 --screenshot last.png")]
pub struct Args {
    /// An ELF file, or the name of a bundled demo
    program: PathBuf,
    #[command(flatten)]
    options: RunOptions,
}

pub fn execute(Args { program, mut options }: Args) -> anyhow::Result<ExitCode> {
    let guest = Guest::open(&program)?;
    let mut session = Session::new(&guest, &options, Box::new(std::io::stdout()))?;
    let mut window = None;
    if !options.headless {
        match Window::open(&guest.name) {
            Ok(opened) => window = Some(opened),
            Err(error) => {
                log::warn!("cannot open a window ({error}); going on without one");
                if guest.is_bundled() && !options.limits.has_end() {
                    session.limits.frames = Some(FRAMES_WITHOUT_WINDOW);
                    let path = options.screenshot.get_or_insert_with(|| format!("{}.png", guest.name).into());
                    log::warn!(
                        "stopping after {FRAMES_WITHOUT_WINDOW} frames; the picture goes to {}",
                        path.display()
                    );
                }
            }
        }
    }
    session.ends_at_standstill &= window.is_none();
    let (started, interrupt) = (Instant::now(), Interrupt::on(&[SIGINT, SIGTERM])?);
    let ending = session.run(|session| {
        Ok(!interrupt.is_raised() && window.as_mut().map_or(Ok(true), |window| window.show(session))?)
    });
    if let Some(report) = ending.as_ref().ok().and_then(|ending| ending.report(&session, &guest)) {
        _ = writeln!(std::io::stderr(), "xgkick: {report}");
    }
    // Even a run that failed leaves what was asked for.
    session.save(&options, started)?;
    Ok(if interrupt.is_raised() { status::INTERRUPTED } else { ending?.status() }.into())
}

impl Session {
    /// Writes the files that `options` ask for at the end of a run.
    pub fn save(&mut self, options: &RunOptions, started: Instant) -> anyhow::Result<()> {
        let screenshot =
            options.screenshot.as_ref().map(|path| files::write_png(path, &self.machine.screenshot()));
        let record =
            options.record.as_ref().map(|path| files::write(path, self.outside.pads.recording().as_bytes()));
        let stats = options.stats.as_ref().map(|path| {
            let stats = self.machine.stats();
            let json = serde_json::json!({
                "frames": stats.frames,
                "flips": stats.flips,
                "ee_cycles": stats.ee_cycles.0,
                "ee_instructions": stats.ee_instructions,
                "vu0_cycles": stats.vu0_cycles.0,
                "vu1_cycles": stats.vu1_cycles.0,
                "gs_primitives": stats.gs_primitives,
                "gs_pixels": stats.gs_pixels,
                "console_seconds": stats.ee_cycles.seconds(),
                "host_seconds": started.elapsed().as_secs_f64(),
            });
            files::write(path, format!("{json:#}\n").as_bytes())
        });
        [screenshot, record, stats].into_iter().flatten().collect()
    }
}
