//! Eight colours with 16 bits to a channel, and the arithmetic on them.

use bytemuck::Zeroable;
use ps2_hw::gs::{Alpha, BlendAlpha, BlendColor, TexFunction};

use crate::chips::gs::color::{FIELDS_16, ONE};
use crate::chips::gs::state::Antialias;
use crate::chips::gs::texturing::{FRACTION_BITS, Texturing};
use crate::chips::gs::vector::Ints;

/// Each lane of `rb` has red in its low half and blue in its high; `ga` has green and alpha.
#[derive(Clone, Copy, Zeroable)]
pub struct Colors {
    pub rb: Ints,
    pub ga: Ints,
}

/// Evaluates an expression on `rb` and again on `ga`, with each name standing for that field of itself.
macro_rules! both {
    ($($name:ident),+ => $expression:expr) => {
        Colors {
            rb: { $(let $name = $name.rb;)+ $expression },
            ga: { $(let $name = $name.ga;)+ $expression },
        }
    };
}

#[inline(always)]
fn full() -> Ints {
    Ints::halves(0xff, 0xff)
}

impl Colors {
    #[inline(always)]
    pub fn from_rgba(rgba: Ints) -> Self {
        Self { rb: rgba & full(), ga: rgba.shr16::<8>() }
    }

    /// From `rb` and `ga` with four fraction bits.
    #[inline(always)]
    pub fn from_sixteenths([rb, ga]: [Ints; 2]) -> Self {
        let color = Self { rb, ga };
        both!(color => color.shr16::<{ FRACTION_BITS as i32 }>())
    }

    /// From channels that are each the top byte of a lane.
    #[inline(always)]
    pub fn from_top_bytes([r, g, b, a]: [Ints; 4]) -> Self {
        Self { rb: r.shr::<16>().with_high(b).shr16::<8>(), ga: g.shr::<16>().with_high(a).shr16::<8>() }
    }

    /// Every channel must be a byte.
    #[inline(always)]
    pub fn to_rgba(self) -> Ints {
        self.rb | self.ga.shl16::<8>()
    }

    #[inline(always)]
    pub fn alpha(self) -> Ints {
        self.ga.shr::<16>()
    }

    #[inline(always)]
    pub fn with_alpha_of(self, other: Self) -> Self {
        Self { rb: self.rb, ga: self.ga.with_high(other.ga) }
    }

    /// This colour in the lanes of `mask`, and `other` in the rest.
    #[inline(always)]
    pub fn where_else(self, mask: Ints, other: Self) -> Self {
        let this = self;
        both!(this, other => mask.choose(this, other))
    }

    /// As [`Ints::interleave_pairs`].
    #[inline(always)]
    pub fn interleave_pairs(self, other: Self) -> [Self; 2] {
        let (rb, ga) = (self.rb.interleave_pairs(other.rb), self.ga.interleave_pairs(other.ga));
        [Self { rb: rb[0], ga: ga[0] }, Self { rb: rb[1], ga: ga[1] }]
    }

    /// Moves towards `to` by the sixteenths in both halves of each lane.
    #[inline(always)]
    pub fn mix(self, to: Self, sixteenths: Ints) -> Self {
        let from = self;
        both!(from, to => from.add16(to.sub16(from).mul16(sixteenths).sar16::<{ FRACTION_BITS as i32 }>()))
    }

    /// Takes this for a texel, and combines it with the vertices' colour.
    #[inline(always)]
    pub fn texture_function(self, vertex: Self, texturing: &Texturing) -> Self {
        let texel = self;
        let modulated = both!(texel, vertex => texel.mul16(vertex).shr16::<7>());
        let color = match texturing.function {
            TexFunction::Modulate => modulated,
            TexFunction::Decal => texel,
            TexFunction::Highlight | TexFunction::Highlight2 => {
                let base = modulated.with_alpha_of(texel);
                let shine = vertex.ga.both_high();
                let lit = both!(base => base.add16(shine));
                if texturing.function == TexFunction::Highlight { lit } else { lit.with_alpha_of(texel) }
            }
        };
        let color = if texturing.use_alpha { color } else { color.with_alpha_of(vertex) };
        both!(color => color.min16(full()))
    }

