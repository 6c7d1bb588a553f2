//! Functions of wide numbers are within a few units in the last place of the C library's, and give
//! the same bits with any vector instructions.

use std::f64::consts::FRAC_PI_2;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::{VALUES, WORDS, Words, run_formula};
use crate::kernel::{Binary, Builder, Type, Unary, Var};
use crate::math::double;

fn arguments() -> Vec<f64> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(13);
    let drawn = (0..60_000).map(|at| match at % 6 {
        0 => random.random_range(-8.0..8.0),
        1 => random.random_range(-750.0..750.0),
        2 => random.random_range(-6e9..6e9),
        3 => f64::from(random.random::<u32>() >> random.random_range(0..32)) * FRAC_PI_2,
        4 => 1.0 + random.random_range(-1.0..1.0) * 0.5f64.powi(random.random_range(0..50)),
        _ => f64::from_bits(random.random()),
    });
    VALUES.map(f64::from).into_iter().chain([5e-324, 1e-310, f64::MAX, 709.78, -745.1]).chain(drawn).collect()
}

fn assert_within(units: u64, ours: f64, libm: f64, what: impl Fn() -> String) {
    let near = ours.to_bits().abs_diff(libm.to_bits()) <= units || (ours.is_nan() && libm.is_nan());
    assert!(near, "{} is {ours:e}, not {libm:e}", what());
}

#[test]
#[cfg_attr(all(windows, target_env = "gnu"), ignore = "MinGW's C library is the less exact of the two")]
fn polynomials_follow_the_c_library() {
    for x in arguments() {
        assert_within(2, double::exp(x), x.exp(), || format!("exp {x:e}"));
        assert_within(2, double::log(x), x.ln(), || format!("log {x:e}"));
        for ((ours, applies), libm) in [(double::sin(x), x.sin()), (double::cos(x), x.cos())] {
            assert!(applies || x.is_nan() || x.abs() > 6e9);
            assert_within(3, if applies { ours } else { libm }, libm, || format!("a sine of {x:e}"));
        }
        for y in (-10..=10).map(|halves| f64::from(halves) / 2.0).chain([0.3, 8.0, 1e300, f64::NAN]) {
            let (ours, applies) = double::small_power(x, y);
            assert!(applies || !(1e-9..1e9).contains(&x) || y.is_nan() || y.abs() > 4.0 || y == 0.3);
            assert_within(4, if applies { ours } else { x.powf(y) }, x.powf(y), || format!("{x:e} ^ {y}"));
        }
    }
    assert_eq!([double::cos(0.0).0, double::sin(FRAC_PI_2).0, double::exp(0.0)], [1.0; 3]);
    assert_eq!([double::small_power(10.0, 3.0).0, double::small_power(4.0, -1.5).0], [1000.0, 0.125]);
}

/// A wide number goes in and comes out as the sum of three f32s.
fn check(name: &str, result: impl Fn(&mut Builder, Var, Var) -> Var, meaning: impl Fn(f64, f64) -> f64) {
    let ordinary = |x: f64| (1e-20..1e30).contains(&x.abs());
    let exponents = [1.5, -0.5, 3.0, 0.3, -2.0, 7.0, 0.0];
    let row = |(x, y): (f64, f32)| {
        let (mut row, mut rest) = ([y; WORDS], x);
        for part in &mut row[..3] {
            *part = rest as f32;
            rest -= f64::from(*part);
        }
        row
    };
    let xs = arguments().into_iter().filter(|&x| ordinary(x)).take(3000);
    let rows: Vec<Words> = xs.zip(exponents.into_iter().cycle()).map(row).collect();
    let (_, results) = run_formula(&rows, |b, args| {
        let high = b.widen(args[0]);
        let x = args[1..3].iter().fold(high, |sum, &part| b.add(sum, part));
        let mut rest = result(b, x, args[3]);
        assert_eq!(b.type_of(rest), Type::Wide, "{name}");
        let mut part = |_| {
            let part = b.single(rest);
            rest = b.subtract(rest, part);
            part
        };
        (0..3).map(&mut part).collect()
    });
    let sum = |words: &[f32]| words[..3].iter().map(|&part| f64::from(part)).sum::<f64>();
    for (at, (row, parts)) in rows.iter().cycle().zip(&results).enumerate() {
        let (x, y) = (sum(row), f64::from(row[3]));
        if ordinary(meaning(x, y)) {
            assert_within(4, sum(parts), meaning(x, y), || format!("{name} of {x:e} and {y}"));
            assert_eq!(sum(parts), sum(&results[at % rows.len()]), "{name} of {x:e} and {y}");
        }
    }
}

#[test]
#[cfg_attr(all(windows, target_env = "gnu"), ignore = "MinGW's C library is the less exact of the two")]
fn wide_arguments_give_wide_results() {
    for &op in Unary::ALL.iter().filter(|&&op| op != Unary::Single) {
        check(&format!("{op:?}"), |b, x, _| b.unary(op, x), |x, _| op.exact(x));
    }
    for &op in Binary::ALL {
        check(&format!("{op:?}"), |b, x, y| b.binary(op, x, y), |x, y| op.exact(x, y));
    }
}
