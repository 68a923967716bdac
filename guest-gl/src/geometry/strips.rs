//! Turns all ten kinds of primitive into strips, whose vertices say whether and how they draw.
//! So any number of primitives share a batch, and VU1 needs one loop for them all.

use super::{BATCH, Corner, Current, Vertex};
use crate::error::{Error, Result};
use crate::render::layout::{EDGE_AB, EDGE_BC, EDGE_CA, NO_DRAW, REVERSED, TAKE_EARLIER, TAKE_PREVIOUS};
use crate::types::{GL_POLYGON, GL_SPRITES_PS2, GLenum};

const ALL_EDGES: u16 = EDGE_AB | EDGE_BC | EDGE_CA;
/// Of each pair of vertices but the first.
const QUAD_STRIP_CONTROLS: (u16, u16) = (EDGE_AB | EDGE_BC | REVERSED, EDGE_BC | EDGE_CA | TAKE_PREVIOUS);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Points,
    Lines,
    Triangles,
    Sprites,
}

impl Class {
    pub fn corners(self) -> usize {
        match self {
            Self::Points => 1,
            Self::Lines | Self::Sprites => 2,
            Self::Triangles => 3,
        }
    }
}

/// In the order of their GL names.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u8)]
#[expect(dead_code, reason = "some are only made from their numbers")]
pub enum Mode {
    Points,
    Lines,
    LineLoop,
    LineStrip,
    Triangles,
    TriangleStrip,
    TriangleFan,
    Quads,
    QuadStrip,
    Polygon,
    Sprites,
}

impl Mode {
    pub const COUNT: usize = Self::Sprites as usize + 1;

    /// The one whose discriminant is `number`.
    #[inline(always)]
    pub const fn numbered(number: usize) -> Self {
        assert!(number < Self::COUNT);
        // SAFETY: the variants are numbered from zero, with no gaps.
        unsafe { core::mem::transmute::<u8, Self>(number as u8) }
    }

    /// One of OpenGL's own.
    #[inline(always)]
    pub fn standard(name: GLenum) -> Option<Self> {
        (name <= GL_POLYGON).then(|| Self::numbered(name as usize))
    }

    pub fn named(name: GLenum) -> Result<Self> {
        Self::standard(name).or((name == GL_SPRITES_PS2).then_some(Self::Sprites)).ok_or(Error::InvalidEnum)
    }

    pub fn class(self) -> Class {
        match self {
            Self::Points => Class::Points,
            Self::Lines | Self::LineLoop | Self::LineStrip => Class::Lines,
            Self::Sprites => Class::Sprites,
            _ => Class::Triangles,
        }
    }

    /// The most that one vertex, or the end, adds to the batch.
    fn burst(self) -> usize {
        match self {
            Self::TriangleFan | Self::Polygon => 3,
            Self::Quads => 4,
            Self::QuadStrip => 2,
            _ => 1,
        }
    }

    /// The control bits of its vertices, which repeat, if those go out just as they come.
    pub const fn pattern(self) -> Option<&'static [f32]> {
        const NONE: f32 = Vertex::encode(NO_DRAW);
        const LINE: f32 = Vertex::encode(EDGE_BC);
        const TRIANGLE: f32 = Vertex::encode(ALL_EDGES);
        Some(match self {
            Self::Points => const { &[Vertex::encode(EDGE_AB)] },
            Self::Lines | Self::Sprites => &[NONE, LINE],
            Self::LineStrip => &[LINE],
            Self::Triangles => &[NONE, NONE, TRIANGLE],
            Self::TriangleStrip => const { &[TRIANGLE, Vertex::encode(ALL_EDGES | REVERSED)] },
            _ => return None,
        })
    }

    /// For a kind whose vertices each go out once, but in another order: that of each group of them.
    pub const fn shuffle(self) -> Option<&'static [usize]> {
        match self {
            Self::Quads => Some(&[3, 0, 2, 1]),
            Self::QuadStrip => Some(&[1, 0]),
            _ => None,
        }
    }

    /// The [pattern](Self::pattern), or the same for a kind's [shuffled](Self::shuffle) vertices.
    pub const fn repeating_controls(self) -> Option<&'static [f32]> {
        const NONE: f32 = Vertex::encode(NO_DRAW);
        const QUAD: [f32; 4] = [
            NONE,
            NONE,
            Vertex::encode(EDGE_AB | EDGE_CA | (2 * TAKE_PREVIOUS)),
            Vertex::encode(EDGE_BC | EDGE_CA | REVERSED | TAKE_EARLIER),
        ];
        const PAIR: [f32; 2] = [Vertex::encode(QUAD_STRIP_CONTROLS.0), Vertex::encode(QUAD_STRIP_CONTROLS.1)];
        match self {
            Self::Quads => Some(&QUAD),
            Self::QuadStrip => Some(&PAIR),
            _ => self.pattern(),
        }
    }

    /// Whether flat shading needs colours moved between its vertices.
    pub fn borrows_colors(self) -> bool {
        matches!(self, Self::Quads | Self::QuadStrip | Self::Polygon)
    }

    /// After how many vertices a primitive is done with all of them, if ever.
    pub fn period(self) -> Option<usize> {
        match self {
            Self::Points => Some(1),
            Self::Lines | Self::Sprites => Some(2),
            Self::Triangles => Some(3),
            Self::Quads => Some(4),
            _ => None,
        }
    }
}

