//! Each operation equals its scalar meaning: on the tape, with and without vector instructions, and as machine code.

#[cfg(target_arch = "x86_64")]
mod conventions;
mod expansions;
mod generated;
mod loops;
mod machine;
mod peepholes;
mod runs;
mod wide;

use std::sync::Arc;

use super::compiled::Compiled;
use super::tape::Action;
use super::{Backend, Executable, Job, Outcome, Rows};
use super::{Binary, Builder, Compare, Convert, Function, Inputs, Integer, Runner, Type, Unary, Var};
use crate::limits::{Budget, Cancel, Deadline};
use crate::math::perlin::perlin;
use crate::math::simd::Level;
use crate::options::Options;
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
/// Enough for any function's inputs.
const WORDS: usize = 10;
type Words = [f32; WORDS];

fn columns() -> [Column; WORDS] {
    std::array::from_fn(|at| Column(20 + at as u16))
}

fn same(a: f32, b: f32) -> bool {
    a.to_bits() == b.to_bits() || (a.is_nan() && b.is_nan())
}

fn pairs() -> impl Iterator<Item = (f32, f32)> {
    VALUES.into_iter().flat_map(|a| VALUES.map(|b| (a, b)))
}

fn tape(write: impl Fn(&mut Builder, Var, Var)) -> Executable {
    let mut b = Builder::default();
    let (x, y) = (b.load(COLUMNS[0]), b.load(COLUMNS[1]));
    write(&mut b, x, y);
    Arc::new(Compiled::new(&b.finish()))
}

/// Runs a tape on a particle for each pair of values, and returns the columns.
fn run_on(runner: &mut Runner, tape: &Executable, pairs: &[(f32, f32)], numbers: &[f64]) -> Vec<[f32; 3]> {
    let rows: Vec<[f32; 2]> = pairs.iter().map(|&pair| pair.into()).collect();
    run_rows(runner, tape, &rows, numbers).into_iter().map(|[a, b, c, ..]| [a, b, c]).collect()
}

fn run_rows<const N: usize>(
    runner: &mut Runner,
    tape: &Executable,
    rows: &[[f32; N]],
    numbers: &[f64],
) -> Vec<Words> {
    let mut pool = Pool::new(&[], None, &Budget::new(1));
    pool.reset(&[0; 20 + WORDS], rows.len()).unwrap();
    for (row, words) in rows.iter().enumerate() {
        columns().into_iter().zip(words).for_each(|(column, &word)| pool.set(column, row, word).unwrap());
    }
    let inputs = Inputs { numbers: numbers.to_vec(), resources: Vec::new() };
    let deadline = &Deadline::new(60.0, &Cancel::default());
    let job = Job { pool: &mut pool, rows: Rows::All, inputs: &inputs, deadline };
    runner.run(tape, job, &mut Outcome::default()).unwrap();
    (0..rows.len()).map(|row| pool.numbers(columns(), row)).collect()
}

/// A formula's tape, and its results for each row at one level after another.
fn run_formula(
    rows: &[Words],
    formula: impl Fn(&mut Builder, [Var; WORDS]) -> Vec<Var>,
) -> (Executable, Vec<Words>) {
    let tape = tape(|b, _, _| {
        let args = columns().map(|column| b.load(column));
        let results = formula(b, args);
        b.store_all(columns(), &results, Var::ALWAYS);
    });
    let results = runners().flat_map(|mut runner| run_rows(&mut runner, &tape, rows, &[])).collect();
    (tape, results)
}

fn runners() -> impl Iterator<Item = Runner> {
    let on_tape = Level::available().map(|level| runner(level, false));
    on_tape.chain(runs::machine_levels().map(|level| runner(level, true)))
}

fn runner(level: Level, jit: bool) -> Runner {
    Runner::new(&Options {
        level: Some(level),
        jit,
        jit_at_once: true,
        threads: Some(1),
        ..Options::default()
    })
}

fn actions(executable: &Executable) -> impl Iterator<Item = Action> {
    executable.downcast_ref::<Compiled>().unwrap().tape.instructions.iter().map(|step| step.action)
}

