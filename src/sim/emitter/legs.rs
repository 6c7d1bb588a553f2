//! The ends and beginnings of legs.

use super::nan_report::NanReport;
use super::state::EmitterState;
use super::step::StepContext;
use crate::error::Result;
use crate::particles::{Column, Pool, RowSet, Test};
use crate::sim::passes::executor::Executor;
use crate::sim::passes::loss;
use crate::sim::passes::plan::Sequence;

/// The rows that have called `restart`.
fn restarted_rows(pool: &Pool) -> Result<RowSet> {
    RowSet::picked(pool, Column::RESTARTED, Test::NonZero)
}

impl EmitterState {
    /// Records the values that the leg starts from, for tweening and for `p.from`.
    pub(super) fn record_starts(&self, pool: &mut Pool) -> Result<()> {
        let reads_any = self.needs.every_start || !self.needs.starts.is_empty();
        for attribute in self.spec.schema.all() {
            let is_read = || !attribute.hidden && self.needs.start_of(&attribute.name);
            if pool.uses(attribute.slot.aim()) || (reads_any && is_read()) {
                pool.copy_columns(attribute.slot.value(), attribute.slot.start())?;
            }
        }
        Ok(())
    }

    /// Completes the particles that `sequence` has just found due, and removes and counts those that
    /// are not restarted.
    pub(in crate::sim) fn settle(
        &mut self,
        kind: usize,
        sequence: Sequence,
        pool: &mut Pool,
        executor: &mut Executor,
        step: &mut StepContext<'_>,
    ) -> Result<()> {
        if executor.due.is_empty() {
            return Ok(());
        }
        let (mut due, mut ending) =
            (std::mem::take(&mut step.buffers.due), std::mem::take(&mut step.buffers.ending));
        executor.due.take(&mut due);
        ending.copy(&due.all);
        ending.subtract(&due.lost)?;
        if let Some(row) = due.lost.first() {
            self.report_loss(kind, sequence, pool, row, executor, step);
        }

        if self.kinds[kind].plan.has(Sequence::Complete) && !ending.is_empty() {
            let asked = executor.controls.late.runs.len();
            let restarted =
                self.complete(kind, pool, &ending, &due.killed, executor, step).inspect_err(|_| {
                    // The mended script completes them all again.
                    executor.controls.late.runs.truncate(asked);
                    due.keep_kills(pool);
                })?;
            due.all.subtract(&restarted)?;
            ending.subtract(&restarted)?;
        }
        if self.kinds[kind].trail.is_some() {
            let mut spare = step.buffers.pools.take();
            self.kinds[kind].drain(pool, &mut ending, step.now, &mut spare);
            step.buffers.pools.put_back(spare);
        }
        pool.remove_set(&due.all)?;
        self.counts.ended += (due.all.len() - due.lost.len()) as u64;
        self.counts.removed += due.lost.len() as u64;
        (step.buffers.due, step.buffers.ending) = (due, ending);
        if pool.uses(Column::KILLED) && pool.is_zero(Column::KILLED)? {
            pool.set_all(Column::KILLED, 0);
        }
        Ok(())
    }

    #[cold]
    pub(in crate::sim) fn report_loss(
        &mut self,
        kind: usize,
        sequence: Sequence,
        pool: &Pool,
        row: u32,
        executor: &mut Executor,
        step: &mut StepContext<'_>,
    ) {
        // Of a pool on a device, only that row is read back.
        let mut copy = Pool::default();
        let (pool, row) = if pool.device().is_some() && copy.gather(pool, &[row]).is_ok() {
            (&copy, 0)
        } else {
            (pool, row)
        };
        step.lost
            .get_or_insert_with(|| Box::new(NanReport::new(&self.spec, kind, pool, row as usize, step.now)));
        if !std::mem::replace(&mut self.has_lost_any, true) {
            let (_, mut context) = self.stages(kind, sequence, step);
            self.warning = Some(loss::warning(pool, row, executor, &mut context));
        }
    }

    /// Runs `complete` on copies of some rows, and returns those that it restarted. Only they are
    /// written back, and only if all goes well.
    pub(in crate::sim) fn complete(
        &mut self,
        kind: usize,
        pool: &mut Pool,
        rows: &RowSet,
        killed: &RowSet,
        executor: &mut Executor,
        step: &mut StepContext<'_>,
    ) -> Result<RowSet> {
        let mut ended = step.buffers.pools.take();
        ended.gather_set(pool, rows)?;
        ended.set_all(Column::KILLED, 0);
        ended.fill_rows(Column::KILLED, &killed.places_in(rows)?, 1f32.to_bits())?;
        self.run(kind, Sequence::Complete, &mut ended, executor, step)?;

        let mut restarted = restarted_rows(&ended)?;
        if !restarted.is_empty() {
            let mut renewed = step.buffers.pools.take();
            renewed.gather_set(&ended, &restarted)?;
            restarted.look_up(rows)?;
            self.run(kind, Sequence::Restart, &mut renewed, executor, step)?;
            self.run(kind, Sequence::Target, &mut renewed, executor, step)?;
            self.record_starts(&mut renewed)?;
            pool.scatter_set(&mut renewed, &restarted)?;
            step.buffers.pools.put_back(renewed);
        }
        step.buffers.pools.put_back(ended);
        Ok(restarted)
    }

    /// Begins the legs that an `each` has asked for, `rest` seconds before the step's end. Each has
    /// its new lifetime already, so it begins even if `target` fails.
    pub(in crate::sim) fn restart_marked(
        &mut self,
        kind: usize,
        pool: &mut Pool,
        rest: f64,
        executor: &mut Executor,
        step: &mut StepContext<'_>,
    ) -> Result<()> {
        let rows = restarted_rows(pool)?;
        if rows.is_empty() {
            return Ok(());
        }
        let mut renewed = step.buffers.pools.take();
        let gathered = renewed.gather_set(pool, &rows);
        pool.set_all(Column::RESTARTED, 0);
        gathered?;
        renewed.set_all(Column::OVERTIME, (rest as f32).to_bits());
        self.run(kind, Sequence::Restart, &mut renewed, executor, step)?;
        let aimed = self.run(kind, Sequence::Target, &mut renewed, executor, step);
        self.record_starts(&mut renewed)?;
        let scattered = pool.scatter_set(&mut renewed, &rows);
        step.buffers.pools.put_back(renewed);
        aimed.and(scattered)
    }
}
