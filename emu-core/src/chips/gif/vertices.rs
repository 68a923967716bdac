//! PACKED data that is nothing but vertices, in groups that are all laid out alike. The GS can take these in bulk.

use ps2_hw::gif::*;

use crate::chips::gs::{Ints, KickSource, Kicks, LANES, VertexGroup};

/// The most quadwords that a group may have: one for each of its registers, and a few that are skipped.
const MOST_QWORDS: usize = 8;

/// The quadwords that have last written each register when a vertex is kicked.
#[derive(Clone, Copy, Debug, Default)]
struct Writers {
    st: Option<u8>,
    uv: Option<u8>,
    rgbaq: Option<u8>,
    /// The ST that the colour took its Q from.
    q: Option<u8>,
    fog: Option<u8>,
    position: u8,
}

impl Writers {
    /// Reads on from `start` to the next position. `None` if anything else is written on the way.
    fn after(mut self, descriptors: &[Descriptor], start: u8) -> Option<Self> {
        for (&descriptor, index) in descriptors.iter().zip(0..).skip(start.into()) {
            match descriptor {
                Descriptor::St => self.st = Some(index),
                Descriptor::Uv => self.uv = Some(index),
                Descriptor::Rgbaq => (self.rgbaq, self.q) = (Some(index), self.st),
                Descriptor::Fog => self.fog = Some(index),
                Descriptor::Nop => {}
                Descriptor::Xyz2 | Descriptor::Xyzf2 => return Some(Self { position: index, ..self }),
                _ => break,
            }
        }
        None
    }

    fn are_written(self) -> [bool; 5] {
        [self.st, self.uv, self.rgbaq, self.q, self.fog].map(|writer| writer.is_some())
    }
}

/// How vertices lie in the data.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    /// Each quadword is one write.
    pub group: VertexGroup,
    /// For two vertices in a row, counted from the start of the first.
    writers: [Writers; 2],
    /// An ST follows the colour, whose Q is therefore another's.
    has_older_q: bool,
    /// The positions are XYZF2, and not XYZ2.
    pub has_xyzf: bool,
}

impl Layout {
    /// The layout of a register list that is one group, or the same group several times.
    pub fn of(descriptors: &[Descriptor]) -> Option<Self> {
        let first = Writers::default().after(descriptors, 0)?;
        // In a list of one vertex, the second is that of the next loop.
        let repeated: [_; 2 * MOST_QWORDS] =
            std::array::from_fn(|index| descriptors[index % descriptors.len()]);
        let second = first.after(&repeated, first.position + 1)?;
        // No vertex may inherit a value from the group before it. A colour that precedes ST would, as its Q.
        let inherits = first.are_written() != second.are_written()
            || first.rgbaq.is_some() && first.st.is_some() && first.q.is_none();
        let [position, other] = [first, second].map(|writers| repeated[usize::from(writers.position)]);
        if inherits || position != other {
            return None;
        }
        let (vertices, qwords) = [(1, first), (2, second)]
            .map(|(vertices, last)| (vertices, usize::from(last.position) + 1))
            .into_iter()
            .find(|&(_, qwords)| descriptors.chunks(qwords).all(|group| group == &repeated[..qwords]))
            .filter(|&(_, qwords)| qwords <= MOST_QWORDS)?;
        Some(Self {
            group: VertexGroup { vertices, writes: qwords },
            writers: [first, second],
            has_older_q: first.q != first.st || second.q != second.st,
            has_xyzf: position == Descriptor::Xyzf2,
        })
    }
}

/// Whole groups of one layout.
pub struct PackedVertices<'a> {
    pub layout: Layout,
    pub data: &'a [u128],
    /// Of vertices.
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
    /// The quadword that `writer` picks for each of the eight vertices from `first` on, if it picks one.
    #[inline(always)]
    fn qwords(&self, first: usize, writer: fn(&Writers) -> Option<u8>) -> Option<Qwords> {
        let [even, odd] = &self.layout.writers;
        let indices = [usize::from(writer(even)?), usize::from(writer(odd)?)];
        // The limit changes nothing, but shows the compiler that no index below can overflow.
        let pair = (usize::from(odd.position) + 1).min(2 * MOST_QWORDS);
        let mut rows = [&[0; 4]; LANES];
        for (parity, index) in indices.into_iter().enumerate() {
            let data = &self.data[first * pair / 2 + index..][..=(LANES / 2 - 1) * pair];
            for step in 0..LANES / 2 {
                rows[2 * step + parity] = bytemuck::cast_ref(&data[step * pair]);
            }
        }
        Some(Qwords(Ints::columns(rows)))
    }
}

impl KickSource for PackedVertices<'_> {
    #[inline(always)]
    fn vertices(&self) -> usize {
        self.count
    }

    #[inline(always)]
    fn group(&self) -> VertexGroup {
        self.layout.group
    }

    #[inline(always)]
    fn read(&self, first: usize, kicks: &mut Kicks) {
        let layout = &self.layout;
        let mut q = Ints::bits(self.q);
        if let Some(Qwords([s, t, new_q, _])) = self.qwords(first, |writers| writers.st) {
            kicks.st = [s, t];
            q = new_q;
        }
        if layout.has_older_q
            && let Some(Qwords([_, _, older_q, _])) = self.qwords(first, |writers| writers.q)
        {
            q = older_q;
        }
        if let Some(uv) = self.qwords(first, |writers| writers.uv) {
            kicks.uv[0] = uv.field(bits_of!(PackedUv.with_u(0)));
            kicks.uv[1] = uv.field(bits_of!(PackedUv.with_v(0)));
        }
        if let Some(color) = self.qwords(first, |writers| writers.rgbaq) {
            kicks.rgba = color.field(bits_of!(PackedRgba.with_r(0)))
                | color.field(bits_of!(PackedRgba.with_g(0))).shl::<8>()
                | color.field(bits_of!(PackedRgba.with_b(0))).shl::<16>()
                | color.field(bits_of!(PackedRgba.with_a(0))).shl::<24>();
            kicks.q = q;
        }
        if let Some(fog) = self.qwords(first, |writers| writers.fog) {
            kicks.fog = fog.field(bits_of!(PackedFog.with_f(0)));
        }
        // XYZF2 has X, Y and ADC where XYZ2 does.
        let position = self.qwords(first, |writers| Some(writers.position)).expect("it has been picked");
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
