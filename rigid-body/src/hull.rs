//! Convex polyhedra. A polygon is one with two faces and no thickness.

use alloc::vec::Vec;
use core::ops::Range;

use crate::math::{Bounds, Mat3, Vec3, max};

/// Its normal is of unit length, and points out of the solid.
#[derive(Clone, Copy)]
pub struct Plane {
    pub normal: Vec3,
    pub distance: f32,
}

#[derive(Clone)]
pub struct Face {
    pub plane: Plane,
    /// In the hull's list.
    corners: Range<usize>,
}

#[derive(Clone, Copy)]
pub struct Edge {
    pub ends: [u16; 2],
    pub faces: [u16; 2],
}

#[derive(Clone, Default)]
pub struct Hull {
    pub vertices: Vec<Vec3>,
    pub faces: Vec<Face>,
    pub edges: Vec<Edge>,
    /// A point inside it.
    pub centre: Vec3,
    /// Each face's vertices, anticlockwise from outside.
    corners: Vec<u16>,
}

/// Of two unit normals that count as one direction.
const PARALLEL_COSINE: f32 = 0.99999;

impl Plane {
    pub fn through(point: Vec3, normal: Vec3) -> Self {
        Self { normal, distance: normal.dot(point) }
    }

    /// How far outside a point is.
    #[inline]
    pub fn height(&self, point: Vec3) -> f32 {
        self.normal.dot(point) - self.distance
    }

    /// Cuts off what is more than `tolerance` outside. `spare` is room to work in.
    pub fn clip(&self, polygon: &mut Vec<Vec3>, tolerance: f32, spare: &mut Vec<Vec3>) {
        let Some(&(mut from)) = polygon.last() else { return };
        let mut from_height = self.height(from);
        spare.clear();
        for &to in &*polygon {
            let to_height = self.height(to);
            if (from_height > tolerance && to_height < 0.0) || (to_height > tolerance && from_height < 0.0) {
                spare.push(from + (to - from) * (from_height / (from_height - to_height)));
            }
            if to_height <= tolerance {
                spare.push(to);
            }
            from = to;
            from_height = to_height;
        }
        core::mem::swap(polygon, spare);
    }
}

/// Lengths below this are taken for rounding, in a shape that fills `bounds`.
fn tolerance(bounds: &Bounds) -> f32 {
    max(1e-4 * bounds.diagonal(), 1e-6 * bounds.centre().length())
}

/// Each item with the next, round the loop.
pub fn round_pairs<T: Copy>(items: &[T]) -> impl Iterator<Item = [T; 2]> {
    let befores = items.last().into_iter().chain(items);
    befores.zip(items).map(|(&before, &item)| [before, item])
}

impl Hull {
    /// The part of a box that is inside all of `sides`. `None` if there is no such part.
    pub fn from_planes(bounds: &Bounds, sides: impl Iterator<Item = Plane>) -> Option<Self> {
        let tolerance = tolerance(bounds);
        let box_sides = Vec3::AXES
            .into_iter()
            .flat_map(|axis| [Plane::through(bounds.high, axis), Plane::through(bounds.low, -axis)]);
        let mut planes = Vec::<Plane>::new();
        for plane in box_sides.chain(sides) {
            let centre = bounds.centre();
            match planes.iter_mut().find(|other| other.normal.dot(plane.normal) > PARALLEL_COSINE) {
                Some(other) if other.height(centre) < plane.height(centre) => *other = plane,
                Some(_) => {}
                None => planes.push(plane),
            }
        }
        let is_flat = |plane: &&Plane| {
            let is_its_back = |other: &Plane| {
                other.normal.dot(plane.normal) < -PARALLEL_COSINE
                    && other.distance + plane.distance <= tolerance
            };
            planes.iter().any(is_its_back)
        };
        if let Some(plane) = planes.iter().find(is_flat) {
            return Self::polygon(&face_on(plane, &planes, bounds), plane.normal);
        }
        let mut hull = Self::default();
        for plane in &planes {
            hull.add_face(*plane, face_on(plane, &planes, bounds).into_iter(), tolerance);
        }
        hull.finish()
    }

