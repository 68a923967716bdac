//! glTF 2.0: flattens the default scene's nodes into one model.

use std::collections::{BTreeMap, BTreeSet};

use ::gltf::json::extensions::scene::khr_lights_punctual::Type as LightType;
use ::gltf::json::mesh::{Mode, Primitive, Semantic};
use ::gltf::json::validation::Checked::Valid;
use ::gltf::json::{Index, Node, Root};
use anyhow::{Context, Result, bail, ensure};
use glam::{Mat3, Mat4, Quat, Vec3, Vec4};

use super::accessor::Document;
use super::gltf_materials::Surfaces;
use super::{Notes, Read, add_mesh};
use crate::{Joint, Light, Model, Vertex};

const MOST_JOINTS: usize = 1024;
const COMPRESSIONS: [&str; 3] =
    ["KHR_draco_mesh_compression", "EXT_meshopt_compression", "KHR_meshopt_compression"];
const UNDERSTOOD: [&str; 5] = [
    "KHR_lights_punctual",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_texture_transform",
];

/// Where a node is, and the joint that it is or hangs from.
#[derive(Clone, Copy)]
struct Placed {
    matrix: Mat4,
    joint: u16,
}

struct Importer<'a> {
    document: &'a Document<'a>,
    placed: BTreeMap<usize, Placed>,
    surfaces: Surfaces,
    model: Model,
    notes: &'a mut Notes,
}

pub fn import(bytes: &[u8], read: Read, notes: &mut Notes) -> Result<Model> {
    let document = open(bytes, read, notes)?;
    let (placed, surfaces, model) = Default::default();
    let mut importer = Importer { document: &document, placed, surfaces, model, notes };
    importer.place_nodes()?;
    for (index, placed) in importer.placed.clone() {
        let node = &document.root.nodes[index];
        let name = node.name.as_ref().map_or(String::new(), |name| format!(" ({name})"));
        importer.node(node, placed).with_context(|| format!("node {index}{name}"))?;
    }
    Ok(importer.model)
}

fn open<'a>(bytes: &[u8], read: Read<'a>, notes: &mut Notes) -> Result<Document<'a>> {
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
    let root = Root::from_slice(&text).context("it is not valid glTF 2.0")?;
    if let Some(name) = root.extensions_required.iter().find(|name| COMPRESSIONS.contains(&name.as_str())) {
        bail!("its meshes are compressed with {name}; export it without compression");
    }
    let ignored = root.extensions_used.iter().filter(|name| !UNDERSTOOD.contains(&name.as_str()));
    notes.extend(ignored.map(|name| format!("the extension {name} is ignored")));
    if !root.animations.is_empty() {
        notes.insert("animations are left out; a program can pose a skin's joints".into());
    }
    Document::new(root, blob, read)
}

fn local_matrix(node: &Node) -> Mat4 {
    let rotation = node.rotation.map_or(Quat::IDENTITY, |rotation| Quat::from_array(rotation.0));
    let [scale, shift] =
        [node.scale.unwrap_or([1.0; 3]), node.translation.unwrap_or_default()].map(Vec3::from);
    let composed = Mat4::from_scale_rotation_translation(scale, rotation, shift);
    node.matrix.as_ref().map_or(composed, Mat4::from_cols_array)
}

/// From linear light.
fn displayed(color: Vec3) -> Vec3 {
    color.max(Vec3::ZERO).powf(1.0 / 2.2)
}

