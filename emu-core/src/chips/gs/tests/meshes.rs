//! Random meshes in long packets: taking vertices in bulk and drawing them in bundles changes nothing.

use std::fmt::Debug;

use proptest::prelude::*;
use ps2_hw::gif::{Descriptor, Format, PackedStq};

use super::random::{Writes, noisy, outcome, play, seeded, setting};
use super::rig::*;
use crate::Cycles;
use crate::chips::gs::RenderOptions;

/// The registers of one vertex, or of two. The last four cannot be taken in bulk.
const LAYOUTS: [&[Descriptor]; 16] = {
    use Descriptor::*;
    [
        &[St, Rgbaq, Xyz2],
        &[St, Rgbaq, Xyzf2],
        &[St, Uv, Nop, Rgbaq, Fog, Xyz2],
        &[Uv, Rgbaq, Xyzf2],
        &[Rgbaq, Uv, Xyz2],
        &[St, Xyz2],
        &[Rgbaq, Xyz2],
        &[Xyzf2],
        &[St, Rgbaq, St, Xyz2],
        &[Rgbaq, Uv, Xyzf2, Uv, Xyzf2],
        &[St, Rgbaq, Xyz2, St, Xyz2],
        &[Fog, Rgbaq, Xyz2, Nop, Xyz2],
        &[Uv, Xyz2, Rgbaq, Uv, Xyz2],
        &[Rgbaq, Xyzf2, Xyz2],
        &[Rgbaq, St, Xyz2],
        &[St, Xyz2, Rgbaq],
    ]
};

#[derive(Clone, Debug)]
struct Mesh {
    /// With none, it carries on from the last mesh's vertices.
    prim: Option<Prim>,
    layout: &'static [Descriptor],
    /// How often the layout is in one loop of the tag's register list.
    per_loop: usize,
    loops: usize,
    /// The most sixteenths from one vertex to the next, and the bits of a coordinate that are kept.
    stride: i32,
    grid: i32,
    /// How far S and T move from one vertex to the next.
    texture_stride: f32,
    /// One vertex in this many changes Q.
    q_changes: u64,
    /// The bits of a colour that vary.
    color_bits: u128,
    seed: u64,
}

fn mesh() -> impl Strategy<Value = Mesh> {
    use PrimKind::*;
    use prop::sample::select;
    let kind = select(vec![Triangle, TriangleStrip, TriangleStrip, TriangleFan, Sprite, Sprite, LineStrip]);
    let prim = (kind, any::<u64>(), 0..12).prop_map(|(kind, bits, rare)| {
        let prim = Prim::from_bits(bits & 0x7ff).with_kind(kind).with_aa1(rare % 5 == 0).with_ctxt(rare == 1);
        (rare != 2).then_some(prim.with_tme(rare % 4 != 3))
    });
    let tag = (prim, select(LAYOUTS.to_vec()), 1..3usize, 1..70usize);
    let size = (select(vec![20, 60, 60, 150, 150, 400, 1100]), select(vec![-1, -1, -8, -16]));
    let texture = (select(vec![0.01, 0.1, 0.1, 1.0, 40.0]), select(vec![1, 1, 4, 1000]));
    let color_bits = select(vec![u128::MAX, u128::MAX >> 32, 0]);
    (tag, size, texture, color_bits, any::<u64>()).prop_map(
        |((prim, layout, per_loop, loops), (stride, grid), (texture_stride, q_changes), color_bits, seed)| {
            Mesh { prim, layout, per_loop, loops, stride, grid, texture_stride, q_changes, color_bits, seed }
        },
    )
}

/// A linear congruential generator, since a strategy for each vertex would take most of the test's time.
struct Noise(u64);

impl Noise {
    fn below(&mut self, limit: u64) -> u64 {
        self.0 = self.0.wrapping_mul(0x5851_f42d_4c95_7f2d).wrapping_add(1);
        (self.0 >> 32) % limit
    }

    fn within(&mut self, reach: i32) -> i32 {
        self.below(2 * reach as u64 + 1) as i32 - reach
    }

    fn qword(&mut self) -> u128 {
        (0..4).fold(0, |bits, _| bits << 32 | u128::from(self.below(1 << 32)))
    }
}

impl Mesh {
    fn tag(&self) -> GifTag {
        let descriptors = self.layout.repeat(self.per_loop);
        let list = descriptors.iter().rev().fold(0, |list, next| list << 4 | u64::from(next.into_bits()));
        let tag = GifTag::new().with_nloop(self.loops as u32).with_eop(true);
        let tag = tag.with_nreg(descriptors.len() as u32).with_regs(list);
        tag.with_pre(self.prim.is_some()).with_prim(self.prim.unwrap_or_default())
    }

