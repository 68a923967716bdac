//! What the tests of several units share.

use proptest::test_runner::{Config, RngSeed};

/// The same cases on every run.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(0x5053_0002), failure_persistence: None, ..Config::default() }
}
