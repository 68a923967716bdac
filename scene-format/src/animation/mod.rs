//! Animations and morph targets, which lie in sections of the common block.
//!
//! All that can move is a list of properties, each of four floats. An [`Animation`] has a [`Channel`] of keys for
//! each property that it moves, and a pose is a value for every property.

mod pose;
mod records;

pub use self::pose::{Play, Property, joint_matrix, morph_weight};
pub use self::records::*;
use crate::block::{Sequence, each};
use crate::{Common, Error, Piece, RESTART};

#[derive(Clone, Copy)]
pub struct Motion<'a> {
    pub defaults: &'a [Value],
    pub animations: &'a [Animation],
    targets: &'a [Target],
    offsets: &'a [Offset],
    morphs: &'a [Morph],
    channels: &'a [Channel],
    times: &'a [f32],
    values: &'a [Value],
    joints: usize,
}

impl<'a> Motion<'a> {
    /// `None` if the scene has neither animations nor morph targets. Its records may be trusted once
    /// [`Common::check`] and [`Self::check_piece`] have passed.
    pub fn find(common: &Common<'a>) -> Result<Option<Self>, Error> {
        let defaults = common.section(kind::DEFAULTS, "properties")?;
        if defaults.is_empty() {
            return Ok(None);
        }
        Ok(Some(Self {
            defaults,
            animations: common.section(kind::ANIMATIONS, "animations")?,
            targets: common.section(kind::TARGETS, "morph targets")?,
            offsets: common.section(kind::OFFSETS, "morph offsets")?,
            morphs: common.section(kind::MORPHS, "morphs")?,
            channels: common.section(kind::CHANNELS, "channels")?,
            times: common.section(kind::TIMES, "times")?,
            values: common.section(kind::VALUES, "values")?,
            joints: common.joints.len(),
        }))
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        if self.defaults.len() < self.joints * PROPERTIES_A_JOINT {
            return Err(Error::Table("properties"));
        }
        let mut channels = Sequence::within(self.channels.len());
        each(self.animations, ("animation", "has a bad name, length or place"), |_, animation| {
            // By its bits, since the console's comparisons know no NaN.
            let has_length = animation.seconds.to_bits() < f32::INFINITY.to_bits();
            animation.name.last() == Some(&0) && has_length && channels.take(animation.channels)
        })?;
        each(self.channels, ("channel", "names a property or a key that is not there"), |_, channel| {
            let values_a_key = channel.interpolation.values_a_key();
            (channel.property as usize) < self.defaults.len()
                && channel.times.of(self.times).is_some_and(|times| !times.is_empty())
                && channel.values.of(self.values).is_some()
                && values_a_key.map(|count| count * channel.times.count) == Some(channel.values.count)
        })?;
        let mut targets = Sequence::within(self.targets.len());
        let mut offsets = Sequence::within(self.offsets.len());
        each(self.morphs, ("morph", "names a weight or a vertex that is not there"), |_, morph| {
            let is_vertex = |offset: &Offset| u32::from(offset.vertex) < morph.vertices;
            let is_sound = |target: &Target| {
                (target.weight as usize) < self.defaults.len() * WEIGHTS_A_PROPERTY
                    && offsets.take(target.offsets)
                    && self.offsets_of(target).iter().all(is_vertex)
            };
            targets.take(morph.targets) && self.targets_of(morph).iter().all(is_sound)
        })
    }

    /// Checks the morphs against the scene's one piece, which has passed its own check.
    pub fn check_piece(&self, piece: &Piece) -> Result<(), Error> {
        each(self.morphs, ("morph", "does not fit its mesh"), |index, morph| {
            let Some(mesh) = piece.meshes.get(morph.mesh as usize) else { return false };
            let is_vertex = |&index: &u16| u32::from(index) < morph.vertices || index == RESTART;
            self.morphs[..index].last().is_none_or(|before| before.mesh < morph.mesh)
                && morph.vertices as usize <= piece.vertices.len() - mesh.first_vertex as usize
                && piece.indices_of(mesh).iter().all(is_vertex)
        })
    }

    /// Of the mesh with that number, if it has targets.
    pub fn morph_of(&self, mesh: u32) -> Option<&'a Morph> {
        let index = self.morphs.binary_search_by_key(&mesh, |morph| morph.mesh).ok()?;
        Some(&self.morphs[index])
    }

    pub fn targets_of(&self, morph: &Morph) -> &'a [Target] {
        morph.targets.of(self.targets).unwrap_or_default()
    }

    pub fn offsets_of(&self, target: &Target) -> &'a [Offset] {
        target.offsets.of(self.offsets).unwrap_or_default()
    }
}
