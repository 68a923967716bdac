//! Builds everything that runs on the console.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};
use guest_build::{Cargo, write_if_changed};

fn main() -> Result<()> {
    let out = PathBuf::from(env::var_os("OUT_DIR").context("OUT_DIR is not set")?);
    let here = env::current_dir()?;
    let root = here.parent().context("roms has no parent folder")?;
    for input in ["roms/guest", "guest-gl", "ps2-hw", "vu-asm"] {
        println!("cargo::rerun-if-changed={}", root.join(input).display());
    }

    // OUT_DIR is TARGET/PROFILE/build/PACKAGE/out. Every profile shares the one guest build.
    let target = out.ancestors().nth(4).unwrap_or(&out).join("guest");
    let artifacts = Cargo::new(&root.join("guest-gl"), &target).rename(root, ".").build()?;
    for group in ["demos", "probes"] {
        let table = table(&artifacts.programs, &here.join("guest").join(group), &out)?;
        write_if_changed(&out.join(group).with_extension("rs"), table.as_bytes())?;
    }
    Ok(())
}

/// A `&[Demo]` of the programs whose source is in `folder`.
fn table(programs: &[(String, Vec<u8>)], folder: &Path, out: &Path) -> Result<String> {
    let mut rows = String::new();
    for (name, elf) in programs {
        let sources = [folder.join(name).with_extension("rs"), folder.join(name).join("main.rs")];
        let Some(source) = sources.iter().find(|source| source.is_file()) else { continue };
        let text = fs::read_to_string(source)?;
        let about = text.lines().next().and_then(|line| line.strip_prefix("//! "));
        let about =
            about.with_context(|| format!("{}: the first line must describe it", source.display()))?;
        let path = out.join(name).with_extension("elf");
        write_if_changed(&path, elf)?;
        writeln!(rows, "Demo {{ name: {name:?}, about: {about:?}, elf: include_bytes!({path:?}) }},")?;
    }
    Ok(format!("&[{rows}]"))
}
