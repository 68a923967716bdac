//! What the EE draws without VU1: clears and pictures.

use alloc::rc::Rc;

use guest_rt::dma::Qword;
use ps2_hw::gif::{Descriptor, GifTag};
use ps2_hw::gs::*;

use super::gs::{self, SUBPIXELS, UNIT};
use super::samples::Pattern;
use super::surface::Surface;
use super::{Dirty, PassKind, Renderer, fog_factor};
use crate::error::Result;
use crate::math::{Vector, max, min, round, truncate};
use crate::picture::Picture;
use crate::state::{Capabilities, Rectangle, State};
use crate::texture::{Image, MAX_SIZE};

/// The side of the pieces in which a picture goes to the GS.
const TILE: usize = 128;

/// A colour whose fields are from 0 to 1.
#[inline]
pub fn rgbaq([r, g, b, a]: Vector) -> Rgbaq {
    let byte = |value: f32| truncate(value * f32::from(u8::MAX) + 0.5) as u8;
    let [r, g, b] = [byte(r), byte(g), byte(b)];
    Rgbaq::new().with_r(r).with_g(g).with_b(b).with_a(round(a * f32::from(UNIT)) as u8).with_q(1f32.to_bits())
}

/// A sprite's two corners, for a REGLIST. `area` is inside the surface, and `rest` has the depth and the fog.
fn corners(surface: &Surface, area: Rectangle, rest: Xyzf) -> [u64; 2] {
    let [left, top] = surface.corner();
    let area = surface.in_rows(area);
    let corner = |x: i32, y: i32| {
        rest.with_x((left + x as u16) * SUBPIXELS).with_y((top + y as u16) * SUBPIXELS).into_bits()
    };
    [corner(area.x, area.y), corner(area.right(), area.top())]
}

/// Narrow columns stay in one page of each buffer.
const COLUMN: i32 = 32;
const MOST_COLUMNS: usize = MAX_SIZE / COLUMN as usize;

fn columns(surface: &Surface) -> impl Iterator<Item = Rectangle> {
    let whole = surface.area();
    (0..whole.width).step_by(COLUMN as usize).map(move |x| Rectangle { x, width: COLUMN, ..whole })
}

/// The ends of a zoomed run of pixels, cut to `0..limit`: each as a window coordinate and a place in the run.
fn zoomed(origin: f32, zoom: f32, pixels: usize, limit: u32) -> Option<[(f32, f32); 2]> {
    let end = origin + zoom * pixels as f32;
    let low = max(min(origin, end), 0.0);
    let high = min(max(origin, end), limit as f32);
    (low < high).then(|| [low, high].map(|place| (place, (place - origin) / zoom)))
}

impl Renderer {
    fn sprites(&mut self, sprites: &[Qword]) {
        let tag = GifTag::reglist(sprites.len() as u32, &[Descriptor::Xyzf2; 2]);
        gs::direct(&mut self.stream, tag, sprites);
    }

    /// Draws over all that the scissor allows, untested.
    pub(super) fn cover(&mut self, prim: Prim, color: Rgbaq, depth: u32) {
        let surface = self.framebuffer.surface;
        let mut sprites = [Qword::ZERO; MOST_COLUMNS];
        self.gs.set(Reg::Test1, Test::new().with_zte(true).with_ztst(DepthTest::Always));
        self.start_sprites(prim, color);
        let corners = columns(&surface).map(|column| corners(&surface, column, Xyzf::new().with_z(depth)));
        let count = sprites
            .iter_mut()
            .zip(corners)
            .map(|(sprite, corners)| *sprite = bytemuck::cast(corners))
            .count();
        self.sprites(&sprites[..count]);
        self.dirty |= Dirty::FRAGMENT;
    }

    /// The same with each pixel's colour taken from another buffer of the surface's size. `test` has the alpha test.
    pub(super) fn copy(&mut self, from: Frame, prim: Prim, test: Test) {
        const LOG_SIZE: u32 = MAX_SIZE.ilog2();
        let surface = self.framebuffer.surface;
        let mut sprites = [[Qword::ZERO; 2]; MOST_COLUMNS];
        let tex0 =
            Tex0::new().with_tbp0(from.fbp() * BLOCKS_PER_PAGE).with_tbw(from.fbw()).with_psm(from.psm());
        self.gs.trigger(Reg::TexFlush, 0);
        self.gs.set(
            Reg::Tex0_1,
            tex0.with_tw(LOG_SIZE).with_th(LOG_SIZE).with_tcc(true).with_tfx(TexFunction::Decal),
        );
        self.gs.set(Reg::Tex1_1, Tex1::new().with_lcm(true));
        self.gs.set(Reg::Clamp1, Clamp::new().with_wms(Wrap::Clamp).with_wmt(Wrap::Clamp));
        self.gs.set(Reg::Test1, test.with_zte(true).with_ztst(DepthTest::Always));
        self.start_sprites(prim.with_tme(true).with_fst(true), Rgbaq::new());
        let middle = |x: i32, y: i32| {
            let [u, v] = [x as u16 + surface.origin[0], y as u16 + surface.origin[1]]
                .map(|texel| texel * SUBPIXELS + SUBPIXELS / 2);
            Uv::new().with_u(u).with_v(v).into_bits()
        };
        let textured = columns(&surface).map(|column| {
            let [start, end] = corners(&surface, column, Xyzf::new());
            [middle(column.x, 0), start, middle(column.right(), column.height), end]
        });
        let count =
            sprites.iter_mut().zip(textured).map(|(sprite, words)| *sprite = bytemuck::cast(words)).count();
        let tag = GifTag::reglist(2 * count as u32, &[Descriptor::Uv, Descriptor::Xyzf2]);
        gs::direct(&mut self.stream, tag, sprites[..count].as_flattened());
        self.dirty |= Dirty::FRAGMENT | Dirty::TEXTURE;
    }

