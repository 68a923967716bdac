//! The program that a command was asked to run.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use emu_core::{Program, Symbols};
use object::{Object, ObjectSection};
use vu_asm::SourceMap;

use crate::files;

pub struct Guest {
    /// The file's name, or the demo's.
    pub name: String,
    pub elf: Cow<'static, [u8]>,
    pub program: Program,
    /// The folder that the file is in.
    pub folder: Option<PathBuf>,
}

impl Guest {
    /// A file goes before a bundled demo of the same name.
    pub fn open(path: &Path) -> anyhow::Result<Self> {
        if !path.is_file() {
            if let Some(demo) = roms::DEMOS.iter().find(|demo| path.as_os_str() == demo.name) {
                return Ok(Self {
                    name: demo.name.into(),
                    elf: demo.elf.into(),
                    program: Program::parse(demo.elf)?,
                    folder: None,
                });
            }
            if !path.exists() && path.extension().is_none() && path.components().count() == 1 {
                bail!("{}: no such file, and no such demo (`xgkick list` names them)", path.display());
            }
        }
        let elf = files::read(path)?;
        let program = Program::parse(&elf).with_context(|| path.display().to_string())?;
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Ok(Self { name, elf: elf.into(), program, folder: Some(folder.into()) })
    }

    /// The source maps of microprograms that the ELF carries, a line each in a section of their own.
    pub fn microprogram_maps(&self) -> Vec<SourceMap> {
        let file = object::read::elf::ElfFile32::<object::LittleEndian>::parse(&*self.elf).ok();
        let section = file.and_then(|file| file.section_by_name(".vu_map")?.data().ok()).unwrap_or_default();
        String::from_utf8_lossy(section).lines().filter_map(|line| SourceMap::from_json(line).ok()).collect()
    }

    pub fn is_bundled(&self) -> bool {
        self.folder.is_none()
    }
}

/// An address, with the symbol that it follows if there is one.
pub fn describe(address: u32, symbols: &Symbols) -> String {
    match symbols.nearest(address) {
        Some(symbol) => {
            format!(
                "{address:#010x} ({:#}+{:#x})",
                rustc_demangle::demangle(&symbol.name),
                address - symbol.address
            )
        }
        None => format!("{address:#010x}"),
    }
}
