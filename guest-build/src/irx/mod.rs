//! IOP modules, from C.
//!
//! The IOP is MIPS I, which clang 14 cannot compile for. MIPS II code differs only in counting on the processor
//! to wait for loads and for the multiplier, so [`pipeline`] pads clang's assembly, and checks the linked code.
//! [`file`] then repacks the linker's output as an IRX.

mod file;
mod pipeline;
mod relocations;

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use object::{LittleEndian, Object, ObjectSymbol};
use ps2_hw::iop::imports::LIBRARIES;

use crate::clang::as_operand;
use crate::llvm::{self, CLANG, LINKER, linker};
use crate::{Error, write_if_changed};

type Elf<'a> = object::read::elf::ElfFile32<'a, LittleEndian>;

const MACHINE: &[&str] = &[
    "--target=mipsel-unknown-none",
    "-march=mips2",
    "-mabi=32",
    "-msoft-float",
    "-mno-abicalls",
    "-fno-pic",
];
const CODE: &[&str] = &[
    "-O2",
    "-G0",
    "-mno-check-zero-division",
    "-mllvm",
    "-disable-mips-delay-filler",
    "-ffreestanding",
    "-nostdlibinc",
    "-ffunction-sections",
    "-fdata-sections",
    "-fno-strict-aliasing",
    "-fno-stack-protector",
    "-fno-addrsig",
    "-Werror=implicit-function-declaration",
    "-D_IOP",
    "-D__XGKICK__",
];

macro_rules! headers {
    ($($name:literal)*) => { &[$(($name, include_str!(concat!("../../iop/include/", $name, ".h")))),*] };
}

const HEADERS: &[(&str, &str)] = headers!(
    "dmacman" "intrman" "ioman" "irx" "loadcore" "modload" "sifcmd" "sifman" "stdio" "sysclib" "sysmem" "thbase"
    "thevent" "thfpool" "thmsgbx" "thsemap" "thvpool" "timrman" "vblank"
);
/// ps2sdk's other names for them.
const ALIASES: &[(&str, &str)] =
    &[("types", "irx"), ("tamtypes", "irx"), ("sifrpc", "sifcmd"), ("string", "sysclib")];

/// Compiles C sources one by one, then links them as a module for the IOP.
pub struct Irx {
    work_directory: PathBuf,
    options: Vec<OsString>,
    objects: Vec<PathBuf>,
}

impl Irx {
    /// Headers and object files go in `work_directory`, which must exist.
    pub fn new(work_directory: &Path) -> Result<Self, Error> {
        let include = work_directory.join("include");
        let write =
            |name: &str, text: &str| write_if_changed(&include.join(format!("{name}.h")), text.as_bytes());
        for (name, text) in HEADERS {
            write(name, text)?;
        }
        for (alias, name) in ALIASES {
            write(alias, &format!("#include <{name}.h>\n"))?;
        }
        let options = vec!["-isystem".into(), include.into()];
        let mut irx = Self { work_directory: work_directory.to_owned(), options, objects: Vec::new() };
        irx.compile_text("support", include_str!("../../iop/support.c"))?;
        Ok(irx)
    }

    /// Looks for the module's own headers in `directory`.
    pub fn include(&mut self, directory: &Path) {
        self.options.extend(["-I".into(), directory.into()]);
    }

    /// Optimises as clang's `-O` does at `level`, and not at 2.
    pub fn optimize(&mut self, level: &str) {
        self.options.push(format!("-O{level}").into());
    }

    /// Defines a macro, given as `NAME` or `NAME=VALUE`.
    pub fn define(&mut self, definition: &str) {
        self.options.push(format!("-D{definition}").into());
    }

    /// Compiles a C source.
    pub fn compile(&mut self, source: &Path) -> Result<(), Error> {
        let stem = source.file_stem().unwrap_or_default().display();
        let path = |extension| self.work_directory.join(format!("{}-{stem}.{extension}", self.objects.len()));
        let [assembly, object] = ["s", "o"].map(path);
        let mut compile = clang();
        compile.args(CODE).args(&self.options).args(["-x", "c", "-S", "-o", "-"]).arg(as_operand(source));
        write_if_changed(&assembly, pipeline::pad(&CLANG.run(&mut compile)?).as_bytes())?;
        CLANG.run(clang().arg("-c").arg(&assembly).arg("-o").arg(&object))?;
        self.objects.push(object);
        Ok(())
    }

