//! Primitives, as the rasterizer and the time model receive them.

use bytemuck::{Pod, Zeroable};

use super::rect::Rect;

/// Vertex coordinates have this many fraction bits. Pixel centres lie on whole coordinates.
pub const SUBPIXEL_BITS: u32 = 4;
/// One pixel in those units.
pub const PIXEL: i32 = 1 << SUBPIXEL_BITS;

/// The first pixel at or after a coordinate.
pub fn ceil(coordinate: i32) -> i32 {
    (coordinate + PIXEL - 1) >> SUBPIXEL_BITS
}

/// The pixel nearest to a coordinate.
pub fn nearest(coordinate: i32) -> i32 {
    (coordinate + PIXEL / 2) >> SUBPIXEL_BITS
}

#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Vertex {
    /// In the window, in sixteenths of a pixel.
    pub x: i32,
    pub y: i32,
    pub z: u32,
    pub rgba: u32,
    /// With FST, `s` and `t` hold U and V, and `q` is 1.
    pub s: f32,
    pub t: f32,
    pub q: f32,
    pub fog: u32,
}

impl Vertex {
    /// Texel coordinates, in sixteenths.
    #[inline(always)]
    pub fn texel(&self, scale: [f32; 2]) -> [f32; 2] {
        [self.s / self.q * scale[0], self.t / self.q * scale[1]]
    }
}

/// One side of a line, along the axis in which the line is shorter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// Above it or to its left.
    Before,
    After,
}

/// What a fringe runs along.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Border {
    Line,
    /// Of a triangle.
    Edge,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Shape {
    #[default]
    Point,
    Line,
    Triangle,
    Sprite,
    /// What AA1 adds: the pixels less than one away from a line, on one side of it.
    Fringe(Side, Border),
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Primitive {
    /// A shape with fewer than three vertices repeats its last. Flat values are the same in all.
    pub vertices: [Vertex; 3],
    /// Pixels inside the scissor that it may touch. Never empty.
    pub bounds: Rect,
    pub shape: Shape,
}

impl Primitive {
    /// Gives every vertex the values that only the last one decides.
    #[inline(always)]
    pub(super) fn flatten(&mut self, is_sprite: bool, gouraud: bool) {
        let [first, second, last] = &mut self.vertices;
        if is_sprite {
            first.z = last.z;
            first.q = last.q;
            first.fog = last.fog;
        }
        if is_sprite || !gouraud {
            first.rgba = last.rgba;
            second.rgba = last.rgba;
        }
    }
}

/// Twice a triangle's signed area, in square sixteenths of a pixel.
#[inline(always)]
pub fn double_area([a, b, c]: &[Vertex; 3]) -> i64 {
    i64::from(b.x - a.x) * i64::from(c.y - a.y) - i64::from(c.x - a.x) * i64::from(b.y - a.y)
}

/// The least and greatest of three values. Cheaper than `f32::min`, and as repeatable on NaN.
#[inline(always)]
pub fn least_and_greatest([a, b, c]: [f32; 3]) -> (f32, f32) {
    let (less, greater) =
        (|a: f32, b: f32| if a < b { a } else { b }, |a: f32, b: f32| if a > b { a } else { b });
    (less(less(a, b), c), greater(greater(a, b), c))
}

/// Whether a line advances a pixel in Y at each step, rather than in X.
pub fn is_steep(a: &Vertex, b: &Vertex) -> bool {
    (b.x - a.x).abs() < (b.y - a.y).abs()
}

/// A triangle's edges, by their vertices, in the order in which AA1 draws their fringes.
pub const EDGES: [[usize; 2]; 3] = [[0, 1], [2, 0], [1, 2]];

/// The shape and the vertices of the fringe that lies outside one of a triangle's edges.
#[inline(always)]
pub fn fringe(triangle: &[Vertex; 3], [from, to]: [usize; 2]) -> (Shape, [Vertex; 3]) {
    let (a, b) = (triangle[from], triangle[to]);
    let is_forward = if is_steep(&a, &b) { b.y < a.y } else { b.x > a.x };
    let side = if is_forward == (double_area(triangle) > 0) { Side::Before } else { Side::After };
    (Shape::Fringe(side, Border::Edge), [a, b, b])
}

/// The pixels that a shape may touch if nothing cuts it.
#[inline(always)]
pub fn extent(shape: Shape, [a, b, c]: &[Vertex; 3]) -> Rect {
    // A pixel on a left or top edge is inside; one on a right or bottom edge is not.
    let inside = Rect {
        left: ceil(a.x.min(b.x).min(c.x)),
        top: ceil(a.y.min(b.y).min(c.y)),
        right: ceil(a.x.max(b.x).max(c.x)),
        bottom: ceil(a.y.max(b.y).max(c.y)),
    };
    let Rect { left, top, right, bottom } = inside;
    match shape {
        Shape::Triangle | Shape::Sprite => inside,
        Shape::Point => {
            let (left, top) = (nearest(a.x), nearest(a.y));
            Rect { left, top, right: left + 1, bottom: top + 1 }
        }
        Shape::Line | Shape::Fringe(_, Border::Edge) => {
            Rect { left: left - 1, top: top - 1, right: right + 1, bottom: bottom + 1 }
        }
        // Its end pixels can lie beyond its ends, and the fringe one further out.
        Shape::Fringe(_, Border::Line) => {
            Rect { left: left - 2, top: top - 2, right: right + 2, bottom: bottom + 2 }
        }
    }
}
