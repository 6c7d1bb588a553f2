//! The system's sound device, which is opened when an effect first has a sound.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use maudio::MaResult;
use maudio::audio::sample_rate::SampleRate;
use maudio::backend::Backend;
use maudio::context::ContextBuilder;
use maudio::device::Device;
use maudio::device::device_builder::{DeviceBuilder, DeviceBuilderOps};

use crate::lock::lock;
use crate::viewer::needle::{Cue, Needle, RATE};

/// The sound stops if the window has not spoken for so long.
const STALE: Duration = Duration::from_secs(2);
const RETRY: Duration = Duration::from_secs(5);

type Latest = Arc<Mutex<(Cue, Instant)>>;

#[derive(Default)]
pub(super) struct Speaker(Option<Line>);

/// To the thread that holds the device, since opening one can take seconds.
struct Line {
    latest: Latest,
    failure: Receiver<()>,
    /// Dropping it closes the device.
    _open: Sender<()>,
}

/// Left to itself, miniaudio ends with one that pretends to play.
fn backends() -> impl Iterator<Item = Backend> {
    // With no card, ALSA fills the terminal with complaints.
    let alsa = std::path::Path::new("/dev/snd").exists().then_some(Backend::Alsa);
    [Backend::Wasapi, Backend::CoreAudio, Backend::PulseAudio].into_iter().chain(alsa)
}

/// A device that has been started.
struct Output {
    device: Device<f32>,
    /// It has asked for samples since this was last cleared.
    has_played: Arc<AtomicBool>,
}

impl Output {
    fn open(latest: Latest) -> MaResult<Output> {
        let context = ContextBuilder::new().preferred_backends(backends()).build()?;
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
            })?;
        device.device_start().map(|()| Output { device, has_played })
    }

    /// Since this was last asked. miniaudio's own state stays "started" when a sound server goes away.
    fn has_played(&self) -> bool {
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

impl Line {
    fn new() -> Self {
        let (latest, (fail, failure), (_open, closed)) =
            (Arc::new(Mutex::new((Cue::default(), Instant::now()))), channel(), channel());
        let shared = latest.clone();
        // A device may come late, or be unplugged.
        let hold = move || {
            let (mut device, mut fail) = (None::<Output>, Some(fail));
            loop {
                device = device.filter(Output::has_played).or_else(|| Output::open(shared.clone()).ok());
                let _ = fail.take_if(|_| device.is_none()).map(|fail| fail.send(()));
                if closed.recv_timeout(RETRY) != Err(RecvTimeoutError::Timeout) {
                    break;
                }
            }
        };
        let _ = std::thread::Builder::new().name("speaker".into()).spawn(hold);
        Self { latest, failure, _open }
    }
}

impl Speaker {
    /// Call it at each frame. It gives a note, once, if there is no device.
    pub fn play(&mut self, cue: Cue) -> Option<&'static str> {
        if cue.tracks.iter().any(|track| track.volume > 0.0) {
            self.0.get_or_insert_with(Line::new);
        }
        let line = self.0.as_ref()?;
        *lock(&line.latest) = (cue, Instant::now());
        line.failure.try_recv().ok().map(|()| "there is no sound device, so the effect runs silently")
    }
}
