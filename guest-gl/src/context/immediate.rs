//! The calls from `glBegin` to `glEnd`. Each has a short form for the common case, here or
//! [in assembly](super::short_forms), and falls back on [`step`].

use super::Context;
use super::access::{run_directly, try_shortly, try_to_add_vertex, with};
use crate::geometry::{Attribute, Step};

/// Any call that may come between `glBegin` and `glEnd`, or one of those two.
#[inline(never)]
pub fn step(step: Step) {
    with(|gl| gl.step_or_record(step));
}

/// All of `glEnd` but its [short form](super::short_forms).
#[unsafe(link_section = ".text.hot")]
pub(super) extern "C" fn end() {
    #[inline(never)]
    #[unsafe(link_section = ".text.hot")]
    fn slowly() {
        if !run_directly(
            #[inline(always)]
            |gl| gl.end(),
        ) {
            step(Step::End);
        }
    }
    if !try_shortly(Context::try_end) {
        slowly();
    }
}

/// All of `glVertex`. What is rare is out of line, so that the rest needs no stack.
#[inline(always)]
pub fn add_vertex(x: f32, y: f32, z: f32) {
    #[inline(never)]
    #[unsafe(link_section = ".text.hot_strips")]
    fn slowly(x: f32, y: f32, z: f32) {
        if !run_directly(
            #[inline(always)]
            |gl| gl.vertex_of_long_primitive([x, y, z]),
        ) {
            step(Step::Vertex([x, y, z, 1.0]));
        }
    }
    if !try_to_add_vertex([x, y, z]) {
        slowly(x, y, z);
    }
}

/// The same for `glColor` and its kin. `make` gives the attribute of four values.
#[inline(always)]
pub fn set_attribute(values: [f32; 4], make: impl Fn([f32; 4]) -> Attribute) {
    #[cold]
    #[inline(never)]
    fn slowly(a: f32, b: f32, c: f32, d: f32, make: impl Fn([f32; 4]) -> Attribute) {
        step(Step::Set(make([a, b, c, d])));
    }
    let is_done = try_shortly(
        #[inline(always)]
        |gl| {
            gl.state.current.set(make(values));
            true
        },
    );
    if !is_done {
        slowly(values[0], values[1], values[2], values[3], make);
    }
}
