//! The program's own GIF packets and microprograms, in the middle of the library's.

use alloc::vec::Vec;

use guest_rt::dma::Qword;
use ps2_hw::vif::{Command, VifCode};

use super::layout::USER_DATA;
use super::samples::Sample;
use super::{Dirty, Inputs, PassKind, Renderer, codes};
use crate::error::Result;

impl Renderer {
    /// The first after a drawing or a change of state finds the GS as a drawing would. The next drawing sets every register anew.
    pub fn insert_packets(&mut self, inputs: &Inputs, packets: &[Qword]) -> Result {
        // They may name buffers of their own, so they cannot be sent once for each sample.
        self.choose_sample(Sample::default());
        if !self.gs.is_lent() || self.dirty.intersects(Dirty::TEXTURE | Dirty::FRAGMENT) {
            self.prepare_stencil_test(inputs.state)?;
            self.prepare_gs(inputs, PassKind::First)?;
        }
        let start =
            codes([VifCode::of(Command::Flush, 0), VifCode::of(Command::Direct, packets.len() as u16)]);
        self.stream.send(&[&[start], packets]);
        self.stream.last_transfer = self.stream.open_drawing();
        self.gs.lend();
        self.pass_kind = PassKind::Foreign;
        Ok(())
    }

    pub fn set_user_program(&mut self, code: Vec<Qword>) -> Result {
        self.vu1.set_user_program(code)
    }

    pub fn set_user_data(&mut self, data: &[Qword]) {
        self.vu1.set(&mut self.stream, USER_DATA, data);
    }
}
