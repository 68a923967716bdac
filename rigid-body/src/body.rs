//! A body: how the program describes it, and what the world keeps of it.

use alloc::vec::Vec;

use crate::Point;
use crate::collide::Convex;
use crate::contact::Contact;
use crate::error::{Error, are_moderate, require};
use crate::hull::Hull;
use crate::math::{Bounds, Mat3, Rotation, Vec3, max};
use crate::shape::{Shape, Solid};

/// Of a body's radius. All tolerances are multiples of this, so any unit of length will do.
const SLOP: f32 = 0.01;
/// A body rests if it moves fewer slops in a second than this, or more slowly than after so long a fall.
const RESTING_SLOPS: f32 = 5.0;
const RESTING_FALL_SECONDS: f32 = 0.004;
const SECONDS_TO_SLEEP: f32 = 0.5;

/// A body's number in its world. That of a removed body is used again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BodyId(pub usize);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Body<'a> {
    pub shape: Shape<'a>,
    /// Of its own origin. It starts unturned and at rest.
    pub position: Point,
    /// With 0, it keeps the velocity that it is given, and nothing moves it aside.
    pub mass: f32,
    /// Coulomb's coefficient.
    pub friction: f32,
    /// The share of its speed that it keeps off what it hits, from 0 to 1.
    pub bounce: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct State {
    /// Of its own origin.
    pub position: Point,
    /// A quaternion: x, y, z and w.
    pub rotation: [f32; 4],
    /// Of its centre of mass.
    pub velocity: [f32; 3],
    /// An axis in the world, times radians a second.
    pub spin: [f32; 3],
}

pub struct RigidBody {
    solid: Solid,
    pub inverse_mass: f32,
    own_inverse_inertia: Mat3,
    pub friction: f32,
    pub bounce: f32,

    /// Of mass.
    pub centre: Vec3,
    pub rotation: Rotation,
    pub velocity: Vec3,
    pub spin: Vec3,
    seconds_at_rest: f32,
    /// With the terrain, and with some of the bodies that it touches: each pair is kept by one of the two.
    pub contacts: Vec<Contact>,

    // These follow from where it is.
    pub turn: Mat3,
    pub inverse_inertia: Mat3,
    pub bounds: Bounds,
    hull: Option<Hull>,
}

impl RigidBody {
    pub fn new(body: &Body) -> Result<Self, Error> {
        let &Body { shape, position, mass, friction, bounce } = body;
        require(are_moderate(&position), c"a body must be within a million units of the origin")?;
        require(
            mass == 0.0 || (1e-6..=1e6).contains(&mass),
            c"a mass must be 0, or from a millionth to a million",
        )?;
        require((0.0..=100.0).contains(&friction), c"friction must be from 0 to 100")?;
        require((0.0..=1.0).contains(&bounce), c"bounce must be from 0 to 1")?;
        let solid = Solid::new(shape)?;
        let inverse_mass = if mass > 0.0 { 1.0 / mass } else { 0.0 };
        let mut body = Self {
            inverse_mass,
            own_inverse_inertia: Mat3(
                solid.inertia.symmetric_inverse().0.map(|column| column * inverse_mass),
            ),
            friction,
            bounce,
            centre: Vec3::from(position) + solid.centre,
            rotation: Rotation::NONE,
            velocity: Vec3::ZERO,
            spin: Vec3::ZERO,
            seconds_at_rest: 0.0,
            contacts: Vec::new(),
            turn: Mat3::default(),
            inverse_inertia: Mat3::default(),
            bounds: Bounds::EMPTY,
            hull: solid.hull.clone(),
            solid,
        };
        body.place();
        Ok(body)
    }

    fn place(&mut self) {
        let turn = self.rotation.matrix();
        self.turn = turn;
        self.inverse_inertia =
            Mat3::from_columns(|axis| turn.apply(self.own_inverse_inertia.apply(turn.apply_transpose(axis))));
        self.bounds = match self.hull.as_mut().zip(self.solid.hull.as_ref()) {
            Some((hull, own)) => {
                hull.place(own, &turn, self.centre);
                Bounds::round(&hull.vertices)
            }
            None => Bounds::round(&[self.centre]).grown(self.solid.radius),
        };
    }

    pub fn origin(&self) -> Vec3 {
        self.centre - self.turn.apply(self.solid.centre)
    }

    pub fn state(&self) -> State {
        let Rotation { vector: Vec3 { x, y, z }, w } = self.rotation;
        State {
            position: self.origin().into(),
            rotation: [x, y, z, w],
            velocity: self.velocity.into(),
            spin: self.spin.into(),
        }
    }

    pub fn set_state(&mut self, &State { position, rotation: [x, y, z, w], velocity, spin }: &State) {
        self.rotation = Rotation::new(Vec3::new(x, y, z), w);
        self.centre = Vec3::from(position) + self.rotation.apply(self.solid.centre);
        self.velocity = velocity.into();
        self.spin = spin.into();
        self.place();
    }

    /// Ends a step of `seconds`, in which it has moved and turned so far.
    pub fn advance(&mut self, moved: Vec3, turned: Vec3, seconds: f32, gravity: f32) {
        self.centre += moved;
        self.rotation = self.rotation.turned(turned);
        self.place();
        let is_resting = self.speed() < max(RESTING_SLOPS * self.slop(), RESTING_FALL_SECONDS * gravity);
        self.seconds_at_rest = if is_resting { self.seconds_at_rest + seconds } else { 0.0 };
    }

    pub fn convex(&self) -> Convex<'_> {
        match &self.hull {
            Some(hull) => Convex::Hull(hull),
            None => Convex::Sphere { centre: self.centre, radius: self.solid.radius },
        }
    }

    pub fn has_mass(&self) -> bool {
        self.inverse_mass > 0.0
    }

    /// A length too small to matter to it.
    pub fn slop(&self) -> f32 {
        SLOP * self.solid.radius
    }

    /// No point of it is faster.
    pub fn speed(&self) -> f32 {
        self.velocity.length() + self.spin.length() * self.solid.radius
    }

    pub fn could_sleep(&self) -> bool {
        self.seconds_at_rest >= SECONDS_TO_SLEEP
    }

    pub fn stop(&mut self) {
        self.velocity = Vec3::ZERO;
        self.spin = Vec3::ZERO;
    }

    pub fn wake(&mut self) {
        self.seconds_at_rest = 0.0;
    }
}
