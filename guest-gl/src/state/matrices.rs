//! The matrix stacks, and the palette for skinning.

use alloc::boxed::Box;
use alloc::vec::Vec;

use crate::error::{Error, Result};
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
    /// Room for those under it, of which `depth` are in use.
    pub below: Option<Box<[Matrix; Matrices::MAX_DEPTH - 1]>>,
    pub depth: usize,
}

impl Stack {
    const WITHOUT_ROOM: Self = Self { top: Matrix::IDENTITY, below: None, depth: 0 };

    #[inline]
    pub fn push(&mut self) -> Result {
        let place = self.below.as_mut().and_then(|below| below.get_mut(self.depth));
        let place = place.ok_or(Error::StackOverflow)?;
        self.depth += 1;
        place.copy_from(&self.top);
        Ok(())
    }

    #[inline]
    pub fn pop(&mut self) -> Result {
        let kept = self.below.as_ref().and_then(|below| below.get(self.depth.wrapping_sub(1)));
        let kept = kept.ok_or(Error::StackUnderflow)?;
        self.depth -= 1;
        self.top.copy_from(kept);
        Ok(())
    }
}

pub struct Matrices {
    pub modelview: Stack,
    pub projection: Stack,
    pub texture: Stack,
    pub second_texture: Stack,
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
        let stack = || Stack { below: Some(Box::new([Matrix::IDENTITY; _])), ..Stack::WITHOUT_ROOM };
        let palette = (0..PALETTE_MATRICES).map(|_| Stack::WITHOUT_ROOM).collect();
        Self {
            modelview: stack(),
            projection: stack(),
            texture: stack(),
            second_texture: stack(),
            palette,
            palette_index: 0,
            palette_used: 1,
        }
    }

    pub fn texture_of(&self, unit: usize) -> &Stack {
        if unit == 0 { &self.texture } else { &self.second_texture }
    }

    #[inline]
    pub fn stack(&mut self, mode: MatrixMode, unit: usize) -> &mut Stack {
        match mode {
            MatrixMode::Modelview => &mut self.modelview,
            MatrixMode::Projection => &mut self.projection,
            MatrixMode::Texture if unit == 0 => &mut self.texture,
            MatrixMode::Texture => &mut self.second_texture,
            MatrixMode::Palette => &mut self.palette[self.palette_index],
        }
    }
}
