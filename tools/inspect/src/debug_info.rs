//! A guest's debugging information: symbols, source lines and microprograms' sources.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use addr2line::gimli::{self, EndianArcSlice};
use anyhow::Context;
use emu_core::Symbols;
use object::read::elf::ElfFile32;
use object::{LittleEndian, Object, ObjectSection};
use vu_asm::{Origin, ProgramMap, SourceMap};
use xgkick_io::files;

type Reader = EndianArcSlice<gimli::LittleEndian>;
type LineInfo = addr2line::Context<Reader>;

/// Whatever an ELF says of itself: perhaps nothing.
pub struct DebugInfo {
    symbols: Symbols,
    lines: Option<LineInfo>,
    pub microprograms: SourceMap,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SourceLine {
    pub file: String,
    pub line: u32,
}

impl fmt::Display for SourceLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

/// A Rust or C++ name as its source has it.
fn demangle(name: &str) -> Cow<'_, str> {
    addr2line::demangle_auto(name.into(), None)
}

/// A path that was made relative to a project is joined to its crate's, which is too. One in a registry's crate is
/// known by that crate's name.
fn tidy(path: &str) -> &str {
    if let Some((_, in_crate)) =
        path.split_once("cargo/registry/src/").and_then(|(_, rest)| rest.split_once('/'))
    {
        return in_crate;
    }
    path.strip_prefix("./")
        .map_or(path, |relative| relative.rsplit_once("/./").map_or(relative, |(_, own)| own))
}

impl DebugInfo {
    pub fn read(elf: &[u8]) -> Self {
        let file = ElfFile32::<LittleEndian>::parse(elf).ok();
        let section = |name| file.as_ref().and_then(|file| file.section_by_name(name)?.data().ok());
        let dwarf = gimli::Dwarf::load(|id| {
            let bytes = Arc::from(section(id.name()).unwrap_or_default());
            Ok::<_, gimli::Error>(EndianArcSlice::new(bytes, gimli::LittleEndian))
        });
        let mut microprograms = SourceMap::default();
        // A map a line.
        for line in String::from_utf8_lossy(section(".vu_map").unwrap_or_default()).lines() {
            microprograms.merge(SourceMap::from_json(line).unwrap_or_default());
        }
        Self { symbols: Symbols::parse(elf), lines: dwarf.and_then(LineInfo::from_dwarf).ok(), microprograms }
    }

    /// Adds the maps that `--map` names.
    pub fn add_maps(&mut self, paths: &[PathBuf]) -> anyhow::Result<()> {
        for path in paths {
            let map = SourceMap::from_json(&files::read_text(path)?);
            self.microprograms.merge(map.with_context(|| path.display().to_string())?);
        }
        Ok(())
    }

    /// The function around `address`, and where it starts.
    pub fn function(&self, address: u32) -> Option<(Cow<'_, str>, u32)> {
        self.symbols.nearest(address).map(|symbol| (demangle(&symbol.name), symbol.address))
    }

    /// Every symbol, by its name in the source.
    pub fn symbols(&self) -> impl Iterator<Item = (Cow<'_, str>, u32)> {
        self.symbols.iter().map(|symbol| (demangle(&symbol.name), symbol.address))
    }

    /// Each stretch of code that has a line: its address, file and line.
    pub fn line_table(&self) -> impl Iterator<Item = (u32, &str, u32)> {
        let rows = self.lines.as_ref().and_then(|lines| lines.find_location_range(1, u32::MAX.into()).ok());
        rows.into_iter().flatten().filter_map(|(address, _, at)| Some((address as u32, at.file?, at.line?)))
    }

