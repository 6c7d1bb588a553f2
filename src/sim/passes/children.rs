//! Queues the children that a `spawn` has counted. Each falls at its own moment along its parent's path.

use glam::{Affine3, Vec3};

use super::context::{Life, PassContext};
use super::executor::Executor;
use super::link::Tag;
use super::plan::{PlannedStage, Stage};
use crate::effect::{Pose, Spawn, SpawnValues};
use crate::error::Result;
use crate::kernel::Rows;
use crate::kernel::wgsl::Handed;
use crate::math::number::{Double, Number};
use crate::particles::{AttributeId, Column, Pool};
use crate::sim::controls::queue::{Asker, BirthRun, Cause, Start, Sweep};
use crate::sim::stages::spawn::{Pace, SpawnReport};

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

/// The share of its parent's step at which a brood's first child falls, and from each to the next, if the `whole` step
/// earns so many.
pub(super) fn pacing<D: Double>(whole: D, owed: D) -> [D; 2] {
    let one = whole.literal(1.0);
    [(one - owed) / whole, one / whole]
}

/// The share at which one of them falls, and the time that it then has left.
pub(crate) fn moment<D: Double>([first, spacing]: [D; 2], at: D, dt: D) -> [D; 2] {
    let share = (first + spacing * at).between(0.0, 1.0);
    [share, dt * (dt.literal(1.0) - share)]
}

pub(super) fn along<N: Number>(from: [N; 3], to: [N; 3], share: N) -> [N; 3] {
    [0, 1, 2].map(|axis| from[axis] * share.taken_from(1.0) + to[axis] * share)
}

/// By the columns of an affine transform.
pub(crate) fn carried<N: Number>(transform: [N; 12], [x, y, z]: [N; 3]) -> [N; 3] {
    [0, 1, 2].map(|axis| {
        transform[axis] * x + transform[3 + axis] * y + transform[6 + axis] * z + transform[9 + axis]
    })
}

pub(crate) struct Children<'a, 'b> {
    pub spawn: &'a Spawn,
    pub parents: &'a Pool,
    pub executor: &'a mut Executor,
    pub context: &'a mut PassContext<'b>,
    /// For each pace.
    pub rates: [f64; 2],
    /// From the parents' space to the children's.
    pub carry_over: [f32; 12],
    rotation: [f32; 4],
    waiting: Vec<Child>,
}

impl<'a, 'b> Children<'a, 'b> {
    pub fn new(
        spawn: &'a Spawn,
        parents: &'a Pool,
        executor: &'a mut Executor,
        context: &'a mut PassContext<'b>,
    ) -> Result<Self> {
        let arguments =
            context.scripts.arguments(spawn.arguments, context.now.step, &mut executor.controls)?;
        let (rates, controls) = ([arguments[0], arguments[1]], &executor.controls);
        // Not `Affine3A`, whose inverse rounds otherwise on Arm.
        let space = |emitter: usize| {
            let control = &controls.emitters[emitter];
            let Pose { position, rotation, scale } = control.pose;
            if control.spec.local {
                Affine3::from_scale_rotation_translation(scale, rotation, position)
            } else {
                Affine3::IDENTITY
            }
        };
        let carry_over = if spawn.emitter == context.emitter {
            Affine3::IDENTITY
        } else {
            space(spawn.emitter).inverse() * space(context.emitter)
        };
        let (carry_over, target) = (carry_over.to_cols_array(), &controls.emitters[spawn.emitter]);
        let rotation = Start::new(&target.pose, target.spec.local, 0.0).rotation;
        Ok(Children { spawn, parents, executor, context, rates, carry_over, rotation, waiting: Vec::new() })
    }

    pub fn start(&self, place: Vec3, rest: f64) -> Start {
        Start {
            position: carried(self.carry_over, place.into()).into(),
            rotation: self.rotation,
            rest: rest as f32,
        }
    }

    /// One child of the parent with that id.
    pub fn run(&self, parent: u64, start: Start) -> BirthRun {
        let asker = Asker {
            step: self.context.now.step as u32,
            emitter: self.context.emitter as u32,
            particle: parent,
        };
        BirthRun { cause: Cause::Spawn, asker, ..BirthRun::new(self.spawn.emitter, 1, start) }
    }

