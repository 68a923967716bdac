//! Choosing, clearing and swapping the buffers.

use ps2_hw::gs::*;

use super::depth::{DepthFormat, DepthSense};
use super::gs::{SUBPIXELS, TEXEL_ALPHA, UNIT};
use super::samples::Sample;
use super::sprites::rgbaq;
use super::stencil::{self, Mask, Values};
use super::surface::{NARROW, Offscreen, Surface, Window};
use super::{Dirty, Renderer, blend};
use crate::error::{Error, Result};
use crate::state::{Capabilities, Extras, Rectangle, State};
use crate::texture::Image;
use crate::types::*;

/// For FBMSK.
pub const ALPHA_BITS: u32 = u32::from_le_bytes([0, 0, 0, u8::MAX]);

pub struct Framebuffer {
    pub window: Window,
    /// First pages. They are the same if there is one buffer.
    front: u32,
    back: u32,
    offscreen: Option<Offscreen>,
    pub surface: Surface,
    /// The part of the screen that is drawn into, when no framebuffer object is.
    pane: Surface,
    /// That of the surface's depth buffer.
    pub sense: DepthSense,
    /// That of the window's, while it is not the surface.
    window_sense: DepthSense,
    /// The stencil test whose result a colour buffer's alpha holds.
    pub mask: Option<Mask>,
    /// The values that the stencil may hold somewhere.
    pub stencil_values: Values,
    /// Whether any alpha of the stencil picture may be set.
    pub has_stencil_alpha: bool,
    /// It counts only while the surface [has samples](Self::has_samples).
    pub sample: Sample,
    pub is_taking_samples: bool,
}

fn first_page(image: &Image) -> u32 {
    image.place.get().unwrap_or(0) / BLOCKS_PER_PAGE
}

fn surface_of(window: Window) -> Surface {
    Surface {
        size: window.size(),
        psm: window.psm,
        depth_page: window.has_depth.then_some(window.layout()[0]),
        depth_format: window.depth_format(),
        is_texture: false,
        origin: [0; 2],
    }
}

impl Framebuffer {
    pub fn new(window: Window) -> Self {
        let [_, front, back, ..] = window.layout();
        let sense = DepthSense::NearIsGreater;
        let back = if window.is_double_buffered { back } else { front };
        Self {
            window,
            front,
            back,
            offscreen: None,
            surface: surface_of(window),
            pane: surface_of(window),
            sense,
            window_sense: sense,
            mask: None,
            stencil_values: Values::only(0),
            has_stencil_alpha: false,
            sample: Sample::default(),
            is_taking_samples: false,
        }
    }

    pub fn first_free_block(&self) -> u32 {
        self.window.pages() * BLOCKS_PER_PAGE
    }

    pub fn displayed(&self) -> DispFb {
        DispFb::new()
            .with_fbp(self.front)
            .with_fbw(surface_of(self.window).buffer_width())
            .with_psm(self.window.psm)
    }

    pub fn page(&self, buffer: GLenum) -> u32 {
        match &self.offscreen {
            Some(offscreen) => offscreen.color.as_deref().map_or(0, first_page),
            None if matches!(buffer, GL_BACK | GL_BACK_LEFT) => self.back,
            None => self.front,
        }
    }

    #[inline]
    pub fn has_stencil(&self) -> bool {
        self.window.has_stencil && !self.surface.is_texture
    }

    pub fn has_samples(&self) -> bool {
        self.window.is_multisampled && !self.surface.is_texture
    }

    /// How far the buffers of the sample that is being drawn are past those of the first.
    fn sample_offset(&self) -> u32 {
        if self.has_samples() && self.sample.is_second { self.window.sample_pages() } else { 0 }
    }

    #[inline]
    pub fn encode_depth(&self, depth: f32) -> u32 {
        self.surface.depth_format.encode(self.sense, depth)
    }

