//! Tests that drive the GS as a program does, through GIF packets and privileged registers.
//!
//! Pixel tests run on the scalar pipeline and again on the SIMD one, and both must give the answer.

mod feedback;
mod meshes;
mod output;
mod pixels;
mod primitives;
mod random;
mod rig;
mod signals;
mod textures;
mod timing;
mod transfers;
mod upright;

pub use random::seeded;
