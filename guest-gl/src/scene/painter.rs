//! Draws a scene's meshes, and sets only the state that differs from one to the next.

use alloc::vec::Vec;
use core::mem::offset_of;

use scene_format::animation::{Morph, Motion};
use scene_format::{Common, Influence, Mesh, NONE, Piece, Point, RESTART, Style, Table, Vertex};

use super::Drawn;
use super::pose::{Morphed, Pose};
use super::state::{light_with, load, switch};
use super::textures::{Ration, Textures};
use crate::context::query;
use crate::geometry::CountedStrips;
use crate::math::{Matrix, Vector, dot3, sub};
use crate::render::Visibility;
use crate::*;

/// For what may be anywhere.
pub const NO_SPHERE: Vector = [0.0, 0.0, 0.0, -1.0];

/// A piece, and where it is.
pub struct Placed<'a> {
    pub piece: Piece<'a>,
    /// Of its hexagon, in the scene's space.
    pub centre: Point,
    pub buffer: GLuint,
    pub is_in_strips: bool,
    /// From its steps to eye space.
    pub modelview: Matrix,
    /// The same for what each joint moves.
    pub joints: Vec<Matrix>,
    /// A sphere in steps, and a colour, for each.
    pub lamps: Vec<[Vector; 2]>,
}

impl Placed<'_> {
    /// None reaches what has [`NO_SPHERE`].
    pub fn lamps_reaching(&self, [x, y, z, radius]: Vector) -> impl Iterator<Item = &[Vector; 2]> + Clone {
        self.lamps.iter().filter(move |&&[lamp, _]| {
            let offset = sub(lamp, [x, y, z, 0.0]);
            let reach = lamp[3] + radius;
            radius >= 0.0 && dot3(offset, offset) < reach * reach
        })
    }
}

/// A mesh to draw.
#[derive(Clone, Copy)]
pub struct Item<'a> {
    pub piece: usize,
    pub mesh: &'a Mesh,
    /// In steps. A mesh that has moved has [`NO_SPHERE`].
    pub sphere: Vector,
    /// If its morph targets change it now.
    pub morph: Option<&'a Morph>,
    pub company: Company,
}

/// Which neighbours of the same material and piece a mesh can share one drawing with.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Company {
    /// It is gathered, or has lamps of its own.
    Alone,
    Clipped,
    Unclipped,
}

impl Item<'_> {
    pub fn can_join(&self, other: &Self) -> bool {
        let state = |Self { piece, mesh, company, .. }: &Self| {
            (*company, *piece, mesh.material, mesh.first_vertex, mesh.texture_step.to_bits())
        };
        self.company != Company::Alone && state(self) == state(other)
    }
}

/// What the mesh before has set.
#[derive(Default)]
struct Last<'a> {
    /// The piece and the first vertex.
    arrays: Option<(usize, u32)>,
    /// The joints, and whether they are in GL's palette.
    joints: Option<(&'a [u16], bool)>,
    material: Option<u16>,
    /// The share of the atlas that the material's region is, or `None` if its texture was rationed.
    region: Option<[f32; 2]>,
    scale: Option<[f32; 2]>,
    lamps: Vec<[Vector; 2]>,
}

/// What a drawing reads.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub common: &'a Common<'a>,
    pub motion: Option<&'a Motion<'a>>,
    pub pose: &'a Pose,
    pub textures: &'a Textures,
    pub pieces: &'a [Placed<'a>],
}

pub struct Painter<'a> {
    subject: Subject<'a>,
    pub ration: Ration,
    pub drawn: Drawn,
    morphed: Morphed,
    last: Last<'a>,
}

impl<'a> Painter<'a> {
    pub fn new(subject: Subject<'a>, ration: Ration) -> Self {
        Self { subject, ration, drawn: Drawn::default(), morphed: Morphed::default(), last: Last::default() }
    }

