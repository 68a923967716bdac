//! Lights and materials.

use core::ops::Range;

use crate::context::*;
use crate::entry::{Input, Output, Single};
use crate::error::{Error, Result, index_from, one_of};
use crate::math::{Vector, are_same};
use crate::number::{Answer, Number, color, floats};
use crate::render::Dirty;
use crate::state::{Extras, Light, MAX_LIGHTS, State, Tracked};
use crate::types::*;

const MAX_EXPONENT: f32 = 128.0;

/// The sides that a face names: 0 is the front.
pub(crate) fn sides(face: GLenum) -> Result<Range<usize>> {
    match face {
        GL_FRONT => Ok(0..1),
        GL_BACK => Ok(1..2),
        GL_FRONT_AND_BACK => Ok(0..2),
        _ => Err(Error::InvalidEnum),
    }
}

fn parameter<T: Number>(name: GLenum, values: impl Input<T>) -> Result<Vector> {
    match name {
        GL_POSITION => floats(values, 4),
        GL_SPOT_DIRECTION | GL_COLOR_INDEXES => floats(values, 3),
        _ if name == GL_LIGHT_MODEL_AMBIENT || Tracked::named(name).is_some() => color(values),
        _ => floats(values, 1),
    }
}

fn up_to(value: f32, most: f32) -> Result<f32> {
    Error::InvalidValue.unless((0.0..=most).contains(&value)).map(|()| value)
}

fn set_light<T: Number>(light: GLenum, name: GLenum, values: impl Input<T>) {
    command_with(parameter(name, values), move |gl, &values| {
        let modelview = gl.matrices.modelview.top;
        let index = index_from(GL_LIGHT0, MAX_LIGHTS, light)?;
        let light = &mut gl.change(Dirty::LIGHTING).lighting.lights[index];
        let value = values[0];
        match name {
            GL_AMBIENT => light.ambient = values,
            GL_DIFFUSE => light.diffuse = values,
            GL_SPECULAR => light.specular = values,
            GL_POSITION => light.position = &modelview * values,
            GL_SPOT_DIRECTION => light.spot_direction = &modelview * values,
            GL_SPOT_EXPONENT => light.spot_exponent = up_to(value, MAX_EXPONENT)?,
            GL_SPOT_CUTOFF if value == Light::NO_CUTOFF => light.spot_cutoff = value,
            GL_SPOT_CUTOFF => light.spot_cutoff = up_to(value, 90.0)?,
            _ => light.attenuation[index_from(GL_CONSTANT_ATTENUATION, 3, name)?] = up_to(value, f32::MAX)?,
        }
        Ok(())
    });
}

fn get_light<T: Number>(light: GLenum, name: GLenum, output: impl Output<T>) {
    query(|gl| {
        let light = &gl.state.lighting.lights[index_from(GL_LIGHT0, MAX_LIGHTS, light)?];
        let answer = match name {
            GL_AMBIENT => Answer::Fractions(&light.ambient),
            GL_DIFFUSE => Answer::Fractions(&light.diffuse),
            GL_SPECULAR => Answer::Fractions(&light.specular),
            GL_POSITION => Answer::Floats(&light.position),
            GL_SPOT_DIRECTION => Answer::Floats(&light.spot_direction[..3]),
            GL_SPOT_EXPONENT => Answer::Float(light.spot_exponent),
            GL_SPOT_CUTOFF => Answer::Float(light.spot_cutoff),
            _ => Answer::Float(light.attenuation[index_from(GL_CONSTANT_ATTENUATION, 3, name)?]),
        };
        answer.store(output)
    });
}

fn set_model<T: Number>(name: GLenum, values: impl Input<T>) {
    command_with(parameter(name, values), move |gl, &values| {
        let stale = match name {
            GL_LIGHT_MODEL_AMBIENT => Dirty::empty(),
            GL_LIGHT_MODEL_TWO_SIDE => Dirty::STAGES,
            _ => Dirty::SETTINGS | Dirty::TEXTURE,
        };
        let State { lighting, extras, .. } = gl.change(Dirty::LIGHTING | stale);
        match name {
            GL_LIGHT_MODEL_COLOR_CONTROL => {
                let control = one_of(values[0] as GLenum, &[GL_SINGLE_COLOR, GL_SEPARATE_SPECULAR_COLOR])?;
                extras.set(Extras::SEPARATE_SPECULAR, control == GL_SEPARATE_SPECULAR_COLOR);
            }
            GL_LIGHT_MODEL_AMBIENT => lighting.ambient = values,
            GL_LIGHT_MODEL_LOCAL_VIEWER => lighting.local_viewer = values[0] != 0.0,
            GL_LIGHT_MODEL_TWO_SIDE => lighting.two_sided = values[0] != 0.0,
            _ => return Err(Error::InvalidEnum),
        }
        Ok(())
    });
}

