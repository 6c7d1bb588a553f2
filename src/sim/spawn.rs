//! `spawn`: each particle is a source, whose births fall at their own moments along its path.

use std::ops::Range;

use glam::{Affine3A, Vec3};

use super::machine::{Life, Machine, Pass};
use super::plan::Stage;
use super::queue::{Run, Start, Sweep};
use super::schedule::SHORTFALL;
use crate::effect::{Spawn, SpawnValues};
use crate::error::Result;
use crate::particles::{AttributeId, Column, Pool};

/// The most children whose values are worked out at once.
const CHUNK: usize = 1 << 14;

/// A birth that waits for its values.
struct Child {
    parent: u32,
    /// Its place among its parent's children of this step.
    ordinal: u32,
    /// Where the parent was at that moment, in the parent's space.
    place: Vec3,
    start: Start,
}

impl Machine {
    pub(super) fn spawn(
        &mut self,
        spawn: &Spawn,
        pool: &mut Pool,
        rows: Range<usize>,
        pass: &mut Pass<'_>,
    ) -> Result<()> {
        let arguments = pass.scripts.arguments(spawn.arguments, pass.now.step, &mut self.controls)?;
        let (rate, per_distance) = (arguments[0], arguments[1]);
        let controls = &self.controls;
        let space = |emitter: usize| {
            let control = &controls.emitters[emitter];
            if control.spec.local { control.pose.to_affine() } else { Affine3A::IDENTITY }
        };
        let carry_over = if spawn.emitter == pass.emitter {
            Affine3A::IDENTITY
        } else {
            space(spawn.emitter).inverse() * space(pass.emitter)
        };
        let target = &controls.emitters[spawn.emitter];
        let rotation = Start::new(&target.pose, target.spec.local, 0.0).rotation;
        let start = |place: Vec3, rest: f64| Start {
            position: carry_over.transform_point3(place),
            rotation,
            rest: rest as f32,
        };

        let mut children = Vec::new();
        for row in rows {
            let dt =
                if pass.life == Life::Newborn { pool.number(Column::REST, row).into() } else { pass.now.dt };
            let from = Vec3::from(pool.numbers(Column::PREVIOUS, row));
            let to = Vec3::from(pool.numbers(AttributeId::POSITION.slot().columns(), row));
            if pool.word(Column::KILLED, row) != 0 || !(to - from).is_finite() {
                continue;
            }
            // A parent whose time ran out within the step gives no births after that.
            let lived = if dt > 0.0 { (1.0 - pass.now.overtime(pool, row) / dt).max(0.0) } else { 1.0 };
            let mut ordinal = 0;
            for (whole, owed) in
                [rate * dt, per_distance * f64::from(from.distance(to))].into_iter().zip(spawn.owed)
            {
                if whole <= 0.0 {
                    continue;
                }
                let column = pass.spec.schema[owed].slot.first();
                let owed = f64::from(pool.number(column, row));
                let count = (owed + whole * lived + SHORTFALL).floor();
                pool.set(column, row, (owed + whole * lived - count).clamp(-1.0, 1.0) as f32)?;
                let sweep = Sweep { end: start(to, 0.0), first: (1.0 - owed) / whole, spacing: 1.0 / whole };
                let run = Run { group: 1, ..Run::new(spawn.emitter, count as u64, start(from, dt)) };
                let entry = match &spawn.values {
                    SpawnValues::Fixed(fields, kind) => {
                        self.controls.queue_timed(Run { kind: *kind, ..run }, Some(sweep), fields)?;
                        continue;
                    }
                    SpawnValues::Entry(entry) => *entry,
                };
                for at in 0..self.controls.admit(run).map_or(0, |run| run.count) {
                    let share = (sweep.first + sweep.spacing * at as f64).min(1.0);
                    let place = from.lerp(to, share as f32);
                    ordinal += 1;
                    children.push(Child {
                        parent: row as u32,
                        ordinal,
                        place,
                        start: start(place, dt * (1.0 - share)),
                    });
                    if children.len() == CHUNK {
                        self.deadline.check()?;
                        self.queue_children(spawn.emitter, entry, &mut children, pool, pass)?;
                    }
                }
            }
        }
        match spawn.values {
            SpawnValues::Entry(entry) if !children.is_empty() => {
                self.queue_children(spawn.emitter, entry, &mut children, pool, pass)
            }
            _ => Ok(()),
        }
    }

    /// Runs the `values` entry once for each child, on a copy of its parent at the birthplace.
    fn queue_children(
        &mut self,
        emitter: usize,
        entry: usize,
        children: &mut Vec<Child>,
        pool: &Pool,
        pass: &mut Pass<'_>,
    ) -> Result<()> {
        self.controls.spawn_values.clear();
        self.with_scratch(|machine, parents| {
            parents.gather(pool, &children.iter().map(|child| child.parent).collect::<Vec<_>>())?;
            for (row, child) in children.iter().enumerate() {
                parents.fill(Column::SALT, row..row + 1, child.ordinal)?;
                for (column, value) in AttributeId::POSITION.slot().value().zip(child.place.to_array()) {
                    parents.set(column, row, value)?;
                }
            }
            machine.run_rows(&[Stage::Entry(entry)], parents, 0..children.len(), pass, true)
        })?;
        let controls = &mut self.controls;
        controls.spawn_values.runs.sort_by_key(|run| run.asker);
        let mut results = controls.spawn_values.runs.iter().peekable();
        for (child, row) in children.drain(..).zip(0..) {
            let values = results.next_if(|run| run.asker.2 == row);
            let run = Run { kind: values.map_or(0, |run| run.kind), ..Run::new(emitter, 1, child.start) };
            controls.timed.push(run, None, values.map_or(&[], |run| controls.spawn_values.fields_of(run)))?;
        }
        Ok(())
    }
}
