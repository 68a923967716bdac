//! C and C++, with microcode beside them.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use guest_build::{Clang, write_if_changed};
use xgkick_io::files::{has_extension, is_hidden};
use xgkick_io::interrupt::Interrupt;
use xgkick_io::{assembler, inputs};

use super::args::{Args, Built};
use super::flags;
use super::kit::{cache, kit, work_folder};

const C_SOURCES: [&str; 4] = ["c", "cc", "cpp", "cxx"];
const COMPILED: [&str; 2] = ["o", "a"];
const MICROCODE: [&str; 4] = ["vcl", "vclpp", "vsm", "vp"];
/// Headers of the C library that C++ also knows as `<cNAME>`, for where its standard library is not installed.
const CPP_ALIASES: [&str; 16] = [
    "assert", "ctype", "errno", "float", "inttypes", "limits", "locale", "math", "setjmp", "stdarg",
    "stddef", "stdint", "stdio", "stdlib", "string", "time",
];
/// Other names for `GL/glaux.h`. The first Red Book's is `aux.h`, which no file can have on Windows.
const AUX_ALIASES: &[&str] = if cfg!(windows) { &["glaux.h"] } else { &["glaux.h", "aux.h"] };

fn is_source(path: &Path) -> bool {
    has_extension(path, &C_SOURCES) || has_extension(path, &MICROCODE)
}

/// Whether `input` is a C or C++ source, or a folder with one.
pub fn is_program(input: &Path) -> bool {
    sources_of(input).is_ok_and(|sources| sources.iter().any(|source| has_extension(source, &C_SOURCES)))
}

/// `input`; or the sources in it and in its `src`, if it is a folder.
fn sources_of(input: &Path) -> Result<Vec<PathBuf>> {
    if !fs::metadata(input).with_context(|| input.display().to_string())?.is_dir() {
        let is_known = is_source(input) || has_extension(input, &COMPILED);
        ensure!(is_known, "{}: not a .c, .cpp, .vcl, .vsm or .vp file, nor a .o or .a", input.display());
        return Ok(vec![input.to_owned()]);
    }
    let entries = [input.to_owned(), input.join("src")].into_iter().flat_map(fs::read_dir).flatten();
    let mut sources: Vec<_> = entries
        .flatten()
        .map(|entry| entry.path())
        .filter(|path| is_source(path) && !is_hidden(path))
        .collect();
    ensure!(!sources.is_empty(), "{}: no Cargo.toml and no sources", input.display());
    sources.sort();
    Ok(sources)
}

fn default_output(input: &Path, extension: &str) -> Result<PathBuf> {
    let name = PathBuf::from(input.canonicalize()?.file_name().unwrap_or("program".as_ref()));
    Ok(if input.is_dir() {
        input.join(name.with_added_extension(extension))
    } else {
        name.with_extension(extension)
    })
}