    pub fn stencil_page(&self) -> Option<u32> {
        self.has_stencil().then(|| self.window.layout()[3])
    }

    pub fn accum_page(&self) -> Option<u32> {
        (self.window.has_accum && !self.surface.is_texture).then(|| self.window.layout()[4])
    }

    pub fn check_complete(&self) -> Result {
        Error::InvalidFramebufferOperation.unless(self.surface.size[0] != 0)
    }
}

impl Renderer {
    pub fn window(&self) -> Window {
        self.framebuffer.window
    }

    pub fn surface(&self) -> Surface {
        self.framebuffer.surface
    }

    pub fn is_double_buffered(&self) -> bool {
        self.framebuffer.window.is_double_buffered
    }

    /// What `glGet` says of the buffers.
    pub fn describe(&self, state: &State, name: GLenum) -> Option<u32> {
        let framebuffer = &self.framebuffer;
        let is_narrow = framebuffer.surface.psm == NARROW;
        Some(match name {
            GL_RED_BITS | GL_GREEN_BITS | GL_BLUE_BITS => {
                if is_narrow {
                    5
                } else {
                    8
                }
            }
            GL_ALPHA_BITS => {
                if is_narrow {
                    1
                } else {
                    7
                }
            }
            GL_DEPTH_BITS if !framebuffer.window.has_depth && framebuffer.surface.depth_page.is_none() => 0,
            GL_DEPTH_BITS => framebuffer.surface.depth_format.most().count_ones(),
            GL_SAMPLE_BUFFERS => framebuffer.has_samples().into(),
            GL_SAMPLES => 2 * u32::from(framebuffer.has_samples()),
            GL_STENCIL_BITS => framebuffer.stencil_page().map_or(0, |_| stencil::BITS),
            GL_ACCUM_RED_BITS..=GL_ACCUM_BLUE_BITS => framebuffer.accum_page().map_or(0, |_| 8),
            GL_DRAW_PAGE_PS2 => framebuffer.page(state.color.draw_buffer),
            GL_DISPLAY_PAGE_PS2 => framebuffer.front,
            GL_DEPTH_PAGE_PS2 => framebuffer.surface.depth_page.unwrap_or(u32::MAX),
            GL_TEXTURE_BASE_BLOCK_PS2 => framebuffer.first_free_block(),
            GL_TEXTURE_ROOM_PS2 => self.vram.capacity(),
            _ => return None,
        })
    }

    /// Draws into `offscreen` from now on, or into the window.
    pub fn choose_surface(&mut self, offscreen: Option<Offscreen>) {
        let framebuffer = &mut self.framebuffer;
        match &framebuffer.offscreen {
            Some(old) => old.depth.iter().for_each(|depth| depth.sense.set(framebuffer.sense)),
            None => framebuffer.window_sense = framebuffer.sense,
        }
        let depth = offscreen.as_ref().and_then(|offscreen| offscreen.depth.as_ref());
        framebuffer.sense = depth.map_or(framebuffer.window_sense, |depth| depth.sense.get());
        framebuffer.surface = offscreen.as_ref().map_or(framebuffer.pane, |offscreen| Surface {
            size: offscreen.color.as_ref().map_or([0; 2], |image| image.size().map(u32::from)),
            psm: Psm::Ct32,
            depth_page: depth.map(|depth| first_page(&depth.pages)),
            depth_format: DepthFormat::Wide,
            is_texture: true,
            origin: [0; 2],
        });
        framebuffer.offscreen = offscreen;
        self.dirty |= Dirty::FRAGMENT | Dirty::TEXTURE | Dirty::PROJECTION | Dirty::SETTINGS;
    }

    /// Confines drawing to a part of the screen that is inside it, as if that were all of it.
    pub fn choose_pane(&mut self, area: Rectangle) {
        let screen = surface_of(self.framebuffer.window);
        let rows = screen.in_rows(area);
        let size = [area.width as u32, area.height as u32];
        let origin = [rows.x as u16, rows.y as u16];
        self.framebuffer.pane = Surface { size, origin, ..screen };
        self.framebuffer.mask = None;
        if self.framebuffer.offscreen.is_none() {
            self.choose_surface(None);
        }
    }