struct Batch<V> {
    vertices: [V; BATCH],
    length: usize,
}

impl<V: Corner> Batch<V> {
    #[inline(always)]
    fn push(&mut self, vertex: &V, control: u16) {
        let place = &mut self.vertices[self.length];
        place.copy_from(vertex);
        place.set_control(Vertex::encode(control));
        self.length += 1;
    }
}

pub struct Strips<V = Vertex> {
    batch: Batch<V>,
    capacity: usize,
    /// The batch is full above this length.
    limit: usize,
    class: Class,
    open: Option<Mode>,
    /// Vertices since `glBegin`.
    count: usize,
    /// The edge flags of the latest vertices; the newest is bit 0.
    edges: u32,
    first: Current<V>,
    /// Vertices that go out later than they came; the newer is last.
    held: [V; 2],
    /// Whether the open primitive's colours are lit already.
    pub is_hand_lit: bool,
}

impl<V: Corner> Strips<V> {
    /// `capacity` is even, and at most [`BATCH`].
    pub fn new(capacity: usize) -> Self {
        Self {
            batch: Batch { vertices: [V::zeroed(); BATCH], length: 0 },
            capacity,
            limit: capacity,
            class: Class::Triangles,
            open: None,
            count: 0,
            edges: 0,
            first: Current::of(V::zeroed()),
            held: [V::zeroed(); 2],
            is_hand_lit: false,
        }
    }

    pub fn batch(&self) -> &[V] {
        &self.batch.vertices[..self.batch.length]
    }

    pub fn class(&self) -> Class {
        self.class
    }

    /// Whether the batch must be taken before the next vertex.
    #[inline]
    pub fn is_full(&self) -> bool {
        self.batch.length > self.limit
    }

    /// Whether it must be taken before the end, which adds vertices to two kinds of primitive.
    pub fn is_too_full_to_end(&self) -> bool {
        matches!(self.open, Some(Mode::LineLoop | Mode::Polygon)) && self.is_full()
    }

    /// Whether the vertices to come will join some that have come.
    pub fn has_loose_ends(&self) -> bool {
        let is_between = |mode: Mode| mode.period().is_some_and(|n| self.count.is_multiple_of(n));
        self.count > 0 && !self.open.is_none_or(is_between)
    }

    /// Every vertex that has come and may yet be drawn.
    pub fn waiting(&mut self) -> impl Iterator<Item = &mut V> {
        self.batch.vertices[..self.batch.length]
            .iter_mut()
            .chain(&mut self.held)
            .chain([&mut self.first.vertex])
    }

    /// Starts another batch, with what an open primitive still needs of this one.
    #[inline(never)]
    pub fn next_batch(&mut self) {
        let needed = if self.class == Class::Sprites { 1 } else { 2 };
        let is_shared = self.has_loose_ends() && self.open != Some(Mode::Quads);
        let kept = if is_shared { self.batch.length.min(needed) } else { 0 };
        let start = core::mem::take(&mut self.batch.length) - kept;
        for index in start..start + kept {
            let vertex = self.batch.vertices[index];
            self.batch.push(&vertex, NO_DRAW);
        }
    }

    /// Whether a primitive can follow those in the batch.
    pub fn can_join(&self, mode: Mode) -> bool {
        mode.class() == self.class
    }

    pub fn begin(&mut self, mode: Mode) {
        self.open = Some(mode);
        self.class = mode.class();
        self.count = 0;
        self.limit = self.capacity - mode.burst();
    }

    /// The commonest vertex of all, at the least cost. Says whether this was one.
    #[inline(always)]
    pub fn extend_strip(&mut self, current: &Current<V>) -> bool {
        const CONTROLS: [f32; 2] = [Vertex::encode(ALL_EDGES), Vertex::encode(ALL_EDGES | REVERSED)];
        let count = self.count;
        let length = self.batch.length;
        let suits = self.open == Some(Mode::TriangleStrip)
            && count >= 2
            && length < V::room(self.capacity)
            && !self.is_hand_lit;
        if suits {
            self.count = count + 1;
            self.batch.length = length + 1;
            self.batch.vertices[length].copy_from(&current.vertex);
            self.batch.vertices[length].set_control(CONTROLS[count % 2]);
        }
        suits
    }

