//! An emitter's velocity and spaces, and the library's smooth functions, compile and keep their meaning.

use crate::modes::{assert_all_compile, assert_compiles, assert_modes_agree, with_process};

const MOVING: &str = "
local all = {}
for i = 1, 3 do all[i] = fx.emitter { space = 'local', scale = vec3(i, 0.3, i - 1) } end
local e = all[2]
fx.on('step', function()
  for i, other in all do other.position, other.rotation = vec3(i, fx.time ^ 2, 0), quat.euler(fx.time, i, 0) end
end)";

#[test]
fn these_agree_to_the_bit() {
    for body in [
        "p.v = e:to_world(p.position) p.color = e:to_local(p.position) p.scale = e.velocity",
        "p.v = all[p.id % 3 + 1]:to_local(vec3(1, 2, 3))",
        "for _, other in ipairs(all) do p.v = other:to_world(p.v):normalize() + other.velocity end",
        "p.a, p.b = random.normal(), p.flag and random.normal() or noise.simplex4(p.position * 9, fx.time)",
    ] {
        let script = with_process(MOVING, body);
        assert_compiles(&script, 0.5);
        assert!(assert_modes_agree(&script, 30, 0.0));
    }
}

#[test]
fn smoothstep_compiles_and_so_does_one_that_replaces_it() {
    let bodies =
        ["p.b = math.smoothstep(-1, 2, p.a) + math.smoothstep(p.a, p.id % 2 == 0 and p.a or 5, fx.time)"];
    assert_all_compile("", &bodies);
    assert_all_compile("function math.smoothstep(x, a, b) return x + a * b end", &bodies);
}
