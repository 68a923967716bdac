//! Many vertex kicks at once, with the same result as `assembly` gives one at a time.
//!
//! The vertices are first read into a list, and their primitives are measured eight at a time. Neither step
//! changes the chip. Only then are they taken in order and timed, so the GIF can still stop at any vertex.

use ps2_hw::gs::PrimKind;

use super::assembly::{Kick, VertexQueue};
use super::lanes::Vertices;
use super::primitive::{self, Primitive, Shape, Vertex};
use super::state::{DrawState, Writes};
use super::timing::{Cost, CostModel, Costs, Timing};
use super::vector::{self, Ints, LANES};
use super::{Chip, Gs, stq};
use crate::Cycles;

/// Fewer vertices than this are quicker one at a time.
const LEAST_VERTICES: usize = 6;
/// This many make a whole number of vectors of every kind of primitive.
const MOST_VERTICES: usize = 96;
/// Room for those and the ones that were queued. It is a power of two, so that indices can wrap unchecked.
const SLOTS: usize = 128;

/// Whether the GS can take vertices in bulk.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Bulk {
    /// Up to this many.
    Ready(usize),
    /// Perhaps once a primitive has been drawn in the current state.
    NotYet,
    No,
}

/// The lists that the steps pass to one another.
pub struct Workspace {
    /// The queued vertices, and then the new ones.
    vertices: [Vertex; SLOTS],
    /// The last vertex of each primitive that is drawn.
    ends: [u8; SLOTS],
    /// Those that go to the renderer.
    primitives: [Primitive; SLOTS],
}

/// How primitives are made of a list of vertices.
#[derive(Clone, Copy)]
struct Topology {
    kind: PrimKind,
    /// From one primitive's last vertex to the next one's.
    step: usize,
}

impl Topology {
    fn of(kind: PrimKind) -> Option<Self> {
        match kind {
            PrimKind::TriangleStrip | PrimKind::TriangleFan => Some(Self { kind, step: 1 }),
            PrimKind::Triangle | PrimKind::Sprite => Some(Self { kind, step: kind.vertices() }),
            _ => None,
        }
    }

    /// The vertices of the primitive that ends with the one at `end`.
    #[inline(always)]
    fn corners<const SPRITE: bool>(self, vertices: &[Vertex; SLOTS], end: u8) -> [&Vertex; 3] {
        let back = |distance: u8| &vertices[usize::from(end.wrapping_sub(distance)) % SLOTS];
        match self.kind {
            _ if SPRITE => [back(1), back(0), back(0)],
            PrimKind::TriangleFan => [&vertices[0], back(1), back(0)],
            _ => [back(2), back(1), back(0)],
        }
    }

    /// Leaves in the queue what the next primitive needs of `vertices`.
    fn requeue(self, vertices: &[Vertex], queue: &mut VertexQueue) {
        match (self.kind, vertices) {
            (PrimKind::TriangleFan, &[first, .., last]) => queue.refill(&[first, last]),
            (PrimKind::TriangleStrip, &[.., before, last]) => queue.refill(&[before, last]),
            (PrimKind::TriangleFan | PrimKind::TriangleStrip, _) => queue.refill(vertices),
            _ => queue.refill(&vertices[vertices.len() - vertices.len() % self.step..]),
        }
    }
}

/// The GIF's progress through the list of vertices.
struct Feed {
    /// The vertices that the GS has taken.
    taken: usize,
    /// The register writes that make up each.
    writes: usize,
    at: Cycles,
    until: Cycles,
}

impl Feed {
    /// Sends the vertices before `end`. Returns whether there was time for them all.
    #[inline(always)]
    fn send_up_to(&mut self, end: usize, timing: &mut Timing) -> bool {
        while self.taken < end {
            let Some(at) = timing.accept_by(self.writes, self.at, self.until) else { return false };
            self.at = at;
            self.taken += 1;
        }
        true
    }
}

impl Workspace {
    /// `None` if the processor cannot run the kernel.
    pub fn new() -> Option<Box<Self>> {
        vector::is_supported().then(|| {
            let primitives = [Primitive::default(); SLOTS];
            Box::new(Self { vertices: [Vertex::default(); SLOTS], ends: [0; SLOTS], primitives })
        })
    }

    /// Lists the vertices. Returns how many there are with the queued ones, and how many primitives they draw.
    #[inline(always)]
    fn read(
        &mut self,
        queue: &VertexQueue,
        step: usize,
        kicks: impl Iterator<Item = Kick>,
    ) -> (usize, usize) {
        let format = queue.format();
        let mut length = queue.waiting().len();
        self.vertices[..length].copy_from_slice(queue.waiting());
        let mut next_end = format.kind.vertices() - 1;
        let mut primitives = 0;
        for kick in kicks {
            self.vertices[length % SLOTS] = kick.vertex(&format);
            self.ends[primitives % SLOTS] = length as u8;
            if length == next_end {
                primitives += usize::from(kick.draws);
                next_end += step;
            }
            length += 1;
        }
        (length, primitives)
    }

