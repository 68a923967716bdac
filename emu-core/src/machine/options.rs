//! How a machine is set up.

use crate::{Ram, Region};

/// What runs the EE's and the VUs' code. No result depends on it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Engine {
    /// The readable reference.
    Interpreter,
    /// Compiles hot code, on AArch64 and on x86-64 with AVX2. On any other host, it is the interpreter.
    #[default]
    Jit,
}

/// How to run a program.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The program's `argv`, from its own path on.
    pub arguments: Vec<String>,
    /// Host threads in all; with 1, the GS draws on the caller's. No result depends on it.
    pub threads: usize,
    /// Whether to use the host's vector instructions. No result depends on it.
    pub simd: bool,
    pub engine: Engine,
    pub region: Region,
    pub ram: Ram,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            arguments: Vec::new(),
            threads: 1,
            simd: true,
            engine: Engine::default(),
            region: Region::default(),
            ram: Ram::default(),
        }
    }
}
