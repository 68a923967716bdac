//! Random rectangles with upright textures, as 2D programs draw them: drawing them in strips changes nothing.

use proptest::prelude::*;

use super::random::{Writes, noisy, outcome, play, seeded, setting};
use super::rig::*;
use crate::chips::gs::RenderOptions;

/// A rectangle's two ends along one axis: each a place in pixels, and one in sixteenths of a texel.
fn ends() -> impl Strategy<Value = [(f32, u16); 2]> {
    let start = prop_oneof![Just(0), 0..16 * 60u16];
    let texel = prop_oneof![Just(0), Just(8), 0..16 * 300u16];
    let scale = prop::sample::select(&[1.0, 1.0, 0.0, 0.25, 0.6, 0.98, 1.1, 2.0, 3.7][..]);
    (start, 8..160u16, texel, scale, any::<bool>()).prop_map(|(start, length, texel, scale, is_flipped)| {
        let start = f32::from(start) / 16.0;
        let mut texels = [texel, texel + (16.0 * f32::from(length) * scale) as u16];
        if is_flipped {
            texels.reverse();
        }
        [(start, texels[0]), (start + f32::from(length), texels[1])]
    })
}

/// A sprite, or a strip of two triangles.
fn rectangle() -> impl Strategy<Value = Writes> {
    (ends(), ends(), any::<[u64; 5]>(), any::<[bool; 3]>()).prop_map(
        |(across, down, [bits, colors @ ..], [is_sprite, is_filtered, spills])| {
            let kind = if is_sprite { PrimKind::Sprite } else { PrimKind::TriangleStrip };
            let prim = Prim::from_bits(bits).with_kind(kind).with_fst(true).with_ctxt(false);
            let filter = Tex1::new().with_lcm(true).with_mmag(is_filtered);
            // The frame is 128 pixels wide, so one more lands in the next row of pages.
            let scissor = Scissor::new().with_x1(127 + u16::from(spills)).with_y1(127);
            let mut writes = vec![
                (Reg::Tex1_1, filter.into()),
                (Reg::Scissor1, scissor.into()),
                (Reg::Prim, prim.with_tme(bits >> 32 & 7 != 0).into()),
            ];
            let corners: &[usize] = if is_sprite { &[0, 3] } else { &[0, 1, 2, 3] };
            for &corner in corners {
                let ((x, u), (y, v)) = (across[corner % 2], down[corner / 2]);
                let color = colors[corner];
                writes.extend([
                    (Reg::Uv, Uv::new().with_u(u).with_v(v).into()),
                    (Reg::Rgbaq, color),
                    (Reg::Fog, color << 8),
                    (Reg::Xyz2, Rig::xyz(x, y, (color >> 32) as u32).into()),
                ]);
            }
            writes
        },
    )
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn rectangles_in_strips_equal_the_scalar_pipeline(
        program in prop::collection::vec(prop_oneof![2 => setting(), 1 => rectangle()], 1..30),
    ) {
        let [in_strips, scalar] = [true, false].map(|simd| {
            let mut rig = noisy(RenderOptions { threads: 1, simd });
            rig.set(Reg::Tex0_1, tex0(Buffer { base: 16 * BLOCKS_PER_PAGE, ..FRAME }, 7));
            play(&mut rig, &program);
            outcome(&mut rig)
        });
        prop_assert_eq!(in_strips, scalar);
    }
}
