//! Finds where two convex shapes touch, or soon may.
//!
//! Two hulls are tested along their faces' normals and the cross products of their edges: the separating axis test.
//! If a face parts them best, the other hull's nearest face is clipped to it, which gives up to four points at once.

use alloc::vec::Vec;

use crate::hull::{Edge, Face, Hull, Plane, round_pairs};
use crate::math::{Vec3, best, max, min};

/// In slops. Shapes that overlap by less along an axis count as parted by it.
const SHALLOW: f32 = 3.0;
const MOST_POINTS: usize = 4;

#[derive(Clone, Copy)]
pub enum Convex<'a> {
    Sphere { centre: Vec3, radius: f32 },
    Hull(&'a Hull),
}

#[derive(Clone, Copy)]
pub struct Touch {
    pub point: Vec3,
    /// From the second shape to the first.
    pub normal: Vec3,
    /// Negative if they overlap.
    pub gap: f32,
}

/// How two shapes are moving.
#[derive(Clone, Copy)]
pub struct Approach {
    /// Of the first in this step, as seen from the second.
    pub motion: Vec3,
    /// Wider gaps cannot close in this step.
    pub margin: f32,
    pub slop: f32,
    /// Against gravity.
    pub up: Vec3,
}

#[derive(Clone, Copy)]
enum Feature<'a> {
    FaceOfFirst(&'a Face),
    FaceOfSecond(&'a Face),
    /// Each is a start and a span.
    Edges([Vec3; 2], [Vec3; 2]),
}

#[derive(Clone, Copy)]
struct Axis<'a> {
    feature: Feature<'a>,
    normal: Vec3,
    gap: f32,
}

/// Keeps its lists from one pair to the next, to spare the heap.
#[derive(Default)]
pub struct Collider {
    touches: Vec<Touch>,
    polygon: Vec<Vec3>,
    spare: Vec<Vec3>,
}

impl Collider {
    pub fn collide(&mut self, first: Convex, second: Convex, approach: &Approach) -> &[Touch] {
        self.touches.clear();
        match (first, second) {
            (Convex::Hull(first), Convex::Hull(second)) => self.hulls(first, second, approach),
            (Convex::Sphere { centre, radius }, Convex::Hull(hull)) => {
                self.touches.extend(sphere_and_hull(centre, radius, hull, approach));
            }
            (Convex::Hull(hull), Convex::Sphere { centre, radius }) => {
                let touch = sphere_and_hull(
                    centre,
                    radius,
                    hull,
                    &Approach { motion: -approach.motion, ..*approach },
                );
                self.touches.extend(touch.map(|touch| Touch { normal: -touch.normal, ..touch }));
            }
            (Convex::Sphere { centre, radius }, Convex::Sphere { centre: other, radius: other_radius }) => {
                let normal = (centre - other).direction().unwrap_or(Vec3::AXES[1]);
                let gap = (centre - other).length() - radius - other_radius;
                self.touches.push(Touch { point: centre - normal * radius, normal, gap });
            }
        }
        self.touches.retain(|touch| touch.gap <= approach.margin);
        self.keep_widest();
        &self.touches
    }

    fn hulls(&mut self, first: &Hull, second: &Hull, approach: &Approach) {
        let Some(Axis { feature, normal, gap }) = best_axis(first, second, approach) else { return };
        match feature {
            Feature::FaceOfFirst(face) => self.clip_to_face(first, face, second, normal),
            Feature::FaceOfSecond(face) => self.clip_to_face(second, face, first, normal),
            Feature::Edges([start, span], [other_start, other_span]) => {
                // The first edge meets the plane that holds the second and the normal.
                let across = other_span.cross(normal);
                let share = (other_start - start).dot(across) / span.dot(across);
                self.touches.push(Touch { point: start + span * min(max(share, 0.0), 1.0), normal, gap });
            }
        }
    }

    fn clip_to_face(&mut self, hull: &Hull, face: &Face, other: &Hull, normal: Vec3) {
        let plane = face.plane;
        let Some((deepest, _)) =
            best(0..other.vertices.len() as u16, |&vertex| -plane.height(other.vertex(vertex)))
        else {
            return;
        };
        let candidates = other.faces.iter().filter(|face| other.corners_of(face).contains(&deepest));
        let Some((incident, _)) = best(candidates, |face| -face.plane.normal.dot(plane.normal)) else {
            return;
        };
        self.polygon.clear();
        self.polygon.extend(other.corners_of(incident).iter().map(|&corner| other.vertex(corner)));
        for side in sides(hull, face) {
            side.clip(&mut self.polygon, 0.0, &mut self.spare);
        }
        self.touches.extend(self.polygon.iter().map(|&point| Touch {
            point,
            normal,
            gap: plane.height(point),
        }));
    }

    /// Leaves the four points that span the most area. The same four should win in the next step.
    fn keep_widest(&mut self) {
        /// Along no side of an upright box, so that its corners do not tie.
        const SKEW: Vec3 = Vec3::new(0.83, 0.47, 0.29);
        const WORTH_OF_DEPTH: f32 = 8.0;
        if self.touches.len() <= MOST_POINTS {
            return;
        }
        let touches = &self.touches;
        let choose = |score: &dyn Fn(&Touch) -> f32| {
            best(touches, |touch| score(touch)).map_or(touches[0], |(touch, _)| *touch)
        };
        let first = choose(&|touch| touch.point.dot(SKEW) - WORTH_OF_DEPTH * touch.gap);
        let second = choose(&|touch| (touch.point - first.point).square());
        let aside = (second.point - first.point).cross(first.normal);
        let left = choose(&|touch| touch.point.dot(aside));
        let right = choose(&|touch| -touch.point.dot(aside));
        self.touches.clear();
        self.touches.extend([first, second, left, right]);
    }
}

