//! Switches and hints.

use super::unsupported::POLYGON_STIPPLE;
use crate::context::{Context, command, command_unless, run_directly, with};
use crate::error::{Error, Result, index_from, one_of};
use crate::render::Dirty;
use crate::state::{Capabilities, Extras};
use crate::types::*;

/// What switching each capability makes stale, besides the choice of stages.
const EFFECTS: [(Capabilities, Dirty); 7] = [
    (Capabilities::LIGHTS.union(Capabilities::COLOR_MATERIAL), Dirty::LIGHTING),
    (Capabilities::LIGHTS.union(Capabilities::CLIP_PLANES), Dirty::MEASURES),
    (Capabilities::CLIP_PLANES, Dirty::PROJECTION),
    (Capabilities::TEXTURE_GEN, Dirty::TEXGEN),
    (Capabilities::TEXTURE_1D.union(Capabilities::TEXTURE_2D), Dirty::TEXTURE),
    (Capabilities::ALPHA_TEST.union(Capabilities::DEPTH_TEST).union(Capabilities::BLEND), Dirty::TESTS),
    (
        Capabilities::SCISSOR_TEST.union(Capabilities::STENCIL_TEST).union(Capabilities::DITHER),
        Dirty::FRAGMENT,
    ),
];

const fn effects(capability: Capabilities) -> Dirty {
    let mut stale = Dirty::STAGES;
    let mut index = 0;
    while index < EFFECTS.len() {
        let (cause, effect) = EFFECTS[index];
        if cause.intersects(capability) {
            stale = stale.union(effect);
        }
        index += 1;
    }
    stale
}

/// A capability that programs switch all the time, and for which nothing need be done but to note it.
struct Plain {
    /// Its bit, which is among the low ones.
    bit: u32,
    stale: Dirty,
}

const fn plain(capability: Capabilities) -> Plain {
    assert!(capability.bits() <= u32::MAX as u64);
    Plain { bit: capability.bits() as u32, stale: effects(capability) }
}

#[inline(always)]
fn plain_named(name: GLenum) -> Option<Plain> {
    Some(match name {
        GL_TEXTURE_2D => const { plain(Capabilities::TEXTURE_2D) },
        GL_BLEND => const { plain(Capabilities::BLEND) },
        GL_LIGHTING => const { plain(Capabilities::LIGHTING) },
        GL_DEPTH_TEST => const { plain(Capabilities::DEPTH_TEST) },
        GL_CULL_FACE => const { plain(Capabilities::CULL_FACE) },
        GL_ALPHA_TEST => const { plain(Capabilities::ALPHA_TEST) },
        GL_NORMALIZE => const { plain(Capabilities::NORMALIZE) },
        GL_FOG => const { plain(Capabilities::FOG) },
        GL_POLYGON_OFFSET_FILL => const { plain(Capabilities::POLYGON_OFFSET_FILL) },
        GL_LIGHT0..=GL_LIGHT7 => {
            const FIRST: Plain =
                plain(Capabilities::from_bits_retain(1 << Capabilities::LIGHTS.bits().trailing_zeros()));
            Plain { bit: FIRST.bit << (name - GL_LIGHT0), ..FIRST }
        }
        _ => return None,
    })
}

const IMPOSSIBLE: [(Capabilities, &str); 3] = [
    (Capabilities::LINE_STIPPLE, "line stipple"),
    (Capabilities::POLYGON_STIPPLE, POLYGON_STIPPLE),
    (Capabilities::COLOR_LOGIC_OP, "logical drawing"),
];

