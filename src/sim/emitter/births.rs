//! Makes births. Newborns are staged apart and join their pool only once all their hooks have
//! succeeded.

use super::earlier;
use super::state::EmitterState;
use super::step::StepContext;
use crate::error::Result;
use crate::particles::{AttributeId, Column, Pool, RowSet};
use crate::sim::births::staging::Unstaged;
use crate::sim::controls::queue::{BirthRun, Queue};
use crate::sim::passes::executor::Executor;
use crate::sim::passes::plan::Sequence;

/// The most newborns staged at once.
const CHUNK: usize = 1 << 15;

/// What holds for all the newborns that are staged together.
#[derive(Clone, Copy)]
struct BirthMode {
    /// `emit` supplied values to some of them.
    given: bool,
    /// Each lives through the rest of the step.
    advances: bool,
}

impl EmitterState {
    /// Makes the births of `runs`. With `advances`, each then lives through the rest of the step.
    pub(in crate::sim) fn give_birth(
        &mut self,
        runs: &[BirthRun],
        queue: &Queue,
        advances: bool,
        executor: &mut Executor,
        step: &mut StepContext<'_>,
    ) -> Result<()> {
        let total: u64 = runs.iter().map(|run| run.count).sum();
        self.show_to(|_| true, true, executor, step)?;
        self.give_birth_in_chunks(Unstaged { runs, queue, done: 0 }, total, advances, executor, step)?;
        let controls = &mut executor.controls;
        controls.population = controls.population.saturating_sub(total);
        controls.set_alive(self.index, self.alive());
        Ok(())
    }

    fn give_birth_in_chunks(
        &mut self,
        mut unstaged: Unstaged<'_>,
        total: u64,
        advances: bool,
        executor: &mut Executor,
        step: &mut StepContext<'_>,
    ) -> Result<()> {
        let (mut staged, mut left) = (step.buffers.pools.take(), total);
        while left > 0 {
            if !self.selects && self.kinds.iter().all(|kind| kind.room() == 0) {
                self.skip(left);
                break;
            }
            let is_first = left == total;
            if !is_first {
                executor.deadline.check()?;
            }
            let count = left.min(CHUNK as u64);
            let ids = self.births + 1..self.births + 1 + count;
            let given = unstaged.stage(&mut staged, &self.spec.schema, ids, self.affinity.device())?;
            staged.set_all(Column::LEG_STEP, step.now.step as u32);
            let mode = BirthMode { given, advances };
            left -= count;
            self.births += count;
            let gone = self.counts.ended + self.counts.removed;
            self.sort_into_kinds(&mut staged, mode, executor, step)?;
            if is_first && left > 0 && gone == self.counts.ended + self.counts.removed {
                self.make_room_for(left, unstaged.runs)?;
            }
        }
        step.buffers.pools.put_back(staged);
        Ok(())
    }

    /// Once the first newborns have shown which columns they need, claims the memory of the rest.
    /// A large burst then copies no pool as it grows, and one that cannot fit is refused at once.
    fn make_room_for(&mut self, births: u64, runs: &[BirthRun]) -> Result<()> {
        let total: f64 = self.spec.kinds.iter().map(|kind| kind.weight).sum();
        if self.selects || total == 0.0 || runs.iter().any(|run| run.kind != 0) {
            return Ok(());
        }
        self.kinds.iter_mut().zip(&self.spec.kinds).try_for_each(|(kind, spec)| {
            let expected = (births as f64 * (spec.weight / total)) as usize;
            kind.pool.reserve(kind.pool.len() + expected.min(kind.room()))
        })
    }

    pub(in crate::sim) fn skip(&mut self, count: u64) {
        // Ids stay exact as Lua numbers however many births are turned away.
        self.births += count.min((1u64 << 52).saturating_sub(self.births));
        self.counts.skipped = self.counts.skipped.saturating_add(count);
    }

    /// Counts births that a `clear` overtook within their step.
    pub(super) fn end_unseen(&mut self, count: u64) {
        let count = count.min((1u64 << 52).saturating_sub(self.births));
        self.births += count;
        self.counts.born += count;
        self.counts.ended += count;
    }

    fn sort_into_kinds(
        &mut self,
        staged: &mut Pool,
        mode: BirthMode,
        executor: &mut Executor,
        step: &mut StepContext<'_>,
    ) -> Result<()> {
        let (count, select) = (staged.len(), Sequence::Select { given: mode.given });
        if !self.kinds[0].plan.has(select) {
            staged.truncate(self.kinds[0].room());
            self.counts.skipped = self.counts.skipped.saturating_add((count - staged.len()) as u64);
            return self.start_lives(0, staged, mode, executor, step);
        }

        self.run(0, select, staged, executor, step)?;
        RowSet::share_out(staged, Column::CHOICE, self.kinds.iter_mut().map(|kind| &mut kind.chosen))?;
        self.kinds.iter_mut().for_each(|kind| kind.chosen.truncate(kind.room()));
        let chosen: usize = self.kinds.iter().map(|kind| kind.chosen.len()).sum();
        self.counts.skipped = self.counts.skipped.saturating_add((count - chosen) as u64);
        staged.clear_columns(Column::STAGING);
        let mut chosen = step.buffers.pools.take();
        for kind in 0..self.kinds.len() {
            if !self.kinds[kind].chosen.is_empty() {
                chosen.gather_set(staged, &self.kinds[kind].chosen)?;
                self.start_lives(kind, &mut chosen, mode, executor, step)?;
            }
        }
        step.buffers.pools.put_back(chosen);
        Ok(())
    }

    /// Takes newborns of one kind through `init` and `target`.
    pub(in crate::sim) fn begin_lives(
        &mut self,
        kind: usize,
        staged: &mut Pool,
        given: bool,
        executor: &mut Executor,
        step: &mut StepContext<'_>,
    ) -> Result<()> {
        self.run(kind, Sequence::Birth { given }, staged, executor, step)?;
        staged.clear_columns(Column::STAGING);
        self.record_starts(staged)?;
        if let Some(trail) = &self.kinds[kind].trail {
            trail.begin(staged)?;
        }
        if self.kinds[kind].keeps_looks { earlier::keep(staged) } else { Ok(()) }
    }

    /// Takes newborns of one kind through those and their first advance, into their pool.
    fn start_lives(
        &mut self,
        kind: usize,
        staged: &mut Pool,
        mode: BirthMode,
        executor: &mut Executor,
        step: &mut StepContext<'_>,
    ) -> Result<()> {
        self.counts.born += staged.len() as u64;
        self.kinds[kind].pool.prefetch_rows(self.kinds[kind].pool.len());
        self.begin_lives(kind, staged, mode.given, executor, step)?;
        if self.needs.previous && !mode.advances {
            staged.copy_columns(AttributeId::POSITION.slot().value(), Column::PREVIOUS)?;
        }
        let first = if mode.advances { Sequence::FirstStep } else { Sequence::Check };
        self.run(kind, first, staged, executor, step)?;
        self.settle(kind, first, staged, executor, step)?;
        self.kinds[kind].trail.map_or(Ok(()), |trail| trail.record(staged, step.now))?;

        staged.set_all(Column::REST, 0);
        if mode.given {
            staged.set_all(Column::GIVEN_KIND, 0);
            self.spec.schema.all().iter().for_each(|attribute| staged.set_all(attribute.slot.given(), 0));
        }
        self.kinds[kind].pool.append(staged)
    }
}
