//! Random programs: every way of drawing gives the same memory, and no input does harm.

use proptest::prelude::*;

use super::rig::*;
use crate::chips::gs::{Gs, RenderOptions, Stats};

pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig { max_shrink_iters: 400, ..crate::testing::seeded(cases) }
}

pub fn any_psm() -> impl Strategy<Value = Psm> {
    prop::sample::select((0..64).filter_map(Psm::from_code).collect::<Vec<_>>())
}

/// Programs work in so few pages that frame, Z, texture and palette often meet.
const PAGES: u32 = 24;

pub type Writes = Vec<(Reg, u64)>;

/// Fills the pages in play with noise, so that tests and blends have something to work on.
pub fn noisy(options: RenderOptions) -> Rig {
    let mut rig = Rig::with(options);
    let region = (FRAME, Rect::new(0, 0, 128, 16 * PAGES));
    rig.start_transfer(Direction::HostToLocal, region, region, TrxPos::new());
    let next = |value: &u128| {
        Some(value.wrapping_mul(0x2360_ed05_1fc6_5da4_4385_df64_9fcc_f645).rotate_left(41) ^ 1)
    };
    rig.image(&std::iter::successors(Some(1), next).take(region.1.area() as usize / 4).collect::<Vec<_>>());
    rig.set(Reg::Frame2, Frame::new().with_fbw(2).with_fbp(8));
    rig
}

/// Any alpha, but half of the time one at which a blend gives one of its colours unchanged.
fn telling_alpha(bits: u64) -> u8 {
    [0, 0x80, bits as u8, bits as u8][bits as usize >> 8 & 3]
}

/// A value for one of the drawing registers: any at all, but with its buffers in play.
pub fn setting() -> impl Strategy<Value = Writes> {
    (0..20u32, any::<u64>(), any_psm(), 0..PAGES - 8, 0..8u32).prop_map(|(choice, bits, psm, page, small)| {
        let block = page * BLOCKS_PER_PAGE + if small < 2 { bits as u32 % 32 } else { 0 };
        let rare = |value: u64| if small < 2 { value } else { 0 };
        let source_over_destination = Alpha::from_bits(bits)
            .with_a(BlendColor::Source)
            .with_b(BlendColor::Dest)
            .with_d(BlendColor::Dest);
        vec![match choice {
            0 | 1 => {
                let frame = Frame::from_bits(rare(bits)).with_fbp(page).with_fbw(small.min(2));
                (Reg::Frame1, frame.with_psm(if bits % 2 == 0 { Psm::Ct32 } else { psm }).into())
            }
            2 => (Reg::Zbuf1, Zbuf::from_bits(bits).with_zbp(page * 2).into()),
            3..=5 => {
                let size = Tex0::from_bits(bits).with_tw(small + 1).with_th(bits as u32 % 9).with_tbw(2);
                (Reg::Tex0_1, size.with_tbp0(block).with_psm(psm).with_cbp(bits as u32 % 700).into())
            }
            6 | 7 => (Reg::Tex1_1, Tex1::from_bits(bits).with_k(bits as i8 as i16 / 4).into()),
            8 => {
                (Reg::MipTbp1_1, MipTbp::new().with_tbp1(block).with_tbp2(block + 9).with_tbw1(small).into())
            }
            9 => {
                let clamp = Clamp::from_bits(bits);
                (Reg::Clamp1, clamp.with_minu(clamp.minu() >> small).with_maxv(clamp.maxv() >> small).into())
            }
            10 => (Reg::Test1, bits | NO_TESTS.into_bits()),
            11 => (Reg::Test1, NO_TESTS.with_ztst(DepthTest::from_bits(1 + bits as u8 % 3)).into()),
            12 if small < 4 => (Reg::Alpha1, source_over_destination.into()),
            12 | 13 => (Reg::Alpha1, Alpha::from_bits(bits).with_fix(telling_alpha(bits >> 32)).into()),
            14 => ([Reg::Dthe, Reg::Pabe, Reg::ScanMsk, Reg::Fba1][bits as usize >> 8 & 3], rare(bits)),
            15 => (Reg::ColClamp, bits),
            16 => (Reg::Dimx, bits),
            17 => (Reg::TexA, bits),
            18 => (Reg::FogCol, bits),
            _ => (
                Reg::Scissor1,
                Scissor::new().with_x0(small as u16).with_x1(120 + page as u16).with_y1(127).into(),
            ),
        }]
    })
}

