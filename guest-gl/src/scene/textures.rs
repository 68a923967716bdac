//! A scene's atlases as textures, and the rationing of their uploads.

use alloc::vec;
use alloc::vec::Vec;

use scene_format::{Common, MOST_MATERIALS, Material, Mipmaps, Quadword, Run, Section, Style};

use super::mipmaps::{self, Magnification, set_parameter};
use crate::math::Matrix;
use crate::*;

/// Of the texture that has a texel for each material.
const MEANS_SIDE: usize = MOST_MATERIALS.isqrt();
/// The stretches of rail whose atlases are fetched early, most urgent first, counted from the rider's.
const LOOK_AHEAD: [isize; 5] = [0, 1, -1, 2, 3];

pub struct Textures {
    /// One for each atlas, and then the materials' means. An atlas that is not in memory has 0.
    names: Vec<GLuint>,
    /// For each atlas, its texels if they have come with a hexagon.
    streamed: Vec<Option<Vec<Quadword>>>,
    /// The stretch that they were last ranked for, and those that it wants in GS memory.
    wanted: (Option<usize>, Vec<usize>),
    /// Texels to a unit of length, for each material. A scene with no mipmaps has none.
    densities: Vec<f32>,
    magnification: Option<Magnification>,
}

/// How many more uploads a drawing may start.
pub struct Ration(pub u32);

impl Ration {
    /// Whether the bound texture is in GS memory, or may be sent there.
    fn admits_bound_texture(&mut self) -> bool {
        let mut block = [0];
        glGetTexParameteriv(GL_TEXTURE_2D, GL_TEXTURE_BLOCK_PS2, &mut block);
        block[0] >= 0 || self.0.checked_sub(1).map(|left| self.0 = left).is_some()
    }
}

fn bind_new_texture() -> GLuint {
    let mut name = [0];
    glGenTextures(1, &mut name);
    glBindTexture(GL_TEXTURE_2D, name[0]);
    name[0]
}

