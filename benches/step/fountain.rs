//! A fountain beside LÖVE's, and the cost of births.

use std::process::Command;

use crate::measure::{Setup, at_least, at_most, cost, peer, race, step};

const COUNT: usize = 1_000_000;
pub const FOUNTAIN: &str = include_str!("lua/fountain.lua");

pub fn run() {
    let setup = Setup::new(COUNT, 2.5);
    let (mut one, mut two) = (setup.load(FOUNTAIN), Setup { threads: 2, ..setup }.load(FOUNTAIN));
    let mut many = Setup::new(2000 * 50, 2.5).load(&format!("EACH = 50 {FOUNTAIN}"));
    // Small fountains give birth only on some steps, so a turn covers a whole number of such cycles.
    let [one, two, many] = race([&mut || step(&mut one), &mut || step(&mut two), &mut || {
        (0..12).map(|_| step(&mut many)).sum()
    }]);
    cost("1,000,000, one thread", one);
    cost("1,000,000, two threads", two);
    cost("2,000 emitters of 50, one thread", many);
    if let Some(love) =
        peer("love (or xvfb)", Command::new("xvfb-run").args(["-a", "love", "love", &COUNT.to_string()]))
    {
        cost("LÖVE, 1,000,000", love);
        at_least("times faster than LÖVE, one thread", love / one, 5.0);
        at_least("times faster than LÖVE, two threads", love / two, 8.0);
        at_most("2,000 emitters against LÖVE's one system", many / love, 4.0);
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
