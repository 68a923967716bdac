//! Tests, blending, masks and the buffers.

use core::ops::RangeInclusive;

use super::matrices::rectangle_of;
use crate::context::{Context, command, command_unless, query, set};
use crate::error::{Error, Result};
use crate::math::{Vector, saturate};
use crate::render::{Dirty, Recipe, blend_equation};
use crate::state::Capabilities;
use crate::types::*;

fn within(names: RangeInclusive<GLenum>, name: GLenum) -> Result<GLenum> {
    Error::InvalidEnum.unless(names.contains(&name)).map(|()| name)
}

fn comparison(function: GLenum) -> Result<GLenum> {
    within(GL_NEVER..=GL_ALWAYS, function)
}

fn alpha_function(function: GLenum, reference: f32) {
    let test = comparison(function).map(|function| (function, saturate(reference)));
    set(Dirty::FRAGMENT, test, |state| &mut state.color.alpha_test);
}

fn depth_function(gl: &mut Context, function: GLenum) -> Result {
    gl.change(Dirty::TESTS | Dirty::STAGES).depth.function = comparison(function)?;
    if function == GL_NOTEQUAL { gl.refuse("the depth function GL_NOTEQUAL") } else { Ok(()) }
}

fn blend_function(gl: &mut Context, source: GLenum, destination: GLenum) -> Result {
    within(GL_ZERO..=GL_ONE, source).or(within(GL_SRC_ALPHA..=GL_SRC_ALPHA_SATURATE, source))?;
    within(GL_ZERO..=GL_ONE, destination).or(within(GL_SRC_COLOR..=GL_ONE_MINUS_DST_ALPHA, destination))?;
    let one_pass_equation = blend_equation((source, destination));
    let recipe = if one_pass_equation.is_none() { Recipe::of((source, destination)) } else { None };
    let needs_passes = recipe.is_some_and(Recipe::needs_passes);
    let stale = if needs_passes { Dirty::TEXTURE } else { Dirty::empty() };
    let color = &mut gl.change(Dirty::TESTS | Dirty::STAGES | stale).color;
    color.blend_factors = (source, destination);
    color.needs_passes = needs_passes;
    color.one_pass_equation = one_pass_equation;
    color.first_coat = recipe.and_then(Recipe::first_coat);
    color.equation = None;
    if one_pass_equation.is_some() || recipe.is_some() {
        Ok(())
    } else {
        gl.refuse("this pair of blend factors")
    }
}

fn set_blend_function(source: GLenum, destination: GLenum) {
    command_unless(
        move |gl| gl.state.color.blend_factors == (source, destination) && gl.state.color.equation.is_none(),
        move |gl| blend_function(gl, source, destination),
    );
}

/// `buffer`, if it names one buffer that exists.
pub(crate) fn one_buffer(gl: &Context, buffer: GLenum) -> Result<GLenum> {
    match buffer {
        GL_FRONT | GL_FRONT_LEFT | GL_LEFT => Ok(buffer),
        GL_BACK | GL_BACK_LEFT if gl.renderer.is_double_buffered() => Ok(buffer),
        GL_FRONT_LEFT..=GL_RIGHT | GL_AUX0..=GL_AUX3 => Err(Error::InvalidOperation),
        _ => Err(Error::InvalidEnum),
    }
}

fn draw_buffer(gl: &mut Context, buffer: GLenum) -> Result {
    gl.change(Dirty::FRAGMENT).color.draw_buffer = match buffer {
        GL_FRONT_AND_BACK | GL_LEFT if gl.renderer.is_double_buffered() => {
            return gl.refuse("drawing to both buffers at once");
        }
        GL_NONE | GL_FRONT_AND_BACK => buffer,
        _ => one_buffer(gl, buffer)?,
    };
    Ok(())
}

/// As OpenGL says, clearing a buffer that does not exist does nothing.
fn clear(gl: &mut Context, mask: GLbitfield) -> Result {
    const BUFFERS: GLbitfield =
        GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT | GL_ACCUM_BUFFER_BIT;
    Error::InvalidValue.unless(mask & !BUFFERS == 0)?;
    if gl.selection.is_on() {
        return Ok(());
    }
    let is_flat_picture = mask & GL_COLOR_BUFFER_BIT != 0 && !gl.state.has(Capabilities::DEPTH_TEST);
    if mask & GL_DEPTH_BUFFER_BIT != 0 || is_flat_picture {
        gl.lists.folds.start_frame();
    }
    gl.renderer.clear(&gl.state, mask)
}

