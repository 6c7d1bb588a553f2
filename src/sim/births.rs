//! Makes births. Newborns are staged apart and join their pool only once all their hooks have
//! succeeded, and a fault takes back the rest of their lot, so that a mended script can make it whole.

use std::ops::Range;

use super::EmitterState;
use super::machine::{Life, Machine};
use super::plan::Stage;
use super::queue::{Queue, Run, Start};
use super::world::Turn;
use crate::effect::{EmitterSpec, Spread};
use crate::error::Result;
use crate::math::elementary::mix;
use crate::math::quat;
use crate::math::random::Stream;
use crate::particles::{AttributeId, Column, Pool};

/// The most newborns staged at once.
const CHUNK: usize = 1 << 15;
const ONE: u32 = 1f32.to_bits();

fn halves(id: u64) -> [u32; 2] {
    [id as u32, (id >> 32) as u32]
}

/// Writes the starting state of some of a run's births.
struct Stager<'a> {
    pool: &'a mut Pool,
    rows: Range<usize>,
    /// The first one's id, and how many of the run came before it.
    id: u64,
    before: u64,
}

impl Stager<'_> {
    fn same(&mut self, column: Column, word: u32) -> Result<()> {
        // The first run sets the word that the pool shares, which later ones usually repeat.
        if self.rows.start == 0 {
            self.pool.set_all(column, word);
            return Ok(());
        }
        self.pool.fill(column, self.rows.clone(), word)
    }

    fn each(&mut self, column: Column, word: impl Fn(u64) -> u32) -> Result<()> {
        if self.rows.len() == 1 {
            return self.same(column, word(0));
        }
        self.pool.words_mut(column)?[self.rows.clone()]
            .iter_mut()
            .zip(0..)
            .for_each(|(slot, at)| *slot = word(at));
        Ok(())
    }

    fn identify(&mut self, run: &Run) -> Result<()> {
        let (id, before) = (self.id, self.before);
        self.each(Column::ID[0], |at| halves(id + at)[0])?;
        if halves(id)[1] == halves(id + self.rows.len() as u64)[1] {
            self.same(Column::ID[1], halves(id)[1])?;
        } else {
            self.each(Column::ID[1], |at| halves(id + at)[1])?;
        }
        self.same(Column::COUNT, (run.group as f32).to_bits())?;
        match run.group {
            1 => self.same(Column::INDEX, ONE),
            group if group >= run.count => {
                self.each(Column::INDEX, |at| ((before + at + 1) as f32).to_bits())
            }
            group => self.each(Column::INDEX, |at| (((before + at) % group + 1) as f32).to_bits()),
        }
    }

    fn place(&mut self, run: &Run, queue: &Queue) -> Result<()> {
        let (start, before) = (run.start, self.before);
        let (end, first, spacing): (Start, f64, f64) = match run.sweep.map(|at| queue.sweeps[at as usize]) {
            Some(sweep) => (sweep.end, sweep.first, sweep.spacing),
            None => (start, 0.0, 0.0),
        };
        let share = |at: u64| (first + spacing * (before + at) as f64).clamp(0.0, 1.0) as f32;
        let ends = |start: &Start| [start.position.x, start.position.y, start.position.z, start.rest];
        let columns = AttributeId::POSITION.slot().value().chain([Column::REST]);
        for ((column, from), to) in columns.zip(ends(&start)).zip(ends(&end)) {
            if from == to {
                self.same(column, from.to_bits())?;
            } else {
                self.each(column, |at| mix(from, to, share(at)).to_bits())?;
            }
        }
        let columns = AttributeId::ROTATION.slot().value().chain(AttributeId::DIRECTION.slot().value());
        let words = |rotation: [f32; 4]| rotation.into_iter().chain(quat::rotate(rotation, [0.0, 1.0, 0.0]));
        for (column, value) in columns.clone().zip(words(start.rotation)) {
            self.same(column, value.to_bits())?;
        }
        if start.rotation != end.rotation {
            for (row, at) in self.rows.clone().zip(0..) {
                for (column, value) in
                    columns.clone().zip(words(quat::slerp(start.rotation, end.rotation, share(at))))
                {
                    self.pool.set(column, row, value)?;
                }
            }
        }
        Ok(())
    }

    fn give(&mut self, run: &Run, queue: &Queue, spec: &EmitterSpec) -> Result<()> {
        self.pool.fill(Column::GIVEN_KIND, self.rows.clone(), f32::from(run.kind).to_bits())?;
        for field in queue.fields_of(run) {
            let attribute = &spec.schema[field.attribute];
            self.pool.fill(attribute.slot.given(), self.rows.clone(), ONE)?;
            let together = if field.spread == Spread::Fixed { self.rows.len() } else { 1 };
            for (row, id) in self.rows.clone().step_by(together).zip(self.id..) {
                let value =
                    field.draw(attribute, Stream::new(spec.key.with_name("emit").halves(), halves(id), 0));
                for (column, value) in attribute.slot.value().zip(value) {
                    self.pool.fill(column, row..row + together, value.to_bits())?;
                }
            }
        }
        Ok(())
    }
}

