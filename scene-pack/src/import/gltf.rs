//! glTF 2.0: flattens the default scene's nodes into one model.

use std::collections::BTreeMap;

use ::gltf::json::extensions::scene::khr_lights_punctual::Type as LightType;
use ::gltf::json::mesh::{Mode, Primitive, Semantic};
use ::gltf::json::validation::Checked::{Invalid, Valid};
use ::gltf::json::{Accessor, Index, Mesh, Node};
use anyhow::{Context, Result, bail, ensure};
use glam::{Mat3, Mat4, Quat, Vec3, Vec4};
use scene_format::animation::WEIGHTS_A_PROPERTY;

use super::accessor::Document;
use super::gltf_animations::{self, Properties, value_from};
use super::gltf_json::{self, Instances};
use super::gltf_materials::Surfaces;
use super::gltf_morphs::{Targets, target_count};
use super::gltf_nodes::{Nodes, Placed, default_properties};
use super::{Notes, Read, add_mesh, check_size};
use crate::{Light, Model, Motion, Vertex};

struct Importer<'a> {
    document: &'a Document<'a>,
    placed: &'a BTreeMap<usize, Placed>,
    surfaces: Surfaces,
    model: Model,
    /// Empty if the model is to be still.
    motion: Motion,
    properties: Properties,
    /// How many morph offsets have been read.
    offsets: usize,
    notes: &'a mut Notes,
}

/// A node's mesh, and what shapes it.
struct Shape<'a> {
    node: Placed,
    /// The mesh is added once for each.
    copies: &'a [Mat4],
    skin: &'a [Placed],
    /// Of its morph targets, if they are kept.
    first_weight: Option<u32>,
}

pub fn import(bytes: &[u8], read: Read, keeps_motion: bool, notes: &mut Notes) -> Result<(Model, Motion)> {
    let (document, instances) = open(bytes, read, keeps_motion, notes)?;
    let root = &document.root;
    let mut primitives = root.meshes.iter().flat_map(|mesh| &mesh.primitives);
    let moves = keeps_motion && (!root.animations.is_empty() || primitives.any(|one| one.targets.is_some()));
    let nodes = if moves { Nodes::animated(&document, notes)? } else { Nodes::still(&document, notes)? };
    let mut importer = Importer {
        document: &document,
        placed: &nodes.placed,
        surfaces: Surfaces::default(),
        model: Model { joints: nodes.joints, ..Model::default() },
        motion: Motion::default(),
        properties: Properties::default(),
        offsets: 0,
        notes,
    };
    if moves {
        importer.add_joints_properties(&nodes.joint_nodes);
    }
    for (&index, &placed) in &nodes.placed {
        let name = root.nodes[index].name.as_ref().map_or(String::new(), |name| format!(" ({name})"));
        let copies =
            instances.get(&index).map_or(Ok(vec![Mat4::IDENTITY]), |all| instance_matrices(&document, all));
        let added = copies.and_then(|copies| importer.node(index, placed, &copies));
        added.with_context(|| format!("node {index}{name}"))?;
    }
    importer.motion.animations = gltf_animations::import(&document, &importer.properties)?;
    Ok((importer.model, importer.motion))
}

fn open<'a>(
    bytes: &[u8],
    read: Read<'a>,
    keeps_motion: bool,
    notes: &mut Notes,
) -> Result<(Document<'a>, Instances)> {
    const GLB_HEADER: usize = 12;
    let (text, blob) = match bytes.as_chunks().0 {
        [[b'g', b'l', b'T', b'F'], version, length, ..] => {
            ensure!(u32::from_le_bytes(*version) == 2, "it is not glTF 2.0; export it again as that");
            let length = u32::from_le_bytes(*length) as usize;
            ensure!(
                (GLB_HEADER..=bytes.len()).contains(&length),
                "it has {} of its {length} bytes",
                bytes.len()
            );
            let binary = ::gltf::Glb::from_slice(bytes)?;
            (binary.json, binary.bin.map(Into::into))
        }
        _ => (bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).into(), None),
    };
    let (root, instances) = gltf_json::parse(&text, keeps_motion, notes)?;
    Ok((Document::new(root, blob, read)?, instances))
}

/// Each instance's place within its node.
fn instance_matrices(
    document: &Document,
    attributes: &BTreeMap<String, Index<Accessor>>,
) -> Result<Vec<Mat4>> {
    let attribute = |name| document.values(attributes.get(name).copied());
    let scales = attribute("SCALE")?;
    let rotations = attribute("ROTATION")?;
    let shifts = attribute("TRANSLATION")?;
    let count = scales.count().max(rotations.count()).max(shifts.count()).max(1);
    check_size(count)?;
    let matrix = |index| {
        Mat4::from_scale_rotation_translation(
            scales.get(index, [1.0; 3]).into(),
            Quat::from_array(rotations.get(index, Quat::IDENTITY.to_array())).normalize(),
            shifts.get(index, [0.0; 3]).into(),
        )
    };
    Ok((0..count).map(matrix).collect())
}

