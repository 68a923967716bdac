//! Many vertex kicks at once, with the same result as `assembly` gives one at a time.
//!
//! The vertices are first read into a list, and their primitives are measured eight at a time. Neither step
//! changes the chip. Only then are they taken in order and timed, so the GIF can still stop at any vertex.

mod antialiased;
mod list;

pub use self::list::{KickSource, Kicks, VertexGroup};
use self::list::{List, MOST_VERTICES, Topology};
use super::lanes::Vertices;
use super::primitive::{self, Primitive, Shape};
use super::state::{DrawState, Writes};
use super::timing::{Burst, CostModel, Costs, Kind};
use super::vector::{self, Instructions, Ints, LANES, kernel};
use super::{Gs, GsEvent, Outline, stq};
use crate::Cycles;

/// Fewer vertices than this are quicker one at a time. The list also needs a whole vector of them.
const LEAST_VERTICES: usize = LANES;

/// Whether the GS can take vertices in bulk.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Bulk {
    /// Up to this many vertices.
    Ready(usize),
    /// Perhaps once the next primitive has been drawn.
    NotYet,
    No,
}

/// What the steps pass to one another.
pub struct Workspace {
    simd: Instructions,
    list: List,
    burst: Burst,
    /// Those that go to the renderer. Each vertex may complete one, and AA1 makes room for its fringes when it comes.
    primitives: Vec<Primitive>,
}

/// What is the same for every primitive in the list.
#[derive(Clone, Copy)]
struct Setting<'a> {
    state: &'a DrawState,
    model: CostModel,
    st_scale: Option<[f32; 2]>,
}

impl Setting<'_> {
    /// The primitives that need to be [tamed](tame).
    #[inline(always)]
    fn are_extreme(&self, corners: &[Vertices; 3]) -> Ints {
        match self.st_scale {
            Some(scale) => stq::are_extreme(corners, scale),
            None => Ints::mask(false),
        }
    }
}

impl Workspace {
    /// `None` if the processor cannot run the kernels.
    pub fn new() -> Option<Box<Self>> {
        Instructions::detect().map(|simd| {
            let primitives = vec![Primitive::default(); MOST_VERTICES];
            Box::new(Self { simd, list: List::new(), burst: Burst::new(), primitives })
        })
    }

    /// Times as many of the list's primitives as the burst has time for. Returns how many it has left in
    /// `self.primitives` for the renderer.
    #[inline(always)]
    fn draw<const SPRITE: bool>(&mut self, setting: &Setting) -> usize {
        let Self { list, burst, primitives, .. } = self;
        let kind = if SPRITE { Kind::Sprites } else { Kind::Triangles };
        let mut kept = 0;
        for first in (0..list.primitives()).step_by(LANES) {
            let count = LANES.min(list.primitives() - first);
            let corners = list.corners::<SPRITE>(first);
            let mut costs = Costs::new(kind, &setting.model, &corners, setting.state);
            let extreme = setting.are_extreme(&corners) & costs.bounds.has_pixels();
            let unusual = (costs.unknown | extreme).signs();
            for lane in vector::lanes_in(unusual & vector::first_lanes(count)) {
                measure_singly::<SPRITE>(list, first + lane, lane, setting, &mut costs);
            }
            let done = burst.draw(&costs, list.groups_needed(first), count);
            for lane in vector::lanes_in(costs.visible.signs() & vector::first_lanes(done)) {
                let primitive = &mut primitives[kept];
                list.assemble::<SPRITE>(first + lane, setting.state.gouraud, primitive);
                primitive.bounds = costs.bounds.lane(lane);
                if unusual >> lane & 1 == 1 {
                    tame(primitive, setting);
                }
                kept += 1;
            }
            if done < count {
                break;
            }
        }
        kept
    }
}

#[cold]
fn tame(primitive: &mut Primitive, setting: &Setting) {
    if let Some(scale) = setting.st_scale.filter(|&scale| stq::is_extreme(&primitive.vertices, scale)) {
        stq::put_on_grid(&mut primitive.vertices, scale);
    }
}

