//! The order of the emitters' work within a step: all advance, and then all give birth.

use std::ops::Range;

use super::clock::Now;
use super::crowds::Crowds;
use super::emitter::EmitterState;
use super::lookahead::{Upcoming, look_ahead};
use super::machine::Machine;
use super::others::{Moment, lend};
use super::queue::Queue;
use super::rollback::Journal;
use super::seating::Seating;
use super::step::StepContext;
use crate::error::Result;
use crate::limits::Budget;

/// Newborns may spawn in the step of their birth, and so may theirs, to this depth.
const SPAWN_GENERATIONS: usize = 4;

/// It passes over the emitters that are in crowds, unless a hook asks one of them for births.
pub(super) fn run(
    emitters: &mut [EmitterState],
    machine: &mut Machine,
    journal: &mut Journal,
    start: Now,
    step: &mut StepContext<'_>,
    (seating, crowds, budget): (&mut Seating, &mut Crowds, &Budget),
) -> Result<()> {
    let alone = || (0..seating.seats.len()).filter(|&at| seating.seats[at].is_none());
    journal.save_owed(emitters)?;
    alone().try_for_each(|at| advance(at, emitters, machine, start, step))?;
    machine.controls.drop_repeated();
    for generation in 0..SPAWN_GENERATIONS {
        if generation == 0 || !machine.controls.timed.runs.is_empty() {
            give_timed_births(generation == 0, alone(), emitters, machine, journal, step)?;
        }
    }
    for run in 0..if seating.seated > 0 { machine.controls.late.runs.len() } else { 0 } {
        let at = machine.controls.late.runs[run].emitter as usize;
        if seating.recall(&mut emitters[at], crowds, budget) {
            advance(at, emitters, machine, start, step)?;
            give_birth(at, 0..0, true, emitters, machine, journal, step)?;
        }
    }
    give_late_births(emitters, machine, &mut journal.later, step)
}

#[inline]
fn advance(
    at: usize,
    emitters: &mut [EmitterState],
    machine: &mut Machine,
    start: Now,
    step: &mut StepContext<'_>,
) -> Result<()> {
    look_ahead(&emitters[at..], Upcoming::Advance, step.scripts);
    let (emitter, others) = lend(emitters, at, Moment::Advancing { from: start, to: step.now });
    if at % 64 == 63 {
        machine.deadline.check()?;
    }
    emitter.advance(machine, &mut step.beside(&others)).map_err(|fault| emitter.spec.place.blame(fault))
}

/// One generation of those that have a moment in the step. The first has the emitters' own births too.
fn give_timed_births(
    is_first: bool,
    alone: impl Iterator<Item = usize>,
    emitters: &mut [EmitterState],
    machine: &mut Machine,
    journal: &mut Journal,
    step: &mut StepContext<'_>,
) -> Result<()> {
    let queue = journal.queue(is_first);
    queue.clear();
    std::mem::swap(queue, &mut machine.controls.timed);
    queue.runs.sort_by(|a, b| a.emitter.cmp(&b.emitter).then(b.start.rest.total_cmp(&a.start.rest)));
    let mut next = 0;
    for at in alone {
        look_ahead(&emitters[at..], Upcoming::Births, step.scripts);
        let waiting = journal.queue(is_first).runs[next..].iter();
        let asked = next..next + waiting.take_while(|run| run.emitter as usize == at).count();
        next = asked.end;
        give_birth(at, asked, is_first, emitters, machine, journal, step)?;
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
    machine: &mut Machine,
    journal: &mut Journal,
    step: &mut StepContext<'_>,
) -> Result<()> {
    let (emitter, others) = lend(emitters, at, Moment::Births(step.now));
    let mut runs = std::mem::take(&mut step.buffers.runs);
    runs.clear();
    if is_first {
        journal.save(emitter);
        let (controls, series) = (&mut machine.controls, &mut step.buffers.series);
        emitter.list_series(&mut controls.emitters[at], step.now, controls.closes_at, series);
        emitter
            .merge_series(series, asked, &mut journal.first, step.now, &mut runs, |run| controls.admit(run));
    } else {
        runs.extend_from_slice(&journal.later.runs[asked]);
    }
    if !runs.is_empty()
        && let Err(fault) =
            emitter.give_birth(&runs, journal.queue(is_first), true, machine, &mut step.beside(&others))
    {
        journal.failed = is_first.then_some(at);
        return Err(emitter.spec.place.blame(fault));
    }
    emitter.made_initial_births = true;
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