    #[inline]
    pub fn vertex(&mut self, current: &Current<V>) {
        let Some(mode) = self.open else { return };
        let index = self.count;
        let vertex = &current.vertex;
        self.count += 1;
        self.edges = self.edges << 1 | u32::from(current.edge_flag);
        let control = match mode {
            Mode::TriangleStrip if index < 2 => NO_DRAW,
            Mode::TriangleStrip => ALL_EDGES | if index % 2 == 1 { REVERSED } else { 0 },
            Mode::Triangles if index % 3 < 2 => NO_DRAW,
            Mode::Triangles => self.edge(2, EDGE_AB) | self.edge(1, EDGE_BC) | self.edge(0, EDGE_CA),
            Mode::Points => EDGE_AB,
            Mode::Lines | Mode::Sprites if index.is_multiple_of(2) => NO_DRAW,
            Mode::LineStrip | Mode::LineLoop if index == 0 => {
                self.first = *current;
                NO_DRAW
            }
            Mode::Lines | Mode::Sprites | Mode::LineStrip | Mode::LineLoop => EDGE_BC,
            Mode::Quads => return self.quad_vertex(index % 4, vertex),
            Mode::QuadStrip => return self.quad_strip_vertex(index, vertex),
            Mode::TriangleFan | Mode::Polygon => return self.fan_vertex(mode, index, current),
        };
        self.batch.push(vertex, control);
    }

    pub fn end(&mut self) -> Result {
        match self.open.take().ok_or(Error::InvalidOperation)? {
            // The GS pairs a sprite's corners by counting them.
            Mode::Sprites => self.batch.length -= self.count % 2,
            Mode::LineLoop if self.count >= 2 => self.batch.push(&self.first.vertex, EDGE_BC),
            Mode::Polygon if self.count >= 3 => self.polygon_triangle(self.count - 1, true),
            _ => {}
        }
        Ok(())
    }

    /// `bit`, if an edge starts at the vertex that came `age` before the newest.
    fn edge(&self, age: u32, bit: u16) -> u16 {
        if self.edges >> age & 1 != 0 { bit } else { 0 }
    }

    /// A quad goes out whole, as corners 3, 0, 2 and 1. That splits it between 0 and 2, as Mesa does, and puts first
    /// the corner that gives a flat quad its colour.
    fn quad_vertex(&mut self, corner: usize, vertex: &V) {
        match corner {
            0 => self.first.vertex.copy_from(vertex),
            1 | 2 => self.held[corner - 1].copy_from(vertex),
            _ => {
                let first = self.edge(0, EDGE_AB) | self.edge(1, EDGE_CA) | (2 * TAKE_PREVIOUS);
                let second = self.edge(3, EDGE_BC) | self.edge(2, EDGE_CA) | REVERSED | TAKE_EARLIER;
                self.batch.push(vertex, NO_DRAW);
                self.batch.push(&self.first.vertex, NO_DRAW);
                self.batch.push(&self.held[1], first);
                self.batch.push(&self.held[0], second);
            }
        }
    }

    /// Each pair goes out swapped, so that the vertex that gives a flat quad its colour is in both triangles.
    fn quad_strip_vertex(&mut self, index: usize, vertex: &V) {
        if index.is_multiple_of(2) {
            return self.held[1].copy_from(vertex);
        }
        let (first, second) = match index {
            1 => (NO_DRAW, NO_DRAW),
            _ => QUAD_STRIP_CONTROLS,
        };
        self.batch.push(vertex, first);
        self.batch.push(&self.held[1], second);
    }

    /// A fan goes out as strips of two triangles, each with a copy of the centre.
    fn fan_vertex(&mut self, mode: Mode, index: usize, current: &Current<V>) {
        match (mode, index) {
            (_, 0) => self.first = *current,
            (Mode::Polygon, 3..) => self.polygon_triangle(index - 1, false),
            (Mode::Polygon, _) | (_, 1) => {}
            _ if index % 2 == 1 => self.batch.push(&current.vertex, ALL_EDGES),
            _ => {
                self.batch.push(&self.held[1], NO_DRAW);
                self.batch.push(&self.first.vertex, NO_DRAW);
                self.batch.push(&current.vertex, ALL_EDGES | REVERSED);
            }
        }
        let [older, newer] = &mut self.held;
        older.copy_from(newer);
        newer.copy_from(&current.vertex);
    }

    /// The triangle of the first vertex and the held two, the newer of which is number `index`. It goes out a
    /// vertex late, when it is known whether it closes the outline. The first vertex gives the flat colour.
    fn polygon_triangle(&mut self, index: usize, is_last: bool) {
        let older_age = if is_last { 1 } else { 2 };
        let closing = |bit| if is_last { self.edge(0, bit) } else { 0 };
        if index.is_multiple_of(2) {
            let opening = if index == 2 && self.first.edge_flag { EDGE_CA } else { 0 };
            let edges = self.edge(older_age, EDGE_AB) | closing(EDGE_BC) | opening;
            self.batch.push(&self.held[0], NO_DRAW);
            self.batch.push(&self.held[1], NO_DRAW);
            self.batch.push(&self.first.vertex, edges);
        } else {
            let edges = self.edge(older_age, EDGE_BC) | closing(EDGE_CA);
            self.batch.push(&self.held[1], edges | REVERSED | TAKE_PREVIOUS);
        }
    }
}