/// Puts the cost of a primitive that the vectors cannot measure in its lane.
#[cold]
fn measure_singly<const SPRITE: bool>(
    list: &List,
    index: usize,
    lane: usize,
    setting: &Setting,
    costs: &mut Costs,
) {
    let mut primitive = Primitive { bounds: costs.bounds.lane(lane), ..Primitive::default() };
    list.assemble::<SPRITE>(index, setting.state.gouraud, &mut primitive);
    tame(&mut primitive, setting);
    let has_area = primitive.shape == Shape::Sprite || primitive::double_area(&primitive.vertices) != 0;
    costs.set_lane(lane, has_area.then(|| setting.model.cost(&primitive, setting.state)));
}

impl Gs {
    /// Whether [`Gs::kick_all`] is of use for `offered` register writes, which make such groups.
    #[inline(always)]
    pub(crate) fn bulk(&self, offered: usize, group: VertexGroup, at: Cycles, until: Cycles) -> Bulk {
        let is_too_few = |writes: usize| writes * group.vertices < LEAST_VERTICES * group.writes;
        if is_too_few(offered) || self.bulk_workspace.is_none() || self.log.is_detailed {
            return Bulk::No;
        }
        let writes = offered.min(self.chip.timing.most_writes(at, until));
        let queue = &self.chip.vertices;
        let Some(topology) = Topology::of(queue.format().kind) else { return Bulk::No };
        if is_too_few(writes) || group.vertices > 1 && !topology.is_sprite() {
            return Bulk::No;
        }
        let count = (writes / group.writes * group.vertices).min(MOST_VERTICES);
        let is_in_sprite = group.vertices > 1 && !queue.waiting().is_empty();
        if self.state.is_some() && !is_in_sprite { Bulk::Ready(count) } else { Bulk::NotYet }
    }

    /// Takes the vertices that [`Gs::bulk`] is ready for, but none whose writes would end after `until`. Returns
    /// how many groups it took, which is at least one, and when the GIF can go on.
    ///
    /// It leaves the vertex registers for the caller to write.
    #[inline(always)]
    pub(crate) fn kick_all(
        &mut self,
        source: &impl KickSource,
        at: Cycles,
        until: Cycles,
    ) -> (usize, Cycles) {
        let chip = &mut self.chip;
        let format = chip.vertices.format();
        let (Some(workspace), Some(state), Some(topology)) =
            (&mut self.bulk_workspace, &self.state, Topology::of(format.kind))
        else {
            unreachable!("`bulk` has seen all three")
        };
        let setting = Setting { state, model: chip.timing.cost_model(), st_scale: format.st_scale(state) };
        let group = source.group();
        workspace.burst.begin(&chip.timing, group.writes, at, until);
        let simd = workspace.simd;
        kernel!(simd, workspace.list.read(source, topology, &chip.vertices, &chip.registers));
        let kept = if topology.is_sprite() {
            kernel!(simd, workspace.draw::<true>(&setting))
        } else if state.antialias.is_some() {
            kernel!(simd, workspace.draw_antialiased(&setting))
        } else {
            kernel!(simd, workspace.draw::<false>(&setting))
        };
        let (taken, at) =
            workspace.burst.end(source.vertices() / group.vertices, &mut chip.timing, &mut chip.stats);
        workspace.list.requeue(taken * group.vertices, &mut chip.vertices);
        if kept > 0 {
            self.log.record(|| {
                let (time, busy) = workspace.burst.drawing_time();
                let outlines = workspace.primitives[..kept].iter().map(Outline::of).collect();
                GsEvent::DrawAll { outlines, time, busy }
            });
        }
        if kept > 0 && state.writes != Writes::NOTHING {
            self.backend.draw_all(&workspace.primitives[..kept]);
        }
        (taken, at)
    }
}
