//! How every command treats the user's files, terminal and signals, and which exit statuses it gives.
//!
//! This crate is internal to the `xgkick` command. Its interface may change in any release.

pub mod assembler;
pub mod environment;
pub mod files;
pub mod guest_output;
pub mod inputs;
pub mod interrupt;
mod paths;
pub mod png_file;
pub mod status;
pub mod terminal;
