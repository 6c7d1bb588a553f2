//! Makes a pass ready: collects the inputs of its stages, and links it again only if its pool's
//! shape or an entry's program has changed since it last ran.

use std::borrow::Cow;
use std::sync::Arc;

use super::context::{Life, PassContext};
use super::key::{CodeKey, InputOffsets, PassKey, Shape, StageKey, Work};
use super::linked::LinkedPass;
use super::plan::{PlannedStage, Stage};
use super::profile::Stopwatch;
use crate::effect::{Body, Hook};
use crate::error::Result;
use crate::kernel::{Backend, Inputs};
use crate::limits::Deadline;
use crate::particles::{Column, Pool};
use crate::sim::controls::state::Controls;
use crate::sim::controls::travel;
use crate::sim::formulas;
use crate::sim::stages::choice::{self, Choice};
use crate::sim::stages::jumps::{Upkeep, wrapped_axes};
use crate::sim::stages::motion::{self, Motion};
use crate::sim::stages::newborns::Placement;
use crate::sim::stages::spawn::Paces;
use crate::sim::stages::{flow, subnormals};

/// The most stages in one pass, which bounds the time to link it.
const MAX_FUSED: usize = 64;

/// Whether a script's functions may run as programs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Functions {
    Compiled,
    Interpreted,
}

pub(crate) struct Binder {
    /// Those of the pass that was last bound.
    pub inputs: Inputs,
    pub backend: Box<dyn Backend>,
}

impl Binder {
    /// The pass of as many leading stages as can be fused; `None` if the first is to be interpreted.
    /// It is taken from the first stage, and is to be put back there once it has run.
    pub fn bind(
        &mut self,
        stages: &mut [PlannedStage],
        pool: &Pool,
        context: &mut PassContext<'_>,
        controls: &mut Controls,
        functions: Functions,
        deadline: &Deadline,
    ) -> Result<Option<Arc<LinkedPass>>> {
        let inputs = &mut self.inputs;
        inputs.resources.clear();
        inputs.numbers.clear();
        inputs.numbers.extend(formulas::common_inputs(context.now, context.kind));
        let (life, keep_previous) = (context.life, context.keep_previous);
        let shape = Shape {
            life,
            keep_previous,
            has_killed: pool.uses(Column::KILLED),
            jumps: Upkeep::of(pool, &context.spec.kinds[context.kind]),
        };
        let kept = stages[0].linked.take().filter(|linked| linked.key.shape == shape);
        let known: &[StageKey] = kept.as_ref().map_or(&[], |linked| &linked.key.stages);

        // The stages are as they were up to `unchanged`, and the rest are in `changed`.
        let (mut unchanged, mut changed, mut has_ended) = (0, Vec::new(), false);
        for planned in stages.iter().take(MAX_FUSED) {
            if has_ended && !matches!(planned.stage, Stage::Finish { .. }) {
                break;
            }
            let offsets = InputOffsets { numbers: inputs.numbers.len(), resources: inputs.resources.len() };
            let before = known.get(unchanged).filter(|before| changed.is_empty() && before.inputs == offsets);
            let before = before.map(|before| &before.work);
            let Some(work) = bind_stage(planned.stage, before, pool, context, controls, functions, inputs)?
            else {
                break;
            };
            has_ended = match &*work {
                // Its children take after their parents as they are at that stage.
                Work::Spawn(_) => true,
                // Two in one pass would not be told apart in the profile, and a pass costs little beside one.
                Work::Entry { code, .. } => code.0.program.searches(),
                _ => false,
            };
            match work {
                Cow::Owned(work) if before != Some(&work) => changed.push(StageKey { work, inputs: offsets }),
                _ => unchanged += 1,
            }
        }
        if changed.is_empty() && (unchanged == 0 || unchanged == known.len()) {
            return Ok(kept.filter(|_| unchanged > 0));
        }

        let mut clear_flags = Vec::new();
        if life == (Life::Birth { given: false }) {
            clear_flags.push(Column::GIVEN_KIND);
            clear_flags.extend(context.spec.schema.all().iter().map(|attribute| attribute.slot.given()));
        }
        changed.splice(..0, known[..unchanged].iter().cloned());
        LinkedPass::of(PassKey { shape, clear_flags, stages: changed }, &*self.backend, deadline).map(Some)
    }
}

