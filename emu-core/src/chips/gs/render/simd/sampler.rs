//! Texture sampling. A lane holds U in its low half and V in its high half, so both move together.

use std::sync::atomic::AtomicU32;

use bytemuck::Zeroable;

use super::Group;
use super::colors::Colors;
use crate::chips::gs::lanes;
use crate::chips::gs::render::planes::{Attribute, Plane, Planes, TEXEL_FRACTION};
use crate::chips::gs::render::texture::Texels;
use crate::chips::gs::texturing::{FRACTION_BITS, Texturing, WHOLE};
use crate::chips::gs::vector::{Floats, Grid, Ints};

/// The kinds of sampling that a kernel is compiled for. The middle two read only level 0.
pub const UNTEXTURED: u8 = 0;
pub const NEAREST: u8 = 1;
pub const BILINEAR: u8 = 2;
pub const MIPMAPPED: u8 = 3;

const FRACTION: i32 = FRACTION_BITS as i32;

/// A level's wrap modes and first texel, for each lane.
#[derive(Clone, Copy)]
struct Level {
    and: Ints,
    or: Ints,
    min: Ints,
    max: Ints,
    start: Ints,
}

impl Level {
    #[inline(always)]
    fn wrap(&self, texel: Ints) -> Ints {
        ((texel & self.and) | self.or).max16(self.min).min16(self.max)
    }

    /// Takes this for a table with a level in each lane, and looks `level` up in it.
    #[inline(always)]
    fn look_up(&self, level: Ints) -> Self {
        let Self { and, or, min, max, start } = self;
        Self {
            and: and.look_up(level),
            or: or.look_up(level),
            min: min.look_up(level),
            max: max.look_up(level),
            start: start.look_up(level),
        }
    }
}

/// The texels that pixels are filtered between, wrapped.
#[derive(Clone, Copy)]
pub struct Corners {
    pub near: Ints,
    pub far: Ints,
    /// How many sixteenths the far one counts for.
    pub weights: Ints,
}

impl Corners {
    /// Lanes outside `filtered` get all of their nearest texel.
    #[inline(always)]
    fn of(level: &Level, position: Ints, filtered: Ints) -> Self {
        let (half, fraction) = (WHOLE as i16 / 2, WHOLE as i16 - 1);
        let position = position.saturating_sub16(Ints::halves(half, half) & filtered);
        let weights = position & Ints::halves(fraction, fraction) & filtered;
        let texel = position.sar16::<FRACTION>();
        Self { near: level.wrap(texel), far: level.wrap(texel.add16(Ints::halves(1, 1))), weights }
    }
}

pub struct Sampler<'a, const SAMPLING: u8> {
    pub texturing: &'a Texturing,
    texels: Grid<'a, AtomicU32>,
    /// 1 and the pitch.
    strides: Ints,
    /// Level 0 in every lane or, if `MIPMAPPED`, each level in its own.
    levels: Level,
}

#[inline(always)]
fn evaluate(plane: &Plane<f32>, x: Floats, y: Floats) -> Floats {
    (Floats::splat(plane.origin) + Floats::splat(plane.dy) * y) + Floats::splat(plane.dx) * x
}

/// Where a group's pixels lie in the texture.
#[derive(Clone, Copy, Zeroable)]
pub struct Lookup {
    /// In sixteenths of a texel of level 0.
    position: Ints,
    q: Floats,
}

impl Lookup {
    #[inline(always)]
    pub fn none() -> Self {
        Self { position: Ints::splat(0), q: Floats::splat(0.0) }
    }

    #[inline(always)]
    pub fn new(planes: &Planes, group: Group) -> Self {
        if !planes.perspective {
            let u = group.attribute(planes, Attribute::U);
            let v = group.attribute(planes, Attribute::V);
            return Self::affine(u, v, Floats::splat(planes.stq[2].origin));
        }
        let x = (group.lanes_x - Ints::splat(planes.anchor.0)).to_floats();
        let y = (group.lanes_y - Ints::splat(planes.anchor.1)).to_floats();
        let [s, t, q] = &planes.stq;
        Self::projected(evaluate(s, x, y), evaluate(t, x, y), evaluate(q, x, y))
    }

    /// From U and V with their fractions.
    #[inline(always)]
    pub fn affine(u: Ints, v: Ints, q: Floats) -> Self {
        Self { position: u.shr::<{ TEXEL_FRACTION as i32 }>().with_high(v), q }
    }

    #[inline(always)]
    pub fn projected(s: Floats, t: Floats, q: Floats) -> Self {
        let u = (s / q).floor_to_i16();
        let v = (t / q).floor_to_i16();
        Self { position: u.with_high(v.shl::<16>()), q }
    }

    /// This in the lanes of `mask`, and `other` in the rest.
    #[inline(always)]
    pub fn where_else(self, mask: Ints, other: Self) -> Self {
        Self { position: mask.choose(self.position, other.position), q: self.q.where_else(mask, other.q) }
    }
}

