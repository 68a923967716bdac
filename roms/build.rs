//! Builds everything that runs on the console.

use std::fmt::Write;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};
use guest_build::{Cargo, write_if_changed};

const KIT_SOURCES: [&str; 14] = [
    "guest-gl/build.rs",
    "guest-gl/include",
    "guest-gl/libcxx",
    "guest-gl/rt",
    "guest-gl/src",
    "guest-gl/vu",
    "ps2-hw/Cargo.toml",
    "ps2-hw/src",
    "rigid-body/Cargo.toml",
    "rigid-body/src",
    "scene-format/Cargo.toml",
    "scene-format/src",
    "vu-asm/Cargo.toml",
    "vu-asm/src",
];

fn main() -> Result<()> {
    guest_build::serve_as_rustc_wrapper();
    let out = PathBuf::from(env::var_os("OUT_DIR").context("OUT_DIR is not set")?);
    let here = env::current_dir()?;
    let root = here.parent().context("roms has no parent folder")?;
    for input in ["roms/guest", "guest-gl", "ps2-hw", "rigid-body", "scene-format", "vu-asm"] {
        println!("cargo::rerun-if-changed={}", root.join(input).display());
    }

    // OUT_DIR is TARGET/[TRIPLE/]PROFILE/build/PACKAGE/out. Every profile and host shares the one guest build.
    let triple = env::var("TARGET")?;
    let target =
        out.ancestors().skip(4).find(|folder| !folder.ends_with(&triple)).unwrap_or(&out).join("guest");
    let this_program = env::current_exe()?;
    let cargo = || Cargo::new(&root.join("guest-gl"), &target).rename(root, ".").wrap_rustc_in(&this_program);
    let artifacts = cargo().build()?;
    write_if_changed(&out.join("libGL.a"), &cargo().build_for_ps2sdk("guest-sdk", &out.join("n32"))?)?;
    for group in ["demos", "probes"] {
        let table = table(&artifacts.programs, &here.join("guest").join(group), &out)?;
        write_if_changed(&out.join(group).with_extension("rs"), table.as_bytes())?;
    }
    let library = artifacts.libraries.first().context("the C library was not built")?;
    Ok(write_if_changed(&out.join("kit.rs"), kit(root, library, &out)?.as_bytes())?)
}

/// A `Kit`: the C library, and the sources of the crates that Rust programs use.
fn kit(root: &Path, library: &Path, out: &Path) -> Result<String> {
    const LIBRARY: &str = "libxgkick.a";
    let mut files = vec![(LIBRARY.to_owned(), fs::read(library)?)];
    // The crates inherit from their workspaces, whose other members stay behind.
    for (manifest, members) in [
        ("Cargo.toml", r#"["ps2-hw", "rigid-body", "scene-format", "vu-asm"]"#),
        ("guest-gl/Cargo.toml", r#"["rt"]"#),
    ] {
        let text = fs::read_to_string(root.join(manifest))?;
        let kept = text.lines().filter(|line| !line.starts_with("default-members"));
        let lines = kept.map(|line| {
            if line.starts_with("members") { format!("members = {members}\n") } else { format!("{line}\n") }
        });
        files.push((manifest.into(), lines.collect::<String>().into()));
    }
    for path in KIT_SOURCES {
        gather(root, path, &mut files)?;
    }

    let mut hasher = DefaultHasher::new();
    let mut rows = String::new();
    files.hash(&mut hasher);
    for (path, bytes) in files {
        let copy = out.join("kit").join(&path);
        write_if_changed(&copy, &bytes)?;
        writeln!(rows, "({path:?}, include_bytes!({copy:?})),")?;
    }
    Ok(format!("Kit {{ id: \"{:016x}\", library: {LIBRARY:?}, files: &[{rows}] }}", hasher.finish()))
}

fn gather(root: &Path, path: &str, files: &mut Vec<(String, Vec<u8>)>) -> Result<()> {
    if !root.join(path).is_dir() {
        files.push((path.into(), fs::read(root.join(path)).with_context(|| path.to_owned())?));
        return Ok(());
    }
    let mut names: Vec<_> = fs::read_dir(root.join(path))?.flatten().map(|entry| entry.file_name()).collect();
    names.sort();
    names.iter().try_for_each(|name| gather(root, &format!("{path}/{}", name.display()), files))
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
