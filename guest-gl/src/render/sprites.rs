//! What the EE draws without VU1: clears, bitmaps and pictures.

use alloc::rc::Rc;

use guest_rt::dma::Qword;
use guest_rt::video::{HEIGHT, WIDTH};
use ps2_hw::gif::{Descriptor, GifTag};
use ps2_hw::gs::*;

use super::fragment::scissored;
use super::gs::{self, CORNER, SUBPIXELS, UNIT};
use super::projection::window_to_gs;
use super::{Dirty, Renderer, fog_factor};
use crate::context::Result;
use crate::math::{Vector, floor, max, min, round};
use crate::number::Number;
use crate::picture::{Bitmap, Picture};
use crate::state::{Capabilities, Rectangle, State};
use crate::texture::Image;

/// The side of the pieces in which a picture goes to the GS.
const TILE: usize = 128;

/// A colour whose fields are from 0 to 1.
pub fn rgbaq([r, g, b, a]: Vector) -> Rgbaq {
    let [r, g, b] = [r, g, b].map(u8::from_fraction);
    Rgbaq::new().with_r(r).with_g(g).with_b(b).with_a(round(a * f32::from(UNIT)) as u8).with_q(1f32.to_bits())
}

/// A sprite's two corners, for a REGLIST. `area` is inside the window, and `rest` has the depth and the fog.
fn corners(area: Rectangle, rest: Xyzf) -> Qword {
    let corner = |x: i32, y: i32| {
        let (x, y) = (CORNER[0] + x as u16, CORNER[1] + HEIGHT as u16 - y as u16);
        rest.with_x(x * SUBPIXELS).with_y(y * SUBPIXELS).into_bits()
    };
    bytemuck::cast([corner(area.x, area.top()), corner(area.right(), area.y)])
}

/// The ends of a zoomed run of pixels, cut to `0..limit`: each as a window coordinate and a place in the run.
fn zoomed(origin: f32, zoom: f32, pixels: usize, limit: u32) -> Option<[(f32, f32); 2]> {
    let end = origin + zoom * pixels as f32;
    let (low, high) = (max(min(origin, end), 0.0), min(max(origin, end), limit as f32));
    (low < high).then(|| [low, high].map(|place| (place, (place - origin) / zoom)))
}

impl Renderer {
    fn sprites(&mut self, sprites: &[Qword]) {
        let tag = GifTag::reglist(sprites.len() as u32, &[Descriptor::Xyzf2; 2]);
        gs::direct(&mut self.stream, tag, sprites);
    }

    /// Draws over all that the scissor allows, untested. Narrow columns stay in one page of each buffer.
    pub(super) fn cover(&mut self, prim: Prim, color: Rgbaq, depth: u32) {
        const COLUMN: i32 = 32;
        self.gs.set(Reg::Test1, Test::new().with_zte(true).with_ztst(DepthTest::Always));
        self.start_sprites(prim, color);
        let column =
            |index: usize| Rectangle { x: index as i32 * COLUMN, width: COLUMN, ..Rectangle::WINDOW };
        let columns: [Qword; WIDTH as usize / COLUMN as usize] =
            core::array::from_fn(|index| corners(column(index), Xyzf::new().with_z(depth)));
        self.sprites(&columns);
        self.dirty |= Dirty::FRAGMENT;
    }

    fn start_sprites(&mut self, prim: Prim, color: Rgbaq) {
        self.gs.trigger(Reg::Prim, prim.with_kind(PrimKind::Sprite).into());
        self.gs.trigger(Reg::Rgbaq, color.into());
        self.gs.commit(&mut self.stream);
    }

    /// Sets the GS up for fragments at the raster position, unless none can be drawn.
    fn prepare_raster(&mut self, state: &State) -> Option<(Prim, Xyzf)> {
        let drawable = self.set_fragment_operations(state, scissored(state), false);
        self.dirty |= Dirty::FRAGMENT;
        let fogged = state.has(Capabilities::FOG);
        let fog = if fogged { u8::from_fraction(fog_factor(&state.fog, state.raster.distance)) } else { 0 };
        let rest = Xyzf::new().with_z(self.framebuffer.sense.encode(state.raster.position[2])).with_f(fog);
        drawable.then(|| (Prim::new().with_fge(fogged).with_abe(state.has(Capabilities::BLEND)), rest))
    }

