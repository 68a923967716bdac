//! Chance for the searches. It is our own, so that no upgrade of a library changes anyone's microcode.

#[derive(Default)]
pub struct Random(u64);

impl Random {
    /// A number below `limit`, from the high bits of a linear congruential generator.
    pub fn below(&mut self, limit: u32) -> u32 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (((self.0 >> 32) * u64::from(limit)) >> 32) as u32
    }
}
