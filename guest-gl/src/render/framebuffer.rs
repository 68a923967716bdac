//! The colour and depth buffers: clearing, swapping and reading them.

use alloc::vec::Vec;

use guest_rt::dma::{self, Qword};
use guest_rt::mmio;
use guest_rt::video::{HEIGHT, WIDTH};
use ps2_hw::dma::Channel;
use ps2_hw::gs::*;
use ps2_hw::vif::{Stat, VIF1_BASE, register};

use super::fragment::scissored;
use super::gs::UNIT;
use super::sprites::rgbaq;
use super::{Dirty, Renderer};
use crate::context::Result;
use crate::math::saturate;
use crate::memory;
use crate::state::{Rectangle, State};
use crate::types::*;

const PAGES: u32 = Psm::Ct32.pages(WIDTH, HEIGHT);
const BUFFER_WIDTH: u32 = WIDTH / WIDTH_UNIT;
/// The depth buffer comes first, then each colour buffer.
const DEPTH_PAGE: u32 = 0;

pub const MOST_DEPTH: u32 = (1 << 24) - 1;
/// Left unused at both ends of the range, so that rounding cannot wrap a depth round.
const DEPTH_MARGIN: u32 = 64;
/// The unit of polygon offset: more than VU1's rounding can differ by.
pub const DEPTH_STEP: f32 = 16.0;

/// The GS can only test for greater depths, so the buffer runs whichever way the depth function needs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DepthSense {
    NearIsGreater,
    FarIsGreater,
}

impl DepthSense {
    pub fn suiting(function: GLenum) -> Option<Self> {
        match function {
            GL_LESS | GL_LEQUAL => Some(Self::NearIsGreater),
            GL_GREATER | GL_GEQUAL => Some(Self::FarIsGreater),
            _ => None,
        }
    }

    /// The slope and the intercept that take OpenGL's depths to the buffer's.
    pub fn line(self) -> (f32, f32) {
        const SPAN: f32 = (MOST_DEPTH - 2 * DEPTH_MARGIN) as f32;
        match self {
            Self::NearIsGreater => (-SPAN, (MOST_DEPTH - DEPTH_MARGIN) as f32),
            Self::FarIsGreater => (SPAN, DEPTH_MARGIN as f32),
        }
    }

    pub fn encode(self, depth: f32) -> u32 {
        let (slope, nearest) = self.line();
        (slope * depth + nearest) as u32
    }
}

/// Which buffer to read.
#[derive(Clone, Copy)]
pub enum Source {
    /// As `glReadBuffer` names it.
    Color(GLenum),
    Depth,
}

pub struct Framebuffer {
    /// First pages. They are the same if there is one buffer.
    front: u32,
    back: u32,
    pub sense: DepthSense,
}

impl Framebuffer {
    pub fn new(double_buffered: bool) -> Self {
        let front = DEPTH_PAGE + PAGES;
        Self { front, back: front + u32::from(double_buffered) * PAGES, sense: DepthSense::NearIsGreater }
    }

    pub fn first_free_block(&self) -> u32 {
        (self.front.max(self.back) + PAGES) * BLOCKS_PER_PAGE
    }

    pub fn displayed(&self) -> DispFb {
        DispFb::new().with_fbp(self.front).with_fbw(BUFFER_WIDTH).with_psm(Psm::Ct32)
    }

    fn page(&self, buffer: GLenum) -> u32 {
        if matches!(buffer, GL_BACK | GL_BACK_LEFT) { self.back } else { self.front }
    }
}

fn frame(page: u32, psm: Psm) -> Frame {
    Frame::new().with_fbp(page).with_fbw(BUFFER_WIDTH).with_psm(psm)
}

impl Renderer {
    pub fn is_double_buffered(&self) -> bool {
        self.framebuffer.front != self.framebuffer.back
    }

    pub fn swap_buffers(&mut self) {
        if !self.is_double_buffered() {
            return self.flush();
        }
        core::mem::swap(&mut self.framebuffer.front, &mut self.framebuffer.back);
        self.stream.present(self.framebuffer.displayed());
        self.dirty |= Dirty::FRAGMENT;
    }

    pub(super) fn set_buffers(
        &mut self,
        state: &State,
        channels: [bool; 4],
        writes_depth: bool,
        area: Rectangle,
    ) {
        let buffer = state.color.draw_buffer;
        let mask =
            u32::from_le_bytes(channels.map(|writes| if writes && buffer != GL_NONE { 0 } else { u8::MAX }));
        self.set_target(frame(self.framebuffer.page(buffer), Psm::Ct32).with_fbmsk(mask), writes_depth, area);
    }

