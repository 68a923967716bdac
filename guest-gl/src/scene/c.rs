//! What `GL/scene.h` declares. A null scene, as from a load that failed, does nothing.

use alloc::boxed::Box;
use alloc::ffi::CString;
use alloc::format;
use alloc::string::String;
use core::ffi::{CStr, c_char, c_void};
use core::ptr;

use scene_format::Point;

use super::{Drawn, Hit, Info, Lamp, Limits, LoadError, Object, Play, Scene, Start};
use crate::foreign::{Items, store};
use crate::local::Local;
use crate::types::*;

static LAST_ERROR: Local<Option<CString>> = Local::new(None);

fn noted<T>(result: Result<T, LoadError>, path: &str) -> Option<T> {
    result.map_err(|error| LAST_ERROR.replace(CString::new(format!("{path}: {error}")).ok())).ok()
}

/// A string from C, which may be null.
#[repr(transparent)]
struct Text(*const c_char);

impl Text {
    fn get(&self) -> String {
        if self.0.is_null() {
            return String::new();
        }
        // SAFETY: only a C caller can make one, and it vouches for the string.
        unsafe { CStr::from_ptr(self.0) }.to_string_lossy().into()
    }
}

#[repr(C)]
struct AnimationInfo {
    name: *const c_char,
    seconds: f32,
}

/// What C knows as `GLUscenePS2`.
pub struct Loaded {
    pub scene: Scene,
    path: String,
}

#[unsafe(no_mangle)]
extern "C" fn gluLoadScenePS2(path: Text) -> Option<Box<Loaded>> {
    let path = path.get();
    noted(Scene::load(&path), &path).map(|scene| Box::new(Loaded { scene, path }))
}

#[unsafe(no_mangle)]
extern "C" fn gluSceneErrorPS2() -> *const c_char {
    LAST_ERROR.with(|error| error.as_deref().map_or(ptr::null(), CStr::as_ptr))
}

#[unsafe(no_mangle)]
extern "C" fn gluDeleteScenePS2(_: Option<Box<Loaded>>) {}

#[unsafe(no_mangle)]
extern "C" fn gluGetSceneInfoPS2(loaded: Option<&Loaded>, info: Option<&mut Info>) {
    store(loaded.map(|loaded| loaded.scene.info()), info);
}

#[unsafe(no_mangle)]
extern "C" fn gluDrawScenePS2(
    loaded: Option<&mut Loaded>,
    limits: Option<&Limits>,
    drawn: Option<&mut Drawn>,
) {
    store(loaded.map(|loaded| loaded.scene.draw(*limits.unwrap_or(&Limits::NONE))), drawn);
}

#[unsafe(no_mangle)]
extern "C" fn gluDrawSceneWithObjectsPS2(
    loaded: Option<&mut Loaded>,
    limits: Option<&Limits>,
    drawn: Option<&mut Drawn>,
    count: GLsizei,
    objects: Items<Object>,
    draw: Option<extern "C" fn(GLuint, *mut c_void)>,
    data: *mut c_void,
) {
    let limits = *limits.unwrap_or(&Limits::NONE);
    let draw_object = &mut |index| draw.into_iter().for_each(|draw| draw(index as GLuint, data));
    store(loaded.map(|loaded| loaded.scene.draw_with(limits, objects.get(count), draw_object)), drawn);
}

#[unsafe(no_mangle)]
extern "C" fn gluSetSceneLampsPS2(loaded: Option<&mut Loaded>, count: GLsizei, lamps: Items<Lamp>) {
    if let Some(loaded) = loaded {
        loaded.scene.set_lamps(lamps.get(count));
    }
}

#[unsafe(no_mangle)]
extern "C" fn gluFollowScenePS2(loaded: Option<&mut Loaded>, point: &Point) -> GLint {
    loaded.and_then(|Loaded { scene, path }| noted(scene.follow(*point), path)).map_or(-1, GLint::from)
}

#[unsafe(no_mangle)]
extern "C" fn gluJumpScenePS2(loaded: Option<&mut Loaded>, point: &Point) -> GLboolean {
    loaded.and_then(|Loaded { scene, path }| noted(scene.jump_to(*point), path)).is_some().into()
}

#[unsafe(no_mangle)]
extern "C" fn gluSceneRailPointPS2(
    loaded: Option<&Loaded>,
    distance: GLfloat,
    point: Option<&mut Point>,
) -> GLboolean {
    store(loaded.and_then(|loaded| loaded.scene.rail_point(distance)), point)
}

#[unsafe(no_mangle)]
extern "C" fn gluRideScenePS2(
    loaded: Option<&mut Loaded>,
    distance: GLfloat,
    point: Option<&mut Point>,
) -> GLboolean {
    store(loaded.and_then(|loaded| loaded.scene.ride(distance)), point)
}

#[unsafe(no_mangle)]
extern "C" fn gluCastSceneRayPS2(
    loaded: Option<&Loaded>,
    from: &Point,
    to: &Point,
    hit: Option<&mut Hit>,
) -> GLboolean {
    store(loaded.and_then(|loaded| loaded.scene.cast_ray(*from, *to)), hit)
}

#[unsafe(no_mangle)]
extern "C" fn gluSweepSceneBoxPS2(
    loaded: Option<&Loaded>,
    from: &Point,
    to: &Point,
    half_size: &[GLfloat; 3],
    hit: Option<&mut Hit>,
) -> GLboolean {
    store(loaded.and_then(|loaded| loaded.scene.sweep_box(*from, *to, *half_size)), hit)
}

#[unsafe(no_mangle)]
extern "C" fn gluGetSceneStartPS2(
    loaded: Option<&Loaded>,
    index: GLuint,
    start: Option<&mut Start>,
) -> GLboolean {
    store(loaded.and_then(|loaded| loaded.scene.start(index as usize)), start)
}

#[unsafe(no_mangle)]
extern "C" fn gluSetSceneTimePS2(loaded: Option<&mut Loaded>, seconds: GLfloat) {
    if let Some(loaded) = loaded {
        loaded.scene.set_time(seconds);
    }
}

#[unsafe(no_mangle)]
extern "C" fn gluPoseScenePS2(loaded: Option<&mut Loaded>, joint: Text, matrix: &[GLfloat; 16]) -> GLboolean {
    loaded.is_some_and(|loaded| loaded.scene.pose(&joint.get(), matrix)).into()
}

#[unsafe(no_mangle)]
extern "C" fn gluGetSceneAnimationPS2(
    loaded: Option<&Loaded>,
    index: GLuint,
    info: Option<&mut AnimationInfo>,
) -> GLboolean {
    let animation = loaded.and_then(|loaded| loaded.scene.animation(index as usize));
    store(animation.map(|found| AnimationInfo { name: found.name.as_ptr(), seconds: found.seconds }), info)
}

#[unsafe(no_mangle)]
extern "C" fn gluAnimateScenePS2(
    loaded: Option<&mut Loaded>,
    count: GLsizei,
    plays: Items<Play>,
) -> GLboolean {
    loaded.is_some_and(|loaded| loaded.scene.animate(plays.get(count))).into()
}
