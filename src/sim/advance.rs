//! Takes an emitter's live particles through a step.

use super::emitter::EmitterState;
use super::legs::keep_kills;
use super::machine::Machine;
use super::plan::Sequence;
use super::step::StepContext;
use super::subnormals;
use crate::error::Result;

impl EmitterState {
    pub(super) fn advance(&mut self, machine: &mut Machine, step: &mut StepContext<'_>) -> Result<()> {
        let before = self.alive();
        for kind in 0..self.kinds.len() {
            if self.kinds[kind].pool.is_empty() {
                continue;
            }
            self.with_pool(kind, |emitter, pool| {
                if step.now.step.is_multiple_of(subnormals::PERIOD) {
                    emitter.run(kind, Sequence::Flush, pool, machine, step)?;
                }
                let stepped = emitter.run(kind, Sequence::Step, pool, machine, step);
                stepped.inspect_err(|_| keep_kills(pool, &machine.due))?;
                emitter.settle(kind, Sequence::Step, pool, machine, step)?;
                emitter.kinds[kind].trail.map_or(Ok(()), |trail| trail.record(pool, step.now))
            })?;
        }
        if self.alive() != before {
            machine.controls.set_alive(self.index, self.alive());
        }
        Ok(())
    }
}