    fn set_target(&mut self, frame: Frame, writes_depth: bool, area: Rectangle) {
        let (top, bottom) = (HEIGHT as i32 - area.top(), HEIGHT as i32 - 1 - area.y);
        let columns = Scissor::new().with_x0(area.x as u16).with_x1(area.right() as u16 - 1);
        self.gs.set(Reg::Frame1, frame);
        self.gs
            .set(Reg::Zbuf1, Zbuf::new().with_zbp(DEPTH_PAGE).with_psm(ZPsm::Z24).with_zmsk(!writes_depth));
        self.gs.set(Reg::Scissor1, columns.with_y0(top as u16).with_y1(bottom as u16));
    }

    /// Clears every buffer, whatever the last program left there.
    pub(super) fn wipe(&mut self) {
        for page in [self.framebuffer.front, self.framebuffer.back] {
            self.set_target(frame(page, Psm::Ct32), true, Rectangle::WINDOW);
            self.cover(Prim::new(), Rgbaq::new(), self.framebuffer.sense.encode(1.0));
        }
        self.flush();
    }

    pub fn clear(&mut self, state: &State, color: bool, depth: bool) {
        let Some(area) = scissored(state) else { return };
        let depth = depth && state.depth.writes;
        // With no depth left to keep, the sense can change for nothing.
        if depth
            && area == Rectangle::WINDOW
            && let Some(sense) = DepthSense::suiting(state.depth.function)
        {
            self.set_sense(sense);
        }
        self.set_buffers(state, state.color.writes.map(|writes| writes && color), depth, area);
        self.cover(Prim::new(), rgbaq(state.color.clear), self.framebuffer.sense.encode(state.depth.clear));
    }

    /// Makes the depth buffer run in `sense`, by subtracting it from white as if it were a picture.
    pub(super) fn turn_depth(&mut self, sense: DepthSense) {
        if self.set_sense(sense) {
            let difference =
                Alpha::new().with_a(BlendColor::Source).with_b(BlendColor::Dest).with_d(BlendColor::Zero);
            self.gs.set(Reg::Alpha1, difference.with_c(BlendAlpha::Fix).with_fix(UNIT));
            self.set_target(frame(DEPTH_PAGE, Psm::Z24), false, Rectangle::WINDOW);
            self.cover(Prim::new().with_abe(true), rgbaq([1.0; 4]), 0);
        }
    }

    fn set_sense(&mut self, sense: DepthSense) -> bool {
        let changes = core::mem::replace(&mut self.framebuffer.sense, sense) != sense;
        if changes {
            self.dirty |= Dirty::PROJECTION | Dirty::SETTINGS;
        }
        changes
    }

    /// OpenGL's depth for a word of the depth buffer.
    pub fn decode_depth(&self, word: u32) -> f32 {
        let (slope, nearest) = self.framebuffer.sense.line();
        saturate(((word & MOST_DEPTH) as f32 - nearest) / slope)
    }

    /// Waits for all drawing, and calls `visit` with each row of `area` and its y. `area` is inside the window.
    pub fn read(&mut self, source: Source, area: Rectangle, mut visit: impl FnMut(i32, &[u32])) -> Result {
        /// Each row is then a whole number of DMA slices.
        const ALIGNMENT: usize = 32;
        const CACHE_LINE: usize = 64;
        let left = area.x as usize / ALIGNMENT * ALIGNMENT;
        let width = (area.right() as usize - left).next_multiple_of(ALIGNMENT);
        let qwords = width * area.height as usize / 4;
        // It takes whole cache lines, so that no neighbour's write-back can cover what arrives.
        let mut room: Vec<Qword> = memory::filled(Qword::ZERO, qwords + CACHE_LINE / size_of::<Qword>())?;
        let start = room.as_ptr().align_offset(CACHE_LINE);
        let data = &mut room[start..][..qwords];
        let (page, psm) = match source {
            Source::Color(buffer) => (self.framebuffer.page(buffer), Psm::Ct32),
            Source::Depth => (DEPTH_PAGE, Psm::Z32),
        };

        let finish = Csr::new().with_events(Events::FINISH);
        mmio::write_gs(Privileged::Csr, finish);
        let from = BitBltBuf::new().with_sbp(page * BLOCKS_PER_PAGE).with_sbw(BUFFER_WIDTH).with_spsm(psm);
        self.gs.trigger(Reg::BitBltBuf, from.into());
        self.gs.trigger(
            Reg::TrxPos,
            TrxPos::new().with_ssax(left as u32).with_ssay(HEIGHT - area.top() as u32).into(),
        );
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
        for (row, y) in bytemuck::cast_slice::<_, u32>(data).chunks(width).zip((area.y..area.top()).rev()) {
            visit(y, &row[area.x as usize - left..][..area.width as usize]);
        }
        Ok(())
    }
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
