//! What never moves and is not a body, such as a packed scene.

use alloc::vec::Vec;

use crate::Point;
use crate::hull::{Hull, Plane};
use crate::math::{Bounds, Vec3};

/// The work on a solid grows with the square of its sides, so any more are left out.
const MOST_SIDES: usize = 128;

pub trait Terrain {
    /// Calls `found` with every obstacle that reaches the box between two corners, and perhaps with others.
    fn search(&self, low: Point, high: Point, found: &mut dyn FnMut(Obstacle));
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Obstacle<'a> {
    /// Both sides are solid.
    Triangle([Point; 3]),
    /// What its sides leave of a box. Each is an outward unit normal, and the distance along it from the origin.
    Solid { low: Point, high: Point, sides: &'a [[f32; 4]] },
}

/// The obstacles that may touch `region`, each with its box.
pub fn hulls_near(terrain: &dyn Terrain, region: &Bounds) -> Vec<(Bounds, Hull)> {
    // A vast solid is cut down, for precision, but not so near that a body could touch the cut.
    let surroundings = region.grown(region.diagonal());
    let mut hulls = Vec::new();
    terrain.search(region.low.into(), region.high.into(), &mut |obstacle| {
        let hull = match obstacle {
            Obstacle::Triangle(corners) => {
                let corners @ [a, b, c] = corners.map(Vec3::from);
                (b - a).cross(c - a).direction().and_then(|normal| Hull::polygon(&corners, normal))
            }
            Obstacle::Solid { low, high, sides } => {
                let bounds = Bounds { low: low.into(), high: high.into() };
                let planes = sides
                    .iter()
                    .take(MOST_SIDES)
                    .map(|&[x, y, z, distance]| Plane { normal: Vec3::new(x, y, z), distance });
                bounds
                    .overlaps(region)
                    .then(|| Hull::from_planes(&bounds.intersection(&surroundings), planes))
                    .flatten()
            }
        };
        hulls.extend(hull.map(|hull| (Bounds::round(&hull.vertices), hull)));
    });
    hulls
}
