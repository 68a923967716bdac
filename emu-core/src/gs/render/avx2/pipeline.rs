//! The stages that a group of pixels goes through, in the order of `scalar::draw_pixel`.

use ps2_hw::gs::{AlphaTest, DepthTest, Dimx};

use super::colors::{self, Blender, Colors};
use super::sampler::{Sampler, UNTEXTURED};
use super::surface::{Place, RowPair, Surface};
use super::vector::Ints;
use super::{Group, LANE_X, LANE_Y};
use crate::gs::color;
use crate::gs::render::batch::Run;
use crate::gs::render::planes::{Attribute, Planes};
use crate::gs::state::{Antialias, DrawState};

/// `PLAIN` compiles out what [`super::is_plain`] rules out.
pub struct Pipeline<'a, const SAMPLING: u8, const PLAIN: bool, const BLEND: bool> {
    state: &'a DrawState,
    frame: Surface<'a, PLAIN>,
    depth: Surface<'a, PLAIN>,
    sampler: Option<Sampler<'a, SAMPLING>>,
    blender: Blender,
    /// The dither offsets of groups on even and on odd pairs of rows.
    dither: [Ints; 2],
    /// Set in a destination that has no alpha of its own.
    missing_alpha: Ints,
    forced_alpha: Ints,
    frame_bits: Ints,
    uses_depth: bool,
}

#[inline(always)]
fn dither_offsets(matrix: Dimx, y: i32) -> Ints {
    let mut lanes = [0; 8];
    for (lane, offset) in lanes.iter_mut().enumerate() {
        *offset = matrix.at(LANE_X[lane] as u32, (y + LANE_Y[lane]) as u32).into();
    }
    Ints::new(lanes).both_low()
}

#[inline(always)]
fn passes(test: AlphaTest, alpha: Ints, reference: Ints) -> Ints {
    match test {
        AlphaTest::Never => Ints::mask(false),
        AlphaTest::Always => Ints::mask(true),
        AlphaTest::Less => reference.exceeds(alpha),
        AlphaTest::LEqual => !alpha.exceeds(reference),
        AlphaTest::Equal => alpha.equals(reference),
        AlphaTest::GEqual => !reference.exceeds(alpha),
        AlphaTest::Greater => alpha.exceeds(reference),
        AlphaTest::NotEqual => !alpha.equals(reference),
    }
}

