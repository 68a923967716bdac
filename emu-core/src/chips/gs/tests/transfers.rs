//! The layout of memory, and the three kinds of transfer.

use std::sync::atomic::Ordering::Relaxed;

use proptest::prelude::*;

use super::random::{any_psm, seeded};
use super::rig::*;
use crate::chips::gs::Region;
use crate::chips::gs::memory::{PAGE_WORDS, SharedWords, Vram};
use crate::chips::gs::vector::Instructions;

/// The word of memory, and the bit of it, where a pixel of a one-page buffer starts.
fn place_of(psm: Psm, x: u32, y: u32) -> (u32, u32) {
    let mut rig = Rig::new();
    rig.upload(in_format(FRAME, psm), Rect::new(x, y, 1, 1), &[1]);
    let page = rig.memory(1);
    let word = page.iter().position(|&word| word != 0).expect("the pixel is in the page");
    (word as u32, page[word].trailing_zeros())
}

#[test]
fn blocks_lie_in_each_format_s_order() {
    // The blocks along a page's top, and down its left side.
    let orders: [(Psm, &[u32], &[u32]); 8] = [
        (Psm::Ct32, &[0, 1, 4, 5, 16, 17, 20, 21], &[0, 2, 8, 10]),
        (Psm::Z32, &[24, 25, 28, 29, 8, 9, 12, 13], &[24, 26, 16, 18]),
        (Psm::Ct16, &[0, 2, 8, 10], &[0, 1, 4, 5, 16, 17, 20, 21]),
        (Psm::Z16, &[24, 26, 16, 18], &[24, 25, 28, 29, 8, 9, 12, 13]),
        (Psm::Ct16S, &[0, 2, 16, 18], &[0, 1, 8, 9, 4, 5, 12, 13]),
        (Psm::Z16S, &[24, 26, 8, 10], &[24, 25, 16, 17, 28, 29, 20, 21]),
        (Psm::T8, &[0, 1, 4, 5, 16, 17, 20, 21], &[0, 2, 8, 10]),
        (Psm::T4, &[0, 2, 8, 10], &[0, 1, 4, 5, 16, 17, 20, 21]),
    ];
    for (psm, across, down) in orders {
        let (width, height) = psm.block_size();
        for (index, block) in (0..).zip(across) {
            assert_eq!(place_of(psm, index * width, 0), (64 * block, 0), "{psm:?}");
        }
        for (index, block) in (0..).zip(down) {
            assert_eq!(place_of(psm, 0, index * height), (64 * block, 0), "{psm:?}");
        }
    }
}

#[test]
fn pixels_lie_in_each_format_s_order_within_a_block() {
    let places = [
        (Psm::Ct32, (2, 0), (4, 0)),
        (Psm::Ct32, (7, 1), (15, 0)),
        (Psm::Ct32, (0, 2), (16, 0)),
        (Psm::Ct16, (8, 0), (0, 16)),
        (Psm::Ct16, (10, 3), (22, 16)),
        (Psm::T8, (8, 0), (0, 16)),
        (Psm::T8, (0, 2), (8, 8)),
        (Psm::T8, (0, 4), (24, 0)),
        (Psm::T8, (9, 6), (17, 24)),
        (Psm::T4, (24, 1), (2, 24)),
        (Psm::T4, (8, 2), (8, 12)),
        (Psm::T8H, (1, 0), (1, 24)),
        (Psm::T4HL, (1, 0), (1, 24)),
        (Psm::T4HH, (1, 0), (1, 28)),
    ];
    for (psm, (x, y), expected) in places {
        assert_eq!(place_of(psm, x, y), expected, "{psm:?} at {x}, {y}");
    }
}

#[test]
fn formats_that_share_a_word_leave_each_other_s_bits() {
    let mut rig = Rig::new();
    for (psm, pixel) in [(Psm::T4HH, 0xa), (Psm::Ct24, 0x12_3456), (Psm::T4HL, 0xb)] {
        rig.upload_row(in_format(FRAME, psm), &[pixel]);
    }
    assert_eq!(rig.row(1), [0xab12_3456]);
}

#[test]
fn addresses_wrap_at_4_mb_and_coordinates_at_2048() {
    let mut rig = Rig::new();
    rig.upload(Buffer::at_page(VRAM_PAGES - 1, 2, Psm::Ct32), Rect::new(65, 0, 1, 1), &[5]);
    rig.upload(FRAME, Rect::new(2047, 2047, 2, 2), &[1, 2, 3, 4]);
    rig.expect("45");
}

#[test]
fn an_upload_takes_effect_as_it_arrives_and_drops_what_is_over() {
    let mut rig = Rig::new();
    let region = (FRAME, Rect::new(1, 0, 3, 2));
    rig.start_transfer(Direction::HostToLocal, region, region, TrxPos::new());
    rig.image(&pack(Psm::Ct32, &[1, 2, 3, 4]));
    rig.fill(SPRITE, Rect::new(0, 1, 3, 1), 9, 0);
    rig.set(Reg::HwReg, 6u64 << 32 | 5);
    rig.image(&pack(Psm::Ct32, &[7; 4]));
    rig.expect(".123 9956 ....");
}

#[test]
fn a_copy_of_a_few_pixels_moves_them_whole_in_either_order() {
    for bottom_up in [true, false] {
        let mut rig = Rig::new();
        rig.upload(FRAME, Rect::new(0, 0, 2, 3), &[1, 2, 3, 4, 5, 6]);
        let order = TrxPos::new().with_bottom_up(bottom_up).with_right_to_left(true);
        rig.start_transfer(
            Direction::LocalToLocal,
            (FRAME, Rect::new(0, 0, 2, 3)),
            (FRAME, Rect::new(1, 1, 2, 3)),
            order,
        );
        rig.expect("12. 312 534 .56");
    }
}

