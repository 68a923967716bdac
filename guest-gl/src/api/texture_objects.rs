//! Texture names and parameters.

use crate::context::{Context, Effect, command_with, hot_command, query};
use crate::entry::{Input, Output, Single};
use crate::error::{Error, Result, size};
use crate::math::saturate;
use crate::memory;
use crate::number::{Answer, Number, color, floats};
use crate::render::Dirty;
use crate::texture::{MAX_SIZE, Pictures, Target, Texture};
use crate::types::*;

fn delete(gl: &mut Context, count: GLsizei, names: impl Input<GLuint>) -> Result {
    for &name in names.first(size(count)?)? {
        gl.textures.named.remove(name, name);
        let bound = &mut gl.change(Dirty::TEXTURE).texturing.bound;
        *bound = bound.map(|bound| if bound == name { 0 } else { bound });
    }
    Ok(())
}

#[inline(never)]
fn bind(gl: &mut Context, target: GLenum, name: GLuint) -> Result {
    let target = Target::named(target)?;
    if target != Target::TwoD && gl.refuse_on_second_unit() {
        return Ok(());
    }
    match gl.textures.named.get_mut(name) {
        Some(texture) => Error::InvalidOperation.unless(*texture.target.get_or_insert(target) == target)?,
        None if name != 0 => gl.textures.named.insert(name, Texture::new(Some(target)))?,
        None => {}
    }
    let binding = target.binding(&gl.state);
    if gl.state.texturing.bound[binding] != name {
        gl.change(Dirty::TEXTURE).texturing.bound[binding] = name;
    }
    Ok(())
}

#[inline(always)]
fn bind_if_needed(gl: &mut Context, target: GLenum, name: GLuint) -> Result {
    let is_usual = target == GL_TEXTURE_2D && gl.state.texturing.unit == 0 && !gl.is_in_primitive();
    if is_usual && gl.state.texturing.bound[Target::TwoD as usize] == name {
        return Ok(());
    }
    gl.settle()?;
    if is_usual && gl.textures.named.get(name).is_some_and(|texture| texture.target == Some(Target::TwoD)) {
        gl.change(Dirty::TEXTURE).texturing.bound[Target::TwoD as usize] = name;
        return Ok(());
    }
    bind(gl, target, name)
}

/// A name that has been bound.
fn existing(gl: &Context, name: GLuint) -> Option<&Texture> {
    gl.textures.named.get(name).filter(|texture| texture.target.is_some())
}

fn prioritize(count: GLsizei, names: impl Input<GLuint>, priorities: impl Input<f32>) {
    let pairs = size(count).and_then(|count| {
        memory::collect(names.first(count)?.iter().copied().zip(priorities.first(count)?.iter().copied()))
    });
    command_with(pairs, |gl, pairs| {
        for &(name, priority) in pairs {
            if let Some(texture) = gl.textures.named.get_mut(name) {
                texture.forget();
                texture.parameters.priority = saturate(priority);
            }
        }
        gl.renderer.dirty |= Dirty::TEXTURE;
        Ok(())
    });
}

/// As OpenGL says, `each` is left alone if all are resident.
fn are_resident(
    gl: &Context,
    count: GLsizei,
    names: impl Input<GLuint>,
    mut each: impl Output<GLboolean>,
) -> Result<bool> {
    let names = names.first(size(count)?)?;
    Error::InvalidValue.unless(names.iter().all(|&name| existing(gl, name).is_some()))?;
    let answers = names.iter().map(|&name| existing(gl, name).is_some_and(Texture::is_resident));
    let all = answers.clone().all(|resident| resident);
    if !all {
        each.first(names.len())?
            .iter_mut()
            .zip(answers)
            .for_each(|(place, resident)| *place = resident.into());
    }
    Ok(all)
}

fn set_parameter<T: Number>(target: GLenum, name: GLenum, values: impl Input<T>) {
    let values = match name {
        GL_TEXTURE_BORDER_COLOR => color(values),
        GL_TEXTURE_REGION_PS2 => floats(values, 4),
        _ => floats(values, 1),
    };
    command_with(values, move |gl, &values| {
        gl.renderer.dirty |= Dirty::TEXTURE;
        let parameters = &mut gl.textures.bound_mut(&gl.state, Target::named(target)?).parameters;
        let choice = values[0] as GLenum;
        match (name, choice) {
            (
                GL_TEXTURE_MIN_FILTER,
                GL_NEAREST | GL_LINEAR | GL_NEAREST_MIPMAP_NEAREST..=GL_LINEAR_MIPMAP_LINEAR,
            ) => {
                parameters.min_filter = choice;
            }
            (GL_TEXTURE_MAG_FILTER, GL_NEAREST | GL_LINEAR) => parameters.mag_filter = choice,
            (
                GL_TEXTURE_WRAP_S | GL_TEXTURE_WRAP_T,
                GL_REPEAT | GL_CLAMP | GL_CLAMP_TO_EDGE | GL_CLAMP_TO_BORDER | GL_REGION_CLAMP_PS2
                | GL_REGION_REPEAT_PS2,
            ) => {
                parameters.wrap[(name - GL_TEXTURE_WRAP_S) as usize] = choice;
            }
            // No texture has a third dimension, but users of cube maps set it.
            (GL_TEXTURE_WRAP_R, GL_REPEAT | GL_CLAMP | GL_CLAMP_TO_EDGE | GL_CLAMP_TO_BORDER) => {}
            (GL_TEXTURE_BORDER_COLOR, _) => parameters.border_color = values.map(saturate),
            (GL_TEXTURE_MAX_LEVEL, _) => parameters.max_level = size(values[0] as GLsizei)?,
            (GL_TEXTURE_BASE_LEVEL, _) => parameters.base_level = size(values[0] as GLsizei)?,
            (GL_TEXTURE_MIN_LOD, _) => parameters.lod_range[0] = values[0],
            (GL_TEXTURE_MAX_LOD, _) => parameters.lod_range[1] = values[0],
            (GL_GENERATE_MIPMAP, _) => parameters.generates_mipmaps = choice != 0,
            (GL_TEXTURE_LOD_BIAS, _) => parameters.lod_bias = values[0],
            (GL_TEXTURE_LOD_MODE_PS2, GL_LOD_BY_FOOTPRINT_PS2..=GL_LOD_FIXED_PS2) => {
                parameters.lod_mode = choice
            }
            (GL_TEXTURE_LOD_SHIFT_PS2, 0..4) => parameters.lod_shift = choice,
            (GL_TEXTURE_LOD_SHIFT_PS2, _) => return Err(Error::InvalidValue),
            (GL_TEXTURE_REGION_PS2, _) => {
                let [x, y, width, height] = values;
                let fits =
                    |start: f32, size: f32| start >= 0.0 && size >= 1.0 && start + size <= MAX_SIZE as f32;
                Error::InvalidValue.unless(fits(x, width) && fits(y, height))?;
                parameters.region = values.map(|value| value as u16);
            }
            (GL_TEXTURE_PRIORITY, _) => parameters.priority = saturate(values[0]),
            _ => return Err(Error::InvalidEnum),
        }
        Ok(())
    });
}

