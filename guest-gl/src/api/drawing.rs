//! Drawing from vertex arrays, and the way by which the EE reads them as if each element were some calls.

use core::ffi::c_void;

use crate::context::{Context, at_once};
use crate::entry::{Input, Lent, Pointer};
use crate::error::{Error, Result, size};
use crate::geometry::{Array, Attribute, Elements, Mode, Role, Step, Vertex};
use crate::math::Vector;
use crate::number::DataType::{self, *};
use crate::state::Extras;
use crate::types::*;

/// A drawing from the program's own memory of up to this many vertices is treated as `glBegin` and `glEnd` are.
const MOST_JOINED: usize = 48;

/// Which elements of the arrays to draw.
#[derive(Clone, Copy)]
pub(super) enum Indices<'a> {
    Run { first: usize, count: usize },
    Listed { bytes: &'a [u8], width: usize, restart: Option<usize> },
}

impl<'a> Indices<'a> {
    pub fn count(self) -> usize {
        match self {
            Self::Run { count, .. } => count,
            Self::Listed { bytes, width, .. } => bytes.len() >> (width / 2),
        }
    }

    /// `None` starts a new primitive.
    #[inline(always)]
    pub fn get(self, place: usize) -> Option<usize> {
        match self {
            Self::Run { first, .. } => Some(first + place),
            Self::Listed { bytes, width, restart } => {
                let index = match width {
                    2 => u16::from_le_bytes(bytes.as_chunks().0[place]).into(),
                    1 => bytes[place].into(),
                    _ => usize::from_le_bytes(bytes.as_chunks().0[place]),
                };
                (Some(index) != restart).then_some(index)
            }
        }
    }

    pub fn iter(self) -> impl Iterator<Item = Option<usize>> {
        (0..self.count()).map(move |place| self.get(place))
    }

    pub fn has_restarts(self) -> bool {
        matches!(self, Self::Listed { restart: Some(_), .. })
    }

    /// The same as they lie, unless they are bytes or are not aligned. For a list with no restarts.
    #[inline(always)]
    pub fn as_elements(self) -> Option<Elements<'a>> {
        match self {
            Self::Run { first, .. } => Some(Elements::From(first)),
            Self::Listed { bytes, width: 2, .. } => {
                bytemuck::try_cast_slice(bytes).ok().map(Elements::Shorts)
            }
            Self::Listed { bytes, width: 4, .. } => bytemuck::try_cast_slice(bytes).ok().map(Elements::Words),
            Self::Listed { .. } => None,
        }
    }

    /// Fills `indices` from `start` on, in the order in which `mode` sends them. For a list with no restarts.
    #[inline(never)]
    pub fn copy(self, mode: Mode, start: usize, indices: &mut [u32]) {
        fn shuffle<const N: usize>(order: [usize; N], indices: &mut [u32]) {
            indices
                .as_chunks_mut::<N>()
                .0
                .iter_mut()
                .for_each(|group| *group = order.map(|place| group[place]));
        }
        fn widen<T: Copy + Into<u32>>(list: &[T], indices: &mut [u32]) {
            indices.iter_mut().zip(list).for_each(|(place, &index)| *place = index.into());
        }
        match (self.as_elements(), self) {
            (Some(Elements::From(first)), _) => {
                indices.iter_mut().zip(first + start..).for_each(|(place, index)| *place = index as u32)
            }
            (Some(Elements::Shorts(list)), _) => widen(&list[start..], indices),
            (Some(Elements::Words(list)), _) => widen(&list[start..], indices),
            (_, Self::Listed { bytes, width: 1, .. }) => widen(&bytes[start..], indices),
            _ => (start..)
                .zip(&mut *indices)
                .for_each(|(place, index)| *index = self.get(place).unwrap_or(0) as u32),
        }
        match mode.shuffle() {
            Some(&[a, b, c, d]) => shuffle([a, b, c, d], indices),
            Some(&[a, b]) => shuffle([a, b], indices),
            _ => {}
        }
    }

    pub fn greatest(self) -> Option<usize> {
        match self {
            Self::Run { first, count } => count.checked_sub(1).map(|last| first + last),
            Self::Listed { .. } => self.iter().flatten().max(),
        }
    }
}