    /// The least that holds `points`. `None` if they all lie in one plane.
    pub fn round_points(points: &[Vec3]) -> Option<Self> {
        let bounds = Bounds::round(points);
        let tolerance = tolerance(&bounds);
        let mut planes = Vec::new();
        for (first, &a) in points.iter().enumerate() {
            for (second, &b) in points[..first].iter().enumerate() {
                for &c in &points[..second] {
                    let area = (b - a).cross(c - a);
                    let Some(normal) =
                        area.direction().filter(|_| area.length() > tolerance * bounds.diagonal())
                    else {
                        continue;
                    };
                    let holds_all =
                        |plane: &Plane| points.iter().all(|&point| plane.height(point) <= tolerance);
                    planes.extend(
                        [Plane::through(a, normal), Plane::through(a, -normal)].into_iter().filter(holds_all),
                    );
                }
            }
        }
        let hull = Self::from_planes(&bounds, planes.iter().copied())?;
        (!planes.is_empty() && hull.faces.len() > 2).then_some(hull)
    }

    /// Its corners go anticlockwise round `normal`. `None` if it has no area.
    pub fn polygon(corners: &[Vec3], normal: Vec3) -> Option<Self> {
        let first = *corners.first()?;
        let tolerance = tolerance(&Bounds::round(corners));
        let mut hull = Self::default();
        hull.add_face(Plane::through(first, normal), corners.iter().copied(), tolerance);
        hull.add_face(Plane::through(first, -normal), corners.iter().rev().copied(), tolerance);
        hull.finish()
    }

    /// Leaves out a face that is only an edge or a corner.
    fn add_face(&mut self, plane: Plane, points: impl Iterator<Item = Vec3>, tolerance: f32) {
        let start = self.corners.len();
        for point in points {
            let known = self.vertices.iter().position(|&other| (other - point).length() <= 4.0 * tolerance);
            let vertex = known.unwrap_or(self.vertices.len()) as u16;
            if known.is_none() {
                self.vertices.push(point);
            }
            if !self.corners[start..].contains(&vertex) {
                self.corners.push(vertex);
            }
        }
        if self.corners.len() < start + 3 {
            return self.corners.truncate(start);
        }
        self.faces.push(Face { plane, corners: start..self.corners.len() });
    }

    fn finish(mut self) -> Option<Self> {
        let mut edges = Vec::<Edge>::with_capacity(self.corners.len() / 2);
        for (number, face) in (0..).zip(&self.faces) {
            for [from, to] in round_pairs(self.corners_of(face)) {
                match edges.iter_mut().find(|edge| edge.ends == [to, from]) {
                    Some(edge) => edge.faces[1] = number,
                    None => edges.push(Edge { ends: [from, to], faces: [number; 2] }),
                }
            }
        }
        self.edges = edges;
        let sum = self.vertices.iter().fold(Vec3::ZERO, |sum, &vertex| sum + vertex);
        self.centre = sum * (1.0 / self.vertices.len() as f32);
        (self.faces.len() >= 2).then_some(self)
    }

    pub fn corners_of(&self, face: &Face) -> &[u16] {
        &self.corners[face.corners.clone()]
    }

    #[inline]
    pub fn vertex(&self, number: u16) -> Vec3 {
        self.vertices[usize::from(number)]
    }

    /// Becomes `own`, turned and then moved. It must have been cloned from that.
    pub fn place(&mut self, own: &Self, turn: &Mat3, shift: Vec3) {
        for (placed, &vertex) in self.vertices.iter_mut().zip(&own.vertices) {
            *placed = turn.apply(vertex) + shift;
        }
        for (placed, Face { plane, .. }) in self.faces.iter_mut().zip(&own.faces) {
            let normal = turn.apply(plane.normal);
            placed.plane = Plane { normal, distance: plane.distance + normal.dot(shift) };
        }
        self.centre = turn.apply(own.centre) + shift;
    }
}

/// What `planes` leave of one of them, inside `bounds`.
fn face_on(plane: &Plane, planes: &[Plane], bounds: &Bounds) -> Vec<Vec3> {
    let tolerance = tolerance(bounds);
    let middle = bounds.centre() - plane.normal * plane.height(bounds.centre());
    let [across, up] = plane.normal.tangents().map(|tangent| tangent * bounds.diagonal());
    let mut polygon = Vec::with_capacity(8);
    let mut spare = Vec::with_capacity(8);
    polygon.extend([middle + across, middle + up, middle - across, middle - up]);
    for other in planes {
        other.clip(&mut polygon, tolerance, &mut spare);
    }
    polygon
}
