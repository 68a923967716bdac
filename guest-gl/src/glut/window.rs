//! What a program asks of its windows. There is one at the top, which is the whole screen.

use core::ffi::{CStr, c_char};

use guest_rt::time::cycles;
use guest_rt::video::{Mode, WIDTH};
use ps2_hw::gs::Psm;

use super::main_loop::{CYCLES_PER_MILLISECOND, glutPostRedisplay};
use super::windows::{self, SubWindow, TOP};
use crate::api::{glGetError, glGetIntegerv, glGetString};
use crate::context::{Context, query, with};
use crate::entry::Input;
use crate::error::Error;
use crate::local::Local;
use crate::render::Window;
use crate::state::Rectangle;
use crate::types::*;

fn number(window: usize) -> i32 {
    window as i32 + 1
}

fn numbered(number: i32) -> usize {
    (number as usize).wrapping_sub(1)
}

/// What the program asked for, whatever it gets.
#[derive(Clone, Copy)]
struct Request {
    mode: u32,
    position: [i32; 2],
    size: [i32; 2],
    has_window: bool,
    /// Whether the window that is the screen has been made, and not destroyed since.
    is_screen_taken: bool,
    is_in_game_mode: bool,
    /// The signal and the colour buffers' format, if they were asked for in a way that makes sense.
    video: Result<(Mode, Psm), Error>,
}

impl Request {
    fn window(self) -> Window {
        let (mode, psm) = self.video.unwrap_or((Mode::Ntsc, Psm::Ct32));
        let has = |bit| self.mode & bit != 0;
        Window {
            mode,
            psm,
            is_double_buffered: has(GLUT_DOUBLE),
            has_stencil: has(GLUT_STENCIL),
            has_accum: has(GLUT_ACCUM),
            has_depth: !has(GLUT_NO_DEPTH_PS2),
            is_multisampled: has(GLUT_MULTISAMPLE),
        }
        .fitted()
    }
}

/// The window's rows, or those that it will have.
pub(super) fn height() -> u32 {
    REQUEST.get().window().mode.height()
}

fn ask_for_video(signal: GLenum, bits: i32) {
    if REQUEST.get().has_window {
        return query(|_| Err(Error::InvalidOperation));
    }
    REQUEST.with(|request| request.video = Window::video(signal, bits));
}

