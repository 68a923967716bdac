//! Turns GIF packets into GS register writes.

use ps2_hw::gif::*;
use ps2_hw::gs::Reg;

use super::vertices::{Layout, PackedVertices};
use crate::Cycles;
use crate::chips::gs::{Bulk, Gs};

/// The GIF takes a cycle over a tag, as it does over a write.
const TAG: Cycles = Cycles::bus(1);
const MOST_REGISTERS: usize = 16;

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
    /// The tag's register list.
    descriptors: [Descriptor; MOST_REGISTERS],
    /// The layout that PACKED data would have, if the list is all vertices.
    layout: Option<Layout>,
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

    /// How many quadwords of IMAGE data come next.
    pub fn image_left(&self) -> u32 {
        if self.in_image() { self.loops_left } else { 0 }
    }

    /// The last tag read.
    pub fn tag(&self) -> GifTag {
        self.tag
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
                Format::RegList => self.reglist(rest, at, until, gs),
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
        let list_of = |tag: GifTag| (tag.regs(), tag.register_count());
        if list_of(tag) != list_of(self.tag) {
            self.descriptors = std::array::from_fn(|index| tag.descriptor(index as u32));
            self.layout = Layout::of(&self.descriptors[..tag.register_count() as usize]);
        }
        self.tag = tag;
        self.open = true;
        self.loops_left = tag.nloop();
        self.register = 0;
        self.q = 1f32.to_bits();
        if !tag.pre() || tag.flg() != Format::Packed || tag.nloop() == 0 {
            return at + TAG;
        }
        let at = gs.accept(at);
        gs.write(Reg::Prim, tag.prim().into());
        at
    }

    /// Moves on by some entries of the register list.
    fn step(&mut self, entries: u32) {
        let count = self.tag.register_count();
        let register = self.register + entries;
        self.register = register % count;
        self.loops_left -= register / count;
    }

    /// Returns how many quadwords it took, and when the GIF can go on.
    fn packed(&mut self, data: &[u128], at: Cycles, until: Cycles, gs: &mut Gs) -> (usize, Cycles) {
        let left = self.loops_left * self.tag.register_count() - self.register;
        let mut data = &data[..data.len().min(left as usize)];
        if let Some(layout) = self.layout {
            let group = layout.group;
            let group_left = group.writes - self.register as usize % group.writes;
            match gs.bulk(data.len(), group, at, until) {
                Bulk::Ready(count) if group_left == group.writes => {
                    let vertices = PackedVertices { layout, data, count, q: self.q };
                    return self.packed_in_bulk(&vertices, at, until, gs);
                }
                // It is worth asking again at the next group.
                Bulk::Ready(_) | Bulk::NotYet => data = &data[..group_left],
                Bulk::No => {}
            }
        }
        self.packed_singly(data, at, until, gs)
    }

    #[inline(never)]
    fn packed_in_bulk(
        &mut self,
        vertices: &PackedVertices,
        at: Cycles,
        until: Cycles,
        gs: &mut Gs,
    ) -> (usize, Cycles) {
        let &PackedVertices { layout, data, .. } = vertices;
        let (groups, at) = gs.kick_all(vertices, at, until);
        let taken = groups * layout.group.writes;
        // The registers are left as the last group wrote them.
        for (descriptor, &qword) in
            self.descriptors.into_iter().zip(&data[taken - layout.group.writes..taken])
        {
            if !matches!(descriptor, Descriptor::Xyz2 | Descriptor::Xyzf2) {
                self.write_packed(descriptor, qword, gs);
            }
        }
        if layout.has_xyzf {
            gs.set_fog(PackedXyzf::from_bits(data[taken - 1]).f());
        }
        self.step(taken as u32);
        (taken, at)
    }

    #[inline(never)]
    fn packed_singly(
        &mut self,
        data: &[u128],
        mut at: Cycles,
        until: Cycles,
        gs: &mut Gs,
    ) -> (usize, Cycles) {
        let (count, mut register) = (self.tag.register_count() as usize, self.register as usize);
        let mut taken = 0;
        for &qword in data {
            taken += 1;
            let descriptor = self.descriptors[register % MOST_REGISTERS];
            register = if register + 1 == count { 0 } else { register + 1 };
            at = gs.accept(at);
            let stalls = self.write_packed(descriptor, qword, gs);
            if stalls || at > until {
                break;
            }
        }
        self.step(taken as u32);
        (taken, at)
    }

    /// Returns whether the write stalled the GS.
    #[inline(always)]
    fn write_packed(&mut self, descriptor: Descriptor, qword: u128, gs: &mut Gs) -> bool {
        match descriptor {
            Descriptor::Rgbaq => {
                let color = PackedRgba::from_bits(qword);
                gs.set_rgbaq(u32::from_le_bytes([color.r(), color.g(), color.b(), color.a()]), self.q);
            }
            Descriptor::St => {
                let stq = PackedStq::from_bits(qword);
                self.q = stq.q();
                gs.set_st(stq.s(), stq.t());
            }
            Descriptor::Uv => gs.set_uv(PackedUv::from_bits(qword).u(), PackedUv::from_bits(qword).v()),
            Descriptor::Xyzf2 => {
                let vertex = PackedXyzf::from_bits(qword);
                gs.set_fog(vertex.f());
                gs.kick(vertex.x(), vertex.y(), vertex.z(), !vertex.adc());
            }
            Descriptor::Xyz2 => {
                let vertex = PackedXyz::from_bits(qword);
                gs.kick(vertex.x(), vertex.y(), vertex.z(), !vertex.adc());
            }
            Descriptor::Fog => gs.set_fog(PackedFog::from_bits(qword).f()),
            Descriptor::AddressData => {
                let write = AddressData::from_bits(qword);
                gs.write_inline(write.address(), write.data());
                return gs.is_stalled();
            }
            _ => gs.write(register_of(descriptor), qword as u64),
        }
        false
    }

    /// An odd number of writes leaves the last quadword's upper half unused.
    #[inline(never)]
    fn reglist(&mut self, data: &[u128], mut at: Cycles, until: Cycles, gs: &mut Gs) -> (usize, Cycles) {
        let (count, mut register) = (self.tag.register_count() as usize, self.register as usize);
        let most = (2 * data.len()).min(self.loops_left as usize * count - register);
        let mut writes = 0;
        // The list can name no register that stalls the GS, so only time stops it, between quadwords.
        while writes < most {
            let qword = data[writes / 2];
            let value = if writes % 2 == 0 { qword as u64 } else { (qword >> 64) as u64 };
            at = gs.accept(at);
            gs.write_inline(register_of(self.descriptors[register % MOST_REGISTERS]), value);
            register = if register + 1 == count { 0 } else { register + 1 };
            writes += 1;
            if writes % 2 == 0 && at > until {
                break;
            }
        }
        self.step(writes as u32);
        (writes.div_ceil(2), at)
    }
}

/// A descriptor's code is its register's address. A+D and NOP name no register.
fn register_of(descriptor: Descriptor) -> Reg {
    Reg::from_bits(descriptor.into_bits())
}