    /// `clearness` is F, in each lane's top byte.
    #[inline(always)]
    pub fn fogged(self, fog: Self, clearness: Ints) -> Self {
        let color = self;
        let factor = clearness.shr16::<8>().both_high().shl16::<7>();
        both!(color, fog => fog.add16(color.sub16(fog).shl16::<1>().mul16_high(factor))).with_alpha_of(self)
    }

    /// Replaces `alphas` with AA1's coverage, which is in each lane's top byte.
    #[inline(always)]
    pub fn covering(self, alphas: Antialias, coverage: Ints) -> Self {
        let is_opaque = self.alpha().equals(Ints::splat(ONE.into()));
        let replaced = self.with_alpha_of(Self::from_rgba(coverage));
        replaced.where_else(is_opaque | Ints::mask(alphas == Antialias::All), self)
    }

    /// Adds to red, green and blue the offset in both halves of each lane.
    #[inline(always)]
    pub fn dithered(self, offset: Ints) -> Self {
        let color = self;
        both!(color => color.add16(offset)).with_alpha_of(self)
    }

    /// Brings every channel back to a byte, by clamping or else by wrapping.
    #[inline(always)]
    pub fn to_bytes(self, clamp: bool) -> Self {
        let color = self;
        if clamp {
            both!(color => color.max16(Ints::splat(0)).min16(full()))
        } else {
            both!(color => color & full())
        }
    }
}

/// The blend equation, as weights of -1, 0 or 1 for the source and the destination.
pub struct Blender {
    difference: [Ints; 2],
    addend: [Ints; 2],
    factor: [Ints; 2],
    fixed_factor: Ints,
    /// It goes from the destination towards the source, as most do, and so needs no weights.
    interpolates: bool,
}

impl Blender {
    #[inline(always)]
    pub fn new(equation: Alpha) -> Self {
        let mut blender = Self {
            interpolates: (equation.a(), equation.b(), equation.d())
                == (BlendColor::Source, BlendColor::Dest, BlendColor::Dest),
            difference: [Ints::splat(0); 2],
            addend: [Ints::splat(0); 2],
            factor: [
                Ints::mask(equation.c() == BlendAlpha::Source),
                Ints::mask(equation.c() == BlendAlpha::Dest),
            ],
            fixed_factor: Ints::bits(if equation.c() == BlendAlpha::Fix {
                u32::from(equation.fix()) << 16
            } else {
                0
            }),
        };
        for (index, color) in [BlendColor::Source, BlendColor::Dest].into_iter().enumerate() {
            let weight = i16::from(equation.a() == color) - i16::from(equation.b() == color);
            blender.difference[index] = Ints::halves(weight, weight);
            blender.addend[index] = Ints::mask(equation.d() == color);
        }
        blender
    }

    #[inline(always)]
    pub fn blend(&self, source: Colors, dest: Colors) -> Colors {
        let factor = (source.ga & self.factor[0]) | (dest.ga & self.factor[1]) | self.fixed_factor;
        // The two shifts and the upper half of the product make a shift right by 7.
        let factor = factor.both_high().shl16::<2>();
        if self.interpolates {
            let blended =
                both!(source, dest => source.sub16(dest).shl16::<7>().mul16_high(factor).add16(dest));
            return blended.with_alpha_of(source);
        }
        let blended = both!(source, dest => {
            let difference = source.times_sign16(self.difference[0]).add16(dest.times_sign16(self.difference[1]));
            difference.shl16::<7>().mul16_high(factor).add16((source & self.addend[0]) | (dest & self.addend[1]))
        });
        blended.with_alpha_of(source)
    }
}

#[inline(always)]
pub fn to_16(rgba: Ints) -> Ints {
    let mut pixels = Ints::splat(0);
    for (bits, shift) in FIELDS_16 {
        pixels = pixels | (rgba & Ints::bits(bits)).shift_right(Ints::bits(shift));
    }
    pixels
}

#[inline(always)]
pub fn from_16(pixels: Ints) -> Ints {
    let mut rgba = Ints::splat(0);
    for (bits, shift) in FIELDS_16 {
        rgba = rgba | (pixels.shift_left(Ints::bits(shift)) & Ints::bits(bits));
    }
    rgba
}