/// A few primitives, mostly small, with or without perspective.
fn drawing() -> impl Strategy<Value = Writes> {
    // By its bits, because proptest's sampler of float ranges fails an assertion of its own in long runs.
    let q = (0.1f32.to_bits()..4.0f32.to_bits()).prop_map(f32::from_bits);
    let vertex = (any::<[i8; 4]>(), any::<u64>(), q);
    let shape = (any::<[u64; 2]>(), 0..128u8, 0..128u8, prop::sample::select(vec![0.0625, 0.125, 0.25, 1.0]));
    (shape, prop::collection::vec(vertex, 3..8)).prop_map(|(([bits, more], x, y, size), vertices)| {
        // Fog, AA1 and the second context are on a quarter of the time.
        let seldom = Prim::new().with_fge(true).with_aa1(true).with_ctxt(true).into_bits();
        let mut writes = vec![(Reg::Prim, bits & (more | !seldom))];
        for ([dx, dy, s, t], bits, q) in vertices {
            let q = if more % 2 == 0 { q } else { 0.75 };
            let coordinate =
                |value: i8| (f32::from(value) / 64.0 * size * q + f32::from(x) / 128.0).to_bits();
            let position = |centre: u8, offset: i8| f32::from(centre) + f32::from(offset) * size;
            let alpha = if more >> 16 & 1 == 0 { telling_alpha(more >> 20) } else { (bits >> 24) as u8 };
            writes.extend([
                (Reg::St, St::new().with_s(coordinate(s)).with_t(coordinate(t)).into()),
                (Reg::Uv, Uv::new().with_u(u16::from(s as u8) * 7).with_v(u16::from(t as u8) * 5).into()),
                (Reg::Rgbaq, Rgbaq::from_bits(bits).with_a(alpha).with_q(q.to_bits()).into()),
                (Reg::Fog, bits << 8),
                (
                    Reg::Xyz2,
                    Rig::xyz(position(x, dx), position(y, dy), (bits >> 32) as u32 >> (more >> 8 & 24))
                        .into(),
                ),
            ]);
        }
        writes
    })
}

/// A small upload or copy.
fn transfer() -> impl Strategy<Value = Writes> {
    (any::<u64>(), any_psm(), 0..PAGES * 16, 0..PAGES * 16).prop_map(|(bits, psm, from, to)| {
        let source = BitBltBuf::new().with_sbp(from).with_sbw(2).with_spsm(psm);
        let size = TrxReg::new().with_rrw(1 + bits as u32 % 40).with_rrh(1 + (bits >> 8) as u32 % 40);
        let mut writes = vec![
            (Reg::BitBltBuf, source.with_dbp(to).with_dbw(2).with_dpsm(psm).into()),
            (Reg::TrxReg, size.into()),
            (Reg::TrxDir, bits >> 16 & 2),
        ];
        writes.extend((1..40).map(|n| (Reg::HwReg, bits.wrapping_mul(n))));
        writes
    })
}

/// Makes the frame its own texture, in any format.
fn feedback() -> impl Strategy<Value = Writes> {
    any_psm().prop_map(|psm| {
        vec![
            (Reg::Frame1, Frame::new().with_fbw(2).into()),
            (Reg::Tex0_1, tex0(in_format(FRAME, psm), 7).with_cld(ClutLoad::Load).into()),
        ]
    })
}

fn program(steps: usize) -> impl Strategy<Value = Vec<Writes>> {
    prop::collection::vec(
        prop_oneof![10 => setting(), 8 => drawing(), 1 => transfer(), 1 => feedback()],
        1..steps,
    )
}

pub fn play(rig: &mut Rig, program: &[Writes]) {
    program.iter().flatten().for_each(|&(register, value)| rig.set(register, value));
}

/// What a program leaves behind: a digest of each page that it can reach, and its statistics.
pub fn outcome(rig: &mut Rig) -> (Vec<u32>, Stats) {
    let digest = |page: &[u32]| {
        page.iter().fold(0u32, |sum, word| (sum.rotate_left(5) ^ word).wrapping_mul(0x9e37_79b1))
    };
    (rig.memory(3 * PAGES).chunks(PAGE_BYTES as usize / 4).map(digest).collect(), rig.gs.stats())
}

fn outcome_with(threads: usize, simd: bool, program: &[Writes], repeats: usize) -> (Vec<u32>, Stats) {
    let mut rig = noisy(RenderOptions { threads, simd });
    (0..repeats).for_each(|_| play(&mut rig, program));
    outcome(&mut rig)
}

