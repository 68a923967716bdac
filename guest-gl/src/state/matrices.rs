//! The three matrix stacks, and the palette for skinning.

use alloc::vec::Vec;

use crate::math::Matrix;
use crate::types::*;

pub const PALETTE_MATRICES: usize = 32;

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u32)]
pub enum MatrixMode {
    Modelview = GL_MODELVIEW,
    Projection = GL_PROJECTION,
    Texture = GL_TEXTURE,
    Palette = GL_MATRIX_PALETTE_OES,
}

pub struct Stack {
    pub top: Matrix,
    pub below: Vec<Matrix>,
}

pub struct Matrices {
    pub modelview: Stack,
    pub projection: Stack,
    pub texture: Stack,
    /// Nothing can be pushed on these.
    pub palette: Vec<Stack>,
    pub palette_index: usize,
    /// How many of them, from the first, have ever been current.
    pub palette_used: usize,
}

impl Matrices {
    /// Of every stack, counting its top.
    pub const MAX_DEPTH: usize = 32;

    pub fn new() -> Self {
        let stack = || Stack { top: Matrix::IDENTITY, below: Vec::with_capacity(Self::MAX_DEPTH - 1) };
        let palette =
            (0..PALETTE_MATRICES).map(|_| Stack { top: Matrix::IDENTITY, below: Vec::new() }).collect();
        Self {
            modelview: stack(),
            projection: stack(),
            texture: stack(),
            palette,
            palette_index: 0,
            palette_used: 1,
        }
    }

    pub fn stack(&mut self, mode: MatrixMode) -> &mut Stack {
        match mode {
            MatrixMode::Modelview => &mut self.modelview,
            MatrixMode::Projection => &mut self.projection,
            MatrixMode::Texture => &mut self.texture,
            MatrixMode::Palette => &mut self.palette[self.palette_index],
        }
    }
}