    /// Times the first `count` primitives, or as many as `feed` has time for. Returns how many it has left in
    /// `self.primitives` for the renderer.
    #[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2,bmi2,popcnt"))]
    #[inline(never)]
    fn draw<const SPRITE: bool>(
        &mut self,
        count: usize,
        topology: Topology,
        feed: &mut Feed,
        state: &DrawState,
        Chip { vertices: queue, timing, stats, .. }: &mut Chip,
    ) -> usize {
        let model = timing.cost_model();
        let st_scale = queue.format().st_scale(state);
        let mut kept = 0;
        for ends in self.ends[..count].chunks(LANES) {
            let corners = load::<SPRITE>(&self.vertices, topology, ends);
            let costs = Costs::new::<SPRITE>(&model, &corners, state);
            let extreme = match st_scale {
                Some(scale) => stq::are_extreme(&corners, scale) & costs.bounds.has_pixels(),
                None => Ints::mask(false),
            };
            let unusual = (costs.unknown | extreme).signs();
            let visible = costs.visible.signs();
            for (lane, &end) in ends.iter().enumerate() {
                if !feed.send_up_to(usize::from(end) + 1, timing) {
                    return kept;
                }
                stats.primitives += 1;
                timing.set_up();
                if (visible | unusual) >> lane & 1 == 0 {
                    continue;
                }
                let primitive = &mut self.primitives[kept % SLOTS];
                assemble::<SPRITE>(primitive, topology.corners::<SPRITE>(&self.vertices, end), state);
                primitive.bounds = costs.bounds.lane(lane);
                let cost = match unusual >> lane & 1 {
                    0 => Some(costs.lane(lane)),
                    _ => measure_singly(primitive, &model, state, st_scale),
                };
                if let Some(cost) = cost {
                    timing.charge(cost, stats);
                    kept += 1;
                }
            }
        }
        kept
    }
}

/// The corners of up to eight primitives. The last of them fills any lanes that are left.
#[inline(always)]
fn load<const SPRITE: bool>(vertices: &[Vertex; SLOTS], topology: Topology, ends: &[u8]) -> [Vertices; 3] {
    let mut corners = [[&vertices[0]; LANES]; 3];
    for lane in 0..LANES {
        let primitive = topology.corners::<SPRITE>(vertices, ends[lane.min(ends.len() - 1)]);
        for (corner, vertex) in corners.iter_mut().zip(primitive) {
            corner[lane] = vertex;
        }
    }
    let mut loaded = [Vertices::load(corners[0]), Vertices::load(corners[1]), Vertices::load(corners[2])];
    if SPRITE {
        loaded[0].q = loaded[2].q;
    }
    loaded
}

#[inline(always)]
fn assemble<const SPRITE: bool>(primitive: &mut Primitive, [a, b, c]: [&Vertex; 3], state: &DrawState) {
    primitive.vertices = [*a, *b, *c];
    primitive.shape = if SPRITE { Shape::Sprite } else { Shape::Triangle };
    primitive.flatten(SPRITE, state.gouraud);
}

/// The cost of a primitive that has its bounds, and that the vectors cannot measure. `None` if it has no area.
#[inline(never)]
fn measure_singly(
    primitive: &mut Primitive,
    model: &CostModel,
    state: &DrawState,
    st_scale: Option<[f32; 2]>,
) -> Option<Cost> {
    if let Some(scale) = st_scale.filter(|&scale| stq::is_extreme(&primitive.vertices, scale)) {
        stq::put_on_grid(&mut primitive.vertices, scale);
    }
    let has_area = primitive.shape == Shape::Sprite || primitive::double_area(&primitive.vertices) != 0;
    has_area.then(|| model.cost(primitive, state))
}

impl Gs {
    /// Whether [`Gs::kick_all`] is of use for `offered` vertices, of so many register writes each.
    #[inline(always)]
    pub(crate) fn bulk(&self, offered: usize, writes: usize, at: Cycles, until: Cycles) -> Bulk {
        if offered < LEAST_VERTICES || self.bulk_workspace.is_none() || self.log.is_on {
            return Bulk::No;
        }
        let count = offered.min(MOST_VERTICES).min(self.chip.timing.most_writes(at, until) / writes);
        if count < LEAST_VERTICES || Topology::of(self.chip.vertices.format().kind).is_none() {
            return Bulk::No;
        }
        match &self.state {
            Some(state) if state.antialias.is_none() => Bulk::Ready(count),
            Some(_) => Bulk::No,
            None => Bulk::NotYet,
        }
    }

    /// Takes the vertices that [`Gs::bulk`] is ready for, but none whose writes would end after `until`. Returns
    /// how many it took, which is at least one, and when the GIF can go on.
    ///
    /// It leaves the vertex registers for the caller to write.
    #[inline(always)]
    #[allow(unsafe_code, unused_unsafe)]
    pub(crate) fn kick_all(
        &mut self,
        kicks: impl Iterator<Item = Kick>,
        writes: usize,
        at: Cycles,
        until: Cycles,
    ) -> (usize, Cycles) {
        let chip = &mut self.chip;
        let (Some(workspace), Some(state), Some(topology)) =
            (&mut self.bulk_workspace, &self.state, Topology::of(chip.vertices.format().kind))
        else {
            unreachable!("`bulk` has seen all three")
        };
        let queued = chip.vertices.waiting().len();
        let (length, count) = workspace.read(&chip.vertices, topology.step, kicks);
        let mut feed = Feed { taken: queued, writes, at, until };
        // SAFETY: there is a workspace only if the processor has the features that `draw` enables.
        let kept = unsafe {
            match topology.kind {
                PrimKind::Sprite => workspace.draw::<true>(count, topology, &mut feed, state, chip),
                _ => workspace.draw::<false>(count, topology, &mut feed, state, chip),
            }
        };
        // If time ran out among the primitives, this stops at the same vertex.
        feed.send_up_to(length, &mut chip.timing);
        topology.requeue(&workspace.vertices[..feed.taken], &mut chip.vertices);
        if kept > 0 && state.writes != Writes::NOTHING {
            self.backend.draw_all(&workspace.primitives[..kept]);
        }
        (feed.taken - queued, feed.at)
    }
}
