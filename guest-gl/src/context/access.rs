//! Where the one context is kept, and how a call borrows it.

use core::cell::{Cell, UnsafeCell};
use core::mem::MaybeUninit;

use super::Context;
use crate::geometry::Primitive;
use crate::render::Window;

/// What a call may do with the context now.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u32)]
pub(super) enum Access {
    /// Apply itself. It is zero, for the shortest test.
    Ready = 0,
    /// It must see to the open display list.
    Recording,
    /// Nothing: another call has it.
    Busy,
    Absent,
}

/// Like a `RefCell` of an `Option`, but one word answers every question that `glVertex` has.
///
/// It is aligned to a way of the data cache. So its first lines, the busiest, never share a set with the top of the stack.
#[repr(C, align(4096))]
pub(super) struct ContextCell {
    pub access: Cell<Access>,
    pub context: UnsafeCell<MaybeUninit<Context>>,
}

// SAFETY: the EE has one core, and GL belongs to one thread.
unsafe impl Sync for ContextCell {}

pub(super) static CONTEXT: ContextCell =
    ContextCell { access: Cell::new(Access::Absent), context: UnsafeCell::new(MaybeUninit::zeroed()) };

impl ContextCell {
    /// # Safety
    /// The context must exist, and not be in use.
    #[inline(always)]
    #[expect(clippy::mut_from_ref, reason = "`access` keeps its users apart")]
    unsafe fn context(&self) -> &mut Context {
        // SAFETY: the caller vouches for both.
        unsafe { (*self.context.get()).assume_init_mut() }
    }
}

impl Context {
    /// Takes over the GS, unless an earlier call has.
    #[cold]
    #[inline(never)]
    pub fn open(window: Window) {
        assert!(CONTEXT.access.get() != Access::Busy, "GL was called from two places at once");
        if CONTEXT.access.get() == Access::Absent {
            CONTEXT.access.set(Access::Busy);
            // SAFETY: nothing has been lent yet.
            unsafe { (*CONTEXT.context.get()).write(Self::new(window)) };
            CONTEXT.access.set(Access::Ready);
        }
    }
}

/// Lends the context. A program that has opened no window gets a double-buffered one.
#[inline]
pub fn with<R>(action: impl FnOnce(&mut Context) -> R) -> R {
    if matches!(CONTEXT.access.get(), Access::Busy | Access::Absent) {
        Context::open(Window::DEFAULT);
    }
    CONTEXT.access.set(Access::Busy);
    // SAFETY: it has been opened, and was not busy.
    let gl = unsafe { CONTEXT.context() };
    let result = action(gl);
    CONTEXT.access.set(if gl.lists.is_recording() { Access::Recording } else { Access::Ready });
    result
}

/// Runs `action` in line, unless there is a list to record in or no context yet, and says whether it did.
#[inline(always)]
pub fn run_directly(action: impl FnOnce(&mut Context)) -> bool {
    let is_ready = CONTEXT.access.get() == Access::Ready;
    if is_ready {
        CONTEXT.access.set(Access::Busy);
        // SAFETY: it was ready.
        action(unsafe { CONTEXT.context() });
        CONTEXT.access.set(Access::Ready);
    }
    is_ready
}

/// The context's address, in a register. Left to itself the compiler makes it again after every branch.
#[inline(always)]
fn address() -> *mut Context {
    let mut address = CONTEXT.context.get().expose_provenance();
    // SAFETY: it is empty, and only hides where the value came from.
    unsafe { core::arch::asm!("/* {0} */", inout(reg) address, options(pure, nomem, nostack)) };
    core::ptr::with_exposed_provenance_mut(address)
}

/// Tries the short form of a call, which must call nothing itself. Says whether that was enough.
#[inline(always)]
pub fn try_shortly(action: impl FnOnce(&mut Context) -> bool) -> bool {
    // SAFETY: it is ready, and nothing that the action does could ask for it.
    CONTEXT.access.get() == Access::Ready && action(unsafe { &mut *address() })
}

/// The short form of `glVertex`. Room in the primitive is its only test: there is none before the context is opened,
/// or while a list is recorded.
#[inline(always)]
pub fn try_to_add_vertex(position: [f32; 3]) -> bool {
    let context = address();
    // SAFETY: the memory starts as zeros, so with room the context exists. No call that has it calls the program.
    unsafe {
        Primitive::has_room_at(&raw const (*context).primitive)
            && (*context).primitive.try_add(&(*context).state.current.vertex, position)
    }
}
