//! The console as a library.

mod clock;
pub mod gif;
pub mod gs;

pub use clock::Cycles;
