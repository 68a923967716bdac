//! Reads models as exporters write them.

mod accessor;
mod gltf;
mod gltf_animations;
mod gltf_json;
mod gltf_materials;
mod gltf_morphs;
mod gltf_nodes;
pub(crate) mod image;
mod mtl;
mod obj;
mod statements;
pub(crate) mod tga;

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Result, bail, ensure};
use glam::Vec3;

use crate::{Model, Motion, Triangle, Vertex};

const MOST_TRIANGLES: usize = 2_000_000;

/// What was left out or changed on the way.
pub type Notes = BTreeSet<String>;

/// Reads a file, which the model names.
type Read<'a> = &'a dyn Fn(&Path) -> Result<Vec<u8>>;

/// `bytes` are the file at `path`. The files that it names are got through `read`. Animations and morph targets
/// are left out.
pub fn import(path: &Path, bytes: &[u8], read: Read, notes: &mut Notes) -> Result<Model> {
    import_any(path, bytes, read, false, notes).map(|(model, _)| model)
}

/// The same with its animations and morph targets. The model's skins are then in the pose in which they were bound.
pub fn import_animated(path: &Path, bytes: &[u8], read: Read, notes: &mut Notes) -> Result<(Model, Motion)> {
    import_any(path, bytes, read, true, notes)
}

fn import_any(
    path: &Path,
    bytes: &[u8],
    read: Read,
    keeps_motion: bool,
    notes: &mut Notes,
) -> Result<(Model, Motion)> {
    let folder = path.parent().unwrap_or(Path::new(""));
    let beside = |name: &Path| read(&folder.join(name));
    match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("gltf" | "glb") => gltf::import(bytes, &beside, keeps_motion, notes),
        Some("obj") => Ok((obj::import(bytes, &beside, notes)?, Motion::default())),
        _ => bail!("only .gltf, .glb and .obj models and Quake 3 maps can be packed; export it as glTF 2.0"),
    }
}

pub(crate) fn check_size(triangles: usize) -> Result<()> {
    ensure!(
        triangles <= MOST_TRIANGLES,
        "it comes to more than {MOST_TRIANGLES} triangles, which is the limit"
    );
    Ok(())
}

/// Adds a mesh whose corners count from its own first vertex. Says which of `vertices` each added one comes from.
fn add_mesh(
    model: &mut Model,
    mut vertices: Vec<Vertex>,
    mut faces: Vec<[u32; 3]>,
    material: usize,
) -> Result<Vec<usize>> {
    check_size((model.triangles.len() + faces.len()).max((model.vertices.len() + vertices.len()) / 3))?;
    if let Some(index) = faces.as_flattened().iter().find(|&&index| index as usize >= vertices.len()) {
        bail!("it uses vertex {index}, but has only {}", vertices.len());
    }
    let is_sound = |vertex: &Vertex| vertex.position.is_finite() && vertex.texture.is_finite();
    if let Some(index) = vertices.iter().position(|vertex| !is_sound(vertex)) {
        bail!("vertex {index} has a position or a texture coordinate that is infinite, or not a number");
    }
    let sources = make_missing_normals(&mut vertices, &mut faces);
    let first = model.vertices.len() as u32;
    let material = material as u32;
    model
        .triangles
        .extend(faces.iter().map(|face| Triangle { corners: face.map(|index| first + index), material }));
    model.vertices.extend(vertices);
    Ok(sources)
}

/// Smooth, but for creases, where a vertex is copied. Says which vertex each one was at first.
fn make_missing_normals(vertices: &mut Vec<Vertex>, faces: &mut [[u32; 3]]) -> Vec<usize> {
    const CREASE_COSINE: f32 = 0.85;
    let facing = |vertices: &[Vertex], face: [u32; 3]| {
        let [a, b, c] = face.map(|index| vertices[index as usize].position);
        (b - a).cross(c - a).normalize_or_zero()
    };
    let lacks: Vec<_> = vertices.iter().map(|vertex| vertex.normal == Vec3::ZERO).collect();
    let mut sources = Vec::from_iter(0..vertices.len());
    let mut sums = vec![Vec3::ZERO; vertices.len()];
    for &face in &*faces {
        face.iter().for_each(|&index| sums[index as usize] += facing(vertices, face));
    }
    for face in faces {
        let flat = facing(vertices, *face);
        for index in face.iter_mut().filter(|index| lacks[**index as usize]) {
            let smooth = sums[*index as usize].normalize_or_zero();
            if smooth.dot(flat) > CREASE_COSINE {
                vertices[*index as usize].normal = smooth;
            } else {
                vertices.push(Vertex { normal: flat, ..vertices[*index as usize] });
                sources.push(*index as usize);
                *index = vertices.len() as u32 - 1;
            }
        }
    }
    sources
}
