//! The block that stays in memory: materials, textures, joints, the rail and the list of pieces.

use core::array::from_fn;

use bytemuck::{Pod, Zeroable};

use crate::animation::Motion;
use crate::block::{self, each, table};
use crate::level::Level;
use crate::*;

#[derive(Clone, Copy)]
pub struct Common<'a> {
    pub header: &'a Header,
    pub materials: &'a [Material],
    pub atlases: &'a [Atlas],
    pub pieces: &'a [PieceEntry],
    pub joints: &'a [Joint],
    block: &'a [Quadword],
    sections: &'a [Section],
    pub(crate) texels: &'a [u8],
    rail: &'a [Point],
    node_sets: &'a [u8],
    atlas_sets: &'a [u8],
}

records! {
    struct SectionedHeader {
        header: Header,
        sections: Table,
    }
}

/// Numbers, as a bit for each.
#[derive(Clone, Copy)]
pub struct Set<'a>(pub(crate) &'a [u8]);

impl Set<'_> {
    pub fn contains(self, index: usize) -> bool {
        self.0.get(index / 8).is_some_and(|byte| byte >> (index % 8) & 1 != 0)
    }
}

impl<'a> Common<'a> {
    /// The size of the block, from the first bytes of a file.
    pub fn size(start: &[u8]) -> Result<usize, Error> {
        let rest = start.strip_prefix(&MAGIC).ok_or(Error::NotAScene)?;
        match rest.as_chunks().0 {
            [version, ..] if !(FIRST_VERSION..=VERSION).contains(&u32::from_le_bytes(*version)) => {
                Err(Error::Version(u32::from_le_bytes(*version)))
            }
            [_, bytes, ..] => Ok(u32::from_le_bytes(*bytes) as usize),
            _ => Err(Error::CutShort),
        }
    }

    /// Finds the tables, which takes no time. Their records may be trusted once [`Self::check`] has passed.
    pub fn find(block: &'a [Quadword]) -> Result<Self, Error> {
        Self::size(bytemuck::cast_slice(block))?;
        let header: &Header = block::header(block)?;
        let sections = match header.version {
            FIRST_VERSION => &[],
            _ => table(block, block::header::<SectionedHeader>(block)?.sections, "sections")?,
        };
        Ok(Self {
            header,
            block,
            sections,
            materials: table(block, header.materials, "materials")?,
            atlases: table(block, header.atlases, "atlases")?,
            pieces: table(block, header.pieces, "pieces")?,
            joints: table(block, header.joints, "joints")?,
            texels: table(block, header.texels, "texels")?,
            rail: table(block, header.rail, "rail points")?,
            node_sets: table(block, header.node_sets, "visible nodes")?,
            atlas_sets: table(block, header.atlas_sets, "visible atlases")?,
        })
    }

    pub fn check(&self, file_bytes: usize) -> Result<(), Error> {
        // By their bits, since the console's comparisons know no NaN.
        let is_length = |value: f32| (1e-20f32.to_bits()..1e20f32.to_bits()).contains(&value.to_bits());
        each(&[self.header], ("header", "has sizes that do not agree"), |_, header| {
            let has_sound_cells = match header.hexagon_radius.to_bits() {
                0 => self.pieces.len() == 1,
                _ => is_length(header.hexagon_radius) && self.rail.is_empty(),
            };
            let has_sound_rail = self.stretches() > 0
                && self.rail.len() == self.stretches() * STEPS_A_STRETCH + 1
                && is_length(header.rail_length);
            is_length(header.step)
                && has_sound_cells
                && (self.rail.is_empty() || has_sound_rail)
                && self.materials.len() <= MOST_MATERIALS
                && self.atlases.len() <= MOST_MATERIALS
        })?;
        self.section::<u8>(Section::SORTED, "sorting")?;
        let uses = self.section::<u8>(Section::ATLASES_OF_PIECES, "pieces' atlases")?;
        if ![0, self.pieces.len() * self.atlases.len().div_ceil(8)].contains(&uses.len()) {
            return Err(Error::Table("pieces' atlases"));
        }
        each(self.atlases, ("atlas", "has a bad size or place"), |_, atlas| {
            atlas.side.is_power_of_two()
                && (16..=512).contains(&atlas.side)
                && (atlas.first_texel as usize).is_multiple_of(size_of::<Quadword>())
                && if uses.is_empty() {
                    self.mipmaps_of(atlas).is_some()
                } else {
                    atlas.texel_bytes().is_some()
                }
        })?;
        self.section::<f32>(Section::DENSITIES, "densities")?;
        if let Some(level) = Level::find(self)? {
            level.check()?;
        }
        if let Some(motion) = Motion::find(self)? {
            motion.check()?;
        }
        each(self.materials, ("material", "is not inside an atlas"), |_, material| {
            let [x, y, width, height] = material.region.map(u32::from);
            let fits = |side| {
                let fits = |start: u32, length: u32| {
                    length.is_power_of_two() && start.is_multiple_of(length) && start + length <= side
                };
                fits(x, width) && fits(y, height)
            };
            material.atlas == NONE
                || self.atlases.get(usize::from(material.atlas)).is_some_and(|atlas| fits(atlas.side))
        })?;
        each(self.joints, ("joint", "comes before its parent"), |index, joint| {
            joint.parent == NONE || usize::from(joint.parent) < index
        })?;
        let is_inside = |offset: u32, bytes: u32| u64::from(offset) + u64::from(bytes) <= file_bytes as u64;
        let has_texels =
            |atlas: &Atlas| uses.is_empty() || is_inside(atlas.first_texel, atlas.texel_bytes().unwrap_or(0));
        let has_pieces = self.pieces.iter().all(|piece| is_inside(piece.offset, piece.bytes));
        (has_pieces && self.atlases.iter().all(has_texels)).then_some(()).ok_or(Error::CutShort)
    }

