//! Writes a tree as a piece: rounds its vertices, and makes meshes of each leaf.

use bytemuck::{Pod, Zeroable};
use foldhash::HashMap;
use glam::{Vec2, Vec3, Vec4};
use scene_format::{self as format, Influence, JOINTS_A_MESH, Mesh, NONE, PieceHeader, RESTART, Run, Style};

use crate::block::{Block, append};
use crate::motion::MorphedMesh;
use crate::tree::{Node, Tree};
use crate::{Model, Motion, Triangle, Vertex, power_of_two_above, strips};

/// A sixteenth of a texel of a 256-texel image, which is all that the GS keeps.
const FINEST_TEXTURE_STEP: f32 = 1.0 / 4096.0;

pub struct Written {
    pub bytes: Vec<u8>,
    pub triangles: u32,
    /// Of each mesh.
    pub materials: Vec<u16>,
    pub morphed: Vec<MorphedMesh>,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Rounded {
    vertex: format::Vertex,
    normal: [i8; 4],
    influence: Influence,
}

/// What all of a scene's pieces are made from.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub model: &'a Model,
    pub motion: &'a Motion,
    pub materials: &'a [format::Material],
    pub has_normals: bool,
    pub step: f32,
    pub layout: Layout,
}

/// Of a piece's vertices.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    /// Each is stored once for a mesh. The library gathers them into batches.
    Shared,
    /// In the order of the strips, so that the indices count up and DMA reads them where they lie.
    InStrips,
}

/// Triangles that move in different ways go in different meshes, so that the library can cull those that are still.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Movement {
    Still,
    Jointed,
    Morphed,
}

struct Writer<'a> {
    source: Source<'a>,
    origin: Vec3,
    meshes: Vec<Mesh>,
    vertices: Vec<Rounded>,
    indices: Vec<u16>,
    palettes: Vec<u16>,
    morphed: Vec<MorphedMesh>,
}

pub fn write(source: Source, tree: &Tree, origin: Vec3) -> Written {
    let Source { model, has_normals, .. } = source;
    let (meshes, vertices, indices, palettes, morphed) = Default::default();
    let mut writer = Writer { source, origin, meshes, vertices, indices, palettes, morphed };
    let nodes: Vec<_> = tree.0.iter().map(|node| writer.node(node)).collect();
    let rounded = |is_kept: bool| writer.vertices.iter().filter(move |_| is_kept);
    let mut block = Block::after::<PieceHeader>();
    let header = PieceHeader {
        origin: origin.into(),
        nodes: block.table(&nodes),
        meshes: block.table(&writer.meshes),
        vertices: block.table(&Vec::from_iter(rounded(true).map(|all| all.vertex))),
        indices: block.table(&writer.indices),
        normals: block.table(&Vec::from_iter(rounded(has_normals).map(|all| all.normal))),
        influences: block.table(&Vec::from_iter(rounded(!model.joints.is_empty()).map(|all| all.influence))),
        palettes: block.table(&writer.palettes),
    };
    let triangles = writer.meshes.iter().map(|mesh| u32::from(mesh.triangles)).sum();
    let materials = writer.meshes.iter().map(|mesh| mesh.material).collect();
    Written { bytes: block.finish(&header), triangles, materials, morphed: writer.morphed }
}

impl Source<'_> {
    fn movement(&self, triangle: &Triangle) -> Movement {
        let is_jointed = |&corner: &u32| self.model.vertices[corner as usize].joints != [0; 4];
        if self.motion.morphs(triangle) {
            Movement::Morphed
        } else if !self.model.joints.is_empty() && triangle.corners.iter().any(is_jointed) {
            Movement::Jointed
        } else {
            Movement::Still
        }
    }
}

