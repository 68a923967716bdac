//! The console's sound, on its way to the speakers.

#[cfg(not(windows))]
mod miniaudio;
mod queue;
mod speaker;
#[cfg(windows)]
mod wasapi;

pub use self::speaker::Speaker;
