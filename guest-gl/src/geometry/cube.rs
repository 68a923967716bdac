//! Cube mapping. The GS reads one picture at a time, so triangles are sorted by face, and cut where faces meet.
//! Within a face, its divide by Q does the rest, exactly.

use bytemuck::Zeroable;

use super::{BATCH, Class, Corner, Vertex};
use crate::context::Result;
use crate::math::{Matrix, ORIGIN, Vector, ZERO, add, dot, scaled, sub, with_w};
use crate::render::layout::NO_DRAW;
use crate::render::{Dirty, Renderer, Scene, texgen_mode};
use crate::state::Capabilities;
use crate::texture::CUBE_FACES;
use crate::types::*;
use crate::vu0::{self, GLUvectorPS2 as Aligned};

/// A triangle, and a corner more for each side of a face.
const MOST_CORNERS: usize = 7;

/// A direction's s and t from the middle of `face`, and how far it goes towards that face.
#[inline]
fn on_face(face: usize, [x, y, z, _]: Vector) -> [f32; 3] {
    match face {
        0 => [-z, -y, x],
        1 => [z, -y, -x],
        2 => [x, z, y],
        3 => [x, -z, -y],
        4 => [x, -y, z],
        _ => [-x, -y, -z],
    }
}

#[inline]
fn face_of([x, y, z, _]: Vector) -> usize {
    let (axis, value) = if x.abs() >= y.abs() { (0, x) } else { (1, y) };
    let (axis, value) = if value.abs() >= z.abs() { (axis, value) } else { (2, z) };
    2 * axis + usize::from(value < 0.0)
}

/// The directions in which `batch` looks into the cube.
fn directions(scene: &Scene, batch: &[Vertex]) -> [Aligned; BATCH] {
    let (modelview, generation) = (&scene.matrices.modelview.top, &scene.state.texturing.generation);
    let modes = [0, 1, 2].map(|index| texgen_mode(scene.state, index));
    let [mut sights, mut normals, mut directions] = [[Aligned(ZERO); BATCH]; 3];
    let point = |&Vertex { position: [x, y, z], w, .. }: &Vertex| [x, y, z, w];
    if modes.iter().any(|mode| matches!(mode, Some(GL_NORMAL_MAP_ARB | GL_REFLECTION_MAP_ARB))) {
        let (sights, normals) = (&mut sights[..batch.len()], &mut normals[..batch.len()]);
        for ((sight, normal), vertex @ &Vertex { normal: [x, y, z], .. }) in
            sights.iter_mut().zip(&mut *normals).zip(batch)
        {
            (*sight, *normal) = (Aligned(point(vertex)), Aligned([x, y, z, 0.0]));
        }
        let [a, b, c] = modelview.for_normals();
        vu0::transform(&Matrix([a, b, c, ORIGIN]), normals);
        if scene.state.has(Capabilities::NORMALIZE) {
            vu0::normalize(normals);
        }
        vu0::transform(modelview, sights);
        vu0::normalize(sights);
        vu0::reflect(sights, normals);
    }
    for (axis, mode) in modes.into_iter().enumerate() {
        let plane = match mode {
            Some(GL_EYE_LINEAR) => modelview.pull_back(generation[axis].eye_plane),
            _ => generation[axis].object_plane,
        };
        for (index, (Aligned(direction), vertex)) in directions.iter_mut().zip(batch).enumerate() {
            direction[3] = 1.0;
            direction[axis] = match mode {
                Some(GL_REFLECTION_MAP_ARB) => sights[index].0[axis],
                Some(GL_NORMAL_MAP_ARB) => normals[index].0[axis],
                Some(GL_OBJECT_LINEAR | GL_EYE_LINEAR) => dot(plane, point(vertex)),
                // A vertex keeps q before r.
                _ => vertex.texcoord[[0, 1, 3][axis]],
            };
        }
    }
    vu0::transform(&scene.matrices.texture.top, &mut directions[..batch.len()]);
    directions
}

/// What is left of a convex polygon, whose texture coordinates are directions, where `height` is not negative.
fn cut(polygon: &[Vertex], kept: &mut [Vertex; MOST_CORNERS], height: impl Fn(&Vertex) -> f32) -> usize {
    let (mut count, Some(mut before)) = (0, polygon.last()) else { return 0 };
    let mut keep = |vertex: &Vertex| {
        if let Some(place) = kept.get_mut(count) {
            place.copy_from(vertex);
            count += 1;
        }
    };
    let mut from = height(before);
    for here in polygon {
        let to = height(here);
        if (from < 0.0) != (to < 0.0) {
            // From the inside outwards, so that a neighbour cuts the edge at the same place.
            let (inside, outside, share) =
                if to < 0.0 { (before, here, from / (from - to)) } else { (here, before, to / (to - from)) };
            let [inside, outside]: [&[Vector; 4]; 2] = [inside, outside].map(bytemuck::cast_ref);
            let between: [Vector; 4] =
                core::array::from_fn(|i| add(inside[i], scaled(sub(outside[i], inside[i]), share)));
            keep(&bytemuck::cast(between));
        }
        if to >= 0.0 {
            keep(here);
        }
        (before, from) = (here, to);
    }
    count
}

