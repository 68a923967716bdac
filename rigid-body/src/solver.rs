//! Finds velocities that meet rows of constraints, by sequential impulses.
//!
//! A step is a few substeps. Each starts from the impulses of the one before, and goes over the rows twice: once
//! with springs that push errors out, and, after moving the bodies, once without, which takes back the speed that
//! the springs added. Errors are tracked to first order, so shapes are not looked at again within a step.

use alloc::vec::Vec;
use core::f32::consts::TAU;

use crate::body::RigidBody;
use crate::math::{Mat3, Vec3, max, min};

const SUBSTEPS: u32 = 4;
/// The share of its spin that a body loses in a second, so that what rolls comes to rest.
const SPIN_DRAG: f32 = 0.1;
/// In slops a second: the fastest that an overlap is undone.
const ESCAPE_SPEED: f32 = 300.0;

/// A body's place in the solver.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct MoverId(usize);

impl MoverId {
    /// Stands for all that cannot move.
    pub const FIXED: Self = Self(0);
}

/// A body during a step.
#[derive(Clone, Copy, Default)]
pub struct Mover {
    pub velocity: Vec3,
    pub spin: Vec3,
    /// Since the step began.
    pub moved: Vec3,
    pub turned: Vec3,
    inverse_mass: f32,
}

/// What a row asks of its error.
#[derive(Clone, Copy)]
pub enum Law {
    /// It is to be 0.
    Joint,
    /// It is not to be negative.
    Limit,
    /// The same, but softer. `slop` is a length too small to matter.
    Contact { slop: f32 },
    /// It is not to change, as far as the impulse of a contact's row allows.
    Friction { contact: usize, coefficient: f32 },
    /// Its rate is to lose this share of itself in a second.
    Damper { damping: f32 },
}

/// One number that two bodies' motion changes.
#[derive(Clone, Copy)]
pub struct Constraint {
    /// What the first body's velocity adds to it. The second's subtracts as much.
    pub linear: Vec3,
    /// What each body's spin adds.
    pub angular: [Vec3; 2],
    /// The number, as the step begins.
    pub error: f32,
    pub law: Law,
}

impl Constraint {
    /// Along `direction`, between points at `arms` from the two centres of mass.
    #[inline]
    pub fn along(direction: Vec3, arms: [Vec3; 2], error: f32, law: Law) -> Self {
        Self { linear: direction, angular: [arms[0].cross(direction), direction.cross(arms[1])], error, law }
    }

    /// On the first body's turn about `axis`, as seen from the second.
    pub fn about(axis: Vec3, error: f32, law: Law) -> Self {
        Self { linear: Vec3::ZERO, angular: [axis, -axis], error, law }
    }
}

struct Row {
    movers: [MoverId; 2],
    constraint: Constraint,
    /// What an impulse of 1 adds to each spin.
    spins: [Vec3; 2],
    /// The impulse that changes the error's rate by 1.
    mass: f32,
    /// Of one substep.
    impulse: f32,
}

/// A damped spring, as it acts on a row in one substep.
#[derive(Clone, Copy)]
struct Spring {
    /// The speed at which it undoes an error of 1.
    rate: f32,
    /// The share of the impulse so far that it lets go of.
    give: f32,
}

impl Spring {
    const RIGID: Self = Self { rate: 0.0, give: 0.0 };

    fn new(cycles_a_substep: f32, damping_ratio: f32, seconds: f32) -> Self {
        let radians = TAU * cycles_a_substep;
        let damped = 2.0 * damping_ratio + radians;
        Self { rate: radians / (damped * seconds), give: 1.0 / (1.0 + radians * damped) }
    }
}

/// For one pass over the rows.
struct Pass {
    is_relaxing: bool,
    joint: Spring,
    contact: Spring,
    substeps_a_second: f32,
}

#[derive(Default)]
pub struct Solver {
    movers: Vec<Mover>,
    inverse_inertias: Vec<Mat3>,
    rows: Vec<Row>,
    /// Rows of contacts, with the speed at which each is to part if it closes to within a gap.
    bounces: Vec<(usize, f32, f32)>,
}

