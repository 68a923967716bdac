//! Vertex arrays.

use core::ffi::c_void;

use bytemuck::Pod;

use crate::context::{Context, Error, Result, index_from, query, size, with};
use crate::entry::Input;
use crate::geometry::{Attribute, Step};
use crate::math::{ORIGIN, Vector};
use crate::number::DataType::{self, *};
use crate::number::{Number, with_type};
use crate::picture::Store;
use crate::types::*;

/// Memory that the program has promised to keep. C gives no length.
#[derive(Clone, Copy)]
struct Lent {
    start: *const u8,
    bytes: usize,
}

impl Lent {
    fn from_slice(data: &[impl Pod]) -> Self {
        Self { start: data.as_ptr().cast(), bytes: size_of_val(data) }
    }

    fn from_c(start: *const c_void) -> Self {
        Self { start: start.cast(), bytes: if start.is_null() { 0 } else { usize::MAX } }
    }

    fn after(self, bytes: usize) -> Self {
        Self { start: self.start.wrapping_add(bytes), bytes: self.bytes.saturating_sub(bytes) }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Array {
    pub enabled: bool,
    pub size: usize,
    pub kind: DataType,
    /// As given: zero means packed.
    pub stride: usize,
    step: usize,
    data: Lent,
}

impl Array {
    fn new(size: usize, kind: DataType, stride: usize, data: Lent) -> Self {
        Self {
            enabled: false,
            size,
            kind,
            stride,
            step: if stride == 0 { size * kind.bytes() } else { stride },
            data,
        }
    }

    fn reaches(&self, index: usize) -> bool {
        let end = || index.checked_mul(self.step)?.checked_add(self.size * self.kind.bytes());
        !self.enabled || end().is_some_and(|end| end <= self.data.bytes)
    }

    /// An element that the array [`reaches`](Self::reaches).
    #[inline(always)]
    fn element(&self, index: usize, as_fractions: bool) -> Vector {
        let start = self.data.start.wrapping_add(index * self.step);
        if self.kind == Float { self.read(start, f32::float) } else { self.convert(start, as_fractions) }
    }

    #[inline(never)]
    fn convert(&self, start: *const u8, as_fractions: bool) -> Vector {
        with_type!(self.kind, T => self.read(start, |value: T| if as_fractions { value.fraction() } else { value.float() }))
    }

    #[inline(always)]
    fn read<T>(&self, start: *const u8, convert: impl Fn(T) -> f32) -> Vector {
        // SAFETY: it is inside the memory that the program promised to keep.
        let field = |index| convert(unsafe { start.cast::<T>().add(index).read_unaligned() });
        core::array::from_fn(|index| if index < self.size { field(index) } else { ORIGIN[index] })
    }
}

/// The state that `glPushClientAttrib` saves.
#[derive(Clone, Copy)]
pub(crate) struct Client {
    /// In the order of their names, from `GL_VERTEX_ARRAY`.
    pub arrays: [Array; 6],
    pub pack: Store,
    pub unpack: Store,
}

impl Client {
    pub fn new() -> Self {
        let shapes = [(4, Float), (3, Float), (4, Float), (1, Float), (4, Float), (1, UnsignedByte)];
        let arrays = shapes.map(|(size, kind)| Array::new(size, kind, 0, Lent::from_c(core::ptr::null())));
        Self { arrays, pack: Store::DEFAULT, unpack: Store::DEFAULT }
    }

    pub fn array(&mut self, name: GLenum) -> Result<&mut Array> {
        Ok(&mut self.arrays[index_from(GL_VERTEX_ARRAY, self.arrays.len(), name)?])
    }

    fn point(&mut self, name: GLenum, count: GLint, kind: GLenum, stride: GLsizei, data: Lent) -> Result {
        let (sizes, kinds): (_, &[_]) = match name {
            GL_VERTEX_ARRAY => (2..=4, &[Short, Int, Float, Double]),
            GL_NORMAL_ARRAY => (3..=3, &[Byte, Short, Int, Float, Double]),
            GL_COLOR_ARRAY => (3..=4, DataType::ALL),
            GL_TEXTURE_COORD_ARRAY => (1..=4, &[Short, Int, Float, Double]),
            _ => (1..=1, &[UnsignedByte]),
        };
        Error::InvalidValue.unless(sizes.contains(&count))?;
        let new = Array::new(count as usize, DataType::among(kind, kinds)?, size(stride)?, data);
        self.array(name).map(|array| *array = Array { enabled: array.enabled, ..new })
    }

    fn interleave(&mut self, format: GLenum, stride: GLsizei, data: Lent) -> Result {
        // The sizes of the texture coordinates, the colour, the normal and the position.
        let sizes = match format {
            GL_V2F => [0, 0, 0, 2],
            GL_V3F => [0, 0, 0, 3],
            GL_C4UB_V2F => [0, 4, 0, 2],
            GL_C4UB_V3F => [0, 4, 0, 3],
            GL_C3F_V3F => [0, 3, 0, 3],
            GL_N3F_V3F => [0, 0, 3, 3],
            GL_C4F_N3F_V3F => [0, 4, 3, 3],
            GL_T2F_V3F => [2, 0, 0, 3],
            GL_T4F_V4F => [4, 0, 0, 4],
            GL_T2F_C4UB_V3F => [2, 4, 0, 3],
            GL_T2F_C3F_V3F => [2, 3, 0, 3],
            GL_T2F_N3F_V3F => [2, 0, 3, 3],
            GL_T2F_C4F_N3F_V3F => [2, 4, 3, 3],
            GL_T4F_C4F_N3F_V4F => [4, 4, 3, 4],
            _ => return Err(Error::InvalidEnum),
        };
        let color =
            if matches!(format, GL_C4UB_V2F | GL_C4UB_V3F | GL_T2F_C4UB_V3F) { UnsignedByte } else { Float };
        let names = [GL_TEXTURE_COORD_ARRAY, GL_COLOR_ARRAY, GL_NORMAL_ARRAY, GL_VERTEX_ARRAY];
        let parts =
            names.into_iter().zip(sizes).zip([Float, color, Float, Float]).filter(|((_, size), _)| *size > 0);
        let packed = parts.clone().map(|((_, size), kind)| size * kind.bytes()).sum();
        let stride = if size(stride)? == 0 { packed } else { stride as usize };
        self.arrays.iter_mut().for_each(|array| array.enabled = false);
        let mut offset = 0;
        for ((name, size), kind) in parts {
            *self.array(name)? =
                Array { enabled: true, ..Array::new(size, kind, stride, data.after(offset)) };
            offset += size * kind.bytes();
        }
        Ok(())
    }
}

impl Context {
    fn check_index(&self, index: usize) -> Result {
        Error::InvalidValue.unless(self.client.arrays.iter().all(|array| array.reaches(index)))
    }

    #[inline(always)]
    fn fetch(&self, name: GLenum, index: usize) -> Option<Vector> {
        let array = &self.client.arrays[(name - GL_VERTEX_ARRAY) as usize];
        if array.enabled {
            Some(array.element(index, matches!(name, GL_COLOR_ARRAY | GL_NORMAL_ARRAY)))
        } else {
            None
        }
    }

    /// For an index that has been checked.
    #[inline(never)]
    fn array_element(&mut self, index: usize) {
        if let Some(position) = self.take_attributes(index) {
            self.step_or_record(Step::Vertex(position));
        }
    }

    /// Makes an element's attributes current, and returns its position.
    #[inline(always)]
    fn take_attributes(&mut self, index: usize) -> Option<Vector> {
        if let Some([flag, ..]) = self.fetch(GL_EDGE_FLAG_ARRAY, index) {
            self.step_or_record(Step::Set(Attribute::EdgeFlag(flag != 0.0)));
        }
        if let Some(texcoord) = self.fetch(GL_TEXTURE_COORD_ARRAY, index) {
            self.step_or_record(Step::Set(Attribute::TexCoord(texcoord)));
        }
        if let Some(color) = self.fetch(GL_COLOR_ARRAY, index) {
            self.step_or_record(Step::Set(Attribute::Color(color)));
        }
        if let Some([x, y, z, _]) = self.fetch(GL_NORMAL_ARRAY, index) {
            self.step_or_record(Step::Set(Attribute::Normal([x, y, z])));
        }
        self.fetch(GL_VERTEX_ARRAY, index)
    }

    /// Whether VU1 can be left to look the indices up.
    fn can_share_vertices(&self, mode: GLenum) -> bool {
        let [vertex, .., edge_flag] = &self.client.arrays;
        let plain = vertex.enabled && !edge_flag.enabled && self.state.current.edge_flag;
        plain
            && matches!(mode, GL_TRIANGLES | GL_TRIANGLE_STRIP)
            && !self.lists.is_recording()
            && !self.selection.is_on()
    }

    #[inline(never)]
    fn share_vertex(&mut self, index: usize) -> u32 {
        let position = self.take_attributes(index).unwrap_or(ORIGIN);
        self.indexed.add_vertex(index, &self.state.current.at(position).vertex)
    }

    fn draw_shared(&mut self, triangles: impl Iterator<Item = [usize; 3]>) -> Result {
        for corners in triangles {
            if self.indexed.is_full() {
                self.draw_indexed()?;
            }
            let places =
                corners.map(|index| self.indexed.find(index).unwrap_or_else(|| self.share_vertex(index)));
            self.indexed.add_triangle(places);
        }
        self.draw_indexed()
    }

    /// `last` is the greatest of `indices`.
    fn draw_indices(
        &mut self,
        mode: GLenum,
        indices: impl Iterator<Item = usize>,
        last: Option<usize>,
    ) -> Result {
        if self.lists.executes() {
            self.strips.check_begin(mode)?;
        }
        last.map_or(Ok(()), |last| self.check_index(last))?;
        self.step_or_record(Step::Begin(mode));
        indices.for_each(|index| self.array_element(index));
        self.step_or_record(Step::End);
        Ok(())
    }
}

/// Runs a call that neither ends the batch nor is recorded as itself.
fn at_once(action: impl FnOnce(&mut Context) -> Result) {
    with(|gl| {
        let result = action(gl);
        gl.errors.note(result);
    });
}

fn one_element(gl: &mut Context, index: GLint) -> Result {
    gl.check_index(size(index)?).map(|()| gl.array_element(index as usize))
}

fn draw_arrays(gl: &mut Context, mode: GLenum, first: GLint, count: GLsizei) -> Result {
    let mut indices = size(first)?..size(first)? + size(count)?;
    gl.draw_indices(mode, indices.clone(), indices.next_back())
}

fn draw_elements(
    gl: &mut Context,
    mode: GLenum,
    count: GLsizei,
    kind: GLenum,
    data: impl Input<u8>,
) -> Result {
    let kind = DataType::among(kind, &[UnsignedByte, UnsignedShort, UnsignedInt])?;
    let data = data.first(size(count)?.saturating_mul(kind.bytes()))?;
    match kind {
        UnsignedByte => draw_listed(gl, mode, data, usize::from),
        UnsignedShort => draw_listed(gl, mode, data.as_chunks().0, |bytes| u16::from_le_bytes(bytes).into()),
        _ => draw_listed(gl, mode, data.as_chunks().0, usize::from_le_bytes),
    }
}

fn draw_listed<T: Copy>(
    gl: &mut Context,
    mode: GLenum,
    list: &[T],
    index: impl Fn(T) -> usize + Copy,
) -> Result {
    let indices = list.iter().copied().map(index);
    let last = indices.clone().max();
    if !gl.can_share_vertices(mode) {
        return gl.draw_indices(mode, indices, last);
    }
    gl.settle()?;
    last.map_or(Ok(()), |last| gl.check_index(last))?;
    let is_strip = mode == GL_TRIANGLE_STRIP;
    let triples = list.array_windows().step_by(if is_strip { 1 } else { 3 }).enumerate();
    gl.draw_shared(triples.map(|(number, &[a, b, c])| {
        if is_strip && number % 2 == 1 { [b, a, c] } else { [a, b, c] }.map(index)
    }))
}

fn switch(name: GLenum, on: bool) {
    at_once(|gl| gl.client.array(name).map(|array| array.enabled = on));
}

fn pointer_named(gl: &mut Context, name: GLenum) -> Result<*mut c_void> {
    let arrays = &gl.client.arrays;
    Ok(match name {
        GL_SELECTION_BUFFER_POINTER => gl.selection.buffer().cast(),
        GL_FEEDBACK_BUFFER_POINTER => core::ptr::null_mut(),
        _ => arrays[index_from(GL_VERTEX_ARRAY_POINTER, arrays.len(), name)?].data.start.cast_mut().cast(),
    })
}

entry_points! {
    glEnableClientState(array: GLenum) => switch(array, true);
    glDisableClientState(array: GLenum) => switch(array, false);
    glArrayElement(i: GLint) => at_once(|gl| one_element(gl, i));
    glDrawArrays(mode: GLenum, first: GLint, count: GLsizei) => at_once(|gl| draw_arrays(gl, mode, first, count));
    glDrawElements(mode: GLenum, count: GLsizei, kind: GLenum, indices: [void])
        => at_once(|gl| draw_elements(gl, mode, count, kind, indices));
    glGetPointerv(pname: GLenum, params: (&mut *mut c_void)) => *params = query(|gl| pointer_named(gl, pname));
}

/// Defines functions that keep their last argument.
macro_rules! keeping_entry_points {
    ($($name:ident($($parameter:ident: $kind:ty),*) => |$client:ident, $data:ident| $body:expr;)*) => {$(
        /// # Safety
        /// `data` must stay where it is while anything is drawn from it. Indices are checked against its length.
        pub unsafe fn $name($($parameter: $kind,)* data: &[impl Pod]) {
            let $data = Lent::from_slice(data);
            at_once(|Context { client: $client, .. }| $body);
        }

        const _: () = {
            #[unsafe(export_name = stringify!($name))]
            extern "C" fn from_c($($parameter: $kind,)* pointer: *const c_void) {
                let $data = Lent::from_c(pointer);
                at_once(|Context { client: $client, .. }| $body);
            }
        };
    )*};
}

keeping_entry_points! {
    glVertexPointer(size: GLint, kind: GLenum, stride: GLsizei)
        => |client, data| client.point(GL_VERTEX_ARRAY, size, kind, stride, data);
    glNormalPointer(kind: GLenum, stride: GLsizei)
        => |client, data| client.point(GL_NORMAL_ARRAY, 3, kind, stride, data);
    glColorPointer(size: GLint, kind: GLenum, stride: GLsizei)
        => |client, data| client.point(GL_COLOR_ARRAY, size, kind, stride, data);
    glTexCoordPointer(size: GLint, kind: GLenum, stride: GLsizei)
        => |client, data| client.point(GL_TEXTURE_COORD_ARRAY, size, kind, stride, data);
    glEdgeFlagPointer(stride: GLsizei)
        => |client, data| client.point(GL_EDGE_FLAG_ARRAY, 1, GL_UNSIGNED_BYTE, stride, data);
    glInterleavedArrays(format: GLenum, stride: GLsizei) => |client, data| client.interleave(format, stride, data);
}
