//! One step: which bodies are awake, what they touch, and where they go.

use alloc::vec;
use alloc::vec::Vec;

use super::{Bodies, World};
use crate::body::{BodyId, RigidBody};
use crate::collide::{Approach, Convex};
use crate::contact::{Contact, Pair};
use crate::error::Error;
use crate::islands::Islands;
use crate::math::{Bounds, Vec3, min};
use crate::solver::MoverId;
use crate::terrain::{Terrain, hulls_near};

/// What a step knows of a body.
#[derive(Clone, Copy)]
struct Entry {
    /// How far any point of it may move.
    reach: f32,
    /// Round all of that.
    bounds: Bounds,
    has_mass: bool,
    mover: MoverId,
}

struct Step<'a> {
    world: &'a mut World,
    seconds: f32,
    up: Vec3,
    /// By the bodies' numbers.
    entries: Vec<Entry>,
    /// Bodies that may touch, in order. The first of each has mass, and keeps their contacts.
    pairs: Vec<[BodyId; 2]>,
}

/// Says how many bodies were awake.
pub fn run(world: &mut World, seconds: f32, terrain: Option<&dyn Terrain>) -> Result<usize, Error> {
    let up = (-world.gravity).direction().unwrap_or_default();
    let entries = entries(&world.bodies, world.gravity, seconds);
    let mut step = Step { world, seconds, up, entries, pairs: Vec::new() };
    step.find_pairs();
    let awake = step.awake_by_island();
    step.add_movers(&awake)?;
    step.add_joints()?;
    for island in awake.chunk_by(|a, b| a.0 == b.0) {
        step.add_contacts(island, terrain)?;
    }
    step.world.solver.solve(step.world.gravity, seconds);
    step.finish();
    Ok(awake.len())
}

fn entries(bodies: &Bodies, gravity: Vec3, seconds: f32) -> Vec<Entry> {
    /// Keeps the contacts of a body at rest from coming and going.
    const SLOPS: f32 = 4.0;
    const ABSENT: Entry = Entry { reach: 0.0, bounds: Bounds::EMPTY, has_mass: false, mover: MoverId::FIXED };
    let mut entries = vec![ABSENT; bodies.0.len()];
    let fall = gravity.length() * seconds * seconds;
    for (id, body) in bodies.iter() {
        let has_mass = body.has_mass();
        let reach = body.speed() * seconds + if has_mass { fall + SLOPS * body.slop() } else { 0.0 };
        entries[id.0] = Entry { reach, bounds: body.bounds.grown(reach), has_mass, ..ABSENT };
    }
    entries
}

