//! The host's sound device, which is opened when there is first something to hear.

use std::sync::{Arc, Mutex, PoisonError};

use xgkick_run::audio::{SILENCE, Sample};

#[cfg(not(windows))]
use super::miniaudio::{self as device, Device};
use super::queue::Queue;
#[cfg(windows)]
use super::wasapi::{self as device, Device};

#[derive(Default)]
pub struct Speaker {
    queue: Arc<Mutex<Queue>>,
    has_tried_to_open: bool,
    device: Option<Device>,
}

impl Speaker {
    /// Plays `samples` after those that it was given before.
    pub fn play(&mut self, samples: &[Sample]) {
        if !self.has_tried_to_open && samples.iter().any(|&sample| sample != SILENCE) {
            self.open();
        }
        if self.device.is_some() {
            self.queue.lock().unwrap_or_else(PoisonError::into_inner).push(samples);
        }
    }

    fn open(&mut self) {
        self.has_tried_to_open = true;
        let queue = self.queue.clone();
        let fill = move |samples: &mut [Sample]| {
            let mut queue = queue.lock().unwrap_or_else(PoisonError::into_inner);
            samples.fill_with(|| queue.play());
        };
        match device::open(fill) {
            Ok(device) => self.device = Some(device),
            Err(error) => {
                log::warn!(
                    "cannot open a sound device; going on in silence (--audio FILE.wav saves the sound)"
                );
                log::info!("{error}");
            }
        }
    }
}