impl Context {
    /// Finds where the first `count` arrays are now, if they are in buffers.
    #[inline(always)]
    pub(super) fn resolve_arrays(&mut self, count: usize) -> Result {
        if self.buffers.has_had_any { self.find_arrays_in_buffers(count) } else { Ok(()) }
    }

    #[inline(never)]
    fn find_arrays_in_buffers(&mut self, count: usize) -> Result {
        for array in self.client.arrays[..count].iter_mut().filter(|array| array.enabled && array.buffer != 0)
        {
            array.data = self.buffers.resolve(array.buffer, Lent { start: array.pointer, bytes: 0 })?;
        }
        Ok(())
    }

    fn check_index(&self, index: usize) -> Result {
        Error::InvalidValue.unless(
            self.client.arrays[..=Role::SecondTexCoord as usize].iter().all(|array| array.reaches(index)),
        )
    }

    #[inline(never)]
    fn check_indices(&self, indices: Indices) -> Result {
        indices.greatest().map_or(Ok(()), |last| self.check_index(last))
    }

    #[inline(always)]
    fn fetch(&self, role: Role, index: usize) -> Option<Vector> {
        Some(self.client.enabled(role)?.element(index, role.takes_fractions()))
    }

    /// For an index that has been checked.
    #[inline(never)]
    fn array_element(&mut self, index: usize) {
        if let Some([flag, ..]) = self.fetch(Role::EdgeFlag, index) {
            self.step_or_record(Step::Set(Attribute::EdgeFlag(flag != 0.0)));
        }
        if let Some([s, t, ..]) = self.fetch(Role::SecondTexCoord, index) {
            self.step_or_record(Step::Set(Attribute::SecondTexCoord([s, t])));
        }
        if let Some(texcoord) = self.fetch(Role::TexCoord, index) {
            self.step_or_record(Step::Set(Attribute::TexCoord(texcoord)));
        }
        if let Some(color) = self.fetch(Role::Color, index) {
            self.step_or_record(Step::Set(Attribute::Color(color)));
        }
        if let Some([x, y, z, _]) = self.fetch(Role::Normal, index) {
            self.step_or_record(Step::Set(Attribute::Normal([x, y, z])));
        }
        if let Some([x, y, z, w]) = self.fetch(Role::Vertex, index)
            && !(w == 1.0 && self.primitive.try_add(&self.state.current.vertex, [x, y, z]))
        {
            self.step_or_record(Step::Vertex([x, y, z, w]));
        }
    }

    /// Whether VU1 can take the vertices with no help from the EE.
    pub(super) fn can_leave_to_vu1(&self) -> bool {
        let edges_are_plain = self.client.enabled(Role::EdgeFlag).is_none() && self.state.current.edge_flag;
        self.client.enabled(Role::Vertex).is_some()
            && edges_are_plain
            && !self.lists.is_recording()
            && !self.needs_ee()
    }

    /// Draws one instance.
    pub(super) fn draw_from_arrays(&mut self, name: GLenum, indices: Indices) -> Result {
        // Few vertices are better joined to their neighbours' batch. Fans and loops repeat vertices, and
        // must be rearranged one by one anyway.
        let is_bulk = indices.count() > MOST_JOINED && Mode::named(name)?.repeating_controls().is_some();
        if (is_bulk || self.wants_packing()) && self.can_pack() {
            return self.draw_packed(Mode::named(name)?, indices);
        }
        if self.needs_packing() && self.lists.executes() && !self.selection.is_on() {
            return self.refuse("blending vertices with edge flags, cube maps or four coordinates");
        }
        if self.lists.executes() {
            self.check_begin(name)?;
        }
        if !self.client.arrays[..=Role::SecondTexCoord as usize].iter().all(Array::is_boundless) {
            self.check_indices(indices)?;
        }
        if self.lists.is_recording() || indices.has_restarts() || !self.has_plain_arrays() {
            self.draw_by_element(name, indices);
        } else {
            self.draw_by_array(name, indices);
        }
        Ok(())
    }

