//! Work on its way from the emulation thread to one that draws.

use std::ops::Range;

use super::{Command, Renderer};
use crate::base::aligned::HOST_LINE_BYTES;
use crate::chips::gs::{DrawState, Primitive, Region};

/// A chunk is full with this many items, or this many pixels to draw.
const MOST_ITEMS: usize = 1024;
const MOST_PIXELS: usize = 1 << 19;
/// Uploads count for more, since they take memory while they wait.
const PIXELS_PER_UPLOADED_BYTE: usize = 4;

/// States and uploads own no memory, which would be freed on another thread.
enum Change {
    State(DrawState),
    /// Its data is in the chunk's `uploaded`.
    Upload {
        region: Region,
        offset: usize,
        bytes: Range<usize>,
    },
    Memory(Command),
}

#[derive(Default)]
pub struct Chunk {
    primitives: Vec<Primitive>,
    /// Each with the number of primitives that come before it.
    changes: Vec<(usize, Change)>,
    uploaded: Vec<u8>,
    pixels: usize,
}

/// Asks for the cache lines that the item some way ahead will be written to. The thread that read them last still
/// has them, and stores would otherwise wait for one after another.
#[inline(always)]
#[allow(unsafe_code)]
fn claim_ahead<T>(items: &[T], distance: usize) {
    let item = items.as_ptr().wrapping_add(items.len() + distance);
    for _line in (0..size_of::<T>()).step_by(HOST_LINE_BYTES).map(|offset| item.wrapping_byte_add(offset)) {
        // SAFETY: a prefetch does nothing that a program can see, whatever its address.
        #[cfg(target_arch = "x86_64")]
        unsafe {
            std::arch::asm!("prefetchw [{}]", in(reg) _line, options(nostack, preserves_flags, readonly));
        }
    }
}

impl Chunk {
    pub fn is_empty(&self) -> bool {
        self.primitives.is_empty() && self.changes.is_empty()
    }

    #[inline(always)]
    pub fn is_full(&self) -> bool {
        self.primitives.len() + self.changes.len() >= MOST_ITEMS || self.is_heavy()
    }

    #[inline(always)]
    pub fn is_heavy(&self) -> bool {
        self.pixels >= MOST_PIXELS
    }

    #[inline(always)]
    pub fn add_primitive(&mut self, primitive: &Primitive) {
        claim_ahead(&self.primitives, 12);
        self.pixels += primitive.bounds.area() as usize;
        // Unlike `push`, this makes room first, and so needs no copy on the stack.
        self.primitives.extend(std::iter::once(primitive));
    }

    pub fn add_upload(&mut self, region: Region, offset: usize, data: &[u8]) {
        self.pixels += PIXELS_PER_UPLOADED_BYTE * data.len();
        let start = self.uploaded.len();
        self.uploaded.extend_from_slice(data);
        let bytes = start..self.uploaded.len();
        self.changes.push((self.primitives.len(), Change::Upload { region, offset, bytes }));
    }

    pub fn add_state(&mut self, state: &DrawState) {
        claim_ahead(&self.changes, 2);
        self.changes.push((self.primitives.len(), Change::State(state.clone())));
    }

    pub fn add_command(&mut self, command: Command) {
        // A chunk ends with its picture, which would otherwise wait for other work to fill it.
        if matches!(&command, Command::ReadRows(rows) if rows.end.is_none()) {
            self.pixels += MOST_PIXELS;
        }
        self.changes.push((self.primitives.len(), Change::Memory(command)));
    }

    /// Leaves it empty.
    pub fn run(&mut self, renderer: &mut Renderer) {
        let mut drawn = 0;
        for (before, change) in self.changes.drain(..) {
            renderer.draw_all(&self.primitives[drawn..before]);
            drawn = before;
            match change {
                Change::State(state) => renderer.set_state(state),
                Change::Upload { region, offset, bytes } => {
                    renderer.upload(region, offset, &self.uploaded[bytes])
                }
                Change::Memory(command) => renderer.execute(command),
            }
        }
        renderer.draw_all(&self.primitives[drawn..]);
        self.primitives.clear();
        self.uploaded.clear();
        self.pixels = 0;
    }
}
