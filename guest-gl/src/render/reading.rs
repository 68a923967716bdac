//! Reading the buffers back.

use alloc::vec::Vec;

use guest_rt::dma::{self, Qword};
use guest_rt::mmio;
use guest_rt::video::WIDTH;
use ps2_hw::dma::Channel;
use ps2_hw::gs::*;
use ps2_hw::vif::{Stat, VIF1_BASE, register};

use super::Renderer;
use super::depth::DepthFormat;
use super::surface::NARROW;
use crate::error::{Error, Result};
use crate::memory;
use crate::state::Rectangle;
use crate::texture::widen;
use crate::types::*;

/// Which buffer to read.
#[derive(Clone, Copy)]
pub enum Source {
    /// As `glReadBuffer` names it.
    Color(GLenum),
    Depth,
}

impl Renderer {
    /// OpenGL's depth for a word of the depth buffer.
    pub fn decode_depth(&self, word: u32) -> f32 {
        self.framebuffer.surface.depth_format.decode(self.framebuffer.sense, word)
    }

    /// Waits for all drawing, and calls `visit` with each row of `area` and its y. `area` is inside the surface.
    /// A colour is the mean of its samples, and a depth is the first's.
    pub fn read(&mut self, source: Source, area: Rectangle, mut visit: impl FnMut(i32, &[u32])) -> Result {
        let surface = self.framebuffer.surface;
        let Source::Color(buffer) = source else {
            let psm = if surface.depth_format == DepthFormat::Wide { Psm::Z32 } else { Psm::Z16S };
            return self.read_buffer(
                (surface.depth_page.ok_or(Error::InvalidOperation)?, psm),
                area,
                &mut visit,
            );
        };
        let page = self.framebuffer.page(buffer);
        if !self.framebuffer.has_samples() {
            return self.read_buffer((page, surface.psm), area, &mut visit);
        }
        let mut colors: Vec<u32> = memory::with_capacity(area.width as usize * area.height as usize)?;
        self.read_buffer((page, surface.psm), area, &mut |_, row| colors.extend(row))?;
        let mut rows = colors.chunks_mut(area.width as usize);
        self.read_buffer((page + self.window().sample_pages(), surface.psm), area, &mut |y, seconds| {
            let row = rows.next().unwrap_or_default();
            row.iter_mut().zip(seconds).for_each(|(first, &second)| *first = mean_of_bytes(*first, second));
            visit(y, row);
        })
    }

    fn read_buffer(
        &mut self,
        (page, psm): (u32, Psm),
        area: Rectangle,
        visit: &mut dyn FnMut(i32, &[u32]),
    ) -> Result {
        const SLICE_BITS: u32 = 8 * 128;
        const CACHE_LINE: usize = 64;
        let surface = self.framebuffer.surface;
        // Each row is then a whole number of DMA slices.
        let alignment = (SLICE_BITS / psm.bits()) as usize;
        let place = surface.in_buffer(area);
        let left = place.x as usize / alignment * alignment;
        let width = (place.right() as usize - left).next_multiple_of(alignment);
        let pitch = width * psm.bits() as usize / u32::BITS as usize;
        let qwords = pitch * area.height as usize / 4;
        // It takes whole cache lines, so that no neighbour's write-back can cover what arrives.
        let mut room: Vec<Qword> = memory::filled(Qword::ZERO, qwords + CACHE_LINE / size_of::<Qword>())?;
        let start = room.as_ptr().align_offset(CACHE_LINE);
        let data = &mut room[start..][..qwords];

        let finish = Csr::new().with_events(Events::FINISH);
        mmio::write_gs(Privileged::Csr, finish);
        let from =
            BitBltBuf::new().with_sbp(page * BLOCKS_PER_PAGE).with_sbw(surface.buffer_width()).with_spsm(psm);
        self.gs.trigger(Reg::BitBltBuf, from.into());
        self.gs.trigger(Reg::TrxPos, TrxPos::new().with_ssax(left as u32).with_ssay(place.y as u32).into());
        self.gs
            .trigger(Reg::TrxReg, TrxReg::new().with_rrw(width as u32).with_rrh(area.height as u32).into());
        self.gs.trigger(Reg::Finish, 0);
        self.gs.trigger(Reg::TrxDir, TrxDir::new().with_xdir(Direction::LocalToHost).into());
        self.gs.commit(&mut self.stream);
        self.finish();
        while !Csr::from_bits(mmio::read_gs(Privileged::Csr)).events().contains(Events::FINISH) {}

        reverse_bus(true);
        dma::receive(Channel::Vif1, data);
        reverse_bus(false);
        let mut widened = [0; WIDTH as usize];
        for (mut row, index) in bytemuck::cast_slice::<_, u32>(data).chunks(pitch).zip(0..) {
            if psm.bits() == u16::BITS {
                let word_of = |texel| match psm {
                    NARROW => u32::from_le_bytes(widen(texel)),
                    _ => u16::from_le_bytes(texel).into(),
                };
                let texels = bytemuck::cast_slice::<_, [u8; 2]>(row);
                widened.iter_mut().zip(texels).for_each(|(word, &texel)| *word = word_of(texel));
                row = &widened;
            }
            let y = if surface.is_texture { area.y + index } else { area.top() - 1 - index };
            visit(y, &row[place.x as usize - left..][..area.width as usize]);
        }
        Ok(())
    }
}

fn mean_of_bytes(a: u32, b: u32) -> u32 {
    const ALL_BUT_LOWEST_BITS: u32 = u32::from_le_bytes([!1; 4]);
    (a & b) + ((a ^ b) & ALL_BUT_LOWEST_BITS) / 2
}

/// Turns VIF1's FIFO and the GS's bus towards memory, or back.
fn reverse_bus(reversed: bool) {
    const STAT: u32 = VIF1_BASE + register::STAT;
    // SAFETY: no transfer is running, and the FIFO turns only once it is empty.
    unsafe {
        while reversed && Stat::from_bits(mmio::read(STAT)).fqc() != 0 {}
        mmio::write(STAT, Stat::new().with_fdr(reversed));
    }
    mmio::write_gs(Privileged::BusDir, reversed);
}
