//! The pixel pipeline for eight pixels at once, equal to `scalar` bit for bit.
//!
//! A group is 4x2 pixels, because every frame and Z format keeps such a group in eight consecutive
//! words. Each run of primitives gets a copy of the loop that is compiled for its kind of state.
//! Primitives are drawn singly here, unless `fill`, `small` or `upright` has a quicker way.

mod alpha_gate;
mod colors;
mod decode;
mod encode;
mod fill;
mod pipeline;
mod sampler;
mod small;
mod surface;
mod triangle;
mod upright;

use std::cell::Cell;

use arrayvec::ArrayVec;
use bytemuck::Zeroable;

pub use self::decode::decode_columns;
pub use self::encode::encode_columns;
use self::pipeline::{Fragment, Pipeline, Setup};
use self::sampler::{BILINEAR, MIPMAPPED, NEAREST, UNTEXTURED};
use super::batch::{Run, Runs};
use super::coverage::{self, Span, Spans};
use super::planes::{Attribute, Planes};
use crate::chips::gs::Rect;
use crate::chips::gs::state::DrawState;
use crate::chips::gs::texturing::Detail;
use crate::chips::gs::vector::{Instructions, Ints, kernel};

/// Pixels across a group.
const GROUP_WIDTH: i32 = 4;
/// Where each lane's pixel lies in its group.
const LANE_X: [i32; 8] = [0, 1, 0, 1, 2, 3, 2, 3];
const LANE_Y: [i32; 8] = [0, 0, 1, 1, 0, 0, 1, 1];
/// Where each lane's pixel lies in a row of eight. [`Ints::interleave_pairs`] makes groups of two such rows.
const STRIP_X: [i32; 8] = [0, 1, 4, 5, 2, 3, 6, 7];

/// Textured fragments that go through the later stages together.
type Queue<'a> = ArrayVec<Fragment<'a>, QUEUE>;
const QUEUE: usize = 32;

thread_local! {
    /// It is too large to clear for each band of each batch.
    static SPARE_SCRATCH: Cell<Option<Box<Scratch>>> = const { Cell::new(None) };
}

#[derive(Zeroable)]
struct Scratch {
    small: small::Scratch,
    strip: upright::Strip,
}

/// Memory that the kernels use from run to run.
struct Workspace<'a> {
    /// All free between runs, and not filled in before a run calls for it.
    queue: Queue<'a>,
    scratch: Box<Scratch>,
}

/// A group's place on the screen.
#[derive(Clone, Copy)]
struct Group {
    x: i32,
    y: i32,
    lanes_x: Ints,
    lanes_y: Ints,
}

impl Group {
    #[inline(always)]
    fn at(x: i32, y: i32) -> Self {
        let lanes_x = Ints::splat(x) + Ints::new(LANE_X);
        let lanes_y = Ints::splat(y) + Ints::new(LANE_Y);
        Self { x, y, lanes_x, lanes_y }
    }

    /// An attribute with its fraction.
    #[inline(always)]
    fn attribute(self, planes: &Planes, attribute: Attribute) -> Ints {
        let plane = &planes.fixed;
        let index = attribute as usize;
        let in_row = Ints::bits(plane.origin[index]) + Ints::bits(plane.dy[index]) * self.lanes_y;
        in_row + Ints::bits(plane.dx[index]) * self.lanes_x
    }
}

/// The spans of a pair of rows, for each lane of a group.
#[derive(Clone, Copy)]
struct Coverage {
    start: Ints,
    limit: Ints,
}

impl Coverage {
    #[inline(always)]
    fn new(upper: Span, lower: Span) -> Self {
        let left = Ints::splat(upper.left).above(Ints::splat(lower.left));
        let right = Ints::splat(upper.right).above(Ints::splat(lower.right));
        // Counting from the least integer at `left`, one signed comparison tests both ends of a span.
        let start = left ^ Ints::splat(i32::MIN);
        Self { start, limit: right.max(left) - start }
    }

