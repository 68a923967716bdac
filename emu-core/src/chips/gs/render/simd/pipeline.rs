//! The stages that a group of pixels goes through, in the order of `scalar::draw_pixel`.

use ps2_hw::gs::{DepthTest, Dimx};

use super::alpha_gate::AlphaGate;
use super::colors::{self, Blender, Colors};
use super::sampler::{Lookup, Sampler, UNTEXTURED};
use super::surface::{PixelsAt, RowPair, Surface};
use super::{Group, LANE_X, LANE_Y};
use crate::chips::gs::primitive::{Primitive, Shape};
use crate::chips::gs::render::batch::Run;
use crate::chips::gs::render::planes::{Attribute, Planes};
use crate::chips::gs::state::DrawState;
use crate::chips::gs::vector::{Ints, prefetch};
use crate::chips::gs::{Rect, color};

/// A group on its way through the pipeline.
#[derive(Clone, Copy)]
pub struct Fragment<'a> {
    covered: Ints,
    z: Ints,
    color: Colors,
    lookup: Lookup,
    /// Coverage in the top byte of the low half, and fog in that of the high half.
    fog_coverage: Ints,
    frame: PixelsAt<'a>,
    depth: PixelsAt<'a>,
    y: i32,
    is_fringe: bool,
}

/// A primitive that has been set up.
#[derive(Clone)]
pub struct Setup {
    pub planes: Planes,
    /// Its colour, and its Z if that is used, are the same at every pixel: they are these.
    pub is_flat: bool,
    color: Colors,
    z: Ints,
    is_fringe: bool,
}

/// `PLAIN` compiles out what [`super::is_plain`] rules out.
pub struct Pipeline<'a, const SAMPLING: u8, const PLAIN: bool, const BLEND: bool> {
    state: &'a DrawState,
    pub frame: Surface<'a, PLAIN>,
    pub depth: Surface<'a, PLAIN>,
    sampler: Option<Sampler<'a, SAMPLING>>,
    /// It has fog or AA1.
    shades: bool,
    alpha_gate: Option<AlphaGate>,
    blender: Blender,
    /// The dither offsets of groups on even and on odd pairs of rows.
    dither: [Ints; 2],
    /// Set in a destination that has no alpha of its own.
    missing_alpha: Ints,
    forced_alpha: Ints,
    frame_bits: Ints,
    clamp_color: bool,
    /// Never `Never`: such primitives are not sent.
    depth_test: DepthTest,
    accepts_equal: Ints,
    writes_depth: bool,
    aliased: Ints,
}

#[inline(always)]
fn dither_offsets(matrix: Dimx, y: i32) -> Ints {
    let mut lanes = [0; 8];
    for (lane, offset) in lanes.iter_mut().enumerate() {
        *offset = matrix.at(LANE_X[lane] as u32, (y + LANE_Y[lane]) as u32).into();
    }
    Ints::new(lanes).both_low()
}

impl<'a, const SAMPLING: u8, const PLAIN: bool, const BLEND: bool> Pipeline<'a, SAMPLING, PLAIN, BLEND> {
    #[inline(always)]
    pub fn new(Run { vram, draw, aliased, .. }: Run<'a>) -> Self {
        let state = &draw.state;
        let alpha_if = |condition: bool| if condition { color::ALPHA_MSB } else { 0 };
        Self {
            state,
            frame: Surface::new(vram, state.target.frame),
            depth: Surface::new(vram, state.target.depth),
            sampler: match (&state.texturing, &draw.texture) {
                (Some(texturing), Some(texels)) if SAMPLING != UNTEXTURED => {
                    Some(Sampler::new(texturing, texels))
                }
                _ => None,
            },
            shades: state.fog.is_some() || state.antialias.is_some(),
            alpha_gate: match state.alpha_check {
                Some(check) if !PLAIN => Some(AlphaGate::new(check)),
                _ => None,
            },
            blender: Blender::new(state.blend.unwrap_or_default()),
            dither: match state.dither {
                Some(matrix) => [dither_offsets(matrix, 0), dither_offsets(matrix, 2)],
                None => [Ints::splat(0); 2],
            },
            missing_alpha: Ints::bits(alpha_if(state.target.frame.psm.bits() == 24)),
            forced_alpha: Ints::bits(alpha_if(state.force_alpha)),
            frame_bits: Ints::bits(state.writes.frame),
            clamp_color: state.clamp_color,
            depth_test: state.depth_test,
            accepts_equal: Ints::mask(state.depth_test == DepthTest::GEqual),
            writes_depth: state.writes.depth,
            aliased: Ints::mask(aliased),
        }
    }

