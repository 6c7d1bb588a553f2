//! The order of the emitters' work within a step: all advance, and then all give birth.

use std::ops::Range;

use super::rollback::Journal;
use crate::error::Result;
use crate::limits::Budget;
use crate::sim::births::batch::Order;
use crate::sim::clock::Now;
use crate::sim::controls::queue::{Batch, BirthRun, Queue};
use crate::sim::crowds::Crowds;
use crate::sim::crowds::memberships::Memberships;
use crate::sim::emitter::lookahead::{Upcoming, look_ahead};
use crate::sim::emitter::others::{Moment, lend};
use crate::sim::emitter::state::EmitterState;
use crate::sim::emitter::step::StepContext;
use crate::sim::passes::executor::Executor;

/// Newborns may spawn in the step of their birth, and so may theirs, to this depth.
const SPAWN_GENERATIONS: usize = 4;

/// It passes over the emitters that are in crowds, unless a hook asks one of them for births.
pub(crate) fn run(
    emitters: &mut [EmitterState],
    executor: &mut Executor,
    journal: &mut Journal,
    start: Now,
    step: &mut StepContext<'_>,
    (memberships, crowds, budget): (&mut Memberships, &mut Crowds, &Budget),
) -> Result<()> {
    let alone = || (0..memberships.by_emitter.len()).filter(|&at| memberships.by_emitter[at].is_none());
    journal.save_owed(emitters)?;
    alone().try_for_each(|at| advance(at, emitters, executor, start, step))?;
    executor.controls.drop_repeated();
    for generation in 0..SPAWN_GENERATIONS {
        if generation == 0 || !executor.controls.timed.runs.is_empty() {
            give_timed_births(generation == 0, alone(), emitters, executor, journal, step)?;
        }
    }
    for run in 0..if memberships.count > 0 { executor.controls.late.runs.len() } else { 0 } {
        let at = executor.controls.late.runs[run].emitter as usize;
        if memberships.recall(&mut emitters[at], crowds, budget) {
            advance(at, emitters, executor, start, step)?;
            give_birth(at, 0..0, true, emitters, executor, journal, step)?;
        }
    }
    give_late_births(emitters, executor, &mut journal.later, step)
}

#[inline]
fn advance(
    at: usize,
    emitters: &mut [EmitterState],
    executor: &mut Executor,
    start: Now,
    step: &mut StepContext<'_>,
) -> Result<()> {
    look_ahead(&emitters[at..], Upcoming::Advance, step.scripts);
    let (emitter, others) = lend(emitters, at, Moment::Advancing { from: start, to: step.now });
    if at % 64 == 63 {
        executor.deadline.check()?;
    }
    emitter.advance(executor, &mut step.beside(&others)).map_err(|fault| emitter.spec.place.blame(fault))
}

/// One generation of those that have a moment in the step. The first has the emitters' own births too.
fn give_timed_births(
    is_first: bool,
    alone: impl Iterator<Item = usize>,
    emitters: &mut [EmitterState],
    executor: &mut Executor,
    journal: &mut Journal,
    step: &mut StepContext<'_>,
) -> Result<()> {
    let queue = journal.queue(is_first);
    queue.clear();
    std::mem::swap(queue, &mut executor.controls.timed);
    if executor.on_device.is_some() {
        // An emitter's own births are merged with the others one by one.
        let controls = &executor.controls.emitters;
        unpack_batches(queue, emitters, |at| {
            is_first
                && !(controls[at].rate_changes.is_empty()
                    && emitters[at].schedule.is_spent(&controls[at], emitters[at].births))
        })?;
    }
    queue.runs.sort_by(|a, b| a.emitter.cmp(&b.emitter).then(b.start.rest.total_cmp(&a.start.rest)));
    let mut next = 0;
    for at in alone {
        look_ahead(&emitters[at..], Upcoming::Births, step.scripts);
        let waiting = journal.queue(is_first).runs[next..].iter();
        let asked = next..next + waiting.take_while(|run| run.emitter as usize == at).count();
        next = asked.end;
        give_birth(at, asked, is_first, emitters, executor, journal, step)?;
    }
    Ok(())
}

