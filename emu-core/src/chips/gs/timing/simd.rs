//! The costs of eight small triangles, sprites or fringes at once, equal to those of `cost`.
//!
//! `footprint` and `page_breaks` explain the rules. This file follows them step by step.

use ps2_hw::gs::{BLOCKS_PER_PAGE, WIDTH_UNIT};

use super::cost::{Cost, CostModel};
use super::footprint::DOUBLE_PIXEL;
use super::page_breaks::{FrameLayout, REFILL, SWITCH};
use crate::chips::gs::lanes::{self, Rects, Vertices};
use crate::chips::gs::primitive::PIXEL;
use crate::chips::gs::state::DrawState;
use crate::chips::gs::texturing::{Axis, FRACTION_BITS, Texturing};
use crate::chips::gs::vector::{Floats, Ints, LANES};

/// The most pixels across or down for which every quotient here suits [`Ints::divide_small`].
const LARGEST_EXTENT: i32 = 128;
/// Texel coordinates within this many sixteenths of zero do not saturate.
const LARGEST_TEXEL: f32 = i16::MAX as f32;

/// What the eight primitives are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Triangles,
    Sprites,
    /// Those of triangles' edges.
    Fringes,
}

/// Eight primitives' costs, with the fields of [`Cost`].
#[derive(Clone)]
pub struct Costs {
    /// The primitives whose costs these are not: they are too large, or have texel coordinates that saturate, or
    /// are not sprites and are cut by the scissor.
    pub unknown: Ints,
    /// Of the others, those that reach the pixel pipelines.
    pub visible: Ints,
    pub bounds: Rects,
    pub(super) pixels: Ints,
    pub(super) stamps: Ints,
    pub(super) frame: Visits,
    /// The cycles of changing to each of the frame's pages, and to the first alone.
    pub(super) break_cycles: Ints,
    pub(super) first_break_cycles: Ints,
    pub(super) texture: Option<Visits>,
}

#[derive(Clone, Copy)]
pub struct Visits {
    pub first: Ints,
    pub last: Ints,
    /// Visits to frame pages, or crossings between texture pages.
    pub count: Ints,
}

impl Visits {
    fn set_lane(&mut self, lane: usize, first: u32, last: u32, count: u32) {
        self.first.set_lane(lane, first as i32);
        self.last.set_lane(lane, last as i32);
        self.count.set_lane(lane, count as i32);
    }

    /// These, in the lanes of `has_own`, and then `next` in those of `has_next`. The count has `change` added where
    /// both are drawn.
    #[inline(always)]
    fn then(self, next: Self, [has_own, has_next]: [Ints; 2], change: Ints) -> Self {
        Self {
            first: has_own.choose(self.first, next.first),
            last: has_next.choose(next.last, self.last),
            count: (self.count & has_own) + (next.count & has_next) + (change & has_own & has_next),
        }
    }
}

impl Costs {
    #[inline(always)]
    pub fn new(kind: Kind, model: &CostModel, corners: &[Vertices; 3], state: &DrawState) -> Self {
        let one = Ints::splat(1);
        let extent = Rects::extent(corners).with_fringes(Ints::mask(kind == Kind::Fringes));
        let bounds = extent.intersect(state.scissor);
        let double_area = lanes::double_area(corners);
        let grid = bounds.cells((model.stamp_width, 2));
        let mut unknown = extent.width().max(extent.height()).exceeds(Ints::splat(LARGEST_EXTENT));
        if kind != Kind::Sprites {
            unknown = unknown | !extent.area().equals(bounds.area());
        }
        let mut visible = bounds.has_pixels();
        let (pixels, stamps) = match kind {
            Kind::Sprites => (bounds.area(), grid.area()),
            Kind::Triangles => {
                visible = double_area.equals(Ints::splat(0)).clears(visible);
                let rounded = double_area.abs() + Ints::splat(DOUBLE_PIXEL as i32 / 2);
                let pixels = rounded.shr::<{ DOUBLE_PIXEL.ilog2() as i32 }>();
                let grown =
                    pixels + Ints::bits(model.stamp_width - 1) * (bounds.height() + one) + bounds.width();
                let touched = grown.shift_right(Ints::bits((2 * model.stamp_width).trailing_zeros()));
                (pixels, touched.max(grid.height()).min(grid.area()))
            }
            Kind::Fringes => {
                let [first, end] = lanes::edge_steps(&corners[0], &corners[1]);
                (end - first, end - first)
            }
        };
        let (frame, first_break_cycles) =
            frame_visits(kind, &model.frame, &bounds, pixels, stamps, grid.height());
        let break_cycles = frame.count * first_break_cycles;
        let mut texture = None;
        if let Some(texturing) = &state.texturing {
            texture = Some(match texturing.only_page {
                Some(page) => {
                    Visits { first: Ints::bits(page), last: Ints::bits(page), count: Ints::splat(0) }
                }
                None => {
                    let (visits, saturates) = texture_visits(kind, texturing, corners, double_area, pixels);
                    unknown = unknown | saturates;
                    Visits { count: visits.count.min(stamps), ..visits }
                }
            });
        }
        unknown = unknown & bounds.has_pixels();
        Self { unknown, visible, bounds, pixels, stamps, frame, break_cycles, first_break_cycles, texture }
    }

