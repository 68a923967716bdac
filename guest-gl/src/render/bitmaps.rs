//! Bitmaps, as sprites from the cache of textures. The alpha test drops the bits that are clear.

use guest_rt::dma::Qword;
use ps2_hw::gif::{Descriptor, GifTag};
use ps2_hw::gs::{PrimKind, Rgbaq, TexFunction, Uv};
use ps2_hw::vif::{Command, VifCode};

use super::gs::SUBPIXELS;
use super::samples::Pattern;
use super::sprites::rgbaq;
use super::{Dirty, PassKind, Renderer, codes};
use crate::error::Result;
use crate::math::{Vector, floor};
use crate::state::{Capabilities, State};
use crate::texture::Stamp;
use crate::types::*;

/// The program's alpha test, which gives the same answer for all of a bitmap.
fn passes_alpha_test(state: &State) -> bool {
    let (function, reference) = state.color.alpha_test;
    let alpha = state.raster.color[3];
    // The comparisons' names count from GL_NEVER, with a bit each for less, equal and greater.
    let outcome = u32::from(alpha >= reference) + u32::from(alpha > reference);
    (function - GL_NEVER) >> outcome & 1 != 0
}

pub fn ink(color: Vector) -> Rgbaq {
    let color = rgbaq(color);
    color.with_a(color.a().max(1))
}

impl Renderer {
    /// Says whether anything is left to draw.
    #[inline(never)]
    fn prepare_stamp(&mut self, state: &State, stamp: &Stamp, [x, y]: [f32; 2]) -> Result<bool> {
        if state.has(Capabilities::SAMPLE_BUFFERS) && self.needs_each_sample() {
            self.each_sample(Pattern::Centred, &mut |renderer| renderer.draw_stamp(state, stamp, [x, y]))?;
            return Ok(false);
        }
        if !self.prepare_raster(state, PassKind::Bitmap) {
            return Ok(false);
        }
        self.bind_tile(&stamp.image, TexFunction::Modulate, u8::MAX)?;
        self.gs.commit(&mut self.stream);
        // The next pass of another kind binds its own texture anew.
        self.dirty.remove(Dirty::TEXTURE);
        Ok(true)
    }

    /// Draws `stamp` with its own `origin` at the raster position.
    #[inline(always)]
    pub fn draw_stamp(&mut self, state: &State, stamp: &Stamp, origin: [f32; 2]) -> Result {
        /// Keeps a position that was meant to be whole from being rounded into the pixel before.
        const NUDGE: f32 = 1.0 / 256.0;
        let surface = self.framebuffer.surface;
        let left = floor(state.raster.position[0] - origin[0] + NUDGE);
        let bottom = floor(state.raster.position[1] - origin[1] + NUDGE);
        let [width, height] = [i32::from(stamp.size[0]), i32::from(stamp.size[1])];
        let is_seen = (1 - width..surface.size[0] as i32).contains(&left)
            && (1 - height..surface.size[1] as i32).contains(&bottom);
        if !is_seen || (state.has(Capabilities::ALPHA_TEST) && !passes_alpha_test(state)) {
            return Ok(());
        }
        // The letters of a text all find it done.
        let is_ready = self.pass_kind == PassKind::Bitmap
            && !self.dirty.intersects(Dirty::FRAGMENT | Dirty::TEXTURE)
            && !state.has(Capabilities::STENCIL_TEST | Capabilities::SAMPLE_BUFFERS)
            && self.vram.is_bound(&stamp.image);
        if !is_ready && !self.prepare_stamp(state, stamp, origin)? {
            return Ok(());
        }

        let (prim, rest) = self.raster_registers(state);
        let [u, v] = stamp.corner;
        let (first_row, [start_v, end_v]) = match surface.is_texture {
            true => (bottom, [v, v + stamp.size[1]]),
            false => (surface.size[1] as i32 - bottom - height, [v + stamp.size[1], v]),
        };
        // The GS samples at a pixel's first corner, which must fall in the middle of its texel.
        let half = if surface.is_texture { SUBPIXELS / 2 } else { (SUBPIXELS / 2).wrapping_neg() };
        const TEXEL_RANGE: u16 = 1024 * SUBPIXELS;
        let texel = |u: u16, v: u16| {
            let u = u * SUBPIXELS + SUBPIXELS / 2;
            let v = (v * SUBPIXELS).wrapping_add(half);
            Uv::new().with_u(u % TEXEL_RANGE).with_v(v % TEXEL_RANGE).into_bits()
        };
        let [first_x, first_y] = surface.corner();
        let pixel = |x: i32, y: i32| {
            let x = first_x.wrapping_add(x as u16);
            let y = first_y.wrapping_add(y as u16);
            rest.with_x(x * SUBPIXELS).with_y(y * SUBPIXELS).into_bits()
        };
        let registers: [u64; 6] = [
            prim.with_kind(PrimKind::Sprite).with_tme(true).with_fst(true).into(),
            state.raster.ink.into(),
            texel(u, start_v),
            pixel(left, first_row),
            texel(u + stamp.size[0], end_v),
            pixel(left + width, first_row + height),
        ];
        const TAG: GifTag = {
            use Descriptor::*;
            GifTag::reglist(1, &[Prim, Rgbaq, Uv, Xyzf2, Uv, Xyzf2]).with_eop(true)
        };
        let [first, second, third]: [Qword; 3] = bytemuck::cast(registers);
        let start = codes([VifCode::of(Command::Flush, 0), VifCode::of(Command::Direct, 4)]);
        self.stream.send_made([start, Qword::of(TAG), first, second, third]);
        Ok(())
    }
}
