//! Arguments and results of the C calls that are above GL.

use crate::types::*;

/// An array from C, which may be null.
#[repr(transparent)]
pub struct Items<T>(*const T);

impl<T> Items<T> {
    /// `count` is the one that came with it.
    pub fn get(&self, count: GLsizei) -> &[T] {
        if count <= 0 || self.0.is_null() {
            return &[];
        }
        // SAFETY: only a C caller can make one, and it vouches for so many.
        unsafe { core::slice::from_raw_parts(self.0, count as usize) }
    }
}

/// Says whether there is a value. C may pass null for its place.
pub fn store<T>(value: Option<T>, place: Option<&mut T>) -> GLboolean {
    let has_value = value.is_some();
    if let Some((value, place)) = value.zip(place) {
        *place = value;
    }
    has_value.into()
}
