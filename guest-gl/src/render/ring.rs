//! The memory that DMA chains are written in: a ring of buffers, each used again once it has been drawn.
//!
//! The EE can be ahead of VU1 by all but the one that it waits for. Many small ones therefore hide a run of slow frames
//! better than two large ones would.

use alloc::boxed::Box;
use alloc::rc::Rc;
use alloc::vec::Vec;
use core::ops::Range;

use guest_rt::dma::{self, Qword};

use super::queue::{self, Count};
use crate::error::Result;
use crate::memory::{self, Qwords, Shared};

const BUFFERS: usize = 8;
/// 256 KB.
const BUFFER_QWORDS: usize = 1 << 14;

/// Whole cache lines, so that no neighbour's write-back can cover what was written past the cache.
#[repr(C, align(64))]
struct Memory([Qword; BUFFERS * BUFFER_QWORDS]);

#[derive(Default)]
struct Buffer {
    /// What its chains refer to.
    kept: Vec<Shared>,
    last_drawing: Count,
}

pub struct Ring {
    /// Uncached.
    memory: *mut Qword,
    buffers: Box<[Buffer; BUFFERS]>,
    /// Those that are being filled. There is one, unless a single packet needed more.
    open: Range<usize>,
    /// The last thing that they kept, or null. To look in the vector itself would take a line of the data cache.
    last_kept: *const Qwords,
}

impl Ring {
    pub fn new() -> Self {
        let memory = Box::leak(Box::<Memory>::new_uninit());
        Self {
            memory: dma::uncached(memory.as_mut_ptr().cast()),
            buffers: Box::default(),
            open: 0..1,
            last_kept: core::ptr::null(),
        }
    }

    /// The first place in the open buffers, and how many quadwords they have.
    pub fn open_room(&self) -> (*mut Qword, usize) {
        (self.memory.wrapping_add(self.open.start * BUFFER_QWORDS), self.open.len() * BUFFER_QWORDS)
    }

    /// Holds `data` until the open buffers have been drawn.
    #[inline(always)]
    pub fn keep(&mut self, data: &Shared) -> Result {
        if self.last_kept != Rc::as_ptr(data) {
            memory::push(&mut self.buffers[self.open.start].kept, data.clone())?;
            self.last_kept = Rc::as_ptr(data);
        }
        Ok(())
    }

    /// Notes that `drawing` reads the open buffers.
    pub fn use_open(&mut self, drawing: Count) {
        self.buffers[self.open.clone()].iter_mut().for_each(|buffer| buffer.last_drawing = drawing);
    }

    /// Notes that `drawing` reads the buffer that `place` is in.
    pub fn use_place(&mut self, place: *const Qword, drawing: Count) {
        let offset = (place.addr() - self.memory.addr()) / size_of::<Qword>();
        self.buffers[offset / BUFFER_QWORDS].last_drawing = drawing;
    }

    /// Whether [`Self::advance`] could open one buffer without waiting.
    pub fn is_next_free(&self) -> bool {
        queue::has_drawn(self.buffers[self.open.end % BUFFERS].last_drawing)
    }

    /// Opens the next buffers, with room for `qwords`, once they have been drawn. All of `drawings` have been queued.
    pub fn advance(&mut self, qwords: usize, drawings: Count) {
        // What was kept after the last drawing was queued is for that drawing.
        self.use_open(drawings);
        let needed = qwords.div_ceil(BUFFER_QWORDS).max(1);
        let first = if self.open.end + needed <= BUFFERS { self.open.end } else { 0 };
        self.open = first..first + needed;
        self.last_kept = core::ptr::null();
        self.buffers[self.open.clone()]
            .iter()
            .for_each(|buffer| queue::wait_until_drawn(buffer.last_drawing));
        let drawn = queue::drawn();
        for buffer in self.buffers.iter_mut().filter(|buffer| buffer.last_drawing <= drawn) {
            buffer.kept.clear();
        }
    }
}
