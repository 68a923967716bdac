//! Collision: the first solid triangle on a line between two points.

use crate::vector::{cross, dot, sub};
use crate::window::Window;
use crate::*;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    /// How far along the line it is, from 0 to 1.
    pub share: f32,
    /// Towards the line's start. It is not of unit length.
    pub normal: Point,
}

struct Search<'a> {
    piece: &'a Piece<'a>,
    materials: &'a [Material],
    start: Point,
    span: Point,
    /// The box round the line.
    window: Window,
    hit: Option<Hit>,
}

impl Piece<'_> {
    /// Both sides of a triangle stop the line, unless its material is blended.
    pub fn cast_ray(&self, common: &Common, from: Point, to: Point) -> Option<Hit> {
        let start = self.place_of(common, from);
        let end = self.place_of(common, to);
        let window = Window::between(start, end);
        let materials = common.materials;
        let span = sub(end, start);
        let mut search = Search { piece: self, materials, start, span, window, hit: None };
        search.node(0);
        search.hit
    }
}

impl Search<'_> {
    fn reach(&self) -> f32 {
        self.hit.map_or(1.0, |hit| hit.share)
    }

    fn node(&mut self, index: usize) {
        let node = &self.piece.nodes[index];
        let [x, y, z, radius] = node.sphere;
        let to_centre = sub([x, y, z], self.start);
        let nearest = (dot(to_centre, self.span) / dot(self.span, self.span)).max(0.0).min(self.reach());
        let miss = sub(to_centre, self.span.map(|value| value * nearest));
        if dot(miss, miss) > radius * radius {
            return;
        }
        let Self { window, piece, materials, .. } = *self;
        window.triangles(piece, materials, node, |corners| self.triangle(corners));
        if !node.is_leaf() {
            node.children_from(index, self.start).into_iter().for_each(|child| self.node(child));
        }
    }

    fn triangle(&mut self, [a, b, c]: [Point; 3]) {
        /// Triangles overlap by this share, so that rounding lets no line through a seam.
        const SEAM: f32 = 1e-3;
        let first = sub(b, a);
        let second = sub(c, a);
        let offset = sub(self.start, a);
        let normal = cross(first, second);
        let approach = -dot(normal, self.span);
        if approach == 0.0 {
            return;
        }
        let twist = cross(offset, self.span);
        let [share, u, v] =
            [dot(offset, normal), dot(second, twist), -dot(first, twist)].map(|n| n / approach);
        if (0.0..=self.reach()).contains(&share) && u >= -SEAM && v >= -SEAM && u + v <= 1.0 + SEAM {
            self.hit = Some(Hit { share, normal: if approach > 0.0 { normal } else { normal.map(|n| -n) } });
        }
    }
}
