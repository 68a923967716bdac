//! Sets GL's state for each pass of a level, and draws its meshes.

use alloc::vec::Vec;
use core::mem::offset_of;

use guest_rt::dma::Qword;
use scene_format::level::{Factor, Level, Mesh, Pass, PassFlags, Vertex};
use scene_format::{Point, RESTART};

use super::batches::{self, fractions};
use super::effects::{self, TextureMap};
use crate::math::{Matrix, Vector, floor, product, saturate, unit};
use crate::render::Recipe;
use crate::scene::state::{current, load, switch};
use crate::*;

/// By [`Factor`].
const FACTORS: [GLenum; 8] = [
    GL_ZERO,
    GL_ONE,
    GL_SRC_COLOR,
    GL_ONE_MINUS_SRC_COLOR,
    GL_SRC_ALPHA,
    GL_ONE_MINUS_SRC_ALPHA,
    GL_DST_COLOR,
    GL_ONE_MINUS_DST_COLOR,
];

fn blend_factors(pass: &Pass) -> [GLenum; 2] {
    pass.blend.map(|Factor(number)| FACTORS[usize::from(number)])
}

/// Whether the EE must see the vertices: to move them, or because a blend of several GS passes depends on their order.
pub fn needs_arrays(pass: &Pass) -> bool {
    let writes_depth = pass.flags.contains(PassFlags::WRITES_DEPTH);
    let depends_on_order = |recipe: Recipe| recipe.needs_passes() && (recipe.sum.is_some() || writes_depth);
    pass.deformations.count > 0 || Recipe::of(blend_factors(pass).into()).is_some_and(depends_on_order)
}

/// What a frame draws in one pass.
#[derive(Default)]
pub struct Queue {
    /// DMA tags that refer to meshes' batches.
    pub tags: Vec<Qword>,
    /// The numbers of the meshes that have none.
    pub deformed: Vec<u32>,
}

/// A copy of several meshes as one, for a pass that [needs arrays](needs_arrays). A level may have hundreds of flames in
/// view, and a drawing costs more than a flame's vertices do.
#[derive(Default)]
struct Joined {
    vertices: Vec<Vertex>,
    normals: Vec<Point>,
    indices: Vec<u16>,
}

impl Joined {
    /// Few enough to stay in the data cache while they are moved and sent.
    const MOST_VERTICES: usize = 144;

    fn add(&mut self, level: &Level, mesh: &Mesh) {
        let first = self.vertices.len() as u16;
        let indices = mesh.indices.of(level.indices).unwrap_or_default();
        self.indices
            .extend(indices.iter().map(|&index| if index == RESTART { index } else { first + index }));
        self.indices.push(RESTART);
        self.vertices.extend_from_slice(mesh.vertices.of(level.vertices).unwrap_or_default());
        self.normals.extend_from_slice(mesh.normals.of(level.normals).unwrap_or_default());
    }

    fn clear(&mut self) {
        self.vertices.clear();
        self.normals.clear();
        self.indices.clear();
    }
}

pub struct Painter<'a> {
    level: &'a Level<'a>,
    textures: &'a [GLuint],
    seconds: f32,
    view: Matrix,
    eye: Point,
    /// The pass before, whose state is still set.
    last: Option<&'a Pass>,
    last_mode: GLenum,
    has_texture_matrix: bool,
    joined: Joined,
    pub uploads: u32,
}

impl<'a> Painter<'a> {
    /// GL's state has been saved.
    pub fn new(level: &'a Level<'a>, textures: &'a [GLuint], seconds: f32, view: Matrix, eye: Point) -> Self {
        // Fog would be added again by each pass.
        [GL_LIGHTING, GL_FOG, GL_COLOR_MATERIAL].into_iter().for_each(glDisable);
        [GL_ARRAY_BUFFER, GL_ELEMENT_ARRAY_BUFFER].into_iter().for_each(|target| glBindBuffer(target, 0));
        glDepthFunc(GL_LEQUAL);
        glTexScalePS2(1.0, 1.0);
        with_texture_matrix(|| {
            glPushMatrix();
            glLoadIdentity();
        });
        Self {
            level,
            textures,
            seconds,
            view,
            eye,
            last: None,
            last_mode: GL_NONE,
            has_texture_matrix: false,
            joined: Joined::default(),
            uploads: 0,
        }
    }