/// The planes through a face's edges, at right angles to it. Their normals are not of unit length.
fn sides(hull: &Hull, face: &Face) -> impl Iterator<Item = Plane> {
    round_pairs(hull.corners_of(face)).map(|[from, to]| {
        let from = hull.vertex(from);
        Plane::through(from, (hull.vertex(to) - from).cross(face.plane.normal))
    })
}

/// Keeps the best of the axes that it is offered.
struct Contest<'a> {
    approach: Approach,
    leader: Option<(Axis<'a>, (bool, f32))>,
}

impl<'a> Contest<'a> {
    /// `None` if the axis shows that the shapes cannot touch. `favour` is in slops.
    ///
    /// Of the axes that part the shapes, the one that will still do so after the step wins. So a crate that slides
    /// over a seam in the floor rests on the next slab, and does not run into its side.
    #[inline]
    fn offer(&mut self, axis: Axis<'a>, favour: f32) -> Option<()> {
        let Approach { motion, margin, slop, .. } = self.approach;
        let parts = axis.gap > -SHALLOW * slop;
        let gap = if parts { axis.gap + axis.normal.dot(motion) } else { axis.gap };
        let score = (parts, gap + favour * slop);
        if self.leader.as_ref().is_none_or(|(_, best)| score > *best) {
            self.leader = Some((axis, score));
        }
        (axis.gap <= margin).then_some(())
    }
}

/// `None` if they cannot touch in this step.
fn best_axis<'a>(first: &'a Hull, second: &'a Hull, approach: &Approach) -> Option<Axis<'a>> {
    let mut contest = Contest { approach: *approach, leader: None };
    let gap = |face: &Face, other: &Hull| {
        other.vertices.iter().map(|&vertex| face.plane.height(vertex)).fold(f32::MAX, min)
    };
    // Favouring one shape's faces, and floors most of all, keeps rounding from changing the choice at each step.
    for face in &second.faces {
        let normal = face.plane.normal;
        let axis = Axis { feature: Feature::FaceOfSecond(face), normal, gap: gap(face, first) };
        contest.offer(axis, 3.0 + normal.dot(approach.up))?;
    }
    for face in &first.faces {
        let axis =
            Axis { feature: Feature::FaceOfFirst(face), normal: -face.plane.normal, gap: gap(face, second) };
        contest.offer(axis, 1.0)?;
    }
    for edge in &first.edges {
        let own = line(first, edge);
        for other_edge in second.edges.iter().filter(|other| is_outline(second, other, own[1])) {
            let other = line(second, other_edge);
            if is_outline(first, edge, other[1])
                && let Some(axis) = edges_axis(own, first.centre, other, second.centre)
            {
                contest.offer(axis, 0.0)?;
            }
        }
    }
    contest.leader.map(|(axis, _)| axis)
}

/// An edge's start and span.
#[inline]
fn line(hull: &Hull, edge: &Edge) -> [Vec3; 2] {
    let start = hull.vertex(edge.ends[0]);
    [start, hull.vertex(edge.ends[1]) - start]
}

/// Whether an edge is on the hull's outline, as seen along `direction`. Only such edges can touch one that runs so.
#[inline]
fn is_outline(hull: &Hull, edge: &Edge, direction: Vec3) -> bool {
    let facing = |side: usize| hull.faces[usize::from(edge.faces[side])].plane.normal.dot(direction);
    facing(0) * facing(1) < 0.0
}

/// `None` if the edges are parallel, or do not face each other.
fn edges_axis<'a>(
    first: [Vec3; 2],
    first_centre: Vec3,
    second: [Vec3; 2],
    second_centre: Vec3,
) -> Option<Axis<'a>> {
    /// The square of the sine of 0.6 degrees.
    const PARALLEL: f32 = 1e-4;
    let across = first[1].cross(second[1]);
    let outwards = across.dot(second[0] - second_centre);
    let are_facing = outwards * across.dot(first[0] - first_centre) < 0.0;
    if !are_facing || across.square() < PARALLEL * first[1].square() * second[1].square() {
        return None;
    }
    let normal = (across * outwards.signum()).direction()?;
    Some(Axis { feature: Feature::Edges(first, second), normal, gap: normal.dot(first[0] - second[0]) })
}

fn sphere_and_hull(centre: Vec3, radius: f32, hull: &Hull, approach: &Approach) -> Option<Touch> {
    let touch = |normal: Vec3, distance: f32| Touch {
        point: centre - normal * radius,
        normal,
        gap: distance - radius,
    };
    let (face, height) = best(&hull.faces, |face| face.plane.height(centre))?;
    if height < 0.0 || sides(hull, face).all(|side| side.height(centre) <= 0.0) {
        return Some(touch(face.plane.normal, height));
    }
    // A sphere that stays clear of a face's plane misses its edges, such as a seam in the floor that it rolls on.
    let lowest = height + min(face.plane.normal.dot(approach.motion), 0.0);
    if lowest - radius > -SHALLOW * approach.slop {
        return None;
    }
    let offsets = hull.edges.iter().map(|edge| {
        let [start, span] = line(hull, edge);
        let share = (centre - start).dot(span) / span.square();
        centre - start - span * min(max(share, 0.0), 1.0)
    });
    let (offset, _) = best(offsets, |offset| -offset.square())?;
    Some(touch(offset.direction()?, offset.length()))
}
