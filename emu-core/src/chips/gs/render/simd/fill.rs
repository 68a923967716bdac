//! Sprites whose pixels are all alike: clears, mostly.

use ps2_hw::gs::{Alpha, BlendAlpha, BlendColor, DepthTest, ScanMask, WIDTH_UNIT};

use super::surface::Surface;
use super::{GROUP_WIDTH, LANE_X, LANE_Y};
use crate::chips::gs::color;
use crate::chips::gs::memory::Buffer;
use crate::chips::gs::primitive::Shape;
use crate::chips::gs::rect::Rect;
use crate::chips::gs::render::batch::Run;
use crate::chips::gs::render::{coverage, scalar};
use crate::chips::gs::vector::{Ints, prefetch};

/// Two groups side by side, which fill one of the host's cache lines.
const COLUMN_WIDTH: i32 = 2 * GROUP_WIDTH;
const PAGE_WIDTH: i32 = WIDTH_UNIT as i32;

/// Whether the run is of sprites that each give all of their pixels their own colour, whatever was there.
#[inline(always)]
pub fn suits(run: Run) -> bool {
    let state = &run.draw.state;
    let shades = state.texturing.is_some() || state.fog.is_some() || state.dither.is_some();
    let skips = state.depth_test != DepthTest::Always
        || state.dest_alpha.is_some()
        || state.scan_mask != ScanMask::None;
    if shades
        || skips
        || run.aliased && state.writes.depth
        || !matches!(run.shape(), Shape::Sprite | Shape::Point)
    {
        return false;
    }
    if state.blend.is_none() && state.alpha_check.is_none() {
        return true;
    }
    // Many programs leave blending and the alpha test on while they clear.
    run.primitives().all(|sprite| {
        let [.., alpha] = sprite.vertices[2].rgba.to_le_bytes();
        state.blend.is_none_or(|equation| gives_source(equation, alpha))
            && state
                .alpha_check
                .is_none_or(|check| scalar::passes(check.test, alpha.into(), check.reference.into()))
    })
}

/// Whether blending leaves a source colour with this alpha as it is.
fn gives_source(equation: Alpha, alpha: u8) -> bool {
    let factor = match equation.c() {
        BlendAlpha::Source => alpha,
        BlendAlpha::Fix => equation.fix(),
        BlendAlpha::Dest => return false,
    };
    match factor {
        0 => equation.d() == BlendColor::Source,
        color::ONE => equation.a() == BlendColor::Source && equation.b() == equation.d(),
        _ => false,
    }
}

#[inline(always)]
pub fn draw(run: Run) {
    let state = &run.draw.state;
    let (frame, depth) = (state.target.frame, state.target.depth);
    let alpha = if state.force_alpha { color::ALPHA_MSB } else { 0 };
    match frame.psm.storage_bits() {
        32 => fill_all::<true>(run, frame, state.writes.frame, |rgba, _| rgba | alpha),
        _ => fill_all::<false>(run, frame, state.writes.frame, |rgba, _| color::to_16(rgba | alpha)),
    }
    if state.writes.depth {
        let deepest = depth.value_mask();
        fill_all::<false>(run, depth, deepest, |_, z| z.min(deepest));
    }
}

/// Sets `bits` of every sprite's pixels to the value that `pixel` makes of its colour and Z.
#[inline(always)]
fn fill_all<const WIDE: bool>(run: Run, buffer: Buffer, bits: u32, pixel: impl Fn(u32, u32) -> u32) {
    let surface = Surface::<WIDE>::new(run.vram, buffer);
    let mut last_rect = Rect::EMPTY;
    for sprite in run.primitives() {
        let [.., last] = &sprite.vertices;
        let rect = coverage::in_band(sprite.bounds, run.band);
        let pixel = Ints::bits(pixel(last.rgba, last.z));
        // The first and last columns may be the same one. Writing it twice is cheaper than a branch.
        let (first, last) = (rect.left & -COLUMN_WIDTH, (rect.right - 1) & -COLUMN_WIDTH);
        fill_columns(&surface, rect, [first, last], pixel, bits);
        if last - first > COLUMN_WIDTH {
            let is_cached = std::mem::replace(&mut last_rect, rect).contains(rect);
            let middle = Rect { left: first + COLUMN_WIDTH, right: last, ..rect };
            fill_middle(&surface, middle, is_cached, pixel, bits);
        }
    }
}

#[inline(always)]
fn between(first: i32, offsets: [i32; 8], start: i32, end: i32) -> Ints {
    (Ints::splat(first) + Ints::new(offsets)).between(start, end)
}

/// Fills the parts of `rect` that lie in the columns at these X.
#[inline(always)]
fn fill_columns<const WIDE: bool>(
    surface: &Surface<WIDE>,
    rect: Rect,
    columns: [i32; 2],
    pixel: Ints,
    bits: u32,
) {
    let mut inside = [[Ints::bits(bits); 2]; 2];
    for (inside, x) in inside.iter_mut().zip(columns) {
        inside[0] = inside[0] & between(x, LANE_X, rect.left, rect.right);
        inside[1] = inside[1] & between(x + GROUP_WIDTH, LANE_X, rect.left, rect.right);
    }
    for y in coverage::row_pairs(rect.top..rect.bottom) {
        let row_pair = surface.row_pair(y);
        let rows = between(y, LANE_Y, rect.top, rect.bottom);
        for (inside, x) in inside.into_iter().zip(columns) {
            let [left, right] = surface.column(row_pair, x);
            surface.write(left, pixel, inside[0] & rows);
            surface.write(right, pixel, inside[1] & rows);
        }
    }
}

/// Fills a rectangle made of whole columns, a page at a time. Unless it `is_cached`, it asks for the next page meanwhile.
#[inline(always)]
fn fill_middle<const WIDE: bool>(
    surface: &Surface<WIDE>,
    rect: Rect,
    is_cached: bool,
    pixel: Ints,
    bits: u32,
) {
    for page_left in (rect.left & -PAGE_WIDTH..rect.right).step_by(PAGE_WIDTH as usize) {
        let (left, right) = (rect.left.max(page_left), rect.right.min(page_left + PAGE_WIDTH));
        for y in coverage::row_pairs(rect.top..rect.bottom) {
            let row_pair = surface.row_pair(y);
            let columns = (left / COLUMN_WIDTH..right / COLUMN_WIDTH).map(|column| column * COLUMN_WIDTH);
            if !is_cached {
                for x in columns.clone() {
                    prefetch(surface.place(row_pair, x + PAGE_WIDTH).words);
                }
            }
            if bits == u32::MAX && y >= rect.top && y + 1 < rect.bottom {
                for x in columns {
                    let [left, right] = surface.column(row_pair, x);
                    pixel.store(left.words);
                    pixel.store(right.words);
                }
            } else {
                let bits = Ints::bits(bits) & between(y, LANE_Y, rect.top, rect.bottom);
                for x in columns {
                    let [left, right] = surface.column(row_pair, x);
                    surface.write(left, pixel, bits);
                    surface.write(right, pixel, bits);
                }
            }
        }
    }
}
