//! Draws a sorted scene from back to front, with the program's own objects in their places.
//!
//! Each node's triangles lie in its plane, so the order is the far side, the node, and the near side. An object goes
//! down the tree with the walk. Where a plane cuts it, it goes down both sides, and GL clips each part to its side.

use alloc::vec::Vec;

use guest_rt::math::sqrt;
use scene_format::{Mesh, Node, Point, RESTART};

use super::Object;
use super::draw::Walk;
use super::painter::{Item, Painter};
use super::state::{self, load};
use crate::context::query;
use crate::math::{Matrix, ZERO, add, dot, dot3, scaled, sub, unit, with_w};
use crate::render::Dirty;
use crate::state::{Capabilities, MAX_CLIP_PLANES};
use crate::*;

/// A centre and a radius, in a piece's steps.
type Sphere = [f32; 4];
/// A unit normal, and what is added to its product with a place in steps. What is kept is not negative.
type Plane = [f32; 4];

/// Testing a smaller tree against the view costs more than drawing it.
const NODES_WORTH_CULLING: usize = 16;

/// Each can double the number of an object's parts.
const MOST_CUTS: usize = 12;

/// A plane that a part is clipped to.
#[derive(Clone, Copy)]
struct Clip {
    plane: Plane,
    /// Whether the eye is on the other side. What is cut off is then drawn later anyway, so a solid object looks the
    /// same without this plane.
    is_spare: bool,
}

/// As much of an object as is in one cell of the tree.
#[derive(Clone, Copy)]
struct Part {
    object: usize,
    sphere: Sphere,
    clips: [Clip; MAX_CLIP_PLANES],
    clip_count: usize,
    cuts: usize,
}

impl Part {
    fn whole(object: usize, sphere: Sphere) -> Self {
        Self { object, sphere, clips: [Clip { plane: ZERO, is_spare: true }; _], clip_count: 0, cuts: 0 }
    }

    /// What is in front of `plane`. `room` is how many clip planes there are. Where it cannot be cut, its centre decides.
    fn in_front_of(mut self, plane: Plane, [x, y, z]: Point, room: usize) -> Option<Self> {
        let height = dot(plane, with_w(self.sphere, 1.0));
        let radius = self.sphere[3];
        let is_cut = height.abs() < radius && self.cuts < MOST_CUTS;
        if !is_cut || !self.add_clip(Clip { plane, is_spare: dot(plane, [x, y, z, 1.0]) < 0.0 }, room) {
            return (height >= 0.0).then_some(self);
        }
        self.cuts += 1;
        if height < 0.0 {
            // Less than half is left, and fits in a smaller sphere that fewer planes will cut.
            let centre = sub(self.sphere, scaled(plane, height));
            self.sphere = with_w(centre, sqrt(radius * radius - height * height));
        }
        Some(self)
    }

    /// False if the part needs this plane, and all the others too.
    fn add_clip(&mut self, clip: Clip, room: usize) -> bool {
        if self.clip_count < room {
            self.clips[self.clip_count] = clip;
            self.clip_count += 1;
            return true;
        }
        let spare = self.clips[..room].iter_mut().find(|clip| clip.is_spare);
        spare.map(|spare| *spare = clip).is_some() || clip.is_spare
    }
}

fn are_apart(a: Sphere, b: Sphere) -> bool {
    let offset = sub(a, b);
    dot3(offset, offset) >= (a[3] + b[3]) * (a[3] + b[3])
}

/// Of spheres that are apart, one with more of this cannot hide one with less. It is the eye's power with respect to
/// the sphere, less a constant.
fn remoteness(sphere: Sphere, [x, y, z]: Point) -> f32 {
    dot3(sphere, sphere) - 2.0 * dot3(sphere, [x, y, z, 0.0]) - sphere[3] * sphere[3]
}

/// Neighbours in the order that one drawing can take.
struct Run<'a> {
    item: Option<Item<'a>>,
    indices: Vec<u16>,
    triangles: u32,
}

struct Sorter<'a, 'b> {
    walk: &'b Walk<'a>,
    painter: &'b mut Painter<'a>,
    run: Run<'a>,
    /// The numbers of the clip planes that the program has left off.
    free_planes: &'b [usize],
    draw_object: &'b mut dyn FnMut(usize),
}

/// `walks` has the nearest piece first.
pub fn draw<'a>(
    walks: &[Walk<'a>],
    painter: &mut Painter<'a>,
    objects: &[Object],
    draw_object: &mut dyn FnMut(usize),
) {
    let is_free = |&plane: &usize| glIsEnabled(GL_CLIP_PLANE0 + plane as GLenum) == GL_FALSE;
    let free_planes: Vec<_> = (0..MAX_CLIP_PLANES).filter(is_free).collect();
    for walk in walks.iter().rev() {
        let parts = objects.iter().enumerate().filter_map(|(index, object)| {
            let whole = Part::whole(index, walk.in_steps(object));
            let mut borders =
                walks.iter().filter(|other| other.number != walk.number).map(|other| border(walk, other));
            borders.try_fold(whole, |part, border| part.in_front_of(border, walk.eye, free_planes.len()))
        });
        load(&walk.placed.modelview);
        let run = Run { item: None, indices: Vec::new(), triangles: 0 };
        let mut sorter = Sorter { walk, painter, run, free_planes: &free_planes, draw_object };
        sorter.visit(0, walk.placed.piece.nodes.len(), parts.collect());
        sorter.end_run();
    }
}