impl Row {
    #[inline]
    fn rate(&self, movers: &[Mover]) -> f32 {
        let [a, b] = [&movers[self.movers[0].0], &movers[self.movers[1].0]];
        let Constraint { linear, angular, .. } = &self.constraint;
        linear.dot(a.velocity - b.velocity) + angular[0].dot(a.spin) + angular[1].dot(b.spin)
    }

    #[inline]
    fn error(&self, movers: &[Mover]) -> f32 {
        let [a, b] = [&movers[self.movers[0].0], &movers[self.movers[1].0]];
        let Constraint { linear, angular, error, .. } = &self.constraint;
        error + linear.dot(a.moved - b.moved) + angular[0].dot(a.turned) + angular[1].dot(b.turned)
    }

    #[inline]
    fn apply(&self, movers: &mut [Mover], impulse: f32) {
        if impulse == 0.0 {
            return;
        }
        let first = &mut movers[self.movers[0].0];
        first.velocity += self.constraint.linear * (impulse * first.inverse_mass);
        first.spin += self.spins[0] * impulse;
        if self.movers[1] != MoverId::FIXED {
            let second = &mut movers[self.movers[1].0];
            second.velocity -= self.constraint.linear * (impulse * second.inverse_mass);
            second.spin += self.spins[1] * impulse;
        }
    }

    /// The whole impulse that would bring its rate to `-bias`, less what the spring gives.
    #[inline]
    fn wanted(&self, movers: &[Mover], bias: f32, spring: Spring) -> f32 {
        (self.impulse - self.mass * (self.rate(movers) + bias)) * (1.0 - spring.give)
    }

    /// The same for a row that only pushes. A gap may close within the substep, but no further.
    #[inline]
    fn wanted_push(
        &self,
        movers: &[Mover],
        pass: &Pass,
        error: f32,
        spring: Spring,
        escape_speed: f32,
    ) -> f32 {
        let (bias, spring) = match error > 0.0 {
            true => (error * pass.substeps_a_second, Spring::RIGID),
            false => (max(error * spring.rate, -escape_speed), spring),
        };
        max(self.wanted(movers, bias, spring), 0.0)
    }
}

impl Solver {
    pub fn clear(&mut self) {
        self.rows.clear();
        self.bounces.clear();
        self.movers.clear();
        self.movers.push(Mover::default());
        self.inverse_inertias.clear();
        self.inverse_inertias.push(Mat3::default());
    }

    pub fn add_mover(&mut self, body: &RigidBody) -> MoverId {
        let &RigidBody { velocity, spin, inverse_mass, inverse_inertia, .. } = body;
        self.movers.push(Mover { velocity, spin, inverse_mass, ..Mover::default() });
        self.inverse_inertias.push(inverse_inertia);
        MoverId(self.movers.len() - 1)
    }

    /// `impulse` is the one that it ended the last step with. Returns the row's number.
    pub fn add_row(
        &mut self,
        movers @ [first, second]: [MoverId; 2],
        constraint: Constraint,
        impulse: f32,
    ) -> usize {
        let Constraint { linear, angular, .. } = constraint;
        let spins = [
            self.inverse_inertias[first.0].apply(angular[0]),
            self.inverse_inertias[second.0].apply(angular[1]),
        ];
        let inverse_mass = self.movers[first.0].inverse_mass + self.movers[second.0].inverse_mass;
        let response = inverse_mass * linear.square() + angular[0].dot(spins[0]) + angular[1].dot(spins[1]);
        let mass = if response > 0.0 { 1.0 / response } else { 0.0 };
        self.rows.push(Row { movers, constraint, spins, mass, impulse });
        self.rows.len() - 1
    }

