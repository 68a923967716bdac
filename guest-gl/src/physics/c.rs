//! What `GL/physics.h` declares.

use alloc::boxed::Box;
use core::ffi::{CStr, c_char};
use core::ptr;

use rigid_body::Point;

use super::{Body, BodyId, Error, Joint, Shape, State, Terrain, World};
use crate::foreign::{Items, store};
use crate::scene::c::Loaded;
use crate::types::*;

/// What C knows as `GLUworldPS2`.
struct Handle {
    world: World,
    last_error: Option<&'static CStr>,
}

impl Handle {
    /// Keeps the cause of a failure.
    fn attempt<T>(&mut self, action: impl FnOnce(&mut World) -> Result<T, Error>) -> Option<T> {
        action(&mut self.world).inspect_err(|error| self.last_error = Some(error.text())).ok()
    }
}

#[repr(C)]
struct BodyFromC {
    shape: GLenum,
    size: [f32; 3],
    position: Point,
    mass: f32,
    friction: f32,
    bounce: f32,
    point_count: GLsizei,
    points: Items<Point>,
}

#[repr(C)]
struct JointFromC {
    body: GLint,
    other: GLint,
    anchor: Point,
    axis: [f32; 3],
    swing: f32,
    twist: [f32; 2],
    damping: f32,
}

/// A negative number is no body's.
fn id(body: GLint) -> BodyId {
    BodyId(body as usize)
}

#[unsafe(no_mangle)]
extern "C" fn gluNewWorldPS2(gravity: &[GLfloat; 3]) -> Box<Handle> {
    Box::new(Handle { world: World::new(*gravity), last_error: None })
}

#[unsafe(no_mangle)]
extern "C" fn gluDeleteWorldPS2(_: Option<Box<Handle>>) {}

#[unsafe(no_mangle)]
extern "C" fn gluWorldErrorPS2(handle: &Handle) -> *const c_char {
    handle.last_error.map_or(ptr::null(), CStr::as_ptr)
}

#[unsafe(no_mangle)]
extern "C" fn gluAddBodyPS2(handle: &mut Handle, body: &BodyFromC) -> GLint {
    let &BodyFromC { size, position, mass, friction, bounce, .. } = body;
    let shape = match body.shape {
        GLU_SPHERE_PS2 => Shape::Sphere { radius: size[0] },
        GLU_BOX_PS2 => Shape::Box { half_size: size },
        GLU_CONVEX_PS2 => Shape::Convex(body.points.get(body.point_count)),
        _ => {
            handle.last_error = Some(c"a shape is GLU_SPHERE_PS2, GLU_BOX_PS2 or GLU_CONVEX_PS2");
            return -1;
        }
    };
    let added = handle.attempt(|world| world.add_body(&Body { shape, position, mass, friction, bounce }));
    added.map_or(-1, |BodyId(number)| number as GLint)
}

#[unsafe(no_mangle)]
extern "C" fn gluRemoveBodyPS2(handle: &mut Handle, body: GLint) -> GLboolean {
    handle.attempt(|world| world.remove_body(id(body))).is_some().into()
}

#[unsafe(no_mangle)]
extern "C" fn gluAddJointPS2(handle: &mut Handle, joint: &JointFromC) -> GLboolean {
    /// `GLU_WORLD_PS2`. It is not -1, so that a body that failed to be added is not taken for it.
    const WORLD: GLint = -2;
    let &JointFromC { body, other, anchor, axis, swing, twist, damping } = joint;
    let other = (other != WORLD).then_some(id(other));
    let joint = Joint { body: id(body), other, anchor, axis, swing, twist, damping };
    handle.attempt(|world| world.add_joint(&joint)).is_some().into()
}

#[unsafe(no_mangle)]
extern "C" fn gluGetBodyPS2(handle: &mut Handle, body: GLint, state: Option<&mut State>) -> GLboolean {
    store(handle.attempt(|world| world.state(id(body))), state)
}

#[unsafe(no_mangle)]
extern "C" fn gluSetBodyPS2(handle: &mut Handle, body: GLint, state: &State) -> GLboolean {
    handle.attempt(|world| world.set_state(id(body), state)).is_some().into()
}

#[unsafe(no_mangle)]
extern "C" fn gluGetBodyMatrixPS2(
    handle: &mut Handle,
    body: GLint,
    matrix: Option<&mut [GLfloat; 16]>,
) -> GLboolean {
    store(handle.attempt(|world| world.matrix(id(body))), matrix)
}

#[unsafe(no_mangle)]
extern "C" fn gluPushBodyPS2(
    handle: &mut Handle,
    body: GLint,
    impulse: &[GLfloat; 3],
    point: &Point,
) -> GLboolean {
    handle.attempt(|world| world.push(id(body), *impulse, *point)).is_some().into()
}

#[unsafe(no_mangle)]
extern "C" fn gluStepWorldPS2(handle: &mut Handle, seconds: GLfloat, loaded: Option<&Loaded>) -> GLint {
    let terrain = loaded.map(|loaded| &loaded.scene as &dyn Terrain);
    handle.attempt(|world| world.step(seconds, terrain)).map_or(-1, |awake| awake as GLint)
}
