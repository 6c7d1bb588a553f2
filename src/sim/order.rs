//! The order of the emitters' work within a step: all advance, and then all give birth.

use super::clock::Now;
use super::controls::Clear;
use super::emitter::EmitterState;
use super::lookahead::{Upcoming, look_ahead};
use super::machine::Machine;
use super::others::{Moment, lend};
use super::queue::{BirthRun, Queue};
use super::rollback::Journal;
use super::schedule::{Series, drop_until};
use super::step::StepContext;
use crate::error::Result;

/// Newborns may spawn in the step of their birth, and so may theirs, to this depth.
const SPAWN_GENERATIONS: usize = 4;

pub(super) fn run(
    emitters: &mut [EmitterState],
    machine: &mut Machine,
    journal: &mut Journal,
    start: Now,
    step: &mut StepContext<'_>,
) -> Result<()> {
    journal.save_owed(emitters)?;
    advance(emitters, machine, start, step)?;
    machine.controls.drop_repeated();
    for generation in 0..SPAWN_GENERATIONS {
        if generation == 0 || !machine.controls.timed.runs.is_empty() {
            give_timed_births(generation == 0, emitters, machine, journal, step)?;
        }
    }
    give_late_births(emitters, machine, &mut journal.later, step)
}

fn advance(
    emitters: &mut [EmitterState],
    machine: &mut Machine,
    start: Now,
    step: &mut StepContext<'_>,
) -> Result<()> {
    for at in 0..emitters.len() {
        look_ahead(&emitters[at..], Upcoming::Advance, step.scripts);
        let (emitter, others) = lend(emitters, at, Moment::Advancing { from: start, to: step.now });
        if at % 64 == 63 {
            machine.deadline.check()?;
        }
        emitter
            .advance(machine, &mut step.beside(&others))
            .map_err(|fault| emitter.spec.place.blame(fault))?;
    }
    Ok(())
}

/// One generation of those that have a moment in the step. The first has the emitters' own births too.
fn give_timed_births(
    is_first: bool,
    emitters: &mut [EmitterState],
    machine: &mut Machine,
    journal: &mut Journal,
    step: &mut StepContext<'_>,
) -> Result<()> {
    let queue = if is_first { &mut journal.first } else { &mut journal.later };
    queue.clear();
    std::mem::swap(queue, &mut machine.controls.timed);
    queue.runs.sort_by(|a, b| a.emitter.cmp(&b.emitter).then(b.start.rest.total_cmp(&a.start.rest)));
    let (mut runs, mut next) = (std::mem::take(&mut step.buffers.runs), 0);
    for at in 0..emitters.len() {
        look_ahead(&emitters[at..], Upcoming::Births, step.scripts);
        let (emitter, others) = lend(emitters, at, Moment::Births(step.now));
        if is_first {
            journal.save(emitter);
        }
        let queue = if is_first { &mut journal.first } else { &mut journal.later };
        let asked =
            next..next + queue.runs[next..].iter().take_while(|run| run.emitter as usize == at).count();
        next = asked.end;
        runs.clear();
        if is_first {
            merge_scheduled(emitter, asked, queue, &mut runs, machine, step);
        } else {
            runs.extend_from_slice(&queue.runs[asked]);
        }
        if !runs.is_empty()
            && let Err(fault) = emitter.give_birth(&runs, queue, true, machine, &mut step.beside(&others))
        {
            journal.failed = is_first.then_some(at);
            return Err(emitter.spec.place.blame(fault));
        }
        emitter.made_initial_births = true;
    }
    step.buffers.runs = runs;
    Ok(())
}

/// Those that hooks have asked for, which come at the step's end.
fn give_late_births(
    emitters: &mut [EmitterState],
    machine: &mut Machine,
    queue: &mut Queue,
    step: &mut StepContext<'_>,
) -> Result<()> {
    queue.clear();
    std::mem::swap(queue, &mut machine.controls.late);
    // Those that waited from the last step come first.
    let present = step.now.step as u32;
    queue
        .runs
        .sort_by_key(|run| (run.emitter, run.asker.step == present, run.asker.emitter, run.asker.particle));
    queue.runs.chunk_by(|a, b| a.emitter == b.emitter).try_for_each(|runs| {
        let (emitter, others) = lend(emitters, runs[0].emitter as usize, Moment::Births(step.now));
        emitter
            .give_birth(runs, queue, false, machine, &mut step.beside(&others))
            .map_err(|fault| emitter.spec.place.blame(fault))
    })
}

/// Lists the births that were `asked` for together with the emitter's own, in order of time, so
/// that ids and `limit` do not depend on `hz`.
fn merge_scheduled(
    emitter: &mut EmitterState,
    asked: std::ops::Range<usize>,
    queue: &mut Queue,
    runs: &mut Vec<BirthRun>,
    machine: &mut Machine,
    step: &mut StepContext<'_>,
) {
    let controls = &mut machine.controls;
    let series = &mut step.buffers.series;
    series.clear();
    emitter.schedule.advance(&mut controls.emitters[emitter.index], step.now, controls.closes_at, series);
    if let Some(Clear { moment, cancelled }) = controls.emitters[emitter.index].last_clear.take() {
        let room = emitter.spec.limit.saturating_sub(emitter.births + cancelled);
        emitter.end_unseen(cancelled.saturating_add(drop_until(series, moment, step.now).min(room)));
    }
    let (mut asked, mut births) = (&queue.runs[asked], emitter.births);
    // The next to give birth is last and, of equals, the one listed first.
    series.reverse();
    series.sort_by(|a, b| a.rest().total_cmp(&b.rest()));
    // Two dense series would alternate for ever, so past a point each is taken whole.
    let mut pieces_left = 256_u32;
    while births < emitter.spec.limit
        && let [others @ .., earliest] = &mut series[..]
    {
        if let [run, later @ ..] = asked
            && f64::from(run.start.rest) > earliest.rest() + f64::from(step.now.leg_slack())
        {
            births = births.saturating_add(run.count);
            runs.push(run.clone());
            asked = later;
            continue;
        }
        let rivals =
            others.last().map(Series::rest).into_iter().chain(asked.first().map(|run| run.start.rest.into()));
        pieces_left = pieces_left.saturating_sub(1);
        let next = rivals.filter(|_| pieces_left > 0).fold(f64::NEG_INFINITY, f64::max);
        let (mut run, sweep) = earliest.take(emitter.index, next);
        if let Some(left) = series.pop().filter(|left| left.count > 0) {
            series.insert(series.partition_point(|other| other.rest() <= left.rest()), left);
        }
        run.count = run.count.min(emitter.spec.limit - births);
        run.sweep = Some(queue.sweeps.len() as u32);
        queue.sweeps.push(sweep);
        births += run.count;
        runs.extend(controls.admit(run));
    }
    runs.extend_from_slice(asked);
}
