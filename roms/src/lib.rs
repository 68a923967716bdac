//! Programs for the console, built from `guest/` by this crate's build script.
//!
//! To add one, put its source in `guest/demos` or `guest/probes` and name it in `guest/Cargo.toml`.
//! The first line of its doc comment describes it.

/// A program and its ELF file, with symbols.
#[derive(Clone, Copy, Debug)]
pub struct Demo {
    pub name: &'static str,
    pub about: &'static str,
    pub elf: &'static [u8],
}

/// Programs for users to run, sorted by name.
pub static DEMOS: &[Demo] = include!(concat!(env!("OUT_DIR"), "/demos.rs"));

/// Programs for tests to run, sorted by name.
pub static PROBES: &[Demo] = include!(concat!(env!("OUT_DIR"), "/probes.rs"));