impl<'a, const SAMPLING: u8, const PLAIN: bool, const BLEND: bool> Pipeline<'a, SAMPLING, PLAIN, BLEND> {
    #[inline(always)]
    pub fn new(Run { vram, draw, .. }: Run<'a>) -> Self {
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
            blender: Blender::new(state.blend.unwrap_or_default()),
            dither: match state.dither {
                Some(matrix) => [dither_offsets(matrix, 0), dither_offsets(matrix, 2)],
                None => [Ints::splat(0); 2],
            },
            missing_alpha: Ints::bits(alpha_if(state.target.frame.psm.bits() == 24)),
            forced_alpha: Ints::bits(alpha_if(state.force_alpha)),
            frame_bits: Ints::bits(state.writes.frame),
            uses_depth: state.uses_depth(),
        }
    }

    /// A pair of rows in the frame and in the Z buffer.
    #[inline(always)]
    pub fn rows(&self, y: i32) -> [RowPair; 2] {
        [self.frame.row_pair(y), self.depth.row_pair(y)]
    }

    #[inline(always)]
    pub fn draw_group(
        &self,
        planes: &Planes,
        group: Group,
        rows: [RowPair; 2],
        covered: Ints,
        is_fringe: bool,
    ) {
        let state = self.state;
        let (frame, depth) = (self.frame.place(rows[0], group.x), self.depth.place(rows[1], group.x));
        let (mut live, mut z) = (covered, Ints::splat(0));
        if self.uses_depth {
            z = self.depths(planes, group);
            live = live & self.in_front(z, depth);
        }
        if !PLAIN && let Some(wanted) = state.dest_alpha {
            live = live & (self.destination(frame).sar::<31>() ^ Ints::mask(!wanted));
        }
        // A branch that skips only cheap work costs more in wrong guesses than it saves.
        if SAMPLING != UNTEXTURED && live.is_zero() {
            return;
        }

        let color = self.shade(planes, group);
        let (mut frame_bits, mut depth_lanes) = (live & self.frame_bits, live);
        if !PLAIN && let Some(check) = state.alpha_check {
            let passed = passes(check.test, color.alpha(), Ints::splat(check.reference.into()));
            frame_bits = frame_bits & (passed | Ints::bits(check.on_failure.frame));
            depth_lanes = depth_lanes & (passed | Ints::mask(check.on_failure.depth));
        }
        if state.writes.depth && (PLAIN || !is_fringe) {
            self.depth.write(depth, z, depth_lanes & self.depth.value_mask());
        }
        self.frame.write(frame, self.merge(color, frame, group), frame_bits);
    }

    #[inline(always)]
    fn depths(&self, planes: &Planes, group: Group) -> Ints {
        let (dx, dy) = (planes.depth.dx, planes.depth.dy);
        let across = Ints::wide([0, dx, dx.wrapping_mul(2), dx.wrapping_mul(3)]);
        let upper = Ints::splat_wide(planes.depth_at(group.x, group.y)).add_wide(across);
        upper.upper_words_above(upper.add_wide(Ints::splat_wide(dy))).min_unsigned(self.depth.value_mask())
    }

    #[inline(always)]
    fn in_front(&self, z: Ints, place: Place) -> Ints {
        let stored = self.depth.read(place);
        let nearer = z.min_unsigned(stored);
        match self.state.depth_test {
            DepthTest::GEqual => nearer.equals(stored),
            DepthTest::Greater => !nearer.equals(z),
            test => Ints::mask(test == DepthTest::Always),
        }
    }

    /// The frame's pixels as RGBA.
    #[inline(always)]
    fn destination(&self, place: Place) -> Ints {
        let pixels = self.frame.read(place);
        if self.frame.is_halved() { colors::from_16(pixels) } else { pixels | self.missing_alpha }
    }

    #[inline(always)]
    fn shade(&self, planes: &Planes, group: Group) -> Colors {
        let mut color = Colors::from_top_bytes([
            group.attribute(planes, Attribute::Red),
            group.attribute(planes, Attribute::Green),
            group.attribute(planes, Attribute::Blue),
            group.attribute(planes, Attribute::Alpha),
        ]);
        if SAMPLING != UNTEXTURED
            && let Some(sampler) = &self.sampler
        {
            color = sampler.sample(planes, group).texture_function(color, sampler.texturing);
        }
        if !PLAIN && let Some(fog) = self.state.fog {
            color = color.fogged(Colors::from_rgba(Ints::bits(fog)), group.attribute(planes, Attribute::Fog));
        }
        if !PLAIN && let Some(alphas) = self.state.antialias {
            let covering =
                color.with_alpha_of(Colors::from_rgba(group.attribute(planes, Attribute::Coverage)));
            let opaque = color.alpha().equals(Ints::splat(color::ONE.into()));
            color = covering.where_else(opaque | Ints::mask(alphas == Antialias::All), color);
        }
        color
    }

    /// Blends and dithers, and packs the result in the frame's format.
    #[inline(always)]
    fn merge(&self, source: Colors, frame: Place, group: Group) -> Ints {
        let mut color = source;
        if BLEND {
            color = self.blender.blend(source, Colors::from_rgba(self.destination(frame)));
            if !PLAIN && self.state.blend_by_alpha {
                color = source.where_else(Ints::splat(color::ONE.into()).exceeds(source.alpha()), color);
            }
        }
        let dithers = !PLAIN && self.state.dither.is_some();
        if dithers {
            color = color.dithered(self.dither[group.y as usize / 2 % 2]);
        }
        if BLEND || dithers {
            color = color.to_bytes(self.state.clamp_color);
        }
        let rgba = color.to_rgba() | self.forced_alpha;
        if self.frame.is_halved() { colors::to_16(rgba) } else { rgba }
    }
}
