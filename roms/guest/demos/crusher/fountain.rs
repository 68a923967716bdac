//! Sparks. Each frame's are written to the next part of a ring, which DMA reads in place.

use alloc::vec::Vec;

use guest_gl::*;

use crate::common::art::*;
use crate::common::vector::*;
use crate::common::*;

const SPARKS: usize = 10_000;
/// One that the EE fills, one that is being drawn, and one to spare.
const PARTS: usize = 3;
const PART_BYTES: usize = size_of::<Part>();
const NOZZLE: f32 = 4.5;
const FALL: f32 = 62.0;
/// Colours that a spark goes through.
const AGES: usize = 64;

#[derive(Clone, Copy)]
#[repr(C)]
struct Part {
    places: [Vector; SPARKS],
    colors: [u32; SPARKS],
}

pub struct Fountain {
    /// Each spark's velocity, and how far through its life it began.
    sparks: Vec<(Vector, f32)>,
    colors: [u32; AGES],
    texture: GLuint,
    ring: GLuint,
    fences: [GLuint; PARTS],
    next: usize,
}

impl Fountain {
    pub fn new() -> Self {
        let spark = |index: u32| {
            let [around, spread, lift, birth] = [0, 1, 2, 3].map(|field| random(4 * index + field));
            let out = [2.5, 7.0, 12.0][index as usize % 3] + 2.0 * spread;
            ([out * cos(around), FALL + 4.0 * lift - 0.4 * out, out * sin(around)], birth)
        };
        let color = |index: usize| {
            let age = index as f32 / AGES as f32;
            let heat = mix([1.0, 0.75, 0.3], [0.9, 0.15, 0.05], ramp(0.1, 0.8, age));
            u32::from_le_bytes(rgba(heat, (0.12 + 0.8 * age) * ramp(0.0, 0.2, 1.0 - age)))
        };
        let (mut ring, mut fences) = ([0], [0; PARTS]);
        glGenBuffers(1, &mut ring);
        glBindBuffer(GL_ARRAY_BUFFER, ring[0]);
        glBufferData(GL_ARRAY_BUFFER, (PARTS * PART_BYTES) as GLsizeiptr, &[0_u8; 0], GL_STREAM_DRAW);
        glGenFencesNV(PARTS as GLsizei, &mut fences);
        fences.iter().for_each(|&fence| glSetFenceNV(fence, GL_ALL_COMPLETED_NV));
        let sparks = (0..SPARKS as u32).map(spark).collect();
        Self {
            sparks,
            colors: core::array::from_fn(color),
            texture: spot(16),
            ring: ring[0],
            fences,
            next: 0,
        }
    }

    fn fill(&self, part: &mut Part, seconds: f32) {
        let clock = fraction(0.3 * seconds);
        for ((place, color), &([x, y, z], birth)) in
            part.places.iter_mut().zip(&mut part.colors).zip(&self.sparks)
        {
            let age = if clock + birth < 1.0 { clock + birth } else { clock + birth - 1.0 };
            *place = [x * age, NOZZLE + (y - FALL * age) * age, z * age];
            *color = self.colors[(age * AGES as f32) as i32 as usize % AGES];
        }
    }

    pub fn draw(&mut self, camera: &Orbit, seconds: f32) {
        let (fence, start) = (self.fences[self.next], self.next * PART_BYTES);
        self.next = (self.next + 1) % PARTS;
        glFinishFenceNV(fence);
        glBindBuffer(GL_ARRAY_BUFFER, self.ring);
        let access = GL_MAP_WRITE_BIT | GL_MAP_UNSYNCHRONIZED_BIT;
        let Some(bytes) =
            glMapBufferRange(GL_ARRAY_BUFFER, start as GLintptr, PART_BYTES as GLsizeiptr, access)
        else {
            return;
        };
        // SAFETY: a part's worth is mapped and aligned, any bytes are a valid part, and its fence has passed.
        self.fill(unsafe { bytes.cast().as_mut() }, seconds);
        glUnmapBuffer(GL_ARRAY_BUFFER);

        let [right, up, _] = camera.axes();
        let (corners, texcoords) =
            ([-0.2, 0.2].map(|side| scaled(along(right, up, 1.0), side)), [[0.0_f32; 2], [1.0; 2]]);
        // SAFETY: the first two are in a buffer, and the others outlive the drawing.
        unsafe {
            glInstancePositionPointerPS2(3, 0, BufferOffset(start));
            glInstanceColorPointerPS2(0, BufferOffset(start + core::mem::offset_of!(Part, colors)));
            glBindBuffer(GL_ARRAY_BUFFER, 0);
            glVertexPointer(3, GL_FLOAT, 0, &corners);
            glTexCoordPointer(2, GL_FLOAT, 0, &texcoords);
        }
        glBoundingSpherePS2(0.0, 11.0, 0.0, 18.0);
        glBindTexture(GL_TEXTURE_2D, self.texture);
        glBlendFunc(GL_SRC_ALPHA, GL_ONE);
        glDepthMask(GL_FALSE);
        let arrays = [
            GL_VERTEX_ARRAY,
            GL_TEXTURE_COORD_ARRAY,
            GL_INSTANCE_POSITION_ARRAY_PS2,
            GL_INSTANCE_COLOR_ARRAY_PS2,
        ];
        with_arrays(&arrays, || {
            with(&[GL_TEXTURE_2D, GL_BLEND], || {
                glDrawArraysInstanced(GL_SPRITES_PS2, 0, 2, SPARKS as GLsizei)
            })
        });
        glDepthMask(GL_TRUE);
        glSetFenceNV(fence, GL_ALL_COMPLETED_NV);
    }
}
