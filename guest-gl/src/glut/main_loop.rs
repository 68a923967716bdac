//! The main loop and its timers.

use alloc::boxed::Box;
use alloc::vec::Vec;

use guest_rt::time::{CYCLES_PER_SECOND, cycles};
use guest_rt::video::{WIDTH, wait_vblank};

use super::callbacks::{DISPLAY, ENTRY, IDLE, RESHAPE, VISIBILITY};
use super::{input, menu};
use crate::api::glFlush;
use crate::context::with;
use crate::local::Local;
use crate::types::*;

pub(super) const CYCLES_PER_MILLISECOND: u64 = CYCLES_PER_SECOND / 1000;

struct Timer {
    due: u64,
    callback: Box<dyn FnOnce()>,
}

static TIMERS: Local<Vec<Timer>> = Local::new(Vec::new());
static REDISPLAY: Local<bool> = Local::new(true);

pub fn glutTimerFunc(milliseconds: u32, callback: impl FnOnce(i32) + 'static, value: i32) {
    let due = cycles() + u64::from(milliseconds) * CYCLES_PER_MILLISECOND;
    let timer = Timer { due, callback: Box::new(move || callback(value)) };
    TIMERS.with(|timers| timers.insert(timers.partition_point(|other| other.due <= due), timer));
}

#[unsafe(export_name = "glutTimerFunc")]
extern "C" fn timer_from_c(milliseconds: u32, callback: Option<extern "C" fn(i32)>, value: i32) {
    if let Some(callback) = callback {
        glutTimerFunc(milliseconds, move |value| callback(value), value);
    }
}

fn run_timers() {
    let now = cycles();
    let next = |timers: &mut Vec<Timer>| {
        timers.first().is_some_and(|timer| timer.due < now).then(|| timers.remove(0))
    };
    while let Some(timer) = TIMERS.with(next) {
        (timer.callback)();
    }
}

fn main_loop() -> ! {
    let double_buffered = with(|gl| gl.renderer.is_double_buffered());
    RESHAPE.call((WIDTH as i32, super::window::height() as i32));
    VISIBILITY.call((GLUT_VISIBLE,));
    ENTRY.call((GLUT_ENTERED,));
    loop {
        let displayed = REDISPLAY.replace(false) && DISPLAY.call(());
        if displayed && !double_buffered {
            menu::draw();
        }
        // A desktop's driver shows what was drawn sooner or later, flushed or not.
        glFlush();
        input::poll();
        run_timers();
        let busy = IDLE.call(()) || REDISPLAY.get();
        // Swapping paces two buffers. One must be left whole for long enough to be seen.
        if !busy || (displayed && !double_buffered) {
            wait_vblank();
        }
    }
}

entry_points! {
    glutMainLoop() -> ! => main_loop();
    glutPostRedisplay() => _ = REDISPLAY.replace(true);
}
