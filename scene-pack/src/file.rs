//! Puts a scene's blocks together, and checks that it will fit in the console's memory.

use anyhow::{Result, ensure};
use bytemuck::Zeroable;
use glam::Vec3;
use scene_format::hexagons::Cell;
use scene_format::{self as format, Atlas, Header, PieceEntry, Section};

use crate::atlas::Textures;
use crate::block::Block;
use crate::piece::Written;
use crate::visibility::{Sets, bits};
use crate::{Bounds, Cut, Extras, Joint};

/// What may be in memory at once: half of the console's, since the library may gather batches beside it.
const MOST_RESIDENT_BYTES: usize = 16 << 20;
const RESIDENT_HEXAGONS: usize = 3;

/// All of a scene but its pieces.
pub struct Contents<'a> {
    pub cut: &'a Cut,
    pub extras: &'a Extras,
    pub bounds: Bounds,
    pub step: f32,
    pub joints: &'a [Joint],
    pub textures: &'a Textures,
    pub densities: &'a [f32],
    pub sets: &'a Sets,
}

impl Contents<'_> {
    /// The common block, the texels if they stream with hexagons, and the pieces.
    pub fn write(&self, pieces: &[(Cell, Written)]) -> Result<Vec<u8>> {
        let Self { textures, .. } = self;
        let (points, rail_length) = match self.cut {
            Cut::Rail(rail) => (rail.points.iter().map(Vec3::to_array).collect(), rail.length),
            _ => (Vec::new(), 0.0),
        };
        let hexagon_radius = if let Cut::Hexagons(radius) = *self.cut { radius } else { 0.0 };
        let streams = hexagon_radius > 0.0;
        let (kept_texels, streamed_texels) =
            textures.texels.split_at(if streams { 0 } else { textures.texels.len() });
        let uses: Vec<_> =
            pieces.iter().filter(|_| streams).map(|(_, piece)| self.atlases_of(piece)).collect();

        let mut common = Block::common();
        common.section(Section::DENSITIES, self.densities);
        common.section(Section::ATLASES_OF_PIECES, &Vec::from_iter(uses.iter().flat_map(|used| bits(used))));
        common.section(Section::SORTED, if self.extras.sorted { &[1u8] } else { &[] });
        self.extras.motion.write(&mut common, &pieces[0].1.morphed, self.step);
        common.end_sections();
        let mut header = Header {
            magic: format::MAGIC,
            version: format::VERSION,
            bounds: [self.bounds.low.into(), self.bounds.high.into()],
            triangles: pieces.iter().map(|(_, piece)| piece.triangles).sum(),
            step: self.step,
            hexagon_radius,
            rail_length,
            materials: common.table(&textures.materials),
            texels: common.table(kept_texels),
            joints: common.table(&self.joints.iter().map(Joint::record).collect::<Vec<_>>()),
            rail: common.table(&points),
            node_sets: common.table(&self.sets.nodes),
            atlas_sets: common.table(&self.sets.atlases),
            ..Header::zeroed()
        };
        // The last two tables say where things are in the file, and so must know their own end.
        let common_bytes =
            common.bytes() + size_of_val(&textures.atlases[..]) + pieces.len() * size_of::<PieceEntry>();
        header.bytes = common_bytes as u32;
        let texels_start = if streams { header.bytes } else { 0 };
        let placed = |atlas: &Atlas| Atlas { first_texel: texels_start + atlas.first_texel, ..*atlas };
        header.atlases = common.table(&Vec::from_iter(textures.atlases.iter().map(placed)));
        let mut end = common_bytes + streamed_texels.len();
        let entry = |(cell, piece): &(Cell, Written)| {
            let offset = end as u32;
            end += piece.bytes.len();
            PieceEntry { cell: *cell, offset, bytes: piece.bytes.len() as u32 }
        };
        header.pieces = common.table(&Vec::from_iter(pieces.iter().map(entry)));

        let geometry = most_at_once(pieces.iter().map(|(_, piece)| piece.bytes.len()));
        let texels = most_at_once(uses.iter().map(|used| self.bytes_of(used))).min(streamed_texels.len());
        check_fit(geometry, common_bytes + texels)?;
        let mut file = common.finish(&header);
        file.extend(streamed_texels);
        pieces.iter().for_each(|(_, piece)| file.extend(&piece.bytes));
        Ok(file)
    }

    /// For each atlas, whether the piece uses it.
    fn atlases_of(&self, piece: &Written) -> Vec<bool> {
        let mut used = vec![false; self.textures.atlases.len()];
        for &material in &piece.materials {
            if let Some(is_used) =
                used.get_mut(usize::from(self.textures.materials[usize::from(material)].atlas))
            {
                *is_used = true;
            }
        }
        used
    }

    /// Of the texels of those atlases.
    fn bytes_of(&self, used: &[bool]) -> usize {
        let atlases = self.textures.atlases.iter().zip(used).filter(|&(_, &is_used)| is_used);
        atlases.filter_map(|(atlas, _)| atlas.texel_bytes()).map(|bytes| bytes as usize).sum()
    }
}

/// The sum of the largest that can be in memory together.
fn most_at_once(sizes: impl Iterator<Item = usize>) -> usize {
    let mut sizes: Vec<_> = sizes.collect();
    sizes.sort_unstable();
    sizes.iter().rev().take(RESIDENT_HEXAGONS).sum()
}

fn check_fit(geometry: usize, rest: usize) -> Result<()> {
    let megabytes = |bytes: usize| bytes as f32 / (1 << 20) as f32;
    ensure!(
        geometry + rest <= MOST_RESIDENT_BYTES,
        "it needs {:.1} MB of geometry and {:.1} MB of textures and animations in memory at once, and the limit is \
         {} MB: try smaller --hexagons, a smaller --texture-size, or fewer triangles",
        megabytes(geometry),
        megabytes(rest),
        MOST_RESIDENT_BYTES >> 20
    );
    Ok(())
}
