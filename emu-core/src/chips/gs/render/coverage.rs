//! Which pixels a primitive covers. All of it is exact integer arithmetic.

use std::hint::select_unpredictable;
use std::ops::Range;

use ps2_hw::gs::ScanMask;

use crate::chips::gs::primitive::{self, Border, PIXEL, Primitive, Shape, Side, Vertex, ceil, nearest};
use crate::chips::gs::rect::Rect;

/// Rows in a band.
pub const BAND_ROWS: usize = 32;

/// The bands that a rectangle reaches into.
#[inline(always)]
pub fn bands_of(rect: Rect) -> Range<usize> {
    rect.top as usize / BAND_ROWS..(rect.bottom - 1) as usize / BAND_ROWS + 1
}

/// The part of a rectangle that lies in a band.
#[inline(always)]
pub fn in_band(rect: Rect, band: usize) -> Rect {
    let top = (band * BAND_ROWS) as i32;
    Rect { top: rect.top.max(top), bottom: rect.bottom.min(top + BAND_ROWS as i32), ..rect }
}

/// The upper row of each even and odd pair that `rows` reaches into.
#[inline(always)]
pub fn row_pairs(rows: Range<i32>) -> impl Iterator<Item = i32> {
    (rows.start >> 1..(rows.end + 1) >> 1).map(|pair| 2 * pair)
}

/// The pixels of one row from `left` up to `right`. There are none unless `left < right`.
#[derive(Clone, Copy)]
pub struct Span {
    pub left: i32,
    pub right: i32,
}

/// A primitive's pixels in one band.
pub struct Spans {
    /// Starts and ends on even rows.
    pub rows: Range<i32>,
    /// From the first of `rows`.
    pub left: [i32; BAND_ROWS],
    pub right: [i32; BAND_ROWS],
    /// The primitive's bounds within the band.
    pub bounds: Rect,
}

impl Spans {
    pub fn new() -> Self {
        Self { rows: 0..0, left: [0; BAND_ROWS], right: [0; BAND_ROWS], bounds: Rect::EMPTY }
    }

    /// Even in an empty span, `left` is not left of the primitive's bounds, nor `right` right of them.
    #[inline(always)]
    pub fn row(&self, y: i32) -> Span {
        let index = (y - self.rows.start) as usize % BAND_ROWS;
        Span { left: self.left[index], right: self.right[index] }
    }

    #[inline(always)]
    fn set(&mut self, index: usize, left: i32, right: i32) {
        let y = self.rows.start + index as i32;
        let bounds = self.bounds;
        let inside = (y >= bounds.top) & (y < bounds.bottom);
        self.left[index] = if inside { left.max(bounds.left) } else { bounds.right };
        self.right[index] = if inside { right.min(bounds.right) } else { bounds.left };
    }

    pub fn cover(&mut self, primitive: &Primitive, band: usize, scan_mask: ScanMask) {
        self.cover_with(primitive, band, scan_mask, Self::triangle);
    }

    /// The same, with another way to fill in a triangle's rows.
    #[inline(always)]
    pub fn cover_with(
        &mut self,
        primitive: &Primitive,
        band: usize,
        scan_mask: ScanMask,
        triangle: impl Fn(&mut Self, &Outline),
    ) {
        let bounds = in_band(primitive.bounds, band);
        self.bounds = bounds;
        self.rows = bounds.top & !1..(bounds.bottom + 1) & !1;
        let indices = 0..self.rows.len().min(BAND_ROWS);
        match primitive.shape {
            Shape::Point | Shape::Sprite => {
                indices.for_each(|index| self.set(index, bounds.left, bounds.right))
            }
            Shape::Triangle => triangle(self, &Outline::new(&primitive.vertices)),
            Shape::Line | Shape::Fringe(..) => self.line(&Line::new(primitive)),
        }
        if scan_mask != ScanMask::None {
            for index in (usize::from(scan_mask == ScanMask::Odd)..BAND_ROWS).step_by(2) {
                self.set(index, bounds.right, bounds.left);
            }
        }
    }

