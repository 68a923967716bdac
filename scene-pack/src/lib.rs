//! From a model to a packed scene.
//!
//! `import` reads a [`Model`]. [`pack`] bakes its `light` into vertex colours, gathers its images into `atlas`es,
//! cuts it into `hexagons`, gives each piece a `tree` whose leaves are `strips`, and works out the `visibility`
//! along a `rail`. A [`quake`] map goes a way of its own, since it brings its tree, its light and its visibility.

mod atlas;
mod block;
mod clip;
mod hexagons;
mod import;
mod light;
mod model;
mod motion;
mod palette;
mod piece;
pub mod quake;
mod rail;
mod strips;
mod texels;
mod tree;
mod visibility;

use anyhow::{Result, ensure};
use bytemuck::Zeroable;
use glam::Vec3;
use scene_format::{self as format, Header, PieceEntry, Section, Style};

pub use self::import::{Notes, import, import_animated};
pub use self::model::*;
pub use self::motion::Motion;
pub use self::rail::Rail;
use self::{block::Block, piece::Source, tree::Tree};

/// What may be in memory at once: half of the console's, since the library gathers batches beside it.
const MOST_RESIDENT_BYTES: usize = 16 << 20;
/// A little less than a position can hold, since origins are rounded.
const STEPS_FROM_ORIGIN: f32 = 32_000.0;

#[derive(Default)]
pub enum Cut {
    #[default]
    Whole,
    /// Of this radius.
    Hexagons(f32),
    Rail(Rail),
}

pub struct Options {
    pub cut: Cut,
    /// The side of an atlas, and so of the largest texture: a power of two from 16 to 512.
    pub texture_size: u32,
    /// Store normals, and bake no light.
    pub normals: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { cut: Cut::Whole, texture_size: 256, normals: false }
    }
}

/// What a scene may have besides its model.
#[derive(Default)]
#[non_exhaustive]
pub struct Extras {
    /// They take a third more memory for each atlas.
    pub mipmaps: bool,
    /// From [`import_animated`]. The scene must be whole.
    pub motion: Motion,
}

/// The bytes of the file, with no extras.
pub fn pack(model: Model, options: &Options, notes: &mut Notes) -> Result<Vec<u8>> {
    pack_with(model, options, &Extras::default(), notes)
}

/// The bytes of the file.
pub fn pack_with(mut model: Model, options: &Options, extras: &Extras, notes: &mut Notes) -> Result<Vec<u8>> {
    let &Extras { mipmaps: has_mipmaps, ref motion } = extras;
    ensure!(!model.triangles.is_empty(), "it has no triangles");
    ensure!(motion.is_empty() || matches!(options.cut, Cut::Whole), "an animated scene cannot be cut");
    if !options.normals {
        light::bake(&mut model);
    }
    if !model.joints.is_empty() && !matches!(options.cut, Cut::Whole) {
        notes.insert("skins are fixed at rest, since the scene is cut".into());
        model.joints.clear();
    }
    let textures = atlas::gather(&mut model, options.texture_size, has_mipmaps)?;
    let densities = if has_mipmaps { atlas::densities(&model, &textures.materials) } else { Vec::new() };
    let triangles = std::mem::take(&mut model.triangles);
    let whole = Bounds::of(&model.vertices, &triangles);
    let (cells, hexagon_radius) = match options.cut {
        Cut::Hexagons(radius) => (hexagons::cut(&mut model.vertices, triangles, radius)?, radius),
        _ => (vec![([0, 0], triangles)], 0.0),
    };

    // One step for all pieces, a power of two, and origins on it: then neighbours round their seam alike.
    let bounds: Vec<_> = cells.iter().map(|(_, triangles)| Bounds::of(&model.vertices, triangles)).collect();
    let reach = bounds.iter().map(|bounds| bounds.size().max_element() / 2.0).fold(0.0, f32::max);
    ensure!((1e-12..1e12).contains(&reach), "it is {} units across, which is out of range", 2.0 * reach);
    let step = power_of_two_above(reach / STEPS_FROM_ORIGIN);

    // The corners that a cut makes would have no morph targets.
    let is_cut = |triangle: &Triangle| {
        textures.materials[triangle.material as usize].style.contains(Style::BLENDED)
            && !motion.morphs(triangle)
    };
    let mut pieces = Vec::new();
    let mut sets = visibility::Sets::default();
    for ((cell, triangles), bounds) in cells.into_iter().zip(bounds) {
        let tree = Tree::new(&mut model.vertices, &is_cut, triangles);
        if let Cut::Rail(rail) = &options.cut {
            sets = visibility::along(rail, &tree, &model.vertices, &textures);
        }
        let origin = (bounds.centre() / step).round() * step;
        let source = Source {
            model: &model,
            motion,
            materials: &textures.materials,
            has_normals: options.normals,
            step,
        };
        pieces.push((cell, piece::write(source, &tree, origin)));
    }

    let (points, rail_length) = match &options.cut {
        Cut::Rail(rail) => (rail.points.iter().map(Vec3::to_array).collect(), rail.length),
        _ => (Vec::new(), 0.0),
    };
    let mut common = Block::common();
    common.section(Section::DENSITIES, &densities);
    motion.write(&mut common, &pieces[0].1.morphed, step);
    common.end_sections();
    let mut header = Header {
        magic: format::MAGIC,
        version: format::VERSION,
        bounds: [whole.low.into(), whole.high.into()],
        triangles: pieces.iter().map(|(_, piece)| piece.triangles).sum(),
        step,
        hexagon_radius,
        rail_length,
        materials: common.table(&textures.materials),
        atlases: common.table(&textures.atlases),
        texels: common.table(&textures.texels),
        joints: common.table(&model.joints.iter().map(Joint::record).collect::<Vec<_>>()),
        rail: common.table(&points),
        node_sets: common.table(&sets.nodes),
        atlas_sets: common.table(&sets.atlases),
        ..Header::zeroed()
    };
    let mut end = common.bytes() + pieces.len() * size_of::<PieceEntry>();
    header.bytes = end as u32;
    let entry = |(cell, piece): &(_, piece::Written)| {
        end += piece.bytes.len();
        PieceEntry { cell: *cell, offset: (end - piece.bytes.len()) as u32, bytes: piece.bytes.len() as u32 }
    };
    let entries: Vec<_> = pieces.iter().map(entry).collect();
    header.pieces = common.table(&entries);
    check_fit(&header, &entries)?;

    let mut file = common.finish(&header);
    pieces.iter().for_each(|(_, piece)| file.extend(&piece.bytes));
    Ok(file)
}

fn check_fit(header: &Header, entries: &[PieceEntry]) -> Result<()> {
    let mut sizes: Vec<_> = entries.iter().map(|entry| entry.bytes as usize).collect();
    sizes.sort_unstable();
    let geometry: usize = sizes.iter().rev().take(3).sum();
    let megabytes = |bytes: usize| bytes as f32 / (1 << 20) as f32;
    ensure!(
        header.bytes as usize + geometry <= MOST_RESIDENT_BYTES,
        "it needs {:.1} MB of geometry and {:.1} MB of textures and animations in memory at once, and the limit is {} MB: \
         try smaller --hexagons, a smaller --texture-size, or fewer triangles",
        megabytes(geometry),
        megabytes(header.bytes as usize),
        MOST_RESIDENT_BYTES >> 20
    );
    Ok(())
}

fn power_of_two_above(value: f32) -> f32 {
    let below = f32::from_bits(value.to_bits() & f32::INFINITY.to_bits());
    if below < value { 2.0 * below } else { below }
}
