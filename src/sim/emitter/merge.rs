//! Puts an emitter's own births of one step in order with those that were asked of it.

use std::ops::Range;

use super::state::EmitterState;
use crate::sim::births::schedule::{Series, drop_until};
use crate::sim::clock::Now;
use crate::sim::controls::queue::{BirthRun, Queue};
use crate::sim::controls::state::{Clear, Control};

impl EmitterState {
    /// Fills `series` with its own births, but for those that a `clear` has overtaken.
    #[inline]
    pub(in crate::sim) fn list_series(
        &mut self,
        control: &mut Control,
        now: Now,
        closes_at: f64,
        series: &mut Vec<Series>,
    ) {
        series.clear();
        self.schedule.advance(control, now, closes_at, series);
        if let Some(Clear { moment, cancelled }) = control.last_clear.take() {
            let room = self.spec.limit.saturating_sub(self.births + cancelled);
            self.end_unseen(cancelled.saturating_add(drop_until(series, moment, now).min(room)));
        }
    }

    /// Adds those to `runs`, as far as `admit` lets them through, together with the births that were `asked` for.
    /// They are in order of time, so that ids and `limit` do not depend on `hz`.
    #[inline]
    pub(in crate::sim) fn merge_series(
        &self,
        series: &mut Vec<Series>,
        asked: Range<usize>,
        queue: &mut Queue,
        now: Now,
        runs: &mut Vec<BirthRun>,
        mut admit: impl FnMut(BirthRun) -> Option<BirthRun>,
    ) {
        let (mut asked, mut births) = (&queue.runs[asked], self.births);
        // The next to give birth is last and, of equals, the one listed first.
        series.reverse();
        series.sort_by(|a, b| a.rest().total_cmp(&b.rest()));
        // Two dense series would alternate for ever, so past a point each is taken whole.
        let mut pieces_left = 256_u32;
        while births < self.spec.limit
            && let [others @ .., earliest] = &mut series[..]
        {
            if let [run, later @ ..] = asked
                && f64::from(run.start.rest) > earliest.rest() + f64::from(now.leg_slack())
            {
                births = births.saturating_add(run.count);
                runs.push(run.clone());
                asked = later;
                continue;
            }
            let rivals = others
                .last()
                .map(Series::rest)
                .into_iter()
                .chain(asked.first().map(|run| run.start.rest.into()));
            pieces_left = pieces_left.saturating_sub(1);
            let next = rivals.filter(|_| pieces_left > 0).fold(f64::NEG_INFINITY, f64::max);
            let (mut run, sweep) = earliest.take(self.index, next);
            if let Some(left) = series.pop().filter(|left| left.count > 0) {
                series.insert(series.partition_point(|other| other.rest() <= left.rest()), left);
            }
            run.count = run.count.min(self.spec.limit - births);
            run.sweep = Some(queue.sweeps.len() as u32);
            queue.sweeps.push(sweep);
            births += run.count;
            runs.extend(admit(run));
        }
        runs.extend_from_slice(asked);
    }
}
