//! Bakes any number of lights into the vertices' colours. Nothing casts a shadow.

use glam::Vec3;

use crate::{Bounds, Light, Model, Vertex};

const DAYLIGHT: [Light; 3] = [
    Light::Ambient(Vec3::splat(0.42)),
    Light::Sun { towards: Vec3::new(0.36, 0.8, 0.48), color: Vec3::splat(0.62) },
    Light::Sun { towards: Vec3::new(-0.8, 0.0, -0.6), color: Vec3::splat(0.2) },
];

pub fn bake(model: &mut Model) {
    /// Neighbours in the list tend to be near each other, so each run of them is reached by few lamps.
    const RUN: usize = 128;
    let lights = if model.lights.is_empty() { &DAYLIGHT[..] } else { &model.lights };
    for run in model.vertices.chunks_mut(RUN) {
        let Bounds { low, high } = Bounds::round(run.iter().map(|vertex| vertex.position));
        let reaches = |light: &&Light| match **light {
            Light::Lamp { position, range, .. } => position.max(low).min(high).distance(position) < range,
            _ => true,
        };
        let near: Vec<_> = lights.iter().filter(reaches).collect();
        for vertex in run {
            let light: Vec3 = near.iter().map(|light| falling_on(vertex, light)).sum();
            vertex.color *= light.max(Vec3::splat(vertex.glow)).extend(1.0);
        }
    }
}

fn falling_on(vertex: &Vertex, light: &Light) -> Vec3 {
    match *light {
        Light::Ambient(color) => color,
        Light::Sun { towards, color } => color * vertex.normal.dot(towards).max(0.0),
        Light::Lamp { position, color, range } => {
            let offset = position - vertex.position;
            let left = (1.0 - offset.length() / range).max(0.0);
            color * left * left * vertex.normal.dot(offset.normalize_or_zero()).max(0.0)
        }
    }
}
