//! Fences, which say when DMA is done with what was drawn before them.

use crate::context::{Context, command, query};
use crate::entry::{Input, Output};
use crate::error::{Error, Result, one_of, size};
use crate::number::Answer;
use crate::render::Count;
use crate::types::*;

fn fence(gl: &Context, name: GLuint) -> Result<Count> {
    gl.fences.get(name).copied().flatten().ok_or(Error::InvalidOperation)
}

fn set(gl: &mut Context, name: GLuint, condition: GLenum) -> Result {
    one_of(condition, &[GL_ALL_COMPLETED_NV])?;
    Error::InvalidValue.unless(name != 0)?;
    gl.fences.insert(name, Some(gl.renderer.fence()))
}

fn test(gl: &mut Context, name: GLuint) -> Result<bool> {
    fence(gl, name).map(|count| gl.renderer.has_drawn(count))
}

fn delete(gl: &mut Context, count: GLsizei, names: impl Input<GLuint>) -> Result {
    names.first(size(count)?)?.iter().for_each(|&name| gl.fences.remove(name, name));
    Ok(())
}

fn get(gl: &mut Context, name: GLuint, parameter: GLenum, output: impl Output<GLint>) -> Result {
    let has_passed = test(gl, name)?;
    match parameter {
        GL_FENCE_STATUS_NV => Answer::Integer(has_passed.into()).store(output),
        GL_FENCE_CONDITION_NV => Answer::name(GL_ALL_COMPLETED_NV).store(output),
        _ => Err(Error::InvalidEnum),
    }
}

entry_points! {
    glGenFencesNV(n: GLsizei, fences: [mut GLuint]) => query(|gl| gl.fences.generate(n, fences, || None));
    glDeleteFencesNV(n: GLsizei, fences: [GLuint]) => query(|gl| delete(gl, n, fences));
    glIsFenceNV(name: GLuint) -> GLboolean => query(|gl| Ok(fence(gl, name).is_ok())).into();
    /// Also starts the DMA of all that has been queued.
    glSetFenceNV(name: GLuint, condition: GLenum) => command(move |gl| set(gl, name, condition));
    glTestFenceNV(name: GLuint) -> GLboolean => query(|gl| test(gl, name)).into();
    glFinishFenceNV(name: GLuint) => query(|gl| fence(gl, name).map(|count| gl.renderer.wait_until_drawn(count)));
    glGetFenceivNV(name: GLuint, pname: GLenum, params: [mut GLint]) => query(|gl| get(gl, name, pname, params));
}