    /// The function that `address` came from, then each that it was inlined into.
    fn frames(&self, address: u32) -> impl Iterator<Item = addr2line::Frame<'_, Reader>> {
        let mut frames =
            self.lines.as_ref().and_then(|lines| lines.find_frames(address.into()).skip_all_loads().ok());
        std::iter::from_fn(move || frames.as_mut()?.next().ok()?)
    }

    /// The first address of each inlined call of the functions whose names `fits` takes.
    pub fn inlined_calls(&self, fits: impl Fn(&str) -> bool) -> Vec<u32> {
        let is_wanted = |frame: &addr2line::Frame<Reader>| {
            frame
                .function
                .as_ref()
                .and_then(|function| function.demangle().ok())
                .is_some_and(|name| fits(&name))
        };
        let mut calls = BTreeMap::new();
        for (address, ..) in self.line_table() {
            let callers = self.frames(address).skip_while(|frame| !is_wanted(frame)).skip(1);
            let places: Vec<_> =
                callers.filter_map(|frame| frame.location).map(|at| (at.line, at.column)).collect();
            if let Some((_, start)) = self.function(address).filter(|_| !places.is_empty()) {
                calls.entry((start, places)).or_insert(address);
            }
        }
        calls.into_values().collect()
    }

    /// The line that `address` came from, then each call that was inlined on the way to it.
    fn source_lines(&self, address: u32) -> Vec<SourceLine> {
        let locations = self.frames(address).filter_map(|frame| frame.location);
        let source_line = |at: addr2line::Location| {
            let file = files::with_slashes(Path::new(at.file?));
            Some(SourceLine { file: tidy(&file).into(), line: at.line? })
        };
        locations.filter_map(source_line).collect()
    }

    /// The innermost of those lines that is not in Rust's own library.
    pub fn source_line(&self, address: u32) -> Option<SourceLine> {
        let lines = self.source_lines(address);
        let is_own = |line: &&SourceLine| {
            !["/library/core/", "/library/alloc/"].iter().any(|part| line.file.contains(part))
        };
        lines.iter().find(is_own).or(lines.first()).cloned()
    }

    /// An address, with its symbol and its source line if it has them.
    pub fn describe(&self, address: u32) -> String {
        let symbol = self.function(address).map(|(name, start)| format!("{name}+{:#x}", address - start));
        let parts: Vec<_> =
            symbol.into_iter().chain(self.source_line(address).map(|line| line.to_string())).collect();
        if parts.is_empty() {
            format!("{address:#010x}")
        } else {
            format!("{address:#010x} ({})", parts.join(", "))
        }
    }
}

/// A pair of a microprogram whose source is known.
#[derive(Clone, Copy)]
pub struct KnownPair<'a> {
    pub program: &'a ProgramMap,
    pub index: usize,
}

impl DebugInfo {
    /// The source of the `pc`th pair of `micro`.
    pub fn pair(&self, micro: &[u64], pc: u16) -> Option<KnownPair<'_>> {
        let (program, index) = self.microprograms.find(bytemuck::cast_slice(micro), 8 * usize::from(pc))?;
        Some(KnownPair { program, index })
    }
}

impl<'a> KnownPair<'a> {
    /// The last label at or before it, and the pairs since.
    pub fn label(self) -> Option<(&'a str, usize)> {
        let before = self.program.labels().filter(|&(_, pair)| pair <= self.index);
        before.max_by_key(|&(_, pair)| pair).map(|(name, pair)| (name, self.index - pair))
    }

    /// The same lines, but for one in a macro, the outermost call.
    pub fn calls(self) -> Vec<&'a Origin> {
        let halves =
            [self.program.upper_source(self.index).last(), self.program.lower_source(self.index).last()];
        let mut calls: Vec<_> = halves.into_iter().flatten().collect();
        calls.dedup();
        calls
    }

    /// The lines of its upper and its lower instruction.
    pub fn origins(self) -> Vec<&'a Origin> {
        let halves =
            [self.program.upper_source(self.index).next(), self.program.lower_source(self.index).next()];
        let mut origins: Vec<_> = halves.into_iter().flatten().collect();
        origins.dedup();
        origins
    }
}

impl fmt::Display for KnownPair<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let label = self.label().map(|(name, pairs)| format!("{name}+{:#x}", 8 * pairs));
        let lines =
            self.origins().into_iter().map(|origin| format!("{}:{}", origin.path.display(), origin.line));
        f.write_str(&label.into_iter().chain(lines).collect::<Vec<_>>().join(", "))
    }
}
