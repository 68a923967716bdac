//! The program that a command was asked to run.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use emu_core::{Program, ProgramError};
use object::Object;

use crate::{build, files};

pub struct Guest {
    /// The file's name, or the demo's.
    pub name: String,
    pub elf: Cow<'static, [u8]>,
    pub program: Program,
    /// The folder that the file is in.
    pub folder: Option<PathBuf>,
}

impl Guest {
    /// A project's folder or a C source is built first. Either, or a file, goes before a demo of the same name.
    pub fn open(path: &Path) -> anyhow::Result<Self> {
        if build::is_buildable(path) {
            let (path, elf) = build::program(path)?;
            return Self::new(&path, elf);
        }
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
            if path.is_dir() {
                bail!(
                    "{}: the folder has no Cargo.toml and no C sources; name an ELF file or a demo",
                    path.display()
                );
            }
        }
        Self::new(path, files::read(path)?)
    }

    fn new(path: &Path, elf: Vec<u8>) -> anyhow::Result<Self> {
        let program = Program::parse(&elf).with_context(|| path.display().to_string())?;
        let folder = files::folder_of(path);
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Ok(Self { name, elf: elf.into(), program, folder: Some(folder.into()) })
    }

    /// The scene that a bundled demo carries.
    pub fn world(&self) -> Option<roms::World> {
        roms::World::of_demo(&self.name).filter(|_| self.is_bundled())
    }

    pub fn is_bundled(&self) -> bool {
        self.folder.is_none()
    }
}

/// What `--symbols` names.
pub fn read_symbol_file(path: &Path) -> anyhow::Result<Vec<u8>> {
    let elf = files::read(path)?;
    if let Err(error @ (ProgramError::NotElf | ProgramError::WrongMachine(_))) = Program::parse(&elf) {
        bail!("--symbols {}: {error}", path.display());
    }
    let file = object::read::elf::ElfFile32::<object::LittleEndian>::parse(&*elf);
    if !file.is_ok_and(|file| file.symbols().next().is_some()) {
        log::warn!("--symbols {}: it has no symbols", path.display());
    }
    Ok(elf)
}
