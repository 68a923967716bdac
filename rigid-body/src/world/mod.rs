//! The bodies and the joints, and the calls that change them.

mod step;

use alloc::vec::Vec;

use crate::body::{Body, BodyId, RigidBody, State};
use crate::collide::Collider;
use crate::error::{Error, are_moderate, require};
use crate::joint::{Joint, Link};
use crate::math::{Bounds, Vec3};
use crate::solver::Solver;
use crate::{Point, Terrain};

const MOST_BODIES: usize = 256;
const MOST_JOINTS: usize = 512;
const LONGEST_STEP: f32 = 0.1;

pub struct World {
    gravity: Vec3,
    bodies: Bodies,
    links: Vec<Link>,
    collider: Collider,
    solver: Solver,
}

/// By their numbers, some of which may be free.
#[derive(Default)]
struct Bodies(Vec<Option<RigidBody>>);

impl Bodies {
    fn get(&self, id: BodyId) -> Result<&RigidBody, Error> {
        self.0.get(id.0).and_then(Option::as_ref).ok_or(Error::NO_SUCH_BODY)
    }

    fn get_mut(&mut self, id: BodyId) -> Result<&mut RigidBody, Error> {
        self.0.get_mut(id.0).and_then(Option::as_mut).ok_or(Error::NO_SUCH_BODY)
    }

    fn iter(&self) -> impl Iterator<Item = (BodyId, &RigidBody)> {
        self.0.iter().enumerate().filter_map(|(index, body)| Some((BodyId(index), body.as_ref()?)))
    }

    fn wake_near(&mut self, bounds: &Bounds) {
        const SLOPS: f32 = 4.0;
        let bodies = self.0.iter_mut().flatten();
        bodies
            .filter(|body| body.bounds.grown(SLOPS * body.slop()).overlaps(bounds))
            .for_each(RigidBody::wake);
    }
}

impl World {
    /// `gravity` is in units a second, each second. Any unit of length will do.
    pub fn new(gravity: [f32; 3]) -> Self {
        let (bodies, links, collider, solver) = Default::default();
        Self { gravity: gravity.into(), bodies, links, collider, solver }
    }

    pub fn add_body(&mut self, body: &Body) -> Result<BodyId, Error> {
        let slots = &mut self.bodies.0;
        let index = slots.iter().position(Option::is_none).unwrap_or(slots.len());
        require(index < MOST_BODIES, c"a world has at most 256 bodies")?;
        let body = RigidBody::new(body)?;
        if index == slots.len() {
            slots.push(None);
        }
        slots[index] = Some(body);
        self.disturb(BodyId(index))?;
        Ok(BodyId(index))
    }

    /// Its joints go with it.
    pub fn remove_body(&mut self, id: BodyId) -> Result<(), Error> {
        self.disturb(id)?;
        self.bodies.0[id.0] = None;
        self.links.retain(|link| link.body != id && link.other != Some(id));
        Ok(())
    }

    pub fn add_joint(&mut self, joint: &Joint) -> Result<(), Error> {
        require(self.links.len() < MOST_JOINTS, c"a world has at most 512 joints")?;
        let other = joint.other.map(|other| self.bodies.get(other)).transpose()?;
        self.links.push(Link::new(joint, [Some(self.bodies.get(joint.body)?), other])?);
        self.disturb(joint.body)
    }

    pub fn state(&self, id: BodyId) -> Result<State, Error> {
        self.bodies.get(id).map(RigidBody::state)
    }

    pub fn set_state(&mut self, id: BodyId, state: &State) -> Result<(), Error> {
        let State { position, rotation, velocity, spin } = state;
        let is_moderate = [&position[..], rotation, velocity, spin].into_iter().all(are_moderate);
        require(is_moderate, c"the numbers of a body's state must be within a million")?;
        self.disturb(id)?;
        self.bodies.get_mut(id)?.set_state(state);
        self.disturb(id)
    }

    /// From the body's own space to the world, column by column, as `glMultMatrixf` takes it.
    pub fn matrix(&self, id: BodyId) -> Result<[f32; 16], Error> {
        let body = self.bodies.get(id)?;
        let [a, b, c] = body.turn.0;
        let origin = body.origin();
        Ok([a.x, a.y, a.z, 0.0, b.x, b.y, b.z, 0.0, c.x, c.y, c.z, 0.0, origin.x, origin.y, origin.z, 1.0])
    }

    /// Strikes a body at a point in the world. An impulse is a mass times a velocity.
    pub fn push(&mut self, id: BodyId, impulse: [f32; 3], point: Point) -> Result<(), Error> {
        require(
            are_moderate(&impulse) && are_moderate(&point),
            c"the numbers of a push must be within a million",
        )?;
        let body = self.bodies.get_mut(id)?;
        let impulse = Vec3::from(impulse);
        body.velocity += impulse * body.inverse_mass;
        body.spin += body.inverse_inertia.apply((Vec3::from(point) - body.centre).cross(impulse));
        body.wake();
        Ok(())
    }

    /// Lets up to a tenth of a second pass, and says how many bodies were awake. Steps should be of one length.
    pub fn step(&mut self, seconds: f32, terrain: Option<&dyn Terrain>) -> Result<usize, Error> {
        require(
            (1e-6..=LONGEST_STEP).contains(&seconds),
            c"a step must be from a microsecond to a tenth of a second",
        )?;
        let is_driven = |body: &RigidBody| !body.has_mass() && body.speed() > 0.0;
        let driven: Vec<_> =
            self.bodies.iter().filter(|(_, body)| is_driven(body)).map(|(id, _)| id).collect();
        driven.iter().try_for_each(|&id| self.disturb(id))?;
        if driven.is_empty() && self.bodies.iter().all(|(_, body)| !body.has_mass() || body.could_sleep()) {
            self.bodies.0.iter_mut().flatten().for_each(RigidBody::stop);
            return Ok(0);
        }
        step::run(self, seconds, terrain)
    }

    /// Wakes a body, and all that touches it or is joined to it.
    fn disturb(&mut self, id: BodyId) -> Result<(), Error> {
        let bounds = self.bodies.get(id)?.bounds;
        self.bodies.wake_near(&bounds);
        for link in self.links.iter().filter(|link| link.body == id || link.other == Some(id)) {
            for end in link.other.into_iter().chain([link.body]) {
                self.bodies.get_mut(end)?.wake();
            }
        }
        Ok(())
    }
}
