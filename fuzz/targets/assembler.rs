//! dvp-as source.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| xgkick_fuzz::source::assemble("fuzz.vsm", text));
