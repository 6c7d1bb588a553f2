//! What one call of a library function costs, beyond the step around it.

use crate::measure::{Setup, at_most, cost, race, ratio, step};

const COUNT: usize = 16_000;
const CALLS: usize = 10;

/// Each takes `x` and a `y` from 0.2 to 0.8, both of the particle's own, and keeps `x` an ordinary number.
const SINE: &str = "math.sin(x + y)";
const HELD_TO_THE_SINE: [&str; 5] =
    ["math.tan(y - x * 0.1)", "math.log(x + 2)", "math.exp(y - x)", "math.atan2(x + 1, y)", "(x + 1) ^ y"];
const OTHERS: [&str; 8] = [
    "x * y + 1",
    "y / (x + 1)",
    "math.sqrt(x + y)",
    "x * y + math.random()",
    "noise.perlin(x, y)",
    "noise.simplex(vec3(x, y, x))",
    "noise.curl(vec3(x, y, x)):length()",
    "quat.euler(x, y, x):slerp(quat.identity, y).w",
];

/// As machine code and on the tape.
fn costs(call: &str) -> [f64; 2] {
    let load = |calls: usize, jit: bool| {
        Setup { jit, ..Setup::new(COUNT, 0.1) }.load(&format!(
            "local params = fx.params {{ count = 1 }}
            fx.emitter {{
              bursts = {{ {{ count = params.count }} }},
              init = {{ lifetime = math.huge, size = {{ 0.2, 0.8 }}, angle = {{ 0.2, 0.8 }} }},
              process = function(p) local x, y = p.size, p.angle {} p.alpha = x end,
            }}",
            format!("x = {call} ").repeat(calls)
        ))
    };
    [true, false].map(|jit| {
        let (mut with, mut without) = (load(CALLS, jit), load(0, jit));
        let [with, without] = race([&mut || step(&mut with), &mut || step(&mut without)]);
        (with - without) / CALLS as f64
    })
}

pub fn run() {
    let report = |call: &str| {
        let [machine, tape] = costs(call);
        cost(call, machine);
        ratio("  times faster than the tape", tape / machine);
        machine
    };
    let sine = report(SINE);
    HELD_TO_THE_SINE.into_iter().for_each(|call| at_most("  against the sine", report(call) / sine, 3.0));
    OTHERS.into_iter().for_each(|call| _ = report(call));
}
