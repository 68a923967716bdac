//! The OpenGL Utility library: cameras, mipmaps and quadrics.

mod camera;
mod mipmaps;
mod quadrics;
pub(crate) mod surface;

use core::ffi::{CStr, c_char};
use core::ptr;

pub use camera::*;
pub use mipmaps::*;
pub use quadrics::*;

use crate::types::*;

pub fn gluErrorString(error: GLenum) -> Option<&'static CStr> {
    Some(match error {
        GL_NO_ERROR => c"no error",
        GL_INVALID_ENUM | GLU_INVALID_ENUM => c"invalid enumerant",
        GL_INVALID_VALUE | GLU_INVALID_VALUE => c"invalid value",
        GL_INVALID_OPERATION | GLU_INVALID_OPERATION => c"invalid operation",
        GL_STACK_OVERFLOW => c"stack overflow",
        GL_STACK_UNDERFLOW => c"stack underflow",
        GL_OUT_OF_MEMORY | GLU_OUT_OF_MEMORY => c"out of memory",
        _ => return None,
    })
}

pub fn gluGetString(name: GLenum) -> Option<&'static CStr> {
    match name {
        GLU_VERSION => Some(c"1.1 xgkick"),
        GLU_EXTENSIONS => Some(c""),
        _ => None,
    }
}

#[unsafe(export_name = "gluErrorString")]
extern "C" fn error_string_from_c(error: GLenum) -> *const c_char {
    gluErrorString(error).map_or(ptr::null(), CStr::as_ptr)
}

#[unsafe(export_name = "gluGetString")]
extern "C" fn get_string_from_c(name: GLenum) -> *const c_char {
    gluGetString(name).map_or(ptr::null(), CStr::as_ptr)
}
