//! Flat surfaces that show only one side, and so cannot be seen from a place that is wholly behind them.

use glam::Vec3;

use super::shader::{Shader, Sides};
use super::surfaces::Shape;
use crate::Bounds;

/// The cosine of the angle by which a flat surface's triangles may differ: under a degree.
const FLATNESS: f32 = 0.9999;

/// The half of space from which a surface shows.
#[derive(Clone, Copy)]
pub struct Front {
    normal: Vec3,
    distance: f32,
}

impl Front {
    /// `None` if it may show from anywhere.
    pub fn of(shape: &Shape, shader: &Shader) -> Option<Self> {
        if shader.shown_sides != Sides::Front || shader.sky.is_some() || !shader.deformations.is_empty() {
            return None;
        }
        let areas = shape.triangles.iter().map(|&triangle| {
            let [a, b, c] = shape.positions(triangle);
            (b - a).cross(c - a)
        });
        let normal = areas.clone().sum::<Vec3>().try_normalize()?;
        let is_flat = areas.filter_map(Vec3::try_normalize).all(|other| other.dot(normal) >= FLATNESS);
        let distance =
            shape.corners.iter().map(|corner| corner.position.dot(normal)).fold(f32::MAX, f32::min);
        is_flat.then_some(Self { normal, distance })
    }

    /// Which of the six directions along the axes is nearest to its normal.
    pub fn way(&self) -> usize {
        let axis = self.normal.abs().max_position();
        2 * axis + usize::from(self.normal[axis] < 0.0)
    }

    /// Whether any of the box is in it.
    pub fn reaches(&self, bounds: &Bounds) -> bool {
        self.normal.dot(bounds.centre()) + self.normal.abs().dot(bounds.size()) / 2.0 > self.distance
    }
}
