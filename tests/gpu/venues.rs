//! Emitters that cannot run on the GPU, beside those that can.

use crate::common::run;
use crate::harness::*;

/// `odd` emits into `plain`, and the two look at each other. The body is on line 4.
fn script(body: &str) -> String {
    format!(
        "local odd local plain = fx.emitter {{ name = 'plain', rate = 600, init = {{ lifetime = 9 }},
           process = function(p) p.size = odd:max('size') or 0 end }}
         odd = fx.emitter {{ name = 'odd', bursts = {{ {{ count = 50 }} }}, init = {{ lifetime = 9 }}, process = function(p)
           {body}
           p.alpha = (plain:get(p.id) or p).id / 64 if p.id == 1 then plain:emit(1) end
         end }}"
    )
}

#[test]
#[ignore = "needs a graphics driver"]
fn each_obstacle_has_its_line_and_reason_and_changes_no_result() {
    for (body, lines, reason) in [
        ("p.size = #string.rep('ab', p.id)", 3..=4, "interpreted"),
        ("p.size = math.floor(math.sin(p.id * 12.9898) * 43758.5453) % 16", 3..=4, "function of an id"),
        ("local n = 0 for _ = 1, 3990 + p.id do n += 1 end p.size = n", 4..=4, "4000 turns"),
        ("if p.id == 7 then print('') end", 4..=4, "print"),
    ] {
        let (effect, _) = assert_agrees(source(&script(body)), 10);
        assert_eq!(Vec::from_iter(effect.emitters().map(|own| own.is_on_gpu())), [true, false], "{body}");
        let report = &run("check", &script(body), &["--gpu", "--json", "--time", "0.2"]).json()[0];
        let [plain, odd] = [0, 1].map(|at| &report["gpu"]["emitters"][at]);
        assert_eq!([&plain["runs_on"], &odd["runs_on"], &odd["file"]], ["gpu", "cpu", "main.lua"]);
        assert!(odd["reason"].as_str().unwrap().contains(reason), "{odd}");
        assert!(lines.contains(&odd["line"].as_u64().unwrap()), "{odd}");
        for hook in report["hooks"].as_array().unwrap() {
            assert_eq!(hook["backend"] == "gpu", hook["emitter"] == "plain", "{hook}");
        }
    }
}

#[test]
#[ignore = "needs a graphics driver"]
fn a_loop_within_the_count_of_turns_and_a_rare_print_stay() {
    for body in [
        "local n = 0 for _ = 1, 3800 + p.id do n += 1 end p.size = n",
        "if p.id == 7 and p.age < 0.02 then print('') end",
    ] {
        assert_all_on_gpu(&assert_agrees(source(&script(body)), 10).0);
    }
}

#[test]
#[ignore = "needs a graphics driver"]
fn a_loop_that_emits_past_its_room_loses_no_birth() {
    let (effect, _) = assert_agrees(
        source(
            "local kids = fx.emitter { name = 'kids', init = { lifetime = 9 } }
             fx.emitter { bursts = { { count = 5000 } }, init = { lifetime = 0.02 },
               complete = function(p) for i = 1, p.id == 77 and 100 or 1 do kids:emit(1, { size = i }) end end }",
        ),
        4,
    );
    assert_eq!(effect.emitter("kids").unwrap().counts().born, 4999 + 100);
}

#[test]
#[ignore = "needs a graphics driver"]
fn births_past_the_particle_limit_are_skipped_as_on_the_cpu() {
    let script = "local kids = fx.emitter { init = { lifetime = 9 } }
        fx.emitter { bursts = { { count = 300 } }, init = { lifetime = 9 },
          process = { function(p) kids:emit(1, { size = p.id }) end, spawn { emitter = kids, rate = 60 } } }";
    let [cpu, gpu] = [false, true].map(|gpu| {
        let mut options = options(gpu);
        options.limits.particles = 2000;
        let mut effect = ennead::Effect::load(source(script), options).unwrap();
        take_steps(&mut effect, 6);
        assert_eq!(effect.emitters().map(|own| own.counts().alive).sum::<u64>(), 2000);
        State::of(&effect)
    });
    gpu.assert_near(&cpu);
}
