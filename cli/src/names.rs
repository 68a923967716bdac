//! Names for the places in a guest's code: symbols, source lines and microprograms' sources.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use addr2line::gimli::{self, EndianArcSlice};
use emu_core::Symbols;
use object::read::elf::ElfFile32;
use object::{LittleEndian, Object, ObjectSection};
use vu_asm::SourceMap;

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

    /// The line that `address` came from, then each call that was inlined on the way to it.
    pub fn source_lines(&self, address: u32) -> Vec<SourceLine> {
        let frames =
            self.lines.as_ref().and_then(|lines| lines.find_frames(address.into()).skip_all_loads().ok());
        let Some(mut frames) = frames else { return Vec::new() };
        let locations = std::iter::from_fn(|| frames.next().ok()?).filter_map(|frame| frame.location);
        locations.filter_map(|at| Some(SourceLine { file: at.file?.into(), line: at.line? })).collect()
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