    /// Its vertices wander over the scissor and a little beyond.
    fn packet(&self) -> Vec<u128> {
        const CENTRE: i32 = 64 * 16;
        const REACH: i32 = 72 * 16;
        const ADC: u128 = 1 << 111;
        let mut noise = Noise(self.seed);
        let corner = i32::from(Rig::xyz(0.0, 0.0, 0).x());
        let mut place = [noise.within(REACH), noise.within(REACH)];
        let mut st = [0.4, 0.6];
        let mut q = 0.7f32;
        let depth_bits = u32::MAX >> (8 * noise.below(4));
        let mut packet = vec![self.tag().into()];
        let descriptors = self.layout.repeat(self.loops * self.per_loop);
        for vertex in descriptors
            .split_inclusive(|descriptor| matches!(descriptor, Descriptor::Xyz2 | Descriptor::Xyzf2))
        {
            place = place.map(|along| (along + noise.within(self.stride)).clamp(-REACH, REACH));
            st = st.map(|along| along + noise.within(100) as f32 / 100.0 * self.texture_stride);
            if noise.below(self.q_changes) == 0 {
                let is_extreme = noise.below(50) == 0;
                q = if is_extreme {
                    f32::from_bits(noise.qword() as u32)
                } else {
                    noise.below(999) as f32 / 400.0
                };
            }
            let [x, y] = place.map(|along| ((corner + CENTRE + along) & self.grid) as u128);
            let [s, t] = st.map(|along| (along * q).to_bits());
            for descriptor in vertex {
                let bits = noise.qword();
                packet.push(match descriptor {
                    Descriptor::St => PackedStq::new().with_s(s).with_t(t).with_q(q.to_bits()).into(),
                    Descriptor::Rgbaq => bits | !self.color_bits,
                    Descriptor::Xyz2 | Descriptor::Xyzf2 => {
                        let skips = if noise.below(8) == 0 { ADC } else { 0 };
                        x | y << 32
                            | u128::from(bits as u32 & depth_bits) << 64
                            | bits >> 96 << 96 & !ADC
                            | skips
                    }
                    _ => bits,
                });
            }
        }
        packet
    }
}

/// Sends a packet in pieces, each with a time to stop at. Adds how far each got to `history`.
fn send_in_pieces(rig: &mut Rig, mut data: &[u128], noise: &mut Noise, history: &mut Vec<(usize, Cycles)>) {
    while !data.is_empty() {
        let length = if noise.below(4) == 0 { 1 + noise.below(60) as usize } else { data.len() };
        let time = Cycles(if noise.below(2) == 0 { noise.below(2000) } else { 1 << 20 });
        let fed = rig.packet.feed(&data[..length.min(data.len())], rig.now, rig.now + time, &mut rig.gs);
        history.extend([(fed.qwords, fed.at), (0, rig.gs.chip.timing.drained())]);
        data = &data[fed.qwords..];
        // After a pause, the FIFO has emptied.
        rig.now = fed.at + Cycles(if noise.below(4) == 0 { noise.below(3000) } else { 0 });
    }
}

/// All that can be seen of a GS after each mesh: where the GIF stopped, memory and the statistics.
fn history(options: RenderOptions, steps: &[(Vec<Writes>, Mesh)]) -> impl PartialEq + Debug + use<> {
    let mut rig = noisy(options);
    // Until a setting says otherwise, Z is tested and the texture has several pages.
    let texture = tex0(Buffer { base: 8 * BLOCKS_PER_PAGE, ..FRAME }, 7);
    rig.set(Reg::Tex0_1, texture.with_tfx(TexFunction::Modulate));
    rig.set(Reg::Zbuf1, Zbuf::new().with_zbp(16));
    rig.set(Reg::Test1, NO_TESTS.with_ztst(DepthTest::GEqual));
    let mut stops = Vec::new();
    let mut outcomes = Vec::new();
    for (settings, mesh) in steps {
        play(&mut rig, settings);
        send_in_pieces(&mut rig, &mesh.packet(), &mut Noise(!mesh.seed), &mut stops);
        outcomes.push(outcome(&mut rig));
    }
    (stops, outcomes)
}

/// A REGLIST packet that writes values to some registers in turn, and the A+D packet that means the same.
fn listed_and_addressed(registers: &[Reg], values: &[u64]) -> [Vec<u128>; 2] {
    let values = &values[..values.len() - values.len() % registers.len()];
    let list = registers.iter().rev().fold(0, |list, &next| list << 4 | u64::from(next.into_bits()));
    let tag = GifTag::new().with_flg(Format::RegList).with_nreg(registers.len() as u32 % 16).with_regs(list);
    let mut listed = vec![tag.with_nloop((values.len() / registers.len()) as u32).with_eop(true).into()];
    listed.extend(values.chunks(2).map(|pair| u128::from(pair[0]) | u128::from(pair[pair.len() - 1]) << 64));
    let mut addressed = vec![GifTag::address_data(values.len() as u32).with_eop(true).into()];
    let writes = registers.iter().cycle().zip(values);
    addressed.extend(writes.map(|(&register, &value)| u128::from(AddressData::write(register, value))));
    [listed, addressed]
}

proptest! {
    #![proptest_config(seeded(50))]

    #[test]
    fn a_register_list_in_pieces_equals_the_same_writes_by_address(
        registers in prop::collection::vec(prop::sample::select(vec![Reg::Rgbaq, Reg::Uv, Reg::Xyz2]), 1..=16),
        seed in any::<u64>(),
    ) {
        let mut noise = Noise(seed);
        let values: Vec<u64> = (0..16 + noise.below(200))
            .map(|_| Rig::xyz(noise.below(20) as f32, noise.below(20) as f32, noise.qword() as u32).into())
            .collect();
        let [listed, addressed] = listed_and_addressed(&registers, &values).map(|packet| {
            let mut rig = Rig::new();
            rig.set(Reg::Prim, SPRITE);
            let mut rest = &packet[..];
            while !rest.is_empty() {
                let piece = &rest[..rest.len().min(1 + noise.below(20) as usize)];
                let fed = rig.packet.feed(piece, rig.now, rig.now + Cycles(noise.below(100)), &mut rig.gs);
                rest = &rest[fed.qwords..];
                rig.now = fed.at;
            }
            (rig.packet.is_idle(), rig.now, outcome(&mut rig))
        });
        prop_assert_eq!(listed, addressed);
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn meshes_in_bulk_equal_those_taken_and_drawn_singly(
        steps in prop::collection::vec((prop::collection::vec(setting(), 0..8), mesh()), 1..10),
        threads in 1..3usize,
    ) {
        let plain = history(RenderOptions { threads: 1, simd: false }, &steps);
        prop_assert_eq!(history(RenderOptions { threads, simd: true }, &steps), plain);
    }
}
