//! The limits past which a source is refused, so that no input can hang the assembler or exhaust memory.

/// Includes, macros and repeats inside one another.
pub const NESTING: usize = 100;
/// Lines after all expansion.
pub const LINES: usize = 1_000_000;
/// Bytes in one line after expansion.
pub const LINE_BYTES: usize = 64 << 10;
/// Bytes in one input file, in all macro expansions together, and in the output: the console's RAM.
pub const BYTES: usize = 32 << 20;
/// Terms in one expression, with those of the symbols it uses.
pub const TERMS: usize = 10_000;
/// Errors, and warnings, reported in one run.
pub const DIAGNOSTICS: usize = 50;
/// Errors found in one run, with those that a repeat makes again. Each takes far longer than a good line.
pub const FAULTS: usize = 10_000;
