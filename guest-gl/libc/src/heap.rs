//! `malloc`, and C++'s `new`.

use alloc::alloc::{Layout, alloc, dealloc};
use core::ptr::null_mut;

use crate::process::{ENOMEM, fail};

/// Before each block, holding its size. It keeps blocks aligned for DMA.
const HEADER: usize = 16;

fn layout(size: usize) -> Option<Layout> {
    Layout::from_size_align(size.checked_add(HEADER)?, HEADER).ok()
}

unsafe fn size_of_block(block: *mut u8) -> usize {
    block.sub(HEADER).cast::<usize>().read()
}

export! {
    fn malloc(size: usize) -> *mut u8 {
        let start = layout(size).map_or(null_mut(), |layout| alloc(layout));
        if start.is_null() {
            return fail(ENOMEM, start);
        }
        start.cast::<usize>().write(size);
        start.add(HEADER)
    }

    fn free(block: *mut u8) {
        if !block.is_null() && let Some(layout) = layout(size_of_block(block)) {
            dealloc(block.sub(HEADER), layout);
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
