//! Eight primitives at once, one in each lane of a vector.
//!
//! The methods here are the vector forms of their namesakes in `primitive`, `rect`, `stq` and `texturing`.

use super::primitive::{PIXEL, SUBPIXEL_BITS, Vertex};
use super::rect::Rect;
use super::texturing::{FRACTION_BITS, Filter, LOG2, WHOLE};
use super::vector::{Floats, Ints, LANES, Table};

pub const SUBPIXEL: i32 = SUBPIXEL_BITS as i32;

/// The same corner of eight primitives.
#[derive(Clone, Copy)]
pub struct Vertices {
    pub x: Ints,
    pub y: Ints,
    pub z: Ints,
    pub rgba: Ints,
    pub s: Floats,
    pub t: Floats,
    pub q: Floats,
    pub fog: Ints,
}

impl Vertices {
    #[inline(always)]
    pub fn load(vertices: [&Vertex; LANES]) -> Self {
        let mut halves = [[&[0; 4]; LANES]; 2];
        for (lane, vertex) in vertices.into_iter().enumerate() {
            let [front, back] = bytemuck::cast_ref::<Vertex, [[i32; 4]; 2]>(vertex);
            halves[0][lane] = front;
            halves[1][lane] = back;
        }
        let [x, y, z, rgba] = Ints::columns(halves[0]);
        let [s, t, q, fog] = Ints::columns(halves[1]);
        Self { x, y, z, rgba, s: s.as_floats(), t: t.as_floats(), q: q.as_floats(), fog }
    }

    #[inline(always)]
    pub fn store(&self, vertices: &mut [Vertex; LANES]) {
        let fronts = Ints::rows([self.x, self.y, self.z, self.rgba]);
        let backs = Ints::rows([self.s.to_bits(), self.t.to_bits(), self.q.to_bits(), self.fog]);
        for (lane, vertex) in vertices.iter_mut().enumerate() {
            *bytemuck::cast_mut(vertex) = [fronts[lane], backs[lane]];
        }
    }

    /// S or T.
    #[inline(always)]
    pub fn coordinate(&self, axis: usize) -> Floats {
        if axis == 0 { self.s } else { self.t }
    }

    /// A texel coordinate, in sixteenths.
    #[inline(always)]
    pub fn texel(&self, axis: usize, scale: [f32; 2]) -> Floats {
        self.coordinate(axis) / self.q * Floats::splat(scale[axis])
    }
}

/// Twice the triangles' signed areas. It wraps for those that are more than 2048 pixels across.
#[inline(always)]
pub fn double_area([a, b, c]: &[Vertices; 3]) -> Ints {
    (b.x - a.x) * (c.y - a.y) - (c.x - a.x) * (b.y - a.y)
}

#[inline(always)]
pub fn ceil(coordinate: Ints) -> Ints {
    (coordinate + Ints::splat(PIXEL - 1)).sar::<SUBPIXEL>()
}

#[inline(always)]
pub fn is_steep(a: &Vertices, b: &Vertices) -> Ints {
    (b.y - a.y).abs().exceeds((b.x - a.x).abs())
}

/// The first and the end of an edge's steps along its major axis. Its fringe has a pixel at each.
#[inline(always)]
pub fn edge_steps(a: &Vertices, b: &Vertices) -> [Ints; 2] {
    let steep = is_steep(a, b);
    let (from, to) = (steep.choose(a.y, a.x), steep.choose(b.y, b.x));
    [ceil(from.min(to)), ceil(from.max(to) + Ints::splat(1))]
}

#[derive(Clone, Copy)]
pub struct Rects {
    pub left: Ints,
    pub top: Ints,
    pub right: Ints,
    pub bottom: Ints,
}

impl Rects {
    /// The pixels that triangles or sprites may touch if nothing cuts them.
    #[inline(always)]
    pub fn extent([a, b, c]: &[Vertices; 3]) -> Self {
        Self {
            left: ceil(a.x.min(b.x).min(c.x)),
            top: ceil(a.y.min(b.y).min(c.y)),
            right: ceil(a.x.max(b.x).max(c.x)),
            bottom: ceil(a.y.max(b.y).max(c.y)),
        }
    }

    /// From the extents of edges to those of their fringes, in the lanes of a mask.
    #[inline(always)]
    pub fn with_fringes(&self, mask: Ints) -> Self {
        // A mask is -1 where it holds.
        Self {
            left: self.left + mask,
            top: self.top + mask,
            right: self.right - mask,
            bottom: self.bottom - mask,
        }
    }

    #[inline(always)]
    pub fn lane(&self, index: usize) -> Rect {
        Rect {
            left: self.left.lane(index),
            top: self.top.lane(index),
            right: self.right.lane(index),
            bottom: self.bottom.lane(index),
        }
    }

    #[inline(always)]
    pub fn width(&self) -> Ints {
        self.right - self.left
    }

    #[inline(always)]
    pub fn height(&self) -> Ints {
        self.bottom - self.top
    }

    #[inline(always)]
    pub fn area(&self) -> Ints {
        self.width() * self.height()
    }

    #[inline(always)]
    pub fn has_pixels(&self) -> Ints {
        self.right.exceeds(self.left) & self.bottom.exceeds(self.top)
    }

    #[inline(always)]
    pub fn intersect(&self, other: Rect) -> Self {
        Self {
            left: self.left.max(Ints::splat(other.left)),
            top: self.top.max(Ints::splat(other.top)),
            right: self.right.min(Ints::splat(other.right)),
            bottom: self.bottom.min(Ints::splat(other.bottom)),
        }
    }

    #[inline(always)]
    pub fn cells(&self, (width, height): (u32, u32)) -> Self {
        let across = Ints::bits(width.trailing_zeros());
        let down = Ints::bits(height.trailing_zeros());
        let one = Ints::splat(1);
        Self {
            left: self.left.shift_right_signed(across),
            top: self.top.shift_right_signed(down),
            right: (self.right - one).shift_right_signed(across) + one,
            bottom: (self.bottom - one).shift_right_signed(down) + one,
        }
    }
}

/// The floats' exponents, without their bias.
#[inline(always)]
pub fn exponent(value: Floats) -> Ints {
    value.abs().to_bits().shr::<23>() - Ints::splat(127)
}

/// The level of detail, in sixteenths.
#[inline(always)]
pub fn level_of_detail(filter: &Filter, q: Floats) -> Ints {
    let Some(shift) = filter.q_shift else { return Ints::splat(filter.bias) };
    let [mantissa] = Table::new(&LOG2[shift as usize]).gather([q.to_bits().shr::<16>() & Ints::splat(0x7f)]);
    Ints::splat(filter.bias) - exponent(q).shift_left(Ints::bits(FRACTION_BITS + shift)) - mantissa
}

/// The mipmap level for a level of detail, and the sixteenths of the next level to mix in.
#[inline(always)]
pub fn level_and_mix(filter: &Filter, lod: Ints) -> (Ints, Ints) {
    let lod = lod.max(Ints::splat(0)).min(Ints::splat(filter.last_level as i32 * WHOLE));
    let (rounding, mixed_bits) = if filter.mix_levels { (0, WHOLE - 1) } else { (WHOLE / 2, 0) };
    let level = (lod + Ints::splat(rounding)).shr::<{ FRACTION_BITS as i32 }>();
    (level, lod & Ints::splat(mixed_bits))
}
