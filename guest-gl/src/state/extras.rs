//! What `glEnable` switches beyond OpenGL 1.1.

use bitflags::bitflags;

use crate::types::*;

bitflags! {
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub struct Extras: u16 {
        /// `GL_TEXTURE_2D` of the second unit.
        const SECOND_TEXTURE = 1 << 0;
        const MATRIX_PALETTE = 1 << 1;
        const PRIMITIVE_RESTART = 1 << 2;
        const CUBE_MAP = 1 << 3;
        const EDGE_ANTIALIASING = 1 << 4;
        const DESTINATION_ALPHA_TEST = 1 << 5;
        const ALPHA_CORRECTION = 1 << 6;
        const BLEND_BY_PIXEL = 1 << 7;
        const COLOR_WRAP = 1 << 8;
        const SKIP_EVEN_ROWS = 1 << 9;
        const SKIP_ODD_ROWS = 1 << 10;
        const RESCALE_NORMAL = 1 << 11;
        /// `glLightModel` sets this one.
        const SEPARATE_SPECULAR = 1 << 12;
        const MULTISAMPLE = 1 << 13;
        const VERTEX_PROGRAM = 1 << 14;
    }
}

/// Each switch's name, and the attribute group that saves it.
const NAMES: &[(GLenum, Extras, GLbitfield)] = &[
    (GL_RESCALE_NORMAL, Extras::RESCALE_NORMAL, GL_TRANSFORM_BIT),
    (GL_MULTISAMPLE, Extras::MULTISAMPLE, GL_ENABLE_BIT),
    (GL_MATRIX_PALETTE_OES, Extras::MATRIX_PALETTE, GL_TRANSFORM_BIT),
    (GL_PRIMITIVE_RESTART, Extras::PRIMITIVE_RESTART, GL_TRANSFORM_BIT),
    (GL_TEXTURE_CUBE_MAP_ARB, Extras::CUBE_MAP, GL_TEXTURE_BIT),
    (GL_EDGE_ANTIALIASING_PS2, Extras::EDGE_ANTIALIASING, GL_COLOR_BUFFER_BIT),
    (GL_DESTINATION_ALPHA_TEST_PS2, Extras::DESTINATION_ALPHA_TEST, GL_COLOR_BUFFER_BIT),
    (GL_ALPHA_CORRECTION_PS2, Extras::ALPHA_CORRECTION, GL_COLOR_BUFFER_BIT),
    (GL_BLEND_BY_PIXEL_PS2, Extras::BLEND_BY_PIXEL, GL_COLOR_BUFFER_BIT),
    (GL_COLOR_WRAP_PS2, Extras::COLOR_WRAP, GL_COLOR_BUFFER_BIT),
    (GL_SKIP_EVEN_ROWS_PS2, Extras::SKIP_EVEN_ROWS, GL_COLOR_BUFFER_BIT),
    (GL_SKIP_ODD_ROWS_PS2, Extras::SKIP_ODD_ROWS, GL_COLOR_BUFFER_BIT),
    (GL_VERTEX_PROGRAM_ARB, Extras::VERTEX_PROGRAM, GL_ENABLE_BIT),
];

impl Extras {
    /// For a call that is about texture `unit`.
    pub fn named(name: GLenum, unit: usize) -> Option<Self> {
        if (name, unit) == (GL_TEXTURE_2D, 1) {
            return Some(Self::SECOND_TEXTURE);
        }
        // OpenGL 1.1's own switches, which are the common ones, have lower names.
        NAMES
            .iter()
            .take_while(|_| name >= GL_RESCALE_NORMAL)
            .find(|entry| entry.0 == name)
            .map(|entry| entry.1)
    }

    /// Those that `glPushAttrib(groups)` saves.
    pub fn saved_by(groups: GLbitfield) -> Self {
        let all = NAMES.iter().chain(&[(GL_TEXTURE_2D, Self::SECOND_TEXTURE, GL_TEXTURE_BIT)]);
        let mut saved: Self =
            all.filter(|(.., group)| groups & (group | GL_ENABLE_BIT) != 0).map(|entry| entry.1).collect();
        saved.set(Self::SEPARATE_SPECULAR, groups & GL_LIGHTING_BIT != 0);
        saved
    }
}
