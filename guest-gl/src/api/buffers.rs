//! Buffer objects.

use core::ffi::c_void;
use core::ops::Range;
use core::ptr::{self, NonNull};

use guest_rt::dma::Qword;

use crate::buffer::Buffer;
use crate::context::{Context, query};
use crate::entry::{Input, Lent, Output};
use crate::error::{Error, Result, one_of, size};
use crate::memory::{Qwords, Shared};
use crate::number::Answer;
use crate::types::*;

const USAGES: [GLenum; 9] = [
    GL_STATIC_DRAW,
    GL_STATIC_READ,
    GL_STATIC_COPY,
    GL_DYNAMIC_DRAW,
    GL_DYNAMIC_READ,
    GL_DYNAMIC_COPY,
    GL_STREAM_DRAW,
    GL_STREAM_READ,
    GL_STREAM_COPY,
];

fn bytes(value: GLsizeiptr) -> Result<usize> {
    size(value as GLsizei)
}

fn binding(gl: &mut Context, target: GLenum) -> Result<&mut GLuint> {
    match target {
        GL_ARRAY_BUFFER => Ok(&mut gl.client.array_buffer),
        GL_ELEMENT_ARRAY_BUFFER => Ok(&mut gl.client.element_buffer),
        _ => Err(Error::InvalidEnum),
    }
}

fn bound(gl: &mut Context, target: GLenum) -> Result<&mut Buffer> {
    let name = *binding(gl, target)?;
    gl.buffers.get_mut(name)
}

fn bind(gl: &mut Context, target: GLenum, name: GLuint) -> Result {
    binding(gl, target)?;
    if name != 0 && gl.buffers.get(name).is_err() {
        gl.buffers.named.insert(name, Some(Buffer::new()))?;
    }
    gl.buffers.has_had_any |= name != 0;
    binding(gl, target).map(|binding| *binding = name)
}

fn delete(gl: &mut Context, count: GLsizei, names: impl Input<GLuint>) -> Result {
    for &name in names.first(size(count)?)?.iter().filter(|&&name| name != 0) {
        gl.buffers.forget_batches(name);
        gl.buffers.named.remove(name, name);
        gl.client.unbind(name);
    }
    Ok(())
}

/// Drawings that are queued keep the old store.
fn replace_store(
    gl: &mut Context,
    (target, size, usage): (GLenum, GLsizeiptr, GLenum),
    make: impl FnOnce(usize) -> Result<Shared>,
) -> Result {
    let name = *binding(gl, target)?;
    let size = bytes(size)?;
    let usage = one_of(usage, &USAGES)?;
    gl.buffers.get(name)?;
    let store = Some(make(size)?);
    gl.buffers.forget_batches(name);
    gl.buffers.get_mut(name).map(|buffer| *buffer = Buffer { store, size, usage, ..Buffer::new() })
}

fn fill(gl: &mut Context, target: GLenum, size: GLsizeiptr, data: impl Input<u8>, usage: GLenum) -> Result {
    replace_store(gl, (target, size, usage), |size| {
        let mut store = Qwords::zeros(size.div_ceil(size_of::<Qword>()))?;
        if !data.is_absent() {
            Qwords::bytes_mut(&mut store)?[..size].copy_from_slice(data.first(size)?);
        }
        Ok(store)
    })
}

fn refer(gl: &mut Context, target: GLenum, size: GLsizeiptr, data: Lent, usage: GLenum) -> Result {
    replace_store(gl, (target, size, usage), |size| Qwords::lent(data.first(size)?.as_ptr(), size))
}

fn range_of(buffer: &Buffer, offset: GLintptr, length: GLsizeiptr) -> Result<Range<usize>> {
    let range = bytes(offset)?..bytes(offset)? + bytes(length)?;
    Error::InvalidValue.unless(range.end <= buffer.size)?;
    Error::InvalidOperation.unless(!buffer.is_mapped).map(|()| range)
}

