//! Carries particles over a reload. Emitters, kinds and attributes are matched by name.

use rustc_hash::FxHashMap;

use super::state::World;
use crate::effect::{EmitterSpec, Field};
use crate::limits::Budget;
use crate::particles::{Attribute, AttributeId, Column, Pool, Schema};
use crate::sim::controls::queue::{Asker, BirthRun, Cause};
use crate::sim::controls::state::Controls;
use crate::sim::emitter::state::EmitterState;
use crate::sim::stages::jumps;

/// The attribute of `new` that carries on an old one.
fn same_attribute<'a>(old: &Attribute, new: &'a Schema) -> Option<&'a Attribute> {
    new.all().iter().find(|new| new.name == old.name && new.slot.ty == old.slot.ty)
}

fn kind_named(spec: &EmitterSpec, name: &str) -> Option<usize> {
    spec.kinds.iter().position(|kind| kind.name == name)
}

impl World {
    /// Takes over the clock, the particles and the waiting births of the world that it replaces. Neither has an
    /// emitter in a crowd.
    pub fn inherit(&mut self, mut old: World) {
        let hz = std::mem::replace(&mut self.clock, old.clock).hz;
        if hz != old.clock.hz {
            // This only fails for want of memory, and then ages stretch rather than particles going.
            let _ = old.recount_legs();
            self.clock.set_hz(hz);
        }
        let by_name: FxHashMap<String, usize> =
            self.emitters.iter().map(|emitter| (emitter.spec.name.clone(), emitter.index)).collect();
        let successors: Vec<Option<usize>> =
            old.emitters.iter().map(|emitter| by_name.get(&emitter.spec.name).copied()).collect();
        let controls = &mut self.controls;
        for (emitter, successor) in old.emitters.iter_mut().zip(&successors) {
            if let Some(successor) = *successor {
                self.emitters[successor].inherit(emitter, &self.budget);
                if self.emitters[successor].spec.wrap != emitter.spec.wrap {
                    // Without the memory for this, the next step does it or reports the want.
                    let _ = self.emitters[successor].wrap_carried(self.clock.steps);
                }
                controls.emitters[successor].travel.resume(&old.controls.emitters[emitter.index].travel);
                controls.emitters[successor].alive = self.emitters[successor].alive();
            }
        }
        controls.unqueue(|emitter| self.emitters[emitter].made_initial_births);
        for emitter in self.emitters.iter().filter(|emitter| emitter.made_initial_births) {
            controls.emitters[emitter.index].turned_away = 0;
        }
        controls.grids.inherit(&mut old.controls.grids, &successors, &self.budget);
        old.controls.drop_repeated();
        let _ = old.controls.late.unpack(|_| true);
        carry_waiting(&old.controls, controls, &successors, self.clock.next().step as u32);
        controls.recount();
        if old.controls.is_stopped {
            controls.stop();
        }
    }
}

/// Keeps the births that wait for the next step.
fn carry_waiting(old: &Controls, new: &mut Controls, successors: &[Option<usize>], next_step: u32) {
    for run in &old.late.runs {
        let Some(successor) = successors[run.emitter as usize] else { continue };
        let (before, after) =
            (&old.emitters[run.emitter as usize].spec, new.emitters[successor].spec.clone());
        let kind = match usize::from(run.kind)
            .checked_sub(1)
            .map(|kind| kind_named(&after, &before.kinds[kind].name))
        {
            None => 0,
            Some(Some(kind)) => kind as u16 + 1,
            Some(None) => continue,
        };
        let carried = |field: &Field| {
            Some(Field {
                attribute: same_attribute(&before.schema[field.attribute], &after.schema)?.id,
                ..*field
            })
        };
        let fields: Vec<Field> = old.late.fields_of(run).iter().filter_map(carried).collect();
        let is_interrupted =
            run.asker.step == next_step && matches!(run.cause, Cause::Hook | Cause::InterruptedHook);
        new.has_interrupted |= is_interrupted;
        let cause = if is_interrupted { Cause::InterruptedHook } else { run.cause };
        let emitter = successors
            .get(run.asker.emitter as usize)
            .copied()
            .flatten()
            .map_or(u32::MAX, |successor| successor as u32);
        let carried = BirthRun {
            emitter: successor as u32,
            kind,
            cause,
            asker: Asker { emitter, ..run.asker },
            ..run.clone()
        };
        if new.late.push(carried, old.late.sweep_of(run), &fields).is_err() {
            return;
        }
    }
}