    pub fn paint(&mut self, pass: &'a Pass, queue: &Queue) {
        self.set_switches(pass);
        self.set_color(pass);
        self.set_texture(pass);
        self.last = Some(pass);
        if !needs_arrays(pass) {
            return batches::draw(pass, &queue.tags);
        }
        let axes = [0, 1, 2].map(|axis| unit(self.view.row(axis)));
        for mesh in queue.deformed.iter().map(|&number| &self.level.meshes[number as usize]) {
            if self.joined.vertices.len() + mesh.vertices.count as usize > Joined::MOST_VERTICES {
                self.draw_joined(pass, &axes);
            }
            self.joined.add(self.level, mesh);
        }
        self.draw_joined(pass, &axes);
    }

    fn set_switches(&self, pass: &Pass) {
        let changed = self.last.map_or(PassFlags::all(), |last| last.flags ^ pass.flags);
        let change = |flag| changed.contains(flag).then_some(pass.flags.contains(flag));
        if let Some(is_sky) = change(PassFlags::SKY) {
            switch(GL_DEPTH_TEST, !is_sky);
            load(&if is_sky { self.sky_view() } else { self.view });
        }
        if let Some(is_two_sided) = change(PassFlags::TWO_SIDED) {
            switch(GL_CULL_FACE, !is_two_sided);
        }
        if let Some(writes) = change(PassFlags::WRITES_DEPTH) {
            glDepthMask(writes.into());
        }
        if changed.intersects(PassFlags::REFLECTS | PassFlags::FOG) {
            let reflects = pass.flags.contains(PassFlags::REFLECTS);
            let mode = if reflects { GL_SPHERE_MAP } else { GL_OBJECT_LINEAR };
            switch(GL_NORMALIZE, reflects);
            for (axis, capability) in [(GL_S, GL_TEXTURE_GEN_S), (GL_T, GL_TEXTURE_GEN_T)] {
                switch(capability, reflects || pass.flags.contains(PassFlags::FOG));
                glTexGeni(axis, GL_TEXTURE_GEN_MODE, mode as GLint);
            }
        }
        if self.last.is_none_or(|last| last.blend != pass.blend) {
            let [source, destination] = blend_factors(pass);
            switch(GL_BLEND, pass.blend != [Factor::ONE, Factor::ZERO]);
            glBlendFunc(source, destination);
        }
        if self.last.is_none_or(|last| last.cutoff != pass.cutoff)
            || changed.contains(PassFlags::INVERTS_CUTOFF)
        {
            let function = if pass.flags.contains(PassFlags::INVERTS_CUTOFF) { GL_LESS } else { GL_GEQUAL };
            switch(GL_ALPHA_TEST, pass.cutoff != 0);
            glAlphaFunc(function, f32::from(pass.cutoff) / 255.0);
        }
    }

    /// It keeps the sky's cube round the eye, and clear of the near plane.
    fn sky_view(&self) -> Matrix {
        const NEAR_PLANES_AWAY: f32 = 4.0;
        let [_, _, slope, offset] = current(GL_PROJECTION_MATRIX).row(2);
        let size = NEAR_PLANES_AWAY * (offset / (slope - 1.0)).abs();
        let mut turn = Matrix::IDENTITY;
        (0..3).for_each(|axis| turn.0[axis] = unit(self.view.0[axis]));
        &turn * &Matrix::scale_and_shift([size; 3], [0.0; 3])
    }

    fn set_color(&mut self, pass: &Pass) {
        let [brightness, opacity] = [&pass.brightness, &pass.opacity].map(|wave| {
            saturate(if wave.amplitude == 0.0 { wave.base } else { effects::height(wave, self.seconds) })
        });
        let color = product(fractions(pass.color), [brightness, brightness, brightness, opacity]);
        glColor4fv(&color);
        // A blend that multiplies by a texture alone can take VU1's fast path.
        let multiplies = pass.blend[0] == Factor::DESTINATION_COLOR;
        let is_white = color == [1.0; 4] && !pass.flags.contains(PassFlags::VERTEX_COLORS);
        let mode = if multiplies && is_white { GL_REPLACE } else { GL_MODULATE };
        if core::mem::replace(&mut self.last_mode, mode) != mode {
            glTexEnvi(GL_TEXTURE_ENV, GL_TEXTURE_ENV_MODE, mode as GLint);
        }
    }