    /// Adds the costs of what is drawn straight after each primitive, with no set-up of its own.
    #[inline(always)]
    pub fn append(&mut self, next: &Self) {
        let drawn @ [has_own, has_next] = [self.visible, next.visible];
        self.visible = has_own | has_next;
        self.pixels = (self.pixels & has_own) + (next.pixels & has_next);
        self.stamps = (self.stamps & has_own) + (next.stamps & has_next);
        // A mask is -1 where it holds.
        let stays_in_page = has_own & self.frame.last.equals(next.frame.first);
        let next_break_cycles = next.break_cycles - (next.first_break_cycles & stays_in_page);
        self.break_cycles = (self.break_cycles & has_own) + (next_break_cycles & has_next);
        self.first_break_cycles = has_own.choose(self.first_break_cycles, next.first_break_cycles);
        self.frame = self.frame.then(next.frame, drawn, stays_in_page);
        if let Some((own, next)) = self.texture.as_mut().zip(next.texture) {
            let crossing = Ints::splat(1) + own.last.equals(next.first);
            *own = own.then(next, drawn, crossing);
        }
    }

    /// `None` is a primitive that is not visible.
    pub fn set_lane(&mut self, lane: usize, cost: Option<Cost>) {
        self.visible.set_lane(lane, -i32::from(cost.is_some()));
        let Some(Cost { pixels, stamps, frame, texture }) = cost else { return };
        self.pixels.set_lane(lane, pixels as i32);
        self.stamps.set_lane(lane, stamps as i32);
        self.frame.set_lane(lane, frame.first, frame.last, frame.count);
        self.break_cycles.set_lane(lane, (frame.count * frame.cycles) as i32);
        self.first_break_cycles.set_lane(lane, frame.cycles as i32);
        if let Some((visits, texture)) = self.texture.as_mut().zip(texture) {
            visits.set_lane(lane, texture.first, texture.last, texture.crossings);
        }
    }
}

/// The visits to frame pages, and the cycles of each break.
#[inline(always)]
fn frame_visits(
    kind: Kind,
    frame: &FrameLayout,
    bounds: &Rects,
    pixels: Ints,
    stamps: Ints,
    row_pairs: Ints,
) -> (Visits, Ints) {
    let (zero, one) = (Ints::splat(0), Ints::splat(1));
    let pages = bounds.cells((WIDTH_UNIT, frame.page_height));
    let (first_page, across) = (Ints::bits(frame.first_page), Ints::bits(frame.pages_across));
    let first = first_page + pages.top * across + pages.left;
    let last = first_page + (pages.bottom - one) * across + (pages.right - one);

    let mut count = pages.height();
    let mut width = bounds.width();
    let mut height = bounds.height().min(Ints::bits(frame.page_height));
    let is_wide = pages.width().exceeds(one);
    if kind == Kind::Fringes {
        count = count + pages.width() - one;
        width = is_wide.choose(one, width);
        height = is_wide.choose(one, height);
    } else if !is_wide.is_zero() {
        let area = bounds.area();
        let crossings = (pages.width() - one) * pixels;
        // With no crossing this gives the pages' height, so every lane may take it.
        count = (row_pairs * (crossings + crossings.min(area))).divide_small(area).max(count);
        let visit_width = (width * pixels).divide_small(crossings + area);
        width = is_wide.choose(visit_width.max(one).min(Ints::bits(WIDTH_UNIT)), width);
        height = is_wide.choose(Ints::splat(2), height);
    }

    let blocks = Rects { left: zero, top: zero, right: width, bottom: height }.cells(frame.block).area();
    let refill = Ints::bits(REFILL);
    let cycles = refill + (refill * blocks).shr::<{ BLOCKS_PER_PAGE.ilog2() as i32 }>();
    let overlapped = (cycles - stamps.divide_small(count)).max(Ints::bits(SWITCH));
    (Visits { first, last, count }, width.exceeds(Ints::bits(WIDTH_UNIT / 2)).choose(cycles, overlapped))
}