fn get_parameter<T: Number>(target: GLenum, name: GLenum, output: impl Output<T>) {
    query(|gl| {
        let texture = gl.textures.bound(&gl.state, Target::named(target)?);
        let parameters = &texture.parameters;
        let answer = match name {
            GL_TEXTURE_MIN_FILTER => Answer::name(parameters.min_filter),
            GL_TEXTURE_MAG_FILTER => Answer::name(parameters.mag_filter),
            GL_TEXTURE_WRAP_S => Answer::name(parameters.wrap[0]),
            GL_TEXTURE_WRAP_T => Answer::name(parameters.wrap[1]),
            GL_TEXTURE_BORDER_COLOR => Answer::Fractions(&parameters.border_color),
            GL_TEXTURE_PRIORITY => Answer::Float(parameters.priority),
            GL_TEXTURE_MAX_LEVEL => Answer::Integer(parameters.max_level as i32),
            GL_TEXTURE_BASE_LEVEL => Answer::Integer(parameters.base_level as i32),
            GL_TEXTURE_MIN_LOD => Answer::Float(parameters.lod_range[0]),
            GL_TEXTURE_MAX_LOD => Answer::Float(parameters.lod_range[1]),
            GL_GENERATE_MIPMAP => Answer::Integer(parameters.generates_mipmaps.into()),
            GL_TEXTURE_LOD_BIAS => Answer::Float(parameters.lod_bias),
            GL_TEXTURE_LOD_MODE_PS2 => Answer::name(parameters.lod_mode),
            GL_TEXTURE_LOD_SHIFT_PS2 => Answer::name(parameters.lod_shift),
            GL_TEXTURE_REGION_PS2 => Answer::Integers(parameters.region.map(i32::from), 4),
            GL_TEXTURE_BLOCK_PS2 => {
                Answer::Integer(texture.face(0).and_then(Pictures::place).map_or(-1, |block| block as i32))
            }
            GL_TEXTURE_RESIDENT => Answer::Integer(texture.is_resident().into()),
            _ => return Err(Error::InvalidEnum),
        };
        answer.store(output)
    });
}

hot_entry_points! {
    in ".text.hot_textures":
    glBindTexture(target: GLenum, texture: GLuint)
        => hot_command(Effect::Paints, #[inline(always)] move |gl| bind_if_needed(gl, target, texture));
}

entry_points! {
    glGenTextures(n: GLsizei, textures: [mut GLuint]) => query(|gl| gl.textures.named.generate(n, textures, || Texture::new(None)));
    glDeleteTextures(n: GLsizei, textures: [GLuint]) => query(|gl| delete(gl, n, textures));
    glIsTexture(texture: GLuint) -> GLboolean => query(|gl| Ok(existing(gl, texture).is_some())).into();
    glPrioritizeTextures(n: GLsizei, textures: [GLuint], priorities: [GLclampf])
        => prioritize(n, textures, priorities);
    glAreTexturesResident(n: GLsizei, textures: [GLuint], residences: [mut GLboolean]) -> GLboolean
        => query(|gl| are_resident(gl, n, textures, residences)).into();

    glTexParameterf(target: GLenum, pname: GLenum, param: GLfloat) => set_parameter(target, pname, Single(param));
    glTexParameteri(target: GLenum, pname: GLenum, param: GLint) => set_parameter(target, pname, Single(param));
    glTexParameterfv(target: GLenum, pname: GLenum, params: [GLfloat]) => set_parameter(target, pname, params);
    glTexParameteriv(target: GLenum, pname: GLenum, params: [GLint]) => set_parameter(target, pname, params);
    glGetTexParameterfv(target: GLenum, pname: GLenum, params: [mut GLfloat]) => get_parameter(target, pname, params);
    glGetTexParameteriv(target: GLenum, pname: GLenum, params: [mut GLint]) => get_parameter(target, pname, params);
}
