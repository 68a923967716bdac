//! Switches and hints.

use super::unsupported::POLYGON_STIPPLE;
use crate::context::{Context, command, query};
use crate::error::{Result, index_from, one_of};
use crate::render::Dirty;
use crate::state::{Capabilities, Extras};
use crate::types::*;

/// What switching each capability makes stale.
const EFFECTS: [(Capabilities, Dirty); 5] = [
    (Capabilities::LIGHTS.union(Capabilities::COLOR_MATERIAL), Dirty::LIGHTING),
    (Capabilities::CLIP_PLANES, Dirty::PROJECTION),
    (Capabilities::TEXTURE_GEN, Dirty::TEXGEN),
    (Capabilities::TEXTURE_1D.union(Capabilities::TEXTURE_2D), Dirty::TEXTURE),
    (Capabilities::all(), Dirty::SETTINGS.union(Dirty::FRAGMENT)),
];

const IMPOSSIBLE: [(Capabilities, &str); 6] = [
    (Capabilities::POINT_SMOOTH, "point smoothing"),
    (Capabilities::LINE_SMOOTH, "line smoothing"),
    (Capabilities::POLYGON_SMOOTH, "polygon smoothing"),
    (Capabilities::LINE_STIPPLE, "line stipple"),
    (Capabilities::POLYGON_STIPPLE, POLYGON_STIPPLE),
    (Capabilities::COLOR_LOGIC_OP, "logical drawing"),
];

fn switch(gl: &mut Context, name: GLenum, on: bool) -> Result {
    if let Some(extra) = Extras::named(name, gl.state.texturing.unit) {
        if extra == Extras::CUBE_MAP && gl.refuse_on_second_unit() {
            return Ok(());
        }
        gl.change(Dirty::TEXTURE | Dirty::FRAGMENT | Dirty::SETTINGS).extras.set(extra, on);
        return Ok(());
    }
    let capability = Capabilities::named(name)?;
    if capability.intersects(Capabilities::TEXTURE_1D | Capabilities::TEXTURE_GEN)
        && gl.refuse_on_second_unit()
    {
        return Ok(());
    }
    if gl.state.has(capability) == on {
        return Ok(());
    }
    if capability == Capabilities::COLOR_MATERIAL {
        gl.state.settle_materials();
    }
    let stale =
        EFFECTS.iter().filter(|(cause, _)| cause.contains(capability)).map(|effect| effect.1).collect();
    gl.change(stale).enabled.set(capability, on);
    if on && let Some((_, feature)) = IMPOSSIBLE.iter().find(|(impossible, _)| *impossible == capability) {
        gl.errors.unsupported(feature);
    }
    Ok(())
}

pub(crate) fn is_enabled(gl: &mut Context, name: GLenum) -> Result<bool> {
    if let Some(extra) = Extras::named(name, gl.state.texturing.unit) {
        return Ok(gl.state.uses(extra));
    }
    let capability = Capabilities::named(name).map(|capability| gl.state.has(capability));
    capability.or_else(|_| Ok(gl.client.array(name)?.enabled))
}

fn hint(gl: &mut Context, target: GLenum, mode: GLenum) -> Result {
    let index = index_from(GL_PERSPECTIVE_CORRECTION_HINT, gl.state.hints.len(), target)?;
    one_of(mode, &[GL_DONT_CARE, GL_FASTEST, GL_NICEST]).map(|mode| gl.state.hints[index] = mode)
}

entry_points! {
    glEnable(cap: GLenum) => command(move |gl| switch(gl, cap, true));
    glDisable(cap: GLenum) => command(move |gl| switch(gl, cap, false));
    glIsEnabled(cap: GLenum) -> GLboolean => query(|gl| is_enabled(gl, cap)).into();
    glHint(target: GLenum, mode: GLenum) => command(move |gl| hint(gl, target, mode));
}
