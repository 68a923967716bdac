//! What a `FILE` is.

use alloc::vec::Vec;
use core::ptr::null_mut;

use crate::process::{ENOENT, fail};
use crate::scan::Source;

pub const SEEK_SET: i32 = 0;

pub struct Stream {
    pub ended: bool,
    pub failed: bool,
    /// Read but not yet taken; the next byte is last.
    unread: Vec<u8>,
}

static mut STANDARD: [Stream; 3] = [const { Stream { ended: false, failed: false, unread: Vec::new() } }; 3];

#[unsafe(no_mangle)]
pub static mut stdin: *mut Stream = (&raw mut STANDARD).cast();
#[unsafe(no_mangle)]
pub static mut stdout: *mut Stream = (&raw mut STANDARD).cast::<Stream>().wrapping_add(1);
#[unsafe(no_mangle)]
pub static mut stderr: *mut Stream = (&raw mut STANDARD).cast::<Stream>().wrapping_add(2);

pub unsafe fn open(_path: &[u8], _mode: &[u8]) -> *mut Stream {
    fail(ENOENT, null_mut())
}

pub unsafe fn close(_stream: *mut Stream) -> bool {
    true
}

pub fn flush_all() -> bool {
    true
}

impl Stream {
    pub fn write(&mut self, data: &[u8]) -> bool {
        guest_rt::console::write(data);
        true
    }
    pub fn flush(&mut self) -> bool {
        true
    }
    pub fn read(&mut self, _place: &mut [u8]) -> usize {
        0
    }
    pub fn unread(&mut self, byte: u8) {
        self.unread.push(byte);
    }
    pub fn seek(&mut self, _offset: i32, _origin: i32) -> bool {
        false
    }
    pub fn tell(&mut self) -> Option<i32> {
        None
    }
}

impl Source for Stream {
    fn peek(&mut self) -> Option<u8> {
        self.ended |= self.unread.is_empty();
        self.unread.last().copied()
    }
    fn advance(&mut self) {
        self.unread.pop();
    }
}
