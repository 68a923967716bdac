//! What can be seen from each stretch of a rail, in any direction.
//!
//! From the ends and the middle of the stretch, the tree is drawn from front to back into six small depth buffers.
//! A node is visible if its box is not hidden by then.

use std::ops::Range;

use glam::{Mat3, Vec2, Vec3};
use scene_format::{NONE, STEPS_A_STRETCH, Style};

use crate::atlas::Textures;
use crate::tree::Tree;
use crate::{Bounds, Rail, Vertex};

const SIDE: usize = 64;

/// Rows of bits, one row a stretch.
#[derive(Default)]
pub struct Sets {
    pub nodes: Vec<u8>,
    pub atlases: Vec<u8>,
}

pub fn along(rail: &Rail, tree: &Tree, vertices: &[Vertex], textures: &Textures) -> Sets {
    let seen_from = |&eye: &Vec3| {
        let mut seen = vec![false; tree.0.len()];
        for (axis, sign) in (0..3).flat_map(|axis| [(axis, 1.0), (axis, -1.0)]) {
            let [right, up, ahead] = [1, 2, 0].map(|turn| Vec3::AXES[(axis + turn) % 3]);
            let turn = Mat3::from_cols(sign * right, up, sign * ahead).transpose();
            let nearness = vec![0.0; SIDE * SIDE];
            View { tree, vertices, textures, eye, turn, nearness }.visit(0, &mut seen);
        }
        seen
    };
    let samples: Vec<_> = rail.points.iter().step_by(STEPS_A_STRETCH / 2).map(seen_from).collect();
    let mut sets = Sets::default();
    for three in samples.windows(3).step_by(2) {
        let nodes: Vec<_> = (0..tree.0.len()).map(|node| three.iter().any(|seen| seen[node])).collect();
        let mut atlases = vec![false; textures.atlases.len()];
        let triangles =
            tree.0.iter().zip(&nodes).filter(|(_, seen)| **seen).flat_map(|(node, _)| &node.triangles);
        for atlas in triangles.map(|triangle| textures.materials[triangle.material as usize].atlas) {
            if atlas != NONE {
                atlases[usize::from(atlas)] = true;
            }
        }
        sets.nodes.extend(bits(&nodes));
        sets.atlases.extend(bits(&atlases));
    }
    sets
}

pub fn bits(flags: &[bool]) -> impl Iterator<Item = u8> {
    flags.chunks(8).map(|eight| eight.iter().rev().fold(0, |byte, &flag| byte << 1 | u8::from(flag)))
}

/// One face of a cube round the eye. It looks along z.
struct View<'a> {
    tree: &'a Tree,
    vertices: &'a [Vertex],
    textures: &'a Textures,
    eye: Vec3,
    turn: Mat3,
    /// 1 / z for each pixel.
    nearness: Vec<f32>,
}

/// The columns and rows whose middles `points` may cover, with `margin` more each way.
fn footprint(points: &[Vec3], margin: f32) -> Option<[Range<usize>; 2]> {
    let all = |is_outside: fn(&Vec3) -> bool| points.iter().all(is_outside);
    if all(|p| p.z <= 0.0)
        || all(|p| p.x > p.z)
        || all(|p| -p.x > p.z)
        || all(|p| p.y > p.z)
        || all(|p| -p.y > p.z)
    {
        return None;
    }
    if points.iter().any(|point| point.z <= 0.0) {
        return Some([0..SIDE, 0..SIDE]);
    }
    let Bounds { low, high } =
        Bounds::round(points.iter().map(|point| (point / point.z + 1.0) * (SIDE / 2) as f32));
    let pixel = |edge: f32| ((edge + 0.5) as usize).min(SIDE);
    Some([0, 1].map(|axis| pixel(low[axis] - margin)..pixel(high[axis] + margin)))
}

impl View<'_> {
    fn visit(&mut self, index: usize, seen: &mut [bool]) {
        let node = &self.tree.0[index];
        if self.hides(node.bounds) {
            return;
        }
        seen[index] = true;
        if node.back != 0 {
            let is_in_front = node.plane.dot(self.eye.extend(1.0)) >= 0.0;
            let children = if is_in_front { [index + 1, node.back] } else { [node.back, index + 1] };
            children.into_iter().for_each(|child| self.visit(child, seen));
        }
        for triangle in &node.triangles {
            let material = &self.textures.materials[triangle.material as usize];
            if !material.style.contains(Style::BLENDED) && material.cutoff == 0 {
                let corners = triangle.positions(self.vertices).map(|point| self.turn * (point - self.eye));
                self.draw(corners, material.style.contains(Style::TWO_SIDED));
            }
        }
    }

    fn hides(&self, bounds: Bounds) -> bool {
        let corners: [_; 8] = std::array::from_fn(|corner| {
            let is_high = glam::BVec3::from([1, 2, 4].map(|bit| corner & bit != 0));
            self.turn * (Vec3::select(is_high, bounds.high, bounds.low) - self.eye)
        });
        let Some([columns, mut rows]) = footprint(&corners, 1.0) else { return true };
        let nearest = Bounds::round(corners).low.z;
        rows.all(|y| {
            self.nearness[y * SIDE..][columns.clone()].iter().all(|nearness| nearness * nearest > 1.001)
        })
    }

    /// Each pixel's ray is tested against the planes through the eye and the edges, so nothing needs clipping.
    fn draw(&mut self, [a, b, c]: [Vec3; 3], is_two_sided: bool) {
        let edges = [a.cross(b), b.cross(c), c.cross(a)];
        let volume = edges[0].dot(c);
        if volume == 0.0 || volume > 0.0 && !is_two_sided {
            return;
        }
        let Some([columns, rows]) = footprint(&[a, b, c], 0.0) else { return };
        let weights = Mat3::from_cols(edges[0], edges[1], edges[2]).transpose() / volume;
        for y in rows {
            for x in columns.clone() {
                let ray = ((Vec2::new(x as f32, y as f32) + 0.5) / (SIDE / 2) as f32 - 1.0).extend(1.0);
                let weights = weights * ray;
                if weights.min_element() >= 0.0 {
                    let nearness = &mut self.nearness[y * SIDE + x];
                    *nearness = nearness.max(weights.element_sum());
                }
            }
        }
    }
}
