//! The sound device on hosts other than Windows. miniaudio loads the system's library when it is first needed.

use maudio::audio::sample_rate::SampleRate;
use maudio::backend::Backend;
use maudio::context::ContextBuilder;
use maudio::device::device_builder::{DeviceBuilder, DeviceBuilderOps};
use xgkick_run::audio::Sample;

pub type Device = maudio::device::Device<i16>;

/// Left to itself, miniaudio would also accept a device that plays nothing.
const BACKENDS: [Backend; 5] =
    [Backend::CoreAudio, Backend::Sndio, Backend::Oss, Backend::PulseAudio, Backend::Alsa];

/// Twice the usual, so that a busy host does not starve the device.
const PERIOD_MILLISECONDS: u32 = 20;

/// Starts the default device, which calls `fill` for more sound until it is dropped.
pub fn open(mut fill: impl FnMut(&mut [Sample]) + Send + 'static) -> maudio::MaResult<Device> {
    // ALSA prints a page of errors when there is no card.
    let _hushed = gag::Gag::stderr();
    let context = ContextBuilder::new().preferred_backends(BACKENDS).build()?;
    let mut device = DeviceBuilder::playback()
        .i16()
        .context(&context)
        .playback_channels(2)
        .sample_rate(SampleRate::Sr48000)
        .period_size_millis(PERIOD_MILLISECONDS)
        .with_callback(move |_, levels| fill(levels.as_chunks_mut().0))?;
    device.device_start()?;
    Ok(device)
}
