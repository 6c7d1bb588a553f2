//! Takes an emitter's live particles through a step.

use super::earlier;
use super::state::EmitterState;
use super::step::StepContext;
use crate::error::Result;
use crate::particles::{Column, Pool};
use crate::sim::passes::machine::Machine;
use crate::sim::passes::plan::Sequence;
use crate::sim::stages::subnormals;

impl EmitterState {
    pub(in crate::sim) fn advance(
        &mut self,
        machine: &mut Machine,
        step: &mut StepContext<'_>,
    ) -> Result<()> {
        let before = self.alive();
        if let Some(most) = machine.most_blended {
            self.keep_looks(most)?;
        }
        if self.needs.queries {
            self.advance_in_lockstep(machine, step)?;
        } else {
            self.advance_kind_by_kind(machine, step)?;
        }
        for kind in &mut self.kinds {
            kind.before_births = kind.pool.len();
            kind.advance_draining(step.now);
        }
        if self.alive() != before {
            machine.controls.set_alive(self.index, self.alive());
        }
        machine.controls.snapshots.renew(self.index);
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

    fn advance_kind_by_kind(&mut self, machine: &mut Machine, step: &mut StepContext<'_>) -> Result<()> {
        for kind in 0..self.kinds.len() {
            if self.kinds[kind].pool.is_empty() {
                continue;
            }
            self.with_pool(kind, |emitter, pool| {
                emitter.begin_step(kind, pool, machine, step)?;
                let stepped = emitter.run(kind, Sequence::Step, pool, machine, step);
                stepped.inspect_err(|_| machine.due.keep_kills(pool))?;
                emitter.end_step(kind, pool, machine, step)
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
        machine: &mut Machine,
        step: &mut StepContext<'_>,
    ) -> Result<()> {
        if step.now.step.is_multiple_of(subnormals::PERIOD) {
            self.run(kind, Sequence::Flush, pool, machine, step)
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
        machine: &mut Machine,
        step: &mut StepContext<'_>,
    ) -> Result<()> {
        self.settle(kind, Sequence::Step, pool, machine, step)?;
        self.kinds[kind].trail.map_or(Ok(()), |trail| trail.record(pool, step.now))
    }
}
