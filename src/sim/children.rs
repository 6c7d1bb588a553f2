//! Queues the children that a `spawn` has counted. Each falls at its own moment along its parent's path.

use glam::{Affine3A, Vec3};

use super::context::{Life, PassContext};
use super::machine::Machine;
use super::plan::{PlannedStage, Stage};
use super::queue::{Asker, BirthRun, Cause, Start, Sweep};
use super::spawn::Pace;
use crate::effect::{Spawn, SpawnValues};
use crate::error::Result;
use crate::kernel::Rows;
use crate::particles::{AttributeId, Column, Pool};

/// The most children whose values are worked out at once.
const CHUNK: usize = 1 << 14;

/// A birth that waits for its values.
struct Child {
    parent: u32,
    /// Its place among its parent's children of this step, from 1.
    ordinal: u32,
    /// Where the parent was at that moment, in the parent's space.
    place: Vec3,
    start: Start,
}

fn asker(context: &PassContext<'_>, parents: &Pool, row: u32) -> Asker {
    Asker {
        step: context.now.step as u32,
        emitter: context.emitter as u32,
        particle: parents.id(row as usize),
    }
}

pub(super) struct Children<'a, 'b> {
    spawn: &'a Spawn,
    parents: &'a Pool,
    machine: &'a mut Machine,
    context: &'a mut PassContext<'b>,
    waiting: Vec<Child>,
}

impl<'a, 'b> Children<'a, 'b> {
    pub fn new(
        spawn: &'a Spawn,
        parents: &'a Pool,
        machine: &'a mut Machine,
        context: &'a mut PassContext<'b>,
    ) -> Self {
        Children { spawn, parents, machine, context, waiting: Vec::new() }
    }

    /// Queues all that the machine has had reported.
    pub fn queue(mut self) -> Result<()> {
        let (spawn, pool) = (self.spawn, self.parents);
        let arguments = self.context.scripts.arguments(
            spawn.arguments,
            self.context.now.step,
            &mut self.machine.controls,
        )?;
        let (rate, per_distance) = (arguments[0], arguments[1]);
        let controls = &self.machine.controls;
        let space = |emitter: usize| {
            let control = &controls.emitters[emitter];
            if control.spec.local { control.pose.to_affine() } else { Affine3A::IDENTITY }
        };
        let carry_over = if spawn.emitter == self.context.emitter {
            Affine3A::IDENTITY
        } else {
            space(spawn.emitter).inverse() * space(self.context.emitter)
        };
        let target = &controls.emitters[spawn.emitter];
        let rotation = Start::new(&target.pose, target.spec.local, 0.0).rotation;
        let start = |place: Vec3, rest: f64| Start {
            position: carry_over.transform_point3(place),
            rotation,
            rest: rest as f32,
        };

        let mut reports = std::mem::take(&mut self.machine.spawned);
        reports.sort_by_key(|report| (report.parent, report.pace));
        for of_parent in reports.chunk_by(|a, b| a.parent == b.parent) {
            let (parent, mut ordinal) = (of_parent[0].parent, 0);
            let to = Vec3::from(pool.numbers(AttributeId::POSITION.slot().columns(), parent as usize));
            let dt = match self.context.life {
                Life::Newborn => pool.number(Column::REST, parent as usize).into(),
                _ => self.context.now.dt,
            };
            for report in of_parent {
                let whole = match report.pace {
                    Pace::ByTime => rate * dt,
                    Pace::ByDistance => per_distance * f64::from(report.distance),
                };
                let first = (1.0 - f64::from(report.owed)) / whole;
                let sweep = Sweep { end: start(to, 0.0), first, spacing: 1.0 / whole };
                let asker = asker(self.context, pool, parent);
                let run = BirthRun {
                    group: 1,
                    cause: Cause::Spawn,
                    asker,
                    ..BirthRun::new(spawn.emitter, report.count, start(report.from, dt))
                };
                if let SpawnValues::Fixed(fields, kind) = &spawn.values {
                    self.machine.controls.queue_timed(
                        BirthRun { kind: *kind, ..run },
                        Some(sweep),
                        fields,
                    )?;
                    continue;
                }
                for at in 0..self.machine.controls.admit(run).map_or(0, |run| run.count) {
                    let share = (sweep.first + sweep.spacing * at as f64).min(1.0);
                    let place = report.from.lerp(to, share as f32);
                    ordinal += 1;
                    self.waiting.push(Child {
                        parent,
                        ordinal,
                        place,
                        start: start(place, dt * (1.0 - share)),
                    });
                    if self.waiting.len() == CHUNK {
                        self.machine.deadline.check()?;
                        self.queue_waiting()?;
                    }
                }
            }
        }
        reports.clear();
        self.machine.spawned = reports;
        self.queue_waiting()
    }

    /// Runs the `values` entry once for each waiting child, on a copy of its parent at the birthplace.
    fn queue_waiting(&mut self) -> Result<()> {
        let Children { spawn, parents, machine, context, waiting } = self;
        let (&SpawnValues::Entry(entry), false) = (&spawn.values, waiting.is_empty()) else { return Ok(()) };
        let mut copies = context.spare_pools.take();
        copies.gather(parents, &waiting.iter().map(|child| child.parent).collect::<Vec<_>>())?;
        let salts = copies.words_mut(Column::SALT)?;
        salts.iter_mut().zip(&*waiting).for_each(|(salt, child)| *salt = child.ordinal);
        for (axis, column) in AttributeId::POSITION.slot().value().enumerate() {
            let words = copies.words_mut(column)?;
            words.iter_mut().zip(&*waiting).for_each(|(word, child)| *word = child.place[axis].to_bits());
        }
        machine.controls.spawn_values.clear();
        let stages = &mut [PlannedStage::new(Stage::Entry(entry as u32))];
        if machine.run_fused(stages, &mut copies, context)? == 0 {
            machine.run_alone(entry as u32, &mut copies, Rows::All, context)?;
        }
        context.spare_pools.put_back(copies);

        let controls = &mut machine.controls;
        controls.spawn_values.runs.sort_by_key(|run| run.asker.particle);
        let mut results = controls.spawn_values.runs.iter().peekable();
        for (child, row) in waiting.drain(..).zip(0..) {
            let values = results.next_if(|run| run.asker.particle == row);
            let run = BirthRun {
                cause: Cause::Spawn,
                asker: asker(context, parents, child.parent),
                kind: values.map_or(0, |run| run.kind),
                ..BirthRun::new(spawn.emitter, 1, child.start)
            };
            controls.timed.push(run, None, values.map_or(&[], |run| controls.spawn_values.fields_of(run)))?;
        }
        Ok(())
    }
}
