//! Executable memory. No byte of it is ever writable and executable at once.
//!
//! Code is never changed once it is added, so each function takes one change of protection each way.

#![allow(unsafe_code)]

use region::Protection;

use super::code::ALIGNMENT;
use super::ir::Native;

const ARENA_BYTES: usize = 64 << 20;
/// As far as AArch64's conditional jumps reach.
const LARGEST_FUNCTION: usize = 1 << 20;

/// Executable memory, filled from its start.
pub(super) struct Arena {
    memory: region::Allocation,
    pub used: usize,
}

impl Arena {
    /// `None` if the system refuses.
    pub fn new() -> Option<Self> {
        Some(Self { memory: region::alloc(ARENA_BYTES, system::PROTECTION).ok()?, used: 0 })
    }

    pub fn is_full(&self) -> bool {
        self.used + LARGEST_FUNCTION > ARENA_BYTES
    }

    /// Where the next function will go.
    pub fn next(&self) -> Native {
        Native(self.memory.as_ptr::<u8>().expose_provenance() + self.used)
    }

    pub fn add(&mut self, code: &[u8]) -> Option<Native> {
        if self.is_full() || code.len() > LARGEST_FUNCTION {
            return None;
        }
        let start = self.next();
        let place = std::ptr::with_exposed_provenance_mut(start.0);
        // SAFETY: the bytes lie in the mapping, and this thread, which alone runs its code, is not doing so now.
        unsafe {
            system::allow_writes(place, code.len())?;
            std::ptr::copy_nonoverlapping(code.as_ptr(), place, code.len());
            system::allow_running(place, code.len())?;
        }
        self.used += code.len().next_multiple_of(ALIGNMENT);
        Some(start)
    }
}

/// On Apple's processors, memory for a JIT is mapped once with `MAP_JIT`, and each thread switches its own view of it
/// between writable and executable.
#[cfg(all(target_vendor = "apple", target_arch = "aarch64"))]
mod system {
    use std::ffi::c_int;

    use super::Protection;

    /// This is what makes `region` ask for `MAP_JIT`.
    pub const PROTECTION: Protection = Protection::READ_WRITE_EXECUTE;

    unsafe extern "C" {
        fn pthread_jit_write_protect_np(is_protected: c_int);
        fn sys_icache_invalidate(start: *mut u8, length: usize);
    }

    pub unsafe fn allow_writes(_: *mut u8, _: usize) -> Option<()> {
        // SAFETY: no compiled code runs on this thread until `allow_running`.
        unsafe { pthread_jit_write_protect_np(0) };
        Some(())
    }

    pub unsafe fn allow_running(start: *mut u8, length: usize) -> Option<()> {
        // SAFETY: the caller gives bytes of the mapping.
        unsafe {
            pthread_jit_write_protect_np(1);
            sys_icache_invalidate(start, length);
        }
        Some(())
    }
}

#[cfg(not(all(target_vendor = "apple", target_arch = "aarch64")))]
mod system {
    use super::Protection;

    pub const PROTECTION: Protection = Protection::NONE;

    pub unsafe fn allow_writes(start: *mut u8, length: usize) -> Option<()> {
        // SAFETY: the caller gives bytes of the mapping, and runs none of its code until `allow_running`.
        unsafe { region::protect(start, length, Protection::READ_WRITE).ok() }
    }

    pub unsafe fn allow_running(start: *mut u8, length: usize) -> Option<()> {
        // SAFETY: the caller gives bytes of the mapping.
        unsafe {
            region::protect(start, length, Protection::READ_EXECUTE).ok()?;
            show_to_instruction_cache(start, length);
        }
        Some(())
    }

    #[cfg(all(target_arch = "aarch64", not(windows)))]
    unsafe fn show_to_instruction_cache(start: *mut u8, length: usize) {
        unsafe extern "C" {
            fn __clear_cache(start: *mut u8, end: *mut u8);
        }
        // SAFETY: the caller gives bytes of the mapping.
        unsafe { __clear_cache(start, start.add(length)) };
    }

    #[cfg(all(target_arch = "aarch64", windows))]
    unsafe fn show_to_instruction_cache(start: *mut u8, length: usize) {
        const THIS_PROCESS: isize = -1;
        unsafe extern "system" {
            fn FlushInstructionCache(process: isize, start: *mut u8, length: usize) -> i32;
        }
        // SAFETY: the caller gives bytes of the mapping.
        unsafe { FlushInstructionCache(THIS_PROCESS, start, length) };
    }

    /// An x86-64 keeps its caches in step by itself.
    #[cfg(not(target_arch = "aarch64"))]
    unsafe fn show_to_instruction_cache(_: *mut u8, _: usize) {}
}