/// Adds a stage's inputs, and says what its work is: `before` if it finds that unchanged, and `None`
/// if the stage is to be interpreted.
#[inline(always)]
fn bind_stage<'a>(
    stage: Stage,
    before: Option<&'a Work>,
    pool: &Pool,
    context: &mut PassContext<'_>,
    controls: &mut Controls,
    functions: Functions,
    inputs: &mut Inputs,
) -> Result<Option<Cow<'a, Work>>> {
    let spec = context.spec;
    let aims = || motion::aims(&spec.schema, pool);
    let work = match stage {
        Stage::Entry(at) => {
            let stopwatch = Stopwatch::start_if_timed(pool.len(), context);
            let work = bind_entry(at as usize, before, pool, context, controls, functions, inputs);
            if let Some(stopwatch) = stopwatch {
                stopwatch.charge_binding(at as usize, context);
            }
            return work;
        }
        Stage::Place => {
            let placement = Placement::of(pool, &spec.schema, context.life == Life::Birth { given: true });
            placement.push_inputs(spec, inputs);
            if placement.is_idle() && !context.keep_previous { Work::Idle } else { Work::Place(placement) }
        }
        Stage::Choose => {
            choice::push_inputs(spec, context.kind_shares, inputs);
            Work::Choose(Choice::of(spec, context.kind_shares))
        }
        Stage::Inherit => {
            let (pose, velocity) =
                (&controls.emitters[context.emitter].pose, controls.velocity(context.emitter));
            inputs.numbers.extend(travel::inherited(spec, pose, velocity).map(f64::from));
            Work::Inherit
        }
        Stage::Advance { has_spawn } => {
            Work::Advance { motion: Motion::of(pool), records_previous: has_spawn || context.keep_previous }
        }
        Stage::Tween(eases) => match before {
            Some(Work::Tween { aims: old, .. }) if aims().eq(old.iter().copied()) => {
                return Ok(before.map(Cow::Borrowed));
            }
            _ if aims().next().is_none() => Work::Idle,
            _ => Work::Tween { aims: aims().collect(), eases },
        },
        Stage::Wrap => {
            inputs.numbers.extend(spec.wrap.to_array().map(f64::from));
            Work::Wrap(wrapped_axes(spec.wrap))
        }
        Stage::Finish { legs_end } => Work::Finish { legs_end },
        Stage::Overtime => Work::Overtime,
        Stage::Restart => {
            inputs.numbers.push((context.step_under_way as u32).into());
            match before {
                Some(Work::Restart { aims: old }) if aims().eq(old.iter().copied()) => {
                    return Ok(before.map(Cow::Borrowed));
                }
                _ => Work::Restart { aims: aims().collect() },
            }
        }
        Stage::Flush => match before {
            Some(Work::Flush(old)) if subnormals::columns(&spec.schema, pool).eq(old.iter().copied()) => {
                return Ok(before.map(Cow::Borrowed));
            }
            _ => Work::Flush(subnormals::columns(&spec.schema, pool).collect()),
        },
    };
    Ok(Some(Cow::Owned(work)))
}

#[inline(always)]
fn bind_entry<'a>(
    at: usize,
    before: Option<&'a Work>,
    pool: &Pool,
    context: &mut PassContext<'_>,
    controls: &mut Controls,
    functions: Functions,
    inputs: &mut Inputs,
) -> Result<Option<Cow<'a, Work>>> {
    let (spec, now) = (context.spec, context.now);
    let entry = &spec.entries[at];
    if entry.hook == Hook::Ease && motion::aims(&spec.schema, pool).next().is_none() {
        return Ok(Some(Cow::Owned(Work::Idle)));
    }
    inputs.numbers.extend(context.random_key(entry).halves().map(f64::from));
    let code = match (&entry.body, &context.entries[at].fields) {
        (_, Some(fields)) => {
            inputs.numbers.extend_from_slice(&fields.numbers);
            &fields.code
        }
        (&Body::SphereFlow(arguments), _) => {
            flow::push_inputs(
                context.scripts.arguments(arguments, now.step, controls)?,
                now,
                &mut inputs.numbers,
            );
            &*flow::CODE
        }
        (Body::Spawn(spawn), _) => {
            let arguments = context.scripts.arguments(spawn.arguments, now.step, controls)?;
            inputs.numbers.extend_from_slice(arguments);
            return Ok(Some(Cow::Owned(
                Paces::of(spawn, arguments, &spec.schema).map_or(Work::Idle, Work::Spawn),
            )));
        }
        (&Body::Function(function), _) if functions == Functions::Compiled => {
            let Some((code, own)) = context.scripts.compiled(function, now.step, controls) else {
                return Ok(None);
            };
            inputs.numbers.extend_from_slice(&own.numbers);
            let first = inputs.resources.len();
            inputs.resources.extend_from_slice(&own.resources);
            let supplied = controls.snapshots.supply(
                &mut inputs.resources[first..],
                context.emitter,
                context.others,
                context.bound_for.as_ref(),
            );
            supplied.map_err(|fault| entry.place.blame(fault))?;
            code
        }
        _ => return Ok(None),
    };
    Ok(match before {
        Some(Work::Entry { code: old, .. }) if old.is(code) => before.map(Cow::Borrowed),
        _ => {
            Some(Cow::Owned(Work::Entry { code: CodeKey(code.clone()), skipped_by: entry.hook.skipped_by() }))
        }
    })
}
