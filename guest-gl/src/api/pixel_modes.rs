//! How pixels are stored and changed on their way.

use super::fragments::one_buffer;
use crate::context::{Context, command, command_with, query, set};
use crate::entry::{Input, Output};
use crate::error::{Error, Result, size};
use crate::math::{round, saturate};
use crate::memory;
use crate::number::{Answer, Number};
use crate::picture::Store;
use crate::render::Dirty;
use crate::types::*;

/// The direction that a parameter is for, and its name as one for unpacking.
pub(crate) fn store_named(gl: &mut Context, name: GLenum) -> (&mut Store, GLenum) {
    match name {
        GL_PACK_SWAP_BYTES..=GL_PACK_ALIGNMENT => {
            (&mut gl.client.pack, name - GL_PACK_SWAP_BYTES + GL_UNPACK_SWAP_BYTES)
        }
        _ => (&mut gl.client.unpack, name),
    }
}

fn store(gl: &mut Context, name: GLenum, value: GLint) -> Result {
    let (store, name) = store_named(gl, name);
    match name {
        GL_UNPACK_SWAP_BYTES => store.swaps_bytes = value != 0,
        GL_UNPACK_LSB_FIRST => store.lsb_first = value != 0,
        GL_UNPACK_ROW_LENGTH => store.row_length = size(value)?,
        GL_UNPACK_SKIP_ROWS => store.skip_rows = size(value)?,
        GL_UNPACK_SKIP_PIXELS => store.skip_pixels = size(value)?,
        GL_UNPACK_ALIGNMENT if matches!(value, 1 | 2 | 4 | 8) => store.alignment = value as usize,
        GL_UNPACK_ALIGNMENT => return Err(Error::InvalidValue),
        _ => return Err(Error::InvalidEnum),
    }
    Ok(())
}

/// The scale or the bias that `name` names.
pub(crate) fn scale_or_bias(gl: &mut Context, name: GLenum) -> Result<&mut f32> {
    let transfer = &mut gl.state.pixel.transfer;
    Ok(match name {
        GL_RED_SCALE => &mut transfer.scale[0],
        GL_GREEN_SCALE => &mut transfer.scale[1],
        GL_BLUE_SCALE => &mut transfer.scale[2],
        GL_ALPHA_SCALE => &mut transfer.scale[3],
        GL_DEPTH_SCALE => &mut transfer.depth_scale,
        GL_RED_BIAS => &mut transfer.bias[0],
        GL_GREEN_BIAS => &mut transfer.bias[1],
        GL_BLUE_BIAS => &mut transfer.bias[2],
        GL_ALPHA_BIAS => &mut transfer.bias[3],
        GL_DEPTH_BIAS => &mut transfer.depth_bias,
        _ => return Err(Error::InvalidEnum),
    })
}

fn transfer(name: GLenum, value: f32) {
    command(move |gl| {
        let transfer = &mut gl.state.pixel.transfer;
        match name {
            GL_MAP_COLOR => transfer.maps_color = value != 0.0,
            GL_MAP_STENCIL => transfer.maps_stencil = value != 0.0,
            GL_INDEX_SHIFT => transfer.index_shift = round(value),
            GL_INDEX_OFFSET => transfer.index_offset = round(value),
            _ => *scale_or_bias(gl, name)? = value,
        }
        Ok(())
    });
}

fn holds_indices(map: GLenum) -> bool {
    matches!(map, GL_PIXEL_MAP_I_TO_I | GL_PIXEL_MAP_S_TO_S)
}

fn set_map<T: Number>(map: GLenum, count: GLsizei, values: impl Input<T>) {
    let convert = |&value: &T| if holds_indices(map) { value.float() } else { saturate(value.fraction()) };
    let values = size(count).and_then(|count| memory::collect(values.first(count)?.iter().map(convert)));
    command_with(values, move |gl, values| gl.pixel_maps.set(map, values));
}

fn get_map<T: Number>(map: GLenum, output: impl Output<T>) {
    query(|gl| {
        let values = gl.pixel_maps.get(map)?;
        let answer = if holds_indices(map) { Answer::Floats(values) } else { Answer::Fractions(values) };
        answer.store(output)
    });
}

entry_points! {
    glPixelStorei(pname: GLenum, param: GLint) => query(|gl| store(gl, pname, param));
    glPixelStoref(pname: GLenum, param: GLfloat) => glPixelStorei(pname, round(param));
    glPixelTransferf(pname: GLenum, param: GLfloat) => transfer(pname, param);
    glPixelTransferi(pname: GLenum, param: GLint) => transfer(pname, param.float());
    glPixelZoom(xfactor: GLfloat, yfactor: GLfloat)
        => set(Dirty::empty(), Ok([xfactor, yfactor]), |state| &mut state.pixel.zoom);
    glReadBuffer(mode: GLenum)
        => command(move |gl| one_buffer(gl, mode).map(|buffer| gl.state.pixel.read_buffer = buffer));

    glPixelMapfv(map: GLenum, mapsize: GLsizei, values: [GLfloat]) => set_map(map, mapsize, values);
    glPixelMapuiv(map: GLenum, mapsize: GLsizei, values: [GLuint]) => set_map(map, mapsize, values);
    glPixelMapusv(map: GLenum, mapsize: GLsizei, values: [GLushort]) => set_map(map, mapsize, values);
    glGetPixelMapfv(map: GLenum, values: [mut GLfloat]) => get_map(map, values);
    glGetPixelMapuiv(map: GLenum, values: [mut GLuint]) => get_map(map, values);
    glGetPixelMapusv(map: GLenum, values: [mut GLushort]) => get_map(map, values);
}
