//! Names for the places in a guest's code: symbols, source lines and microprograms' sources.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use addr2line::gimli::{self, EndianArcSlice};
use emu_core::Symbols;
use object::read::elf::ElfFile32;
use object::{LittleEndian, Object, ObjectSection};
use vu_asm::{Origin, ProgramMap, SourceMap};

type Lines = addr2line::Context<EndianArcSlice<gimli::LittleEndian>>;

/// Whatever an ELF says of itself: perhaps nothing.
pub struct Names {
    symbols: Symbols,
    lines: Option<Lines>,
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
pub fn demangle(name: &str) -> Cow<'_, str> {
    addr2line::demangle_auto(name.into(), None)
}

/// A path that was made relative to a project is joined to its crate's, which is too.
fn tidy(path: &str) -> &str {
    path.strip_prefix("./")
        .map_or(path, |relative| relative.rsplit_once("/./").map_or(relative, |(_, own)| own))
}

impl Names {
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
        Self { symbols: Symbols::parse(elf), lines: dwarf.and_then(Lines::from_dwarf).ok(), microprograms }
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

    /// The line that `address` came from, then each call that was inlined on the way to it.
    pub fn source_lines(&self, address: u32) -> Vec<SourceLine> {
        let frames =
            self.lines.as_ref().and_then(|lines| lines.find_frames(address.into()).skip_all_loads().ok());
        let Some(mut frames) = frames else { return Vec::new() };
        let locations = std::iter::from_fn(|| frames.next().ok()?).filter_map(|frame| frame.location);
        locations.filter_map(|at| Some(SourceLine { file: tidy(at.file?).into(), line: at.line? })).collect()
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

impl Names {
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
