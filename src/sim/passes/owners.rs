//! What differs among the emitters whose particles one pass runs, as a small table.

use std::ops::Range;

use super::context::{PassContext, random_key};
use super::key::PassKey;
use super::plan::{PlannedStage, Stage};
use crate::math::random::Key;
use crate::sim::clock::Now;
use crate::sim::formulas::{self, COMMON_INPUTS};

/// Where one of a pass's inputs comes from. `bind` lays them out.
#[derive(Clone, Copy)]
enum Source {
    Common(usize),
    /// One half of the key of an entry or, after those, of the choice of a kind.
    Key {
        at: usize,
        half: usize,
    },
    /// One of an entry's own numbers, by its place among those of all entries.
    Number(usize),
    Inherited(usize),
    /// It is the same for all, or they would not share a pool.
    Alike,
}

/// Each list has an item for each value of `Column::OWNER`, whether or not that is in use.
#[derive(Default)]
pub(crate) struct Owners {
    pub clocks: Vec<Now>,
    /// What a birth gains of its emitter's velocity.
    pub inherited: Vec<[f32; 3]>,
    /// Whether any two differ in their clocks, and in the length of their steps.
    pub clocks_differ: bool,
    pub steps_differ: bool,
    keys: Vec<Vec<Key>>,
    numbers: Vec<Vec<f64>>,
    /// For each of those: the first owner's, and whether any other's has ever differed.
    first_numbers: Vec<(f64, bool)>,
    /// Each entry's part of them.
    entries: Vec<Range<usize>>,
}

impl Owners {
    /// From the numbers of each entry of the first.
    pub fn new<'a>(numbers: impl Iterator<Item = &'a [f64]>) -> Owners {
        let mut owners = Owners::default();
        for numbers in numbers {
            owners.entries.push(owners.first_numbers.len()..owners.first_numbers.len() + numbers.len());
            owners.first_numbers.extend(numbers.iter().map(|&number| (number, false)));
        }
        owners.keys.resize(owners.entries.len() + 1, Vec::new());
        owners.numbers.resize(owners.first_numbers.len(), Vec::new());
        owners
    }

    pub fn count(&self) -> usize {
        self.clocks.len()
    }

    pub fn resize(&mut self, count: usize, now: Now) {
        self.clocks.resize(count, now);
        self.inherited.resize(count, [0.0; 3]);
        self.keys.iter_mut().for_each(|keys| keys.resize(count, Key::default()));
        self.numbers.iter_mut().for_each(|numbers| numbers.resize(count, 0.0));
    }

    pub fn set_keys(&mut self, owner: usize, keys: impl Iterator<Item = Key>) {
        self.keys.iter_mut().zip(keys).for_each(|(keys, key)| keys[owner] = key);
    }

    pub fn set_numbers(&mut self, owner: usize, entry: usize, numbers: &[f64]) {
        for (at, &number) in self.entries[entry].clone().zip(numbers) {
            let (first, differs) = &mut self.first_numbers[at];
            *differs |= first.to_bits() != number.to_bits();
            self.numbers[at][owner] = number;
        }
    }

    fn source(&self, index: usize, pass: &PassKey, stages: &[PlannedStage]) -> Source {
        if index < COMMON_INPUTS {
            return Source::Common(index);
        }
        let stage = pass.stages.partition_point(|stage| stage.inputs.numbers <= index) - 1;
        match (stages[stage].stage, index - pass.stages[stage].inputs.numbers) {
            (Stage::Entry(at), half @ 0..2) => Source::Key { at: at as usize, half },
            (Stage::Entry(at), own) => Source::Number(self.entries[at as usize].start + own - 2),
            (Stage::Choose, half) => Source::Key { at: self.entries.len(), half },
            (Stage::Inherit, axis) => Source::Inherited(axis),
            (Stage::Restart, _) => Source::Common(formulas::STEP),
            (Stage::Wrap, _) => Source::Alike,
            (stage, _) => unreachable!("{stage:?} has no inputs in a shared pool"),
        }
    }

    pub fn varies(&self, index: u32, pass: &PassKey, stages: &[PlannedStage]) -> bool {
        match self.source(index as usize, pass, stages) {
            Source::Common(formulas::KIND) | Source::Alike => false,
            Source::Common(formulas::TIME | formulas::STEP) => self.clocks_differ,
            Source::Common(_) => self.steps_differ,
            Source::Number(at) => self.first_numbers[at].1,
            Source::Key { .. } | Source::Inherited(_) => true,
        }
    }

    /// Gives the values of an input that varies, from the owner `first` on.
    pub fn read(
        &self,
        index: u32,
        (pass, stages): (&PassKey, &[PlannedStage]),
        context: &PassContext<'_>,
        first: usize,
        values: &mut [f64],
    ) {
        let owners = values.iter_mut().zip(first..);
        match self.source(index as usize, pass, stages) {
            Source::Common(formulas::STEP) => {
                owners.for_each(|(value, owner)| *value = (self.clocks[owner].step as u32).into())
            }
            Source::Common(at) => owners.for_each(|(value, owner)| {
                *value = formulas::common_inputs(self.clocks[owner], context.kind)[at]
            }),
            Source::Key { at, half } => owners.for_each(|(value, owner)| {
                *value =
                    random_key(self.keys[at][owner], context.life, self.clocks[owner]).halves()[half].into()
            }),
            Source::Number(at) => owners.for_each(|(value, owner)| *value = self.numbers[at][owner]),
            Source::Inherited(axis) => {
                owners.for_each(|(value, owner)| *value = self.inherited[owner][axis].into())
            }
            Source::Alike => {}
        }
    }
}
