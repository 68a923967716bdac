//! PACKED data that is nothing but vertices, all laid out alike. The GS can take these in bulk.

use ps2_hw::gif::*;

use crate::chips::gs::Kick;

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

    /// Reads one vertex. `kick` has the registers as they were before it, and `q` is the GIF's own.
    #[inline(always)]
    pub fn read(&self, vertex: &[u128], mut kick: Kick, mut q: u32) -> Kick {
        let qword = |index: Option<u8>| vertex.get(usize::from(index?)).copied();
        if let Some(stq) = qword(self.st).map(PackedStq::from_bits) {
            kick.st = [stq.s(), stq.t()];
            q = stq.q();
        }
        if let Some(uv) = qword(self.uv).map(PackedUv::from_bits) {
            kick.uv = [uv.u(), uv.v()];
        }
        if let Some(color) = qword(self.rgbaq) {
            kick.rgba = rgba(color);
            kick.q = q;
        }
        if let Some(fog) = qword(self.fog).map(PackedFog::from_bits) {
            kick.fog = fog.f();
        }
        let position = vertex[vertex.len() - 1];
        let xyz = PackedXyz::from_bits(position);
        kick = Kick { x: xyz.x(), y: xyz.y(), z: xyz.z(), draws: !xyz.adc(), ..kick };
        if self.has_xyzf {
            kick.z = PackedXyzf::from_bits(position).z();
            kick.fog = PackedXyzf::from_bits(position).f();
        }
        kick
    }
}

/// The colour in a PACKED RGBAQ.
#[inline(always)]
pub fn rgba(qword: u128) -> u32 {
    let color = PackedRgba::from_bits(qword);
    u32::from_le_bytes([color.r(), color.g(), color.b(), color.a()])
}
