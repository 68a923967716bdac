//! Large arrays that start on a line of the host's cache.

use std::ops::{Deref, DerefMut};

use bytemuck::Zeroable;

pub(crate) const HOST_LINE_BYTES: usize = 64;

/// An array that starts as zeros. The host maps its pages only as they are used.
///
/// An allocator that is asked for this alignment clears every page itself. So this asks for a line more instead.
pub(crate) struct LineAligned<T> {
    storage: Box<[T]>,
    start: usize,
}

impl<T> LineAligned<T> {
    const SPARE: usize = HOST_LINE_BYTES / size_of::<T>();
}

impl<T: Zeroable> LineAligned<T> {
    pub fn zeroed(length: usize) -> Self {
        let storage: Box<[T]> = bytemuck::zeroed_slice_box(length + Self::SPARE);
        let start = storage.as_ptr().addr().wrapping_neg() % HOST_LINE_BYTES / size_of::<T>();
        Self { storage, start }
    }
}

impl<T> Deref for LineAligned<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.storage[self.start..][..self.storage.len() - Self::SPARE]
    }
}

impl<T> DerefMut for LineAligned<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        let length = self.storage.len() - Self::SPARE;
        &mut self.storage[self.start..][..length]
    }
}

impl<T: Zeroable + Copy> Clone for LineAligned<T> {
    fn clone(&self) -> Self {
        let mut copy = Self::zeroed(self.len());
        copy.copy_from_slice(self);
        copy
    }
}

#[test]
fn an_array_and_its_copy_start_on_a_line() {
    for length in [1, 5, 1 << 16] {
        let mut array = LineAligned::<u128>::zeroed(length);
        array[length - 1] = 7;
        for array in [&array, &array.clone()] {
            assert_eq!(array.as_ptr().addr() % HOST_LINE_BYTES, 0);
            assert_eq!((array.len(), array[length - 1]), (length, 7));
        }
    }
}
