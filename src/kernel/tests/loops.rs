//! Loops and bailouts keep each particle's own values and reports, at every level.

use super::{COLUMNS, run_on, runners, tape};
use crate::kernel::backend::Bailout;
use crate::kernel::{Backend, Builder, Compare, Inputs, Job, Outcome, Repeat, Rows, Type, Var};
use crate::limits::{Budget, Cancel, Deadline};
use crate::particles::Pool;

/// Adds `term(i)` for each whole `i` from 1 to `count`.
fn sum(b: &mut Builder, count: Var, term: impl FnOnce(&mut Builder, Var) -> Var) -> Var {
    let (zero, one) = (b.constant(0.0), b.constant(1.0));
    b.enter(Var::ALWAYS);
    let (i, sum) = (b.carried(one, Type::Real, true), b.carried(zero, Type::Wide, false));
    let term = term(b, i);
    let (next, more, again) = (b.add(i, one), b.add(sum, term), b.compare(Compare::LessOrEqual, i, count));
    b.carry(i, next);
    b.carry(sum, more);
    let closed = b.repeat(again, Repeat { tag: 0, fallback_cost: u32::MAX });
    b.exit(closed, sum)
}

#[test]
fn nested_loops_of_uneven_lengths() {
    let tape = tape(|b, count, factor| {
        let total = sum(b, count, |b, i| sum(b, i, |b, j| b.multiply(j, factor)));
        b.store(COLUMNS[2], total, Var::ALWAYS);
    });
    let counts =
        (0..1300).map(|row| ((if row % 37 == 5 { row % 90 } else { row % 4 }) as f32, (row % 7) as f32));
    let counts: Vec<_> = counts.collect();
    for [n, factor, total] in runners().flat_map(|mut runner| run_on(&mut runner, &tape, &counts, &[])) {
        assert_eq!(total, factor * n * (n + 1.0) * (n + 2.0) / 6.0, "up to {n}");
    }
}

#[test]
fn a_particle_that_bails_out_of_a_loop_is_untouched_and_silent() {
    let tape = tape(|b, count, _| {
        let total = sum(b, count, |b, i| {
            b.report(Var::ALWAYS, 1, &[i]);
            let too_far = b.equals(i, 40.0);
            b.bail_out(&[too_far], 2);
            i
        });
        b.store(COLUMNS[0], total, Var::ALWAYS);
    });
    let count = |row: u32| if row % 100 == 3 { 50 } else { row % 30 };
    let listed: Vec<u32> = (0..700).filter(|row| row % 3 == 0).collect();
    for (mut runner, rows) in runners().zip([Rows::All, Rows::Listed(&listed)].into_iter().cycle()) {
        let (mut pool, mut outcome) = (Pool::new(&[], None, &Budget::new(1)), Outcome::default());
        pool.reset(&[0; 23], 700).unwrap();
        (0..700).for_each(|row| pool.set(COLUMNS[0], row as usize, count(row) as f32).unwrap());
        let (inputs, deadline) = (&Inputs::default(), &Deadline::new(60.0, &Cancel::default()));
        runner.run(&tape, Job { pool: &mut pool, rows, inputs, deadline }, &mut outcome).unwrap();

        let runs = |row: &u32| matches!(rows, Rows::All) || listed.contains(row);
        let bailed = (0..700).filter(runs).filter(|&row| count(row) == 50);
        assert!(outcome.bailouts().eq(bailed.map(|row| Bailout { row, tag: 2 })));
        for (row, n) in (0..700).map(|row| (row, count(row))) {
            let (total, turns) = if runs(&row) && n < 50 { (n * (n + 1) / 2, n + 1) } else { (n, 0) };
            assert_eq!(pool.number(COLUMNS[0], row as usize), total as f32);
            let reported = outcome.reports().filter(|report| report.row == row as usize);
            assert!(reported.map(|report| report.words[0]).eq((1..=turns).map(|i| i as f32)));
        }
    }
}
