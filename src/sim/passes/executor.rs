//! Runs a linked pass and reads its reports. The interpreter takes the particles that bail out, and the
//! entries that are not compiled. Either way, `emit`s are queued entry by entry and row by row.

use std::sync::Arc;

use super::bind::{Binder, Functions};
use super::context::{Life, PassContext};
use super::due::{Due, Dues};
use super::key::Work;
use super::link::Tag;
use super::linked::LinkedPass;
use super::owners::Owners;
use super::plan::{PlannedStage, Stage};
use super::profile::Stopwatch;
use crate::effect::{Body, EmitterSpec, Field, ScriptId};
use crate::error::Result;
use crate::kernel::wgsl::{PassRunner, Records};
use crate::kernel::{Inputs, Job, Outcome, Report, Rows, Runner};
use crate::limits::{Budget, Deadline};
use crate::options::Options;
use crate::particles::{Column, Pool};
use crate::sim::clock::Clock;
use crate::sim::controls::initial::InitialBirths;
use crate::sim::controls::state::{Controls, Origin};
use crate::sim::scripts::{Call, EmitSite};
use crate::sim::stages::spawn::SpawnReport;

/// A pass that is undone this many times in a row is interpreted.
const MAX_RETRIES: usize = 2;

pub(crate) struct Executor {
    pub binder: Binder,
    pub outcome: Outcome,
    fields: Vec<Field>,
    /// What `Finish` and `spawn` have reported, in no set order.
    pub due: Dues,
    pub spawned: Vec<SpawnReport>,
    /// The effect's graphics device, with the reports of `spawn` that are there and, while they are wanted, those of
    /// its `values`.
    pub on_device: Option<PassRunner>,
    pub spawned_there: Vec<Records>,
    pub values_there: Option<Vec<(EmitSite, Records)>>,
    /// Every pass is timed, and the device is waited for.
    pub is_profiling: bool,
    pub deadline: Deadline,
    pub controls: Controls,
    /// The largest pool that keeps how its particles looked before the step, if any does.
    pub most_blended: Option<usize>,
    /// Its pools are shared by these.
    pub owners: Option<Owners>,
    owner_values: Vec<f64>,
}

/// A call of `emit` that a program reported.
pub(crate) struct Emit<'a> {
    stage: usize,
    row: usize,
    site: &'a EmitSite,
    words: &'a [f32],
}

#[derive(PartialEq)]
pub(crate) enum Ran {
    Done,
    /// A program proved stale, and the pool is as it was.
    Undone,
}

/// The script's function that a stage runs.
pub(super) fn function_of(stage: &PlannedStage, context: &PassContext<'_>) -> Option<ScriptId> {
    let Stage::Entry(at) = stage.stage else { return None };
    if let Body::Function(function) = context.spec.entries[at as usize].body { Some(function) } else { None }
}

impl Executor {
    /// With controls for those emitters.
    pub fn new(
        options: &Options,
        specs: &[Arc<EmitterSpec>],
        budget: &Budget,
        deadline: Deadline,
    ) -> Executor {
        let births = InitialBirths::new(&options.limits, budget);
        let controls = Controls::new(specs, births, Clock::new(1.0, 0.0).now(), budget);
        Executor {
            binder: Binder { inputs: Inputs::default(), backend: Box::new(Runner::new(options)) },
            most_blended: options.keep_previous.then_some(options.most_blended),
            outcome: Outcome::default(),
            fields: Vec::new(),
            due: Dues::default(),
            on_device: None,
            spawned_there: Vec::new(),
            values_there: None,
            is_profiling: false,
            spawned: Vec::new(),
            deadline,
            controls,
            owners: None,
            owner_values: Vec::new(),
        }
    }

