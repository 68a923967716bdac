//! Scaling pictures.

use crate::api::{Place, define, unpack};
use crate::context::{Error, Result, with};
use crate::entry::{Input, Output};
use crate::picture::{Channel, Layout, Picture};
use crate::texture::{MAX_SIZE, Target};
use crate::types::*;

fn status(result: Result) -> GLint {
    let code = match result {
        Ok(()) => 0,
        Err(Error::InvalidEnum) => GLU_INVALID_ENUM,
        Err(Error::OutOfMemory) => GLU_OUT_OF_MEMORY,
        Err(_) => GLU_INVALID_VALUE,
    };
    code as GLint
}

fn not_empty(picture: Picture) -> Result<Picture> {
    Error::InvalidValue.unless(!picture.colors.is_empty()).map(|()| picture)
}

fn build(expected: Target, target: GLenum, internal_format: GLint, picture: Result<Picture>) -> Result {
    let mut picture = not_empty(picture?)?;
    let nearest_power = |side: usize| (1 << (side + side / 3).ilog2()).min(MAX_SIZE);
    let (width, height) = (nearest_power(picture.width), nearest_power(picture.height));
    if (width, height) != (picture.width, picture.height) {
        picture = picture.resized(width, height)?;
    }
    for level in 0..=width.max(height).ilog2() {
        let place = Place::new(expected, target, level as GLint)?;
        let shape = place.shape(internal_format, [picture.width as GLsizei, picture.height as GLsizei], 0)?;
        let next = picture.halved()?;
        define(Ok((place, shape, Some(core::mem::replace(&mut picture, next)))));
    }
    Ok(())
}

fn scale(
    format: GLenum,
    from: ([GLsizei; 2], GLenum, impl Input<u8>),
    to: ([GLsizei; 2], GLenum, impl Output<u8>),
) -> Result {
    let layout = Layout::new(with(|gl| gl.client.pack), to.0[0], to.0[1], format, to.1)?;
    Error::InvalidEnum.unless(layout.holds_colors())?;
    let mut picture =
        not_empty(unpack(from.0, format, from.1, from.2)?)?.resized(layout.width, layout.height)?;
    // A luminance was read into every colour, and is written as their sum.
    if layout.channels.contains(&Channel::Luminance) {
        picture.colors.iter_mut().for_each(|color| color[1..3].fill(0));
    }
    layout.pack(&picture, to.2)
}

entry_points! {
    gluBuild1DMipmaps(target: GLenum, internalformat: GLint, width: GLsizei,
                      format: GLenum, kind: GLenum, data: [void]) -> GLint
        => status(build(Target::OneD, target, internalformat, unpack([width, 1], format, kind, data)));
    gluBuild2DMipmaps(target: GLenum, internalformat: GLint, width: GLsizei, height: GLsizei,
                      format: GLenum, kind: GLenum, data: [void]) -> GLint
        => status(build(Target::TwoD, target, internalformat, unpack([width, height], format, kind, data)));
    gluScaleImage(format: GLenum, width: GLsizei, height: GLsizei, kind: GLenum, data: [void],
                  new_width: GLsizei, new_height: GLsizei, new_kind: GLenum, new_data: [mut void]) -> GLint
        => status(scale(format, ([width, height], kind, data), ([new_width, new_height], new_kind, new_data)));
}
