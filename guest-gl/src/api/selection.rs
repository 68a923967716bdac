//! Selection mode, on the EE: which named primitives fall inside the view.

use alloc::vec::Vec;
use core::ptr;

use super::unsupported::FEEDBACK;
use crate::context::{Context, command, query};
use crate::error::{Error, Result, size};
use crate::geometry::{Class, Vertex};
use crate::math::{Vector, add, cross, dot, dot3, max, min, saturate, scaled, sub};
use crate::memory;
use crate::number::Number;
use crate::render::layout::REVERSED;
use crate::render::{Inputs, frustum_planes};
use crate::state::Capabilities;
use crate::types::*;

pub(crate) const MAX_NAMES: usize = 64;

#[derive(Default)]
pub(crate) struct Selection {
    pub on: bool,
    buffer: Option<*mut [GLuint]>,
    /// Words written, or that would have been.
    written: usize,
    hits: GLint,
    pub names: Vec<GLuint>,
    /// The least and greatest depths since the names last changed, if anything was hit.
    depths: Option<(f32, f32)>,
}

/// What is left of a convex polygon on the positive side of `plane`.
fn clipped(polygon: &[Vector], plane: Vector) -> Vec<Vector> {
    let mut kept = Vec::new();
    for (&here, &next) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
        let from = dot(plane, here);
        let to = dot(plane, next);
        kept.extend((from >= 0.0).then_some(here));
        kept.extend(
            ((from >= 0.0) != (to >= 0.0)).then(|| add(here, scaled(sub(next, here), from / (from - to)))),
        );
    }
    kept
}

fn is_culled(inputs: &Inputs, corners: &[Vector], reversed: bool) -> bool {
    let (&[a, b, c], polygon) = (corners, &inputs.state.polygon) else { return false };
    let [a, b, c] =
        [a, b, c].map(|corner| &inputs.matrices.projection.top * corner).map(|[x, y, _, w]| [x, y, w, 0.0]);
    let is_front = (dot3(a, cross(b, c)) > 0.0) ^ reversed ^ (polygon.front_face == GL_CW);
    inputs.state.has(Capabilities::CULL_FACE)
        && polygon.cull_face != if is_front { GL_BACK } else { GL_FRONT }
}

impl Selection {
    #[inline]
    pub fn is_on(&self) -> bool {
        self.on
    }

    pub fn buffer(&self) -> *mut [GLuint] {
        self.buffer.unwrap_or(ptr::slice_from_raw_parts_mut(ptr::null_mut(), 0))
    }

    pub fn test(&mut self, inputs: &Inputs, class: Class, batch: &[Vertex]) {
        let projection = &inputs.matrices.projection.top;
        let to_window = inputs.state.viewport.matrix();
        let frustum = frustum_planes(projection);
        let to_eye =
            |&Vertex { position: [x, y, z], w, .. }: &Vertex| &inputs.matrices.modelview.top * [x, y, z, w];
        let count = class.corners();
        for primitive in batch.windows(count).filter(|primitive| primitive[count - 1].draws()) {
            let corners: Vec<Vector> = primitive.iter().map(to_eye).collect();
            if is_culled(inputs, &corners, primitive[count - 1].control_bits() & REVERSED != 0) {
                continue;
            }
            let planes = frustum.iter().chain(inputs.state.clip_planes());
            for corner in planes.fold(corners, |polygon, &plane| clipped(&polygon, plane)) {
                let [.., z, w] = &to_window * (projection * corner);
                self.hit(z / w);
            }
        }
    }

    pub fn hit(&mut self, depth: f32) {
        let (least, greatest) = self.depths.unwrap_or((depth, depth));
        self.depths = Some((min(least, depth), max(greatest, depth)));
    }

    fn write_hit(&mut self) {
        let Some((least, greatest)) = self.depths.take() else { return };
        let [least, greatest] = [least, greatest].map(|depth| GLuint::from_fraction(saturate(depth)));
        let buffer = self.buffer();
        for &word in [self.names.len() as GLuint, least, greatest].iter().chain(&self.names) {
            if self.written < buffer.len() {
                // SAFETY: it is inside the buffer, which the program promised to keep.
                unsafe { buffer.cast::<GLuint>().add(self.written).write(word) };
            }
            self.written += 1;
        }
        self.hits += 1;
    }
}

fn render_mode(gl: &mut Context, mode: GLenum) -> Result<GLint> {
    match mode {
        GL_RENDER => {}
        GL_SELECT => Error::InvalidOperation.unless(gl.selection.buffer.is_some())?,
        GL_FEEDBACK => return gl.refuse(FEEDBACK).map(|()| 0),
        _ => return Err(Error::InvalidEnum),
    }
    gl.selection.write_hit();
    let next = Selection { on: mode == GL_SELECT, buffer: gl.selection.buffer, ..Selection::default() };
    let ended = core::mem::replace(&mut gl.selection, next);
    Ok(if ended.written > ended.buffer().len() { -1 } else { ended.hits })
}

enum NameChange {
    Clear,
    Load(GLuint),
    Push(GLuint),
    Pop,
}

fn change_names(change: NameChange) {
    command(move |Context { selection, .. }| {
        if !selection.on {
            return Ok(());
        }
        selection.write_hit();
        let names = &mut selection.names;
        match change {
            NameChange::Clear => names.clear(),
            NameChange::Load(name) => *names.last_mut().ok_or(Error::InvalidOperation)? = name,
            NameChange::Push(_) if names.len() == MAX_NAMES => return Err(Error::StackOverflow),
            NameChange::Push(name) => memory::push(names, name)?,
            NameChange::Pop => _ = names.pop().ok_or(Error::StackUnderflow)?,
        }
        Ok(())
    });
}

fn select_into(start: *mut GLuint, length: Result<usize>) {
    query(|gl| {
        Error::InvalidOperation.unless(!gl.selection.on)?;
        gl.selection.buffer = Some(ptr::slice_from_raw_parts_mut(start, length?));
        Ok(())
    });
}

/// # Safety
/// `buffer` must stay where it is, and be left alone, whenever the render mode is `GL_SELECT`.
pub unsafe fn glSelectBuffer(buffer: &mut [GLuint]) {
    select_into(buffer.as_mut_ptr(), Ok(buffer.len()));
}

#[unsafe(export_name = "glSelectBuffer")]
extern "C" fn select_buffer_from_c(length: GLsizei, buffer: *mut GLuint) {
    select_into(buffer, size(length));
}

entry_points! {
    glRenderMode(mode: GLenum) -> GLint => query(|gl| render_mode(gl, mode));
    glInitNames() => change_names(NameChange::Clear);
    glLoadName(name: GLuint) => change_names(NameChange::Load(name));
    glPushName(name: GLuint) => change_names(NameChange::Push(name));
    glPopName() => change_names(NameChange::Pop);
}
