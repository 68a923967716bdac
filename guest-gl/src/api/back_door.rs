//! The way past OpenGL, to the GS and VU1 themselves.

use alloc::rc::Rc;
use alloc::vec::Vec;

use guest_rt::dma::Qword;
use ps2_hw::gif::{AddressData, GifTag};
use ps2_hw::gs::{BLOCKS_PER_PAGE, Reg};

use crate::context::{Context, command_with, query};
use crate::entry::Input;
use crate::error::{Error, Result, size};
use crate::memory;
use crate::render::Inputs;
use crate::render::layout::LIGHT_SIZE;
use crate::texture::{Image, Residence};
use crate::types::*;

/// 512 KB: a quarter of the ring of DMA buffers.
const MOST_PACKET_QWORDS: usize = 1 << 15;

/// `bytes` of `data`, with zeros up to a whole quadword.
fn qwords(bytes: GLsizei, data: impl Input<u8>) -> Result<Vec<Qword>> {
    let data = data.first(size(bytes)?)?;
    let mut qwords = memory::filled(Qword::ZERO, data.len().div_ceil(size_of::<Qword>()))?;
    bytemuck::cast_slice_mut(&mut qwords)[..data.len()].copy_from_slice(data);
    Ok(qwords)
}

/// A packet that is cut short would swallow what follows it, and one that does not end would hold the GIF.
fn whole_packets(qwords: Vec<Qword>) -> Result<Vec<Qword>> {
    let mut next = 0;
    let mut has_ended = false;
    while let Some(&tag) = qwords.get(next) {
        let tag = GifTag::from_bits(bytemuck::cast(tag));
        next = next + 1 + tag.data_qwords() as usize;
        has_ended = tag.eop();
    }
    Error::InvalidValue
        .unless(has_ended && next == qwords.len() && next <= MOST_PACKET_QWORDS)
        .map(|()| qwords)
}

fn insert(gl: &mut Context, packets: &[Qword]) -> Result {
    gl.renderer.insert_packets(
        &Inputs { state: &gl.state, matrices: &gl.matrices, textures: &gl.textures, face: 0 },
        packets,
    )
}

fn write_register(address: GLuint, value: u64) {
    let register = u8::try_from(address).ok().and_then(Reg::from_code).ok_or(Error::InvalidEnum);
    let tag = Qword::of(GifTag::address_data(1).with_eop(true));
    command_with(
        register.map(|register| [tag, Qword::of(AddressData::write(register, value))]),
        |gl, packet| insert(gl, packet),
    );
}

impl Context {
    /// Pages with nothing to upload.
    pub(super) fn reserve_pages(&mut self, pages: u32) -> Result<Rc<Image>> {
        Error::InvalidValue.unless(pages > 0)?;
        let image = Rc::try_new(Image::of(Vec::new(), Residence::Pinned))?;
        self.renderer.pin(&image, pages).map(|()| image)
    }
}

fn reserve(gl: &mut Context, pages: GLsizei) -> Result<GLuint> {
    let image = gl.reserve_pages(size(pages)? as u32)?;
    let page = image.place.get().unwrap_or(0) / BLOCKS_PER_PAGE;
    gl.framebuffers.reserved.insert(page, image).map(|()| page)
}

fn release(gl: &mut Context, page: GLuint) -> Result {
    gl.framebuffers.reserved.get(page).ok_or(Error::InvalidValue)?;
    gl.framebuffers.reserved.remove(page, page);
    Ok(())
}

fn set_data(gl: &mut Context, data: &[Qword]) -> Result {
    Error::InvalidValue
        .unless((1..=LIGHT_SIZE.into()).contains(&data.len()))
        .map(|()| gl.renderer.set_user_data(data))
}

entry_points! {
    glGsRegisterPS2(address: GLuint, value: u64) => write_register(address, value);
    /// `size` is in bytes. They are copied.
    glGifPacketsPS2(size: GLsizei, packets: [void])
        => command_with(qwords(size, packets).and_then(whole_packets), |gl, packets| insert(gl, packets));
    /// Returns the first page, or zero.
    glReserveVramPS2(pages: GLsizei) -> GLuint => query(|gl| reserve(gl, pages));
    glReleaseVramPS2(page: GLuint) => query(|gl| release(gl, page));
    /// Has every batch pass through this microprogram. `size` is in bytes; zero removes it.
    glMicroprogramPS2(size: GLsizei, code: [void])
        => command_with(qwords(size, code), |gl, code| gl.renderer.set_user_program(memory::collect(code.iter().copied())?));
    /// Writes up to 128 bytes for it to read.
    glMicroprogramDataPS2(size: GLsizei, data: [void]) => command_with(qwords(size, data), |gl, data| set_data(gl, data));
}
