//! GL's errors, and the checks of arguments that give them.

use alloc::alloc::AllocError;
use alloc::collections::TryReserveError;
use alloc::vec::Vec;

use crate::types::*;

/// What `glGetError` reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum Error {
    InvalidEnum = GL_INVALID_ENUM,
    InvalidValue = GL_INVALID_VALUE,
    InvalidOperation = GL_INVALID_OPERATION,
    StackOverflow = GL_STACK_OVERFLOW,
    StackUnderflow = GL_STACK_UNDERFLOW,
    OutOfMemory = GL_OUT_OF_MEMORY,
    InvalidFramebufferOperation = GL_INVALID_FRAMEBUFFER_OPERATION_EXT,
    // What only a drawing finds that it cannot do. The program sees `GL_INVALID_OPERATION`.
    UnsupportedStencil,
    UnsupportedSecondTexture,
    UnsupportedTexturedBlend,
    UnsupportedWithoutArrays,
}

pub type Result<T = ()> = core::result::Result<T, Error>;

impl From<TryReserveError> for Error {
    fn from(_: TryReserveError) -> Self {
        Self::OutOfMemory
    }
}

impl From<AllocError> for Error {
    fn from(_: AllocError) -> Self {
        Self::OutOfMemory
    }
}

impl Error {
    /// This error, unless `holds`.
    #[inline]
    pub fn unless(self, holds: bool) -> Result {
        if holds { Ok(()) } else { Err(self) }
    }
}

/// `value`, if it is one of `allowed`.
pub fn one_of(value: GLenum, allowed: &[GLenum]) -> Result<GLenum> {
    Error::InvalidEnum.unless(allowed.contains(&value)).map(|()| value)
}

/// The place of `name` among the `count` names from `first`.
pub fn index_from(first: GLenum, count: usize, name: GLenum) -> Result<usize> {
    Some(name.wrapping_sub(first) as usize).filter(|&index| index < count).ok_or(Error::InvalidEnum)
}

/// A count or a size, which must not be negative.
pub fn size(value: GLsizei) -> Result<usize> {
    usize::try_from(value).map_err(|_| Error::InvalidValue)
}

/// The first error since the program last asked, and what it has been told that the machine cannot do.
#[derive(Default)]
pub struct Errors {
    pub first: Option<Error>,
    told: Vec<&'static str>,
}

impl Errors {
    /// Keeps the error of `result`, and gives the default value in its place.
    #[inline]
    pub fn note<T: Default>(&mut self, result: Result<T>) -> T {
        result.unwrap_or_else(|error| {
            self.keep(error);
            T::default()
        })
    }

    #[cold]
    #[inline(never)]
    fn keep(&mut self, error: Error) {
        match error {
            Error::UnsupportedStencil => self.unsupported("this stencil function with these operations"),
            Error::UnsupportedSecondTexture => self.unsupported(
                "a paletted second texture, or modulating by one that is alpha or is only in the GS",
            ),
            Error::UnsupportedTexturedBlend => self.unsupported("this pair of blend factors with a texture"),
            Error::UnsupportedWithoutArrays => self.unsupported(
                "skinning without vertex arrays, or a second texture without coordinates of its own",
            ),
            _ => _ = self.first.get_or_insert(error),
        }
    }

    /// Sets `GL_INVALID_OPERATION`, and names `feature` on the console the first time.
    pub fn unsupported(&mut self, feature: &'static str) {
        self.first.get_or_insert(Error::InvalidOperation);
        if !self.told.contains(&feature) && self.told.try_reserve(1).is_ok() {
            self.told.push(feature);
            guest_rt::println!("GL: {feature} is not supported on the PlayStation 2");
        }
    }
}
