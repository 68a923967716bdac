//! Small triangles, their fringes and sprites, eight at a time.
//!
//! Drawn singly, a small primitive spends most of its time on set-up, on loops whose length the host cannot
//! predict, and on lanes that lie outside it. So eight of them make a *bundle*, which goes through these
//! stages. Each is one flat loop over the whole bundle.
//!
//! 1. `bundle` sets the primitives up, one in each lane.
//! 2. `groups` lists the 4x2 groups that they cover, in the order of the primitives.
//! 3. The depth test drops hidden pixels, and packs the others into a list with no gaps.
//! 4. `shading` colours that list eight pixels at a time, whichever primitives they belong to.
//! 5. The colours are spread back over their groups, which are written in order.

mod bundle;
mod fringes;
mod groups;
mod shading;

use std::ops::Range;

use bytemuck::Zeroable;
use ps2_hw::gs::ScanMask;

use self::bundle::{Bundle, Depths};
use self::groups::{Covered, MOST_GROUPS, PerGroup, PerPixel, Tiles, WINDOW_WIDTH};
use self::shading::Pending;
use super::GROUP_WIDTH;
use super::colors::Colors;
use super::pipeline::Pipeline;
use crate::chips::gs::Rect;
use crate::chips::gs::primitive::{self, Border, Primitive, Shape};
use crate::chips::gs::render::batch::Run;
use crate::chips::gs::render::coverage::BAND_ROWS;
use crate::chips::gs::vector::{Instructions, LANES, kernel, prefetch};

/// A bundle with fewer primitives than this is slower than drawing them singly.
const LEAST_PRIMITIVES: usize = 3;
/// The most pixels across or down a primitive before the scissor cuts it. With more, areas and edges would
/// not be exact in single precision.
const LARGEST_EXTENT: u32 = 62;
/// A primitive that is no wider fits the window wherever it starts in a group.
const WIDEST: u32 = (WINDOW_WIDTH - GROUP_WIDTH + 1) as u32;

/// Which primitives of a run go in bundles.
struct Limits {
    /// Bounds within this have not been cut by the scissor.
    uncut: Rect,
    most_pixels: u32,
}

impl Limits {
    /// `None` if the run has no use for bundles.
    #[inline(always)]
    fn of(run: Run) -> Option<Self> {
        let state = &run.draw.state;
        let is_simple = !run.aliased && state.scan_mask == ScanMask::None;
        if run.len() < LEAST_PRIMITIVES || !is_simple {
            return None;
        }
        // Beyond these areas of the bounds, most groups are full, and packing their pixels does not pay.
        let most_pixels = match (run.shape(), state.texturing.is_some()) {
            (Shape::Triangle | Shape::Fringe(_, Border::Edge), true) => 600,
            (Shape::Triangle | Shape::Fringe(_, Border::Edge), false) => 250,
            (Shape::Sprite, true) => 150,
            (Shape::Sprite, false) => 80,
            _ => return None,
        };
        let Rect { left, top, right, bottom } = state.scissor;
        let uncut = Rect { left: left + 1, top: top + 1, right: right - 1, bottom: bottom - 1 };
        Some(Self { uncut, most_pixels })
    }

    #[inline(always)]
    fn admit(&self, Primitive { vertices, bounds, shape }: &Primitive) -> bool {
        let extent = if self.uncut.contains(*bounds) { *bounds } else { primitive::extent(*shape, vertices) };
        let fits = (bounds.width() <= WIDEST) & (bounds.area() <= self.most_pixels);
        fits & (extent.width().max(extent.height()) <= LARGEST_EXTENT)
    }
}

/// The first primitives, from `start` on, that are worth drawing in bundles. If there are none, the range is
/// the empty one at the run's end.
pub fn next_stretch(run: Run, mut start: usize) -> Range<usize> {
    if let Some(limits) = Limits::of(run) {
        while start < run.len() {
            let rest = run.part(start..run.len()).primitives();
            let length = rest.take_while(|primitive| limits.admit(primitive)).count();
            if length >= LEAST_PRIMITIVES {
                return start..start + length;
            }
            start += length + 1;
        }
    }
    run.len()..run.len()
}

/// What the stages pass to one another.
#[derive(Zeroable)]
pub struct Scratch {
    tiles: Tiles,
    /// The words of the groups that are covered, and those groups' numbers in the frame and the Z buffer.
    groups: PerGroup,
    in_frame: PerGroup,
    in_depth: PerGroup,
    /// Those that may show: each one's index in `groups`, above a byte with a bit for each lane that may.
    shown: PerGroup,
    /// Each pixel's word, until shading replaces it with its colour.
    pixels: PerPixel,
    pending: Pending,
}

