//! `xgkick run`, and all that other commands need to run a guest.

mod drives;
mod guest;
mod lines;
mod options;
mod pads;
mod player;
mod progress;
mod script;
mod session;
mod tools;
mod watch;
mod window;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

pub use self::guest::Guest;
pub use self::lines::Lines;
pub use self::options::{Limits, RunOptions};
use self::player::Player;
pub use self::session::{Ending, Session};
use crate::files;

/// Run a PS2 program
#[derive(clap::Args)]
#[command(after_help = "Examples:
  xgkick run gears
  xgkick run game.elf --headless --frames 600 --screenshot last.png
  xgkick run --watch          # build the project in this folder, and again at each change")]
pub struct Args {
    /// An ELF file or the name of a bundled demo; or a project's folder or a C source, to build first
    #[arg(default_value = ".")]
    program: PathBuf,
    /// Start again whenever the program, its sources or its input script change
    #[arg(long)]
    watch: bool,
    #[command(flatten)]
    options: RunOptions,
}

pub fn execute(Args { program, watch, options }: Args) -> anyhow::Result<ExitCode> {
    Player::new(&program, watch, options)?.play().map(ExitCode::from)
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
