//! A point at which a body touches something, as three rows: one that pushes, and two of friction.

use crate::body::{BodyId, RigidBody};
use crate::collide::Touch;
use crate::math::{Vec3, best, max, sqrt};
use crate::solver::{Constraint, Law, MoverId, Solver};

/// In slops a second.
const LEAST_BOUNCING_SPEED: f32 = 100.0;

pub struct Contact {
    /// `None` for the terrain.
    other: Option<BodyId>,
    /// In the body's own space, from its centre of mass.
    anchor: Vec3,
    normal: Vec3,
    impulses: [f32; 3],
    first_row: usize,
}

/// A body, and what it is tested against.
pub struct Pair<'a> {
    pub body: &'a RigidBody,
    /// `None` for the terrain.
    pub other: Option<(BodyId, &'a RigidBody)>,
    pub movers: [MoverId; 2],
    pub slop: f32,
}

impl Contact {
    /// Adds its rows. It takes over the impulses of the same contact among `old`, which a stack needs to stand.
    pub fn new(pair: &Pair, touch: &Touch, old: &mut [Self], solver: &mut Solver) -> Self {
        let &Pair { body, other, movers, slop } = pair;
        let &Touch { point, normal, gap } = touch;
        let arms = [point - body.centre, other.map_or(Vec3::ZERO, |(_, other)| point - other.centre)];
        let anchor = body.turn.apply_transpose(arms[0]);
        let mut contact =
            Self { other: other.map(|(id, _)| id), anchor, normal, impulses: [0.0; 3], first_row: 0 };
        contact.inherit(old, body.slop());

        // The terrain has the body's own friction and bounce.
        let surface = other.map_or(body, |(_, other)| other);
        let push = Constraint::along(normal, arms, gap, Law::Contact { slop });
        contact.first_row = solver.add_row(movers, push, contact.impulses[0]);
        let friction =
            Law::Friction { contact: contact.first_row, coefficient: sqrt(body.friction * surface.friction) };
        for (tangent, &impulse) in normal.tangents().into_iter().zip(&contact.impulses[1..]) {
            solver.add_row(movers, Constraint::along(tangent, arms, 0.0, friction), impulse);
        }
        let bounce = max(body.bounce, surface.bounce);
        if bounce > 0.0 {
            solver.add_bounce(contact.first_row, bounce, LEAST_BOUNCING_SPEED * slop, slop);
        }
        contact
    }

    fn inherit(&mut self, old: &mut [Self], slop: f32) {
        const FARTHEST_SLOPS: f32 = 20.0;
        const LEAST_COSINE: f32 = 0.95;
        let is_alike = |old: &&mut Self| {
            old.other == self.other && old.impulses[0] > 0.0 && old.normal.dot(self.normal) > LEAST_COSINE
        };
        let nearest = best(old.iter_mut().filter(is_alike), |old| -(old.anchor - self.anchor).square());
        if let Some((old, nearness)) = nearest
            && sqrt(-nearness) < FARTHEST_SLOPS * slop
        {
            // Two triangles of a floor give the same point, and only one of them may have its impulses.
            self.impulses = core::mem::take(&mut old.impulses);
        }
    }

    pub fn keep_impulses(&mut self, solver: &Solver) {
        self.impulses = core::array::from_fn(|row| solver.impulse(self.first_row + row));
    }
}
