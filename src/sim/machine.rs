//! Runs a linked pass and reads its reports, or runs an entry alone, in the interpreter.

use std::ops::Range;

use super::bind::{Binder, Functions};
use super::context::{Life, PassContext};
use super::controls::{Controls, Origin};
use super::key::Work;
use super::link::{LinkedPass, Tag};
use super::motion::Due;
use super::plan::{PlannedStage, Stage};
use super::profile::Stopwatch;
use super::scripts::Call;
use super::spawn::SpawnReport;
use crate::effect::{Body, Field};
use crate::error::Result;
use crate::kernel::Runner;
use crate::limits::Deadline;
use crate::particles::Pool;

pub(super) struct Machine {
    runner: Runner,
    binder: Binder,
    fields: Vec<Field>,
    /// What `Finish` and `spawn` have reported, in no set order.
    pub due: Vec<Due>,
    pub spawned: Vec<SpawnReport>,
    pub deadline: Deadline,
    pub controls: Controls,
}

impl Machine {
    pub fn new(threads: Option<usize>, controls: Controls, deadline: Deadline) -> Machine {
        Machine {
            runner: Runner::new(threads),
            binder: Binder::default(),
            fields: Vec::new(),
            due: Vec::new(),
            spawned: Vec::new(),
            deadline,
            controls,
        }
    }

    /// Runs the leading stages that are programs as one pass, and says how many there were.
    pub fn run_fused(
        &mut self,
        stages: &mut [PlannedStage],
        pool: &mut Pool,
        rows: Range<usize>,
        context: &mut PassContext<'_>,
        functions: Functions,
    ) -> Result<usize> {
        let Some(linked) =
            self.binder.bind(stages, pool, context, &mut self.controls, functions, &self.deadline)?
        else {
            return Ok(0);
        };
        let count = linked.key.stages.len();
        let ran = self.run_linked(&linked, &mut stages[..count], pool, rows, context);
        stages[0].linked = Some(linked);
        ran.map(|()| count)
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
        let Some(tape) = linked.as_ref().and_then(|linked| linked.tape.as_ref()) else { return Ok(()) };
        self.runner.run(tape, pool, 0..pool.len(), &self.binder.inputs, &self.deadline)
    }

    fn run_linked(
        &mut self,
        linked: &LinkedPass,
        stages: &mut [PlannedStage],
        pool: &mut Pool,
        rows: Range<usize>,
        context: &mut PassContext<'_>,
    ) -> Result<()> {
        let Some(tape) = &linked.tape else { return Ok(()) };
        let stopwatch = Stopwatch::start_if_timed(rows.len(), context);
        let ran = self.runner.run(tape, pool, rows, &self.binder.inputs, &self.deadline);
        if let Some(stopwatch) = stopwatch {
            stopwatch.charge_pass(&linked.key, stages, context);
        }
        ran.and(self.read_reports(linked, pool, context))?;

        let refused: Vec<_> = self.runner.refused().collect();
        for tag in refused.iter().map(|&(_, tag)| Tag::unpack(tag)) {
            if let Stage::Entry(at) = stages[tag.stage].stage
                && let Body::Function(function) = context.spec.entries[at as usize].body
            {
                context.scripts.refused(function, tag.own, context.now.step);
            }
        }
        refused.into_iter().try_for_each(|(rows, _)| self.run_interpreted(stages, pool, rows, context))
    }

    /// Runs stages with every function in the interpreter.
    fn run_interpreted(
        &mut self,
        mut stages: &mut [PlannedStage],
        pool: &mut Pool,
        rows: Range<usize>,
        context: &mut PassContext<'_>,
    ) -> Result<()> {
        while !stages.is_empty() {
            let fused = self.run_fused(stages, pool, rows.clone(), context, Functions::Interpreted)?;
            if let (0, Stage::Entry(entry)) = (fused, stages[0].stage) {
                self.run_alone(entry, pool, rows.clone(), context)?;
            }
            stages = &mut stages[fused.max(1)..];
        }
        Ok(())
    }

    fn read_reports(&mut self, linked: &LinkedPass, pool: &Pool, context: &PassContext<'_>) -> Result<()> {
        let (controls, mut outcome) = (&mut self.controls, Ok(()));
        for (tag, row, words) in self.runner.reports() {
            let tag = Tag::unpack(tag);
            match &linked.key.stages[tag.stage].work {
                Work::Finish { .. } => self.due.push(Due::read(row, words)),
                Work::Spawn(_) => self.spawned.push(SpawnReport::read(tag.own, row, words)),
                Work::Entry { code, .. } if outcome.is_ok() => {
                    let site = &code.0.emits[tag.own as usize];
                    let target = words[0] as usize;
                    site.read_fields(&controls.emitters[target].spec.schema, &words[3..], &mut self.fields);
                    let origin = if site.spawned {
                        Origin::Spawn { row }
                    } else {
                        Origin::Hook { emitter: context.emitter, parent: pool.id(row) }
                    };
                    outcome = controls.emit(target, words[1] as u64, words[2] as u16, &self.fields, origin);
                }
                _ => {}
            }
        }
        outcome
    }

    /// Runs an entry that is a function in the interpreter.
    pub fn run_alone(
        &mut self,
        at: u32,
        pool: &mut Pool,
        rows: Range<usize>,
        context: &mut PassContext<'_>,
    ) -> Result<()> {
        let (spec, stopwatch) = (context.spec, Stopwatch::start(rows.len()));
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
        };
        let result = context.scripts.interpret(function, call);
        stopwatch.charge_entry(at as usize, context);
        result.map_err(|fault| entry.place.blame(fault))
    }
}
