//! Packed scenes. A file is a common block and then pieces. Each is a header and tables of records, which are
//! found by offset and used where they lie. `docs/scenes.md` describes it.

#![no_std]

#[macro_use]
mod block;
pub mod animation;
mod common;
pub mod hexagons;
pub mod level;
mod mipmaps;
mod piece;
mod ray;
mod records;
mod vector;
mod window;

pub use block::{Error, Quadword};
pub use common::{Common, Set};
pub use mipmaps::Mipmaps;
pub use piece::Piece;
pub use ray::Hit;
pub use records::*;

pub type Point = [f32; 3];
