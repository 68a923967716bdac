//! The files of one test.

use std::path::{Path, PathBuf};

use anyhow::Context;
use xgkick_io::files;
use xgkick_run::ProgramProvider;

use crate::settings::Settings;

/// The files that share this path but for their extension.
pub struct Case(PathBuf);

impl Case {
    /// The test that the files at `stem` make, if they make one.
    pub(crate) fn at(stem: PathBuf) -> Option<Self> {
        let case = Self(stem);
        let has = |extension| case.existing(extension).is_some();
        let has_program = has("elf") || has("ELF") || has("irx");
        // Other tools' files, such as Cargo.toml, name no program. A test with a mistake elsewhere still does.
        let names_program = || {
            let text =
                case.existing("toml").and_then(|path| files::read_text(&path).ok()).unwrap_or_default();
            text.lines().take_while(|line| !line.trim_start().starts_with('[')).any(|line| {
                let key = line.split(['=', ':']).next().unwrap_or_default();
                key.trim().trim_matches(['"', '\'']).eq_ignore_ascii_case("program")
            })
        };
        let is_microprogram = case.source().is_some() && ["data", "memory", "packets"].into_iter().any(has);
        (has("expected")
            || is_microprogram
            || has_program && (has("png") || has("wav") || has("toml"))
            || names_program())
        .then_some(case)
    }

    /// The same on every system, as filters and reports need.
    pub fn name(&self) -> String {
        files::with_slashes(&self.0)
    }

    pub(crate) fn file(&self, extension: &str) -> PathBuf {
        self.0.with_added_extension(extension)
    }

    pub(crate) fn existing(&self, extension: &str) -> Option<PathBuf> {
        Some(self.file(extension)).filter(|path| path.is_file())
    }

    /// The microprogram's source of the same name.
    fn source(&self) -> Option<PathBuf> {
        ["vcl", "vclpp", "vsm", "dsm"].into_iter().find_map(|extension| self.existing(extension))
    }

    /// A path that the settings give.
    pub(crate) fn beside(&self, path: &Path) -> PathBuf {
        self.0.parent().unwrap_or(Path::new("")).join(path)
    }

    pub(crate) fn settings(&self) -> anyhow::Result<Settings> {
        let Some(path) = self.existing("toml") else { return Ok(Settings::default()) };
        Settings::parse(&files::read_text(&path)?).with_context(|| path.display().to_string())
    }

    /// The files that it is made of, as far as they can be known before it runs.
    pub fn inputs(&self) -> Vec<PathBuf> {
        let settings = self.settings().unwrap_or_default();
        let own = ["toml", "expected", "data", "memory", "packets", "values", "png", "elf", "ELF", "irx"]
            .map(String::from);
        let pictures = settings.pictures.keys().map(|name| format!("{name}.png"));
        let named = settings
            .program
            .iter()
            .chain(&settings.input)
            .chain(&settings.data)
            .map(|path| self.beside(path));
        own.into_iter()
            .chain(pictures)
            .filter_map(|extension| self.existing(&extension))
            .chain(named)
            .chain(self.source())
            .collect()
    }

    pub(crate) fn program(
        &self,
        settings: &Settings,
        provider: &dyn ProgramProvider,
    ) -> anyhow::Result<PathBuf> {
        if let Some(name) = &settings.program {
            let path = self.beside(name);
            let is_demo = provider.demo(name).is_some();
            return Ok(if is_demo && !path.is_file() { name.clone() } else { path });
        }
        let program = ["elf", "ELF", "irx"]
            .into_iter()
            .find_map(|extension| self.existing(extension))
            .or_else(|| self.source());
        program.with_context(|| format!("{} is missing", self.file("elf").display()))
    }
}
