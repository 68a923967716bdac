//! `xgkick build`

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use guest_build::{Cargo, Clang, write_if_changed};

const C_SOURCES: [&str; 4] = ["c", "cc", "cpp", "cxx"];
const MICROCODE: [&str; 3] = ["vcl", "vclpp", "vsm"];
/// Headers of the C library that C++ also knows as `<cNAME>`.
const CPP_ALIASES: [&str; 13] = [
    "assert", "ctype", "errno", "float", "limits", "math", "stdarg", "stddef", "stdint", "stdio", "stdlib",
    "string", "time",
];
/// The crates that a Rust program may name, and where the kit has them.
const CRATES: [(&str, &str); 4] =
    [("guest-gl", "guest-gl"), ("guest-rt", "guest-gl/rt"), ("ps2-hw", "ps2-hw"), ("vu-asm", "vu-asm")];

/// Build a program for the console from C, C++ and microcode, or from a cargo package
#[derive(clap::Args)]
pub struct Args {
    /// Sources (.c, .cpp, .vcl, .vsm); or a folder of them, or with a Cargo.toml
    #[arg(value_name = "DIR | SOURCE", default_value = ".")]
    inputs: Vec<PathBuf>,
    /// Look for headers in this folder too
    #[arg(short = 'I', value_name = "DIR")]
    include_dirs: Vec<PathBuf>,
    /// Define a macro
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    defines: Vec<String>,
    /// The file to write [default: named after the first source, the folder or the package]
    #[arg(short, long, value_name = "OUT.elf")]
    output: Option<PathBuf>,
}

pub fn execute(args: Args) -> Result<ExitCode> {
    let built = match &args.inputs[..] {
        [folder] if folder.join("Cargo.toml").is_file() => build_rust(folder, &args),
        _ => build_c(&args),
    };
    let Err(error) = built else { return Ok(ExitCode::SUCCESS) };
    let in_program = error.downcast_ref().is_some_and(guest_build::Error::is_in_program)
        || matches!(error.downcast_ref(), Some(vu_asm::Error::Source(_)));
    if !in_program {
        return Err(error);
    }
    eprintln!("xgkick: {}", error.to_string().trim_end());
    Ok(ExitCode::FAILURE)
}

/// Unpacks the guest library that this binary carries. Its place is steady, so that cargo need not rebuild it.
fn kit() -> Result<PathBuf> {
    let cache = ["XDG_CACHE_HOME", "LOCALAPPDATA"].iter().find_map(env::var_os).map(PathBuf::from);
    let cache = cache
        .or_else(|| Some(env::home_dir()?.join(".cache")))
        .context("there is no home folder: set XDG_CACHE_HOME")?;
    let kit = std::path::absolute(cache)?.join("xgkick").join(roms::KIT.id);
    for (path, bytes) in roms::KIT.files {
        write_if_changed(&kit.join(path), bytes)
            .context("cannot unpack the guest library (XDG_CACHE_HOME moves it)")?;
    }
    Ok(kit)
}

fn build_rust(folder: &Path, args: &Args) -> Result<()> {
    ensure!(args.include_dirs.is_empty() && args.defines.is_empty(), "-I and -D are not for a cargo package");
    if !folder.join("target").exists() {
        eprintln!(
            "xgkick: the first build also compiles Rust's library for the EE, which takes a minute or two"
        );
    }
    let kit = kit()?;
    let cargo = Cargo::new(folder, &folder.join("target")).rename(&kit, "xgkick");
    let programs =
        CRATES.iter().fold(cargo, |cargo, (name, path)| cargo.patch(name, &kit.join(path))).build()?.programs;
    ensure!(!programs.is_empty(), "{}: the package has no binary", folder.display());
    ensure!(
        programs.len() == 1 || args.output.is_none(),
        "{}: -o cannot name several binaries",
        folder.display()
    );
    for (name, elf) in programs {
        write_if_changed(&args.output.clone().unwrap_or_else(|| folder.join(name + ".elf")), &elf)?;
    }
    Ok(())
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().and_then(OsStr::to_str).is_some_and(|extension| extensions.contains(&extension))
}

fn is_source(path: &Path) -> bool {
    has_extension(path, &C_SOURCES) || has_extension(path, &MICROCODE)
}

/// `input`; or the sources in it and in its `src`, if it is a folder.
fn sources_of(input: &Path) -> Result<Vec<PathBuf>> {
    if !fs::metadata(input).with_context(|| input.display().to_string())?.is_dir() {
        ensure!(is_source(input), "{}: not a .c, .cpp, .vcl or .vsm file", input.display());
        return Ok(vec![input.to_owned()]);
    }
    let entries = [input.to_owned(), input.join("src")].into_iter().flat_map(fs::read_dir).flatten();
    let mut sources: Vec<_> =
        entries.flatten().map(|entry| entry.path()).filter(|path| is_source(path)).collect();
    ensure!(!sources.is_empty(), "{}: no Cargo.toml and no sources", input.display());
    sources.sort();
    Ok(sources)
}

fn default_output(input: &Path) -> Result<PathBuf> {
    let name =
        Path::new(input.canonicalize()?.file_name().unwrap_or("program".as_ref())).with_extension("elf");
    Ok(if input.is_dir() { input.join(name) } else { name })
}

fn build_c(args: &Args) -> Result<()> {
    let sources = args.inputs.iter().map(|input| sources_of(input)).collect::<Result<Vec<_>>>()?.concat();
    let output = args.output.clone().map_or_else(|| default_output(&args.inputs[0]), Ok)?;
    if is_source(&output) {
        bail!("{}: the output would look like a source, or overwrite one", output.display());
    }
    let (kit, work) = (kit()?, tempfile::tempdir().context("cannot make a temporary folder")?);
    for name in CPP_ALIASES {
        let text = format!("#include <{name}.h>\nnamespace std {{}}\n");
        write_if_changed(&work.path().join(format!("c{name}")), text.as_bytes())?;
    }

    let mut clang = Clang::new(work.path());
    args.include_dirs.iter().for_each(|folder| clang.include(folder));
    args.defines.iter().for_each(|definition| clang.define(definition));
    clang.include_system(&kit.join("guest-gl/include"));
    clang.include_system(work.path());
    for source in sources.iter().filter(|source| has_extension(source, &MICROCODE)) {
        let name = source.file_stem().unwrap_or_default().to_string_lossy();
        write_if_changed(
            &work.path().join(format!("{name}.vu.h")),
            assemble(source, args)?.c(&name).as_bytes(),
        )?;
    }
    for source in sources.iter().filter(|source| has_extension(source, &C_SOURCES)) {
        clang.compile(source)?;
    }
    ensure!(
        sources.iter().any(|source| has_extension(source, &C_SOURCES)),
        "microcode alone is no program: try `xgkick asm`"
    );
    let elf = clang.link(&output.to_string_lossy(), &kit.join(roms::KIT.library))?;
    Ok(write_if_changed(&output, &elf)?)
}

fn assemble(source: &Path, args: &Args) -> Result<vu_asm::Assembly> {
    let mut options = vu_asm::Options::default();
    options.include_dirs.clone_from(&args.include_dirs);
    let pairs = args.defines.iter().map(|define| define.split_once('=').unwrap_or((define, "1")));
    options.defines.extend(pairs.map(|(name, value)| (name.into(), value.into())));
    let assembly = vu_asm::assemble_file(source, &options)?;
    assembly.warnings().iter().for_each(|warning| eprintln!("{warning}\n"));
    Ok(assembly)
}