    /// Each run of set bits is a sprite, so that tests and blending treat them as any other fragment.
    pub fn draw_bitmap(&mut self, state: &State, bitmap: &Bitmap, origin: [f32; 2]) {
        /// Keeps a position that was meant to be whole from being rounded into the pixel before.
        const NUDGE: f32 = 1.0 / 256.0;
        let Some((prim, rest)) = self.prepare_raster(state) else { return };
        self.start_sprites(prim, rgbaq(state.raster.color));
        let [left, bottom] = [0, 1].map(|axis| floor(state.raster.position[axis] - origin[axis] + NUDGE));
        let place = |run: &Rectangle| Rectangle {
            x: run.x.saturating_add(left),
            y: run.y.saturating_add(bottom),
            ..*run
        };
        let mut sprites = [Qword::ZERO; 32];
        for runs in bitmap.runs.chunks(sprites.len()) {
            let visible = runs.iter().filter_map(|run| place(run).intersection(Rectangle::WINDOW));
            let count =
                sprites.iter_mut().zip(visible).map(|(sprite, area)| *sprite = corners(area, rest)).count();
            self.sprites(&sprites[..count]);
        }
    }

    pub fn draw_picture(&mut self, state: &State, picture: &Picture) -> Result {
        let Some((prim, rest)) = self.prepare_raster(state) else { return Ok(()) };
        self.dirty |= Dirty::TEXTURE;
        let ([x, y, ..], [zoom_x, zoom_y]) = (state.raster.position, state.pixel.zoom);
        for row in (0..picture.height).step_by(TILE) {
            for column in (0..picture.width).step_by(TILE) {
                let size = [TILE.min(picture.width - column), TILE.min(picture.height - row)];
                let across = zoomed(x + zoom_x * column as f32, zoom_x, size[0], WIDTH);
                if let (Some(across), Some(up)) =
                    (across, zoomed(y + zoom_y * row as f32, zoom_y, size[1], HEIGHT))
                {
                    self.bind_tile(&Rc::try_new(Image::tile(picture, [column, row], size)?)?)?;
                    self.start_sprites(prim.with_tme(true).with_fst(true), Rgbaq::new());
                    self.textured_corner(across[0], up[1], rest);
                    self.textured_corner(across[1], up[0], rest);
                    self.gs.commit(&mut self.stream);
                }
            }
        }
        Ok(())
    }

    fn bind_tile(&mut self, tile: &Rc<Image>) -> Result {
        let tex0 = Tex0::new().with_tcc(true).with_tfx(TexFunction::Decal);
        self.vram.bind(tile, tex0, 0.0, &mut self.gs, &mut self.stream)?;
        let [width, height] = tile.size();
        let clamp = Clamp::new().with_wms(Wrap::RegionClamp).with_wmt(Wrap::RegionClamp);
        self.gs.set(Reg::Clamp1, clamp.with_maxu(width - 1).with_maxv(height - 1));
        self.gs.set(Reg::Tex1_1, Tex1::new().with_lcm(true));
        Ok(())
    }

    fn textured_corner(&mut self, (x, u): (f32, f32), (y, v): (f32, f32), rest: Xyzf) {
        let [x, y, ..] = &window_to_gs(self.framebuffer.sense) * [x, y, 0.0, 1.0];
        let [x, y, u, v] = [x, y, u, v].map(|value| (value * f32::from(SUBPIXELS)) as u16);
        self.gs.trigger(Reg::Uv, Uv::new().with_u(u).with_v(v).into());
        self.gs.trigger(Reg::Xyzf2, rest.with_x(x).with_y(y).into());
    }
}
