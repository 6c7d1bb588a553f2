//! `ennead sim --watch`: a live session with no window.

use std::io::Write;
use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, Mutex};

use anyhow::Result;

use crate::cli::failure::{Reported, WRONG_USAGE, report_fault};
use crate::error::Fault;
use crate::live::session::{Command, Observer, Session};
use crate::live::{Effect, Osc, Recipe};
use crate::lock::lock;

/// Runs until `offer`, which sees each step, fails or says that the run is over.
pub(super) fn run(
    recipe: Recipe,
    osc: Option<Osc>,
    offer: impl FnMut(&Effect) -> Result<bool> + Send + 'static,
) -> Result<()> {
    let (finish, finished) = channel();
    let reporter = Reporter { script: recipe.script_name(), offer: Mutex::new(offer), finish };
    let session = Session::start(recipe, Arc::new(reporter))?;
    osc.into_iter().for_each(|osc| session.send(Command::Listen(osc)));
    finished.recv()?
}

struct Reporter<F> {
    script: String,
    offer: Mutex<F>,
    finish: Sender<Result<()>>,
}

impl<F: FnMut(&Effect) -> Result<bool> + Send> Observer for Reporter<F> {
    fn stepped(&self, effect: &Effect) -> bool {
        match lock(&self.offer)(effect) {
            Ok(false) => return true,
            outcome => drop(self.finish.send(outcome.map(drop))),
        }
        false
    }

    fn reloaded(&self) {
        let _ = writeln!(std::io::stderr(), "reloaded {}", self.script);
    }

    fn left_unchanged(&self, emitter: &str) {
        let advice = "run again to make them anew, or set fx.scene { reload = \"replay\" }";
        let _ = writeln!(
            std::io::stderr(),
            "note: an edit to the count or init of '{emitter}' shows in new particles only; {advice}"
        );
    }

    fn failed(&self, fault: &Fault) {
        // No save can mend a wrong --set.
        if report_fault(fault) == WRONG_USAGE {
            let _ = self.finish.send(Err(Reported(WRONG_USAGE).into()));
        }
    }
}
