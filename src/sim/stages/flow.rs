//! `flow.sphere`: particles rise to a sphere, then follow currents of noise over it.

use std::sync::{Arc, LazyLock};

use crate::kernel::{Binary, Builder, Compare, Function, Type, Var};
use crate::particles::{AttributeId, Column};
use crate::sim::clock::Now;
use crate::sim::formulas::{self, FIRST_OWN_INPUT};
use crate::sim::scripts::Code;

pub(crate) const FLOW_ARGUMENTS: [(&str, f64); 6] = [
    ("radius", 5.0),
    ("birth_duration", 1.2),
    ("frequency", 0.6),
    ("strength", 2.0),
    ("speed", 1.5),
    ("time_scale", 0.8),
];

/// For each component of the push, the two axes that its noise reads and how fast each drifts.
const SAMPLES: [[(usize, f64); 2]; 3] = [[(1, 1.0), (2, 0.3)], [(2, 0.2), (0, 1.0)], [(0, 0.4), (1, 0.1)]];

/// The noise repeats at this distance, on either side of zero.
const PERIOD: f64 = 256.0;

pub(crate) fn push_inputs(arguments: &[f64], now: Now, inputs: &mut Vec<f64>) {
    let [radius, birth_duration, frequency, strength, speed, time_scale] =
        std::array::from_fn(|at| arguments[at]);
    let radius = radius.max(0.1);
    inputs.extend([
        radius,
        if birth_duration > 0.0 { birth_duration } else { 0.1 },
        frequency,
        strength,
        speed,
    ]);
    // A large offset would swamp a position in f32, so whole periods are dropped, short of
    // bringing any sample near zero, where the noise is mirrored.
    let reach = 2.0 * (radius * frequency).abs() + 16.0;
    inputs.extend(SAMPLES.as_flattened().iter().map(|(_, drift)| {
        let offset = now.time * time_scale * drift;
        if offset.abs() > reach { (reach + (offset.abs() - reach) % PERIOD).copysign(offset) } else { offset }
    }));
}

pub(crate) static CODE: LazyLock<Arc<Code>> = LazyLock::new(|| {
    let mut builder = Builder::default();
    let b = &mut builder;
    let inputs: [Var; 11] = std::array::from_fn(|at| b.input(FIRST_OWN_INPUT + at, Type::Real));
    let [radius, birth_duration, frequency, strength, speed, offsets @ ..] = inputs;
    let position = b.load_all(AttributeId::POSITION.slot().value());
    let direction = b.load_all(AttributeId::DIRECTION.slot().value());
    let (age, dt) = (formulas::age(b), b.load(Column::REST));

    let rising = b.compare(Compare::Less, age, birth_duration);
    let rise_speed = b.binary(Binary::Divide, radius, birth_duration);
    let height = b.multiply(age, rise_speed);
    let risen = [0, 1, 2].map(|axis| b.multiply(direction[axis], height));

    // The origin has no way up, so a particle there starts from where it would have risen to.
    let surface = [0, 1, 2].map(|axis| b.multiply(direction[axis], radius));
    let point = b.call(Function::NonzeroOr, &[&position[..], &surface].concat());
    let half = b.constant(0.5);
    let push = [0, 1, 2].map(|axis| {
        let args = [0, 1].map(|side| {
            let scaled = b.multiply(point[SAMPLES[axis][side].0], frequency);
            b.add(scaled, offsets[2 * axis + side])
        });
        let noise = b.call(Function::Perlin, &args)[0];
        b.subtract(noise, half)
    });
    // Doubled, since the push is only from -0.5 to 0.5.
    let pace = b.multiply(speed, strength);
    let pace = b.add(pace, pace);
    let distance = b.multiply(pace, dt);
    let tangent = b.call(Function::Reject, &[&push[..], &point].concat());
    let [x, y, z] = [0, 1, 2].map(|axis| {
        let step = b.multiply(tangent[axis], distance);
        b.add(point[axis], step)
    });
    let moved = b.call(Function::WithLength, &[x, y, z, radius]);
    let position = [0, 1, 2].map(|axis| b.select(rising, risen[axis], moved[axis]));
    b.store_all(AttributeId::POSITION.slot().value(), &position, Var::ALWAYS);
    Code::plain(builder.finish())
});

#[cfg(test)]
mod tests {
    /// The flow is slower if it is written in a way that the tape's peepholes miss.
    #[test]
    fn the_tape_fuses_it() {
        let tape = crate::kernel::tape_listing(&super::CODE.program);
        for fused in ["Age", "NonzeroOrScaled", "Perlin", "TangentStep"] {
            assert!(tape.contains(&format!("Fused({fused}")), "{fused} is not in {tape}");
        }
    }
}