/// One emitter's part of a generation, in whose queue are the runs that were `asked` of it.
#[inline]
fn give_birth(
    at: usize,
    asked: Range<usize>,
    is_first: bool,
    emitters: &mut [EmitterState],
    executor: &mut Executor,
    journal: &mut Journal,
    step: &mut StepContext<'_>,
) -> Result<()> {
    let (emitter, others) = lend(emitters, at, Moment::Births(step.now));
    let mut runs = std::mem::take(&mut step.buffers.runs);
    if is_first {
        journal.save(emitter);
        let (controls, series) = (&mut executor.controls, &mut step.buffers.series);
        emitter.list_series(&mut controls.emitters[at], step.now, controls.closes_at, series);
        emitter
            .merge_series(series, asked, &mut journal.first, step.now, &mut runs, |run| controls.admit(run));
    } else {
        runs.extend_from_slice(&journal.later.runs[asked]);
    }
    if has_batch(&runs) {
        runs = vec![Batch::merge(&runs, journal.queue(is_first), Order::Time)?];
    }
    if !runs.is_empty()
        && let Err(fault) =
            emitter.give_birth(&runs, journal.queue(is_first), true, executor, &mut step.beside(&others))
    {
        journal.failed = is_first.then_some(at);
        return Err(emitter.spec.place.blame(fault));
    }
    emitter.made_initial_births = true;
    runs.clear();
    step.buffers.runs = runs;
    Ok(())
}

/// Those that hooks have asked for, which come at the step's end.
fn give_late_births(
    emitters: &mut [EmitterState],
    executor: &mut Executor,
    queue: &mut Queue,
    step: &mut StepContext<'_>,
) -> Result<()> {
    queue.clear();
    std::mem::swap(queue, &mut executor.controls.late);
    let batched =
        if executor.on_device.is_some() { unpack_batches(queue, emitters, |_| false)? } else { Vec::new() };
    // Those that waited from the last step come first. Where there are batches, the device orders by particle.
    let present = step.now.step as u32;
    queue.runs.sort_by_key(|BirthRun { emitter, asker, .. }| {
        (
            *emitter,
            asker.step == present,
            asker.emitter,
            if batched.contains(emitter) { 0 } else { asker.particle },
        )
    });
    queue.runs.chunk_by(|a, b| a.emitter == b.emitter).try_for_each(|runs| {
        let (emitter, others) = lend(emitters, runs[0].emitter as usize, Moment::Births(step.now));
        let merged = has_batch(runs).then(|| Batch::merge(runs, queue, Order::Particle)).transpose()?;
        emitter
            .give_birth(
                merged.as_ref().map_or(runs, std::slice::from_ref),
                queue,
                false,
                executor,
                &mut step.beside(&others),
            )
            .map_err(|fault| emitter.spec.place.blame(fault))
    })
}

#[inline]
fn has_batch(runs: &[BirthRun]) -> bool {
    runs.iter().any(|run| run.batch.is_some())
}

/// Reads back the batches for each emitter that is on the CPU, or that `needs_runs`, or with whose other runs they
/// cannot be merged. Gives the emitters that still have some.
fn unpack_batches(
    queue: &mut Queue,
    emitters: &[EmitterState],
    needs_runs: impl Fn(usize) -> bool,
) -> Result<Vec<u32>> {
    let mut batched =
        Vec::from_iter(queue.runs.iter().filter(|run| run.batch.is_some()).map(|run| run.emitter));
    batched.sort_unstable();
    batched.dedup();
    batched.retain(|&at| {
        let mut own = queue.runs.iter().filter(|run| run.emitter == at);
        emitters[at as usize].affinity.device().is_some()
            && !needs_runs(at as usize)
            && own.all(Batch::can_merge)
    });
    queue.unpack(|run| !batched.contains(&run.emitter)).map(|()| batched)
}