    /// The lanes that lie in the spans.
    #[inline(always)]
    fn of(self, group: Group) -> Ints {
        self.limit.exceeds(group.lanes_x - self.start)
    }
}

/// Whether a state leaves off every stage that most drawing does without.
fn is_plain(state: &DrawState) -> bool {
    let whole_words = state.target.frame.psm.storage_bits() == 32
        && (state.target.depth.psm.storage_bits() == 32 || !state.uses_depth());
    let tests = state.alpha_check.is_some() || state.dest_alpha.is_some();
    let shades = state.fog.is_some() || state.antialias.is_some() || state.dither.is_some();
    whole_words && !tests && !shades && !state.blend_by_alpha
}

pub fn draw(simd: Instructions, runs: Runs) {
    let scratch = SPARE_SCRATCH.take().unwrap_or_else(bytemuck::zeroed_box);
    let mut workspace = Workspace { queue: Queue::new(), scratch };
    for run in runs {
        draw_run(simd, run, &mut workspace);
    }
    SPARE_SCRATCH.set(Some(workspace.scratch));
}

fn draw_run<'a>(simd: Instructions, run: Run<'a>, workspace: &mut Workspace<'a>) {
    let state = &run.draw.state;
    if fill::suits(run) {
        return kernel!(simd, fill::draw(run));
    }
    match state.texturing.as_ref().map(|texturing| texturing.filter.constant_detail()) {
        None => draw_sampled::<UNTEXTURED>(simd, run, workspace),
        Some(Some(Detail { level: 0, mix: 0, bilinear: false })) => {
            draw_sampled::<NEAREST>(simd, run, workspace)
        }
        Some(Some(Detail { level: 0, mix: 0, bilinear: true })) => {
            draw_sampled::<BILINEAR>(simd, run, workspace)
        }
        Some(_) => draw_sampled::<MIPMAPPED>(simd, run, workspace),
    }
}

fn draw_sampled<'a, const SAMPLING: u8>(simd: Instructions, run: Run<'a>, workspace: &mut Workspace<'a>) {
    match (is_plain(&run.draw.state), run.draw.state.blend.is_some()) {
        (true, false) => kernel!(simd, draw_specialised::<SAMPLING, true, false>(simd, run, workspace)),
        (true, true) => kernel!(simd, draw_specialised::<SAMPLING, true, true>(simd, run, workspace)),
        (false, false) => kernel!(simd, draw_specialised::<SAMPLING, false, false>(simd, run, workspace)),
        (false, true) => kernel!(simd, draw_specialised::<SAMPLING, false, true>(simd, run, workspace)),
    }
}

#[inline(always)]
fn draw_specialised<'a, const SAMPLING: u8, const PLAIN: bool, const BLEND: bool>(
    simd: Instructions,
    run: Run<'a>,
    workspace: &mut Workspace<'a>,
) {
    let pipeline = Pipeline::<SAMPLING, PLAIN, BLEND>::new(run);
    let mut drawn = 0;
    while drawn < run.len() {
        let stretch = small::next_stretch(run, drawn);
        if drawn < stretch.start {
            let singles = run.part(drawn..stretch.start);
            kernel!(simd, draw_singly(simd, &pipeline, singles, workspace));
        }
        drawn = stretch.end;
        if !stretch.is_empty() {
            kernel!(simd, small::draw(simd, &pipeline, run.part(stretch), &mut workspace.scratch.small));
        }
    }
}

