//! Noticing saves.
//!
//! Editors replace files as often as they rewrite them, so it is folders that are watched. A save
//! is reported once its events have stopped and the file looks whole. File times are also polled,
//! for events that were dropped and file systems that send none. A report means only that it is
//! worth comparing contents. The next save may begin at any moment, so whatever is read after a
//! report counts only if the watcher is still settled afterwards.

mod system;
mod targets;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use notify::EventKind;
use notify::event::ModifyKind;

use crate::error::{Fault, FaultKind, Result};
use crate::lock::lock;
use system::SystemEvents;
use targets::{Stamps, Targets};

/// The lull that ends a save. It joins the steps of one save, and the files of a "save all".
const QUIET: Duration = Duration::from_millis(12);
/// The longest wait for a file that is missing, empty or still open for writing.
const PATIENCE: Duration = Duration::from_millis(600);
const POLL: Duration = Duration::from_millis(400);

enum Notice {
    Paths(Vec<PathBuf>),
    Event(notify::Event),
    ReportAgain,
    Stop,
}

/// Calls back, on a thread of its own, when one of the watched files may have been saved.
/// Dropping it waits for its threads to end.
pub(crate) struct Watcher {
    notices: Sender<Notice>,
    paths: Vec<PathBuf>,
    reported: Reported,
    thread: Option<JoinHandle<()>>,
}

/// The files as they were at the last report, unless a save has begun since.
type Reported = Arc<Mutex<Option<Stamps>>>;

impl Watcher {
    pub fn new(on_save: impl Fn() + Send + 'static) -> Result<Self> {
        let (notices, inbox) = channel();
        let events = notices.clone();
        let forward = move |event| _ = events.send(Notice::Event(event));
        // The system can be out of watches; polling then does the whole job.
        Self::spawn(notices, inbox, SystemEvents::new(forward), on_save)
    }

    fn spawn(
        notices: Sender<Notice>,
        inbox: Receiver<Notice>,
        system: Option<SystemEvents>,
        on_save: impl Fn() + Send + 'static,
    ) -> Result<Self> {
        let reported = Reported::default();
        let lookout =
            Lookout { system, targets: Targets::default(), saving: None, reported: reported.clone() };
        let thread = std::thread::Builder::new().name("watcher".into());
        match thread.spawn(move || lookout.run(&inbox, on_save)) {
            Ok(thread) => Ok(Self { notices, paths: Vec::new(), reported, thread: Some(thread) }),
            Err(error) => Err(Fault::new(FaultKind::File, format!("cannot watch for saves: {error}"))),
        }
    }

    /// Replaces the watched files, which need not exist. A new list is followed by one report,
    /// which covers a save made before the watch began.
    pub fn watch(&mut self, mut paths: Vec<PathBuf>) {
        paths.sort();
        paths.dedup();
        if paths != self.paths {
            self.paths.clone_from(&paths);
            let _ = self.notices.send(Notice::Paths(paths));
        }
    }

    /// Whether no save has begun since the last report. If one has, another report will follow.
    pub fn is_settled(&self) -> bool {
        // Events come late, so the files themselves are looked at too.
        let is_settled = (lock(&self.reported).as_ref())
            .is_some_and(|stamps| stamps.cover(&self.paths) && !stamps.are_out_of_date());
        if !is_settled {
            self.report_again();
        }
        is_settled
    }

