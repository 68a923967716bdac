//! The host's side of making an ELF file for the Emotion Engine.
//!
//! LLVM has no R5900, so code is compiled for MIPS II, which is nearly a subset of it. After linking, the few
//! instructions that differ are rewritten, and every word is checked against the EE's instruction table.
//!
//! [`Cargo`] builds Rust programs and libraries. [`Clang`] builds C and C++ against such a library.
//! [`Irx`] builds modules for the IOP from C.
//!
//! What these pages hide is public only for xgkick's own crates, and may change.

mod cargo;
mod clang;
mod error;
mod irx;
mod libcxx;
mod llvm;
mod n32;
mod object_cache;
mod r5900;
mod reproducible;
mod target;
mod tool;

pub use cargo::{Artifacts, Cargo};
pub use clang::Clang;
pub use error::Error;
pub use irx::Irx;
#[doc(hidden)]
pub use reproducible::serve_as_rustc_wrapper;
pub use tool::write_if_changed;