impl Importer<'_> {
    fn place_nodes(&mut self) -> Result<()> {
        let root = &self.document.root;
        ensure!(!root.scenes.is_empty(), "it has no scene");
        let scene = self.document.get("scene", root.scene.unwrap_or(Index::new(0)))?;
        if root.scenes.len() > 1 {
            self.notes.insert("only the default scene is packed".into());
        }
        let joints: BTreeSet<_> = root.skins.iter().flat_map(|skin| &skin.joints).collect();
        ensure!(
            joints.len() < MOST_JOINTS,
            "it has {} joints, and the limit is {}",
            joints.len(),
            MOST_JOINTS - 1
        );
        if !joints.is_empty() {
            // What hangs from no joint hangs from this.
            self.model.joints.push(Joint { name: String::new(), parent: None, rest: Mat4::IDENTITY });
        }
        let top = Placed { matrix: Mat4::IDENTITY, joint: 0 };
        let mut waiting: Vec<_> = scene.nodes.iter().map(|&index| (index, top)).collect();
        while let Some((index, parent)) = waiting.pop() {
            let node = self.document.get("node", index)?;
            let mut placed = Placed { matrix: parent.matrix * local_matrix(node), ..parent };
            if joints.contains(&index) {
                placed.joint = self.model.joints.len() as u16;
                let name = node.name.clone().unwrap_or_else(|| format!("node{index}"));
                self.model.joints.push(Joint { name, parent: Some(parent.joint), rest: placed.matrix });
            }
            let is_new = self.placed.insert(index.value(), placed).is_none();
            ensure!(is_new, "node {index} has two parents, or is its own ancestor");
            waiting.extend(node.children.iter().flatten().map(|&child| (child, placed)));
        }
        Ok(())
    }

    fn node(&mut self, node: &Node, placed: Placed) -> Result<()> {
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
        for (index, primitive) in self.document.get("mesh", mesh)?.primitives.iter().enumerate() {
            self.primitive(primitive, placed, &skin)
                .with_context(|| format!("mesh {mesh}, primitive {index}"))?;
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

    fn primitive(&mut self, primitive: &Primitive, placed: Placed, skin: &[Placed]) -> Result<()> {
        let document = self.document;
        let attribute = |name| document.values(primitive.attributes.get(&Valid(name)).copied());
        let positions = attribute(Semantic::Positions)?;
        let indices: Vec<u32> = match primitive.indices {
            Some(_) => document.values(primitive.indices)?.all.iter().map(|&index| index as u32).collect(),
            None => (0..positions.count() as u32).collect(),
        };
        let later = 2..indices.len();
        let mut faces: Vec<[u32; 3]> = match primitive.mode {
            Valid(Mode::Triangles) => indices.as_chunks().0.to_vec(),
            Valid(Mode::TriangleStrip) => {
                later.map(|n| [n - 2 + n % 2, n - 1 - n % 2, n].map(|n| indices[n])).collect()
            }
            Valid(Mode::TriangleFan) => later.map(|n| [0, n - 1, n].map(|n| indices[n])).collect(),
            _ => {
                self.notes.insert("points and lines are left out".into());
                return Ok(());
            }
        };
        if primitive.targets.is_some() {
            self.notes.insert("morph targets are left out".into());
        }
        if skin.is_empty() && placed.matrix.determinant() < 0.0 {
            faces.iter_mut().for_each(|face| face.reverse());
        }

        let surface = self.surfaces.add(document, primitive.material, &mut self.model, self.notes)?;
        let (normals, colors) = (attribute(Semantic::Normals)?, attribute(Semantic::Colors(0))?);
        let (joints, weights) = (attribute(Semantic::Joints(0))?, attribute(Semantic::Weights(0))?);
        let textures = attribute(Semantic::TexCoords(surface.texture_set))?;
        let vertex = |index| {
            let (matrix, joints, weights) =
                blend(placed, skin, joints.get(index, [0.0; 4]), weights.get(index, [0.0; 4]))?;
            let normal =
                Mat3::from_mat4(matrix).inverse().transpose() * Vec3::from(normals.get(index, [0.0; 3]));
            let color = surface.color * Vec4::from(colors.get(index, [1.0; 4]));
            Ok(Vertex {
                position: (matrix * Vec3::from(positions.get(index, [0.0; 3])).extend(1.0)).truncate(),
                normal: normal.normalize_or_zero(),
                texture: surface.texture_matrix.transform_point2(textures.get(index, [0.0; 2]).into()),
                color: displayed(color.truncate()).extend(if surface.is_opaque { 1.0 } else { color.w }),
                glow: surface.glow,
                joints,
                weights,
            })
        };
        add_mesh(
            &mut self.model,
            (0..positions.count()).map(vertex).collect::<Result<_>>()?,
            faces,
            surface.material,
        )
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
    let (weights, mut matrix, mut numbers) = (weights / weights.element_sum(), Mat4::ZERO, [0; 4]);
    for place in (0..4).filter(|&place| weights[place] > 0.0) {
        let joint = skin
            .get(joints[place] as usize)
            .with_context(|| format!("its skin has no joint {}", joints[place]))?;
        (matrix, numbers[place]) = (matrix + joint.matrix * weights[place], joint.joint);
    }
    Ok((matrix, numbers, weights.into()))
}
