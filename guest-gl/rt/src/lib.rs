//! What a program needs to run on the Emotion Engine, built on nothing but the console's kernel.
//!
//! ```ignore
//! #![no_std]
//! #![no_main]
//!
//! guest_rt::entry!(main);
//!
//! fn main() {
//!     guest_rt::println!("Hello");
//! }
//! ```

#![no_std]
#![feature(asm_experimental_arch, core_float_math)]
#![cfg_attr(target_arch = "mips64", feature(linkage))]

extern crate alloc;

pub mod console;
pub mod dma;
pub mod file;
pub mod interrupt;
pub mod kernel;
pub mod math;
pub mod mmio;
pub mod pad;
mod platform;
#[doc(hidden)]
pub mod precision;
pub mod sif;
#[cfg(target_arch = "mips")]
pub mod sound;
pub mod thread;
pub mod time;
pub mod video;

#[cfg(target_arch = "mips")]
pub use platform::arguments;
pub use platform::exit;
#[cfg(target_arch = "mips")]
#[doc(hidden)]
pub use platform::fileio;
