//! What the tests of several units share.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use ps2_hw::vu::{LOWER, Lower, LowerOp, Pair, Pipe, UPPER, Upper};

use crate::base::jit::Runtime;
use crate::chips::gs::RenderOptions;
use crate::machine::board::Board;
use crate::machine::bus::Bus;
use crate::machine::devices::Devices;
use crate::{Cycles, Host, Ram, Region};

/// The same cases on every run. `XGKICK_CASES` is a factor for their number, such as 100 or 0.1.
pub fn seeded(cases: u32) -> Config {
    let factor =
        std::env::var("XGKICK_CASES").map_or(1.0, |text| text.parse().expect("XGKICK_CASES is a number"));
    let cases = (f64::from(cases) * factor).ceil() as u32;
    let usual = Config::default();
    Config {
        cases,
        max_global_rejects: usual.max_global_rejects.max(cases),
        rng_seed: RngSeed::Fixed(0x5053_0002),
        failure_persistence: None,
        ..usual
    }
}

/// Words that make good test floats: many ordinary, many with short mantissas, some at the ends of the range.
pub fn float_bits() -> impl Strategy<Value = u32> {
    let exponent = prop_oneof![12 => 115..140u32, 1 => 0..3u32, 1 => 253..256u32, 1 => 0..256u32];
    (any::<u32>(), exponent, prop_oneof![Just(0), 0..24u32])
        .prop_map(|(bits, exponent, cut)| ((bits & 0x807F_FFFF) >> cut << cut) | (exponent << 23))
}

/// Floats of the same kinds, without end, for tests that need more than proptest can make quickly.
pub fn operands() -> impl Iterator<Item = u32> {
    let next = |seed: &u64| {
        Some(seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407))
    };
    std::iter::successors(next(&1), next).map(|seed| {
        let bits = (seed >> 32) as u32;
        let cut = (seed >> 27) as u32 % 32;
        let spread = (seed >> 20) as u32 % 128;
        let exponent = if spread < 8 { bits >> 23 & 0xFF } else { 107 + spread % 40 };
        (bits & 0x807F_FFFF) >> (cut % 24) << (cut % 24) | exponent << 23
    })
}

/// Any pair on VF00 to VF07 and VI00 to VI07. Branches go a little way forward.
pub fn any_pair() -> impl Strategy<Value = Pair> {
    let is_wanted = |row: &&ps2_hw::vu::Row| !matches!(row.mnemonic, "jr" | "jalr");
    let loads = std::iter::repeat_n(LowerOp::Lqi.row(), 20);
    let lowers: Vec<_> = LOWER.iter().filter(is_wanted).chain(loads).collect();
    (prop::sample::select(UPPER.iter().collect::<Vec<_>>()), prop::sample::select(lowers), any::<[u32; 2]>())
        .prop_map(|(upper, lower, bits)| {
            let registers = 0x01E7_3800;
            let fd = if upper.bits & 0x3C == 0x3C { 0 } else { 0x1C0 };
            let low = match lower.pipe {
                Pipe::Branch => bits[1] % 3 + 1,
                _ if lower.bits >> 31 == 0 => bits[1] & 0x7FF,
                _ => bits[1] & if lower.bits & 0x3C == 0x3C { 0 } else { 0x1C0 },
            };
            Pair {
                upper: Upper::from_bits(upper.bits | (bits[0] & (registers | fd)))
                    .with_i(bits[0] >> 28 == 0)
                    .with_e(bits[1] >> 26 == 0),
                lower: Lower::from_bits(lower.bits | (bits[1] & registers) | low),
            }
        })
}

/// A host that takes no notice.
pub struct Nobody;

impl Host for Nobody {
    fn console(&mut self, _: &[u8]) {}
}

/// The devices alone, worked as a program would work them.
pub struct Bench {
    pub board: Board,
    pub now: Cycles,
}

impl Bench {
    pub fn new() -> Self {
        let devices = Devices::new(RenderOptions { threads: 1, simd: true }, Region::Ntsc, Ram::Retail);
        let mut bench = Self { board: Board::new(devices, false), now: Cycles(0) };
        bench.write(ps2_hw::dma::D_CTRL, 1);
        bench
    }

    pub fn write(&mut self, address: u32, value: u32) {
        Bus(&mut self.board).write(address, 4, value.into(), self.now).unwrap();
    }

    pub fn read(&mut self, address: u32) -> u32 {
        Bus(&mut self.board).read(address, self.now).unwrap() as u32
    }

    pub fn pass(&mut self, cycles: u64) {
        self.now += Cycles(cycles);
        self.board.catch_up(self.now);
    }
}

/// Whether the compilers ought to work here. Where they do, a test of them fails if nothing was compiled.
pub fn host_runs_compiled_code() -> bool {
    Runtime::<()>::is_supported()
}
