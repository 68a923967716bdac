//! A block of geometry: one vertex buffer, one index buffer, and a BSP tree over them.

use core::array::from_fn;

use crate::block::{self, Sequence, each, table};
use crate::*;

#[derive(Clone, Copy)]
pub struct Piece<'a> {
    pub header: &'a PieceHeader,
    pub nodes: &'a [Node],
    pub meshes: &'a [Mesh],
    pub vertices: &'a [Vertex],
    pub indices: &'a [u16],
    pub normals: &'a [[i8; 4]],
    pub influences: &'a [Influence],
    pub palettes: &'a [u16],
}

impl<'a> Piece<'a> {
    /// Finds the tables, which takes no time. Their records may be trusted once [`Self::check`] has passed.
    pub fn find(block: &'a [Quadword]) -> Result<Self, Error> {
        let header: &PieceHeader = block::header(block)?;
        Ok(Self {
            header,
            nodes: table(block, header.nodes, "nodes")?,
            meshes: table(block, header.meshes, "meshes")?,
            vertices: table(block, header.vertices, "vertices")?,
            indices: table(block, header.indices, "indices")?,
            normals: table(block, header.normals, "normals")?,
            influences: table(block, header.influences, "influences")?,
            palettes: table(block, header.palettes, "palettes")?,
        })
    }

    pub fn check(&self, scene: &Header) -> Result<(), Error> {
        for (count, name) in [(self.normals.len(), "normals"), (self.influences.len(), "influences")] {
            [0, self.vertices.len()].contains(&count).then_some(()).ok_or(Error::Table(name))?;
        }
        let deepest = if scene.version == FIRST_VERSION { DEEPEST_TREE } else { DEEPEST_SORTED_TREE };
        if self.check_tree(0, deepest + 1)? != self.nodes.len() {
            return Err(Error::Table("nodes"));
        }
        let mut meshes = Sequence::within(self.meshes.len());
        let mut indices = Sequence::within(self.indices.len());
        each(self.nodes, ("node", "has meshes that are out of place"), |_, node| {
            (!node.is_leaf() && node.meshes.count == 0) || meshes.take(node.meshes)
        })?;
        each(self.meshes, ("mesh", "names a vertex or a material that is not there"), |_, mesh| {
            let vertices = self.vertices.len().saturating_sub(mesh.first_vertex as usize);
            indices.take(mesh.indices)
                && u32::from(mesh.material) < scene.materials.count
                && vertices > 0
                && self
                    .indices_of(mesh)
                    .iter()
                    .all(|&index| usize::from(index) < vertices || index == RESTART)
        })?;
        each(self.meshes, ("mesh", "names a joint that is not there"), |_, mesh| {
            let Some(palette) = mesh.palette.of(self.palettes) else { return false };
            let is_in_palette = |&index: &u16| {
                let joints = self.influences[mesh.first_vertex as usize + usize::from(index)].joints;
                joints.iter().all(|&joint| usize::from(joint) < palette.len())
            };
            palette.len() <= JOINTS_A_MESH
                && palette.iter().all(|&joint| u32::from(joint) < scene.joints.count)
                && (self.influences.is_empty()
                    || self.indices_of(mesh).iter().filter(|&&index| index != RESTART).all(is_in_palette))
        })
    }

    /// Returns the node after the tree at `index`, which may have so many `levels`.
    fn check_tree(&self, index: usize, levels: usize) -> Result<usize, Error> {
        let fault = Error::Record("node", index, "is not part of a tree");
        let node = self.nodes.get(index).filter(|_| levels > 0).ok_or(fault)?;
        if node.is_leaf() {
            return Ok(index + 1);
        }
        if self.check_tree(index + 1, levels - 1)? != node.back as usize {
            return Err(fault);
        }
        self.check_tree(node.back as usize, levels - 1)
    }

    pub fn meshes_of(&self, node: &Node) -> &'a [Mesh] {
        node.meshes.of(self.meshes).unwrap_or_default()
    }

    pub fn indices_of(&self, mesh: &Mesh) -> &'a [u16] {
        mesh.indices.of(self.indices).unwrap_or_default()
    }

    /// A place in the scene, in the piece's own steps.
    pub fn place_of(&self, common: &Common, point: Point) -> Point {
        from_fn(|i| (point[i] - self.header.origin[i]) / common.header.step)
    }
}
