//! Storing an upload of 16, 24 or 32 bits, a column of 8x2 pixels at a time.

use super::STRIP_X;
use super::surface::Surface;
use crate::chips::gs::memory::{Buffer, COORDINATES, Vram};
use crate::chips::gs::rect::Rect;
use crate::chips::gs::vector::{Instructions, Ints, LANES, kernel, prefetch};

/// `pixels` are those of `rect`, row by row. Returns whether that is made of such columns. If not, it does nothing.
pub fn encode_columns(simd: Instructions, vram: &Vram, buffer: Buffer, rect: Rect, pixels: &[u32]) -> bool {
    let wraps = !Rect::new(0, 0, COORDINATES, COORDINATES).contains(rect);
    let suits = buffer.has_columns(rect) && !wraps;
    if suits {
        kernel!(simd, encode(vram, buffer, rect, pixels));
    }
    suits
}

#[inline(always)]
fn encode(vram: &Vram, buffer: Buffer, rect: Rect, pixels: &[u32]) {
    let surface = Surface::<false>::new(vram, buffer);
    let bits = surface.value_mask();
    let width = rect.width() as usize;
    for (y, pair) in (rect.top..).step_by(2).zip(pixels.chunks_exact(2 * width)) {
        let (row_pair, next_pair) = (surface.row_pair(y), surface.row_pair(y + 2));
        let (upper, lower) = pair.split_at(width);
        let runs = upper.as_chunks::<LANES>().0.iter().zip(lower.as_chunks::<LANES>().0);
        for (x, (&upper, &lower)) in (rect.left..).step_by(LANES).zip(runs) {
            prefetch(surface.place(next_pair, x).words);
            let upper = Ints::new(bytemuck::cast(upper)).look_up(Ints::new(STRIP_X));
            let lower = Ints::new(bytemuck::cast(lower)).look_up(Ints::new(STRIP_X));
            let groups = upper.interleave_pairs(lower);
            let places = surface.column(row_pair, x);
            surface.write(places[0], groups[0], bits);
            surface.write(places[1], groups[1], bits);
        }
    }
}