    pub fn swap_buffers(&mut self) {
        if !self.is_double_buffered() {
            return self.flush();
        }
        core::mem::swap(&mut self.framebuffer.front, &mut self.framebuffer.back);
        self.stream.present(self.framebuffer.displayed());
        self.vram.end_frame();
        self.dirty |= Dirty::FRAGMENT;
    }

    /// The area that the scissor test lets through.
    pub(super) fn scissored(&self, state: &State) -> Option<Rectangle> {
        let whole = self.framebuffer.surface.area();
        whole.intersection(if state.has(Capabilities::SCISSOR_TEST) { state.scissor } else { whole })
    }

    /// The part of that which is in the viewport.
    pub(super) fn drawable_area(&self, state: &State) -> Option<Rectangle> {
        self.scissored(state)?.intersection(state.viewport.area)
    }

    /// Aims at the colour buffer. `kept` has bits to leave as they are, besides those that the program masks.
    pub(super) fn set_buffers(&mut self, state: &State, kept: u32, writes_depth: bool, area: Rectangle) {
        let buffer = state.color.draw_buffer;
        let surface = self.framebuffer.surface;
        let masked = state.color.writes.map(|writes| if writes && buffer != GL_NONE { 0 } else { u8::MAX });
        let kept = kept | u32::from_le_bytes(masked) | state.color.kept_bits;
        if kept & ALPHA_BITS != ALPHA_BITS {
            self.framebuffer.mask = None;
        }
        self.set_target(
            surface.frame(self.framebuffer.page(buffer), surface.psm).with_fbmsk(kept),
            writes_depth,
            area,
        );
        let dithers = surface.psm == NARROW && state.has(Capabilities::DITHER);
        self.gs.set(Reg::Dthe, Switch::new().with_on(dithers));
        if dithers {
            self.gs.set(Reg::Dimx, state.color.dither);
        }
    }

    /// The same for any buffer of the surface's size, with nothing done to colours on their way in.
    pub(super) fn set_plain_target(&mut self, frame: Frame, area: Rectangle) {
        self.set_target(frame, false, area);
        self.gs.set(Reg::Dthe, Switch::new());
        self.set_quirks(Extras::empty());
    }

    fn set_target(&mut self, frame: Frame, writes_depth: bool, area: Rectangle) {
        let surface = self.framebuffer.surface;
        let pages = self.framebuffer.sample_offset();
        let shift = if self.framebuffer.has_samples() { self.framebuffer.sample.shift() } else { 0 };
        let [left, top] = surface.buffer_corner().map(|side| (side * SUBPIXELS).wrapping_add_signed(shift));
        let area = surface.in_buffer(area);
        let columns = Scissor::new().with_x0(area.x as u16).with_x1(area.right() as u16 - 1);
        let depth = Zbuf::new()
            .with_zbp(surface.depth_page.unwrap_or(0) + pages)
            .with_psm(surface.depth_format.zpsm());
        self.gs.reclaim();
        self.gs.set(Reg::Frame1, frame.with_fbp(frame.fbp() + pages));
        self.gs.set(Reg::Zbuf1, depth.with_zmsk(!writes_depth || surface.depth_page.is_none()));
        self.gs.set(Reg::XyOffset1, XyOffset::new().with_ofx(left).with_ofy(top));
        self.gs.set(Reg::Scissor1, columns.with_y0(area.y as u16).with_y1(area.top() as u16 - 1));
    }

    /// Clears every buffer, whatever the last program left there.
    pub fn wipe(&mut self) {
        self.cover_each_sample(Self::wipe_sample);
        self.flush();
    }