    /// Whether they give nothing that a [`Vertex`] has no place for, and no w.
    #[inline(always)]
    fn has_plain_arrays(&self) -> bool {
        let client = &self.client;
        client.enabled(Role::Vertex).is_some_and(|array| array.size <= 3)
            && client.enabled(Role::EdgeFlag).or(client.enabled(Role::SecondTexCoord)).is_none()
    }

    #[inline(never)]
    fn draw_by_element(&mut self, name: GLenum, indices: Indices) {
        self.step_or_record(Step::Begin(name));
        for index in indices.iter() {
            match index {
                Some(index) => self.array_element(index),
                None => [Step::End, Step::Begin(name)].into_iter().for_each(|step| self.step_or_record(step)),
            }
        }
        self.step_or_record(Step::End);
    }

    /// The same for [plain arrays](Self::has_plain_arrays). It reads each in a loop of its own, for as many vertices as
    /// the open primitive has room for.
    #[inline(always)]
    fn draw_by_array(&mut self, name: GLenum, indices: Indices) {
        self.step(Step::Begin(name));
        let mut done = 0;
        while done < indices.count() {
            self.make_room_if_full();
            let current = &mut self.state.current.vertex;
            let vertices = self.primitive.add_copies(current, indices.count() - done);
            for role in [Role::Vertex, Role::Normal, Role::Color, Role::TexCoord] {
                if let Some(array) = self.client.enabled(role) {
                    read_into(vertices, (array, role), (indices, done));
                }
            }
            done += vertices.len();
            match vertices.last() {
                Some(last) => current.copy_attributes(last),
                // The primitive is not on the quick way.
                None => {
                    self.array_element(indices.get(done).unwrap_or(0));
                    done += 1;
                }
            }
        }
        if !self.try_end() {
            self.end();
        }
    }

    fn draw_some(&mut self, mode: GLenum, indices: Indices, instances: Option<GLsizei>) -> Result {
        self.resolve_arrays(Role::ALL.len())?;
        match instances {
            Some(count) => self.draw_instances(mode, indices, size(count)?),
            None => self.draw_from_arrays(mode, indices),
        }
    }
}

/// Gives `vertices` one attribute each, from the elements that `indices` name from `start` on.
#[inline(always)]
fn read_into(vertices: &mut [Vertex], (array, role): (&Array, Role), (indices, start): (Indices, usize)) {
    match (indices, role) {
        (Indices::Run { first, .. }, Role::Vertex | Role::Normal) if array.has_triples() => {
            for (index, vertex) in (first + start..).zip(vertices) {
                let place = if role == Role::Vertex { &mut vertex.position } else { &mut vertex.normal };
                *place = array.triple(index);
            }
        }
        _ => read_any_into(vertices, (array, role), (indices, start)),
    }
}

#[inline(never)]
fn read_any_into(vertices: &mut [Vertex], (array, role): (&Array, Role), (indices, start): (Indices, usize)) {
    for (place, vertex) in (start..).zip(vertices) {
        let [x, y, z, w] = array.element(indices.get(place).unwrap_or(0), role.takes_fractions());
        match role {
            Role::Vertex => vertex.position = [x, y, z],
            Role::Normal => vertex.normal = [x, y, z],
            Role::Color => vertex.color = [x, y, z, w],
            _ => vertex.texcoord = [x, y, w, z],
        }
    }
}

