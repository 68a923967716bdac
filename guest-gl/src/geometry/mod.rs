//! Vertices, and the batches in which they travel to VU1.

mod array;
mod counted;
mod cube;
mod feed;
mod form;
mod gather;
mod immediate;
mod layers;
mod lone;
mod mesh;
mod orders;
mod packer;
mod recorder;
mod strips;

use bytemuck::{Pod, Zeroable};
use guest_rt::dma::Qword;

pub use array::{Array, Role};
pub use counted::CountedStrips;
pub use cube::CubeMapper;
pub use feed::Feed;
pub use form::{Form, Shape};
pub use gather::{Elements, gather};
pub use immediate::{LEAD, LINK, Primitive, Run};
pub use layers::{Screen, each_layer};
pub use lone::LONE_CODES;
pub use mesh::{Mesh, pack as pack_batches};
pub use orders::MOST_VERTICES;
pub use packer::{Element, MOST_FEEDS, Packer, Sink, arrange};
pub use recorder::{Piece, Recorder};
pub use strips::{Class, Mode, Strips};

use crate::math::{Matrix, ONES, Vector, truncate};
use crate::render::layout::{BATCH_VERTICES, NO_DRAW, REVERSED, VERTEX_SIZE};
use crate::types::GLenum;

pub const BATCH: usize = BATCH_VERTICES as usize;

/// A call that may come between `glBegin` and `glEnd`, or one of those two.
#[derive(Clone, Copy)]
pub enum Step {
    Begin(GLenum),
    End,
    Vertex(Vector),
    Set(Attribute),
}

#[derive(Clone, Copy)]
#[repr(u32)]
pub enum Attribute {
    Normal([f32; 3]),
    Color(Vector),
    TexCoord(Vector),
    EdgeFlag(bool),
    /// The second unit's s and t.
    SecondTexCoord([f32; 2]),
}

/// A vertex as VU1 takes it: see `vu/layout.h`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(16))]
pub struct Vertex {
    pub position: [f32; 3],
    control: f32,
    pub normal: [f32; 3],
    pub w: f32,
    pub color: Vector,
    /// s, t, q and r.
    pub texcoord: Vector,
}

impl Vertex {
    /// VU1 wants the control bits after FTOI4, and the winding as a sign.
    const fn encode(bits: u16) -> f32 {
        let turn = if bits & REVERSED != 0 { -0x1_0000 } else { 0x1_0000 };
        (bits as i32 + turn) as f32 * (1.0 / 16.0)
    }

    #[inline]
    fn decode(control: f32) -> u16 {
        truncate(control * 16.0) as u16
    }

    /// The control bits as VU1 takes them.
    pub fn control(&self) -> f32 {
        self.control
    }

    pub fn control_bits(&self) -> u16 {
        Self::decode(self.control)
    }

    /// Whether this vertex completes a primitive.
    pub fn draws(&self) -> bool {
        self.control_bits() & NO_DRAW == 0
    }

    /// Takes all but the position's x, y and z, and the control bits.
    #[inline(always)]
    pub fn copy_attributes(&mut self, other: &Self) {
        // SAFETY: both are aligned by their type. The words are `lq` of $9 to $11 from 16($12) on, and `sq` to 16($13) on.
        unsafe {
            core::arch::asm!(
                ".word 0x79890010, 0x798a0020, 0x798b0030",
                ".word 0x7da90010, 0x7daa0020, 0x7dab0030",
                in("$12") other, in("$13") self, out("$9") _, out("$10") _, out("$11") _,
                options(nostack),
            );
        }
    }

    /// For a vertex whose w is 1, and an affine `matrix`.
    fn transform(&mut self, matrix: &Matrix, for_normals: &Matrix) {
        let times = |matrix: &Matrix, [x, y, z]: [f32; 3]| {
            let [x, y, z, _] = matrix * [x, y, z, 1.0];
            [x, y, z]
        };
        self.position = times(matrix, self.position);
        self.normal = times(for_normals, self.normal);
    }

    pub fn is_grey(&self) -> bool {
        self.color[0] == self.color[1] && self.color[1] == self.color[2]
    }

    #[inline]
    pub fn qwords(&self) -> &[Qword; VERTEX_SIZE as usize] {
        bytemuck::cast_ref(self)
    }
}

/// What [`Strips`] arranges: whole vertices, or their indices.
pub trait Corner: Copy + Zeroable {
    fn set_control(&mut self, control: f32);

    #[inline(always)]
    fn copy_from(&mut self, other: &Self) {
        *self = *other;
    }

    /// A batch's `capacity`, for the hot path, which gains if it is a constant.
    #[inline(always)]
    fn room(capacity: usize) -> usize {
        capacity
    }
}

impl Corner for Vertex {
    #[inline(always)]
    fn set_control(&mut self, control: f32) {
        self.control = control;
    }

    #[inline(always)]
    fn room(_: usize) -> usize {
        BATCH
    }

    #[inline(always)]
    fn copy_from(&mut self, other: &Self) {
        // SAFETY: a reference is valid for writing, and a vertex is four quadwords.
        unsafe { Qword::copy_four(other.qwords(), core::ptr::from_mut(self).cast()) };
    }
}

/// The quadword before a batch's vertices.
#[inline]
pub const fn header(vertices: usize, form: u16) -> Qword {
    let count = vertices as u32;
    let size = VERTEX_SIZE as u32;
    Qword([count, form as u32, count * size, count.next_multiple_of(2) * size])
}

/// The attributes that the next vertex will take.
#[derive(Clone, Copy)]
pub struct Current<V = Vertex> {
    pub vertex: V,
    pub edge_flag: bool,
    pub second_texcoord: [f32; 2],
}

impl<V> Current<V> {
    pub const fn of(vertex: V) -> Self {
        Self { vertex, edge_flag: true, second_texcoord: [0.0; 2] }
    }
}

impl Current {
    pub fn new() -> Self {
        let up = [0.0, 0.0, 1.0];
        let vertex =
            Vertex { normal: up, w: 1.0, color: ONES, texcoord: [0.0, 0.0, 1.0, 0.0], ..Vertex::zeroed() };
        Self::of(vertex)
    }

    #[inline(always)]
    pub fn set(&mut self, attribute: Attribute) {
        match attribute {
            Attribute::Normal(normal) => self.vertex.normal = normal,
            Attribute::Color(color) => self.vertex.color = color,
            Attribute::TexCoord([s, t, r, q]) => self.vertex.texcoord = [s, t, q, r],
            Attribute::EdgeFlag(flag) => self.edge_flag = flag,
            Attribute::SecondTexCoord(texcoord) => self.second_texcoord = texcoord,
        }
    }

    #[inline(always)]
    pub fn at(&mut self, [x, y, z, w]: Vector) -> &Self {
        self.vertex.position = [x, y, z];
        self.vertex.w = w;
        self
    }

    pub fn color(&self) -> Vector {
        self.vertex.color
    }

    pub fn normal(&self) -> Vector {
        let [x, y, z] = self.vertex.normal;
        [x, y, z, 0.0]
    }

    pub fn texcoord(&self) -> Vector {
        let [s, t, q, r] = self.vertex.texcoord;
        [s, t, r, q]
    }
}
