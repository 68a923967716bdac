//! Blends that scale what is there by an alpha and then add the source, such as that for premultiplied alpha.
//!
//! The GS has no one equation for them. So VU1 draws each primitive in two coats, each after a packet that sets the
//! registers in which they differ: see `vu/coats.i`. The second coat's are those that the GS is known to hold.

use guest_rt::dma::Qword;
use ps2_hw::gif::GifTag;
use ps2_hw::gs::{Alpha, Frame, Reg, Zbuf};

use super::framebuffer::ALPHA_BITS;
use super::gs::write;
use super::layout::{FIRST_COAT, SECOND_COAT};
use super::{Dirty, Renderer};

fn packet(equation: Alpha, zbuf: Zbuf, frame: Frame) -> [Qword; 4] {
    let tag = Qword::of(GifTag::address_data(3).with_eop(true));
    [tag, write(Reg::Alpha1, equation), write(Reg::Zbuf1, zbuf), write(Reg::Frame1, frame)]
}

impl Renderer {
    /// Gives VU1 both packets, once the GS has been set up for the second coat. The first has the equation `scaling`.
    #[cold]
    #[inline(never)]
    pub(super) fn send_coats(&mut self, scaling: Alpha) {
        let sum = Alpha::from_bits(self.gs.get(Reg::Alpha1));
        let zbuf = Zbuf::from_bits(self.gs.get(Reg::Zbuf1));
        let frame = Frame::from_bits(self.gs.get(Reg::Frame1));
        // The second coat's tests and factors must find the depth and the alpha as they were.
        let first = packet(scaling, zbuf.with_zmsk(true), frame.with_fbmsk(frame.fbmsk() | ALPHA_BITS));
        const { assert!(SECOND_COAT == FIRST_COAT + 4) };
        self.vu1.set(&mut self.stream, FIRST_COAT, [first, packet(sum, zbuf, frame)].as_flattened());
        // They have taken those constants' place.
        self.dirty |= Dirty::FAST_LIGHTS;
    }
}