#[test]
fn a_copy_from_a_narrower_format_keeps_the_other_bits() {
    let mut rig = Rig::new();
    let narrow = in_format(TEXTURE, Psm::Ct16);
    let pixel = Rect::new(0, 0, 1, 1);
    rig.upload(FRAME, pixel, &[0x1111_2222]);
    rig.upload(narrow, pixel, &[0x3333]);
    rig.start_transfer(Direction::LocalToLocal, (narrow, pixel), (FRAME, pixel), TrxPos::new());
    assert_eq!(rig.row(1), [0x1111_3333]);
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn whole_columns_move_as_their_pixels_do(
        psm in any_psm().prop_filter("it has colours", |psm| !psm.is_indexed()),
        (base, width) in (0..1u32 << 14, 0..5u32),
        (left, across) in (prop_oneof![0..20u32, 250..256u32], 1..30u32),
        (top, down) in (prop_oneof![0..70u32, 2000..2048u32], 1..80u32),
        seed in any::<u32>(),
        cut in any::<prop::sample::Index>(),
    ) {
        let region = Region { buffer: Buffer { base, width, psm }, rect: Rect::new(8 * left, top, 8 * across, down) };
        let pixel_bytes = psm.bits() as usize / 8;
        let byte = |at: u32| (at.wrapping_add(seed).wrapping_mul(0x9E37_79B9) >> 24) as u8;
        let data: Vec<u8> = (0..region.rect.area() * pixel_bytes as u32).map(byte).collect();
        let (head, tail) = data.split_at(cut.index(region.rect.area() as usize) * pixel_bytes);
        let [by_columns, by_pixels] = [Instructions::detect(), None].map(|simd| {
            let vram = Vram::default();
            let pages = region.pages();
            // The bits that are not the format's must stay.
            pages.for_each(|page| vram.set_page(page, &[seed; PAGE_WORDS as usize]));
            region.write(&vram, 0, head, simd);
            region.write(&vram, head.len(), tail, simd);
            let mut words = Vec::new();
            pages.for_each(|page| words.extend(vram.page(page)));
            words
        });
        prop_assert!(by_columns == by_pixels);
    }

    #[test]
    fn whole_indexed_blocks_move_as_their_pixels_do(
        psm in prop::sample::select(&[Psm::T8, Psm::T4][..]),
        (base, width) in (0..1u32 << 14, 0..5u32),
        blocks in [0..70u32, 0..130, 1..9, 1..4],
        seed in any::<u32>(),
        cut in any::<prop::sample::Index>(),
    ) {
        let buffer = Buffer { base, width, psm };
        let (across, down) = psm.block_size();
        let rect = Rect::new(blocks[0] * across, blocks[1] * down, blocks[2] * across, blocks[3] * down);
        let index = |at: u32| at.wrapping_add(seed).wrapping_mul(0x9E37_79B9) >> (32 - psm.bits());
        let indices: Vec<u32> = (0..rect.area()).map(index).collect();
        let (by_blocks, by_pixels) = (Vram::default(), Vram::default());
        let data: Vec<u8> = bytemuck::cast_slice(&pack(psm, &indices)).to_vec();
        let (head, tail) = data.split_at(cut.index(data.len()));
        Region { buffer, rect }.write(&by_blocks, 0, head, None);
        Region { buffer, rect }.write(&by_blocks, head.len(), tail, None);
        rect.points().zip(indices).for_each(|((x, y), index)| by_pixels.write(buffer, x, y, index));

        let pitch = rect.right as u32;
        let palette = std::array::from_fn(|index| !(index as u32));
        let texels = SharedWords::new((pitch * rect.bottom as u32) as usize);
        by_pixels.read_indexed(buffer, rect, &palette, texels.words(), pitch);
        for (x, y) in rect.points() {
            let expected = by_pixels.read(buffer, x, y);
            prop_assert_eq!(by_blocks.read(buffer, x, y), expected);
            prop_assert_eq!(texels.words()[(y * pitch + x) as usize].load(Relaxed), !expected);
        }
    }

    /// Data goes up, across and down again, a quadword at a time so that pixels get cut in two.
    #[test]
    fn any_rectangle_survives_all_three_transfers(
        psm in any_psm(),
        (x, y, width, height) in (0u32..90, 0u32..150, 1u32..38, 1u32..20),
        base in 0u32..40,
        pixels in prop::collection::vec(any::<u32>(), 38 * 20),
    ) {
        let mut rig = Rig::new();
        let first = (Buffer { base, width: 2, psm }, Rect::new(x, y, width, height));
        let second = (Buffer { base: TEXTURE.base, width: 4, psm }, Rect::new(y, x, width, height));
        let data = pack(psm, &pixels[..(width * height) as usize]);
        rig.start_transfer(Direction::HostToLocal, first, first, TrxPos::new());
        for &qword in &data {
            rig.image(&[qword]);
            rig.draw(Prim::new(), 0, &[(-9.0, -9.0)]);
        }
        rig.start_transfer(Direction::LocalToLocal, first, second, TrxPos::new());
        rig.start_transfer(Direction::LocalToHost, second, second, TrxPos::new());
        for &qword in &data {
            let mut read = [0];
            prop_assert_eq!((rig.gs.read_image(&mut read), read), (1, [qword]));
        }
        prop_assert_eq!(rig.gs.read_image(&mut [0]), 0);
    }
}
