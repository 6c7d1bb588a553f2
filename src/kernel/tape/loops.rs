//! Gathers the operations of each loop's frame into its two instructions, `Enter` and `Repeat`.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::format::{Action, CarriedScalar, Loop, ScalarExit};
use super::layout::{Layout, Location, Step};
use crate::kernel::{Op, Repeat};
use crate::particles::Column;

/// One loop of the program, by its values.
#[derive(Default)]
struct OpenLoop {
    entering: usize,
    running: usize,
    /// Each carried value, with its first one.
    carried: Vec<(usize, usize)>,
    body: Vec<Step>,
}

impl Layout<'_> {
    /// `late` has the values of each segment.
    pub fn frame_loops(
        &mut self,
        steps: Vec<Step>,
        late: &[Vec<usize>],
        stores: &[(Column, usize)],
    ) -> Vec<Step> {
        let mut nexts = FxHashMap::default();
        let mut exits: FxHashMap<usize, Vec<(usize, usize)>> = FxHashMap::default();
        for step in &steps {
            match step.action {
                Action::Plain(Op::Next, _) => _ = nexts.insert(step.args[0], step.args[1]),
                Action::Plain(Op::Exit, _) => {
                    exits.entry(step.args[0]).or_default().push((step.results[0], step.args[1]))
                }
                _ => {}
            }
        }
        let (mut frames, mut segments) = (vec![OpenLoop::default()], 0..);
        let mut next_segment = || {
            let action = Action::Scalars(segments.next().unwrap_or_default());
            Step { action, args: Vec::new(), results: Vec::new() }
        };
        for step in steps {
            let depth = frames.len() - 1;
            match step.action {
                Action::Plain(Op::Enter, _) => frames.push(OpenLoop {
                    entering: step.args[0],
                    running: step.results[0],
                    carried: Vec::new(),
                    body: vec![next_segment()],
                }),
                Action::Plain(Op::Carried, _) => frames[depth].carried.push((step.results[0], step.args[1])),
                Action::Plain(Op::Next | Op::Exit, _) => {}
                Action::Plain(Op::Repeat(Repeat { tag, fallback_cost }), _) => {
                    let (frame, exits) =
                        (frames.swap_remove(depth), exits.remove(&step.results[0]).unwrap_or_default());
                    let outer = &mut frames[depth - 1].body;
                    self.close(
                        frame,
                        Loop { tag, fallback_cost: fallback_cost as usize, ..Loop::default() },
                        step.args[1],
                        &nexts,
                        exits,
                        outer,
                    );
                    outer.push(next_segment());
                }
                _ => frames[depth].body.push(step),
            }
        }
        let mut steps = frames.swap_remove(0).body;
        self.spread_scalars(&mut steps, late, stores);
        self.estimate_costs(&steps);
        steps
    }

    /// Adds a whole loop to `outer`. Each exit comes with its value.
    fn close(
        &mut self,
        OpenLoop { entering, running, carried, mut body }: OpenLoop,
        mut info: Loop,
        again: usize,
        nexts: &FxHashMap<usize, usize>,
        exits: Vec<(usize, usize)>,
        outer: &mut Vec<Step>,
    ) {
        let mut made: FxHashSet<usize> = body.iter().flat_map(|step| &step.results).copied().collect();
        let (mut firsts, mut carrieds, mut next_values) = (Vec::new(), Vec::new(), Vec::new());
        for (carried, first) in carried {
            let next = nexts.get(&carried).copied().unwrap_or(carried);
            if let [Some(carried), Some(first), Some(next)] =
                [carried, first, next].map(|value| self.scalar(value))
            {
                info.carried_scalars.push(CarriedScalar { carried, first, next });
                continue;
            }
            // The two trade registers after each turn, so the next value needs one of its own.
            let is_own = made.contains(&next) && !next_values.contains(&next);
            next_values.push(if is_own { next } else { self.copy(next, &mut body) });
            firsts.push(first);
            carrieds.push(carried);
        }
        let (mut exit_values, mut varying_exits) = (Vec::new(), Vec::new());
        for (exit, value) in exits {
            if let (Some(exit), Some(value)) = (self.scalar(exit), self.scalar(value)) {
                info.scalar_exits.push(ScalarExit { exit, value });
            } else {
                exit_values.push(value);
                varying_exits.push(exit);
            }
        }
        let action = Action::Repeat(self.tape.loops.len() as u32);
        let args = [&[again][..], &next_values, &exit_values, &varying_exits, &[running], &carrieds].concat();
        body.push(Step { action, args, results: Vec::new() });

        let results = [&[running][..], &carrieds, &varying_exits].concat();
        made.extend(next_values.iter().chain(&results));
        let read = body.iter().flat_map(|step| &step.args).copied();
        let invariants: BTreeSet<usize> =
            read.filter(|value| !made.contains(value) && self.scalar(*value).is_none()).collect();
        // A loop may reorder its lanes, which it must not do to a column.
        let mut copies = FxHashMap::default();
        for &value in &invariants {
            if let Some(Location::Column(_)) = self.places[value] {
                copies.insert(value, self.copy(value, outer));
            }
        }
        let last = body.len() - 1;
        body[last].args.extend(&invariants);
        body.iter_mut()
            .flat_map(|step| &mut step.args)
            .for_each(|arg| *arg = *copies.get(arg).unwrap_or(arg));

        let types =
            |values: &mut dyn Iterator<Item = &usize>| values.map(|&value| self.types[value]).collect();
        (info.carried, info.exits) = (types(&mut carrieds.iter()), types(&mut varying_exits.iter()));
        info.invariants = types(&mut invariants.iter());
        let action = Action::Enter(self.tape.loops.len() as u32);
        outer.push(Step { action, args: [&[entering][..], &firsts].concat(), results });
        outer.extend(body);
        self.tape.loops.push(info);
    }

    /// In nanoseconds, roughly, as the `worst` benchmark measures them against the interpreter.
    fn estimate_costs(&mut self, steps: &[Step]) {
        let mut open = Vec::new();
        for step in steps {
            let cost = match step.action {
                Action::Scalars(at) => {
                    let scalars = self.tape.segments[at as usize].scalars.iter();
                    scalars
                        .map(|scalar| if let Op::Gather(_) | Op::Call(_) = scalar.op { 15 } else { 3 })
                        .sum::<usize>()
                        + 12
                }
                Action::Enter(_) | Action::Repeat(_) => 30,
                Action::Plain(Op::Gather(_), _) => 40,
                Action::FetchRecord(_) => 7 * step.results.len(),
                _ => 7,
            };
            open.last().into_iter().for_each(|&number: &usize| self.tape.loops[number].cost += cost);
            match step.action {
                Action::Enter(number) => open.push(number as usize),
                Action::Repeat(_) => _ = open.pop(),
                _ => {}
            }
        }
    }

    /// Has each segment spread those of its scalars that steps read, and drops the segments that do nothing.
    fn spread_scalars(&mut self, steps: &mut Vec<Step>, late: &[Vec<usize>], stores: &[(Column, usize)]) {
        let stored = stores.iter().map(|store| store.1);
        let read: FxHashSet<usize> =
            steps.iter().flat_map(|step| step.args.iter().copied()).chain(stored).collect();
        steps.retain_mut(|step| {
            let Action::Scalars(at) = step.action else { return true };
            step.results = late[at as usize].iter().copied().filter(|value| read.contains(value)).collect();
            let spread =
                step.results.iter().filter_map(|&value| Some((self.scalar(value)?, self.types[value])));
            let spread = spread.collect();
            let segment = &mut self.tape.segments[at as usize];
            segment.spread = spread;
            !(segment.scalars.is_empty() && segment.spread.is_empty())
        });
    }
}
