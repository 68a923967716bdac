//! `malloc`, and C++'s `new`.

use alloc::alloc::{Layout, alloc, dealloc};
use alloc::vec::Vec;
use core::ptr::null_mut;

use guest_rt::interrupt::Shared;

use crate::process::{EINVAL, ENOMEM, fail};

/// What DMA needs.
const LEAST_ALIGNMENT: usize = 16;

/// It stands just before each block.
#[derive(Clone, Copy)]
#[repr(C)]
struct Header {
    size: usize,
    /// That of the allocation, and also how far into it the block is.
    alignment: usize,
}

impl Header {
    unsafe fn of(block: *mut u8) -> *mut Self {
        block.cast::<Self>().sub(1)
    }

    fn layout(self) -> Option<Layout> {
        Layout::from_size_align(self.size.checked_add(self.alignment)?, self.alignment).ok()
    }

    /// Makes the block that it describes, or gives null.
    unsafe fn allocate(self) -> *mut u8 {
        let start = self.layout().map_or(null_mut(), |layout| alloc(layout));
        if start.is_null() {
            return start;
        }
        let block = start.add(self.alignment);
        Self::of(block).write(self);
        block
    }
}

unsafe fn size_of_block(block: *mut u8) -> usize {
    (*Header::of(block)).size
}

/// Memory that is put by for the library's own needs, so that a program that has filled the heap can still read,
/// write and print. It is taken at the first `malloc` or `fopen`.
static RESERVE: Shared<Option<Vec<u8>>> = Shared::new(None);
const RESERVE_BYTES: usize = 16 << 10;

fn fill_reserve() {
    let mut reserve = Vec::new();
    _ = reserve.try_reserve_exact(RESERVE_BYTES);
    RESERVE.with(|place| place.replace(reserve));
}

/// Runs `action`, which needs a few kilobytes at most and gives them back, with the reserve free for it to use.
pub fn with_reserve<R>(action: impl FnOnce() -> R) -> R {
    /// Whether an outer call has freed it, and will take it back.
    static IS_LENT: Shared<bool> = Shared::new(false);
    if IS_LENT.with(|is_lent| core::mem::replace(is_lent, true)) {
        return action();
    }
    drop(RESERVE.with(|reserve| reserve.replace(Vec::new())));
    let result = action();
    fill_reserve();
    IS_LENT.with(|is_lent| *is_lent = false);
    result
}

/// Whether a block of this size could be had now.
pub fn has_room(bytes: usize) -> bool {
    Vec::<u8>::new().try_reserve_exact(bytes).is_ok()
}

export! {
    fn malloc(size: usize) -> *mut u8 { aligned_alloc(LEAST_ALIGNMENT, size) }
    fn memalign(alignment: usize, size: usize) -> *mut u8 { aligned_alloc(alignment, size) }

    fn aligned_alloc(alignment: usize, size: usize) -> *mut u8 {
        if !alignment.is_power_of_two() {
            return fail(EINVAL, null_mut());
        }
        if RESERVE.with(|reserve| reserve.is_none()) {
            fill_reserve();
        }
        // The allocator's own header and ours fill a quadword between them. So asking it for less alignment gives enough,
        // and saves a quadword of padding: a quarter of the cache lines that small objects take.
        if alignment <= LEAST_ALIGNMENT {
            let block = Header { size, alignment: size_of::<Header>() }.allocate();
            if !block.is_null() && block.addr().is_multiple_of(LEAST_ALIGNMENT) {
                return block;
            }
            free(block);
        }
        let block = Header { size, alignment: alignment.max(LEAST_ALIGNMENT) }.allocate();
        if block.is_null() { fail(ENOMEM, block) } else { block }
    }

    fn posix_memalign(place: &mut *mut u8, alignment: usize, size: usize) -> i32 {
        if !alignment.is_power_of_two() {
            return EINVAL;
        }
        *place = aligned_alloc(alignment, size);
        if place.is_null() { ENOMEM } else { 0 }
    }

    fn free(block: *mut u8) {
        if block.is_null() {
            return;
        }
        let header = *Header::of(block);
        if let Some(layout) = header.layout() {
            dealloc(block.sub(header.alignment), layout);
        }
    }

    fn calloc(count: usize, size: usize) -> *mut u8 {
        let block = malloc(count.saturating_mul(size));
        if !block.is_null() {
            block.write_bytes(0, count * size);
        }
        block
    }

    fn realloc(old: *mut u8, size: usize) -> *mut u8 {
        if !old.is_null() && size == size_of_block(old) {
            return old;
        }
        let new = malloc(size);
        if !old.is_null() && !new.is_null() {
            new.copy_from_nonoverlapping(old, size.min(size_of_block(old)));
            free(old);
        }
        new
    }

    // `new`, `new[]`, and the four forms of `delete`, as the compiler names them.
    fn _Znwj(size: usize) -> *mut u8 {
        let block = malloc(size);
        assert!(!block.is_null(), "new: no memory for {size} bytes");
        block
    }
    fn _Znaj(size: usize) -> *mut u8 { _Znwj(size) }
    fn _ZdlPv(block: *mut u8) { free(block) }
    fn _ZdaPv(block: *mut u8) { free(block) }
    fn _ZdlPvj(block: *mut u8, _size: usize) { free(block) }
    fn _ZdaPvj(block: *mut u8, _size: usize) { free(block) }
}
