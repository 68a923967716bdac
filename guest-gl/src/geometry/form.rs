//! What the renderer must know of some batches to pick their way through VU1.

use super::{Class, Vertex};
use crate::render::layout::HAS_NO_COLOR;

/// How VU1 makes the vertices from what it is sent.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    /// With whether the positions have targets, and whether the normals have.
    Morph {
        targets: [bool; 2],
        has_colors: bool,
    },
    Skin,
    MorphedSkin {
        targets: [bool; 2],
    },
    Instances {
        vertices: u16,
        are_colored: bool,
    },
    /// With a bit for each attribute that has coefficients, by its place in a vertex. The position's asks for normals.
    Patch {
        attributes: u16,
    },
}

#[derive(Clone, Copy)]
pub struct Form {
    pub class: Class,
    /// The attributes that come from the current values: `HAS_NO_NORMAL` and its kin.
    pub missing: u16,
    pub has_unit_normals: bool,
    pub has_colors_in_range: bool,
    /// Whether each vertex is known to have equal red, green and blue.
    pub has_grey_colors: bool,
    /// Whether flat shading needs colours moved between vertices.
    pub borrows_colors: bool,
    pub has_second_texcoords: bool,
    /// Whether extra attributes are in the places of missing ones, not in twins.
    pub is_compact: bool,
    /// Whether each batch's header holds a sphere round it.
    pub has_spheres: bool,
    /// For the vertices and for their twins, a bit for each place that holds integers.
    pub integers: [u16; 2],
    /// What takes their normals, if those are integers, to fractions.
    pub normal_scales: [f32; 2],
    pub shape: Option<Shape>,
}

impl Form {
    /// Floats, of which nothing is known.
    pub const fn plain(class: Class, missing: u16) -> Self {
        Self {
            class,
            missing,
            has_unit_normals: false,
            has_colors_in_range: false,
            has_grey_colors: false,
            borrows_colors: false,
            has_second_texcoords: false,
            is_compact: false,
            has_spheres: false,
            integers: [0; 2],
            normal_scales: [0.0; 2],
            shape: None,
        }
    }

    /// Whether all are known to be grey, if those with no colour take that of `current`.
    pub fn has_grey_vertices(&self, current: &Vertex) -> bool {
        if self.missing & HAS_NO_COLOR == 0 { self.has_grey_colors } else { current.is_grey() }
    }
}
