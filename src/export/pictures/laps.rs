//! The runs of a script that pictures are taken of. A seamless loop starts a new run with each lap, while
//! the earlier ones play out. Once the first has ended, every lap looks the same.

use std::collections::VecDeque;

use crate::error::{Fault, Result};
use crate::live::Effect;
use crate::runtime::{Emitter, Runtime};

/// How many laps a particle may live through, and a picture persist.
const MAX_LAPS: u64 = 16;
/// After this many times `persist`, a thousandth of a picture is left.
const FADED: f64 = 1.5;

/// Loads the script with a lap of so many seconds.
type Loader<'a> = &'a dyn Fn(f64) -> Result<Effect>;

pub(crate) struct Laps<'a> {
    /// From the youngest.
    runs: VecDeque<Effect>,
    repeat: Option<Repeat<'a>>,
    /// The steps taken, and those that come before the first lap that is shown.
    pub(super) steps: u64,
    pub(super) lead: u64,
}

struct Repeat<'a> {
    load: Loader<'a>,
    seconds: f64,
    lap_steps: u64,
    /// How many runs have anything to show at once.
    runs: u64,
}

impl Repeat<'_> {
    /// The last run is not stopped: its last picture stands for time 0, and so needs what is born just then.
    fn start(&self, is_last: bool) -> Result<Effect> {
        (self.load)(if is_last { f64::INFINITY } else { self.seconds })
    }
}

impl<'a> Laps<'a> {
    /// One run of a freshly loaded effect.
    pub fn once(effect: Effect) -> Self {
        Laps { runs: [effect].into(), repeat: None, steps: 0, lead: 0 }
    }

    pub(super) fn threads(&self) -> Option<usize> {
        self.runs[0].recipe.options.threads
    }

    /// Plays `trial` to its end, to learn how long that takes. It is freshly loaded, with a lap of `seconds`.
    pub fn looping(mut trial: Effect, seconds: f64, load: Loader<'a>) -> Result<Self> {
        let (lap_steps, mut runs, mut persist) = (trial.steps_in(seconds).max(1), 0, 0.0f64);
        loop {
            for _ in 0..lap_steps {
                trial.step()?;
                persist = persist.max(trial.runtime.scene().persist);
            }
            runs += 1;
            let Some(emitter) = trial.emitters().find(Emitter::is_playing_out) else { break };
            if runs == MAX_LAPS {
                let message = format!(
                    "emitter '{}' still has particles after {MAX_LAPS} laps of --loop; give them a lifetime, or make \
                    the lap longer with --time",
                    emitter.name()
                );
                return Err(emitter.place().blame(Fault::script(message)));
            }
        }
        if persist > MAX_LAPS as f64 * seconds {
            let message = format!(
                "--loop needs the picture to fade within {MAX_LAPS} laps, and `persist` is longer than that"
            );
            return Err(Fault::script(message).at(&trial.recipe.script_name(), None));
        }
        drop(trial);
        let lead = (runs - 1 + (FADED * persist / seconds).ceil() as u64) * lap_steps;
        let repeat = Repeat { load, seconds, lap_steps, runs };
        let first = repeat.start(lead == 0)?;
        Ok(Laps { repeat: Some(repeat), lead, ..Laps::once(first) })
    }

    pub(super) fn step(&mut self) -> Result<()> {
        if let Some(repeat) = self.repeat.as_ref().filter(|repeat| self.runs[0].steps() == repeat.lap_steps) {
            self.runs.truncate(repeat.runs as usize - 1);
            self.runs.push_front(repeat.start(self.steps >= self.lead)?);
        }
        self.steps += 1;
        let Some((youngest, earlier)) = self.runs.make_contiguous().split_first_mut() else { return Ok(()) };
        youngest.step()?;
        for run in earlier {
            // No handler moves its emitters any more, and local particles must go on moving with them.
            for emitter in youngest.emitters().filter(|emitter| emitter.is_local()) {
                run.set_pose(emitter.name(), emitter.pose())?;
            }
            run.step()?;
        }
        Ok(())
    }

    pub(super) fn hz(&self) -> f64 {
        self.runs[0].hz()
    }

    pub(super) fn persists(&self) -> bool {
        self.runs[0].runtime.scene().persist > 0.0
    }

    pub(super) fn runtimes(&self) -> Vec<&Runtime> {
        self.runs.iter().map(|run| &run.runtime).collect()
    }
}
