//! A list of vertices, and the primitives that they make.

use ps2_hw::gs::PrimKind;

use crate::chips::gs::assembly::{VertexFormat, VertexQueue};
use crate::chips::gs::lanes::Vertices;
use crate::chips::gs::primitive::{Primitive, Shape, Vertex};
use crate::chips::gs::registers::Registers;
use crate::chips::gs::stq::KEPT_BITS;
use crate::chips::gs::timing::Burst;
use crate::chips::gs::vector::{Floats, Ints, LANES};

/// This many make whole vectors of every kind of primitive.
pub const MOST_VERTICES: usize = 96;
const _: () = assert!(MOST_VERTICES <= Burst::MOST_VERTICES);
/// Room for a primitive that starts at any index that fits a byte, so that those need no check.
const SLOTS: usize = u8::MAX as usize + 3;

/// Eight vertex kicks, with what the vertex registers hold at each.
#[derive(Clone, Copy)]
pub struct Kicks {
    pub x: Ints,
    pub y: Ints,
    pub z: Ints,
    /// A bit for each vertex, set if a primitive that it completes is drawn.
    pub draws: u8,
    pub rgba: Ints,
    pub q: Ints,
    pub st: [Ints; 2],
    pub uv: [Ints; 2],
    pub fog: Ints,
}

/// Vertices come in groups that each write the same registers: single vertices; or the pairs of a sprite, whose second
/// vertex often keeps the colour of the first. Only a group's last write can complete a primitive.
#[derive(Clone, Copy, Debug)]
pub struct VertexGroup {
    /// 1 or 2.
    pub vertices: usize,
    pub writes: usize,
}

/// Whole groups of vertices.
pub trait KickSource {
    fn vertices(&self) -> usize;
    fn group(&self) -> VertexGroup;
    /// Overwrites `kicks` with all that the eight vertices from `first` on write, which is the start of a group. It is
    /// called only from a kernel, and must be `#[inline(always)]`.
    fn read(&self, first: usize, kicks: &mut Kicks);
}

impl Kicks {
    /// The vertex registers as they stand.
    #[inline(always)]
    fn new(registers: &Registers) -> Self {
        let zero = Ints::splat(0);
        Self {
            x: zero,
            y: zero,
            z: zero,
            draws: 0,
            rgba: Ints::bits(registers.rgba),
            q: Ints::bits(registers.q),
            st: [Ints::bits(registers.st[0]), Ints::bits(registers.st[1])],
            uv: [Ints::splat(registers.uv[0].into()), Ints::splat(registers.uv[1].into())],
            fog: Ints::splat(registers.fog.into()),
        }
    }

    /// The vector form of `assembly::vertex`.
    #[inline(always)]
    fn vertices(&self, format: &VertexFormat) -> Vertices {
        let kept = Ints::bits(KEPT_BITS);
        let [s, t, q] = if format.uses_st {
            [(self.st[0] & kept).as_floats(), (self.st[1] & kept).as_floats(), (self.q & kept).as_floats()]
        } else if format.uses_uv {
            [self.uv[0].to_floats(), self.uv[1].to_floats(), Floats::splat(1.0)]
        } else {
            [Floats::splat(0.0), Floats::splat(0.0), Floats::splat(1.0)]
        };
        let x = self.x - Ints::splat(format.offset.0);
        let y = self.y - Ints::splat(format.offset.1);
        Vertices { x, y, z: self.z, rgba: self.rgba, s, t, q, fog: self.fog }
    }
}

/// How primitives are made of consecutive vertices.
#[derive(Clone, Copy)]
pub struct Topology {
    kind: PrimKind,
    /// From one primitive's last vertex to the next one's.
    step: usize,
    /// A bit for each vertex of a list that starts a primitive.
    starts: u128,
}

impl Topology {
    pub fn of(kind: PrimKind) -> Option<Self> {
        /// Every bit whose number is a multiple of `step`, as far as a list goes.
        const fn every(step: u32) -> u128 {
            ((1 << 126) - 1) / ((1 << step) - 1)
        }
        match kind {
            PrimKind::TriangleStrip | PrimKind::TriangleFan => Some(Self { kind, step: 1, starts: every(1) }),
            PrimKind::Sprite => Some(Self { kind, step: 2, starts: every(2) }),
            PrimKind::Triangle => Some(Self { kind, step: 3, starts: every(3) }),
            _ => None,
        }
    }

    pub fn is_sprite(self) -> bool {
        self.kind == PrimKind::Sprite
    }
}

pub struct List {
    topology: Topology,
    /// The vertices that were queued, and then the new ones.
    vertices: [Vertex; SLOTS],
    queued: usize,
    /// The logarithm of the vertices in a group.
    group_shift: u32,
    /// Where each primitive that is drawn starts among them. In a fan, the first of all stands in for that one.
    starts: [i32; MOST_VERTICES + 2 * LANES],
    primitives: usize,
}

impl List {
    pub fn new() -> Self {
        let topology = Topology { kind: PrimKind::Invalid, step: 1, starts: 0 };
        Self {
            topology,
            vertices: [Vertex::default(); SLOTS],
            queued: 0,
            group_shift: 0,
            starts: [0; _],
            primitives: 0,
        }
    }

