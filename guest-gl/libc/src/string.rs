//! `string.h`. The compiler's own library has `memmove`, `memcmp` and `strlen`.

use core::ffi::CStr;
use core::ptr::null_mut;
use core::slice;

use crate::heap::malloc;

/// Without its zero.
pub unsafe fn bytes<'a>(text: *const u8) -> &'a [u8] {
    CStr::from_ptr(text.cast()).to_bytes()
}

/// The same for a string that need not end within `most`.
pub unsafe fn bytes_within<'a>(text: *const u8, most: usize) -> &'a [u8] {
    slice::from_raw_parts(text, (0..most).take_while(|&index| *text.add(index) != 0).count())
}

/// Writes `text` and a zero, and returns where the zero is.
pub unsafe fn put(place: *mut u8, text: &[u8]) -> *mut u8 {
    place.copy_from(text.as_ptr(), text.len());
    place.add(text.len()).write(0);
    place.add(text.len())
}

unsafe fn compare(a: *const u8, b: *const u8, most: usize, fold: fn(&u8) -> u8) -> i32 {
    let mut pairs = (0..most).map(|index| (fold(&*a.add(index)), fold(&*b.add(index))));
    pairs.find(|&(a, b)| a != b || a == 0).map_or(0, |(a, b)| i32::from(a) - i32::from(b))
}

unsafe fn at(start: *const u8, index: Option<usize>) -> *mut u8 {
    index.map_or(null_mut(), |index| start.add(index).cast_mut())
}

unsafe fn with_zero<'a>(text: *const u8) -> &'a [u8] {
    CStr::from_ptr(text.cast()).to_bytes_with_nul()
}

unsafe fn span(text: *const u8, set: *const u8, inside: bool) -> usize {
    let set = bytes(set);
    (0..).take_while(|&index| *text.add(index) != 0 && set.contains(&*text.add(index)) == inside).count()
}

export! {
    fn strnlen(text: *const u8, most: usize) -> usize { bytes_within(text, most).len() }
    fn strcoll(a: *const u8, b: *const u8) -> i32 { strcmp(a, b) }
    fn strcmp(a: *const u8, b: *const u8) -> i32 { strncmp(a, b, usize::MAX) }
    fn strncmp(a: *const u8, b: *const u8, most: usize) -> i32 { compare(a, b, most, u8::clone) }
    fn strcasecmp(a: *const u8, b: *const u8) -> i32 { strncasecmp(a, b, usize::MAX) }
    fn strncasecmp(a: *const u8, b: *const u8, most: usize) -> i32 { compare(a, b, most, u8::to_ascii_lowercase) }

    fn stpcpy(place: *mut u8, text: *const u8) -> *mut u8 { put(place, bytes(text)) }
    fn strcat(place: *mut u8, text: *const u8) -> *mut u8 { strncat(place, text, usize::MAX) }

    fn strcpy(place: *mut u8, text: *const u8) -> *mut u8 {
        put(place, bytes(text));
        place
    }

    fn strncpy(place: *mut u8, text: *const u8, size: usize) -> *mut u8 {
        let (copied, rest) = slice::from_raw_parts_mut(place, size).split_at_mut(strnlen(text, size));
        copied.copy_from_slice(bytes_within(text, size));
        rest.fill(0);
        place
    }

    fn strncat(place: *mut u8, text: *const u8, most: usize) -> *mut u8 {
        put(place.add(bytes(place).len()), bytes_within(text, most));
        place
    }

    fn strdup(text: *const u8) -> *mut u8 {
        let copy = malloc(with_zero(text).len());
        if copy.is_null() { copy } else { strcpy(copy, text) }
    }

    fn strndup(text: *const u8, most: usize) -> *mut u8 {
        let (text, copy) = (bytes_within(text, most), malloc(strnlen(text, most) + 1));
        if !copy.is_null() {
            put(copy, text);
        }
        copy
    }

    fn bzero(place: *mut u8, size: usize) { place.write_bytes(0, size) }
    fn bcopy(data: *const u8, place: *mut u8, size: usize) { place.copy_from(data, size) }

    fn memchr(data: *const u8, byte: i32, size: usize) -> *mut u8 {
        at(data, (0..size).find(|&index| *data.add(index) == byte as u8))
    }

    fn strchr(text: *const u8, byte: i32) -> *mut u8 { memchr(text, byte, with_zero(text).len()) }

    fn strrchr(text: *const u8, byte: i32) -> *mut u8 {
        at(text, with_zero(text).iter().rposition(|&one| one == byte as u8))
    }

    fn strstr(text: *const u8, part: *const u8) -> *mut u8 {
        let whole = bytes(text);
        let part = bytes(part);
        at(text, (0..=whole.len()).find(|&index| whole[index..].starts_with(part)))
    }

    fn ffs(bits: i32) -> u32 { if bits == 0 { 0 } else { bits.trailing_zeros() + 1 } }

    fn strspn(text: *const u8, set: *const u8) -> usize { span(text, set, true) }
    fn strcspn(text: *const u8, set: *const u8) -> usize { span(text, set, false) }

    fn strpbrk(text: *const u8, set: *const u8) -> *mut u8 {
        at(text, Some(strcspn(text, set)).filter(|&index| *text.add(index) != 0))
    }

    fn strtok(text: *mut u8, separators: *const u8) -> *mut u8 {
        static mut REST: *mut u8 = null_mut();
        strtok_r(text, separators, &raw mut REST)
    }

    fn strtok_r(text: *mut u8, separators: *const u8, rest: *mut *mut u8) -> *mut u8 {
        let text = if text.is_null() { *rest } else { text };
        if text.is_null() {
            return text;
        }
        let start = text.add(strspn(text, separators));
        let end = start.add(strcspn(start, separators));
        *rest = if end.replace(0) == 0 { null_mut() } else { end.add(1) };
        if start == end { null_mut() } else { start }
    }
}
