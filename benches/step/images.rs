//! Reading and sampling an image in a hook, beside the interpreter.

use crate::measure::{Setup, cost, race, ratio, step};

const IMAGES: &str = "local params = fx.params { count = 1 }
local word = fx.text('Ennead', { height = 512 })
local blocks = fx.image(word, { filter = 'nearest' })
local speck = fx.text('.' .. (' '):rep(12), { height = 512 })";

const HOOKS: [(&str, &str); 4] = [
    ("image:at, blended", "p.color, p.alpha = word:at(math.random(), math.random())"),
    ("image:at, nearest", "p.color, p.alpha = blocks:at(math.random(), math.random())"),
    ("image:sample, of a word", "p.position, p.color = word:sample()"),
    ("image:sample, of one full stop", "p.position, p.color = speck:sample()"),
];

pub fn run() {
    for (name, body) in HOOKS {
        let script = format!(
            "{IMAGES} fx.emitter {{ bursts = {{ {{ count = params.count }} }}, init = {{ lifetime = math.huge }},
               process = function(p) {body} end }}"
        );
        let mut compiled = Setup::new(100_000, 0.1).load(&script);
        let mut interpreted = Setup { interpret: true, ..Setup::new(5_000, 0.1) }.load(&script);
        let [fast, slow] = race([&mut || step(&mut compiled), &mut || step(&mut interpreted)]);
        cost(name, fast);
        ratio("  the interpreter's time over that", slow / fast);
    }
}