    /// `source` has at least a vector of vertices, and at most [`MOST_VERTICES`].
    #[inline(always)]
    pub fn read(
        &mut self,
        source: &impl KickSource,
        topology: Topology,
        queue: &VertexQueue,
        registers: &Registers,
    ) {
        let format = queue.format();
        let queued = queue.waiting().len();
        for (slot, vertex) in self.vertices.iter_mut().zip(queue.waiting()).take(2) {
            *slot = *vertex;
        }
        let mut kicks = Kicks::new(registers);
        let mut draws = 0;
        for first in (0..source.vertices()).step_by(LANES) {
            // The last vector overlaps the one before it, so that it has no lane to spare.
            let first = first.min(source.vertices() - LANES);
            source.read(first, &mut kicks);
            let slots = self.vertices[queued + first..].first_chunk_mut().expect("the list has room");
            kicks.vertices(&format).store(slots);
            draws |= u128::from(kicks.draws) << first;
        }
        self.topology = topology;
        self.queued = queued;
        self.group_shift = source.group().vertices.ilog2();
        // A primitive's last vertex says whether it is drawn.
        self.list_starts((draws << queued >> (format.kind.vertices() - 1)) & topology.starts);
    }

    /// `drawn` has a bit for each vertex that starts a primitive that is drawn.
    #[inline(always)]
    fn list_starts(&mut self, mut drawn: u128) {
        let mut count = 0;
        let mut first = Ints::splat(0);
        while drawn != 0 {
            let starts = first + Ints::numbers_of(drawn as u8);
            self.starts[count..][..LANES].copy_from_slice(&starts.lanes());
            count += (drawn as u8).count_ones() as usize;
            first = first + Ints::splat(LANES as i32);
            drawn >>= LANES;
        }
        self.primitives = count;
    }

    /// How many are drawn.
    #[inline(always)]
    pub fn primitives(&self) -> usize {
        self.primitives
    }

    #[inline(always)]
    fn starts(&self, first: usize) -> &[i32; LANES] {
        self.starts[first..].first_chunk().expect("there is a vector to spare")
    }

    /// One corner of eight primitives, but for a fan's first.
    #[inline(always)]
    fn corner(&self, starts: &[i32; LANES], corner: usize) -> Vertices {
        let mut vertices = [&self.vertices[0]; LANES];
        for (vertex, &start) in vertices.iter_mut().zip(starts) {
            *vertex = &self.vertices[usize::from(start as u8) + corner];
        }
        Vertices::load(vertices)
    }

    /// The corners of the eight primitives from `first` on. Lanes past the last hold nothing of use.
    #[inline(always)]
    pub fn corners<const SPRITE: bool>(&self, first: usize) -> [Vertices; 3] {
        let starts = self.starts(first);
        let second = self.corner(starts, 1);
        if SPRITE {
            return [Vertices { q: second.q, ..self.corner(starts, 0) }, second, second];
        }
        let is_fan = self.topology.kind == PrimKind::TriangleFan;
        [self.corner(if is_fan { &[0; LANES] } else { starts }, 0), second, self.corner(starts, 2)]
    }

    /// How many of the new groups it takes to complete each of the eight primitives from `first` on.
    #[inline(always)]
    pub fn groups_needed(&self, first: usize) -> Ints {
        let vertices = Ints::new(*self.starts(first))
            + Ints::splat((self.topology.kind.vertices() - self.queued) as i32);
        vertices.shift_right(Ints::bits(self.group_shift))
    }

    /// Fills in all of a primitive but its bounds.
    #[inline(always)]
    pub fn assemble<const SPRITE: bool>(&self, index: usize, gouraud: bool, primitive: &mut Primitive) {
        let start = usize::from(self.starts[index] as u8);
        let is_fan = !SPRITE && self.topology.kind == PrimKind::TriangleFan;
        primitive.vertices[0] = self.vertices[if is_fan { 0 } else { start }];
        primitive.vertices[1] = self.vertices[start + 1];
        primitive.vertices[2] = self.vertices[start + if SPRITE { 1 } else { 2 }];
        primitive.shape = if SPRITE { Shape::Sprite } else { Shape::Triangle };
        primitive.flatten(SPRITE, gouraud);
    }

    /// Leaves in the queue what the next primitive needs, once `taken` of the new vertices have been kicked.
    pub fn requeue(&self, taken: usize, queue: &mut VertexQueue) {
        let vertices = &self.vertices[..self.queued + taken];
        match (self.topology.kind, vertices) {
            (PrimKind::TriangleFan, &[first, .., last]) => queue.refill(&[first, last]),
            (PrimKind::TriangleStrip, &[.., before, last]) => queue.refill(&[before, last]),
            (PrimKind::TriangleFan | PrimKind::TriangleStrip, _) => queue.refill(vertices),
            _ => queue.refill(&vertices[vertices.len() - vertices.len() % self.topology.step..]),
        }
    }
}