#[inline(always)]
fn draw_singly<'a, const SAMPLING: u8, const PLAIN: bool, const BLEND: bool>(
    simd: Instructions,
    pipeline: &Pipeline<'a, SAMPLING, PLAIN, BLEND>,
    run: Run<'a>,
    Workspace { queue, scratch }: &mut Workspace<'a>,
) {
    let state = &run.draw.state;
    if SAMPLING != UNTEXTURED && queue.len() < QUEUE {
        let pixels: u32 = run.primitives().take(QUEUE).map(|primitive| primitive.bounds.area()).sum();
        while queue.len() < (pixels as usize / LANE_X.len() + 1).min(QUEUE) {
            queue.push(pipeline.blank());
        }
    }
    let queue = &mut queue[..];
    let mut spans = Spans::new();
    let mut queued = 0;
    let mut last_bounds = Rect::EMPTY;
    for primitive in run.primitives() {
        // In a mesh, the last primitive has fetched most of what this one needs.
        if std::mem::replace(&mut last_bounds, primitive.bounds).is_apart_from(primitive.bounds) {
            pipeline.expect(coverage::in_band(primitive.bounds, run.band));
        }
        let setup = pipeline.set_up(primitive);
        #[allow(
            clippy::redundant_closure,
            reason = "a function's name is called by way of a shim, which may not be inlined"
        )]
        spans.cover_with(
            primitive,
            run.band,
            state.scan_mask,
            #[inline(always)]
            |spans, outline| triangle::cover(spans, outline),
        );
        queued = if !run.aliased && upright::suits::<SAMPLING>(primitive.shape, &setup, spans.bounds) {
            kernel!(simd, drain(pipeline, &mut queue[..queued]));
            // If the other kernel could reach the original, this one would have to load it again after every store.
            let setup = setup.clone();
            kernel!(simd, upright::draw(pipeline, setup, &spans, &mut scratch.strip));
            0
        } else if setup.is_flat {
            draw_spans::<true, _, _, _>(simd, pipeline, &setup, &spans, queue, queued)
        } else {
            draw_spans::<false, _, _, _>(simd, pipeline, &setup, &spans, queue, queued)
        };
    }
    if queued > 0 {
        kernel!(simd, drain(pipeline, &mut queue[..queued]));
    }
}

/// Takes how many fragments wait in the queue, and returns how many do then.
#[inline(always)]
fn draw_spans<'a, const FLAT: bool, const SAMPLING: u8, const PLAIN: bool, const BLEND: bool>(
    simd: Instructions,
    pipeline: &Pipeline<'a, SAMPLING, PLAIN, BLEND>,
    setup: &Setup,
    spans: &Spans,
    queue: &mut [Fragment<'a>],
    mut queued: usize,
) -> usize {
    for y in coverage::row_pairs(spans.rows.clone()) {
        let (upper, lower) = (spans.row(y), spans.row(y + 1));
        let coverage = Coverage::new(upper, lower);
        let end = upper.right.max(lower.right);
        let mut group = Group::at(upper.left.min(lower.left) & -GROUP_WIDTH, y);
        let rows = pipeline.rows(y);
        while group.x < end {
            let covered = coverage.of(group);
            let places = pipeline.places(rows, group.x);
            if SAMPLING == UNTEXTURED {
                let mut fragment = pipeline.blank();
                pipeline.interpolate::<FLAT>(&mut fragment, setup, group, places, covered);
                pipeline.output(&fragment);
            } else {
                let fragment = &mut queue[queued];
                pipeline.interpolate::<FLAT>(fragment, setup, group, places, covered);
                queued += usize::from(pipeline.may_show(fragment));
                if queued == queue.len() {
                    kernel!(simd, drain(pipeline, queue));
                    queued = 0;
                }
            }
            group.x += GROUP_WIDTH;
            group.lanes_x = group.lanes_x + Ints::splat(GROUP_WIDTH);
        }
    }
    queued
}

/// Texturing is a long chain of steps that each wait for the last. Taking a queue of fragments through
/// one stage at a time lets the host overlap them.
#[inline(always)]
fn drain<const SAMPLING: u8, const PLAIN: bool, const BLEND: bool>(
    pipeline: &Pipeline<SAMPLING, PLAIN, BLEND>,
    queue: &mut [Fragment],
) {
    for fragment in queue.iter_mut() {
        pipeline.texture(fragment);
    }
    for fragment in queue {
        pipeline.output(fragment);
    }
}