    /// Queues all that the executor has had reported.
    pub fn queue(mut self) -> Result<()> {
        let there = std::mem::take(&mut self.executor.spawned_there);
        if !there.is_empty() && !self.queue_there(&there)? {
            let Executor { outcome, spawned, .. } = &mut *self.executor;
            Handed { reports: there, ..Handed::default() }.read_into(outcome);
            spawned.extend(
                outcome
                    .reports()
                    .map(|report| SpawnReport::read(Tag::unpack(report.tag).own, report.row, report.words)),
            );
        }
        let (spawn, pool) = (self.spawn, self.parents);
        let mut reports = std::mem::take(&mut self.executor.spawned);
        reports.sort_by_key(|report| (report.parent, report.pace));
        for of_parent in reports.chunk_by(|a, b| a.parent == b.parent) {
            let (parent, mut ordinal) = (of_parent[0].parent, 0);
            let to = Vec3::from(pool.numbers(AttributeId::POSITION.slot().columns(), parent as usize));
            let dt = match self.context.life {
                Life::Newborn => pool.number(Column::REST, parent as usize).into(),
                _ => self.context.now.dt,
            };
            for report in of_parent {
                let units = if report.pace == Pace::ByTime { dt } else { report.distance.into() };
                let [first, spacing] = pacing(self.rates[report.pace as usize] * units, report.owed.into());
                let run = BirthRun {
                    count: report.count,
                    ..self.run(pool.id(parent as usize), self.start(report.from, dt))
                };
                if let SpawnValues::Fixed(fields, kind) = &spawn.values {
                    let sweep = Sweep { end: self.start(to, 0.0), first, spacing };
                    self.executor.controls.queue_timed(
                        BirthRun { kind: *kind, ..run },
                        Some(sweep),
                        fields,
                    )?;
                    continue;
                }
                for at in 0..self.executor.controls.admit(run).map_or(0, |run| run.count) {
                    let [share, rest] = moment([first, spacing], at as f64, dt);
                    let place = along(report.from.into(), to.into(), share as f32).into();
                    ordinal += 1;
                    self.waiting.push(Child { parent, ordinal, place, start: self.start(place, rest) });
                    if self.waiting.len() == CHUNK {
                        self.executor.deadline.check()?;
                        self.queue_waiting()?;
                    }
                }
            }
        }
        reports.clear();
        self.executor.spawned = reports;
        self.queue_waiting()
    }

    /// Runs the `values` entry once for each waiting child, on a copy of its parent at the birthplace.
    fn queue_waiting(&mut self) -> Result<()> {
        let (&SpawnValues::Entry(entry), false) = (&self.spawn.values, self.waiting.is_empty()) else {
            return Ok(());
        };
        let runs = Vec::from_iter(
            self.waiting.iter().map(|child| self.run(self.parents.id(child.parent as usize), child.start)),
        );
        let Children { parents, executor, context, waiting, .. } = self;
        let mut copies = context.spare_pools.take();
        copies.gather(parents, &waiting.iter().map(|child| child.parent).collect::<Vec<_>>())?;
        let salts = copies.words_mut(Column::SALT)?;
        salts.iter_mut().zip(&*waiting).for_each(|(salt, child)| *salt = child.ordinal);
        for (axis, column) in AttributeId::POSITION.slot().value().enumerate() {
            let words = copies.words_mut(column)?;
            words.iter_mut().zip(&*waiting).for_each(|(word, child)| *word = child.place[axis].to_bits());
        }
        waiting.clear();

        executor.controls.spawn_values.clear();
        let stages = &mut [PlannedStage::new(Stage::Entry(entry as u32))];
        if executor.run_fused(stages, &mut copies, context)? == 0 {
            executor.run_alone(entry as u32, &mut copies, Rows::All, context)?;
        }
        context.spare_pools.put_back(copies);
        executor.controls.queue_spawned(runs.into_iter())
    }
}
