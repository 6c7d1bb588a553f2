//! Runs one program on the tape and as machine code, and compares all that comes of it.

use std::sync::Arc;

use super::{WORDS, Words, columns, runner};
use crate::kernel::backend::Bailout;
use crate::kernel::compiled::Compiled;
use crate::kernel::jit::Target;
use crate::kernel::{Backend, Executable, Inputs, Job, NOWHERE, Outcome, Program, Rows, Runner};
use crate::limits::{Budget, Cancel, Deadline};
use crate::math::simd::Level;
use crate::particles::Pool;

/// Those that machine code is written for. Every x86-64 that runs these tests is to have one.
pub(super) fn machine_levels() -> impl Iterator<Item = Level> {
    assert!(!cfg!(target_arch = "x86_64") || Target::of(Level::widest()).is_ok());
    Level::available().filter(|&level| Target::of(level).is_ok())
}

#[derive(Clone)]
pub(super) struct Case<'a> {
    pub program: &'a Program,
    pub rows: &'a [Words],
    pub chosen: Rows<'a>,
    pub inputs: Inputs,
}

/// Words are bits, with every NaN the same.
#[derive(Debug, PartialEq)]
struct Results {
    rows: Vec<[u32; WORDS]>,
    reports: Vec<(u32, usize, Vec<u32>)>,
    deposits: Vec<(u32, Vec<u32>)>,
    bailouts: Vec<Bailout>,
}

fn bits(number: f32) -> u32 {
    if number.is_nan() { f32::NAN } else { number }.to_bits()
}

impl<'a> Case<'a> {
    pub fn new(program: &'a Program, rows: &'a [Words]) -> Case<'a> {
        Case { program, rows, chosen: Rows::All, inputs: Inputs::default() }
    }

    /// A column in which all rows agree is one word.
    pub fn pool(&self) -> Pool {
        let mut pool = Pool::new(&[], None, &Budget::new(16));
        pool.reset(&[0; 20 + WORDS], self.rows.len()).unwrap();
        for (at, column) in columns().into_iter().enumerate() {
            pool.set_all(column, self.rows[0][at].to_bits());
            self.rows.iter().enumerate().for_each(|(row, words)| pool.set(column, row, words[at]).unwrap());
        }
        pool
    }

    fn run(&self, runner: &mut Runner, executable: &Executable) -> Results {
        let (mut pool, mut outcome, deadline) =
            (self.pool(), Outcome::default(), &Deadline::new(600.0, &Cancel::default()));
        runner
            .run(
                executable,
                Job { pool: &mut pool, rows: self.chosen, inputs: &self.inputs, deadline },
                &mut outcome,
            )
            .unwrap();
        let mut deposits = Vec::new();
        for (label, groups) in outcome.deposits().flat_map(|stretch| stretch.runs()) {
            for group in groups {
                let words =
                    |lane: usize| group.iter().map(|words| bits(f32::from_bits(words[lane]))).collect();
                let lanes = (0..group[0].len()).filter(|&lane| group[0][lane] != NOWHERE);
                deposits.extend(lanes.map(|lane| (label, words(lane))));
            }
        }
        let reports = outcome
            .reports()
            .map(|report| (report.tag, report.row, report.words.iter().copied().map(bits).collect()));
        Results {
            rows: (0..pool.len()).map(|row| pool.numbers(columns(), row).map(bits)).collect(),
            reports: reports.collect(),
            deposits,
            bailouts: outcome.bailouts().collect(),
        }
    }
}

/// Gives the rows.
#[track_caller]
pub(super) fn assert_all_agree(name: &str, case: &Case<'_>) -> Vec<Words> {
    assert_agree_in_turn(name, std::slice::from_ref(case))
}

/// The cases have one program, and each runs on the code that the last one left. Gives the rows of the last.
#[track_caller]
pub(super) fn assert_agree_in_turn(name: &str, cases: &[Case<'_>]) -> Vec<Words> {
    let executable: Executable = Arc::new(Compiled::new(cases[0].program));
    let expected: Vec<Results> =
        cases.iter().map(|case| case.run(&mut runner(Level::widest(), false), &executable)).collect();
    for mut runner in machine_levels().map(|level| runner(level, true)) {
        for (case, expected) in cases.iter().zip(&expected) {
            let (ours, on) = (case.run(&mut runner, &executable), runner.name());
            for ((ours, theirs), row) in ours.rows.iter().zip(&expected.rows).zip(case.rows) {
                let [shown, wanted] = [ours, theirs].map(|words| words.map(f32::from_bits));
                assert!(ours == theirs, "{name} of {row:?}\nis {shown:?} on {on},\nnot {wanted:?}");
            }
            assert!(ours == *expected, "{name} hands back something else on {on}");
        }
    }
    expected[expected.len() - 1].rows.iter().map(|row| row.map(f32::from_bits)).collect()
}