    /// Asks for a report as soon as no save is under way.
    pub fn report_again(&self) {
        let _ = self.notices.send(Notice::ReportAgain);
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        let _ = self.notices.send(Notice::Stop);
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

struct Lookout {
    system: Option<SystemEvents>,
    targets: Targets,
    saving: Option<Saving>,
    reported: Reported,
}

struct Saving {
    began: Instant,
    latest: Instant,
    /// Written to and not yet closed.
    open: BTreeSet<PathBuf>,
}

impl Lookout {
    fn run(mut self, inbox: &Receiver<Notice>, on_save: impl Fn()) {
        let mut next_poll = Instant::now() + POLL;
        loop {
            let wake = self
                .saving
                .as_ref()
                .map_or(next_poll, |saving| saving.latest.min(saving.began + PATIENCE) + QUIET);
            match inbox.recv_timeout(wake.saturating_duration_since(Instant::now())) {
                Ok(Notice::Stop) | Err(RecvTimeoutError::Disconnected) => return,
                Ok(Notice::Paths(paths)) => {
                    let targets = self.targets.for_paths(paths);
                    self.aim(targets);
                    self.stir();
                    continue;
                }
                Ok(Notice::ReportAgain) if self.saving.is_none() => {
                    self.stir();
                    continue;
                }
                Ok(Notice::Event(event)) if self.note(&event) => continue,
                // A busy neighbour in the same folder must not put off what is due.
                _ if Instant::now() < wake => continue,
                _ => {}
            }
            match &mut self.saving {
                None if self.targets.stamps.are_out_of_date() => _ = self.stir(),
                None => {}
                Some(saving) => {
                    let targets = self.targets.renewed();
                    let is_unfinished =
                        !saving.open.is_empty() || targets.stamps.look_cut_short_since(&self.targets.stamps);
                    if is_unfinished && saving.began.elapsed() < PATIENCE {
                        saving.latest = Instant::now();
                    } else {
                        self.saving = None;
                        *lock(&self.reported) = Some(targets.stamps.clone());
                        self.aim(targets);
                        on_save();
                    }
                }
            }
            next_poll = Instant::now() + POLL;
        }
    }

    fn stir(&mut self) -> &mut Saving {
        *lock(&self.reported) = None;
        let now = Instant::now();
        let saving =
            self.saving.get_or_insert_with(|| Saving { began: now, latest: now, open: BTreeSet::new() });
        saving.latest = now;
        saving
    }

    /// Returns whether the event concerns a watched file.
    fn note(&mut self, event: &notify::Event) -> bool {
        let paths: Vec<_> = event.paths.iter().filter(|path| self.targets.concern(path)).collect();
        if paths.is_empty() && !event.need_rescan() {
            return false;
        }
        let open = &mut self.stir().open;
        for path in paths {
            match event.kind {
                // Only Linux tells when a writer closes the file.
                EventKind::Modify(ModifyKind::Data(_)) if cfg!(target_os = "linux") => {
                    _ = open.insert(path.clone())
                }
                EventKind::Modify(ModifyKind::Metadata(_)) => {}
                _ => _ = open.remove(path),
            }
        }
        true
    }

    /// A watch follows a folder when it is renamed and ends when it is removed, and `notify` then
    /// also drops those below it. So if any folder differs, all are watched anew.
    fn aim(&mut self, targets: Targets) {
        if let Some(system) = self.system.as_mut().filter(|_| targets.folders != self.targets.folders) {
            for folder in self.targets.folders.keys() {
                system.unwatch(folder);
            }
            for folder in targets.folders.keys() {
                system.watch(folder);
            }
        }
        self.targets = targets;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LONG: Duration = Duration::from_secs(30);

    #[test]
    fn a_save_is_noticed_when_no_event_comes() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("main.lua");
        std::fs::write(&path, "old").unwrap();
        let ((notices, inbox), (report, reports)) = (channel(), channel());
        let mut watcher = Watcher::spawn(notices, inbox, None, move || _ = report.send(())).unwrap();
        watcher.watch(vec![path.clone()]);
        reports.recv_timeout(LONG).expect("the first report");
        std::fs::write(&path, "newer").unwrap();
        reports.recv_timeout(LONG).expect("a report from polling");
    }

    #[test]
    fn reading_a_file_or_writing_its_neighbour_is_no_save() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("main.lua");
        std::fs::write(&path, "old").unwrap();
        let (report, reports) = channel();
        let mut watcher = Watcher::new(move || _ = report.send(())).unwrap();
        watcher.watch(vec![path.clone()]);
        reports.recv_timeout(LONG).expect("the first report");
        std::fs::read(&path).unwrap();
        std::fs::write(folder.path().join("notes.txt"), "text").unwrap();
        assert_eq!(reports.recv_timeout(2 * POLL), Err(RecvTimeoutError::Timeout));
    }
}
