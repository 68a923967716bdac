//! A test's settings.

#![no_main]

#[path = "../../cli/src/test/settings.rs"]
mod settings;

#[path = "../../cli/src/check/allowance.rs"]
mod check;

libfuzzer_sys::fuzz_target!(|text: &str| {
    match settings::Settings::parse(text) {
        Ok(settings) => {
            for (allowance, &hazard) in settings.allow.iter().zip(emu_core::Hazard::ALL) {
                allowance.covers(hazard, &settings.args);
            }
        }
        Err(error) => assert!(!format!("{error:#}").is_empty()),
    }
});
