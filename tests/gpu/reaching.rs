//! Neighbours, grids, lists and colliders, at sizes where the device's own ways of finding them are used.

use crate::harness::*;

/// A lattice of 20 by 20 by 20 whole points, which wraps.
fn lattice(body: &str) -> String {
    format!(
        "local e e = fx.emitter {{ name = 'e', bursts = {{ {{ count = 8000 }} }}, wrap = vec3(20, 20, 20), attributes = {{ n = 0 }},
           init = function(p) local i = p.id - 1 p.lifetime, p.position = 9, vec3(i % 20, i // 20 % 20, i // 400) - vector.one * 10 end,
           process = function(p) {body} end }}"
    )
}

/// The counts of lattice points within a distance are those of sequence A117609 of the OEIS, less the centre.
#[test]
#[ignore = "needs a graphics driver"]
fn each_radius_finds_its_shells_of_a_lattice() {
    let script = lattice("p.n = 0 for _ in p:near(math.sqrt(p.id % 6 + 0.5)) do p.n += 1 end");
    let counts = column(&assert_agrees_there(&script, 3), "e", "n");
    assert!(
        counts.into_iter().eq((1..=8000).map(|id| (id, [0.0, 6.0, 18.0, 26.0, 32.0, 56.0][id as usize % 6])))
    );
}

#[test]
#[ignore = "needs a graphics driver"]
fn the_nearest_of_equals_is_the_oldest() {
    let nearest = column(&assert_agrees_there(&lattice("p.n = (p:nearest() or p).id"), 3), "e", "n");
    let oldest = |i: u64| {
        let beside =
            |stride: u64| [1, 19].map(|way| i - i / stride % 20 * stride + (i / stride + way) % 20 * stride);
        [1, 20, 400].into_iter().flat_map(beside).min().unwrap() + 1
    };
    assert!(nearest.into_iter().eq((0..8000).map(|i| (i + 1, oldest(i) as f32))));
}

#[test]
#[ignore = "needs a graphics driver"]
fn totals_and_ids_reach_other_particles() {
    let script = lattice(
        "p.size = p.id p.n = (p:get(8001 - p.id) or p).id + (e:max('size') or 0) + e:sum('size') // 1000",
    );
    let sums = column(&assert_agrees_there(&script, 3), "e", "n");
    assert!(
        sums.into_iter().eq((1..=8000).map(|id| (id, (8001 - id + 8000 + 8000 * 8001 / 2 / 1000) as f32)))
    );
}

#[test]
#[ignore = "needs a graphics driver"]
fn a_grid_counts_fades_and_spreads() {
    let counted = format!(
        "local crowd = fx.grid {{ cells = {{ 4, 4, 4 }}, size = vec3(20, 20, 20), position = vector.one * -0.5, decay = math.huge }}
         {}",
        lattice("crowd:add(p.position, 1) p.n = crowd:at(p.position)")
    );
    let counts = column(&assert_agrees_there(&counted, 3), "e", "n");
    assert!(counts.iter().all(|&(_, count)| (count / 125.0 - 1.0).abs() < TOLERANCE));
    let spread = format!(
        "local wind = fx.grid {{ cells = {{ 16, 16, 16 }}, size = vec3(20, 20, 20), value = vector.zero, wrap = true, decay = 2, diffusion = 9 }}
         {}",
        lattice("wind:add(p.position * 0.3, random.in_sphere()) p.color = wind:at(p.position)")
    );
    assert_agrees_there(&spread, 8);
}

#[test]
#[ignore = "needs a graphics driver"]
fn lists_are_sent_once_and_again_when_they_change() {
    let script = format!(
        "local list = table.create(5000, 1)
         fx.run(function() fx.wait(0.04) for i = 1, #list do list[i] = i * 2 end end)
         {}",
        lattice("p.n = list[p.id] or -1")
    );
    let values = column(&assert_agrees_there(&script, 8), "e", "n");
    assert!(
        values.into_iter().eq((1..=8000).map(|id| (id, if id <= 5000 { 2.0 * id as f32 } else { -1.0 })))
    );
}

#[test]
#[ignore = "needs a graphics driver"]
fn a_mesh_holds_what_falls_inside_it() {
    let mut effect = on_gpu(
        "fx.emitter { name = 'e', bursts = { { count = 2000 } }, attributes = { reach = 0 },
           init = { lifetime = 9, shape.sphere { radius = 0.5, speed = { 5, 40 } } },
           process = { collide.mesh { mesh = mesh.cube_sphere(6, 1), bounce = 1 }, function(p) p.reach = p.position:length() end } }",
    );
    take_steps(&mut effect, 20);
    assert_all_on_gpu(&effect);
    let reaches = column(&effect, "e", "reach");
    assert!(reaches.len() == 2000 && reaches.iter().all(|&(_, reach)| reach <= 1.0 + TOLERANCE));
}
