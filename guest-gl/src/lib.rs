//! OpenGL 1.1, GLU and GLUT for the PlayStation 2, under their standard names.
//!
//! Each function is also exported to C. Where C takes a pointer, Rust takes a slice, and one that is too short
//! is `GL_INVALID_VALUE`. `docs/gl-functions.md` says how far each function goes.
//!
//! The way of a vertex:
//!
//! - `api` checks each call, and records it in a display list or applies it to `state`;
//! - `geometry` turns every kind of primitive into batches of strips;
//! - `render` reduces the state to GS registers and VU1 constants, and queues those that changed, with the
//!   batches, for DMA;
//! - the microprograms in `vu/` transform, light and clip them, and kick them to the GS.

#![no_std]
#![feature(allocator_api, asm_experimental_arch, offset_of_enum)]
#![allow(non_snake_case, clippy::too_many_arguments, reason = "OpenGL chose the names and the arguments")]

extern crate alloc;

#[macro_use]
mod entry;

mod api;
mod buffer;
pub mod cloth;
mod context;
mod error;
mod foreign;
mod geometry;
mod glu;
mod glut;
mod local;
mod math;
mod memory;
mod number;
pub mod physics;
mod picture;
mod render;
pub mod scene;
mod state;
mod texture;
mod types;
mod vertex_program;
mod vu0;

pub use api::*;
pub use entry::{BufferOffset, Data};
pub use glu::*;
pub use glut::*;
pub use types::*;
pub use vu0::{GLUskinVertexPS2, GLUvectorPS2};