static REQUEST: Local<Request> = Local::new(Request {
    mode: GLUT_SINGLE | GLUT_DEPTH,
    position: [-1; 2],
    size: [300; 2],
    has_window: false,
    is_screen_taken: false,
    is_in_game_mode: false,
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

/// Takes over the screen. A second window is an inset in one of its corners.
pub fn glutCreateWindow(_title: &str) -> i32 {
    let request = REQUEST.replace(Request { has_window: true, is_screen_taken: true, ..REQUEST.get() });
    Context::open(request.window());
    query(|_| request.video.map(drop));
    if request.mode & GLUT_INDEX != 0 {
        with(|gl| gl.errors.unsupported("colour-index mode"));
    }
    if request.is_screen_taken && !request.is_in_game_mode {
        return windows::create_inset(request.size).map_or(0, number);
    }
    windows::choose(TOP);
    number(TOP)
}

fn destroy(window: usize) {
    windows::destroy(window);
    REQUEST.with(|request| request.is_screen_taken &= window != TOP);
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
    let window = windows::current();
    let parent = |window| windows::with_sub_window(window, |sub| sub.parent);
    let of_gl = |name| {
        let mut value = [0];
        glGetIntegerv(name, &mut value);
        value[0]
    };
    match name {
        GLUT_ELAPSED_TIME => (cycles() / CYCLES_PER_MILLISECOND) as i32,
        GLUT_SCREEN_WIDTH => WIDTH as i32,
        GLUT_SCREEN_HEIGHT => height() as i32,
        GLUT_WINDOW_WIDTH => windows::size(window)[0],
        GLUT_WINDOW_HEIGHT => windows::size(window)[1],
        GLUT_WINDOW_X => windows::area(window).map_or(0, |area| area.x),
        GLUT_WINDOW_Y => windows::area(window).map_or(0, |area| area.y),
        GLUT_WINDOW_PARENT => parent(window).map_or(0, number),
        GLUT_WINDOW_NUM_CHILDREN => {
            (TOP..windows::count()).filter(|&other| parent(other) == Some(window)).count() as i32
        }
        GLUT_MENU_NUM_ITEMS => super::menu::item_count() as i32,
        GLUT_WINDOW_BUFFER_SIZE => with(|gl| gl.renderer.window().psm.bits() as i32),
        GLUT_WINDOW_STENCIL_SIZE => of_gl(GL_STENCIL_BITS),
        GLUT_WINDOW_ACCUM_RED_SIZE..=GLUT_WINDOW_ACCUM_BLUE_SIZE => of_gl(GL_ACCUM_RED_BITS),
        GLUT_WINDOW_RED_SIZE..=GLUT_WINDOW_BLUE_SIZE => of_gl(GL_RED_BITS),
        GLUT_WINDOW_ALPHA_SIZE => of_gl(GL_ALPHA_BITS),
        GLUT_WINDOW_DEPTH_SIZE => of_gl(GL_DEPTH_BITS),
        GLUT_WINDOW_DOUBLEBUFFER => of_gl(GL_DOUBLEBUFFER),
        GLUT_WINDOW_NUM_SAMPLES => of_gl(GL_SAMPLES),
        GLUT_WINDOW_RGBA => 1,
        GLUT_INIT_DISPLAY_MODE => request.mode as i32,
        GLUT_INIT_WINDOW_X => request.position[0],
        GLUT_INIT_WINDOW_Y => request.position[1],
        GLUT_INIT_WINDOW_WIDTH => request.size[0],
        GLUT_INIT_WINDOW_HEIGHT => request.size[1],
        GLUT_DISPLAY_MODE_POSSIBLE => {
            let buffers =
                GLUT_DOUBLE | GLUT_DEPTH | GLUT_NO_DEPTH_PS2 | GLUT_ALPHA | GLUT_STENCIL | GLUT_ACCUM;
            let samples = if request.window().is_multisampled { GLUT_MULTISAMPLE } else { 0 };
            (request.mode & !(buffers | samples) == 0).into()
        }
        GLUT_WINDOW_X..=GLUT_WINDOW_CURSOR | GLUT_SCREEN_WIDTH_MM | GLUT_SCREEN_HEIGHT_MM => 0,
        _ => -1,
    }
}

/// Changes the current window, if it is a sub-window. GLUT lets a window system turn these requests down for the other.
fn change(action: impl FnOnce(&mut SubWindow)) {
    if windows::with_sub_window(windows::current(), action).is_some() {
        windows::choose(windows::current());
        glutPostRedisplay();
    }
}

fn move_to(x: i32, y: i32) {
    change(|sub| sub.area = Rectangle { x, y, ..sub.area });
}

fn reshape(width: i32, height: i32) {
    change(|sub| {
        sub.area = Rectangle { width: width.max(1), height: height.max(1), ..sub.area };
        sub.must_reshape = true;
    });
}

/// A capability that a display string names is wanted, unless it is compared with zero or given only a greatest value.
fn display_mode(text: impl Input<u8>) -> u32 {
    let length =
        (0..).take_while(|&count| text.first(count + 1).is_ok_and(|bytes| bytes[count] != 0)).count();
    let bit = |word: &[u8]| {
        let (name, comparison) =
            word.split_at(word.iter().take_while(|byte| byte.is_ascii_alphabetic()).count());
        match name {
            _ if comparison.starts_with(b"<") || comparison == b"=0" || comparison == b"~0" => 0,
            b"double" => GLUT_DOUBLE,
            b"stencil" => GLUT_STENCIL,
            b"acc" | b"acca" => GLUT_ACCUM,
            b"samples" => GLUT_MULTISAMPLE,
            b"depth" => GLUT_DEPTH,
            b"alpha" | b"rgba" => GLUT_ALPHA,
            b"index" => GLUT_INDEX,
            _ => 0,
        }
    };
    text.first(length).unwrap_or(&[]).split(u8::is_ascii_whitespace).fold(0, |mode, word| mode | bit(word))
}

/// The screen is the only mode that there is, whatever was asked for.
fn enter_game_mode() -> i32 {
    REQUEST.with(|request| request.is_in_game_mode = true);
    glutCreateWindow("")
}

fn game_mode(name: GLenum) -> i32 {
    let request = REQUEST.get();
    let window = REQUEST.get().window();
    match name {
        GLUT_GAME_MODE_ACTIVE => request.is_in_game_mode.into(),
        GLUT_GAME_MODE_POSSIBLE => 1,
        GLUT_GAME_MODE_WIDTH => WIDTH as i32,
        GLUT_GAME_MODE_HEIGHT => height() as i32,
        GLUT_GAME_MODE_PIXEL_DEPTH => window.psm.bits() as i32,
        GLUT_GAME_MODE_REFRESH_RATE if window.mode == Mode::Pal => 50,
        GLUT_GAME_MODE_REFRESH_RATE => 60,
        GLUT_GAME_MODE_DISPLAY_CHANGED => 0,
        _ => -1,
    }
}

/// The pad stands in for a keyboard, a mouse and a joystick.
fn device(name: GLenum) -> i32 {
    match name {
        GLUT_HAS_KEYBOARD | GLUT_HAS_MOUSE | GLUT_HAS_JOYSTICK => 1,
        GLUT_NUM_MOUSE_BUTTONS | GLUT_JOYSTICK_AXES => 3,
        GLUT_JOYSTICK_BUTTONS => 4,
        _ => 0,
    }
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
    glutGetWindow() -> i32 => if REQUEST.get().has_window { number(windows::current()) } else { 0 };
    glutPostWindowRedisplay(_window: i32) => glutPostRedisplay();
    /// Queues the frame to be shown, and waits only for the one before it to be drawn.
    glutSwapBuffers() => super::main_loop::swap_buffers();
    glutGet(name: GLenum) -> i32 => get(name);
    glutReportErrors() => report_errors();

    glutInitDisplayString(text: [u8]) => glutInitDisplayMode(display_mode(text));
    glutDeviceGet(name: GLenum) -> i32 => device(name);

    glutGameModeString(_text: [u8]) => ();
    glutEnterGameMode() -> i32 => enter_game_mode();
    glutLeaveGameMode() => REQUEST.with(|request| request.is_in_game_mode = false);
    glutGameModeGet(name: GLenum) -> i32 => game_mode(name);

    glutCreateSubWindow(parent: i32, x: i32, y: i32, width: i32, height: i32) -> i32
        => windows::create(numbered(parent), Rectangle { x, y, width, height }).map_or(0, number);
    glutSetWindow(window: i32) => windows::choose(numbered(window));
    glutDestroyWindow(window: i32) => destroy(numbered(window));
    glutPositionWindow(x: i32, y: i32) => move_to(x, y);
    glutReshapeWindow(width: i32, height: i32) => reshape(width, height);
    glutShowWindow() => change(|sub| sub.is_shown = true);
    glutHideWindow() => change(|sub| sub.is_shown = false);

    // GLUT lets a window system turn these requests down.
    glutSetWindowTitle(_title: [c_char]) => ();
    glutSetIconTitle(_title: [c_char]) => ();
    glutFullScreen() => ();
    glutIconifyWindow() => ();
    glutPopWindow() => ();
    glutPushWindow() => ();
    glutSetCursor(_cursor: i32) => ();
}
