//! `xgkick list`.

use std::process::ExitCode;

pub fn execute() -> anyhow::Result<ExitCode> {
    let width = roms::DEMOS.iter().map(|demo| demo.name.len()).max().unwrap_or(0);
    for demo in roms::DEMOS {
        crate::files::print(&format!("{:width$}  {}\n", demo.name, demo.about))?;
    }
    Ok(ExitCode::SUCCESS)
}
