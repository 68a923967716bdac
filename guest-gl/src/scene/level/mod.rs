//! Draws a level. The meshes of each group that is visible and in view are chosen. Then each pass sets the GS up once,
//! and sends all of its own.

mod batches;
mod choice;
mod effects;
mod painter;

use alloc::vec;
use alloc::vec::Vec;

use scene_format::level::{Group, Level, PassFlags};
use scene_format::{Common, Point};

use self::batches::Compiled;
use self::choice::Choice;
use self::painter::{Painter, Queue};
use super::file::LoadError;
use super::mipmaps::{self, Magnification};
use super::state::{self, current};
use super::{Drawn, Limits};
use crate::math::{Matrix, Vector, with_w};
use crate::render::frustum_planes;
use crate::*;

/// What the library keeps of a level, besides the file.
pub struct LoadedLevel {
    textures: Vec<GLuint>,
    /// What the textures' biases were last set for.
    magnification: Option<Magnification>,
    /// In the order of drawing. DMA reads them, so `drop` waits for it.
    meshes: Vec<Compiled>,
    sky_meshes: Vec<u32>,
    /// For each group, since the meshes' own records would fill the data cache.
    triangles: Vec<u32>,
    choice: Choice,
    /// Kept only for its memory.
    queue: Queue,
    pub seconds: f32,
}

impl LoadedLevel {
    /// It must be dropped before the block that `level` is in.
    pub fn new(level: &Level) -> Result<Self, LoadError> {
        let order = choice::drawing_order(level).or(Err(LoadError::OUT_OF_MEMORY))?;
        let meshes = batches::compile(level, &order).or(Err(LoadError::OUT_OF_MEMORY))?;
        let choice = Choice::new(&order).or(Err(LoadError::OUT_OF_MEMORY))?;
        let mut textures = vec![0; level.textures.len()];
        glGenTextures(textures.len() as GLsizei, &mut textures);
        glPushAttrib(GL_TEXTURE_BIT);
        for (texture, &name) in level.textures.iter().zip(&textures) {
            glBindTexture(GL_TEXTURE_2D, name);
            // SAFETY: DMA reads the scene's block, which is freed after `drop` has waited for it.
            unsafe { mipmaps::define(level.mipmaps_of(texture), &texture.palette) };
            for axis in [GL_TEXTURE_WRAP_S, GL_TEXTURE_WRAP_T] {
                mipmaps::set_parameter(
                    axis,
                    if texture.is_clamped == 0 { GL_REPEAT } else { GL_CLAMP_TO_EDGE },
                );
            }
        }
        glPopAttrib();
        let is_sky = |&mesh: &u32| {
            level.passes[level.meshes[mesh as usize].pass as usize].flags.contains(PassFlags::SKY)
        };
        let triangles_of = |group: &Group| {
            group.meshes.of(level.meshes).and_then(<[_]>::first).map_or(0, |mesh| mesh.triangles)
        };
        Ok(Self {
            textures,
            magnification: None,
            meshes,
            sky_meshes: (0..level.meshes.len() as u32).filter(is_sky).collect(),
            triangles: level.groups.iter().map(triangles_of).collect(),
            choice,
            queue: Queue::default(),
            seconds: 0.0,
        })
    }

    pub fn draw(&mut self, common: &Common, level: &Level, limits: Limits) -> Drawn {
        let view = current(GL_MODELVIEW_MATRIX);
        let eye = state::eye(common, &view);
        let triangles = self.choose(level, eye, &Frustum::new(&view, limits.depth));
        state::save();
        self.bias_textures(level, Magnification::of(&view));
        let mut painter = Painter::new(level, &self.textures, self.seconds, view, eye);
        let mut chosen = self.choice.take().map(|place| &self.meshes[place]).peekable();
        while let Some(pass) = chosen.peek().map(|mesh| mesh.pass) {
            self.queue.tags.clear();
            self.queue.deformed.clear();
            while let Some(mesh) = chosen.next_if(|mesh| mesh.pass == pass) {
                if mesh.batches.is_empty() {
                    self.queue.deformed.push(mesh.number);
                } else {
                    mesh.refer(&mut self.queue.tags);
                }
            }
            painter.paint(&level.passes[pass as usize], &self.queue);
        }
        let uploads = painter.uploads;
        drop(painter);
        state::restore();
        Drawn { triangles, uploads, untextured: 0 }
    }

    /// Chooses the meshes to draw, and says how many triangles their groups have.
    #[inline(never)]
    fn choose(&mut self, level: &Level, eye: Point, frustum: &Frustum) -> u32 {
        let seen = level.groups_seen_from(eye);
        let mut add = |mesh: u32| self.choice.add(mesh);
        let mut shows_sky = false;
        let mut triangles = 0u32;
        for (index, group) in level.groups.iter().enumerate() {
            if seen.is_some_and(|seen| !seen.contains(index)) || frustum.excludes(group) {
                continue;
            }
            let meshes = group.meshes;
            if meshes.count == 0 {
                shows_sky = true;
                continue;
            }
            triangles = triangles.wrapping_add(self.triangles[index]);
            (meshes.first..meshes.first + meshes.count).for_each(&mut add);
        }
        if shows_sky {
            self.sky_meshes.iter().copied().for_each(add);
        }
        triangles
    }

    fn bias_textures(&mut self, level: &Level, magnification: Magnification) {
        if self.magnification.replace(magnification) == Some(magnification) {
            return;
        }
        for (texture, &name) in
            level.textures.iter().zip(&self.textures).filter(|(texture, _)| texture.mipmaps > 0)
        {
            glBindTexture(GL_TEXTURE_2D, name);
            magnification.bias_bound_texture(texture.density);
        }
    }
}

impl Drop for LoadedLevel {
    fn drop(&mut self) {
        glDeleteTextures(self.textures.len() as GLsizei, &self.textures);
        glFinish();
    }
}

/// The four sides of the view and the limit on depth, in the scene's space.
struct Frustum([Vector; 5]);

impl Frustum {
    fn new(view: &Matrix, depth: f32) -> Self {
        let [_, _, left, right, bottom, top] = frustum_planes(&(&current(GL_PROJECTION_MATRIX) * view));
        let depths = view.row(2);
        Self([left, right, bottom, top, with_w(depths, depths[3] + depth)])
    }

    fn excludes(&self, Group { centre, half_size, .. }: &Group) -> bool {
        self.0.iter().any(|plane| {
            let farthest = |axis: usize| plane[axis] * centre[axis] + plane[axis].abs() * half_size[axis];
            farthest(0) + farthest(1) + farthest(2) + plane[3] < 0.0
        })
    }
}