fn one_element(gl: &mut Context, index: GLint) -> Result {
    let index = size(index)?;
    if !gl.client.arrays[..=Role::SecondTexCoord as usize]
        .iter()
        .all(|array| array.is_boundless() && array.buffer == 0)
    {
        gl.resolve_arrays(Role::SecondTexCoord as usize + 1)?;
        gl.check_index(index)?;
    }
    gl.array_element(index);
    Ok(())
}

fn draw_arrays(mode: GLenum, first: GLint, count: GLsizei, instances: Option<GLsizei>) {
    at_once(|gl| gl.draw_some(mode, Indices::Run { first: size(first)?, count: size(count)? }, instances));
}

fn draw_elements(mode: GLenum, count: GLsizei, kind: GLenum, data: Lent, instances: Option<GLsizei>) {
    at_once(|gl| {
        let width = DataType::among(kind, &[UnsignedByte, UnsignedShort, UnsignedInt])?.bytes();
        let data = gl.buffers.resolve(gl.client.element_buffer, data)?;
        let bytes = data.first(size(count)?.saturating_mul(width))?;
        let restart = gl.state.uses(Extras::PRIMITIVE_RESTART).then_some(gl.client.restart_index as usize);
        gl.draw_some(mode, Indices::Listed { bytes, width, restart }, instances)
    });
}

fn draw_many_arrays(
    mode: GLenum,
    firsts: impl Input<GLint>,
    counts: impl Input<GLsizei>,
    primitives: GLsizei,
) {
    let lists =
        size(primitives).and_then(|length| Ok(firsts.first(length)?.iter().zip(counts.first(length)?)));
    match lists {
        Ok(lists) => lists.for_each(|(&first, &count)| draw_arrays(mode, first, count, None)),
        Err(error) => at_once(|_| Err(error)),
    }
}

/// Rust has no use for a list of pointers: it calls `glDrawElements` in a loop.
#[unsafe(export_name = "glMultiDrawElements")]
extern "C" fn draw_many_elements(
    mode: GLenum,
    counts: Pointer<GLsizei>,
    kind: GLenum,
    indices: Pointer<*const c_void>,
    primitives: GLsizei,
) {
    let lists =
        size(primitives).and_then(|length| Ok(counts.first(length)?.iter().zip(indices.first(length)?)));
    match lists {
        Ok(lists) => {
            lists.for_each(|(&count, &data)| draw_elements(mode, count, kind, Lent::from_c(data), None))
        }
        Err(error) => at_once(|_| Err(error)),
    }
}

entry_points! {
    glMultiDrawArrays(mode: GLenum, firsts: [GLint], counts: [GLsizei], primitives: GLsizei)
        => draw_many_arrays(mode, firsts, counts, primitives);
    /// A promise that gains nothing here, where vertices are transformed as they are drawn.
    glLockArraysEXT(first: GLint, count: GLsizei) => at_once(|_| Error::InvalidValue.unless(first >= 0 && count > 0));
    glUnlockArraysEXT() => ();
    glArrayElement(i: GLint) => at_once(|gl| one_element(gl, i));
    glDrawArrays(mode: GLenum, first: GLint, count: GLsizei) => draw_arrays(mode, first, count, None);
    glDrawArraysInstanced(mode: GLenum, first: GLint, count: GLsizei, instances: GLsizei)
        => draw_arrays(mode, first, count, Some(instances));
}

data_entry_points! {
    [] glDrawRangeElements(mode: GLenum, start: GLuint, end: GLuint, count: GLsizei, kind: GLenum; indices)
        => if start <= end { draw_elements(mode, count, kind, indices, None) } else { at_once(|_| Err(Error::InvalidValue)) };
    [] glDrawElements(mode: GLenum, count: GLsizei, kind: GLenum; indices)
        => draw_elements(mode, count, kind, indices, None);
    [] glDrawElementsInstanced(mode: GLenum, count: GLsizei, kind: GLenum; indices; instances: GLsizei)
        => draw_elements(mode, count, kind, indices, Some(instances));
}
