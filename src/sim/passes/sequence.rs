//! Takes a pool through a sequence of stages. Neighbours that are programs run as one pass, and an
//! interpreted entry runs alone, over the whole pool.

use super::children::Children;
use super::context::PassContext;
use super::executor::Executor;
use super::nan;
use super::plan::{PlannedStage, Stage};
use crate::effect::Body;
use crate::error::Result;
use crate::kernel::Rows;
use crate::particles::Pool;

/// Afterwards `executor.due` ascends, even after a fault.
pub(crate) fn run(
    executor: &mut Executor,
    stages: &mut [PlannedStage],
    pool: &mut Pool,
    context: &mut PassContext<'_>,
) -> Result<()> {
    executor.due.clear();
    executor.spawned.clear();
    executor.spawned_there.clear();
    let ran = run_passes(executor, stages, pool, context);
    // Rows that the interpreter took over were reported last.
    if !executor.due.list.is_sorted_by_key(|due| due.row) {
        executor.due.list.sort_by_key(|due| due.row);
    }
    ran
}

fn run_passes(
    executor: &mut Executor,
    mut stages: &mut [PlannedStage],
    pool: &mut Pool,
    context: &mut PassContext<'_>,
) -> Result<()> {
    while !stages.is_empty() && !pool.is_empty() {
        let fused = executor.run_fused(stages, pool, context)?;
        if let (0, Stage::Entry(entry)) = (fused, stages[0].stage) {
            nan::watch(entry, pool, context, |pool, context| {
                executor.run_alone(entry, pool, Rows::All, context)
            })?;
        } else if !(executor.spawned.is_empty() && executor.spawned_there.is_empty()) {
            queue_children(executor, &stages[..fused], pool, context)?;
        }
        stages = &mut stages[fused.max(1)..];
    }
    Ok(())
}

/// Queues the births of the `spawn` that is the last entry of `pass`.
fn queue_children(
    executor: &mut Executor,
    pass: &[PlannedStage],
    pool: &Pool,
    context: &mut PassContext<'_>,
) -> Result<()> {
    let spec = context.spec;
    let last = pass.iter().rev().find_map(|planned| match planned.stage {
        Stage::Entry(at) => Some(&spec.entries[at as usize]),
        _ => None,
    });
    let Some((entry, Body::Spawn(spawn))) = last.map(|entry| (entry, &entry.body)) else {
        unreachable!("a spawn ends its pass")
    };
    Children::new(spawn, pool, executor, context)
        .and_then(Children::queue)
        .map_err(|fault| entry.place.blame(fault))
}
