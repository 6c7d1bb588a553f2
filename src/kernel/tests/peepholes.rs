//! A fused loop gives the bits that its operations give one by one.

use super::expansions::seeded_rows;
use super::{WORDS, actions, run_formula, same};
use crate::kernel::tape::{Action, Fused};
use crate::kernel::{Builder, Convert, Function, Var};
use crate::math::leg;

/// `formula` gets the words of a row, and then three values that are uniform only when it is fused.
fn check(
    fused: Fused,
    uniforms: [f32; 3],
    formula: impl Fn(&mut Builder, [Var; WORDS], [Var; 3]) -> Vec<Var>,
) {
    let mut rows = seeded_rows();
    rows.iter_mut().for_each(|row| row[WORDS - 3..].copy_from_slice(&uniforms));
    let [together, apart] = [true, false].map(|fuse| {
        let (tape, results) = run_formula(&rows, |b, args| {
            let last =
                [0, 1, 2].map(|at| if fuse { b.constant(uniforms[at].into()) } else { args[WORDS - 3 + at] });
            formula(b, args, last)
        });
        assert_eq!(actions(&tape).any(|action| action == Action::Fused(fused)), fuse);
        results
    });
    for (row, (together, apart)) in rows.iter().cycle().zip(together.into_iter().zip(apart)) {
        assert!(together.iter().zip(&apart).all(|(&a, &b)| same(a, b)), "{fused:?} of {row:?}");
    }
}

#[test]
fn the_timing_of_a_leg() {
    check(Fused::Age, [200.0, 1.0 / 60.0, -8.7e-10], |b, [leg_step, leg_age, ..], [step, dt, rest]| {
        let [step, leg_step] = [step, leg_step].map(|count| b.convert(Convert::ToSigned, count));
        let args = [step, leg_step, leg_age, dt, rest];
        b.trace(args, |[step, leg_step, leg_age, dt, rest]| [leg::age(step, leg_step, leg_age, [dt, rest])])
            .into()
    });
    check(Fused::Progress, [0.125; 3], |b, [age, lifetime, ..], [slack, ..]| {
        b.trace([age, lifetime, slack], |[age, lifetime, slack]| [leg::progress(age, lifetime, slack)]).into()
    });
    check(Fused::Due, [0.125; 3], |b, [x, y, z, age, lifetime, ..], [slack, ..]| {
        let args = [x, y, z, age, lifetime, slack];
        let [due] = b.trace(args, |[x, y, z, age, life, slack]| [leg::is_due([x, y, z], age, life, slack)]);
        vec![b.flag(due)]
    });
}

#[test]
fn a_scaled_fallback() {
    check(Fused::NonzeroOrScaled, [2.5; 3], |b, args, [factor, ..]| {
        let fallback = [3, 4, 5].map(|at| b.multiply(args[at], factor));
        b.call(Function::NonzeroOr, &[&args[..3], &fallback].concat())
    });
}

#[test]
fn a_step_along_a_tangent() {
    check(Fused::TangentStep, [0.3, 5.0, 0.0], |b, args, [centre, length, _]| {
        let push = [3, 4, 5].map(|at| b.subtract(args[at], centre));
        let tangent = b.call(Function::Reject, &[&push, &args[..3]].concat());
        let [x, y, z] = [0, 1, 2].map(|axis| {
            let step = b.multiply(tangent[axis], args[6]);
            b.add(args[axis], step)
        });
        b.call(Function::WithLength, &[x, y, z, length])
    });
}
