//! Rigid bodies with contacts and joints. `docs/physics.md` describes them. It runs on the console as
//! `guest_gl::physics`, and on the host for its tests.
//!
//! In each step the `world` groups its bodies into `islands`, and skips those at rest. `collide` finds the contacts
//! between `hull`s, spheres and the `terrain`. Each `contact` and each `joint` becomes a few rows of constraints, and
//! the `solver` finds the velocities that meet them.

#![no_std]
#![cfg_attr(target_os = "none", feature(core_float_math))]

extern crate alloc;
#[cfg(not(target_os = "none"))]
extern crate std;

mod body;
mod collide;
mod contact;
mod error;
mod hull;
mod islands;
mod joint;
mod math;
mod shape;
mod solver;
mod terrain;
mod world;

pub use body::{Body, BodyId, State};
pub use error::Error;
pub use joint::Joint;
pub use shape::Shape;
pub use terrain::{Obstacle, Terrain};
pub use world::World;

pub type Point = [f32; 3];