    fn wipe_sample(&mut self) {
        let Framebuffer { front, back, surface, .. } = self.framebuffer;
        let others = [(self.framebuffer.stencil_page(), NARROW), (self.framebuffer.accum_page(), Psm::Ct32)];
        for (page, psm) in [(Some(front), surface.psm), (Some(back), surface.psm)].into_iter().chain(others) {
            let Some(page) = page else { continue };
            self.set_plain_target(surface.frame(page, psm), surface.area());
            self.set_target(surface.frame(page, psm), true, surface.area());
            self.cover(Prim::new(), Rgbaq::new(), self.framebuffer.encode_depth(1.0));
        }
    }

    pub fn clear(&mut self, state: &State, buffers: GLbitfield) -> Result {
        self.framebuffer.check_complete()?;
        let Some(area) = self.scissored(state) else { return Ok(()) };
        let color = buffers & GL_COLOR_BUFFER_BIT != 0;
        let depth = buffers & GL_DEPTH_BUFFER_BIT != 0 && state.depth.writes;
        // With no depth left to keep, the sense can change for nothing.
        if depth
            && area == self.framebuffer.surface.area()
            && let Some(sense) = DepthSense::suiting(state.depth.function)
        {
            self.set_sense(sense);
        }
        if color || depth {
            self.cover_each_sample(|renderer| {
                renderer.set_buffers(state, if color { 0 } else { u32::MAX }, depth, area);
                renderer.set_quirks(Extras::empty());
                let farthest = renderer.framebuffer.encode_depth(state.depth.clear);
                renderer.cover(Prim::new(), rgbaq(state.color.clear), farthest);
            });
        }
        if buffers & GL_STENCIL_BUFFER_BIT != 0 {
            self.clear_stencil(state, area);
        }
        if buffers & GL_ACCUM_BUFFER_BIT != 0 {
            self.clear_accum(state, area);
        }
        Ok(())
    }

    /// Makes the depth buffer run in `sense`, by subtracting it from white as if it were a picture.
    pub(super) fn turn_depth(&mut self, sense: DepthSense) {
        if let Some(page) = self.framebuffer.surface.depth_page
            && self.set_sense(sense)
        {
            self.cover_each_sample(|renderer| renderer.invert_depths(page));
        }
    }

    #[cold]
    fn invert_depths(&mut self, page: u32) {
        let surface = self.framebuffer.surface;
        let depths = surface.frame(page, surface.depth_format.psm());
        let is_narrow = surface.depth_format == DepthFormat::Narrow;
        self.gs.set(
            Reg::Alpha1,
            blend::of(BlendColor::Source, BlendColor::Dest, BlendAlpha::Fix, BlendColor::Zero),
        );
        self.set_plain_target(depths.with_fbmsk(if is_narrow { ALPHA_BITS } else { 0 }), surface.area());
        self.cover(Prim::new().with_abe(true), rgbaq([1.0; 4]), 0);
        if !is_narrow {
            return;
        }
        // The top bit is an alpha, which no blend reaches. Read as a texture, a clear one can be made to stand for 1.
        let texture =
            [Reg::Tex0_1, Reg::Tex1_1, Reg::Clamp1].map(|register| (register, self.gs.get(register)));
        self.set_plain_target(depths.with_fbmsk(!ALPHA_BITS), surface.area());
        self.gs.set(Reg::TexA, TexA::new().with_ta0(UNIT));
        self.copy(depths.with_fbp(page + self.framebuffer.sample_offset()), Prim::new(), Test::new());
        self.gs.set(Reg::TexA, TEXEL_ALPHA);
        texture.into_iter().for_each(|(register, value)| self.gs.set(register, value));
    }

    fn set_sense(&mut self, sense: DepthSense) -> bool {
        let changes = core::mem::replace(&mut self.framebuffer.sense, sense) != sense;
        if changes {
            self.dirty |= Dirty::PROJECTION | Dirty::SETTINGS;
        }
        changes
    }
}
