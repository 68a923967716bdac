//! A level: surfaces that are drawn in several passes, with sets of what is visible and solids to collide with.
//!
//! It lies in sections of the common block. Surfaces are gathered into [`Group`]s, which are what is culled. A group
//! has a [`Mesh`] for each [`Pass`] of its material.

mod records;
mod sweep;

pub use self::records::*;
use crate::block::{Sequence, each};
use crate::vector::dot;
use crate::{Common, Error, Mipmaps, Point, RESTART, Run, Set};

#[derive(Clone, Copy)]
pub struct Level<'a> {
    pub textures: &'a [Texture],
    pub frames: &'a [u16],
    pub effects: &'a [Effect],
    pub passes: &'a [Pass],
    pub groups: &'a [Group],
    pub meshes: &'a [Mesh],
    pub vertices: &'a [Vertex],
    pub normals: &'a [Point],
    pub indices: &'a [u16],
    pub starts: &'a [Start],
    splits: &'a [Split],
    visible_sets: &'a [u8],
    volumes: &'a [Volume],
    sides: &'a [[f32; 4]],
    texels: &'a [u8],
}

impl<'a> Level<'a> {
    /// `None` if the scene is not a level. Its records may be trusted once [`Common::check`] has passed.
    pub fn find(common: &Common<'a>) -> Result<Option<Self>, Error> {
        let groups = common.section(kind::GROUPS, "groups")?;
        if groups.is_empty() {
            return Ok(None);
        }
        Ok(Some(Self {
            groups,
            textures: common.section(kind::TEXTURES, "textures")?,
            frames: common.section(kind::FRAMES, "frames")?,
            effects: common.section(kind::EFFECTS, "effects")?,
            passes: common.section(kind::PASSES, "passes")?,
            meshes: common.section(kind::MESHES, "meshes")?,
            vertices: common.section(kind::VERTICES, "vertices")?,
            normals: common.section(kind::NORMALS, "normals")?,
            indices: common.section(kind::INDICES, "indices")?,
            starts: common.section(kind::STARTS, "starts")?,
            splits: common.section(kind::SPLITS, "splits")?,
            visible_sets: common.section(kind::VISIBLE_SETS, "visible sets")?,
            volumes: common.section(kind::VOLUMES, "volumes")?,
            sides: common.section(kind::SIDES, "sides")?,
            texels: common.texels,
        }))
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        each(self.textures, ("texture", "has a bad size or place"), |_, texture| {
            self.mipmaps_of(texture).is_some()
        })?;
        each(self.frames, ("frame", "names a texture that is not there"), |_, &frame| {
            usize::from(frame) < self.textures.len()
        })?;
        each(self.passes, ("pass", "names a frame, an effect or a blend that is not there"), |_, pass| {
            let are_effects = |run: Run| run.of(self.effects).is_some_and(|all| all.len() <= MOST_EFFECTS);
            pass.frames.of(self.frames).is_some()
                && are_effects(pass.motions)
                && are_effects(pass.deformations)
                && pass.blend.iter().all(|factor| factor.0 <= Factor::ONE_MINUS_DESTINATION_COLOR.0)
        })?;
        let mut meshes = Sequence::within(self.meshes.len());
        each(self.groups, ("group", "has meshes that are out of place"), |_, group| {
            meshes.take(group.meshes)
        })?;
        let mut vertices = Sequence::within(self.vertices.len());
        let mut indices = Sequence::within(self.indices.len());
        each(self.meshes, ("mesh", "names a vertex or a pass that is not there"), |_, mesh| {
            let Some(pass) = self.passes.get(mesh.pass as usize) else { return false };
            let normals = if pass.needs_normals() { mesh.vertices.count } else { 0 };
            let is_vertex = |&index: &u16| u32::from(index) < mesh.vertices.count || index == RESTART;
            vertices.take(mesh.vertices)
                && indices.take(mesh.indices)
                && mesh.normals.of(self.normals).is_some_and(|all| all.len() == normals as usize)
                && mesh.indices.of(self.indices).unwrap_or_default().iter().all(is_vertex)
        })?;
        each(self.splits, ("split", "is not part of a tree"), |index, split| {
            let is_later = |child: i32| (index + 1..self.splits.len()).contains(&(child as usize));
            split.children.iter().all(|&child| child < 0 || is_later(child))
        })?;
        let mut sides = Sequence::within(self.sides.len());
        each(self.volumes, ("volume", "is not part of a tree"), |index, volume| {
            (index + 1..=self.volumes.len()).contains(&(volume.end as usize)) && sides.take(volume.sides)
        })
    }

    /// `None` if they are not all in the file.
    pub fn mipmaps_of(&self, texture: &Texture) -> Option<Mipmaps<'a>> {
        Mipmaps::find(self.texels, texture.first_texel, texture.size.map(u32::from), texture.mipmaps.into())
    }

    /// The groups that may be seen from `eye`, or `None` if any may.
    pub fn groups_seen_from(&self, eye: Point) -> Option<Set<'a>> {
        let mut next = 0;
        while next >= 0 {
            let Split { plane: [x, y, z, distance], children } = *self.splits.get(next as usize)?;
            next = children[usize::from(dot([x, y, z], eye) < distance)];
        }
        self.visible_sets.chunks_exact(self.groups.len().div_ceil(8)).nth(!next as usize).map(Set)
    }
}
