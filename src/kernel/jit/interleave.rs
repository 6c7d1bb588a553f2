//! Interleaves chains of operations that do not depend on each other. A formula writes them one after another, and
//! a processor cannot look far enough ahead to find the next while it waits within the first.

use super::graph::{Float, Graph, Op, Precision, Value};
use crate::kernel::Integer;

/// Roughly what an operation takes, in halves of a cycle, since there are two vector units.
pub(super) struct Timing {
    pub busy: usize,
    /// Until its result is ready.
    pub latency: usize,
}

pub(super) fn timing(op: Op) -> Timing {
    let (busy, cycles) = match op {
        Op::Fetch(_) | Op::LookUp(_) => (16, 20),
        Op::Float(Float::Divide | Float::Sqrt, Precision::Double) => (3, 25),
        Op::Float(Float::Divide | Float::Sqrt, _) => (3, 18),
        Op::Narrow => (5, 10),
        Op::Widen(_) | Op::WidenSigned(_) | Op::Integer(Integer::Multiply) => (2, 10),
        Op::Float(Float::Floor | Float::Ceil | Float::Trunc, _) => (2, 8),
        Op::Float(..) | Op::Compare(..) | Op::FromSigned | Op::Truncate => (1, 4),
        _ => (1, 1),
    };
    Timing { busy, latency: 2 * cycles }
}

/// How many of the operations that could come next are considered, which keeps the work linear.
const CANDIDATES: usize = 24;

/// One operation of the stretch that is being put in order.
#[derive(Clone, Default)]
struct Pending {
    /// The places in the stretch of its arguments, and of the operations that use it.
    args: [Option<usize>; 3],
    users: std::ops::Range<usize>,
    missing_args: usize,
    unmet_uses: usize,
    /// When its arguments will be ready.
    earliest: usize,
    /// It goes with the gathers that rest on this many others in turn, counting themselves.
    phase: usize,
}

/// Gathers that do not rest on each other share a phase, and their indices lie in the one before. All else is in
/// the phase that the order given has reached, if it can be.
fn give_phases(graph: &Graph, stretch: &[Value], pending: &mut [Pending]) {
    let is_gather = |at: usize| graph[stretch[at]].op.is_gather();
    let after_args = |pending: &[Pending], at: usize| {
        let args = pending[at].args.into_iter().flatten();
        args.map(|arg| pending[arg].phase).max().unwrap_or(0) + usize::from(is_gather(at))
    };
    (0..stretch.len()).for_each(|at| pending[at].phase = after_args(pending, at));
    let mut latest = vec![usize::MAX; stretch.len()];
    for at in (0..stretch.len()).rev() {
        let for_args = if is_gather(at) { pending[at].phase - 1 } else { latest[at] };
        pending[at].args.into_iter().flatten().for_each(|arg| latest[arg] = latest[arg].min(for_args));
    }
    let mut reached = 0;
    for at in 0..stretch.len() {
        if is_gather(at) {
            reached = reached.max(pending[at].phase);
        } else {
            pending[at].phase = reached.min(latest[at]).max(after_args(pending, at));
        }
    }
}

/// Reorders `stretch`, which ascends, is not empty and has no jumps. It keeps to the order given where that does not wait, and
/// where more than `registers` values would be alive.
pub(super) fn interleave(graph: &Graph, stretch: &mut [Value], registers: usize) {
    let mut pending = vec![Pending::default(); stretch.len()];
    let (first, mut uses) = (stretch[0].index(), Vec::with_capacity(2 * stretch.len()));
    let mut places: Vec<Option<usize>> = vec![None; stretch[stretch.len() - 1].index() + 1 - first];
    for (at, &value) in stretch.iter().enumerate() {
        for (nth, arg) in graph[value].args().iter().enumerate() {
            let place = arg.index().checked_sub(first).and_then(|arg| places[arg]);
            if let Some(arg) = place.filter(|_| !pending[at].args.contains(&place)) {
                pending[at].args[nth] = place;
                pending[at].missing_args += 1;
                pending[arg].unmet_uses += 1;
                uses.push((arg, at));
            }
        }
        places[value.index() - first] = Some(at);
    }
    let (mut users, mut start) = (vec![0; uses.len()], 0);
    for operation in &mut pending {
        operation.users = start..start;
        start += operation.unmet_uses;
    }
    for (arg, user) in uses {
        users[pending[arg].users.end] = user;
        pending[arg].users.end += 1;
    }

    if stretch.iter().any(|&value| graph[value].op.is_gather()) {
        give_phases(graph, stretch, &mut pending);
    }
    let rank = |pending: &[Pending], at: usize| (pending[at].phase, at);

    // In descending order of rank, since the first is the likeliest to go.
    let mut candidates: Vec<usize> = (0..stretch.len()).filter(|&at| pending[at].missing_args == 0).collect();
    candidates.sort_by_key(|&at| std::cmp::Reverse(rank(&pending, at)));
    let (mut order, mut now, mut alive) = (Vec::with_capacity(stretch.len()), 0, 0);
    while let Some(first) = candidates.len().checked_sub(1) {
        let frees = |at: usize| pending[at].args.iter().flatten().any(|&arg| pending[arg].unmet_uses == 1);
        let (mut chosen, mut soonest) = (first, pending[candidates[first]].earliest);
        for nth in (first.saturating_sub(CANDIDATES)..first).rev() {
            if soonest <= now || pending[candidates[nth]].phase > pending[candidates[first]].phase {
                break;
            } else if pending[candidates[nth]].earliest < soonest
                && (alive < registers || frees(candidates[nth]))
            {
                (chosen, soonest) = (nth, pending[candidates[nth]].earliest);
            }
        }
        let at = candidates.remove(chosen);
        let Timing { busy, latency } = timing(graph[stretch[at]].op);
        now = now.max(soonest);
        for arg in pending[at].args.into_iter().flatten() {
            pending[arg].unmet_uses -= 1;
            alive -= usize::from(pending[arg].unmet_uses == 0);
        }
        for &user in &users[pending[at].users.clone()] {
            let Pending { missing_args, earliest, .. } = &mut pending[user];
            (*missing_args, *earliest) = (*missing_args - 1, (*earliest).max(now + latency));
            if *missing_args == 0 {
                candidates.insert(
                    candidates.partition_point(|&other| rank(&pending, other) > rank(&pending, user)),
                    user,
                );
            }
        }
        (now, alive) = (now + busy, alive + 1);
        order.push(stretch[at]);
    }
    stretch.copy_from_slice(&order);
}
