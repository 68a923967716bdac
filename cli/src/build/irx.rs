//! Modules for the IOP.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use guest_build::Irx;

use super::args::{Args, Built};
use super::kit::work_folder;

pub fn build(args: &Args) -> Result<Built> {
    let is_c = |path: &PathBuf| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("c"));
    for source in &args.inputs {
        ensure!(is_c(source), "{}: a module is built from .c files; name each", source.display());
        source.metadata().with_context(|| source.display().to_string())?;
    }
    let after_source = || PathBuf::from(args.inputs[0].file_name().unwrap_or_default()).with_extension("irx");
    let output = args.output.clone().unwrap_or_else(after_source);
    ensure!(!is_c(&output), "{}: the output would look like a source, or overwrite one", output.display());

    let work = work_folder()?;
    let mut irx = Irx::new(work.path())?;
    args.include_dirs.iter().for_each(|folder| irx.include(folder));
    args.optimization.iter().for_each(|level| irx.optimize(level));
    args.defines.iter().for_each(|definition| irx.define(definition));
    for source in &args.inputs {
        irx.compile(source)?;
    }
    let module = irx.link(&output.to_string_lossy())?;
    Ok((output, module))
}