#[inline(always)]
fn wrap(axis: Axis, texel: Ints) -> Ints {
    let masked = texel & Ints::splat(axis.and.into()) | Ints::splat(axis.or.into());
    masked.max(Ints::splat(axis.min.into())).min(Ints::splat(axis.max.into()))
}

/// Each primitive's mipmap level, that level's first block, and its width in pages.
#[inline(always)]
fn levels(texturing: &Texturing, [a, b, c]: &[Vertices; 3]) -> [Ints; 3] {
    let filter = &texturing.filter;
    let buffers = &texturing.source.levels;
    if filter.last_level == 0 {
        return [Ints::splat(0), Ints::bits(buffers[0].base), Ints::bits(buffers[0].pages_across())];
    }
    let q = (a.q + b.q + c.q) / Floats::splat(3.0);
    let (level, _) = lanes::level_and_mix(filter, lanes::level_of_detail(filter, q));
    let mut bases = [0; LANES];
    let mut widths = [0; LANES];
    for (index, buffer) in buffers.iter().enumerate() {
        bases[index] = buffer.base as i32;
        widths[index] = buffer.pages_across() as i32;
    }
    [level, Ints::new(bases).look_up(level), Ints::new(widths).look_up(level)]
}

/// The visits to the pages of a texture that has several, and the primitives whose coordinates saturate.
#[inline(always)]
fn texture_visits(
    kind: Kind,
    texturing: &Texturing,
    corners: &[Vertices; 3],
    double_area: Ints,
    pixels: Ints,
) -> (Visits, Ints) {
    let [a, b, c] = corners;
    let zero = Ints::splat(0);
    let [level, base, pages_across] = levels(texturing, corners);
    let page_size = <[u32; 2]>::from(texturing.source.levels[0].psm.page_size());
    let mut first = [zero; 2];
    let mut last = [zero; 2];
    let mut crossings = zero;
    let mut in_range = Ints::mask(true);
    for axis in 0..2 {
        let wrapping = texturing.axes[axis];
        if (wrapping.max as u32) < page_size[axis] {
            continue;
        }
        let scale = texturing.scale;
        let values = [a.texel(axis, scale), b.texel(axis, scale), c.texel(axis, scale)];
        for value in values {
            in_range = in_range & Floats::splat(LARGEST_TEXEL).exceeds(value.abs());
        }
        let low = values[0].min(values[1]).min(values[2]);
        let high = low.max(values[0].max(values[1]).max(values[2]) - Floats::splat(1.0));
        let low = low.truncate().sar::<{ FRACTION_BITS as i32 }>();
        let high = high.truncate().sar::<{ FRACTION_BITS as i32 }>();
        let log_page = level + Ints::bits(page_size[axis].trailing_zeros());
        first[axis] = wrap(wrapping, low).shift_right(log_page);
        last[axis] = wrap(wrapping, high).shift_right(log_page);
        let boundaries = high.shift_right_signed(log_page) - low.shift_right_signed(log_page);
        let has_pages = Ints::splat(wrapping.max.into()).shift_right(log_page).exceeds(zero);
        let crosses = has_pages & (!first[axis].equals(last[axis]) | boundaries.exceeds(Ints::splat(1)));
        let change = change_per_pixel(kind, corners, double_area, axis, values);
        let along_rows = (change * pixels.shr::<1>().to_floats()).truncate();
        let count = along_rows.shift_right(log_page + Ints::bits(FRACTION_BITS)).max(boundaries);
        crossings = crossings + (crosses & count);
    }
    let page_blocks = Ints::bits(BLOCKS_PER_PAGE);
    let first = base + (first[1] * pages_across + first[0]) * page_blocks;
    let last = base + (last[1] * pages_across + last[0]) * page_blocks;
    (Visits { first, last, count: crossings }, !in_range)
}

#[inline(always)]
fn change_per_pixel(
    kind: Kind,
    [a, b, c]: &[Vertices; 3],
    double_area: Ints,
    axis: usize,
    [first, second, third]: [Floats; 3],
) -> Floats {
    let per_sixteenth = if kind == Kind::Triangles {
        let rise = (second - first) * (c.y - a.y).to_floats() - (third - first) * (b.y - a.y).to_floats();
        rise / double_area.to_floats()
    } else if kind == Kind::Sprites && axis == 0 {
        (second - first) / (b.x - a.x).to_floats()
    } else {
        Floats::splat(0.0)
    };
    per_sixteenth.abs() * Floats::splat(PIXEL as f32)
}
