//! Large primitives with an *upright* texture or none: U depends on X alone, and V on Y alone.
//!
//! That is nearly all 2D drawing, and most passes over the whole screen. Such a primitive is drawn a *strip* at a time:
//! eight pixels across, and down the band. Every row of a strip takes the same columns of texels, so each row of the
//! texture is read with one or two loads, and filtered across only once. Strips also keep to one page of the frame
//! at a time, which suits the host's caches.

use std::sync::atomic::AtomicU32;

use arrayvec::ArrayVec;
use bytemuck::Zeroable;

use super::colors::Colors;
use super::pipeline::{Pipeline, Setup};
use super::sampler::{BILINEAR, Corners, Lookup, MIPMAPPED, Sampler};
use super::surface::RowPair;
use super::{Coverage, GROUP_WIDTH, Group, STRIP_X};
use crate::chips::gs::Rect;
use crate::chips::gs::primitive::Shape;
use crate::chips::gs::render::coverage::{self, BAND_ROWS, Spans};
use crate::chips::gs::render::planes::{Attribute, Planes};
use crate::chips::gs::vector::{Ints, LANES, prefetch};

const STRIP_WIDTH: i32 = 2 * GROUP_WIDTH;
/// With fewer pixels in a band's bounds, or fewer rows, the tables would cost more than they save. Much of a small
/// triangle's strips is empty.
const LEAST_PIXELS_OF_SPRITE: u32 = 400;
const LEAST_PIXELS_OF_TRIANGLE: u32 = 4000;
const LEAST_ROWS: u32 = 6;
/// How far ahead of a strip the frame is asked for, in pixels.
const LOOK_AHEAD: i32 = 2 * STRIP_WIDTH;
/// And how far ahead the texture is.
const TEXELS_AHEAD: usize = 32;
/// The most rows of the texture that a band reads.
const MOST_TEXEL_ROWS: usize = 2 * BAND_ROWS;

/// `bounds` are the primitive's within the band.
#[inline(always)]
pub fn suits<const SAMPLING: u8>(shape: Shape, setup: &Setup, bounds: Rect) -> bool {
    let Planes { fixed, perspective, .. } = &setup.planes;
    let least_pixels = match shape {
        Shape::Sprite => LEAST_PIXELS_OF_SPRITE,
        Shape::Triangle => LEAST_PIXELS_OF_TRIANGLE,
        _ => return false,
    };
    let is_large = bounds.area() >= least_pixels && bounds.height() >= LEAST_ROWS;
    let is_upright = fixed.dy[Attribute::U as usize] == 0 && fixed.dx[Attribute::V as usize] == 0;
    SAMPLING != MIPMAPPED && is_large && is_upright && !perspective
}

/// What a pair of rows is in every strip.
struct PixelRows {
    y: i32,
    coverage: Coverage,
    places: [RowPair; 2],
}

/// How a row of pixels is filtered down.
#[derive(Clone, Copy, Default)]
struct Taps {
    /// Its two places among [`TexelRows::starts`].
    near: u8,
    far: u8,
    /// How many sixteenths the far one counts for, in both halves.
    weight: i32,
}

/// The rows of the texture that a band's rows of pixels take.
struct TexelRows {
    /// Each one's first texel. Neighbouring rows of pixels share them.
    starts: ArrayVec<u32, MOST_TEXEL_ROWS>,
    /// From the first row of the spans.
    taps: [Taps; BAND_ROWS],
}

impl TexelRows {
    #[inline(always)]
    fn find<const SAMPLING: u8>(&mut self, sampler: &Sampler<SAMPLING>, planes: &Planes, spans: &Spans) {
        for first in (0..spans.rows.len()).step_by(LANES) {
            let lanes_y = Ints::splat(spans.rows.start + first as i32) + Ints::numbers();
            let group = Group { x: 0, y: 0, lanes_x: Ints::splat(0), lanes_y };
            let Corners { near, far, weights } = sampler.corners(&Lookup::new(planes, group));
            let (near, far) = (sampler.row_starts(near), sampler.row_starts(far));
            let weights = weights.both_high();
            for lane in 0..LANES.min(spans.rows.len() - first) {
                let weight = weights.lane(lane);
                let near = self.place_of(near.lane(lane) as u32);
                let far = if weight == 0 { near } else { self.place_of(far.lane(lane) as u32) };
                self.taps[first + lane] = Taps { near, far, weight };
            }
        }
    }

    /// Adds a row unless it is one of the last few.
    #[inline(always)]
    fn place_of(&mut self, start: u32) -> u8 {
        /// That is enough whichever way up the texture is.
        const RECENT: usize = 3;
        let count = self.starts.len();
        let known = (count.saturating_sub(RECENT)..count).rfind(|&place| self.starts[place] == start);
        if known.is_none() {
            self.starts.push(start);
        }
        known.unwrap_or(count) as u8
    }
}

/// Eight columns of the texture that are close enough for one load to take them from a row.
#[derive(Clone, Copy)]
struct Window<'a> {
    /// The texture, from the first of them on.
    texels: &'a [AtomicU32],
    offsets: Ints,
}

