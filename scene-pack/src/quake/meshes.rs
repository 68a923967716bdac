//! A level's geometry: each group's surfaces as strips, once for each pass, with that pass's coordinates and colours.

use anyhow::Result;
use glam::{Vec2, Vec3, Vec4};
use scene_format::level::{self, Effect, Mesh, PassFlags, Vertex};
use scene_format::{Point, Quadword, RESTART, Run};

use super::billboards;
use super::groups::Group;
use super::passes::{self, Layer, Passes};
use super::shader::{Coordinates, Picture, Shader, Sides, Source};
use super::surfaces::{Corner, Shape};
use crate::block::append;
use crate::{Notes, strips};

/// How far a decal is lifted from its wall. Polygon offset would take VU1's slowest path.
const DECAL_LIFT: f32 = 0.25;

#[derive(Default)]
pub struct Meshes {
    pub groups: Vec<level::Group>,
    pub meshes: Vec<Mesh>,
    pub vertices: Vec<Vertex>,
    pub normals: Vec<Point>,
    pub indices: Vec<u16>,
    /// Each counted once, however many passes it has.
    pub triangles: u32,
    pub batch_bytes: usize,
}

/// A surface that is ready for its passes. They all draw the same strips, so that their depths are the same.
pub struct Part {
    shape: Shape,
    strips: Vec<u16>,
}

impl Part {
    pub fn new(mut shape: Shape) -> Self {
        shape.triangles.retain(|[a, b, c]| a != b && b != c && c != a);
        Self { strips: strips::join(&shape.triangles), shape }
    }
}

impl Meshes {
    /// Says whether the group had anything to show, and so was added.
    pub fn add_group(&mut self, group: &Group, passes: &mut Passes, notes: &mut Notes) -> Result<bool> {
        let first = self.meshes.len() as u32;
        let shader = &group.shader;
        if shader.sky.is_none() {
            let layers = passes.layers_of(group, notes)?;
            if layers.is_empty() {
                return Ok(false);
            }
            let parts = group.surfaces.iter().map(|surface| Part::new(adapt(&surface.shape, shader)));
            let parts = Vec::from_iter(parts);
            layers.iter().for_each(|layer| self.add_mesh(&parts, layer, passes));
            self.triangles += self.meshes[first as usize].triangles;
        }
        let half_size = group.bounds.size() / 2.0;
        let reach: f32 = shader.deformations.iter().map(|effect| reach(effect, half_size.length())).sum();
        self.groups.push(level::Group {
            centre: group.bounds.centre().into(),
            half_size: (half_size + reach + DECAL_LIFT).into(),
            meshes: Run { first, count: self.meshes.len() as u32 - first },
        });
        Ok(true)
    }

    pub fn add_mesh(&mut self, parts: &[Part], layer: &Layer, passes: &mut Passes) {
        let flags = layer.pass.flags;
        let has_mipmaps = layer.stage.picture != Picture::Lightmap
            && !flags.intersects(PassFlags::SKY | PassFlags::REFLECTS | PassFlags::FOG);
        let mut vertices = Vec::new();
        let mut indices = Vec::new();
        for Part { shape, strips } in parts {
            let coordinates = coordinates(shape, layer);
            for &frame in layer.frames.iter().filter(|_| has_mipmaps) {
                let density = passes.textures.density(frame);
                for &triangle in &shape.triangles {
                    density.add(
                        shape.positions(triangle),
                        triangle.map(|index| coordinates[usize::from(index)]),
                    );
                }
            }
            let first = vertices.len() as u16;
            indices.extend(strips.iter().map(|&index| if index == RESTART { index } else { first + index }));
            indices.push(RESTART);
            vertices.extend(shape.corners.iter().zip(coordinates).map(|(corner, texture)| Vertex {
                position: corner.position.into(),
                texture: texture.into(),
                color: passes::bytes(color(corner, layer)),
            }));
        }
        indices.pop();
        if layer.pass.deformations.count == 0 {
            // A position, and then texture coordinates or a normal or both, and perhaps a colour.
            let attributes =
                2 + (flags & (PassFlags::VERTEX_COLORS | PassFlags::REFLECTS)).bits().count_ones();
            self.batch_bytes += indices.len() * attributes as usize * size_of::<Quadword>();
        }
        let corners =
            parts.iter().flat_map(|part| &part.shape.corners).filter(|_| layer.pass.needs_normals());
        self.meshes.push(Mesh {
            pass: layer.number,
            vertices: append(&mut self.vertices, vertices),
            normals: append(&mut self.normals, corners.map(|corner| corner.normal.into())),
            indices: append(&mut self.indices, indices),
            triangles: parts.iter().map(|part| part.shape.triangles.len() as u32).sum(),
        });
    }
}

/// The shape with what the shader does to it once and for all.
fn adapt(shape: &Shape, shader: &Shader) -> Shape {
    let mut shape = shape.clone();
    if shader.shown_sides == Sides::Back {
        shape.triangles.iter_mut().for_each(|triangle| triangle.reverse());
    }
    if shader.is_decal {
        shape.corners.iter_mut().for_each(|corner| corner.position += corner.normal * DECAL_LIFT);
    }
    if let Some(effect) = shader.deformations.iter().find(|effect| passes::is_billboard(effect)) {
        billboards::collapse(&mut shape, effect.kind == Effect::AXIAL_BILLBOARD);
    }
    shape
}

/// The farthest that a deformation can move a vertex of a group of that radius.
fn reach(effect: &Effect, radius: f32) -> f32 {
    let peak = effect.wave.base.abs() + effect.wave.amplitude.abs();
    match effect.kind {
        Effect::RIPPLE => peak,
        Effect::MOVE => peak * Vec3::from_slice(&effect.values).length(),
        _ => radius,
    }
}

fn coordinates(shape: &Shape, layer: &Layer) -> Vec<Vec2> {
    let given = |corner: &Corner| match layer.stage.coordinates {
        Coordinates::Texture => corner.texture,
        Coordinates::Lightmap => corner.lightmap,
        Coordinates::Reflection => Vec2::ZERO,
        Coordinates::Projected(axes) => axes.map(|axis| axis.dot(corner.position)).into(),
    };
    let mut all =
        Vec::from_iter(shape.corners.iter().map(|corner| layer.fixed_motion.transform_point2(given(corner))));
    if layer.repeats {
        // The GS's coordinates have few bits, so they are best near zero.
        let low = all.iter().copied().fold(Vec2::MAX, Vec2::min);
        let high = all.iter().copied().fold(Vec2::MIN, Vec2::max);
        let shift = low.midpoint(high).floor();
        all.iter_mut().for_each(|place| *place -= shift);
    }
    all
}

fn color(corner: &Corner, Layer { stage, takes_tint, .. }: &Layer) -> Vec4 {
    let from = |source| match source {
        Source::Vertex => corner.color,
        Source::InverseVertex => 1.0 - corner.color,
        Source::Constant | Source::Wave(_) => Vec4::ONE,
    };
    let alpha =
        stage.alpha.unwrap_or(if stage.color == Source::Vertex { Source::Vertex } else { Source::Constant });
    let tint = if *takes_tint { corner.tint } else { Vec3::ONE };
    from(stage.color).with_w(from(alpha).w) * stage.constant * tint.extend(1.0)
}