    /// Links what was compiled, and returns the IRX file. Messages call the module `name`.
    pub fn link(mut self, name: &str) -> Result<Vec<u8>, Error> {
        let unfit = |cause: String| Error::Unfit { place: name.into(), cause };
        let merged = self.run_linker(linker().arg("--relocatable"))?;
        let merged = Elf::parse(&*merged).map_err(|cause| unfit(cause.to_string()))?;
        if merged.symbol_by_name("_start").is_none_or(|start| start.is_undefined()) {
            return Err(unfit(
                "a module begins at `int _start(int argc, char *argv[])`, and it has none".into(),
            ));
        }
        let missing: BTreeSet<&str> = merged
            .symbols()
            .filter(ObjectSymbol::is_undefined)
            .filter_map(|symbol| symbol.name().ok())
            .collect();
        if let Some(helper) = missing.iter().find(|name| is_float_helper(name)) {
            return Err(unfit(format!("the IOP has no floating point, and the module needs {helper}")));
        }
        self.compile_text("imports", &import_tables(&missing))?;

        let script = self.work_directory.join("iop.ld");
        write_if_changed(&script, include_bytes!("../../iop/iop.ld"))?;
        let spare = format!("--defsym=__spare_halves_bytes={}", relocations::spare_bytes(&merged));
        let linked =
            self.run_linker(linker().args(["--emit-relocs", "--gc-sections", &spare, "-T"]).arg(script))?;
        let linked = Elf::parse(&*linked).map_err(|cause| unfit(cause.to_string()))?;
        file::pack(&linked).map_err(unfit)
    }

    fn compile_text(&mut self, stem: &str, text: &str) -> Result<(), Error> {
        let source = self.work_directory.join(stem).with_extension("c");
        write_if_changed(&source, text.as_bytes())?;
        self.compile(&source)
    }

    fn run_linker(&self, command: &mut Command) -> Result<Vec<u8>, Error> {
        let output = self.work_directory.join("linked.elf");
        LINKER.run(command.args(&self.objects).arg("-o").arg(&output))?;
        fs::read(&output).map_err(Error::at(&output))
    }
}

fn clang() -> Command {
    let mut command = llvm::clang();
    command.args(MACHINE);
    command
}

/// Such as `__addsf3` or `__fixdfsi`.
fn is_float_helper(name: &str) -> bool {
    name.starts_with("__") && (name.contains("sf") || name.contains("df"))
}

/// C source with a stub for each of the `missing` functions that a known library has.
fn import_tables(missing: &BTreeSet<&str>) -> String {
    let mut text = String::from("#include <irx.h>\n");
    for library in LIBRARIES {
        let mut stubs = String::new();
        for function in missing {
            if let Some(ordinal) = library.ordinal(function) {
                _ = writeln!(stubs, "DECLARE_IMPORT({ordinal}, {function})");
            }
        }
        if !stubs.is_empty() {
            let [major, minor] = library.version.to_be_bytes();
            _ = writeln!(
                text,
                "DECLARE_IMPORT_TABLE({}, {major}, {minor})\n{stubs}END_IMPORT_TABLE",
                library.name
            );
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_function_in_a_header_is_in_its_library() {
        for (name, text) in HEADERS.iter().filter(|(name, _)| *name != "irx") {
            let library = ps2_hw::iop::imports::Library::named(name).unwrap();
            let words = text.split_inclusive(|letter: char| !letter.is_alphanumeric() && letter != '_');
            let functions = words.filter_map(|word| word.strip_suffix('(')).filter(|word| !word.is_empty());
            let unknown: Vec<_> = functions.filter(|function| library.ordinal(function).is_none()).collect();
            assert_eq!(unknown, [""; 0], "{name}");
        }
    }
}
