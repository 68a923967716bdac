//! How a scene is posed: its joints' matrices, and its morphed vertices.

use alloc::vec::Vec;

use scene_format::animation::{Morph, Motion, Property, joint_matrix, morph_weight};
use scene_format::{Common, Mesh, NONE, Piece, Point};

use super::file::{self, LoadError};
use super::pieces::Pieces;
use crate::math::Matrix;
use crate::memory;

pub struct Pose {
    /// For each joint, how the program has moved it, in its own space.
    pub moves: Vec<Matrix>,
    /// What the animations have set. A scene with no motion has none.
    pub properties: Vec<Property>,
}

/// A mesh's vertices, with its morph targets added.
#[derive(Default)]
pub struct Morphed {
    /// In steps.
    pub positions: Vec<Point>,
    /// Of any length.
    pub normals: Vec<Point>,
}

impl Pose {
    /// The model's own.
    pub fn new(common: &Common, pieces: &Pieces) -> Result<Self, LoadError> {
        let moves =
            memory::filled(Matrix::IDENTITY, common.joints.len()).or(Err(LoadError::OUT_OF_MEMORY))?;
        let Some(motion) = file::motion(common) else { return Ok(Self { moves, properties: Vec::new() }) };
        for resident in pieces.resident() {
            motion.check_piece(&resident.piece()).map_err(file::refused)?;
        }
        let mut properties =
            memory::filled(Property::default(), motion.defaults.len()).or(Err(LoadError::OUT_OF_MEMORY))?;
        motion.blend(&[], &mut properties);
        Ok(Self { moves, properties })
    }

    /// For each joint, the matrix from where its vertices are stored to where they are now.
    pub fn skin(&self, common: &Common) -> Vec<Matrix> {
        if self.properties.is_empty() { self.skin_from_rest(common) } else { self.animated_skin(common) }
    }

    fn skin_from_rest(&self, common: &Common) -> Vec<Matrix> {
        let mut skin: Vec<Matrix> = Vec::with_capacity(self.moves.len());
        for (joint, own) in common.joints.iter().zip(&self.moves) {
            let parent =
                if joint.parent == NONE { Matrix::IDENTITY } else { skin[usize::from(joint.parent)] };
            let moved = || &(&(&parent * &Matrix(joint.rest)) * own) * &Matrix(joint.inverse);
            skin.push(if *own == Matrix::IDENTITY { parent } else { moved() });
        }
        skin
    }

    fn animated_skin(&self, common: &Common) -> Vec<Matrix> {
        let mut matrices: Vec<Matrix> = Vec::with_capacity(self.moves.len());
        for (index, (joint, own)) in common.joints.iter().zip(&self.moves).enumerate() {
            let mut matrix = Matrix(joint_matrix(&self.properties, index));
            if *own != Matrix::IDENTITY {
                matrix = &matrix * own;
            }
            if joint.parent != NONE {
                matrix = &matrices[usize::from(joint.parent)] * &matrix;
            }
            matrices.push(matrix);
        }
        for (matrix, joint) in matrices.iter_mut().zip(common.joints) {
            *matrix = &*matrix * &Matrix(joint.inverse);
        }
        matrices
    }

    /// Whether any of its targets has a weight.
    pub fn changes(&self, motion: &Motion, morph: &Morph) -> bool {
        motion.targets_of(morph).iter().any(|target| morph_weight(&self.properties, target) != 0.0)
    }

    /// VU1 blends towards one target only, and a mesh may have many at work. So the EE adds them up.
    pub fn morph(&self, motion: &Motion, morph: &Morph, (piece, mesh): (&Piece, &Mesh), into: &mut Morphed) {
        let first = mesh.first_vertex as usize;
        let count = morph.vertices as usize;
        let vertices = piece.vertices.iter().skip(first).take(count);
        let normals = piece.normals.iter().skip(first).take(count);
        into.positions.clear();
        into.positions.extend(vertices.map(|vertex| floats(vertex.position)));
        into.normals.clear();
        into.normals.extend(normals.map(|&[x, y, z, _]| floats([x, y, z])));
        for target in motion.targets_of(morph) {
            let weight = morph_weight(&self.properties, target);
            if weight == 0.0 {
                continue;
            }
            for offset in motion.offsets_of(target) {
                if let Some(position) = into.positions.get_mut(usize::from(offset.vertex)) {
                    add(position, offset.position, weight);
                }
                if let Some(normal) = into.normals.get_mut(usize::from(offset.vertex)) {
                    add(normal, floats(offset.normal), weight);
                }
            }
        }
    }
}

#[inline]
fn floats<T: Into<f32>>([x, y, z]: [T; 3]) -> Point {
    [x.into(), y.into(), z.into()]
}

#[inline]
fn add(sum: &mut Point, [x, y, z]: Point, weight: f32) {
    *sum = [sum[0] + x * weight, sum[1] + y * weight, sum[2] + z * weight];
}
