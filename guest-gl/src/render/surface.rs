//! The window's buffers, and the one that is being drawn into.

use alloc::rc::Rc;
use core::cell::Cell;

use guest_rt::video::{Mode, WIDTH};
use ps2_hw::gs::*;

use super::depth::{DepthFormat, DepthSense};
use super::gs::{CENTRE, SUBPIXELS};
use crate::error::{Error, Result};
use crate::math::Matrix;
use crate::state::Rectangle;
use crate::texture::Image;
use crate::types::*;

/// The 16-bit format that can be drawn with a 24-bit depth buffer.
pub const NARROW: Psm = Psm::Ct16S;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Window {
    pub mode: Mode,
    pub psm: Psm,
    pub is_double_buffered: bool,
    pub has_stencil: bool,
    pub has_accum: bool,
    pub has_depth: bool,
    pub is_multisampled: bool,
}

impl Window {
    pub const DEFAULT: Self = Self {
        mode: Mode::Ntsc,
        psm: Psm::Ct32,
        is_double_buffered: true,
        has_stencil: false,
        has_accum: false,
        has_depth: true,
        is_multisampled: false,
    };

    /// The mode and the colour buffers' format that a program asks for by name.
    pub fn video(signal: GLenum, color_bits: GLint) -> Result<(Mode, Psm)> {
        let mode = match signal {
            GLUT_NTSC_PS2 => Mode::Ntsc,
            GLUT_PAL_PS2 => Mode::Pal,
            GLUT_480P_PS2 => Mode::Progressive,
            _ => return Err(Error::InvalidEnum),
        };
        match color_bits {
            16 => Ok((mode, NARROW)),
            32 => Ok((mode, Psm::Ct32)),
            _ => Err(Error::InvalidValue),
        }
    }

    pub fn size(self) -> [u32; 2] {
        [WIDTH, self.mode.height()]
    }

    pub fn area(self) -> Rectangle {
        Rectangle::of_size(self.size())
    }

    /// Two depth buffers of 24 bits would leave no room for textures.
    pub fn depth_format(self) -> DepthFormat {
        if self.is_multisampled { DepthFormat::Narrow } else { DepthFormat::Wide }
    }

    /// Of one sample's buffers. Those of the second follow them.
    pub fn sample_pages(self) -> u32 {
        self.layout()[5]
    }

    pub fn pages(self) -> u32 {
        self.sample_pages() << u32::from(self.is_multisampled)
    }

    /// The first pages of the depth, front, back, stencil and accumulation buffers, and the page after them.
    pub fn layout(self) -> [u32; 6] {
        let buffers = [
            (self.has_depth, self.depth_format().psm()),
            (true, self.psm),
            (self.is_double_buffered, self.psm),
            (self.has_stencil, NARROW),
            (self.has_accum, Psm::Ct32),
            (false, Psm::Ct32),
        ];
        let mut next = 0;
        buffers.map(|(exists, psm)| {
            let pages = u32::from(exists) * psm.pages(WIDTH, self.mode.height());
            next += pages;
            next - pages
        })
    }

    /// The nearest that leaves some room for textures: with 16-bit colours, and then without an accumulation buffer.
    /// A window with that or a stencil buffer is not multisampled.
    pub fn fitted(mut self) -> Self {
        const LEAST_FREE_PAGES: u32 = 16;
        self.is_multisampled &= !self.has_stencil && !self.has_accum;
        let narrow = Self { psm: NARROW, ..self };
        let fits = |window: &Self| window.pages() + LEAST_FREE_PAGES <= VRAM_PAGES;
        [self, narrow].into_iter().find(fits).unwrap_or(Self { has_accum: false, ..narrow })
    }
}

/// A framebuffer object's buffers.
pub struct Offscreen {
    /// Pinned. With none, the object is incomplete.
    pub color: Option<Rc<Image>>,
    pub depth: Option<Rc<DepthBuffer>>,
}

pub struct DepthBuffer {
    /// Pinned, and of no levels.
    pub pages: Rc<Image>,
    pub size: [u16; 2],
    pub sense: Cell<DepthSense>,
}

/// What is being drawn into, apart from which colour buffer.
#[derive(Clone, Copy)]
pub struct Surface {
    pub size: [u32; 2],
    pub psm: Psm,
    pub depth_page: Option<u32>,
    pub depth_format: DepthFormat,
    /// A texture's first row is its bottom. The screen's is its top.
    pub is_texture: bool,
    /// Its first column and row in the buffers, which it shares if it is a sub-window.
    pub origin: [u16; 2],
}

impl Surface {
    pub fn area(&self) -> Rectangle {
        Rectangle::of_size(self.size)
    }

    pub fn buffer_width(&self) -> u32 {
        (if self.is_texture { self.size[0] } else { WIDTH }).div_ceil(WIDTH_UNIT)
    }

    pub fn frame(&self, page: u32, psm: Psm) -> Frame {
        Frame::new().with_fbp(page).with_fbw(self.buffer_width()).with_psm(psm)
    }

    /// Its first pixel, in the GS's coordinates, whose middle is its middle.
    pub fn corner(&self) -> [u16; 2] {
        self.size.map(|side| CENTRE as u16 - side as u16 / 2)
    }

    /// `area` with its y counted in the GS's rows.
    pub fn in_rows(&self, area: Rectangle) -> Rectangle {
        if self.is_texture { area } else { Rectangle { y: self.size[1] as i32 - area.top(), ..area } }
    }

    /// The same, counted from the buffer's first pixel.
    pub fn in_buffer(&self, area: Rectangle) -> Rectangle {
        let area = self.in_rows(area);
        Rectangle { x: area.x + i32::from(self.origin[0]), y: area.y + i32::from(self.origin[1]), ..area }
    }

    /// That pixel, in the GS's coordinates.
    pub fn buffer_corner(&self) -> [u16; 2] {
        let [x, y] = self.corner();
        [x - self.origin[0], y - self.origin[1]]
    }

    /// Which way the GS's y runs: 1 for up, or -1.
    pub fn direction(&self) -> f32 {
        if self.is_texture { 1.0 } else { -1.0 }
    }

    /// From the window's coordinates to the GS's, which samples at whole ones.
    pub fn to_gs(self, sense: DepthSense) -> Matrix {
        // FTOI4 truncates.
        let shift = 0.5 / f32::from(SUBPIXELS) - 0.5;
        let [left, first_row] = self.corner().map(f32::from);
        let bottom = first_row + if self.is_texture { 0.0 } else { self.size[1] as f32 };
        let (slope, nearest) = self.depth_format.line(sense);
        Matrix::scale_and_shift([1.0, self.direction(), slope], [left + shift, bottom + shift, nearest])
    }
}
