//! Ends a command whose script is stuck where Lua cannot be interrupted.

use std::sync::{Mutex, Once};
use std::time::Duration;

use crate::cli::failure::report_fault;
use crate::export::exit_discarding_unfinished;
use crate::limits::Limits;
use crate::live::{Monitor, Recipe};
use crate::lock::lock;

const INTERVAL: Duration = Duration::from_millis(100);

/// A command runs one script at a time.
static WATCHED: Mutex<Option<(Monitor, Limits, String)>> = Mutex::new(None);

/// The monitor to run the recipe under.
pub(super) fn guard(recipe: &Recipe) -> Monitor {
    static THREAD: Once = Once::new();
    THREAD.call_once(|| drop(std::thread::Builder::new().name("watchdog".into()).spawn(patrol)));
    let monitor = Monitor::default();
    let watched = (monitor.clone(), recipe.options.limits, recipe.script_name());
    *lock(&WATCHED) = Some(watched);
    monitor
}

fn patrol() {
    loop {
        std::thread::sleep(INTERVAL);
        let watched = lock(&WATCHED);
        if let Some(fault) =
            watched.as_ref().and_then(|(monitor, limits, script)| monitor.overrun(limits, script))
        {
            exit_discarding_unfinished(report_fault(&fault).into());
        }
    }
}
