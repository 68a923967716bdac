//! OpenGL's functions, a file for each chapter.

mod arrays;
mod attributes;
mod enable;
mod evaluators;
mod fragments;
mod get;
mod lighting;
mod lists;
mod matrices;
mod pixel_modes;
mod pixels;
mod rasterization;
mod selection;
mod texture_images;
mod texture_objects;
mod texturing;
mod unsupported;
mod vertices;

pub use arrays::*;
pub use attributes::*;
pub use enable::*;
pub use evaluators::*;
pub use fragments::*;
pub use get::*;
pub use lighting::*;
pub use lists::*;
pub use matrices::*;
pub use pixel_modes::*;
pub use pixels::*;
pub use rasterization::*;
pub use selection::*;
pub use texture_images::*;
pub use texture_objects::*;
pub use texturing::*;
pub use unsupported::*;
pub use vertices::*;
