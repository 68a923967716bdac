//! Turns GIF packets into GS register writes.

use ps2_hw::gif::*;
use ps2_hw::gs::{Fog, Reg, Rgbaq, St, Uv, Xyz, Xyzf};

use crate::Cycles;
use crate::gs::Gs;

/// The GIF takes a cycle over a tag or a skipped register, as it does over a write.
const IDLE_QWORD: Cycles = Cycles::bus(1);

/// How far [`Packet::feed`] got.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fed {
    /// Quadwords consumed.
    pub qwords: usize,
    /// When the GIF can take the next one.
    pub at: Cycles,
}

/// One path's place in the packet that it is sending.
#[derive(Clone, Debug, Default)]
pub struct Packet {
    tag: GifTag,
    /// A tag has been read, and the packet's end has not.
    open: bool,
    loops_left: u32,
    /// The next entry of the tag's register list.
    register: u32,
    /// Q, on its way from a PACKED ST to the next PACKED RGBAQ.
    q: u32,
}

impl Packet {
    /// Whether the path is between packets.
    pub fn is_idle(&self) -> bool {
        !self.open
    }

    /// Whether the next quadword is IMAGE data.
    pub fn in_image(&self) -> bool {
        self.loops_left > 0 && matches!(self.tag.flg(), Format::Image | Format::Disable)
    }

    /// The last tag read.
    pub fn tag(&self) -> GifTag {
        self.tag
    }

    /// The loops that the tag still has to run, and the next entry of its register list.
    pub fn position(&self) -> (u32, u32) {
        (self.loops_left, self.register)
    }

    /// Sends `data` to the GS, starting at time `at`.
    ///
    /// Stops at the end of a packet, when the GS stalls, or once the time has passed `until`.
    /// Unless the GS is stalled, it takes at least one quadword.
    pub fn feed(&mut self, data: &[u128], mut at: Cycles, until: Cycles, gs: &mut Gs) -> Fed {
        let mut qwords = 0;
        while qwords < data.len() && !gs.is_stalled() {
            let rest = &data[qwords..];
            let taken;
            (taken, at) = match self.tag.flg() {
                _ if self.loops_left == 0 => (1, self.start(rest[0].into(), at, gs)),
                Format::Packed => self.packed(rest, at, until, gs),
                Format::RegList => (1, self.reglist(rest[0], at, gs)),
                Format::Image | Format::Disable => {
                    let (taken, at) =
                        gs.accept_image(&rest[..rest.len().min(self.loops_left as usize)], at, until);
                    self.loops_left -= taken as u32;
                    (taken, at)
                }
            };
            qwords += taken;
            self.open = self.loops_left > 0 || !self.tag.eop();
            if !self.open || at > until {
                break;
            }
        }
        Fed { qwords, at }
    }

    fn start(&mut self, tag: GifTag, at: Cycles, gs: &mut Gs) -> Cycles {
        *self = Self { tag, open: true, loops_left: tag.nloop(), register: 0, q: 1f32.to_bits() };
        if !tag.pre() || tag.flg() != Format::Packed || tag.nloop() == 0 {
            return at + IDLE_QWORD;
        }
        let at = gs.accept(at);
        gs.write(Reg::Prim, tag.prim().into());
        at
    }

    #[inline(always)]
    fn next_descriptor(&mut self) -> Descriptor {
        let descriptor = self.tag.descriptor(self.register);
        self.register += 1;
        if self.register == self.tag.register_count() {
            (self.register, self.loops_left) = (0, self.loops_left - 1);
        }
        descriptor
    }

    fn packed(&mut self, data: &[u128], mut at: Cycles, until: Cycles, gs: &mut Gs) -> (usize, Cycles) {
        for (index, &qword) in data.iter().enumerate() {
            match self.next_descriptor() {
                Descriptor::Nop | Descriptor::Reserved => at += IDLE_QWORD,
                descriptor => {
                    at = gs.accept(at);
                    self.write_packed(descriptor, qword, gs);
                }
            }
            if self.loops_left == 0 || at > until || gs.is_stalled() {
                return (index + 1, at);
            }
        }
        (data.len(), at)
    }

    #[inline(always)]
    fn write_packed(&mut self, descriptor: Descriptor, qword: u128, gs: &mut Gs) {
        match descriptor {
            Descriptor::Rgbaq => {
                let color = PackedRgba::from_bits(qword);
                let rgb = Rgbaq::new().with_r(color.r()).with_g(color.g()).with_b(color.b());
                gs.write(Reg::Rgbaq, rgb.with_a(color.a()).with_q(self.q).into());
            }
            Descriptor::St => {
                let stq = PackedStq::from_bits(qword);
                self.q = stq.q();
                gs.write(Reg::St, St::new().with_s(stq.s()).with_t(stq.t()).into());
            }
            Descriptor::Uv => {
                let uv = PackedUv::from_bits(qword);
                gs.write(Reg::Uv, Uv::new().with_u(uv.u()).with_v(uv.v()).into());
            }
            Descriptor::Xyzf2 => {
                let vertex = PackedXyzf::from_bits(qword);
                let xyzf =
                    Xyzf::new().with_x(vertex.x()).with_y(vertex.y()).with_z(vertex.z()).with_f(vertex.f());
                gs.write(if vertex.adc() { Reg::Xyzf3 } else { Reg::Xyzf2 }, xyzf.into());
            }
            Descriptor::Xyz2 => {
                let vertex = PackedXyz::from_bits(qword);
                let xyz = Xyz::new().with_x(vertex.x()).with_y(vertex.y()).with_z(vertex.z());
                gs.write(if vertex.adc() { Reg::Xyz3 } else { Reg::Xyz2 }, xyz.into());
            }
            Descriptor::Fog => gs.write(Reg::Fog, Fog::new().with_f(PackedFog::from_bits(qword).f()).into()),
            Descriptor::AddressData => {
                let write = AddressData::from_bits(qword);
                gs.write(write.address(), write.data());
            }
            _ => gs.write(register_of(descriptor), qword as u64),
        }
    }

    /// An odd number of writes leaves the last quadword's upper half unused.
    fn reglist(&mut self, qword: u128, mut at: Cycles, gs: &mut Gs) -> Cycles {
        for value in [qword as u64, (qword >> 64) as u64] {
            if self.loops_left > 0 {
                at = gs.accept(at);
                gs.write(register_of(self.next_descriptor()), value);
            }
        }
        at
    }
}

/// A descriptor's code is its register's address. A+D and NOP name no register.
fn register_of(descriptor: Descriptor) -> Reg {
    Reg::from_bits(descriptor.into_bits())
}