/// Draws primitives that [`next_stretch`] has found.
#[inline(always)]
pub fn draw<const SAMPLING: u8, const PLAIN: bool, const BLEND: bool>(
    simd: Instructions,
    pipeline: &Pipeline<SAMPLING, PLAIN, BLEND>,
    run: Run,
    scratch: &mut Scratch,
) {
    let state = &run.draw.state;
    let top = (run.band * BAND_ROWS) as i32;
    let mut depths = Depths::zeroed();
    for first in (0..run.len()).step_by(LANES) {
        let primitives = run.part(first..run.len().min(first + LANES));
        let bundle = kernel!(simd, Bundle::new(primitives));
        let groups = kernel!(simd, groups::find(&bundle, top, &mut scratch.tiles, &mut scratch.groups));
        locate(pipeline, top, groups, scratch);
        let (shown, pixels) = if state.uses_depth() {
            kernel!(simd, depths.set(&bundle, top));
            test_depth::<true, _, _, _>(pipeline, &depths, groups, scratch)
        } else {
            test_depth::<false, _, _, _>(pipeline, &depths, groups, scratch)
        };
        if pixels > 0 {
            kernel!(simd, shading::shade(simd, &bundle, state, pipeline.sampler(), top, pixels, scratch));
            let fringes = bundle.fringes.as_ref().map_or(0, |fringes| fringes.lanes.signs());
            write(pipeline, top, &depths, fringes, shown, scratch);
        }
    }
}

/// Finds the first `count` groups in memory.
#[inline(always)]
fn locate<const SAMPLING: u8, const PLAIN: bool, const BLEND: bool>(
    pipeline: &Pipeline<SAMPLING, PLAIN, BLEND>,
    top: i32,
    count: usize,
    Scratch { groups, in_frame, in_depth, .. }: &mut Scratch,
) {
    let [frame_top, depth_top] = pipeline.rows(top);
    for first in (0..count).step_by(LANES) {
        let [x, y, _] = Covered::places(groups.vector(first));
        in_frame.set_vector(first, pipeline.frame.indices(frame_top, x, y));
        in_depth.set_vector(first, pipeline.depth.indices(depth_top, x, y));
    }
}

/// Lists those of the first `count` groups that may show, and their pixels. Returns how many of each there are.
#[inline(always)]
fn test_depth<const USES_DEPTH: bool, const SAMPLING: u8, const PLAIN: bool, const BLEND: bool>(
    pipeline: &Pipeline<SAMPLING, PLAIN, BLEND>,
    depths: &Depths,
    count: usize,
    Scratch { groups, in_frame, in_depth, shown, pixels, .. }: &mut Scratch,
) -> (usize, usize) {
    /// How many groups ahead the stored depths are asked for.
    const LOOK_AHEAD: usize = 8;
    let mut kept = 0;
    let mut listed = 0;
    // The limit changes nothing, but spares the compiler wrapping each index.
    for index in 0..count.min(MOST_GROUPS) {
        let group = Covered(groups.get(index));
        let mut live = group.lanes();
        prefetch(pipeline.frame.at(in_frame.get(index) as usize, 0).words);
        if USES_DEPTH {
            prefetch(pipeline.depth.at(in_depth.get(index + LOOK_AHEAD) as usize, 0).words);
            let place = pipeline.depth.at(in_depth.get(index) as usize, group.x());
            live = pipeline.test_depth_early(depths.at(group), group.mask(), place).signs();
        }
        pixels.set_vector(listed, group.pixels(live));
        listed += live.count_ones() as usize;
        shown.set(kept, (index as i32) << LANES | i32::from(live));
        kept += usize::from(live != 0);
    }
    (kept, listed)
}

/// Writes the first `count` of the groups that may show. `fringes` has a bit for each primitive that is one.
#[inline(always)]
fn write<const SAMPLING: u8, const PLAIN: bool, const BLEND: bool>(
    pipeline: &Pipeline<SAMPLING, PLAIN, BLEND>,
    top: i32,
    depths: &Depths,
    fringes: u8,
    count: usize,
    Scratch { groups, in_frame, in_depth, shown, pixels, .. }: &Scratch,
) {
    let mut written = 0;
    for entry in 0..count.min(MOST_GROUPS) {
        let entry = shown.get(entry);
        let (index, lanes) = (entry as usize >> LANES, entry as u8);
        let rgba = pixels.vector(written).spread(lanes);
        written += lanes.count_ones() as usize;
        let live = groups::mask_from(entry, 0);
        let group = Covered(groups.get(index));
        let frame = pipeline.frame.at(in_frame.get(index) as usize, group.x());
        if PLAIN {
            pipeline.write_plain(rgba, live, frame);
        } else {
            let depth = pipeline.depth.at(in_depth.get(index) as usize, group.x());
            let z = pipeline.saturated(depths.at(group));
            let y = top + 2 * group.row_pair() as i32;
            let is_fringe = fringes >> group.primitive() & 1 == 1;
            pipeline.test_and_write(Colors::from_rgba(rgba), z, live, [frame, depth], y, is_fringe);
        }
    }
}