/// Part of the store, once it may be used as `access` says.
fn open(
    gl: &mut Context,
    target: GLenum,
    offset: GLintptr,
    length: GLsizeiptr,
    access: GLbitfield,
) -> Result<*mut [u8]> {
    let name = *binding(gl, target)?;
    let range = range_of(gl.buffers.get(name)?, offset, length)?;
    if access & GL_MAP_WRITE_BIT != 0 {
        gl.buffers.forget_batches(name);
    }
    let buffer = gl.buffers.get_mut(name)?;
    let must_wait = access & (GL_MAP_WRITE_BIT | GL_MAP_UNSYNCHRONIZED_BIT) == GL_MAP_WRITE_BIT;
    let may_discard = access & GL_MAP_INVALIDATE_BUFFER_BIT != 0;
    if (must_wait || may_discard) && !gl.renderer.has_drawn(buffer.last_drawing) {
        match buffer.store.as_deref() {
            Some(Qwords::Owned(old)) if may_discard => {
                let store = Some(Qwords::zeros(old.len())?);
                *buffer = Buffer { store, size: buffer.size, usage: buffer.usage, ..Buffer::new() };
            }
            _ => gl.renderer.wait_until_drawn(buffer.last_drawing),
        }
    }
    Ok(ptr::slice_from_raw_parts_mut(buffer.data().after(range.start).start.cast_mut(), range.len()))
}

fn write(
    gl: &mut Context,
    target: GLenum,
    offset: GLintptr,
    length: GLsizeiptr,
    data: impl Input<u8>,
) -> Result {
    let is_whole = bytes(length)? == bound(gl, target)?.size;
    let access = GL_MAP_WRITE_BIT | if is_whole { GL_MAP_INVALIDATE_BUFFER_BIT } else { 0 };
    let data = data.first(bytes(length)?)?;
    let place = open(gl, target, offset, length, access)?;
    // SAFETY: the place is inside the store, and no transfer is reading that.
    unsafe { data.as_ptr().copy_to(place.cast(), data.len()) };
    Ok(())
}

fn read(
    gl: &mut Context,
    target: GLenum,
    offset: GLintptr,
    length: GLsizeiptr,
    mut output: impl Output<u8>,
) -> Result {
    let buffer = bound(gl, target)?;
    let range = range_of(buffer, offset, length)?;
    output.first(range.len())?.copy_from_slice(buffer.data().after(range.start).first(range.len())?);
    Ok(())
}

fn map(
    gl: &mut Context,
    target: GLenum,
    offset: GLintptr,
    length: GLsizeiptr,
    access: GLbitfield,
) -> Result<Option<NonNull<[u8]>>> {
    const FOR_WRITING: GLbitfield = GL_MAP_INVALIDATE_RANGE_BIT
        | GL_MAP_INVALIDATE_BUFFER_BIT
        | GL_MAP_FLUSH_EXPLICIT_BIT
        | GL_MAP_UNSYNCHRONIZED_BIT;
    Error::InvalidValue.unless(access & !(GL_MAP_READ_BIT | GL_MAP_WRITE_BIT | FOR_WRITING) == 0)?;
    let is_sound = if access & GL_MAP_READ_BIT != 0 {
        access & FOR_WRITING & !GL_MAP_FLUSH_EXPLICIT_BIT == 0
    } else {
        access & GL_MAP_WRITE_BIT != 0
    };
    Error::InvalidOperation.unless(is_sound && length != 0)?;
    let place = open(gl, target, offset, length, access)?;
    bound(gl, target)?.is_mapped = true;
    Ok(NonNull::new(place))
}

/// The bytes are valid until the buffer is unmapped, replaced or deleted.
pub fn glMapBufferRange(
    target: GLenum,
    offset: GLintptr,
    length: GLsizeiptr,
    access: GLbitfield,
) -> Option<NonNull<[u8]>> {
    query(|gl| map(gl, target, offset, length, access))
}

