//! The shapes that a body can have, and how their mass is spread.

use alloc::vec::Vec;

use crate::Point;
use crate::error::{Error, are_moderate, require};
use crate::hull::Hull;
use crate::math::{Bounds, Mat3, Vec3, max};

const MOST_POINTS: usize = 32;
const SMALLEST_SIZE: f32 = 1e-3;

/// In the body's own space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape<'a> {
    Sphere {
        radius: f32,
    },
    Box {
        half_size: [f32; 3],
    },
    /// The convex hull of 4 to 32 points.
    Convex(&'a [Point]),
}

/// A shape of even density, about its centre of mass.
pub struct Solid {
    /// A sphere has none.
    pub hull: Option<Hull>,
    /// From the centre of mass to the farthest point.
    pub radius: f32,
    /// Where the centre of mass is in the body's own space.
    pub centre: Vec3,
    /// For a mass of 1.
    pub inertia: Mat3,
}

impl Solid {
    pub fn new(shape: Shape) -> Result<Self, Error> {
        let check_sizes = |sizes: &[f32]| {
            let are_sound = are_moderate(sizes) && sizes.iter().all(|&size| size >= SMALLEST_SIZE);
            require(are_sound, c"a shape's sizes must be from 0.001 to a million")
        };
        let hull = match shape {
            Shape::Sphere { radius } => {
                check_sizes(&[radius])?;
                let inertia = Mat3::from_columns(|axis| axis * (0.4 * radius * radius));
                return Ok(Self { hull: None, radius, centre: Vec3::ZERO, inertia });
            }
            Shape::Box { half_size } => {
                check_sizes(&half_size)?;
                let high = Vec3::from(half_size);
                Hull::from_planes(&Bounds { low: -high, high }, core::iter::empty())
            }
            Shape::Convex(points) => {
                require((4..=MOST_POINTS).contains(&points.len()), c"a convex shape has 4 to 32 points")?;
                require(
                    are_moderate(points.as_flattened()),
                    c"a shape's points must be within a million units",
                )?;
                let points: Vec<Vec3> = points.iter().map(|&point| point.into()).collect();
                check_sizes(&[Bounds::round(&points).diagonal()])?;
                Hull::round_points(&points)
            }
        };
        let hull = hull.filter(|hull| hull.faces.len() >= 4);
        hull.map(|hull| Self::of_hull(&hull)).ok_or(Error(c"the shape is too flat to have a volume"))
    }

    fn of_hull(own: &Hull) -> Self {
        let whole: f32 = tetrahedra(own, own.centre).map(|(volume, _)| volume).sum();
        let mut centre = own.centre;
        for (volume, [a, b, c]) in tetrahedra(own, own.centre) {
            centre += (a + b + c) * (volume / whole / 4.0);
        }
        let mut hull = own.clone();
        hull.place(own, &Mat3(Vec3::AXES), -centre);

        // A tetrahedron has the second moments of a twentieth of its mass at each corner, and at the corners' sum.
        let inertia = Mat3::from_columns(|axis| {
            let mut column = Vec3::ZERO;
            for (volume, [a, b, c]) in tetrahedra(&hull, Vec3::ZERO) {
                for point in [a, b, c, a + b + c] {
                    column += point.cross(axis.cross(point)) * (volume / whole / 20.0);
                }
            }
            column
        });
        let radius = hull.vertices.iter().map(|vertex| vertex.length()).fold(0.0, max);
        Self { hull: Some(hull), radius, centre, inertia }
    }
}

/// Those that fill a hull and share the corner `apex`: each one's volume, and its other corners as seen from there.
fn tetrahedra(hull: &Hull, apex: Vec3) -> impl Iterator<Item = (f32, [Vec3; 3])> {
    hull.faces.iter().flat_map(move |face| {
        let corners = hull.corners_of(face);
        corners[1..].array_windows().map(move |&[second, third]| {
            let [a, b, c] = [corners[0], second, third].map(|corner| hull.vertex(corner) - apex);
            (a.dot(b.cross(c)) / 6.0, [a, b, c])
        })
    })
}
