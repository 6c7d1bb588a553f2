//! `p:teleport` compiles in every hook that may call it, and means what it does interpreted.

use crate::modes::{assert_all_compile, assert_compiles_faithfully};

#[test]
fn teleport_compiles_under_conditions_and_in_loops() {
    assert_all_compile(
        "",
        &[
            "if p.id % 3 == 0 then p:teleport(random.in_sphere()) end p.color = p.previous",
            "for _ = 1, p.id % 40 do p:teleport(p.position + vec3(0, 0.125, 0)) end p.color = p.previous",
        ],
    );
}

#[test]
fn jumps_compile_beside_tweens_trails_and_an_attribute_of_that_name() {
    assert_compiles_faithfully(
        "local function hop(p) if math.random() < 0.3 then p:teleport(p.position + random.on_sphere()) end end
        fx.emitter {
          rate = 600, wrap = vec3(2, 3, 0), trail = {}, init = { lifetime = 0.05, hop },
          target = { position = vec3(9, 0, 0), hop },
          process = { hop, function(p) p.color, p.scale = p.to.position, p.from.position end },
          complete = function(p) hop(p) p:restart() end,
        }
        fx.emitter { rate = 600, attributes = { teleport = 1 }, process = function(p) p.teleport += p.id end }",
    );
}