impl<'a> Window<'a> {
    /// `None` if they lie too far apart.
    #[inline(always)]
    fn new(texels: &'a [AtomicU32], columns: Ints) -> Option<Self> {
        let first = columns.lane(0).min(columns.lane(LANES - 1));
        let offsets = columns - Ints::splat(first);
        let are_close = offsets.shr::<{ LANES.ilog2() as i32 }>().is_zero();
        let texels = texels.get(first as usize..).filter(|_| are_close)?;
        Some(Self { texels, offsets })
    }

    /// Rows are padded, so any texel has seven after it.
    #[inline(always)]
    fn read(self, row_start: u32) -> Colors {
        let words = self.texels[row_start as usize..][..LANES].first_chunk().expect("it has this length");
        prefetch(words.as_ptr().wrapping_add(TEXELS_AHEAD));
        Colors::from_rgba(Ints::load(words).look_up(self.offsets))
    }
}

/// Each of a band's [`TexelRows`], filtered across for one strip.
#[derive(Zeroable)]
pub struct Strip([Colors; MOST_TEXEL_ROWS]);

impl Strip {
    #[inline(always)]
    fn fill<const SAMPLING: u8>(
        &mut self,
        sampler: &Sampler<SAMPLING>,
        planes: &Planes,
        rows: &TexelRows,
        x: i32,
    ) {
        let group = Group { x, y: 0, lanes_x: Ints::splat(x) + Ints::new(STRIP_X), lanes_y: Ints::splat(0) };
        let Corners { near, far, weights } = sampler.corners(&Lookup::new(planes, group));
        let (near, far) = (near.with_high(Ints::splat(0)), far.with_high(Ints::splat(0)));
        let weights = weights.both_low();
        let is_filtered = SAMPLING == BILINEAR && !weights.is_zero();
        let rows = self.0.iter_mut().zip(&rows.starts);
        match (Window::new(sampler.words(), near), Window::new(sampler.words(), far)) {
            (Some(near), _) if !is_filtered => {
                for (colors, &start) in rows {
                    *colors = near.read(start);
                }
            }
            (Some(near), Some(far)) => {
                for (colors, &start) in rows {
                    *colors = near.read(start).mix(far.read(start), weights);
                }
            }
            _ => {
                for (colors, &start) in rows {
                    *colors = sampler.colors_at(Ints::bits(start) + near);
                    if is_filtered {
                        *colors = colors.mix(sampler.colors_at(Ints::bits(start) + far), weights);
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn filter_down<const SAMPLING: u8>(&self, &Taps { near, far, weight }: &Taps) -> Colors {
        let near = self.0[usize::from(near) % MOST_TEXEL_ROWS];
        let far = self.0[usize::from(far) % MOST_TEXEL_ROWS];
        if SAMPLING == BILINEAR { near.mix(far, Ints::splat(weight)) } else { near }
    }
}

/// No two of the primitive's pixels may share memory.
#[inline(always)]
pub fn draw<const SAMPLING: u8, const PLAIN: bool, const BLEND: bool>(
    pipeline: &Pipeline<SAMPLING, PLAIN, BLEND>,
    setup: Setup,
    spans: &Spans,
    strip: &mut Strip,
) {
    let mut pixel_rows = ArrayVec::<_, { BAND_ROWS / 2 }>::new();
    let (mut left, mut right) = (spans.bounds.right, spans.bounds.left);
    for y in coverage::row_pairs(spans.rows.clone()) {
        let (upper, lower) = (spans.row(y), spans.row(y + 1));
        left = left.min(upper.left).min(lower.left);
        right = right.max(upper.right).max(lower.right);
        pixel_rows.push(PixelRows { y, coverage: Coverage::new(upper, lower), places: pipeline.rows(y) });
    }
    let sampler = pipeline.sampler();
    let mut texel_rows = TexelRows { starts: ArrayVec::new(), taps: Default::default() };
    if let Some(sampler) = sampler {
        texel_rows.find(sampler, &setup.planes, spans);
    }

    for x in (left & -STRIP_WIDTH..right).step_by(STRIP_WIDTH as usize) {
        if let Some(sampler) = sampler {
            strip.fill(sampler, &setup.planes, &texel_rows, x);
        }
        for (rows, [upper, lower]) in pixel_rows.iter().zip(texel_rows.taps.as_chunks().0) {
            let groups = [Group::at(x, rows.y), Group::at(x + GROUP_WIDTH, rows.y)];
            let covered = [rows.coverage.of(groups[0]), rows.coverage.of(groups[1])];
            if (covered[0] | covered[1]).is_zero() {
                continue;
            }
            pipeline.expect_group(rows.places, x + LOOK_AHEAD);
            let upper = strip.filter_down::<SAMPLING>(upper);
            let texels = upper.interleave_pairs(strip.filter_down::<SAMPLING>(lower));
            let places = pipeline.column(rows.places, x);
            pipeline.draw_group(&setup, groups[0], places[0], covered[0], texels[0]);
            pipeline.draw_group(&setup, groups[1], places[1], covered[1], texels[1]);
        }
    }
}