/// From linear light.
fn displayed(color: Vec3) -> Vec3 {
    color.max(Vec3::ZERO).powf(1.0 / 2.2)
}

impl Importer<'_> {
    fn add_joints_properties(&mut self, joint_nodes: &[usize]) {
        self.motion.defaults.extend(default_properties(None));
        for &index in joint_nodes {
            self.properties.joints.insert(index, self.motion.defaults.len());
            self.motion.defaults.extend(default_properties(Some(&self.document.root.nodes[index])));
        }
    }

    /// Gives the node at `index` properties for its mesh's morph weights, and returns the first weight's number.
    fn add_weights(&mut self, index: usize, mesh: &Mesh) -> Result<Option<u32>> {
        if self.motion.is_empty() {
            return Ok(None);
        }
        let count = target_count(mesh)?;
        let first = self.motion.defaults.len();
        let own = self.document.root.nodes[index].weights.as_ref();
        let mut weights = own.or(mesh.weights.as_ref()).cloned().unwrap_or_default();
        weights.resize(count, 0.0);
        self.motion.defaults.extend(weights.chunks(WEIGHTS_A_PROPERTY).map(value_from));
        if count > 0 {
            self.properties.weights.insert(index, (first, count));
        }
        Ok(Some((first * WEIGHTS_A_PROPERTY) as u32))
    }

    /// Its mesh is added once for each of `copies`.
    fn node(&mut self, index: usize, placed: Placed, copies: &[Mat4]) -> Result<()> {
        let document = self.document;
        let node: &Node = &document.root.nodes[index];
        if let Some(light) = node.extensions.as_ref().and_then(|all| all.khr_lights_punctual.as_ref()) {
            self.light(light.light.value(), placed.matrix)?;
        }
        let Some(mesh) = node.mesh else { return Ok(()) };
        let mut skin = Vec::new();
        if let Some(index) = node.skin {
            let source = self.document.get("skin", index)?;
            let inverses = self.document.values(source.inverse_bind_matrices)?;
            for (place, joint) in source.joints.iter().enumerate() {
                let joint = self
                    .placed
                    .get(&joint.value())
                    .with_context(|| format!("joint {joint} is not in the scene"))?;
                let inverse = Mat4::from_cols_array(&inverses.get(place, Mat4::IDENTITY.to_cols_array()));
                skin.push(Placed { matrix: joint.matrix * inverse, ..*joint });
            }
        }
        let source = document.get("mesh", mesh)?;
        let shape =
            Shape { node: placed, copies, skin: &skin, first_weight: self.add_weights(index, source)? };
        for (index, primitive) in source.primitives.iter().enumerate() {
            self.primitive(primitive, &shape).with_context(|| format!("mesh {mesh}, primitive {index}"))?;
        }
        Ok(())
    }

    /// Exporters disagree on units by thousands, so brightness is capped, and a lamp's decides its reach.
    fn light(&mut self, index: usize, matrix: Mat4) -> Result<()> {
        const AMBIENT: f32 = 0.3;
        const REACH_OF_A_CANDELA: f32 = 4.0;
        let lights = self.document.root.extensions.as_ref().and_then(|all| all.khr_lights_punctual.as_ref());
        let light = lights
            .and_then(|all| all.lights.get(index))
            .with_context(|| format!("there is no light {index}"))?;
        let color = displayed(Vec3::from(light.color) * light.intensity.min(1.0));
        if self.model.lights.is_empty() {
            self.model.lights.push(Light::Ambient(Vec3::splat(AMBIENT)));
        }
        if light.type_ == Invalid {
            self.notes.insert(format!("light {index} is of none of glTF's types, and is taken for a lamp"));
        }
        if light.type_ == Valid(LightType::Spot) {
            self.notes.insert("spot lights shine all round".into());
        }
        self.model.lights.push(match light.type_ {
            Valid(LightType::Directional) => {
                Light::Sun { towards: matrix.z_axis.truncate().normalize_or_zero(), color }
            }
            _ => {
                let range = light.range.unwrap_or(REACH_OF_A_CANDELA * light.intensity.sqrt());
                Light::Lamp { position: matrix.w_axis.truncate(), color, range }
            }
        });
        Ok(())
    }

    fn primitive(&mut self, primitive: &Primitive, shape: &Shape) -> Result<()> {
        let &Shape { node, copies, skin, first_weight } = shape;
        let document = self.document;
        let attribute = |name| document.values(primitive.attributes.get(&Valid(name)).copied());
        let positions = attribute(Semantic::Positions)?;
        if positions.count() == 0 {
            self.notes.insert("a primitive with no positions is left out".into());
            return Ok(());
        }
        let indices: Vec<u32> = match primitive.indices {
            Some(_) => document.values(primitive.indices)?.all.iter().map(|&index| index as u32).collect(),
            None => (0..positions.count() as u32).collect(),
        };
        let later = 2..indices.len();
        let faces: Vec<[u32; 3]> = match primitive.mode {
            Valid(Mode::Triangles) => indices.as_chunks().0.to_vec(),
            Valid(Mode::TriangleStrip) => {
                later.map(|n| [n - 2 + n % 2, n - 1 - n % 2, n].map(|n| indices[n])).collect()
            }
            Valid(Mode::TriangleFan) => later.map(|n| [0, n - 1, n].map(|n| indices[n])).collect(),
            Invalid => bail!("its mode is none of glTF's"),
            _ => {
                self.notes.insert("points and lines are left out".into());
                return Ok(());
            }
        };
        if primitive.targets.is_some() && first_weight.is_none() {
            self.notes.insert("morph targets are left out".into());
        }
        if primitive.attributes.contains_key(&Valid(Semantic::Joints(1))) {
            self.notes.insert("a vertex keeps its first four joints".into());
        }

        let surface = self.surfaces.add(document, primitive.material, &mut self.model, self.notes)?;
        let normals = attribute(Semantic::Normals)?;
        let colors = attribute(Semantic::Colors(0))?;
        let joints = attribute(Semantic::Joints(0))?;
        let weights = attribute(Semantic::Weights(0))?;
        let textures = attribute(Semantic::TexCoords(surface.texture_set))?;
        let vertex = |placed, targets: &Targets, index| {
            let (matrix, joints, weights) =
                blend(placed, skin, joints.get(index, [0.0; 4]), weights.get(index, [0.0; 4]))?;
            let own_normal = Vec3::from(normals.get(index, [0.0; 3]));
            let normal = Mat3::from_mat4(matrix).inverse().transpose() * own_normal;
            let color = surface.color * Vec4::from(colors.get(index, [1.0; 4]));
            let vertex = Vertex {
                position: (matrix * Vec3::from(positions.get(index, [0.0; 3])).extend(1.0)).truncate(),
                normal: normal.normalize_or_zero(),
                texture: surface.texture_matrix.transform_point2(textures.get(index, [0.0; 2]).into()),
                color: displayed(color.truncate()).extend(if surface.is_opaque { 1.0 } else { color.w }),
                glow: surface.glow,
                joints,
                weights,
            };
            Ok((vertex, targets.offsets(index, own_normal, matrix)?))
        };
        for copy in copies {
            let placed = Placed { matrix: node.matrix * *copy, ..node };
            let targets = match first_weight {
                Some(first) => Targets::read(document, primitive, first, &mut self.offsets)?,
                None => Targets::default(),
            };
            let (vertices, offsets): (Vec<_>, Vec<_>) =
                (0..positions.count()).map(|index| vertex(placed, &targets, index)).collect::<Result<_>>()?;
            let mut faces = faces.clone();
            if skin.is_empty() && placed.matrix.determinant() < 0.0 {
                faces.iter_mut().for_each(|face| face.reverse());
            }
            let first = self.model.vertices.len() as u32;
            let sources = add_mesh(&mut self.model, vertices, faces, surface.material)?;
            let moved = (first..).zip(sources).filter(|&(_, source)| !offsets[source].is_empty());
            self.motion.offsets.extend(moved.map(|(vertex, source)| (vertex, offsets[source].clone())));
        }
        Ok(())
    }
}

/// A vertex's matrix at rest, its joints among the model's, and weights that add up to 1.
fn blend(
    node: Placed,
    skin: &[Placed],
    joints: [f32; 4],
    weights: [f32; 4],
) -> Result<(Mat4, [u16; 4], [f32; 4])> {
    let weights = Vec4::from(weights).max(Vec4::ZERO);
    if skin.is_empty() || !weights.element_sum().is_normal() {
        return Ok((node.matrix, [node.joint; 4], Vec4::X.into()));
    }
    let weights = weights / weights.element_sum();
    let mut matrix = Mat4::ZERO;
    let mut numbers = [0; 4];
    for place in (0..4).filter(|&place| weights[place] > 0.0) {
        let joint = skin
            .get(joints[place] as usize)
            .with_context(|| format!("its skin has no joint {}", joints[place]))?;
        matrix += joint.matrix * weights[place];
        numbers[place] = joint.joint;
    }
    Ok((matrix, numbers, weights.into()))
}
