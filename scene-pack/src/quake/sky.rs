//! The sky: a box of six images, and layers of cloud, on a cube round the eye.

use anyhow::Result;
use glam::{Vec2, Vec3};

use super::bsp::to_scene;
use super::groups::Group;
use super::lightmaps::Light;
use super::meshes::{Meshes, Part};
use super::passes::{Order, Passes};
use super::shader::{Picture, Stage};
use super::stages;
use super::surfaces::{Corner, Shape};
use crate::Notes;

/// Each side's ending in its image's name, and then where it is, its right and its up, on the map's axes.
const SIDES: [(&str, [Vec3; 3]); 6] = [
    ("rt", [Vec3::X, Vec3::NEG_Y, Vec3::Z]),
    ("lf", [Vec3::NEG_X, Vec3::Y, Vec3::Z]),
    ("bk", [Vec3::Y, Vec3::X, Vec3::Z]),
    ("ft", [Vec3::NEG_Y, Vec3::NEG_X, Vec3::Z]),
    ("up", [Vec3::Z, Vec3::NEG_Y, Vec3::NEG_X]),
    ("dn", [Vec3::NEG_Z, Vec3::NEG_Y, Vec3::X]),
];
/// Squares along a side. Small ones follow the clouds' curve.
const SQUARES: usize = 8;
/// Along the edge of a tile, which is a mesh of its own. One that is in view is then too small to leave the guard band,
/// so VU1 need not clip the sky.
const SQUARES_A_TILE: usize = 2;
/// Clouds are a shell round a planet of this radius.
const PLANET_RADIUS: f32 = 4096.0;

/// Adds the sky of the most groups, if any has one.
pub fn add(groups: &[Group], meshes: &mut Meshes, passes: &mut Passes, notes: &mut Notes) -> Result<()> {
    let materials = groups.chunk_by(|a, b| a.material == b.material);
    let skies = Vec::from_iter(materials.filter(|groups| groups[0].shader.sky.is_some()));
    let Some(shader) = skies.iter().max_by_key(|groups| groups.len()).map(|groups| &groups[0].shader) else {
        return Ok(());
    };
    let Some(sky) = &shader.sky else { return Ok(()) };
    if skies.iter().any(|groups| groups[0].shader.name != shader.name) {
        notes.insert(format!("it has several skies, and all are drawn as {}", shader.name));
    }
    let mut layers = Vec::new();
    if let Some(far_box) = &sky.far_box {
        for (ending, axes) in SIDES {
            let stage =
                Stage { is_clamped: true, ..Stage::of(Picture::Images(vec![format!("{far_box}_{ending}")])) };
            layers.push((stage, side(axes, |_, place| Vec2::new(place.x, 1.0 - place.y))));
        }
    }
    for stage in stages::arrange(shader, false, notes) {
        let clouds = SIDES.map(|(_, axes)| side(axes, |direction, _| on_clouds(direction, sky.cloud_height)));
        layers.push((stage, clouds.into_iter().flatten().collect()));
    }
    for (index, (stage, parts)) in layers.into_iter().enumerate() {
        // Before all else.
        let order = Order { sort: 0, material: None, stage: index };
        if let Some(layer) = passes.layer(shader, stage, Light::Vertex, order, false, notes)? {
            parts.chunks(1).for_each(|tile| meshes.add_mesh(tile, &layer, passes));
        }
    }
    Ok(())
}

/// Its tiles. `texture` is given a direction on the map's axes, and the place on the side, from 0 to 1 each way.
fn side([centre, right, up]: [Vec3; 3], texture: impl Fn(Vec3, Vec2) -> Vec2) -> Vec<Part> {
    const COLUMNS: usize = SQUARES_A_TILE + 1;
    let corner = |column: usize, row: usize| {
        let place = Vec2::new(column as f32, row as f32) / SQUARES as f32;
        let direction = centre + right * (2.0 * place.x - 1.0) + up * (2.0 * place.y - 1.0);
        let position = to_scene(direction.into());
        Corner { position, texture: texture(direction, place), ..Corner::default() }
    };
    let tile = |left: usize, bottom: usize| {
        let corners =
            (0..COLUMNS * COLUMNS).map(|index| corner(left + index % COLUMNS, bottom + index / COLUMNS));
        Part::new(Shape::grid(corners.collect(), COLUMNS))
    };
    let starts = || (0..SQUARES).step_by(SQUARES_A_TILE);
    starts().flat_map(|bottom| starts().map(move |left| tile(left, bottom))).collect()
}

/// The texture coordinates where a line of sight from the planet's top meets the clouds. They are the angles there
/// from the x and y axes, at the planet's centre.
fn on_clouds(direction: Vec3, height: f32) -> Vec2 {
    let direction = direction.normalize();
    let rise = direction.z * PLANET_RADIUS;
    let distance = (rise * rise + height * (2.0 * PLANET_RADIUS + height)).sqrt() - rise;
    let point = (direction * distance + Vec3::Z * PLANET_RADIUS).normalize();
    point.truncate().map(arc_cosine)
}

/// Hosts' own functions differ in their last bits, and every host must make the same file.
fn arc_cosine(cosine: f32) -> f32 {
    const HALVINGS: i32 = 12;
    // The sine of a small enough angle is the angle.
    let small =
        (0..HALVINGS).fold(f64::from(cosine).clamp(-1.0, 1.0), |cosine, _| ((1.0 + cosine) / 2.0).sqrt());
    ((1.0 - small * small).sqrt() * f64::from(1 << HALVINGS)) as f32
}