fn stencil_function(function: GLenum, reference: GLint, mask: GLuint) {
    set(
        Dirty::FRAGMENT | Dirty::TEXTURE,
        comparison(function).map(|function| (function, reference, mask)),
        |state| &mut state.stencil.test,
    );
}

fn stencil_operations(operations: [GLenum; 3]) {
    let known =
        [GL_KEEP, GL_ZERO, GL_REPLACE, GL_INCR, GL_DECR, GL_INVERT, GL_INCR_WRAP_EXT, GL_DECR_WRAP_EXT];
    let sound = Error::InvalidEnum.unless(operations.iter().all(|operation| known.contains(operation)));
    set(Dirty::FRAGMENT, sound.map(|()| operations), |state| &mut state.stencil.operations);
}

fn clear_accum(color: Vector) {
    set(Dirty::empty(), Ok(color.map(|value| value.clamp(-1.0, 1.0))), |state| &mut state.accum_clear);
}

fn flush(waits: bool) {
    query(|gl| {
        if waits {
            gl.renderer.finish()
        } else {
            gl.renderer.flush()
        }
        Ok(())
    });
}

entry_points! {
    glScissor(x: GLint, y: GLint, width: GLsizei, height: GLsizei)
        => set(Dirty::FRAGMENT | Dirty::SETTINGS, rectangle_of(x, y, width, height), |state| &mut state.scissor);
    glAlphaFunc(func: GLenum, reference: GLclampf) => alpha_function(func, reference);
    glDepthFunc(func: GLenum) => command(move |gl| depth_function(gl, func));
    glBlendFunc(sfactor: GLenum, dfactor: GLenum) => set_blend_function(sfactor, dfactor);
    glLogicOp(opcode: GLenum)
        => set(Dirty::empty(), within(GL_CLEAR..=GL_SET, opcode), |state| &mut state.color.logic_op);

    glDrawBuffer(mode: GLenum) => command(move |gl| draw_buffer(gl, mode));
    glColorMask(r: GLboolean, g: GLboolean, b: GLboolean, a: GLboolean)
        => set(Dirty::FRAGMENT, Ok([r, g, b, a].map(|on| on != GL_FALSE)), |state| &mut state.color.writes);
    glDepthMask(flag: GLboolean)
        => set(Dirty::TESTS | Dirty::STAGES, Ok(flag != GL_FALSE), |state| &mut state.depth.writes);
    glClear(mask: GLbitfield) => command(move |gl| clear(gl, mask));
    glClearColor(r: GLclampf, g: GLclampf, b: GLclampf, a: GLclampf)
        => set(Dirty::empty(), Ok([r, g, b, a].map(saturate)), |state| &mut state.color.clear);
    glClearDepth(depth: GLclampd)
        => set(Dirty::empty(), Ok(saturate(depth as f32)), |state| &mut state.depth.clear);
    glAccum(op: GLenum, value: GLfloat) => command(move |gl| gl.renderer.accumulate(&gl.state, op, value));
    glClearAccum(r: GLfloat, g: GLfloat, b: GLfloat, a: GLfloat) => clear_accum([r, g, b, a]);

    glStencilFunc(func: GLenum, reference: GLint, mask: GLuint) => stencil_function(func, reference, mask);
    glStencilOp(fail: GLenum, zfail: GLenum, zpass: GLenum) => stencil_operations([fail, zfail, zpass]);
    glStencilMask(mask: GLuint) => set(Dirty::FRAGMENT, Ok(mask), |state| &mut state.stencil.write_mask);
    glClearStencil(s: GLint) => set(Dirty::empty(), Ok(s), |state| &mut state.stencil.clear);

    /// Starts the DMA of all that has been queued.
    glFlush() => flush(false);
    /// Waits until all of it has been drawn.
    glFinish() => flush(true);
}
