//! `xgkick list`.

use std::io::Write;
use std::process::ExitCode;

pub fn execute() -> anyhow::Result<ExitCode> {
    let width = roms::DEMOS.iter().map(|demo| demo.name.len()).max().unwrap_or(0);
    let mut out = std::io::stdout().lock();
    for demo in roms::DEMOS {
        writeln!(out, "{:width$}  {}", demo.name, demo.about)?;
    }
    Ok(ExitCode::SUCCESS)
}
