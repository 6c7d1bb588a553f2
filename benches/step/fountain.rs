//! A fountain beside LÖVE's, and the costs of births and of compiling.

use std::process::Command;
use std::time::Instant;

use ennead::{Effect, Options, Source};

use crate::measure::{Setup, at_least, at_most, cost, peer, race, step};

const COUNT: usize = 1_000_000;
const FOUNTAIN: &str = include_str!("lua/fountain.lua");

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
        at_least("times faster than LÖVE, one thread", love / one, 3.0);
        at_least("times faster than LÖVE, two threads", love / two, 5.0);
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

/// The time to load a script and run all its hooks once, with and without compiling.
pub fn compiling() {
    let reload_ms = |name: &str, interpret: bool| {
        let mut options = Options::default();
        (options.interpret, options.on_message) = (interpret, std::sync::Arc::new(drop));
        let time = |_| {
            let started = Instant::now();
            let mut effect =
                Effect::load(Source::text(name, &quiet(name)), options.clone()).expect("the script loads");
            (0..3).for_each(|_| _ = step(&mut effect));
            started.elapsed().as_secs_f64() * 1e3
        };
        (0..7).map(time).fold(f64::INFINITY, f64::min)
    };
    let added = ennead::builtin_names().map(|name| (reload_ms(name, false) - reload_ms(name, true), name));
    let (added, name) = added.max_by(|a, b| a.0.total_cmp(&b.0)).expect("there are built-in effects");
    at_most(&format!("most ms added to a reload ({name})"), added, 20.0);
}

/// A built-in effect in which each emitter has a few short-lived particles, so that every
/// hook is compiled and linked but the particles themselves cost nothing.
fn quiet(name: &str) -> String {
    let script = std::fs::read_to_string(format!("{}/scripts/{name}.lua", env!("CARGO_MANIFEST_DIR")))
        .expect("the script");
    format!("{}\n{script}", include_str!("lua/quiet.lua"))
}
