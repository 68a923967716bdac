//! How much a primitive covers, found without visiting its pixels.

use crate::chips::gs::primitive::{self, PIXEL, Primitive, Shape};
use crate::chips::gs::rect::Rect;
use crate::chips::gs::render;

/// A pixel, in the units of [`primitive::double_area`].
pub const DOUBLE_PIXEL: u64 = 2 * (PIXEL * PIXEL) as u64;

#[derive(Clone, Copy)]
pub struct Footprint {
    pub pixels: u32,
    /// Cycles of the pixel pipelines. A stamp that is partly outside still takes a whole one.
    pub stamps: u32,
    pub row_pairs: u32,
}

impl Footprint {
    #[inline(always)]
    pub fn of(primitive: &Primitive, scissor: Rect, stamp_width: u32) -> Self {
        let Primitive { vertices, bounds, shape } = primitive;
        let stamp = (stamp_width, 2);
        let grid = bounds.cells(stamp);
        let (pixels, stamps) = match shape {
            Shape::Sprite | Shape::Point => (bounds.area(), grid.area()),
            Shape::Triangle => {
                let pixels = if scissor.contains(primitive::extent(*shape, vertices)) {
                    ((primitive::double_area(vertices).unsigned_abs() + DOUBLE_PIXEL / 2) / DOUBLE_PIXEL)
                        as u32
                } else {
                    render::count_pixels(primitive)
                };
                // On average, a convex shape touches the stamps of its area grown by one stamp.
                let grown = pixels + (stamp.0 - 1) * (bounds.height() + 1) + bounds.width();
                (pixels, (grown >> (stamp.0 * stamp.1).trailing_zeros()).max(grid.height()).min(grid.area()))
            }
            // That a line takes a cycle a pixel is a guess.
            Shape::Line | Shape::Fringe(..) => {
                let pixels = render::count_pixels(primitive);
                (pixels, pixels)
            }
        };
        Self { pixels, stamps, row_pairs: grid.height() }
    }
}
