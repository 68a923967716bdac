//! The C library that `include/` declares. `guest-gl` exports OpenGL's functions itself.
//!
//! Every `unsafe` here rests on one thing: the C caller keeps to the C standard.

#![no_std]
#![feature(allocator_api, asm_experimental_arch, c_variadic)]
#![allow(unsafe_op_in_unsafe_fn, reason = "each function is a thin layer over its caller's pointers")]

extern crate alloc;
extern crate guest_gl;

/// Exports functions to C under their own names.
macro_rules! export {
    ($(fn $name:ident($($parameters:tt)*) $(-> $result:ty)? $body:block)*) => {$(
        #[unsafe(no_mangle)]
        pub(crate) unsafe extern "C" fn $name($($parameters)*) $(-> $result)? $body
    )*};
}

mod assembly;
mod calendar;
mod descriptor;
mod directory;
mod divide;
mod double;
mod heap;
mod jump;
mod locale;
mod math;
mod memory;
mod path;
mod print;
mod process;
mod quotient;
mod scan;
mod sine;
mod sound;
mod stdio;
mod stdlib;
mod stream;
mod string;
mod time;
