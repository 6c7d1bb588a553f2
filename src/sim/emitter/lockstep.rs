//! Advances an emitter whose script has queries. An entry sees all kinds as the earlier entries left
//! them, so the kinds go through the step together, and a snapshot is taken before each entry that looks.

use super::state::EmitterState;
use super::step::StepContext;
use crate::effect::{Body, Entry, Hook, Spawn, SpawnValues};
use crate::error::Result;
use crate::kernel::Resource;
use crate::neighbours::order_by_place;
use crate::sim::passes::due::Dues;
use crate::sim::passes::executor::Executor;
use crate::sim::passes::plan::{Sequence, Stage};
use crate::sim::passes::sequence;

/// A pool that searches or is searched is put in order of place this often, if it has this many particles.
/// Searches that follow each other then read the same memory.
const ORDER_EVERY: u64 = 16;
const WORTH_ORDERING: usize = 4096;

#[derive(Clone, Copy, PartialEq)]
enum Looks {
    No,
    Yes,
    /// It is interpreted, and may also change what later entries do.
    Unknown,
}

/// How far a kind has got through the stages of a step.
#[derive(Default)]
struct Progress {
    stages: usize,
    due: Dues,
}

/// Orders the entries of a step among all kinds.
fn rank(entry: &Entry, at: usize) -> (bool, Option<usize>, usize) {
    (entry.hook == Hook::Process, entry.kind, at)
}

impl EmitterState {
    /// Whether an entry may look at its own emitter.
    fn looks(&self, entry: &Entry, executor: &Executor, step: &mut StepContext<'_>) -> Looks {
        let function = match entry.body {
            Body::Function(function) => function,
            Body::Spawn(Spawn { values: SpawnValues::Entry(at), .. }) => {
                return self.looks(&self.spec.entries[at], executor, step);
            }
            _ => return Looks::No,
        };
        let Some((code, inputs)) = step.scripts.compiled(function, step.now.step, &executor.controls) else {
            return Looks::Unknown;
        };
        let is_own = |resource: &Resource| matches!(resource, Resource::Request(request) if request.emitter.is_none_or(|at| at == self.index));
        if code.speculates || inputs.resources.iter().any(is_own) { Looks::Yes } else { Looks::No }
    }

    /// Completes its snapshot, if an entry of one of those hooks may look at it.
    #[inline]
    pub(super) fn show_to(
        &self,
        hooks: impl Fn(Hook) -> bool,
        without_births: bool,
        executor: &mut Executor,
        step: &mut StepContext<'_>,
    ) -> Result<()> {
        let mut entries = self.spec.entries.iter().filter(|entry| hooks(entry.hook));
        if self.needs.queries && entries.any(|entry| self.looks(entry, executor, step) != Looks::No) {
            executor.controls.snapshots.complete(self.index, &self.original(step.now, without_births))?;
        }
        Ok(())
    }

    pub(super) fn advance_in_lockstep(
        &mut self,
        executor: &mut Executor,
        step: &mut StepContext<'_>,
    ) -> Result<()> {
        executor.controls.snapshots.renew(self.index);
        if step.now.step >= self.order_due && executor.controls.snapshots.take_searching(self.index) {
            self.order_due = step.now.step + ORDER_EVERY;
            // A device gains too little by it, but the ids of a `spawn`'s children follow their parents' rows.
            let has_spawn = self.spec.entries.iter().any(|entry| matches!(entry.body, Body::Spawn(_)));
            let pools = self.kinds.iter_mut().map(|kind| &mut kind.pool);
            pools
                .filter(|pool| pool.len() >= WORTH_ORDERING && (has_spawn || pool.device().is_none()))
                .for_each(|pool| pool.reorder(&order_by_place(pool)));
        }
        let spec = self.spec.clone();
        let is_run = |entry: &Entry| {
            matches!(entry.hook, Hook::Ease | Hook::Process)
                && entry.kind.is_none_or(|kind| !self.kinds[kind].pool.is_empty())
        };
        let mut entries: Vec<_> =
            spec.entries.iter().enumerate().filter(|(_, entry)| is_run(entry)).collect();
        entries.sort_by_key(|&(at, entry)| rank(entry, at));

        let mut progress: Vec<Progress> = self.kinds.iter().map(|_| Progress::default()).collect();
        let mut looked = Looks::No;
        for (at, entry) in entries {
            // Kinds take turns at every entry, so that their order is the same in both modes.
            if self.kinds.len() > 1
                || looked == Looks::Unknown
                || self.looks(entry, executor, step) != Looks::No
            {
                self.catch_up(
                    &mut progress,
                    |other, index| rank(other, index) >= rank(entry, at),
                    executor,
                    step,
                )?;
                looked = self.looks(entry, executor, step);
                if looked != Looks::No {
                    executor.controls.snapshots.renew(self.index);
                    executor.controls.snapshots.complete(self.index, &self.original(step.now, false))?;
                }
            }
        }
        self.catch_up(&mut progress, |_, _| false, executor, step)?;

        if progress.iter().any(|kind| !kind.due.is_empty())
            && spec.entries.iter().any(|entry| entry.hook == Hook::Complete)
        {
            executor.controls.snapshots.renew(self.index);
            self.show_to(|hook| matches!(hook, Hook::Complete | Hook::Target), false, executor, step)?;
        }
        for (kind, Progress { due, .. }) in
            progress.into_iter().enumerate().filter(|(_, kind)| kind.stages > 0)
        {
            executor.due = due;
            self.with_pool(kind, |emitter, pool| emitter.end_step(kind, pool, executor, step))?;
        }
        Ok(())
    }

    /// Takes each kind on to the first entry that it `stops` at, or else through the step.
    fn catch_up(
        &mut self,
        progress: &mut [Progress],
        stops: impl Fn(&Entry, usize) -> bool,
        executor: &mut Executor,
        step: &mut StepContext<'_>,
    ) -> Result<()> {
        for (kind, progress) in progress.iter_mut().enumerate() {
            self.with_pool(kind, |emitter, pool| {
                if pool.is_empty() {
                    return Ok(());
                } else if progress.stages == 0 {
                    emitter.begin_step(kind, pool, executor, step)?;
                }
                let (stages, mut context) = emitter.stages(kind, Sequence::Step, step);
                let (stages, entries) = (&mut stages[progress.stages..], &context.spec.entries);
                let is_stop = |stage: Stage| matches!(stage, Stage::Entry(at) if stops(&entries[at as usize], at as usize));
                let count = stages.iter().take_while(|planned| !is_stop(planned.stage)).count();
                let ran = sequence::run(executor, &mut stages[..count], pool, &mut context);
                executor.due.keep_kills(pool);
                progress.stages += count;
                // Only the last stage finds any.
                std::mem::swap(&mut progress.due, &mut executor.due);
                ran
            })?;
        }
        Ok(())
    }
}
