//! The lowest layer: the vocabulary that every other part speaks.
//!
//! Nothing here knows of a chip.

pub mod aligned;
pub mod clock;
pub mod fault;
pub mod float;
pub mod host;
pub mod interests;
pub mod jit;
pub mod memory;
pub mod outbox;
pub mod pages;
pub mod program;
pub mod region;
pub mod scheduler;
pub mod trace;
pub mod units;