impl Step<'_> {
    fn find_pairs(&mut self) {
        for (first, entry) in self.entries.iter().enumerate().filter(|(_, entry)| entry.has_mass) {
            for (second, other) in self.entries.iter().enumerate() {
                let pair @ [a, b] = [BodyId(first), BodyId(second)];
                if (second < first || !other.has_mass)
                    && entry.bounds.overlaps(&other.bounds)
                    && !self.world.links.iter().any(|link| link.joins(a, b))
                {
                    self.pairs.push(pair);
                }
            }
        }
    }

    /// The bodies to simulate, each after its island's root, and in order of that.
    fn awake_by_island(&self) -> Vec<(BodyId, BodyId)> {
        let mut islands = Islands::new(self.entries.len());
        let joined = self.world.links.iter().filter_map(|link| Some([link.body, link.other?]));
        for [a, b] in self.pairs.iter().copied().chain(joined) {
            if self.entries[a.0].has_mass && self.entries[b.0].has_mass {
                islands.join(a, b);
            }
        }
        let mut is_awake = vec![false; self.entries.len()];
        let mut members = Vec::new();
        for (id, body) in self.world.bodies.iter().filter(|(_, body)| body.has_mass()) {
            let root = islands.root(id);
            is_awake[root.0] |= !body.could_sleep();
            members.push((root, id));
        }
        members.retain(|(root, _)| is_awake[root.0]);
        members.sort_unstable_by_key(|(root, id)| (root.0, id.0));
        members
    }

    fn add_movers(&mut self, awake: &[(BodyId, BodyId)]) -> Result<(), Error> {
        let World { bodies, solver, .. } = &mut *self.world;
        solver.clear();
        for &(_, id) in awake {
            self.entries[id.0].mover = solver.add_mover(bodies.get(id)?);
        }
        for (id, body) in bodies.iter().filter(|(_, body)| !body.has_mass() && body.speed() > 0.0) {
            self.entries[id.0].mover = solver.add_mover(body);
        }
        Ok(())
    }

    fn add_joints(&mut self) -> Result<(), Error> {
        let World { bodies, links, solver, .. } = &mut *self.world;
        for link in links {
            let movers = [Some(link.body), link.other]
                .map(|id| id.map_or(MoverId::FIXED, |id| self.entries[id.0].mover));
            if movers != [MoverId::FIXED; 2] {
                let other = link.other.map(|other| bodies.get(other)).transpose()?;
                link.add_rows([Some(bodies.get(link.body)?), other], movers, solver);
            }
        }
        Ok(())
    }

    /// The terrain is searched once for a whole island.
    fn add_contacts(
        &mut self,
        island: &[(BodyId, BodyId)],
        terrain: Option<&dyn Terrain>,
    ) -> Result<(), Error> {
        let region = island.iter().fold(Bounds::EMPTY, |all, (_, id)| all.union(&self.entries[id.0].bounds));
        let obstacles = terrain.map_or(Vec::new(), |terrain| hulls_near(terrain, &region));
        let World { bodies, collider, solver, .. } = &mut *self.world;
        for &(_, id) in island {
            let mut old = core::mem::take(&mut bodies.get_mut(id)?.contacts);
            let mut contacts = Vec::with_capacity(old.len());
            let body = bodies.get(id)?;
            let entry = &self.entries[id.0];
            let mut meet = |convex: Convex, other: Option<(BodyId, &RigidBody)>| {
                let other_entry = other.map(|(id, _)| &self.entries[id.0]);
                let slop = other.map_or(body.slop(), |(_, other)| min(body.slop(), other.slop()));
                let velocity = body.velocity - other.map_or(Vec3::ZERO, |(_, other)| other.velocity);
                let margin = entry.reach + other_entry.map_or(0.0, |other| other.reach);
                let approach = Approach { motion: velocity * self.seconds, margin, slop, up: self.up };
                let movers = [entry.mover, other_entry.map_or(MoverId::FIXED, |other| other.mover)];
                let pair = Pair { body, other, movers, slop };
                for touch in collider.collide(body.convex(), convex, &approach) {
                    contacts.push(Contact::new(&pair, touch, &mut old, solver));
                }
            };
            for (_, hull) in obstacles.iter().filter(|(bounds, _)| bounds.overlaps(&entry.bounds)) {
                meet(Convex::Hull(hull), None);
            }
            let own_pairs = &self.pairs[self.pairs.partition_point(|pair| pair[0].0 < id.0)..];
            for &[_, other_id] in own_pairs.iter().take_while(|pair| pair[0] == id) {
                let other = bodies.get(other_id)?;
                meet(other.convex(), Some((other_id, other)));
            }
            bodies.get_mut(id)?.contacts = contacts;
        }
        Ok(())
    }

    fn finish(&mut self) {
        let World { bodies, links, solver, gravity, .. } = &mut *self.world;
        links.iter_mut().for_each(|link| link.keep_impulses(solver));
        for (body, entry) in bodies.0.iter_mut().zip(&self.entries) {
            let Some(body) = body else { continue };
            if entry.mover == MoverId::FIXED {
                body.stop();
                continue;
            }
            let mover = solver.mover(entry.mover);
            body.velocity = mover.velocity;
            body.spin = mover.spin;
            body.advance(mover.moved, mover.turned, self.seconds, gravity.length());
            body.contacts.iter_mut().for_each(|contact| contact.keep_impulses(solver));
        }
    }
}