impl EmitterState {
    /// Makes all the births of `runs` or, on a fault, none. With `advance`, each then lives through
    /// the rest of the step.
    pub(super) fn give_birth(
        &mut self,
        runs: &[Run],
        queue: &Queue,
        advance: bool,
        machine: &mut Machine,
        turn: &mut Turn<'_>,
    ) -> Result<()> {
        let total: u64 = runs.iter().map(|run| run.count).sum();
        let (mut left, mut runs, mut before) = (total, runs, 0);
        let (counts, births, asked) = (self.counts, self.births, machine.controls.late.runs.len());
        self.kinds.iter_mut().for_each(|kind| kind.before_births = kind.pool.len());
        let result = machine.with_scratch(|machine, staged| {
            while left > 0 {
                if self.select.is_empty() && self.kinds.iter().all(|kind| kind.room() == 0) {
                    self.skip(left);
                    break;
                }
                if left < total {
                    machine.deadline.check()?;
                }
                let count = left.min(CHUNK as u64) as usize;
                staged.reset(self.spec.schema.defaults(), count)?;
                staged.set_all(Column::LEG_STEP, turn.now.step as u32);
                let (mut row, mut given) = (0, false);
                while row < count {
                    let run = &runs[0];
                    let rows = row..count.min(row + (run.count - before).min(CHUNK as u64) as usize);
                    let mut stager =
                        Stager { pool: staged, rows: rows.clone(), id: self.births + 1 + row as u64, before };
                    stager.identify(run)?;
                    stager.place(run, queue)?;
                    stager.give(run, queue, &self.spec)?;
                    given |= run.kind != 0 || !run.fields.is_empty();
                    (row, before) = (rows.end, before + rows.len() as u64);
                    if before == run.count {
                        (runs, before) = (&runs[1..], 0);
                    }
                }
                left -= count as u64;
                self.births += count as u64;
                let gone = self.counts.ended + self.counts.removed;
                self.sort_into_kinds(staged, given, advance, machine, turn)?;
                let all_live = gone == self.counts.ended + self.counts.removed;
                if left > 0 && left + count as u64 == total && all_live {
                    self.make_room_for(left, runs)?;
                }
            }
            Ok(())
        });
        let controls = &mut machine.controls;
        if result.is_err() {
            (self.counts, self.births) = (counts, births);
            self.kinds.iter_mut().for_each(|kind| kind.pool.truncate(kind.before_births));
            controls.late.runs.truncate(asked);
        }
        controls.population = controls.population.saturating_sub(total);
        controls.set_alive(self.index, self.alive());
        result
    }

    /// Once the first newborns have shown which columns they need, claims the memory of the rest.
    /// A large burst then copies no pool as it grows, and one that cannot fit is refused at once.
    fn make_room_for(&mut self, births: u64, runs: &[Run]) -> Result<()> {
        if !self.select.is_empty() || runs.iter().any(|run| run.kind != 0) {
            return Ok(());
        }
        let starts = [0.0].into_iter().chain(self.shares.iter().copied());
        self.kinds.iter_mut().zip(starts.zip(&self.shares)).try_for_each(|(kind, (start, end))| {
            let expected = (births as f64 * (end - start)) as usize;
            kind.pool.reserve(kind.pool.len() + expected.min(kind.room()))
        })
    }