/// The batch that is gathering for one face.
#[derive(Clone, Copy)]
struct Bucket {
    vertices: [Vertex; BATCH],
    length: usize,
}

impl Bucket {
    #[inline]
    fn push(&mut self, face: usize, vertex: &Vertex, direction: Vector, control: f32) {
        let ([s, t, q], place) = (on_face(face, direction), &mut self.vertices[self.length]);
        place.copy_from(vertex);
        (place.texcoord, place.control) = ([0.5 * (s + q), 0.5 * (t + q), q, 0.0], control);
        self.length += 1;
    }
}

pub struct CubeMapper {
    buckets: [Bucket; CUBE_FACES],
    class: Class,
    /// That the renderer has bound, if it has a cube map.
    face: usize,
}

const HIDDEN: f32 = Vertex::encode(NO_DRAW);

impl CubeMapper {
    pub fn new() -> Self {
        Self {
            buckets: [Bucket { vertices: [Vertex::zeroed(); BATCH], length: 0 }; CUBE_FACES],
            class: Class::Triangles,
            face: 0,
        }
    }

    pub fn flush(&mut self, scene: &Scene, renderer: &mut Renderer) -> Result {
        (0..CUBE_FACES)
            .map(|face| self.make_room(face, BATCH, scene, renderer).map(drop))
            .fold(Ok(()), Result::and)
    }

    /// Draws what a face has gathered, unless `room` more vertices fit. Says whether they did.
    #[inline]
    fn make_room(
        &mut self,
        face: usize,
        room: usize,
        scene: &Scene,
        renderer: &mut Renderer,
    ) -> Result<bool> {
        let bucket = &mut self.buckets[face];
        if bucket.length + room <= BATCH {
            return Ok(true);
        }
        if core::mem::replace(&mut self.face, face) != face {
            renderer.dirty |= Dirty::TEXTURE;
        }
        let batch = &bucket.vertices[..core::mem::take(&mut bucket.length)];
        renderer.draw_batch(&Scene { face, ..*scene }, self.class, batch, &[]).map(|()| false)
    }

    pub fn add(&mut self, scene: &Scene, renderer: &mut Renderer, class: Class, batch: &[Vertex]) -> Result {
        if class != self.class {
            self.flush(scene, renderer)?;
            self.class = class;
        }
        let (directions, corners) = (directions(scene, batch), class.corners());
        let mut faces = [0; BATCH];
        faces
            .iter_mut()
            .zip(&directions[..batch.len()])
            .for_each(|(face, direction)| *face = face_of(direction.0));
        // The vertex before went to this face's bucket, with its own predecessors.
        let mut continued = None;
        for (last, vertex) in batch.iter().enumerate().skip(corners - 1) {
            let (first, face, previous) = (last + 1 - corners, faces[last], continued.take());
            if !vertex.draws() {
                continue;
            }
            if class == Class::Triangles && (faces[first] != face || faces[first + 1] != face) {
                let triangle = core::array::from_fn(|i| Vertex {
                    texcoord: with_w(directions[first + i].0, 0.0),
                    ..batch[first + i]
                });
                self.add_across_faces(scene, renderer, triangle)?;
                continue;
            }
            let continues = self.make_room(face, corners, scene, renderer)? && previous == Some(face);
            for index in if continues { last } else { first }..last {
                self.buckets[face].push(face, &batch[index], directions[index].0, HIDDEN);
            }
            self.buckets[face].push(face, vertex, directions[last].0, vertex.control);
            continued = Some(face);
        }
        Ok(())
    }

    /// For a triangle whose texture coordinates are directions.
    #[inline(never)]
    fn add_across_faces(&mut self, scene: &Scene, renderer: &mut Renderer, triangle: [Vertex; 3]) -> Result {
        let mut polygons = [[Vertex::zeroed(); MOST_CORNERS]; 2];
        for face in 0..CUBE_FACES {
            let heights = |vertex: &Vertex| {
                let [s, t, q] = on_face(face, vertex.texcoord);
                [q - s, q + s, q - t, q + t]
            };
            let outside =
                |vertex| heights(vertex).iter().fold(0, |bits, &height| bits << 1 | u8::from(height < 0.0));
            let [a, b, c] = triangle.each_ref().map(outside);
            if a & b & c != 0 {
                continue;
            }
            let ([mut polygon, mut spare], mut count) = (polygons.each_mut(), triangle.len());
            polygon.iter_mut().zip(&triangle).for_each(|(place, vertex)| place.copy_from(vertex));
            for side in (0..4).filter(|side| (a | b | c) >> (3 - side) & 1 != 0) {
                count = cut(&polygon[..count], spare, |vertex| heights(vertex)[side]);
                core::mem::swap(&mut polygon, &mut spare);
            }
            for third in 2..count {
                self.make_room(face, 3, scene, renderer)?;
                for (corner, control) in [(0, HIDDEN), (third - 1, HIDDEN), (third, triangle[2].control)] {
                    self.buckets[face].push(face, &polygon[corner], polygon[corner].texcoord, control);
                }
            }
        }
        Ok(())
    }
}
