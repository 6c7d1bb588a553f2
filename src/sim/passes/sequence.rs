//! Takes a pool through a sequence of stages. Neighbours that are programs run as one pass, and an
//! interpreted entry runs alone, over the whole pool.

use super::children::Children;
use super::context::PassContext;
use super::machine::Machine;
use super::nan;
use super::plan::{PlannedStage, Stage};
use crate::effect::Body;
use crate::error::Result;
use crate::kernel::Rows;
use crate::particles::Pool;

/// Afterwards `machine.due` ascends, even after a fault.
pub(in crate::sim) fn run(
    machine: &mut Machine,
    stages: &mut [PlannedStage],
    pool: &mut Pool,
    context: &mut PassContext<'_>,
) -> Result<()> {
    machine.due.clear();
    machine.spawned.clear();
    machine.spawned_there.clear();
    let ran = run_passes(machine, stages, pool, context);
    // Rows that the interpreter took over were reported last.
    if !machine.due.list.is_sorted_by_key(|due| due.row) {
        machine.due.list.sort_by_key(|due| due.row);
    }
    ran
}

fn run_passes(
    machine: &mut Machine,
    mut stages: &mut [PlannedStage],
    pool: &mut Pool,
    context: &mut PassContext<'_>,
) -> Result<()> {
    while !stages.is_empty() && !pool.is_empty() {
        let fused = machine.run_fused(stages, pool, context)?;
        if let (0, Stage::Entry(entry)) = (fused, stages[0].stage) {
            nan::watch(entry, pool, context, |pool, context| {
                machine.run_alone(entry, pool, Rows::All, context)
            })?;
        } else if !(machine.spawned.is_empty() && machine.spawned_there.is_empty()) {
            queue_children(machine, &stages[..fused], pool, context)?;
        }
        stages = &mut stages[fused.max(1)..];
    }
    Ok(())
}

/// Queues the births of the `spawn` that is the last entry of `pass`.
fn queue_children(
    machine: &mut Machine,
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
    Children::new(spawn, pool, machine, context)
        .and_then(Children::queue)
        .map_err(|fault| entry.place.blame(fault))
}
