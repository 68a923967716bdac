//! A test's settings.

#![no_main]

#[path = "../../cli/src/test/settings.rs"]
mod settings;

/// Stands in for the command's module, which needs the rest of the command. Allowances stay unparsed.
mod check {
    pub type Allowance = String;

    pub fn hazard_named(name: &str) -> Result<emu_core::Hazard, &'static str> {
        emu_core::Hazard::from_name(name).ok_or("no such hazard")
    }
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Err(error) = settings::Settings::parse(text) {
        assert!(!format!("{error:#}").is_empty());
    }
});
