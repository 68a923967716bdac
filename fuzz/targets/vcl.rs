//! VCL source, through allocation and scheduling.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| xgkick_fuzz::source::assemble("fuzz.vcl", text));