impl Writer<'_> {
    fn node(&mut self, node: &Node) -> format::Node {
        let first = self.meshes.len();
        let mut triangles = node.triangles.clone();
        let source = self.source;
        let kind = |triangle: &Triangle| (triangle.material, source.movement(triangle));
        triangles.sort_by_cached_key(|triangle| (kind(triangle), triangle.corners));
        for mut alike in triangles.chunk_by(|a, b| kind(a) == kind(b)) {
            while !alike.is_empty() {
                let (count, palette) = self.take_palette(alike);
                self.mesh(&alike[..count], &palette);
                alike = &alike[count..];
            }
        }
        let normal = node.plane.truncate();
        let radius = node.bounds.size().length() / 2.0;
        format::Node {
            plane: normal.extend((node.plane.w + normal.dot(self.origin)) / self.source.step).into(),
            sphere: ((node.bounds.centre() - self.origin) / self.source.step)
                .extend(radius / self.source.step + 1.0)
                .into(),
            back: node.back as u32,
            meshes: Run { first: first as u32, count: (self.meshes.len() - first) as u32 },
        }
    }

    /// How many of `triangles` one mesh can take, and the joints that they use.
    fn take_palette(&self, triangles: &[Triangle]) -> (usize, Vec<u16>) {
        let most = triangles.len().min(usize::from(RESTART) / 3);
        let mut palette = Vec::new();
        for (count, triangle) in
            triangles[..most].iter().enumerate().filter(|_| !self.source.model.joints.is_empty())
        {
            let before = palette.len();
            for vertex in triangle.corners.map(|corner| &self.source.model.vertices[corner as usize]) {
                for (joint, weight) in vertex.joints.into_iter().zip(vertex.weights) {
                    if weight > 0.0 && !palette.contains(&joint) {
                        palette.push(joint);
                    }
                }
            }
            if palette.len() > JOINTS_A_MESH {
                palette.truncate(before);
                return (count, palette);
            }
        }
        (most, palette)
    }

    /// The whole repeats to take from each texture coordinate, and the step that the rest fits.
    fn texture_range(&self, triangles: &[Triangle]) -> (Vec2, f32) {
        let material = &self.source.materials[triangles[0].material as usize];
        let corners = triangles.iter().flat_map(|triangle| triangle.corners);
        let (low, high) = corners
            .map(|corner| self.source.model.vertices[corner as usize].texture)
            .fold((Vec2::MAX, Vec2::MIN), |(low, high), place| (low.min(place), high.max(place)));
        let repeats =
            [Style::CLAMP_S, Style::CLAMP_T].map(|clamp| f32::from(!material.style.contains(clamp)));
        let shift = low.midpoint(high).floor() * Vec2::from(repeats);
        let reach = (low - shift).abs().max((high - shift).abs()).max_element();
        (shift, power_of_two_above(reach / f32::from(i16::MAX)).max(FINEST_TEXTURE_STEP))
    }

    fn mesh(&mut self, triangles: &[Triangle], palette: &[u16]) {
        let material = triangles[0].material;
        let (shift, texture_step) = self.texture_range(triangles);
        let is_textured = self.source.materials[material as usize].atlas != NONE;
        let is_morphed = self.source.movement(&triangles[0]) == Movement::Morphed;
        let mut known = HashMap::<([u32; 7], Option<u32>), u16>::default();
        let mut vertices = Vec::new();
        let mut sources = Vec::new();
        let mut index_of = |corner: u32| {
            let vertex = &self.source.model.vertices[corner as usize];
            let texture = if is_textured { (vertex.texture - shift) / texture_step } else { Vec2::ZERO };
            let rounded = self.round(vertex, texture, palette);
            // Vertices that are alike at rest may morph apart.
            *known.entry((bytemuck::cast(rounded), is_morphed.then_some(corner))).or_insert_with(|| {
                sources.push(corner);
                vertices.push(rounded);
                vertices.len() as u16 - 1
            })
        };
        let mut corners: Vec<_> =
            triangles.iter().map(|triangle| triangle.corners.map(&mut index_of)).collect();
        corners.retain(|[a, b, c]| a != b && b != c && c != a);
        if corners.is_empty() {
            return;
        }
        let mut indices = strips::join(&corners);
        if self.source.layout == Layout::InStrips {
            vertices = unroll(&vertices, &mut indices);
            // Any mesh may start the arrays anew, and DMA needs each to start on a quadword. Normals are the shortest.
            const NORMALS_A_QUADWORD: usize = size_of::<format::Quadword>() / size_of::<[i8; 4]>();
            self.vertices.resize(self.vertices.len().next_multiple_of(NORMALS_A_QUADWORD), Rounded::zeroed());
        }
        // Meshes share a first vertex for as long as 16 bits reach, which spares the library setting its arrays.
        let own = append(&mut self.vertices, vertices).first;
        let shared = self.meshes.last().map_or(0, |last| last.first_vertex);
        let can_share = self.vertices.len() - shared as usize <= usize::from(RESTART);
        let first_vertex = if can_share && !is_morphed { shared } else { own };
        if is_morphed {
            self.morphed.push(MorphedMesh { mesh: self.meshes.len() as u32, sources });
        }
        let moved = |index| if index == RESTART { index } else { index + (own - first_vertex) as u16 };
        self.meshes.push(Mesh {
            indices: append(&mut self.indices, indices.into_iter().map(moved)),
            first_vertex,
            palette: append(&mut self.palettes, palette.iter().copied()),
            texture_step,
            material: material as u16,
            triangles: corners.len() as u16,
        });
    }

    fn round(&self, vertex: &Vertex, texture: Vec2, palette: &[u16]) -> Rounded {
        let bytes = |values: Vec4| (values * 255.0 + 0.5).as_u8vec4().to_array();
        let position = (vertex.position / self.source.step).round() - self.origin / self.source.step;
        let mut rounded = Rounded {
            vertex: format::Vertex {
                position: position.as_i16vec3().into(),
                reserved: 0,
                texture: texture.round().as_i16vec2().into(),
                color: bytes(vertex.color),
            },
            ..Rounded::zeroed()
        };
        if self.source.has_normals {
            rounded.normal = (vertex.normal * 127.0).round().extend(0.0).as_i8vec4().into();
        }
        if !palette.is_empty() {
            let mut weights = bytes(vertex.weights.into());
            let heaviest = Vec4::from(vertex.weights).max_position();
            weights[heaviest] = 0;
            weights[heaviest] = weights.iter().fold(u8::MAX, |rest, &weight| rest.saturating_sub(weight));
            let place = |joint| palette.iter().position(|&other| other == joint).unwrap_or(0) as u8;
            rounded.influence = Influence { joints: vertex.joints.map(place), weights };
        }
        rounded
    }
}

/// A vertex for each index, which then counts up.
fn unroll(vertices: &[Rounded], indices: &mut [u16]) -> Vec<Rounded> {
    let mut unrolled = Vec::new();
    for index in indices.iter_mut().filter(|index| **index != RESTART) {
        unrolled.push(vertices[usize::from(*index)]);
        *index = unrolled.len() as u16 - 1;
    }
    unrolled
}
