//! The one window, which is the whole screen.

use core::ffi::{CStr, c_char};

use guest_rt::time::cycles;
use guest_rt::video::{Mode, WIDTH};
use ps2_hw::gs::Psm;

use super::main_loop::{CYCLES_PER_MILLISECOND, glutPostRedisplay};
use crate::api::{glGetError, glGetIntegerv, glGetString};
use crate::context::{Context, query, with};
use crate::error::Error;
use crate::local::Local;
use crate::render::{NARROW, Window};
use crate::types::*;

const WINDOW: i32 = 1;

/// What the program asked for, whatever it gets.
#[derive(Clone, Copy)]
struct Request {
    mode: u32,
    position: [i32; 2],
    size: [i32; 2],
    has_window: bool,
    /// The signal and the colour buffers' format, if they were asked for in a way that makes sense.
    video: Result<(Mode, Psm), Error>,
}

impl Request {
    fn window(self) -> Window {
        let ((mode, psm), has) = (self.video.unwrap_or((Mode::Ntsc, Psm::Ct32)), |bit| self.mode & bit != 0);
        Window {
            mode,
            psm,
            is_double_buffered: has(GLUT_DOUBLE),
            has_stencil: has(GLUT_STENCIL),
            has_accum: has(GLUT_ACCUM),
        }
        .fitted()
    }
}

/// The window's rows, or those that it will have.
pub(super) fn height() -> u32 {
    REQUEST.get().window().mode.height()
}

fn video(signal: GLenum, bits: i32) -> Result<(Mode, Psm), Error> {
    let mode = match signal {
        GLUT_NTSC_PS2 => Mode::Ntsc,
        GLUT_PAL_PS2 => Mode::Pal,
        GLUT_480P_PS2 => Mode::Progressive,
        _ => return Err(Error::InvalidEnum),
    };
    Error::InvalidValue
        .unless(matches!(bits, 16 | 32))
        .map(|()| (mode, if bits == 16 { NARROW } else { Psm::Ct32 }))
}

fn ask_for_video(signal: GLenum, bits: i32) {
    if REQUEST.get().has_window {
        return query(|_| Err(Error::InvalidOperation));
    }
    REQUEST.with(|request| request.video = video(signal, bits));
}

static REQUEST: Local<Request> = Local::new(Request {
    mode: GLUT_SINGLE | GLUT_DEPTH,
    position: [-1; 2],
    size: [300; 2],
    has_window: false,
    video: Ok((Mode::Ntsc, Psm::Ct32)),
});

/// Starts the clock of `GLUT_ELAPSED_TIME`.
pub fn glutInit() {
    cycles();
}

#[unsafe(export_name = "glutInit")]
extern "C" fn init_from_c(_count: *mut i32, _arguments: *mut *mut c_char) {
    glutInit();
}

/// Takes over the screen.
pub fn glutCreateWindow(_title: &str) -> i32 {
    let request = REQUEST.replace(Request { has_window: true, ..REQUEST.get() });
    Context::open(request.window());
    query(|_| request.video.map(drop));
    if request.has_window {
        with(|gl| gl.errors.unsupported("a second window"));
    }
    if request.mode & GLUT_INDEX != 0 {
        with(|gl| gl.errors.unsupported("colour-index mode"));
    }
    WINDOW
}

#[unsafe(export_name = "glutCreateWindow")]
extern "C" fn create_window_from_c(_title: *const c_char) -> i32 {
    glutCreateWindow("")
}

pub fn glutExtensionSupported(name: &str) -> bool {
    glGetString(GL_EXTENSIONS)
        .and_then(|all| all.to_str().ok())
        .is_some_and(|all| all.split(' ').any(|one| one == name))
}

#[unsafe(export_name = "glutExtensionSupported")]
unsafe extern "C" fn extension_supported_from_c(name: *const c_char) -> i32 {
    // SAFETY: the C caller passes a string.
    unsafe { CStr::from_ptr(name) }.to_str().is_ok_and(glutExtensionSupported).into()
}