    /// Makes a contact's row part with `share` of the speed that it closes at, if that is above `least_speed`.
    pub fn add_bounce(&mut self, row: usize, share: f32, least_speed: f32, slop: f32) {
        let speed = -self.rows[row].rate(&self.movers);
        if speed > least_speed {
            self.bounces.push((row, share * speed, slop));
        }
    }

    pub fn mover(&self, id: MoverId) -> &Mover {
        &self.movers[id.0]
    }

    pub fn impulse(&self, row: usize) -> f32 {
        self.rows[row].impulse
    }

    pub fn solve(&mut self, gravity: Vec3, step_seconds: f32) {
        let seconds = step_seconds / SUBSTEPS as f32;
        let substeps_a_second = 1.0 / seconds;
        // Any stiffer, and a tall stack shivers. Contacts are heavily damped, so that bodies that overlap ooze apart.
        let joint = Spring::new(0.25, 2.0, seconds);
        let pushing =
            Pass { is_relaxing: false, joint, contact: Spring::new(0.125, 10.0, seconds), substeps_a_second };
        let relaxing =
            Pass { is_relaxing: true, joint: Spring::RIGID, contact: Spring::RIGID, substeps_a_second };
        for _ in 0..SUBSTEPS {
            for mover in self.movers.iter_mut().filter(|mover| mover.inverse_mass > 0.0) {
                mover.velocity += gravity * seconds;
                mover.spin = mover.spin * (1.0 - SPIN_DRAG * seconds);
            }
            for row in &self.rows {
                row.apply(&mut self.movers, row.impulse);
            }
            self.pass(&pushing);
            for mover in &mut self.movers {
                mover.moved += mover.velocity * seconds;
                mover.turned += mover.spin * seconds;
            }
            self.pass(&relaxing);
        }
        self.bounce();
    }

    #[inline(never)]
    fn pass(&mut self, pass: &Pass) {
        let movers = &mut self.movers[..];
        for index in 0..self.rows.len() {
            let row = &self.rows[index];
            let impulse = match row.constraint.law {
                Law::Joint => row.wanted(movers, row.error(movers) * pass.joint.rate, pass.joint),
                Law::Limit => row.wanted_push(movers, pass, row.error(movers), pass.joint, f32::MAX),
                Law::Contact { slop } => match row.error(movers) {
                    // To slow a body before it arrives would rob it of its bounce.
                    gap if pass.is_relaxing && gap > slop / 2.0 => 0.0,
                    gap => row.wanted_push(movers, pass, gap, pass.contact, ESCAPE_SPEED * slop),
                },
                // Once in a substep is enough for friction, which is most of the rows.
                Law::Friction { .. } | Law::Damper { .. } if !pass.is_relaxing => continue,
                Law::Damper { damping } => {
                    let give = pass.substeps_a_second / (pass.substeps_a_second + damping);
                    row.wanted(movers, 0.0, Spring { rate: 0.0, give })
                }
                Law::Friction { contact, coefficient } => match coefficient * self.rows[contact].impulse {
                    0.0 => 0.0,
                    most => min(max(row.wanted(movers, 0.0, Spring::RIGID), -most), most),
                },
            };
            row.apply(movers, impulse - row.impulse);
            self.rows[index].impulse = impulse;
        }
    }

    /// These impulses are not kept for the next step, where they would throw the bodies again.
    fn bounce(&mut self) {
        self.bounces.retain(|&(row, _, slop)| self.rows[row].error(&self.movers) < slop);
        for &(row, ..) in &self.bounces {
            self.rows[row].impulse = 0.0;
        }
        // The corners of a face that lands flat take several passes to share the blow.
        for _ in 0..2 * SUBSTEPS {
            for &(row, speed, _) in &self.bounces {
                let row = &mut self.rows[row];
                let impulse = max(row.wanted(&self.movers, -speed, Spring::RIGID), 0.0);
                row.apply(&mut self.movers, impulse - row.impulse);
                row.impulse = impulse;
            }
        }
        for &(row, ..) in &self.bounces {
            self.rows[row].impulse = 0.0;
        }
    }
}