/// The short form of [`change_material`], for the colours that programs change from one small drawing to the next. Says
/// whether it was enough.
#[inline(always)]
fn try_to_paint(gl: &mut Context, face: GLenum, name: GLenum, color: &Vector) -> bool {
    let Ok(sides) = sides(face) else { return false };
    if !matches!(name, GL_DIFFUSE | GL_AMBIENT_AND_DIFFUSE) || gl.waiting == Waiting::Vertices {
        return false;
    }
    let mut has_changed = false;
    let mut paint = |place: &mut Vector| has_changed |= !are_same(&core::mem::replace(place, *color), color);
    for material in &mut gl.state.lighting.materials[sides] {
        paint(&mut material.diffuse);
        if name == GL_AMBIENT_AND_DIFFUSE {
            paint(&mut material.ambient);
        }
    }
    if has_changed {
        // At most a chain is waiting, and its drawings have their materials with them.
        gl.settle_for_material();
        gl.renderer.dirty |= Dirty::MATERIALS | Dirty::FAST_LIGHTS;
    }
    true
}

#[inline(never)]
fn change_material(gl: &mut Context, face: GLenum, name: GLenum, values: &Vector) -> Result {
    let sides = sides(face)?;
    // Programs often set what is set already, and a change ends the batch.
    if gl.state.lighting.materials[sides.clone()].iter().all(|material| material.has(name, values)) {
        return Ok(());
    }
    if gl.waiting != Waiting::Nothing {
        gl.before_material();
    }
    for material in &mut gl.change(Dirty::MATERIALS | Dirty::FAST_LIGHTS).lighting.materials[sides] {
        match name {
            GL_SHININESS => material.shininess = up_to(values[0], MAX_EXPONENT)?,
            GL_COLOR_INDEXES => material.color_indexes = *values,
            _ => material.paint(Tracked::named(name).ok_or(Error::InvalidEnum)?, *values),
        }
    }
    Ok(())
}

fn set_material<T: Number>(face: GLenum, name: GLenum, values: impl Input<T>) {
    let values = parameter(name, values);
    hot_command(Effect::Paints, move |gl| {
        let values = values?;
        if try_to_paint(gl, face, name, &values) { Ok(()) } else { change_material(gl, face, name, &values) }
    });
}

fn get_material<T: Number>(face: GLenum, name: GLenum, output: impl Output<T>) {
    query(|gl| {
        let material = gl.state.material(sides(one_of(face, &[GL_FRONT, GL_BACK])?)?.start);
        let answer = match name {
            GL_AMBIENT => Answer::Fractions(&material.ambient),
            GL_DIFFUSE => Answer::Fractions(&material.diffuse),
            GL_SPECULAR => Answer::Fractions(&material.specular),
            GL_EMISSION => Answer::Fractions(&material.emission),
            GL_SHININESS => Answer::Float(material.shininess),
            GL_COLOR_INDEXES => Answer::Floats(&material.color_indexes[..3]),
            _ => return Err(Error::InvalidEnum),
        };
        answer.store(output)
    });
}

fn color_material(gl: &mut Context, face: GLenum, mode: GLenum) -> Result {
    sides(face).and(Tracked::named(mode).ok_or(Error::InvalidEnum))?;
    let state = gl.change(Dirty::LIGHTING);
    state.settle_materials();
    state.lighting.color_material = (face, mode);
    Ok(())
}

entry_points! {
    glShadeModel(mode: GLenum)
        => set(Dirty::STAGES, one_of(mode, &[GL_FLAT, GL_SMOOTH]), |state| &mut state.lighting.shade_model);
    glColorMaterial(face: GLenum, mode: GLenum) => command(move |gl| color_material(gl, face, mode));

    glLightf(light: GLenum, pname: GLenum, param: GLfloat) => set_light(light, pname, Single(param));
    glLighti(light: GLenum, pname: GLenum, param: GLint) => set_light(light, pname, Single(param));
    glLightfv(light: GLenum, pname: GLenum, params: [GLfloat]) => set_light(light, pname, params);
    glLightiv(light: GLenum, pname: GLenum, params: [GLint]) => set_light(light, pname, params);
    glGetLightfv(light: GLenum, pname: GLenum, params: [mut GLfloat]) => get_light(light, pname, params);
    glGetLightiv(light: GLenum, pname: GLenum, params: [mut GLint]) => get_light(light, pname, params);

    glLightModelf(pname: GLenum, param: GLfloat) => set_model(pname, Single(param));
    glLightModeli(pname: GLenum, param: GLint) => set_model(pname, Single(param));
    glLightModelfv(pname: GLenum, params: [GLfloat]) => set_model(pname, params);
    glLightModeliv(pname: GLenum, params: [GLint]) => set_model(pname, params);

    glMaterialf(face: GLenum, pname: GLenum, param: GLfloat) => set_material(face, pname, Single(param));
    glMateriali(face: GLenum, pname: GLenum, param: GLint) => set_material(face, pname, Single(param));
    glMaterialfv(face: GLenum, pname: GLenum, params: [GLfloat]) => set_material(face, pname, params);
    glMaterialiv(face: GLenum, pname: GLenum, params: [GLint]) => set_material(face, pname, params);
    glGetMaterialfv(face: GLenum, pname: GLenum, params: [mut GLfloat]) => get_material(face, pname, params);
    glGetMaterialiv(face: GLenum, pname: GLenum, params: [mut GLint]) => get_material(face, pname, params);
}
