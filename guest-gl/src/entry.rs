//! One definition for both faces of a function: slices for Rust, pointers for C.

use alloc::vec::Vec;
use core::ffi::c_void;
use core::ptr;

use bytemuck::Pod;

use crate::error::{Error, Result};

/// Under n32, the ninth argument and those after it come on the stack. GCC writes 32 bits of such an integer, and LLVM
/// reads 64. A trip through memory drops the rest.
macro_rules! receive_from_c {
    ($_1:tt $_2:tt $_3:tt $_4:tt $_5:tt $_6:tt $_7:tt $_8:tt $($on_stack:ident)+) => {$(
        #[cfg(target_arch = "mips64")]
        let $on_stack = core::hint::black_box($on_stack);
    )+};
    ($($in_register:ident)*) => {};
}

/// Defines functions whose body is one expression.
///
/// A parameter of type `[T]` reaches the body as an [`Input`], and one of `[mut T]` as an [`Output`].
/// With `void` for `T` they hold bytes, and Rust may pass a slice of any plain type. `(T)` is any other type.
macro_rules! entry_points {
    ($($(#[$meta:meta])* $name:ident($($parameter:ident: $kind:tt),*) $(-> $result:ty)? => $body:expr;)*) => {$(
        $(#[$meta])*
        #[inline]
        pub fn $name($($parameter: entry_points!(@rust $kind)),*) $(-> $result)? {
            $(let $parameter = entry_points!(@lend $parameter $kind);)*
            $body
        }

        const _: () = {
            #[unsafe(export_name = stringify!($name))]
            extern "C" fn from_c($($parameter: entry_points!(@c $kind)),*) $(-> $result)? {
                receive_from_c!($($parameter)*);
                $body
            }
        };
    )*};

    (@rust [void]) => { &[impl bytemuck::Pod] };
    (@rust [mut void]) => { &mut [impl bytemuck::Pod] };
    (@rust [mut $element:ty]) => { &mut [$element] };
    (@rust [$element:ty]) => { &[$element] };
    (@rust ($other:ty)) => { $other };
    (@rust $other:ty) => { $other };

    (@c [void]) => { $crate::entry::Pointer<u8> };
    (@c [mut void]) => { $crate::entry::PointerMut<u8> };
    (@c [mut $element:ty]) => { $crate::entry::PointerMut<$element> };
    (@c [$element:ty]) => { $crate::entry::Pointer<$element> };
    (@c $other:tt) => { entry_points!(@rust $other) };

    (@lend $value:ident [void]) => { bytemuck::cast_slice::<_, u8>($value) };
    (@lend $value:ident [mut void]) => { bytemuck::cast_slice_mut::<_, u8>($value) };
    (@lend $value:ident $other:tt) => { $value };
}

/// The same for the functions on the common path of a drawing, which take no slices.
macro_rules! hot_entry_points {
    (in $section:literal: $($name:ident($($parameter:ident: $kind:tt),*) => $body:expr;)*) => {$(
        #[inline]
        pub fn $name($($parameter: entry_points!(@rust $kind)),*) {
            #[inline(never)]
            #[unsafe(export_name = stringify!($name))]
            #[unsafe(link_section = $section)]
            extern "C" fn from_c($($parameter: entry_points!(@rust $kind)),*) {
                $body
            }
            from_c($($parameter),*)
        }
    )*};
}

/// Gives Rust the functions that `context/short_forms.s` defines.
macro_rules! assembled_entry_points {
    ($($name:ident($($parameter:ident: $kind:ty),*);)*) => {$(
        #[inline]
        pub fn $name($($parameter: $kind),*) {
            // SAFETY: they take any arguments of these types.
            unsafe extern "C" {
                safe fn $name($($parameter: $kind),*);
            }
            $name($($parameter),*)
        }
    )*};
}

/// Values that a caller lends. How many there must be depends on its other arguments.
pub trait Input<T>: Copy {
    fn first(&self, count: usize) -> Result<&[T]>;

    /// Whether this is C's null pointer, or Rust's empty slice.
    fn is_absent(&self) -> bool;
}

/// Room that a caller lends for results.
pub trait Output<T> {
    fn first(&mut self, count: usize) -> Result<&mut [T]>;
}

impl<T> Input<T> for &[T] {
    fn first(&self, count: usize) -> Result<&[T]> {
        self.get(..count).ok_or(Error::InvalidValue)
    }

    fn is_absent(&self) -> bool {
        self.is_empty()
    }
}

impl<T> Output<T> for &mut [T] {
    fn first(&mut self, count: usize) -> Result<&mut [T]> {
        self.get_mut(..count).ok_or(Error::InvalidValue)
    }
}

/// The EE would ignore the low bits of an address that should be aligned to this, and touch other memory.
const ALIGNED: usize = 16;

/// A pointer from C. Only a C caller can make one, and OpenGL makes it vouch for the length.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Pointer<T>(*const T);

/// The same, for results.
#[repr(transparent)]
pub struct PointerMut<T>(*mut T);

impl<T: Copy> Input<T> for Pointer<T> {
    fn first(&self, count: usize) -> Result<&[T]> {
        if count == 0 {
            return Ok(&[]);
        }
        Error::InvalidValue.unless(align_of::<T>() < ALIGNED || self.0.is_aligned())?;
        // SAFETY: the C caller vouches for as many values as the call needs.
        unsafe { ptr::slice_from_raw_parts(self.0, count).as_ref() }.ok_or(Error::InvalidValue)
    }

    fn is_absent(&self) -> bool {
        self.0.is_null()
    }
}

impl<T> Output<T> for PointerMut<T> {
    fn first(&mut self, count: usize) -> Result<&mut [T]> {
        if count == 0 {
            return Ok(&mut []);
        }
        Error::InvalidValue.unless(align_of::<T>() < ALIGNED || self.0.is_aligned())?;
        // SAFETY: the C caller vouches for as much room as the call needs.
        unsafe { ptr::slice_from_raw_parts_mut(self.0, count).as_mut() }.ok_or(Error::InvalidValue)
    }
}

/// The value of a call such as `glLightf`, which cannot name a parameter that has several.
#[derive(Clone, Copy)]
pub struct Single<T>(pub T);

impl<T: Copy> Input<T> for Single<T> {
    fn first(&self, count: usize) -> Result<&[T]> {
        core::slice::from_ref(&self.0).get(..count).ok_or(Error::InvalidEnum)
    }

    fn is_absent(&self) -> bool {
        false
    }
}

/// Where an array or a list of indices is: a slice, or a [`BufferOffset`].
pub trait Data {
    #[doc(hidden)]
    fn lend(self) -> Lent;
}

/// A place in the buffer object that is bound, in bytes. C passes it as a pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BufferOffset(pub usize);

/// Memory that the program has promised to keep. C gives no length.
#[derive(Clone, Copy)]
pub struct Lent {
    pub(crate) start: *const u8,
    pub(crate) bytes: usize,
}

impl Lent {
    pub(crate) const NOTHING: Self = Self { start: ptr::null(), bytes: 0 };

    pub(crate) fn from_c(start: *const c_void) -> Self {
        Self { start: start.cast(), bytes: if start.is_null() { 0 } else { usize::MAX } }
    }

    pub(crate) fn after(self, bytes: usize) -> Self {
        Self { start: self.start.wrapping_add(bytes), bytes: self.bytes.saturating_sub(bytes) }
    }
}

impl Input<u8> for Lent {
    fn first(&self, count: usize) -> Result<&[u8]> {
        Error::InvalidValue.unless(count <= self.bytes.min(isize::MAX as usize))?;
        // SAFETY: the program promised so many.
        Ok(if count == 0 { &[] } else { unsafe { core::slice::from_raw_parts(self.start, count) } })
    }

    fn is_absent(&self) -> bool {
        self.bytes == 0
    }
}

impl Data for BufferOffset {
    fn lend(self) -> Lent {
        Lent { start: ptr::without_provenance(self.0), bytes: 0 }
    }
}

impl<T: Pod> Data for &[T] {
    fn lend(self) -> Lent {
        Lent { start: self.as_ptr().cast(), bytes: size_of_val(self) }
    }
}

impl<T: Pod, const N: usize> Data for &[T; N] {
    fn lend(self) -> Lent {
        self.as_slice().lend()
    }
}

impl<T: Pod> Data for &Vec<T> {
    fn lend(self) -> Lent {
        self.as_slice().lend()
    }
}

/// Defines functions whose last argument is [`Data`], which reaches the body as [`Lent`].
/// With `unsafe`, they keep it, and their doc comment says for how long.
macro_rules! data_entry_points {
    ($($(#[$meta:meta])* [$($safety:tt)?] $name:ident($($parameter:ident: $kind:ty),*; $data:ident
        $(; $after:ident: $after_kind:ty)?) => $body:expr;)*) => {$(
        $(#[$meta])*
        pub $($safety)? fn $name($($parameter: $kind,)* $data: impl $crate::Data $(, $after: $after_kind)?) {
            let $data = $data.lend();
            $body
        }

        const _: () = {
            #[unsafe(export_name = stringify!($name))]
            extern "C" fn from_c($($parameter: $kind,)* $data: *const core::ffi::c_void $(, $after: $after_kind)?) {
                receive_from_c!($($parameter)* $data $($after)?);
                let $data = $crate::entry::Lent::from_c($data);
                $body
            }
        };
    )*};
}
