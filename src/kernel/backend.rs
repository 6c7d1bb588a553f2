//! What a back end is: something that compiles a [`Program`], and runs it on a pool.

use std::any::Any;
use std::iter::{Chain, Map};
use std::ops::Range;
use std::slice;
use std::sync::Arc;

use super::{Deposits, Inputs, Program};
use crate::error::Result;
use crate::limits::Deadline;
use crate::particles::Pool;

/// A program as one back end compiled it. Any instance of that back end can run it.
pub(crate) type Executable = Arc<dyn Any + Send + Sync>;

pub(crate) trait Backend: Send {
    /// Two with one name can run each other's executables.
    fn name(&self) -> &'static str;

    fn why_no_machine_code(&self) -> Option<&'static str>;

    fn compile(&self, program: &Program) -> Executable;

    /// What was reported is in `outcome` even after a fault, as far as the run got.
    fn run(&mut self, executable: &Executable, job: Job<'_>, outcome: &mut Outcome) -> Result<()>;
}

pub(crate) struct Job<'a> {
    pub pool: &'a mut Pool,
    pub rows: Rows<'a>,
    pub inputs: &'a Inputs,
    pub deadline: &'a Deadline,
}

#[derive(Clone, Copy)]
pub(crate) enum Rows<'a> {
    All,
    /// In ascending order.
    Listed(&'a [u32]),
}

pub(crate) type RowNumbers<'a> = Chain<Range<usize>, Map<slice::Iter<'a, u32>, fn(&u32) -> usize>>;

impl<'a> Rows<'a> {
    /// In a pool of `len`.
    pub fn numbers(self, len: usize) -> RowNumbers<'a> {
        let (all, listed) = if let Rows::Listed(listed) = self { (0..0, listed) } else { (0..len, &[][..]) };
        all.chain(listed.iter().map((|&row| row as usize) as fn(&u32) -> usize))
    }
}

pub(crate) struct Report<'a> {
    pub tag: u32,
    pub row: usize,
    pub words: &'a [f32],
}

/// A particle that a program left untouched.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Bailout {
    pub row: u32,
    pub tag: u32,
}

pub(super) struct Reported {
    pub tag: u32,
    pub row: u32,
    /// Its part of [`Events::words`].
    words: Range<u32>,
}

/// What a run hands back for one stretch of rows.
#[derive(Default)]
pub(super) struct Events {
    pub reports: Vec<Reported>,
    words: Vec<f32>,
    pub deposits: Deposits,
    pub bailouts: Vec<Bailout>,
    /// The tag of the loop that was running when time or memory ran out.
    pub overran: Option<u32>,
}

impl Events {
    #[inline]
    pub fn report(&mut self, tag: u32, row: usize, words: impl Iterator<Item = f32>) {
        let start = self.words.len() as u32;
        self.words.extend(words);
        self.reports.push(Reported { tag, row: row as u32, words: start..self.words.len() as u32 });
    }
}

/// What a run hands back. Its memory is kept for the next.
#[derive(Default)]
pub(crate) struct Outcome {
    stretches: Vec<Events>,
    used: usize,
}

impl Outcome {
    /// Empties it, and lends the events of each stretch of rows, in order.
    pub(super) fn begin(&mut self, stretches: usize) -> &mut [Events] {
        if self.stretches.len() < stretches {
            self.stretches.resize_with(stretches, Events::default);
        }
        self.used = stretches;
        for events in &mut self.stretches[..stretches] {
            events.reports.clear();
            events.words.clear();
            events.deposits.clear();
            events.bailouts.clear();
            events.overran = None;
        }
        &mut self.stretches[..stretches]
    }

    /// Those of one particle are in the program's order. Outside loops, rows ascend within a tag.
    pub fn reports(&self) -> impl Iterator<Item = Report<'_>> {
        self.stretches[..self.used].iter().flat_map(|events| {
            events.reports.iter().map(|Reported { tag, row, words }| Report {
                tag: *tag,
                row: *row as usize,
                words: &events.words[words.start as usize..words.end as usize],
            })
        })
    }

    /// Those of each stretch of rows, in order. The caller may swap them for others.
    pub fn deposits(&mut self) -> impl Iterator<Item = &mut Deposits> {
        self.stretches[..self.used].iter_mut().map(|events| &mut events.deposits)
    }

    /// In the order of their rows.
    pub fn bailouts(&self) -> impl Iterator<Item = Bailout> {
        self.stretches[..self.used].iter().flat_map(|events| events.bailouts.iter().copied())
    }

    /// The tag of the loop that was running when time or memory ran out.
    pub fn overran(&self) -> Option<u32> {
        self.stretches[..self.used].iter().find_map(|events| events.overran)
    }
}
