//! A scene as something for rigid bodies to collide with.

use rigid_body::{Obstacle, Point, Terrain};

use super::{Scene, file};

/// A level's solids, or else the triangles that [`Scene::cast_ray`] would meet.
impl Terrain for Scene {
    fn search(&self, low: Point, high: Point, found: &mut dyn FnMut(Obstacle)) {
        let common = file::common(&self.block);
        if let Some(level) = file::level(&common) {
            return level.solids_in(low, high, |volume, sides| {
                found(Obstacle::Solid { low: volume.low, high: volume.high, sides });
            });
        }
        for resident in self.pieces.resident() {
            resident.piece().triangles_in(&common, low, high, |corners| found(Obstacle::Triangle(corners)));
        }
    }
}
