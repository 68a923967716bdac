//! Triangles in bulk with AA1. Each is drawn in *parts*: itself, and then a fringe for each edge.

use super::list::{List, MOST_VERTICES};
use super::{Setting, Workspace, tame};
use crate::chips::gs::lanes;
use crate::chips::gs::primitive::{self, EDGES, Primitive};
use crate::chips::gs::timing::{Costs, Kind};
use crate::chips::gs::vector::{self, Ints, LANES, kernel};

const PARTS: usize = 1 + EDGES.len();

/// One of the list's triangles, without its bounds.
#[inline(always)]
fn triangle_at(list: &List, index: usize, is_unusual: bool, setting: &Setting) -> Primitive {
    let mut triangle = Primitive::default();
    list.assemble::<false>(index, setting.state.gouraud, &mut triangle);
    if is_unusual {
        tame(&mut triangle, setting);
    }
    triangle
}

/// A part of the triangle that is in `lane` of the costs.
#[inline(always)]
fn part_of(triangle: &Primitive, part: usize, costs: &Costs, lane: usize) -> Primitive {
    let (shape, vertices) = match part.checked_sub(1) {
        Some(edge) => primitive::fringe(&triangle.vertices, EDGES[edge]),
        None => (triangle.shape, triangle.vertices),
    };
    Primitive { vertices, bounds: costs.bounds.lane(lane), shape }
}

/// Puts the costs of a triangle that the vectors cannot measure in its lane.
#[cold]
fn measure_singly(triangle: &Primitive, lane: usize, setting: &Setting, parts: &mut [Costs; PARTS]) {
    let has_area = primitive::double_area(&triangle.vertices) != 0;
    for (part, costs) in parts.iter_mut().enumerate() {
        let primitive = part_of(triangle, part, costs, lane);
        let is_visible = has_area && !primitive.bounds.is_empty();
        costs.set_lane(lane, is_visible.then(|| setting.model.cost(&primitive, setting.state)));
    }
}

/// The costs of the fringes of one edge of eight triangles.
#[inline(always)]
fn fringe_costs(corners: &[lanes::Vertices; 3], [from, to]: [usize; 2], setting: &Setting) -> Costs {
    let edge = [corners[from], corners[to], corners[to]];
    let mut costs = Costs::new(Kind::Fringes, &setting.model, &edge, setting.state);
    let has_no_area = lanes::double_area(corners).equals(Ints::splat(0));
    costs.visible = has_no_area.clears(costs.visible);
    costs
}

impl Workspace {
    /// As [`Workspace::draw`].
    #[inline(always)]
    pub(super) fn draw_antialiased(&mut self, setting: &Setting) -> usize {
        let Self { simd, list, burst, primitives } = self;
        primitives.resize(PARTS * MOST_VERTICES, Primitive::default());
        let mut kept = 0;
        for first in (0..list.primitives()).step_by(LANES) {
            let count = LANES.min(list.primitives() - first);
            let corners = list.corners::<false>(first);
            let fringes = |edge| kernel!(simd, fringe_costs(&corners, edge, setting));
            let mut parts = [
                Costs::new(Kind::Triangles, &setting.model, &corners, setting.state),
                fringes(EDGES[0]),
                fringes(EDGES[1]),
                fringes(EDGES[2]),
            ];
            let mut unusual = setting.are_extreme(&corners).signs();
            for costs in &parts {
                unusual |= costs.unknown.signs();
            }
            for lane in vector::lanes_in(unusual & vector::first_lanes(count)) {
                measure_singly(&triangle_at(list, first + lane, true, setting), lane, setting, &mut parts);
            }

            let mut whole = parts[0].clone();
            for fringe in &parts[1..] {
                whole.append(fringe);
            }
            let done = burst.draw(&whole, list.groups_needed(first), count);

            for lane in vector::lanes_in(whole.visible.signs() & vector::first_lanes(done)) {
                let triangle = triangle_at(list, first + lane, unusual >> lane & 1 == 1, setting);
                for (part, costs) in parts.iter().enumerate() {
                    // One that is not visible is overwritten, which is cheaper than a branch.
                    primitives[kept] = part_of(&triangle, part, costs, lane);
                    kept += usize::from(costs.visible.lane(lane) != 0);
                }
            }
            if done < count {
                break;
            }
        }
        kept
    }
}
