//! The numeric types that calls come in, and OpenGL's rules for converting them.

use crate::entry::{Input, Output};
use crate::error::{Error, Result};
use crate::math::{Vector, round};
use crate::types::*;

pub trait Number: Copy + 'static {
    fn float(self) -> f32;
    /// The same with no call, for `glVertex`.
    #[inline(always)]
    fn float_in_line(self) -> f32 {
        self.float()
    }
    /// As a colour or a normal, for which an integer's whole range means 0 to 1, or -1 to 1.
    fn fraction(self) -> f32;
    fn from_float(value: f32) -> Self;
    fn from_fraction(value: f32) -> Self;
    fn from_integer(value: i32) -> Self;
}

macro_rules! numbers {
    (floats $($float:ty: $to_single:path),*; integers $($integer:ty)*) => {
        $(impl Number for $float {
            #[inline]
            fn float(self) -> f32 { self as f32 }
            #[inline(always)]
            fn float_in_line(self) -> f32 { $to_single(self) }
            #[inline]
            fn fraction(self) -> f32 { self as f32 }
            fn from_float(value: f32) -> Self { value.into() }
            fn from_fraction(value: f32) -> Self { value.into() }
            fn from_integer(value: i32) -> Self { value as Self }
        })*
        $(impl Number for $integer {
            #[inline]
            fn float(self) -> f32 { self as f32 }
            #[inline]
            fn fraction(self) -> f32 {
                let half = if Self::MIN == 0 { 0.0 } else { 0.5 };
                (self as f32 + half) / (Self::MAX as f32 + half)
            }
            fn from_float(value: f32) -> Self { round(value) as Self }
            fn from_fraction(value: f32) -> Self {
                if value >= 1.0 { Self::MAX } else { (value * Self::MAX as f32 + 0.5f32.copysign(value)) as Self }
            }
            fn from_integer(value: i32) -> Self { value as Self }
        })*
    };
}

numbers!(floats f32: core::convert::identity, f64: guest_rt::precision::narrow; integers i8 u8 i16 u16 i32 u32);

/// Evaluates `$body` with `$T` standing for the Rust type of a [`DataType`].
macro_rules! with_type {
    ($kind:expr, $T:ident => $body:expr) => {
        $crate::number::with_type!($kind, $T => $body; Byte i8, UnsignedByte u8, Short i16, UnsignedShort u16,
            Int i32, UnsignedInt u32, Float f32, Double f64)
    };
    ($kind:expr, $T:ident => $body:expr; $($variant:ident $rust:ty),*) => {
        match $kind {
            $($crate::number::DataType::$variant => {
                type $T = $rust;
                $body
            })*
        }
    };
}
pub(crate) use with_type;

/// The type of the values in a caller's array or picture.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u32)]
pub enum DataType {
    Byte = GL_BYTE,
    UnsignedByte = GL_UNSIGNED_BYTE,
    Short = GL_SHORT,
    UnsignedShort = GL_UNSIGNED_SHORT,
    Int = GL_INT,
    UnsignedInt = GL_UNSIGNED_INT,
    Float = GL_FLOAT,
    Double = GL_DOUBLE,
}

impl DataType {
    pub const ALL: &[Self] = {
        use DataType::*;
        &[Byte, UnsignedByte, Short, UnsignedShort, Int, UnsignedInt, Float, Double]
    };

    /// The type that `name` names, if it is among `allowed`.
    pub fn among(name: GLenum, allowed: &[Self]) -> Result<Self> {
        allowed.iter().copied().find(|&kind| kind as GLenum == name).ok_or(Error::InvalidEnum)
    }

    pub fn bytes(self) -> usize {
        with_type!(self, T => size_of::<T>())
    }
}

/// The first `count` values, the rest being zero.
pub fn floats<T: Number>(values: impl Input<T>, count: usize) -> Result<Vector> {
    Ok(padded(values.first(count)?, [0.0; 4], T::float))
}

/// Four values as a colour.
pub fn color<T: Number>(values: impl Input<T>) -> Result<Vector> {
    Ok(padded(values.first(4)?, [0.0; 4], T::fraction))
}

/// `values`, converted, over the start of `defaults`.
#[inline(always)]
pub fn padded<T: Number>(values: &[T], mut defaults: Vector, convert: impl Fn(T) -> f32) -> Vector {
    defaults.iter_mut().zip(values).for_each(|(place, &value)| *place = convert(value));
    defaults
}

/// The answer to a query, before it takes the type that was asked for.
#[derive(Clone, Copy)]
pub enum Answer<'a> {
    Integer(i32),
    Integers([i32; 4], usize),
    Float(f32),
    Floats(&'a [f32]),
    /// Colours, normals and depths.
    Fractions(&'a [f32]),
}

impl Answer<'_> {
    pub fn name(value: GLenum) -> Self {
        Self::Integer(value as i32)
    }

    pub fn pair(first: i32, second: i32) -> Self {
        Self::Integers([first, second, 0, 0], 2)
    }

    pub fn count(&self) -> usize {
        match self {
            Self::Integer(_) | Self::Float(_) => 1,
            Self::Integers(_, count) => *count,
            Self::Floats(values) | Self::Fractions(values) => values.len(),
        }
    }

    pub fn at<T: Number>(&self, index: usize) -> T {
        match *self {
            Self::Integer(value) => T::from_integer(value),
            Self::Integers(values, _) => T::from_integer(values[index]),
            Self::Float(value) => T::from_float(value),
            Self::Floats(values) => T::from_float(values[index]),
            Self::Fractions(values) => T::from_fraction(values[index]),
        }
    }

    pub fn store<T: Number>(self, mut output: impl Output<T>) -> Result {
        output.first(self.count())?.iter_mut().enumerate().for_each(|(index, place)| *place = self.at(index));
        Ok(())
    }
}
