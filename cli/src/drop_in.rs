//! `xgkick vcl` and `xgkick dvp-as`: the assembler with those tools' own arguments, for Makefiles that call them.
//!
//! The source map goes from the first to the second in comments of the .vsm, and from there into the object file.

use std::ffi::OsString;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, bail, ensure};
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE;
use vu_asm::{Assembly, Options, SourceMap};
use xgkick_io::{assembler, files, inputs};

use crate::asm;

/// How each line of a source map in a .vsm starts.
const MAP_COMMENT: &str = "; xgkick-map ";

/// Schedule VCL, with the arguments of Sony's VCL and OpenVCL
#[derive(clap::Args)]
#[command(after_help = "A link to xgkick that is named vcl or openvcl does the same.

Examples:
  xgkick vcl -Isrc -g -otransform.vsm transform.vcl")]
pub struct VclArgs {
    /// The source [default: standard input]
    source: Option<PathBuf>,
    /// The .vsm to write [default: standard output]
    #[arg(short, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Look for includes in this folder too
    #[arg(short = 'I', value_name = "DIR")]
    include_dirs: Vec<PathBuf>,
    /// Define a macro
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    defines: Vec<String>,
    /// Keep the source's order
    #[arg(short = 'd')]
    is_dumb: bool,
    /// Write a Make rule with the files that were read
    #[arg(long = "MD", value_name = "FILE")]
    dependencies: Option<PathBuf>,
    /// These are accepted and change nothing: macros are always expanded, and there is one way to schedule
    #[arg(short = 'g', short_aliases = ['G', 'c', 'C', 'f', 'K', 'L', 'n', 'M', 'P', 'Z'], action = clap::ArgAction::Count)]
    _switches: u8,
    /// Likewise
    #[arg(short = 't', short_alias = 'u', long = "gasp", aliases = ["cpp", "bthres"], value_name = "VALUE")]
    _settings: Vec<String>,
}

/// Assemble VU microcode, with the arguments of dvp-as
#[derive(clap::Args)]
#[command(after_help = "A link to xgkick that is named dvp-as or ee-dvp-as does the same.

Examples:
  xgkick dvp-as transform.vsm -o transform.o")]
pub struct DvpAsArgs {
    /// The source [default: standard input]
    source: Option<PathBuf>,
    /// The object file to write
    #[arg(short, value_name = "OUT", default_value = "a.out")]
    output: PathBuf,
    /// Look for includes in this folder too
    #[arg(short = 'I', value_name = "DIR")]
    include_dirs: Vec<PathBuf>,
    /// Define a symbol
    #[arg(long = "defsym", short = 'D', value_name = "NAME=VALUE")]
    defines: Vec<String>,
    /// Write a Make rule with the files that were read
    #[arg(long = "MD", value_name = "FILE")]
    dependencies: Option<PathBuf>,
    /// These are accepted and change nothing: the object always has its source map
    #[arg(short = 'g', short_aliases = ['W', 'L'], long = "gstabs", aliases = ["gdwarf2", "no-warn"], action = clap::ArgAction::Count)]
    _switches: u8,
}

/// Puts the command after the program's name, if that is the name of one of these tools.
pub fn with_command(mut arguments: Vec<OsString>) -> Vec<OsString> {
    let name = arguments.first().and_then(|program| Path::new(program).file_stem()?.to_str());
    let command = match name {
        Some("vcl" | "openvcl") => "vcl",
        Some("dvp-as" | "ee-dvp-as") => "dvp-as",
        _ => return arguments,
    };
    arguments.splice(..1, ["xgkick".into(), command.into()]);
    arguments
}

/// A source's name and text.
fn read_source(path: Option<&Path>) -> anyhow::Result<(&Path, String)> {
    const LARGEST: u64 = 16 << 20;
    if let Some(path) = path.filter(|&path| path != Path::new("-")) {
        return Ok((path, files::read_text(path)?));
    }
    let mut bytes = Vec::new();
    std::io::stdin().take(LARGEST + 1).read_to_end(&mut bytes).context("cannot read standard input")?;
    ensure!(bytes.len() as u64 <= LARGEST, "standard input is longer than 16 MB");
    Ok((Path::new("<stdin>"), files::decode(&bytes)))
}

fn write_rule(path: &Path, target: &Path, assembly: &Assembly) -> anyhow::Result<()> {
    let escaped =
        |path: &Path| files::with_slashes(path).replace('$', "$$").replace(' ', "\\ ").replace('#', "\\#");
    let sources: Vec<_> =
        assembly.files().iter().filter(|file| file.exists()).map(|file| escaped(file)).collect();
    files::write(path, format!("{}: {}\n", escaped(target), sources.join(" ")).as_bytes())
}

pub fn vcl(args: VclArgs) -> anyhow::Result<ExitCode> {
    // Standard input does not say which file it is.
    if let Some(path) = args.output.as_ref().filter(|path| files::has_extension(path, &["vcl", "vclpp"])) {
        bail!("{}: the output would look like a source, or overwrite one", path.display());
    }
    let (name, text) = read_source(args.source.as_deref())?;
    let mut options = Options::default();
    options.include_dirs = args.include_dirs;
    options.defines = assembler::definitions(&args.defines);
    options.schedule = !args.is_dumb;
    options.is_vcl = Some(true);
    let Some(assembly) = asm::reported(vu_asm::assemble(name, &text, &options), name)? else {
        return Ok(ExitCode::FAILURE);
    };
    inputs::note(assembly.files())?;
    files::check_outputs(args.output.iter().chain(&args.dependencies))?;

    let mut vsm = assembly.vsm();
    for piece in assembly.source_map().to_json().as_bytes().chunks(72) {
        vsm += &format!("{MAP_COMMENT}{}\n", URL_SAFE.encode(piece));
    }
    match &args.output {
        Some(path) => files::write(path, vsm.as_bytes())?,
        None => asm::print(vsm.as_bytes())?,
    }
    if let Some(path) = &args.dependencies {
        write_rule(path, &args.output.unwrap_or_else(|| name.with_extension("vsm")), &assembly)?;
    }
    Ok(ExitCode::SUCCESS)
}

/// The map that [`vcl`] has left in a .vsm.
fn carried_map(vsm: &str) -> Option<SourceMap> {
    let pieces = vsm.lines().filter_map(|line| line.strip_prefix(MAP_COMMENT));
    let json = pieces.map(|piece| URL_SAFE.decode(piece.trim()).ok()).collect::<Option<Vec<_>>>()?.concat();
    SourceMap::from_json(&String::from_utf8(json).ok()?).ok()
}

pub fn dvp_as(args: DvpAsArgs) -> anyhow::Result<ExitCode> {
    let (name, text) = read_source(args.source.as_deref())?;
    let mut options = Options::default();
    options.include_dirs = args.include_dirs;
    options.defines = assembler::definitions(&args.defines);
    options.relocatable = true;
    options.is_vcl = Some(false);
    let Some(assembly) = asm::reported(vu_asm::assemble(name, &text, &options), name)? else {
        return Ok(ExitCode::FAILURE);
    };
    inputs::note(assembly.files())?;
    files::check_outputs([&args.output].into_iter().chain(&args.dependencies))?;

    let map = carried_map(&text).unwrap_or_else(|| assembly.source_map());
    files::write(&args.output, &assembly.elf_with_map(&map))?;
    if let Some(path) = &args.dependencies {
        write_rule(path, &args.output, &assembly)?;
    }
    Ok(ExitCode::SUCCESS)
}