/// Halfway between two hexagons' centres, and facing the first's.
fn border(walk: &Walk, other: &Walk) -> Plane {
    let [own, others] = [walk, other].map(|one| {
        let [x, y, z] = walk.placed.piece.place_of(walk.subject.common, one.placed.centre);
        [x, y, z, 0.0]
    });
    let normal = unit(sub(own, others));
    with_w(normal, -0.5 * dot3(normal, add(own, others)))
}

impl<'a> Sorter<'a, '_> {
    /// The tree from the node at `index` up to `end`, and the parts that are in its cell.
    fn visit(&mut self, index: usize, end: usize, mut parts: Vec<Part>) {
        let node = &self.walk.placed.piece.nodes[index];
        let is_hidden = end - index >= NODES_WORTH_CULLING && self.walk.is_out_of_view(node.sphere);
        if parts.is_empty() {
            if !is_hidden {
                self.divide(index, end, &[]);
            }
            return;
        }
        if !is_hidden && !node.is_leaf() && parts.iter().any(|part| !are_apart(part.sphere, node.sphere)) {
            return self.divide(index, end, &parts);
        }
        // Nothing here reaches into the tree, so no more planes need cut it.
        let eye = self.walk.eye;
        parts.sort_unstable_by(|a, b| remoteness(b.sphere, eye).total_cmp(&remoteness(a.sphere, eye)));
        let behind =
            parts.partition_point(|part| remoteness(part.sphere, eye) > remoteness(node.sphere, eye));
        self.draw_parts(&parts[..behind]);
        if !is_hidden {
            self.divide(index, end, &[]);
        }
        self.draw_parts(&parts[behind..]);
    }

    fn divide(&mut self, index: usize, end: usize, parts: &[Part]) {
        let node = &self.walk.placed.piece.nodes[index];
        if node.is_leaf() {
            return self.add_meshes(node);
        }
        let [near, far] = node.children_from(index, self.walk.eye);
        self.visit_side(node, far, end, parts);
        self.add_meshes(node);
        self.visit_side(node, near, end, parts);
    }

    fn visit_side(&mut self, parent: &Node, child: usize, end: usize, parts: &[Part]) {
        let back = parent.back as usize;
        let end = if child == back { end } else { back };
        if parts.is_empty() {
            return self.visit(child, end, Vec::new());
        }
        let plane = scaled(parent.plane, if child == back { -1.0 } else { 1.0 });
        let room = self.free_planes.len();
        self.visit(
            child,
            end,
            parts.iter().filter_map(|part| part.in_front_of(plane, self.walk.eye, room)).collect(),
        );
    }

    fn add_meshes(&mut self, node: &Node) {
        let piece = &self.walk.placed.piece;
        for mesh in piece.meshes_of(node) {
            let state = |mesh: &Mesh| (mesh.material, mesh.first_vertex, mesh.texture_step.to_bits());
            if self.run.item.is_none_or(|item| state(item.mesh) != state(mesh)) {
                self.end_run();
                self.run.item = Some(self.walk.item(mesh, piece.nodes[0].sphere));
            }
            // A call of `memcpy` would take longer than so few.
            piece.indices_of(mesh).iter().for_each(|&index| self.run.indices.push(index));
            self.run.indices.push(RESTART);
            self.run.triangles += u32::from(mesh.triangles);
        }
    }

    fn end_run(&mut self) {
        if let Some(item) = self.run.item.take() {
            self.painter.paint_listed(&item, &self.run.indices, core::mem::take(&mut self.run.triangles));
            self.run.indices.clear();
        }
    }

    /// The program draws them, under its own state.
    fn draw_parts(&mut self, parts: &[Part]) {
        let modelview = &self.walk.placed.modelview;
        let is_in_view = |part: &&Part| !self.walk.is_out_of_view(part.sphere);
        let seen: Vec<_> = parts.iter().filter(is_in_view).collect();
        if seen.is_empty() {
            return;
        }
        self.end_run();
        state::restore();
        for part in seen {
            glPushAttrib(GL_TRANSFORM_BIT);
            for (&number, clip) in self.free_planes.iter().zip(&part.clips[..part.clip_count]) {
                clip_to(number, clip.plane, modelview);
            }
            (self.draw_object)(part.object);
            glPopAttrib();
        }
        state::save();
        load(modelview);
        self.painter.forget_state();
    }
}

/// `glClipPlane` would invert the matrix in doubles, which are slow.
fn clip_to(number: usize, [x, y, z, offset]: Plane, modelview: &Matrix) {
    let [a, b, c] = modelview.for_normals();
    let normal = add(add(scaled(a, x), scaled(b, y)), scaled(c, z));
    let in_eye_space = with_w(normal, offset - dot3(normal, modelview.0[3]));
    query(|gl| {
        let state = gl.change(Dirty::PROJECTION | Dirty::SETTINGS);
        state.transform.clip_planes[number] = in_eye_space;
        state.enabled |= Capabilities::CLIP_PLANES.nth(number);
        Ok(())
    });
}