pub fn build(args: &Args, interrupt: &Interrupt) -> Result<Built> {
    let inputs = args.inputs.iter().map(|input| sources_of(input)).collect::<Result<Vec<_>>>()?.concat();
    let of_kind = |kind: &[&str]| -> Vec<&Path> {
        inputs.iter().map(PathBuf::as_path).filter(|path| has_extension(path, kind)).collect()
    };
    let (sources, compiled) = (of_kind(&C_SOURCES), of_kind(&COMPILED));
    let extension = if args.only_compiles { "o" } else { "elf" };
    let output = args.output.clone().map_or_else(|| default_output(&args.inputs[0], extension), Ok)?;
    if is_source(&output) {
        bail!("{}: the output would look like a source, or overwrite one", output.display());
    }
    ensure!(!args.only_compiles || sources.len() == 1, "-c takes one C or C++ source");
    let kit = kit()?;
    let work = work_folder()?;

    let alias = |name| (format!("c{name}"), format!("#include <{name}.h>\nnamespace std {{}}\n"));
    let mut headers: Vec<_> = CPP_ALIASES.into_iter().map(alias).collect();
    headers.extend(AUX_ALIASES.iter().map(|name| (name.to_string(), "#include <GL/glaux.h>\n".to_owned())));
    let mut maps = String::new();
    for source in of_kind(&MICROCODE) {
        interrupt.check()?;
        let name = source.file_stem().unwrap_or_default().to_string_lossy();
        let assembly = assemble(source, args)?;
        headers.push((format!("{name}.vu.h"), assembly.c(&name)));
        maps += &(assembly.source_map().to_json() + "\n");
    }
    ensure!(!sources.is_empty() || !compiled.is_empty(), "microcode alone is no program: try `xgkick asm`");

    let mut clang = compiler(args, work.path())?;
    clang.use_kit(&kit);
    clang.include_system(&store_headers(&headers, &kit)?);
    clang.avoid_libcxx_if_it_clashes(&sources);
    if let [project] = &args.inputs[..]
        && project.is_dir()
        && args.describes_itself
    {
        write_compile_commands(project, &clang, &sources)?;
    }
    if !maps.is_empty() && !args.only_compiles {
        clang.attach(".vu_map", maps.as_bytes())?;
    }
    clang.compile_all(&sources, || interrupt.is_raised())?;
    interrupt.check()?;
    inputs::note(inputs.iter().chain(&clang.headers()))?;
    inputs::note(flags::archives(&args.flags))?;
    if args.only_compiles {
        return Ok((output, clang.into_object()?));
    }
    // A path from the root cannot be taken for an option.
    for path in compiled {
        clang.link_with(std::path::absolute(path)?);
    }
    flags::split(&args.flags).1.into_iter().for_each(|flag| clang.link_with(flag));
    let elf = clang.link(&output.to_string_lossy(), &kit.join(roms::KIT.library))?;
    Ok((output, elf))
}

/// The compiler, with the user's options.
fn compiler(args: &Args, work: &Path) -> Result<Clang> {
    let mut clang = Clang::new(work);
    clang.cache_in(&cache()?.join("objects"))?;
    for input in &args.inputs {
        clang.shorten_paths(if input.is_dir() { input } else { xgkick_io::files::folder_of(input) });
    }
    args.include_dirs.iter().for_each(|folder| clang.include(folder));
    args.optimization.iter().for_each(|level| clang.optimize(level));
    args.defines.iter().for_each(|definition| clang.define(definition));
    flags::split(&args.flags).0.into_iter().for_each(|flag| clang.flag(flag));
    Ok(clang)
}

/// Writes generated headers to a folder that is named after their text, so that it stays for an editor to read.
fn store_headers(headers: &[(String, String)], kit: &Path) -> Result<PathBuf> {
    let mut hasher = DefaultHasher::new();
    headers.hash(&mut hasher);
    let folder = kit.join(format!("generated/{:016x}", hasher.finish()));
    for (name, text) in headers {
        write_if_changed(&folder.join(name), text.as_bytes())?;
    }
    Ok(folder)
}

/// Tells clangd and its kin how each source is compiled.
fn write_compile_commands(project: &Path, clang: &Clang, sources: &[&Path]) -> Result<()> {
    let (directory, path) = (std::env::current_dir()?, project.join("compile_commands.json"));
    let is_another_tools = fs::read_to_string(&path).is_ok_and(|text| !text.contains("-D__XGKICK__"));
    if is_another_tools {
        return Ok(());
    }
    let entry = |source: &&Path| {
        let command = clang.command(source);
        let arguments = [command.get_program()].into_iter().chain(command.get_args());
        let arguments: Vec<_> = arguments.map(|argument| argument.to_string_lossy()).collect();
        serde_json::json!({ "directory": directory.to_string_lossy(), "file": source.to_string_lossy(), "arguments": arguments })
    };
    let entries: Vec<_> = sources.iter().map(entry).collect();
    // A project that cannot be written to can still be built elsewhere.
    if let Err(error) = write_if_changed(&path, &serde_json::to_vec_pretty(&entries)?) {
        log::warn!("{error}");
    }
    Ok(())
}

fn assemble(source: &Path, args: &Args) -> Result<vu_asm::Assembly> {
    let mut options = vu_asm::Options::default();
    options.include_dirs.clone_from(&args.include_dirs);
    options.defines = assembler::definitions(&args.defines);
    let assembly = vu_asm::assemble_file(source, &options)?;
    inputs::note(assembly.files())?;
    assembler::report(assembly.warnings());
    Ok(assembly)
}
