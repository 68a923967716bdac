//! glTF's morph targets, as offsets of the model's vertices.

use ::gltf::json::Mesh;
use ::gltf::json::mesh::Primitive;
use anyhow::{Result, ensure};
use glam::{Mat3, Mat4, Vec3};

use super::accessor::{Document, Values};
use crate::motion::Offset;

const MOST_TARGETS: usize = 256;
/// Of all meshes together, counting each vertex once for each target.
const MOST_OFFSETS: usize = 8_000_000;

/// How many weights a mesh has.
pub fn target_count(mesh: &Mesh) -> Result<usize> {
    let counts = mesh.primitives.iter().filter_map(|primitive| primitive.targets.as_ref().map(Vec::len));
    let count = counts.max().unwrap_or(0);
    ensure!(count <= MOST_TARGETS, "its mesh has {count} morph targets, and the limit is {MOST_TARGETS}");
    Ok(count)
}

/// One of a primitive's.
struct Target {
    weight: u32,
    positions: Values,
    normals: Values,
}

#[derive(Default)]
pub struct Targets(Vec<Target>);

impl Targets {
    /// `first_weight` is counted in floats. `total` counts the offsets that have been read.
    pub fn read(
        document: &Document,
        primitive: &Primitive,
        first_weight: u32,
        total: &mut usize,
    ) -> Result<Self> {
        let mut targets = Vec::new();
        for (weight, target) in (first_weight..).zip(primitive.targets.iter().flatten()) {
            let positions = document.values(target.positions)?;
            let normals = document.values(target.normals)?;
            *total += positions.count().max(normals.count());
            ensure!(
                *total <= MOST_OFFSETS,
                "it has more than {MOST_OFFSETS} morph offsets, which is the limit"
            );
            targets.push(Target { weight, positions, normals });
        }
        Ok(Self(targets))
    }

    /// What moves the primitive's vertex at `index`, which has `normal` and is placed by `matrix`.
    pub fn offsets(&self, index: usize, normal: Vec3, matrix: Mat4) -> Result<Vec<Offset>> {
        let mut offsets = Vec::new();
        for Target { weight, positions, normals } in &self.0 {
            let position = Vec3::from(positions.get(index, [0.0; 3]));
            let turn = Vec3::from(normals.get(index, [0.0; 3]));
            if position == Vec3::ZERO && turn == Vec3::ZERO {
                continue;
            }
            let position = matrix.transform_vector3(position);
            ensure!(
                position.is_finite(),
                "a morph target moves vertex {index} by what is not a finite number"
            );
            // The vertex's normal is made of unit length, and its offsets shrink with it.
            let for_normals = Mat3::from_mat4(matrix).inverse().transpose();
            let normal = for_normals * turn / (for_normals * normal).length();
            offsets.push(Offset {
                weight: *weight,
                position,
                normal: if normal.is_finite() { normal } else { Vec3::ZERO },
            });
        }
        Ok(offsets)
    }
}