impl Textures {
    pub fn new(common: &Common) -> Self {
        let mut names = vec![0; common.atlases.len()];
        glPushAttrib(GL_TEXTURE_BIT);
        for (atlas, name) in common.atlases.iter().zip(&mut names) {
            let Some(levels) = common.mipmaps_of(atlas) else { continue };
            *name = bind_new_texture();
            // SAFETY: DMA reads the scene's block, which is freed after `drop` has waited for it.
            unsafe { mipmaps::define(Some(levels), &atlas.palette) };
        }
        let mut means: Vec<_> = common.materials.iter().map(|material| material.mean).collect();
        means.resize(MOST_MATERIALS, [0; 4]);
        names.push(bind_new_texture());
        [GL_TEXTURE_MIN_FILTER, GL_TEXTURE_MAG_FILTER]
            .into_iter()
            .for_each(|filter| set_parameter(filter, GL_NEAREST));
        let side = MEANS_SIDE as GLsizei;
        glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA as GLint, side, side, 0, GL_RGBA, GL_UNSIGNED_BYTE, &means);
        glPopAttrib();
        let densities = common.section(Section::DENSITIES, "densities").unwrap_or_default().to_vec();
        Self {
            names,
            streamed: vec![None; common.atlases.len()],
            wanted: (None, Vec::new()),
            densities,
            magnification: None,
        }
    }

    /// The atlases that a piece needs and that are not in memory, each with the bytes of the file that it is.
    pub fn lacking(&self, common: &Common, piece: usize) -> Vec<(usize, Run)> {
        let needed = common.atlases_streamed_with(piece);
        let lacking = common
            .atlases
            .iter()
            .enumerate()
            .filter(|&(index, _)| needed.contains(index) && self.names[index] == 0);
        lacking
            .filter_map(|(index, atlas)| {
                Some((index, Run { first: atlas.first_texel, count: atlas.texel_bytes()? }))
            })
            .collect()
    }

    /// Takes the texels of an atlas that was lacking.
    pub fn admit(&mut self, common: &Common, index: usize, texels: Vec<Quadword>) {
        let atlas = &common.atlases[index];
        glPushAttrib(GL_TEXTURE_BIT);
        self.names[index] = bind_new_texture();
        // SAFETY: the texels are kept until `drop` has waited for DMA, or until `evict` hands that duty on.
        unsafe { mipmaps::define(Mipmaps::streamed(atlas, &texels), &atlas.palette) };
        glPopAttrib();
        self.streamed[index] = Some(texels);
    }

    /// Deletes an atlas that was admitted. DMA may read the texels until what has been queued is drawn.
    pub fn evict(&mut self, index: usize) -> Option<Vec<Quadword>> {
        let texels = self.streamed[index].take()?;
        glDeleteTextures(1, &[core::mem::take(&mut self.names[index])]);
        Some(texels)
    }

    /// Takes the view for which [`Self::bind`] chooses mipmaps.
    pub fn look_through(&mut self, view: &Matrix) {
        self.magnification = (!self.densities.is_empty()).then(|| Magnification::of(view));
    }

    /// Binds a textured material. Returns the share of the atlas that its region is, or `None` if it is rationed.
    pub fn bind(&self, common: &Common, index: usize, ration: &mut Ration) -> Option<[f32; 2]> {
        let Material { atlas, region, style, .. } = common.materials[index];
        glBindTexture(GL_TEXTURE_2D, self.names[usize::from(atlas)]);
        if self.names[usize::from(atlas)] == 0 || !ration.admits_bound_texture() {
            glBindTexture(GL_TEXTURE_2D, self.names[common.atlases.len()]);
            let [s, t] =
                [index % MEANS_SIDE, index / MEANS_SIDE].map(|at| (at as f32 + 0.5) / MEANS_SIDE as f32);
            glTexOffsetPS2(s, t);
            return None;
        }
        glTexParameteriv(GL_TEXTURE_2D, GL_TEXTURE_REGION_PS2, &region.map(GLint::from));
        for (wrap, clamp) in [(GL_TEXTURE_WRAP_S, Style::CLAMP_S), (GL_TEXTURE_WRAP_T, Style::CLAMP_T)] {
            set_parameter(
                wrap,
                if style.contains(clamp) { GL_REGION_CLAMP_PS2 } else { GL_REGION_REPEAT_PS2 },
            );
        }
        if let Some((magnification, &density)) = self.magnification.zip(self.densities.get(index)) {
            magnification.bias_bound_texture(density);
        }
        let side = common.atlases[usize::from(atlas)].side as f32;
        let [s, t, width, height] = region.map(|texels| f32::from(texels) / side);
        glTexOffsetPS2(s, t);
        Some([width, height])
    }

    /// Keeps the atlases of the stretches round `stretch` from being evicted, as far as they fit.
    pub fn rank(&mut self, common: &Common, stretch: Option<usize>) {
        const BLOCK_BYTES: usize = 256;
        let Some(here) = stretch.filter(|_| stretch != self.wanted.0) else { return };
        let mut blocks = [0];
        glGetIntegerv(GL_TEXTURE_ROOM_PS2, &mut blocks);
        // The rest is for the program's own textures, and for the gaps that evictions leave.
        let mut room = blocks[0] as usize * BLOCK_BYTES / 4 * 3;
        let mut wanted = Vec::new();
        let mut priorities = vec![0.0; common.atlases.len()];
        for offset in LOOK_AHEAD {
            let seen = common
                .atlases_seen_from((here as isize + offset).rem_euclid(common.stretches() as isize) as usize);
            for (index, atlas) in common.atlases.iter().enumerate().filter(|&(index, _)| seen.contains(index))
            {
                let levels = common.mipmaps_of(atlas).into_iter().flatten();
                let bytes: usize = levels.map(|(_, indices)| indices.len()).sum();
                let left = room.checked_sub(bytes + size_of_val(&atlas.palette));
                if let Some(left) = left.filter(|_| priorities[index] == 0.0) {
                    room = left;
                    priorities[index] = 1.0;
                    wanted.push(index);
                }
            }
        }
        glPrioritizeTextures(priorities.len() as GLsizei, &self.names, &priorities);
        self.wanted = (stretch, wanted);
    }

    /// Spends what is left of `ration` on atlases that will soon be seen.
    pub fn fetch_early(&self, ration: &mut Ration) {
        glEnable(GL_TEXTURE_2D);
        for &atlas in &self.wanted.1 {
            glBindTexture(GL_TEXTURE_2D, self.names[atlas]);
            let before = ration.0;
            if ration.admits_bound_texture() && ration.0 < before {
                // A texture is sent when it is drawn with, if only for a triangle with no area.
                glBegin(GL_TRIANGLES);
                (0..3).for_each(|_| glVertex2f(0.0, 0.0));
                glEnd();
            }
        }
    }
}

impl Drop for Textures {
    fn drop(&mut self) {
        glDeleteTextures(self.names.len() as GLsizei, &self.names);
        glFinish();
    }
}
