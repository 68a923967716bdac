//! Turns a level's meshes into batches for VU1 once, so that drawing one costs the EE only a DMA tag.

use alloc::boxed::Box;
use alloc::vec::Vec;

use guest_rt::dma::{self, Qword};
use ps2_hw::dma::{DmaAddress, DmaTag, TagId};
use scene_format::RESTART;
use scene_format::level::{Level, Mesh, Pass, PassFlags};

use super::painter::needs_arrays;
use crate::context::query;
use crate::error::Result;
use crate::geometry::{BATCH, Class, Current, Form, Mode, Strips, Vertex, pack_batches};
use crate::math::Vector;
use crate::memory;
use crate::render::layout::{HAS_NO_COLOR, HAS_NO_NORMAL};
use crate::render::{Inputs, Visibility};

pub fn fractions(color: [u8; 4]) -> Vector {
    color.map(|byte| f32::from(byte) / 255.0)
}

fn form_of(pass: &Pass) -> Form {
    let unless = |flag, attribute| if pass.flags.contains(flag) { 0 } else { attribute };
    let missing = unless(PassFlags::REFLECTS, HAS_NO_NORMAL) | unless(PassFlags::VERTEX_COLORS, HAS_NO_COLOR);
    Form {
        has_unit_normals: true,
        has_colors_in_range: true,
        has_spheres: true,
        ..Form::plain(Class::Triangles, missing)
    }
}

/// All that a frame reads of a mesh, kept small for the data cache's sake.
pub struct Compiled {
    /// VIFcodes and vertices. A mesh whose pass [needs arrays](needs_arrays) has none.
    pub batches: Box<[Qword]>,
    pub pass: u32,
    /// Among the level's meshes.
    pub number: u32,
}

impl Compiled {
    /// Adds the DMA tags that send its batches.
    #[inline]
    pub fn refer(&self, tags: &mut Vec<Qword>) {
        for part in self.batches.chunks(u16::MAX.into()) {
            let address = DmaAddress::from_bits(dma::address(part.as_ptr()));
            let tag = DmaTag::new().with_id(TagId::Ref).with_qwc(part.len() as u16).with_address(address);
            tags.push(Qword::of(tag.into_bits()));
        }
    }
}

/// The meshes that have these numbers.
pub fn compile(level: &Level, numbers: &[u32]) -> Result<Vec<Compiled>> {
    let mut strips = Box::try_new(Strips::new(BATCH))?;
    let mut all = memory::with_capacity(numbers.len())?;
    for &number in numbers {
        let mesh = &level.meshes[number as usize];
        let pass = &level.passes[mesh.pass as usize];
        let batches = match needs_arrays(pass) {
            true => Vec::new(),
            false => pack_batches(&divide(level, mesh, &mut strips)?, form_of(pass).missing)?,
        };
        all.push(Compiled { batches: batches.into(), pass: mesh.pass, number });
    }
    Ok(all)
}

fn divide(level: &Level, mesh: &Mesh, strips: &mut Strips) -> Result<Vec<Vec<Vertex>>> {
    let vertices = mesh.vertices.of(level.vertices).unwrap_or_default();
    let normals = mesh.normals.of(level.normals).unwrap_or_default();
    let mut batches = Vec::new();
    let mut take_batch = |strips: &mut Strips| -> Result {
        memory::push(&mut batches, memory::collect(strips.batch().iter().copied())?)?;
        strips.next_batch();
        Ok(())
    };
    let mut current = Current::new();
    for strip in mesh.indices.of(level.indices).unwrap_or_default().split(|&index| index == RESTART) {
        strips.begin(Mode::TriangleStrip);
        for index in strip.iter().copied().map(usize::from) {
            if strips.is_full() {
                take_batch(strips)?;
            }
            let vertex = &vertices[index];
            let [s, t] = vertex.texture;
            current.vertex.position = vertex.position;
            current.vertex.normal = normals.get(index).copied().unwrap_or_default();
            current.vertex.color = fractions(vertex.color);
            current.vertex.texcoord = [s, t, 1.0, 0.0];
            strips.vertex(&current);
        }
        strips.end()?;
    }
    if !strips.batch().is_empty() {
        take_batch(strips)?;
    }
    Ok(batches)
}

/// Draws meshes of one pass under GL's state. VU1 tests each batch's sphere, and clips only those that need it.
/// What `tags` refer to must last until drawing has finished.
pub fn draw(pass: &Pass, tags: &[Qword]) {
    /// Well within a DMA buffer.
    const TAGS_AT_ONCE: usize = 1024;
    query(|gl| {
        let inputs = Inputs { state: &gl.state, matrices: &gl.matrices, textures: &gl.textures, face: 0 };
        gl.renderer.draw_parts(&inputs, &form_of(pass), Visibility::Clipped, &mut |sink| {
            tags.chunks(TAGS_AT_ONCE).try_for_each(sink)
        })
    });
}
