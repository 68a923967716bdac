//! The sound device on Windows, which converts the samples to the device's own rate and format.

use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};
use cpal::{BufferSize, ErrorKind, StreamConfig};
use xgkick_run::audio::{RATE, Sample};

pub type Device = cpal::Stream;

/// Starts the default device, which calls `fill` for more sound until it is dropped.
pub fn open(mut fill: impl FnMut(&mut [Sample]) + Send + 'static) -> Result<Device, cpal::Error> {
    let output = cpal::default_host().default_output_device().ok_or(ErrorKind::DeviceNotAvailable)?;
    let format = StreamConfig { channels: 2, sample_rate: RATE as u32, buffer_size: BufferSize::Default };
    let stream = output.build_output_stream(
        format,
        move |levels: &mut [i16], _| fill(levels.as_chunks_mut().0),
        |error| log::info!("{error}"),
        None,
    )?;
    stream.play()?;
    Ok(stream)
}
