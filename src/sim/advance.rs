//! Takes an emitter's live particles through a step.

use super::emitter::EmitterState;
use super::legs::keep_kills;
use super::machine::Machine;
use super::plan::Sequence;
use super::subnormals;
use super::turn::Turn;
use crate::error::Result;

impl EmitterState {
    pub(super) fn advance(&mut self, machine: &mut Machine, turn: &mut Turn<'_>) -> Result<()> {
        let before = self.alive();
        for kind in 0..self.kinds.len() {
            if self.kinds[kind].pool.is_empty() {
                continue;
            }
            self.with_pool(kind, |emitter, pool| {
                if turn.now.step.is_multiple_of(subnormals::PERIOD) {
                    emitter.run(kind, Sequence::Flush, pool, machine, turn)?;
                }
                let stepped = emitter.run(kind, Sequence::Step, pool, machine, turn);
                stepped.inspect_err(|_| keep_kills(pool, &machine.due))?;
                emitter.settle(kind, Sequence::Step, pool, machine, turn)?;
                emitter.kinds[kind].trail.map_or(Ok(()), |trail| trail.record(pool, turn.now))
            })?;
        }
        if self.alive() != before {
            machine.controls.set_alive(self.index, self.alive());
        }
        Ok(())
    }
}
