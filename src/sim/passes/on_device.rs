//! Runs a linked pass on the graphics device. What it reports stays there. The CPU takes the particles that it leaves,
//! so every error, `print` and long loop is handled as it is without a device.

use super::bind::Functions;
use super::context::PassContext;
use super::due::DueRows;
use super::executor::{Executor, function_of};
use super::key::Work;
use super::link::Tag;
use super::linked::LinkedPass;
use super::plan::{PlannedStage, Stage};
use super::profile::Stopwatch;
use crate::effect::Place;
use crate::error::Result;
use crate::kernel::Rows;
use crate::kernel::wgsl::{Cause, Handed, MAX_TURNS, PassJob, Records};
use crate::particles::{Pool, RowSet};
use crate::sim::controls::queue::Batch;
use crate::sim::scripts::EmitSite;

/// The line behind a tag or, with none, the first function of the pass that has code for which `suspect` holds.
fn place_of(
    tag: Option<u32>,
    (linked, stages): (&LinkedPass, &[PlannedStage]),
    context: &PassContext<'_>,
    is_own_tag: bool,
) -> Place {
    let entry = |stage: &PlannedStage| {
        if let Stage::Entry(at) = stage.stage { Some(&context.spec.entries[at as usize].place) } else { None }
    };
    let tagged = tag.map(Tag::unpack).and_then(|Tag { stage, own }| {
        let exact = function_of(&stages[stage], context)
            .filter(|_| is_own_tag)
            .and_then(|function| context.scripts.place_of(function, own));
        exact.or_else(|| entry(&stages[stage]).cloned())
    });
    let size = |at: &usize| match &linked.key.stages[*at].work {
        Work::Entry { code, .. } => (code.0.program.searches(), code.0.program.size()),
        _ => (false, 0),
    };
    let likeliest = || (0..stages.len()).max_by_key(size).and_then(|at| entry(&stages[at])).cloned();
    tagged.or_else(likeliest).unwrap_or_else(|| context.spec.place.clone())
}

impl Executor {
    /// As `run_fused`. It is `None` if the CPU is to run the pass instead, and the pool is then as it was.
    pub(super) fn run_on_device(
        &mut self,
        stages: &mut [PlannedStage],
        pool: &mut Pool,
        context: &mut PassContext<'_>,
    ) -> Result<Option<usize>> {
        context.bound_for = context.affinity.device().cloned();
        let bound =
            self.binder.bind(stages, pool, context, &mut self.controls, Functions::Compiled, &self.deadline);
        context.bound_for = None;
        let Some(linked) = bound? else {
            if let Stage::Entry(at) = stages[0].stage {
                context.affinity.make_way_for(&context.spec.entries[at as usize], context.now.step);
            }
            return Ok(None);
        };
        let stages = &mut stages[..linked.key.stages.len()];
        stages[0].linked = Some(linked.clone());
        let has_run = linked.executable.is_none() || self.dispatch(&linked, stages, pool, context)?;
        Ok(has_run.then_some(stages.len()))
    }

