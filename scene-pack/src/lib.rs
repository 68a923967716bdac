//! From a model to a packed scene.
//!
//! `import` reads a [`Model`]. [`pack`] bakes its `light` into vertex colours, gathers its images into `atlas`es,
//! cuts it into `hexagons`, gives each piece a `tree` of `strips`, perhaps by `sorting`, works out the
//! `visibility` along a `rail`, and writes the `file` with its `motion`.
//! A [`quake`] map goes a way of its own, since it brings its tree, its light and its visibility.

mod atlas;
mod block;
mod clip;
mod file;
mod hexagons;
mod import;
mod light;
mod model;
mod motion;
mod palette;
mod piece;
pub mod quake;
mod rail;
mod sorting;
mod strips;
mod texels;
mod tree;
mod visibility;

use anyhow::{Result, ensure};
use scene_format::Style;

use self::file::Contents;
pub use self::import::{Notes, import, import_animated};
pub use self::model::*;
pub use self::motion::Motion;
use self::piece::{Layout, Source};
pub use self::rail::Rail;
use self::tree::Tree;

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
    /// Cut it so that it can be drawn from back to front, with no depth buffer. It must have no rail.
    pub sorted: bool,
}

/// The bytes of the file, with no extras.
pub fn pack(model: Model, options: &Options, notes: &mut Notes) -> Result<Vec<u8>> {
    pack_with(model, options, &Extras::default(), notes)
}

/// The bytes of the file.
pub fn pack_with(mut model: Model, options: &Options, extras: &Extras, notes: &mut Notes) -> Result<Vec<u8>> {
    let &Extras { mipmaps: has_mipmaps, ref motion, sorted } = extras;
    ensure!(!model.triangles.is_empty(), "it has no triangles");
    let is_whole = matches!(options.cut, Cut::Whole) && !sorted;
    ensure!(motion.is_empty() || is_whole, "an animated scene cannot be cut or sorted");
    ensure!(!(sorted && matches!(options.cut, Cut::Rail(_))), "a scene with a rail cannot be sorted");
    if !options.normals {
        light::bake(&mut model);
    }
    if !model.joints.is_empty() && !is_whole {
        notes.insert("skins are fixed at rest, since the scene is cut".into());
        model.joints.clear();
    }
    let textures = atlas::gather(&mut model, options, has_mipmaps)?;
    let densities = if has_mipmaps { atlas::densities(&model, &textures.materials) } else { Vec::new() };
    let triangles = std::mem::take(&mut model.triangles);
    let whole = Bounds::of(&model.vertices, &triangles);
    let cells = match options.cut {
        Cut::Hexagons(radius) => hexagons::cut(&mut model.vertices, triangles, radius)?,
        _ => vec![([0, 0], triangles)],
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
    let mut trees = Vec::new();
    let mut sets = visibility::Sets::default();
    for ((cell, triangles), bounds) in cells.into_iter().zip(bounds) {
        let tree = match sorted {
            true => sorting::tree(&mut model.vertices, triangles, step)?,
            false => Tree::new(&mut model.vertices, &is_cut, triangles),
        };
        if let Cut::Rail(rail) = &options.cut {
            sets = visibility::along(rail, &tree, &model.vertices, &textures);
        }
        trees.push((cell, tree, (bounds.centre() / step).round() * step));
    }

    let contents = Contents {
        cut: &options.cut,
        extras,
        bounds: whole,
        step,
        joints: &model.joints,
        textures: &textures,
        densities: &densities,
        sets: &sets,
    };
    let write = |layout| {
        let materials = &textures.materials;
        let source = Source { model: &model, motion, materials, has_normals: options.normals, step, layout };
        let piece = |(cell, tree, origin): &(_, _, _)| (*cell, piece::write(source, tree, *origin));
        contents.write(&Vec::from_iter(trees.iter().map(piece)))
    };
    // Vertices that are laid out in strips take more room, so hexagons that are too large for that share theirs.
    if let (Cut::Hexagons(_), false) = (&options.cut, sorted) {
        if let Ok(file) = write(Layout::InStrips) {
            return Ok(file);
        }
        notes
            .insert("its hexagons are too large to be drawn where they are loaded, so each is copied".into());
    }
    write(Layout::Shared)
}

fn power_of_two_above(value: f32) -> f32 {
    let below = f32::from_bits(value.to_bits() & f32::INFINITY.to_bits());
    if below < value { 2.0 * below } else { below }
}
