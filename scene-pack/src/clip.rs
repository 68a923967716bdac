//! Cutting polygons with planes.

use glam::Vec4;

use crate::{Triangle, Vertex};

/// The part of a convex polygon that is in front of `plane`. New corners are added to `vertices`.
pub fn keep_front(vertices: &mut Vec<Vertex>, polygon: &[u32], plane: Vec4) -> Vec<u32> {
    let mut kept = Vec::new();
    for (&from, &to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
        let mut ends = [from, to].map(|index| {
            let vertex = vertices[index as usize];
            (vertex, plane.dot(vertex.position.extend(1.0)))
        });
        if ends[0].1 >= 0.0 {
            kept.push(from);
        }
        if ends[0].1 * ends[1].1 < 0.0 {
            // In one order, so that both triangles on an edge get the same point.
            if ends[0].0.position.to_array() > ends[1].0.position.to_array() {
                ends.reverse();
            }
            kept.push(vertices.len() as u32);
            vertices.push(between(&ends[0].0, &ends[1].0, ends[0].1 / (ends[0].1 - ends[1].1)));
        }
    }
    kept
}

fn between(from: &Vertex, to: &Vertex, share: f32) -> Vertex {
    Vertex {
        position: from.position + (to.position - from.position) * share,
        normal: from.normal.lerp(to.normal, share).normalize_or_zero(),
        texture: from.texture.lerp(to.texture, share),
        color: from.color.lerp(to.color, share),
        ..*if share < 0.5 { from } else { to }
    }
}

pub fn fan(polygon: &[u32], material: u32) -> impl Iterator<Item = Triangle> {
    (2..polygon.len())
        .map(move |last| Triangle { corners: [polygon[0], polygon[last - 1], polygon[last]], material })
}
