//! Decoding a texture of 16, 24 or 32 bits, a column of 8x2 texels at a time. That is what render targets are.

use ps2_hw::gs::TexA;

use super::colors;
use super::surface::Surface;
use crate::chips::gs::color;
use crate::chips::gs::memory::{Buffer, COLUMN, Vram};
use crate::chips::gs::rect::Rect;
use crate::chips::gs::render::texture::Rows;
use crate::chips::gs::vector::{Instructions, Ints, LANES, kernel, prefetch};

/// The lanes of a group that hold each of its two rows, twice over.
const ROW_LANES: [[i32; LANES]; 2] = [[0, 1, 4, 5, 0, 1, 4, 5], [2, 3, 6, 7, 2, 3, 6, 7]];
const LEFT_HALF: [i32; LANES] = [-1, -1, -1, -1, 0, 0, 0, 0];

/// As [`color::texel_24`].
#[inline(always)]
fn texels_24(rgb: Ints, texa: TexA) -> Ints {
    let is_clear = rgb.equals(Ints::splat(0)) & Ints::mask(texa.aem());
    rgb | is_clear.clears(Ints::bits(u32::from(texa.ta0()) << 24))
}

/// As [`color::texel_16`].
#[inline(always)]
fn texels_16(pixels: Ints, texa: TexA) -> Ints {
    let rgba = colors::from_16(pixels);
    let with_alpha = (rgba & Ints::bits(color::RGB)) | Ints::bits(u32::from(texa.ta1()) << 24);
    rgba.sar::<31>().choose(with_alpha, texels_24(rgba, texa))
}

#[inline(always)]
fn texels(pixels: Ints, bits: u32, texa: TexA) -> Ints {
    match bits {
        16 => texels_16(pixels, texa),
        24 => texels_24(pixels, texa),
        _ => pixels,
    }
}

/// Returns whether `rect` is made of such columns. If not, it does nothing.
pub fn decode_columns(
    simd: Instructions,
    vram: &Vram,
    buffer: Buffer,
    texa: TexA,
    rect: Rect,
    rows: Rows,
) -> bool {
    let suits = buffer.has_columns(rect);
    if suits {
        kernel!(simd, decode(vram, buffer, texa, rect, rows));
    }
    suits
}

#[inline(always)]
fn decode(vram: &Vram, buffer: Buffer, texa: TexA, rect: Rect, rows: Rows) {
    let surface = Surface::<false>::new(vram, buffer);
    let bits = buffer.psm.bits();
    for y in (rect.top..rect.bottom).step_by(COLUMN.1 as usize) {
        let (row_pair, next_pair) = (surface.row_pair(y), surface.row_pair(y + 2));
        let targets = [y, y + 1].map(|y| rows.row(y).as_chunks::<LANES>().0);
        for x in (rect.left..rect.right).step_by(COLUMN.0 as usize) {
            prefetch(surface.place(next_pair, x).words);
            let [left, right] = surface.column(row_pair, x);
            let left = texels(surface.read(left), bits, texa);
            let right = texels(surface.read(right), bits, texa);
            for (target, lanes) in targets.into_iter().zip(ROW_LANES) {
                let lanes = Ints::new(lanes);
                let row = Ints::new(LEFT_HALF).choose(left.look_up(lanes), right.look_up(lanes));
                row.store(&target[x as usize / LANES]);
            }
        }
    }
}
