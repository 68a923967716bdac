//! The OpenGL Utility Toolkit, for a machine with one window and a pad.

mod callbacks;
mod font;
mod main_loop;
mod shapes;
mod window;

pub use callbacks::*;
pub use font::*;
pub use main_loop::*;
pub use shapes::*;
pub use window::*;
