//! A test's settings.

#![no_main]

#[path = "../../cli/src/test/settings.rs"]
mod settings;

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Err(error) = settings::Settings::parse(text) {
        assert!(!format!("{error:#}").is_empty());
    }
});
