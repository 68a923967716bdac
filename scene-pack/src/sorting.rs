//! A BSP tree that puts every triangle in order from any place: each lies in its node's plane, and those that a plane
//! crosses are cut.

use anyhow::{Result, ensure};
use glam::{Vec3, Vec4};
use scene_format::DEEPEST_SORTED_TREE;

use crate::tree::{Node, Tree};
use crate::{Bounds, Triangle, Vertex, clip};

/// After cutting. More would not fit in memory.
const MOST_TRIANGLES: usize = 150_000;
/// So many triangles' planes are tried at a node, each against so many triangles.
const CANDIDATES: usize = 24;
const JUDGES: usize = 256;
/// What a cut costs, where a triangle more on the larger side costs 1.
const COST_OF_A_CUT: usize = 3;

/// A triangle, with the plane of the one that it was cut from.
#[derive(Clone, Copy)]
struct Face {
    triangle: Triangle,
    plane: Vec4,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Side {
    Front,
    Back,
    On,
    Both,
}

struct Builder<'a> {
    vertices: &'a mut Vec<Vertex>,
    /// A corner that is nearer a plane than this is on it.
    tolerance: f32,
    nodes: Vec<Node>,
    triangles: usize,
}

/// `step` is what positions will be rounded to.
pub fn tree(vertices: &mut Vec<Vertex>, triangles: Vec<Triangle>, step: f32) -> Result<Tree> {
    let face = |triangle: Triangle| {
        let [a, b, c] = triangle.positions(vertices);
        let normal = (b - a).cross(c - a).try_normalize()?;
        Some(Face { triangle, plane: normal.extend(-normal.dot(a)) })
    };
    let faces: Vec<_> = triangles.into_iter().filter_map(face).collect();
    let mut builder = Builder { vertices, tolerance: step, nodes: Vec::new(), triangles: faces.len() };
    builder.grow(faces, 0)?;
    Ok(Tree(builder.nodes))
}

/// At most `count` of them, evenly spread.
fn sample(faces: &[Face], count: usize) -> impl Iterator<Item = &Face> {
    faces.iter().step_by(faces.len().div_ceil(count))
}

impl Builder<'_> {
    fn grow(&mut self, faces: Vec<Face>, depth: usize) -> Result<()> {
        let index = self.nodes.len();
        if faces.is_empty() {
            let bounds = Bounds::round([Vec3::ZERO]);
            self.nodes.push(Node { bounds, plane: Vec4::ZERO, back: 0, triangles: Vec::new() });
            return Ok(());
        }
        ensure!(
            self.triangles <= MOST_TRIANGLES,
            "sorting cuts a piece of it into more than {MOST_TRIANGLES} triangles, which is the limit: try --hexagons"
        );
        ensure!(
            depth < DEEPEST_SORTED_TREE,
            "it is too tangled to sort: hundreds of triangles meet in one place"
        );
        let bounds = Bounds::round(faces.iter().flat_map(|face| face.triangle.positions(self.vertices)));
        let plane = self.choose_plane(&faces, depth);
        let mut triangles = Vec::new();
        let mut front = Vec::new();
        let mut back = Vec::new();
        for face in faces {
            match self.side(&face, plane) {
                Side::On => triangles.push(face.triangle),
                Side::Front => front.push(face),
                Side::Back => back.push(face),
                Side::Both => {
                    self.cut(&face, plane, &mut front);
                    self.cut(&face, -plane, &mut back);
                    self.triangles -= 1;
                }
            }
        }
        self.nodes.push(Node { bounds, plane, back: 0, triangles });
        self.grow(front, depth + 1)?;
        self.nodes[index].back = self.nodes.len();
        self.grow(back, depth + 1)
    }

    /// Adds what is in front of `plane` to `faces`.
    fn cut(&mut self, face: &Face, plane: Vec4, faces: &mut Vec<Face>) {
        let polygon = clip::keep_front(self.vertices, &face.triangle.corners, plane);
        for triangle in clip::fan(&polygon, face.triangle.material) {
            faces.push(Face { triangle, ..*face });
            self.triangles += 1;
        }
    }

    fn side(&self, face: &Face, plane: Vec4) -> Side {
        if face.plane == plane {
            return Side::On;
        }
        let heights =
            Vec3::from(face.triangle.positions(self.vertices).map(|corner| plane.dot(corner.extend(1.0))));
        match (heights.max_element() > self.tolerance, heights.min_element() < -self.tolerance) {
            (true, true) => Side::Both,
            (true, false) => Side::Front,
            (false, true) => Side::Back,
            (false, false) => Side::On,
        }
    }

    /// The plane of a triangle, or else one across an axis: no face of a convex shape divides the others.
    fn choose_plane(&self, faces: &[Face], depth: usize) -> Vec4 {
        let judges: Vec<_> = sample(faces, JUDGES).collect();
        let median = |axis: usize| {
            let mut places: Vec<_> =
                judges.iter().map(|face| face.triangle.positions(self.vertices)[0][axis]).collect();
            Vec3::AXES[axis].extend(-*places.select_nth_unstable_by(judges.len() / 2, f32::total_cmp).1)
        };
        // Deep in the tree, balance comes first, or a plane for each face would not fit.
        let is_short_of_depth = depth > DEEPEST_SORTED_TREE / 3 && depth + faces.len() > DEEPEST_SORTED_TREE;
        let cost_of_a_cut = if is_short_of_depth { 1 } else { 1 + COST_OF_A_CUT };
        let cost = |&plane: &Vec4| {
            let mut counts = [0; 4];
            judges.iter().for_each(|face| counts[self.side(face, plane) as usize] += 1);
            let [front, back, _, both] = counts;
            usize::max(front, back) + cost_of_a_cut * both
        };
        let own_planes = sample(faces, CANDIDATES).map(|face| face.plane);
        // A plane with no triangle in it must leave fewer on each side, or the tree would never end.
        let axes = (0..3).map(median).filter(|plane| cost(plane) < judges.len());
        own_planes.chain(axes).min_by_key(cost).unwrap_or(faces[0].plane)
    }
}
