//! A BSP tree whose planes halve the triangles across their longest extent.
//!
//! Blended triangles are cut at each plane, so that leaves can be drawn from back to front. Solid ones stay whole,
//! on the side that has their centre, so that no seams open.

use glam::{Vec3, Vec4};
use scene_format::DEEPEST_TREE;

use crate::{Bounds, Triangle, Vertex, clip};

/// Larger leaves cull worse, and smaller ones cost the EE more calls.
const TRIANGLES_A_LEAF: usize = 640;

pub struct Node {
    pub bounds: Bounds,
    pub plane: Vec4,
    /// As in the file: 0 for a leaf.
    pub back: usize,
    pub triangles: Vec<Triangle>,
}

/// Depth first.
pub struct Tree(pub Vec<Node>);

impl Tree {
    /// Only the triangles for which `is_cut` holds are cut at planes.
    pub fn new(
        vertices: &mut Vec<Vertex>,
        is_cut: &dyn Fn(&Triangle) -> bool,
        triangles: Vec<Triangle>,
    ) -> Self {
        let mut tree = Self(Vec::new());
        tree.grow(vertices, is_cut, triangles, 0);
        tree
    }

    fn grow(
        &mut self,
        vertices: &mut Vec<Vertex>,
        is_cut: &dyn Fn(&Triangle) -> bool,
        mut all: Vec<Triangle>,
        depth: usize,
    ) {
        let index = self.0.len();
        let bounds = Bounds::of(vertices, &all);
        if all.len() <= TRIANGLES_A_LEAF || depth == DEEPEST_TREE {
            return self.0.push(Node { bounds, plane: Vec4::ZERO, back: 0, triangles: all });
        }
        let axis = bounds.size().max_position();
        let half = all.len() / 2;
        let middle = |triangle: &Triangle| {
            triangle.positions(vertices).iter().map(|point| point[axis]).sum::<f32>() / 3.0
        };
        let mut keyed: Vec<_> = all.iter().map(|triangle| (middle(triangle), *triangle)).collect();
        let median = keyed.select_nth_unstable_by(half, |a, b| a.0.total_cmp(&b.0)).1.0;
        all = keyed.into_iter().map(|(_, triangle)| triangle).collect();
        let plane = Vec3::AXES[axis].extend(-median);

        let straddles = |triangle: &Triangle, vertices: &[Vertex]| {
            is_cut(triangle) && {
                let Bounds { low, high } = Bounds::round(triangle.positions(vertices));
                low[axis] < median && median < high[axis]
            }
        };
        // Where many straddle, cutting them would not make the halves any smaller.
        let may_cut = all.iter().filter(|triangle| straddles(triangle, vertices)).count() < all.len() / 6;
        let mut sides = [Vec::new(), Vec::new()];
        for (place, triangle) in all.into_iter().enumerate() {
            if may_cut && straddles(&triangle, vertices) {
                for (side, plane) in sides.iter_mut().zip([plane, -plane]) {
                    side.extend(clip::fan(
                        &clip::keep_front(vertices, &triangle.corners, plane),
                        triangle.material,
                    ));
                }
            } else {
                sides[usize::from(place < half)].push(triangle);
            }
        }
        let [front, back] = sides;
        self.0.push(Node { bounds, plane, back: 0, triangles: Vec::new() });
        self.grow(vertices, is_cut, front, depth + 1);
        self.0[index].back = self.0.len();
        self.grow(vertices, is_cut, back, depth + 1);
    }
}

/// Parts `items` across the longest extent of their centres.
pub fn halves<T>(items: &mut [T], centre: impl Fn(&T) -> Vec3) -> [&mut [T]; 2] {
    let axis = Bounds::round(items.iter().map(&centre)).size().max_position();
    items.sort_by(|a, b| centre(a)[axis].total_cmp(&centre(b)[axis]));
    items.split_at_mut(items.len() / 2).into()
}