impl EmitterState {
    /// Brings the particles into a new box at once, which shows while the effect is paused.
    fn wrap_carried(&mut self, step: u64) -> crate::error::Result<()> {
        self.kinds.iter_mut().zip(&self.spec.kinds).try_for_each(|(state, kind)| {
            jumps::wrap_rows(&mut state.pool, kind, self.spec.wrap)?;
            state.trail.map_or(Ok(()), |trail| trail.cut_after(step, &mut state.pool))
        })
    }

    fn inherit(&mut self, old: &mut EmitterState, budget: &Budget) {
        (self.counts, self.births, self.has_lost_any) = (old.counts, old.births, old.has_lost_any);
        self.made_initial_births = old.made_initial_births;
        self.schedule.resume(&old.schedule);
        let alive = old.alive();
        let schema = &self.spec.schema;
        let mut moves: Vec<(Column, Column)> =
            (0..=Column::PREVIOUS[2].0).map(|at| (Column(at), Column(at))).collect();
        for before in old.spec.schema.all() {
            if let Some(after) = same_attribute(before, schema) {
                moves.extend(before.slot.lasting().zip(after.slot.lasting()));
            }
        }
        for (before, kind) in old.kinds.iter_mut().zip(&old.spec.kinds) {
            let Some(after) = kind_named(&self.spec, &kind.name).map(|at| &mut self.kinds[at]) else {
                continue;
            };
            let (mut defaults, mut moves) = (schema.defaults().to_vec(), moves.clone());
            defaults.extend(after.trail.iter().flat_map(|trail| trail.columns()).map(|_| 0));
            let kept_trail = before.trail.zip(after.trail).filter(|(old, new)| old.samples_alike(new));
            moves.extend(kept_trail.iter().flat_map(|(old, new)| old.columns().zip(new.columns())));
            // What was on a device that has failed is gone.
            if before.pool.device().is_some_and(|device| device.check().is_err()) {
                continue;
            }
            after.pool = std::mem::take(&mut before.pool);
            after.pool.hand_to(self.affinity.device());
            before.draining.iter_mut().for_each(|draining| draining.hand_to(self.affinity.device()));
            keep_youngest(&mut after.pool, after.capacity.unwrap_or(usize::MAX));
            after.pool.rearrange(&defaults, &moves, after.capacity, budget);

            if let (Some(mut draining), Some(_)) =
                (before.draining.take().filter(|pool| !pool.is_empty()), kept_trail)
            {
                moves.push((Column::ENDED_AT, Column::ENDED_AT));
                draining.rearrange(&defaults, &moves, None, budget);
                after.draining = Some(draining);
            }

            // History that the old script did not keep starts from the present. Where there is no
            // memory for it, the next step reports that; here no particle may be lost.
            let pool = &mut after.pool;
            if let (Some(trail), None) = (after.trail, kept_trail) {
                let _ = trail.begin(pool);
            }
            if self.needs.previous && !old.needs.previous {
                let _ = pool.copy_columns(AttributeId::POSITION.slot().value(), Column::PREVIOUS);
            }
            for attribute in schema.all().iter().filter(|attribute| self.needs.start_of(&attribute.name)) {
                if !old.needs.start_of(&attribute.name)
                    || same_attribute(attribute, &old.spec.schema).is_none()
                {
                    let _ = start_from_present(pool, attribute);
                }
            }
        }
        self.counts.ended += alive - self.alive();
    }
}

fn start_from_present(pool: &mut Pool, attribute: &Attribute) -> crate::error::Result<()> {
    for row in 0..pool.len() {
        if pool.word(attribute.slot.aim(), row) == 0 {
            for (value, start) in attribute.slot.value().zip(attribute.slot.start()) {
                pool.set(start, row, pool.number(value, row))?;
            }
        }
    }
    Ok(())
}

fn keep_youngest(pool: &mut Pool, capacity: usize) {
    if let Some(excess) = pool.len().checked_sub(capacity).filter(|&excess| excess > 0) {
        let mut rows: Vec<u32> = (0..pool.len() as u32).collect();
        rows.select_nth_unstable_by_key(excess - 1, |&row| pool.id(row as usize));
        rows.truncate(excess);
        rows.sort_unstable();
        pool.remove(&rows);
    }
}