    /// A pair of rows in the frame and in the Z buffer.
    #[inline(always)]
    pub fn rows(&self, y: i32) -> [RowPair; 2] {
        [self.frame.row_pair(y), self.depth.row_pair(y)]
    }

    /// A group in both.
    #[inline(always)]
    pub fn places(&self, rows: [RowPair; 2], x: i32) -> [PixelsAt<'a>; 2] {
        [self.frame.place(rows[0], x), self.depth.place(rows[1], x)]
    }

    /// The same for each of the two groups from an X that is a multiple of 8.
    #[inline(always)]
    pub fn column(&self, rows: [RowPair; 2], x: i32) -> [[PixelsAt<'a>; 2]; 2] {
        let (frame, depth) = (self.frame.column(rows[0], x), self.depth.column(rows[1], x));
        [[frame[0], depth[0]], [frame[1], depth[1]]]
    }

    /// Asks for the first stored depths that a primitive will test in a band, while it is being set up.
    #[inline(always)]
    pub fn expect(&self, bounds: Rect) {
        if self.depth_test != DepthTest::Always {
            for y in [0, 2, 4, 6] {
                let row = self.depth.row_pair(((bounds.top + y).min(bounds.bottom - 1)) & !1);
                prefetch(self.depth.place(row, bounds.left).words);
                prefetch(self.depth.place(row, bounds.right - 1).words);
            }
        }
    }

    /// Asks for a group's pixels, and for its depths if they are used.
    #[inline(always)]
    pub fn expect_group(&self, rows: [RowPair; 2], x: i32) {
        prefetch(self.frame.place(rows[0], x).words);
        if self.depth_test != DepthTest::Always || self.writes_depth {
            prefetch(self.depth.place(rows[1], x).words);
        }
    }

    /// Something to fill a queue with before it is used.
    #[inline(always)]
    pub fn blank(&self) -> Fragment<'a> {
        let zero = Ints::splat(0);
        let place = self.frame.at(0, 0);
        Fragment {
            covered: zero,
            z: zero,
            color: Colors::from_rgba(zero),
            lookup: Lookup::none(),
            fog_coverage: zero,
            frame: place,
            depth: place,
            y: 0,
            is_fringe: false,
        }
    }

    #[inline(always)]
    pub fn set_up(&self, primitive: &Primitive) -> Setup {
        let [a, b, c] = &primitive.vertices;
        let texturing = self.state.texturing.as_ref().filter(|_| SAMPLING != UNTEXTURED);
        let has_one_color = a.rgba == b.rgba && b.rgba == c.rgba;
        let has_one_depth = a.z == b.z && b.z == c.z;
        Setup {
            planes: Planes::new(primitive, texturing.map(|texturing| texturing.scale)),
            is_flat: has_one_color && (has_one_depth || !self.state.uses_depth()),
            color: Colors::from_rgba(Ints::bits(a.rgba)),
            z: self.saturated(Ints::bits(a.z)),
            is_fringe: matches!(primitive.shape, Shape::Fringe(..)),
        }
    }