    pub fn is_sorted(&self) -> bool {
        self.sections.iter().any(|section| section.kind == Section::SORTED)
    }

    /// The atlases whose texels are to be read with a piece. There are none if all are in the common block.
    pub fn atlases_streamed_with(&self, piece: usize) -> Set<'a> {
        let uses: &[u8] = self.section(Section::ATLASES_OF_PIECES, "pieces' atlases").unwrap_or_default();
        Set(uses.chunks(self.atlases.len().div_ceil(8).max(1)).nth(piece).unwrap_or_default())
    }

    pub fn texels_of(&self, atlas: &Atlas) -> &'a [u8] {
        let run = Run { first: atlas.first_texel, count: atlas.side.saturating_mul(atlas.side) };
        run.of(self.texels).unwrap_or_default()
    }

    /// Its full-size indices, and then each smaller level's. `None` if they are not all in the common block.
    pub fn mipmaps_of(&self, atlas: &Atlas) -> Option<Mipmaps<'a>> {
        let smaller_levels = if self.header.version == FIRST_VERSION { 0 } else { atlas.reserved[0] };
        Mipmaps::find(self.texels, atlas.first_texel, [atlas.side; 2], smaller_levels)
    }

    /// The records of the section of that kind, or none if the scene lacks it. `name` is for the error.
    pub fn section<T: Pod>(&self, kind: [u8; 4], name: &'static str) -> Result<&'a [T], Error> {
        let section = self.sections.iter().find(|section| section.kind == kind);
        section.map_or(Ok(&[]), |section| table(self.block, section.table, name))
    }

    /// 0 if there is no rail.
    pub fn stretches(&self) -> usize {
        self.rail.len().saturating_sub(1) / STEPS_A_STRETCH
    }

    /// The point so far along the rail, and its stretch. Past an end, it is that end.
    pub fn along_rail(&self, distance: f32) -> Option<(Point, usize)> {
        let last_step = self.rail.len().checked_sub(2)?;
        let steps = (distance / self.header.rail_length).clamp(0.0, 1.0) * (last_step + 1) as f32;
        let step = (steps as usize).min(last_step);
        let from = self.rail[step];
        let to = self.rail[step + 1];
        Some((from_fn(|i| from[i] + (to[i] - from[i]) * (steps - step as f32)), step / STEPS_A_STRETCH))
    }

    pub fn is_loop(&self) -> bool {
        self.rail.first() == self.rail.last()
    }

    pub fn nodes_seen_from(&self, stretch: usize) -> Set<'a> {
        self.row(self.node_sets, stretch)
    }

    pub fn atlases_seen_from(&self, stretch: usize) -> Set<'a> {
        self.row(self.atlas_sets, stretch)
    }

    fn row(&self, sets: &'a [u8], stretch: usize) -> Set<'a> {
        let bytes = sets.len().checked_div(self.stretches()).unwrap_or(0);
        Set(sets.chunks(bytes.max(1)).nth(stretch).unwrap_or_default())
    }
}
