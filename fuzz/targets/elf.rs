//! ELF files: loading, symbols and the first frame.

#![no_main]

use emu_core::{Engine, Program, Symbols};

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    _ = Symbols::parse(file).nearest(xgkick_fuzz::guest::DATA);
    if let Ok(program) = Program::parse(file) {
        xgkick_fuzz::console::run(&program, Engine::Jit);
    }
});