impl<'a, const SAMPLING: u8> Sampler<'a, SAMPLING> {
    #[inline(always)]
    pub fn new(texturing: &'a Texturing, texels: &'a Texels) -> Self {
        let mut fields = [[0; 8]; 5];
        for lane in 0..8 {
            let level = if SAMPLING == MIPMAPPED { lane.min(texturing.filter.last_level) } else { 0 };
            let (u, v) = (texturing.axes[0].at_level(level), texturing.axes[1].at_level(level));
            for (field, (u, v)) in
                fields.iter_mut().zip([(u.and, v.and), (u.or, v.or), (u.min, v.min), (u.max, v.max)])
            {
                field[lane] = i32::from(u as u16) | i32::from(v) << 16;
            }
            fields[4][lane] = (texels.first_row[level] * texels.pitch) as i32;
        }
        let [and, or, min, max, start] = fields;
        Self {
            texturing,
            texels: Grid::new(texels.words.words(), texels.pitch as usize),
            strides: Ints::halves(1, texels.pitch as i16),
            levels: Level {
                and: Ints::new(and),
                or: Ints::new(or),
                min: Ints::new(min),
                max: Ints::new(max),
                start: Ints::new(start),
            },
        }
    }

    #[inline(always)]
    pub fn sample(&self, &Lookup { position, q }: &Lookup) -> Colors {
        match SAMPLING {
            NEAREST => self.nearest(&self.levels, position),
            BILINEAR => self.bilinear(&self.levels, position, Ints::mask(true)),
            _ => self.mipmapped(position, q),
        }
    }

    /// In level 0, for sampling that has no other.
    #[inline(always)]
    pub fn corners(&self, lookup: &Lookup) -> Corners {
        Corners::of(&self.levels, lookup.position, Ints::mask(SAMPLING == BILINEAR))
    }

    /// The index of the first texel in each one's row.
    #[inline(always)]
    pub fn row_starts(&self, texels: Ints) -> Ints {
        self.index(&self.levels, Ints::splat(0).with_high(texels))
    }

    #[inline(always)]
    pub fn colors_at(&self, indices: Ints) -> Colors {
        let [texels] = self.texels.table().gather([indices]);
        Colors::from_rgba(texels)
    }

    #[inline(always)]
    pub fn words(&self) -> &'a [AtomicU32] {
        self.texels.table().words()
    }

    #[inline(always)]
    fn index(&self, level: &Level, texel: Ints) -> Ints {
        let index = texel.dot16(self.strides);
        if SAMPLING == MIPMAPPED { index + level.start } else { index }
    }

    #[inline(always)]
    fn nearest(&self, level: &Level, position: Ints) -> Colors {
        self.colors_at(self.index(level, level.wrap(position.sar16::<FRACTION>())))
    }

    /// The upper and the lower row between two corners, each mixed by the sixteenths in both halves of `across`.
    #[inline(always)]
    fn mixed_rows(&self, level: &Level, near: Ints, far: Ints, across: Ints) -> [Colors; 2] {
        let upper_left = self.index(level, near);
        // The four texels are neighbours unless wrapping has parted them.
        if (far.sub16(near) ^ Ints::halves(1, 1)).is_zero() {
            // A low byte of 16 - n and a high byte of n come to 16 + 255 n.
            let weights =
                across.mul16(Ints::halves(255, 255)).add16(Ints::halves(WHOLE as i16, WHOLE as i16));
            let [upper, lower] = self.texels.weigh_squares(upper_left, weights);
            return [Colors::from_sixteenths(upper), Colors::from_sixteenths(lower)];
        }
        let upper_right = self.index(level, far.with_high(near));
        let lower_left = self.index(level, near.with_high(far));
        let [a, b, c, d] =
            self.texels.table().gather([upper_left, upper_right, lower_left, self.index(level, far)]);
        [
            Colors::from_rgba(a).mix(Colors::from_rgba(b), across),
            Colors::from_rgba(c).mix(Colors::from_rgba(d), across),
        ]
    }

    /// Lanes outside `filtered` get their nearest texel.
    #[inline(always)]
    fn bilinear(&self, level: &Level, position: Ints, filtered: Ints) -> Colors {
        let Corners { near, far, weights } = Corners::of(level, position, filtered);
        let [upper, lower] = self.mixed_rows(level, near, far, weights.both_low());
        upper.mix(lower, weights.both_high())
    }

    #[inline(always)]
    fn mipmapped(&self, position: Ints, q: Floats) -> Colors {
        let filter = &self.texturing.filter;
        let lod = lanes::level_of_detail(filter, q);
        let filtered = lod
            .exceeds(Ints::splat(0))
            .choose(Ints::mask(filter.minify_bilinear), Ints::mask(filter.magnify_bilinear));
        let (level, mix) = lanes::level_and_mix(filter, lod);
        let color = self.at_level(position, level, filtered);
        if mix.is_zero() {
            color
        } else {
            color.mix(self.at_level(position, level + Ints::splat(1), filtered), mix.both_low())
        }
    }

    #[inline(always)]
    fn at_level(&self, position: Ints, level: Ints, filtered: Ints) -> Colors {
        let position = position
            .shl::<16>()
            .shift_right_signed(level)
            .shr::<16>()
            .with_high(position.shift_right_signed(level));
        let level = self.levels.look_up(level);
        if filtered.is_zero() {
            self.nearest(&level, position)
        } else {
            self.bilinear(&level, position, filtered)
        }
    }
}