fn switch(gl: &mut Context, name: GLenum, capability: Result<Capabilities>, on: bool) -> Result {
    if let Some(extra) = Extras::named(name, gl.state.texturing.unit) {
        if extra == Extras::CUBE_MAP && gl.refuse_on_second_unit() {
            return Ok(());
        }
        gl.change(Dirty::TEXTURE | Dirty::FRAGMENT | Dirty::SETTINGS).extras.set(extra, on);
        if extra == Extras::VERTEX_PROGRAM {
            return gl.renderer.update_vertex_program(&gl.state);
        }
        return Ok(());
    }
    let capability = capability?;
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
    let mut stale = effects(capability);
    if capability == Capabilities::LIGHTING && gl.state.uses(Extras::SEPARATE_SPECULAR) {
        stale |= Dirty::TEXTURE;
    }
    gl.change(stale).enabled.set(capability, on);
    if on && let Some((_, feature)) = IMPOSSIBLE.iter().find(|(impossible, _)| *impossible == capability) {
        gl.errors.unsupported(feature);
    }
    Ok(())
}

/// The short form of [`switch`]. Says whether it was enough.
#[inline(always)]
fn try_to_switch(gl: &mut Context, name: GLenum, on: bool) -> bool {
    let Some(Plain { bit, stale }) = plain_named(name) else { return false };
    let capability = Capabilities::from_bits_retain(bit.into());
    if gl.is_in_primitive() || gl.state.texturing.unit != 0 || gl.state.uses(Extras::SEPARATE_SPECULAR) {
        return false;
    }
    if gl.state.has(capability) != on {
        let settled = gl.settle();
        gl.errors.note(settled);
        gl.change(stale).enabled.toggle(capability);
    }
    true
}

#[inline(never)]
fn switch_named(name: GLenum, on: bool) {
    let mut is_done = false;
    run_directly(
        #[inline(always)]
        |gl| is_done = try_to_switch(gl, name, on),
    );
    if !is_done {
        switch_if_needed(name, on);
    }
}

#[inline(never)]
fn switch_if_needed(name: GLenum, on: bool) {
    let capability = Capabilities::named(name);
    command_unless(
        move |gl| {
            gl.state.texturing.unit == 0 && capability.is_ok_and(|capability| gl.state.has(capability) == on)
        },
        move |gl| switch(gl, name, capability, on),
    );
}

#[inline(never)]
pub(crate) fn is_enabled(gl: &mut Context, name: GLenum) -> Result<bool> {
    if let Some(extra) = Extras::named(name, gl.state.texturing.unit) {
        return Ok(gl.state.uses(extra));
    }
    let capability = Capabilities::named(name).map(|capability| gl.state.has(capability));
    capability.or_else(|_| Ok(gl.client.array(name)?.enabled))
}

/// Unlike other queries, it lets vertices go on gathering. Routines that draw a shape often ask what is on.
fn ask_if_enabled(name: GLenum) -> bool {
    with(|gl| {
        let answer = match plain_named(name) {
            _ if gl.is_in_primitive() => Err(Error::InvalidOperation),
            Some(Plain { bit, .. }) if gl.state.texturing.unit == 0 => {
                Ok(gl.state.has(Capabilities::from_bits_retain(bit.into())))
            }
            _ => is_enabled(gl, name),
        };
        gl.errors.note(answer)
    })
}

fn hint(gl: &mut Context, target: GLenum, mode: GLenum) -> Result {
    const STANDARD: &[GLenum] = &[GL_DONT_CARE, GL_FASTEST, GL_NICEST];
    let state = &mut gl.state;
    let (place, modes) = match target {
        GL_TEXTURE_STORAGE_HINT_PS2 => {
            (&mut state.texture_storage, &[GL_PSMCT32_PS2, GL_PSMCT16_PS2, GL_PSMT8_PS2][..])
        }
        GL_GENERATE_MIPMAP_HINT => (&mut state.mipmap_hint, STANDARD),
        _ => (
            &mut state.hints[index_from(GL_PERSPECTIVE_CORRECTION_HINT, state.hints.len(), target)?],
            STANDARD,
        ),
    };
    one_of(mode, modes).map(|mode| *place = mode)
}

entry_points! {
    glEnable(cap: GLenum) => switch_named(cap, true);
    glDisable(cap: GLenum) => switch_named(cap, false);
    glIsEnabled(cap: GLenum) -> GLboolean => ask_if_enabled(cap).into();
    glHint(target: GLenum, mode: GLenum) => command(move |gl| hint(gl, target, mode));
}
