//! Finds a piece's solid triangles that may reach a box.

use core::array::from_fn;

use crate::*;

/// A box in a piece's steps.
#[derive(Clone, Copy)]
pub(crate) struct Window {
    low: [i32; 3],
    high: [i32; 3],
}

impl Window {
    /// Two opposite corners, in steps.
    pub fn between(a: Point, b: Point) -> Self {
        Self {
            low: from_fn(|i| (a[i].min(b[i]) - 1.0) as i32),
            high: from_fn(|i| (a[i].max(b[i]) + 1.0) as i32),
        }
    }

    fn misses(&self, sphere: [f32; 4]) -> bool {
        (0..3).any(|i| {
            sphere[i] + sphere[3] < self.low[i] as f32 || sphere[i] - sphere[3] > self.high[i] as f32
        })
    }

    /// Of the node's own triangles that are not blended, those that are not wholly beyond one side. They are in steps.
    pub fn triangles(
        &self,
        piece: &Piece,
        materials: &[Material],
        node: &Node,
        mut found: impl FnMut([Point; 3]),
    ) {
        for mesh in piece.meshes_of(node) {
            if !materials[usize::from(mesh.material)].style.contains(Style::BLENDED) {
                let vertices = &piece.vertices[mesh.first_vertex as usize..];
                let strips = piece.indices_of(mesh).split(|&index| index == RESTART);
                strips.for_each(|strip| self.strip(vertices, strip, &mut found));
            }
        }
    }

    fn strip(&self, vertices: &[Vertex], strip: &[u16], found: &mut impl FnMut([Point; 3])) {
        let position = |index: u16| vertices[usize::from(index)].position;
        // For the last three corners, a bit for each side of the box that it is beyond.
        let mut beyond = [0; 3];
        for (count, &index) in strip.iter().enumerate() {
            let place = position(index).map(i32::from);
            let sides = |i: usize| u8::from(place[i] < self.low[i]) | u8::from(place[i] > self.high[i]) << 1;
            beyond = [beyond[1], beyond[2], sides(0) | sides(1) << 2 | sides(2) << 4];
            if count >= 2 && beyond[0] & beyond[1] & beyond[2] == 0 {
                found(from_fn(|corner| position(strip[count - corner]).map(f32::from)));
            }
        }
    }

    fn search(
        &self,
        piece: &Piece,
        materials: &[Material],
        index: usize,
        found: &mut impl FnMut([Point; 3]),
    ) {
        let node = &piece.nodes[index];
        if self.misses(node.sphere) {
            return;
        }
        self.triangles(piece, materials, node, &mut *found);
        if !node.is_leaf() {
            self.search(piece, materials, index + 1, found);
            self.search(piece, materials, node.back as usize, found);
        }
    }
}

impl Piece<'_> {
    /// Calls `found` with each triangle that is not blended and reaches the box between two corners, and with a few
    /// that come near it. All are in the scene's space, and may be wound either way.
    pub fn triangles_in(&self, common: &Common, low: Point, high: Point, mut found: impl FnMut([Point; 3])) {
        let window = Window::between(self.place_of(common, low), self.place_of(common, high));
        let in_scene = |steps: Point| from_fn(|i| self.header.origin[i] + steps[i] * common.header.step);
        window.search(self, common.materials, 0, &mut |corners| found(corners.map(in_scene)));
    }
}
