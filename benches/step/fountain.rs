//! A fountain beside LÖVE's, and the cost of births.

use std::process::Command;

use crate::measure::{Setup, at_least, cost, peer, race, step};

const COUNT: usize = 1_000_000;
pub const FOUNTAIN: &str = include_str!("lua/fountain.lua");

/// What a particle costs in LÖVE's system of a million.
pub fn love() -> Option<f64> {
    peer("love (or xvfb)", Command::new("xvfb-run").args(["-a", "love", "love", &COUNT.to_string()]))
}

pub fn run() {
    let setup = Setup::new(COUNT, 2.5);
    let (mut one, mut two) = (setup.load(FOUNTAIN), Setup { threads: 2, ..setup }.load(FOUNTAIN));
    let [one, two] = race([&mut || step(&mut one), &mut || step(&mut two)]);
    cost("1,000,000, one thread", one);
    cost("1,000,000, two threads", two);
    if let Some(love) = love() {
        cost("LÖVE, 1,000,000", love);
        at_least("times faster than LÖVE, one thread", love / one, 5.0);
        at_least("times faster than LÖVE, two threads", love / two, 8.0);
    }
}

pub fn births() {
    const BIRTHS: usize = 50_000;
    let script = "
        local params = fx.params { count = 1 }
        local emitter = fx.emitter {
          init = function(p)
            p.position = random.in_sphere() * 2
            p.velocity = random.on_sphere() * random.between(4, 8)
            p.size = 0.1 + math.random() * 0.2
            p.lifetime = random.between(1, 2)
          end,
        }
        fx.on('step', function() emitter:clear() emitter:emit(params.count) end)";
    let [mut compiled, mut interpreted] =
        [false, true].map(|interpret| Setup { interpret, ..Setup::new(BIRTHS, 0.05) }.load(script));
    let [compiled, interpreted] = race([&mut || step(&mut compiled), &mut || step(&mut interpreted)]);
    cost("a birth, compiled", compiled);
    cost("a birth, interpreted", interpreted);
    at_least("times faster", interpreted / compiled, 10.0);
}