    /// Draws one mesh, or several that [can join](Item::can_join).
    pub fn paint_together(&mut self, items: &[Item<'a>]) {
        if items[0].company == Company::Alone || !self.paint_in_place(items) {
            items.iter().for_each(|item| self.paint(item));
        }
    }

    /// Says whether GL's state allowed it.
    fn paint_in_place(&mut self, items: &[Item<'a>]) -> bool {
        let first = &items[0];
        self.prepare(first);
        let piece = &self.subject.pieces[first.piece].piece;
        let strips = |item: &Item| CountedStrips::known(piece.indices_of(item.mesh), Some(RESTART.into()));
        let strips: Vec<_> = items.iter().filter_map(strips).collect();
        let visibility =
            if first.company == Company::Unclipped { Visibility::Unclipped } else { Visibility::Clipped };
        let is_drawn = query(|gl| gl.draw_counted(&strips, visibility));
        if is_drawn {
            self.count(items.iter().map(|item| u32::from(item.mesh.triangles)).sum());
        }
        is_drawn
    }

    fn paint(&mut self, item: &Item<'a>) {
        let Item { piece, mesh, .. } = *item;
        self.prepare(item);
        let table = self.subject.pieces[piece].piece.header.indices;
        let start = BufferOffset(table.offset as usize + mesh.indices.first as usize * size_of::<u16>());
        glDrawElements(GL_TRIANGLE_STRIP, mesh.indices.count as GLsizei, GL_UNSIGNED_SHORT, start);
        self.count(mesh.triangles.into());
    }

    /// Draws strips of several meshes that differ from `item`'s only in their indices.
    pub fn paint_listed(&mut self, item: &Item<'a>, indices: &[u16], triangles: u32) {
        self.prepare(item);
        glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, 0);
        glDrawElements(GL_TRIANGLE_STRIP, indices.len() as GLsizei, GL_UNSIGNED_SHORT, indices);
        self.count(triangles);
    }

    /// For when the program has been drawing.
    pub fn forget_state(&mut self) {
        self.last = Last::default();
    }

    fn count(&mut self, triangles: u32) {
        self.drawn.triangles += triangles;
        if self.last.region.is_none() {
            self.drawn.untextured += triangles;
        }
    }

    fn prepare(&mut self, item: &Item<'a>) {
        let Item { piece, mesh, sphere: [x, y, z, radius], morph, .. } = *item;
        let placed = &self.subject.pieces[piece];
        if self.last.arrays.replace((piece, mesh.first_vertex)) != Some((piece, mesh.first_vertex)) {
            set_arrays(placed, mesh.first_vertex as usize);
            self.last.joints = None;
        }
        if let Some((morph, motion)) = morph.zip(self.subject.motion) {
            self.subject.pose.morph(motion, morph, (&placed.piece, mesh), &mut self.morphed);
            set_morphed_arrays(&self.morphed);
            self.last.arrays = None;
        }
        self.set_joints(placed, item);
        if self.last.material.replace(mesh.material) != Some(mesh.material) {
            self.set_material(mesh.material.into());
        }
        let scale = self.last.region.unwrap_or_default().map(|share| share * mesh.texture_step);
        if self.last.scale.replace(scale) != Some(scale) {
            glTexScalePS2(scale[0], scale[1]);
        }
        self.set_lamps(placed, item.sphere);
        glBoundingSpherePS2(x, y, z, radius);
    }

    fn set_joints(&mut self, placed: &Placed<'a>, item: &Item) {
        let joints = item.mesh.palette.of(placed.piece.palettes).unwrap_or_default();
        // One joint's matrix can be the modelview, which spares VU1 the skinning. But morphed vertices are in no
        // buffer, and reach VU1 as they are only with a palette.
        let has_palette = (joints.len() > 1 || item.morph.is_some()) && !placed.piece.influences.is_empty();
        if self.last.joints.replace((joints, has_palette)) == Some((joints, has_palette)) {
            return;
        }
        switch(GL_MATRIX_PALETTE_OES, has_palette);
        if !has_palette {
            return load(
                joints.first().map_or(&placed.modelview, |&joint| &placed.joints[usize::from(joint)]),
            );
        }
        for (place, &joint) in (0..).zip(joints) {
            load(&placed.joints[usize::from(joint)]);
            glCurrentPaletteMatrixOES(place);
            glLoadPaletteFromModelViewMatrixOES();
        }
    }

    fn set_lamps(&mut self, placed: &Placed, sphere: Vector) {
        let near = placed.lamps_reaching(sphere);
        if !near.clone().eq(&self.last.lamps) {
            self.last.lamps = near.copied().collect();
            light_with(&self.last.lamps);
        }
    }

    fn set_material(&mut self, index: usize) {
        let Subject { common, textures, .. } = self.subject;
        let material = &common.materials[index];
        let is_blended = material.style.contains(Style::BLENDED);
        let is_textured = material.atlas != NONE;
        switch(GL_BLEND, is_blended);
        glDepthMask((!is_blended).into());
        switch(GL_CULL_FACE, !material.style.contains(Style::TWO_SIDED));
        switch(GL_ALPHA_TEST, material.cutoff != 0);
        glAlphaFunc(GL_GEQUAL, f32::from(material.cutoff) / 255.0);
        switch(GL_TEXTURE_2D, is_textured);
        self.last.region =
            if is_textured { textures.bind(common, index, &mut self.ration) } else { Some([0.0; 2]) };
    }
}

fn set_arrays(Placed { piece, buffer, .. }: &Placed, first: usize) {
    [GL_ARRAY_BUFFER, GL_ELEMENT_ARRAY_BUFFER].into_iter().for_each(|target| glBindBuffer(target, *buffer));
    let at = |table: Table, stride: GLsizei, field| {
        BufferOffset(table.offset as usize + first * stride as usize + field)
    };
    let [vertex, normal, influence] =
        [size_of::<Vertex>(), size_of::<[i8; 4]>(), size_of::<Influence>()].map(|bytes| bytes as GLsizei);
    let header = piece.header;
    // SAFETY: the arrays are all in the buffer that DMA is lent.
    unsafe {
        glVertexPointer(3, GL_SHORT, vertex, at(header.vertices, vertex, offset_of!(Vertex, position)));
        glTexCoordPointer(2, GL_SHORT, vertex, at(header.vertices, vertex, offset_of!(Vertex, texture)));
        glColorPointer(4, GL_UNSIGNED_BYTE, vertex, at(header.vertices, vertex, offset_of!(Vertex, color)));
        if piece.normals.is_empty() {
            glDisableClientState(GL_NORMAL_ARRAY);
            glDisable(GL_LIGHTING);
        } else {
            glNormalPointer(GL_BYTE, normal, at(header.normals, normal, 0));
            glEnableClientState(GL_NORMAL_ARRAY);
            glEnable(GL_NORMALIZE);
        }
        if !piece.influences.is_empty() {
            let [joints, weights] = [offset_of!(Influence, joints), offset_of!(Influence, weights)];
            glMatrixIndexPointerOES(4, GL_UNSIGNED_BYTE, influence, at(header.influences, influence, joints));
            glWeightPointerOES(4, GL_UNSIGNED_BYTE, influence, at(header.influences, influence, weights));
            [GL_MATRIX_INDEX_ARRAY_OES, GL_WEIGHT_ARRAY_OES].into_iter().for_each(glEnableClientState);
        }
    }
}

fn set_morphed_arrays(Morphed { positions, normals }: &Morphed) {
    glBindBuffer(GL_ARRAY_BUFFER, 0);
    // SAFETY: the one drawing that uses them copies them, and the next sets its own.
    unsafe {
        glVertexPointer(3, GL_FLOAT, 0, positions);
        glNormalPointer(GL_FLOAT, 0, normals);
    }
}
