//! The kernel's threads. One runs until it sleeps or a more urgent one wakes; there are no time slices.

use alloc::boxed::Box;
use alloc::vec;
use alloc::vec::Vec;
use core::mem::ManuallyDrop;

use ps2_hw::ee::syscall::Syscall;

use crate::dma::Qword;
use crate::interrupt::{Condition, Shared};
use crate::kernel::syscall;

/// The main thread's priority, once it has started another. Lower numbers are more urgent, down to 1.
pub const MAIN_PRIORITY: u8 = 64;
const LEAST_URGENT: u8 = 127;
const STACK_BYTES: usize = 64 << 10;

static ENDED: Condition = Condition::new();

struct Work {
    job: Option<Box<dyn FnOnce() + Send>>,
    is_done: Shared<bool>,
}

/// A thread that has been started. Dropping this leaves the thread, and its stack, for good.
pub struct JoinHandle {
    id: usize,
    work: *mut Work,
    stack: ManuallyDrop<Vec<Qword>>,
}

extern "C" fn start(work: *mut Work) {
    // SAFETY: `work` lives until this thread has been ended, and nothing else touches its job.
    let (job, is_done) = unsafe { ((*work).job.take(), &(*work).is_done) };
    job.into_iter().for_each(|job| job());
    is_done.with(|is_done| *is_done = true);
    ENDED.notify();
    // SAFETY: ExitThread takes nothing.
    unsafe { syscall(Syscall::ExitThread, []) };
}

/// Runs `job` on a new thread, with a stack of 64 KB.
///
/// # Panics
/// If the kernel has no thread left.
pub fn spawn(priority: u8, job: impl FnOnce() + Send + 'static) -> JoinHandle {
    static HAS_SPAWNED: Shared<bool> = Shared::new(false);
    let mut stack = ManuallyDrop::new(vec![Qword::ZERO; STACK_BYTES / size_of::<Qword>()]);
    let work = Box::into_raw(Box::new(Work { job: Some(Box::new(job)), is_done: Shared::new(false) }));
    // The fields are status, function, stack, its size, $gp, and priority; then three that are not used.
    let priority = priority.clamp(1, LEAST_URGENT).into();
    let description =
        [0, start as *const () as usize, stack.as_mut_ptr() as usize, STACK_BYTES, 0, priority, 0, 0, 0];
    // SAFETY: the stack and the work are freed only by `join`, after the thread has ended.
    let id = unsafe {
        if !HAS_SPAWNED.with(|has| core::mem::replace(has, true)) {
            syscall(Syscall::ChangeThreadPriority, [0, MAIN_PRIORITY.into()]);
        }
        let id = syscall(Syscall::CreateThread, [description.as_ptr() as usize]);
        let id = usize::try_from(id).expect("the kernel has no thread left");
        syscall(Syscall::StartThread, [id, work as usize]);
        id
    };
    JoinHandle { id, work, stack }
}

impl JoinHandle {
    /// Sleeps until the thread's job is done.
    pub fn join(mut self) {
        // SAFETY: `work` is freed only below, once the thread can no longer run on its stack.
        unsafe {
            ENDED.wait_until(|| (*self.work).is_done.with(|is_done| *is_done));
            syscall(Syscall::TerminateThread, [self.id]);
            syscall(Syscall::DeleteThread, [self.id]);
            drop(Box::from_raw(self.work));
            ManuallyDrop::drop(&mut self.stack);
        }
    }
}