    pub fn why_no_machine_code(&self) -> Option<&'static str> {
        self.binder.backend.why_no_machine_code()
    }

    /// Runs the leading stages that are programs as one pass, and says how many there were.
    pub fn run_fused(
        &mut self,
        stages: &mut [PlannedStage],
        pool: &mut Pool,
        context: &mut PassContext<'_>,
    ) -> Result<usize> {
        if context.affinity.device().is_some()
            && let Some(count) = self.run_on_device(stages, pool, context)?
        {
            return Ok(count);
        }
        pool.bring_home();
        for _ in 0..MAX_RETRIES {
            if let (count, Ran::Done) =
                self.run_pass(stages, pool, Rows::All, context, Functions::Compiled)?
            {
                return Ok(count);
            }
        }
        Ok(self.run_pass(stages, pool, Rows::All, context, Functions::Interpreted)?.0)
    }

    /// Runs an entry's program for its stores alone: nothing is emitted, and no Lua takes over from it.
    pub fn rehearse(&mut self, entry: u32, pool: &mut Pool, context: &mut PassContext<'_>) -> Result<()> {
        let stages = &mut [PlannedStage::new(Stage::Entry(entry))];
        let linked = self.binder.bind(
            stages,
            pool,
            context,
            &mut self.controls,
            Functions::Compiled,
            &self.deadline,
        )?;
        let Some(executable) = linked.as_ref().and_then(|linked| linked.executable.as_ref()) else {
            return Ok(());
        };
        let job = Job { pool, rows: Rows::All, inputs: &self.binder.inputs, deadline: &self.deadline };
        self.binder.backend.run(executable, job, &mut self.outcome)
    }

    pub(super) fn run_pass(
        &mut self,
        stages: &mut [PlannedStage],
        pool: &mut Pool,
        rows: Rows<'_>,
        context: &mut PassContext<'_>,
        functions: Functions,
    ) -> Result<(usize, Ran)> {
        let Some(linked) =
            self.binder.bind(stages, pool, context, &mut self.controls, functions, &self.deadline)?
        else {
            return Ok((0, Ran::Done));
        };
        let (count, mut outcome) = (linked.key.stages.len(), std::mem::take(&mut self.outcome));
        let ran = self.run_linked(&linked, &mut stages[..count], pool, rows, context, &mut outcome);
        (stages[0].linked, self.outcome) = (Some(linked), outcome);
        Ok((count, ran?))
    }

    fn run_linked(
        &mut self,
        linked: &LinkedPass,
        stages: &mut [PlannedStage],
        pool: &mut Pool,
        rows: Rows<'_>,
        context: &mut PassContext<'_>,
        outcome: &mut Outcome,
    ) -> Result<Ran> {
        let Some(executable) = &linked.executable else { return Ok(Ran::Done) };
        let stopwatch = Stopwatch::start_if_timed(pool.len(), context).filter(|_| matches!(rows, Rows::All));
        if self.owners.is_some() {
            let ran = self.run_for_owners(linked, stages, pool, context, outcome);
            stopwatch.into_iter().for_each(|stopwatch| stopwatch.charge_pass(&linked.key, stages, context));
            return ran.map(|()| Ran::Done);
        }
        let mut backup = linked.to_back_up.as_ref().map(|columns| (context.spare_pools.take(), columns));
        if let Some((backup, columns)) = &mut backup {
            backup.back_up(pool, columns)?;
        }
        let job = Job { pool, rows, inputs: &self.binder.inputs, deadline: &self.deadline };
        let ran = self.binder.backend.run(executable, job, outcome);
        if let Some(stopwatch) = stopwatch {
            stopwatch.charge_pass(&linked.key, stages, context);
        }
        let has_bailouts = outcome.bailouts().next().is_some();
        let stale = has_bailouts && report_bailouts(outcome, stages, pool.len(), context);
        if let Some((backup, columns)) = backup {
            let undone = (stale && ran.is_ok()).then(|| pool.copy_from(&backup, columns));
            context.spare_pools.put_back(backup);
            if let Some(undone) = undone {
                return undone.map(|()| Ran::Undone);
            }
        }

        self.controls.grids.collect(context.emitter, outcome);
        let emits = self.read_reports(linked, outcome);
        if let Err(fault) = ran {
            let place = outcome
                .overran()
                .map(Tag::unpack)
                .and_then(|tag| context.scripts.place_of(function_of(&stages[tag.stage], context)?, tag.own));
            self.queue(&emits, pool, context)?;
            return Err(place.iter().fold(fault, |fault, place| place.blame(fault)));
        } else if has_bailouts {
            let rows: Vec<u32> = outcome.bailouts().map(|bailout| bailout.row).collect();
            self.run_again(stages, pool, &rows, &emits, context)?;
        } else {
            self.queue(&emits, pool, context)?;
        }
        Ok(Ran::Done)
    }

    /// Runs a pass on a shared pool: for all its owners at once or, where that could round otherwise, for each in turn.
    fn run_for_owners(
        &mut self,
        linked: &LinkedPass,
        stages: &[PlannedStage],
        pool: &mut Pool,
        context: &PassContext<'_>,
        outcome: &mut Outcome,
    ) -> Result<()> {
        let Executor { binder: Binder { inputs, backend }, owners, owner_values, deadline, due, .. } = self;
        let (Some(owners), Some(executable), pass) = (&*owners, &linked.executable, (&linked.key, stages))
        else {
            return Ok(());
        };
        let varying =
            Vec::from_iter(linked.inputs.iter().copied().filter(|&at| owners.varies(at, pass.0, stages)));
        let shared = linked.shared(&varying, inputs.resources.len(), &**backend);
        let mut run = |executable, pool: &mut Pool, rows, inputs: &Inputs| {
            backend.run(executable, Job { pool, rows, inputs, deadline }, outcome)?;
            due.list.extend(outcome.reports().map(|report| Due::read(report.row, report.words)));
            Ok(())
        };
        if let Some((spread, executable)) = &*shared {
            let read = |at, values: &mut [f64]| owners.read(at, pass, context, 0, values);
            spread.add_tables(inputs, owners.count(), owner_values, read);
            return run(executable, pool, Rows::All, inputs);
        }
        let owned = (0..pool.len() as u32).map(|row| (pool.word(Column::OWNER, row as usize), row));
        let (of_row, rows): (Vec<u32>, Vec<u32>) = owned.filter(|&(owner, _)| owner != 0).unzip();
        let mut rest = &rows[..];
        of_row.chunk_by(|a, b| a == b).try_for_each(|own| {
            for &at in &varying {
                owners.read(
                    at,
                    pass,
                    context,
                    own[0] as usize,
                    &mut inputs.numbers[at as usize..=at as usize],
                );
            }
            run(executable, pool, Rows::Listed(rest.split_off(..own.len()).unwrap_or_default()), inputs)
        })
    }

    /// Runs the stages on the rows that bailed out, with every function in the interpreter. `emits` are those
    /// of the other rows.
    fn run_again(
        &mut self,
        stages: &mut [PlannedStage],
        pool: &mut Pool,
        rows: &[u32],
        mut emits: &[Emit<'_>],
        context: &mut PassContext<'_>,
    ) -> Result<()> {
        let mut at = 0;
        while at < stages.len() {
            let (fused, _) =
                self.run_pass(&mut stages[at..], pool, Rows::Listed(rows), context, Functions::Interpreted)?;
            let mut waiting = rows;
            while let (0, Stage::Entry(entry), &[first, ..]) = (fused, stages[at].stage, waiting) {
                let is_before = |emit: &Emit<'_>, row: u32| (emit.stage, emit.row) < (at, row as usize);
                let earlier = emits.partition_point(|emit| is_before(emit, first));
                self.queue(emits.split_off(..earlier).unwrap_or_default(), pool, context)?;
                let together =
                    waiting.partition_point(|&row| !emits.first().is_some_and(|emit| is_before(emit, row)));
                self.run_alone(
                    entry,
                    pool,
                    Rows::Listed(waiting.split_off(..together).unwrap_or_default()),
                    context,
                )?;
            }
            at += fused.max(1);
        }
        self.queue(emits, pool, context)
    }

    /// Takes in what the built-in stages reported, and gives the rest in the interpreter's order.
    pub(super) fn read_reports<'a>(&mut self, linked: &'a LinkedPass, outcome: &'a Outcome) -> Vec<Emit<'a>> {
        let mut emits = Vec::new();
        for Report { tag, row, words } in outcome.reports() {
            let Tag { stage, own } = Tag::unpack(tag);
            match &linked.key.stages[stage].work {
                Work::Finish { .. } => self.due.list.push(Due::read(row, words)),
                Work::Spawn(_) => self.spawned.push(SpawnReport::read(own, row, words)),
                Work::Entry { code, .. } => {
                    emits.push(Emit { stage, row, site: &code.0.emits[own as usize], words })
                }
                _ => {}
            }
        }
        emits.sort_by_key(|emit| (emit.stage, emit.row));
        emits
    }

    pub(in crate::sim) fn queue(
        &mut self,
        emits: &[Emit<'_>],
        pool: &Pool,
        context: &PassContext<'_>,
    ) -> Result<()> {
        for &Emit { row, site, words, .. } in emits {
            let target = words[0] as usize;
            site.read_fields(&self.controls.emitters[target].spec.schema, &words[3..], &mut self.fields);
            let origin = if site.spawned {
                Origin::Spawn { row }
            } else {
                Origin::Hook { emitter: context.emitter, parent: pool.id(row) }
            };
            self.controls.emit(target, words[1] as u64, words[2] as u16, &self.fields, origin)?;
        }
        Ok(())
    }

    /// Runs an entry that is a function in the interpreter.
    pub fn run_alone(
        &mut self,
        at: u32,
        pool: &mut Pool,
        rows: Rows<'_>,
        context: &mut PassContext<'_>,
    ) -> Result<()> {
        let rows = rows.numbers(pool.len());
        let (spec, stopwatch) = (context.spec, Stopwatch::start(rows.size_hint().0));
        let entry = &spec.entries[at as usize];
        let Body::Function(function) = entry.body else { unreachable!("all other entries are programs") };
        let call = Call {
            hook: entry.hook,
            level: entry.level(),
            spec,
            emitter: context.emitter,
            kind: context.kind,
            pool,
            rows,
            now: context.now,
            key: context.random_key(entry),
            newborn: context.life == Life::Newborn,
            controls: &mut self.controls,
            others: context.others,
        };
        let result = context.scripts.interpret(function, call);
        stopwatch.charge_entry(at as usize, context);
        result.map_err(|fault| entry.place.blame(fault))
    }
}

/// Tells each function how many of `rows` particles bailed out of it, and says whether any program proved stale.
fn report_bailouts(
    outcome: &Outcome,
    stages: &[PlannedStage],
    rows: usize,
    context: &mut PassContext<'_>,
) -> bool {
    let mut tags = vec![Vec::new(); stages.len()];
    outcome.bailouts().map(|bailout| Tag::unpack(bailout.tag)).for_each(|tag| tags[tag.stage].push(tag.own));
    let mut stale = false;
    for (stage, tags) in stages.iter().zip(tags).filter(|(_, tags)| !tags.is_empty()) {
        if let Some(function) = function_of(stage, context) {
            stale |= context.scripts.bailed_out(function, &tags, rows, context.now.step);
        }
    }
    stale
}
