//! The three matrix stacks.

use alloc::vec::Vec;

use crate::math::Matrix;
use crate::types::*;

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u32)]
pub enum MatrixMode {
    Modelview = GL_MODELVIEW,
    Projection = GL_PROJECTION,
    Texture = GL_TEXTURE,
}

pub struct Stack {
    pub top: Matrix,
    pub below: Vec<Matrix>,
}

pub struct Matrices {
    pub modelview: Stack,
    pub projection: Stack,
    pub texture: Stack,
}

impl Matrices {
    /// Of every stack, counting its top.
    pub const MAX_DEPTH: usize = 32;

    pub fn new() -> Self {
        let stack = || Stack { top: Matrix::IDENTITY, below: Vec::with_capacity(Self::MAX_DEPTH - 1) };
        Self { modelview: stack(), projection: stack(), texture: stack() }
    }

    pub fn stack(&mut self, mode: MatrixMode) -> &mut Stack {
        match mode {
            MatrixMode::Modelview => &mut self.modelview,
            MatrixMode::Projection => &mut self.projection,
            MatrixMode::Texture => &mut self.texture,
        }
    }
}
