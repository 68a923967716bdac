//! The lanes of a bundle that hold the fringes of AA1's triangles.
//!
//! A fringe has its edge's ends for its first two vertices. It is the strip between that edge and a copy that is one
//! pixel away along the minor axis, cut off square at both ends of the major axis.

use super::bundle::to_anchor;
use crate::chips::gs::color;
use crate::chips::gs::lanes::{self, Rects, Vertices};
use crate::chips::gs::primitive::{Shape, Side};
use crate::chips::gs::render::batch::Run;
use crate::chips::gs::render::planes::Plane;
use crate::chips::gs::vector::{Doubles, Ints, LANES};

pub struct Fringes {
    pub lanes: Ints,
    /// Which way each lies from its edge, along the minor axis: -1 or 1. It is 0 in a triangle's lane.
    pub side: Ints,
    /// The rest is of the way from the first vertex to the second, in any lane.
    pub is_steep: Ints,
    /// How far that is along each axis, in sixteenths.
    major: Ints,
    pub minor: Ints,
    steps: [Ints; 2],
}

impl Fringes {
    /// `a` and `b` are the first two corners of the run's primitives.
    #[inline(always)]
    pub fn new(run: Run, a: &Vertices, b: &Vertices) -> Self {
        let mut sides = [0; LANES];
        for (lane, side) in sides.iter_mut().enumerate() {
            *side = match run.primitive(lane.min(run.len() - 1)).shape {
                Shape::Fringe(Side::Before, _) => -1,
                Shape::Fringe(Side::After, _) => 1,
                _ => 0,
            };
        }
        let side = Ints::new(sides);
        let is_steep = lanes::is_steep(a, b);
        let (across, down) = (b.x - a.x, b.y - a.y);
        Self {
            lanes: !side.equals(Ints::splat(0)),
            side,
            is_steep,
            major: is_steep.choose(down, across),
            minor: is_steep.choose(across, down),
            steps: lanes::edge_steps(a, b),
        }
    }

    /// Takes the gradients of the second vertex's weight and of the third's, each in X and Y, and what they are to be
    /// divided by. A fringe's values change only along its major axis.
    #[inline(always)]
    pub fn set_weights(&self, gradients: &mut [Ints; 4], divisor: &mut Ints) {
        let zero = Ints::splat(0);
        let direction = self.major.sar::<31>() | Ints::splat(1);
        let own = [self.is_steep.clears(direction), self.is_steep & direction, zero, zero];
        for (gradient, own) in gradients.iter_mut().zip(own) {
            *gradient = self.lanes.choose(own, *gradient);
        }
        *divisor = self.lanes.choose(self.major.abs(), *divisor);
    }

    /// Cuts the fringes' bounds down to their steps.
    #[inline(always)]
    pub fn cut(&self, bounds: &Rects) -> Rects {
        let [first, end] = self.steps;
        let (in_columns, in_rows) = (self.is_steep.clears(self.lanes), self.is_steep & self.lanes);
        let left = in_columns.choose(bounds.left.max(first), bounds.left);
        let top = in_rows.choose(bounds.top.max(first), bounds.top);
        let right = in_columns.choose(bounds.right.min(end).max(left), bounds.right);
        let bottom = in_rows.choose(bounds.bottom.min(end).max(top), bounds.bottom);
        Rects { left, top, right, bottom }
    }

    /// The vector form of `planes::fringe_coverage`, without its fraction bits. A triangle's coverage is whole.
    #[inline(always)]
    pub fn coverage(&self, a: &Vertices) -> Plane<Doubles> {
        let against = Ints::splat(0) - self.minor;
        let major = self.major.to_doubles();
        let dx = self.is_steep.choose(self.major, against).to_doubles() / major;
        let dy = self.is_steep.choose(against, self.major).to_doubles() / major;
        let past = dx * to_anchor(a.x) + dy * to_anchor(a.y);
        let whole = Doubles::splat(color::ONE.into());
        let fall = (Ints::splat(0) - self.side).to_doubles() * whole;
        Plane { origin: whole + fall * past, dx: fall * dx, dy: fall * dy }
    }
}
