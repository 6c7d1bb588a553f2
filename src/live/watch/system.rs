//! The system's own events about files, which `notify` reads on a thread of its own.

use std::path::Path;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Duration;

use notify::event::{AccessKind, AccessMode};
use notify::{Event, EventHandler, EventKind, RecommendedWatcher, RecursiveMode, Watcher as _};

/// The longest wait for a thread that has been told to stop.
const PATIENCE: Duration = Duration::from_secs(5);

/// Dropping it waits for `notify`'s thread to end.
pub(super) struct SystemEvents {
    watcher: RecommendedWatcher,
    /// It comes after `watcher`, whose drop only asks the thread to stop.
    _thread: DetachedThread,
}

impl SystemEvents {
    /// `None` if the system is out of watches.
    pub fn new(on_write: impl Fn(Event) + Send + 'static) -> Option<Self> {
        let (farewell, last_word) = channel();
        let watcher = notify::recommended_watcher(Handler { on_write, farewell }).ok()?;
        Some(Self { watcher, _thread: DetachedThread(last_word) })
    }

    /// A folder that cannot be watched is left to polling.
    pub fn watch(&mut self, folder: &Path) {
        let _ = self.watcher.watch(folder, RecursiveMode::NonRecursive);
    }

    pub fn unwatch(&mut self, folder: &Path) {
        let _ = self.watcher.unwatch(folder);
    }
}

struct Handler<F> {
    on_write: F,
    farewell: Sender<Task>,
}

impl<F: Fn(Event) + Send + 'static> EventHandler for Handler<F> {
    fn handle_event(&mut self, event: notify::Result<Event>) {
        // Reading a file raises events too, and our own loads must not set off more loads.
        let written = EventKind::Access(AccessKind::Close(AccessMode::Write));
        if let Some(event) = event.ok().filter(|event| !event.kind.is_access() || event.kind == written) {
            (self.on_write)(event);
        }
    }
}

impl<F> Drop for Handler<F> {
    fn drop(&mut self) {
        let _ = self.farewell.send(Task::current());
    }
}

/// `notify` keeps no handle to join. Its thread owns the handler, though, and drops it as it ends.
struct DetachedThread(Receiver<Task>);

impl Drop for DetachedThread {
    fn drop(&mut self) {
        if let Ok(task) = self.0.recv_timeout(PATIENCE) {
            task.wait_until_gone();
        }
    }
}

/// A thread, as the system knows it.
struct Task(#[cfg(target_os = "linux")] libc::c_long);

#[cfg(target_os = "linux")]
impl Task {
    fn current() -> Self {
        // SAFETY: the call takes no argument and touches no memory.
        Self(unsafe { libc::syscall(libc::SYS_gettid) })
    }

    fn wait_until_gone(self) {
        // SAFETY: the call touches no memory, and signal 0 only asks whether our thread exists.
        let exists = || unsafe { libc::syscall(libc::SYS_tgkill, libc::getpid(), self.0, 0) == 0 };
        let began = std::time::Instant::now();
        while self.0 != Self::current().0 && exists() && began.elapsed() < PATIENCE {
            std::thread::sleep(Duration::from_micros(100));
        }
    }
}

/// Elsewhere a thread cannot be asked after, so it is given a moment for its last few instructions.
#[cfg(not(target_os = "linux"))]
impl Task {
    fn current() -> Self {
        Self()
    }

    fn wait_until_gone(self) {
        std::thread::sleep(Duration::from_millis(10));
    }
}