fn get(name: GLenum) -> i32 {
    let request = REQUEST.get();
    let of_gl = |name| {
        let mut value = [0];
        glGetIntegerv(name, &mut value);
        value[0]
    };
    match name {
        GLUT_ELAPSED_TIME => (cycles() / CYCLES_PER_MILLISECOND) as i32,
        GLUT_WINDOW_WIDTH | GLUT_SCREEN_WIDTH => WIDTH as i32,
        GLUT_WINDOW_HEIGHT | GLUT_SCREEN_HEIGHT => height() as i32,
        GLUT_WINDOW_BUFFER_SIZE => with(|gl| gl.renderer.window().psm.bits() as i32),
        GLUT_WINDOW_STENCIL_SIZE => of_gl(GL_STENCIL_BITS),
        GLUT_WINDOW_ACCUM_RED_SIZE..=GLUT_WINDOW_ACCUM_BLUE_SIZE => of_gl(GL_ACCUM_RED_BITS),
        GLUT_WINDOW_RED_SIZE..=GLUT_WINDOW_BLUE_SIZE => of_gl(GL_RED_BITS),
        GLUT_WINDOW_ALPHA_SIZE => of_gl(GL_ALPHA_BITS),
        GLUT_WINDOW_DEPTH_SIZE => of_gl(GL_DEPTH_BITS),
        GLUT_WINDOW_DOUBLEBUFFER => of_gl(GL_DOUBLEBUFFER),
        GLUT_WINDOW_RGBA => 1,
        GLUT_INIT_DISPLAY_MODE => request.mode as i32,
        GLUT_INIT_WINDOW_X => request.position[0],
        GLUT_INIT_WINDOW_Y => request.position[1],
        GLUT_INIT_WINDOW_WIDTH => request.size[0],
        GLUT_INIT_WINDOW_HEIGHT => request.size[1],
        GLUT_DISPLAY_MODE_POSSIBLE => {
            (request.mode & !(GLUT_DOUBLE | GLUT_DEPTH | GLUT_ALPHA | GLUT_STENCIL | GLUT_ACCUM) == 0).into()
        }
        GLUT_WINDOW_X..=GLUT_WINDOW_CURSOR | GLUT_SCREEN_WIDTH_MM | GLUT_SCREEN_HEIGHT_MM => 0,
        _ => -1,
    }
}

fn swap_buffers() {
    super::menu::draw();
    query(|gl| {
        gl.renderer.swap_buffers();
        Ok(())
    });
}

fn report_errors() {
    if let Some(text) =
        Some(glGetError()).filter(|&error| error != GL_NO_ERROR).and_then(crate::gluErrorString)
    {
        guest_rt::println!("GL error: {}", text.to_string_lossy());
    }
}

entry_points! {
    glutInitDisplayMode(mode: u32) => REQUEST.with(|request| request.mode = mode);
    /// `color_bits` is 16 or 32. A wrong choice is a GL error once the window has opened.
    glutInitVideoPS2(signal: GLenum, color_bits: i32) => ask_for_video(signal, color_bits);
    glutInitWindowSize(width: i32, height: i32) => REQUEST.with(|request| request.size = [width, height]);
    glutInitWindowPosition(x: i32, y: i32) => REQUEST.with(|request| request.position = [x, y]);
    glutGetWindow() -> i32 => if REQUEST.get().has_window { WINDOW } else { 0 };
    glutPostWindowRedisplay(_window: i32) => glutPostRedisplay();
    /// Queues the frame to be shown, and waits only for the one before it to be drawn.
    glutSwapBuffers() => swap_buffers();
    glutGet(name: GLenum) -> i32 => get(name);
    glutReportErrors() => report_errors();

    // GLUT lets a window system turn these requests down.
    glutSetWindow(_window: i32) => ();
    glutDestroyWindow(_window: i32) => ();
    glutSetWindowTitle(_title: [c_char]) => ();
    glutSetIconTitle(_title: [c_char]) => ();
    glutPositionWindow(_x: i32, _y: i32) => ();
    glutReshapeWindow(_width: i32, _height: i32) => ();
    glutFullScreen() => ();
    glutShowWindow() => ();
    glutHideWindow() => ();
    glutIconifyWindow() => ();
    glutSetCursor(_cursor: i32) => ();
}
