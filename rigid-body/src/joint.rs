//! Joints. One kind does for all: a shared point, a cone that an axis may swing in, and a range of twist about it.

use core::f32::consts::{PI, TAU};

use libm::atan2f;

use crate::Point;
use crate::body::{BodyId, RigidBody};
use crate::error::{Error, are_moderate, require};
use crate::math::{Rotation, Vec3};
use crate::solver::{Constraint, Law, MoverId, Solver};

/// It is given in the world, with the bodies where they are now. Its angles count from there.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Joint {
    pub body: BodyId,
    /// `None` for the world itself. The two do not collide.
    pub other: Option<BodyId>,
    pub anchor: Point,
    pub axis: [f32; 3],
    /// How many degrees the axis may swing. 0 makes a hinge, and 180 a free ball.
    pub swing: f32,
    /// The least and the most degrees that `body` may turn about the axis, by the right hand. -180 and 180 free it.
    pub twist: [f32; 2],
    /// How strongly it resists turning, in shares of its speed a second. 0 swings freely, and 30 suits a rag doll.
    pub damping: f32,
}

/// Three for the anchor, up to two for the swing, and two for the twist.
const ROWS: usize = 7;

/// A joint's hold on one body.
#[derive(Clone, Copy)]
struct End {
    /// In the body's own space, from its centre of mass.
    anchor: Vec3,
    /// Undoes the rotation that the body had when it was joined.
    unturn: Rotation,
}

pub struct Link {
    pub body: BodyId,
    pub other: Option<BodyId>,
    ends: [End; 2],
    axis: Vec3,
    /// In radians.
    swing: f32,
    twist: [f32; 2],
    damping: f32,
    impulses: [f32; ROWS],
    /// In the solver, for this step.
    rows: [Option<usize>; ROWS],
}

/// A body's centre of mass and rotation, or the world's.
fn placement(body: Option<&RigidBody>) -> (Vec3, Rotation) {
    body.map_or((Vec3::ZERO, Rotation::NONE), |body| (body.centre, body.rotation))
}

impl Link {
    pub fn new(joint: &Joint, bodies: [Option<&RigidBody>; 2]) -> Result<Self, Error> {
        let &Joint { body, other, anchor, axis, swing, twist: twist @ [least, most], damping } = joint;
        require(other != Some(body), c"a joint needs two different bodies")?;
        require(
            are_moderate(&anchor) && are_moderate(&axis),
            c"a joint must be within a million units of the origin",
        )?;
        require((0.0..=180.0).contains(&swing), c"a joint's swing must be from 0 to 180 degrees")?;
        require((0.0..=1000.0).contains(&damping), c"a joint's damping must be from 0 to 1,000")?;
        let is_range = -180.0 <= least && least <= most && most <= 180.0;
        require(is_range, c"a joint's twist must be a range within -180 to 180 degrees")?;
        let axis = Vec3::from(axis).direction().ok_or(Error(c"a joint's axis must not be zero"))?;
        let ends = bodies.map(|body| {
            let (centre, rotation) = placement(body);
            End { anchor: rotation.inverse().apply(Vec3::from(anchor) - centre), unturn: rotation.inverse() }
        });
        let twist = twist.map(f32::to_radians);
        Ok(Self {
            body,
            other,
            ends,
            axis,
            swing: swing.to_radians(),
            twist,
            damping,
            impulses: [0.0; ROWS],
            rows: [None; ROWS],
        })
    }

    pub fn joins(&self, a: BodyId, b: BodyId) -> bool {
        (self.body == a && self.other == Some(b)) || (self.body == b && self.other == Some(a))
    }

    pub fn add_rows(&mut self, bodies: [Option<&RigidBody>; 2], movers: [MoverId; 2], solver: &mut Solver) {
        let [spin, other_spin] = bodies.map(|body| body.map_or(Vec3::ZERO, |body| body.spin));
        if let Some(axis) = (spin - other_spin).direction().filter(|_| self.damping > 0.0) {
            solver.add_row(movers, Constraint::about(axis, 0.0, Law::Damper { damping: self.damping }), 0.0);
        }

        let [(centre, rotation), (other_centre, other_rotation)] = bodies.map(placement);
        let arms = [rotation.apply(self.ends[0].anchor), other_rotation.apply(self.ends[1].anchor)];
        let apart = centre + arms[0] - other_centre - arms[1];
        let [x, y, z] =
            Vec3::AXES.map(|axis| Some(Constraint::along(axis, arms, apart.dot(axis), Law::Joint)));

        let turns = [rotation.after(self.ends[0].unturn), other_rotation.after(self.ends[1].unturn)];
        let axes = turns.map(|turn| turn.apply(self.axis));
        let [first_swing, second_swing] = self.swing_constraints(axes, turns[1]);
        let [least_twist, most_twist] = self.twist_constraints(axes, turns);
        // The anchor comes last, since the last rows are met best and a gap shows most.
        let constraints = [first_swing, second_swing, least_twist, most_twist, x, y, z];
        for ((row, constraint), &impulse) in self.rows.iter_mut().zip(constraints).zip(&self.impulses) {
            *row = constraint.map(|constraint| solver.add_row(movers, constraint, impulse));
        }
    }

    fn swing_constraints(
        &self,
        [axis, other_axis]: [Vec3; 2],
        other_turn: Rotation,
    ) -> [Option<Constraint>; 2] {
        let sine = other_axis.cross(axis);
        if self.swing == 0.0 {
            let tangents = self.axis.tangents().map(|tangent| other_turn.apply(tangent));
            return tangents.map(|tangent| Some(Constraint::about(tangent, sine.dot(tangent), Law::Joint)));
        }
        let room = || self.swing - atan2f(sine.length(), axis.dot(other_axis));
        let pivot = sine.direction().filter(|_| self.swing < PI);
        [pivot.map(|pivot| Constraint::about(-pivot, room(), Law::Limit)), None]
    }

    fn twist_constraints(
        &self,
        [axis, other_axis]: [Vec3; 2],
        turns: [Rotation; 2],
    ) -> [Option<Constraint>; 2] {
        /// Twist has no meaning once the axes point opposite ways.
        const LEAST_AGREEMENT: f32 = 0.05;
        let [least, most] = self.twist;
        let agreement = 1.0 + axis.dot(other_axis);
        if most - least >= TAU || agreement < LEAST_AGREEMENT {
            return [None; 2];
        }
        let Rotation { vector, w } = turns[1].inverse().after(turns[0]);
        let angle = 2.0 * atan2f(vector.dot(self.axis) * w.signum(), w.abs());
        // Of the angles that are a whole turn apart, the one nearest the range counts.
        let past_middle = angle - least.midpoint(most);
        let twist = if past_middle.abs() > PI { angle - TAU.copysign(past_middle) } else { angle };
        let pivot = (axis + other_axis) * (1.0 / agreement);
        [
            Some(Constraint::about(pivot, twist - least, Law::Limit)),
            Some(Constraint::about(-pivot, most - twist, Law::Limit)),
        ]
    }

    /// A joint that had no rows, because it slept, keeps those that it had.
    pub fn keep_impulses(&mut self, solver: &Solver) {
        let rows = core::mem::take(&mut self.rows);
        if rows.iter().any(Option::is_some) {
            self.impulses = rows.map(|row| row.map_or(0.0, |row| solver.impulse(row)));
        }
    }
}
