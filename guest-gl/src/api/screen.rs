//! The screen and the pads, for programs that have a main loop of their own.

use crate::context::{Context, query};
use crate::error::{Error, Result};
use crate::glut::{GLUTpadPS2, glutReadPadPS2};
use crate::render::Window;
use crate::types::*;

fn window(buffers: GLbitfield, signal: GLenum, color_bits: GLint) -> Result<Window> {
    let (mode, psm) = Window::video(signal, color_bits)?;
    let has = |bit| buffers & bit != 0;
    let known = GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT | GL_ACCUM_BUFFER_BIT;
    Error::InvalidValue.unless(!has(!(known | GLUT_MULTISAMPLE | GLUT_NO_DEPTH_PS2)))?;
    let has_stencil = has(GL_STENCIL_BUFFER_BIT);
    let has_accum = has(GL_ACCUM_BUFFER_BIT);
    let has_depth = !has(GLUT_NO_DEPTH_PS2);
    let is_multisampled = has(GLUT_MULTISAMPLE);
    Ok(Window { mode, psm, is_double_buffered: true, has_stencil, has_accum, has_depth, is_multisampled }
        .fitted())
}

fn open(buffers: GLbitfield, signal: GLenum, color_bits: GLint) -> bool {
    // Noting an error would open the default screen, and so spoil a second try.
    let Ok(window) = window(buffers, signal, color_bits) else { return false };
    Context::open(window);
    query(|gl| Ok(gl.renderer.window() == window))
}

fn close(gl: &mut Context) -> Result {
    gl.renderer.wipe();
    gl.renderer.finish();
    Ok(())
}

pub(crate) fn swap(gl: &mut Context) -> Result {
    gl.renderer.swap_buffers();
    Ok(())
}

entry_points! {
    /// Takes over the screen, with two colour buffers, a depth buffer and the others that `buffers` has the bits of.
    /// It may also have `GLUT_MULTISAMPLE` and `GLUT_NO_DEPTH_PS2`.
    /// It fails if the arguments make no sense, or if an earlier call has set the screen up otherwise.
    glOpenScreenPS2(buffers: GLbitfield, signal: GLenum, color_bits: GLint) -> GLboolean
        => open(buffers, signal, color_bits).into();
    /// Queues the frame to be shown, and waits only for the one before it to be drawn.
    glSwapScreenPS2() => query(swap);
    /// Blanks the screen, and waits until no transfer is left.
    glCloseScreenPS2() => query(close);
    /// Says whether a pad in `port`, 0 or 1, is ready. If not, `state` is at rest.
    glReadPadPS2(port: i32, state: (&mut GLUTpadPS2)) -> GLboolean => glutReadPadPS2(port, state);
}
