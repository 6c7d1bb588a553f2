//! The ends and beginnings of legs.

use super::emitter::EmitterState;
use super::loss;
use super::machine::Machine;
use super::motion::Due;
use super::nan_report::NanReport;
use super::plan::Sequence;
use super::step::StepContext;
use crate::error::Result;
use crate::particles::{Column, Pool};

/// A pass reports its kills without storing them. After a fault they are stored, for the next step.
pub(super) fn keep_kills(pool: &mut Pool, due: &[Due]) {
    for due in due.iter().filter(|due| due.is_killed) {
        let _ = pool.set(Column::KILLED, due.row as usize, 1.0);
    }
}

/// The rows that have called `restart`.
fn restarted_rows(pool: &Pool) -> Vec<u32> {
    let rows = if pool.uses(Column::RESTARTED) { pool.len() as u32 } else { 0 };
    (0..rows).filter(|&row| pool.word(Column::RESTARTED, row as usize) != 0).collect()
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
    pub(super) fn settle(
        &mut self,
        kind: usize,
        sequence: Sequence,
        pool: &mut Pool,
        machine: &mut Machine,
        step: &mut StepContext<'_>,
    ) -> Result<()> {
        if machine.due.is_empty() {
            return Ok(());
        }
        let [mut leaving, mut ending] =
            [&mut step.buffers.leaving, &mut step.buffers.ending].map(std::mem::take);
        let due = std::mem::take(&mut machine.due);
        leaving.clear();
        leaving.extend(due.iter().map(|due| due.row));
        ending.clear();
        for &Due { row, is_lost, .. } in &due {
            if is_lost {
                self.report_loss(kind, sequence, pool, row, machine, step);
            } else {
                ending.push(row);
            }
        }
        let lost = leaving.len() - ending.len();

        if self.kinds[kind].plan.has(Sequence::Complete) && !ending.is_empty() {
            let asked = machine.controls.late.runs.len();
            let restarted = self.complete(kind, pool, &ending, &due, machine, step).inspect_err(|_| {
                // The mended script completes them all again.
                machine.controls.late.runs.truncate(asked);
                keep_kills(pool, &due);
            })?;
            let mut staying = restarted.iter().peekable();
            leaving.retain(|row| staying.next_if_eq(&row).is_none());
        }
        if self.kinds[kind].trail.is_some() {
            ending.retain(|row| leaving.binary_search(row).is_ok());
            let mut spare = step.buffers.pools.take();
            self.kinds[kind].drain(pool, &mut ending, step.now, &mut spare);
            step.buffers.pools.put_back(spare);
        }
        pool.remove(&leaving);
        if pool.uses(Column::KILLED) && (0..pool.len()).all(|row| pool.word(Column::KILLED, row) == 0) {
            pool.set_all(Column::KILLED, 0);
        }
        self.counts.ended += (leaving.len() - lost) as u64;
        self.counts.removed += lost as u64;
        (step.buffers.leaving, step.buffers.ending, machine.due) = (leaving, ending, due);
        Ok(())
    }

    #[cold]
    pub(super) fn report_loss(
        &mut self,
        kind: usize,
        sequence: Sequence,
        pool: &Pool,
        row: u32,
        machine: &mut Machine,
        step: &mut StepContext<'_>,
    ) {
        step.lost
            .get_or_insert_with(|| Box::new(NanReport::new(&self.spec, kind, pool, row as usize, step.now)));
        if !std::mem::replace(&mut self.has_lost_any, true) {
            let (_, mut context) = self.stages(kind, sequence, step);
            self.warning = Some(loss::warning(pool, row, machine, &mut context));
        }
    }

    /// Runs `complete` on copies of some rows, and returns those that it restarted. Only they are
    /// written back, and only if all goes well.
    pub(super) fn complete(
        &mut self,
        kind: usize,
        pool: &mut Pool,
        rows: &[u32],
        due: &[Due],
        machine: &mut Machine,
        step: &mut StepContext<'_>,
    ) -> Result<Vec<u32>> {
        let mut ended = step.buffers.pools.take();
        ended.gather(pool, rows)?;
        ended.set_all(Column::KILLED, 0);
        for at in due.iter().filter(|due| due.is_killed).filter_map(|due| rows.binary_search(&due.row).ok()) {
            ended.set(Column::KILLED, at, 1.0)?;
        }
        self.run(kind, Sequence::Complete, &mut ended, machine, step)?;

        let mut restarted = restarted_rows(&ended);
        if !restarted.is_empty() {
            let mut renewed = step.buffers.pools.take();
            renewed.gather(&ended, &restarted)?;
            restarted.iter_mut().for_each(|at| *at = rows[*at as usize]);
            self.run(kind, Sequence::Restart, &mut renewed, machine, step)?;
            self.run(kind, Sequence::Target, &mut renewed, machine, step)?;
            self.record_starts(&mut renewed)?;
            pool.scatter(&renewed, &restarted)?;
            step.buffers.pools.put_back(renewed);
        }
        step.buffers.pools.put_back(ended);
        Ok(restarted)
    }

    /// Begins the legs that an `each` has asked for, `rest` seconds before the step's end. Each has
    /// its new lifetime already, so it begins even if `target` fails.
    pub(super) fn restart_marked(
        &mut self,
        kind: usize,
        pool: &mut Pool,
        rest: f64,
        machine: &mut Machine,
        step: &mut StepContext<'_>,
    ) -> Result<()> {
        let rows = restarted_rows(pool);
        if rows.is_empty() {
            return Ok(());
        }
        let mut renewed = step.buffers.pools.take();
        let gathered = renewed.gather(pool, &rows);
        pool.set_all(Column::RESTARTED, 0);
        gathered?;
        renewed.set_all(Column::OVERTIME, (rest as f32).to_bits());
        self.run(kind, Sequence::Restart, &mut renewed, machine, step)?;
        let aimed = self.run(kind, Sequence::Target, &mut renewed, machine, step);
        self.record_starts(&mut renewed)?;
        let scattered = pool.scatter(&renewed, &rows);
        step.buffers.pools.put_back(renewed);
        aimed.and(scattered)
    }
}
