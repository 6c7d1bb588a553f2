//! The system's sound device.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use maudio::audio::sample_rate::SampleRate;
use maudio::backend::Backend;
use maudio::context::ContextBuilder;
use maudio::device::Device;
use maudio::device::device_builder::{DeviceBuilder, DeviceBuilderOps};

use crate::viewer::needle::{Cue, Needle, RATE};

/// The sound stops if the window has not spoken for so long.
const STALE: Duration = Duration::from_secs(2);

/// Left to itself, miniaudio ends with one that pretends to play.
fn backends() -> impl Iterator<Item = Backend> {
    // With no card, ALSA fills the terminal with complaints.
    let alsa = std::path::Path::new("/dev/snd").exists().then_some(Backend::Alsa);
    [Backend::Wasapi, Backend::CoreAudio, Backend::PulseAudio].into_iter().chain(alsa)
}

/// A device that has been started.
pub(super) struct Output {
    device: Device<f32>,
    /// It has asked for samples since this was last cleared.
    has_played: Arc<AtomicBool>,
}

impl Output {
    /// It plays the latest cue, which was given at that instant.
    pub fn open(latest: Arc<Mutex<(Cue, Instant)>>) -> Option<Output> {
        let context = ContextBuilder::new().preferred_backends(backends()).build().ok()?;
        // maudio leaks the callback of a device that does not open, so it starts with no sound of its own.
        let (mut needle, mut cue, mut given) = (Needle::default(), Cue::default(), Instant::now());
        let has_played = Arc::<AtomicBool>::default();
        let played = has_played.clone();
        let mut device = (DeviceBuilder::playback().f32())
            .context(&context)
            .playback_channels(2)
            .sample_rate(SampleRate::Custom(RATE))
            .with_callback(move |_, samples: &mut [f32]| {
                played.store(true, Relaxed);
                // This thread must never wait.
                if let Ok(newer) = latest.try_lock() {
                    (cue, given) = newer.clone();
                }
                cue.speed = if given.elapsed() < STALE { cue.speed } else { 0.0 };
                needle.play(&cue, given.elapsed().as_secs_f64(), samples.as_chunks_mut().0);
            })
            .ok()?;
        device.device_start().ok().map(|()| Output { device, has_played })
    }

    /// Since this was last asked. miniaudio's own state stays "started" when a sound server goes away.
    pub fn has_played(&self) -> bool {
        self.has_played.swap(false, Relaxed)
    }
}

impl Drop for Output {
    fn drop(&mut self) {
        // miniaudio frees a device without waking its thread, which may wait on PulseAudio for ever. On other
        // systems it is stopping that can hang, after the machine has slept.
        if cfg!(target_os = "linux") {
            let _ = self.device.device_stop();
        }
    }
}
