//! The IOP's free memory, which the EE borrows for modules and sounds.

use std::collections::BTreeMap;

use super::files::{self, Files};
use super::{Call, HEAP, sif};

const ALLOCATE: u32 = 1;
const FREE: u32 = 2;
const LOAD: u32 = 3;
const GRAIN: u32 = 256;

/// The size of each block in use, by its address.
#[derive(Clone, Default)]
pub(super) struct Heap(BTreeMap<u32, u32>);

impl Heap {
    /// The first place that fits, or 0.
    pub fn allocate(&mut self, bytes: u32) -> u32 {
        let Some(bytes) = bytes.checked_next_multiple_of(GRAIN).filter(|&bytes| bytes > 0) else { return 0 };
        let starts = std::iter::once(HEAP).chain(self.0.iter().map(|(address, size)| address + size));
        let ends = self.0.keys().copied().chain([sif::RAM_BYTES as u32]);
        let Some((address, _)) = starts.zip(ends).find(|(start, end)| end - start >= bytes) else { return 0 };
        self.0.insert(address, bytes);
        address
    }

    pub fn serve(&mut self, files: &Files, call: &mut Call) {
        let argument = call.data.word(0);
        let result = match call.function {
            ALLOCATE => self.allocate(argument) as i32,
            FREE => self.0.remove(&argument).map_or(-1, |_| 0),
            LOAD => files::code(files.read_whole(&call.data.string(4), call.host).map(|data| {
                call.bus.sif.ram.write(argument, &data);
                0
            })),
            _ => return call.unknown("IOP heap"),
        };
        call.reply(result);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_freed_block_is_used_again_and_too_much_is_refused() {
        let mut heap = Heap::default();
        let [first, second] = [heap.allocate(1), heap.allocate(300)];
        assert_eq!((first, second, heap.allocate(2 << 20)), (HEAP, HEAP + 256, 0));
        heap.0.remove(&first);
        assert_eq!([heap.allocate(257), heap.allocate(256)], [HEAP + 768, first]);
    }
}