/// The bytes are valid until the buffer is unmapped, replaced or deleted.
pub fn glMapBuffer(target: GLenum, access: GLenum) -> Option<NonNull<[u8]>> {
    query(|gl| {
        let access = match access {
            GL_READ_ONLY => GL_MAP_READ_BIT,
            GL_WRITE_ONLY => GL_MAP_WRITE_BIT,
            GL_READ_WRITE => GL_MAP_READ_BIT | GL_MAP_WRITE_BIT,
            _ => return Err(Error::InvalidEnum),
        };
        let length = bound(gl, target)?.size as GLsizeiptr;
        map(gl, target, 0, length, access)
    })
}

#[unsafe(export_name = "glMapBufferRange")]
extern "C" fn map_range_from_c(
    target: GLenum,
    offset: GLintptr,
    length: GLsizeiptr,
    access: GLbitfield,
) -> Option<NonNull<c_void>> {
    glMapBufferRange(target, offset, length, access).map(NonNull::cast)
}

#[unsafe(export_name = "glMapBuffer")]
extern "C" fn map_from_c(target: GLenum, access: GLenum) -> Option<NonNull<c_void>> {
    glMapBuffer(target, access).map(NonNull::cast)
}

fn unmap(gl: &mut Context, target: GLenum) -> Result<bool> {
    Error::InvalidOperation.unless(core::mem::take(&mut bound(gl, target)?.is_mapped)).map(|()| true)
}

fn get_parameter(gl: &mut Context, target: GLenum, name: GLenum, output: impl Output<GLint>) -> Result {
    let buffer = bound(gl, target)?;
    let value = match name {
        GL_BUFFER_SIZE => buffer.size as GLenum,
        GL_BUFFER_USAGE => buffer.usage,
        GL_BUFFER_MAPPED => buffer.is_mapped.into(),
        _ => return Err(Error::InvalidEnum),
    };
    Answer::name(value).store(output)
}

entry_points! {
    glGenBuffers(n: GLsizei, buffers: [mut GLuint]) => query(|gl| gl.buffers.named.generate(n, buffers, || None));
    glDeleteBuffers(n: GLsizei, buffers: [GLuint]) => query(|gl| delete(gl, n, buffers));
    glIsBuffer(buffer: GLuint) -> GLboolean => query(|gl| Ok(gl.buffers.get(buffer).is_ok())).into();
    glBindBuffer(target: GLenum, buffer: GLuint) => query(|gl| bind(gl, target, buffer));
    /// In Rust, empty `data` stands for C's null pointer.
    glBufferData(target: GLenum, size: GLsizeiptr, data: [void], usage: GLenum)
        => query(|gl| fill(gl, target, size, data, usage));
    glBufferSubData(target: GLenum, offset: GLintptr, size: GLsizeiptr, data: [void])
        => query(|gl| write(gl, target, offset, size, data));
    glGetBufferSubData(target: GLenum, offset: GLintptr, size: GLsizeiptr, data: [mut void])
        => query(|gl| read(gl, target, offset, size, data));
    /// The whole data cache is written back before a buffer travels, so this only checks its arguments.
    glFlushMappedBufferRange(target: GLenum, offset: GLintptr, length: GLsizeiptr) => query(|gl| {
        bytes(offset).and(bytes(length))?;
        Error::InvalidOperation.unless(bound(gl, target)?.is_mapped)
    });
    glUnmapBuffer(target: GLenum) -> GLboolean => query(|gl| unmap(gl, target)).into();
    glGetBufferParameteriv(target: GLenum, pname: GLenum, params: [mut GLint])
        => query(|gl| get_parameter(gl, target, pname, params));
}

data_entry_points! {
    /// Makes `data`, which is aligned to 16 bytes, the buffer's store.
    ///
    /// # Safety
    /// It must stay where it is until the buffer has another store or is deleted, and a fence set after that has
    /// passed. Calls that write to the buffer write to it.
    [unsafe] glBufferReferencePS2(target: GLenum, size: GLsizeiptr; data; usage: GLenum)
        => query(|gl| refer(gl, target, size, data, usage));
}