    fn dispatch(
        &mut self,
        linked: &LinkedPass,
        stages: &mut [PlannedStage],
        pool: &mut Pool,
        context: &mut PassContext<'_>,
    ) -> Result<bool> {
        let runner = self.on_device.as_mut().expect("an emitter has only the executor's device");
        let stopwatch = Stopwatch::start(pool.len());
        let mut backup = Pool::default();
        if let Some(columns) = &linked.to_back_up {
            pool.send(&runner.device)?;
            backup.back_up(pool, columns)?;
        }
        let ran = match linked.for_device() {
            Ok(pass) => {
                let tables = (&mut context.affinity.tables, context.scripts.heap_revision());
                runner.run(
                    pass,
                    PassJob { pool, inputs: &self.binder.inputs, deadline: &self.deadline, tables },
                )?
            }
            Err(unwritable) => Err(unwritable.clone().into()),
        };
        if self.is_profiling {
            runner.device.wait();
        }
        stopwatch.charge_pass(&linked.key, stages, context);
        let mut handed = match ran {
            Ok(handed) => handed,
            Err(unfit) => {
                let place = place_of(None, (linked, stages), context, false);
                context.affinity.leave(format!("a hook cannot be a shader: {unfit}"), &place);
                return Ok(false);
            }
        };
        let left = handed.left.take();
        if let Some((cause, _)) = left {
            note_cause(cause, (linked, stages), context);
            // Whether the program has proved stale is for the CPU to find.
            if let Some(columns) = &linked.to_back_up {
                return pool.copy_from(&backup, columns).map(|()| false);
            }
        }
        self.controls.grids.collect_there(context.emitter, std::mem::take(&mut handed.deposits));
        if left.is_none() {
            self.keep_there(linked, &mut handed, pool, context)?;
        }
        let mut outcome = std::mem::take(&mut self.outcome);
        handed.read_into(&mut outcome);
        let emits = self.read_reports(linked, &outcome);
        let queued = self.queue(&emits, pool, context);
        self.outcome = outcome;
        queued?;
        if let Some((_, rows)) = left {
            self.deadline
                .check()
                .map_err(|fault| place_of(None, (linked, stages), context, false).blame(fault))?;
            self.run_pass(stages, pool, Rows::Listed(&rows), context, Functions::Compiled)?;
        }
        Ok(true)
    }

    /// Takes out of `handed` all that need not be read back.
    fn keep_there(
        &mut self,
        linked: &LinkedPass,
        handed: &mut Handed,
        pool: &Pool,
        context: &PassContext<'_>,
    ) -> Result<()> {
        for (_, lists) in handed.flags.drain(..).filter(|(_, lists)| lists[0].is_some()) {
            let [all, killed, lost] =
                [0, 1, 2].map(|at| lists[at].clone().map_or_else(RowSet::default, RowSet::from));
            self.due.there = Some(Box::new(DueRows { all, killed, lost }));
        }
        let site_of = |records: &Records| {
            let Tag { stage, own } = Tag::unpack(records.tag);
            if let Work::Entry { code, .. } = &linked.key.stages[stage].work {
                Some(&code.0.emits[own as usize])
            } else {
                None
            }
        };
        self.spawned_there.extend(handed.reports.extract_if(.., |records| site_of(records).is_none()));
        if let Some(values) = &mut self.values_there {
            let spawned =
                handed.reports.extract_if(.., |records| site_of(records).is_some_and(|site| site.spawned));
            values.extend(spawned.filter_map(|records| Some((site_of(&records)?.clone(), records))));
        }
        let sites: Vec<&EmitSite> = handed.reports.iter().filter_map(site_of).collect();
        if let Some(runs) =
            Batch::of_emits(&sites, &mut handed.reports, (pool, context.emitter), &self.controls)?
        {
            handed.reports.clear();
            runs.into_iter().try_for_each(|run| self.controls.queue_late(run, &[]))?;
        }
        Ok(())
    }
}

fn note_cause(cause: Cause, pass: (&LinkedPass, &[PlannedStage]), context: &mut PassContext<'_>) {
    let (reason, place) = match cause {
        Cause::Deadline => return,
        Cause::Bailout(tag) => {
            let place = place_of(Some(tag), pass, context, true);
            return context.affinity.note_bailout(context.now.step, &place);
        }
        Cause::Loop(tag) => (
            format!("a particle's loops took more than {MAX_TURNS} turns in a step"),
            place_of(Some(tag), pass, context, true),
        ),
        Cause::Search => (
            format!("a particle's searches and loops took more than {MAX_TURNS} turns in a step"),
            place_of(None, pass, context, false),
        ),
        Cause::Overflow(tag) => (
            "a loop emits, or adds to a grid, more often than a particle has room for".to_owned(),
            place_of(tag, pass, context, false),
        ),
    };
    context.affinity.leave(reason, &place);
}