    fn set_texture(&mut self, pass: &Pass) {
        let frames = pass.frames.of(self.level.frames).unwrap_or_default();
        if self.last.is_none_or(|last| (last.frames.count == 0) != frames.is_empty()) {
            switch(GL_TEXTURE_2D, !frames.is_empty());
        }
        if frames.is_empty() {
            return;
        }
        let frame = floor(self.seconds * pass.frame_rate).rem_euclid(frames.len() as i32);
        glBindTexture(GL_TEXTURE_2D, self.textures[usize::from(frames[frame as usize])]);
        let mut block = [0];
        glGetTexParameteriv(GL_TEXTURE_2D, GL_TEXTURE_BLOCK_PS2, &mut block);
        self.uploads += u32::from(block[0] < 0);

        let given = if pass.flags.contains(PassFlags::REFLECTS) {
            TextureMap::UPSIDE_DOWN
        } else {
            TextureMap::IDENTITY
        };
        let motions = pass.motions.of(self.level.effects).unwrap_or_default();
        if let Some(fog) = motions.first().filter(|_| pass.flags.contains(PassFlags::FOG)) {
            let [across, down] = effects::fog_planes(fog, self.eye, unit(self.view.row(2)));
            glTexGenfv(GL_S, GL_OBJECT_PLANE, &across);
            glTexGenfv(GL_T, GL_OBJECT_PLANE, &down);
        }
        let map = motions.iter().fold(given, |map, motion| map.then(motion, self.seconds));
        // An offset keeps VU1's fast path, and a matrix does not.
        let shift = map.as_shift().filter(|_| !pass.flags.contains(PassFlags::REFLECTS));
        let [s, t] = shift.unwrap_or_default();
        glTexOffsetPS2(s, t);
        if shift.is_none() || self.has_texture_matrix {
            with_texture_matrix(|| load(&if shift.is_none() { map.matrix() } else { Matrix::IDENTITY }));
        }
        self.has_texture_matrix = shift.is_none();
    }

    /// The EE moves the vertices, which go as ordinary arrays.
    fn draw_joined(&mut self, pass: &Pass, axes: &[Vector; 3]) {
        const STRIDE: GLsizei = size_of::<Vertex>() as GLsizei;
        let Joined { vertices, normals, indices } = &mut self.joined;
        if vertices.is_empty() {
            return;
        }
        for effect in pass.deformations.of(self.level.effects).unwrap_or_default() {
            effects::deform(effect, self.seconds, axes, vertices, normals);
        }
        let bytes: &[u8] = bytemuck::cast_slice(vertices);
        // SAFETY: the drawing below copies what it reads, and the pointers are set again before any other.
        unsafe {
            glVertexPointer(3, GL_FLOAT, STRIDE, &bytes[offset_of!(Vertex, position)..]);
            glTexCoordPointer(2, GL_FLOAT, STRIDE, &bytes[offset_of!(Vertex, texture)..]);
            glColorPointer(4, GL_UNSIGNED_BYTE, STRIDE, &bytes[offset_of!(Vertex, color)..]);
            glNormalPointer(GL_FLOAT, 0, &normals[..]);
        }
        for (array, flag) in
            [(GL_COLOR_ARRAY, PassFlags::VERTEX_COLORS), (GL_NORMAL_ARRAY, PassFlags::REFLECTS)]
        {
            if pass.flags.contains(flag) { glEnableClientState(array) } else { glDisableClientState(array) }
        }
        glDrawElements(GL_TRIANGLE_STRIP, indices.len() as GLsizei, GL_UNSIGNED_SHORT, &indices[..]);
        self.joined.clear();
    }
}

impl Drop for Painter<'_> {
    fn drop(&mut self) {
        with_texture_matrix(glPopMatrix);
    }
}

fn with_texture_matrix(change: impl FnOnce()) {
    glMatrixMode(GL_TEXTURE);
    change();
    glMatrixMode(GL_MODELVIEW);
}
