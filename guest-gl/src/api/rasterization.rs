//! Points, lines, polygons and fog.

use super::lighting::sides;
use crate::context::{Effect, command, command_with, hot_command, set};
use crate::entry::{Input, Single};
use crate::error::{Error, Result, one_of};
use crate::math::{min, saturate};
use crate::number::{Number, color, floats};
use crate::render::Dirty;
use crate::types::*;

/// The widest point or line that stays inside the GS's coordinates.
pub(crate) const MAX_WIDTH: f32 = 256.0;

fn sound_size(size: f32) -> Result<f32> {
    Error::InvalidValue.unless(size > 0.0).map(|()| min(size, MAX_WIDTH))
}

fn polygon_mode(face: GLenum, mode: GLenum) {
    command(move |gl| {
        let mode = one_of(mode, &[GL_POINT, GL_LINE, GL_FILL])?;
        gl.change(Dirty::STAGES).polygon.modes[sides(face)?].fill(mode);
        Ok(())
    });
}

/// Routines that draw a shape often set this first, and mostly to what it is.
fn front_face(winding: GLenum) {
    hot_command(Effect::SetsFrontFace(winding), move |gl| {
        if gl.state.polygon.front_face != winding || gl.is_in_primitive() {
            gl.settle()?;
            gl.change(Dirty::STAGES).polygon.front_face = one_of(winding, &[GL_CW, GL_CCW])?;
        }
        Ok(())
    });
}

fn fog<T: Number>(name: GLenum, values: impl Input<T>) {
    command_with(if name == GL_FOG_COLOR { color(values) } else { floats(values, 1) }, move |gl, &values| {
        let fog = &mut gl.change(Dirty::FOG | Dirty::FRAGMENT).fog;
        let value = values[0];
        match name {
            GL_FOG_MODE => fog.mode = one_of(value as GLenum, &[GL_LINEAR, GL_EXP, GL_EXP2])?,
            GL_FOG_DENSITY => fog.density = Error::InvalidValue.unless(value >= 0.0).map(|()| value)?,
            GL_FOG_START => fog.start = value,
            GL_FOG_END => fog.end = value,
            GL_FOG_INDEX => fog.index = value,
            GL_FOG_COLOR => fog.color = values.map(saturate),
            _ => return Err(Error::InvalidEnum),
        }
        Ok(())
    });
}

entry_points! {
    glPointSize(size: GLfloat) => set(Dirty::SETTINGS, sound_size(size), |state| &mut state.point_size);
    glLineWidth(width: GLfloat) => set(Dirty::SETTINGS, sound_size(width), |state| &mut state.line.width);
    glLineStipple(factor: GLint, pattern: GLushort)
        => set(Dirty::empty(), Ok((factor.clamp(1, 256), pattern)), |state| &mut state.line.stipple);
    glCullFace(mode: GLenum)
        => set(Dirty::STAGES, sides(mode).map(|_| mode), |state| &mut state.polygon.cull_face);
    glFrontFace(mode: GLenum) => front_face(mode);
    glPolygonMode(face: GLenum, mode: GLenum) => polygon_mode(face, mode);
    glPolygonOffset(factor: GLfloat, units: GLfloat)
        => set(Dirty::SETTINGS, Ok([factor, units]), |state| &mut state.polygon.offset);

    glFogf(pname: GLenum, param: GLfloat) => fog(pname, Single(param));
    glFogi(pname: GLenum, param: GLint) => fog(pname, Single(param));
    glFogfv(pname: GLenum, params: [GLfloat]) => fog(pname, params);
    glFogiv(pname: GLenum, params: [GLint]) => fog(pname, params);
}
