//! Each operation on the tape equals its scalar meaning, with and without vector instructions.

use fearless_simd::Level;

use super::{Binary, Builder, Function, Inputs, Runner, Tape, Unary, Var};
use crate::limits::{Budget, Cancel, Deadline};
use crate::particles::{Column, Pool};

const VALUES: [f32; 17] = [
    0.0,
    -0.0,
    1.0,
    -1.0,
    0.5,
    -0.25,
    0.9,
    2.0,
    -3.0,
    7.5,
    -41.25,
    1e-6,
    1e4,
    3e38,
    f32::INFINITY,
    f32::NEG_INFINITY,
    f32::NAN,
];
const COLUMNS: [Column; 3] = [Column(20), Column(21), Column(22)];

fn same(a: f32, b: f32) -> bool {
    a.to_bits() == b.to_bits() || (a.is_nan() && b.is_nan())
}

fn pairs() -> impl Iterator<Item = (f32, f32)> {
    VALUES.into_iter().flat_map(|a| VALUES.map(|b| (a, b)))
}

/// Runs a program over every pair of values, at each level, and returns the columns.
fn run(write: impl Fn(&mut Builder, Var, Var)) -> [Vec<[f32; 3]>; 2] {
    let mut b = Builder::default();
    let (x, y) = (b.load(COLUMNS[0]), b.load(COLUMNS[1]));
    write(&mut b, x, y);
    let tape = Tape::new(&b.finish());
    [Level::baseline(), Level::new()].map(|level| {
        let mut pool = Pool::new(&[], None, &Budget::new(1));
        pool.reset(&[0; 23], pairs().count()).unwrap();
        for (row, (a, b)) in pairs().enumerate() {
            pool.set(COLUMNS[0], row, a).and(pool.set(COLUMNS[1], row, b)).unwrap();
        }
        let rows = 0..pool.len();
        Runner::at_level(level)
            .run(&tape, &mut pool, rows.clone(), &Inputs::default(), &Deadline::new(60.0, &Cancel::default()))
            .unwrap();
        rows.map(|row| pool.numbers(COLUMNS, row)).collect()
    })
}

fn check(name: &str, result: impl Fn(&mut Builder, Var, Var) -> Var, meaning: impl Fn(f32, f32) -> f32) {
    let write = |b: &mut Builder, x, y| {
        let result = result(b, x, y);
        b.store(COLUMNS[2], result, Var::ALWAYS);
    };
    for [a, b, result] in run(write).into_iter().flatten() {
        assert!(same(result, meaning(a, b)), "{name} of {a} and {b} is {result}, not {}", meaning(a, b));
    }
}

fn assert_close(name: &str, single: f32, exact: f64) {
    let near = (f64::from(single) - exact).abs() <= 4e-7 * exact.abs().max(1.0);
    assert!(same(single, exact as f32) || near, "{name} is {single}, not {exact}");
}

#[test]
fn unary_operations() {
    for &op in Unary::ALL {
        check(&format!("{op:?}"), |b, x, _| b.unary(op, x), |a, _| op.single(a));
        // No f32 is precise enough to have a phase at 3e38.
        for x in VALUES.into_iter().filter(|&x| x != 3e38 || !matches!(op, Unary::Sin | Unary::Cos)) {
            assert_close(&format!("{op:?} of {x}"), op.single(x), op.exact(x.into()));
        }
    }
}

#[test]
fn binary_operations() {
    for &op in Binary::ALL {
        check(&format!("{op:?}"), |b, x, y| b.binary(op, x, y), |a, b| op.single(a, b));
        for (a, b) in pairs() {
            assert_close(&format!("{op:?} of {a} and {b}"), op.single(a, b), op.exact(a.into(), b.into()));
        }
    }
}

#[test]
fn elementary_functions_hold_between_the_special_values() {
    for x in (-4000..4000).map(|at| at as f32 * 0.003_17) {
        for op in [Unary::Sin, Unary::Cos, Unary::Atan, Unary::Asin, Unary::Acos, Unary::Exp, Unary::Log] {
            assert_close(&format!("{op:?} of {x}"), op.single(x), op.exact(x.into()));
        }
    }
    for power in -30..30 {
        assert_eq!(Binary::Power.single(2.0, power as f32), 2f32.powi(power));
        assert_eq!(Unary::Log2.single(2f32.powi(power)), power as f32);
    }
}

#[test]
fn functions() {
    use Function::*;
    let functions = [
        (Normalize, 3),
        (Look, 6),
        (Slerp, 9),
        (Turn, 8),
        (Euler, 3),
        (Hsv, 3),
        (Perlin, 2),
        (Simplex, 3),
        (Curl, 3),
        (Glide, 9),
    ];
    for (function, inputs) in functions {
        for output in 0..function.outputs() {
            let call = |b: &mut Builder, x, y| {
                let args = [x, y, b.constant(0.375)].repeat(3);
                b.call(function, &args[..inputs])[output]
            };
            check(&format!("{function:?}"), call, |a, b| function.call(&[a, b, 0.375].repeat(3))[output]);
        }
    }
}

#[test]
fn a_product_merged_into_a_sum_is_still_rounded_twice() {
    for (op, flipped) in [(Binary::Add, false), (Binary::Subtract, false), (Binary::Subtract, true)] {
        let program = |b: &mut Builder, x, y| {
            let product = b.multiply(x, y);
            if flipped { b.binary(op, x, product) } else { b.binary(op, product, x) }
        };
        check(
            &format!("{op:?}"),
            program,
            |a, b| if flipped { op.single(a, a * b) } else { op.single(a * b, a) },
        );
    }
}

#[test]
fn columns_can_trade_places() {
    let trade = |b: &mut Builder, x, y| {
        let sum = b.add(x, y);
        b.store_all(COLUMNS, &[y, sum, x], Var::ALWAYS);
    };
    for (row, (a, b)) in run(trade).into_iter().flat_map(|rows| rows.into_iter().zip(pairs())) {
        assert!(
            row.into_iter().zip([b, a + b, a]).all(|(ours, expected)| same(ours, expected)),
            "{row:?} from {a} and {b}"
        );
    }
}
