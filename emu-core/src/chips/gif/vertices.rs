//! PACKED data that is nothing but vertices, all laid out alike. The GS can take these in bulk.

use ps2_hw::gif::*;

use crate::chips::gs::{Ints, KickSource, Kicks, LANES};

/// The most quadwords that a vertex may have: one for each of its registers, and a few that are skipped.
const MOST_QWORDS: usize = 8;

/// Which of a vertex's quadwords writes each register. The last is its position, which kicks.
#[derive(Clone, Copy, Debug, Default)]
pub struct Layout {
    pub qwords: usize,
    st: Option<u8>,
    uv: Option<u8>,
    rgbaq: Option<u8>,
    fog: Option<u8>,
    /// The position is XYZF2, and not XYZ2.
    pub has_xyzf: bool,
}

impl Layout {
    /// The layout of a register list that is one vertex, or the same vertex several times.
    pub fn of(descriptors: &[Descriptor]) -> Option<Self> {
        let mut layout = Self::default();
        for (&descriptor, index) in descriptors.iter().take(MOST_QWORDS).zip(0..) {
            match descriptor {
                // An ST after the colour would give its Q to the next vertex.
                Descriptor::St if layout.rgbaq.is_none() => layout.st = Some(index),
                Descriptor::Uv => layout.uv = Some(index),
                Descriptor::Rgbaq => layout.rgbaq = Some(index),
                Descriptor::Fog => layout.fog = Some(index),
                Descriptor::Nop => {}
                Descriptor::Xyz2 | Descriptor::Xyzf2 => {
                    layout.qwords = usize::from(index) + 1;
                    layout.has_xyzf = descriptor == Descriptor::Xyzf2;
                    let first = &descriptors[..layout.qwords];
                    return descriptors
                        .chunks(layout.qwords)
                        .skip(1)
                        .all(|next| next == first)
                        .then_some(layout);
                }
                _ => break,
            }
        }
        None
    }
}

/// Whole vertices of one layout.
pub struct PackedVertices<'a> {
    pub layout: Layout,
    pub data: &'a [u128],
    pub count: usize,
    /// The GIF's Q from before them.
    pub q: u32,
}

/// One quadword of each of eight vertices.
struct Qwords([Ints; 4]);

impl Qwords {
    /// The field that has these bits. None crosses from one word to the next.
    #[inline(always)]
    fn field(&self, bits: u128) -> Ints {
        let offset = bits.trailing_zeros();
        let word = self.0[(offset / u32::BITS) as usize];
        word.shift_right(Ints::bits(offset % u32::BITS)) & Ints::bits((bits >> offset) as u32)
    }
}

/// The bits of a field, found by clearing it, so that only `ps2-hw` says where it lies.
macro_rules! bits_of {
    ($format:ident.$with:ident($zero:expr)) => {
        const { !$format::from_bits(u128::MAX).$with($zero).into_bits() }
    };
}

impl PackedVertices<'_> {
    /// The quadword at `index` in each of the eight vertices from `first` on.
    #[inline(always)]
    fn qwords(&self, first: usize, index: u8) -> Qwords {
        // The limit changes nothing, but shows the compiler that no index below can overflow.
        let stride = self.layout.qwords.min(MOST_QWORDS);
        let data = &self.data[first * stride + usize::from(index)..][..=(LANES - 1) * stride];
        let mut rows = [&[0; 4]; LANES];
        for (lane, row) in rows.iter_mut().enumerate() {
            *row = bytemuck::cast_ref(&data[lane * stride]);
        }
        Qwords(Ints::columns(rows))
    }
}

impl KickSource for PackedVertices<'_> {
    #[inline(always)]
    fn vertices(&self) -> usize {
        self.count
    }

    #[inline(always)]
    fn writes(&self) -> usize {
        self.layout.qwords
    }

    #[inline(always)]
    fn read(&self, first: usize, kicks: &mut Kicks) {
        let layout = &self.layout;
        let mut q = Ints::bits(self.q);
        if let Some(index) = layout.st {
            let Qwords([s, t, new_q, _]) = self.qwords(first, index);
            kicks.st = [s, t];
            q = new_q;
        }
        if let Some(index) = layout.uv {
            let uv = self.qwords(first, index);
            kicks.uv[0] = uv.field(bits_of!(PackedUv.with_u(0)));
            kicks.uv[1] = uv.field(bits_of!(PackedUv.with_v(0)));
        }
        if let Some(index) = layout.rgbaq {
            let color = self.qwords(first, index);
            kicks.rgba = color.field(bits_of!(PackedRgba.with_r(0)))
                | color.field(bits_of!(PackedRgba.with_g(0))).shl::<8>()
                | color.field(bits_of!(PackedRgba.with_b(0))).shl::<16>()
                | color.field(bits_of!(PackedRgba.with_a(0))).shl::<24>();
            kicks.q = q;
        }
        if let Some(index) = layout.fog {
            kicks.fog = self.qwords(first, index).field(bits_of!(PackedFog.with_f(0)));
        }
        // XYZF2 has X, Y and ADC where XYZ2 does.
        let position = self.qwords(first, layout.qwords as u8 - 1);
        kicks.x = position.field(bits_of!(PackedXyz.with_x(0)));
        kicks.y = position.field(bits_of!(PackedXyz.with_y(0)));
        kicks.z = position.field(bits_of!(PackedXyz.with_z(0)));
        kicks.draws = !position.field(bits_of!(PackedXyz.with_adc(false))).shl::<31>().signs();
        if layout.has_xyzf {
            kicks.z = position.field(bits_of!(PackedXyzf.with_z(0)));
            kicks.fog = position.field(bits_of!(PackedXyzf.with_f(0)));
        }
    }
}