/// Runs a program over every pair of values, at each level.
fn run(write: impl Fn(&mut Builder, Var, Var)) -> Vec<Vec<[f32; 3]>> {
    let (tape, pairs) = (tape(write), pairs().collect::<Vec<_>>());
    runners().map(|mut runner| run_on(&mut runner, &tape, &pairs, &[])).collect()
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
        for x in
            VALUES.into_iter().filter(|&x| x != 3e38 || !matches!(op, Unary::Sin | Unary::Cos | Unary::Tan))
        {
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

/// Checks a program against `meaning` with both arguments varying, uniform and constant.
fn check_all_ways(
    name: &str,
    result: impl Fn(&mut Builder, Var, Var) -> Var,
    meaning: impl Fn(f32, f32) -> f32,
) {
    check(name, &result, &meaning);
    let uniform = tape(|b, _, _| {
        let [x, y] = [0, 1].map(|at| b.input(at, Type::Real));
        let result = result(b, x, y);
        b.store(COLUMNS[2], result, Var::ALWAYS);
    });
    let mut runner = runner(Level::widest(), true);
    for (x, y) in pairs() {
        let [[_, _, value]] = run_on(&mut runner, &uniform, &[(0.0, 0.0)], &[x.into(), y.into()])[..] else {
            unreachable!("one particle went in")
        };
        assert!(same(value, meaning(x, y)), "{name} of the uniforms {x} and {y} is {value}");
        let mut b = Builder::default();
        let [x_var, y_var] = [x, y].map(|value| b.constant(value.into()));
        let folded = result(&mut b, x_var, y_var);
        assert!(
            same(b.as_constant(folded).unwrap() as f32, meaning(x, y)),
            "{name} of the constants {x} and {y}"
        );
    }
}

#[test]
fn integer_operations() {
    type Meaning = fn(i64, i64) -> i64;
    let meanings: [(Integer, Meaning); 9] = [
        (Integer::Add, |a, b| a + b),
        (Integer::Subtract, |a, b| a - b),
        (Integer::Multiply, |a, b| a * b),
        (Integer::And, |a, b| a & b),
        (Integer::Or, |a, b| a | b),
        (Integer::Xor, |a, b| a ^ b),
        (Integer::ShiftLeft, |a, b| a << b.rem_euclid(32)),
        (Integer::ShiftRight, |a, b| a.rem_euclid(1 << 32) >> b.rem_euclid(32)),
        (Integer::ShiftRightSigned, |a, b| a >> b.rem_euclid(32)),
    ];
    for (op, meaning) in meanings {
        let program = |b: &mut Builder, x, y| {
            let [x, y] = [x, y].map(|number| b.convert(Convert::ToSigned, number));
            let result = b.integer(op, x, y);
            b.convert(Convert::FromSigned, result)
        };
        let meaning = |a: f32, b: f32| meaning((a as i32).into(), (b as i32).into()) as i32 as f32;
        check_all_ways(&format!("{op:?}"), program, meaning);
    }
}

#[test]
fn conversions() {
    let through = |ops: &'static [Convert]| {
        move |b: &mut Builder, x, _| ops.iter().fold(x, |value, &op| b.convert(op, value))
    };
    let low_bits = |x: f32| match x {
        1e19.. if cfg!(target_arch = "aarch64") => u32::MAX,
        _ => f64::from(x).trunc().rem_euclid(2f64.powi(32)) as u32,
    };
    check_all_ways("wrap", through(&[Convert::Wrap, Convert::Unsigned]), |x, _| low_bits(x) as f32);
    check_all_ways("signed", through(&[Convert::ToBits, Convert::Signed]), |x, _| x.to_bits() as i32 as f32);
    check_all_ways("cast", through(&[Convert::ToSigned, Convert::FromBits]), |x, _| {
        f32::from_bits(x as i32 as u32)
    });
    let zeros = through(&[Convert::ToBits, Convert::LeadingZeros, Convert::FromSigned]);
    check_all_ways("zeros", zeros, |x, _| x.to_bits().leading_zeros() as f32);
    let is_nan = |b: &mut Builder, x, _| {
        let is_nan = b.convert(Convert::IsNan, x);
        b.flag(is_nan)
    };
    check_all_ways("NaN", is_nan, |x, _| x.is_nan().into());
    let least = |b: &mut Builder, x, y| {
        let [x, y] = [x, y].map(|number| b.convert(Convert::ToBits, number));
        let less = b.compare(Compare::Less, x, y);
        let least = b.select(less, x, y);
        b.convert(Convert::FromBits, least)
    };
    check_all_ways("unsigned order", least, |x, y| f32::from_bits(x.to_bits().min(y.to_bits())));
}

#[test]
fn elementary_functions_hold_between_the_special_values() {
    for x in (-4000..4000).map(|at| at as f32 * 0.003_17) {
        for &op in Unary::ALL {
            assert_close(&format!("{op:?} of {x}"), op.single(x), op.exact(x.into()));
        }
    }
    for (x, y) in (1..3000).flat_map(|at| [0.37, -2.2, 9.5, 30.0].map(|y| (at as f32 * 0.003_17, y))) {
        let exact = f64::from(x).powf(y.into()) as f32;
        assert!(Binary::Power.single(x, y).to_bits().abs_diff(exact.to_bits()) <= 1, "{x} ^ {y}");
    }
    for (base, power) in (1..=16u32).flat_map(|base| (0..=6).map(move |power| (base, power))) {
        assert_eq!(Binary::Power.single(base as f32, power as f32), base.pow(power) as f32);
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
        (Simplex4, 4),
        (Curl, 3),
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

#[test]
fn merged_arithmetic_holds_whichever_arguments_are_uniform() {
    for uniform in 0..16 {
        let choose =
            |at: usize, constant: f32, varying: f32| if uniform >> at & 1 == 1 { constant } else { varying };
        let program = |b: &mut Builder, x, y| {
            let [p, q, r, s] = [0, 1, 2, 3].map(|at| match uniform >> at & 1 {
                1 => b.constant(at as f64 + 1.5),
                _ => [x, y][at % 2],
            });
            let product = b.multiply(p, q);
            let difference = b.subtract(product, r);
            b.multiply(difference, s)
        };
        check(&format!("uniform {uniform:04b}"), program, |a, b| {
            (choose(0, 1.5, a) * choose(1, 2.5, b) - choose(2, 3.5, a)) * choose(3, 4.5, b)
        });
    }
}

#[test]
fn noise_takes_in_a_scale_and_an_offset_without_changing_a_bit() {
    let program = |b: &mut Builder, x, y| {
        let (scale, offset) = (b.constant(0.6), b.constant(-7.3));
        let (scaled, shifted) = (b.multiply(scale, x), b.add(y, offset));
        let args = [b.add(scaled, offset), b.multiply(shifted, scale)];
        b.call(Function::Perlin, &args)[0]
    };
    check("noise", program, |a, b| perlin(0.6 * a + -7.3, (b + -7.3) * 0.6));
}

#[test]
fn a_fast_spinner_among_slow_ones_turns_as_it_would_alone() {
    let tape = tape(|b, x, y| {
        let [zero, one, dt] = [0.0, 1.0, 0.25].map(|value| b.constant(value));
        let turned = b.call(Function::Turn, &[zero, zero, zero, one, x, y, zero, dt]);
        b.store(COLUMNS[2], turned[3], Var::ALWAYS);
    });
    let spins: Vec<_> =
        (0..1500).map(|row| (if row % 700 == 333 { 20.0 } else { row as f32 / 1000.0 }, 0.0)).collect();
    for [rate, _, w] in runners().flat_map(|mut runner| run_on(&mut runner, &tape, &spins, &[])) {
        assert_close(&format!("a turn at {rate}"), w, (f64::from(rate) * 0.25 / 2.0).cos());
    }
}

#[test]
fn a_branch_is_skipped_only_in_batches_that_never_take_it() {
    let tape = tape(|b, x, y| {
        let zero = b.constant(0.0);
        let (left, low) = (b.compare(Compare::Less, x, zero), b.compare(Compare::Less, y, zero));
        let both_sides_use = b.unary(Unary::Atan, x);
        let (sine, cosine) = (b.unary(Unary::Sin, both_sides_use), b.unary(Unary::Cos, y));
        let inner = b.select(low, sine, cosine);
        let other = b.unary(Unary::Exp, both_sides_use);
        let result = b.select(left, inner, other);
        b.store(COLUMNS[2], result, Var::ALWAYS);
    });
    assert!(actions(&tape).filter(|action| matches!(action, Action::Branch { .. })).count() >= 4);

    // Stretches longer than a batch of each pair of signs, with a rare stray of the other sign.
    let sign =
        |row: usize, stretch: usize| if (row / stretch % 2 == 1) != (row % 2999 == 7) { -1.0 } else { 1.0 };
    let size = |row: usize| 0.5 + row as f32 / 4096.0;
    let points: Vec<_> =
        (0..12_001).map(|row| (sign(row, 2600) * size(row), sign(row, 1300) * size(row))).collect();
    for [x, y, result] in runners().flat_map(|mut runner| run_on(&mut runner, &tape, &points, &[])) {
        let expected = match (x < 0.0, y < 0.0) {
            (true, true) => Unary::Sin.single(Unary::Atan.single(x)),
            (true, false) => Unary::Cos.single(y),
            (false, _) => Unary::Exp.single(Unary::Atan.single(x)),
        };
        assert_eq!(result, expected, "at {x}, {y}");
    }
}

#[test]
fn uniforms_follow_their_inputs_from_run_to_run() {
    let [sum, product] = [Binary::Add, Binary::Multiply].map(|op| {
        tape(|b, x, _| {
            let input = b.input(0, Type::Real);
            let twice = b.binary(op, input, input);
            let result = b.add(x, twice);
            b.store(COLUMNS[2], result, Var::ALWAYS);
        })
    });
    let mut runner = runner(Level::widest(), true);
    for (tape, input, expected) in
        [(&sum, 3.0, 7.0), (&sum, 3.0, 7.0), (&sum, 4.0, 9.0), (&product, 4.0, 17.0)]
    {
        assert_eq!(run_on(&mut runner, tape, &[(1.0, 0.0)], &[input])[0][2], expected);
    }
}
