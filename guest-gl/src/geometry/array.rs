//! One vertex array, and how the EE reads it.

use core::ops::RangeInclusive;

use crate::entry::Lent;
use crate::error::{Error, Result};
use crate::math::{ORIGIN, Vector};
use crate::number::DataType::{self, *};
use crate::number::{Number, with_type};
use crate::types::*;

/// What an array is for. The first six are OpenGL 1.1's, in the order of their names.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Vertex,
    Normal,
    Color,
    Index,
    TexCoord,
    EdgeFlag,
    SecondTexCoord,
    Weight,
    MatrixIndex,
    MorphVertex,
    MorphNormal,
    MorphColor,
    InstancePosition,
    InstanceColor,
}

impl Role {
    pub const STANDARD: usize = Self::EdgeFlag as usize + 1;
    pub const ALL: [Self; 14] = {
        use Role::*;
        [
            Vertex,
            Normal,
            Color,
            Index,
            TexCoord,
            EdgeFlag,
            SecondTexCoord,
            Weight,
            MatrixIndex,
            MorphVertex,
            MorphNormal,
            MorphColor,
            InstancePosition,
            InstanceColor,
        ]
    };

    pub fn named(name: GLenum) -> Result<Self> {
        Ok(match name {
            GL_VERTEX_ARRAY..=GL_EDGE_FLAG_ARRAY => Self::ALL[(name - GL_VERTEX_ARRAY) as usize],
            GL_WEIGHT_ARRAY_OES => Self::Weight,
            GL_MATRIX_INDEX_ARRAY_OES => Self::MatrixIndex,
            GL_MORPH_VERTEX_ARRAY_PS2 => Self::MorphVertex,
            GL_MORPH_NORMAL_ARRAY_PS2 => Self::MorphNormal,
            GL_MORPH_COLOR_ARRAY_PS2 => Self::MorphColor,
            GL_INSTANCE_POSITION_ARRAY_PS2 => Self::InstancePosition,
            GL_INSTANCE_COLOR_ARRAY_PS2 => Self::InstanceColor,
            _ => return Err(Error::InvalidEnum),
        })
    }

    /// The sizes and the types that its elements may have. An array starts with the last size and the first type.
    pub fn shapes(self) -> (RangeInclusive<usize>, &'static [DataType]) {
        const COORDINATES: &[DataType] = &[Float, Short, Int, Double];
        const COLORS: &[DataType] =
            &[Float, UnsignedByte, Byte, Short, UnsignedShort, Int, UnsignedInt, Double];
        match self {
            Self::Vertex => (2..=4, COORDINATES),
            Self::MorphVertex => (2..=3, COORDINATES),
            Self::Normal | Self::MorphNormal => (3..=3, &[Float, Byte, Short, Int, Double]),
            Self::Color | Self::MorphColor => (3..=4, COLORS),
            Self::Index => (1..=1, &[Float]),
            Self::TexCoord => (1..=4, COORDINATES),
            Self::SecondTexCoord => (1..=2, COORDINATES),
            Self::EdgeFlag => (1..=1, &[UnsignedByte]),
            Self::Weight => (1..=4, &[Float, UnsignedByte]),
            Self::MatrixIndex => (1..=4, &[UnsignedByte]),
            Self::InstancePosition => (3..=4, &[Float]),
            Self::InstanceColor => (4..=4, &[UnsignedByte]),
        }
    }

    /// Whether an integer's whole range means 0 to 1, or -1 to 1.
    #[inline]
    pub fn takes_fractions(self) -> bool {
        matches!(self, Self::Normal | Self::Color | Self::MorphNormal | Self::MorphColor | Self::Weight)
    }
}

#[derive(Clone, Copy)]
pub struct Array {
    pub enabled: bool,
    pub size: usize,
    pub kind: DataType,
    /// As given: zero means packed.
    pub stride: usize,
    pub step: usize,
    /// The buffer object that it is in, or zero.
    pub buffer: GLuint,
    /// As given: an offset, if there is a buffer.
    pub pointer: *const u8,
    /// For a buffer, this is found anew before each drawing.
    pub data: Lent,
}

impl Array {
    pub fn new(size: usize, kind: DataType, stride: usize, buffer: GLuint, data: Lent) -> Self {
        let step = if stride == 0 { size * kind.bytes() } else { stride };
        Self { enabled: false, size, kind, stride, step, buffer, pointer: data.start, data }
    }

    pub fn reaches(&self, index: usize) -> bool {
        let end = || index.checked_mul(self.step)?.checked_add(self.size * self.kind.bytes());
        !self.enabled || end().is_some_and(|end| end <= self.data.bytes)
    }

    /// Whether it came from C, which gives no length.
    pub fn is_boundless(&self) -> bool {
        !self.enabled || self.data.bytes > isize::MAX as usize
    }

    #[inline(always)]
    pub fn address(&self, index: usize) -> *const u8 {
        self.data.start.wrapping_add(index * self.step)
    }

    /// An element that the array [`reaches`](Self::reaches).
    #[inline(always)]
    pub fn element(&self, index: usize, as_fractions: bool) -> Vector {
        let start = self.address(index);
        if self.kind != Float || !start.cast::<f32>().is_aligned() {
            return self.convert(start, as_fractions);
        }
        let field = |index| {
            // SAFETY: it is inside the memory that the program promised to keep.
            if index < self.size { unsafe { start.cast::<f32>().add(index).read() } } else { ORIGIN[index] }
        };
        [field(0), field(1), field(2), field(3)]
    }

    /// Whether its elements are three floats, which can be loaded as they lie.
    #[inline(always)]
    pub fn has_triples(&self) -> bool {
        self.kind == Float
            && self.size == 3
            && (self.data.start.addr() | self.step).is_multiple_of(size_of::<f32>())
    }

    /// [`Self::element`] for an array that [has triples](Self::has_triples).
    #[inline(always)]
    pub fn triple(&self, index: usize) -> [f32; 3] {
        // SAFETY: it is aligned, and inside the memory that the program promised to keep.
        unsafe { self.address(index).cast::<[f32; 3]>().read() }
    }

    #[inline(never)]
    fn convert(&self, start: *const u8, as_fractions: bool) -> Vector {
        with_type!(self.kind, T => self.read(start, |value: T| if as_fractions { value.fraction() } else { value.float() }))
    }

    #[inline(always)]
    fn read<T>(&self, start: *const u8, convert: impl Fn(T) -> f32) -> Vector {
        // SAFETY: it is inside the memory that the program promised to keep.
        let field = |index| convert(unsafe { start.cast::<T>().add(index).read_unaligned() });
        let padded = |index| if index < self.size { field(index) } else { ORIGIN[index] };
        [padded(0), padded(1), padded(2), padded(3)]
    }
}
