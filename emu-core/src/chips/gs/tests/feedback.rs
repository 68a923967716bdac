//! Tiny sprites that sample the pages that they are drawn in.

use std::ops::Range;

use proptest::prelude::*;

use super::random::{any_psm, noisy, seeded};
use super::rig::*;
use crate::chips::gs::RenderOptions;
use crate::chips::gs::render::Backend;

/// The sprites and the uploads stay within these.
const PAGES: u32 = 24;

#[derive(Clone, Copy, Debug)]
enum Step {
    /// It samples as many texels as it has pixels.
    Sprite {
        pixels: Rect,
        texel: (u16, u16),
    },
    Upload(Rect),
    /// From a page that nothing draws in.
    Copy(Rect),
    /// The texture moves to this block.
    Texture(u32),
}

fn any_rect(
    left: Range<u32>,
    top: Range<u32>,
    most_width: u32,
    most_height: u32,
) -> impl Strategy<Value = Rect> {
    (left, top, 1..most_width, 1..most_height)
        .prop_map(|(x, y, width, height)| Rect::new(x, y, width, height))
}

/// They lie all over four pages. Or else they stay in one, and sample its edge with the next, which is uploaded.
fn any_steps() -> impl Strategy<Value = Vec<Step>> {
    let steps = |pixels, texel: (Range<u16>, Range<u16>), upload| {
        let step = prop_oneof![
            20 => (pixels, texel).prop_map(|(pixels, texel)| Step::Sprite { pixels, texel }),
            3 => (upload, prop::bool::ANY).prop_map(|(rect, copies)| if copies { Step::Copy(rect) } else { Step::Upload(rect) }),
            1 => (0..3u32).prop_map(|page| Step::Texture(page * BLOCKS_PER_PAGE)),
        ];
        prop::collection::vec(step, 1..80)
    };
    prop_oneof![
        steps(any_rect(0..100, 0..60, 12, 4), (0..100, 0..120), any_rect(0..100, 0..60, 12, 4)),
        steps(any_rect(0..40, 0..28, 12, 4), (56..64, 0..12), any_rect(64..65, 0..8, 12, 12)),
    ]
}

fn draw(rig: &mut Rig, pixels: Rect, (u, v): (u16, u16)) {
    for (right, down) in [(0, 0), (pixels.width() as u16, pixels.height() as u16)] {
        rig.set(Reg::Uv, Uv::new().with_u(16 * (u + right) + 8).with_v(16 * (v + down) + 8));
        rig.vertex(
            (pixels.left + i32::from(right)) as f32,
            (pixels.top + i32::from(down)) as f32,
            0x1234_5678,
        );
    }
}

fn waiting_primitives(rig: &Rig) -> usize {
    let Backend::Direct(renderer) = &rig.gs.backend else { panic!("the rig has one thread") };
    renderer.waiting_primitives()
}

proptest! {
    #![proptest_config(seeded(800))]

    #[test]
    fn batching_them_changes_nothing(
        steps in any_steps(),
        frame in prop::sample::select(&[Psm::Ct32, Psm::Ct24, Psm::Ct16, Psm::Ct16S, Psm::Z32, Psm::Z16][..]),
        depth_page in prop::option::of(0..4u32),
        (psm, base, width) in (any_psm(), prop_oneof![Just(0), 0..100u32], 1..3u32),
        is_bilinear: bool,
    ) {
        let [batched, one_by_one] = [false, true].map(|draws_each| {
            let mut rig = noisy(RenderOptions::default());
            rig.target(in_format(FRAME, frame));
            rig.set(Reg::Zbuf1, Zbuf::new().with_zbp(depth_page.unwrap_or(0)).with_zmsk(depth_page.is_none()));
            rig.set(Reg::Tex0_1, tex0(Buffer { base, width, psm }, 7).with_cld(ClutLoad::Load));
            rig.set(Reg::Tex1_1, Tex1::new().with_mmag(is_bilinear));
            rig.set(Reg::Prim, SPRITE.with_tme(true).with_fst(true));
            for &step in &steps {
                match step {
                    Step::Sprite { pixels, texel } => draw(&mut rig, pixels, texel),
                    Step::Texture(base) => rig.set(Reg::Tex0_1, tex0(Buffer { base, width, psm }, 7)),
                    Step::Upload(rect) => rig.upload(FRAME, rect, &vec![rect.area() * 0x0101_0101; rect.area() as usize]),
                    Step::Copy(rect) => {
                        let source = Buffer::at_page(PAGES - 1, 1, FRAME.psm);
                        let from = Rect::new(0, 0, rect.width(), rect.height());
                        rig.start_transfer(Direction::LocalToLocal, (source, from), (FRAME, rect), TrxPos::new());
                    }
                }
                if draws_each {
                    rig.memory(0);
                }
            }
            rig.memory(PAGES)
        });
        prop_assert!(batched == one_by_one);
    }
}

#[test]
fn they_share_a_batch_until_one_samples_what_another_draws() {
    let mut rig = noisy(RenderOptions::default());
    rig.set(Reg::Tex0_1, tex0(FRAME, 7));
    rig.set(Reg::Prim, SPRITE.with_tme(true).with_fst(true));
    for row in 0..8 {
        draw(&mut rig, Rect::new(0, 4 * u32::from(row), 7, 1), (0, 4 * row));
    }
    // The first was drawn alone, since the page had been uploaded since the batch before.
    assert_eq!(waiting_primitives(&rig), 7);
    draw(&mut rig, Rect::new(32, 0, 7, 1), (0, 8));
    assert_eq!(waiting_primitives(&rig), 1);
}