    fn triangle(&mut self, &Outline { long, upper, lower, middle_row }: &Outline) {
        for (index, y) in self.rows.clone().enumerate() {
            let one = long.first_pixel(y);
            let other = if y < middle_row { upper } else { lower }.first_pixel(y);
            self.set(index, one.min(other), one.max(other));
        }
    }

    fn line(&mut self, &Line { steep, ref steps, origin, slope, scale }: &Line) {
        let rows = self.rows.clone().enumerate();
        let top = i64::from(self.rows.start);
        if steep {
            for ((index, y), x) in rows.zip(quotients(origin + slope * top, slope, scale)) {
                self.set(index, x as i32, x as i32 + i32::from(steps.contains(&y)));
            }
        } else if slope == 0 {
            let row = origin.div_euclid(scale) as i32;
            rows.for_each(|(index, y)| {
                self.set(index, steps.start, if y == row { steps.end } else { steps.start })
            });
        } else {
            // The first step at which the line has crossed the top of each row, whichever way it is going.
            let distance = top * scale - origin;
            let before = quotients(
                if slope > 0 { distance - 1 } else { -distance },
                scale * slope.signum(),
                slope.abs(),
            );
            let mut crossings =
                before.map(|step| (step + 1).clamp(steps.start.into(), steps.end.into()) as i32);
            let mut last = crossings.next().unwrap_or_default();
            for ((index, _), next) in rows.zip(crossings) {
                self.set(index, last.min(next), last.max(next));
                last = next;
            }
        }
    }
}

/// `floor((first + step * n) / divisor)` for each `n` from 0, with no further division.
fn quotients(first: i64, step: i64, divisor: i64) -> impl Iterator<Item = i64> {
    let (mut quotient, mut remainder) = (first.div_euclid(divisor), first.rem_euclid(divisor));
    let (whole, part) = (step.div_euclid(divisor), step.rem_euclid(divisor));
    std::iter::repeat_with(move || {
        let result = quotient;
        let carry = i64::from(remainder + part >= divisor);
        quotient += whole + carry;
        remainder = remainder + part - carry * divisor;
        result
    })
}

/// A triangle's edges: one from top to bottom, and two that meet at the middle vertex.
pub struct Outline {
    pub long: Edge,
    pub upper: Edge,
    pub lower: Edge,
    /// The lower edge's first row.
    pub middle_row: i32,
}

impl Outline {
    #[inline(always)]
    fn new([a, b, c]: &[Vertex; 3]) -> Self {
        // Sorting Y and X as one number takes no branches.
        let key = |vertex: &Vertex| (i64::from(vertex.y) << 32) + i64::from(vertex.x);
        let point = |key: i64| (i64::from(key as i32), (key - i64::from(key as i32)) >> 32);
        let (a, b, c) = (key(a), key(b), key(c));
        let top = point(a.min(b).min(c));
        let middle = point(a.max(b).min(a.min(b).max(c)));
        let bottom = point(a.max(b).max(c));
        Self {
            long: Edge::new(top, bottom),
            upper: Edge::new(top, middle),
            lower: Edge::new(middle, bottom),
            middle_row: ceil(middle.1 as i32),
        }
    }
}

/// A triangle's edge, as X at each row.
#[derive(Clone, Copy)]
pub struct Edge {
    /// Pixels, in fixed point, at row 0 and from one row to the next.
    origin: i64,
    pub step: i64,
}

impl Edge {
    /// The true X is a multiple of 2^-20. Rounding the slope down puts ours less than 2^-24 below it,
    /// so both round up to the same pixel.
    pub const FRACTION_BITS: u32 = 40;

    /// From a point down to another, both as (X, Y) in sixteenths.
    #[inline(always)]
    fn new(from: (i64, i64), to: (i64, i64)) -> Self {
        const SHIFT: u32 = Edge::FRACTION_BITS - primitive::SUBPIXEL_BITS;
        let slope = ((to.0 - from.0) << SHIFT).div_euclid((to.1 - from.1).max(1));
        // Far from the edge's own rows this overflows, but within them the sum is in range again.
        Self {
            origin: (from.0 << SHIFT).wrapping_sub(slope.wrapping_mul(from.1)),
            step: slope * i64::from(PIXEL),
        }
    }

