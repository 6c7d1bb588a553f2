//! Keeps a sound device open, from when an effect first has a sound.

use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use crate::lock::lock;
use crate::viewer::needle::Cue;
use crate::viewer::sound_device::Output;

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

impl Line {
    fn new() -> Self {
        let (latest, (fail, failure), (_open, closed)) =
            (Arc::new(Mutex::new((Cue::default(), Instant::now()))), channel(), channel());
        let shared = latest.clone();
        // A device may come late, or be unplugged.
        let hold = move || {
            let (mut device, mut fail) = (None::<Output>, Some(fail));
            loop {
                device = device.filter(Output::has_played).or_else(|| Output::open(shared.clone()));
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
