//! Rigid bodies and joints, on the EE. `docs/physics.md` describes them, and `GL/physics.h` is the same for C.
//! A [`Scene`](crate::scene::Scene) is a [`Terrain`].

mod c;

pub use rigid_body::{Body, BodyId, Error, Joint, Obstacle, Shape, State, Terrain, World};
