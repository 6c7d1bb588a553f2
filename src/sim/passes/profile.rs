//! What each entry costs. A pass is timed whole, and its time shared out by the sizes of its stages.

use std::time::Instant;

use super::context::PassContext;
use super::key::{PassKey, StageKey, Work};
use super::plan::{PlannedStage, Stage};

/// The size of a stage that is not an entry's own program.
const BUILT_IN_SIZE: usize = 6;
/// Beside the work on this many rows, reading the clock for each entry costs nothing.
const ALWAYS_TIMED: usize = 4096;

pub(crate) struct Stopwatch {
    started: Instant,
    rows: usize,
}

impl Stopwatch {
    pub fn start(rows: usize) -> Stopwatch {
        Stopwatch { started: Instant::now(), rows }
    }

    pub fn start_if_timed(rows: usize, context: &PassContext<'_>) -> Option<Stopwatch> {
        (rows >= ALWAYS_TIMED || context.is_timed).then(|| Stopwatch::start(rows))
    }

    /// For compiling an entry, validating it, and reading its inputs. Its particles are counted when it runs.
    pub fn charge_binding(self, entry: usize, context: &mut PassContext<'_>) {
        context.entries[entry].charge(self.nanoseconds(), 0);
    }

    fn nanoseconds(&self) -> f64 {
        self.started.elapsed().as_nanos() as f64
    }

    pub fn charge_entry(self, entry: usize, context: &mut PassContext<'_>) {
        context.entries[entry].charge(self.nanoseconds(), self.rows);
    }

    pub fn charge_pass(self, key: &PassKey, stages: &[PlannedStage], context: &mut PassContext<'_>) {
        let size = |stage: &StageKey| match &stage.work {
            Work::Idle => 0.0,
            Work::Entry { code, .. } => code.0.program.size() as f64,
            _ => BUILT_IN_SIZE as f64,
        };
        let for_each = self.nanoseconds() / key.stages.iter().map(size).sum::<f64>();
        for (stage, planned) in key.stages.iter().zip(stages) {
            if let Stage::Entry(at) = planned.stage {
                context.entries[at as usize].charge(for_each * size(stage), self.rows);
            }
        }
    }
}
