//! Batches of indexed triangles, in which a vertex is read, sent and lit once however many triangles share it.

use bytemuck::Zeroable;
use guest_rt::dma::Qword;

use super::{BATCH, Corner, Vertex};
use crate::render::layout::{EDGE_AB, EDGE_BC, EDGE_CA, NO_DRAW, VERTEX_SIZE};

/// Vertices and triangles share a batch's quadwords.
const ROOM: usize = BATCH * VERTEX_SIZE as usize;
const END: Qword = Qword([0, 0, 0, NO_DRAW as u32]);
/// Indices are looked up by their low bits. Of two that clash, one is only sent again.
const BUCKETS: usize = 128;

pub struct Indexed {
    vertices: [Vertex; BATCH],
    /// The program's index of each.
    sources: [usize; BATCH],
    vertex_count: usize,
    /// Each has the places of its corners, and its control bits.
    triangles: [Qword; ROOM],
    triangle_count: usize,
    /// Guesses at where an index is, which `sources` confirms.
    places: [u8; BUCKETS],
}

impl Indexed {
    pub fn new() -> Self {
        let (vertices, triangles) = ([Vertex::zeroed(); BATCH], [END; ROOM]);
        Self {
            vertices,
            sources: [0; BATCH],
            vertex_count: 0,
            triangles,
            triangle_count: 0,
            places: [0; BUCKETS],
        }
    }

    /// Whether a triangle of three new vertices, and the end of the list, might not fit.
    pub fn is_full(&self) -> bool {
        (self.vertex_count + 3) * usize::from(VERTEX_SIZE) + self.triangle_count + 2 > ROOM
    }

    /// Where the vertex of this index is, if it is in the batch.
    #[inline]
    pub fn find(&self, index: usize) -> Option<u32> {
        let place = usize::from(self.places[index % BUCKETS]);
        (place < self.vertex_count && self.sources[place] == index).then_some(place as u32)
    }

    pub fn add_vertex(&mut self, index: usize, vertex: &Vertex) -> u32 {
        let place = self.vertex_count;
        self.vertices[place].copy_from(vertex);
        self.vertices[place].control = const { Vertex::encode(0) };
        (self.sources[place], self.places[index % BUCKETS], self.vertex_count) =
            (index, place as u8, place + 1);
        place as u32
    }

    pub fn add_triangle(&mut self, [a, b, c]: [u32; 3]) {
        self.triangles[self.triangle_count] = Qword([a, b, c, (EDGE_AB | EDGE_BC | EDGE_CA).into()]);
        self.triangle_count += 1;
    }

    /// Empties the batch, and returns its vertices and its list of triangles.
    pub fn take(&mut self) -> (&[Vertex], &[Qword]) {
        let [vertices, triangles] = [&mut self.vertex_count, &mut self.triangle_count].map(core::mem::take);
        self.triangles[triangles] = END;
        (&self.vertices[..vertices], &self.triangles[..=triangles])
    }
}