    fn start_sprites(&mut self, prim: Prim, color: Rgbaq) {
        self.gs.trigger(Reg::Prim, prim.with_kind(PrimKind::Sprite).into());
        self.gs.trigger(Reg::Rgbaq, color.into());
        self.gs.commit(&mut self.stream);
    }

    /// Sets the GS up for fragments at the raster position, and says whether any can be drawn.
    #[inline(never)]
    pub(super) fn prepare_raster(&mut self, state: &State, pass_kind: PassKind) -> bool {
        let passes = self.prepare_stencil_test(state).is_ok_and(|plan| plan.is_none_or(|plan| plan.passes));
        if core::mem::replace(&mut self.pass_kind, pass_kind) != pass_kind {
            self.dirty |= Dirty::TEXTURE | Dirty::FRAGMENT;
        }
        let can_draw = passes
            && (!self.dirty.intersects(Dirty::FRAGMENT) || self.set_fragment_operations(state, pass_kind));
        self.dirty.set(Dirty::FRAGMENT, !can_draw);
        can_draw
    }

    /// The switches, the depth and the fog of fragments at the raster position.
    #[inline]
    pub(super) fn raster_registers(&self, state: &State) -> (Prim, Xyzf) {
        let fogged = state.has(Capabilities::FOG);
        let fog = if fogged {
            truncate(fog_factor(&state.fog, state.raster.distance) * 255.0 + 0.5) as u8
        } else {
            0
        };
        let rest = Xyzf::new().with_z(self.framebuffer.encode_depth(state.raster.position[2])).with_f(fog);
        (Prim::new().with_fge(fogged).with_abe(state.has(Capabilities::BLEND)), rest)
    }

    pub fn draw_picture(&mut self, state: &State, picture: &Picture) -> Result {
        self.each_sample(Pattern::Centred, &mut |renderer| renderer.draw_tiles(state, picture))
    }

    fn draw_tiles(&mut self, state: &State, picture: &Picture) -> Result {
        if !self.prepare_raster(state, PassKind::Raster) {
            return Ok(());
        }
        let (prim, rest) = self.raster_registers(state);
        self.dirty |= Dirty::TEXTURE;
        let [x, y, ..] = state.raster.position;
        let [zoom_x, zoom_y] = state.pixel.zoom;
        let [width, height] = self.framebuffer.surface.size;
        for row in (0..picture.height).step_by(TILE) {
            for column in (0..picture.width).step_by(TILE) {
                let size = [TILE.min(picture.width - column), TILE.min(picture.height - row)];
                let across = zoomed(x + zoom_x * column as f32, zoom_x, size[0], width);
                if let (Some(across), Some(up)) =
                    (across, zoomed(y + zoom_y * row as f32, zoom_y, size[1], height))
                {
                    self.bind_tile(
                        &Rc::try_new(Image::tile(picture, [column, row], size)?)?,
                        TexFunction::Decal,
                        0,
                    )?;
                    self.start_sprites(prim.with_tme(true).with_fst(true), Rgbaq::new());
                    self.textured_corner(across[0], up[1], rest);
                    self.textured_corner(across[1], up[0], rest);
                    self.gs.commit(&mut self.stream);
                }
            }
        }
        Ok(())
    }

    #[inline(never)]
    pub(super) fn bind_tile(&mut self, tile: &Rc<Image>, function: TexFunction, priority: u8) -> Result {
        let tex0 = Tex0::new().with_tcc(true).with_tfx(function);
        self.vram.release(&self.stream);
        self.vram.bind_texture(
            (tile, None),
            tile.describe(tex0),
            priority,
            &mut self.gs,
            &mut self.stream,
        )?;
        let [width, height] = tile.size();
        let clamp = Clamp::new().with_wms(Wrap::RegionClamp).with_wmt(Wrap::RegionClamp);
        self.gs.set(Reg::Clamp1, clamp.with_maxu(width - 1).with_maxv(height - 1));
        self.gs.set(Reg::Tex1_1, Tex1::new().with_lcm(true));
        Ok(())
    }

    fn textured_corner(&mut self, (x, u): (f32, f32), (y, v): (f32, f32), rest: Xyzf) {
        let [x, y, ..] = &self.framebuffer.surface.to_gs(self.framebuffer.sense) * [x, y, 0.0, 1.0];
        let [x, y, u, v] = [x, y, u, v].map(|value| (value * f32::from(SUBPIXELS)) as u16);
        self.gs.trigger(Reg::Uv, Uv::new().with_u(u).with_v(v).into());
        self.gs.trigger(Reg::Xyzf2, rest.with_x(x).with_y(y).into());
    }
}
