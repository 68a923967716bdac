//! Sprites whose pixels are all alike: clears, mostly.

use super::surface::Surface;
use super::vector::Ints;
use super::{GROUP_WIDTH, LANE_X, LANE_Y};
use crate::gs::color;
use crate::gs::rect::Rect;
use crate::gs::render::batch::Run;
use crate::gs::render::coverage;

/// Two groups side by side, which fill one of the host's cache lines.
const COLUMN_WIDTH: i32 = 2 * GROUP_WIDTH;

#[target_feature(enable = "avx2,bmi2")]
pub fn draw(run: Run) {
    let state = &run.draw.state;
    let (frame, depth) = (state.target.frame, state.target.depth);
    let alpha = if state.force_alpha { color::ALPHA_MSB } else { 0 };
    if frame.psm.storage_bits() == 32 {
        fill_all(run, &Surface::<true>::new(run.vram, frame), state.writes.frame, |rgba, _| rgba | alpha);
    } else {
        fill_all(run, &Surface::<false>::new(run.vram, frame), state.writes.frame, |rgba, _| {
            color::to_16(rgba | alpha)
        });
    }
    if state.writes.depth {
        let deepest = depth.value_mask();
        fill_all(run, &Surface::<false>::new(run.vram, depth), deepest, |_, z| z.min(deepest));
    }
}

/// Sets `bits` of every sprite's pixels to the value that `pixel` makes of its colour and Z.
#[inline(always)]
fn fill_all<const WIDE: bool>(run: Run, surface: &Surface<WIDE>, bits: u32, pixel: impl Fn(u32, u32) -> u32) {
    for sprite in run.primitives() {
        let [.., last] = &sprite.vertices;
        fill(surface, coverage::in_band(sprite.bounds, run.band), Ints::bits(pixel(last.rgba, last.z)), bits);
    }
}

#[inline(always)]
fn between(lanes: Ints, start: i32, end: i32) -> Ints {
    Ints::splat(start).exceeds(lanes).clears(Ints::splat(end).exceeds(lanes))
}

#[inline(always)]
fn fill<const WIDE: bool>(surface: &Surface<WIDE>, rect: Rect, pixel: Ints, bits: u32) {
    // The first and last columns may be the same one. Writing it twice is cheaper than a branch.
    let (first, last) = (rect.left & -COLUMN_WIDTH, (rect.right - 1) & -COLUMN_WIDTH);
    let edges = [first, first + GROUP_WIDTH, last, last + GROUP_WIDTH];
    for pair in rect.top / 2..(rect.bottom + 1) / 2 {
        let y = 2 * pair;
        let row_pair = surface.row_pair(y);
        let row_bits = Ints::bits(bits) & between(Ints::splat(y) + Ints::new(LANE_Y), rect.top, rect.bottom);
        for x in edges {
            let inside = between(Ints::splat(x) + Ints::new(LANE_X), rect.left, rect.right);
            surface.write(surface.place(row_pair, x), pixel, row_bits & inside);
        }
        let middle = (first / COLUMN_WIDTH + 1..last / COLUMN_WIDTH).map(|column| column * COLUMN_WIDTH);
        if bits == u32::MAX && y >= rect.top && y + 1 < rect.bottom {
            for x in middle {
                pixel.store(surface.place(row_pair, x).words);
                pixel.store(surface.place(row_pair, x + GROUP_WIDTH).words);
            }
        } else {
            for x in middle {
                surface.write(surface.place(row_pair, x), pixel, row_bits);
                surface.write(surface.place(row_pair, x + GROUP_WIDTH), pixel, row_bits);
            }
        }
    }
}
