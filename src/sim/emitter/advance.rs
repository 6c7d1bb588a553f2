//! Takes an emitter's live particles through a step.

use super::earlier;
use super::state::EmitterState;
use super::step::StepContext;
use crate::error::Result;
use crate::particles::{Column, Pool};
use crate::sim::passes::executor::Executor;
use crate::sim::passes::plan::Sequence;
use crate::sim::stages::subnormals;

impl EmitterState {
    pub(in crate::sim) fn advance(
        &mut self,
        executor: &mut Executor,
        step: &mut StepContext<'_>,
    ) -> Result<()> {
        let before = self.alive();
        if let Some(most) = executor.most_blended {
            self.keep_looks(most)?;
        }
        if self.needs.queries {
            self.advance_in_lockstep(executor, step)?;
        } else {
            self.advance_kind_by_kind(executor, step)?;
        }
        for kind in &mut self.kinds {
            kind.before_births = kind.pool.len();
            kind.advance_draining(step.now);
        }
        if self.alive() != before {
            executor.controls.set_alive(self.index, self.alive());
        }
        executor.controls.snapshots.renew(self.index);
        Ok(())
    }

    pub(in crate::sim) fn keep_looks(&mut self, most: usize) -> Result<()> {
        for kind in &mut self.kinds {
            kind.keeps_looks = kind.pool.len() <= most;
            if kind.keeps_looks {
                earlier::keep(&mut kind.pool)?;
            } else {
                kind.pool.clear_columns(Column::EARLIER);
            }
        }
        Ok(())
    }

    fn advance_kind_by_kind(&mut self, executor: &mut Executor, step: &mut StepContext<'_>) -> Result<()> {
        for kind in 0..self.kinds.len() {
            if self.kinds[kind].pool.is_empty() {
                continue;
            }
            self.with_pool(kind, |emitter, pool| {
                emitter.begin_step(kind, pool, executor, step)?;
                let stepped = emitter.run(kind, Sequence::Step, pool, executor, step);
                stepped.inspect_err(|_| executor.due.keep_kills(pool))?;
                emitter.end_step(kind, pool, executor, step)
            })?;
        }
        Ok(())
    }

    /// What comes before the stages of a step.
    #[inline]
    pub(in crate::sim) fn begin_step(
        &mut self,
        kind: usize,
        pool: &mut Pool,
        executor: &mut Executor,
        step: &mut StepContext<'_>,
    ) -> Result<()> {
        if step.now.step.is_multiple_of(subnormals::PERIOD) {
            self.run(kind, Sequence::Flush, pool, executor, step)
        } else {
            Ok(())
        }
    }

    /// What comes after them.
    #[inline]
    pub(in crate::sim) fn end_step(
        &mut self,
        kind: usize,
        pool: &mut Pool,
        executor: &mut Executor,
        step: &mut StepContext<'_>,
    ) -> Result<()> {
        self.settle(kind, Sequence::Step, pool, executor, step)?;
        self.kinds[kind].trail.map_or(Ok(()), |trail| trail.record(pool, step.now))
    }
}