    /// The first stage: fills in a fragment from the primitive's planes. `FLAT` must be as the set-up says.
    #[inline(always)]
    pub fn interpolate<const FLAT: bool>(
        &self,
        fragment: &mut Fragment<'a>,
        setup: &Setup,
        group: Group,
        [frame, depth]: [PixelsAt<'a>; 2],
        covered: Ints,
    ) {
        let planes = &setup.planes;
        fragment.covered = covered;
        fragment.frame = frame;
        fragment.depth = depth;
        if FLAT {
            fragment.z = setup.z;
            fragment.color = setup.color;
        } else {
            fragment.z = self.depths(planes, group);
            fragment.color = Colors::from_top_bytes([
                group.attribute(planes, Attribute::Red),
                group.attribute(planes, Attribute::Green),
                group.attribute(planes, Attribute::Blue),
                group.attribute(planes, Attribute::Alpha),
            ]);
        }
        if SAMPLING != UNTEXTURED {
            fragment.lookup = Lookup::new(planes, group);
        }
        if !PLAIN && self.shades {
            let coverage = group.attribute(planes, Attribute::Coverage).shr::<16>();
            fragment.fog_coverage = coverage.with_high(group.attribute(planes, Attribute::Fog));
        }
        if !PLAIN {
            fragment.y = group.y;
            fragment.is_fringe = setup.is_fringe;
        }
    }

    /// Whether a fragment might still be seen. Fragments ahead of it that pass the same depth test
    /// can only raise the stored Z, so a pixel that fails now would fail after them.
    ///
    /// Its pixels in the frame are asked for meanwhile.
    #[inline(always)]
    pub fn may_show(&self, fragment: &Fragment) -> bool {
        prefetch(fragment.frame.words);
        let hidden = self.aliased.clears(self.hidden(fragment.z, fragment.depth));
        !hidden.clears(fragment.covered).is_zero()
    }

    /// The second stage.
    #[inline(always)]
    pub fn texture(&self, fragment: &mut Fragment) {
        if let Some(sampler) = &self.sampler {
            fragment.color =
                sampler.sample(&fragment.lookup).texture_function(fragment.color, sampler.texturing);
        }
    }

    /// The last stage: tests, blends and stores.
    #[inline(always)]
    pub fn output(&self, fragment: &Fragment) {
        let &Fragment { z, covered, frame, depth, y, is_fringe, .. } = fragment;
        let color = if !PLAIN && self.shades { self.fog_and_cover(fragment) } else { fragment.color };
        self.test_and_write(color, z, covered, [frame, depth], y, is_fringe);
    }

    /// Every stage, for a group whose texels have been sampled already. They mean nothing without a texture.
    #[inline(always)]
    pub fn draw_group(
        &self,
        setup: &Setup,
        group: Group,
        places: [PixelsAt<'a>; 2],
        covered: Ints,
        texels: Colors,
    ) {
        let mut fragment = self.blank();
        if setup.is_flat {
            self.interpolate::<true>(&mut fragment, setup, group, places, covered);
        } else {
            self.interpolate::<false>(&mut fragment, setup, group, places, covered);
        }
        if let Some(sampler) = self.sampler() {
            fragment.color = texels.texture_function(fragment.color, sampler.texturing);
        }
        self.output(&fragment);
    }

    #[inline(always)]
    pub fn sampler(&self) -> Option<&Sampler<'a, SAMPLING>> {
        // The filter changes nothing, but lets the compiler drop texturing from the kernels that have none.
        self.sampler.as_ref().filter(|_| SAMPLING != UNTEXTURED)
    }

    /// The depth test ahead of shading. Returns the lanes that pass.
    ///
    /// In a `PLAIN` state no later test can fail a pixel, so Z is written at once, and
    /// [`Pipeline::write_plain`] does the rest. In another, this only does what [`Pipeline::may_show`] does.
    #[inline(always)]
    pub fn test_depth_early(&self, z: Ints, covered: Ints, place: PixelsAt) -> Ints {
        let z = self.saturated(z);
        let live = self.hidden(z, place).clears(covered);
        if PLAIN && self.writes_depth {
            self.depth.write(place, z, live & self.depth.value_mask());
        }
        live
    }

    /// Blends and stores the pixels that have passed [`Pipeline::test_depth_early`] in a `PLAIN` state.
    #[inline(always)]
    pub fn write_plain(&self, rgba: Ints, live: Ints, frame: PixelsAt) {
        // Only dithering asks for the row.
        let pixels =
            if BLEND { self.merge(Colors::from_rgba(rgba), frame, 0) } else { rgba | self.forced_alpha };
        self.frame.write(frame, pixels, live & self.frame_bits);
    }

    /// Tests, blends and stores pixels that have their final colour.
    #[inline(always)]
    pub fn test_and_write(
        &self,
        color: Colors,
        z: Ints,
        covered: Ints,
        [frame, depth]: [PixelsAt; 2],
        y: i32,
        is_fringe: bool,
    ) {
        let state = self.state;
        let mut live = self.hidden(z, depth).clears(covered);
        if !PLAIN && let Some(wanted) = state.dest_alpha {
            live = live & (self.destination(frame).sar::<31>() ^ Ints::mask(!wanted));
        }
        let mut frame_bits = live & self.frame_bits;
        let mut depth_lanes = live;
        if !PLAIN && let Some(gate) = &self.alpha_gate {
            let passed = gate.passes(color.alpha());
            frame_bits = frame_bits & (passed | gate.frame_bits);
            depth_lanes = depth_lanes & (passed | gate.depth_lanes);
        }
        if !PLAIN {
            depth_lanes = Ints::mask(is_fringe).clears(depth_lanes);
        }
        if self.writes_depth {
            self.depth.write(depth, z, depth_lanes & self.depth.value_mask());
        }
        self.frame.write(frame, self.merge(color, frame, y), frame_bits);
    }

    /// Z as the buffer's format can hold it.
    #[inline(always)]
    pub fn saturated(&self, z: Ints) -> Ints {
        z.min_unsigned(self.depth.value_mask())
    }

    #[inline(always)]
    fn depths(&self, planes: &Planes, group: Group) -> Ints {
        let (dx, dy) = (planes.depth.dx, planes.depth.dy);
        let across = Ints::wide([0, dx, dx.wrapping_mul(2), dx.wrapping_mul(3)]);
        let upper = Ints::splat_wide(planes.depth_at(group.x, group.y)).add_wide(across);
        self.saturated(upper.upper_words_above(upper.add_wide(Ints::splat_wide(dy))))
    }

    /// The lanes that fail the depth test.
    #[inline(always)]
    fn hidden(&self, z: Ints, place: PixelsAt) -> Ints {
        if self.depth_test == DepthTest::Always {
            return Ints::mask(false);
        }
        let stored = self.depth.read(place);
        (z.equals(stored) & self.accepts_equal).clears(z.min_unsigned(stored).equals(z))
    }

    /// The frame's pixels as RGBA.
    #[inline(always)]
    fn destination(&self, place: PixelsAt) -> Ints {
        let pixels = self.frame.read(place);
        if self.frame.is_halved() { colors::from_16(pixels) } else { pixels | self.missing_alpha }
    }

    #[inline(always)]
    fn fog_and_cover(&self, &Fragment { mut color, fog_coverage, .. }: &Fragment) -> Colors {
        if let Some(fog) = self.state.fog {
            color = color.fogged(Colors::from_rgba(Ints::bits(fog)), fog_coverage);
        }
        if let Some(alphas) = self.state.antialias {
            color = color.covering(alphas, fog_coverage.shl::<16>());
        }
        color
    }

    /// Blends and dithers, and packs the result in the frame's format.
    #[inline(always)]
    fn merge(&self, source: Colors, frame: PixelsAt, y: i32) -> Ints {
        let mut color = source;
        if BLEND {
            color = self.blender.blend(source, Colors::from_rgba(self.destination(frame)));
            if !PLAIN && self.state.blend_by_alpha {
                color = source.where_else(Ints::splat(color::ONE.into()).exceeds(source.alpha()), color);
            }
        }
        let dithers = !PLAIN && self.state.dither.is_some();
        if dithers {
            color = color.dithered(self.dither[y as usize / 2 % 2]);
        }
        if BLEND || dithers {
            color = color.to_bytes(self.clamp_color);
        }
        let rgba = color.to_rgba() | self.forced_alpha;
        if self.frame.is_halved() { colors::to_16(rgba) } else { rgba }
    }
}
