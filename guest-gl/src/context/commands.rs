//! The kinds of call: those that display lists record, and those that act at once.

use super::Context;
use super::access::{run_directly, with};
use crate::error::Result;
use crate::render::Dirty;
use crate::state::State;
use crate::types::{GLenum, GLuint};

/// What a recorded call does, as far as folding a display list needs to know.
#[derive(Clone, Copy)]
pub enum Effect {
    Any,
    /// It pushes, pops or multiplies the current matrix.
    Transforms,
    /// It sets a material or binds a texture. No matrix or vertex has a part in that.
    Paints,
    SetsFrontFace(GLenum),
    CallsList(GLuint),
}

/// Runs a call that display lists do not record.
#[inline]
pub fn query<R: Default>(action: impl FnOnce(&mut Context) -> Result<R>) -> R {
    with(|gl| {
        let result = gl.settle().and_then(|()| action(gl));
        gl.errors.note(result)
    })
}

/// Runs a call that neither ends the batch nor is recorded as itself.
pub fn at_once(action: impl FnOnce(&mut Context) -> Result) {
    with(|gl| {
        let result = action(gl);
        gl.errors.note(result);
    });
}

/// Records a call in the open display list, or runs it, or both.
#[inline]
pub fn command(action: impl Fn(&mut Context) -> Result + 'static) {
    command_anywhere(move |gl| gl.settle().and_then(|()| action(gl)));
}

/// The same for a call with `arguments` that had to be read from the caller's memory first.
pub fn command_with<T: 'static>(arguments: Result<T>, action: impl Fn(&mut Context, &T) -> Result + 'static) {
    command(move |gl| action(gl, arguments.as_ref().map_err(|&error| error)?));
}

/// The same for a call that may come between `glBegin` and `glEnd`.
#[inline]
pub fn command_anywhere(action: impl Fn(&mut Context) -> Result + 'static) {
    command_having(Effect::Any, action);
}

/// The same for one whose effect is known.
#[inline]
pub fn command_having(effect: Effect, action: impl Fn(&mut Context) -> Result + 'static) {
    /// Out of line, so that there is one copy of each action, and little else.
    #[inline(never)]
    fn run(action: &dyn Fn(&mut Context) -> Result) -> bool {
        with(|gl| {
            if gl.lists.executes() {
                let result = action(gl);
                gl.errors.note(result);
            }
            gl.lists.is_recording()
        })
    }
    if run(&action) {
        crate::api::record(alloc::rc::Rc::try_new(action).map(|action| action as _), effect);
    }
}

/// A command that is skipped if `is_done` finds nothing to change, so that vertices go on gathering.
#[inline]
pub fn command_unless(
    is_done: impl Fn(&Context) -> bool + 'static,
    action: impl Fn(&mut Context) -> Result + 'static,
) {
    command_anywhere(move |gl| {
        if is_done(gl) && !gl.is_in_primitive() {
            return Ok(());
        }
        gl.settle().and_then(|()| action(gl))
    });
}

/// A command that sets some state to a value, if the value is sound.
#[inline]
pub fn set<T: Copy + PartialEq + 'static>(dirty: Dirty, value: Result<T>, place: fn(&mut State) -> &mut T) {
    command_anywhere(move |gl| {
        if value == Ok(*place(&mut gl.state)) && !gl.is_in_primitive() {
            return Ok(());
        }
        gl.settle()?;
        value.map(|value| *place(gl.change(dirty)) = value)
    });
}

/// [`command_having`] for a call on the common path: the action is in line, in its entry point.
#[inline(always)]
pub fn hot_command(effect: Effect, action: impl Fn(&mut Context) -> Result + Copy + 'static) {
    #[cold]
    #[inline(never)]
    fn slowly(effect: Effect, action: impl Fn(&mut Context) -> Result + 'static) {
        command_having(effect, action);
    }
    let is_done = run_directly(
        #[inline(always)]
        |gl| {
            let result = action(gl);
            gl.errors.note(result);
        },
    );
    if !is_done {
        slowly(effect, action);
    }
}