    /// X at a row, raised so that dropping its fraction rounds it up.
    #[inline(always)]
    pub fn raised(self, y: i32) -> i64 {
        self.origin
            .wrapping_add(self.step.wrapping_mul(y.into()))
            .wrapping_add((1 << Self::FRACTION_BITS) - 1)
    }

    /// The first pixel on the edge or to its right.
    fn first_pixel(self, y: i32) -> i32 {
        (self.raised(y) >> Self::FRACTION_BITS) as i32
    }
}

/// A line has one pixel for each step along its major axis, the one in which it is longer.
/// On the other axis that pixel is `floor((origin + slope * step) / scale)`.
struct Line {
    steep: bool,
    steps: Range<i32>,
    origin: i64,
    slope: i64,
    scale: i64,
}

impl Line {
    #[inline(always)]
    fn new(Primitive { vertices: [a, b, _], shape, .. }: &Primitive) -> Self {
        let steep = primitive::is_steep(a, b);
        let [from, to] = [a, b].map(|&Vertex { x, y, .. }| select_unpredictable(steep, (y, x), (x, y)));
        let length = i64::from((to.0 - from.0).abs());
        let rise = i64::from((to.1 - from.1) * (to.0 - from.0).signum());
        let scale = (length * i64::from(PIXEL)).max(1);
        let along_edge = ceil(from.0.min(to.0))..ceil(from.0.max(to.0) + 1);
        let (steps, rounding) = match shape {
            Shape::Fringe(Side::Before, Border::Edge) => (along_edge, -1),
            Shape::Fringe(Side::After, Border::Edge) => (along_edge, scale - 1),
            Shape::Fringe(Side::Before, Border::Line) => (diamond_exit(from, to), 0),
            Shape::Fringe(Side::After, Border::Line) => (diamond_exit(from, to), scale),
            _ => (diamond_exit(from, to), scale / 2),
        };
        let origin = i64::from(from.1) * length - i64::from(from.0) * rise + rounding;
        Self { steep, steps, origin, slope: rise * i64::from(PIXEL), scale }
    }
}

/// The steps of a line between two points, each given along the major axis first.
///
/// A line has a pixel if it leaves the diamond that joins the middles of that pixel's sides.
#[inline(always)]
fn diamond_exit(from: (i32, i32), to: (i32, i32)) -> Range<i32> {
    let direction = if to.0 >= from.0 { 1 } else { -1 };
    // The first pixel whose diamond a line through this point has yet to leave.
    let pending = |(along, across): (i32, i32)| {
        let ahead = (along - nearest(along) * PIXEL) * direction;
        let aside = across - nearest(across) * PIXEL;
        let distance = ahead.abs() + aside.abs();
        let is_outside = distance + i32::from(aside >= 0) > PIXEL / 2;
        nearest(along) + direction * i32::from((ahead > 0) & is_outside)
    };
    let (first, end) = (pending(from), pending(to));
    select_unpredictable(direction > 0, first..end.max(first), end.min(first) + 1..first + 1)
}

/// The pixels that a primitive covers inside the scissor.
pub fn count_pixels(primitive: &Primitive) -> u32 {
    let Primitive { vertices, bounds, shape } = primitive;
    if matches!(shape, Shape::Line | Shape::Fringe(..)) && *bounds == primitive::extent(*shape, vertices) {
        return Line::new(primitive).steps.len() as u32;
    }
    let mut pixels = 0;
    for_each_span(primitive, |_, xs| pixels += xs.len());
    pixels as u32
}

/// Calls `visit` with each row in which a primitive covers pixels, and those pixels.
#[inline]
pub fn for_each_span(primitive: &Primitive, mut visit: impl FnMut(i32, Range<i32>)) {
    let mut spans = Spans::new();
    for band in bands_of(primitive.bounds) {
        spans.cover(primitive, band, ScanMask::None);
        let rows = spans.rows.clone().map(|y| (y, spans.row(y)));
        rows.filter(|(_, span)| span.left < span.right).for_each(|(y, span)| visit(y, span.left..span.right));
    }
}