/// A quadword that is noise, or a write of noise to a real register.
fn senseless_qword() -> impl Strategy<Value = u128> {
    let extreme = prop::sample::select(vec![
        0,
        1,
        0x7f80_0000,
        0x7fff_ffff,
        0x8000_0000,
        0xffff,
        0xffff_0000,
        u32::MAX,
    ]);
    let word = prop_oneof![any::<u32>(), extreme];
    let registers: Vec<Reg> = (0..0x80).filter_map(Reg::from_code).chain([Reg::Xyz2; 30]).collect();
    (word.clone(), word, any::<u64>(), prop::sample::select(registers)).prop_map(
        |(low, high, rest, register)| {
            let data = u64::from(low) | u64::from(high) << 32;
            // The largest copies are as safe as the rest, but take long.
            let size = TrxReg::from_bits(data);
            let data = if register == Reg::TrxReg { size.with_rrh(size.rrh() % 64).into() } else { data };
            AddressData::from_bits(u128::from(rest) << 64).with_data(data).with_address(register).into()
        },
    )
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn simd_kernels_equal_the_scalar_pipeline(program in program(80)) {
        prop_assert_eq!(outcome_with(1, true, &program, 1), outcome_with(1, false, &program, 1));
    }

    #[test]
    fn texels_decoded_singly_equal_those_decoded_by_the_page(program in program(60)) {
        let [singly, by_page] = [true, false].map(|is_single| {
            let mut rig = noisy(RenderOptions::default());
            rig.gs.backend.finish(|renderer| renderer.force_singly(is_single));
            play(&mut rig, &program);
            outcome(&mut rig)
        });
        prop_assert_eq!(&singly, &by_page);
        prop_assert_eq!(outcome_with(1, true, &program, 1), by_page);
    }
}

proptest! {
    #![proptest_config(seeded(40))]

    /// A snapshot has whatever waits drawn, and a new GS has no decoded texture.
    #[test]
    fn batches_and_cached_textures_change_nothing(program in program(60)) {
        let mut rig = noisy(RenderOptions::default());
        for &(register, value) in program.iter().flatten() {
            rig.set(register, value);
            if register == Reg::Xyz2 {
                let snapshot = rig.gs.snapshot();
                rig.gs = Gs::new(RenderOptions::default());
                rig.gs.restore(&snapshot);
            }
        }
        prop_assert_eq!(outcome(&mut rig), outcome_with(1, true, &program, 1));
    }

    #[test]
    fn the_number_of_threads_changes_nothing(program in program(30)) {
        let alone = outcome_with(1, true, &program, 100);
        for threads in [2, 8] {
            prop_assert_eq!(&outcome_with(threads, true, &program, 100), &alone);
        }
    }

    #[test]
    fn a_restored_snapshot_replays_alike(before in program(30), after in program(30)) {
        let mut rig = noisy(RenderOptions { threads: 2, simd: true });
        play(&mut rig, &before);
        let snapshot = rig.gs.snapshot();
        let now = rig.now;
        play(&mut rig, &after);
        let first = outcome(&mut rig);
        rig.gs.restore(&snapshot);
        rig.now = now;
        play(&mut rig, &after);
        prop_assert_eq!(outcome(&mut rig), first);
    }
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn senseless_input_does_no_harm(
        packets in prop::collection::vec((any::<u128>(), prop::collection::vec(senseless_qword(), 1..60)), 1..8),
        pokes in prop::collection::vec((0..0x110u32, any::<u64>()), 12),
    ) {
        let results = [(1, false), (2, true)].map(|(threads, simd)| {
            let mut rig = Rig::with(RenderOptions { threads, simd });
            for (noise, data) in &packets {
                let tag = if noise % 4 == 0 { GifTag::from_bits(*noise) } else { GifTag::address_data(0) };
                rig.packet = Default::default();
                rig.send(&[&[tag.with_nloop(data.len() as u32).into()], &data[..]].concat());
                rig.gs.read_image(&mut [0; 3]);
                rig.poke(Privileged::Csr, Csr::new().with_events(Events::all()));
            }
            for &(register, value) in &pokes {
                let offset = 16 * if register < 0xf0 { register % 15 } else { register };
                rig.gs.write_privileged(offset, value, rig.now);
            }
            rig.gs.vblank_start(rig.now);
            (rig.gs.window_picture(), rig.memory(VRAM_PAGES))
        });
        prop_assert!(results[0] == results[1]);
    }
}
