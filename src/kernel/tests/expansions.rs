//! Every operation, expanded into what needs only f32 and 32-bit integers, gives what its own loop does.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::{VALUES, WORDS, Words, run_formula, same};
use crate::kernel::function::Apply;
use crate::kernel::{Binary, Builder, Function, Op, Type, Unary, Var};
use crate::math::ease::Family::{Elastic, Expo, Sine};
use crate::math::number::Number;

/// Special values, and ordinary ones of all sizes and both signs.
pub(super) fn seeded_rows() -> Vec<Words> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(11);
    let mut word = |row: usize| match row % 5 {
        0 => random.random_range(0.0..1.0),
        1 => random.random_range(-8.0..8.0),
        2 => random.random_range(-300.0..300.0),
        3 if random.random_bool(0.8) => {
            random.random_range(-1.0..1.0) * 10f32.powi(random.random_range(-6..6))
        }
        _ => VALUES[random.random_range(0..VALUES.len())],
    };
    let pairs = super::pairs().map(|(a, b)| std::array::from_fn(|at| [a, b][at % 2]));
    pairs.chain((0..4000).map(|row| std::array::from_fn(|_| word(row)))).collect()
}

fn assert_primitive(op: Op, inputs: usize) {
    use {Binary::*, Unary::*};
    let mut b = Builder::default();
    let args = b.load_all(super::columns().into_iter().take(inputs));
    let results = b.expand(op, &args);
    b.report(Var::ALWAYS, 0, &results);
    for node in &b.finish().nodes {
        let primitive = match node.op {
            Op::Unary(op) => matches!(op, Single | Negate | Abs | Floor | Ceil | Trunc | Round | Sqrt),
            Op::Binary(op) => matches!(op, Add | Subtract | Multiply | Divide | Min | Max),
            op => !matches!(op, Op::Call(_)),
        };
        assert!(primitive && node.ty != Type::Wide, "{op:?} expands to {node:?}");
    }
}

/// How far an expansion may be from the CPU's form, which has an f64 where it has a pair of f32s.
#[derive(Clone, Copy, PartialEq)]
enum Agreement {
    EveryBit,
    /// Within rounding of the result, or of this size if that is greater.
    Rounding(f32),
}

fn check(op: Op, inputs: usize, agreement: Agreement, meaning: impl Fn(&Words) -> Vec<f32>) {
    assert_primitive(op, inputs);
    let mut rows = seeded_rows();
    if agreement != Agreement::EveryBit {
        // A pair has too few bits for the phase of a huge angle, or the remainder of a huge quotient.
        let huge = |x: f32| x.is_finite() && x.abs() > 1e6;
        let divides = matches!(op, Op::Binary(Binary::FloorDivide | Binary::Modulo | Binary::Remainder));
        rows.retain(|row| !(row[..inputs].iter().any(|&x| huge(x)) || divides && huge(row[0] / row[1])));
    }
    assert!(rows.len() > 3000);
    let (_, results) = run_formula(&rows, |b, args| b.expand(op, &args[..inputs]));
    for (row, results) in rows.iter().cycle().zip(results) {
        for (result, expected) in results.into_iter().zip(meaning(row)) {
            let near = match agreement {
                Agreement::EveryBit => false,
                Agreement::Rounding(size) => {
                    expected.is_finite() && (result - expected).abs() <= 4e-7 * expected.abs().max(size)
                }
            };
            assert!(
                same(result, expected) || near,
                "{op:?} of {:?} is {result}, not {expected}",
                &row[..inputs]
            );
        }
    }
}

#[test]
fn unary_operations() {
    use Unary::*;
    for &op in Unary::ALL {
        let agreement = match op {
            Sin | Cos => Agreement::Rounding(1.0),
            Tan | Sinh | Cosh | Tanh | Exp | Log | Log2 | Log10 => Agreement::Rounding(1e-30),
            _ => Agreement::EveryBit,
        };
        check(Op::Unary(op), 1, agreement, |row| vec![op.single(row[0])]);
    }
}

#[test]
fn binary_operations() {
    use Binary::*;
    for &op in Binary::ALL {
        let agreement = match op {
            FloorDivide | Modulo | Remainder | Power => Agreement::Rounding(1e-30),
            _ => Agreement::EveryBit,
        };
        check(Op::Binary(op), 2, agreement, |row| vec![op.single(row[0], row[1])]);
    }
}

pub(super) fn inputs(function: Function) -> usize {
    struct CountInputs<'a>(&'a mut usize);
    impl Apply<f32> for CountInputs<'_> {
        fn apply<const I: usize, const O: usize>(self, _: impl Fn([f32; I]) -> [f32; O]) {
            *self.0 = I;
        }
    }
    let mut inputs = 0;
    function.define(CountInputs(&mut inputs));
    inputs
}

#[test]
fn functions() {
    use Function::*;
    let eases = crate::math::ease::Ease::all().map(|(_, ease)| Function::Ease(ease));
    for function in Function::LISTED.iter().copied().chain(eases) {
        let agreement = match function {
            NthTerm | Rgb | Hsv | InSphere | Normal => Agreement::Rounding(1e-30),
            Euler | AxisAngle | Slerp => Agreement::Rounding(1.0),
            Ease(ease) if matches!(ease.family, Sine | Expo | Elastic) => Agreement::Rounding(1.0),
            _ => Agreement::EveryBit,
        };
        check(Op::Call(function), inputs(function), agreement, |row| {
            function.call(row)[..function.outputs()].to_vec()
        });
    }
}

/// So a leg ends on the same step with f64 and without.
#[test]
fn an_age_is_the_nearest_f32_however_many_steps_it_counts() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(12);
    let row = |at: usize| {
        let dt = 1.0 / [24.0, 30.0, 60.0, 64.0, 144.0, 1000.0][at % 6];
        let steps = random.random::<u32>() >> random.random_range(1..32);
        let leg_age = if at.is_multiple_of(5) { 0.0 } else { random.random_range(0.0..dt) as f32 };
        let mut row = [0.0; WORDS];
        let parts = [dt as f32, (dt - f64::from(dt as f32)) as f32];
        row[..5].copy_from_slice(&[
            (steps >> 16) as f32,
            (steps & 0xffff) as f32,
            parts[0],
            parts[1],
            leg_age,
        ]);
        row
    };
    let rows: Vec<Words> = (0..20_000).map(row).collect();
    let (_, results) = run_formula(&rows, |b, args| {
        let [steps] =
            b.trace([args[0], args[1]], |[high, low]| [high.to_signed() << 16u32 | low.to_signed()]);
        b.expand(Op::Call(Function::NthTerm), &[steps, args[2], args[3], args[4]])
    });
    for (row, results) in rows.iter().cycle().zip(results) {
        let [high, low, dt, dt_rest, leg_age, ..] = row.map(f64::from);
        let steps = high * 65536.0 + low;
        let age = steps * (dt + dt_rest) + leg_age;
        // An age can fall half way between two f32s, to the 45 bits that a pair of them holds.
        let least_error = (f64::from(age as f32) - age).abs() + age * 2f64.powi(-45);
        assert!((f64::from(results[0]) - age).abs() <= least_error, "{} for {row:?}", results[0]);
    }
}
