//! The ends and beginnings of legs.

use glam::Vec3;

use super::machine::{Life, Machine};
use super::world::Turn;
use super::{EmitterState, NanReport};
use crate::error::Result;
use crate::particles::{AttributeId, Column, Pool};

/// A tape reports its kills without storing them. After a fault they are stored, for the next step.
pub(super) fn keep_kills(pool: &mut Pool, due: &[(u32, bool)]) {
    for &(row, _) in due.iter().filter(|due| due.1) {
        let _ = pool.set(Column::KILLED, row as usize, 1.0);
    }
}

impl EmitterState {
    /// Records the values that the leg starts from, for tweening and for `p.from`.
    pub(super) fn record_starts(&self, pool: &mut Pool, turn: &Turn<'_>) -> Result<()> {
        for attribute in self.spec.schema.all() {
            if pool.uses(attribute.slot.aim()) || turn.needs.start_of(&attribute.name) {
                pool.copy_columns(attribute.slot.value(), attribute.slot.start())?;
            }
        }
        Ok(())
    }

    /// Completes the particles that the last pass found due, and removes those that are not
    /// restarted. Returns how many ended, and how many had lost their position.
    pub(super) fn settle(
        &mut self,
        kind: usize,
        pool: &mut Pool,
        machine: &mut Machine,
        turn: &mut Turn<'_>,
    ) -> Result<(u64, u64)> {
        if machine.due.is_empty() {
            return Ok((0, 0));
        }
        let [mut leaving, mut ending] = std::mem::take(&mut turn.lists.rows);
        let due = std::mem::take(&mut machine.due);
        leaving.clear();
        leaving.extend(due.iter().map(|due| due.0));
        ending.clear();
        for &row in &leaving {
            if Vec3::from(pool.numbers(AttributeId::POSITION.slot().columns(), row as usize)).is_finite() {
                ending.push(row);
            } else if turn.lost.is_none() {
                *turn.lost = Some(NanReport::new(self, kind, pool, row as usize, turn.now));
            }
        }
        let lost = leaving.len() - ending.len();

        if !self.kinds[kind].plan.complete.is_empty() && !ending.is_empty() {
            let asked = machine.controls.late.runs.len();
            machine
                .with_scratch(|machine, ended| {
                    ended.gather(pool, &ending)?;
                    let mut kills = due.iter().filter(|due| due.1).map(|due| due.0).peekable();
                    for (at, &row) in ending.iter().enumerate() {
                        while kills.next_if(|&killed| killed < row).is_some() {}
                        ended.set(Column::KILLED, at, u8::from(kills.peek() == Some(&row)).into())?;
                        ended.set(Column::REST, at, turn.now.overtime(ended, at) as f32)?;
                    }
                    let (plan, _, mut pass) = self.pass(kind, turn, Life::Grown);
                    machine.run(&plan.complete, ended, &mut pass)?;
                    self.restart(kind, ended, &mut ending, machine, turn, |renewed, rows, aimed| {
                        aimed.and_then(|()| pool.scatter(renewed, rows))
                    })
                })
                .inspect_err(|_| {
                    // The mended script completes them all again.
                    machine.controls.late.runs.truncate(asked);
                    keep_kills(pool, &due);
                })?;
            let mut staying = ending.iter().peekable();
            leaving.retain(|row| staying.next_if_eq(&row).is_none());
        }
        pool.remove(&leaving);
        if pool.uses(Column::KILLED) && (0..pool.len()).all(|row| pool.word(Column::KILLED, row) == 0) {
            pool.set_all(Column::KILLED, 0);
        }
        let ended = leaving.len() - lost;
        (turn.lists.rows, machine.due) = ([leaving, ending], due);
        Ok((ended as u64, lost as u64))
    }

    /// Begins a new leg for each of `marked` that called `restart`, aged by its `Column::REST` at
    /// the step's end. `marked` are copies of `rows` of a pool; only the restarted stay in `rows`.
    /// `put_back` is given those, and the outcome of their `target`.
    pub(super) fn restart(
        &mut self,
        kind: usize,
        marked: &mut Pool,
        rows: &mut Vec<u32>,
        machine: &mut Machine,
        turn: &mut Turn<'_>,
        put_back: impl FnOnce(&mut Pool, &[u32], Result<()>) -> Result<()>,
    ) -> Result<()> {
        if !marked.uses(Column::RESTARTED) {
            rows.clear();
            return Ok(());
        }
        let places: Vec<u32> =
            (0..marked.len() as u32).filter(|&at| marked.word(Column::RESTARTED, at as usize) != 0).collect();
        *rows = places.iter().map(|&at| rows[at as usize]).collect();
        machine.with_scratch(|machine, renewed| {
            renewed.gather(marked, &places)?;
            for leg in renewed.words_mut(Column::LEG)? {
                *leg = (f32::from_bits(*leg) + 1.0).to_bits();
            }
            renewed.copy_columns([Column::REST], [Column::LEG_AGE])?;
            renewed.set_all(Column::LEG_STEP, turn.ends.step as u32);
            let aims = self.spec.schema.all().iter().map(|attribute| attribute.slot.aim());
            for column in aims.chain([Column::KILLED, Column::RESTARTED, Column::REST]) {
                renewed.set_all(column, 0);
            }
            let (plan, _, mut pass) = self.pass(kind, turn, Life::Grown);
            let aimed = machine.run(&plan.birth[plan.targets_from..], renewed, &mut pass);
            self.record_starts(renewed, turn)?;
            put_back(renewed, rows, aimed)
        })
    }
}
