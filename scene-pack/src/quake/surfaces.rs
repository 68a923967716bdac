//! The map's faces as triangles in the scene's space.

use anyhow::{Context, Result, bail, ensure};
use glam::{Vec2, Vec3, Vec4};
use scene_format::RESTART;

use super::bsp::{self, Budget, Face, Map, to_scene};
use super::entities::PlacedModel;
use super::{lightmaps, patch};
use crate::{Bounds, Notes};

const MOST_TRIANGLES: usize = 250_000;
/// What 16-bit indices reach.
pub const MOST_CORNERS: usize = RESTART as usize;

#[derive(Clone, Copy)]
pub struct Corner {
    pub position: Vec3,
    pub normal: Vec3,
    pub texture: Vec2,
    pub lightmap: Vec2,
    /// The light that falls on it, from 0 to 1, and an alpha.
    pub color: Vec4,
    /// What it holds of its light map's light: none, which is white, or the hue, or all.
    pub tint: Vec3,
}

impl Default for Corner {
    fn default() -> Self {
        Self {
            position: Vec3::ZERO,
            normal: Vec3::ZERO,
            texture: Vec2::ZERO,
            lightmap: Vec2::ZERO,
            color: Vec4::ONE,
            tint: Vec3::ONE,
        }
    }
}

#[derive(Clone, Default)]
pub struct Shape {
    pub corners: Vec<Corner>,
    /// Anticlockwise.
    pub triangles: Vec<[u16; 3]>,
}

#[derive(Clone)]
pub struct Surface {
    /// Its number among the map's faces, if it is the world's, whose leaves list it.
    pub world_face: Option<u32>,
    /// One that the map has.
    pub material: u32,
    pub lightmap: Option<usize>,
    /// One that the map has.
    pub fog: Option<usize>,
    /// Whether players collide with its triangles. Only patches are so, since they have no brushes.
    pub is_solid: bool,
    pub shape: Shape,
    pub bounds: Bounds,
}

impl Shape {
    /// Of corners that lie row by row. Seen from the front, rows go up if columns go to the right.
    pub fn grid(corners: Vec<Corner>, columns: usize) -> Self {
        let squares = (0..corners.len() - columns).filter(|first| first % columns != columns - 1);
        let halves = |first: usize| {
            let above = first + columns;
            [[first, first + 1, above], [first + 1, above + 1, above]]
        };
        Self {
            triangles: squares.flat_map(halves).map(|half| half.map(|index| index as u16)).collect(),
            corners,
        }
    }

    /// Those of its triangles, with only the corners that they use, in the same order.
    pub fn with_only(&self, triangles: &[[u16; 3]]) -> Self {
        let mut used = triangles.as_flattened().to_vec();
        used.sort_unstable();
        used.dedup();
        let renumber = |index: u16| used.partition_point(|&other| other < index) as u16;
        Self {
            corners: used.iter().map(|&index| self.corners[usize::from(index)]).collect(),
            triangles: triangles.iter().map(|triangle| triangle.map(renumber)).collect(),
        }
    }

    pub fn positions(&self, triangle: [u16; 3]) -> [Vec3; 3] {
        triangle.map(|index| self.corners[usize::from(index)].position)
    }
}

impl Surface {
    /// A part of it. `None` if `shape` is empty.
    pub fn with_shape(&self, shape: Shape) -> Option<Self> {
        let bounds = Bounds::round(shape.corners.iter().map(|corner| corner.position));
        (!shape.triangles.is_empty()).then_some(Self { shape, bounds, ..*self })
    }
}

pub fn of(map: &Map, models: &[PlacedModel], notes: &mut Notes) -> Result<Vec<Surface>> {
    let mut budget = Budget::of(MOST_TRIANGLES, "triangles");
    let mut surfaces = Vec::new();
    for placed in models {
        let faces = map.faces.span(placed.model.faces).with_context(|| format!("model {}", placed.number))?;
        for (face, number) in faces.iter().zip(placed.model.faces.first..=u32::MAX) {
            let place = || format!("face {number}");
            let material = map.materials.get(face.material).with_context(place)?;
            let shape = shape_of(map, face, placed.origin, notes).with_context(place)?;
            budget.spend(shape.triangles.len().max(shape.corners.len() / 3).max(1))?;
            if !shape.triangles.is_empty() {
                surfaces.push(Surface {
                    world_face: (placed.number == 0).then_some(number),
                    material: face.material,
                    lightmap: usize::try_from(face.lightmap)
                        .ok()
                        .filter(|&page| page < map.lightmaps.records.len()),
                    fog: usize::try_from(face.fog).ok().filter(|&fog| fog < map.fogs.records.len()),
                    is_solid: face.kind == Face::PATCH && placed.is_solid && material.stops_players(),
                    bounds: Bounds::round(shape.corners.iter().map(|corner| corner.position)),
                    shape,
                });
            }
        }
    }
    Ok(surfaces)
}

fn shape_of(map: &Map, face: &Face, origin: Vec3, notes: &mut Notes) -> Result<Shape> {
    if face.kind == Face::FLARE {
        notes.insert("lens flares are left out".into());
        return Ok(Shape::default());
    }
    let vertices = map.vertices.span(face.vertices)?;
    ensure!(
        vertices.len() <= MOST_CORNERS,
        "it has {} vertices, and the limit is {MOST_CORNERS}",
        vertices.len()
    );
    ensure!(
        vertices.iter().flat_map(|vertex| vertex.position).all(bsp::is_in_range),
        "a vertex is out of range, or is not made of numbers"
    );
    let corners: Vec<_> = vertices.iter().map(|vertex| corner_of(vertex, origin)).collect();
    match face.kind {
        Face::PATCH => patch::tessellate(&corners, face.patch_size),
        Face::POLYGON | Face::MESH => {
            let indices = map.indices.span(face.indices)?;
            if let Some(index) = indices.iter().find(|&&index| index as usize >= corners.len()) {
                bail!("it uses vertex {index}, but has only {}", corners.len());
            }
            let anticlockwise = |&[a, b, c]: &[u32; 3]| [a, c, b].map(|index| index as u16);
            Ok(Shape { corners, triangles: indices.as_chunks().0.iter().map(anticlockwise).collect() })
        }
        kind => bail!("it is of kind {kind}, and the kinds are 1 to 4"),
    }
}

fn corner_of(vertex: &bsp::Vertex, origin: Vec3) -> Corner {
    // Map compilers leave rubbish in coordinates that the game does not use.
    let tidy =
        |pair: [f32; 2]| Vec2::from(pair.map(|value| if bsp::is_in_range(value) { value } else { 0.0 }));
    let [red, green, blue, alpha] = vertex.color;
    let [red, green, blue] = lightmaps::brighten([red, green, blue]);
    Corner {
        position: to_scene(vertex.position) + origin,
        normal: to_scene(vertex.normal).normalize_or_zero(),
        texture: tidy(vertex.texture),
        lightmap: tidy(vertex.lightmap),
        color: Vec4::from([red, green, blue, alpha].map(f32::from)) / 255.0,
        tint: Vec3::ONE,
    }
}