    pub(super) fn skip(&mut self, count: u64) {
        // Ids stay exact as Lua numbers however many births are turned away.
        self.births += count.min((1u64 << 52).saturating_sub(self.births));
        self.counts.skipped = self.counts.skipped.saturating_add(count);
    }

    /// Counts births that a `clear` overtook within their step.
    pub(super) fn end_unseen(&mut self, count: u64) {
        let count = count.min((1u64 << 52).saturating_sub(self.births));
        self.births += count;
        self.counts.born += count;
        self.counts.ended += count;
    }

    fn sort_into_kinds(
        &mut self,
        staged: &mut Pool,
        given: bool,
        advance: bool,
        machine: &mut Machine,
        turn: &mut Turn<'_>,
    ) -> Result<()> {
        let count = staged.len();
        if turn.needs.previous {
            staged.copy_columns(AttributeId::POSITION.slot().value(), Column::PREVIOUS)?;
        }
        if self.kinds.len() == 1 && self.select.is_empty() {
            staged.truncate(self.kinds[0].room());
            self.counts.skipped = self.counts.skipped.saturating_add((count - staged.len()) as u64);
            return self.raise(0, staged, given, advance, machine, turn);
        }

        let (_, select, mut pass) = self.pass(0, turn, Life::Birth { given });
        machine.run(select, staged, &mut pass)?;
        self.kinds.iter_mut().for_each(|kind| kind.chosen.clear());
        let key = self.spec.key.with_name("select").halves();
        for row in 0..count {
            let choice = match staged.number(Column::GIVEN_KIND, row) as usize {
                0 if self.select.is_empty() => {
                    let drawn = f64::from(Stream::new(key, halves(staged.id(row)), 0).draw());
                    1 + self.shares.partition_point(|&share| share <= drawn)
                }
                0 => staged.number(Column::CHOICE, row) as usize,
                given => given,
            };
            match self.kinds.get_mut(choice.wrapping_sub(1)) {
                Some(kind) if kind.chosen.len() < kind.room() => kind.chosen.push(row as u32),
                _ => self.counts.skipped = self.counts.skipped.saturating_add(1),
            }
        }
        machine.with_scratch(|machine, chosen| {
            (0..self.kinds.len()).try_for_each(|kind| {
                if self.kinds[kind].chosen.is_empty() {
                    return Ok(());
                }
                chosen.gather(staged, &self.kinds[kind].chosen)?;
                self.raise(kind, chosen, given, advance, machine, turn)
            })
        })
    }

    /// Takes newborns of one kind through `init`, `target` and their first advance, into their pool.
    fn raise(
        &mut self,
        kind: usize,
        staged: &mut Pool,
        given: bool,
        advance: bool,
        machine: &mut Machine,
        turn: &mut Turn<'_>,
    ) -> Result<()> {
        let count = staged.len() as u64;
        self.kinds[kind].pool.prefetch_rows(self.kinds[kind].pool.len());
        let (plan, _, mut pass) = self.pass(kind, turn, Life::Birth { given });
        machine.run(&plan.birth, staged, &mut pass)?;
        self.record_starts(staged, turn)?;
        if let Some(trail) = &self.kinds[kind].trail {
            trail.begin(staged)?;
        }
        if turn.needs.previous && !advance {
            staged.copy_columns(AttributeId::POSITION.slot().value(), Column::PREVIOUS)?;
        }
        let (plan, _, mut pass) = self.pass(kind, turn, Life::Newborn);
        machine.run(if advance { &plan.step } else { &[Stage::Check] }, staged, &mut pass)?;
        let (ended, removed) = self.settle(kind, staged, machine, turn)?;

        for column in [Column::REST, Column::CHOICE, Column::GIVEN_KIND] {
            staged.set_all(column, 0);
        }
        if given {
            self.spec.schema.all().iter().for_each(|attribute| staged.set_all(attribute.slot.given(), 0));
        }
        self.kinds[kind].pool.append(staged)?;
        self.counts.born += count;
        self.counts.ended += ended;
        self.counts.removed += removed;
        Ok(())
    }
}
