//! The console's sound, on its way to the speakers.

#[cfg(not(windows))]
mod miniaudio;
mod queue;
mod speaker;
#[cfg(windows)]
mod wasapi;

#[cfg(not(windows))]
use self::miniaudio as device;
pub use self::speaker::Speaker;
#[cfg(windows)]
use self::wasapi as device;
